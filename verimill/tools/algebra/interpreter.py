"""Turns a plain English question about a figure into a program, or declines."""

import random
import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from verimill.tools.algebra import lexicon, tagging
from verimill.tools.algebra import terms as t
from verimill.tools.algebra.composition import Composition, assemble
from verimill.tools.algebra.grid import Axis, Line, View, views
from verimill.tools.algebra.numbers import distance_from_half
from verimill.tools.algebra.phrasing import Speaker
from verimill.tools.algebra.tagging import Token
from verimill.tools.algebra.terms import Group, Number, Term, Text, Unsound, require
from verimill.tools.figures.figure import Figure

MAX_QUESTION_CHARS = 600
MAX_FACTS = 200

_PLACES = {"whole number": 0, "integer": 0, "tenth": 1, "hundredth": 2, "one": 1, "two": 2, "three": 3}
_PLACES |= {"1": 1, "2": 2, "3": 3}
_ROUNDING = re.compile(
    r"[ ,(]+(?:round(?:ed)? |give |correct )?(?:(?:your|the) (?:answer|result) |it )?to "
    r"(?:the nearest (whole number|integer|tenth|hundredth)|(one|two|three|[123]) decimal places?)[).? ]*$",
    re.IGNORECASE,
)
_SCALE = re.compile(
    r"thousand|million|billion|trillion|hundreds|\b(?:000s?|bn|mn)\b|[$€£] ?[kmb]\b", re.IGNORECASE
)
_BARE_HEADER = re.compile(r"|values?|number|count|amount|quantity|frequency", re.IGNORECASE)
_AGGREGATES: dict[str, Callable[[Group], Number]] = {"+": t.total, "A": t.mean, "D": t.median, "G": t.spread}

Tokens = list[Token]


def interpret(question: str, figure: Figure, choices: Sequence[str] = ()) -> Composition | None:
    """The program that answers `question`, or None unless every word of it has one clear meaning."""
    if len(question) > MAX_QUESTION_CHARS or not (both := views(figure)):
        return None
    text = " ".join(question.split())
    rounding = None
    if stated := _ROUNDING.search(text):
        text, rounding = text[: stated.start()], _PLACES[(stated[1] or stated[2]).lower()]
    try:
        taggings = tagging.readings(tagging.without_introduction(text, both[0]), both[0])
    except Unsound:
        return None
    found = []
    for tokens in taggings:
        try:
            found.append(_Parser(tokens, both, choices).composition(question, rounding))
        except Unsound:
            continue
    return found[0] if len({composition.answer for composition in found}) == 1 else None


def _tags(tokens: Tokens) -> str:
    return "".join(token.tag for token in tokens)


def _texts(tokens: Tokens, tag: str) -> list[str]:
    return list(dict.fromkeys(token.text for token in tokens if token.tag == tag))


def _numeric(axis: Axis) -> bool:
    """Whether the labels are themselves amounts, as in a frequency table."""
    return not axis.times and any(re.match(r"\W*\d", label) for label in axis.labels)


class _Parser:
    def __init__(self, tokens: Tokens, both: list[View], choices: Sequence[str]) -> None:
        self.tokens, self.views, self.choices = tokens, both, [choice.strip() for choice in choices]
        self.tags = _tags(tokens)
        self.view = both[0]

    def composition(self, question: str, rounding: int | None) -> Composition:
        root = self.parse()
        used = t.inputs(root)
        require(sum(map(len, used.values())) <= MAX_FACTS)
        self.check_quantity(root, list(used))
        if isinstance(root, Number):
            require(rounding is None or distance_from_half(root.value, rounding))
            require(not self.choices or any(re.search(r"\d", choice) for choice in self.choices))
            require(not self.choices or not all(map(self.label_of, self.choices)))
        else:
            require(rounding is None)
        return assemble(root, question, rounding, Speaker(self.view, "en", random.Random(0)))

    def parse(self) -> Term:
        # `@` stands for a run of names and nouns; the tags are those of `tagging`.
        rules: list[tuple[str, Callable[..., Term]]] = [
            (r"K([nmxb])(@)([<>])T(u?#u?)(@)", self.count_beyond),
            (r"Kb", self.count_all),
            (r"(?:[WC]|K(?![nmxb]))?(@)", self.cell),
            (r"W?([rs]*)([+ADG^_])(@)", self.aggregate),
            (r"W?([rs]*)(\+)(@)\+", self.aggregate),
            (r"(?:C|K(?![nmxb]))(@)(\+)(@)", self.aggregate),
            (r"W?(v)([_^])(b@)", self.aggregate),
            (r"(?:H|W(?=[nmxb]))F?([nmxb]?)(@)([_^<>])([+A]?)(@(?:O@)?)", self.which),
            (r"W?\|?-B(?:\^(@)&_|_(@)&\^)(@)", self.spread),
            (r"W?(\|?)-(@)B(@)&(@)", self.difference),
            (r"[KC]([<>])(@)T(@)", self.excess),
            (r"W?(@)~(@)", lambda a, b: t.change(*self.pair([], a, b)[::-1])),
            (r"W?/(@)t(@)", self.ratio),
            (r"W?(@)%(@)", self.ratio),
            (r"I(@)([<>])(@)T(u?#u?|@)", self.compare),
        ]
        for pattern, build in rules:
            if match := re.fullmatch(pattern.replace("@", "[rsqvunmxbi&*]*"), self.tags):
                return build(*(self.tokens[start:end] for start, end in match.regs[1:]))
        raise Unsound

    def check_quantity(self, root: Term, lines: list[Line]) -> None:
        """The question must be about what these lines measure, in their unit."""
        figure, tags = self.view.figure, set(self.tags)
        self.check_wording(root, tags)
        require(all(_texts(self.tokens, "u") in ([], [line.quantity.unit]) for line in lines))
        if "b" in tags:
            kinds = {
                "pie" if token.text.startswith("slice") else "bar"
                for token in self.tokens
                if token.tag == "b"
            }
            require(
                kinds == {figure.kind} and all(f.value >= 0 for line in lines for f in line.cells.values())
            )
        if root.op != "cell":
            require(not any(lexicon.IDENTIFIER.fullmatch(line.name) for line in lines))
        # With "in thousands" printed, 12 and 12,000 could both be meant.
        printed = [figure.title, figure.measure, *(f"{line.name} {line.quantity.unit}" for line in lines)]
        if _SCALE.search(" ".join(printed)) and ("#" in tags or root.op not in ("which", "exceeds", "ratio")):
            require(any(_SCALE.search(unit) for unit in _texts(self.tokens, "u")))

    def check_wording(self, root: Term, tags: set[str]) -> None:
        upright = self.views[0]
        # Headers that are not periods or the like name their quantities, and the title then does not.
        headed = not upright.across.alike and not all(map(_BARE_HEADER.fullmatch, upright.across.labels))
        named = "s" in tags if headed else "q" in tags
        if named:
            return
        unambiguous = root.op in ("exceeds", "difference", "ratio") or "s" in tags or self.view.transposed
        require((unambiguous or tags & set("vbu")) and not tags & set("iq"))
        require(root.op == "cell" or "s" in tags or not _numeric(upright.members))

    def label_of(self, choice: str) -> str | None:
        labels = self.view.members.labels
        return next((label for label in labels if label.casefold() == choice.casefold()), None)

    def line(self, names: list[str]) -> Line:
        """The line that is named, or the only one there is."""
        require(len(names) == 1 or (not names and len(self.view.lines) == 1 and self.view.across.complete))
        lines = [line for line in self.view.lines if line.name in names or not names]
        require(lines)
        return lines[0]

    def turn(self) -> None:
        require(len(self.views) > 1)
        self.view = self.views[1]

    def cell(self, tokens: Tokens) -> Number:
        rows, series = _texts(tokens, "r"), _texts(tokens, "s")
        require(len(rows) == 1 and not set("&*") & set(_tags(tokens)))
        if not self.view.members.alike and series and len(self.views) > 1:
            self.turn()
        if self.view.transposed:
            require(len(series) == 1)
            return t.cell(self.line(rows), series[0])
        return t.cell(self.line(series), rows[0])

    def group(self, tokens: Tokens, noun: str = "") -> Group:
        """The named or all members of one row or series. `noun` is the tag for what the members are."""
        rows, series, tags = _texts(tokens, "r"), _texts(tokens, "s"), _tags(tokens)
        several = len(self.view.lines) > 1
        across = noun == "m" or (noun != "n" and several and len(rows) == 1 and len(series) != 1)
        if across:
            self.turn()
            rows, series = series, rows
        line = self.line(series)
        require(
            self.view.members.alike and (len(rows) > 1) == ("&" in tags or "O" in tags) and len(rows) != 1
        )
        require(not rows or "*" not in tags)
        return t.read(line, tuple(rows) or self.everyone(line, noun + tags))

    def everyone(self, line: Line, tags: str) -> tuple[str, ...]:
        # Beside a printed total, only "all the cities" is sure to leave it out.
        require(line.complete and (not self.view.totals or ("m" if self.view.transposed else "n") in tags))
        return tuple(line.cells)

    def aggregate(self, before: Tokens, operation: Tokens, after: Tokens) -> Number:
        tokens, tag = before + after, operation[0].tag
        # "The average age" is not about the values where ages are the labels.
        require(not re.match(r"[*i]*[nmx]", _tags(tokens)))
        one_cell = len(_texts(tokens, "r")) == 1 and (
            len(_texts(tokens, "s")) == 1 or len(self.view.lines) == 1
        )
        if tag == "+" and one_cell and (len(self.view.lines) == 1 or self.view.across.alike):
            number = self.cell(tokens)
            require(number.quantity.adds and not self.view.totals and not set("nmx") & set(self.tags))
            return number
        group = self.group(tokens)
        if tag in "^_":
            # "What is the largest bar?" may want its label.
            require("b" not in self.tags or set("vqs") & set(self.tags))
            return t.rank(group, 1, tag == "^")
        require(tag != "+" or group.quantity.adds or operation[0].text == "sum")
        return _AGGREGATES[tag](group)

    def spread(self, *parts: Tokens) -> Number:
        return self.aggregate([], [Token("G", "range")], [token for part in parts for token in part])

    def which(self, noun: Tokens, before: Tokens, extreme: Tokens, each: Tokens, after: Tokens) -> Text:
        tokens, kind = before + after, _tags(noun)
        # "Which is the largest city?" does not say largest by what.
        require(not re.match(r"[nmx]", _tags(after)) and "&" not in _tags(after))
        group = self.row_summaries(tokens, kind, each[0].tag) if each else self.candidates(tokens, kind)
        require(extreme[0].tag in "^_" or len(group.value) == 2)
        answer = t.which(group, 1, extreme[0].tag in "^>")
        require(not self.choices or answer.value in map(self.label_of, self.choices))
        return answer

    def candidates(self, tokens: Tokens, noun: str) -> Group:
        if "F" not in self.tags:
            return self.group(tokens, noun)
        require(noun != "m" and not set("rO&") & set(_tags(tokens)) and self.view.members.alike)
        labels = [self.label_of(choice) or "" for choice in self.choices]
        return t.read(self.line(_texts(tokens, "s")), tuple(dict.fromkeys(labels)))

    def row_summaries(self, tokens: Tokens, noun: str, operation: str) -> Group:
        """As in "which store has the highest total sales across all quarters"."""
        require(noun in ("n", "m") and not set("rsFO&") & set(self.tags))
        if noun == "m":
            self.turn()
        view = self.view
        require(view.across.alike and view.across.complete and view.members.alike and not view.totals)
        groups = [t.read(line, self.everyone(line, noun)) for line in view.lines]
        require(operation == "A" or view.adds_across())
        return t.each_mean(*groups) if operation == "A" else t.each_total(*groups)

    def count_beyond(
        self, noun: Tokens, before: Tokens, side: Tokens, bound: Tokens, after: Tokens
    ) -> Number:
        group = self.group(before + after, _tags(noun))
        limit = t.constant(Fraction(_texts(bound, "#")[0]), group.quantity)
        return t.count(t.keep(group, limit, side[0].tag == ">"))

    def count_all(self) -> Number:
        return t.count(self.group([]))

    def pair(self, shared: Tokens, a: Tokens, b: Tokens) -> tuple[Number, Number]:
        """Two cells. What one side leaves unsaid, it shares with the other."""

        def completed(own: Tokens, other: Tokens) -> Tokens:
            require(set("rs") & set(_tags(own)))
            borrowed = [token for token in other if token.tag in "rs" and token.tag not in _tags(own)]
            return shared + own + borrowed

        first, second = self.cell(completed(a, b)), self.cell(completed(b, a))
        same_line, same_member = (first.args[n] == second.args[n] for n in (0, 1))
        require(same_line != same_member or self.view.across.alike)
        require(not (same_line and same_member) and (same_member or self.view.members.alike))
        return first, second

    def difference(self, absolute: Tokens, shared: Tokens, a: Tokens, b: Tokens) -> Number:
        first, second = self.pair(shared, a, b)
        require("%" not in _texts(self.tokens, "u"))
        if first.value >= second.value:
            return t.difference(first, second)
        # Some would subtract in the order given; the options can show that this is not meant.
        require(
            absolute or (self.choices and not any(re.search(r"[-−–]", choice) for choice in self.choices))
        )
        return t.difference(second, first)

    def excess(self, side: Tokens, a: Tokens, b: Tokens) -> Number:
        first, second = self.pair([], a, b)
        require("%" not in _texts(self.tokens, "u"))
        return t.difference(first, second) if side[0].tag == ">" else t.difference(second, first)

    def ratio(self, a: Tokens, b: Tokens) -> Number:
        require("u" not in self.tags)
        return t.ratio(*self.pair([], a, b))

    def compare(self, a: Tokens, side: Tokens, shared: Tokens, b: Tokens) -> Text:
        if numbers := _texts(b, "#"):
            first = self.cell(a + shared)
            second = t.constant(Fraction(numbers[0]), first.quantity)
        else:
            # Without a quantity, "above" may be about position, and "2020 is greater" about the year.
            by_name = side[0].text not in ("above", "below") and not any(
                r[0].isdigit() for r in _texts(a + b, "r")
            )
            require(by_name or set("vqs") & set(self.tags))
            first, second = self.pair([], a + shared, b)
        return t.exceeds(first, second) if side[0].tag == ">" else t.exceeds(second, first)
