"""Words a term as a question. Whatever would nest too deeply is set out first, in a sentence of its own."""

import re
from fractions import Fraction

from verimill.tools.algebra import terms as t
from verimill.tools.algebra.grid import printable
from verimill.tools.algebra.numbers import places
from verimill.tools.algebra.phrasing import Fields, Speaker
from verimill.tools.algebra.terms import Number, Term, require

NARROWING = ("keep", "top", "trim")
_OVER_GROUP = ("total", "mean", "median", "spread", "rank")


def ask(root: Term, rounding: int | None, speaker: Speaker) -> str:
    return _Question(root, speaker).text(rounding)


def group_noun(group: Term, speaker: Speaker) -> Fields:
    """What the group's numbers are called. `plain` is a noun that can follow "total" or "mean"."""
    group = t.source(group)
    if group.op in ("read", "cell"):
        noun = speaker.noun(group.args[0])
        return noun | {"plain": noun["one"]}
    key = _derivation(group, speaker)
    return {"one": speaker.say(f"{key}.one"), "many": speaker.say(f"{key}.many"), "plain": None}


def _derivation(group: Term, speaker: Speaker) -> str:
    """Between two periods, a difference is a change."""
    return "each_change" if group.op == "each_difference" and speaker.view.across.times else group.op


def _extreme(term: Term, speaker: Speaker) -> str:
    """The word "largest" suits amounts only; among signed numbers it could mean the furthest from zero."""
    group = term.args[0]
    amounts = (
        group.quantity.adds and not group.quantity.kind.startswith("gap") and min(group.value.values()) >= 0
    )
    return speaker.say(("highest" if term.args[2] else "lowest") + ".amount" * amounts)


def place_phrase(term: Term, speaker: Speaker) -> str:
    _, place, highest = term.args
    extreme = _extreme(term, speaker)
    if place == 1:
        return extreme
    return speaker.say(f"place.{place}", extreme=extreme, high=speaker.say("high" if highest else "low"))


def selection_fields(group: Term, speaker: Speaker) -> Fields:
    if group.op == "keep":
        return {"beyond": speaker.say("above" if group.args[2] else "below")}
    if group.op == "top":
        return {"n": speaker.small(group.args[1]), "extreme": _extreme(group, speaker)}
    return {}


class _Question:
    def __init__(self, root: Term, speaker: Speaker) -> None:
        self.root, self.speaker, self.say, self.view = root, speaker, speaker.say, speaker.view
        self.steps: list[str] = []
        self.known: dict[Term, str] = {}
        self.selected = False
        self.parts = t.walk(root)
        printed = {label.casefold() for label in (*self.view.members.labels, *self.view.across.labels)}
        self.letters = next((s for s in ("xyzw", "pqrs", "uvwt") if printed.isdisjoint(s)), "")

        groups = [part for part in self.parts if part.op == "read"]
        self.labels: tuple[str, ...] = groups[0].args[1] if groups else ()
        self.whole = any(g.args[0].complete and len(g.value) == len(g.args[0].cells) for g in groups)
        self.spans_all = self.whole

    def text(self, rounding: int | None) -> str:
        if self.labels and not self.whole:
            self.steps.append(self.say("scope", names=self.speaker.labels(self.labels)))
        for part in self.parts:
            if part.op.startswith("each_") or part.op in ("steps", "suppose"):
                self.steps.append(self.definition(part))
        final = self.final()
        totals = ""
        if self.view.totals and self.spans_all:
            totals = self.say(
                "totals", names=self.speaker.listed([*map(self.speaker.quoted, self.view.totals)])
            )
        return self.speaker.sentences([self.opening(), totals, *self.steps, final, self.form(rounding)])

    def opening(self) -> str:
        figure = self.view.figure
        values = {abs(fact.value) for cells in t.inputs(self.root).values() for fact in cells.values()}

        def usable(text: str) -> str | None:
            numbers = re.findall(r"\d+(?:\.\d+)?", text.replace(",", "")) if printable(text) else None
            safe = text.strip() and numbers is not None and values.isdisjoint(map(Fraction, numbers))
            return self.speaker.quoted(text) if safe else None

        title, measure = usable(figure.title), usable(figure.measure)
        if title or (measure and self.speaker.rng.random() < 0.6):
            return self.say("opening.titled" if title else "opening.measured", title=title, measure=measure)
        return self.say("opening") if self.whole or not self.labels else ""

    def form(self, rounding: int | None) -> str:
        """How to give the answer."""
        # A question for a percentage has named its unit already.
        unit = "" if self.root.op == "percent" else self.root.quantity.unit
        if not isinstance(self.root, Number):
            return ""
        as_unit = self.say("as percentage") if unit == "%" else unit and self.speaker.in_unit(unit)
        if rounding is None:
            return self.say("form.unit", unit=as_unit) if unit else ""
        inexact = any(
            places(value) is None
            for part in self.parts[:-1]
            for value in (part.value.values() if isinstance(part.value, dict) else [part.value])
            if isinstance(value, Fraction)
        )
        precision = self.say(f"places.{rounding}")
        key = "form.final" if inexact else "form.rounded"
        return self.say(f"{key}.unit" if unit else key, unit=as_unit, precision=precision)

    def definition(self, group: Term) -> str:
        speaker, first = self.speaker, group.args[0]
        each = self.say("each" if self.whole else "each.named")
        if group.op == "suppose":
            _, label, rise = group.args
            key = "suppose.rise" if rise > 0 else "suppose.fall"
            return self.say(key, a=self.phrase(t.at(first, label)), percent=f"{abs(rise)}%")
        if group.op == "steps":
            return self.say("steps", each=each, **group_noun(first, speaker))
        names = [arg.args[0].name for arg in group.args]
        if group.op in ("each_total", "each_mean"):
            if self.view.across.complete and len(names) == len(self.view.across.labels) > 2:
                self.spans_all = True
                return self.say(f"{group.op}.all", each=each)
            return self.say(group.op, each=each, names=speaker.labels(names))
        a, b = (group_noun(arg, speaker)["one"] for arg in group.args)
        key = _derivation(group, speaker)
        old, new = map(speaker.label, names[::-1] if key == "each_change" else names)
        return self.say(key, each=each, a=a, b=b, old=old, new=new)

    def members(self, group: Term, *, short: bool = False) -> str:
        """A phrase for the group's members. If it must be `short`, they are picked out beforehand."""
        if group in self.known:
            return self.known[group]
        if group.op == "restrict":
            return self.members(group.args[1], short=True)
        if group.op == "steps":
            return self.say("members.later")
        if group.op not in NARROWING:
            # Once some are selected, "these" would point at them.
            named = (
                "members.original" if self.selected or (self.narrowings() and not short) else "members.named"
            )
            return self.say("members.all" if self.whole else named, n=self.speaker.small(len(self.labels)))

        source = group.args[0]
        everyone = self.is_everyone(source)
        fields = group_noun(source, self.speaker) | selection_fields(group, self.speaker)
        if group.op == "keep":
            bound = group.args[1]
            limit = (
                self.phrase(bound)
                if bound.op == "constant"
                else self.named(bound, self.phrase(bound), last=False)
            )
            fields["bound"] = limit
        among = None if everyone else self.members(source, short=True)
        simple = everyone and group.op != "trim"
        if (
            not short
            and simple
            and (self.selected or self.narrowings() > 1 or self.speaker.rng.random() < 0.5)
        ):
            return self.say(f"members.{group.op}", **fields)
        key = f"select.{group.op}" + ("" if everyone else ".among")
        if self.selected:
            # "The selected" is taken: it can pass to a part of the selection, and to nothing else.
            require(among == self.say("members.selected"))
            key = f"select.{group.op}.further"
            self.known = {term: name for term, name in self.known.items() if isinstance(term, Number)}
        self.steps.append(self.say(key, among=among, **fields))
        self.known[group] = self.say("members.remaining" if self.selected else "members.selected")
        self.selected = True
        return self.known[group]

    def narrowings(self) -> int:
        return sum(part.op in NARROWING for part in self.parts)

    def is_everyone(self, group: Term) -> bool:
        return self.whole and group.op not in (*NARROWING, "restrict", "steps")

    def named(self, term: Term, phrase: str, *, last: bool) -> str:
        """Sets a number out in its own sentence. The `last` one before the question needs no letter."""
        if term not in self.known:
            if last:
                self.steps.append(self.say("find", a=phrase))
                return self.say("this result")
            require(self.letters)
            self.known[term], self.letters = self.letters[0], self.letters[1:]
            self.steps.append(self.say("let", letter=self.known[term], a=phrase))
        return self.known[term]

    def phrase(self, term: Term) -> str:
        """A noun phrase for a number."""
        speaker, first = self.speaker, term.args[0]
        if term in self.known:
            return self.known[term]
        if term.op == "constant":
            return speaker.amount(term.value, term.quantity.unit)
        if term.op in ("cell", "at"):
            noun = group_noun(term if term.op == "cell" else first, speaker)
            return self.say("cell", label=speaker.label(term.args[1]), **noun)
        if term.op == "lookup":
            return self.say("lookup", who=self.who(term.args[1]), **group_noun(first, speaker))
        if term.op in _OVER_GROUP:
            fields = group_noun(first, speaker) | {"group": self.members(first)}
            if term.op == "rank":
                fields["place"] = place_phrase(term, speaker)
            weighable = term.op == "mean" and "%" in term.quantity.unit
            return self.say("mean.simple" if weighable else term.op, **fields)
        old, new = term.args
        if old.op == "cell":
            labels = {"old": speaker.label(old.args[1]), "new": speaker.label(new.args[1])}
            return self.say(f"{term.op}.cells", **labels, **group_noun(old, speaker))
        a, b = self.operands(old, new)
        return self.say(term.op, a=a, b=b)

    def who(self, member: Term) -> str:
        group = member.args[0]
        fields = group_noun(group, self.speaker) | {"place": place_phrase(member, self.speaker)}
        if self.is_everyone(group) and self.root.op == "lookup" and self.speaker.rng.random() < 0.6:
            return self.say("who", **fields)
        among = None if self.is_everyone(group) else self.members(group, short=True)
        self.steps.append(self.say("who.among" if among else "who.first", among=among, **fields))
        return self.say("who.that")

    def operands(self, *numbers: Term) -> list[str]:
        """Phrases short enough to share one sentence."""
        phrases = [self.phrase(number) for number in numbers]
        limit = int(self.say("longest operand"))
        long = [
            number.op not in ("cell", "at", "constant")
            and number not in self.known
            and (len(phrase) > limit or number.op in ("change", "growth") or number.args[0].op in NARROWING)
            for number, phrase in zip(numbers, phrases, strict=True)
        ]
        if long == [True, True] and self.are_only_results(numbers):
            self.steps.append(self.say("find both", a=phrases[0], b=phrases[1]))
            return [self.say("first result"), self.say("second result")]
        alone = sum(long) == 1 and not any(n in self.known for n in numbers)
        return [
            self.named(number, phrase, last=alone) if is_long else phrase
            for number, phrase, is_long in zip(numbers, phrases, long, strict=True)
        ]

    def are_only_results(self, numbers: tuple[Term, ...]) -> bool:
        """Whether "the first result" and "the second result" could mean nothing but `numbers`."""
        nested = any(n.op in ("change", "growth") and n.args[0].op != "cell" for n in numbers)
        derived = any(part.op.startswith("each_") or part.op in ("steps", "which") for part in self.parts)
        return not nested and not derived and not any(isinstance(term, Number) for term in self.known)

    def final(self) -> str:
        root, speaker = self.root, self.speaker
        first = root.args[0]
        if root.op == "which":
            among = None if self.is_everyone(first) else self.members(first, short=True)
            fields = group_noun(first, speaker) | {"place": place_phrase(root, speaker), "among": among}
            return self.say("ask.which.among" if among else "ask.which", **fields)
        if root.op == "count":
            source, bound, _ = first.args
            limit = self.operands(bound)[0]
            fields = group_noun(source, speaker) | selection_fields(first, speaker)
            among = None if self.is_everyone(source) else self.members(source, short=True)
            return self.say("ask.count.among" if among else "ask.count", among=among, bound=limit, **fields)
        if root.op == "newcomer":
            group, target = self.members(first, short=True), self.phrase(root.args[1])
            return self.say("ask.newcomer", group=group, target=target, **group_noun(first, speaker))
        if root.op in (*_OVER_GROUP, "cell", "lookup", "change", "growth"):
            question = self.say("ask", a=self.phrase(root))
        else:
            numbers = [arg for arg in root.args if isinstance(arg, Term)]
            # A branch's outcomes have a clause each, so they need not be short.
            outcomes = [self.phrase(outcome) for outcome in numbers[2:]]
            phrases = self.operands(*numbers[:2]) + outcomes
            fields = dict(zip("abcd", phrases, strict=False))
            key = f"ask.{root.op}"
            if all(part.op != "each_difference" for part in self.parts):
                fields["absolute"] = self.say("absolute")
            if root.op in ("baseline", "whole"):
                fields["percent"] = f"{abs(root.args[1])}%"
                key += ".fall" * (root.args[1] < 0)
            question = self.say(key, **fields)
        if any(part.op in ("change", "growth") for part in self.parts):
            return speaker.sentences([question, self.say("signed")])
        return question
