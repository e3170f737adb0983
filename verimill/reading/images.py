"""The images that a cell names or holds."""

import base64
import re
from pathlib import Path
from typing import Any

from verimill.reading.cells import literal
from verimill.tools.pictures import SUFFIXES

_BASE64 = re.compile(r"[A-Za-z0-9+/_\-\s]{40,}={0,2}")
# How base64 spells the starts of PNG, JPEG, WebP, GIF, BMP, TIFF, and HEIC or AVIF.
_ENCODED_STARTS = ("iVBOR", "/9j/", "_9j_", "UklGR", "R0lGO", "Qk", "SUkq", "TU0A", "AAAA")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def images_in(cell: Any, depth: int = 6) -> list[str | bytes]:
    """Paths, with `/` for Windows' backslashes, and the bytes of embedded images."""
    match cell if depth else None:
        case str():
            return [x.replace("\\", "/") if isinstance(x, str) else x for x in _in_text(cell.strip(), depth)]
        case list():
            return [image for item in cell for image in images_in(item, depth - 1)]
        case dict():
            return images_in(
                next(filter(None, map(cell.get, ("bytes", "path", "url", "src"))), None), depth - 1
            )
        case bytes() if cell:
            return [cell]
    return []


def path_of(name: str, folder: Path) -> Path:
    return folder / name.replace("\\", "/").removeprefix("file://")


def has_image_suffix(name: str) -> bool:
    return name[name.rfind(".") :].lower() in SUFFIXES


def _in_text(text: str, depth: int) -> list[str | bytes]:
    if text.startswith("data:"):
        return [_decoded(text.partition(",")[2])]
    if has_image_suffix(text[-8:]):
        several = [name.strip() for name in re.split(r"[;|,\n]", text, maxsplit=100)]
        return [*several] if all(map(has_image_suffix, several)) else [text]
    if text.startswith(_ENCODED_STARTS) and _BASE64.fullmatch(text):
        return [_decoded(text)]
    if (parsed := literal(text)) is not None:
        return images_in(parsed, depth - 1)
    return [] if text.lower() in ("", "none", "null", "nan") else [text]


def _decoded(text: str) -> bytes:
    try:
        return base64.b64decode(text.encode().translate(_URL_SAFE) + b"==") or b"empty"
    except ValueError:
        return b"not an image"  # Refused, with the record's name, where images are opened.
