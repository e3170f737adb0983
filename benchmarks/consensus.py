"""Replays the gate's consensus step on real replies of strong models: equivalence against string matching.

    python -m benchmarks.consensus DATA

`DATA/replay/responses.jsonl` has `question`, `gold`, `source`, perhaps `choices`, and `responses`, each with
`text`, `published_extraction` and `published_correct`. A problem's first three replies stand for the three
solver branches. "Right" is judged twice: by the answer checker, and by the published label of most of the
agreeing replies, which owes nothing to the checker.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable
from operator import eq
from pathlib import Path
from typing import Any

from benchmarks.runs import read_jsonl
from verimill.tools.answers import answers_match, final_answer, same_answer

Record = dict[str, Any]
Extract = Callable[[Record, Record], str | None]

BRANCHES = 3


def plain(problem: Record, reply: Record) -> str | None:
    """The last box, or else the last line, without regard to case and white space."""
    boxes = re.findall(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}", reply["text"])
    answer = (boxes or reply["text"].strip().splitlines() or [""])[-1]
    return "".join(answer.split()).casefold().rstrip(".") or None


def published(problem: Record, reply: Record) -> str | None:
    return str(reply["published_extraction"] or "").strip().casefold() or None


def extracted(problem: Record, reply: Record) -> str | None:
    return final_answer(reply["text"], problem.get("choices"), problem["question"])


METHODS: dict[str, tuple[Extract, bool]] = {
    "last box or line, equal strings": (plain, False),
    "published extraction, equal strings": (published, False),
    "final_answer, equal strings": (extracted, False),
    "final_answer, same_answer": (extracted, True),
}


def largest_group(problem: Record, extract: Extract, by_equivalence: bool) -> list[Record]:
    def equivalent(first: str, second: str) -> bool:
        return same_answer(first, second, problem.get("choices"), problem["question"])

    agree = equivalent if by_equivalence else eq
    replies = problem["responses"][:BRANCHES]
    votes = [(answer, reply) for reply in replies if (answer := extract(problem, reply))]
    groups = ([reply for other, reply in votes if agree(answer, other)] for answer, _ in votes)
    return max(groups, key=len, default=[])


def measure(problems: list[Record], method: str) -> dict[int, Counter[str]]:
    """For two votes, as the gate asks, and for all three: problems that are `agreed`, and those right."""
    counts: dict[int, Counter[str]] = {2: Counter(), BRANCHES: Counter()}
    for problem in problems:
        group = largest_group(problem, *METHODS[method])
        for votes in (votes for votes in counts if len(group) >= votes):
            right = answers_match(
                problem["gold"], group[0]["text"], problem.get("choices"), problem["question"]
            )
            labelled = 2 * sum(reply["published_correct"] for reply in group) > len(group)
            counts[votes].update(agreed=1, checker=int(right), published=int(labelled))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    problems = read_jsonl(parser.parse_args().data / "replay" / "responses.jsonl")
    for source, size in Counter(problem["source"] for problem in problems).items():
        print(f"{source}, {size} problems")
        for method in METHODS:
            for votes, count in measure([p for p in problems if p["source"] == source], method).items():
                agreed = max(count["agreed"], 1)
                print(
                    f"  {method:<36} {votes} of {BRANCHES}: {count['agreed']:>3} agree; right by the checker "
                    f"{count['checker']:>3} ({count['checker'] / agreed:.0%}), "
                    f"by the published label {count['published']:>3} ({count['published'] / agreed:.0%})"
                )


if __name__ == "__main__":
    main()
