"""The records of a JSON Lines, JSON, CSV, TSV or Parquet file that somebody else laid out."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from verimill.errors import UsageError

SUFFIXES = frozenset({".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet"})
MAX_JSON_BYTES = 2**31  # A JSON file is read whole. The other formats are streamed.
MAX_LINE_CHARACTERS = 2**28
MAX_DEPTH = 6
_TITLE_LINES = 20

Wanted = Callable[[str], bool]
Records = Iterator[tuple[str, dict[str, Any]]]


def records(path: Path, wanted: Wanted) -> Records:
    """Each record with a `wanted` field, and its place in the file: empty if it is the whole file.

    Field names are in lower case, with `_` for spaces. Raises `UsageError` at the first fault.
    """
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES or not path.is_file():
        raise UsageError(f"{path} is not a folder, an image or a file of type {' '.join(sorted(SUFFIXES))}.")
    try:
        if suffix == ".parquet":
            yield from _parquet(path, wanted)
            return
        with path.open(encoding="utf-8-sig", newline="") as file:
            if suffix in (".csv", ".tsv"):
                yield from _delimited(file, wanted)
            elif suffix == ".json":
                if path.stat().st_size > MAX_JSON_BYTES:
                    raise UsageError(f"{path} is over {MAX_JSON_BYTES >> 30} GB. Save it as JSON Lines.")
                yield from _json(file, wanted)
            else:
                yield from _json_lines(file, wanted)
    except UnicodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise UsageError(f"{path} is nested too deeply to be read.") from error
    except (OSError, ValueError, csv.Error) as error:
        raise UsageError(f"{path} cannot be read: {error}. Repair it, or move it away.") from error


def _field(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def _within(value: Any, place: str, wanted: Wanted, depth: int = 0) -> Records:
    """Records may be listed, keyed by id, wrapped in an object, or grouped under their image."""
    if depth > MAX_DEPTH:
        return
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from _within(item, f"record {number}", wanted, depth + 1)
    elif isinstance(value, dict):
        record = {_field(key): item for key, item in value.items()}
        if any(map(wanted, record)):
            yield place, record
        for key, item in value.items():
            if not wanted(_field(key)):
                yield from _within(item, key, wanted, depth + 1)


def _json(file: TextIO, wanted: Wanted) -> Records:
    try:
        value = json.loads(file.read().strip() or "null")
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        file.seek(0)
        return _json_lines(file, wanted)
    return _within(value, "", wanted)


def _json_lines(file: TextIO, wanted: Wanted) -> Records:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
        if len(line) == MAX_LINE_CHARACTERS:
            raise ValueError(f"line {number} is longer than {MAX_LINE_CHARACTERS >> 20} MB")
        try:
            value = json.loads(line.strip() or "null")
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not JSON ({error.msg})") from error
        yield from _within(value, f"line {number}", wanted)


def _delimited(file: TextIO, wanted: Wanted) -> Records:
    """The header is the first line to name a wanted field, and it shows which delimiter is in use."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    for above, line in enumerate(islice(file, _TITLE_LINES), 1):
        splits = {mark: [*map(_field, next(csv.reader([line], delimiter=mark), []))] for mark in ",\t;|"}
        mark = max(splits, key=lambda mark: (sum(map(wanted, splits[mark])), len(splits[mark])))
        if any(map(wanted, header := splits[mark])):
            # A quote left open would swallow the rows after it, so that is an error.
            rows = csv.reader(file, delimiter=mark, strict=True, skipinitialspace=mark != "\t")
            for row in rows:
                place = f"line {above + rows.line_num}"
                if any(cell.strip() for cell in row[len(header) :]):
                    raise ValueError(f"{place} has more cells than the header")
                if [_field(cell[:200]) for cell in row] != header:  # Joined files repeat it.
                    yield place, dict(zip(header, row, strict=False))
            return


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
