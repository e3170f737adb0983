"""Separates what a question asks from what surrounds it: openings, definitions and the form of the answer."""

import re
from dataclasses import dataclass
from functools import partial

from verimill.tools.algebra.asked.names import printed
from verimill.tools.algebra.asked.tagging import PURCHASE
from verimill.tools.algebra.asked.vocabulary import CARDINALS, FIGURE, NUMBER_WORDS, QUALIFIERS, stems, words
from verimill.tools.algebra.grid import View
from verimill.tools.algebra.terms import require

_pattern = partial(re.compile, flags=re.IGNORECASE)

_PLACES = {"whole number": 0, "integer": 0, "tenth": 1, "hundredth": 2, "one": 1, "two": 2, "three": 3}
_PLACES |= {"1": 1, "2": 2, "3": 3}
_ROUNDING = _pattern(
    r"[ ,(]+(?:(?:round(?:ed)?|give|correct|answer) )?(?:(?:your|the) (?:answer|result) |it )?to "
    r"(?:the nearest (whole number|integer|tenth|hundredth)|(one|two|three|[123]) decimal places?)[).? ]*$"
)
_MANNER = _pattern(
    r"(?<=[.?:]) (?:please )?(?:answer (?:the question )?(?:with |using )?(?:yes or no|a (?:single )?"
    r"(?:number|word(?: or phrase)?))|yes or no|choose (?:one|the (?:correct|best) (?:option|answer)))[.?]?$"
)
_UNIT = _pattern(r"\?? \(unit: ([^()]+)\)$")
_STATEMENT = _pattern(r"^true or false[:?,.] |^is it true that |[.,]? \(?true or false[?.)]*$")
_ESTIMATE = _pattern(
    r"^(?:which(?: one)?(?: of (?:the following|these))?(?: options?| values?| numbers?)?|what) is (?:a|the) "
    r"(?:(?:reasonable|good|best|closest) (?:estimate|approximation) (?:of|for)|closest to)"
    r"|^(?:approximately|roughly|about),? (?=what|how)|^estimate\b|\bapproximate\b|,? approximately(?=\W*$)"
)
_RANGE = _pattern(r"^(?:in|into|within) (?:which|what) range (?:is|does) (.*?)(?: fall| lie)?\W*$")
_POINTER = _pattern(
    rf"\b(?:according to|based on|(?:as )?shown in|in|from|using) (?:the|this) {FIGURE}(?: below| above)?\b"
)
_FRONTED = _pattern(
    r"((?:in|for|on|across|among|during|of|from) .+?), ((?:(?:in|by) )?(?:wh|how |is |was |did ).*)"
)
_PURCHASE = _pattern(
    r"(?:how much (?:money )?(?:does|do|would|will) \w+ (?:need|pay|spend|cost) (?:to buy|for|on)"
    r"|what is the (?:total )?(?:cost|price) (?:of buying|to buy|of(?= \d))"
    r"|what is the total cost of) (.+)|how much (?:does|do|would|will) (.+) cost(?: in total| altogether)?"
)
_QUOTIENT = r"(?:the ratio of ([\w ]+) to ([\w ]+)|([\w ]+?) ?(?:divided by|/|÷) ?([\w ]+))"
_DEFINITION = _pattern(rf"(?:the )?([a-z -]+?) (?:is (?:(?:defined|calculated|computed) as )?|= ){_QUOTIENT}")
_GLOSS = _pattern(rf"(?<=highest |.lowest )[a-z -]+ \((?:defined as )?{_QUOTIENT}\)")
_IDLE = _pattern(
    rf"(?:look at|use|study|read|consider|refer to) (?:the|this) (?:following )?{FIGURE}(?: below| above)?"
    r"(?: (?:to|and) answer the question)?"
)
_WHOLE = _pattern(r"all (?:the )?(?:values|numbers) are (?:integers|whole numbers)")
_INTRODUCTION = _pattern(
    rf"(?:(?:the|this) (?:following |given )?{FIGURE} (?:below |above )?"
    r"(?:shows|represents|displays|gives|lists|presents|illustrates|depicts|compares)"
    r"|(?P<who>(?:[a-z']+ ){1,6}?)(?:recorded|tracked|counted|measured|compared|wrote down|kept track of|noted))"
    r" (?P<subject>[a-z0-9 ',]+)"
)
_COUNTED = _pattern(rf"\b({'|'.join(CARDINALS)}|\d\d?) (?:different )?(\w+)")


@dataclass(frozen=True)
class Frame:
    core: str
    subject: str
    """What an opening sentence says that the figure shows."""
    rounding: int | None
    estimate: bool
    statement: bool
    """It is to be judged true or false."""


def frame(question: str, view: View) -> Frame:
    text, rounding = _MANNER.sub("", " ".join(question.split())), None
    if stated := _ROUNDING.search(text):
        text, rounding = text[: stated.start()], _PLACES[(stated[1] or stated[2]).lower()]
    text = _UNIT.sub(r", in \1", text)
    text, statement = _STATEMENT.subn("", text)
    text, subject = _without_openings(text, view)
    text = _POINTER.sub(" ", text).strip(" ,").rstrip("?.:_ ,")
    if fronted := _FRONTED.fullmatch(text):
        text = f"{fronted[2]}, {fronted[1]}"
    text, estimate = _ESTIMATE.subn("", _RANGE.sub(r"\1", _GLOSS.sub(_ratio, text)))
    if bought := _PURCHASE.fullmatch(text):
        text = f"{PURCHASE} " + re.sub(r"\ban? ", "one ", bought[1] or bought[2])
    return Frame("Is " * statement + text, subject, rounding, bool(estimate), bool(statement))


def _ratio(match: re.Match[str]) -> str:
    over, under = filter(None, match.groups()[-4:])
    return f"ratio of {over} to {under}"


def _without_openings(text: str, view: View) -> tuple[str, str]:
    """The text from the first sentence that is not harmless, and the subject that an opening gave."""
    subject = ""
    while ". " in text:
        first, rest = text.split(". ", 1)
        if (match := _INTRODUCTION.fullmatch(first)) and not subject:
            subject = _subject(match, rest, view)
        elif match := _DEFINITION.fullmatch(first):
            rest, used = re.subn(rf"(?i)\b{re.escape(match[1])}\b", _ratio(match), rest)
            require(used)
        elif _WHOLE.fullmatch(first):
            require(all(fact.value % 1 == 0 for line in view.lines for fact in line.cells.values()))
        elif not _IDLE.fullmatch(first):
            break
        text = rest
    return text, subject


def _subject(introduction: re.Match[str], rest: str, view: View) -> str:
    subject = _COUNTED.sub(lambda count: _agreed(count, view), introduction["subject"])
    said = f"{introduction['who'] or ''}{subject}"
    require((QUALIFIERS | NUMBER_WORDS - {"quarter", "halve", "time"}).isdisjoint(stems(said)))
    require({"is", "are", "has", "have", "was", "were"}.isdisjoint(said.casefold().split()))
    require(set(re.findall(r"\d+", said)) <= set(words(view.figure.title)))
    require(not re.search(r"\bin (?!each |different |various |an? |the |several )[a-z]+$", subject))
    # "The chart shows Online sales" would narrow a question that names no series.
    opening, asked = printed(words(said), view), printed(words(rest), view)
    for tag, axis in (("r", view.members), ("s", view.across)):
        named = {token.text for token in opening if token.tag == tag}
        require(len(named) in (0, len(axis.labels)) or any(token.tag == tag for token in asked))
    require(all(token.tag != "u" or token.text == "%" for token in opening))
    return re.sub(r"(?i)^the |^how (?:many|much) ", lambda m: "number of " * ("many" in m[0]), subject)


def _agreed(count: re.Match[str], view: View) -> str:
    """Turns "four stores" into "different stores", if the figure has four of them."""
    tag = printed([count[2]], view)[0].tag
    axes = {"n": [view.members], "m": [view.across]}.get(tag, [view.members, view.across])
    number = CARDINALS.get(count[1].lower()) or int(count[1] if count[1].isdecimal() else 0)
    require(count[2] != "times" and number > 1 and any(len(axis.labels) == number for axis in axes))
    return f"different {count[2]}"
