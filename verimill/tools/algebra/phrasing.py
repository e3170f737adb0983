"""Chooses among a language's wordings, and fits a figure's printed text into sentences."""

import random
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from string import Formatter
from typing import Literal

from verimill.tools.algebra import chinese, english, lexicon
from verimill.tools.algebra.grid import Axis, Line, View
from verimill.tools.algebra.numbers import shown

Language = Literal["en", "zh"]
LANGUAGES = {"en": english.PHRASES | english.PLAIN, "zh": chinese.PHRASES}

# Labels that cannot be mistaken for part of the sentence around them.
_BARE = re.compile(r"(?:[A-Z][A-Za-z]*\d*|(?:19|20)\d\d)(?: (?:[A-Z][A-Za-z]*|\d+)){0,2}")
_CONFUSING = lexicon.wordset(
    "all both none no yes other others it us you each any the and or not i high low top best"
)

# One question keeps to one word for these, or a reader would look for a distinction.
_CONSISTENT = (("highest.amount", "lowest.amount"), ("above", "below"), ("members.all",))

Fields = dict[str, str | None]


@cache
def _fields(template: str) -> frozenset[str]:
    return frozenset(name for _, name, _, _ in Formatter().parse(template) if name)


class Speaker:
    def __init__(self, view: View, language: Language, rng: random.Random) -> None:
        self.view, self.language, self.rng = view, language, rng
        self._phrases = dict(LANGUAGES[language])
        for keys in _CONSISTENT:
            choice = rng.randrange(6)
            self._phrases |= {key: (self._phrases[key][choice % len(self._phrases[key])],) for key in keys}
        self._generic = rng.choice(["value", "value", "figure"] if view.figure.kind == "table" else ["value"])
        self._bare = {
            label
            for axis in (view.members, view.across)
            if language == "en" and (axis.times or all(map(_is_bare, axis.labels)))
            for label in axis.labels
        }
        member, members = self._axis_noun(view.members, rows=not view.transposed)
        _, lines = self._axis_noun(view.across, rows=view.transposed)
        self._context: Fields = {"member": member, "members": members, "lines": lines}
        self._context["figure"] = self._phrases[f"figure.{view.figure.kind}"][0]

    def say(self, key: str, /, **fields: str | None) -> str:
        """One of the wordings of `key` for which no field is missing."""
        given = {name: text for name, text in (self._context | fields).items() if text is not None}
        return self.rng.choice([w for w in self._phrases[key] if _fields(w) <= given.keys()]).format(**given)

    def sentences(self, parts: Sequence[str]) -> str:
        return self.say("space").join(filter(None, parts))

    def listed(self, items: Sequence[str]) -> str:
        head = self.say("comma").join(items[:-1])
        return self.say("and", a=head, b=items[-1]) if head else items[-1]

    def quoted(self, text: str) -> str:
        return self.say("quoted", text=text)

    def label(self, label: str) -> str:
        return label if label in self._bare else self.quoted(label)

    def labels(self, labels: Sequence[str]) -> str:
        return self.listed([self.label(label) for label in labels])

    def small(self, number: int) -> str:
        """In words, so that it cannot be taken for a value."""
        words = self._phrases["small numbers"]
        return words[number] if number < len(words) else str(number)

    def in_unit(self, unit: str) -> str:
        if f"in unit.{unit}" in self._phrases:
            return self.say(f"in unit.{unit}")
        if money := re.fullmatch(r"([$€£]) ?(thousand|million|billion)s?", unit):
            return self.say("in money", currency=self._unit(money[1]), scale=self.say(money[2]))
        name = self._unit(unit)
        return self.say("in symbol" if len(name) == 1 and name.isascii() else "in unit", unit=name)

    def _unit(self, unit: str) -> str:
        return self._phrases.get(f"unit.{unit}", (unit.removeprefix("in "),))[0]

    def amount(self, value: Fraction | str, unit: str) -> str:
        number = value if isinstance(value, str) else shown(value)
        if not unit or unit == "%":
            return number + unit
        unit = re.sub(r"(?:in )?(thousand|million|billion)s(?: of)?", r"\1", unit)
        if money := re.fullmatch(
            rf"([{lexicon.CURRENCIES}])( ?(?:[a-z]+ion|thousand|[kKmMB]|bn)|/.+)?", unit
        ):
            return f"{'-' * number.startswith('-')}{money[1]}{number.lstrip('-')}{money[2] or ''}"
        return self.say("amount", number=number, unit=self._unit(unit))

    def noun(self, line: Line) -> Fields:
        """What one number of `line` is called (`one`), and several (`many`, if that reads well)."""
        figure, alike = self.view.figure, self.view.across.alike
        name, measure = _without_unit(line.name, line), _without_unit(figure.measure, line)
        if self.language == "zh":
            name = name or measure
            known_word = name in lexicon.CHINESE_NOUNS
            return {
                "one": name if known_word else self.say("value", name=name and self.quoted(name)),
                "many": None,
            }
        if line.quantity.unit == "%":
            measure = measure or "share" * (figure.kind == "pie")
        else:
            measure = measure or re.sub(r" (?:by|in each|for each) .*", "", figure.title)
        if not alike and (known := _common_noun(name or measure) or _header_noun(name, line)):
            return known
        known = _common_noun(measure) if alike else None
        if not known or not known["many"]:
            known = {"one": self._generic, "many": f"{self._generic}s"}
        if not name:
            return known
        reads_well = self.view.across.times or (name in self._bare and known["one"] != self._generic)
        modifier = name if reads_well else self.quoted(name)
        return {form: noun and f"{modifier} {noun}" for form, noun in known.items()}

    def _axis_noun(self, axis: Axis, rows: bool) -> tuple[str, str]:
        figure = self.view.figure
        if self.language == "zh" and rows and re.fullmatch(r"[一-鿿]{2,4}", figure.category):
            own = figure.category.removesuffix("名称").replace("姓名", "人") or "项目"
            return own, own
        other = self.view.across if axis is self.view.members else self.view.members
        if axis.noun and axis.noun != other.noun:
            if self.language == "en":
                return axis.noun, lexicon.plural(axis.noun)
            if f"noun.{axis.noun}" in self._phrases:
                return (noun := self._phrases[f"noun.{axis.noun}"][0]), noun
        if figure.kind in ("table", "heatmap"):
            key = "row" if rows else "column"
        elif rows:
            key = (
                "slice"
                if figure.kind == "pie"
                else "bar"
                if len(other.labels) == 1 and other.complete
                else "category"
            )
        else:
            key = "series"
        if self.language == "en":
            return key, lexicon.plural(key)
        return (noun := self._phrases[f"noun.{key}"][0]), noun


def _is_bare(label: str) -> bool:
    return bool(_BARE.fullmatch(label)) and _CONFUSING.isdisjoint(label.casefold().split())


def _without_unit(name: str, line: Line) -> str:
    unit = re.escape(line.quantity.unit)
    return re.sub(rf"(?<=\S)\s*[(\[（]\s*(?:in )?{unit}\s*[)\]）]$", "", name)


def _header_noun(name: str, line: Line) -> Fields | None:
    """A column's header as a noun: "defect rate", "number of hours", "number sold"."""
    if not re.fullmatch(r"[A-Za-z][a-z]+(?: [A-Za-z][a-z]+)?", name):
        return None
    words = name.casefold().split()
    if words[-1] in lexicon.COUNT_NOUNS | {"rate", "margin"} and words[0] in lexicon.MODIFIERS:
        return {"one": " ".join(words), "many": lexicon.plural(" ".join(words))}
    *things, done = words if words[-1] in lexicon.DONE else [*words, ""]
    if line.quantity.unit or not lexicon.COUNTED.issuperset(things) or len(things) > 1:
        return None
    return {"one": " ".join(["number", *(f"of {thing}" for thing in things), done]).strip(), "many": None}


def _common_noun(name: str) -> Fields | None:
    word = name.casefold()
    for noun in (word, word.removesuffix("s")):
        if noun in lexicon.COUNT_NOUNS:
            return {"one": noun, "many": lexicon.plural(noun)}
    if word in lexicon.PLURAL_NOUNS:
        return {"one": f"{word} figure", "many": f"{word} figures"}
    if word in lexicon.MASS_NOUNS:
        return {"one": word, "many": f"{word} figures"}
    if re.fullmatch(r"[Nn]umber of [A-Za-z][a-z]+s", name):
        return {"one": word, "many": None}
    return None
