"""The types of value that an answer can have."""

import re
from dataclasses import dataclass
from fractions import Fraction

from verimill.tools.answers.expressions import Expression, variables


@dataclass(frozen=True)
class Scalar:
    """A number or an expression. `written` is its text without the unit; `scale` is a word like "million"."""

    tree: Expression
    written: str = ""
    unit: str = ""
    scale: str = ""


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Relation:
    """`left` is `=`, `<`, `≤` or `≠` to `right`. In `x = 5`, and in `area = 5`, the left side is a `name`."""

    left: Value
    sign: str
    right: Value
    name: str = ""


@dataclass(frozen=True)
class Group:
    """Several values. `kind` is their brackets, or one of these words.

    list: no brackets. or: alternatives. union: intervals. chain: inequalities in a row. matrix: rows.
    ratio, clock: parts between colons. compound: `2 h 30 min`. range: `10-20`. to: `10 to 20`.
    forms: one value written twice, as in `1/3 ≈ 0.33`. among: a set, and a condition on its members.
    """

    kind: str
    items: tuple[Value, ...]


Value = Scalar | Text | Relation | Group

_INFINITY, _MINUS_INFINITY = Scalar("∞"), Scalar(("negate", "∞"))
BLANK = Text("")
"""The side that a bare bound, such as `< 30%`, leaves out."""
REALS = Group("()", (_MINUS_INFINITY, _INFINITY))


def places(number: Scalar) -> int:
    """How many decimal places the number was written with."""
    found = re.fullmatch(r"[-+]?\d*\.(\d+)", number.written)
    return len(found[1]) if found else 0


def rounds_to(exact: Fraction, number: Scalar) -> bool:
    return isinstance(number.tree, Fraction) and abs(exact - number.tree) * 2 * 10 ** places(number) <= 1


def is_bound(value: Value) -> bool:
    """Whether it is an inequality about nothing named, such as `≥ 5`."""
    return isinstance(value, Relation) and (value.left == BLANK) != (value.right == BLANK)


def interval(value: Value) -> Group | None:
    """The interval, or union of two, that a value such as `(1, 2]`, `1 < x ≤ 2` or `x ≠ 0` stands for."""
    match value:
        case Group("()" | "[]" | "(]" | "[)", (_, _)):
            return value
        case Group("chain" | "list", (Relation() as first, Relation() as second)):
            below, above = (first, second) if _is_unknown(first.right) else (second, first)
            if (
                below.right == above.left
                and _is_unknown(above.left)
                and {below.sign, above.sign} <= set("<≤")
            ):
                return Group("(["[below.sign == "≤"] + ")]"[above.sign == "≤"], (below.left, above.right))
        case Relation(left, "<" | "≤" as sign, right) if _is_unknown(left) and _is_constant(right):
            return Group("(" + ")]"[sign == "≤"], (_MINUS_INFINITY, right))
        case Relation(left, "<" | "≤" as sign, right) if _is_constant(left) and _is_unknown(right):
            return Group("(["[sign == "≤"] + ")", (left, _INFINITY))
        case Relation(left, "≠", right) if _is_unknown(left) and _is_constant(right):
            return Group("union", (Group("()", (_MINUS_INFINITY, right)), Group("()", (right, _INFINITY))))
    return None


def _is_unknown(value: Value) -> bool:
    is_letter = isinstance(value, Scalar) and isinstance(value.tree, str) and not _is_constant(value)
    return is_letter or value == BLANK


def _is_constant(value: Value) -> bool:
    return isinstance(value, Scalar) and not variables(value.tree)
