"""Fits a number to a question's options, where they are estimates or ranges."""

import re
from collections.abc import Sequence
from fractions import Fraction

from verimill.tools.algebra import plain
from verimill.tools.algebra.terms import Number, Term, require

_NUMBER = r"(-?\d{1,15}(?:,\d{3})*(?:\.\d{1,6})?)"
_SPANS = (
    r"(?:between |from )?{0} ?(?:-|–|~|to|and) ?{0}",
    r"(?:<=?|≤|less than|fewer than|below|under) ?(){0}",
    r"(?:>=?|≥|more than|greater than|above|over) ?{0}()",
)


def fitted(number: Number, choices: Sequence[str], estimate: bool) -> Term:
    """`number` itself, or the term that selects an option by it."""
    unit = re.escape(number.quantity.unit)
    amount = f"(?:{unit})?{_NUMBER}(?: ?{unit})?"
    spans = {choice: span for choice in choices if (span := _span(choice, amount))}
    if spans:
        require(len(spans) == len(choices))
        return plain.within(number, spans)
    if estimate and choices:
        values = {c: _fraction(match[1]) for c in choices if (match := re.fullmatch(amount, c))}
        require(len(values) == len(choices) > 1)
        return plain.nearest(number, values)
    require(not choices or any(re.search(r"\d", choice) for choice in choices))
    return number


def _fraction(text: str) -> Fraction:
    return Fraction(text.replace(",", ""))


def _span(choice: str, amount: str) -> plain.Span | None:
    for pattern in _SPANS:
        if match := re.fullmatch(pattern.format(amount), choice, re.IGNORECASE):
            low, high = (_fraction(end) if end else None for end in match.groups())
            return low, high
    return None
