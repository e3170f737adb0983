"""Tables, set with Pillow or matplotlib."""

import random
import textwrap
from decimal import Decimal
from itertools import accumulate
from statistics import mean

from PIL import Image, ImageDraw

from benchmarks.drawing.content import Content
from benchmarks.drawing.look import Look, canvas, render

RULINGS = ("grid", "rows", "striped", "booktabs", "bare")


def table(rng: random.Random, content: Content, look: Look) -> Image.Image:
    rows = cells(content, blank=rng.choice(["", "n/a", "-"]))
    title = content.title if rng.random() < 0.7 else ""
    if rng.random() < 0.2:
        return _plotted(rows, title, look, rng.choice(["center", "right", "left"]))
    if rng.random() < 0.25:
        rows = [[textwrap.fill(row[0], 9, break_long_words=False), *row[1:]] for row in rows]
        rows[0] = [textwrap.fill(text, 8, break_long_words=False) for text in rows[0]]
    note = "Source: annual survey, 2024" if rng.random() < 0.15 else ""
    return typeset(rows, title, look, rng.choice(RULINGS), rng.choice("rrm"), rng.uniform(0.3, 0.8), note)


def cells(content: Content, blank: str = "") -> list[list[str]]:
    """The text of the header and of each row."""
    first = content.series[0]
    columns = [(one.name, one, one.values) for one in content.series]
    if content.total_column:
        sums = {
            k: sum((one.values.get(k, Decimal()) for one in content.series), Decimal())
            for k in content.labels
        }
        columns.append((content.total_column, first, sums))
    rows = [[content.category, *content.distractors, *(name for name, _, _ in columns)]]
    for index, label in enumerate(content.labels):
        numbers = [one.show(values[label]) if label in values else blank for _, one, values in columns]
        rows.append([label, *(texts[index] for texts in content.distractors.values()), *numbers])
    if content.total_row:
        averaged = content.total_row == "Average"
        totals = [
            one.show(round(mean(v.values()), 1) if averaged else sum(v.values(), Decimal()))
            for _, one, v in columns
        ]
        rows.append([content.total_row, *("" for _ in content.distractors), *totals])
    return rows


def typeset(
    rows: list[list[str]], title: str, look: Look, ruling: str, align: str, padding: float, note: str = ""
) -> Image.Image:
    """`align` is `r` or `m`, for the columns after the first; `padding` is in ems."""
    font, bold, large = look.font(), look.font(bold=True), look.font(1.25, bold=True)
    em = font.size
    paper, ink, rule, stripe = (
        ("#1b1e24", "#e8e8e8", "#59606b", "#2a2f38")
        if look.dark
        else ("white", "#1c1c1c", "#9aa0a6", "#eef1f5")
    )
    widths = [
        max(bold.getlength(line) for text in column for line in text.split("\n")) + (1.2 + 2 * padding) * em
        for column in zip(*rows, strict=True)
    ]
    heights = [(1.2 * max(text.count("\n") + 1 for text in row) + 2 * padding - 0.2) * em for row in rows]
    xs = [round(x) for x in accumulate(widths, initial=1.5 * em)]
    ys = [round(y) for y in accumulate(heights, initial=(3.6 if title else 1.5) * em)]
    width = max(xs[-1], xs[0] + large.getlength(title), xs[0] + font.getlength(note)) + 1.5 * em
    image = Image.new("RGB", (round(width), round(ys[-1] + (3 if note else 1.5) * em)), paper)
    pen = ImageDraw.Draw(image)
    pen.text((xs[0], 1.9 * em), title, ink, large, "lm")
    pen.text((xs[0], ys[-1] + 1.3 * em), note, rule, look.font(0.8), "lm")
    for index, row in enumerate(rows):
        banner = index == 0 and ruling == "striped"
        if banner or (ruling == "striped" and index % 2 == 0):
            pen.rectangle((xs[0], ys[index], xs[-1], ys[index + 1]), "#2f4b6e" if banner else stripe)
        for column, text in enumerate(row):
            side = align if column else "l"
            left, right = xs[column] + 0.6 * em, xs[column + 1] - 0.6 * em
            place = ({"l": left, "m": (left + right) / 2, "r": right}[side], (ys[index] + ys[index + 1]) / 2)
            flush = {"l": "left", "m": "center", "r": "right"}[side]
            colour = "white" if banner else ink
            pen.multiline_text(place, text, colour, font if index else bold, f"{side}m", 0.25 * em, flush)
    for y in {"grid": ys, "rows": ys[1:], "booktabs": [*ys[:2], ys[-1]]}.get(ruling, []):
        pen.line((xs[0], y, xs[-1], y), ink if ruling == "booktabs" else rule)
    for x in xs if ruling == "grid" else []:
        pen.line((x, ys[0], x, ys[-1]), rule)
    return image


def _plotted(rows: list[list[str]], title: str, look: Look, align: str) -> Image.Image:
    widths = [max(map(len, column)) * (2 if look.chinese else 1) + 5 for column in zip(*rows, strict=True)]
    inch = look.points / 72
    with canvas(
        look, max(sum(widths), len(title) + 12) * 0.72 * inch, (len(rows) + 1.5) * 2.1 * inch
    ) as figure:
        axes = figure.subplots()
        axes.axis("off")
        axes.set_title(title)
        grid = axes.table(rows, cellLoc=align, colWidths=widths, bbox=(0, 0, 1, 1))
        grid.auto_set_font_size(False)
        grid.set_fontsize(look.points)
        for cell in grid.get_celld().values():
            cell.set(facecolor=figure.get_facecolor(), edgecolor="grey" if look.dark else "black")
        return render(figure)
