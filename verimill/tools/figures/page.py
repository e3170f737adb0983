"""An image with its text: what every reader starts from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import median

import cv2
import numpy as np

from verimill.tools import pixels
from verimill.tools.boxes import chains, gap, grow, middle, shift, size, union
from verimill.tools.figures.text import join, parse_number
from verimill.tools.ocr import Word
from verimill.tools.ocr.models import DOUBTFUL
from verimill.tools.pictures import Box

SURE_NUMBER = 0.85
SURE_NAME = 0.7
SURE_SMALL_NAME = 0.92
MAX_SHAPES = 600
_FAINT = 32  # Panels and stripes differ from the page by less than this.


class Page:
    def __init__(self, image: np.ndarray, words: Sequence[Word]) -> None:
        self.image = image
        self.words = [_doubted_at_edge(word, image) for word in words]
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
        rest = pixels.crop(rest, area)
        found = pixels.components(cv2.dilate(rest, np.ones((2, 2), np.uint8))) if rest.size else []
        return [
            shift(box, max(area[0], 0), max(area[1], 0))
            for box, _ in found
            if size(box, 1) >= 0.55 * self.text_height and size(box, 0) >= 4
        ]

    def is_cut_short(self, word: Word) -> bool:
        """Whether something unread stands so close beside a word that it may be part of it."""
        beside = grow(word.box, 0.7 * size(word.box, 1), 0)
        return any(size(box, 0) >= 0.4 * size(word.box, 1) for box in self.unread(beside))

    def runs_off(self, body: Box, axis: int, reach: float) -> bool:
        """Whether the image ends within `reach` of a figure along an axis, and cuts through lines or marks."""
        image = self.image if axis else self.image.transpose(1, 0, 2)
        start, end = max(body[1 - axis] - 4, 0), body[3 - axis] + 4
        paper = pixels.background(pixels.crop(self.image, grow(body, 3, 3)))
        rooms = ((0, body[axis]), (-1, len(image) - body[axis + 2]))
        edges = [pixels.distance(image[[row], start:end], paper) for row, room in rooms if room < reach]
        # An edge that is dark all along is a border.
        return any(np.ptp(edge) > _FAINT and np.median(edge) < 3 * _FAINT for edge in edges)

    def has_lost_letter(self, word: Word) -> bool:
        """Whether an upright stroke that is no rule adjoins a word: a letter that touches a rule is lost."""
        left, top, right, bottom = word.box
        reach = max(2, round(0.3 * (bottom - top)))
        paper = pixels.background(pixels.crop(self.image, grow(word.box, 1, 0)))
        own = pixels.distance(pixels.crop(self.image, word.box), paper).max()
        for start, end in ((left - reach - 1, left - 1), (right + 1, right + reach + 1)):
            strip = pixels.crop(self.image, (start, top - 4, end, bottom + 4))
            if strip.size:
                strength = pixels.distance(strip, paper)
                strokes = pixels.profile(strength[4:-4] > 0.5 * own, 0) > 0.5
                if (strokes & (pixels.profile(strength > 0.25 * own, 0) < 0.85)).any():
                    return True
        return False

    def ends_raised(self, word: Word) -> bool:
        """Whether a number's last digit stands above the line, as a footnote's mark does: 10¹ is not 101."""
        patch = pixels.crop(self.image, grow(word.box, 1, 1))
        strength = pixels.distance(patch, pixels.background(patch))
        glyphs = sorted(box for box, _ in pixels.components(strength > 0.4 * strength.max(), 3))
        tall = [box for box in glyphs if size(box, 1) > 0.35 * size(word.box, 1)]
        digits = word.text[-2:].isdigit() and len(tall) > 1
        return digits and tall[-2][3] - tall[-1][3] > max(2, 0.3 * size(tall[-2], 1))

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


def _doubted_at_edge(word: Word, image: np.ndarray) -> Word:
    """Text that touches the image's left, right or lower edge may go on beyond it."""
    room = len(image) - word.box[3] if word.angle else len(image)
    room = min(room, word.box[0], image.shape[1] - word.box[2])
    inside = room > min(0.2 * _height(word), 3) and word.box[3] < len(image)
    return word if inside else replace(word, confidence=min(word.confidence, DOUBTFUL))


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
