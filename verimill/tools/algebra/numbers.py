"""Exact fractions as decimal text."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from math import floor

from verimill.tools.algebra.grid import MAX_PLACES


def places(value: Fraction) -> int | None:
    """The decimal places that show `value` exactly, or None if it takes more than `MAX_PLACES`."""
    return next((n for n in range(MAX_PLACES + 1) if 10**n % value.denominator == 0), None)


def precision(values: Iterable[Fraction]) -> int:
    """The most decimal places among `values`; above `MAX_PLACES` if one does not terminate."""
    return max(MAX_PLACES + 1 if (digits := places(value)) is None else digits for value in values)


def fixed(value: Fraction, digits: int) -> str:
    """Rounded half up, which for a negative number is away from zero."""
    scaled = floor(abs(value) * 10**digits + Fraction(1, 2))
    return f"{Decimal(f'{scaled if value > 0 else -scaled}e-{digits}'):f}"


def shown(value: Fraction) -> str:
    """Exact where that is short, and otherwise close enough to work on with."""
    exact = places(value)
    return fixed(value, exact if exact is not None else 4 if abs(value) >= 1 else MAX_PLACES)


def distance_from_half(value: Fraction, digits: int) -> Fraction:
    """How far rounding is from going either way, as a share of the last digit kept."""
    return abs(abs(value) * 10**digits % 1 - Fraction(1, 2))
