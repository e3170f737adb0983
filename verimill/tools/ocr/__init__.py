"""Printed text and where it is."""

from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from verimill.tools.boxes import chains, grow, overlap, scaled, size, union
from verimill.tools.ocr.glyphs import Line, clip, distinct, tighten
from verimill.tools.ocr.models import DOUBTFUL, detect, recognise
from verimill.tools.pictures import Box, Picture
from verimill.tools.pixels import components, crop, marks, without_rules

MAX_SIDE = 2000  # Larger images are shrunk to this before they are read.
_MAX_STRAYS = 40


@dataclass(frozen=True)
class Word:
    """A run of text on one line: a label, a number, a title."""

    text: str
    box: Box
    confidence: float
    """The probability of its least certain character."""
    angle: float = 0
    """Degrees anticlockwise: 90 for text that reads upwards."""


def read_text(picture: Picture) -> tuple[Word, ...]:
    """Every run of text in the picture, in reading order."""
    small = picture.fit(MAX_SIDE)
    pixels = np.asarray(small.image)
    lines = detect(pixels)
    if not lines:
        return ()
    pixels = without_rules(pixels)
    words = [_read_slanted(pixels, line) for line in lines if line.angle]
    words = [word for word in words if len(word.text) > 1 or word.confidence > 0.9]  # Or it is a sliver.
    boxes = distinct([box for line in lines if not line.angle for box in tighten(pixels, line)])
    words += [read_box(pixels, box) for box in boxes]
    words = [word for word in words if word.text and word.confidence >= DOUBTFUL / len(word.text)]
    words = _join_turned(pixels, words + _strays(pixels, words))
    usual = median([size(word.box, 1) for word in words] or [0])
    words = [w for w in words if size(w.box, 0) > 2 or size(w.box, 1) > 0.7 * usual]  # A tick mark is no 1.
    scale = picture.size[0] / small.size[0]
    rows = chains(words, lambda word: grow(word.box, 0, -0.4 * size(word.box, 1)), 1, 0)
    ordered = (word for row in rows for word in sorted(row, key=lambda word: word.box[0]))
    return tuple(Word(w.text, scaled(w.box, scale), w.confidence, w.angle) for w in ordered)


def read_box(pixels: np.ndarray, box: Box, angle: int | None = None) -> Word:
    """The one line of text that fills a box: at `angle` (0, 90 or -90), or whichever way reads best."""
    patch = crop(pixels, grow(box, 1, 1))
    if angle is not None:
        text, confidence = recognise(np.rot90(patch, -angle // 90))
        return Word(text, box, confidence, angle)
    tall = size(box, 1) / max(size(box, 0), 1)
    if size(box, 1) <= 4:  # Enlarged to the height of a line, a dash would be read as anything.
        return Word("-" if tall < 0.7 else "", box, 1)
    best = read_box(pixels, box, 0) if tall < 9 else Word("", box, 0)
    if tall < 1.15 or (tall < 2.2 and best.confidence > 0.9):
        return best
    for turned in (read_box(pixels, box, turn) for turn in (90, -90)):
        if len(turned.text) > 1 and turned.confidence > min(
            best.confidence, 0.8 if len(best.text) < 2 else 1
        ):
            best = turned
            if best.confidence > 0.9:
                break
    return best


def _strays(pixels: np.ndarray, words: list[Word]) -> list[Word]:
    """Short text that the detector passed over, such as a lone digit."""
    heights = [size(word.box, 1) for word in words if not word.angle]
    if not heights:
        return []
    height = median(heights)
    rest = marks(pixels, height).astype(np.uint8)
    for word in words:
        crop(rest, grow(word.box, 1, 1))[:] = 0
    reach = max(1, round(0.2 * height))
    joined = cv2.dilate(rest, np.ones((1, 2 * reach + 1), np.uint8))
    boxes = [grow(box, -reach, 0) for box, _ in components(joined)]
    boxes = [b for b in boxes if 0.55 * height <= size(b, 1) <= 1.4 * height and 2 < size(b, 0) < 5 * height]
    if len(boxes) > _MAX_STRAYS:  # A texture, not text.
        return []
    cores = [grow(box, 0, -0.2 * size(box, 1)) for box in boxes]
    lines = [Line((0, 0), max(size(core, 0), height), size(core, 1), 0, core) for core in cores]
    tight = distinct([box for line in lines for box in tighten(pixels, line)])
    new = [b for b in tight if size(b, 1) >= 0.55 * height and not any(overlap(b, w.box) for w in words)]
    found = [read_box(pixels, box) for box in new]
    return [word for word in found if word.confidence > 0.9 and any(map(str.isalnum, word.text))]


def _join_turned(pixels: np.ndarray, words: list[Word]) -> list[Word]:
    """The detector often cuts vertical text at its spaces. Read such pieces again as one."""
    for word in [word for word in words if abs(word.angle) == 90]:
        width = size(word.box, 0)
        strip = (word.box[0] - round(0.4 * width), 0, word.box[2] + round(0.4 * width), len(pixels))
        column = [other for other in words if union([strip, other.box]) == strip]
        pieces = next((run for run in chains(column, lambda w: w.box, 1, 1.3 * width) if word in run), [])
        if len(pieces) > 1:
            whole = read_box(pixels, union(piece.box for piece in pieces), int(word.angle))
            if whole.confidence >= DOUBTFUL:
                words = [*(other for other in words if other not in pieces), whole]
    return words


def _read_slanted(pixels: np.ndarray, line: Line) -> Word:
    length, thickness = round(line.length + 2 * line.margin), round(line.thickness + 1.6 * line.margin)
    turn = cv2.getRotationMatrix2D(line.centre, -line.angle, 2)
    turn[:, 2] += np.array([length, thickness]) - line.centre
    shape = (2 * length, 2 * thickness)
    text, confidence = recognise(
        cv2.warpAffine(pixels, turn, shape, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    )
    box = clip(grow(line.box, 0.7 * line.margin, 0.7 * line.margin), pixels)
    return Word(text, box, confidence, round(line.angle))
