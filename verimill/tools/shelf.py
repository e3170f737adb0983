"""A folder of media files that are named by their content."""

import re
import shutil
from pathlib import Path

from verimill.tools.files import checksum, replacing
from verimill.tools.pictures import Picture

FOLDER = "media"
NAME = re.compile(rf"{FOLDER}/[0-9a-f]{{32}}\.[a-z0-9]{{1,5}}")


def name_of(picture: Picture) -> str:
    return f"{FOLDER}/{picture.digest}.{'png' if picture.format == 'png' else 'jpg'}"


def shelve_picture(root: Path, picture: Picture) -> str:
    """Store a picture, and return its path below `root`."""
    name = name_of(picture)
    shelve_bytes(root, name, picture.data)
    return name


def shelve_bytes(root: Path, name: str, data: bytes) -> None:
    if _lacks(root / name, len(data)):
        with replacing(root / name) as file:
            file.write(data)


def shelve_file(root: Path, source: Path, known: str | None = None) -> str:
    """Copy a file of any size, and return its path below `root`. `known` is its checksum."""
    stem = f"{FOLDER}/{(known or checksum(source))[:32]}"
    name = stem + source.suffix.lower() if NAME.fullmatch(stem + source.suffix.lower()) else f"{stem}.bin"
    if _lacks(root / name, source.stat().st_size):
        with source.open("rb") as original, replacing(root / name) as file:
            shutil.copyfileobj(original, file)
    return name


def _lacks(target: Path, size: int) -> bool:
    target.parent.mkdir(exist_ok=True)
    return not target.exists() or target.stat().st_size != size
