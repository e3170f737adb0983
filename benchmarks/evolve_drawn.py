"""`evolve` on newly drawn tables and bar charts, whose values are known.

A fact is right if the image shows that value under that name. An answer is right if its facts are, if its
program gives it in plain Python, and if each series in it is either whole or named item by item.
"""

from collections import defaultdict
from decimal import Decimal
from typing import Any

from benchmarks.drawing import draw
from benchmarks.drawing.content import Content, Quantity
from benchmarks.runs import Row, accepted_rows, parser, share, workspace


def bare(text: str) -> str:
    return "".join(text.split())


def locate(label: str, content: Content) -> tuple[Quantity, str] | None:
    """The series and row that a fact's label names; the longest names where one holds another."""
    rows = [row for row in content.labels if bare(label).startswith(bare(row))]
    row = max(rows, key=len, default=None)
    if row is None:
        return None
    rest = bare(label).removeprefix(bare(row))
    named = [series for series in content.series if bare(series.name) in rest or len(content.series) == 1]
    return (max(named, key=lambda series: len(series.name)), row) if named else None


def fact_is_right(fact: Row, content: Content) -> bool:
    found = locate(fact["label"], content)
    if found is None and len(content.series) > 1:  # Only one of the series could be read.
        return any(
            series.values.get(fact["label"]) == Decimal(str(fact["value"])) for series in content.series
        )
    return found is not None and found[0].values.get(found[1]) == Decimal(str(fact["value"]))


def answer_is_right(row: Row, content: Content) -> bool:
    variables: dict[str, Any] = {}
    exec(row["program"], variables)  # Written by the composer, not by a model.
    used: dict[str, set[str]] = defaultdict(set)
    for series, label in filter(None, (locate(fact["label"], content) for fact in row["facts"])):
        used[series.name].add(label)
    covered = all(
        used[series.name] == set(series.values)
        or all(label in row["question"] for label in used[series.name])
        for series in content.series
    )
    facts = all(fact_is_right(fact, content) for fact in row["facts"])
    return facts and covered and str(variables["answer"]) == row["answer"]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--first-seed", type=int, default=710_000)
    options.add_argument("--images", type=int, default=60)
    arguments = options.parse_args()
    folder = workspace(arguments)
    (folder / "images").mkdir(exist_ok=True)
    contents = {}
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.images):
        drawn = draw(seed, "bar" if seed % 2 else "table")
        name = f"{drawn.kind}-{seed}.png"
        (folder / "images" / name).write_bytes(drawn.png)
        contents[name] = drawn.content
    rows = accepted_rows("evolve", folder / "images", folder)
    facts = {(row["seed_id"], fact["label"]): fact for row in rows for fact in row["facts"]}
    right_facts = sum(fact_is_right(fact, contents[name]) for (name, _), fact in facts.items())
    wrong = [row for row in rows if not answer_is_right(row, contents[row["seed_id"]])]
    for row in wrong:
        print(f"wrong: {row['id']}: {row['question']} {row['facts']}")
    print(f"facts right: {share(right_facts, len(facts))}")
    print(f"answers right: {share(len(rows) - len(wrong), len(rows))}")
    for kind in ("table", "bar", ""):
        names = {name for name in contents if name.startswith(kind)}
        print(
            f"{kind or 'all'} images with a question: {share(len(names & {r['seed_id'] for r in rows}), len(names))}"
        )


if __name__ == "__main__":
    main()
