import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.videos import scene, shots, write_clip, write_sound
from verimill.errors import Rejection
from verimill.tools.video import container, timeline
from verimill.tools.video.reasons import REASONS
from verimill.tools.video.sampling import sample


def reason(path):
    with pytest.raises(Rejection) as caught:
        sample(path, 4)
    assert path.name in caught.value.detail and str(path.parent) not in caught.value.detail
    assert caught.value.reason in REASONS
    return caught.value.reason


def test_files_that_are_no_videos_get_their_reasons(tmp_path):
    whole = write_clip(tmp_path / "whole.mp4", shots(("red", 20))).read_bytes()
    for name, data in {
        "empty": b"",
        "page": b"<html>Not found</html>",
        "half": whole[: len(whole) // 2],
    }.items():
        (tmp_path / f"{name}.mp4").write_bytes(data)
    os.mkfifo(tmp_path / "pipe.mp4")
    assert [reason(tmp_path / f"{name}.mp4") for name in ("gone", "pipe", "empty", "page", "half")] == [
        *("video_missing", "video_missing", "video_empty", "video_corrupt", "video_corrupt")
    ]


@pytest.mark.parametrize(
    ("name", "cover"), [("a.mp4", False), ("a.mkv", False), ("a.mp4", True), ("a.mp3", True)]
)
def test_sound_is_no_video_even_with_cover_art(name, cover, tmp_path):
    assert (
        reason(write_sound(tmp_path / name, cover=cover).rename(tmp_path / "song.mp4")) == "no_video_stream"
    )


@pytest.mark.parametrize("suffix", ["mp4", "avi", "m3u8"])
@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:2,\nother.ts\n#EXT-X-ENDLIST\n",
    ],
    ids=["concat", "hls"],
)
def test_a_playlist_never_brings_in_the_file_that_it_names(script, suffix, tmp_path):
    assert sample(write_clip(tmp_path / "other.ts", shots(("red", 20))), 1).frames
    (tmp_path / f"a.{suffix}").write_text(script)
    assert reason(tmp_path / f"a.{suffix}") == "video_corrupt"


@pytest.mark.parametrize("name", ["concat:a.mp4", "12:30 午餐 %d?.mp4", "-i.mp4"])
def test_a_name_is_only_ever_a_name(name, monkeypatch, tmp_path):
    write_clip(tmp_path / "made.mp4", [scene()]).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert len(sample(name, 4).frames) == 1


def test_a_tag_in_another_encoding_does_no_harm(tmp_path):
    path = write_clip(
        tmp_path / "a.avi", [scene()], prepare=lambda stream: stream.container.metadata.update(title="cafe")
    )
    assert path.read_bytes().count(b"cafe") == 1
    path.write_bytes(path.read_bytes().replace(b"cafe", "café".encode("latin-1")))
    assert len(sample(path, 4).frames) == 1


def test_each_limit_has_its_reason(monkeypatch, tmp_path):
    assert reason(write_clip(tmp_path / "a.mkv", shots(("red", 2)), times=[0, 15000])) == "video_too_long"
    assert reason(write_clip(tmp_path / "b.mp4", [np.zeros((2, 500, 3), np.uint8)])) == "video_aspect"
    path = write_clip(tmp_path / "c.mp4", shots(("red", 5)))
    for module, limit, expected in (
        (container, "MAX_FILE_BYTES", "video_too_large"),
        (container, "MAX_PIXELS", "video_too_large"),
        (timeline, "MAX_FRAMES", "video_too_long"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(module, limit, 4)
            assert reason(path) == expected


@pytest.fixture(scope="module", params=["mp4", "mkv", "avi"])
def whole(request, tmp_path_factory):
    return write_clip(
        tmp_path_factory.mktemp("whole") / f"a.{request.param}", shots(("red", 12))
    ).read_bytes()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(damage=st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=30))
def test_a_damaged_file_gives_frames_in_order_or_a_reason(whole, damage):
    data = bytearray(whole)
    for place, value in damage:
        data[int(place * len(data))] = value
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "a.bin").write_bytes(data)
        try:
            times = [frame.time for frame in sample(path, 4, spare=2).frames]
        except Rejection as rejection:
            assert rejection.reason in REASONS
        else:
            assert times == sorted(times) and 1 <= len(times) <= 4
