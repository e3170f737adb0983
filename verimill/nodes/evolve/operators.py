"""Rewriting operators: the paper's six, each put in the terms of a family of problems."""

from typing import Literal

Family = Literal[
    "geometry", "functions", "charts", "tables", "counting", "logic", "science", "documents", "scenes"
]

GENERAL = {
    "decomposition": "ask for a quantity that can be reached only by solving two separate parts first",
    "rephrasing": "restate the task in another representation or setting, so that it must be translated first",
    "constraints": "add a condition that rules out the obvious answer and must be checked in the image",
    "multi_hop": "make the answer of the seed an unstated first step of a longer chain",
    "inverse": "state a target result, and ask which value or change would bring it about",
    "grounding": "refer to things only by their look or place, so that they must be found before they are used",
}

BY_FAMILY: dict[Family, dict[str, str]] = {
    "geometry": {
        "multi_hop": "chain two or three theorems from the marked lengths and angles to a new quantity",
        "decomposition": "ask for an area, perimeter or ratio of a region that must be split or completed",
        "constraints": "add one construction (a midpoint, bisector or parallel) and ask about the new figure",
        "inverse": "ask what one marked measure must become for another quantity to reach a given value",
    },
    "functions": {
        "multi_hop": "ask about a composition, shift or reflection of the drawn function at readable points",
        "decomposition": "have the formula recovered from the graph's features, then used outside the drawing",
        "inverse": "ask for the parameter or input that gives a stated value or number of solutions",
        "constraints": "ask for an extremum, count or length on an interval defined by the graph's features",
    },
    "charts": {
        "multi_hop": "pick items by rank or by comparison, then compute a ratio, gap or rate of change",
        "constraints": "aggregate only the items that meet a condition which depends on the plotted values",
        "inverse": "ask how much one item must change to reach a given share, mean or rank",
        "grounding": "name items by colour, position or legend, then combine their values",
    },
    "tables": {
        "multi_hop": "find a row through one column, then compute with it in other rows or columns",
        "constraints": "aggregate only the rows that meet one or two conditions",
        "decomposition": "have a derived quantity computed for several rows, then compared",
        "inverse": "ask what one cell must be for a total, mean or share to reach a given value",
    },
    "counting": {
        "constraints": "count only the objects that have two visible properties at once",
        "decomposition": "have two groups counted separately, then combined as a difference, ratio or chance",
        "inverse": "ask how many objects must be added or removed to reach a given proportion",
        "grounding": "count relative to one object that is identified by its place",
    },
    "logic": {
        "multi_hop": "have the pattern's rule found, then applied two or more steps beyond what is shown",
        "inverse": "give a result of the rule, and ask for the input or the position that yields it",
        "constraints": "add a restriction, and ask for the best or the number of arrangements left",
    },
    "science": {
        "multi_hop": "combine two laws with values read from the diagram",
        "constraints": "change one labelled part, and ask for the new value of a dependent quantity",
        "inverse": "ask what one labelled part must be for the system to give a stated result",
    },
    "documents": {
        "multi_hop": "link fields from different parts of the page through a calculation",
        "constraints": "total only the entries that meet a condition, or apply a printed rule to a new case",
        "inverse": "ask for an unprinted rate or amount that the printed ones imply",
    },
    "scenes": {
        "grounding": "identify an object through its relations to two others, then ask for a countable property",
        "decomposition": "have two things read or counted in different places, then combined",
        "constraints": "count or compare only the things that meet two visible conditions",
    },
}


def choose_operators(family: Family, count: int, turn: int) -> list[tuple[str, str]]:
    """The family's own operators first, starting at `turn`; then general ones."""
    own = list(BY_FAMILY[family].items())
    start = turn % len(own)
    ranked = (
        own[start:] + own[:start] + [item for item in GENERAL.items() if item[0] not in BY_FAMILY[family]]
    )
    return [ranked[place % len(ranked)] for place in range(count)]
