"""Operations that only users' questions need. Unlike the composer's, they take ties and boundaries as they come."""

import operator
import statistics
from fractions import Fraction

from verimill.tools.algebra.grid import Quantity
from verimill.tools.algebra.terms import Group, Number, Text, alike, growth, operation, require

SIGNS = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le, "==": operator.eq}

Span = tuple[Fraction | None, Fraction | None]
"""An open interval; None is no bound."""


@operation("select")
def pool(*groups: Group) -> Group:
    """The cells of several lines as one group."""
    values = {group.args[0].cells[k].label: v for group in groups for k, v in group.value.items()}
    require(len(values) == sum(len(group.value) for group in groups))
    return Group("pool", groups, values, alike(*groups))


@operation("filter")
def where(group: Group, bound: Number, sign: str) -> Group:
    values = {k: v for k, v in group.value.items() if SIGNS[sign](v, bound.value)}
    return Group("where", (group, bound, sign), values, alike(group, bound))


@operation("select")
def only(group: Group) -> Text:
    require(len(group.value) == 1)
    return Text("only", (group,), next(iter(group.value)), Quantity("label"))


@operation("rank")
def extreme(group: Group, highest: bool) -> Number:
    require(group.value)
    return Number(
        "extreme", (group, highest), (max if highest else min)(group.value.values()), group.quantity
    )


@operation("aggregate")
def midpoint(a: Number, b: Number) -> Number:
    return Number("midpoint", (a, b), (a.value + b.value) / 2, alike(a, b))


@operation("aggregate")
def mode(group: Group) -> Number:
    modes = statistics.multimode(group.value.values())
    require(len(modes) == 1)
    return Number("mode", (group,), modes[0], group.quantity)


@operation("ratio")
def times(a: Number, factor: int) -> Number:
    return Number("times", (a, factor), a.value * factor, a.quantity)


@operation("change")
def fall(old: Number, new: Number) -> Number:
    """A decrease, as a positive percentage."""
    require(new.value < old.value)
    rise = growth(old, new)
    return Number("fall", (old, new), -rise.value, rise.quantity)


@operation("conditional")
def holds(a: Number, b: Number, sign: str, yes: str, no: str) -> Text:
    alike(a, b)
    return Text(
        "holds", (a, b, sign, yes, no), yes if SIGNS[sign](a.value, b.value) else no, Quantity("truth")
    )


@operation("select")
def nearest(a: Number, options: dict[str, Fraction]) -> Text:
    """The option that is close to `a`, and less than half as far from it as any other."""
    best, second, *_ = sorted(options, key=lambda text: abs(options[text] - a.value))
    gap = abs(options[best] - a.value)
    require(2 * gap < abs(options[second] - a.value) and 4 * gap <= abs(a.value))
    return Text("nearest", (a, options), best, Quantity("option"))


@operation("select")
def within(a: Number, options: dict[str, Span]) -> Text:
    """The one option whose range holds `a`. An end of a range could belong to either side."""
    require(all(a.value not in span for span in options.values()))
    fitting = [
        text
        for text, (low, high) in options.items()
        if (low is None or low < a.value) and (high is None or a.value < high)
    ]
    require(len(fitting) == 1)
    return Text("within", (a, options), fitting[0], Quantity("option"))
