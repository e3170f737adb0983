"""The parts of an answer that a response left outside its box."""

import re

from verimill.tools.answers import words
from verimill.tools.answers.claims import Claim, sentence_around
from verimill.tools.answers.expressions import FUNCTIONS
from verimill.tools.answers.notation import tidy, trim
from verimill.tools.answers.prose import HEDGE, is_landmark
from verimill.tools.answers.reading import read
from verimill.tools.answers.units import starts_with_measure
from verimill.tools.answers.values import Scalar

_MINUS = re.compile(r"(?:^|[=$(\[:]|[a-z]{2} ) ?[-−]$|[=$] ?[-−] $")
# A bound, or a second number that ends the sentence.
_WIDENED = re.compile(rf"{words.ALTERING}|(?:to|and|[,~至到和]) ?\d[\d.]*(?: ?[^\s\d]+)?$")
# The box ends a span that is the whole answer, which "rose from 5 to 7" is not.
_SPAN_BEFORE = re.compile(
    r"(?:^|[=:是为]|\b(?:is|are|was|were|be|about|around|approximately|roughly))"
    r" ?-?\d[\d.,]*%? ?(?:to|[至到])$"
)
_OPERATOR = r"[+/×·÷^]|\\(?:times|cdot|div)\b"
_OPERATION_BEFORE = re.compile(
    rf"(?:[\w)}}] ?(?:{_OPERATOR})|\d ?\*|(?:^|[=:] ?|is )[\d.]+ ?-|[√±]|\\(?:sqrt|frac|pm|{FUNCTIONS})"
    r"|\b(?:twice|(?:half|root) of|between \S+ and)) ?[({]?$"
    rf"|\b(?:{FUNCTIONS})\($|_\{{$|\\frac ?\{{[^{{}}]*\}} ?\{{$"
)
_OPERATION_AFTER = re.compile(r"- ?[\d.]+$|\+$")
# The other side of an equation is a number, so the box fills a blank: `10 - □ = 3`.
_RESULT_BEFORE = re.compile(r"(?:^|[:,]|[a-z]{2} )[^a-zA-Z=]*\d[^a-zA-Z=]*=[^=]*$")
_RESULT_AFTER = re.compile(r"[^=,]*= ?-?\d")
_FILLS_BLANK = re.compile(rf"(?!.{{1,6}} ?10\^)(?:-|{_OPERATOR})")  # `\times 10^3` belongs to the number.
_STATES = re.compile(r"(?:[=:]|\bis)$")
# What makes a bound of the box, and the words of a problem whose answer is that limit.
_BOUNDS = {
    r"(?i)(?:\bat least|\b(?:is|are|was|were) (?:over|above)|\b(?:[a-z]|is) ?[>≥]|至少有?)$": (
        r"(?i)\b(?:least|fewest|minim|smallest|lowest|need|requir)|至少|最[少小低]|需"
    ),
    r"(?i)(?:\bat most|^up to|\b(?:is|are|was|were|be) (?:under|below|up to)|\b(?:[a-z]|is) ?[<≤]|至多有?)$": (
        r"(?i)\b(?:most\b|maxim|largest|greatest|highest|can\b)|至多|最[多大高]|能"
    ),
}
_END_OF_UNIT = re.compile(r"[,;(]| (?:a|as|at|by|for|from|in|of|on|to|and|when|which)\b")


def completed(boxed: str, text: str, box: Claim, question: str) -> str:
    """A box's content with the sign, unit or factor beside it. A mere operand or bound is no answer."""
    before, after = sentence_around(text, box.start, box.end)
    if not isinstance(read(boxed), Scalar):
        return boxed
    splits_number = re.search(r"(?:^|[ =$])\d+(?:\.| ?~ ?)?$", before) or re.match(r"\.\d", after)
    lead, rest = tidy(before)[-80:].removesuffix("**").rstrip(), tidy(after)
    if splits_number or _SPAN_BEFORE.search(lead) or _WIDENED.match(f"{boxed} {rest}", len(boxed) + 1):
        return HEDGE
    if _is_bound(lead, question) or is_landmark(lead, f"{boxed} {rest}", question):
        return HEDGE
    if _OPERATION_BEFORE.search(lead):
        return boxed if _RESULT_BEFORE.search(lead) or _RESULT_AFTER.match(rest) else HEDGE
    if _FILLS_BLANK.match(rest) and _RESULT_AFTER.match(rest) and not _STATES.search(lead):
        return HEDGE if _MINUS.search(before) else boxed
    if _OPERATION_AFTER.match(after := trim(rest)):
        return HEDGE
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


def _is_bound(lead: str, question: str) -> bool:
    """A bound is the answer only to a problem that asks for the least, or the most, that will do."""
    return any(
        (found := re.search(bound, lead)) and not re.search(asked, f"{question} {lead[: found.start()]}")
        for bound, asked in _BOUNDS.items()
    )
