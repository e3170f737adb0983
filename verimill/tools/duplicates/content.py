"""What an image shows, without what a copy changes freely: its encoding, transparency and margins."""

import io

import cv2
import numpy as np
from PIL import Image

from verimill.tools.pictures import FORMATS
from verimill.tools.pixels import grey, resized

MAX_SIDE = 1400  # Larger images are compared at this size, where body text is still legible.
_FLAT = 28  # A row whose grey levels span less than this is margin, JPEG noise and all.
_RINGING = 0.4  # So is one that spans this share of a row in the same JPEG block.
_BLOCK = 8
_FRINGE = 3  # Pixels at each end of a row that may hold the blurred edge of a frame.
_OUTLINE = 8
_MIN_SIDE = 8
_MAX_FRAMES = 4


def backdrops(data: bytes) -> list[np.ndarray]:
    """A transparent image as other programs flatten it: on black, or with its alpha dropped."""
    image = Image.open(io.BytesIO(data), formats=FORMATS)
    if not image.has_transparency_data:
        return []
    rgba = image.convert("RGBA")
    if np.asarray(rgba.getchannel("A")).mean() > 250:
        return []
    on_black = Image.alpha_composite(Image.new("RGBA", rgba.size, "black"), rgba)
    views = (np.asarray(view.convert("RGB")) for view in (on_black, rgba))
    return [view for view in views if not _is_blank(grey(view))]


def _is_blank(levels: np.ndarray) -> bool:
    return int(np.ptp(levels)) < _FLAT


def content(pixels: np.ndarray) -> np.ndarray:
    """The RGB pixels inside all plain margins and frames."""
    levels = grey(pixels)
    for fringe in (0, *[_FRINGE] * _MAX_FRAMES):
        rows, columns = _busy(levels, fringe), _busy(levels.T, fringe)
        inner = levels[rows, columns]
        outline = min(_OUTLINE, min(inner.shape) // 4)  # A lone box is known only by its margins.
        if min(inner.shape) < _MIN_SIDE or _is_blank(inner[outline:-outline, outline:-outline]):
            break
        if fringe and inner.shape == levels.shape:
            break
        levels, pixels = inner, pixels[rows, columns]
    scale = MAX_SIDE / max(levels.shape)
    if scale < 1:
        return resized(pixels, levels.shape[1] * scale, levels.shape[0] * scale)
    return np.ascontiguousarray(pixels)


def _busy(levels: np.ndarray, fringe: int) -> slice:
    """From the first to the last row that is not of one tone."""
    spans = np.ptp(levels[:, fringe : levels.shape[1] - fringe], axis=1)
    nearby = cv2.dilate(spans[None], np.ones((1, 2 * _BLOCK + 1), np.uint8))[0]
    rows = np.flatnonzero(spans >= np.maximum(_FLAT, _RINGING * nearby))
    return slice(rows[0], rows[-1] + 1) if len(rows) else slice(0, 0)
