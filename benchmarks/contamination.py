"""Recall on planted copies and false alarms on distinct items: `python -m benchmarks.contamination DATA`.

DATA holds `seeds.jsonl` and its images. Half of its groups are excluded, as are half of the drawn figures.
"""

import argparse
import random
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from statistics import median

import cv2
from PIL import Image

from benchmarks.copies import IMAGE_EDITS, QUESTION_EDITS, renumbered
from benchmarks.drawing import charts, draw, tables
from benchmarks.drawing.content import invent
from benchmarks.drawing.look import choose_look, to_png
from benchmarks.runs import read_jsonl, write_jsonl
from verimill.running.exclusion import Exclusion
from verimill.tools.pictures import Picture

Sample = tuple[str, list[Path], str]
"""A name, images and a question."""


def report(title: str, exclusion: Exclusion, samples: Iterable[Sample], *, expected: bool) -> None:
    times, flagged, surprises = [], 0, []
    for name, images, question in samples:
        start = time.process_time()
        found = exclusion.match(images, question) is not None
        times.append(1000 * (time.process_time() - start))
        flagged += found
        surprises += [name] * (found != expected)
    if times:
        listed = " ".join(surprises[:5])
        print(f"  {title:<44} {flagged:>4} of {len(times):<4} {median(times):5.1f} ms  {listed}", flush=True)


def planted(exclusion: Exclusion, images: list[Path], scratch: Path, seed: int) -> None:
    for title, edit in IMAGE_EDITS.items():
        samples = []
        for number, path in enumerate(images):
            copy = scratch / f"copy-{number}.png"
            edit(Picture.open(path).image, random.Random(f"{seed} {path.name} {title}")).save(
                copy, compress_level=1
            )
            samples.append((path.stem, [copy], ""))
        report(f"copies: {title}", exclusion, samples, expected=True)


def published(data: Path, scratch: Path, seed: int, copies: int) -> None:
    groups = defaultdict(list)
    for row in read_jsonl(data / "seeds.jsonl"):
        groups[row.get("group", row["id"])].append(row | {"image": str((data / row["image"]).absolute())})
    shuffled = random.Random(seed).sample(list(groups.values()), len(groups))
    inside, outside = shuffled[::2], [row for group in shuffled[1::2] for row in group]
    excluded = [row for group in inside for row in group]

    exclusion = _excluding(excluded, scratch)
    print(f"Published figures: {exclusion.images} images and {exclusion.questions} questions excluded")
    planted(exclusion, [Path(row["image"]) for row in excluded[:copies]], scratch, seed)
    report("distinct: images", exclusion, _images(outside), expected=False)
    report("distinct: questions", exclusion, _questions(outside), expected=False)
    report("unchanged questions (the rest are stock)", exclusion, _questions(excluded), expected=True)
    specific = [row for row in excluded if exclusion.match([], row["question"])]
    for title, edit in QUESTION_EDITS.items():
        samples = [(row["id"], [], edit(row["question"])) for row in specific]
        report(f"copies of those: {title}", exclusion, samples, expected=True)
    numbered = [row for row in specific if re.match(r"[^\n(]*\d", row["question"])]
    samples = [(row["id"], [], renumbered(row["question"])) for row in numbered]
    report("distinct: one number changed", exclusion, samples, expected=False)

    exclusion = _excluding([group[0] for group in shuffled], scratch)
    variants = [row for group in shuffled for row in group[1:]]
    print("Other variants of an excluded problem")
    report("images", exclusion, _images(variants), expected=False)
    report("questions", exclusion, _questions(variants), expected=False)


def drawn(scratch: Path, seed: int, count: int, copies: int) -> None:
    folder = scratch / "drawn"
    folder.mkdir()
    others, twins = [], defaultdict(list)
    for number in range(seed * count, (seed + 1) * count):
        (folder / f"{number}.png").write_bytes(draw(2 * number).png)
        (other := scratch / f"other-{number}.png").write_bytes(draw(2 * number + 1).png)
        others.append((str(number), [other], ""))
        kind = ("table", "bar")[number % 2]
        for title, png in _twins(number, kind):
            path = (scratch if title else folder) / f"{kind}-{number}{title.replace(' ', '-')}.png"
            path.write_bytes(png)
            if title:
                twins[f"same {kind}, {title}"].append((str(number), [path], ""))
    exclusion = Exclusion([folder])
    print(f"Drawn figures: {exclusion.images} images excluded")
    planted(exclusion, sorted(folder.iterdir())[:copies], scratch, seed)
    report("distinct: other figures", exclusion, others, expected=False)
    for title, samples in sorted(twins.items()):
        report(f"distinct: {title}", exclusion, samples, expected=False)
        for _, (path,), _ in samples:
            IMAGE_EDITS["cropped, scaled and JPEG"](Image.open(path), random.Random(path.name)).save(path)
        report("  ... cropped, scaled and JPEG", exclusion, samples, expected=False)


def _twins(seed: int, kind: str) -> Iterator[tuple[str, bytes]]:
    """A figure, with no title; then the same template with other values."""
    rng = random.Random(seed)
    look = choose_look(rng)
    content = invent(rng, kind, chinese=look.chinese, on_ticks=False)
    first, *rest = content.series
    labels = list(first.values)
    rotated = dict(zip(labels[1:] + labels[:1], first.values.values(), strict=True))
    value = first.values[labels[0]]
    step = Decimal(1).scaleb(int(value.as_tuple().exponent))
    for title, values in (
        ("", {}),
        ("values moved", rotated),
        ("one digit changed", {labels[0]: value + step}),
    ):
        changed = replace(content, series=[replace(first, values=first.values | values), *rest])
        style = random.Random(seed)
        image = (
            tables.table(style, changed, look)
            if kind == "table"
            else charts.bars(style, changed, look, printed=True)
        )
        yield title, to_png(image, look)


def _excluding(rows: list[dict[str, str]], scratch: Path) -> Exclusion:
    return Exclusion([write_jsonl(scratch / "benchmark.jsonl", rows)])


def _images(rows: list[dict[str, str]]) -> list[Sample]:
    return [(row["id"], [Path(row["image"])], "") for row in rows]


def _questions(rows: list[dict[str, str]]) -> list[Sample]:
    return [(row["id"], [], row["question"]) for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--drawn", type=int, default=60, help="how many figures to draw of each sort")
    parser.add_argument("--copies", type=int, default=60, help="how many images get each edit")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    print("Flagged, median CPU time a look-up, and the first surprises")
    with tempfile.TemporaryDirectory() as scratch:
        published(arguments.data, Path(scratch), arguments.seed, arguments.copies)
        drawn(Path(scratch), arguments.seed, arguments.drawn, arguments.copies)


if __name__ == "__main__":
    main()
