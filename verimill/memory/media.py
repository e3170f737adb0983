"""A run's own copies of its images and videos, so that the folder can be moved."""

import hashlib
from functools import lru_cache
from pathlib import Path

from verimill.tools.files import checksum, version
from verimill.tools.pictures import MAX_FILE_BYTES, Picture
from verimill.tools.shelf import shelve_file, shelve_picture

REMEMBERED = 4096


class Media:
    """Lives for one pass, in which each file is hashed and decoded once. Its methods block."""

    def __init__(self, run: Path) -> None:
        self._run = run
        self._file_digest = lru_cache(REMEMBERED)(_digest)
        self._admitted: dict[Path, str] = {}

    def digest(self, image: Path | bytes) -> str | None:
        """None for a file that is missing, unreadable or too large."""
        if isinstance(image, bytes):
            return hashlib.sha256(image).hexdigest()
        return self._file_digest(image, MAX_FILE_BYTES)

    def video_digest(self, video: Path) -> str | None:
        from verimill.tools.video import container

        return self._file_digest(video, container.MAX_FILE_BYTES, version(video))

    def admit(self, image: Path | bytes, name: str) -> str:
        """Store the normalised image and return its path below the run folder, or raise `Rejection`."""
        if isinstance(image, bytes):
            return shelve_picture(self._run, Picture.read(image, name))
        if (stored := self._admitted.get(image)) is None:
            if len(self._admitted) >= REMEMBERED:
                self._admitted.clear()
            stored = self._admitted[image] = shelve_picture(self._run, Picture.open(image))
        return stored

    def admitted(self, image: Path | bytes) -> str | None:
        """What `admit` lately returned for this file. Does not block."""
        return self._admitted.get(image) if isinstance(image, Path) else None

    def admit_video(self, video: Path) -> str:
        """Store a clip and return its path below the run folder. One over a limit is not copied."""
        from verimill.tools.video.timeline import survey

        survey(video)
        return shelve_file(self._run, video, self.video_digest(video))


def _digest(path: Path, limit: int, version: object = None) -> str | None:
    """With a `version`, a file that changes is hashed again. A clip is stored under this name."""
    try:
        return checksum(path) if path.is_file() and path.stat().st_size <= limit else None
    except OSError, ValueError:
        return None
