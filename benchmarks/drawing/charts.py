"""Bar charts, heat maps and pies."""

import random
import textwrap

import numpy as np
from matplotlib.ticker import FuncFormatter, MultipleLocator
from PIL import Image, ImageDraw

from benchmarks.drawing.content import Content
from benchmarks.drawing.look import Look, canvas, render


def bars(rng: random.Random, content: Content, look: Look, *, printed: bool) -> Image.Image:
    positive = min(min(one.values.values()) for one in content.series) > 0
    if printed and positive and len(content.series) == 1 and rng.random() < 0.2:
        return flat_bars(content, look)
    return plotted_bars(rng, content, look, printed=printed, upright=rng.random() < 0.65)


def plotted_bars(
    rng: random.Random, content: Content, look: Look, *, printed: bool, upright: bool
) -> Image.Image:
    count, labels, first = len(content.series), content.labels, content.series[0]
    values = np.array([[float(one.values[label]) for label in labels] for one in content.series])
    letter = look.points / 72 * 0.65
    longest = max(len(one.show(value)) for one in content.series for value in one.values.values())
    slot = count * (longest + 1) * letter / 0.8 if printed else 0.5
    width = max(rng.uniform(5.5, 7.5), 1.5 + len(labels) * slot) if upright else rng.uniform(6, 8)
    height = rng.uniform(3.8, 5) if upright else max(3.8, 1.4 + values.size * letter * 2.8)
    with canvas(look, width, height) as figure:
        axes = figure.subplots()
        names, scale = (axes.xaxis, axes.yaxis) if upright else (axes.yaxis, axes.xaxis)
        thickness, outline = rng.uniform(0.6, 0.85) / count, "black" if rng.random() < 0.2 else "none"
        inside = rng.random() < 0.2 and values.min() > 0.25 * values.max()
        for index, one in enumerate(content.series):
            places = np.arange(len(labels)) + (index - (count - 1) / 2) * thickness
            colour = look.colours if count == 1 and rng.random() < 0.3 else look.colours[index]
            plot = axes.bar if upright else axes.barh
            drawn = plot(places, values[index], thickness, color=colour, edgecolor=outline, label=one.name)
            if printed:
                texts = [one.show(one.values[label]) for label in labels]
                axes.bar_label(
                    drawn, texts, padding=0 if inside else 3, label_type="center" if inside else "edge"
                )
        crowded = upright and (max(map(len, labels)) + 1) * letter > (width - 1.5) / len(labels)
        angle = rng.choice((0, 30, 45, 90)) if crowded else 0
        room = int((width - 1.5) / len(labels) / letter) - 1
        if crowded and not angle and max(len(word) for label in labels for word in label.split()) > room:
            angle = 45
        shown = [textwrap.fill(label, room) if crowded and not angle else label for label in labels]
        names.set_ticks(range(len(labels)), shown, rotation=angle, **({"ha": "right"} if angle % 90 else {}))
        axes.margins(**{"y" if upright else "x": 0.12 if upright else 0.2})
        if not printed:
            step = np.gcd.reduce(np.rint(values).astype(int).ravel())
            if step and 3 < np.abs(values).max() / step <= 10:
                scale.set_major_locator(MultipleLocator(step * rng.choice((1, 2))))
        if not inside and values.min() > 0.35 * values.max() and rng.random() < 0.5:
            (axes.set_ylim if upright else axes.set_xlim)(0.6 * values.min())
        if first.inline and first.unit:
            scale.set_major_formatter("{x:g}%" if first.unit == "%" else f"{first.unit}{{x:,g}}")
        elif values.max() > 9000 and rng.random() < 0.5:
            scale.set_major_formatter(FuncFormatter(lambda x, _: f"{x / 1000:g}k"))
        if not upright:
            axes.invert_yaxis()
        if rng.random() < 0.4:
            scale.grid(True, linestyle=rng.choice(("-", "--")), alpha=0.6)
            axes.set_axisbelow(rng.random() < 0.7)
        axes.spines[["top", "right"]].set_visible(rng.random() < 0.5)
        axes.set_title(content.title if rng.random() < 0.85 else "")
        scale.set_label_text(content.measure)
        names.set_label_text(content.category if rng.random() < 0.5 else "")
        if count > 1:
            place = rng.choice(("outside right upper", "outside lower center", "best"))
            (axes if place == "best" else figure).legend(loc=place, ncols=count if "lower" in place else 1)
        return render(figure)


def flat_bars(content: Content, look: Look) -> Image.Image:
    """Bars without an axis, as newspapers draw them."""
    font, large, series = look.font(), look.font(1.3, bold=True), content.series[0]
    em, ink = font.size, "#eeeeee" if look.dark else "#222222"
    left = max(map(font.getlength, content.labels)) + 2 * em
    size = (round(left + 30 * em), round((5 + 2.2 * len(content.labels)) * em))
    image = Image.new("RGB", size, "#15181d" if look.dark else "#fffdf8")
    pen = ImageDraw.Draw(image)
    pen.text((em, 1.8 * em), content.title, ink, large, "lm")
    for index, label in enumerate(content.labels):
        y, value = (4.8 + 2.2 * index) * em, series.values[label]
        right = left + 22 * em * float(value / max(series.values.values()))
        pen.text((left - 0.7 * em, y), label, ink, font, "rm")
        pen.rectangle((left, y - 0.75 * em, right, y + 0.75 * em), look.colours[0])
        pen.text((right + 0.5 * em, y), series.show(value), ink, font, "lm")
    return image


def heatmap(rng: random.Random, content: Content, look: Look) -> Image.Image:
    values = np.array([[float(one.values[label]) for one in content.series] for label in content.labels])
    with canvas(look, rng.uniform(6.5, 7.5), rng.uniform(4, 5)) as figure:
        axes = figure.subplots()
        colours = rng.choice(("viridis", "Blues", "YlOrRd", "coolwarm", "YlGnBu"))
        mosaic = axes.imshow(values, colours, aspect="auto")
        for (row, column), value in np.ndenumerate(values):
            one, light = content.series[column], np.dot(mosaic.to_rgba(value)[:3], (0.3, 0.6, 0.1)) > 0.5
            text = one.show(one.values[content.labels[row]])
            axes.text(column, row, text, ha="center", va="center", color="black" if light else "white")
        axes.set_xticks(range(len(content.series)), [one.name for one in content.series])
        axes.set_yticks(range(len(content.labels)), content.labels)
        axes.grid(False)
        axes.set_title(content.title)
        if rng.random() < 0.7:
            figure.colorbar(mosaic)
        return render(figure)


def pie(rng: random.Random, content: Content, look: Look) -> Image.Image:
    series = content.series[0]
    texts = iter(series.show(series.values[label]) for label in content.labels)
    keyed, ring = rng.random() < 0.5, rng.random() < 0.25
    with canvas(look, 6.5, 4.8) as figure:
        axes = figure.subplots()
        axes.pie(
            [float(series.values[label]) for label in content.labels],
            labels=content.labels,
            labeldistance=None if keyed else 1.1,
            colors=look.colours,
            autopct=lambda _: next(texts),
            pctdistance=0.75 if ring else 0.66,
            startangle=rng.choice((0, 90, 140)),
            wedgeprops={"width": 0.5 if ring else None, "edgecolor": rng.choice(("white", "none"))},
        )
        axes.set_title(content.title)
        if keyed:
            figure.legend(loc="outside right center")
        return render(figure)
