"""The records of a JSON Lines, JSON, CSV, TSV or Parquet file that somebody else laid out."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from verimill.errors import UsageError

SUFFIXES = frozenset({".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet"})
MAX_JSON_BYTES = 2**31  # A JSON file is read whole. The other formats are streamed.
MAX_LINE_CHARACTERS = 2**28
MAX_DEPTH = 6
_TITLE_LINES = 20

Wanted = Callable[[str], bool]
Records = Iterator[tuple[str, dict[str, Any]]]


@dataclass(frozen=True)
class TableLine:
    number: int
    """The line on which it starts."""
    cells: list[str]
    delimiter: str


def records(path: Path, wanted: Wanted) -> Records:
    """Each record with a `wanted` field, and its place in the file: empty if it is the whole file.

    Fields go by `field_name`. Raises `UsageError` at the first fault.
    """
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES or not path.is_file():
        raise UsageError(f"{path} is not a folder, an image or a file of type {' '.join(sorted(SUFFIXES))}.")
    try:
        readers = {".parquet": _parquet, ".csv": _delimited, ".tsv": _delimited, ".json": _json}
        yield from readers.get(suffix, _json_lines)(path, wanted)
    except UnicodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise UsageError(f"{path} is nested too deeply to be read.") from error
    except (OSError, ValueError) as error:
        raise UsageError(f"{path} cannot be read: {error}. Repair it, or move it away.") from error


def field_name(name: str) -> str:
    """In lower case, with `_` for spaces, and without the marks around it."""
    return re.sub(r"[\s-]+", "_", re.sub(r"^\W+|\W+$", "", name[:200]).lower())


def _within(value: Any, place: str, wanted: Wanted, depth: int = 0) -> Records:
    """Records may be listed, keyed by id, wrapped in an object, or grouped under their image."""
    if depth > MAX_DEPTH:
        return
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from _within(item, f"record {number}", wanted, depth + 1)
    elif isinstance(value, dict):
        record = {field_name(key): item for key, item in value.items()}
        if any(map(wanted, record)):
            yield place, record
        for key, item in value.items():
            if not wanted(field_name(key)):
                yield from _within(item, key, wanted, depth + 1)


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise UsageError(f"{path}, line {number}: it is longer than {MAX_LINE_CHARACTERS >> 20} MB.")
            if not line.isascii() and re.search("[\\udc80-\\udcff]", line):
                raise UsageError(f"{path}, line {number}: this is not UTF-8 text. Save it as UTF-8.")
            yield line


def _json(path: Path, wanted: Wanted) -> Records:
    if path.stat().st_size > MAX_JSON_BYTES:
        raise UsageError(f"{path} is over {MAX_JSON_BYTES >> 30} GB. Save it as JSON Lines.")
    try:
        value = json.loads(path.read_text("utf-8-sig").strip() or "null")
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return _json_lines(path, wanted)
    return _within(value, "", wanted)


def _json_lines(path: Path, wanted: Wanted) -> Records:
    for number, line in enumerate(_lines(path), 1):
        try:
            value = json.loads(line.strip() or "null")
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not JSON ({error.msg})") from error
        yield from _within(value, f"line {number}", wanted)


def table(path: Path, score: Callable[[list[str]], int]) -> Iterator[TableLine]:
    """The header, with its cells as field names, then each row that holds something. Nothing without a header.

    The header is the first line whose names have a `score`, and the best score shows which delimiter is in use.
    """
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    lines = _lines(path)
    for above, line in enumerate(islice(lines, _TITLE_LINES), 1):
        splits = {mark: _names(next(_reader([line], mark, strict=False), [])) for mark in ",\t;|"}
        mark = max(splits, key=lambda mark: (score(splits[mark]), len(splits[mark])))
        if score(splits[mark]):
            yield (header := TableLine(above, splits[mark], mark))
            yield from _rows(path, lines, header)
            return


def _rows(path: Path, lines: Iterator[str], header: TableLine) -> Iterator[TableLine]:
    # Strict, since a quotation mark that is never closed would swallow the rows below it.
    rows, number = _reader(lines, header.delimiter, strict=True), header.number + 1
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if any(cells[len(header.cells) :]):
                raise csv.Error("it has more cells than the header")
            if any(cells) and _names(cells) != header.cells:  # Joined files repeat the header.
                yield TableLine(number, cells, header.delimiter)
            number = header.number + rows.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}, line {number}: {error}. Check its quotation marks.") from error


def _reader(lines: Iterable[str], mark: str, *, strict: bool) -> Any:
    return csv.reader(lines, delimiter=mark, strict=strict, skipinitialspace=True)


def _names(cells: list[str]) -> list[str]:
    return [field_name(cell) for cell in cells]


def _delimited(path: Path, wanted: Wanted) -> Records:
    lines = table(path, lambda names: sum(map(wanted, names)))
    if header := next(lines, None):
        for line in lines:
            yield f"line {line.number}", dict(zip(header.cells, line.cells, strict=False))


def _parquet(path: Path, wanted: Wanted) -> Records:
    import pyarrow
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            rows = (row for batch in file.iter_batches(32) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield from _within(row, f"row {number}", wanted)
    except pyarrow.ArrowException as error:
        raise ValueError(str(error).rstrip(".")) from error
