"""Files of labels: JSON Lines, or a table as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from verimill.errors import Rejection, UsageError
from verimill.reading import jsonl

MAX_TABLE_BYTES = 256 * 2**20
TITLE_ROWS = 20  # The header is sought among this many rows.
DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Line:
    number: int
    fields: dict[str, Any]
    """By name, in lower case. Text is stripped."""
    delimiter: str | None = None
    """None in JSON Lines."""


def read_lines(path: Path, column: str) -> Iterator[Line | Rejection]:
    """The records of a file with `id` and `column`. A line of JSON that is broken comes as a `Rejection`."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    try:
        with path.open("rb") as file:
            start = file.read(1024).decode("utf-8-sig", "ignore").lstrip()
        is_json = start.startswith("{") or path.suffix.lower() in (".jsonl", ".ndjson", ".json")
        yield from _json_lines(path) if is_json else _table(path, column)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error


def _json_lines(path: Path) -> Iterator[Line | Rejection]:
    for number, record in jsonl.records(path):
        if isinstance(record, Rejection):
            yield Rejection(record.reason, f"line {number}: {record.detail}")
        else:
            fields = {
                _name(key): value.strip() if isinstance(value, str) else value
                for key, value in record.items()
            }
            yield Line(number, fields)


def _table(path: Path, column: str) -> Iterator[Line]:
    text = _text(path)
    delimiter, header, header_line = _header(path, text, column)
    # Strict, since a quotation mark that is never closed would swallow the rows below it.
    rows, number = _rows(text, delimiter, strict=True), 1
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if number > header_line and any(cells) and list(map(_name, cells)) != header:
                if any(cells[len(header) :]):
                    raise csv.Error("it has more cells than the header")
                yield Line(number, dict(zip(header, cells, strict=False)), delimiter)
            number = rows.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}, line {number}: {error}. Check its quotation marks.") from error


def _text(path: Path) -> str:
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise UsageError(f"{path} is over {MAX_TABLE_BYTES >> 20} MB. Save it as JSON Lines.")
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f'{path}, line {line}: this is not UTF-8 text. Save it as "CSV UTF-8".') from error


def _header(path: Path, text: str, column: str) -> tuple[str, list[str], int]:
    """The delimiter, the columns' names, and the line that holds them."""
    for number, line in enumerate(islice(io.StringIO(text, newline=""), TITLE_ROWS), 1):
        for delimiter in DELIMITERS:
            names = [_name(name) for name in next(_rows(line[:10_000], delimiter), [])]
            if "id" in names and column in names:
                if names.count("id") + names.count(column) > 2:
                    raise UsageError(f"{path}, line {number}: keep one column `id` and one `{column}`.")
                return delimiter, names, number
    raise UsageError(f"{path} has no header with the columns `id` and `{column}` in its first lines.")


def _rows(text: str, delimiter: str, *, strict: bool = False) -> Any:
    return csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
    )


def _name(text: str) -> str:
    return re.sub(r"^\W+|\W+$", "", text).lower()
