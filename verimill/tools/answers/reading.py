"""Reads a short answer as a typed value."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from verimill.tools.answers import algebra, words
from verimill.tools.answers.expressions import FUNCTIONS, GREEK, parse, spell, variables
from verimill.tools.answers.notation import CJK, MAX_LENGTH, SIGNS, closing, rewrite, rules, split, tidy, trim
from verimill.tools.answers.units import same_unit, split_scale, split_unit
from verimill.tools.answers.values import (
    REALS,
    Group,
    Relation,
    Scalar,
    Text,
    Value,
    interval,
    places,
    rounds_to,
)

MAX_ITEMS = 64
MAX_NESTING = 6


_GROUPED = re.compile(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)|^-?[1-9]\d{0,2}(?: \d{3})+$")
_ABOUT = re.compile(
    r"(?i)^(?:(?:so|thus|hence|therefore|then),? )?"
    r"(?:(?:approximately|approx\.?|about|around|roughly|exactly|only) |大?约为?|所以,?|因此,?)?"
)
_BOUNDS = rules(
    (r"^(?:(?i:less|fewer|smaller|lower) than |[小少低]于)(?=[-$]?\d)", "<"),
    (r"^(?:(?i:more|greater|larger|higher) than |[大多高]于)(?=[-$]?\d)", ">"),
    (r"^(?:(?i:at most|no more than) |至多|不超过)(?=[-$]?\d)", "≤"),
    (r"^(?:(?i:at least|no less than) |至少)(?=[-$]?\d)", "≥"),
)
_NAME = re.compile(
    rf"(?:m? ?(?:∠|\\angle|△|\\triangle) ?\w+|\\?[^\W\d][\w ]*|\\[a-z]+ ?\{{[\w ]+\}})"
    rf"(?:(?<=_)\{{[^=]*\}}|(?<=_)[△{CJK}]\w+|△\w+)?(?:'*|\^\{{-1\}})(?: ?\([^()=]*\))?"
)
_MATRIX = re.compile(
    r"(?P<factor>[^=&,]*?)[(\[]? ?\\begin\{(?P<kind>[pbB]?matrix|smallmatrix|array|cases)\}(?:\{[lcr| ]+\})?"
    r"(?P<rows>(?:(?!\\begin).)*)\\end\{(?P=kind)\} ?[)\]]?"
)
_CLOCK = re.compile(
    r"(?i)([01]?\d|2[0-4])(?::([0-5]\d)(?::00)?|(?= ?[ap]\.?m| o'clock)) ?(?:([ap])\.?m|o'clock)?"
)
_RANGE = re.compile(
    r"(?i)(?:from )?(\d+(?:\.\d+)?)(%?) ?(-|to|~|至|到) ?(\d+(?:\.\d+)?)(%| [a-z]{2,}|[年岁])?"
)
# Dates, and codes such as Q3 or H2O, only look like arithmetic.
_CODE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|(?=.*\d)(?:[A-Z][a-z]?\d*)+|[a-z]\d+")


@lru_cache(maxsize=4096)
def _read_bounded(text: str) -> Value:
    if re.fullmatch(r"-?\d+(?:\.\d+)?", text):
        return Scalar(Fraction(text), text)
    return _read(re.sub(r"\\([{}])", r"\1", tidy(text)), 0)


def read(text: str) -> Value:
    """The value of a short answer. Whatever is not wholly mathematics is `Text`."""
    return _read_bounded(text) if len(text) <= MAX_LENGTH else Text("")


def _read(text: str, depth: int) -> Value:
    text = _ABOUT.sub("", trim(text))
    text = re.sub(r"^(?:\\langle|⟨|<)([^<>]*,[^<>]*)(?:\\rangle|⟩|>)$", r"(\1)", text)
    if depth > MAX_NESTING or not text or text in SIGNS:
        return Text(text)
    # Inside brackets, `(1,200)` is a pair.
    if not re.search(r"[(\[{][^()\[\]{}]*\d,\d", text) or re.search(r"\d, |\\frac|\\sqrt", text):
        text = _GROUPED.sub(lambda m: re.sub("[, ]", "", m[0]), text)
    for reader in (_special, _compound, _matrix, _several, _relation, _bracketed, _ratio, _remarked, _scalar):
        if (value := reader(text, depth + 1)) is not None:
            return value
    return Text(text)


def _group(kind: str, parts: list[str], depth: int) -> Group | None:
    return Group(kind, tuple(_read(part, depth) for part in parts)) if len(parts) <= MAX_ITEMS else None


def _special(text: str, depth: int) -> Value | None:
    if re.fullmatch(r"(?i)\\emptyset|\\varnothing|∅|\{ ?\}|(?:the )?empty set|空集", text):
        return Group("{}", ())
    if re.fullmatch(r"(?i)\\mathbb ?\{?R\}?|all real numbers|全体实数", text):
        return REALS
    if found := re.fullmatch(r"\\mathbb ?\{?([NZQC])\}?", text):
        return Scalar(found[1], found[1])
    if found := _CLOCK.fullmatch(text):
        hour, half = int(found[1]), (found[3] or "").lower()
        hour = hour % 12 + 12 * (half == "p") if half else hour
        return Group("clock", (Scalar(Fraction(hour), unit=half), Scalar(Fraction(found[2] or 0))))
    if (found := _RANGE.fullmatch(text)) and (found[3] != "-" or _is_span(found[1], found[4])):
        return _group("range" if found[3] == "-" else "to", [found[1], found[4] + (found[5] or "")], depth)
    if found := re.fullmatch(r"(?:\\triangle|△|\\angle|∠) ?([A-Z]{3})|\\overline ?\{([A-Z]{2})\}", text):
        return Text(found[1] or found[2])
    if _CODE.fullmatch(code := re.sub(r"(?<=[A-Z])_\{?(\d+)\}?(?=[A-Z])", r"\1", text)):
        return Text(code)
    if (rank := words.rank(text)) is not None:
        return Scalar(Fraction(rank))
    if (digits := words.with_digits(text)) != text and not isinstance(value := _read(digits, depth), Text):
        return value
    return None


def _is_span(first: str, second: str) -> bool:
    """`10-20` and `2019-20` are spans; `20-10` is a difference."""
    return (
        Fraction(first) < Fraction(second)
        or re.fullmatch(r"(?:19|20)\d\d-\d\d", f"{first}-{second}") is not None
    )


def _compound(text: str, depth: int) -> Value | None:
    """A quantity in two units, such as "2 hours 30 minutes"."""
    found = re.fullmatch(r"(\d+ ?[^\W\d]+|\d+°) ?(?:and )?(\d+ ?[^\W\d]+)", re.sub("'$", " arcmin", text))
    parts = [_scalar(part, depth) for part in found.groups()] if found else []
    quantities = tuple(part for part in parts if part and part.unit and not part.scale)
    is_compound = len(quantities) == 2 and not same_unit(quantities[0].unit, quantities[1].unit)
    return Group("compound", quantities) if is_compound else None


def _matrix(text: str, depth: int) -> Value | None:
    if found := _MATRIX.fullmatch(text):
        lines = [line for line in found["rows"].split("\\\\") if line.strip()]
        if found["kind"] == "cases" or found["factor"].strip() == "{":
            return _group("list", lines, depth)
        factor = found["factor"].strip()
        rows = [[f"{factor}({x})" if factor else x for x in line.split("&")] for line in lines]
    elif text[0] in "[(" and closing(text, 0) == len(text) - 1:
        lines = split(text[1:-1], ";")
        if len(lines) == 1:
            if not re.fullmatch(r"\[(?: ?\[[^\[\]]*\] ?,?)+\]", text):
                return None
            lines = re.findall(r"\[([^\[\]]*)\]", text)
        rows = [split(line, "," if "," in line else " ") for line in lines]
    else:
        return None
    if sum(map(len, rows)) > MAX_ITEMS:
        return None
    return Group("matrix", tuple(Group("[]", tuple(_read(x, depth) for x in row)) for row in rows))


def _several(text: str, depth: int) -> Value | None:
    alternatives = split(text, r",? (?i:or) |,?或者?")
    parts = [part for x in alternatives for part in split(x, r",? and |[,;]|(?<=[\d)])[和且]")]
    if len(parts) == 1:
        if len(parts := split(text, r"\\cup|∪|(?<=[)\]]) ?U ?(?=[(\[])")) > 1:
            return _group("union", parts, depth)
        signed = re.split(r"\\pm(?![a-z])|±|\+/-", text)
        return _group("list", [sign.join(signed) for sign in "+-"], depth) if len(signed) == 2 else None
    group = _group("or" if len(alternatives) > 1 else "list", parts, depth)
    if group is None or any(isinstance(item, Text) and item.text.count(" ") > 2 for item in group.items):
        return Text(text)
    items = group.items
    if group.kind == "or" and len(items) == 2 and _restates(*items):
        return Group("forms", items)
    if all(map(interval, items)) and any(isinstance(item, Relation) for item in items) and group.kind == "or":
        return Group("union", items)
    return group


def _restates(first: Value, second: Value) -> bool:
    """Whether two values are one quantity written in two ways."""
    first = first.right if isinstance(first, Relation) and first.name else first
    if not (isinstance(first, Scalar) and isinstance(second, Scalar)):
        return False
    if algebra.identical(first.tree, second.tree):
        return same_unit(first.unit, second.unit)
    x, y = algebra.real(first.tree), algebra.real(second.tree)
    if x is None or y is None:
        return False
    if "%" in (first.unit, second.unit) and first.unit != second.unit:
        x, y = (x * 100, y) if second.unit == "%" else (x / 100, y)
    elif first.unit[:3] in ("°", "deg") and "π" in spell(second.written):
        return algebra.identical(("multiply", first.tree, "π", Fraction(1, 180)), second.tree)
    exact = not re.fullmatch(r"-?[\d.]+", first.written) or first.unit != second.unit
    return x == y or (exact and "." in second.written and rounds_to(x, second))


def _relation(text: str, depth: int) -> Value | None:
    if found := re.fullmatch(r"\\?\w+ ?(?:\\in(?![a-z])|∈)(.+)", text):
        return _read(found[1], depth)
    parts = split(rewrite(text, _BOUNDS), r"([=≈<>≤≥≠])")
    sides, signs = parts[::2], "".join(parts[1::2])
    if not signs or len(sides) > MAX_ITEMS:
        return None
    if set(signs) <= set("=≈"):
        return _equation(sides, signs, depth)
    if set(signs) <= set(">≥"):
        sides, signs = sides[::-1], signs[::-1].translate(str.maketrans(">≥", "<≤"))
    values = [_scalar(side, depth, words_too=True) or Text(side) for side in sides]
    links = tuple(Relation(a, sign, b) for a, sign, b in zip(values, signs, values[1:], strict=False))
    return links[0] if len(links) == 1 else Group("chain", links)


def _equation(sides: list[str], signs: str, depth: int) -> Value | None:
    if len(sides) == 2 and re.fullmatch("[a-zA-Z]", sides[1]) and not _NAME.fullmatch(sides[0]):
        sides = sides[::-1]
    result = _read(sides[-1], depth)
    if isinstance(result, Text) and " " in result.text:
        return None
    before = _read(sides[-2], depth)
    if isinstance(before, Scalar) and isinstance(result, Scalar):
        x = algebra.real(before.tree)
        # `1/2 ≈ 1` would be two guesses, so a whole number stands beside a value only if it is close.
        if x is not None and (places(result) or (signs[-1] == "≈" and abs(x) >= 10)) and rounds_to(x, result):
            result = Group("forms", (replace(before, unit=result.unit), result))
    left = _scalar(sides[0], depth, words_too=True) or Text(sides[0])
    is_arithmetic = isinstance(left, Scalar) and not variables(left.tree) and sides[0] not in ("e", "i")
    if is_arithmetic and not (isinstance(result, Scalar) and variables(result.tree)):
        return result
    named = _NAME.fullmatch(sides[0]) and not re.match(rf"\\?(?:{FUNCTIONS}|sqrt)\b|[a-z]{{2}}$", sides[0])
    derivative = re.fullmatch(r"\\frac\{ ?d ?\w\}\{ ?d ?\w\}|d\w/d\w", sides[0])
    return Relation(left, "=", result, re.sub(r"[\\{} ]", "", spell(sides[0])) if named or derivative else "")


def _bracketed(text: str, depth: int) -> Value | None:
    text = re.sub(r"^[A-Z](?=\(.*,)(?!(?<=C)\(\d+, ?\d+\)$)", "", text)
    if closing(text, 0) != len(text) - 1:
        return None
    kind, inside = text[0] + text[-1], text[1:-1]
    if kind == "{}" and (
        found := re.fullmatch(r" ?[a-z] ?(?:(?:\\in|∈)([^|:]*?))?(?:\||:|\\mid)(.+)", inside)
    ):
        members, among = _read(found[2], depth), _read(found[1] or "R", depth)
        return members if among in (REALS, Scalar("R", "R")) else Group("among", (among, members))
    parts = split(inside, ",")
    if len(parts) > 1:
        return _group(kind, parts, depth)
    return _read(inside, depth) if kind in ("()", "[]", "{}") else None


def _ratio(text: str, depth: int) -> Value | None:
    parts = split(text, ":")
    group = _group("ratio", parts, depth) if len(parts) > 1 else None
    return group if group and all(isinstance(item, Scalar) for item in group.items) else None


def _scalar(text: str, depth: int, words_too: bool = False) -> Scalar | None:
    """A number with its unit, or an expression. Bare letters are a word, unless `words_too`."""
    if re.fullmatch(r"[^\W\d_π]{2,}(?:[ '-]+[^\W\d_]{2,})*|.*[a-z]{2} \w+|[A-Z][a-z]+ ?\d+", text):
        mathematical = (
            rf"(?i:{GREEK}|inf|infinity|oo)|.*(?:\\|\b(?:{FUNCTIONS}|{GREEK}|sqrt)(?:\b|[xyt]\b)).*"
        )
        if not words_too and not re.fullmatch(mathematical, text) and not re.match(r"[-+$€£¥]?\d", text):
            return None
    head, unit = split_unit(text)
    if unit and not (unit == "°" and re.search(FUNCTIONS, head)):
        # In `30° + 15°` every term carries the unit.
        tree = parse(head.replace(unit, "") if unit in "°%" else head)
        if tree is not None and (not variables(tree) or (len(unit) > 1 and text[len(head) :][:1] == " ")):
            scale, unit = split_scale(unit)
            return None if split_scale(unit)[0] else Scalar(tree, head.strip(), unit, scale)
    tree = parse(text)
    return None if tree is None else Scalar(tree, text)


def _remarked(text: str, depth: int) -> Value | None:
    """A value with a remark in brackets: its unit, its size, or the same value again."""
    found = re.fullmatch(r"(.+?)( ?)\((?:or |i\.e\.,? |即)?([^()]+)\)", text)
    if not found or (not found[2] and found[3].isascii()):
        return None
    first, second = _read(found[1], depth), _read(found[3], depth)
    if _restates(first, second):
        return Group("forms", (first, second))
    # `3 (4)` offers two numbers; it is not their product.
    if re.search(r"(?i)\b(?:or|not|maybe|wrong|incorrect)\b|[或不]|^[\d.]+ \([\d.]+\)", text):
        return Text(text)
    if re.fullmatch(words.ALTERING, found[3].strip()):
        return Text(text)
    if isinstance(first, Text):
        return first if re.fullmatch(r"\D{3,}", found[1]) and re.match(r"[$\d]", found[3]) else None
    is_remark = isinstance(second, Text) and re.fullmatch(r"\D+|.*(?:round|decimal|d\.p).*", second.text)
    if (
        is_remark
        and isinstance(measured := _scalar(f"{found[1]} {found[3]}", depth), Scalar)
        and measured.unit
    ):
        return measured
    return first if is_remark else None
