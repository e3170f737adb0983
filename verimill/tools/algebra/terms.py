"""The algebra. Each operation builds a typed term with its exact value, or refuses a disputable one."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from verimill.tools.algebra.grid import Fact, Line, Quantity

POINTS = "percentage points"


class Unsound(Exception):
    """The expression has no single indisputable value, or is not worth asking."""


def require(condition: object) -> None:
    if not condition:
        raise Unsound


@dataclass(frozen=True, eq=False)
class Term:
    op: str
    args: tuple[Any, ...]
    value: Any
    quantity: Quantity


class Number(Term):
    value: Fraction


class Group(Term):
    """A number for each of several members."""

    value: dict[str, Fraction]


class Text(Term):
    """A member's label, or Yes or No."""

    value: str


BUILDERS: dict[str, Callable[..., Term]] = {}
FAMILIES: dict[str, str] = {}
"""Each operation's family. Reading a number or naming a constant is no operation, and has none."""


def operation[Build: Callable[..., Term]](family: str = "") -> Callable[[Build], Build]:
    def register(build: Build) -> Build:
        BUILDERS[build.__name__] = build
        FAMILIES[build.__name__] = family
        return build

    return register


def walk(term: Term) -> list[Term]:
    """The distinct subterms, each after those that it needs."""

    def visit(term: Term) -> Iterator[Term]:
        for arg in term.args:
            if isinstance(arg, Term):
                yield from visit(arg)
        yield term

    return list(dict.fromkeys(visit(term)))


def operations(term: Term) -> list[Term]:
    return [part for part in walk(term) if FAMILIES[part.op]]


def source(term: Term) -> Term:
    """The reading or derivation whose numbers a selection holds, or chooses by."""
    while term.op in ("keep", "where", "top", "trim", "restrict", "suppose", "which"):
        term = term.args[0]
    return term


def inputs(term: Term) -> dict[Line, dict[str, Fact]]:
    """The cells that `term` reads, by line and in printed order."""
    used: dict[Line, set[str]] = {}
    for part in walk(term):
        if part.op in ("read", "cell"):
            line, labels = part.args
            used.setdefault(line, set()).update([labels] if part.op == "cell" else labels)
    return {line: {k: fact for k, fact in line.cells.items() if k in used[line]} for line in used}


def _gap(quantity: Quantity) -> Quantity:
    unit = POINTS if "%" in quantity.unit else quantity.unit
    return Quantity(f"gap:{quantity.kind}", unit, quantity.adds, scales=True)


def alike(*terms: Term) -> Quantity:
    require(len({(term.quantity.kind, term.quantity.unit) for term in terms}) == 1)
    return terms[0].quantity


def _ranked(group: Group, highest: bool) -> list[str]:
    return sorted(group.value, key=group.value.__getitem__, reverse=highest)


def _narrowed(op: str, args: tuple[Any, ...], labels: list[str]) -> Group:
    group = args[0]
    return Group(op, args, {k: v for k, v in group.value.items() if k in labels}, group.quantity)


@operation()
def read(line: Line, labels: tuple[str, ...]) -> Group:
    require(len(labels) > 1 and all(label in line.cells for label in labels))
    return Group("read", (line, labels), {k: Fraction(line.cells[k].value) for k in labels}, line.quantity)


@operation()
def cell(line: Line, label: str) -> Number:
    require(label in line.cells)
    return Number("cell", (line, label), Fraction(line.cells[label].value), line.quantity)


@operation()
def at(group: Group, label: str) -> Number:
    require(label in group.value)
    if group.op == "read":
        return cell(group.args[0], label)
    return Number("at", (group, label), group.value[label], group.quantity)


@operation()
def constant(value: Fraction, quantity: Quantity) -> Number:
    return Number("constant", (value, quantity), value, quantity)


@operation("select")
def lookup(group: Group, member: Text) -> Number:
    require(member.value in group.value)
    return Number("lookup", (group, member), group.value[member.value], group.quantity)


@operation("select")
def restrict(group: Group, members: Group) -> Group:
    require(members.value.keys() <= group.value.keys())
    return _narrowed("restrict", (group, members), list(members.value))


@operation("filter")
def keep(group: Group, bound: Number, above: bool) -> Group:
    require(bound.value not in group.value.values())
    alike(group, bound)
    return _narrowed(
        "keep", (group, bound, above), [k for k, v in group.value.items() if (v > bound.value) == above]
    )


@operation("rank")
def top(group: Group, size: int, highest: bool) -> Group:
    ranked = _ranked(group, highest)
    require(size < len(ranked) and group.value[ranked[size - 1]] != group.value[ranked[size]])
    return _narrowed("top", (group, size, highest), ranked[:size])


@operation("rank")
def trim(group: Group) -> Group:
    ends = {which(group, 1, highest).value for highest in (True, False)}
    return _narrowed("trim", (group,), [label for label in group.value if label not in ends])


@operation("rank")
def which(group: Group, place: int, highest: bool) -> Text:
    ranked = _ranked(group, highest)
    # A tie further up would make "third highest" disputable too.
    leading = [group.value[label] for label in ranked[: place + 1]]
    require(place < len(ranked) and len(set(leading)) == len(leading))
    return Text("which", (group, place, highest), ranked[place - 1], Quantity("label"))


@operation("rank")
def rank(group: Group, place: int, highest: bool) -> Number:
    value = group.value[which(group, place, highest).value]
    return Number("rank", (group, place, highest), value, group.quantity)


def _aggregate(op: str, group: Group, compute: Callable[[list[Fraction]], Any]) -> Number:
    require(group.value)
    return Number(op, (group,), compute(list(group.value.values())), group.quantity)


@operation("aggregate")
def total(group: Group) -> Number:
    return _aggregate("total", group, sum)


@operation("aggregate")
def mean(group: Group) -> Number:
    return _aggregate("mean", group, lambda values: sum(values) / len(values))


@operation("aggregate")
def median(group: Group) -> Number:
    return _aggregate("median", group, statistics.median)


@operation("aggregate")
def spread(group: Group) -> Number:
    number = _aggregate("spread", group, lambda values: max(values) - min(values))
    return replace(number, quantity=_gap(group.quantity))


@operation("aggregate")
def count(group: Group) -> Number:
    return Number("count", (group,), Fraction(len(group.value)), Quantity("count"))


@operation("aggregate")
def plus(a: Number, b: Number) -> Number:
    return Number("plus", (a, b), a.value + b.value, alike(a, b))


def _each(op: str, groups: tuple[Group, ...], compute: Callable[..., Any], quantity: Quantity) -> Group:
    require(len(groups) > 1 and all(group.value.keys() == groups[0].value.keys() for group in groups))
    values = {label: compute(*(group.value[label] for group in groups)) for label in groups[0].value}
    return Group(op, groups, values, quantity)


@operation("aggregate")
def each_total(*groups: Group) -> Group:
    return _each("each_total", groups, lambda *row: sum(row), replace(alike(*groups), kind="totals"))


@operation("aggregate")
def each_mean(*groups: Group) -> Group:
    quantity = replace(alike(*groups), kind="means", adds=False)
    return _each("each_mean", groups, lambda *row: sum(row) / len(row), quantity)


@operation("change")
def each_difference(a: Group, b: Group) -> Group:
    return _each("each_difference", (a, b), lambda x, y: x - y, _gap(alike(a, b)))


@operation("change")
def each_growth(old: Group, new: Group) -> Group:
    require(alike(old, new).scales and min(old.value.values()) > 0)
    return _each("each_growth", (old, new), lambda x, y: (y - x) / x * 100, Quantity("growth", "%"))


@operation("ratio")
def each_ratio(a: Group, b: Group) -> Group:
    over, under = a.quantity.unit, b.quantity.unit
    require(a.quantity.scales and b.quantity.scales and min(b.value.values()) > 0 and (over or not under))
    unit = "" if over == under else f"{over}/{under}" if under else over
    return _each("each_ratio", (a, b), lambda x, y: x / y, Quantity("ratios", unit, scales=True))


@operation("change")
def steps(group: Group) -> Group:
    """Each period's change from the one before it."""
    values = {new: group.value[new] - group.value[old] for old, new in pairwise(group.value)}
    return Group("steps", (group,), values, _gap(group.quantity))


@operation("change")
def difference(a: Number, b: Number) -> Number:
    """How far `a` is above `b`."""
    require(a.value >= b.value)
    return Number("difference", (a, b), a.value - b.value, _gap(alike(a, b)))


@operation("change")
def change(old: Number, new: Number) -> Number:
    return Number("change", (old, new), new.value - old.value, _gap(alike(old, new)))


@operation("change")
def growth(old: Number, new: Number) -> Number:
    require(alike(old, new).scales and old.value > 0 and new.value >= 0)
    return Number("growth", (old, new), (new.value - old.value) / old.value * 100, Quantity("growth", "%"))


@operation("ratio")
def ratio(a: Number, b: Number) -> Number:
    require(alike(a, b).scales and a.value >= 0 and b.value > 0)
    return Number("ratio", (a, b), a.value / b.value, Quantity("ratio"))


@operation("ratio")
def percent(a: Number, b: Number) -> Number:
    return Number("percent", (a, b), ratio(a, b).value * 100, Quantity("share", "%"))


@operation("inverse")
def newcomer(group: Group, target: Number) -> Number:
    """The one further value that would bring the mean to `target`."""
    value = target.value * (len(group.value) + 1) - total(group).value
    return Number("newcomer", (group, target), value, alike(group, target))


@operation("inverse")
def shortfall(a: Number, target: Number) -> Number:
    return Number("shortfall", (a, target), difference(target, a).value, _gap(a.quantity))


@operation("inverse")
def baseline(a: Number, rise: int) -> Number:
    """The number that gives `a` after a rise, or if negative a fall, of so many per cent."""
    require(a.quantity.scales and a.value > 0)
    return Number("baseline", (a, rise), a.value * 100 / (100 + rise), a.quantity)


@operation("inverse")
def whole(a: Number, share: int) -> Number:
    require(a.quantity.scales and a.value > 0)
    return Number("whole", (a, share), a.value * 100 / share, a.quantity)


@operation("inverse")
def transfer(a: Number, b: Number) -> Number:
    """What must move from `a` to `b` to make them equal."""
    gap = difference(a, b)
    return Number("transfer", (a, b), gap.value / 2, gap.quantity)


@operation("conditional")
def suppose(group: Group, label: str, rise: int) -> Group:
    require(group.quantity.scales and group.value[label] > 0)
    values = group.value | {label: group.value[label] * (100 + rise) / 100}
    return Group("suppose", (group, label, rise), values, group.quantity)


@operation("conditional")
def exceeds(a: Number, b: Number) -> Text:
    require(a.value != b.value)
    alike(a, b)
    return Text("exceeds", (a, b), "Yes" if a.value > b.value else "No", Quantity("truth"))


@operation("conditional")
def branch(a: Number, b: Number, then: Number, otherwise: Number) -> Number:
    require(then.value != otherwise.value)
    taken = then if exceeds(a, b).value == "Yes" else otherwise
    return Number("branch", (a, b, then, otherwise), taken.value, alike(then, otherwise))
