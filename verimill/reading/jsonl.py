"""JSON Lines, one record at a time."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from verimill.errors import Rejection, UsageError

MAX_LINE_BYTES = 2**20
OPENS_ARRAY = "opens a JSON array"


def records(path: Path) -> Iterator[tuple[int, dict[str, Any] | Rejection]]:
    """Each line's number, with its object or what is wrong with it. Numbers stay as typed, as text."""
    try:
        with path.open("rb") as file:
            for number, line in enumerate(_lines(file), 1):
                try:
                    if record := _parse(line):
                        yield number, record
                except (ValueError, RecursionError) as error:
                    yield number, Rejection("bad_line", f"It {_explain(error)}.")
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error


def _lines(file: BinaryIO) -> Iterator[bytes]:
    """Of a line that is too long, only the start is kept in memory."""
    while line := file.readline(MAX_LINE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = file.readline(MAX_LINE_BYTES)
        yield line


def _parse(line: bytes) -> dict[str, Any] | None:
    if len(line) > MAX_LINE_BYTES:
        raise ValueError(f"is longer than {MAX_LINE_BYTES >> 20} MB")
    text = line.decode("utf-8-sig").strip()
    if not text:
        return None
    if text == "[" or (text.startswith("[{") and text.endswith(",")):
        raise ValueError(OPENS_ARRAY)
    record = json.loads(text, parse_float=str, parse_int=str, parse_constant=lambda _: None)
    if not isinstance(record, dict) or not record:
        raise ValueError('is not an object such as {"image": ..., "question": ...}')
    json.dumps(record, ensure_ascii=False).encode()  # Half a surrogate pair cannot be stored.
    return record


def _explain(error: Exception) -> str:
    match error:
        case json.JSONDecodeError():
            return f"is not JSON: {error.msg} at column {error.colno}"
        case UnicodeError():
            return "is not UTF-8 text; save the file as UTF-8"
        case RecursionError():
            return "is nested too deeply"
    return str(error)
