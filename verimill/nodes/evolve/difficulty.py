"""How many operations a question takes, so that a composed one can be shown to take more."""

import re

from verimill.nodes.evolve.state import Parent
from verimill.tools.algebra import interpret
from verimill.tools.figures.figure import Figure

_OPERATIONS = [
    re.compile(words, re.IGNORECASE)
    for words in (
        r"\b(?:total|sum|combined|altogether)\b|总|合计",
        r"\b(?:average|mean|median|range|deviation|variance)\b|平均|中位数|极差|方差",
        r"\b(?:(?:high|low|larg|small|great|few|bigg|tall|short)est|most|least|maximum|minimum|rank\w*)\b|最",
        r"\b(?:difference|more|less|fewer|change|increase|decrease|greater|smaller|larger)\b|差|增加|减少",
        r"\b(?:ratio|per|percent\w*|share|times|divided|fraction|proportion)\b|比|倍",
        r"\b(?:if|unless|would|must|suppose)\b|如果|若",
    )
]


def steps(parent: Parent, figure: Figure) -> int | None:
    """Exact for a question that the algebra made or understands; else the kinds of operation it names."""
    if parent["program"]:
        return parent["program"]["depth"]
    stem = parent["question"].split("\nA. ")[0]
    if not stem:
        return None
    if understood := interpret(stem, figure):
        return understood.depth
    return sum(1 for operation in _OPERATIONS if operation.search(stem))


def harder(depth: int, before: int | None) -> bool:
    """Any question asks more than a bare image does."""
    return before is None or depth > before
