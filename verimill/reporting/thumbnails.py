"""Small copies of a run's pictures."""

import io
from pathlib import Path

from PIL import Image

from verimill.tools.shelf import NAME

SIDE = 400


def media_file(run: Path, name: str) -> Path | None:
    """None unless it is a file of the run's own, and not a link that leads out of it."""
    path = run.resolve() / name
    return path if NAME.fullmatch(name) and path.resolve() == path and path.is_file() else None


def thumbnail(run: Path, name: str) -> bytes | None:
    """WebP; None if the file is gone or broken."""
    if (path := media_file(run, name)) is None:
        return None
    try:
        with Image.open(path, formats=("PNG", "JPEG")) as image:
            image.draft("RGB", (SIDE, SIDE))
            small = image.convert("RGB")
    except OSError, SyntaxError, Image.DecompressionBombError:
        return None
    small.thumbnail((SIDE, SIDE), Image.Resampling.LANCZOS)
    small.save(buffer := io.BytesIO(), "WEBP", quality=65, method=2)
    return buffer.getvalue()
