"""Tokens, and the first ones that a question gets: the names that the figure prints."""

import re
from dataclasses import dataclass

from verimill.tools.algebra import english, lexicon
from verimill.tools.algebra.asked import vocabulary as known
from verimill.tools.algebra.asked.vocabulary import OPERATORS, PHRASES, stem, stems, unbracketed, words
from verimill.tools.algebra.grid import Axis, View
from verimill.tools.algebra.terms import require


@dataclass(frozen=True)
class Token:
    """Tags are single characters, so that a grammar can be a regular expression.

    Printed text: `r` a row, `s` a series, `q` the measure, `u` a unit, `n` what the rows are, `m` what the
    series are, `x` what either may be, `i` another word of the title. `#` is a number, `I` opens a question
    for yes or no, `Y` one for a cost, and `?` is anything else. The rest are in `vocabulary`.
    """

    tag: str
    text: str


Tokens = list[Token]

PERCENT = ("percent", "percentage", "share")


def numeric(axis: Axis) -> bool:
    """Whether the labels are themselves amounts, as in a frequency table."""
    return not axis.times and any(re.match(r"\W*\d", label) for label in axis.labels)


def tags(tokens: Tokens) -> str:
    return "".join(token.tag for token in tokens)


def texts(tokens: Tokens, tag: str) -> list[str]:
    return list(dict.fromkeys(token.text for token in tokens if token.tag == tag))


def printed(raw: list[str], view: View) -> Tokens:
    """Tags the names of rows, series, units and axes; the longest match wins."""
    names = _names(view)
    stemmed = [stem(word) for word in raw]
    longest = max(map(len, names))
    tokens, start = [], 0
    while start < len(raw):
        sizes = range(min(longest, len(raw) - start), 0, -1)
        size = next((n for n in sizes if tuple(stemmed[start : start + n]) in names), 0)
        found = names[tuple(stemmed[start : start + size])] if size else set()
        word = raw[start]
        if size == 1:
            found = _unless_ordinary(word, found, first=start == 0)
        specific = {token for token in found if token.tag in "rs"} or found
        require(len(specific) < 2 or tags([*specific]) in ("nn", "mm"))
        tokens.append(min(specific, key=str, default=Token("?", word)))
        start += size if found and size else 1
    return tokens


def _unless_ordinary(word: str, found: set[Token], first: bool) -> set[Token]:
    """The label "A" is not the article; a column "Range" might be the operation, which settles nothing."""
    tag = PHRASES.get((word.casefold(),))
    if tag is None and len(word) > 1:
        return found
    require(word.casefold() not in OPERATORS)
    exact = {token for token in found if token.tag not in "rs" or token.text == word}
    require(not exact or tag != "" or not (first or word.islower()))
    return exact


def _names(view: View) -> dict[tuple[str, ...], set[Token]]:
    figure = view.figure
    pairs = [(total, Token("!", total)) for total in view.totals if len(words(total)) > 1]
    for tag, noun_tag, axis in (("r", "n", view.members), ("s", "m", view.across)):
        for label in axis.labels:
            spellings = lexicon.spellings(label) if axis.times else {label}
            if lexicon.bracketed_unit(label) or tag == "s":
                spellings.add(unbracketed(label))
            if tag == "s":
                spellings.add(re.sub(r"(?i)^number of ", "", label))
                if unbracketed(label).casefold() == "price" and len(axis.labels) == 1:
                    spellings.add("cost")
            pairs += [(spelling, Token(tag, label)) for spelling in spellings]
        pairs += [(noun, Token(noun_tag, stem(noun))) for noun in nouns(axis, figure.category * (tag == "r"))]
    if len(figure.series) == 1:
        pairs += [(noun, Token("n", noun)) for noun in ("category", "label") if figure.kind in ("bar", "pie")]
    elif figure.kind == "bar":
        pairs += [("group of bars", Token("n", "group"))]
        pairs += [
            (noun, Token("m", "series")) for noun in ("series", "data series", "legend entry", "legend label")
        ]
    for unit in {line.quantity.unit for line in view.lines}:
        aliases = PERCENT if unit == "%" else english.PHRASES.get(f"unit.{unit}", ())
        pairs += [(alias, Token("u", unit)) for alias in (unit, *aliases)]
    names: dict[tuple[str, ...], set[Token]] = {}
    for text, token in pairs:
        if name := stems(text):
            names.setdefault(name, set()).add(token)
    return names


def nouns(axis: Axis, header: str) -> set[str]:
    colours = all(label.casefold() in known.COLOURS for label in axis.labels)
    return {
        header,
        "person" * (header.casefold() == "name"),
        axis.noun,
        lexicon.numbered_stem(axis.labels),
        "colour" * colours,
    } - {""}
