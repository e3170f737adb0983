"""Whether two text images are copies of one, and which is the better."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile
from rapidfuzz import fuzz
from scipy.fft import dctn

from verimill.tools.boxes import grow, overlap, scaled
from verimill.tools.duplicates import overlay
from verimill.tools.duplicates.alignment import blurred, size
from verimill.tools.duplicates.content import MAX_SIDE, content
from verimill.tools.duplicates.images import perceptual_hash
from verimill.tools.pictures import Box, Picture
from verimill.tools.pixels import background, border, crop, grey, resized
from verimill.tools.textimages.focus import shrunk
from verimill.tools.textimages.lines import TextLine, box_of, skeleton

_MIN_FOUND = 0.8  # Of the letters of one image, among those of the other.
_FEATURE_PIXELS = 400_000
_MIN_MATCHES = 8
_MIN_SHARED = 0.6  # Of the smaller image's area.
_MIN_CORRELATION = 0.9
_MAX_PATCH = 48  # Grey levels by which a coarse view of a copy may be off.
_SAME_SIZE = 1.05


@dataclass(frozen=True)
class Specimen:
    picture: Picture
    lines: Sequence[TextLine] = ()

    @cached_property
    def scale(self) -> float:
        return min(1.0, MAX_SIDE / max(self.picture.size))

    @cached_property
    def whole(self) -> np.ndarray:
        return np.asarray(self.picture.image)

    @cached_property
    def pixels(self) -> np.ndarray:
        return shrunk(self.whole, self.scale)

    @cached_property
    def content(self) -> np.ndarray:
        return content(self.pixels)


def hash_of(pixels: np.ndarray) -> str:
    """256 bits, in hex, that a new encoding, size or margin hardly changes."""
    return perceptual_hash(grey(content(pixels)), 16).tobytes().hex()


def compare_pixels(first: Specimen, second: Specimen) -> int | None:
    """None unless they match spot for spot. Else 1 if the first is better, -1 if the second is, or 0."""
    if first.picture.digest == second.picture.digest:
        return 0
    fit = overlay.rough_fit(overlay.thumbnail(first.content), overlay.thumbnail(second.content))
    if fit is None or not overlay.is_copy(first.content, second.content, fit):
        return None
    return _better(first, second, np.prod(fit.scale * size(second.content) / size(first.content)) ** 0.5)


def compare_text(first: Specimen, second: Specimen) -> int | None:
    """The same verdict for images that were read, however they were cropped, turned or toned.

    They must show one picture, with the same text wherever they overlap. Where two readings differ, the pixels
    tell a slip of the OCR from another word or digit.
    """
    if max(_found(first.lines, second.lines), _found(second.lines, first.lines)) < _MIN_FOUND:
        return None
    matrix = _placement(first.pixels, second.pixels)
    if matrix is None:
        return None
    zoom = np.linalg.det(matrix[:2, :2]) ** 0.5
    same = _agree(first, second, matrix) if zoom >= 1 else _agree(second, first, np.linalg.inv(matrix))
    return _better(first, second, zoom) if same else None


def _found(lines: Sequence[TextLine], among: Sequence[TextLine]) -> float:
    other = "".join(skeleton(line["text"]) for line in among)
    texts = [skeleton(line["text"]) for line in lines]
    present = (text for text in texts if text in other or fuzz.partial_ratio(text, other, score_cutoff=70))
    return sum(map(len, present)) / max(sum(map(len, texts)), 1)


def _placement(first: np.ndarray, second: np.ndarray) -> np.ndarray | None:
    """The 3x3 affine map from the first image's pixels to the second's."""
    points, descriptors = [], []
    for pixels in (first, second):
        small = grey(shrunk(pixels, (3 * _FEATURE_PIXELS / pixels.size) ** 0.5))
        found, described = cv2.SIFT_create(1500, enable_precise_upscale=True).detectAndCompute(small, None)
        if len(found) < _MIN_MATCHES:
            return None
        points.append((cv2.KeyPoint_convert(found) + 0.5) * size(pixels) / size(small) - 0.5)
        descriptors.append(described)
    nearest = cv2.BFMatcher().knnMatch(*descriptors, k=2)
    pairs = np.array([(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < 0.75 * b.distance])
    if len(pairs) < _MIN_MATCHES:
        return None
    matrix, inliers = cv2.estimateAffine2D(
        points[0][pairs[:, 0]], points[1][pairs[:, 1]], None, cv2.RANSAC, 2
    )
    if matrix is None or inliers.sum() < _MIN_MATCHES or not 0.01 < np.linalg.det(matrix[:, :2]) < 100:
        return None
    return np.vstack([matrix, (0, 0, 1)])


def _agree(coarse: Specimen, fine: Specimen, matrix: np.ndarray) -> bool:
    """Compares them on the coarser one's grid."""
    a, source = grey(coarse.pixels), grey(fine.pixels)
    zoom = np.linalg.det(matrix[:2, :2]) ** 0.5
    source = blurred(source, 0.4 * max(zoom**2 - 1, 0.01) ** 0.5)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    b = cv2.warpAffine(source, matrix[:2], a.shape[::-1], flags=flags, borderValue=float("nan"))
    rim = 2 * round(0.012 * max(a.shape)) + 1  # Where a turned copy has blank corners.
    shared = cv2.erode(np.isfinite(b).view(np.uint8), np.ones((rim, rim), np.uint8), borderValue=0) > 0
    if shared.sum() < _MIN_SHARED * min(a.size, source.size / zoom**2):
        return False
    b = np.where(shared, b, 0)
    soft_a, soft_b = (blurred(levels * shared, 2)[shared][::7] for levels in (a, b))
    if min(soft_a.std(), soft_b.std()) < 1 or np.corrcoef(soft_a, soft_b)[0, 1] < _MIN_CORRELATION:
        return False
    b = np.where(shared, np.polyval(np.polyfit(soft_b, soft_a, 1), b), a).astype(np.float32)
    if np.abs(blurred(resized(a - b, *size(a) / 4), 1.5)).max() > _MAX_PATCH:
        return False
    ours = [(scaled(box_of(line), coarse.scale), line["text"]) for line in coarse.lines]
    back = np.linalg.inv(matrix)
    theirs = [(_mapped(scaled(box_of(line), fine.scale), back), line["text"]) for line in fine.lines]
    patches = ((crop(a, box), crop(b, box)) for box in _disputed(ours, theirs) + _disputed(theirs, ours))
    return all(overlay.spot(*pair) <= 1 for pair in patches if min(pair[0].shape) > 4)


def _mapped(box: Box, matrix: np.ndarray) -> Box:
    corners = np.array([(x, y, 1) for x in box[::2] for y in box[1::2]]) @ matrix[:2].T
    left, top, right, bottom = (round(side) for side in (*corners.min(axis=0), *corners.max(axis=0)))
    return left, top, right, bottom


def _disputed(lines: list[tuple[Box, str]], others: list[tuple[Box, str]]) -> list[Box]:
    """Where a line was not read letter for letter in the other image."""
    places: dict[str, list[Box]] = {}
    for box, text in others:
        places.setdefault(text.replace(" ", ""), []).append(box)
    return [
        box
        for box, text in lines
        if not any(
            overlap(grow(box, 0, 0.4 * (box[1] - box[3])), other)
            for other in places.get(text.replace(" ", ""), ())
        )
    ]


def _better(first: Specimen, second: Specimen, zoom: float) -> int:
    """More of the picture and more real detail win; then no added frame, colour, uncut margins and the encoding.

    `zoom` is the second's pixels for each of the first's, as they were compared.
    """
    extent = first.content.size * zoom**2 / second.content.size
    canvas = np.log(first.pixels.size * zoom**2 / second.pixels.size)
    wide, narrow = (first, second) if canvas > 0 else (second, first)
    true_zoom = zoom * first.scale / second.scale
    same_scale = 1 / _SAME_SIZE < true_zoom < _SAME_SIZE
    framed = same_scale and abs(canvas) > 0.01 and _is_framed(wide.pixels, narrow.pixels)
    if framed:  # Its crisp edge would count as detail.
        a, b = first.content, second.content
    else:
        a, b, zoom = first.whole, second.whole, true_zoom
    detail = _detail(a, b, 1 / zoom) if zoom < 1 else 1 / _detail(b, a, zoom)
    merits = (
        (np.log(extent * detail**0.5), 0.03),
        (-canvas * framed, 0),
        (_is_coloured(first.pixels) - _is_coloured(second.pixels), 0),
        (canvas if abs(canvas) < 0.25 else 0, 0.01),
        *(_encoding_merits(first, second) if first.picture.size == second.picture.size else ()),
        (canvas, 0.01),  # Last, since a wide margin may as well have been added.
    )
    return next((int(np.sign(merit)) for merit, least in merits if abs(merit) > least), 0)


def _encoding_merits(first: Specimen, second: Specimen) -> list[tuple[float, float]]:
    """A PNG that is neither a JPEG's source nor finer than it was most likely made from that JPEG."""
    return [
        (_was_saved_from(second, first) - _was_saved_from(first, second), 0),
        (np.log(_fineness(first.whole) / _fineness(second.whole)), 0.05),
        ((first.picture.format == "jpeg") - (second.picture.format == "jpeg"), 0),
    ]


def _was_saved_from(copy: Specimen, source: Specimen) -> int:
    """Whether saving `source` at the quality of the JPEG `copy` gives that copy."""
    image = Image.open(io.BytesIO(copy.picture.data))
    if not isinstance(image, JpegImageFile):
        return 0
    before, table = grey(source.whole), image.quantization[image.layer[0][3]]
    Image.fromarray(before).save(saved := io.BytesIO(), "JPEG", qtables=[table])
    image.draft("L", None)
    levels, after = (np.asarray(one.convert("L")) for one in (image, Image.open(saved)))
    return int(cv2.norm(after, levels, cv2.NORM_L1) < 0.1 * cv2.norm(before, levels, cv2.NORM_L1))


def _is_framed(wide: np.ndarray, narrow: np.ndarray) -> bool:
    """Whether one has a plain border in a colour that does not carry on from the other's edge."""
    colour = np.array(background(wide))
    own, other = ((np.abs(border(one) - colour).max(axis=1) < 16).mean() for one in (wide, narrow))
    return bool(own > 0.9 and other < 0.5)


def _detail(larger: np.ndarray, smaller: np.ndarray, zoom: float) -> float:
    """How many times more the larger resolves. Under 1 if it is no crisper than the smaller one enlarged."""
    enlarged = cv2.resize(grey(smaller), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_LANCZOS4)
    fine = [cv2.norm(cv2.Laplacian(levels, cv2.CV_16S)) + 1 for levels in (grey(larger), enlarged)]
    coarse = [
        cv2.norm(cv2.Laplacian(shrunk(x, 0.25 / zoom), cv2.CV_16S)) + 1 for x in (grey(larger), enlarged)
    ]
    ratio = fine[0] / coarse[0] / (fine[1] / coarse[1])
    if zoom < _SAME_SIZE:
        return ratio if abs(np.log(ratio)) > 0.2 else 1
    return zoom if ratio > 1.1 else 0.8


def _is_coloured(pixels: np.ndarray) -> int:
    return int(np.ptp(pixels[::8, ::8], axis=2).max() > 24)


def _fineness(pixels: np.ndarray) -> int:
    """How many of its blocks' frequencies JPEG has left. Saving it again, even as a PNG, brings none back."""
    rows, columns = (min(side, 2000) // 8 for side in pixels.shape[:2])
    blocks = grey(pixels[: 8 * rows, : 8 * columns]).reshape(rows, 8, columns, 8).astype(np.float32)
    return int(np.count_nonzero(np.abs(dctn(blocks, axes=(1, 3), norm="ortho")) > 8)) + 1
