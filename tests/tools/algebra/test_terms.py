from fractions import Fraction

import pytest

from tests.support.algebra import FIGURES, figure
from verimill.tools.algebra import terms as t
from verimill.tools.algebra.composition import signature
from verimill.tools.algebra.grid import views
from verimill.tools.algebra.numbers import fixed


def whole(line):
    return t.read(line, tuple(line.cells))


def bars(values):
    return whole(views(figure("bar", "A|B|C|D", {"": values}))[0].lines[0])


def bound(group, value):
    return t.constant(Fraction(value), group.quantity)


PRICE, SALES, HOURS = map(whole, views(FIGURES["shop"])[0].lines)
TIED, SIGNED = bars("9 9 4 2"), bars("-3 0 4 8")
DEGREES = whole(views(FIGURES["weather"])[0].lines[2])


@pytest.mark.parametrize(
    "build",
    [
        lambda: t.which(TIED, 1, True),
        lambda: t.rank(TIED, 3, True),
        lambda: t.top(TIED, 1, True),
        lambda: t.trim(TIED),
        lambda: t.keep(TIED, bound(TIED, 4), True),
        lambda: t.exceeds(t.at(TIED, "A"), t.at(TIED, "B")),
        lambda: t.ratio(t.at(SIGNED, "C"), t.at(SIGNED, "B")),
        lambda: t.growth(t.at(SIGNED, "A"), t.at(SIGNED, "C")),
        lambda: t.growth(t.at(SIGNED, "B"), t.at(SIGNED, "C")),
        lambda: t.ratio(t.at(DEGREES, "Accra"), t.at(DEGREES, "Riga")),
        lambda: t.plus(t.total(SALES), t.total(HOURS)),
        lambda: t.each_total(SALES, HOURS),
        lambda: t.difference(t.at(SALES, "Lamp"), t.at(PRICE, "Lamp")),
    ],
)
def test_disputable_terms_cannot_be_built(build):
    with pytest.raises(t.Unsound):
        build()


def test_values_are_exact():
    assert t.lookup(PRICE, t.which(SALES, 1, True)).value == Fraction("24.5")
    assert t.mean(t.restrict(HOURS, t.keep(PRICE, bound(PRICE, 50), True))).value == Fraction(97, 3)
    assert t.which(t.each_ratio(SALES, HOURS), 2, True).value == "Rug"
    assert t.newcomer(TIED, bound(TIED, 7)).value == 11
    assert t.steps(SIGNED).value == {"B": 3, "C": 4, "D": 4}


def test_the_same_computation_has_one_signature():
    lamp, desk = t.at(SALES, "Lamp"), t.at(SALES, "Desk")
    upright, transposed = views(FIGURES["quarters"])
    for a, b in [
        (t.plus(lamp, desk), t.plus(desk, lamp)),
        (t.plus(lamp, desk), t.total(t.read(SALES.args[0], ("Desk", "Lamp")))),
        (t.difference(lamp, desk), t.change(desk, lamp)),
        (t.spread(SALES), t.difference(t.rank(SALES, 1, True), t.rank(SALES, 1, False))),
        (t.rank(SALES, 3, True), t.rank(SALES, 4, False)),
        tuple(t.total(t.each_total(*map(whole, view.lines))) for view in (upright, transposed)),
    ]:
        assert signature(a) == signature(b)
    assert signature(t.ratio(lamp, desk)) != signature(t.ratio(desk, lamp))
    assert signature(t.mean(SALES)) != signature(t.mean(HOURS))


def test_rounding_is_half_up_and_never_gives_negative_zero():
    assert [fixed(Fraction(x), 1) for x in ("0.25", "-0.25", "-0.04", "100")] == [
        "0.3",
        "-0.3",
        "0.0",
        "100.0",
    ]
