"""How often the instruments read drawn figures rightly, and what they cost.

python -m benchmarks.instruments --first 100000 --count 300
"""

import argparse
import io
import time
from collections import Counter
from collections.abc import Iterator

from PIL import Image

from benchmarks.drawing import KINDS, Drawn, draw
from verimill.tools.figures.figure import Figure
from verimill.tools.figures.read import read_figure
from verimill.tools.ocr import read_text
from verimill.tools.pictures import Picture
from verimill.tools.pixels import describe


def picture_of(drawn: Drawn) -> Picture:
    return Picture(drawn.png, Image.open(io.BytesIO(drawn.png)).size)


def checks(drawn: Drawn, figure: Figure) -> Iterator[tuple[str, bool, str]]:
    """Each claim that a figure makes: its sort, whether it is true, and what it says.

    A reading is right only if its series' name, its label and its value are all exactly as drawn.
    """
    truth = {} if drawn.kind == "other" else {one.name: one for one in drawn.content.series}
    for series in figure.series:
        known = truth.get(series.name)
        for reading in series.readings:
            right = known is not None and known.values.get(reading.label) == reading.value
            yield "readings", right, f"{series.name} / {reading.label} = {reading.value}"
        if series.complete:
            whole = known is not None and [*sorted(r.label for r in series.readings)] == sorted(known.values)
            yield "complete flags", whole, f"series {series.name!r}"
            counted = any(
                len(one.values) == len(series.readings) for one in ([known] if known else truth.values())
            )
            yield "complete flags, spelling aside", counted, f"series {series.name!r}"
        if series.unit:
            yield "units", known is not None and known.unit == series.unit, series.unit
    if figure.complete:
        yield "complete flags", {series.name for series in figure.series} == set(truth), "figure"
    for name in ("title", "category", "measure"):
        if text := getattr(figure, name):
            yield "captions", text == getattr(drawn.content, name), f"{name} {text!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=100_000, help="the first seed")
    parser.add_argument("--count", type=int, default=300)
    arguments = parser.parse_args()
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    seconds = dict.fromkeys(("OCR", "figure", "probes"), 0.0)
    read_text(picture_of(draw(0)))  # Loads the models.
    for seed in range(arguments.first, arguments.first + arguments.count):
        drawn = draw(seed)
        picture, times = picture_of(drawn), [time.process_time()]
        words = read_text(picture)
        times.append(time.process_time())
        figure = read_figure(picture, words)
        times.append(time.process_time())
        describe(picture)
        times.append(time.process_time())
        for name, start, end in zip(seconds, times, times[1:], strict=False):
            seconds[name] += end - start
        results = list(checks(drawn, figure)) if figure else []
        for sort, correct, claim in results:
            if not correct:
                print(f"seed {seed}: wrong among {sort}: {claim}")
        if drawn.readable:
            whole = figure is not None and any(series.complete for series in figure.series)
            results += [
                (f"{drawn.kind} read", bool(figure), ""),
                (f"{drawn.kind} with a complete series", whole, ""),
            ]
        else:
            results.append(("unreadable refused", figure is None, ""))
        total.update(sort for sort, _, _ in results)
        right.update(sort for sort, correct, _ in results if correct)
    for sort in sorted(total, key=lambda sort: (sort.split()[0] in KINDS, sort)):
        print(f"{sort:32}{right[sort]:6} of {total[sort]:<6}{right[sort] / total[sort]:8.2%}")
    print("CPU-s an image:", ", ".join(f"{k} {v / arguments.count:.3f}" for k, v in seconds.items()))


if __name__ == "__main__":
    main()
