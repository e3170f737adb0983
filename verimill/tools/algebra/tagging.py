"""Accounts for every word of a user's question: as the figure's printed text, or as known vocabulary."""

import re
from dataclasses import dataclass

from verimill.tools.algebra import english, lexicon
from verimill.tools.algebra.grid import Axis, View
from verimill.tools.algebra.terms import require


@dataclass(frozen=True)
class Token:
    """Tags are single characters, so that a grammar can be a regular expression.

    Printed text: `r` a row, `s` a series, `q` the measure, `u` a unit, `n` what the rows are, `m` what the
    series are, `x` what either may be, `i` another word of the title. `#` is a number and `?` anything else.
    """

    tag: str
    text: str


_FIGURE = r"(?:(?:bar|pie|column|data) )?(?:table|chart|graph|plot|heat ?map|figure|diagram|image|picture)"
_VOCABULARY = {
    "W": "what|find|calculate|compute|determine|work out|give",
    "H": "which|who",
    "F": "following|following options",
    "K": "how many",
    "C": "how much|by how much",
    "+": "total|sum|combined|altogether|together",
    "A": "average|mean|arithmetic mean",
    "D": "median",
    "G": "range",
    "^": "highest|largest|greatest|biggest|maximum|max|most",
    "_": "lowest|smallest|minimum|min|least|fewest",
    "^b": "tallest bar|longest bar",
    "_b": "shortest bar",
    "-": "difference",
    "|": "absolute|positive",
    "~": "minus",
    "/": "ratio",
    "%": "divided by",
    ">": "greater|larger|bigger|higher|more|strictly greater",
    "<": "less|smaller|lower|fewer|strictly less",
    ">T": "above",
    "<T": "below",
    "T": "than",
    "B": "between",
    "t": "to",
    "&": "and",
    "O": "or",
    "*": "all|over all",
    "v": "value|values|data|y value|y - value",
    "b": "bar|bars|slice|slices",
    "?": "at least|at most|at all",
    "": "the|a|an|of|for|in|on|at|by|with|is|are|was|were|has|have|had|do|does|did|there|across|among|during"
    "|shown|listed|recorded|number|amount|its|' s|,|\"|“|”",
}
_PHRASES = {tuple(phrase.split()): tags for tags, text in _VOCABULARY.items() for phrase in text.split("|")}
_OPERATOR_WORDS = {phrase[0] for phrase, tags in _PHRASES.items() if tags.strip("vb") and len(phrase) == 1}
_QUALIFIERS = lexicon.wordset(
    """not no never none nor neither without except excluding exclude excludes other if unless when whenever
    where while only but however although assume assuming suppose given provided before after since until
    per than vs versus t cannot would should must wrong incorrect incorrectly missing mistake error also plus
    minus remaining rest instead actually some part partial which that whose who"""
)
_NUMBER_WORDS = lexicon.wordset(
    """zero one two three four five six seven eight nine ten eleven twelve dozen twenty fifty hundred thousand
    million billion trillion half halve third quarter twice double triple time first second last percent
    percentage"""
)
_INTRODUCTION = re.compile(
    rf"(?:the|this) (?:following )?{_FIGURE} (?:below |above )?"
    r"(?:shows|represents|displays|gives|lists|presents|illustrates|depicts) (?P<subject>[a-z ',]+)"
    rf"|(?:look at|use|study|refer to) (?:the|this) (?:following )?{_FIGURE}(?: below| above)?",
    re.IGNORECASE,
)
_POINTER = re.compile(
    rf"\b(?:according to|based on|(?:as )?shown in|in|from|using) (?:the|this) {_FIGURE}(?: below| above)?\b",
    re.IGNORECASE,
)
_COUNTS = re.compile(r"(?:number|count|quantity|frequency)\b", re.IGNORECASE)

Name = tuple[str, ...]


def words(text: str) -> list[str]:
    return re.findall(r"(?<![\w)])-?\d+(?:,\d{3})*(?:\.\d+)?(?!\w)|\w+|\S", text.replace("’", "'"))


def _stem(word: str) -> str:
    word = word.casefold()
    return word if len(word) < 4 else re.sub(r"(?<=ch|sh|ss)es$|(?<!s)s$", "", re.sub("ies$", "y", word))


def _name(text: str) -> Name:
    return tuple(map(_stem, words(text)))


def without_introduction(question: str, view: View) -> str:
    """Drops a first sentence that only says what the figure shows."""
    first, stop, rest = question.partition(". ")
    match = _INTRODUCTION.fullmatch(first) if stop else None
    if not match:
        return question
    subject = match["subject"] or ""
    require((_QUALIFIERS | _NUMBER_WORDS - {"quarter"}).isdisjoint(_name(subject)))
    require({"is", "are", "has", "have", "was", "were"}.isdisjoint(subject.casefold().split()))
    # "The chart shows Online sales" would narrow a question that names no series.
    said, asked = _printed(words(subject), view), _printed(words(rest), view)
    for tag, axis in (("r", view.members), ("s", view.across)):
        named = {token.text for token in said if token.tag == tag}
        require(len(named) in (0, len(axis.labels)) or any(token.tag == tag for token in asked))
    require(all(token.tag != "u" for token in said))
    require(not re.search(r"\bin (?!each |different |various |an? |the |several )\w+$", subject))
    return rest


def readings(question: str, view: View) -> list[list[Token]]:
    """The ways to tag `question`. There are two where a word such as "average" is printed too."""
    question = _POINTER.sub(" ", question).strip(" ,").rstrip("?.: ")
    raw = words(question)
    require(raw)
    _check_counting(raw, view)
    tokens = _printed(raw, view)
    if tokens[0].tag == "?" and tokens[0].text.casefold() in (
        "is",
        "are",
        "was",
        "were",
        "does",
        "did",
        "do",
    ):
        tokens[0] = Token("I", tokens[0].text)
    variants = [_measure(tokens, view, absorb) for absorb in (True, False)]
    return [_vocabulary(variant, view) for variant in dict.fromkeys(map(tuple, variants))]


def _printed(raw: list[str], view: View) -> list[Token]:
    """Tags the names of rows, series, units and axes; the longest match wins."""
    names = _names(view)
    stems = [_stem(word) for word in raw]
    longest = max(map(len, names))
    tokens, start = [], 0
    while start < len(raw):
        sizes = range(min(longest, len(raw) - start), 0, -1)
        size = next((n for n in sizes if tuple(stems[start : start + n]) in names), 0)
        found = names[tuple(stems[start : start + size])] if size else set()
        word = raw[start]
        if size == 1:
            found = _unless_ordinary(word, found, first=start == 0)
        specific = {token for token in found if token.tag in "rs"} or found
        require(len(specific) < 2)
        tokens.append(next(iter(specific), Token("?", word)))
        start += size if found and size else 1
    return tokens


def _unless_ordinary(word: str, found: set[Token], first: bool) -> set[Token]:
    """The label "A" is not the article; a column "Range" might be the operation, which settles nothing."""
    tags = _PHRASES.get((word.casefold(),))
    if tags is None and len(word) > 1:
        return found
    require(word.casefold() not in _OPERATOR_WORDS)
    exact = {token for token in found if token.tag not in "rs" or token.text == word}
    require(not exact or tags != "" or not (first or word.islower()))
    return exact


def _names(view: View) -> dict[Name, set[Token]]:
    figure = view.figure
    pairs = [(total, Token("!", total)) for total in view.totals if len(words(total)) > 1]
    for tag, noun_tag, axis in (("r", "n", view.members), ("s", "m", view.across)):
        for label in axis.labels:
            spellings = lexicon.spellings(label) if axis.times else {label}
            if lexicon.bracketed_unit(label) or tag == "s":
                spellings.add(_unbracketed(label))
            if tag == "s":
                spellings.add(re.sub(r"(?i)^number of ", "", label))
            pairs += [(spelling, Token(tag, label)) for spelling in spellings]
        pairs += [(noun, Token(noun_tag, "")) for noun in _nouns(axis, figure.category * (tag == "r"))]
    if figure.kind in ("bar", "pie") and len(figure.series) == 1:
        pairs.append(("category", Token("n", "")))
    for unit in {line.quantity.unit for line in view.lines}:
        aliases = (
            ("percent", "percentage", "share") if unit == "%" else english.PHRASES.get(f"unit.{unit}", ())
        )
        pairs += [(alias, Token("u", unit)) for alias in (unit, *aliases)]
    names: dict[Name, set[Token]] = {}
    for text, token in pairs:
        if name := _name(text):
            names.setdefault(name, set()).add(token)
    return names


def _nouns(axis: Axis, header: str) -> set[str]:
    return {header, axis.noun, lexicon.numbered_stem(axis.labels)} - {""}


def _unbracketed(text: str) -> str:
    return re.sub(r"\s*[(\[][^()]*[)\]]$", "", text)


def _title_parts(view: View) -> tuple[str, str, str]:
    """The title's quantity, what it is broken down by, and the rest; all empty if it is not that simple."""
    title = _unbracketed(view.figure.title).casefold()
    title = re.sub(rf"\bper (?={view.members.noun or '$'}\b)", "by ", title)
    if not (_QUALIFIERS | {"and", "or", "&", "/"}).isdisjoint(words(title)):
        return "", "", ""
    title = re.sub(r"^(?:number of|daily|weekly|monthly|quarterly|yearly|annual) ", "", title)
    head, *rest = re.split(r" (?=(?:by|in|for|of|at|on|across|during|over) )|[,:]| - ", title)
    members = re.search(r"\b(?:by|each|different|various) (\w+)(?: (?:in|for|of|at|on)\b|$)", title)
    return head, members[1] if members else "", " ".join(rest)


def _measure(tokens: list[Token], view: View, absorb: bool) -> list[Token]:
    """Tags the words of the axis title or the title's quantity, if every one of them is there."""
    for text in (_unbracketed(view.figure.measure), _title_parts(view)[0]):
        phrase = [word for word in words(text) if _PHRASES.get((word.casefold(),)) != ""]
        wanted = {*map(_stem, phrase)}
        operators = wanted & _OPERATOR_WORDS
        present = {_stem(token.text) for token in tokens if token.tag in "?sq"}
        if not wanted - operators or not wanted <= present:
            continue
        tagged = []
        for token, following in zip(tokens, [*tokens[1:], Token("", "")], strict=True):
            stem = _stem(token.text)
            if token.tag == "?" and stem in wanted:
                # In "the total of the total sales", only the second is printed text.
                printed = stem not in operators or (absorb and _stem(following.text) in wanted - {stem})
                token = Token("q", token.text) if printed else token
            tagged.append(token)
        tokens = tagged
    return tokens


def _vocabulary(tokens: tuple[Token, ...], view: View) -> list[Token]:
    _, members, rest = _title_parts(view)
    inert = {*_name(rest)} - _NUMBER_WORDS
    tagged, start = [], 0
    while start < len(tokens):
        token = tokens[start]
        texts = tuple(t.text.casefold() if t.tag == "?" else "" for t in tokens[start : start + 3])
        phrase = next((texts[:n] for n in (3, 2, 1) if texts[:n] in _PHRASES), None)
        if phrase and not (token.text == "A" and start):
            tagged += [Token(tag, " ".join(phrase)) for tag in _PHRASES[phrase]]
            start += len(phrase)
            continue
        if token.tag == "?":
            number = re.fullmatch(r"-?[0-9]{1,15}(?:,[0-9]{3})*(?:\.[0-9]{1,6})?", token.text)
            compared = "".join(t.tag for t in tagged).rstrip("u").endswith("T")
            if number and compared:
                token = Token("#", token.text.replace(",", ""))
            elif _stem(token.text) == _stem(members):
                token = Token("x", token.text)
            elif _stem(token.text) in inert and token.text.isalnum():
                token = Token("i", token.text)
        tagged.append(token)
        start += 1
    return tagged


def _check_counting(raw: list[str], view: View) -> None:
    """A "number of students" is the figure's quantity only if the figure counts students."""
    figure = view.figure
    headers = [figure.measure, *view.across.labels]
    countable = {
        _stem(match[1] or match[2])
        for text in (*headers, *re.findall(r"(?i)^number of .*", figure.title), _title_parts(view)[0])
        if (match := re.match(r"(?i)(?:total )?(?:number of (\w+)|(\w+s)(?: \w+ed| sold| \(.*)?$)", text))
    }
    countable |= {_stem(line.quantity.unit) for line in view.lines}
    if any(map(_COUNTS.match, [*headers, figure.title])):
        countable |= {_name(label)[0] for label in view.members.labels if _name(label)}
    text = " ".join(raw).casefold()
    for asks, noun in re.findall(r"\b(number of|amount of|how many(?: more| fewer)?) (?:the )?(\S+)", text):
        members = {"bar", "slice", _stem(_title_parts(view)[1])}
        members |= {_name(n)[0] for n in _nouns(view.members, figure.category) | _nouns(view.across, "")}
        is_members = asks == "how many" and _stem(noun) in members
        printed = any(f"{asks} {noun}" in header.casefold() for header in headers)
        require(printed or (_stem(noun) in countable) != is_members)
