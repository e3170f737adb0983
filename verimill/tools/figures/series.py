"""The rules that every reader shares for turning named numbers into a figure's series."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from verimill.tools.boxes import size
from verimill.tools.figures.figure import Figure, Reading, Series
from verimill.tools.figures.page import SURE_NAME, SURE_NUMBER, SURE_SMALL_NAME
from verimill.tools.figures.text import (
    Number,
    bracketed_unit,
    is_summary,
    may_be_summary,
    names_different_measures,
    parse_number,
)
from verimill.tools.ocr import Word
from verimill.tools.ocr.models import SMALL_TEXT
from verimill.tools.pictures import Box

# What small type does to names: a letter comes loose, a space closes up, or a dot becomes an accent.
_SMUDGED = re.compile(r"^[A-Z] [a-z]|[a-z] [b-z]( |$)|[a-z][A-Z]$|[íì]")
# A tick mark read as a final hyphen, a short slanted name as one kana, or ($) and (%) as (S) and (96).
_STRAY = re.compile(r"[a-z]{2} ?-$|^[\u3040-\u30ff]$|\((S|96|%6)\)")
# A very low word read as a dash, or a thin one (Jill) as a row of strokes.
_STROKES = re.compile(r"-|(?!I+$)[Iil]{3,}")


@dataclass(frozen=True)
class Cell:
    number: Number
    box: Box
    channels: tuple[str, ...]


@dataclass(frozen=True)
class Column:
    """One cell for each label; None where it is blank or in doubt."""

    name: Word | None
    cells: Sequence[Cell | None]


def printed_cell(word: Word | None) -> Cell | None:
    if not word or word.confidence < (0.5 if word.text == "0" else SURE_NUMBER):  # Its rival is the letter O.
        return None
    number = parse_number(word.text)
    return Cell(number, word.box, ("ocr",)) if number else None


def assemble(
    figure: Figure, labels: Sequence[Word | None], columns: Sequence[Column], *, whole: bool
) -> Figure | None:
    """Fill in a figure's series. `whole` says that the pixels show no row or bar beyond `labels`."""
    labels = _spaced(_capitalised(labels))
    headers = _capitalised([column.name for column in columns])
    columns = [replace(column, name=name) for column, name in zip(columns, headers, strict=True)]
    names = [column.name.text if column.name else "" for column in columns]
    texts = [label.text for label in labels if label]
    if len(set(names)) < len(names) or (len(names) > 1 and "" in names) or names_different_measures(texts):
        return None
    rows = [index for index, label in enumerate(labels) if not (label and is_summary(label.text))]
    summaries = _summary_columns(names, columns, rows)
    totals = [*filter(is_summary, texts), *(names[index] for index in summaries)]
    parts = [column for index, column in enumerate(columns) if index not in summaries]
    hidden = set() if figure.kind == "pie" else _hidden_summaries(labels, parts, rows)
    repeated = {text for text, count in Counter(texts).items() if count > 1}
    doubtful = repeated | _closed_ranges(texts)
    usable = [w if w and _is_sure(w) and w.text not in doubtful else None for w in labels]
    usable = [None if index in hidden else label for index, label in enumerate(usable)]
    found = [_series(column, usable, rows, figure.measure or figure.title, whole) for column in parts]
    series = tuple(one for one in found if one)
    if not series:
        return None
    complete = figure.complete and len(series) == len(parts)
    title = "" if figure.title in texts else figure.title
    return replace(figure, series=series, title=title, totals=(*figure.totals, *totals), complete=complete)


def _capitalised(labels: Sequence[Word | None]) -> list[Word | None]:
    """Where the other labels are capitalised, so is one whose first letter looks like a capital: c or l."""
    initials = [label.text[:1] for label in labels if label]
    lower = [initial for initial in initials if initial.islower()]
    if len(lower) > 1 or sum(map(str.isupper, initials)) < 2 or not set(lower) <= set("clsouvwxz"):
        return list(labels)
    return [w and replace(w, text=w.text[:1].replace("l", "I").upper() + w.text[1:]) for w in labels]


def _spaced(labels: Sequence[Word | None]) -> list[Word | None]:
    """Beside `Store 1`, `Store2` has lost its space."""
    stems = {
        match[1] for label in labels if label and (match := re.fullmatch(r"(\w+) (?:\d+|[A-Z])", label.text))
    }
    if len(stems) != 1:
        return list(labels)
    closed = re.compile(rf"^({stems.pop()})(\d+|[A-Z])$")
    return [label and replace(label, text=closed.sub(r"\1 \2", label.text)) for label in labels]


def _closed_ranges(texts: list[str]) -> set[str]:
    """Among `40-49` and `60-69`, `5059` has lost its dash."""
    ranges = [text.replace("-", "") for text in texts if re.fullmatch(r"\d+-\d+", text)]
    return {text for text in texts if text.isdigit() and len(text) in map(len, ranges)}


def _is_sure(name: Word) -> bool:
    if _STRAY.search(name.text) or _STROKES.fullmatch(name.text):
        return False
    if size(name.box, 1) > SMALL_TEXT + 1:
        return name.confidence >= SURE_NAME
    return name.confidence >= SURE_SMALL_NAME and not _SMUDGED.search(name.text)


def _series(
    column: Column, labels: Sequence[Word | None], rows: list[int], measure: str, whole: bool
) -> Series | None:
    name = column.name
    units = {cell.number.unit for row in rows if (cell := column.cells[row])}
    if len(units) != 1 or (name and not _is_sure(name)):
        return None
    cells = _without_lost_points(column.cells)
    readings = tuple(
        Reading(label.text, cell.number.value, cell.channels, cell.box, label.box)
        for row in rows
        if (cell := cells[row]) and (label := labels[row])
    )
    if len(readings) < 2:
        return None
    text = name.text if name else ""
    unit = units.pop() or bracketed_unit(text) or bracketed_unit(measure)
    return Series(text, readings, unit, whole and len(readings) == len(rows), name.box if name else None)


def _without_lost_points(cells: Sequence[Cell | None]) -> list[Cell | None]:
    """Among numbers with decimals, a far larger whole one that nothing else confirms has lost its point."""
    pointed = [abs(cell.number.value) for cell in cells if cell and cell.number.precision < 1]
    if len(pointed) < 0.6 * len(cells):
        return list(cells)
    return [
        None if c and c.channels == ("ocr",) and abs(c.number.value) > max(pointed) * 2 else c for c in cells
    ]


def _summary_columns(names: list[str], columns: Sequence[Column], rows: list[int]) -> list[int]:
    """The columns that sum up others. `Total sales` beside `Hours` is a quantity of its own."""
    named = [index for index, name in enumerate(names) if is_summary(name)]
    others = [column for index, column in enumerate(columns) if index not in named]
    if len(others) < 2:
        return []

    def sums_up(column: Column) -> bool:
        matches = []
        for row in rows:
            cell, values = column.cells[row], [c.number.value for o in others if (c := o.cells[row])]
            if cell and len(values) == len(others):
                total, slack = sum(values, Decimal()), Decimal(cell.number.precision)
                matches.append(min(abs(cell.number.value - v) for v in (total, total / len(values))) <= slack)
        return 2 * sum(matches) > len(matches)

    def is_bare(name: str) -> bool:
        return len(name.split("(")[0].split()) == 1 and len(name.split("(")[0]) <= (
            9 if name.isascii() else 2
        )

    return [index for index in named if is_bare(names[index]) or sums_up(columns[index])]


def _hidden_summaries(labels: Sequence[Word | None], columns: Sequence[Column], rows: list[int]) -> set[int]:
    """The rows that may sum up others, under a name that does not plainly say so."""
    found = {row for row in rows if (label := labels[row]) and may_be_summary(label.text)}
    read = [{row: cell.number for row in rows if (cell := column.cells[row])} for column in columns]
    read = [numbers for numbers in read if len(numbers) > 3]
    for row in rows:
        matches = [_relations(row, numbers) for numbers in read if row in numbers]
        # Small numbers match by accident, though hardly in every column.
        if any("large sum" in match for match in matches) or (
            len(matches) > 1 and set.intersection(*matches)
        ):
            found.add(row)
    return found


def _relations(row: int, numbers: dict[int, Number]) -> set[str]:
    """How one row's number follows from the others."""
    value, precision = numbers[row].value, numbers[row].precision
    others = [number.value for index, number in numbers.items() if index != row]
    above = [number.value for index, number in numbers.items() if index < row]
    total, slack = sum(others, Decimal()), precision if precision < 1 else 0
    tests = {
        "sum": abs(value - total) <= slack,
        "large sum": abs(value - total) <= slack and min(others) >= 0 and value > 30 * precision,
        "subtotal": len(above) > 1 and value == sum(above),
        "mean": len(above) in (0, len(others)) and abs(value - total / len(others)) <= precision / 2,
    }
    return {name for name, holds in tests.items() if holds}
