"""The answer checker's public functions."""

import re
from collections.abc import Sequence
from fractions import Fraction

from verimill.tools.answers import algebra, claims, options, words
from verimill.tools.answers.compare import Comparison
from verimill.tools.answers.expressions import variables
from verimill.tools.answers.extract import Extractor, Kind
from verimill.tools.answers.layouts import MAX_QUESTION, split_options
from verimill.tools.answers.notation import CJK, MAX_LENGTH, SIGNS, split, tidy, trim
from verimill.tools.answers.prose import HEDGE, MAX_WORDS
from verimill.tools.answers.reading import read
from verimill.tools.answers.values import Group, Relation, Scalar, Text, Value, is_bound

Choices = Sequence[str] | None

_ASKING: dict[Kind, str] = {
    "verdict": r"(?i:true or false|yes or no)"
    r"|\b(?:Is|Are|Does|Do|Was|Were)\b(?![^?]{0,300} or )[^?]{0,300}\?",
    "value": r"(?i)how (?:many|much)|多少",
    "name": r"\bWho\b|[Ww]hat (?:colou?r|country|month|day|category)"
    r"|(?:Which|(?:In|On|At|For|,) which) (?!year|number|value|digit|angle|expression|equation|interval)",
}
_UNKNOWN_OPTIONS = tuple("ABCDEFGH")


def answers_match(
    gold: str | float, response: str, choices: Choices = None, question: str | None = None
) -> bool:
    """Whether the one final answer of a response is the gold one: an option's letter or text, or a value."""
    if gold is None or response is None:
        return False
    if str(gold).strip() == str(response).strip() not in ("", "nan"):
        return True
    gold, response = _short(gold), str(response)
    stem, texts = _setting(choices, question)
    letter = option_letter(gold, texts) if texts else None
    if not texts and re.fullmatch(r"[A-H]|\([A-Ha-h]\)", gold):
        letter, texts = gold.strip("()").upper(), _UNKNOWN_OPTIONS
    if letter:
        named = Extractor(texts, stem).answer(response)
        return named is not None and named != HEDGE and options.interchangeable(letter, named, texts)
    wanted = read(_spread(gold, texts))
    if not gold or gold == "nan" or (words.refuses(gold) and gold.lower() != _short(response).lower()):
        return False
    comparison = Comparison(stem, grading=True)
    if isinstance(wanted, Text) and comparison.equal(wanted, read(response)):
        return True
    found = Extractor((), stem, _kind(wanted)).answer(response)
    if not found:
        return False
    given = read(_spread(found, texts))
    return (not _is_hedge(given) or _allows_alternatives(wanted)) and comparison.equal(wanted, given)


def same_answer(a: str, b: str, choices: Choices = None, question: str | None = None) -> bool:
    """Whether two short final answers are equivalent. Symmetric, and with no leniency for rounding."""
    stem, texts = _setting(choices, question)
    a, b = _short(a), _short(b)
    lettered = texts or (_UNKNOWN_OPTIONS if re.match(r"\W?[A-H]", a) or re.match(r"\W?[A-H]", b) else ())
    first, second = (option_letter(x, lettered) if lettered else None for x in (a, b))
    if first and second and (texts or min(len(a), len(b)) <= 3):
        return options.interchangeable(first, second, lettered)
    if (texts and (first or second)) or words.refuses(a) or words.refuses(b):
        return False
    x, y = (read(_spread(answer, texts)) for answer in sorted((a, b)))
    comparable = (is_bound(x) and is_bound(y)) or not (_is_hedge(x) or _is_hedge(y))
    return comparable and Comparison(stem).equal(x, y)


def final_answer(response: str, choices: Choices = None, question: str | None = None) -> str | None:
    """The one final answer in free text; for multiple choice, its letter. None if hedged or absent."""
    stem, texts = _setting(choices, question)
    found = Extractor(texts, stem, _kind_asked(stem)).answer(response)
    if found is None and not texts and _kind_asked(stem) != "any":
        found = Extractor(texts, stem).answer(response)
    if not found or texts:
        return found or None
    return None if _is_hedge(read(found)) or words.refuses(found) else _without_working(found)


def option_letter(answer: str, choices: Sequence[str]) -> str | None:
    """The letter of the option that a short answer names. A capital is read as a letter before a text."""
    text, texts = _short(answer), [str(choice) for choice in choices]
    named = options.named_option(text, texts)
    if named is None and re.match(r"\(?[A-Za-z][).:]", text):
        named = options.stated_letter(text, texts)
    return named or None


def gradable(answer: str, choices: Choices = None) -> bool:
    """Whether this is one definite short answer: no prose, hedge or refusal."""
    if choices is not None and len(choices):
        return option_letter(answer, choices) is not None
    text = _short(answer)
    value = read(text)
    return not words.refuses(text) and not _is_hedge(value) and _is_definite(value)


def as_number(answer: str) -> Fraction | None:
    """The rational number that a short answer states, without its unit or per cent sign."""
    value = read(_short(answer))
    if isinstance(value, Relation) and value.name:
        value = value.right
    if isinstance(value, Group) and value.kind == "forms":
        value = value.items[0]
    if not isinstance(value, Scalar) or (number := algebra.rational(value.tree)) is None:
        return None
    return number * words.SCALES.get(value.scale, 1)


def _short(answer: object) -> str:
    """A short answer without its dressing; empty if it is too long to be one."""
    text = str(answer)
    if len(text) > MAX_LENGTH:
        return ""
    if text.isascii() and text.replace(".", "", 1).isalnum() and "." not in text[-1:]:
        return text
    if len(boxes := claims.boxes(text)) == 1 and not tidy(text[: boxes[0].start] + text[boxes[0].end :]):
        text = boxes[0].text
    return trim(re.sub(r"(?i)^(?:the )?(?:final |correct )?answer(?: is:?|:) ", "", tidy(text)))


def _without_working(answer: str) -> str:
    """`3 + 4 = 7` is `7`, and `x = 3 + 4 = 7` is `x = 7`."""
    value, sides = read(answer), split(answer, "=")
    if isinstance(value, Relation):
        return f"{sides[0]} = {sides[-1]}" if len(sides) > 2 else answer
    return (
        sides[-1]
        if isinstance(value, Scalar) or (isinstance(value, Group) and value.kind == "forms")
        else answer
    )


def _setting(choices: Choices, question: str | None) -> tuple[str, Sequence[str]]:
    stem, written = split_options((question or "")[:MAX_QUESTION])
    given = [] if choices is None else [str(choice) for choice in choices]
    return stem.strip(), given or written


def _spread(answer: str, choices: Sequence[str]) -> str:
    """Several ticked options, such as "AC", as a list."""
    several = 1 < len(answer) == len(set(answer)) and set(answer) <= set(options.letters(choices))
    return ", ".join(answer) if several else answer


def _kind(gold: Value) -> Kind:
    if isinstance(gold, Text) and gold.text not in SIGNS:
        return "name" if words.truth(gold.text) is None else "verdict"
    if isinstance(gold, Group) and gold.kind == "list" and any(_kind(item) == "name" for item in gold.items):
        return "name"
    return "name" if isinstance(gold, Scalar) and gold.written.isalpha() and variables(gold.tree) else "value"


def _kind_asked(question: str) -> Kind:
    return next((kind for kind, pattern in _ASKING.items() if re.search(pattern, question)), "any")


def _is_hedge(value: Value) -> bool:
    """Whether it offers alternatives or a mere bound. `x = 1 or x = 2` lists the roots of an equation."""
    if is_bound(value):
        return True
    if isinstance(value, Group) and value.kind in ("or", "to"):
        return not isinstance(value.items[0], Relation)
    return (
        isinstance(value, Text) and re.search(r"(?i)\bor\b|或|\d ?(?:to|至|到|~) ?\d", value.text) is not None
    )


def _allows_alternatives(gold: Value) -> bool:
    """Whether "2 or 3" or "2 to 3" can be the whole of this answer, as roots or as a span."""
    return _is_hedge(gold) or (isinstance(gold, Group) and _kind(gold) == "value")


def _is_definite(value: Value) -> bool:
    match value:
        case Scalar(tree):
            return bool(variables(tree)) or algebra.value(tree) is not None
        case Relation():
            return (bool(value.name) or _is_definite(value.left)) and _is_definite(value.right)
        case Group():
            return all(map(_is_definite, value.items))
    text = value.text
    is_sentence = re.search(
        r"(?i)\b(?:is|are|was|were|be|because|maybe|perhaps|possibly|probably|either|between|than)\b"
        r"|^(?:i|not|at least|at most) |[?\\^=]|[.;] \w+ |可能|也许|因为|所以",
        text,
    )
    length = len(re.findall(rf"[{CJK}]{{1,2}}|[^\W_{CJK}]+", text))
    return 0 < length <= MAX_WORDS and len(text) <= 80 and not is_sentence
