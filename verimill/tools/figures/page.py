"""An image with its text: what every reader starts from."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from statistics import median

import cv2
import numpy as np

from verimill.tools import pixels
from verimill.tools.boxes import chains, gap, grow, middle, shift, size, union
from verimill.tools.figures.text import join, parse_number
from verimill.tools.ocr import Word
from verimill.tools.pictures import Box

SURE_NUMBER = 0.85
SURE_NAME = 0.7
SURE_SMALL_NAME = 0.92
MAX_SHAPES = 600
_FAINT = 32  # Panels and stripes differ from the page by less than this.


class Page:
    def __init__(self, image: np.ndarray, words: Sequence[Word]) -> None:
        self.image = image
        self.words = list(words)
        self.text_height = median(map(_height, words))
        self.background = pixels.background(image)
        self.shapes = self._find_shapes()

    def _find_shapes(self) -> list[pixels.Region]:
        """The solid regions that stand out from the page and are not strokes of large text."""
        texts = [grow(word.box, 1, 1) for word in self.words if len(word.text) > 1 or word.text.isalnum()]
        return [
            region
            for region in pixels.regions(self.image)[:MAX_SHAPES]
            if pixels.contrast(region.colour, self.background) > _FAINT
            and not (region.area < 9 * self.text_height**2 and _is_stroke(region, texts))
        ]

    @cached_property
    def ink(self) -> np.ndarray:
        return pixels.marks(self.image, self.text_height)

    @cached_property
    def _rest(self) -> np.ndarray:
        rest = self.ink.astype(np.uint8)
        for word in self.words:
            pixels.crop(rest, grow(word.box, 2, 2))[:] = 0
        return rest

    def unread(self, area: Box, known: Iterable[Box] = ()) -> list[Box]:
        """Marks in an area, as large as a character or larger, that no word or known box accounts for."""
        rest = self._rest.copy()
        for box in known:
            pixels.crop(rest, grow(box, 2, 2))[:] = 0
        found = pixels.components(cv2.dilate(pixels.crop(rest, area), np.ones((2, 2), np.uint8)))
        return [
            shift(box, max(area[0], 0), max(area[1], 0))
            for box, _ in found
            if size(box, 1) >= 0.55 * self.text_height and size(box, 0) >= 4
        ]

    def is_cut_short(self, word: Word) -> bool:
        """Whether something unread stands so close beside a word that it may be part of it."""
        beside = grow(word.box, 0.7 * size(word.box, 1), 0)
        return any(size(box, 0) >= 0.4 * size(word.box, 1) for box in self.unread(beside))

    def title(self, body: Box, used: Iterable[Word]) -> str:
        """The most prominent text above the body of a figure."""
        taken = set(used)
        above = [
            word
            for word in self.words
            if word not in taken and word.box[3] <= body[1] + 2 and not word.angle and len(word.text) > 2
        ]
        rows = [merge(row) for row in lines(above) if len(phrases(row)) == 1]
        rows = [row for row in rows if row.confidence >= SURE_NAME and not parse_number(row.text)]
        if not rows:
            return ""
        tallest = max(size(row.box, 1) for row in rows)
        start = next(index for index, row in enumerate(rows) if size(row.box, 1) >= 0.75 * tallest)
        block = [rows[start]]
        for row in rows[start + 1 :]:
            if gap(block[-1].box, row.box, 1) > 0.5 * tallest or size(row.box, 1) < 0.8 * tallest:
                break
            block.append(row)
        return join(row.text for row in block)


def lines(words: Iterable[Word]) -> list[list[Word]]:
    """Words grouped into lines from the top, each from the left."""
    rows = chains(words, lambda word: grow(word.box, 0, -0.25 * size(word.box, 1)), 1, 0)
    return [sorted(row, key=lambda word: word.box[0]) for row in rows]


def phrases(line: Sequence[Word]) -> list[Word]:
    """The words of one line, joined where no more than a space parts them."""
    height = max(size(word.box, 1) for word in line)
    return [merge(group) for group in chains(line, lambda word: word.box, 0, height)]


def merge(words: Sequence[Word]) -> Word:
    """The words of a cell or a wrapped label as one."""
    if len(words) == 1:
        return words[0]
    if all(word.angle == 90 for word in words):
        columns = chains(words, lambda word: word.box, 0, -2)
        ordered = [word for column in columns for word in sorted(column, key=lambda w: -middle(w.box, 1))]
    else:
        ordered = [word for line in lines(words) for word in line]
    box, confidence = union(word.box for word in words), min(word.confidence for word in words)
    return Word(join(word.text for word in ordered), box, confidence, words[0].angle)


def is_aligned(boxes: Sequence[Box], axis: int, tolerance: float) -> bool:
    """Whether the boxes share a start, a middle or an end along an axis."""
    places = np.array([(box[axis], middle(box, axis), box[axis + 2]) for box in boxes])
    return bool(np.ptp(places, axis=0).min() <= tolerance)


def _height(word: Word) -> int:
    return max(1, min(size(word.box, 0), size(word.box, 1)) if word.angle else size(word.box, 1))


def _is_stroke(region: pixels.Region, texts: list[Box]) -> bool:
    """Whether a region is part of a word. A legend's dot may have been read as the word's first letter."""
    width, height = size(region.box, 0), size(region.box, 1)
    dot = region.area > 0.7 * width * height and width > 0.8 * height
    return any(
        union([text, region.box]) == text
        and not (dot and region.box[0] - text[0] < 4 and height > 0.5 * size(text, 1))
        for text in texts
    )
