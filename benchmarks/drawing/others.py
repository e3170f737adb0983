"""Figures that look like tables or bar charts in some way, and that the instruments must refuse."""

import random

import numpy as np
from PIL import Image

from benchmarks.drawing.content import Content
from benchmarks.drawing.look import Look, canvas, render

SORTS = ("line", "scatter", "stacked", "histogram", "log", "matrix", "triangle")


def any_of(rng: random.Random, content: Content, look: Look) -> Image.Image:
    return other(rng, content, look, rng.choice(SORTS))


def other(rng: random.Random, content: Content, look: Look, sort: str) -> Image.Image:
    labels = content.labels
    values = np.abs([[float(one.values[label]) for label in labels] for one in content.series]) + 1
    with canvas(look, 6.4, 4.4) as figure:
        axes = figure.subplots()
        if sort == "line":
            for one, colour in zip(content.series, look.colours, strict=False):
                heights = [float(one.values[label]) for label in labels]
                axes.plot(labels, heights, "o-", color=colour, label=one.name)
                for label, height in zip(labels, heights, strict=True):
                    text = one.show(one.values[label])
                    axes.annotate(text, (label, height), (0, 7), textcoords="offset points", ha="center")
            axes.margins(0.1)
            axes.legend()
        elif sort == "scatter":
            axes.scatter(*np.array([(rng.gauss(5, 2), rng.gauss(50, 9)) for _ in range(40)]).T, marker="s")
        elif sort == "stacked":
            for index, one in enumerate(content.series):
                below = values[:index].sum(axis=0)
                drawn = axes.bar(
                    labels, values[index], bottom=below, color=look.colours[index], label=one.name
                )
                axes.bar_label(drawn, label_type="center")
            axes.legend()
        elif sort == "histogram":
            axes.hist([rng.gauss(50, 12) for _ in range(60)], rng.randint(5, 12), edgecolor="black")
        elif sort == "log":
            axes.bar(labels, [10 ** rng.randint(1, 5) for _ in labels], log=True)
        elif sort == "matrix":
            for row, column in np.ndindex(4, 4):
                axes.text(0.2 + column / 5, 0.2 + row / 5, str(rng.randint(0, 30)), ha="center", size=18)
        else:
            base, side = rng.choice(((12, 5), (8, 6), (15, 8)))
            axes.fill((0, base, 0), (0, 0, side), facecolor="#e3ecf7", edgecolor=look.colours[0], linewidth=2)
            axes.plot((0, 0.6, 0.6), (0.6, 0.6, 0), color=look.colours[0])
            notes = {"A": (-0.5, side + 0.3), "B": (-0.5, -0.5), "C": (base + 0.5, -0.5)}
            for text, place in {
                **notes,
                f"{base} cm": (base / 2, -0.7),
                f"{side} cm": (-1.3, side / 2),
            }.items():
                axes.text(*place, text, ha="center", va="center", size=15)
            axes.set_aspect("equal")
        if sort in ("matrix", "triangle"):
            axes.axis("off")
        else:
            axes.set(title=content.title, ylabel=content.measure)
        return render(figure)
