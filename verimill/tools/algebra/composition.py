"""A question together with everything that stands behind its answer."""

import hashlib
from dataclasses import dataclass
from typing import Literal

from verimill.tools.algebra.grid import MAX_DIGITS, Fact
from verimill.tools.algebra.numbers import fixed, places, shown
from verimill.tools.algebra.phrasing import Speaker
from verimill.tools.algebra.program import write_program
from verimill.tools.algebra.reasoning import explain
from verimill.tools.algebra.terms import FAMILIES, Number, Term, inputs, operations, require


@dataclass(frozen=True)
class Composition:
    question: str
    answer: str
    """A plain number without unit or separators, or a printed label."""
    answer_type: Literal["number", "text"]
    unit: str
    program: str
    """Python whose last expression is `answer`."""
    facts: tuple[Fact, ...]
    """Every number that the program takes from the figure, and no other."""
    reasoning: str
    operator: str
    """The family of each operation, in the order of working: `filter+aggregate+ratio`."""
    depth: int
    signature: str
    """Equal for the same computation on the same facts, however it is worded."""


def assemble(root: Term, question: str, rounding: int | None, speaker: Speaker) -> Composition:
    """`rounding` is the number of decimal places that the question asks for, if it does."""
    answer, digits = root.value, None
    if isinstance(root, Number):
        digits = places(root.value) if rounding is None else rounding
        require(digits is not None and abs(root.value) < 10 ** (MAX_DIGITS + 4))
        answer = fixed(root.value, digits or 0)
    families = [FAMILIES[term.op] for term in operations(root)]
    return Composition(
        question=question,
        answer=answer,
        answer_type="number" if isinstance(root, Number) else "text",
        unit=root.quantity.unit,
        program=write_program(root, digits),
        facts=tuple(dict.fromkeys(fact for cells in inputs(root).values() for fact in cells.values())),
        reasoning=explain(root, answer, rounding, speaker),
        operator="+".join(families) or "select",
        depth=len(families),
        signature=signature(root),
    )


def signature(term: Term) -> str:
    return hashlib.sha256(_canonical(term).encode()).hexdigest()[:16]


def _canonical(term: Term) -> str:
    match term.op, term.args:
        case "cell", (line, label):
            fact = line.cells[label]
            return repr((fact.series, fact.row, shown(term.value)))
        case "read", _:
            return _form("group", *sorted(_addends(term)))
        case "constant", _:
            return shown(term.value)
        case "total" | "plus", _:
            return _form("sum", *sorted(_addends(term)))
        case "each_total" | "each_mean", groups:
            return _form(term.op, *sorted(map(_canonical, groups)))
        case "rank" | "which", (group, place, highest):
            return _form(term.op, _canonical(group), len(group.value) + 1 - place if highest else place)
        case "spread", (group,):
            ends = (_form("rank", _canonical(group), place) for place in (len(group.value), 1))
            return _form("difference", *ends)
        case "change" | "shortfall", (a, b):
            return _form("difference", _canonical(b), _canonical(a))
        case "keep", (group, bound, _) if bound.op == "constant":
            return _form("keep", _canonical(group), sorted(term.value))
    return _form(term.op, *(_canonical(arg) if isinstance(arg, Term) else repr(arg) for arg in term.args))


def _addends(term: Term) -> list[str]:
    """A sum's parts, whatever their order and grouping."""
    if term.op == "read":
        line, labels = term.args
        return [repr((line.cells[k].series, line.cells[k].row, shown(term.value[k]))) for k in labels]
    if term.op in ("total", "plus", "each_total"):
        return [addend for arg in term.args for addend in _addends(arg)]
    return [_canonical(term)]


def _form(op: str, *parts: object) -> str:
    return f"{op}({', '.join(map(str, parts))})"
