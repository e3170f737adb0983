"""The shapes of a plain question, as patterns over the tags of its words."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from verimill.tools.algebra import lexicon, plain
from verimill.tools.algebra import terms as t
from verimill.tools.algebra.asked.amounts import SUMMABLE, Amounts, by_rule, without
from verimill.tools.algebra.asked.names import Token, Tokens, tags, texts
from verimill.tools.algebra.asked.selection import NAMES, SIGNS, constant
from verimill.tools.algebra.asked.vocabulary import BARE_HEADER
from verimill.tools.algebra.grid import View
from verimill.tools.algebra.numbers import places
from verimill.tools.algebra.terms import Group, Number, Term, Text, require

_CATCH_ALL = re.compile(r"(?i)\b(?:others?|world|global|all|total|average|rest|none)\b")


class Parser(Amounts):
    def __init__(self, views: list[View], choices: Sequence[str], verdicts: tuple[str, str]) -> None:
        super().__init__(views, choices)
        self.verdicts = verdicts

    def question(self, tokens: Tokens) -> Term:
        rules: list[tuple[str, Callable[..., Term]]] = [
            (r"Y((?:#?r&?)+)", self.purchase),
            (r"I([^<>≥≤=]*)([<>≥≤=])(@)T(.+)", self.compare),
            (r"I(@)([23]?[_^])(@)", self.is_ranked),
            (r"I(.*?[^T])(u?#u?)", lambda a, b: self.compare(a, [Token("=", "")], [], b)),
            (r"W?K(?:b[PE][nx]|m[PE]n)", partial(self.count_each, "m")),
            (r"W?Kn[PE]m", partial(self.count_each, "n")),
            (r"W?K([nx])([qv]*s[qv]*[<>][qv]*|[<>]sq*)T([qv]*s[qv]*)", self.count_ahead),
            (r"W?\+?K([nmxbv])(.*?)\+?", self.count),
            (r"(H|W(?=[nmxb]))(F?)([nmxb]?)([^_^<>23+A]*)([23]?[_^]|[<>](?!@T))([+A]?)(.*)", self.which),
            (
                r"H([nmxb])(.*T.*|@(?:v#|[vqsu]#u|[vqs]u#))",
                lambda noun, rest: plain.only(self.members(rest, noun)),
            ),
            (r"K(q+r+)O(r)", lambda a, b: self.number([Token("+", "total"), *a, Token("&", "or"), *b])),
            (r"K(q@\*[nmx]q*)", lambda names: self.number([Token("+", "total"), *names])),
            (r"K(q+x?r+&rq*)", lambda names: self.number([Token("+", "total"), *without(names, "x")])),
            (r"[KC]([<>])(.+)T(.+)", self.excess),
            (r"C(.+)(>)T(.+)", lambda a, side, b: self.excess(side, a, b)),
            (r"[WC]([uc]?)(@)([d↑↓])(@)f([rs])t([rs])(@)", self.change),
            (r"W[uc]\+(@)", self.share),
            (r"[WCK]?(.+)", self.number),
        ]
        return by_rule(tokens, rules)

    # Counts.

    def count(self, noun: Tokens, tokens: Tokens) -> Number:
        if set("TB#") & set(tags(tokens)):
            return t.count(self.members(tokens, noun))
        grouped = self.several and self.upright.figure.kind == "bar" and noun[0].text == "group"
        require(set(tags(tokens)) <= {"*"} and (noun[0].tag != "x" or grouped))
        if noun[0].tag in "nmx":
            require(noun[0].text in ("category", "label", "group", "series") or not self.tallies())
            return self.count_each("m" if noun[0].tag == "m" else "n")
        group = self.members([], noun)
        require(not self.upright.totals and all(group.value.values()))
        return t.count(group)

    def tallies(self) -> bool:
        """Whether the numbers may count the labels' kind, so that "how many animals" could be their sum."""
        view = self.upright
        headers = (
            [view.figure.measure]
            if view.across.alike
            else [x or view.figure.measure for x in view.across.labels]
        )
        named = view.members.times or lexicon.numbered_stem(view.members.labels)
        return not named and any(BARE_HEADER.fullmatch(x) or "stock" in x.casefold() for x in headers)

    def count_ahead(self, noun: Tokens, a: Tokens, b: Tokens) -> Number:
        """As in "in how many years is Laos greater than Ghana"."""
        sign, a = ">" if ">" in tags(a) else "<", without(a, "<>")
        require(texts(a, "s") != texts(b, "s"))
        gaps = t.each_difference(self.members(a, noun), self.members(b, noun))
        return t.count(plain.where(gaps, t.constant(Fraction(0), gaps.quantity), sign))

    def count_each(self, axis: str) -> Number:
        """How many members every line along `axis` has."""
        view = self.view(axis)
        require(view.members.complete and not view.totals and all(line.complete for line in view.lines))
        return t.count(t.read(view.lines[0], view.members.labels))

    # Labels.

    def offered(self, axis: str) -> list[str]:
        """The labels along `axis` that are options."""
        choices = [choice.casefold() for choice in self.choices]
        labels = (self.upright.members if axis == "n" else self.upright.across).labels
        return [label for label in labels if label.casefold() in choices]

    def which(self, *parts: Tokens) -> Text:
        asks, following, noun, before, place, each, after = parts
        if not each and re.fullmatch(rf"[qv]+\+{NAMES}", tags(after)):
            each, after = [token for token in after if token.tag == "+"], without(after, "+")
        if tags(after).startswith("sPs"):
            after = [Token("/", "ratio"), after[0], Token("t", "to"), *after[2:]]
        tokens = before + after
        # "Which is the largest city?" does not say largest by what.
        require(not re.match(r"[nmx]", tags(after)) and "T" not in tags(tokens))
        # "Which price is the highest?" may want the price.
        quantities = tuple("vqu" if self.upright.across.alike else "vqus")
        require(noun or following or asks[0].text == "who" or not tags(before).startswith(quantities))
        axes = [axis for axis in "nm" if self.offered(axis)]
        axis = self.axis(tokens, noun) or (axes[0] if len(axes) == 1 and tags(noun) != "b" else "")
        require(axis)
        own = "r" if axis == "n" else "s"
        if following:
            require(len(self.offered(axis)) == len(self.choices) > 1 and own not in tags(tokens))
            *names, last = (Token(own, label) for label in self.offered(axis))
            tokens = [*names, Token("O", ""), last, *tokens]
        group = self.summaries(tokens, axis, each[0]) if each else self.group(noun + tokens, axis)
        answer = self.placed(group, place)
        require(not self.choices or answer.value in self.offered(axis))
        # "World" and "Other" are no answer to "which country".
        require(self.choices or tags(noun) != "x" or not _CATCH_ALL.search(" ".join(group.value)))
        return answer

    def summaries(self, tokens: Tokens, axis: str, operation: Token) -> Group:
        """As in "which store has the highest total sales across all quarters"."""
        own = "r" if axis == "n" else "s"
        if not self.several:
            group = self.group(tokens, axis)
            require(operation.tag == "+" and group.quantity.adds and not self.upright.totals)
            return group
        require(re.fullmatch(NAMES, tags(tokens).replace("O", "&")))
        named = self.listed(tokens, own) if own in tags(tokens) else ()
        groups = self.lines(without(tokens, own + "&O") if named else tokens, axis)
        require(not named or not set("rs") - {own} & set(tags(tokens)))
        groups = [t.read(group.args[0], named) if named else group for group in groups]
        if operation.tag == "A":
            return t.each_mean(*groups)
        require(self.view(axis).adds_across() or SUMMABLE.search(" ".join(texts(tokens, "q"))))
        return t.each_total(*groups)

    def is_ranked(self, subject: Tokens, place: Tokens, rest: Tokens) -> Text:
        """As in "does Oslo have the highest value in Q1"."""
        if not self.several or not self.upright.across.alike:
            subject, rest = without(subject, "s"), [*rest, *(x for x in subject if x.tag == "s")]
        names = [token for token in subject if token.tag in "rs"]
        require(len(names) == 1 and names[0].tag not in tags(rest) and not re.match(r"[nmx]", tags(rest)))
        require(not set("&*") & set(tags(subject)))
        group = self.group(rest, "n" if names[0].tag == "r" else "m")
        best = t.rank(group, int(place[0].tag) if place[1:] else 1, place[-1].tag == "^")
        return plain.holds(t.at(group, names[0].text), best, "==", *self.verdicts)

    def compare(self, a: Tokens, side: Tokens, shared: Tokens, b: Tokens) -> Text:
        sign = SIGNS[side[0].tag]
        if re.fullmatch(f"u?#{NAMES}", tags(b)):
            first = self.number(a + shared + without(b, "#"))
            second = constant(b, first)
            # A claim that the mean "is 70.6" may be a rounded one.
            step = Fraction(1, 10 ** (places(second.value) or 0))
            require(sign != "==" or not 0 < abs(first.value - second.value) < step)
            return plain.holds(first, second, sign, *self.verdicts)
        # Without a quantity, "above" may be about position, and "2020 is greater" about the year.
        by_name = side[0].text not in ("above", "below") and not any(
            r[0].isdigit() for r in texts(a + b, "r")
        )
        require(by_name or set("vqs") & set(tags(a + shared + b)))
        require(tags(b) != "r" or self.upright.members.times or not b[0].text[0].isdigit())
        first, second = self.pair(a + shared, b)
        # A tie may be too fine for the printed digits, or have an option of its own.
        require(first.value != second.value or (sign == "==" and len(self.choices) < 3))
        return plain.holds(first, second, sign, *self.verdicts)
