"""A JSON file of any size: an array of records, an object keyed by id, a wrapper of either, or one record."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from verimill.errors import Rejection, UsageError
from verimill.reading import jsonl
from verimill.reading.columns import KEY, Known, field_name
from verimill.reading.headers import score

_CHUNK = 2**18
_ONE_RECORD = 2**23  # An object that is longer than this holds records, and is not one itself.
_MARGIN = 16  # So near the end of what has been read, a fault may be only a word that was cut in two.
_ABOUT_THE_FILE = frozenset({"info", "meta", "metadata", "license", "licenses", "licence", "config"})


def values(path: Path, known: Known) -> Iterator[tuple[int, Any]]:
    """Each record and its number. One that is keyed by id has that key under `KEY`."""
    with path.open(encoding="utf-8-sig") as file:
        stream = _Stream(file)
        try:
            yield from enumerate(_records(stream, known), 1)
        except json.JSONDecodeError as error:
            where = f"line {stream.lines + error.lineno}"
            raise UsageError(f"{path}, {where}: this is not JSON ({error.msg}). Repair it.") from error
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} cannot be read: a part of it {jsonl.explain(error)}.") from error


def _records(stream: _Stream, known: Known) -> Iterator[Any]:
    while start := stream.peek():
        if start == "[":
            yield from (stream.value() for _ in stream.parts("]"))
        elif start != "{" or _is_record(stream.preview(), known):
            yield stream.value()
        else:
            yield from _members(stream, known)


def _members(stream: _Stream, known: Known) -> Iterator[Any]:
    for _ in stream.parts("}"):
        key = str(stream.value())
        stream.skip(":")
        listed = stream.peek() == "["
        for value in (stream.value() for _ in stream.parts("]")) if listed else [stream.value()]:
            if not isinstance(value, dict | Rejection) or key.lower() in _ABOUT_THE_FILE:
                continue
            if listed or isinstance(value, Rejection):
                yield value
            elif all(isinstance(inner, dict) for inner in value.values()) and not _is_record(value, known):
                yield from (inner | {KEY: name} for name, inner in value.items())
            else:
                yield value | {KEY: key}


def _is_record(value: Any, known: Known) -> bool:
    """A wrapper may have a `title` or a `source` too, but it has records among its members."""

    def has_columns(part: Any) -> bool:
        return isinstance(part, dict) and score(part, known) > 0

    def holds_records(key: str, part: Any) -> bool:
        first = part[0] if isinstance(part, list) and part else part
        own = known(field_name(key)) or key.lower() in (*_ABOUT_THE_FILE, "extra_info", "reward_model")
        return not own and has_columns(first)

    if not has_columns(value):
        return False
    asks = any(field_name(key) in ("question", "image", "video") for key in value)
    return asks or not any(holds_records(key, part) for key, part in value.items())


class _Stream:
    """Hands the standard decoder one value at a time. Streaming parsers respell numbers, and refuse NaN."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at = file, "", 0
        self.lines = 0
        """How many have been dropped."""

    def peek(self) -> str:
        while True:
            self._at = json.decoder.WHITESPACE.match(self._text, self._at).end()  # type: ignore[attr-defined]
            if self._at < len(self._text) or not self._read():
                return self._text[self._at : self._at + 1]

    def skip(self, mark: str) -> None:
        if self.peek() != mark:
            raise json.JSONDecodeError(f"Expecting {mark!r}", self._text, self._at)
        self._at += 1

    def parts(self, end: str) -> Iterator[None]:
        """Stops before each part of an array or object, for the caller to read it."""
        self._at += 1
        while self.peek() != end:
            yield
            if self.peek() != end:
                self.skip(",")
        self._at += 1

    def preview(self) -> Any:
        return self._decode(_ONE_RECORD)[0]

    def value(self) -> Any:
        self.peek()
        value, end = self._decode(2 * jsonl.MAX_LINE)
        text, self._at = self._text[self._at : end], end
        try:
            jsonl.check_text(value, text)
        except UnicodeError as error:
            return Rejection("bad_line", f"It {jsonl.explain(error)}.")
        return value

    def _decode(self, longest: int) -> tuple[Any, int]:
        while len(self._text) - self._at < longest:
            try:
                value, end = jsonl.DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _MARGIN
                if not cut or not self._read():
                    raise
            else:
                if end < len(self._text) - _MARGIN or not self._read():
                    return value, end
        return None, self._at

    def _read(self) -> bool:
        rest = self._text[self._at :]
        jsonl.check_size(rest, len(rest))
        if more := self._file.read(max(_CHUNK, len(rest))):
            self.lines += self._text.count("\n", 0, self._at)
            self._text, self._at = rest + more, 0
        return bool(more)
