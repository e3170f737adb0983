"""Finds the cells that a run of names and nouns points at."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction

from verimill.tools.algebra import lexicon, plain
from verimill.tools.algebra import terms as t
from verimill.tools.algebra.asked.names import Token, Tokens, numeric, tags, texts
from verimill.tools.algebra.asked.vocabulary import PLAIN_NOUNS
from verimill.tools.algebra.grid import Line, View
from verimill.tools.algebra.terms import Group, Number, Unsound, require

SIGNS = {">": ">", "<": "<", "≥": ">=", "≤": "<=", "=": "=="}
NAMES = "[rsqvunmxbi&*]*"
_FILTER = re.compile(r"([<>≥≤=])([qsvub]*)T(u?#u?|[AD][qsv]*|[qsvb]*r$)|B(u?#u?)&(u?#u?)")


def agreed[T: t.Term](attempts: Iterable[Callable[[], T]]) -> T:
    """The result of the attempts that succeed, if they have one."""
    found = []
    for attempt in attempts:
        with suppress(Unsound):
            found.append(attempt())
    require(len({term.value for term in found}) == 1)
    return found[0]


def constant(tokens: Tokens, like: t.Term) -> Number:
    return t.constant(Fraction(texts(tokens, "#")[0]), like.quantity)


class Selector:
    """An axis is known by its noun's tag: `n` for the rows and `m` for the series."""

    def __init__(self, views: list[View], choices: Sequence[str]) -> None:
        self.views, self.upright, self.choices = views, views[0], choices
        self.several = len(self.upright.lines) > 1

    def view(self, axis: str) -> View:
        require(axis == "n" or len(self.views) > 1)
        return self.views[axis == "m"]

    def line(self, axis: str, names: list[str]) -> Line:
        """The line along `axis` that is named, or the only one there is."""
        view = self.view(axis)
        require(len(names) == 1 or (not names and len(view.lines) == 1 and view.across.complete))
        lines = [line for line in view.lines if line.name in names or not names]
        require(lines)
        return lines[0]

    def cell(self, tokens: Tokens) -> Number:
        rows, series = texts(tokens, "r"), texts(tokens, "s")
        require(len(rows) == 1 and re.fullmatch(NAMES, tags(tokens)) and not set("&*") & set(tags(tokens)))
        if not self.upright.members.alike and series and len(self.views) > 1:
            require(len(series) == 1)
            return t.cell(self.line("m", rows), series[0])
        return t.cell(self.line("n", series), rows[0])

    def axis(self, tokens: Tokens, noun: Tokens) -> str:
        """The axis that `noun` stands for, or else the one that the names leave open; empty if both are."""
        if tags(noun) in ("n", "m"):
            return tags(noun)
        rows, series = len(texts(tokens, "r")), len(texts(tokens, "s"))
        axis = "n" if not self.several or series == 1 or "/" in tags(tokens) else "m" if rows == 1 else ""
        if not axis and texts(noun, "x") == ["group"] and self.upright.figure.kind == "bar":
            return "n"
        if axis and tags(noun) == "x" and noun[0].text not in PLAIN_NOUNS:
            # A guess such as "country" must not contradict what is known of the labels.
            members = self.view(axis).members
            require(members.noun in ("", *PLAIN_NOUNS) and not numeric(members))
        return axis

    def group(self, tokens: Tokens, axis: str) -> Group:
        """The members along `axis`, or with no axis the cells of several lines, after any filter."""
        match = _FILTER.search(tags(tokens))
        if not match:
            return self.unfiltered(tokens, axis)
        before, after = tokens[: match.start()], tokens[match.end() :]
        inside = [token for token in tokens[match.start() : match.end()] if token.tag in "qsv"]
        require(not match[3] or set(texts(tokens[slice(*match.span(3))], "s")) <= set(texts(before, "s")))
        # "Over 4 years" is no filter.
        require(not re.match("[nmx]", tags(after)))
        # Where labels hold numbers, "above 3" could be about the label.
        labels = (*self.upright.members.labels, *self.upright.across.labels)
        if numeric(self.upright.members) or numeric(self.upright.across):
            require(tags(before).endswith("v"))
        elif any(re.search(r"\d", label) for label in labels):
            require(inside or "u" in match[0] or set(tags(before[-1:] + after[:1])) & set("vqsbu"))
        group = self.unfiltered(before + inside + after, axis)
        if not match[1]:
            low, high = (constant(tokens[slice(*match.span(n))], group) for n in (4, 5))
            require(low.value < high.value and {low.value, high.value}.isdisjoint(group.value.values()))
            return plain.where(plain.where(group, low, ">"), high, "<")
        average = {"A": t.mean, "D": t.median}.get(match[3][0])
        if average:
            bound = average(group)
        elif match[3].endswith("r"):
            require(
                not re.match(r"\W*\d", tokens[-1].text) and not {"above", "below"} & {x.text for x in tokens}
            )
            bound = t.at(group, tokens[-1].text)
        else:
            bound = constant(tokens[slice(*match.span(3))], group)
        return plain.where(group, bound, SIGNS[match[1]])

    def unfiltered(self, tokens: Tokens, axis: str) -> Group:
        tokens = self.spelled_out(tokens)
        if match := re.search(r"/(s)t(s)", tags(tokens)):
            require(axis == "n")
            rest = tokens[: match.start()] + tokens[match.end() :]
            return t.each_ratio(*(self.unfiltered([*rest, tokens[match.start(n)]], "n") for n in (1, 2)))
        require(re.fullmatch(NAMES, tags(tokens).replace("O", "&")))
        if not axis:
            return plain.pool(*self.lines(tokens, "n" if len(texts(tokens, "r")) < 2 else "m"))
        own, other = "rs" if axis == "n" else "sr"
        line, view = self.line(axis, texts(tokens, other)), self.view(axis)
        named = self.listed(tokens, own)
        require(view.members.alike and not (named and "*" in tags(tokens)))
        # Beside a printed total, only "all the cities" is sure to leave it out.
        require(named or (line.complete and (not view.totals or axis in tags(tokens))))
        return t.read(line, named or tuple(line.cells))

    def lines(self, tokens: Tokens, axis: str) -> list[Group]:
        """Whole lines along `axis`: the named ones, or all."""
        view = self.view(axis)
        own, other = "rs" if axis == "n" else "sr"
        named = self.listed(tokens, other)
        require(view.across.alike and view.members.alike and not view.totals and own not in tags(tokens))
        lines = [self.line(axis, [name]) for name in named or view.across.labels]
        require((named or view.across.complete) and all(line.complete for line in lines))
        return [t.read(line, tuple(line.cells)) for line in lines]

    def listed(self, tokens: Tokens, tag: str) -> tuple[str, ...]:
        """No name, or several with a conjunction; and no conjunction that joins anything else."""
        names, outline = texts(tokens, tag), re.sub(f"[^{tag}&O]", "", tags(tokens))
        require(re.fullmatch(f"|(?:{tag}[&O]?)*{tag}[&O]{tag}", outline) and len(names) == outline.count(tag))
        return tuple(names)

    def spelled_out(self, tokens: Tokens) -> Tokens:
        """Replaces "from March to May" with the periods themselves."""
        match = re.search("frtr|fsts", tags(tokens))
        if not match:
            return tokens
        _, first, _, last = tokens[match.start() : match.end()]
        axis = self.upright.members if first.tag == "r" else self.upright.across
        require(axis.times and axis.complete)
        span = range(axis.times[first.text], axis.times[last.text] + 1)
        periods = [Token(first.tag, label) for label, time in axis.times.items() if time in span]
        require(len(periods) == len(span) > 1)
        return [*tokens[: match.start()], *periods[:-1], Token("&", ""), periods[-1], *tokens[match.end() :]]

    def price(self, item: str, counted: bool) -> Number:
        """What one of `item` costs. Beside other columns, only a `counted` item is sure to mean that."""
        figure = self.upright.figure
        require(counted or not self.several)
        lines = [
            line
            for line in self.upright.lines
            if re.fullmatch(
                r"(?i)(?:(?:unit )?price|cost)(?: each| per (?:item|unit))?(?: \(.\))?",
                line.name or figure.measure or "price" * bool(line.quantity.unit and not figure.title),
            )
            and line.quantity.unit in ("", *lexicon.CURRENCIES)
        ]
        require(len(lines) == 1 and not re.search(r"(?i)\bper\b|/|total", figure.title))
        require(not any(re.search(r"(?i)quantity|qty|pack|discount|tax", s.name) for s in figure.series))
        return t.cell(lines[0], item)
