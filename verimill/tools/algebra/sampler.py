"""Draws random well-typed terms of a given depth over one view of a figure."""

import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import floor

from verimill.tools.algebra import lexicon
from verimill.tools.algebra import terms as t
from verimill.tools.algebra.grid import Line, View
from verimill.tools.algebra.numbers import precision
from verimill.tools.algebra.terms import Group, Number, Term, Text, require

MAX_MEMBERS = 24
"""A longer series is asked about through a few named members."""
_MAX_NAMED = 6
_RISES = (10, 20, 25, 50, -10, -20, -25, -50)
_SHARES = (20, 25, 30, 40, 60, 75, 80)


def usable_lines(view: View) -> list[Line]:
    return [
        line
        for line in view.lines
        if view.members.alike
        and len(line.cells) > 1
        and (view.transposed or not lexicon.IDENTIFIER.fullmatch(line.name))
    ]


class Sampler:
    """One attempt at a term. Any step may raise `Unsound`; the caller then tries afresh."""

    def __init__(self, view: View, rng: random.Random) -> None:
        self.view, self.rng = view, rng
        lines = usable_lines(view)
        self.line = self.pick(lines)
        labels = list(self.line.cells)
        if not self.line.complete or len(labels) > MAX_MEMBERS or (len(labels) > 4 and rng.random() < 0.12):
            most = min(len(labels) - self.line.complete, _MAX_NAMED)
            named = rng.sample(labels, rng.randint(min(most, 3), most))
            labels = [label for label in labels if label in named]
        self.labels = tuple(labels)
        self.base = t.read(self.line, self.labels)
        self.others = [o for o in lines if o is not self.line and o.cells.keys() >= set(labels)]

    def pick[Option](self, options: Sequence[Option]) -> Option:
        require(options)
        return self.rng.choice(options)

    def weighted[Option](self, *options: tuple[float, Callable[[], Option]]) -> Option:
        """Runs one of the options; a weight of 0 or False rules an option out."""
        weights = [weight for weight, _ in options]
        require(any(weights))
        return self.rng.choices(options, weights)[0][1]()

    def coin(self) -> bool:
        return self.rng.random() < 0.55

    def other(self) -> Group:
        return t.read(self.pick(self.others), self.labels)

    def question(self, depth: int) -> Term:
        group = self.base
        if depth < 2:
            return self.one_step() if depth else self.level(group, 0)
        if self.rng.random() < (0.4 if self.others else 0.2):
            group, depth = self.derived(), depth - 1
        adds, relative = group.quantity.adds, _takes_percentages(group)
        plain = group.op == "read"
        return self.weighted(
            (4 * (depth < 4), lambda: self.summary(group, depth)),
            (1.5 * (depth < 4), lambda: self.member(group, depth)),
            (1.2 * (depth > 1), lambda: t.count(self.filtered(group, depth - 1))),
            (3 * (depth > 1), lambda: self.difference(group, depth)),
            (2 * (depth > 1 and not _signed(group)), lambda: t.ratio(*self.descending(group, depth - 1))),
            (1 * (depth > 1 and relative), lambda: t.percent(*self.descending(group, depth - 1)[::-1])),
            (3 * (depth > 1 and adds and relative), lambda: self.share(group, depth)),
            (1 * (depth > 1 and adds), lambda: t.plus(*self.holdings(group, depth - 1))),
            (2 * (depth == 3 and plain), lambda: self.over_time()),
            (2.5 * (depth > 1), lambda: self.inverse(group, depth)),
            (1 * (depth > 1 and plain), lambda: self.branch(group, depth)),
        )

    def one_step(self) -> Term:
        group = self.base
        adds, relative = group.quantity.adds, _takes_percentages(group)
        return self.weighted(
            (4, lambda: self.summary(group, 1)),
            (3, lambda: self.member(group, 1)),
            (3, lambda: t.difference(*_larger_first(self.levels(group, 0)))),
            (2 * adds, lambda: t.plus(*self.holdings(group, 0))),
            (1, lambda: t.ratio(*self.holdings(group, 0))),
            (0.5 * relative, lambda: t.percent(*self.holdings(group, 0)[::-1])),
            (2.5, lambda: self.inverse(group, 1)),
        )

    def derived(self) -> Group:
        """A new number for every member, at the cost of one operation."""
        view, base = self.view, self.base
        alike = view.across.alike and bool(self.others)
        times = [view.members.times.get(label, 0) for label in self.labels]
        consecutive = len(times) > 3 and all(later - earlier == 1 for earlier, later in pairwise(times))
        relative = _takes_percentages(base)
        return self.weighted(
            (3 * (alike and view.adds_across()), lambda: t.each_total(*self.columns())),
            (1.5 * alike, lambda: t.each_mean(*self.columns())),
            (2 * alike, lambda: t.each_difference(*self.two_columns()[::-1])),
            (
                1.5 * bool(alike and view.across.times and relative),
                lambda: t.each_growth(*self.two_columns()),
            ),
            ((0.4 if alike else 3) * bool(self.others and base.quantity.adds), self.rates),
            (
                2 * (consecutive and self.line.complete and len(times) == len(self.line.cells)),
                lambda: t.steps(base),
            ),
            (1 * relative, self.supposed),
        )

    def columns(self) -> list[Group]:
        lines = [line for line in self.view.lines if line is self.line or line in self.others]
        if len(lines) > _MAX_NAMED or self.rng.random() < 0.25:
            chosen = self.rng.sample(lines, self.rng.randint(2, min(len(lines), 3)))
            lines = [line for line in lines if line in chosen]
        return [t.read(line, self.labels) for line in lines]

    def two_columns(self) -> list[Group]:
        """The earlier first, where they are periods."""
        pair = [self.base, self.other()]
        return sorted(pair, key=lambda group: self.view.across.times.get(group.args[0].name, 0))

    def rates(self) -> Group:
        divisor = self.other()
        require(divisor.quantity.adds and min(self.base.value.values()) > 0)
        require(self.view.across.alike or not _is_money(divisor) or _is_money(self.base))
        return t.each_ratio(self.base, divisor)

    def supposed(self) -> Group:
        label = self.pick(self.labels)
        group = t.suppose(self.base, label, self.pick(_RISES))
        require(precision(group.value.values()) <= precision(self.base.value.values()))
        return group

    def filtered(self, group: Group, depth: int) -> Group:
        """`depth` operations, of which the last is a filter."""
        if depth == 2 and self.coin():
            return t.keep(group, self.pick([t.mean, t.mean, t.median])(group), self.coin())
        group = self.group(group, depth - 1)
        low, high = self.pick(list(pairwise(sorted(set(group.value.values())))))
        return t.keep(group, t.constant(_round_between(low, high), group.quantity), self.coin())

    def group(self, group: Group, depth: int) -> Group:
        if depth == 0:
            return group
        return self.weighted(
            (4 * (depth < 4), lambda: self.filtered(group, depth)),
            (2.5 * (depth == 1), lambda: t.top(group, self.pick([2, 3, 3, 4]), self.coin())),
            (0.7 * (depth == 1), lambda: t.trim(group)),
            (8 * bool(depth > 1 and self.others), lambda: self.restricted(group, depth)),
        )

    def restricted(self, group: Group, depth: int) -> Group:
        """The numbers of `group` for members that were chosen by another line."""
        return t.restrict(group, self.group(self.other(), depth - 1))

    def place(self) -> int:
        return self.pick([1, 1, 1, 1, 2, 2, 3])

    def member(self, group: Group, depth: int) -> Text:
        return t.which(self.group(group, depth - 1), self.place(), self.coin())

    def level(self, group: Group, depth: int) -> Number:
        """A number on the scale of one member's."""
        if depth == 0:
            return t.at(group, self.pick(list(group.value)))
        return self.weighted(
            (3, lambda: t.rank(self.group(group, depth - 1), self.place(), self.coin())),
            (3, lambda: t.mean(self.group(group, depth - 1))),
            (1.2, lambda: t.median(self.group(group, depth - 1))),
            (
                4 * bool(depth > 1 and self.others),
                lambda: t.lookup(group, self.member(self.other(), depth - 1)),
            ),
        )

    def total(self, group: Group, depth: int) -> Number:
        require(depth > 0 and group.quantity.adds)
        return t.total(self.group(group, depth - 1))

    def amount(self, group: Group, depth: int) -> Number:
        return self.weighted(
            (2, lambda: self.level(group, depth)),
            (1.2 * (depth > 0 and group.quantity.adds), lambda: self.total(group, depth)),
        )

    def summary(self, group: Group, depth: int) -> Number:
        return self.weighted(
            (6, lambda: self.amount(group, depth)),
            (1, lambda: t.spread(self.group(group, depth - 1))),
            (
                2 * bool(depth > 1 and group.op.startswith("each") and not self.view.across.alike),
                lambda: t.lookup(self.base, self.member(group, depth - 1)),
            ),
        )

    def levels(self, group: Group, depth: int) -> list[Number]:
        first = self.rng.randint(0, depth)
        return [self.level(group, first), self.level(group, depth - first)]

    def descending(self, group: Group, depth: int) -> list[Number]:
        """Two numbers that are worth comparing, the larger first."""
        first = self.rng.randint(1, max(1, depth - 1))
        second = depth - first
        siblings = bool(self.others) and self.view.across.alike and group.op == "read"
        twin = self.other() if siblings and self.coin() else group
        adds = group.quantity.adds
        pair = self.weighted(
            (4, lambda: self.levels(group, depth)),
            (4 * (depth == 2 and twin is not group), lambda: self.twins(group, twin)),
            (2 * (adds and second > 0), lambda: [self.total(group, first), self.total(group, second)]),
            (1 * (adds and depth > 1), lambda: [self.total(group, depth), self.level(group, 0)]),
        )
        return _larger_first(pair)

    def twins(self, a: Group, b: Group) -> list[Number]:
        aggregate = self.pick([t.mean, t.median, t.spread, *[t.total] * 2 * a.quantity.adds])
        return [aggregate(a), aggregate(b)]

    def difference(self, group: Group, depth: int) -> Number:
        return t.difference(*self.descending(group, depth - 1))

    def share(self, group: Group, depth: int) -> Number:
        require(min(group.value.values()) >= 0)
        part = self.amount(group, depth - 2)
        require(part.op not in ("mean", "median"))
        return t.percent(part, t.total(group))

    def over_time(self) -> Number:
        view = self.view
        move = t.growth if self.coin() and _takes_percentages(self.base) else t.change
        if view.across.times and view.across.alike and self.coin():
            old, new = self.two_columns()
            return move(*self.twins(old, new))
        require(view.members.times)

        def moved(line: Line, labels: list[str]) -> Number:
            return move(
                *(t.cell(line, label) for label in sorted(labels, key=view.members.times.__getitem__))
            )

        labels = self.rng.sample(self.labels, 2)

        if view.across.alike and self.others:
            pair = [moved(self.line, labels), moved(self.pick(self.others), labels)]
        else:
            pair = [moved(self.line, labels), moved(self.line, self.rng.sample(self.labels, 2))]
        return t.difference(*_larger_first(pair))

    def target(self, number: Number) -> Number:
        """A round number somewhat above `number`."""
        step = abs(number.value) * self.pick([1, 2, 3]) / 10
        require(step and (number.quantity.unit != "%" or number.value + 2 * step < 100))
        return t.constant(_round_between(number.value + step / 2, number.value + 2 * step), number.quantity)

    def inverse(self, group: Group, depth: int) -> Number:
        def reach(number: Number) -> Number:
            return t.shortfall(number, self.target(number))

        def join(members: Group) -> Number:
            number = t.newcomer(members, self.target(t.mean(members)))
            require(number.quantity.unit != "%" or number.value < 100)
            return number

        relative = _takes_percentages(group) and group.op in ("read", "each_total")
        plain = group.op == "read"
        return self.weighted(
            (2 * relative, lambda: t.baseline(self.amount(group, depth - 1), self.pick(_RISES))),
            (1 * relative, lambda: t.whole(self.amount(group, depth - 1), self.pick(_SHARES))),
            (1.5 * (plain or relative), lambda: reach(self.amount(group, depth - 1))),
            (
                1.5
                * (plain and self.view.figure.kind != "pie" and (depth == 2 or not self.view.members.times)),
                lambda: join(self.group(group, depth - 1)),
            ),
            (1 * (plain and group.quantity.adds), lambda: t.transfer(*self.holdings(group, depth - 1))),
        )

    def holdings(self, group: Group, depth: int) -> list[Number]:
        """The amounts of two single members, the larger first."""
        pair = self.levels(group, depth)
        require(all(number.op not in ("mean", "median") and number.value >= 0 for number in pair))
        return _larger_first(pair)

    def branch(self, group: Group, depth: int) -> Number:
        spent = self.rng.randint(0, 1)
        tested = self.other() if self.others and self.coin() else group
        left = depth - 1 - spent
        outcomes = [self.level(group, left // 2), self.level(group, left - left // 2)]
        self.rng.shuffle(outcomes)
        return t.branch(*self.levels(tested, spent), *outcomes)


def _larger_first(numbers: list[Number]) -> list[Number]:
    return sorted(numbers, key=lambda number: number.value, reverse=True)


def _takes_percentages(group: Group) -> bool:
    """A percentage of a percentage, a ratio or a signed difference invites misreading."""
    quantity = group.quantity
    return quantity.scales and "%" not in quantity.unit and not _signed(group) and quantity.kind != "ratios"


def _signed(group: Group) -> bool:
    return group.quantity.kind.startswith("gap")


def _is_money(group: Group) -> bool:
    return any(symbol in group.quantity.unit for symbol in lexicon.CURRENCIES + "元")


def _round_between(low: Fraction, high: Fraction) -> Fraction:
    """The roundest number that is well inside the interval."""
    middle, room = (low + high) / 2, (high - low) * 2 / 5
    for power in range(len(str(floor(abs(middle)))), -5, -1):
        for step in (Fraction(10) ** power, Fraction(10) ** power / 2):
            if abs((value := round(middle / step) * step) - middle) <= room:
                return value
    raise t.Unsound
