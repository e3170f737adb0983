"""Finds the scaling and shift, along each axis, that lays one grey image over another.

OpenCV's ECC has no such motion model, and its affine one diverges on thin lines even from a perfect start.
"""

from dataclasses import dataclass

import cv2
import numpy as np

_MAX_STRETCH = 1.45
_MIN_SHARED = 0.2
_FLAT_VARIANCE = 1


@dataclass(frozen=True)
class Fit:
    """The point `p` of the first image is `p * scale + shift` of the second, as shares of width and height."""

    scale: np.ndarray
    shift: np.ndarray
    correlation: float = 0

    @classmethod
    def identity(cls) -> Fit:
        return cls(np.ones(2), np.zeros(2))

    def inverse(self) -> Fit:
        return Fit(1 / self.scale, -self.shift / self.scale, self.correlation)

    def shared(self) -> tuple[np.ndarray, np.ndarray]:
        """The corners of the part of the first image that the second has too."""
        back = self.inverse()
        return np.maximum(back.shift, 0), np.minimum(back.scale + back.shift, 1)

    def window(self, first: np.ndarray, inset: float) -> tuple[slice, slice]:
        """That part as rows and columns, less `inset` pixels all round."""
        low, high = (corner * size(first) for corner in self.shared())
        (left, top), (right, bottom) = np.rint(low + inset).astype(int), np.rint(high - inset).astype(int)
        return slice(top, max(bottom, top)), slice(left, max(right, left))

    def moved(self, second: np.ndarray, first: np.ndarray, method: int = cv2.INTER_LINEAR) -> np.ndarray:
        """The second image on the first one's grid."""
        zoom = self.scale * size(second) / size(first)
        matrix = np.column_stack([np.diag(zoom), self.shift * size(second) + (zoom - 1) / 2])
        flags = method | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            second, matrix, first.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
        )


def size(image: np.ndarray) -> np.ndarray:
    return np.array(image.shape[1::-1])


def blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image.astype(np.float32), (0, 0), sigma)


def refine(first: np.ndarray, second: np.ndarray, fit: Fit, blur: float, steps: int) -> Fit | None:
    """Gauss-Newton steps on the blurred images. None where they drift apart or share too little."""
    first, second = blurred(first, blur), blurred(second, blur)
    xs, ys = (((np.arange(side) + 0.5) / side).astype(np.float32) for side in size(first))
    correlation = 0.0
    for _ in range(steps):
        rows, columns = fit.window(first, 1.5 * blur + 1)
        a, b = first[rows, columns], fit.moved(second, first)[rows, columns]
        if a.size < _MIN_SHARED * first.size:
            return None
        a, b = a - a.mean(), b - b.mean()
        floor = _FLAT_VARIANCE * a.size  # Two plain areas are alike.
        correlation = float((np.vdot(a, b) + floor) / (np.linalg.norm(a) * np.linalg.norm(b) + floor))
        across, down = cv2.Sobel(a + b, -1, 1, 0, scale=1 / 16), cv2.Sobel(a + b, -1, 0, 1, scale=1 / 16)
        slopes = np.stack([across * xs[columns], down * ys[rows, None], across, down]).reshape(4, -1)
        normal = slopes @ slopes.T
        damping = np.eye(4) * (1e-4 * np.trace(normal) + 1e-6)  # Stripes fix only one of the two axes.
        pixels = 0.8 * np.linalg.solve(normal + damping, slopes @ (a - b).ravel()).reshape(2, 2)
        stretch, shift = pixels / size(first) * fit.scale
        fit = Fit(fit.scale + stretch, fit.shift + shift)
        if not all(1 / _MAX_STRETCH < scale < _MAX_STRETCH for scale in fit.scale):
            return None
        if np.abs(pixels).max() < 0.04 * blur:
            break
    return Fit(fit.scale, fit.shift, correlation)
