"""Lays one image over another and looks for any spot that copying cannot explain, such as another digit."""

import cv2
import numpy as np

from verimill.tools.duplicates.alignment import Fit, blurred, refine, size
from verimill.tools.pixels import grey, resized

THUMBNAIL = 48
_MIN_CORRELATION = 0.8
_MIN_SHARED = 0.6  # Of each image's area.
_LEVELS = (120, 320)  # The sizes at which the fit is refined.
# The largest difference in grey level that copying explains grows with the typical one along the edges.
_SPOT_RANGE = (24, 72)
_SPOT_PER_NOISE = 8
_STEEP = 15
_GREYS = ((0.299, 0.587, 0.114), (0.213, 0.715, 0.072), (1 / 3, 1 / 3, 1 / 3))  # How programs drop colour.
_JITTER = 0.4  # Pixels by which resampling may move an edge.
_MAX_TINT = 18
_MIN_TINT = 6  # An image with no more colour than this is grey.
_EDGE = 3


def thumbnail(pixels: np.ndarray) -> np.ndarray:
    return resized(grey(pixels), THUMBNAIL, THUMBNAIL)


def rough_fit(first: np.ndarray, second: np.ndarray) -> Fit | None:
    """How one thumbnail lies on another, if they look alike."""
    fit = refine(first, second, Fit.identity(), 2, 10)
    fit = fit and refine(first, second, fit, 1, 6)
    return fit if fit and fit.correlation >= _MIN_CORRELATION else None


def is_copy(first: np.ndarray, second: np.ndarray, fit: Fit) -> bool:
    """Whether two images, whose thumbnails have this fit, show the same thing wherever they overlap."""
    return np.array_equal(first, second) or _excess(first, second, fit) <= 1


def _excess(first: np.ndarray, second: np.ndarray, fit: Fit) -> float:
    """The worst local difference, as a multiple of what copying can cause."""
    common = np.minimum(size(first), size(second) * fit.scale)  # On each axis, the coarser of the two grids.
    first, second = resized(first, *common), resized(second, *common / fit.scale)
    a, b = grey(first), grey(second)
    for zoom in sorted({min(1, side / a.size**0.5) for side in _LEVELS}):
        closer = refine(resized(a, *size(a) * zoom), resized(b, *size(b) * zoom), fit, 1.2, 8)
        if closer is None or closer.correlation < _MIN_CORRELATION:
            return np.inf
        fit = closer
    low, high = fit.shared()
    if np.prod(high - low) * min(1, np.prod(fit.scale)) < _MIN_SHARED:
        return np.inf
    window = fit.window(first, _EDGE)
    first, second = first[window], fit.moved(second, first, cv2.INTER_CUBIC)[window]
    if not first.size:
        return np.inf
    tints = _tint(first), _tint(second)
    coloured = [np.abs(tint).max() > _MIN_TINT for tint in tints]
    if coloured[0] != coloured[1]:
        return min(spot(*(cv2.transform(x, np.array([mix])) for x in (first, second))) for mix in _GREYS)
    return max(spot(grey(first), grey(second)), np.abs(tints[0] - tints[1]).max() / _MAX_TINT)


def spot(first: np.ndarray, second: np.ndarray) -> float:
    """The excess in tone, once the sharper image is as soft as the other."""
    a, b = blurred(first, 1), blurred(second, 1)
    if cv2.norm(cv2.Laplacian(a, -1)) < cv2.norm(cv2.Laplacian(b, -1)):
        a, b = b, a
    softer = blurred(a, 1.2) - a
    a += np.clip(np.vdot(softer, b - a) / max(np.vdot(softer, softer), 1), 0, 1.5) * softer
    difference, steepness = np.abs(a - b), np.minimum(_steepness(a), _steepness(b))
    along_edges = difference[steepness > _STEEP]
    noise = np.median(along_edges) if along_edges.size else 0
    return float((difference - _JITTER * steepness).max() / np.clip(_SPOT_PER_NOISE * noise, *_SPOT_RANGE))


def _steepness(image: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) / 2


def _tint(image: np.ndarray) -> np.ndarray:
    """Colour without brightness, as coarsely as JPEG keeps it."""
    return blurred(cv2.cvtColor(resized(image, *size(image) / 4), cv2.COLOR_RGB2YCrCb)[..., 1:], 1) - 128
