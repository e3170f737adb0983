"""A decoded frame as a player shows it: square pixels, ordinary colours, turned and mirrored by its display matrix."""

from typing import Any

import av
import numpy as np
from av.rational import AVRational
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter
from PIL import Image

_Turn = Image.Transpose
# By the signs of a, b, c and d, where the matrix takes (x, y) to (ax + cy, bx + dy).
_TURNS: dict[tuple[int, ...], _Turn] = {
    (-1, 0, 0, 1): _Turn.FLIP_LEFT_RIGHT,
    (1, 0, 0, -1): _Turn.FLIP_TOP_BOTTOM,
    (-1, 0, 0, -1): _Turn.ROTATE_180,
    (0, 1, -1, 0): _Turn.ROTATE_270,
    (0, -1, 1, 0): _Turn.ROTATE_90,
    (0, 1, 1, 0): _Turn.TRANSPOSE,
    (0, -1, -1, 0): _Turn.TRANSVERSE,
}
_HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
_TO_SDR = {"dst_color_trc": ColorTrc.BT709, "dst_color_primaries": ColorPrimaries.BT709}
THUMBNAIL = (64, 36)


class Display:
    """Set by a clip's first frame, so that all its pictures have one size."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: AVRational, side: int) -> None:
        a, b, c, d = _matrix(first)
        sideways = abs(b) > abs(a)
        signs = np.sign((0, b, c, 0) if sideways else (a, 0, 0, d))
        self._turn = _TURNS.get(tuple(signs.tolist()))
        width, height = max(round(first.width * (pixel_aspect or 1)), 1), first.height
        self.size = (height, width) if sideways else (width, height)
        scale = min(side / max(width, height), 1)
        self._shrunk = (max(round(width * scale), 1), max(round(height * scale), 1))
        self._large, self._small = VideoReformatter(), VideoReformatter()

    def pixels(self, frame: av.VideoFrame) -> np.ndarray:
        """RGB at the final scale, but not yet turned: most such frames are never chosen."""
        return _rgb(self._large, frame, self._shrunk, **_TO_SDR if frame.color_trc in _HDR else {})

    def thumbnail(self, frame: av.VideoFrame) -> np.ndarray:
        return _rgb(self._small, frame, THUMBNAIL).astype(np.int16)

    def upright(self, pixels: np.ndarray) -> Image.Image:
        image = Image.fromarray(pixels)
        return image if self._turn is None else image.transpose(self._turn)


def _rgb(scaler: VideoReformatter, frame: av.VideoFrame, size: tuple[int, int], **colours: Any) -> np.ndarray:
    return scaler.reformat(frame, *size, "rgb24", interpolation="AREA", threads=1, **colours).to_ndarray()


def _matrix(frame: av.VideoFrame) -> list[int]:
    data = frame.side_data.get("DISPLAYMATRIX")
    if data is None:
        return [1, 0, 0, 1]
    return [int(value) for value in np.frombuffer(bytes(data), np.int32)[[0, 1, 3, 4]]]
