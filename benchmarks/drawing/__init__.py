"""Tables and charts drawn from a seed, with the values that they show.

`python -m benchmarks.drawing examples/charts` draws the project's examples.
"""

import random
from dataclasses import dataclass

from benchmarks.drawing import charts, others, tables
from benchmarks.drawing.content import Content, invent
from benchmarks.drawing.look import choose_look, to_png

KINDS = {"table": 40, "bar": 38, "heatmap": 6, "pie": 7, "other": 9}
"""How often each kind is drawn. `other` is a figure that must not be read, such as a line plot."""


@dataclass(frozen=True)
class Drawn:
    png: bytes
    kind: str
    content: Content
    readable: bool
    """False where nobody could read exact values: `other`, and unlabelled bars between ticks."""


def draw(seed: int, kind: str | None = None) -> Drawn:
    """The same seed gives the same figure wherever the same fonts are installed."""
    rng = random.Random(seed)
    drawn_kind = rng.choices(list(KINDS), list(KINDS.values()))[0]
    kind = kind or drawn_kind
    look = choose_look(rng)
    scale = rng.choices(["printed", "ticks", "between"], [60, 32, 8])[0] if kind == "bar" else "printed"
    content = invent(rng, kind, chinese=look.chinese, on_ticks=scale == "ticks")
    if kind == "bar":
        image = charts.bars(rng, content, look, printed=scale == "printed")
    else:
        painters = {
            "table": tables.table,
            "heatmap": charts.heatmap,
            "pie": charts.pie,
            "other": others.any_of,
        }
        image = painters[kind](rng, content, look)
    return Drawn(to_png(image, look), kind, content, kind != "other" and scale != "between")
