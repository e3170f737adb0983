"""What the Verifier of `curate` keeps of real text images and of faults planted in them, and how it sorts them.

    python -m benchmarks.checks DATA/textimages [--half odd] [--no-model] [--work FOLDER]

Blurred, watermarked and cut-off files are checked without their originals, which would expose them as copies.
Copies are shuffled among the originals; one is kept if both it and its original stay.
"""

import random
from collections import Counter
from pathlib import Path

from benchmarks.pools import HALVES, PAGES, TOPIC_OF, kept, plant, real_images, verify, without_model
from benchmarks.runs import Row, parser, share, workspace, write_jsonl

EACH = 40


def report_real(rows: list[Row]) -> None:
    pages = [row for row in rows if row["category"] in PAGES]
    print("Slides, receipts, documents and screenshots kept:", share(len(kept(pages)), len(pages)))
    for category, topic in TOPIC_OF.items():
        own = [row for row in rows if row["category"] == category]
        reasons = Counter(row["reason"] for row in own if "reason" in row)
        others = Counter(row["topic"] for row in kept(own) if row.get("topic", topic) != topic)
        print(
            f"  {category}: {share(len(kept(own)), len(own))} {dict(reasons)}; sorted elsewhere {dict(others)}"
        )
    if sorted_rows := [row for row in kept(rows) if "topic" in row]:
        right = sum(row["topic"] == TOPIC_OF.get(row["category"]) for row in sorted_rows)
        print("Topic right:", share(right, len(sorted_rows)))


def plant_and_verify(good: list[Row], folder: Path, seed: int) -> list[Row]:
    """The planted rows, each with whether it `survived`."""
    rng = random.Random(seed)
    bases = [{key: row[key] for key in ("id", "image")} for row in good]
    rows = []
    for fault in ("blur", "watermark", "cut off"):
        rows += verify(plant(fault, rng.sample(bases, min(EACH, len(bases))), folder, seed), without_model)
    originals = rng.sample(bases, min(EACH, len(bases)))
    mixed = originals + plant("copy", originals, folder, seed)
    mixed = verify(rng.sample(mixed, len(mixed)), without_model)
    stayed = {row["id"] for row in kept(rows + mixed)}
    copies = [row for row in mixed if "fault" in row]
    print(
        "Of image and copy, the original stays:", share(sum(c["base"] in stayed for c in copies), len(copies))
    )
    rows = [row | {"survived": row["id"] in stayed} for row in rows]
    return rows + [row | {"survived": {row["id"], row["base"]} <= stayed} for row in copies]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--half", choices=HALVES, default="odd")
    options.add_argument("--no-model", action="store_true", help="leave out topics and captions")
    options.add_argument("--seed", type=int, default=0)
    arguments = options.parse_args()
    folder = workspace(arguments)
    real = verify(real_images(arguments.data, arguments.half), without_model if arguments.no_model else None)
    write_jsonl(folder / "real.jsonl", real)
    report_real(real)
    faults = plant_and_verify([row for row in kept(real) if row["has_text"]], folder, arguments.seed)
    faults += [
        row | {"fault": "no text", "style": "", "survived": bool(kept([row]))}
        for row in real
        if not row["has_text"]
    ]
    write_jsonl(folder / "faults.jsonl", faults)
    print("Planted faults kept:", share(sum(row["survived"] for row in faults), len(faults)))
    for fault, count in Counter(row["fault"] for row in faults).items():
        styles = Counter(row["style"] for row in faults if row["fault"] == fault and row["survived"])
        print(f"  {fault}: {share(styles.total(), count)} {dict(styles)}")


if __name__ == "__main__":
    main()
