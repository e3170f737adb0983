"""`verify` on real seeds with their answers removed: how many rows it accepts, and how many are right.

Variants of one problem stay in the same half. Thresholds and rules were set on the tuning half only.
"""

import zlib
from pathlib import Path

from benchmarks.runs import Row, accepted_rows, math_seeds, parser, share, unanswered, workspace, write_jsonl
from verimill import answers_match


def half(seed: Row) -> str:
    return "held out" if zlib.crc32(str(seed.get("group") or seed["id"]).encode()) % 2 else "tuning"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("data", type=Path, help="the folder that holds math/seeds.jsonl")
    options.add_argument("--tuning-only", action="store_true")
    arguments = options.parse_args()
    folder, seeds = workspace(arguments), {seed["id"]: seed for seed in math_seeds(arguments.data)}
    hidden = [unanswered(s) for s in seeds.values() if half(s) == "tuning" or not arguments.tuning_only]
    rows = accepted_rows("verify", write_jsonl(folder / "seeds.jsonl", hidden), folder)
    for row in rows:
        seed = seeds[row["id"]]
        row["right"] = answers_match(seed["answer"], row["answer"], seed.get("choices"), seed["question"])
        if not row["right"]:
            print(f"wrong: {row['id']}: {row['answer']}, not {seed['answer']}")
    groups = {
        name: [row for row in rows if half(seeds[row["id"]]) == name] for name in ("tuning", "held out")
    }
    groups["by a program"] = [row for row in rows if "program" in row["evidence"]]
    groups["by the solvers"] = [row for row in rows if "program" not in row["evidence"]]
    for name, group in (groups | {f"all {len(hidden)} seeds": rows}).items():
        print(f"{name}: right {share(sum(row['right'] for row in group), len(group))}")


if __name__ == "__main__":
    main()
