"""Accounts for every word of a user's question: as the figure's printed text, or as known vocabulary."""

import re
from dataclasses import dataclass

from verimill.tools.algebra import lexicon
from verimill.tools.algebra.asked import vocabulary as known
from verimill.tools.algebra.asked.names import PERCENT, Token, Tokens, nouns, numeric, printed, tags
from verimill.tools.algebra.asked.vocabulary import OPERATORS, PHRASES, stem, stems, unbracketed, words
from verimill.tools.algebra.grid import View
from verimill.tools.algebra.terms import require

PURCHASE = "¤"
_AUXILIARIES = lexicon.wordset("is are was were does did do")
_COUNTS = re.compile(r"(?:number|count|quantity|frequency)\b", re.IGNORECASE)
_NUMBER = r"-?[0-9]{1,15}(?:,[0-9]{3})*(?:\.[0-9]{1,6})?"
_AMOUNT = rf"[{lexicon.CURRENCIES}]?{_NUMBER}%?"
_REWORDED = (
    # These ask for a label.
    (r"^what (?=has |had |have |(?:is|was) the (?:cheapest|(?:most|least) expensive)$)", "which "),
    (r"^what (?=(?:is|was) the (?:\w+ )?(?:most|least) (?:popular|preferred|liked|chosen|sold)\b)", "which "),
    # "The warmest temperature" names its quantity already.
    *((rf"\b(?:{said})\b(?: {meant.split()[1]}\b)?", meant) for meant, said in known.SUPERLATIVES.items()),
    (r"\bcheaper\b", "lower price"),
    (r"\bmore expensive\b", "higher price"),
    (rf"(?<!\S)({_AMOUNT}) or (?:more|higher|greater|above)\b", r"at least \1"),
    (rf"(?<!\S)({_AMOUNT}) or (?:less|fewer|lower|below)\b", r"at most \1"),
    (rf"\bover (?={_AMOUNT}(?!\w))(?!(?:19|20)\d\d\b)", "above "),
    (rf"\bunder (?={_AMOUNT}(?!\w))", "below "),
)
_OPTIONAL = lexicon.wordset("average mean total daily weekly monthly quarterly yearly annual")
"""Words of a printed measure that a question may leave out."""
_MARKS = lexicon.wordset("bar slice sector segment wedge value cell")
_DONE = lexicon.wordset("sold win read made")
_GETTING = lexicon.wordset("get got receive received earn earned")
_AWARDS = lexicon.wordset("vote score point mark")
_QUANTITIES = lexicon.wordset(
    "score mark price cost temperature salary population revenue profit income rainfall sale accuracy"
)
_UNGUESSABLE = lexicon.wordset("month year quarter day week season colour color")


def readings(question: str, subject: str, view: View) -> list[Tokens]:
    """The ways to tag `question`. There are two where a word such as "average" is printed too."""
    for pattern, replacement in _REWORDED:
        question = re.sub(pattern, replacement, question, flags=re.IGNORECASE)
    if "height" in stems(" ".join([view.figure.measure, *view.across.labels])):
        question = re.sub(
            r"\b(tall|short)(er|est)\b",
            lambda m: f"{'high' if m[1] == 'tall' else 'low'}{m[2]} height",
            question,
        )
    periods = [axis.noun for axis in (view.members, view.across) if axis.times]
    raw = words(re.sub(r"(?i)^when\b", f"which {periods[0]}" if len(periods) == 1 else "when", question))
    require(raw)
    titles = [_Title.of(text, view) for text in (view.figure.title, subject or _implied(raw, view))]
    _check_counting(raw, view, titles)
    tokens = printed(raw, view)
    if tokens[0].tag == "?" and raw[0].casefold() in (*_AUXILIARIES, PURCHASE):
        tokens[0] = Token("Y" if raw[0] == PURCHASE else "I", raw[0])
    measure = unbracketed(view.figure.measure)
    measures = [
        measure,
        re.sub(r"(?i) in (?:thousand|[a-z]+illion)s?\b.*", "", measure),
        *(title.quantity for title in titles),
    ]
    variants = [tuple(_measure(tokens, measures, view, absorb)) for absorb in (True, False)]
    return [_vocabulary(variant, view, titles) for variant in dict.fromkeys(variants)]


def _implied(raw: list[str], view: View) -> str:
    """Where the figure does not say what its numbers are, the one well-known quantity that the question names."""
    figure = view.figure
    silent = not figure.title and figure.measure.casefold() in ("", "value", "values")
    if not silent or any(line.quantity.unit not in ("", *lexicon.CURRENCIES) for line in view.lines):
        return ""
    unknown = {stem(token.text) for token in printed(raw, view) if token.tag == "?"}
    named = unknown & _QUANTITIES
    return named.pop() if len(named) == 1 and (view.across.alike or view.across.labels == ("",)) else ""


@dataclass(frozen=True)
class _Title:
    """A printed title, or the subject of an opening sentence. The parts are empty unless it is simple."""

    text: str
    quantity: str = ""
    members: str = ""
    """What the quantity is broken down by."""
    rest: str = ""

    @classmethod
    def of(cls, text: str, view: View) -> _Title:
        title = re.sub(rf"\bper (?={view.members.noun or '$'}\b)", "by ", unbracketed(text).casefold())
        if not known.QUALIFIERS.isdisjoint(words(title)) or re.search(
            r"\b(?:and|or)\b|[&/]", title.split(" by ")[0]
        ):
            return cls(text)
        # Over labels that are ages, "Ages of children" does not name the numbers.
        if numeric(view.members) and not title.startswith("number of "):
            return cls(text)
        if poll := re.fullmatch(r"(?:most (?:preferred|popular)|favou?rite) (\w+)", title):
            return cls(text, members=poll[1])
        shares = all(line.quantity.unit == "%" for line in view.lines)
        title = re.sub(rf"^(?:{'|'.join(('number', *PERCENT * shares))}) of ", "", title)
        head, *rest = re.split(
            r" (?=(?:by|in|for|of|at|on|to|across|during|over|each|he|she|they) )|[,:]| - ", title
        )
        members = re.search(r"\b(?:by|each|different|various) (\w+)(?: (?:in|for|of|at|on)\b|$)", title)
        return cls(text, head, members[1] if members else "", " ".join(rest))


def _measure(tokens: Tokens, measures: list[str], view: View, absorb: bool) -> Tokens:
    """Tags the words of each printed measure, if every one of them that matters is there."""
    shares = PERCENT if any(line.quantity.unit == "%" for line in view.lines) else ()
    for text in measures:
        wanted = {stem(w) for w in words(text) if PHRASES.get((w.casefold(),)) not in ("", "v")} - {*shares}
        # "Share of households" may lose its first word, but "Market share" not its last.
        if re.search(rf"(?i)\w (?:{'|'.join(PERCENT)})\b(?! of)", text) and "u" not in tags(tokens):
            continue
        operators = wanted & OPERATORS
        present = {word for token in tokens if token.tag in "?sq" for word in stems(token.text)}
        # Either word is enough for "Units sold".
        needed = wanted - _OPTIONAL
        if len(needed) == 2 and needed & _DONE:
            needed = (needed & present) or needed
        if not needed - operators or not needed <= present:
            continue
        tagged = []
        for token, following in zip(tokens, [*tokens[1:], Token("", "")], strict=True):
            word = stem(token.text)
            if token.tag == "?" and word in wanted:
                # In "the total of the total sales", only the second is printed text.
                is_printed = word not in operators or (absorb and stem(following.text) in wanted - {word})
                token = Token("q", token.text) if is_printed else token
            tagged.append(token)
        tokens = tagged
    return tokens


def _vocabulary(tokens: tuple[Token, ...], view: View, titles: list[_Title]) -> Tokens:
    tagged: Tokens = []
    start, longest = 0, max(map(len, PHRASES))
    while start < len(tokens):
        token = tokens[start]
        ahead = tuple(t.text.casefold() if t.tag == "?" else "" for t in tokens[start : start + longest])
        phrase = next((ahead[:n] for n in range(longest, 0, -1) if ahead[:n] in PHRASES), None)
        if ahead[:2] == ("number", "of") and _counts_members(tokens[start + 2 :]):
            tagged.append(Token("K", "number of"))
            start += 2
        elif ahead[:2] == ("in", "all") and start + 2 < len(tokens):
            start += 1
        elif phrase and not (token.text == "A" and start):
            tagged += [Token(tag, " ".join(phrase)) for tag in PHRASES[phrase]]
            start += len(phrase)
        else:
            beside = (tags(tagged), tags([*tokens[start + 1 : start + 2]]))
            tagged.append(_other(token.text, *beside, view, titles) if token.tag == "?" else token)
            # "All four streets" must agree with the figure.
            if tags(tagged).endswith(("*#n", "*#m")):
                axis = view.members if token.tag == "n" else view.across
                require(tagged.pop(-2).text == str(len(axis.labels)))
            # "What is the highest revenue company?" asks for a label.
            if re.fullmatch(r"W[23]?[_^][qs]+[nmx]", tags(tagged)) and tokens[start - 1].tag in "qs":
                tagged[0] = Token("H", "which")
            start += 1
    return tagged


def _counts_members(following: tuple[Token, ...]) -> bool:
    return any(
        token.tag in "nm" or (token.tag == "?" and PHRASES.get((token.text.casefold(),)) in ("b", "v"))
        for token in following[:1]
    )


def _other(word: str, before: str, after: str, view: View, titles: list[_Title]) -> Token:
    """A word that is neither a printed name nor vocabulary, given the tags on either side of it."""
    root = stem(word)
    inert = word.isalnum() and root not in known.NUMBER_WORDS and any(root in stems(t.rest) for t in titles)
    if re.fullmatch(_NUMBER, word) and (not inert or before.rstrip("u").endswith("T")):
        return Token("#", word.replace(",", ""))
    if word.casefold() in known.CARDINALS:
        return Token("#", str(known.CARDINALS[word.casefold()]))
    if root in ("percent", "percentage"):
        return Token("c", root)
    if root in known.CHOOSING and _is_poll(view, titles):
        return Token("q", root)
    if root in _GETTING and not _AWARDS.isdisjoint(
        stems(" ".join([view.figure.measure, *view.across.labels]))
    ):
        return Token("q", root)
    if any(root == stem(title.members) for title in titles):
        return Token("x", root)
    introduced = before.endswith(tuple("HKF*PE")) or before == "W"
    guessable = root in lexicon.MEMBER_NOUNS - _UNGUESSABLE
    if root in known.PLAIN_NOUNS:
        guessable, introduced = True, introduced or after in ("r", "s") or before.endswith(("r", "s"))
    return Token("x" if guessable and introduced else "i" if inert else "?", root)


def _is_poll(view: View, titles: list[_Title]) -> bool:
    """Whether the numbers are of those who chose each label."""
    said = stems(" ".join([view.figure.category, view.figure.measure, *(title.text for title in titles)]))
    return not known.CHOOSING.isdisjoint(said) and (known.QUALIFIERS | {"least"}).isdisjoint(said)


def _check_counting(raw: list[str], view: View, titles: list[_Title]) -> None:
    """A "number of students" is the figure's quantity only if the figure counts students."""
    figure = view.figure
    headers = [figure.measure, *view.across.labels]
    counts = [title.text for title in titles if title.text.casefold().startswith("number of ")]
    countable = {
        stem(match[1] or match[2])
        for text in (*headers, *counts, *(title.quantity for title in titles))
        if (
            match := re.match(
                r"(?i)(?:total )?(?:number of (\w+)|(\w+s)(?: \w+ed| sold| won| read| made| \(.*)?$)", text
            )
        )
    }
    countable = countable - {"value"} | {stem(line.quantity.unit) for line in view.lines}
    if any(map(_COUNTS.match, [*headers, *counts])):
        labels = (*view.members.labels, *view.across.labels)
        countable |= {stems(label)[0] for label in labels if stems(label)}
    members = {*_MARKS, *(stem(title.members) for title in titles)}
    members |= {stems(n)[0] for n in nouns(view.members, figure.category) | nouns(view.across, "")}
    guessed = lexicon.MEMBER_NOUNS | known.PLAIN_NOUNS | {stem("series"), "data", "legend"}
    kinds = "|".join(re.escape(label.casefold()) for label in view.across.labels)
    # In "how many gold medals", the series' name only qualifies what is counted.
    text = re.sub(
        rf"(?<= )(?:{kinds}) (?=(\w+))",
        lambda m: m[0] * (stem(m[1]) not in countable),
        " ".join(raw).casefold(),
    )
    measured = {*stems(" ".join([figure.measure, *(title.quantity for title in titles)]))} - {"value"}
    asking = r"\b(number of|amount of|how many(?: more| fewer)?) (?:of )?(?:the )?(?:different )?(\S+)"
    for asks, noun in re.findall(asking, text):
        if any(f"{asks} {noun}" in header.casefold() for header in headers) or (
            asks == "amount of" and stem(noun) in measured & lexicon.MASS_NOUNS
        ):
            continue
        if stem(noun) in countable:
            require(stem(noun) not in members and not all(line.quantity.unit == "%" for line in view.lines))
        else:
            require(stem(noun) not in measured)
            require(
                (asks == "how many" and stem(noun) in members | guessed)
                or (asks == "number of" and _counts_members((*printed([noun], view),)))
            )
