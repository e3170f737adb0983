"""Compares two typed values."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from math import gcd

from verimill.tools.answers import algebra, words
from verimill.tools.answers.expressions import Expression, parse, variables
from verimill.tools.answers.notation import tidy
from verimill.tools.answers.units import is_percent, same_unit
from verimill.tools.answers.values import (
    Group,
    Relation,
    Scalar,
    Text,
    Value,
    interval,
    is_bound,
    places,
    rounds_to,
)

FLOAT_DIGITS = 14
MAX_STEPS = 5_000
_ROUNDING = re.compile(r"(?i)\bround|decimal|nearest|significant|保留|精确到")
_NOUNS = words.keywords("colour color bar slice line curve point shape category segment region side angle")
_ASKED_NOUN = re.compile(r"(?i)\b(?:which|what) (?:(?:type|kind) of )?(?!is\b)([a-z]{3,})")
_ORDER = re.compile(
    r"(?i)\border|sequence|respectively|arrange|\b(?:sort|rank)|coordinates|顺序|依次|排列|分别"
)
_RATIO = re.compile(r"(?i)\bratios?\b|\bodds\b|\bscale\b|比")
_INTERVAL = re.compile(r"(?i)\binterval|\bdomain|\brange of|inequalit|范围|区间|解集|[义值]域")


@dataclass
class Comparison:
    """One comparison. With `grading`, the first value is the gold one and rounding is forgiven."""

    question: str = ""
    grading: bool = False
    steps: int = 0

    def equal(self, a: Value, b: Value) -> bool:
        self.steps += 1
        if self.steps > MAX_STEPS:
            return False
        match a, b:
            case Group("forms", forms), _:
                return any(self.equal(form, b) for form in forms)
            case _, Group("forms", forms):
                return any(self.equal(a, form) for form in forms)
            case Group("clock"), Group("clock"):
                return _clocks(a, b)
            case Group("clock") as clock, _ if not self._may_be_ratio(clock):
                return isinstance(b, Relation) and bool(b.name) and self.equal(a, b.right)
            case _, Group("clock") as clock if not self._may_be_ratio(clock, unreduced=self.grading):
                return isinstance(a, Relation) and bool(a.name) and self.equal(a.right, b)
            case Scalar(), Scalar():
                return self._scalars(a, b)
            case Text(), Text():
                return self._texts(a.text, b.text)
            case Relation(), Relation():
                return self._relations(a, b)
            case Relation(name=name), _ if name:
                return self.equal(a.right, b)
            case _, Relation(sign="=") if b.name or (self.grading and _describes(b, self.question)):
                return self.equal(a, b.right)
            case Group(), Group():
                return self._groups(a, b)
            case (Relation(), Group()) | (Group(), Relation()):
                first, second = interval(a) or a, interval(b) or b
                return isinstance(first, Group) and isinstance(second, Group) and self._groups(first, second)
        first_tree, second_tree = _as_expression(a), _as_expression(b)
        if first_tree is None or second_tree is None:
            return (
                isinstance(a, Scalar | Text)
                and isinstance(b, Scalar | Text)
                and self._texts(_written(a), _written(b))
            )
        return algebra.identical(first_tree, second_tree)

    def _may_be_ratio(self, clock: Group, unreduced: bool = False) -> bool:
        """`9:16` may be a ratio. `9:05` and `9:16 pm` are times, and so is `10:30` unless a ratio is asked."""
        match clock.items:
            case Scalar(Fraction() as hour, unit=""), Scalar(Fraction() as minute) if minute >= 10:
                return unreduced or gcd(int(hour), int(minute)) == 1 or bool(_RATIO.search(self.question))
        return False

    def _texts(self, a: str, b: str) -> bool:
        if words.truth(a) is not None or words.truth(b) is not None:
            return words.truth(a) == words.truth(b)
        if re.search(r"[\\^=<≤+∥⊥∩]", a + b):
            return re.sub(r"[ {}]", "", a) == re.sub(r"[ {}]", "", b)
        short, long = sorted((words.keywords(words.with_digits(text)) for text in (a, b)), key=len)
        # "The blue bar" is "blue", and so is "the blue car" where the question is "Which car ...".
        nouns = _NOUNS + words.keywords(" ".join(_ASKED_NOUN.findall(self.question)))
        bare = [long, long[long[0] in nouns :], long[:-1] if long[-1] in nouns else long] if short else []
        return short in bare

    def _scalars(self, a: Scalar, b: Scalar) -> bool:
        if not same_unit(a.unit, b.unit):
            return _as_products(a, b)
        factors = [Fraction(words.SCALES.get(b.scale, 1), words.SCALES.get(a.scale, 1))]
        if not (a.scale and b.scale) and (a.scale or b.scale) in self.question.lower():
            factors.append(Fraction(1))
        if is_percent(a.unit) != is_percent(b.unit):
            factors.append(Fraction(100) if is_percent(a.unit) else Fraction(1, 100))
        if any(self._numbers(a, b, factor) for factor in set(factors)):
            return True
        return _as_products(a, b)

    def _numbers(self, a: Scalar, b: Scalar, factor: Fraction) -> bool:
        """Whether `a` is `b` times the factor."""
        scaled = b.tree * factor if isinstance(b.tree, Fraction) else ("multiply", b.tree, factor)
        if algebra.identical(a.tree, b.tree if factor == 1 else scaled):
            return True
        if not (places(a) or places(b)):
            return False
        x, y = algebra.real(a.tree), algebra.real(scaled)
        if x is None or y is None or x.denominator == y.denominator == 1:
            return False
        if max(_digits(a), _digits(b)) > FLOAT_DIGITS and abs(x - y) * 10**FLOAT_DIGITS < max(abs(x), abs(y)):
            return True
        if not self.grading:
            return False
        if places(a) and (_precise(a) or _ROUNDING.search(self.question)) and rounds_to(y, a):
            return True
        endless = 10**20 % x.denominator != 0 or _digits(a) > FLOAT_DIGITS
        return endless and _precise(b) and rounds_to(x / factor, b)

    def _relations(self, a: Relation, b: Relation) -> bool:
        if a.sign != b.sign:
            return False
        if is_bound(a) or is_bound(b):
            below, above = interval(a), interval(b)
            return below is not None and above is not None and self._groups(below, above)
        if (_same_name(a, b) or self.equal(a.left, b.left)) and self.equal(a.right, b.right):
            return True
        if a.sign in "=≠" and self.equal(a.left, b.right) and self.equal(a.right, b.left):
            return True
        first, second = _difference(a), _difference(b)
        if first is None or second is None:
            return False
        return algebra.same_zeros(first, second) if a.sign in "=≠" else algebra.proportion(first, second) > 0

    def _groups(self, a: Group, b: Group) -> bool:
        kinds = {a.kind, b.kind}
        if kinds <= {"ratio", "clock"} or (self.grading and (a.kind, b.kind) == ("ratio", "to")):
            return _ratios(a, b)
        if kinds <= {"range", "to"}:
            return self._in_order(a.items, b.items)
        if (
            kinds & {"chain", "list"}
            and len(kinds) == 2
            and (first := interval(a))
            and (second := interval(b))
        ):
            return self._groups(first, second)
        if "matrix" in kinds and len(kinds) == 2:
            return kinds <= {"matrix", "()", "[]", "list"} and self._in_order(_vector(a), _vector(b))
        if "or" in kinds and len(kinds) == 2 and (_has_names(a) or _has_names(b)):
            return False
        if kinds <= {"list", "or", "{}"} or kinds == {"union"}:
            if kinds == {"{}"}:
                return self._covers(a, b) and all(any(self.equal(x, y) for x in a.items) for y in b.items)
            # Against `x = 1, y = 2`, a bare list can only be read by position.
            ordered = _has_names(a) != _has_names(b) or (kinds == {"list"} and _ORDER.search(self.question))
            if ordered and not (_has_names(a) and _has_names(b)):
                return self._in_order(a.items, b.items)
            return self._in_any_order(_roots(a), _roots(b))
        if "list" in kinds and kinds <= {"list", "()", "[]"}:
            # Two bare numbers do not say which ends an interval includes.
            needs_ends = (
                len(a.items) == 2 and not (_names(a) or _names(b)) and _INTERVAL.search(self.question)
            )
            return not needs_ends and self._in_order(_by_name(a), _by_name(b))
        # Three or more items cannot be an interval, so their brackets mean nothing.
        alike = len(kinds) == 1 or (kinds == {"()", "[]"} and len(a.items) > 2)
        return alike and self._in_order(a.items, b.items)

    def _covers(self, a: Group, b: Group) -> bool:
        return all(any(self.equal(x, y) for y in b.items) for x in a.items)

    def _in_order(self, a: tuple[Value, ...], b: tuple[Value, ...]) -> bool:
        return len(a) == len(b) and all(map(self.equal, a, b, strict=True))

    def _in_any_order(self, a: tuple[Value, ...], b: tuple[Value, ...]) -> bool:
        left = list(b)
        for item in a if len(a) == len(b) else ():
            partner = next((other for other in left if self.equal(item, other)), None)
            if partner is None:
                return False
            left.remove(partner)
        return not left and len(a) == len(b)


def _digits(number: Scalar) -> int:
    """The significant digits of a decimal; 0 for any other number."""
    return len(re.sub(r"\D", "", number.written).lstrip("0")) if places(number) else 0


def _precise(number: Scalar) -> bool:
    return places(number) >= 2 and _digits(number) >= 3


def _as_products(a: Scalar, b: Scalar) -> bool:
    """The letters in `2m` or `2mg` may be variables after all."""
    if not re.fullmatch("[a-zA-Z ]{1,5}", a.unit + b.unit) or a.scale or b.scale:
        return False
    first, second = parse(a.written + a.unit), parse(b.written + b.unit)
    return first is not None and second is not None and algebra.identical(first, second)


def _written(value: Scalar | Text) -> str:
    return value.text if isinstance(value, Text) else f"{value.written} {value.scale} {value.unit}".strip()


def _as_expression(value: Value) -> Expression | None:
    """A ratio of two as a fraction, and a few letters as a product."""
    match value:
        case Scalar(tree, unit="", scale=""):
            return tree
        case Text(text) if re.fullmatch("[a-zA-Z]{2,3}", text):
            return parse(text)
        case Group("ratio" | "clock", (Scalar(above), Scalar(below))):
            return ("multiply", above, ("power", below, Fraction(-1)))
    return None


def _describes(relation: Relation, question: str) -> bool:
    """Whether the left side only says what was asked for, as in `m + n = 5` or `sin A = 1/2`."""
    left = relation.left
    written = left.written if isinstance(left, Scalar) else left.text if isinstance(left, Text) else "0"
    # `|x| = 5` is still to be solved, unless the question asks for `|x|`.
    if isinstance(left, Scalar) and variables(left.tree) == {"x"} and not re.search("sin|cos|tan", written):
        return written.replace(" ", "") in tidy(question).replace(" ", "") and not re.search(r"\d", written)
    right = relation.right
    constant = not isinstance(right, Scalar) or not variables(right.tree)
    return constant and not re.search(
        r"\d", re.sub(r"(?:_\{?|∠|\\angle |(?:sin|cos|tan) ?\(?)\d+", "", written)
    )


def _same_name(a: Relation, b: Relation) -> bool:
    """`x` and `y` name different things; `y` and `f(x)`, or `S` and `area`, may name the same."""
    if not (a.name and b.name):
        return False
    symbols = [re.fullmatch(r"[^\W\d](?:_\w+)?|[A-Z]{2,3}", name) is not None for name in (a.name, b.name)]
    if all(symbols) or (not any(symbols) and a.name.isalpha() and b.name.isalpha()):
        return a.name in (b.name, b.name[::-1]) or (len(a.name) > 3 and a.name.lower() == b.name.lower())
    return True


def _difference(relation: Relation) -> Expression | None:
    sides = [
        parse(side.written + side.unit) if isinstance(side, Scalar) else _as_expression(side)
        for side in (relation.left, relation.right)
    ]
    return None if None in sides else ("add", sides[0], ("negate", sides[1]))


def _names(group: Group) -> list[str]:
    return [item.name for item in group.items if isinstance(item, Relation) and item.name]


def _has_names(group: Group) -> bool:
    """Whether the items belong to different unknowns; `x_1` and `x_2` are roots of one."""
    return len({re.sub(r"_?\d$", "", name) for name in _names(group)}) > 1


def _roots(group: Group) -> tuple[Value, ...]:
    """The items, without the numbering of `x_1 = 2, x_2 = 3`."""
    return (
        tuple(
            replace(x, name=x.name[0])
            if isinstance(x, Relation) and re.fullmatch(r"[a-z]_?[12]", x.name)
            else x
            for x in group.items
        )
        if len(group.items) == 2
        else group.items
    )


def _by_name(group: Group) -> tuple[Value, ...]:
    names = _names(group)
    if len(names) == len(group.items) and set(names) <= set("xyz"):
        return tuple(group.items[names.index(name)] for name in sorted(names)) if _has_names(group) else ()
    return group.items


def _vector(group: Group) -> tuple[Value, ...]:
    if group.kind != "matrix":
        return group.items
    rows = [row.items for row in group.items if isinstance(row, Group)]
    is_vector = len(rows) == 1 or all(len(row) == 1 for row in rows)
    return tuple(cell for row in rows for cell in row) if is_vector else ()


def _clocks(a: Group, b: Group) -> bool:
    """With "pm" on one side only, `3:00 pm` is both `15:00` and `3:00`."""
    match a.items[0], b.items[0]:
        case Scalar(Fraction() as x, unit=first), Scalar(Fraction() as y, unit=second):
            unmarked = y if first else x
            either = bool(first) != bool(second) and 1 <= unmarked <= 12 and (x - y) % 12 == 0
            return a.items[1] == b.items[1] and (x == y or either)
    return False


def _ratios(a: Group, b: Group) -> bool:
    first, second = ([item.tree for item in group.items if isinstance(item, Scalar)] for group in (a, b))
    if len(first) != len(second) or (first[0] == 0) != (second[0] == 0):
        return False
    pairs = zip(first, second, strict=True)
    return all(algebra.identical(("multiply", x, second[0]), ("multiply", y, first[0])) for x, y in pairs)
