import tracemalloc
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
import pytest

from tests.support.videos import COLOURS, RATE, colour_of, number_of, scene, shots, write_clip
from verimill.tools.video import decoding, timeline
from verimill.tools.video.sampling import sample

ROOT = Path(__file__).parents[3]
REAL = ROOT.parent / "shared/data/videos"
real = pytest.mark.skipif(not REAL.is_dir(), reason="the public test data is absent")
CODECS = [
    ("mp4", "libx264"), ("mov", "libx264"), ("mkv", "libx264"), ("avi", "libx264"), ("avi", "mpeg4"),
    ("webm", "libvpx"), ("webm", "libvpx-vp9"), ("mp4", "libx265"), ("mts", "libx264"), ("flv", "libx264"),
]  # fmt: skip


@pytest.fixture
def long(monkeypatch):
    """Every clip is treated as too long to decode whole."""
    monkeypatch.setattr(timeline, "WHOLE_FRAMES", 0)


@pytest.fixture(params=["whole", "in parts"])
def either_way(request):
    if request.param == "in parts":
        request.getfixturevalue("long")


def is_truly_timed(clip):
    return all(abs(number_of(frame) - frame.time * RATE) < 1 for frame in clip.frames + clip.spare)


@pytest.mark.parametrize(("suffix", "codec"), CODECS)
def test_every_container_gives_spread_frames_with_true_times(suffix, codec, either_way, tmp_path):
    options = {"g": "20"} | ({"qmin": "1", "qmax": "1", "bf": "2"} if codec == "mpeg4" else {})
    path = write_clip(tmp_path / f"a.{suffix}", shots(("green", 100)), codec=codec, options=options)
    clip = sample(path, 4, spare=4)
    assert [int(frame.time // 2.5) for frame in clip.frames] == [0, 1, 2, 3]
    assert len({frame.time for frame in clip.frames + clip.spare}) == 8 and is_truly_timed(clip)
    assert (clip.duration, clip.size, clip.cuts) == (pytest.approx(10, abs=0.11), (128, 72), ())


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_variable_frame_rate_keeps_its_times(suffix, tmp_path):
    clip = sample(write_clip(tmp_path / f"a.{suffix}", shots(("red", 3)), times=[0, 0.1, 2]), 8, spare=8)
    assert [frame.time for frame in clip.frames] == [0, 0.1, 2] and not clip.spare


def test_times_count_from_the_start_of_a_clip_cut_from_a_stream(tmp_path):
    clip = sample(write_clip(tmp_path / "a.mkv", shots(("red", 3)), times=[90000, 90001, 90002]), 3)
    assert [frame.time for frame in clip.frames] == [0, 1, 2]


def test_a_short_shot_is_not_missed_and_a_long_one_gets_more(tmp_path):
    path = write_clip(tmp_path / "a.mp4", shots(("red", 401), ("blue", 4), ("green", 120)))
    clip = sample(path, 6, spare=6)
    assert clip.cuts == (40.1, 40.5)
    assert [colour_of(frame) for frame in clip.frames] == ["red"] * 4 + ["blue", "green"]
    assert [frame.shot for frame in clip.frames] == [0, 0, 0, 0, 1, 2]


def test_spare_frames_show_the_same_shots(either_way, tmp_path):
    path = write_clip(tmp_path / "a.mp4", shots(*((name, 30) for name in COLOURS)), options={"g": "5"})
    clip = sample(path, 4, spare=4)
    assert [*map(colour_of, clip.frames)] == [*map(colour_of, clip.spare)] == [*COLOURS]


def test_neither_a_flash_nor_a_fast_pan_is_a_cut(tmp_path):
    flash = shots(("blue", 30))
    flash[12] = np.full_like(flash[12], 250)
    wall = np.random.default_rng(0).integers(0, 256, (9, 64, 3), np.uint8).repeat(8, 0).repeat(8, 1)
    pan = [np.ascontiguousarray(wall[:, 6 * step : 6 * step + 128]) for step in range(40)]
    assert [sample(write_clip(tmp_path / "a.mp4", frames), 4).cuts for frames in (flash, pan)] == [(), ()]


def test_a_brief_event_before_a_still_camera_is_caught(tmp_path):
    frames = [scene() for _ in range(100)]
    for step, frame in enumerate(frames[52:58]):
        frame[20:44, 20 + step : 50 + step] = COLOURS["yellow"]
    assert [*map(colour_of, sample(write_clip(tmp_path / "a.mp4", frames), 4).frames)].count("yellow") == 1


@pytest.mark.parametrize("level", [0, 255])
def test_blank_frames_are_used_only_when_there_is_nothing_else(level, tmp_path):
    blank = [np.full_like(scene(), level)] * 40
    clip = sample(write_clip(tmp_path / "a.mp4", blank + shots(("green", 20)) + blank), 4, spare=4)
    assert [4 <= frame.time < 6 for frame in clip.frames + clip.spare] == [True] * 8
    assert len(sample(write_clip(tmp_path / "b.mp4", blank), 4).frames) == 4


@pytest.mark.parametrize("params", ["keyint=infinite", "intra-refresh=1:keyint=20", "open-gop=1:keyint=10"])
def test_a_long_clip_needs_no_ordinary_key_frames(params, long, tmp_path):
    clip = sample(write_clip(tmp_path / "a.mp4", shots(("red", 110)), options={"x264-params": params}), 4)
    assert [int(frame.time // 2.75) for frame in clip.frames] == [0, 1, 2, 3] and is_truly_timed(clip)
    assert {*map(colour_of, clip.frames)} == {"red"}


def test_a_live_recording_has_no_duration_in_its_header(either_way, tmp_path):
    path = write_clip(tmp_path / "a.webm", shots(("red", 60)), codec="libvpx", container={"live": "1"})
    with av.open(path) as file:
        assert file.duration is None
    clip = sample(path, 3)
    assert clip.duration == pytest.approx(6, abs=0.11) and len(clip.frames) == 3 and is_truly_timed(clip)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
@pytest.mark.parametrize("filler", [b"", b"\0"], ids=["cut short", "never filled"])
def test_a_header_that_promises_too_much_gives_the_frames_that_exist(suffix, filler, tmp_path):
    path = tmp_path / f"a.{suffix}"
    header_first = {"movflags": "faststart"} if suffix == "mp4" else None
    write_clip(path, shots(("red", 100)), options={"g": "1"}, container=header_first)
    with av.open(path) as file:
        end = list(file.demux(video=0))[40].pos + 30
    data = path.read_bytes()
    path.write_bytes(data[:end] + filler * (len(data) - end))
    clip = sample(path, 4)
    assert clip.duration == pytest.approx(4, abs=0.11)
    assert [int(frame.time) for frame in clip.frames] == [0, 1, 2, 3] and is_truly_timed(clip)


def test_neither_work_nor_memory_grows_with_a_long_clip(long, monkeypatch, tmp_path):
    decode, decoded, costs = decoding._decode, [], []
    monkeypatch.setattr(decoding, "_decode", lambda *given: decoded.append(1) or decode(*given))
    for length in (700, 2800):
        path = write_clip(tmp_path / "a.avi", shots(("red", length)), codec="mpeg4", options={"g": "10"})
        decoded.clear()
        tracemalloc.start()
        clip = sample(path, 16)
        costs.append((len(decoded), tracemalloc.get_traced_memory()[1]))
        tracemalloc.stop()
        assert max(b.time - a.time for a, b in pairwise(clip.frames)) < clip.duration / 7
    assert costs[0][0] == costs[1][0] == 2 * 64 and costs[1][1] < 1.2 * costs[0][1]


def test_the_first_packet_is_decoded_even_where_an_edit_list_hides_it():
    hidden = timeline.Timeline(np.arange(-30, 970) / 10, np.arange(5, 1000, 10), 0, 97, short=False)
    assert hidden.to_decode(4, 8)[0]


def test_the_examples_are_small_and_the_rocket_has_two_shots():
    clips = {path.name: path for path in (ROOT / "examples/clips").glob("*.mp4")}
    assert len(clips) == 3 and all(path.stat().st_size < 100_000 for path in clips.values())
    assert [sample(clips[name], 4).cuts for name in ("car.mp4", "rocket.mp4")] == [(), (4,)]


@real
def test_the_cockatoo_is_never_green(either_way):
    for frame in sample(REAL / "cockatoo.mp4", 3).frames:
        red, green, blue = np.asarray(frame.picture.image).mean(axis=(0, 1))
        assert green < max(red, blue) + 10


@real
def test_a_phone_clip_is_upright():
    clip = sample(REAL / "phone_portrait.mov", 2)
    assert clip.size == clip.frames[0].picture.size == (320, 568)
