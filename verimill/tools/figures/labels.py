"""The names printed along a category axis or in a legend, matched to what they name."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from verimill.tools import pixels
from verimill.tools.boxes import chains, gap, grow, middle, overlap, size, union
from verimill.tools.figures.page import SURE_NAME, Page, merge
from verimill.tools.figures.text import is_category_noun
from verimill.tools.ocr import Word, read_box
from verimill.tools.pictures import Box


@dataclass(frozen=True)
class Labels:
    names: list[Word | None]
    """One for each place; None where it is missing or in doubt."""
    words: list[Word]
    """All the text that is accounted for."""
    title: str
    whole: bool
    """The axis shows no name beyond these."""


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    name: Word
    swatch: pixels.Region


def read_legend(page: Page, shapes: Sequence[pixels.Region], words: Sequence[Word]) -> list[Key]:
    """Each small patch of colour that has a name directly to its right."""
    keys, height = [], page.text_height
    for shape in shapes:
        if not 0.3 * height <= size(shape.box, 1) <= 2.2 * height or size(shape.box, 0) > 5 * height:
            continue
        beside = [
            word
            for word in words
            if abs(middle(word.box, 1) - middle(shape.box, 1)) <= 0.5 * height
            and shape.box[0] - 3 <= word.box[0] <= shape.box[2] + 2 * height
            and word.box[2] > shape.box[2] + 0.7 * height
        ]
        if beside:
            word = min(beside, key=lambda word: word.box[0])
            keys.append(Key(_without_swatch(page, word, shape.box), shape))
    return keys


def read_labels(
    page: Page, words: Sequence[Word], places: Sequence[float], plot: Box, axis: int, side: int
) -> Labels | None:
    """The names for `places` along `axis`, printed before (`side` -1) or after (1) the plot."""
    other = 1 - axis
    pitch = min((b - a for a, b in pairwise(places)), default=size(plot, axis))
    beyond = [w for w in words if side * (middle(w.box, other) - plot[other + 1 + side]) > 0]
    nearby = [w for w in beyond if gap(w.box, plot, axis) < (0.5 if axis else 1) * pitch and _is_name(w)]
    if axis:  # A turned axis title may be level with a row, and is no label.
        turned = [word for word in nearby if word.angle]
        nearby = [word for word in nearby if not word.angle or len(turned) >= len(places)] or nearby
    if not nearby:
        return None
    first = _first_rank(page, nearby, plot, axis)
    ranks = [piece for word in _turned_alike(page, first) for piece in split(page, word, places, axis)]
    anchors = min(_anchors(ranks, axis, side), key=lambda found: _misfit(found, places))
    slots: list[list[Word]] = [[] for _ in places]
    extra: list[Word] = []
    for word, anchor in zip(ranks, anchors, strict=True):
        index = int(np.abs(np.array(places) - anchor).argmin())
        (slots[index] if abs(places[index] - anchor) <= 0.42 * pitch else extra).append(word)
    rest = [word for word in nearby if word not in first]
    doubtful = _add_wrapped(page, slots, rest, places) if axis == 0 and side > 0 else set()
    names = [merge(slot) if slot and _is_one_name(slot, axis) else None for slot in slots]
    if sum(name is not None for name in names) < max(2, 0.7 * len(places)):
        return None
    strip = union(word.box for slot in slots for word in slot)
    missed = [box for box in page.unread(_stretch(strip, plot, axis, pitch)) if _is_text(box, page)]
    for index, name in enumerate(names):
        if index in doubtful or (name and any(_touches(name, box, page) for box in missed)):
            names[index] = None
    taken = [*first, *(word for slot in slots for word in slot)]
    title = axis_title(page, [word for word in beyond if word not in taken], strip, plot, axis)
    if axis == 0 and side > 0:
        names = [None if name and _runs_on(name, title, page) else name for name in names]
    whole = not extra and not missed and not any(_is_next(word, strip, places, axis) for word in beyond)
    return Labels(
        names, [*taken, *filter(None, [title])], title.text if title and not doubtful else "", whole
    )


def axis_title(page: Page, words: Sequence[Word], ticks: Box, plot: Box, axis: int) -> Word | None:
    """The text beyond an axis's labels, on their side of the plot, that runs along the axis."""
    other = 1 - axis
    side = middle(ticks, other) - middle(plot, other)
    found = [
        word
        for word in words
        if (abs(word.angle) == 90) == bool(axis)
        and side * (middle(word.box, other) - middle(ticks, other)) > 0
        and -2 <= gap(word.box, ticks, other) <= 3 * page.text_height
        and abs(middle(word.box, axis) - middle(ticks, axis)) <= 0.2 * size(ticks, axis) + page.text_height
        and word.confidence >= SURE_NAME
    ]
    return min(found, key=lambda word: gap(word.box, ticks, other), default=None)


def _is_next(word: Word, strip: Box, places: Sequence[float], axis: int) -> bool:
    """Whether a word is one more name at either end of the axis, whose bar is too short to be seen."""
    pitch = (places[-1] - places[0]) / max(len(places) - 1, 1)
    miss = min(abs(middle(word.box, axis) - place) for place in (places[0] - pitch, places[-1] + pitch))
    in_line = min(abs(word.box[side] - strip[side]) for side in (1 - axis, 3 - axis)) <= 4
    return in_line and miss <= 0.15 * pitch + 2


def _is_name(word: Word) -> bool:
    return any(map(str.isalnum, word.text))


def _is_text(box: Box, page: Page) -> bool:
    return size(box, 0) >= 0.4 * page.text_height and size(box, 1) >= 0.7 * page.text_height


def _touches(name: Word, box: Box, page: Page) -> bool:
    return max(gap(name.box, box, 0), gap(name.box, box, 1)) < 0.6 * page.text_height


def _runs_on(name: Word, title: Word | None, page: Page) -> bool:
    """Whether a name may have a second line that was missed, or that was taken for the axis title."""
    below = (name.box[0], name.box[3], name.box[2], name.box[3] + round(1.8 * page.text_height))
    if title and name.text[:1].isupper() and title.text[:1].islower() and overlap(title.box, below):
        return True
    return not name.angle and any(_is_text(box, page) for box in page.unread(below))


def _first_rank(page: Page, words: list[Word], plot: Box, axis: int) -> list[Word]:
    """The words nearest the plot, and those in line with them."""
    other = 1 - axis
    nearest = min(words, key=lambda word: (gap(word.box, plot, axis) >= 0, gap(word.box, plot, other)))
    rank = [word for word in words if gap(word.box, nearest.box, other) < 0]
    if axis == 0:
        limit = gap(nearest.box, plot, 1) + (1.5 if nearest.angle else 0.8) * page.text_height
        level = [word for word in words if gap(word.box, plot, 1) <= limit and (word in rank or word.angle)]
        # The value axis's lowest tick may hang beside the corner of the plot.
        return [
            w
            for w in level
            if gap(w.box, plot, 0) < 0
            or w.box[1] > nearest.box[1] - 0.4 * page.text_height
            or w.box[1] < plot[1]
        ]
    column = union(word.box for word in rank)
    return [word for word in words if gap(word.box, column, 0) < 0]


def _turned_alike(page: Page, words: list[Word]) -> list[Word]:
    """Where labels are turned, a short one that was taken for upright text is read again."""
    if 2 * sum(word.angle == 90 for word in words) >= len(words):
        return [w if w.angle == 90 else read_box(page.image, _with_foot(page, w.box), 90) for w in words]
    return words


def _with_foot(page: Page, box: Box) -> Box:
    """The box with any mark just under it: turned on its side, the I of `IT` looks like a dash."""
    below = pixels.crop(page.ink, (box[0], box[3] + 1, box[2], box[3] + round(0.6 * page.text_height)))
    inked = np.flatnonzero(below.any(axis=1))
    return (*box[:3], box[3] + 1 + int(inked[-1])) if inked.size else box


def split(page: Page, word: Word, places: Sequence[float], axis: int) -> list[Word]:
    """Labels so close together that they were read as one, read again one by one."""
    inside = [place for place in places if word.box[axis] < place < word.box[axis + 2]]
    if len(inside) < 2 or abs(word.angle) != 90 * axis:
        return [word]
    inked = pixels.profile(pixels.crop(page.ink, word.box), axis) > 0
    spaces = [(word.box[axis] + a, word.box[axis] + b) for a, b in pixels.runs(~inked)]
    starts, ends = [word.box[axis]], []
    for before, after in pairwise(inside):
        start = starts[-1]  # A centred label ends as far after its place as it starts before it.
        between = [s for s in spaces if before < s[0] and s[1] < after and s[1] - s[0] >= 2]
        space = min(between, key=lambda s: abs(s[0] - (2 * before - start)) - (s[1] - s[0]), default=None)
        if space is None or abs(space[0] - (2 * before - start)) > 0.4 * page.text_height:
            return [Word(word.text, word.box, 0, word.angle)]
        ends.append(space[0])
        starts.append(space[1])
    left, top, right, bottom = word.box
    spans = zip(starts, [*ends, word.box[axis + 2]], strict=True)
    return [
        read_box(page.image, (left, a, right, b) if axis else (a, top, b, bottom), 90 * axis)
        for a, b in spans
    ]


def _anchors(words: list[Word], axis: int, side: int) -> list[list[float]]:
    """The places that the words may point at: their middles, or for slanted text the end by the plot."""
    middles = [middle(word.box, axis) for word in words]
    slants = [word.angle for word in words if abs(word.angle) not in (0, 90)]
    if axis or not slants:
        return [middles]
    end = 2 if slants[0] * side > 0 else 0
    return [middles, [word.box[end] for word in words]]


def _misfit(anchors: list[float], places: Sequence[float]) -> float:
    """How badly anchors match places, in both directions: a label without a place counts too."""
    distances = np.abs(np.subtract.outer(anchors, places))
    return float(distances.min(axis=0).mean() + distances.min(axis=1).mean())


def _add_wrapped(page: Page, slots: list[list[Word]], rest: list[Word], places: Sequence[float]) -> set[int]:
    """Add the further lines of wrapped labels. Return the slots where a line may be the axis title."""
    added: set[int] = set()
    for word in sorted(rest, key=lambda word: word.box[1]):
        for piece in split(page, word, places, 0) if added else [word]:
            for index, slot in enumerate(slots):
                if not slot or slot[0].angle or piece.angle:
                    continue
                centred = abs(middle(piece.box, 0) - middle(slot[0].box, 0)) <= 0.4 * page.text_height
                space = gap(piece.box, slot[-1].box, 1) / page.text_height
                lowest = max(word.box[3] for slot in slots for word in slot)
                central = abs(places[index] - (places[0] + places[-1]) / 2) <= page.text_height
                if centred and space < 0.9 and not (central and len(slot) > 1 and piece.box[1] > lowest):
                    slot.append(piece)
                    added.add(index)
    if len(added) == 1:
        (index,) = added
        slot = slots[index]
        last = not any(word.box[1] > slot[-1].box[3] and gap(word.box, slot[-1].box, 0) < 0 for word in rest)
        runs_on = not last and slot[0].text[:1].isupper() and slot[-1].text[:1].islower()
        if abs(places[index] - (places[0] + places[-1]) / 2) <= page.text_height and not runs_on:
            title = slot.pop()
            return {index} if not last or _could_wrap(slot[-1], title, places[1] - places[0], page) else set()
        if last and is_category_noun(slot[-1].text):  # Off centre, as in a cropped chart.
            return {index}
    return set()


def _could_wrap(first: Word, second: Word, room: float, page: Page) -> bool:
    """Whether the second line reads on from the first, or is as close as a wrapped line and no known title."""
    if is_category_noun(second.text) or sum(second.text.lower() in w.text.lower() for w in page.words) > 1:
        return False
    if first.text[:1].isupper() and second.text[:1].islower():
        return True
    long = size(first.box, 0) + size(second.box, 0) + page.text_height > 0.85 * room
    return second.box[1] - first.box[1] < (1.85 if long else 1.65) * page.text_height


def _is_one_name(slot: list[Word], axis: int) -> bool:
    height = min(max(size(word.box, 1) for word in slot), max(size(word.box, 0) for word in slot))
    slanted = any(abs(word.angle) not in (0, 90) for word in slot)
    together = all(len(chains(slot, lambda word: word.box, a, height)) == 1 for a in (0, 1))
    return len(slot) == 1 or (together and not slanted)


def _stretch(strip: Box, plot: Box, axis: int, pitch: float) -> Box:
    """The strip of labels, long enough to hold one more at either end."""
    wide = union([strip, grow(plot, 0.8 * pitch, 0.8 * pitch)])
    return (strip[0], wide[1], strip[2], wide[3]) if axis else (wide[0], strip[1], wide[2], strip[3])


def _without_swatch(page: Page, word: Word, swatch: Box) -> Word:
    if word.box[0] >= swatch[2]:
        return word
    return read_box(page.image, (swatch[2] + 3, *word.box[1:]))
