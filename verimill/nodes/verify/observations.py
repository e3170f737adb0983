"""The `figure` channel: what a solver says it read from a table or chart, against what was measured."""

import re
from typing import Any

from verimill.nodes.verify.claim import Claim, Finding
from verimill.tools.answers import as_number
from verimill.tools.eyes import Sight
from verimill.tools.figures.figure import Figure, Reading

# With one of these, an observation is about something other than the cell's own value.
_DERIVED = frozenset(
    """total sum difference gap ratio mean average median rank position place index order than minus plus
    change growth share percentage angle width tick axi letter""".split()  # noqa: SIM905
)


def measured_values(claim: Claim, sight: Sight) -> Finding | None:
    figure = sight.figure
    if figure is None:
        return None
    measured = {reading.value for series in figure.series for reading in series.readings}
    checked = 0
    for seen in claim.observations:
        value, reading = as_number(seen["value"]), _named(seen, figure)
        if value is None or reading is None:
            continue
        if value == reading.value:
            checked += 1
        # A table may have columns, such as years, that are in no series.
        elif not (figure.kind == "table" and value in sight.numbers - measured):
            return Finding("refutes", f"{seen['what']} measures {reading.value}, not {seen['value']}")
    return Finding("supports", f"{checked} of the solvers' values were measured too") if checked else None


def _words(text: str) -> frozenset[str]:
    return frozenset(
        word.removesuffix("s") if len(word) > 3 else word for word in re.findall(r"\w+", text.lower())
    )


def _named(seen: dict[str, Any], figure: Figure) -> Reading | None:
    """The one cell or bar that an observation is about. "North East" does not also name "North"."""
    words = _words(seen["what"])
    named = {
        reading: own
        for series in figure.series
        for reading in series.readings
        if (own := _words(f"{reading.label} {series.name if len(figure.series) > 1 else ''}"))
        and own <= words
    }
    fullest = [reading for reading, own in named.items() if not any(own < other for other in named.values())]
    printed = _words(" ".join([figure.measure, *(series.name for series in figure.series)]))
    return fullest[0] if len(fullest) == 1 and not (words - named[fullest[0]] - printed) & _DERIVED else None
