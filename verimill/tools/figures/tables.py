"""Tables: rows and columns are found from where the text lies, with rules and stripes as hints."""

import re
from itertools import pairwise

import numpy as np

from verimill.tools import pixels
from verimill.tools.boxes import chains, gap, grow, holds, size, union
from verimill.tools.figures.figure import Figure
from verimill.tools.figures.page import SURE_NUMBER, Page, is_aligned, lines, merge
from verimill.tools.figures.series import Column, assemble, printed_cell
from verimill.tools.figures.text import (
    has_decimal_comma,
    is_blank,
    is_category_noun,
    is_identifier,
    is_summary,
    is_year,
    parse_number,
)
from verimill.tools.ocr import Word
from verimill.tools.pictures import Box

Band = list[Word]
"""The words of one row."""
Cells = list[Word | None]

# Part of the row above, or the cells of columns so close that they were read as one.
_NOT_A_LABEL = re.compile(r"(?i)^of which|^其中|\d%? (?!(?:19|20)\d\d$)-?[$€£]?\d[\d.,]*%?$")
_TINY_TEXT = 9  # Pixels.
# Under these headers, each row measures something else, or holds digits that are not a number.
_NOT_A_SERIES = re.compile(r"(?i)(?:metric|indicator|statistic|measure|parameter|property|stem)s?|指标")
# Beside other numbers these may be identifiers. Alone after the labels, they are what the table is about.
_COUNT = re.compile(r"(?i)number|grade|index|level")
_UNIT = re.compile(r"(?i)units?|单位")


def read_table(page: Page) -> Figure | None:
    bands = _bands(page)
    filled = [index for index, band in enumerate(bands) if _has_values(band)]
    if len(filled) < 2:
        return None
    first, last = filled[0], filled[-1]
    spans = _spans([word for index in filled[1:] for word in bands[index]], page.text_height)
    if len(spans) < 2:
        return None
    top = first
    while top and _is_blank_row(bands[top - 1], spans):
        top -= 1
    if top and _is_header(bands[top - 1], spans) and not _is_year_header(bands[first], bands[filled[1]]):
        first = top - 1
    while last + 1 < len(bands) and _continues(bands[first : last + 1], bands[last + 1], spans):
        last += 1
    table = bands[first : last + 1]
    spans = _columns(page, table)
    grid = [[_cell(band, span) for span in spans] for band in table]
    if len(spans) < 2 or (first and _has_group_headers(bands[first - 1], spans)):
        return None
    headed = not _has_values(table[0]) or _is_year_header(table[0], table[1])
    header: Cells = grid.pop(0) if headed else [None] * len(spans)
    if len(grid) < (2 if headed else 3):
        return None
    return _figure(page, header, [list(column) for column in zip(*grid, strict=True)], table)


def _figure(page: Page, header: Cells, columns: list[Cells], table: list[Band]) -> Figure | None:
    names = [word.text if word else "" for word in header]
    key = _label_column(names, columns)
    if key is None or any(_NOT_A_SERIES.fullmatch(name) for name in names):
        return None
    numeric = [index for index, cells in enumerate(columns) if index != key and _is_numeric(cells)]
    if any(_UNIT.fullmatch(name) for index, name in enumerate(names) if index not in (key, *numeric)):
        return None  # Each row has its own unit. Over numbers, the word is a count.
    if not all(is_aligned(_boxes(columns[index]), 0, 1.5 * page.text_height) for index in (key, *numeric)):
        return None
    if any(_is_second_header(list(row)) for row in zip(*(columns[i] for i in numeric), strict=True)):
        return None
    words = [word for band in table for word in band]
    if sum(has_decimal_comma(word.text.replace(" ", "")) for word in words) > 1:
        return None
    body = union(word.box for word in words)
    pitch = size(body, 1) / len(table)
    inside = page.unread(grow(body, page.text_height / 2, 0))
    if len(inside) > max(1, len(words) // 8) or any(size(box, 1) > 2 * pitch for box in inside):
        return None  # A drawing with numbers in it.
    whole = not page.unread(grow(body, page.text_height, 1.3 * pitch))
    whole = whole and not page.runs_off(body, 1, 1.5 * pitch)
    columns = [[None if w and inside and page.is_cut_short(w) else w for w in cells] for cells in columns]
    columns = [[None if w and page.has_lost_letter(w) else w for w in cells] for cells in columns]
    for index in numeric:
        columns[index] = [None if word and page.ends_raised(word) else word for word in columns[index]]
    if any(name and not any(cells) for name, cells in zip(names[key + 1 :], columns[key + 1 :], strict=True)):
        return None  # A header over nothing may be a piece of its neighbour.
    labels = [_label(list(row), key) for row in zip(*columns, strict=True)]
    if any(label and _NOT_A_LABEL.search(label.text) for label in labels):
        return None
    quantities = [index for index in numeric if not _identifies(names[index], columns[index])]
    if len(numeric) == 1 and numeric[0] > key and _COUNT.fullmatch(names[numeric[0]]):
        quantities = numeric
    doubtful = any(_has_digits(cells) for i, cells in enumerate(columns) if i != key and i not in numeric)
    doubtful |= any(not is_identifier(names[index]) for index in numeric if index not in quantities)
    figure = Figure("table", (), page.title(body, []), names[key], complete=whole and not doubtful)
    found = [Column(header[i], [printed_cell(word) for word in columns[i]]) for i in quantities]
    return assemble(figure, labels, found, whole=whole)


def _bands(page: Page) -> list[Band]:
    """Lines of text, joined where they are the wrapped lines of one row."""
    sideways, upward = pixels.edges(page.image)
    upright = lines(word for word in page.words if not word.angle)
    words = [phrase for line in upright for phrase in _rejoined(line, sideways, page.text_height)]
    rows = chains(words, lambda word: word.box, 1, -0.15 * page.text_height)
    if len(rows) < 2:
        return rows
    boxes = [union(word.box for word in row) for row in rows]
    filled = [index for index, row in enumerate(rows) if _has_values(row)]
    if len(filled) < 2:
        return rows
    body = union(boxes[index] for index in filled)
    steps = pixels.crop(upward, (body[0], 0, body[2], len(page.image)))
    rules = pixels.profile(steps > 3, 1) > 0.9
    gaps = [below[1] - above[3] for above, below in pairwise(boxes)]
    ruled = [bool(rules[above[3] : below[1] + 1].any()) for above, below in pairwise(boxes)]
    all_ruled = all(any(ruled[a:b]) for a, b in pairwise(filled))
    row_gap = float(np.median([max(gaps[a:b]) for a, b in pairwise(filled)]))
    bands = [rows[0]]
    for index, row in enumerate(rows[1:]):
        boxed = all_ruled and any(ruled[:index]) and any(ruled[index:])
        close = gaps[index] < (page.text_height if boxed else min(0.8 * page.text_height, 0.6 * row_gap))
        clash = _has_values(row) and _has_values(bands[-1])
        if close and not ruled[index] and not clash:
            bands[-1] = bands[-1] + row
        else:
            bands.append(row)
    return bands


def _rejoined(line: list[Word], sideways: np.ndarray, text_height: float) -> list[Word]:
    """A line's words, joined where only a space parts them: no rule, and no second number."""
    joined = line[:1]
    for word in line[1:]:
        last = joined[-1]
        between = pixels.crop(sideways, (last.box[2] + 2, word.box[1], word.box[0] - 1, word.box[3]))
        spaced = 0 <= gap(last.box, word.box, 0) <= 1.3 * text_height and not (between > 8).all(axis=0).any()
        if spaced and gap(last.box, word.box, 1) < 0 and not parse_number(word.text):
            joined[-1] = merge([last, word])
        else:
            joined.append(word)
    return joined


def _has_values(band: Band) -> bool:
    left = min(word.box[2] for word in band)
    return any(word.box[0] > left and parse_number(word.text) for word in band)


def _spans(words: list[Word], text_height: float) -> list[Box]:
    """The box of each column."""
    groups = chains(words, lambda word: word.box, 0, 0.3 * text_height)
    return [union(word.box for word in group) for group in groups]


def _columns(page: Page, table: list[Band]) -> list[Box]:
    """The box of each column with its header, which may be centred over cells that keep to one side."""
    spans = _spans([word for band in table for word in band], page.text_height)
    body = _spans([word for band in table[1:] for word in band], page.text_height)
    heads = _spans(table[0], page.text_height)
    if len(spans) <= len(body) or len(body) - len(heads) not in (0, 1):
        return spans
    joined = [*body[: -len(heads)], *map(union, zip(heads, body[-len(heads) :], strict=True))]
    steps = pixels.crop(pixels.edges(page.image)[0], (0, union(body)[1], page.image.shape[1], union(body)[3]))
    rules = pixels.profile(steps > 8, 0) > 0.9
    apart = all(
        a[2] < b[0] and (len(heads) == len(body) or rules[a[2] : b[0]].any()) for a, b in pairwise(joined)
    )
    return joined if apart and not any(rules[box[0] + 1 : box[2]].any() for box in joined) else spans


def _cell(band: Band, span: Box) -> Word | None:
    words = [word for word in band if holds(span, word.box)]
    return merge(words) if words else None


def _covered(word: Word, spans: list[Box]) -> list[int]:
    return [index for index, span in enumerate(spans) if gap(word.box, span, 0) < 0]


def _is_header(band: Band, spans: list[Box]) -> bool:
    covered = [_covered(word, spans) for word in band]
    named = {index for indices in covered for index in indices}
    if any(len(indices) > 1 for indices in covered):
        return False
    return len(lines(band)[-1]) > 1 or len(named) > 1 or named == set(range(1, len(spans)))


def _is_blank_row(band: Band, spans: list[Box]) -> bool:
    label, *rest = sorted(band, key=lambda word: word.box[0])
    return _covered(label, spans) == [0] and all(is_blank(word.text) for word in rest)


def _is_illegible(cells: Cells) -> bool:
    """Small type in which the OCR doubts several numbers: it may have lost a sign from those it is sure of."""
    return sum(size(w.box, 1) <= _TINY_TEXT and w.confidence < SURE_NUMBER for w in cells if w) > 1


def _is_year_header(band: Band, following: Band) -> bool:
    def years(row: Band) -> list[bool]:
        return [is_year(w.text) for w in sorted(row, key=lambda w: w.box[0])[1:] if parse_number(w.text)]

    return bool(years(band)) and all(years(band)) and sum(years(following)) < len(years(band))


def _has_group_headers(band: Band, spans: list[Box]) -> bool:
    """Whether the line above the header names columns too, so that the header alone would mislead."""
    return len(chains(band, lambda word: word.box, 0, 1.5 * max(size(word.box, 1) for word in band))) > 1


def _continues(table: list[Band], band: Band, spans: list[Box]) -> bool:
    """Whether a line without numbers under a table is one more row, rather than a note."""
    boxes = [union(word.box for word in row) for row in (*table, band)]
    gaps = [below[1] - above[3] for above, below in pairwise(boxes)]
    note = re.match(r"(?i)(?:source|note|data)s?\b|[*†]|注|.{0,2}来源", band[0].text)
    fits = all(len(_covered(word, spans)) <= 1 for word in band)
    return fits and not note and gaps[-1] <= 1.3 * max(gaps[:-1]) + 3


def _boxes(cells: Cells) -> list[Box]:
    return [word.box for word in cells if word and not is_blank(word.text)] or [(0, 0, 0, 0)]


def _texts(cells: Cells) -> list[str]:
    return [word.text for word in cells if word and not is_blank(word.text)]


def _is_numeric(cells: Cells) -> bool:
    texts = _texts(cells)
    numbers = [text for text in texts if parse_number(text)]
    return len(numbers) > 0.6 * len(texts) and not _is_ambiguous(texts) and not _is_illegible(cells)


def _is_ambiguous(texts: list[str]) -> bool:
    """Points that may separate thousands (1.234 beside 987), or per cent signs that were read as 96."""
    dotted = [text for text in texts if "." in text]
    thousands = 0 < len(dotted) < len(texts) and all(re.search(r"[1-9]\d*\.\d{3}\b", t) for t in dotted)
    return thousands or sum(text.endswith("96") for text in texts) > max(1, len(texts) / 3)


def _is_second_header(row: Cells) -> bool:
    return len(_texts(row)) == len(row) > 0 and not _has_digits(row)


def _has_digits(cells: Cells) -> bool:
    return any(re.search(r"\d", text) for text in _texts(cells))


def _identifies(name: str, cells: Cells) -> bool:
    texts = [text for text in _texts(cells) if not is_summary(text)]
    counts = len(texts) > 3 and any(texts == [str(n + start) for n in range(len(texts))] for start in (0, 1))
    whole_numbers = all(text.isdigit() for text in texts)
    dated = all(map(is_year, texts))
    return counts or dated or (whole_numbers and is_identifier(name))


def _is_scale(cells: Cells) -> bool:
    """Numbers in equal steps, such as sizes 5, 10, 15 and 20."""
    values = [number.value for text in _texts(cells) if (number := parse_number(text))]
    return len(values) > 3 and len({b - a for a, b in pairwise(values)}) == 1


def _label_column(names: list[str], columns: list[Cells]) -> int | None:
    """The first column whose cells tell the rows apart: words if there are any, or else years or ranks."""
    summary = [any(word and is_summary(word.text) for word in row) for row in zip(*columns, strict=True)]
    distinct = []
    for index, cells in enumerate(columns[:-1]):
        texts = [word.text if word else "" for word, skip in zip(cells, summary, strict=True) if not skip]
        if len(set(texts) - {""}) == len(texts) > 1:
            distinct.append(index)
    if 0 in distinct and any(names) and sum(map(is_year, _texts(columns[0]))) >= summary.count(False):
        return 0
    for index in distinct:
        worded = sum(bool(re.search(r"[^\W\d]|\d ?[-–:/] ?\d", text)) for text in _texts(columns[index]))
        before = all(_identifies(names[i], columns[i]) or not _is_numeric(columns[i]) for i in range(index))
        if before and not _is_numeric(columns[index]) and worded > 0.6 * len(_texts(columns[index])):
            return index
    if 0 in distinct and re.search(r"[^\W\d]|#", names[0]):
        numbered = _identifies(names[0], columns[0]) or is_category_noun(names[0]) or _is_scale(columns[0])
        return 0 if numbered or len(columns) == 2 else None
    return None


def _label(row: Cells, key: int) -> Word | None:
    """A row's label. A total may be named in any column up to the labels'."""
    return next((word for word in row[:key] if word and is_summary(word.text)), row[key])
