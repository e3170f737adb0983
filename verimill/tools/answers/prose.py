"""Picks the one value, verdict or name that a sentence asserts."""

import re

from verimill.tools.answers import words
from verimill.tools.answers.expressions import FUNCTIONS, GREEK
from verimill.tools.answers.notation import CJK, CLOSING, OPENING, split, trim
from verimill.tools.answers.units import UNIT
from verimill.tools.answers.values import Group, Text, read

# Returned where a sentence offers several answers or none on purpose. Unlike None, it ends the search.
HEDGE = ""

DOUBT = re.compile(
    r"(?i)\b(?:maybe|perhaps|possibly|either|alternatively|(?:might|may|could)(?: also| well)? be|(?:can|is) also)\b"
    r"|\balso (?:possible|correct|valid)|也许|或许|也可能|可能是"
)
DENIED = re.compile(
    r"(?i)(?:\b(?:not|never|neither|nor|cannot|than|except|unlike|instead of|rule out|eliminate|exclude)|n't|≠)"
    r"(?: (?:be|equal|equals|to|exactly|just|option|choice|the|an?|think|believe|that|it|it's|answer|is))* ?\(?$"
    r"|(?:不是|不为|不等于|不选|并非|排除|不可能是|大于|小于|超过)(?:选项)? ?\(?$"
)
REJECTED = re.compile(
    r"(?i)\)?,? ?(?:which )?(?:(?:is|are|would be) (?:wrong|incorrect|false|impossible|not (?:the|correct|right|it))"
    r"|isn't|can(?:not|'t) be|(?:选项|项)?是?(?:错|不正确|不对|不符))"
)
_BOUND = re.compile(r"(?i)\b(?:at (?:least|most)|over|under|above|below|up to|between|if) $|至少|至多")
_COPULA = r"(?i:\b(?:is|are|was|were|be|equals?|gets?|gives?|it's)\b(?: equal to| to)?)|[是为]|等于"
_ASSERTED = re.compile(
    rf"(?:{_COPULA}|[:=≈得有]|(?i:\b(?:so|thus|therefore|hence|total of),?))"
    r"(?: (?i:approximately|about|around|roughly|exactly|only|just|therefore|thus|then|still|in|at|on|a total of))* ?[大约]*:? ?$"
)
_ASIDE = re.compile(
    r"(?i),? \b(?:because|since(?! \d)|which|whereas|while|given that|as (?=it|the|there|this|we|shown|seen))"
    r"|, (?:with|as|where|when|making|meaning|not|rounded|based|i\.e)\b|,?因为"
)
_LEAD = re.compile(
    r"(?i)^.*(?:\b(?:so|thus|therefore|hence)\b(?!,? (?:is|be)\b)|所以|因此|故|综上所述)[, ]*(?=.)"
)
_WORD = re.compile(
    rf"(?<![\\A-Za-z_])(?<![\d)}}^{{/*+(])(?!(?:{FUNCTIONS}|{GREEK}|sqrt)\b)"
    r"(?:[A-Za-z]{4,}(?:['-][A-Za-z]+)*|(?:[A-Z]?[a-z]{2,3}|[A-Z][a-z])\b(?![\^_/*+]| [+^])(?:'[a-z]+)?|[aAI](?= [a-z]{3}))"
    rf"|(?<=\()[A-Za-z][a-z]{{2,}}(?= )|[{CJK}]+|[;\"?]|:(?= [^\d])|(?<=[a-z]{{2}}):"
)
_JOIN = re.compile(r",? ?(?:or|and|to|或者?|和|至|到)(?: (?:maybe|possibly|perhaps|even|about|it is))? ?")
_IDENTIFIER = re.compile(r"(?i)(?:\b(?:step|figure|fig\.?|table|question|part|case|equation)|[∠图第]) ?$")
_FILLER = set(
    words.keywords("is are was were be do does did there it this that of in on to can will ha have")
)


def main_clause(sentence: str) -> str:
    """The conclusion of a sentence, without the reasons before and after it."""
    sentence = _LEAD.sub("", sentence)
    sentence = re.sub(
        r"(?i)^(?:since|because|as|if|when|after|based on|according to|given)\b.*?, ", "", sentence
    )
    return _ASIDE.split(sentence, maxsplit=1)[0] or sentence


def _balanced(text: str) -> str:
    text = trim(text.strip(" !*#|"))
    surplus = sum(map(text.count, OPENING)) - sum(map(text.count, CLOSING))
    if surplus > 0 and "(" in text:
        text = text[1:] if text[0] == "(" else text[: text.rindex("(")]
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
        if not re.search(r"[\dπ∞∅]|\\(?!triangle|angle)[a-z]|\bpi\b|\w ?[-+^/=] ?\w", stretch):
            continue
        start += len(stretch) - len(stretch.lstrip(" ,"))
        if not stretch.rstrip().endswith((",", ".")) and (unit := UNIT.match(sentence, end)):
            end = unit.end() if not re.match(r"in\b(?!\.|$)", sentence[end:]) else end
            end -= len(re.search(r"(?: in)?$", sentence[:end])[0]) * (end < len(sentence) - 1)  # type: ignore[index]
        gap = sentence[found[-1][1] : start] if found else "?"
        if _JOIN.fullmatch(gap.strip()) or not gap.strip(" ,"):
            start = found.pop()[0]
        found.append((start, end, _balanced(sentence[start:end])))
    return found


def stated_value(sentence: str, question: str) -> str | None:
    """The number or formula that a sentence asserts."""
    sentence = re.sub(r"(?i)\b(this|that|the|each|which|no|only) one\b|\bone(?= of\b)", r"\1 item", sentence)
    sentence = re.sub(
        r"(?i)(?:rounded |correct )?(?:to|in) (?:\w+) (?:decimal|significant) \w+", "", sentence
    )
    clause = words.with_digits(main_clause(sentence))
    candidates, denied = [], False
    for start, end, text in _mentions(clause):
        before = clause[:start]
        if DENIED.search(before) or _BOUND.search(before) or REJECTED.match(clause, end):
            denied = True
        elif re.match(r"(?i) ?or (?:more|less|fewer|so|higher|lower)|以上|以下", clause[end:]):
            return HEDGE
        elif not _IDENTIFIER.search(before) and (value := _value_of(text)):
            asserted = (
                _ASSERTED.search(before) is not None or re.search("[=≈]", clause[start:end]) is not None
            )
            candidates.append((value, asserted, before))
    if not candidates:
        return (
            "0"
            if re.search(r"(?i)^there (?:are|is) no\b", clause) and "many" in question
            else HEDGE
            if denied
            else None
        )
    given = set(re.findall(r"\d+(?:\.\d+)?", words.with_digits(question)))
    fresh = [x for x in candidates if not set(re.findall(r"\d+(?:\.\d+)?", x[0])) <= given]
    if any(asserted for _, asserted, _ in candidates):
        pool = [x for x in fresh if x[1]] or [x for x in candidates if x[1]]
        if len({x[0] for x in pool}) > 1 and re.search(r"(?i)\bor\b|或", clause):
            return HEDGE
        return pool[-1][0]
    if not fresh and len(candidates) > 1:
        return None
    pool = fresh or candidates
    return pool[0][0] if len({x[0] for x in pool}) == 1 else HEDGE


def _value_of(stretch: str) -> str | None:
    """The stretch if it can be read, else the result at its end, or the part before a remark."""
    if re.search(r"\d ?(?:to|至|到|~) ?\d", stretch):
        return stretch
    readings = [stretch, split(stretch, "[=≈]")[-1], split(stretch, r" \((?=\D)")[0]]
    if re.search(r"\bor\b|或", stretch):
        return stretch
    for reading in readings:
        value = read(reading)
        if (
            isinstance(value, Group)
            and value.kind == "list"
            and ("=" in reading)
            and "=" not in split(reading, ",")[0]
        ):
            return _value_of(reading[reading.index(",") + 1 :].strip()) if "," in reading else reading
        if not isinstance(value, Text):
            return reading
    return None


_VERDICT = re.compile(
    r"(?i)(?:^|(?<=[,:;] )|(?<=\bis )|(?<=\bbe )|(?<=\bso )|(?<=\bor )|(?<=\band )|(?<=/)|(?<=indeed ))[\"'(]?"
    r"((?:not )?(?:yes|no|true|false))(?=[\"')]? ?(?:$|[.,!;:/(-]|(?:or|and|because|since|as|it|there|the)\b))"
    r"|(?:statement|claim|this|that|it) is ((?:not |in)?correct)\b"
    r"|(?:^|(?<=[,:或])|(?<=说法)|(?<=说法是)|(?<=命题)|(?<=命题是))(是的?|不是|否|不?对|不?正确|错误?|不?能)(?=的?(?:$|[.,!或]))"
)


def stated_verdict(sentence: str) -> str | None:
    """The yes, no, true or false that a sentence gives."""
    said = [next(filter(None, found.groups())) for found in _VERDICT.finditer(sentence)]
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
        return clause if len(clause.split()) <= 6 else None
    subject, rest = trim(clause[: verb.start()]), trim(clause[verb.end() :])
    if re.match(words.NEGATION, rest) or re.search(words.NEGATION, subject):
        return HEDGE
    asked = set(words.keywords(question))
    first, second = (len(set(words.keywords(side)) & asked) for side in (subject, rest))
    vague = re.match(r"(?i)(?:it|this|that|they|there|i)\b|$", subject)
    superlative = re.match(r"(?i)the (?:\w+est|most|least)\b|\w+er than|最", rest)
    if not vague and (superlative or verb[0].startswith("ha") or second > max(first, 1)):
        return subject
    rest = trim(re.split(_COPULA, rest)[-1]) if not re.search(r"\b(?:or|and)\b|,", rest) else rest
    return re.sub(r"(?i)^(?:in|on|at|called|colou?red|clearly|likely|probably) ", "", rest) or None
