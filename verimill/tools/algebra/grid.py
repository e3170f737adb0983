"""A figure as lines of like numbers, read down its columns or across its rows, and what each line allows."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from verimill.tools.algebra import lexicon
from verimill.tools.figures.figure import Figure, Series

MAX_READINGS = 5_000
MAX_SERIES = 100
MAX_TEXT_CHARS = 1_000
MAX_NAME_CHARS = 120
# Within these, sums are exact in the 28 digits of a program's Decimals.
MAX_DIGITS = 15
MAX_PLACES = 6
# Under any other heading, such as Department, rows called Sales and Production are still of one kind.
_VAGUE_NOUNS = ("", "item", "category", "type")


@dataclass(frozen=True)
class Fact:
    """One number that a program takes from the figure."""

    label: str
    """The printed row name, with the series name after it where the figure has several."""
    value: Decimal
    series: str
    row: str


@dataclass(frozen=True)
class Quantity:
    kind: str
    """Numbers can be compared only where this is equal."""
    unit: str = ""
    adds: bool = False
    scales: bool = False
    """Ratios of it make sense."""


@dataclass(frozen=True, eq=False)
class Line:
    """A series, or in a transposed view one row across the series."""

    name: str
    cells: dict[str, Fact]
    quantity: Quantity
    complete: bool
    """It has a number for every member that the image shows."""


@dataclass(frozen=True)
class Axis:
    labels: tuple[str, ...]
    noun: str
    """An English word for one label, or empty."""
    times: dict[str, int]
    """Each label's place in time; empty unless the labels are periods."""
    alike: bool
    """The numbers along it are clearly one quantity."""
    complete: bool


@dataclass(frozen=True)
class View:
    """Members are what gets ranked, filtered and aggregated; each line gives them one number."""

    figure: Figure
    members: Axis
    across: Axis
    lines: tuple[Line, ...]
    transposed: bool
    totals: tuple[str, ...]

    def adds_across(self) -> bool:
        return self.across.alike and all(
            _quantity(self.figure, line.name, line.quantity.unit, self.across, self.members).adds
            for line in self.lines
        )


def views(figure: Figure) -> list[View]:
    """The figure by series and, where its series share a unit, by rows. Empty if it has no usable number."""
    if _oversized(figure):
        return []
    names = [series.name for series in figure.series]
    labels = list(dict.fromkeys(reading.label for series in figure.series for reading in series.readings))
    summaries = [name for name in labels + names * (len(names) > 1) if lexicon.SUMMARY.fullmatch(name)]
    totals = tuple(dict.fromkeys([*figure.totals, *summaries]))
    labels = [label for label in labels if label not in totals]
    usable = {""} if names == [""] else _nameable(names) - set(totals)
    nameable = _nameable(labels)
    columns = {
        series.name: (series, cells)
        for series in figure.series
        if series.name in usable and (cells := _cells(series, nameable, len(names) > 1))
    }
    # Where a row and a column share a name, "the A value for B" could mean either of two cells.
    if not columns or (len(names) > 1 and not columns.keys().isdisjoint(labels)):
        return []

    whole = {name: s.complete and len(cells) == len(labels) for name, (s, cells) in columns.items()}
    units = {name: _unit(figure, series) for name, (series, _) in columns.items()}
    unlike_rows = lexicon.METRIC_HEADER.search(figure.category) or (
        lexicon.name_unlike_quantities(labels) and lexicon.member_noun([], figure.category) in _VAGUE_NOUNS
    )
    rows = Axis(
        tuple(labels),
        lexicon.member_noun(labels, figure.category),
        lexicon.timeline(labels)[1],
        alike=figure.kind == "pie" or not unlike_rows,
        complete=any(whole.values()),
    )
    one_unit = len(columns) > 1 and len(set(units.values())) == 1
    across = _series_axis(figure, list(columns), one_unit, len(columns) == len(set(names) - set(totals)))
    lines = tuple(
        Line(name, cells, _quantity(figure, name, units[name], rows, across), whole[name])
        for name, (_, cells) in columns.items()
    )
    upright = View(figure, rows, across, lines, False, totals)
    return [upright, _transposed(upright)] if one_unit else [upright]


def _oversized(figure: Figure) -> bool:
    labels = [reading.label for series in figure.series for reading in series.readings]
    headers = [text for series in figure.series for text in (series.name, series.unit)]
    longest = max(
        map(len, [figure.title, figure.category, figure.measure, *figure.totals, *headers, *labels])
    )
    return len(labels) > MAX_READINGS or len(figure.series) > MAX_SERIES or longest > MAX_TEXT_CHARS


def _series_axis(figure: Figure, names: list[str], one_unit: bool, all_usable: bool) -> Axis:
    noun, times = lexicon.member_noun(names), lexicon.timeline(names)[1]
    one_family = figure.kind in ("bar", "heatmap") or noun or lexicon.numbered_stem(names)
    same_nature = len({bool(lexicon.NOT_ADDITIVE.search(name)) for name in names}) == 1
    alike = one_unit and bool(one_family) and same_nature and not lexicon.name_unlike_quantities(names)
    return Axis(tuple(names), noun, times, alike, figure.complete and all_usable)


def _transposed(view: View) -> View:
    lines = []
    for row in view.members.labels:
        cells = {line.name: line.cells[row] for line in view.lines if row in line.cells}
        unit = lexicon.bracketed_unit(row) or view.lines[0].quantity.unit
        quantity = _quantity(view.figure, row, unit, view.across, view.members)
        if cells:
            lines.append(Line(row, cells, quantity, view.across.complete and len(cells) == len(view.lines)))
    return View(view.figure, view.across, view.members, tuple(lines), True, view.totals)


def _nameable(names: list[str]) -> set[str]:
    """The names by which a question can point at one thing."""
    counts = Counter(name.strip().casefold() for name in names)
    return {
        name for name in names if counts[name.strip().casefold()] == 1 and name.strip() and printable(name)
    }


def printable(text: str) -> bool:
    return text.isprintable() and len(text) <= MAX_NAME_CHARS


def _cells(series: Series, labels: set[str], several: bool) -> dict[str, Fact]:
    counts = Counter(reading.label for reading in series.readings)
    return {
        reading.label: Fact(
            f"{reading.label}, {series.name}" if several else reading.label,
            reading.value,
            series.name,
            reading.label,
        )
        for reading in series.readings
        if reading.label in labels
        and counts[reading.label] == 1
        and reading.value.is_finite()
        and reading.value.adjusted() < MAX_DIGITS
        and reading.value == round(reading.value, MAX_PLACES)
    }


def _unit(figure: Figure, series: Series) -> str:
    text = f"{series.name} {figure.measure}"
    unit = series.unit.strip() or lexicon.bracketed_unit(text)
    if re.fullmatch(r"％|per ?cent(age)?|pct", unit, re.IGNORECASE):
        return "%"
    return unit or ("%" if lexicon.PERCENT.search(text) else "")


def _quantity(figure: Figure, name: str, unit: str, along: Axis, across: Axis) -> Quantity:
    # Where no header names the quantity, only the title can.
    header_names_it = figure.kind == "table" and not across.alike and lexicon.measures(name)
    words = [name, unit, figure.measure, "" if header_names_it else figure.title]
    headers = [series.name for series in figure.series]
    words += [] if name in headers else headers
    # "Visitors per month" by month is no rate.
    text = re.sub(rf"(?i)\bper {along.noun or '$'}\b", "", " ".join(words))
    scales = not lexicon.NO_TRUE_ZERO.search(text)
    adds = figure.kind == "pie" or (
        scales
        and not lexicon.PERCENT.search(text)
        and not lexicon.NOT_ADDITIVE.search(text)
        and not (along.times and lexicon.STOCK.search(text))
    )
    return Quantity("measure" if across.alike else f"measure:{name}", unit, adds, scales)
