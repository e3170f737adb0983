"""Heat maps with a number printed in each cell."""

import cv2
import numpy as np

from verimill.tools import pixels
from verimill.tools.boxes import chains, gap, holds, middle, shift, size
from verimill.tools.figures.figure import Figure
from verimill.tools.figures.labels import read_labels
from verimill.tools.figures.page import Page, merge
from verimill.tools.figures.series import Column, assemble, printed_cell
from verimill.tools.figures.text import parse_number
from verimill.tools.ocr import Word
from verimill.tools.pictures import Box


def read_heatmap(page: Page) -> Figure | None:
    block = _block(page)
    if not block:
        return None
    inside = [word for word in page.words if holds(block, word.box)]
    if len(inside) < 4 or sum(parse_number(word.text) is not None for word in inside) < 0.9 * len(inside):
        return None
    xs, ys = (_places(inside, block, axis) for axis in (0, 1))
    if not xs or not ys:
        return None
    outside = [word for word in page.words if word not in inside]
    rows = read_labels(page, outside, ys, block, 1, -1)
    outside = [word for word in outside if not rows or word not in rows.words]
    under = [w for w in outside if gap(w.box, block, 0) < 0 <= w.box[1] - block[3] <= 2 * page.text_height]
    columns = read_labels(page, outside, xs, block, 0, 1 if under else -1)
    if not rows or not columns:
        return None
    slots: dict[tuple[int, int], list[Word]] = {}
    for word in inside:
        x, y = (int(np.abs(np.array(p) - middle(word.box, a)).argmin()) for a, p in enumerate((xs, ys)))
        slots.setdefault((x, y), []).append(word)
    found = [
        Column(name, [printed_cell(merge(slots[x, y])) if (x, y) in slots else None for y in range(len(ys))])
        for x, name in enumerate(columns.names)
        if name
    ]
    title = page.title(block, [*rows.words, *columns.words])
    figure = Figure("heatmap", (), title, rows.title, complete=columns.whole and len(found) == len(xs))
    return assemble(figure, rows.names, found, whole=rows.whole)


def _block(page: Page) -> Box | None:
    """The largest patch of colour, if it is a mosaic of several colours."""
    if len({shape.colour for shape in page.shapes}) < 3:
        return None
    painted = (~pixels.near(page.image, page.background, 6)).view(np.uint8)
    solid = cv2.morphologyEx(painted, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    solid = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    box, area = max(pixels.components(solid), key=lambda part: part[1], default=((0, 0, 1, 1), 0))
    if area <= 0.6 * size(box, 0) * size(box, 1):
        return None
    x, y = (np.flatnonzero(pixels.profile(pixels.crop(solid, box), axis) > 0.45) for axis in (0, 1))
    return shift((int(x[0]), int(y[0]), int(x[-1]) + 1, int(y[-1]) + 1), box[0], box[1])


def _places(words: list[Word], block: Box, axis: int) -> list[float]:
    """The centres of the columns or rows, if equal cells around the numbers fill the block exactly."""
    groups = chains(words, lambda word: word.box, axis, 0)
    pitch = size(block, axis) / len(groups)
    places = [block[axis] + (index + 0.5) * pitch for index in range(len(groups))]
    centred = all(
        abs(middle(word.box, axis) - place) <= 0.15 * pitch + 1
        for group, place in zip(groups, places, strict=True)
        for word in group
    )
    return places if centred and len(places) > 1 else []
