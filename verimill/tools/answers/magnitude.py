"""The size of an answer, for code that computes with it."""

from verimill.tools.answers import algebra
from verimill.tools.answers.checker import as_number
from verimill.tools.answers.reading import read
from verimill.tools.answers.values import Scalar


def as_float(answer: str) -> float | None:
    """The real number that a short answer states, such as `3/4 cm` or `2\\sqrt{3}`, without its unit."""
    number = as_number(answer)
    if number is None and isinstance(value := read(answer), Scalar):
        number = algebra.real(value.tree)
    return float(number) if number is not None and abs(number) < 1e300 else None
