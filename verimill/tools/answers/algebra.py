"""Decides whether expressions or equations are equal by evaluating them at fixed sample points.

Rational arithmetic is exact; the rest uses mpmath. Every operation checks the size of its operands
first, so time and memory are bounded without timers.
"""

import math
import random
import threading
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from verimill.tools.answers.expressions import Expression, variables

MAX_BITS = 16_384
MAX_FACTORIAL = 1_500
DIGITS = 120
NOISE = 10**60
# Mixed signs and sizes tell `|x - 5|` from `5 - x`. The first points are positive.
_RANGES = [(0.1, 0.9), (1, 3), (3, 30), (-0.9, -0.1), (-30, -3), (-3, 3), (-3, 3), (1e6, 1e7), (-1e7, -1e6)]
_RECIPROCALS = {"cot": "tan", "sec": "cos", "csc": "sin"}
# mpmath keeps its working precision and its constants in shared state.
_LOCK = threading.RLock()

Number = Any  # a Fraction, or one of mpmath's real or complex numbers
Point = dict[str, Number]


@cache
def _mp() -> Any:
    import mpmath

    context = mpmath.MPContext()
    context.dps = DIGITS
    return context


def _inexact(x: Number) -> Number:
    return _mp().mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def _alike(numbers: list[Number]) -> list[Number]:
    return numbers if all(isinstance(x, Fraction) for x in numbers) else [_inexact(x) for x in numbers]


def _bits(x: Number) -> int:
    if isinstance(x, Fraction):
        return max(x.numerator.bit_length(), x.denominator.bit_length())
    return abs(_mp().mag(x)) if x and _mp().isfinite(x) else 0


def _bounded(x: Number) -> Number:
    if _bits(x) > MAX_BITS or x != x:
        raise OverflowError
    return x


def _add(terms: list[Number]) -> Number:
    total, *rest = terms = _alike(terms)
    for term in rest:
        total = _bounded(total + term)
    cancelled = not isinstance(total, Fraction) and abs(total) * NOISE < max(map(abs, terms))
    return Fraction(0) if cancelled else total


def _multiply(factors: list[Number]) -> Number:
    total, *rest = _alike(factors)
    for factor in rest:
        total = _bounded(total * factor)
    return total


def _power(base: Number, exponent: Number) -> Number:
    if abs(exponent) * max(_bits(base) - 1, 1) > MAX_BITS:
        raise OverflowError
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        return base ** int(exponent)
    return _inexact(base) ** _inexact(exponent)


def _count(x: Number) -> int:
    if not isinstance(x, Fraction) or x.denominator != 1 or x > MAX_FACTORIAL:
        raise OverflowError
    return int(x)


def _factorial(x: Number) -> Number:
    if isinstance(x, Fraction) and x.denominator > 1 and abs(x) < 200:
        return _mp().factorial(_inexact(x))
    return Fraction(math.factorial(_count(x)))


def _function(name: str, x: Number) -> Number:
    if name in _RECIPROCALS:
        return 1 / _function(_RECIPROCALS[name], x)
    if name in ("floor", "ceil") and isinstance(x, Fraction):
        return Fraction(getattr(math, name)(x))
    if name != "log" and (abs(x) > MAX_BITS or (x and _bits(_inexact(x)) > 1_000)):
        raise OverflowError
    value = getattr(_mp(), name)(_inexact(x))
    is_noise = name in ("sin", "cos", "tan") and abs(value) * NOISE < abs(_inexact(x))
    return Fraction(0) if is_noise else value


def _evaluate(tree: Expression, point: Point) -> Number:
    if isinstance(tree, Fraction):
        return tree
    if isinstance(tree, str):
        if tree in point:
            return point[tree]
        return +getattr(_mp(), {"π": "pi", "e": "e", "i": "j", "∞": "inf"}[tree])
    operands = [_bounded(_evaluate(child, point)) for child in tree[1:]]
    match tree[0], *operands:
        case "add", *_:
            return _add(operands)
        case "multiply", *_:
            return _multiply(operands)
        case "negate", x:
            return -x
        case "abs", x:
            return abs(x)
        case "power", base, exponent:
            return _power(base, exponent)
        case "root", x, degree:
            odd = isinstance(degree, Fraction) and degree % 2 == 1 and not x.imag and x.real < 0
            return -_power(-x, 1 / degree) if odd else _power(x, 1 / degree)
        case "factorial", x:
            return _factorial(x)
        case "binomial", n, k:
            rest = _add([n, -k])
            return _multiply([_factorial(n), 1 / _factorial(k), 1 / _factorial(rest)])
    return _function(tree[0], operands[0])


def value(tree: Expression, point: Point | None = None) -> Number | None:
    """The value at a point; None where it is undefined or too large, or a variable has no value."""
    if isinstance(tree, Fraction):
        return tree
    try:
        with _LOCK:
            return _bounded(_evaluate(tree, point or {}))
    except ArithmeticError, ValueError, KeyError:
        return None


def real(tree: Expression) -> Fraction | None:
    """The value of a finite real constant, to `DIGITS` digits where it is irrational."""
    x = value(tree)
    if x is None or isinstance(x, Fraction):
        return x
    if x.imag or not _mp().isfinite(x):
        return None
    return Fraction(2) ** x.real.exp * abs(int(x.real.man)) * (-1 if x.real < 0 else 1)


def rational(tree: Expression) -> Fraction | None:
    """The value of a constant that is rational, even if it is written like `√16`."""
    x = value(tree)
    if x is None or isinstance(x, Fraction):
        return x
    nearest = (real(tree) or Fraction(0)).limit_denominator(10**6)
    return nearest if abs(nearest) < 10**20 and identical(tree, nearest) else None


def _close(x: Number, y: Number) -> bool:
    x, y = _alike([x, y])
    return bool(x == y or (not isinstance(x, Fraction) and abs(x - y) * NOISE < abs(x)))


def _points(names: set[str], ranges: list[tuple[float, float]]) -> Iterator[Point]:
    draws = random.Random(0)
    for low, high in ranges if names else ranges[:1]:
        yield {name: Fraction(int(draws.uniform(low, high) * 99_991), 99_991) for name in sorted(names)}


def _paired_values(a: Expression, b: Expression) -> Iterator[tuple[Number, Number]]:
    """Both values wherever both are defined. Leaving the reals counts only where it cannot be avoided."""
    names = variables(a) | variables(b)
    is_complex = "'i'" in repr((a, b))
    unreal, reals = [], 0
    for index, point in enumerate(_points(names, _RANGES)):
        x, y = value(a, point), value(b, point)
        if x is None or y is None:
            continue
        if is_complex or not (x.imag or y.imag):
            reals += 1
            yield x, y
        elif index < 3:
            unreal.append((x, y))
    if reals < 2:
        yield from unreal


def identical(a: Expression, b: Expression) -> bool:
    if a == b or (isinstance(a, Fraction) and isinstance(b, Fraction)):
        return a == b
    with _LOCK:
        verdicts = (_close(x, y) for x, y in _paired_values(a, b))
        return next(verdicts, False) and all(verdicts)


def proportion(a: Expression, b: Expression) -> int:
    """1 or -1 if `a` is a positive or a negative constant times `b`; otherwise 0."""
    with _LOCK:
        ratios = [_ratio(x, y) for x, y in _paired_values(a, b) if x or y]
        if len(ratios) < 2 or not ratios[0] or not all(_close(ratios[0], ratio) for ratio in ratios):
            return 0
        return 1 if ratios[0].real > 0 else -1


def _ratio(x: Number, y: Number) -> Number:
    x, y = _alike([x, y])
    return x / y if y else y


def _root_of(tree: Expression, name: str, point: Point) -> Number | None:
    """The value of `name` that makes the tree zero, if the tree is linear in it."""
    samples = [value(tree, point | {name: Fraction(x)}) for x in (1, 2, 7)]
    if any(sample is None for sample in samples):
        return None
    one, two, seven = _alike(samples)
    if _close(one, two) or not _close(seven - one, 6 * (two - one)):
        return None
    return 1 - one / (two - one)


def _implies(a: Expression, b: Expression) -> bool:
    names = variables(a)
    points = list(_points(names, _RANGES[:3]))
    for name in sorted(names)[:6]:
        roots = [_root_of(a, name, point) for point in points]
        if all(root is not None for root in roots):
            return all(value(b, p | {name: root}) == 0 for p, root in zip(points, roots, strict=True))
    return False


def same_zeros(a: Expression, b: Expression) -> bool:
    """Whether `a = 0` and `b = 0` are one equation, rearranged."""
    with _LOCK:
        if not variables(a) or variables(a) != variables(b):
            return False
        return proportion(a, b) != 0 or (_implies(a, b) and _implies(b, a))
