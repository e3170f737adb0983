"""`evolve` on real charts and tables. They have no known values, so this lists rows to be read against them."""

from pathlib import Path

from benchmarks.runs import accepted_rows, math_seeds, parser, share, unanswered, workspace, write_jsonl


def main() -> None:
    options = parser(__doc__)
    options.add_argument("data", type=Path, help="the folder that holds math/seeds.jsonl")
    arguments = options.parse_args()
    folder = workspace(arguments)
    seeds = [unanswered(s) for s in math_seeds(arguments.data) if s["topic"] in ("statistics", "chart")]
    rows = accepted_rows("evolve", write_jsonl(folder / "seeds.jsonl", seeds), folder)
    for row in rows:
        print(f"{row['id']}\t{row['images'][0]}\t{row['question']}\t{row['answer']}")
    print(
        f"{len(rows)} rows; seeds with a question: {share(len({row['seed_id'] for row in rows}), len(seeds))}"
    )


if __name__ == "__main__":
    main()
