"""Values as cells hold them."""

import ast
import json
import re
from typing import Any

from verimill.reading.jsonl import DECODER, MAX_PARTS

MAX_TEXT = 2**20
_MAX_ITEMS = 2000  # Python's parser is slow, and greedy for memory.
_QUOTED = re.compile(r"""(?<!\\)(?:"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')""", re.DOTALL)
_LATEX = re.compile(
    r"(?<!\\)\\(?:[^\\\"'/nrtuxU]|[rt][a-z]{2}|n(?:eq?|u|ot|abla)\b|to\b|[uxU](?![0-9a-fA-F]{2}))"
)


def text_of(value: Any, field: str) -> str:
    """Raises `TypeError`, with the words for a row's rejection."""
    if type(value) is str:
        if len(value) > MAX_TEXT:
            raise TypeError(f"`{field}` is longer than {MAX_TEXT >> 20} MB")
        return value.strip()
    if isinstance(value, list | dict | bytes):
        raise TypeError(f"`{field}` must be text or a number")
    return "" if value is None else str(value)


def literal(text: str) -> Any:
    """The list or object in a cell, as JSON, Python or NumPy writes it, or None. Numbers stay as typed."""
    if text[:1] + text[-1:] not in ("[]", "()", "{}") or text.count(",") > MAX_PARTS:
        return None
    if "\\" in text and "\\\\" not in text and _LATEX.search(text):  # Typed by hand: \frac is no form feed.
        text = re.sub(r"""\\(?!["'])""", r"\\\\", text)
    try:
        value = _parsed(text)
        json.dumps(value, ensure_ascii=False, default=len).encode()  # Too deep, or half a surrogate pair.
    except ValueError, SyntaxError, RecursionError, MemoryError:
        return None
    return value if isinstance(value, list | dict) else None


def _parsed(text: str) -> Any:
    try:
        return DECODER.decode(text)
    except ValueError:
        bare = _QUOTED.sub("", text)
        if len(bare) > _MAX_ITEMS:
            raise
    if not bare.strip("[] \r\n"):  # NumPy sets no commas.
        text = f"[{','.join(_QUOTED.findall(text))}]"
    return _value(ast.parse(text, mode="eval").body, text.encode().splitlines())


def _value(node: Any, lines: list[bytes]) -> Any:
    match node:
        case ast.List() | ast.Tuple():
            return [_value(item, lines) for item in node.elts]
        case ast.Dict() if all(node.keys):
            pairs = zip(node.keys, node.values, strict=True)
            return {str(_value(key, lines)): _value(item, lines) for key, item in pairs}
        case ast.Constant(value=str() | bytes() | None):
            return node.value
    if node.lineno != node.end_lineno:
        raise ValueError("not a literal")
    return lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode()


def printable(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8."""
    return text.encode(errors="backslashreplace").decode()
