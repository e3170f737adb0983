"""Tells which option of a multiple-choice question a short answer or a sentence names."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from verimill.tools.answers import prose, words
from verimill.tools.answers.compare import Comparison
from verimill.tools.answers.notation import MAX_LENGTH, tidy, trim
from verimill.tools.answers.prose import HEDGE
from verimill.tools.answers.reading import read
from verimill.tools.answers.values import Scalar, Text, is_bound

_LABELLED = re.compile(
    r"(?:(?i:option|choice|letter) |选项? ?)?"
    r"(?:[(\[{] ?([A-Za-z]) ?[)\]}]|([A-Za-z])(?=$|[.):]|选项|项| [-(]| \d|, (?![A-Z]\b)))"
    r"(?:[.):,]| -(?= )|选项|项)* ?(.*)"
)
_MENTION = re.compile(
    r"(?<![A-Za-z\d)}])\( ?([A-Za-z]) ?\)|(?:\b(?i:options?|choices?|letter) |选项? ?)([A-Z])(?![A-Za-z])"
    r"|(?:^|[:,] |[是为:]|\b(?i:is|be|so|it's|thus|hence|therefore|us|to|choose|pick|select) )(?P<bare>[A-Z])"
    r"(?=$|[.,;)!]|选项| \(| (?:or|and|because|since|as|which)\b|[或和/])"
)
_ANOTHER = re.compile(
    r"(?i:\b(?:or|and|maybe|possibly|perhaps|also be)|[,;/&|或和]) ?(?:option )?\(?([A-Z])"
    r"(?![\w'])(?! [a-z=])"
    r"|\bor \(?([a-z])\)?$"
)


# What follows an article, a variable or a denial.
_NOT_A_LABEL = r"(?! ?=| is(?: not|n't| wrong| incorrect))(?<!^A(?= (?!is |has )))"


def letters(choices: Sequence[str]) -> str:
    return ascii_uppercase[: len(choices)]


def _by_text(answer: str, choices: Sequence[str]) -> str | None:
    labelled = list(zip(ascii_uppercase, choices, strict=False))
    for letter, choice in labelled:
        if answer == trim(tidy(choice[:MAX_LENGTH])) != "":
            return letter
    value = read(answer)
    same = [(letter, read(x)) for letter, x in labelled if Comparison().equal(read(x), value)]
    if not same and isinstance(value, Scalar):
        same = [(letter, read(x)) for letter, x in labelled if Comparison(grading=True).equal(read(x), value)]
    # "5" names neither of "5 cm" and "5 m".
    unambiguous = same and all(Comparison().equal(same[0][1], other) for _, other in same)
    return same[0][0] if unambiguous else None


def named_option(answer: str, choices: Sequence[str]) -> str | None:
    """The option that a tidy short answer names. A letter followed by another option's text is a hedge."""
    valid = letters(choices)
    if len(answer) == 1 and answer in valid:
        return answer
    found = _LABELLED.fullmatch(answer)
    letter = (found[1] or found[2]).upper() if found else "?"
    if not found or letter not in valid:
        return _by_text(answer, choices)
    rest = trim(found[3])
    following = ascii_uppercase[ascii_uppercase.index(letter) + 1 :][:1] or "Z"
    if re.search(rf"(?<![\w(])(?:\({following}\)|{following}[.)]) ", rest) and not _by_text(rest, choices):
        return HEDGE
    if not rest:
        return (_by_text(answer, choices) if answer.islower() and len(answer) == 1 else None) or letter
    if (whole := _by_text(answer, choices)) and not found[1]:
        return whole
    other = _by_text(rest, choices)
    if other and other != letter and not interchangeable(other, letter, choices):
        return HEDGE
    return letter if other or whole == letter else whole


def interchangeable(a: str, b: str, choices: Sequence[str]) -> bool:
    """Whether two letters are one option, or options with one text."""
    first, second = (choices[ascii_uppercase.index(letter)].strip() for letter in (a, b))
    return a == b or first == second != ""


def _asserted(sentence: str, start: int, end: int) -> bool:
    return not prose.DENIED.search(sentence[max(start - 80, 0) : start]) and not prose.REJECTED.match(
        sentence, end
    )


def stated_letter(sentence: str, choices: Sequence[str]) -> str | None:
    """The option that a sentence asserts by its letter."""
    named: list[tuple[str, re.Match[str]]] = []
    denied = False
    for found in _MENTION.finditer(sentence):
        letter = next(filter(None, found.groups())).upper()
        if letter not in letters(choices):
            continue
        if not _asserted(sentence, found.start(found.lastindex or 0), found.end()):
            denied = True
        elif found["bare"] is None or not named:
            named.append((letter, found))
    if not named:
        return HEDGE if denied else None
    letter, found = named[0]
    rest = sentence[found.end() :]
    # The option's own text may name other letters, as "Both A and B" does.
    own = trim(tidy(choices[ascii_uppercase.index(letter)][:MAX_LENGTH]))
    if own and own in rest and len(own) > 1:
        others = stated_letter(rest.replace(own, "", 1), choices)
        rest = rest.replace(own, "", 1)
        named = [(others, found)] if others else []
    clause = prose.main_clause(f"_{rest}") if not prose.DOUBT.search(rest) else rest
    rivals = {x for x, _ in named} | {(x[1] or x[2]).upper() for x in _ANOTHER.finditer(clause)}
    if (
        rivals & set(letters(choices)) - {letter}
        or named_option(f"({letter}) {trim(rest)}", choices) == HEDGE
    ):
        return HEDGE
    alternative = re.search(r"(?:\bor |或)(.+)", clause)
    return HEDGE if alternative and _by_text(trim(alternative[1]), choices) not in (None, letter) else letter


def stated_text(sentence: str, choices: Sequence[str], question: str) -> str | None:
    """The option that a sentence asserts by its text or its value."""
    values = [read(choice) for choice in choices]
    if any(isinstance(x, Text) and words.truth(x.text) is not None for x in values):
        verdict = prose.stated_verdict(sentence)
        return verdict and _by_text(verdict, choices)
    wordy = sum(
        isinstance(x, Text) or is_bound(x) or (isinstance(x, Scalar) and x.written.isupper()) for x in values
    )
    if wordy * 2 < len(values):
        if value := prose.stated_value(sentence, question):
            return _by_text(value, choices) or HEDGE
        if value == HEDGE:
            return HEDGE
    found = _quoted(prose.main_clause(sentence), choices)
    if len(found) > 1:
        name = None if re.search(r"\bor\b|或", sentence) else prose.stated_name(sentence, question)
        found = _quoted(name or "", choices)
        return found[0] if len(found) == 1 else HEDGE
    return found[0] if found else None


def _quoted(clause: str, choices: Sequence[str]) -> list[str]:
    """The options whose words stand in a clause, undenied. A longer option hides those inside it."""
    text, found = f" {' '.join(words.keywords(clause))} ", []
    keys = [" ".join(words.keywords(tidy(choice[:MAX_LENGTH]))) for choice in choices]
    for letter, key in sorted(zip(ascii_uppercase, keys, strict=False), key=lambda pair: -len(pair[1])):
        if re.fullmatch("[a-z]", key):
            if re.search(rf"(?<!not )(?<!°)\b{key.upper()}\b{_NOT_A_LABEL}", clause):
                found.append(letter)
        elif key and (start := text.find(f" {key} ")) >= 0:
            before, after = text[:start], text[start + len(key) + 2 :]
            denied = re.search(r"(?:\b(?:not|never|no|nor|neither|t|than)|[不没非])(?: \w+){0,2}$", before)
            if not denied and not re.match(r"(?:is|are|doe|do|was) not\b|isn t|不", after):
                found.append(letter)
            text = text.replace(f" {key} ", " _ ")
    return found
