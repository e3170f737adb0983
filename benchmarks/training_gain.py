"""Does training on verified rows help? `evolve` on drawn figures, `train sft`, then `eval math` on others.

Four models answer the same questions: the base model with the training prompt; the base model asked for the
answer alone; one trained on the verified rows; and one trained on the same questions with the base model's own,
unchecked answers. With --work, the same command resumes.
"""

import itertools
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import verimill
from benchmarks.drawing import Drawn, draw
from benchmarks.drawing.questions import ask
from benchmarks.runs import Row, math_seeds, parser, read_jsonl, share, workspace, write_jsonl
from verimill.evaluating import evaluate
from verimill.evaluating.statistics import clusters, estimate
from verimill.exporting.wording import word
from verimill.settings.model import CPU_MODEL, ModelSettings
from verimill.training.fitting import fit, prepare
from verimill.training.options import RANK, Options, choose
from verimill.training.rows import Rows, read_rows

TRAINING_SEEDS, TEST_SEEDS = 900_000, 960_000
EVOLVE = {"evolve.compositions": 12, "evolve.depths": [0, 1, 2]}
QUESTIONS_AN_IMAGE = 4
BRIEF = {"eval.short_answers": True, "eval.max_tokens": 16}
WORKED = {"eval.max_tokens": 320}


def figures(first: int) -> Iterator[tuple[int, str, Drawn]]:
    """Tables and bar charts in English whose values can be read."""
    for seed in itertools.count(first):
        drawn = draw(seed, "bar" if seed % 2 else "table")
        if drawn.readable and drawn.content.category.isascii():
            yield seed, f"{drawn.kind}-{seed}.png", drawn


def verified_rows(folder: Path, images: int, model: ModelSettings, options: Options) -> Rows:
    if not (folder / "run/summary.json").exists():
        (folder / "images").mkdir(exist_ok=True)
        for _, name, drawn in itertools.islice(figures(TRAINING_SEEDS), images):
            (folder / "images" / name).write_bytes(drawn.png)
        verimill.run("evolve", folder / "images", folder / "run", verimill.Context(settings=EVOLVE))
    rows = prepare(read_rows(folder / "run", options), model, options, 0, 1)[0].rows
    print(f"verified rows: {len(rows.train)}; left out: {rows.left_out}", flush=True)
    return rows


def self_labelled(rows: Rows, model: str, folder: Path) -> Rows:
    seeds = [
        {"id": row["id"], "question": row["question"], "answer": row["solution"]}
        | {"image": str(rows.path(row["images"][0]))}
        for row in rows.train
    ]
    seeds.sort(key=lambda seed: seed["image"])
    said = answers(write_jsonl(folder / "labels.jsonl", seeds), model, BRIEF, folder / "labels")
    right = sum(row["model"]["correct"] for row in said.values())
    print(f"self-labels that agree with the verified answer: {share(right, len(said))}", flush=True)

    def relabel(row: Row) -> Row:
        output = said[row["id"]]["model"]
        text = word(row | {"answer": output["answer"] or output["reply"]}).completion
        return row | {"completion": [{"role": "assistant", "content": text}]}

    return replace(rows, train=list(map(relabel, rows.train)))


def drawn_questions(folder: Path, images: int) -> Path:
    (folder / "unseen").mkdir(exist_ok=True)
    asked = ((name, d, ask(d.content, seed, QUESTIONS_AN_IMAGE)) for seed, name, d in figures(TEST_SEEDS))
    seeds = []
    for name, drawn, questions in itertools.islice((found for found in asked if found[2]), images):
        (folder / "unseen" / name).write_bytes(drawn.png)
        seeds += [row | {"id": f"{name}/{row['topic']}", "image": f"unseen/{name}"} for row in questions]
    return write_jsonl(folder / "drawn.jsonl", seeds)


def real_questions(data: Path, folder: Path) -> Path:
    seeds = [seed for seed in math_seeds(data) if seed["topic"] in ("statistics", "chart")]
    return write_jsonl(folder / "real.jsonl", seeds)


def answers(source: Path, model: str | Path, settings: Row, out: Path) -> dict[str, Row]:
    result = evaluate("math", source, out, {"model": str(model), "settings": settings})
    if not result["complete"]:
        raise SystemExit(f"{out} did not finish: {result['stopped'] or result['failures']}")
    return {row["id"]: row for row in read_jsonl(out / "scores.jsonl")}


def interval(scores: list[list[bool]], units: list[list[str]]) -> str:
    """Of one list's share of True, or of the first's less the second's."""
    tallies = np.array([[(right, 1) for right in row] for row in zip(*scores, strict=True)], float)
    found = estimate(tallies, clusters(units))
    return "{value:.1%} ({low:.1%} to {high:.1%})".format(**found)


def report(title: str, arms: dict[str, dict[str, Row]]) -> None:
    ids = sorted(set.intersection(*map(set, arms.values())))
    rows = [arms["verified"][name] for name in ids]
    right = {arm: [scored[name]["model"]["correct"] for name in ids] for arm, scored in arms.items()}
    images = [row["images"] for row in rows]
    print(f"\n{title}: {len(ids)} questions; 95% intervals, by image")
    for arm, scores in right.items():
        lead = (
            ""
            if arm == "verified"
            else f"; verified leads by {interval([right['verified'], scores], images)}"
        )
        cut = sum("truncated" in arms[arm][name]["model"]["faults"] for name in ids)
        print(f"  {arm}: {interval([scores], images)}{lead}; {cut} cut off")
    for topic in sorted({row["topic"] for row in rows}):
        places = [i for i, row in enumerate(rows) if row["topic"] == topic]
        counts = {arm: sum(scores[i] for i in places) for arm, scores in right.items()}
        print(f"  right of {len(places)} {topic}: {json.dumps(counts)}", flush=True)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("data", type=Path, nargs="?", help="the folder that holds math/seeds.jsonl")
    options.add_argument("--model", default=CPU_MODEL)
    options.add_argument("--images", type=int, default=200, help="figures to build rows from")
    options.add_argument("--max-length", type=int, default=300, help="longer rows are left out")
    options.add_argument("--epochs", type=float, default=1)
    options.add_argument("--test-images", type=int, default=100)
    arguments = options.parse_args()
    folder, base = workspace(arguments).resolve(), arguments.model
    recipe = choose(
        "sft", epochs=arguments.epochs, rank=RANK, max_length=arguments.max_length, skip_long=True
    )
    model = ModelSettings(name=base)
    verified = verified_rows(folder, arguments.images, model, recipe)
    for name, rows in (("verified", verified), ("self-labelled", self_labelled(verified, base, folder))):
        fit(rows, folder / name, model, recipe, 0, lambda *step: print(*step, flush=True))
    arms = {
        "base": (base, WORKED),
        "base-brief": (base, BRIEF),
        "self-labelled": (folder / "self-labelled", WORKED),
        "verified": (folder / "verified", WORKED),
    }
    sources = [drawn_questions(folder, arguments.test_images)]
    for source in sources + ([real_questions(arguments.data, folder)] if arguments.data else []):
        scored = {arm: answers(source, *arms[arm], folder / f"{source.stem}-{arm}") for arm in arms}
        report(source.stem, scored)


if __name__ == "__main__":
    main()
