"""Picks the one value, verdict or name that a sentence asserts."""

import re

from verimill.tools.answers import words
from verimill.tools.answers.expressions import FUNCTIONS, GREEK
from verimill.tools.answers.notation import CJK, CLOSING, MAX_LENGTH, OPENING, split, trim
from verimill.tools.answers.reading import read
from verimill.tools.answers.units import UNIT
from verimill.tools.answers.values import Text

# Returned where a sentence offers several answers or none on purpose. Unlike None, it ends the search.
HEDGE = ""
MAX_MENTIONS = 24
MAX_WORDS = 8

DOUBT = re.compile(
    r"(?i)\b(?:maybe|perhaps|possibly|either(?=.* or )|alternatively|(?:might|may|could)(?: also| well| not)? be"
    r"|(?:can|is) also|also (?:possible|correct|valid))\b|也许|或许|也可能|可能是"
)
DENIED = re.compile(
    r"(?i)(?:\b(?:not|never|neither|nor|cannot|than|except|unlike|instead of|rules? out|eliminates?|excludes?"
    r"|exceeds?|anything but|than or equal to)|n't|≠)"
    r"(?: (?:be|equals?|to|exactly|just|option|choice|the|an?|think|believe|that|it|it's|answer|is)){0,6}"
    r" ?\(?$|(?:不是|不为|不等于|不选?|并非|排除|不可能是|[大小多少高低]于|超过|不[足到])(?:选项)? ?\(?$"
)
REJECTED = re.compile(
    r"(?i)\)?,? ?(?:which )?(?:(?:is|are|would be) (?:wrong|incorrect|false|impossible|not)\b"
    r"|isn't|can(?:not|'t) be|does(?: not|n't) (?:work|fit|match)|(?:选项|项)?是?(?:错|不正确|不对|不符))"
)
# A number after these words is a bound or an ingredient, not a result.
_OPERAND = re.compile(
    r"(?i)(?:\b(?:at (?:least|most)|over|under|above|below|up to|between|if|twice|(?:half"
    r"|root|out|multiple|factor) of"
    r"|among)"
    r"|\d of)(?: the)? $|(?:至少|至多)\w?$"
)
_SEQUENCE = re.compile(r"(?i)\b(before|prior to|after)(?: the year)? ?$")
_MOMENT = re.compile(r"(?:1[5-9]|20)\d\d(?!\d| [a-z]+s\b)|\d\d?(?::\d\d| ?[ap]\.?m\b)")
_ALTERED = re.compile(rf" ?(?:{words.ALTERING})|成")
_ALTERED_IN_BRACKETS = re.compile(rf"\S+ ?\( ?(?:{words.ALTERING})")
_CONDITION = re.compile(r"(?i)\b(?:at|when|for|where|with|if) $|当$")
_COPULA = r"(?i:\b(?:is|are|was|were|be|equals?|gets?|gives?|it's)\b(?: equal to| to)?)|[是为]|等于"
_ASSERTED = re.compile(
    rf"(?:{_COPULA}|[:=≈得有]|(?i:\b(?:so|thus|therefore|hence|total of|ha(?:s|ve) an? \w+ of),?))"
    r"(?: (?i:approximately|about|around|roughly|exactly|only|just|therefore|thus|then"
    r"|still|in|at|on|us)){0,3}"
    r" ?[大约]*:? ?$"
)
_ASIDE = re.compile(
    r"(?i),? \b(?:because|since(?! \d{4})|which|whereas|while|given that|followed by"
    r"|as (?=it|the|there|this|we|shown|seen))"
    r"|, (?:with|as|at|where|when|making|meaning|not|rounded|based|i\.e)\b|,?因为"
)
PREAMBLE = re.compile(
    r"(?i)^(?:(?:since|because|as|if|when|after|at|for|from|based on|according to|given|looking at)\b.*?, "
    r"|当[^,]*时,)"
)
_LEAD = re.compile(
    r"(?i)^.*(?:\b(?:so|thus|therefore|hence)\b(?!,? (?:is|be)\b)|所以|因此|故|综上所述)[, ]*(?=.)"
)
_WORD = re.compile(
    rf"(?<![\\A-Za-z_])(?<![\d)}}^{{/*+(])(?!(?:{FUNCTIONS}|{GREEK}|sqrt)\b)"
    r"(?:[A-Za-z]{4,}(?:['-][A-Za-z]+)*|[A-Za-z][a-z]{1,2}\b(?![\^_/*+]| [+^])(?:'[a-z]+)?"
    r"|[aAI](?= [a-z]{3}))"
    rf"|(?<=\()[A-Za-z][a-z]{{2,}}(?= )|[{CJK}\u0400-\u0e7f\u3040-\u30ff\uac00-\ud7af]+"
    rf"|[;\"?]|:(?= [^\d])|(?<=[a-z]{{2}}):"
)
_JOIN = re.compile(r",? ?(?:or|and|to|或者?|和|至|到)(?: (?:maybe|possibly|perhaps|even|about|it is))? ?")
_IDENTIFIER = re.compile(r"(?i)(?:\b(?:step|figure|fig\.?|table|question|part|case|equation)|[∠图第]) ?$")
_NOTHING = re.compile(r"(?i)there (?:are|is|were) no(?:ne)?\b|none\b|no \w+s (?:are|have|were)\b|没有")
_DIGITS = re.compile(r"\d+(?:\.\d+)?")
_FILLER = set(
    words.keywords("is are was were be do does did there it this that of in on to can will ha have")
)


def main_clause(sentence: str) -> str:
    """The conclusion of a sentence, without the reasons before and after it."""
    sentence = _LEAD.sub("", sentence)
    sentence = PREAMBLE.sub("", sentence)
    return _ASIDE.split(sentence, maxsplit=1)[0] or sentence


def _balanced(text: str) -> str:
    text = trim(text.strip(" !*#|"))
    surplus = sum(map(text.count, OPENING)) - sum(map(text.count, CLOSING))
    if surplus > 0 and "(" in text:
        text = (
            text[1:] if text[0] == "(" and "=" not in text[: text.rindex("(")] else text[: text.rindex("(")]
        )
    elif surplus < 0 and ")" in text:
        text = text[: text.rindex(")")]
    return trim(re.sub(r"^- (?=\D)|\s*-$", "", text))


def _mentions(sentence: str) -> list[tuple[int, int, str]]:
    """The stretches of mathematics between words, each with its unit. "3 or 4" is one stretch."""
    edges = [0, *(edge for word in _WORD.finditer(sentence) for edge in word.span()), len(sentence)]
    found: list[tuple[int, int, str]] = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        start = max(start, found[-1][1]) if found else start
        stretch = sentence[start:end]
        if not re.search(r"[\dπ∞∅≤≥<>]|\\(?!triangle|angle)[a-z]|\bpi\b|\w ?[-+^/=] ?\w", stretch):
            continue
        start += len(stretch) - len(stretch.lstrip(" ,"))
        if not stretch.rstrip().endswith((",", ".")) and (unit := UNIT.match(sentence, end)):
            # "In" is an inch only at the end.
            end += len(re.split(r"\bin\b(?= )", sentence[end : unit.end() + 1])[0][: len(unit[0])])
        gap = sentence[found[-1][1] : start] if found else "?"
        if _JOIN.fullmatch(gap.strip()) or (
            not gap.strip(" ,") and not re.match(r"(?i)(?:out of|of|among|in) ", sentence)
        ):
            start = found.pop()[0]
        found.append((start, end, _balanced(sentence[start:end])))
    return found


def is_landmark(before: str, value: str, question: str) -> bool:
    """Whether the value only marks when something else is: "before 2019", but not "after 2000 steps"."""
    found = _SEQUENCE.search(before)
    if not found or re.search(rf"(?i)\b{found[1]} (?:which|what|how)\b", question):
        return False
    return found[1].lower() != "after" or _MOMENT.match(value) is not None


def stated_value(sentence: str, question: str) -> str | None:
    """The number or formula that a sentence asserts. One that the question did not supply comes first."""
    sentence = re.sub(
        r"(?i)\b(this|that|the|each|which|no) one\b|\bone(?= (?:of|way|can|must|might|could"
        r"|should|by|another)\b)",
        r"\1 item",
        sentence,
    )
    sentence = re.sub(r"(?i)(?:rounded |correct )?(?:to|in) \w+ (?:decimal|significant) \w+", "", sentence)
    clause = words.with_digits(main_clause(sentence))
    asserted: list[str] = []
    mentioned: list[str] = []
    denied = False
    for start, end, text in _mentions(clause)[-MAX_MENTIONS:]:
        before = clause[max(start - 80, 0) : start]
        indirect = _OPERAND.search(before) or is_landmark(before, clause[start:].lstrip(), question)
        if indirect or DENIED.search(before) or REJECTED.match(clause, end):
            denied = True
        elif _ALTERED.match(clause, end) or _ALTERED_IN_BRACKETS.match(clause, start):
            return HEDGE
        elif not _IDENTIFIER.search(before) and (value := _value_of(text)):
            computed = re.search("[=≈]", text) and not _CONDITION.search(before)
            (asserted if computed or _ASSERTED.search(before) else mentioned).append(value)
    if not asserted and not mentioned:
        if not denied and (letter := re.search(rf"(?:{_COPULA}|\bto) ([b-z])\.?$", clause)):
            return letter[1]
        if _NOTHING.match(clause) and re.search("(?i)how many|number of|多少|几", question):
            return "0"
        return HEDGE if denied else None
    given = set(_DIGITS.findall(words.with_digits(question[-MAX_LENGTH:])))
    fresh = [x for x in asserted or mentioned if not set(_DIGITS.findall(x)) <= given]
    pool = fresh or asserted or mentioned
    if len(set(pool)) == 1 or (asserted and not re.search(r"(?i)\bor\b|或", clause)):
        return pool[-1]
    return HEDGE if fresh or asserted else None


def _value_of(stretch: str) -> str | None:
    """The stretch if it can be read, else the result at its end, or the part before a remark."""
    if re.search(r"\bor\b|或|\d ?(?:to|至|到|~) ?\d", stretch):
        return stretch
    first, *rest = split(stretch, ",")
    if rest and "=" in rest[-1] and "=" not in first:
        stretch = rest[-1]
    readings = [stretch, split(stretch, "[=≈]")[-1], split(stretch, r" (?=\()")[0]]
    if re.fullmatch(r"[\d.]+ \([\d.]+\)", stretch):
        return None
    return next((reading for reading in readings if not isinstance(read(reading), Text)), None)


_VERDICT = re.compile(
    r"(?i)(?:^|[,:;] |/|\b(?:is|be|so|or|and|indeed) )[\"'(]?((?:not )?(?:yes|no|true|false))"
    r"(?=[\"')]? ?(?:$|[.,!;:/(-]|(?:or|and|because|since|as|it|there|the|such)\b))"
    r"|(?:statement|claim|this|that|it) is ((?:not |in)?correct)\b|^it is (true|false) that"
    r"|(?:^|[,:或]|(?:说法|命题)是?)(是的?|不是|否|不?对|不?正确|错误?|不?能)(?=的?(?:$|[.,!或]))"
)
# What comes before a verdict that is denied or only supposed: "cannot be true", "for this to be true".
_UNASSERTED = re.compile(
    r"(?i)(?:(?:not|n't|never)(?: \w+ly)? be|\bfor [^,;:]+ to be|\b(?:if|whether|unless) [^,;:]+ (?:is|be)) \W?$"
)


def stated_verdict(sentence: str) -> str | None:
    """The yes, no, true or false that a sentence gives."""
    said = [
        found[found.lastindex or 0]
        for found in _VERDICT.finditer(sentence)
        if not _UNASSERTED.search(sentence[: found.start(found.lastindex or 0)][-120:])
    ]
    if len({words.truth(word) for word in said}) > 1:
        return HEDGE
    return said[0] if said else None


def implied_verdict(sentence: str, question: str) -> str | None:
    """Yes if the sentence repeats what a yes/no question asks as a fact; no if it denies it."""
    asked = re.search(
        r"(?i)(?:^|[.,:\n] ?)(?:is|are|does|do|did|was|were|can|will|has|have) ([^.?\n]+)\?", question
    )
    claimed = asked or re.search(r"(?i)([^.?\n]+)\.? true or false", question)
    if not claimed or re.search(r"(?i)\b(?:if|whether|determine|check|or)\b", sentence):
        return None
    texts = claimed[1], main_clause(sentence)
    ours, theirs = (
        [x for x in words.keywords(re.sub(words.NEGATION, " ", t)) if x not in _FILLER] for t in texts
    )
    if len(ours) < 2 or f" {' '.join(ours)} " not in f" {' '.join(theirs)} " or len(theirs) > len(ours) + 4:
        return None
    first, second = (len(re.findall(words.NEGATION, text)) % 2 for text in texts)
    return "Yes" if first == second else "No"


def stated_name(sentence: str, question: str) -> str | None:
    """The side of "X is Y" that is news: the one that does not repeat the question."""
    clause = trim(main_clause(sentence))
    verb = re.search(rf"{_COPULA}|\b(?:has|had|have)\b", clause)
    if not verb:
        is_talk = re.match(r"(?i)(?:let|i|we|to|step)\b|.* (?:shows?|depicts?) ", clause)
        if found := re.search(r"does not exist$", clause):
            return found[0]
        return None if is_talk else _name(clause)
    subject, rest = trim(clause[: verb.start()]), trim(clause[verb.end() :])
    if re.match(words.NEGATION, rest) or re.search(words.NEGATION, subject):
        return HEDGE
    asked = set(words.keywords(question))
    first, second = (len(set(words.keywords(side)) & asked) for side in (subject, rest))
    vague = re.match(r"(?i)(?:it|this|that|they|there|i)\b|$", subject)
    superlative = re.match(r"(?i)the (?:\w+est|most|least)\b|(?:\w+er|(?:more|less) \w+) than|最", rest)
    if not vague and (superlative or verb[0].startswith("ha") or second > max(first, 1)):
        return subject
    rest = trim(re.split(_COPULA, rest)[-1]) if not re.search(r"\b(?:or|and)\b|,", rest) else rest
    return _name(rest)


def _name(phrase: str) -> str | None:
    lead = r"(?:(?:\w+ed|sold|made|seen) )?(?:in|on|at)|called|colou?red|clearly|likely|probably"
    name = re.sub(rf"(?i)^(?:{lead}) |(?<=\w) one$", "", phrase)
    return name if 0 < len(name.split()) <= MAX_WORDS else None
