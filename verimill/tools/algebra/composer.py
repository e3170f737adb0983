"""The stream of composed questions, and the checks that make each one worth asking."""

import random
import re
from collections.abc import Iterator
from fractions import Fraction

from verimill.tools.algebra import terms as t
from verimill.tools.algebra.composition import Composition, assemble, signature
from verimill.tools.algebra.grid import View, views
from verimill.tools.algebra.numbers import distance_from_half, fixed, precision
from verimill.tools.algebra.phrasing import LANGUAGES, Language, Speaker
from verimill.tools.algebra.question import ask
from verimill.tools.algebra.sampler import Sampler, usable_lines
from verimill.tools.algebra.terms import Group, Number, Term, Unsound, require
from verimill.tools.figures.figure import Figure

MAX_DEPTH = 4
MAX_QUESTIONS = 500
MAX_FACTS = 48
_PATIENCE = 400
"""The stream ends after this many draws in a row that give nothing new."""
_OPTIONAL = ("keep", "top", "trim", "restrict", "suppose")
_ARITHMETIC = ("plus", "difference", "change", "ratio", "percent", "shortfall", "transfer", "newcomer")


def compose(figure: Figure, *, seed: str, depth: int, language: Language = "en") -> Iterator[Composition]:
    """Distinct questions of exactly `depth` operations; the same ones for the same figure and seed."""
    if depth not in range(MAX_DEPTH + 1):
        raise ValueError(f"depth must be from 0 to {MAX_DEPTH}, not {depth!r}")
    if language not in LANGUAGES:
        raise ValueError(f"language must be one of {', '.join(LANGUAGES)}, not {language!r}")
    return _stream([view for view in views(figure) if usable_lines(view)], seed, depth, language)


def _stream(usable: list[View], seed: str, depth: int, language: Language) -> Iterator[Composition]:
    rng = random.Random(f"{seed}/{depth}")
    seen: set[str] = set()
    shapes: dict[tuple[str, ...], int] = {}
    misses = made = 0
    while usable and misses < _PATIENCE and made < MAX_QUESTIONS:
        misses += 1
        view = rng.choices(usable, [1 if view.transposed else 2 for view in usable])[0]
        try:
            root = Sampler(view, rng).question(depth)
            shape = tuple(term.op for term in t.operations(root))
            # A shape becomes less likely each time that it is used.
            require(len(shape) == depth and rng.random() < 1 / (1 + shapes.get(shape, 0)) + misses / 100)
            require((key := signature(root)) not in seen)
            _check_worth(root, view)
            composition = _worded(root, Speaker(view, language, random.Random(f"{seed}/{key}")))
            require(composition.question not in seen)
        except Unsound:
            continue
        seen |= {key, composition.question}
        shapes[shape] = shapes.get(shape, 0) + 1
        misses, made = 0, made + 1
        yield composition


def _worded(root: Term, speaker: Speaker) -> Composition:
    rounding = _rounding(root, speaker.rng) if isinstance(root, Number) else None
    composition = assemble(root, ask(root, rounding, speaker), rounding, speaker)
    if isinstance(root, Number):
        printed = re.findall(r"\d+(?:\.\d+)?", composition.question)
        require(abs(Fraction(composition.answer)) not in {0, 1, *map(Fraction, printed)})
    else:
        mention = rf"(?<![A-Za-z0-9]){re.escape(composition.answer)}(?![A-Za-z0-9])"
        require(not re.search(mention, composition.question))
    return composition


def _facts(root: Term) -> list[Fraction]:
    return [Fraction(fact.value) for cells in t.inputs(root).values() for fact in cells.values()]


def _rounding(root: Number, rng: random.Random) -> int | None:
    value = root.value
    if precision([value]) <= max(2, precision(_facts(root))):
        return None
    require(abs(value) >= Fraction(1, 100))
    digits = rng.choice((0, 1) if abs(value) >= 1000 else (1, 1, 2) if abs(value) >= 10 else (2,))
    digits += abs(value) < Fraction(1, 10)
    require(distance_from_half(value, digits) > Fraction(1, 50) and Fraction(fixed(value, digits)))
    return digits


def _check_worth(root: Term, view: View) -> None:
    """Refuses a term with an idle operation, a guessable answer or a constant that gives a value away."""
    parts, operations = t.walk(root), t.operations(root)
    facts = _facts(root)
    require(len(facts) <= MAX_FACTS and len({signature(term) for term in operations}) == len(operations))
    stated = [part.value for part in parts if part.op == "constant"]
    stated += [abs(part.args[-1]) for part in parts if part.op in ("baseline", "whole", "suppose")]
    require(not set(stated) & set(facts))
    if not isinstance(root, Number):
        require(len(t.source(root).value) > 3)
    for term in operations:
        _check_operation(term, view)
        if isinstance(term, Group):
            require(any(term in other.args for other in operations))
        if term.op in _OPTIONAL:
            require(_value_without(root, term) != root.value)
        if term.op in _ARITHMETIC:
            earlier = [part.value for part in t.walk(term)[:-1] if isinstance(part, Number)]
            require(term.value and abs(term.value) not in {*map(abs, earlier + facts)})
        if term.op in ("baseline", "whole", "transfer"):
            # No target of 34.67 employees.
            require(precision([term.value]) <= precision(facts))


def _check_operation(term: Term, view: View) -> None:
    first = term.args[0]
    match term.op:
        case "keep" | "top" | "trim":
            require(1 < len(term.value) < len(first.value))
            # Narrowing twice by the same numbers in the same direction is narrowing once.
            require(first.op not in ("keep", "top") or first.args[-1] is not term.args[-1])
        case "rank" | "which":
            require(len(first.value) >= max(3, 2 * term.args[1]) and first.op not in ("top", "trim"))
        case "restrict" | "lookup":
            chooser = term.args[1]
            require(chooser.op != "restrict" and signature(t.source(chooser)) != signature(t.source(first)))
        case "median" | "spread":
            require(len(first.value) > 2)
        case "count":
            require(len(t.source(first).value) > 4 and first.args[1].op != "median")
        case "total" | "mean":
            shares = view.figure.kind == "pie" and term.quantity.unit == "%"
            require(not shares or len(first.value) < len(view.members.labels))
            require(term.op == "mean" or first.op != "steps")
        case "ratio" | "percent":
            require(abs(first.value / term.args[1].value - 1) > Fraction(1, 20))
        case "branch":
            # Nothing exceeds the highest value, so that test would need no figure.
            require(all(side.op != "rank" or side.args[1] > 1 for side in term.args[:2]))
        case "plus":
            require(first.value != term.args[1].value)
        case "change" | "growth":
            require(term.value)


def _value_without(root: Term, idle: Term) -> object:
    """The value of `root` had `idle` left its group as it was; None where that has no value."""

    def rebuilt(term: Term) -> Term:
        if term is idle:
            return term.args[0]
        if idle not in t.walk(term):
            return term
        return t.BUILDERS[term.op](*(rebuilt(arg) if isinstance(arg, Term) else arg for arg in term.args))

    try:
        return rebuilt(root).value
    except Unsound:
        return None
