import hashlib

import pytest

from tests.support.videos import shots, write_clip
from verimill.errors import Rejection
from verimill.memory.media import Media


def test_a_clip_is_hashed_once_and_named_by_its_content(tmp_path, monkeypatch):
    clip, hashed, file_digest = write_clip(tmp_path / "a.MP4", shots(("red", 2))), [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda *given: hashed.append(given) or file_digest(*given))
    media = Media(tmp_path)
    content = media.video_digest(clip)
    assert media.admit_video(clip) == f"media/{content[:32]}.mp4" and len(hashed) == 1
    assert (tmp_path / f"media/{content[:32]}.mp4").read_bytes() == clip.read_bytes()


def test_a_clip_that_changes_is_stored_under_its_new_content(tmp_path):
    media, clip = Media(tmp_path), write_clip(tmp_path / "a.mp4", shots(("red", 2)))
    media.video_digest(clip)
    write_clip(clip, shots(("blue", 5)))
    assert media.admit_video(clip) == f"media/{hashlib.sha256(clip.read_bytes()).hexdigest()[:32]}.mp4"


def test_a_clip_that_is_refused_is_not_copied(tmp_path):
    write_clip(tmp_path / "long.mkv", shots(("red", 2)), times=[0, 15000])
    (tmp_path / "page.mp4").write_text("<html>")
    for name, reason in (("long.mkv", "too_long"), ("page.mp4", "corrupt"), ("gone.mp4", "missing")):
        with pytest.raises(Rejection, match=name) as caught:
            Media(tmp_path).admit_video(tmp_path / name)
        assert caught.value.reason == f"video_{reason}"
    assert not (tmp_path / "media").exists()
