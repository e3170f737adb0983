"""How sharp and how strong an image's edges are. Colours count as much as tones: red on white is strong."""

from dataclasses import dataclass

import cv2
import numpy as np

from verimill.tools.pixels import resized

VIEW_PIXELS = 1_000_000
"""Larger images are judged at this size, at which a model is likely to be trained on them."""
_TILE = 24
_STEPS = ((0, 1), (1, 0), (1, 1), (1, -1))


@dataclass(frozen=True)
class Focus:
    contrast: float
    """The span of levels across the strongest edges, 0 to 255."""
    blur: float
    """The pixels that those edges take to rise, in the direction where they are softest. At least 1."""


def view_scale(pixels: np.ndarray) -> float:
    return min(1.0, (VIEW_PIXELS / (pixels.shape[0] * pixels.shape[1])) ** 0.5)


def shrunk(pixels: np.ndarray, scale: float) -> np.ndarray:
    return pixels if scale >= 1 else resized(pixels, pixels.shape[1] * scale, pixels.shape[0] * scale)


def focus(pixels: np.ndarray, share: float) -> Focus:
    """Of the best `share` of the parts that have detail, so that a soft backdrop or a bare margin is no fault."""
    spans = (_tiles(pixels).astype(int) + _tiles(~pixels) - 255).max(axis=2)
    count = max(1, round(share * np.count_nonzero(spans > 0.3 * spans.max())))

    def best(values: np.ndarray) -> float:
        return float(np.sort(values, axis=None)[-count:].mean())

    slopes = [best(_tiles(_slope(pixels, *step)).max(axis=2)) / np.hypot(*step) for step in _STEPS]
    return Focus(best(spans), best(spans) / float(max(min(slopes), 1)))


def _slope(pixels: np.ndarray, down: int, across: int) -> np.ndarray:
    padded = cv2.copyMakeBorder(pixels, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    height, width = pixels.shape[:2]
    return cv2.absdiff(pixels, padded[1 + down : 1 + down + height, 1 + across : 1 + across + width])


def _tiles(pixels: np.ndarray) -> np.ndarray:
    """The highest level of each channel in each tile."""
    highest = cv2.dilate(pixels, np.ones((_TILE, _TILE), np.uint8), anchor=(0, 0))
    return highest[::_TILE, ::_TILE]
