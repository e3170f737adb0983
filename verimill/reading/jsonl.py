"""JSON Lines, one value at a time."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from verimill.errors import Rejection

MAX_LINE = 2**28  # Room for images in base64.
MAX_PARTS = 2**22  # Of one record. Each costs far more memory than its text.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
_LONG = 2**20
_SURROGATE = re.compile(r"\\u[dD]")


def values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each line's number, with its value or a `Rejection`. Numbers stay as typed, as text."""
    with path.open("rb", buffering=2**16) as file:
        number, quick = 0, True
        while line := file.readline(_LONG):
            number += 1
            if len(line) == _LONG and not line.endswith(b"\n"):
                if not (line := _whole_line(file, line)):
                    yield number, Rejection("bad_line", f"It is longer than {MAX_LINE >> 20} MB.")
                    continue
            # Lines tend to be alike, so after a miss the quick way is tried only now and then.
            elif (quick or not number % 64) and (quick := (record := _without_numbers(line)) is not None):
                yield number, record
                continue
            try:
                if text := line.decode().removeprefix("\ufeff").strip():
                    yield number, _exactly(text, len(line))
            except (ValueError, RecursionError) as error:
                yield number, Rejection("bad_line", f"It {explain(error)}.")


def _whole_line(file: BinaryIO, start: bytes) -> bytes:
    """Empty if it is too long. Such a line is read to its end, but never put together."""
    parts, part, size = [start], start, len(start)
    while part and not part.endswith(b"\n"):
        size += len(part := file.readline(_LONG))
        if size < MAX_LINE:
            parts.append(part)
    return b"".join(parts) if size < MAX_LINE else b""


def _without_numbers(line: bytes) -> dict[str, Any] | None:
    """orjson is the quicker, but it would turn 2.50 into 2.5."""
    try:
        record = orjson.loads(line)
        for value in record.values():
            if type(value) is list:
                "".join(value)
            elif type(value) is not str and value is not None and type(value) is not bool:
                return None
    except ValueError, TypeError, AttributeError:
        return None
    return record


def _exactly(text: str, size: int) -> Any:
    if size >= _LONG:
        check_size(text, size)
    value, end = DECODER.raw_decode(text)
    if text.startswith("\r", end):
        raise ValueError("holds several lines that end in a bare carriage return; end them with line feeds")
    if end < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    check_text(value, text)
    return value


def check_size(text: str, size: int) -> None:
    if size >= MAX_LINE:
        raise ValueError(f"is longer than {MAX_LINE >> 20} MB")
    if text.count(",") > MAX_PARTS:
        raise ValueError(f"has over {MAX_PARTS:,} parts")


def check_text(value: Any, text: str) -> None:
    """Half a surrogate pair cannot be stored."""
    if "\\u" in text and _SURROGATE.search(text):
        json.dumps(value, ensure_ascii=False).encode()


def explain(error: Exception) -> str:
    match error:
        case json.JSONDecodeError():
            return f"is not JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        case UnicodeError():
            return "is not UTF-8 text; save the file as UTF-8"
        case RecursionError():
            return "is nested too deeply"
    return str(error)
