"""The parts of an answer that a response left outside its box."""

import re

from verimill.tools.answers import words
from verimill.tools.answers.claims import Claim, sentence_around
from verimill.tools.answers.notation import tidy, trim
from verimill.tools.answers.prose import HEDGE
from verimill.tools.answers.reading import read
from verimill.tools.answers.units import starts_with_measure
from verimill.tools.answers.values import Scalar

_MINUS = re.compile(r"(?:^|[=$(\[:]|[a-z]{2} ) ?[-−]$|[=$] ?[-−] $")
# A bound, or a second number that ends the sentence.
_WIDENED = re.compile(rf"{words.ALTERING}|(?:to|and|[,~至到和]) ?\d[\d.]*(?: ?[^\s\d]+)?$")
_END_OF_UNIT = re.compile(r"[,;(]| (?:a|as|at|by|for|from|in|of|on|to|and|when|which)\b")


def completed(boxed: str, text: str, box: Claim) -> str:
    """A box's content with the sign, unit or factor beside it. A box that is part of a number is no answer."""
    before, after = sentence_around(text, box.start, box.end)
    if not isinstance(read(boxed), Scalar):
        return boxed
    splits_number = re.search(r"(?:^|[ =$])\d+\.?$", before) or re.match(r"\.\d", after)
    if splits_number or _WIDENED.match(tidy(after)):
        return HEDGE
    after = trim(tidy(after))
    if _MINUS.search(before):
        boxed = f"-{boxed}"
    if not after or re.match(r"[-(]|in [a-z]", after):
        return boxed
    if after[0] in "\\√π^+×/" and isinstance(read(whole := f"{boxed} {after}"), Scalar):
        return whole
    unit = _END_OF_UNIT.split(after)[0].strip()
    value = read(whole := f"{boxed} {unit}".strip())
    if not isinstance(value, Scalar) or not (value.unit or value.scale):
        return boxed
    return whole if " " not in after or starts_with_measure(unit) else boxed
