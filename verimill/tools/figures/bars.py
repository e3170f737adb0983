"""Bar charts: each bar's printed value is checked against its length, or its length is read off the axis."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from verimill.tools import pixels
from verimill.tools.boxes import gap, grow, holds, middle, overlap, size, union
from verimill.tools.figures.axis import Axis, find_axes
from verimill.tools.figures.figure import Figure
from verimill.tools.figures.labels import Key, axis_title, read_labels, read_legend, split
from verimill.tools.figures.page import SURE_NUMBER, Page
from verimill.tools.figures.rectangles import FLAT_PIXELS, Bar, Bars
from verimill.tools.figures.series import Cell, Column, assemble
from verimill.tools.figures.text import Number, parse_number
from verimill.tools.ocr import Word
from verimill.tools.pictures import Box

_AGREEMENT_PIXELS = 2.0
_KEY_COLOUR = 24

Group = list[Bar | None]
"""The bars of one category, one for each series."""


def read_bars(page: Page, chart: Bars) -> Figure | None:
    free = _parted(page, chart)
    printed = _printed(page, chart, free)
    free = [word for word in free if word not in printed.values()]
    keys = [key for key in read_legend(page, chart.others, free) if _is_key(key, chart)]
    free = [word for word in free if not any(overlap(word.box, key.name.box) for key in keys)]
    if printed and len(keys) < 2:
        flat = _flat_bars(page, chart, free)
        printed |= flat
        free = [word for word in free if word not in flat.values()]
        chart = replace(chart, bars=sorted([*chart.bars, *flat], key=lambda bar: bar.box[1 - chart.along]))
    along, across, plot = chart.along, 1 - chart.along, chart.box
    axes = find_axes(page, free, plot, along, chart.base)
    if len(axes) > 1:
        return None
    axis = axes[0] if axes else None
    ticks = list(axis.words) if axis else []
    free = [word for word in free if word not in ticks]
    if not (grouping := _group(chart, keys)):
        return None
    names, groups, places = grouping
    if not _is_even(places, gaps=True):  # Such as two charts side by side.
        return None
    labels = read_labels(page, free, places, plot, across, 1 if along else -1)
    if not labels or _is_histogram(chart, labels.names):
        return None
    free = [word for word in free if word not in labels.words]
    measure = axis_title(page, free, union(word.box for word in ticks), plot, along) if ticks else None
    legend = union(box for key in keys for box in (key.name.box, key.swatch.box)) if keys else None
    if not legend and any(bar.covered for bar in chart.bars):
        return None
    cells = _cells(page, chart, axis, printed, legend)
    whole = labels.whole and _is_even(places) and not _has_stray_shapes(chart)
    whole = whole and not page.runs_off(plot, across, places[1] - places[0])
    used = [*ticks, *printed.values(), *labels.words, *filter(None, [measure])]
    used += [word for word in page.words if legend and holds(grow(legend, 2, 2), word.box)]
    figure = Figure(
        "bar",
        (),
        page.title(plot, used),
        labels.title,
        measure.text if measure else "",
        complete=whole and not _has_curves(page, chart, legend),
    )
    columns = [
        Column(name, [cells.get(bar) if (bar := group[index]) else None for group in groups])
        for index, name in enumerate(names)
    ]
    return assemble(figure, labels.names, columns, whole=whole)


def _parted(page: Page, chart: Bars) -> list[Word]:
    """The page's words, with the values of neighbouring bars parted where they were read as one."""
    words = []
    for word in page.words:
        under = [bar for bar in chart.bars if abs(bar.end - middle(word.box, 1)) < 2 * page.text_height]
        joined = chart.along and not re.search(r"[^\W\d]{2}", word.text) and word.box[3] < chart.base
        words += split(page, word, [middle(bar.box, 0) for bar in under], 0) if joined else [word]
    return words


def _flat_bars(page: Page, chart: Bars, words: Sequence[Word]) -> dict[Bar, Word]:
    """Bars too short to be seen as shapes, known by a number just off the base line in an empty place."""
    across, model, height = 1 - chart.along, chart.bars[0], page.text_height
    centres = [middle(bar.box, across) for bar in chart.bars]
    pitch, line, found = min(np.diff(centres)), round(chart.base), {}
    for word in words:
        number, place = parse_number(word.text), middle(word.box, across)
        if not number or pitch < 1 or min(abs(place - centre) for centre in centres) < pitch / 2:
            continue
        steps = (place - centres[0]) / pitch
        outward = (-1 if chart.along else 1) * (-1 if number.value < 0 else 1)
        clearance = min(outward * (word.box[side] - line) for side in (chart.along, chart.along + 2))
        if abs(steps - round(steps)) <= 0.1 and -1 <= clearance <= height + FLAT_PIXELS:
            half = size(model.box, across) // 2
            low, high = round(place) - half, round(place) + half
            box = (low, line, high, line) if chart.along else (line, low, line, high)
            found[Bar(box, model.colour, chart.base + outward * FLAT_PIXELS / 2, FLAT_PIXELS / 2)] = word
    return found


def _printed(page: Page, chart: Bars, words: Sequence[Word]) -> dict[Bar, Word]:
    """The number printed on each bar or just past its end."""
    along, across, found = chart.along, 1 - chart.along, {}
    numbers = [word for word in words if parse_number(word.text)]
    for bar in chart.bars:
        outward = 1 if bar.end > chart.base else -1
        close = [
            word
            for word in numbers
            if abs(middle(word.box, across) - middle(bar.box, across)) <= 0.3 * size(bar.box, across) + 2
            and outward * (middle(word.box, along) - chart.base) > 0
            and gap(word.box, bar.box, along) <= 1.8 * page.text_height
        ]
        if close:
            found[bar] = min(close, key=lambda word: abs(middle(word.box, along) - bar.end))
    return found if 2 * len(found) >= len(chart.bars) or not _are_labels(found, chart) else {}


def _are_labels(found: dict[Bar, Word], chart: Bars) -> bool:
    """Whether the only numbers by the bars lie outside the plot, as years under negative bars do."""
    return not any(holds(chart.box, word.box) for word in found.values())


def _is_key(key: Key, chart: Bars) -> bool:
    on_base = min(abs(key.swatch.box[side] - chart.base) for side in (chart.along, chart.along + 2)) <= 3
    return not on_base and not any(holds(bar.box, key.swatch.box) for bar in chart.bars)


def _group(chart: Bars, keys: list[Key]) -> tuple[list[Word | None], list[Group], list[float]] | None:
    """The name of each series, the bars of each category, and where its label belongs."""
    across, bars = 1 - chart.along, chart.bars
    centres = [middle(bar.box, across) for bar in bars]
    if len(keys) < 2:
        colours = {bar.colour for bar in bars}
        named = len(keys) == 1 and len(colours) == 1 and _key_of(bars[0], keys) == 0
        clustered = len(colours) > 1 and not _is_even(centres, gaps=True)
        return None if clustered else ([keys[0].name if named else None], [[bar] for bar in bars], centres)
    series = [_key_of(bar, keys) for bar in bars]
    if None in series:
        return None
    thickness = size(bars[0].box, across)
    steps = [b - a for a, b in pairwise(centres)]
    if _is_even(centres) and min(steps) > 1.08 * thickness + 2:  # Colour classifies bars of one series.
        return ([None], [[bar] for bar in bars], centres) if len(set(series)) == len(keys) else None
    order = _series_order([index for index in series if index is not None], steps)
    if not order:
        return None
    offsets = {index: (rank - (len(order) - 1) / 2) * min(steps) for rank, index in enumerate(order)}
    groups: list[Group] = []
    places: list[float] = []
    for bar, index, centre in zip(bars, series, centres, strict=True):
        assert index is not None
        if not places or abs(centre - offsets[index] - places[-1]) > 0.5 * thickness:
            groups.append([None] * len(keys))
            places.append(centre - offsets[index])
        groups[-1][index] = bar
    if any(b - a < (len(order) - 0.3) * min(steps) for a, b in pairwise(places)):
        return None
    order += [index for index in range(len(keys)) if index not in order]
    return [keys[i].name for i in order], [[group[i] for i in order] for group in groups], places


def _key_of(bar: Bar, keys: list[Key]) -> int | None:
    close = [i for i, key in enumerate(keys) if pixels.contrast(key.swatch.colour, bar.colour) <= _KEY_COLOUR]
    return close[0] if len(close) == 1 else None


def _series_order(series: list[int], steps: list[float]) -> list[int]:
    """The order of the series within a group, from the first group that has them all."""
    count = len(set(series))
    for start in range(len(series) - count + 1):
        snug = max(steps[start : start + count - 1], default=0) <= min(steps) + 3
        if snug and len(set(series[start : start + count])) == count:
            return series[start : start + count]
    return []


def _is_even(places: Sequence[float], *, gaps: bool = False) -> bool:
    """Whether places are equally spaced; with `gaps`, a few may be missing."""
    steps = np.diff(places)
    if not steps.size:
        return False
    counts = (steps / steps.min()).round() if gaps else np.ones_like(steps)
    even = np.ptp(steps / counts) <= 3 + 0.03 * steps.min()
    return bool(even and (counts > 1).sum() <= max(1, len(steps) // 5))


def _is_histogram(chart: Bars, names: list[Word | None]) -> bool:
    """Bars that touch, over a scale of numbers rather than names."""
    touching = all(gap(a.box, b.box, 1 - chart.along) <= 3 for a, b in pairwise(chart.bars))
    return touching and all(parse_number(name.text) for name in names if name)


def _cells(
    page: Page, chart: Bars, axis: Axis | None, printed: dict[Bar, Word], legend: Box | None
) -> dict[Bar, Cell]:
    numbers = {bar: n for bar, word in printed.items() if not bar.covered and (n := parse_number(word.text))}
    agreeing = _agreeing(chart, axis, numbers)
    if len(agreeing) < 0.7 * len(numbers):
        return {}
    cells = {
        bar: Cell(numbers[bar], printed[bar].box, ("ocr", "pixels"))
        for bar in agreeing
        if printed[bar].confidence >= SURE_NUMBER
    }
    if printed or not axis:
        return cells
    cover = grow(legend, page.text_height, 2.5 * page.text_height) if legend else None
    clear = [bar for bar in chart.bars if not (bar.covered or (cover and _ends_in(bar, cover, chart.along)))]
    notes = [
        word for word in page.words if holds(chart.box, word.box) and not (cover and holds(cover, word.box))
    ]
    labelled = any(parse_number(word.text) for word in notes)
    values = axis.exact([bar.end for bar in clear]) if clear and not labelled else None
    currency = axis.unit if axis.unit in "$€£¥₹₩" else ""
    return {
        bar: Cell(Number(value, currency, axis.unit.removeprefix(currency)), bar.box, ("pixels",))
        for bar, value in zip(clear, values or (), strict=False)
    }


def _ends_in(bar: Bar, box: Box, along: int) -> bool:
    return gap(bar.box, box, 1 - along) < 0 and box[along] <= bar.end <= box[along + 2]


def _agreeing(chart: Bars, axis: Axis | None, numbers: dict[Bar, Number]) -> list[Bar]:
    """The bars whose length matches their printed value: on the axis, or else in proportion."""
    if not numbers:
        return []
    bars = list(numbers)
    ends = np.array([bar.end for bar in bars])
    options = []
    for scaled in (list(numbers.values()), [number.expanded() for number in numbers.values()]):
        values = np.array([float(number.value) for number in scaled])
        ratios = [
            float(n.value / m.value) if m.value else 1 for n, m in zip(scaled, numbers.values(), strict=True)
        ]
        rounding = np.array([number.precision / 2 for number in numbers.values()]) * ratios
        if axis:
            slope, origin = axis.slope, axis.origin
        else:
            slope, origin = float(np.median(values / (ends - chart.base + 1e-9))), chart.base
        slack = (_AGREEMENT_PIXELS + np.array([bar.doubt for bar in bars])) * abs(slope) + rounding
        fits = np.abs((ends - origin) * slope - values) <= slack
        options.append([bar for bar, fit in zip(bars, fits, strict=True) if fit])
    best = max(options, key=len)
    return best if axis or len(best) >= 3 else []


def _has_stray_shapes(chart: Bars) -> bool:
    """Whether something on the base line, in line with the bars, could be a bar that was not found."""
    across = 1 - chart.along
    thickness = size(chart.bars[0].box, across)
    return any(
        shape.box[chart.along] - 4 <= chart.base <= shape.box[chart.along + 2] + 4
        and shape.area > 0.4 * size(shape.box, 0) * size(shape.box, 1)
        and size(shape.box, chart.along) > FLAT_PIXELS
        and 0.5 * thickness <= size(shape.box, across) <= 3 * thickness
        and all(gap(shape.box, bar.box, across) > -3 for bar in chart.bars)
        and gap(shape.box, chart.box, across) < 3 * thickness
        for shape in chart.others
    )


def _has_curves(page: Page, chart: Bars, legend: Box | None) -> bool:
    """Whether the plot holds marks besides bars and text, such as a line of another series."""
    known = [grow(legend, page.text_height, page.text_height)] if legend else []
    outlines: list[Box] = []
    for left, top, right, bottom in (bar.box for bar in chart.bars):
        outlines += [(x, top, x, bottom) for x in (left, right)] + [
            (left, y, right, y) for y in (top, bottom)
        ]
    found = page.unread(chart.box, [*known, *(grow(side, 2, 2) for side in outlines)])
    return sum(size(box, 0) > page.text_height for box in found) > 1
