"""The shapes of a phrase that names one number, as patterns over the tags of its words."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce

from verimill.tools.algebra import plain
from verimill.tools.algebra import terms as t
from verimill.tools.algebra.asked.names import Token, Tokens, tags, texts
from verimill.tools.algebra.asked.selection import NAMES, Selector, agreed
from verimill.tools.algebra.terms import Group, Number, Text, Unsound, require

_AGGREGATES: dict[str, Callable[[Group], Number]] = {
    "+": t.total,
    "A": t.mean,
    "D": t.median,
    "G": t.spread,
    "M": plain.mode,
}
SUMMABLE = re.compile(r"(?i)\b(?:price|score|mark)s?\b")


def by_rule[T: t.Term](tokens: Tokens, rules: Sequence[tuple[str, Callable[..., T]]]) -> T:
    """Applies the first rule that matches. `@` stands for a run of names and nouns."""
    for pattern, build in rules:
        if match := re.fullmatch(pattern.replace("@", NAMES), tags(tokens)):
            return build(*(tokens[start:end] for start, end in match.regs[1:]))
    raise Unsound


def without(tokens: Tokens, unwanted: str) -> Tokens:
    return [token for token in tokens if token.tag not in unwanted]


class Amounts(Selector):
    def number(self, tokens: Tokens) -> Number:
        rules: list[tuple[str, Callable[..., Number]]] = [
            (r"(@)", self.cell),
            (r"(\|?)-(@)B(.+)", self.difference),
            (r"/(sts)(@)", self.quotient),
            (r"/(.+)", lambda rest: self.binary(rest, "t", t.ratio)),
            (r"(.+%.+)", lambda rest: self.binary(rest, "%", t.ratio)),
            (r"(.+~.+)", lambda rest: self.binary(rest, "~", lambda a, b: t.change(b, a))),
            (r"(@p@)", lambda rest: self.binary(rest, "p", t.plus)),
            (r"([+A])(.*[_^].*&.*[_^].*|(?=.*r.*r)(?=.*s.*s)@)", self.addition),
            (r"(@s@)n([23]?[_^])(@s@)", self.lookup),
            (r"([+A])(#)([_^])(@)", self.leading),
            (r"(@)([23]?[_^])(.*)", self.ranked),
            (r"(@)(\+)(.*)\+", self.aggregate),
            (r"(@)([+ADGM])(.*)", self.aggregate),
        ]
        return by_rule(tokens, rules)

    # One group.

    def members(self, tokens: Tokens, noun: Tokens) -> Group:
        """What a question with this noun counts or chooses among. Only bars and values span several lines."""
        # "Has a share of 21%" is a filter too.
        if stated := re.search(r"(?:(?<=v)#|(?<=[vqsu])#u|(?<=[vqs])u#)$", tags(tokens)):
            tokens = [*tokens[: stated.start()], Token("=", ""), Token("T", ""), *tokens[stated.start() :]]
        axis = self.axis(tokens, noun)
        require(axis or tags(noun) in ("b", "v"))
        return self.group(noun + tokens, axis)

    def values(self, tokens: Tokens, *, summed: bool = False) -> Group:
        # "The average age" is not about the values where ages are the labels.
        require(not re.match(r"[*i]*[nmx]", tags(tokens)) or (summed and tags(tokens)[0] == "*"))
        axis = self.axis(tokens, [])
        # Over a whole grid, "the mean for the stores" might be that of their totals.
        require(axis or summed or set("vb") & set(tags(tokens)) or not set("nmxrs") & set(tags(tokens)))
        return self.group(tokens, axis)

    def ranked(self, before: Tokens, place: Tokens, after: Tokens) -> Number:
        tokens = before + after
        # "What is the largest bar?" may want its label, and so may "the largest expense" of a pie.
        naming = "vu" if self.upright.figure.kind == "pie" else "vqsu" if self.upright.members.alike else "vr"
        require(set(naming) & set(tags(tokens)) or place[-1].text.startswith(("max", "min")))
        # "Oslo in the quarter with the highest value" does not say whose value.
        require(
            not (
                self.upright.across.alike and set("rs") & set(tags(before)) and set("nmx") & set(tags(before))
            )
        )
        group, highest = self.values(tokens), place[-1].tag == "^"
        return t.rank(group, int(place[0].tag), highest) if place[1:] else plain.extreme(group, highest)

    def aggregate(self, before: Tokens, operation: Tokens, after: Tokens) -> Number:
        tag = operation[0].tag
        if tag == "A" and re.search("P[nm]$", tags(after)):
            axis = after[-1].tag
            return t.mean(self.group(before + after[:-2] + after[-1:], axis))
        tokens = before + after
        if tag == "+" and len(texts(tokens, "r")) == 1 and (len(texts(tokens, "s")) == 1 or not self.several):
            number = self.cell(tokens)
            require(number.quantity.adds and not self.upright.totals and not set("nmx") & set(tags(tokens)))
            require(not self.several or self.upright.across.alike)
            return number
        group = self.values(tokens, summed=tag == "+")
        # "The total number of visitors above 500" might be the excess.
        require("T" not in tags(tokens) or set("vbnm") & set(tags(tokens)) or operation[0].text == "sum")
        require(tag != "+" or operation[0].text == "sum" or self.adds(group, tokens))
        return _AGGREGATES[tag](group)

    def adds(self, group: Group, tokens: Tokens) -> bool:
        named = " ".join(texts(tokens, "q") + texts(tokens, "s"))
        return bool(SUMMABLE.search(named)) or (
            group.quantity.adds and (t.source(group).op != "pool" or self.upright.adds_across())
        )

    def leading(self, operation: Tokens, size: Tokens, end: Tokens, tokens: Tokens) -> Number:
        require(size[0].text.isdecimal() and int(size[0].text) > 1)
        group = t.top(self.values(tokens), int(size[0].text), end[0].tag == "^")
        require(operation[0].text != "total" or self.adds(group, tokens))
        return _AGGREGATES[operation[0].tag](group)

    def lookup(self, wanted: Tokens, place: Tokens, by: Tokens) -> Number:
        """As in "the price of the product with the highest sales"."""
        require("r" not in tags(wanted + by))
        noun = [Token("n", "")]
        return t.lookup(self.members(wanted, noun), self.placed(self.members(by, noun), place))

    def share(self, tokens: Tokens) -> Number:
        """As in "what percentage of the total is Rent"."""
        require(not self.several)
        whole = self.group(without(tokens, "r"), "n")
        require(whole.quantity.adds and min(whole.value.values()) >= 0)
        part = self.cell(tokens)
        return part if part.quantity.unit == "%" else t.percent(part, t.total(whole))

    def quotient(self, series: Tokens, rest: Tokens) -> Number:
        if self.upright.across.alike:
            return self.binary(series + rest, "t", t.ratio)
        require(len(texts(rest, "r")) == 1 and not set("&*s") & set(tags(rest)))
        return t.at(self.group([Token("/", ""), *series], "n"), texts(rest, "r")[0])

    def purchase(self, tokens: Tokens) -> Number:
        costs = []
        for item in re.finditer("#?r", tags(tokens)):
            *count, name = tokens[item.start() : item.end()]
            require(not count or (count[0].text.isdecimal() and not re.search(r"\d", name.text)))
            price = self.price(name.text, counted=bool(count))
            costs.append(plain.times(price, int(count[0].text)) if count else price)
        # "3 pens and pencils" does not say how many of each.
        require(not re.search("#r.*[^#]r", tags(tokens)))
        return reduce(t.plus, costs)

    def placed(self, group: Group, place: Tokens) -> Text:
        require(place[-1].tag in "^_" or len(group.value) == 2)
        return t.which(group, int(place[0].tag) if place[1:] else 1, place[-1].tag in "^>")

    # Two numbers.

    def side(self, own: Tokens, other: Tokens) -> Number:
        """One of two numbers. What it leaves unsaid, it shares with the other."""
        mine, theirs = tags(own), tags(other)
        missing = [tag for tag, noun in ("rn", "sm") if tag not in mine and f"*{noun}" not in mine]
        shared = [Token(tag, names[0]) for tag in missing if len(names := texts(other, tag)) == 1]
        alike = self.several and self.upright.across.alike
        # A list or a filter at the end may be meant for both numbers.
        lists = any(len(texts(other, tag)) > 1 for tag in missing)
        require((not lists or (not alike and "+" in theirs)) and ("T" in mine or "T" not in theirs))
        if not re.fullmatch(NAMES, mine):
            # Beside another number, "the largest slice" is one too.
            own = [*own, Token("v", "value")] if mine.endswith("b") else own
            if alike and not re.fullmatch(NAMES, theirs):
                with suppress(Unsound):
                    return self.number(own + shared)
            require(not alike or set("rs*") & set(mine))
            return self.number(own + ([] if alike else without(shared, "r")))
        require(set("rs") & set(mine))
        with suppress(Unsound):
            return self.cell(own + shared)
        # "The total for Oslo and Lima" lends its operation; "A and B" beside another list is a sum.
        lent = [token for token in other if token.tag in "+AD^_23"]
        require(not lent or tags(lent) == "+" or "&" not in mine + theirs)
        return self.number((lent or [Token("+", "total")] * ("&" in mine and "&" in theirs)) + own + shared)

    def pair(self, a: Tokens, b: Tokens) -> tuple[Number, Number]:
        first, second = self.side(a, b), self.side(b, a)
        if first.op == second.op == "cell":
            same_line, same_member = (first.args[n] == second.args[n] for n in (0, 1))
            view = next(view for view in self.views if first.args[0] in view.lines)
            require(same_line != same_member or view.across.alike)
            require(not (same_line and same_member) and (same_member or view.members.alike))
        return first, second

    def binary(
        self,
        tokens: Tokens,
        joint: str,
        combine: Callable[[Number, Number], Number],
        shared: Sequence[Token] = (),
    ) -> Number:
        """Splits at each `joint` in turn."""

        def split(at: int) -> Number:
            return combine(*self.pair([*tokens[:at], *shared], [*tokens[at + 1 :], *shared]))

        return agreed(partial(split, at) for at, token in enumerate(tokens) if token.tag == joint)

    def addition(self, operation: Tokens, tokens: Tokens) -> Number:
        # "Oslo and Lima in Q1 and Q2" names four cells.
        require(not re.search("r&r|s&s", tags(tokens)))
        return self.binary(self.completed(tokens), "&", t.plus if operation[0].tag == "+" else plain.midpoint)

    @staticmethod
    def completed(tokens: Tokens) -> Tokens:
        """Spells out "the highest and the lowest value of A, B and C"."""
        match = re.fullmatch(r"[23]?[_^](v?)&[23]?[_^](.*)", tags(tokens))
        return (
            tokens[: match.start(1)] + tokens[match.start(2) :] + tokens[match.end(1) :] if match else tokens
        )

    def difference(self, absolute: Tokens, shared: Tokens, tokens: Tokens) -> Number:
        # Some would subtract in the order given; the options can show that this is not meant.
        unsigned = absolute or (self.choices and not re.search(r"[-−–]", "".join(self.choices)))

        def subtract(a: Number, b: Number) -> Number:
            return t.difference(b, a) if unsigned and a.value < b.value else t.difference(a, b)

        require("%" not in texts(shared, "u") or "q" in tags(shared))
        return self.binary(self.completed(tokens), "&", subtract, shared)

    def excess(self, side: Tokens, a: Tokens, b: Tokens) -> Number:
        require("%" not in texts(a + b, "u"))
        first, second = self.pair(a, b)
        return t.difference(first, second) if side[0].tag == ">" else t.difference(second, first)

    def change(self, percent: Tokens, *parts: Tokens) -> Number:
        before, direction, middle, old, new, after = parts
        shared = before + middle + after
        require(old[0].tag == new[0].tag and texts(percent + shared, "u") != ["%"])
        times = (self.upright.members if old[0].tag == "r" else self.upright.across).times
        require(times and times[old[0].text] < times[new[0].text])
        first, second = self.pair(old + shared, new + shared)
        if direction[0].tag == "↓":
            return (plain.fall if tags(percent) == "c" else t.difference)(first, second)
        require(direction[0].tag == "d" or second.value > first.value)
        return (t.growth if tags(percent) == "c" else t.change)(first, second)
