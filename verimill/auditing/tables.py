"""Files of labels: JSON Lines, or a table as a spreadsheet saves it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verimill.errors import Rejection, UsageError
from verimill.reading import jsonl
from verimill.reading.tables import field_name, table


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
        if is_json and start.startswith("["):
            raise UsageError(f"{path} is one JSON list. Save it as JSON Lines, with a record on each line.")
        yield from _json_lines(path) if is_json else _table(path, column)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error


def _json_lines(path: Path) -> Iterator[Line | Rejection]:
    for number, record in jsonl.records(path):
        if isinstance(record, Rejection):
            yield Rejection(record.reason, f"line {number}: {record.detail}")
        else:
            fields = {
                field_name(key): value.strip() if isinstance(value, str) else value
                for key, value in record.items()
            }
            yield Line(number, fields)


def _table(path: Path, column: str) -> Iterator[Line]:
    lines = table(path, lambda names: "id" in names and column in names)
    if (header := next(lines, None)) is None:
        raise UsageError(f"{path} has no header with the columns `id` and `{column}` in its first lines.")
    if header.cells.count("id") + header.cells.count(column) > 2:
        raise UsageError(f"{path}, line {header.number}: keep one column `id` and one `{column}`.")
    for line in lines:
        yield Line(line.number, dict(zip(header.cells, line.cells, strict=False)), line.delimiter)
