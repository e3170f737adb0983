"""Turns a plain English question about a figure into a program, or declines."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from verimill.tools.algebra import lexicon
from verimill.tools.algebra import terms as t
from verimill.tools.algebra.asked import options
from verimill.tools.algebra.asked.framing import Frame, frame
from verimill.tools.algebra.asked.grammar import Parser
from verimill.tools.algebra.asked.names import Tokens, numeric, tags, texts
from verimill.tools.algebra.asked.selection import agreed
from verimill.tools.algebra.asked.tagging import readings
from verimill.tools.algebra.asked.vocabulary import BARE_HEADER, CHOOSING
from verimill.tools.algebra.composition import Composition, assemble
from verimill.tools.algebra.grid import Line, View, views
from verimill.tools.algebra.numbers import distance_from_half
from verimill.tools.algebra.phrasing import Speaker
from verimill.tools.algebra.terms import Number, Term, Unsound, require
from verimill.tools.figures.figure import Figure

MAX_QUESTION_CHARS = 600
MAX_TOKENS = 60
MAX_BINARY_OPERATIONS = 3
MAX_SUMMARIES = 6
MAX_FACTS = 200

_SCALE = re.compile(
    r"thousand|million|billion|trillion|hundreds|\b(?:000s?|bn|mn)\b|[$€£] ?[kmb]\b", re.IGNORECASE
)


def interpret(question: str, figure: Figure, choices: Sequence[str] = ()) -> Composition | None:
    """The program that answers `question`, or None unless every word of it has one clear meaning."""
    choices = [choice.strip() for choice in choices]
    try:
        require(len(question) <= MAX_QUESTION_CHARS)
        both = views(_without_twins(figure, question))
        require(both)
        framed = frame(question, both[0])
        taggings = readings(framed.core, framed.subject, both[0])
        root = agreed(partial(_term, tokens, framed, both, choices) for tokens in taggings)
        view = next(view for view in both if next(iter(t.inputs(root))) in view.lines)
        return assemble(root, question, framed.rounding, Speaker(view, "en", random.Random(0)))
    except Unsound:
        return None


def _without_twins(figure: Figure, question: str) -> Figure:
    """Leaves out a series that has a row's name, which the question must then not use."""
    labels = {reading.label for series in figure.series for reading in series.readings}
    twins = [series for series in figure.series if series.name in labels]
    if not twins or len(figure.series) == 1:
        return figure
    require(not any(series.name.casefold() in question.casefold() for series in twins))
    return replace(figure, series=tuple(s for s in figure.series if s not in twins), complete=False)


def _term(tokens: Tokens, framed: Frame, both: list[View], choices: list[str]) -> Term:
    require(len(tokens) <= MAX_TOKENS and sum(map(tags(tokens).count, "-/%~p")) <= MAX_BINARY_OPERATIONS)
    require(sum(map(tags(tokens).count, "+A^_")) <= MAX_SUMMARIES)
    offered = {choice.casefold() for choice in choices}
    true_or_false = "true" in offered or (framed.statement and "yes" not in offered)
    parser = Parser(both, choices, ("True", "False") if true_or_false else ("Yes", "No"))
    root = parser.question(tokens)
    used = t.inputs(root)
    require(sum(map(len, used.values())) <= MAX_FACTS)
    _check_wording(root, tokens, both[0])
    _check_units(root, tokens, list(used), both[0].figure)
    if "b" in tags(tokens):
        _check_marks(root, tokens, list(used), both[0].figure)
    if not isinstance(root, Number):
        require(framed.rounding is None and not framed.estimate)
        require(not choices or root.value.casefold() in offered)
        return root
    require(not choices or all(len(parser.offered(axis)) < len(choices) for axis in "nm"))
    require(framed.rounding is None or distance_from_half(root.value, framed.rounding))
    answer = options.fitted(root, choices, framed.estimate)
    require(answer is root or framed.rounding is None)
    return answer


def _check_wording(root: Term, tokens: Tokens, view: View) -> None:
    """The question must be about what the figure measures."""
    said = set(tags(tokens))
    # Headers that are not periods or the like name their quantities, and the title then does not.
    headed = not view.across.alike and not all(map(BARE_HEADER.fullmatch, view.across.labels))
    if headed and len(view.lines) == 1 and "q" in said:
        headed = not all(text in CHOOSING for text in texts(tokens, "q"))
    if ("s" if headed else "q") in said or "Y" in said:
        return
    require(not said & set("iq"))
    require(
        root.op == "cell" or (root.op == "count" and "b" in said) or "s" in said or not numeric(view.members)
    )
    # "How many are there in May?" names nothing that is counted.
    require(not re.match(r"K(?![<>]?[nmxbvrs])", tags(tokens)) or "u" in said)


def _check_units(root: Term, tokens: Tokens, lines: list[Line], figure: Figure) -> None:
    units, operations = texts(tokens, "u"), {term.op for term in t.walk(root)}
    require(all(units in ([], [line.quantity.unit]) for line in lines))
    require(not units or not operations & {"ratio", "each_ratio"})
    if root.op != "cell":
        require(not any(lexicon.IDENTIFIER.fullmatch(line.name) for line in lines))
    # With "in thousands" printed, 12 and 12,000 could both be meant.
    printed = [figure.title, figure.measure, *(f"{line.name} {line.quantity.unit}" for line in lines)]
    scaled = isinstance(root, Number) and root.op not in ("ratio", "percent", "growth", "count")
    if _SCALE.search(" ".join(printed)) and (scaled or "#" in tags(tokens)):
        on_axis = any(text.startswith("y") for text in texts(tokens, "v"))
        require(on_axis or any(map(_SCALE.search, units + texts(tokens, "q"))))


def _check_marks(root: Term, tokens: Tokens, lines: list[Line], figure: Figure) -> None:
    """The figure must have the bars or slices that the question speaks of, one for each value."""
    require(
        {"bar" if re.search("bar|er$|est$", text) else "pie" for text in texts(tokens, "b")} == {figure.kind}
    )
    require(all(fact.value >= 0 for line in lines for fact in line.cells.values()))
    require(len(figure.series) == 1 or root.op == "cell" or _side_by_side(figure))


def _side_by_side(figure: Figure) -> bool:
    """Whether the series' bars stand apart. Stacked, they would make one bar for each label."""
    first, second = (series.readings for series in figure.series[:2])
    if len(first) < 2 or not second or first[0].label != second[0].label:
        return False

    def shift(a: Sequence[int], b: Sequence[int], axis: int) -> int:
        return abs(a[axis] + a[axis + 2] - b[axis] - b[axis + 2])

    pitch, axis = max((shift(first[0].label_box, first[1].label_box, axis), axis) for axis in (0, 1))
    return shift(first[0].box, second[0].box, axis) * 2 * (len(figure.series) + 1) > pitch > 0
