"""A run's own copies of its images, named by content, so that the folder can be moved."""

from functools import lru_cache
from pathlib import Path

from verimill.tools.files import checksum, replacing
from verimill.tools.pictures import MAX_FILE_BYTES, Picture

FOLDER = "media"


class Media:
    """Lives for one pass, in which each file is hashed and decoded once. Its methods block."""

    def __init__(self, run: Path) -> None:
        self._run = run
        self.digest = lru_cache(4096)(_digest)
        self.admit = lru_cache(4096)(self._admit)

    def _admit(self, source: Path) -> str:
        """Store the normalised image and return its path below the run folder, or raise `Rejection`."""
        picture = Picture.open(source)
        name = f"{FOLDER}/{picture.digest}.{'png' if picture.format == 'png' else 'jpg'}"
        target = self._run / name
        if not target.exists() or target.stat().st_size != len(picture.data):
            target.parent.mkdir(exist_ok=True)
            with replacing(target) as file:
                file.write(picture.data)
        return name


def _digest(path: Path) -> str:
    """Changes whenever the file's content does, or it appears or disappears."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            return f"unusable {path.is_file()}"
        return checksum(path)
    except (OSError, ValueError):
        return "unreadable"
