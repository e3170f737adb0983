"""The bars of a bar chart as shapes: rectangles of one thickness that stand on one base line."""

from dataclasses import dataclass

import numpy as np

from verimill.tools import pixels
from verimill.tools.boxes import gap, middle, overlap, size, union
from verimill.tools.figures.page import Page
from verimill.tools.pictures import Box

MAX_BARS = 120
FLAT_PIXELS = 6  # A bar shorter than this may be lost in the base line.
_BASE_PIXELS = 3


@dataclass(frozen=True)
class Bar:
    box: Box
    colour: pixels.Colour
    end: float
    """The pixel that it reaches, to a fraction."""
    doubt: float = 0
    """How many pixels `end` may be off, beyond the usual."""
    covered: bool = False
    """A legend's panel lies over it, so its end is unknown."""


@dataclass(frozen=True)
class Bars:
    bars: list[Bar]
    """In printed order."""
    along: int
    """The axis that they grow along: 1 for upright bars."""
    base: float
    others: list[pixels.Region]
    """The shapes that are not bars."""

    @property
    def box(self) -> Box:
        return union(bar.box for bar in self.bars)


def find_bars(page: Page, along: int) -> Bars | None:
    """None unless there are bars, and none is stacked on another or drawn over it."""
    across = 1 - along
    shapes = [
        shape for shape in _mend(_mend(page.shapes, along, 4), across, 3) if not _is_panel(shape, page.shapes)
    ]
    rectangles = [s for s in shapes if s.rectangular and size(s.box, across) >= 5][: 2 * MAX_BARS]
    options = [
        (_standing(rectangles, model, model.box[side], along), model.box[side])
        for model in rectangles[:12]
        for side in ((3, 1) if along else (0, 2))
    ]
    found, line = max(options, key=lambda option: sum(s.area for s in option[0]), default=([], 0))
    found = [shape for shape in found if not _is_base_line(shape, found, along)]
    if not 2 <= len(found) <= MAX_BARS:
        return None
    found.sort(key=lambda shape: shape.box[across])
    others = [shape for shape in shapes if shape not in found]
    stacks = [(s, bar) for s in shapes for bar in found if s is not bar and _is_stacked(s, bar, along)]
    covered = {bar for _, bar in stacks}
    if len(covered) > len(found) / 4 or not all(_shows_through(shape, bar) for shape, bar in stacks):
        return None
    if sum(any(_is_behind(shape, bar, across) for shape in page.shapes) for bar in found) > 1:
        return None
    bars, bases = [], []
    for shape in found:
        outward = 1 if abs(shape.box[along] - line) < abs(shape.box[along + 2] - line) else -1
        bars.append(
            Bar(shape.box, shape.colour, _edge(page, shape, along, outward), covered=shape in covered)
        )
        bases.append(_edge(page, shape, along, -outward))
    return Bars(bars, along, float(np.median(bases)), others)


def _mend(shapes: list[pixels.Region], along: int, width: int) -> list[pixels.Region]:
    """The shapes, with rectangles joined again where a grid line up to `width` thick has cut them."""
    mended: list[pixels.Region] = []
    for shape in sorted(shapes, key=lambda shape: shape.box[along]):
        for index, other in enumerate(mended):
            cut = shape.colour == other.colour and 0 <= gap(shape.box, other.box, along) <= width
            if cut and (shape.rectangular or other.rectangular) and _in_line(shape, other, along):
                box = union([shape.box, other.box])
                mended[index] = pixels.Region(shape.colour, box, shape.area + other.area, True)
                break
        else:
            mended.append(shape)
    return sorted(mended, key=lambda shape: -shape.area)


def _is_panel(shape: pixels.Region, shapes: list[pixels.Region]) -> bool:
    held = [other for other in shapes if other.rectangular and union([shape.box, other.box]) == shape.box]
    solid = [other for other in held if min(size(other.box, 0), size(other.box, 1)) > 4]
    return sum(other.area for other in solid if other.colour != shape.colour) > 0.1 * shape.area


def _standing(
    rectangles: list[pixels.Region], model: pixels.Region, line: int, along: int
) -> list[pixels.Region]:
    thickness = size(model.box, 1 - along)
    return [
        shape
        for shape in rectangles
        if abs(size(shape.box, 1 - along) - thickness) <= max(3, 0.06 * thickness)
        and min(abs(shape.box[along] - line), abs(shape.box[along + 2] - line)) <= _BASE_PIXELS
    ]


def _is_base_line(shape: pixels.Region, standing: list[pixels.Region], along: int) -> bool:
    """A thick base line shows between bars as slivers, which are as wide as the bars if the gaps are."""
    beside = [
        bar for bar in standing if bar.colour != shape.colour and gap(bar.box, shape.box, 1 - along) <= 2
    ]
    grey = max(shape.colour) - min(shape.colour) <= pixels.SAME_COLOUR
    return grey and size(shape.box, along) < FLAT_PIXELS and bool(beside)


def _in_line(first: pixels.Region, second: pixels.Region, along: int) -> bool:
    return all(abs(first.box[side] - second.box[side]) <= 2 for side in (1 - along, 3 - along))


def _is_stacked(shape: pixels.Region, bar: pixels.Region, along: int) -> bool:
    sliver = size(shape.box, along) <= 4 and overlap(shape.box, bar.box)  # A grid line across the bar.
    return not sliver and _in_line(shape, bar, along) and gap(shape.box, bar.box, along) <= 5


def _shows_through(shape: pixels.Region, bar: pixels.Region) -> bool:
    """Whether a shape has the colour that a bar takes under a pale panel that is four-fifths opaque."""
    return (
        pixels.contrast(shape.colour, tuple(round(0.2 * channel + 0.8 * 248) for channel in bar.colour)) <= 20
    )


def _is_behind(shape: pixels.Region, bar: pixels.Region, across: int) -> bool:
    """Whether a shape is a wider bar that this one is drawn over."""
    wider = 1.2 < size(shape.box, across) / size(bar.box, across) < 5
    centred = abs(middle(shape.box, across) - middle(bar.box, across)) <= 2
    return wider and centred and overlap(shape.box, bar.box)


def _edge(page: Page, shape: pixels.Region, along: int, outward: int) -> float:
    """Where a rectangle ends: in the middle of its outline, or part of the way through a blended pixel."""
    image = page.image if along else page.image.transpose(1, 0, 2)
    centre, half = round(middle(shape.box, 1 - along)), max(1, round(0.4 * size(shape.box, 1 - along)))
    last = shape.box[along + 2] - 1 if outward > 0 else shape.box[along]
    rows = (last + outward * np.arange(-1, 7)).clip(0, len(image) - 1)
    line = np.median(image[rows, centre - half : centre + half], axis=1)
    fill, outside = np.array(shape.colour, float), np.median(line[-3:], axis=0)
    span = fill - outside
    shares = ((line - outside) @ span / max(span @ span, 1)).clip(0, 1)
    foreign = np.abs(line - outside - shares[:, None] * span).max(axis=1) > 40
    shares[foreign] = 0.5
    beyond = np.flatnonzero(shares < 0.05)
    reach = shares[: beyond[0] if beyond.size else None].sum() - 2
    return last + (outward > 0) + outward * float(reach)
