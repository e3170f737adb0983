"""What a question says, without its options, markup, answer instructions and filler words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from verimill.tools.duplicates import vocabulary

MAX_CHARACTERS = 8000  # The rest of a longer question is not compared.

_HAN = "\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_HAN}]"
_FILLER = frozenset(vocabulary.FILLER.split())
_SIGNS = str.maketrans({sign: f" {name} " for sign, name in vocabulary.SIGNS.items()})
_TAG = re.compile(
    r"<\|?/?(?:image|img|vision)[^<>]{0,200}>|!\[[^\]]{0,200}\]\([^)]{0,500}\)|\[(?:image|img) ?\d*\]"
    r"|[\u200b-\u200d\ufeff]",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"^\s*(?:hint:.{0,400}?(?=question:))?(?:(?:question|problem|q) ?\d*[.:)]|\d{1,3}[.)](?=\s))?",
    re.IGNORECASE | re.DOTALL,
)
_INSTRUCTION = re.compile(
    r"(?<![^.?!。\n])\s?(?:please |then,? |first |in your response, )?"
    r"(?:answer (?:the question|with|using|in|directly)|(?:let's )?(?:think|reason) step by step"
    r"|(?:provide|put|give|write|output|return) (?:only )?(?:the|your|a) (?:final answer|answer|short expl)"
    r"|your (?:response|answer) should|do not include any|请?直接回答|请?(?:给出|输出)最终答案)"
    r"[^.?。\n]{0,200}(?=[.。\n]|$)",
    re.IGNORECASE,
)
_OPTIONS = re.compile(
    r"(?:\b(?:answer )?(?:choices?|options?)|选项) ?(?::\s?[(\[\n]|:?\s?a\b)"
    r"|(?<=[.?。)\n])\s?(?:choices|options|选项) ?:"
    r"|(?<![a-z])\( ?a ?\).{1,400}?(?<![a-z])\( ?b ?\)"
    r"|(?<=[.?。):\n$>])\s?a ?[.):、].{1,400}?(?<![a-z])b ?[.):、]",
    re.IGNORECASE | re.DOTALL,
)
_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?"
_TOKEN = re.compile(rf"{_NUMBER}|[{_HAN}]+|{_LETTER}+|[+*<>]|-(?= *\d)")
_SPELLED = re.compile(rf"(?<!{_LETTER}|'){_LETTER}(?:[ ,、${{}}]+{_LETTER}(?!{_LETTER}))+")
_NAME = re.compile(r"(?<![A-Za-z])[A-Z]{2,6}(?![A-Za-z])|(?<=[a-z,] )\"?[A-Z][a-z]{2,}")


@dataclass(frozen=True)
class Wording:
    terms: tuple[str, ...]
    """Numbers, stems, labels, signs and pairs of Chinese characters, in lower case and in order."""
    names: frozenset[str]
    """The terms that were written as names (`Nepal`) or labels (`ABC`)."""

    @property
    def numbers(self) -> list[str]:
        return [term for term in self.terms if _is_number(term)]

    def differs_in_particulars(self, other: Wording) -> bool:
        """Whether one has other numbers or names in place of the other's, as two uses of a template do."""
        mine, theirs = Counter(self.numbers), Counter(other.numbers)
        if (mine - theirs and theirs - mine) or (self._names_beyond(other) and other._names_beyond(self)):
            return True
        return self.numbers != other.numbers and self._template() == other._template()

    def _names_beyond(self, other: Wording) -> bool:
        text = "".join(other.terms)
        return any(name not in text for name in self.names)

    def _template(self) -> list[str]:
        return ["#" if _is_number(term) else term for term in self.terms]


def wording(question: str) -> Wording:
    text = _plain(_stem_of(question))
    names = (term for name in _NAME.findall(text) for term in _terms(name))
    return Wording(tuple(_terms(text)), frozenset(names) - _common())


def weight(term: str) -> float:
    """How far a term tells one problem from another. An ordinary word is 1."""
    if _is_number(term):
        return 0.75 if term in ("0", "1", "2") else 1.5
    if term in _common() or len(term) == 1:
        return 0.2
    return 0.5 if re.match(f"[{_HAN}]", term) else 1


def _stem_of(question: str) -> str:
    """The question alone: no image tags, numbering, instructions on how to answer, or options."""
    text = re.sub("[²³]", r"^\g<0> ", question[:MAX_CHARACTERS])
    text = _TAG.sub("", unicodedata.normalize("NFKC", text))
    text = re.sub(r"\s+", lambda space: "\n" if "\n" in space[0] else " ", text)
    text = _INSTRUCTION.sub("", _PREAMBLE.sub("", text, count=1))
    options = _OPTIONS.search(text, 1)
    return text[: options.start()] if options else text


def _plain(text: str) -> str:
    """Without LaTeX, with signs as words, and with a label such as `A B C` as one word."""
    text = re.sub(rf"\\(?:{vocabulary.DRESSING})(?![a-z])|\\(?:begin|end)\{{\w+\}}", " ", text, flags=re.I)
    text = re.sub(
        r"\\([A-Za-z]+)", lambda name: f" {vocabulary.COMMANDS.get(name[1].lower(), name[1])} ", text
    )
    text = re.sub(r"\\[,;:! ()\[\]]|\n", " ", text).translate(_SIGNS)
    text = re.sub(r"\bm +(?=angle)", "", text, flags=re.I)
    text = re.sub(rf"(?<=[{_HAN}])\W+(?=[{_HAN}])", "", text)
    return _SPELLED.sub(lambda run: re.sub(r"\W", "", run[0]), re.sub(vocabulary.CHINESE_FILLER, ";", text))


def _terms(text: str) -> Iterator[str]:
    negative = False
    for token in _TOKEN.findall(text.casefold()):
        if token[0].isdecimal():
            digits = token.replace(",", "")
            yield "-" * negative + (digits.rstrip("0").rstrip(".") if "." in digits else digits)
        elif re.match(f"[{_HAN}]{{2}}", token):
            yield from map("".join, pairwise(token))
        elif token != "-" and token not in _FILLER:
            yield _stem(token)
        negative = token == "-"


def _stem(word: str) -> str:
    word = vocabulary.SYNONYMS.get(word, word)
    return re.sub(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$", "", word)


def _is_number(term: str) -> bool:
    return term[-1].isdecimal()


@cache
def _common() -> frozenset[str]:
    return frozenset(map(_stem, vocabulary.COMMON.split()))
