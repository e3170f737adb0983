"""Lays one image over another and looks for any spot that copying cannot explain, such as another digit."""

import cv2
import numpy as np

from verimill.tools.duplicates.content import grey, resized

THUMBNAIL = 48
_MIN_CORRELATION = 0.8
_MIN_SHARED = 0.6  # Of each image's area.
_MAX_SHEAR = 0.03
_MAX_STRETCH = 1.4  # After both are scaled to one square.
_MAX_SPOT = 26  # Grey levels, after smoothing.
_MAX_TINT = 30
_MIN_TINT = 6  # An image with no more colour than this is grey.
_EDGE = 3


def thumbnail(pixels: np.ndarray) -> np.ndarray:
    return resized(grey(pixels), THUMBNAIL, THUMBNAIL)


def rough_fit(first: np.ndarray, second: np.ndarray) -> tuple[float, np.ndarray] | None:
    """How well two thumbnails correlate, and the map from the first to the second, in units of their sides."""
    fit = _fitted(first, second, np.eye(3), 25)
    return fit if fit and fit[0] >= _MIN_CORRELATION and _is_plausible(fit[1]) else None


def is_copy(first: np.ndarray, second: np.ndarray, warp: np.ndarray) -> bool:
    """Whether two images, roughly related by `warp`, show the same thing wherever they overlap."""
    if first.shape == second.shape and np.array_equal(first, second):
        return True
    return excess(first, second, warp) <= 1


def excess(first: np.ndarray, second: np.ndarray, warp: np.ndarray) -> float:
    """The worst local difference, as a multiple of what copying can cause."""
    if first.size > second.size * warp[0, 0] * warp[1, 1]:  # Compare on the coarser one's grid.
        first, second, warp = second, first, np.linalg.inv(warp)
    coarse, fine = grey(first), grey(second)
    height, width = coarse.shape
    for scale in sorted({min(1, side / (height * width) ** 0.5) for side in (110, 300)}):
        size = np.array([width, height]) * scale
        fit = _fitted(resized(coarse, *size), resized(fine, *size / np.diag(warp)[:2]), warp, 12)
        if fit is None or fit[0] < _MIN_CORRELATION or not _is_plausible(fit[1]):
            return np.inf
        warp = fit[1]
    if max(abs(warp[0, 1]), abs(warp[1, 0])) > _MAX_SHEAR:
        return np.inf
    second = resized(second, *np.array([width, height]) / np.diag(warp)[:2])
    moved = _to_pixels(second) @ warp @ np.linalg.inv(_to_pixels(first))
    left, top = np.ceil(np.maximum(np.linalg.solve(moved, [0, 0, 1])[:2], 0)).astype(int) + _EDGE
    corner = np.linalg.solve(moved, [second.shape[1], second.shape[0], 1])[:2]
    right, bottom = np.minimum(corner, [width, height]).astype(int) - _EDGE
    shared = max(right - left + 2 * _EDGE, 0) * max(bottom - top + 2 * _EDGE, 0)
    if min(right - left, bottom - top) < 1 or shared < _MIN_SHARED * max(first.size, second.size) / 3:
        return np.inf
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    second = cv2.warpAffine(second, moved[:2], (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    first, second = first[top:bottom, left:right], second[top:bottom, left:right]
    return max(_spot(grey(first), grey(second)) / _MAX_SPOT, _tint(first, second) / _MAX_TINT)


def _spot(first: np.ndarray, second: np.ndarray) -> float:
    """The largest difference in tone, once the sharper image is as soft as the other."""
    a, b = (_blurred(image, 1) for image in (first, second))
    if cv2.norm(cv2.Laplacian(a, -1)) < cv2.norm(cv2.Laplacian(b, -1)):
        a, b = b, a
    softer = _blurred(a, 1.2) - a
    share = np.clip(np.vdot(softer, b - a) / max(np.vdot(softer, softer), 1), 0, 1.5)
    return float(np.abs(a + share * softer - b).max())


def _tint(first: np.ndarray, second: np.ndarray) -> float:
    """The largest difference in colour, unless one of the two has none."""
    size = (first.shape[1] / 4, first.shape[0] / 4)
    a, b = (
        _blurred(cv2.cvtColor(resized(image, *size), cv2.COLOR_RGB2YCrCb)[..., 1:], 1) - 128
        for image in (first, second)
    )
    return float(np.abs(a - b).max()) if min(np.abs(a).max(), np.abs(b).max()) > _MIN_TINT else 0


def _blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image.astype(np.float32), (0, 0), sigma)


def _is_plausible(warp: np.ndarray) -> bool:
    return all(1 / _MAX_STRETCH < stretch < _MAX_STRETCH for stretch in np.diag(warp))


def _to_pixels(image: np.ndarray) -> np.ndarray:
    height, width = image.shape[:2]
    return np.array([[width, 0, -0.5], [0, height, -0.5], [0, 0, 1]])


def _fitted(
    first: np.ndarray, second: np.ndarray, warp: np.ndarray, steps: int
) -> tuple[float, np.ndarray] | None:
    source, target = _to_pixels(first), _to_pixels(second)
    start = (target @ warp @ np.linalg.inv(source))[:2].astype(np.float32)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, steps, 1e-4)
    try:
        score, found = cv2.findTransformECC(first, second, start, cv2.MOTION_AFFINE, until, None, 5)
    except cv2.error:  # OpenCV's way of saying that they have nothing in common.
        return None
    return score, np.linalg.inv(target) @ np.vstack([found, [0, 0, 1]]) @ source
