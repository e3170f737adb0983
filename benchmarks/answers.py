"""Measures the answer checker on labelled pairs, beside Math-Verify where that is installed.

    uv run --with "math-verify[antlr4_13_2]==0.9.0" python -m benchmarks.answers DATA

`DATA/answers/pairs.jsonl` has `problem`, `gold`, `response`, `equivalent`, `question` and perhaps `choices`.
Rows marked `rounded` or `needs_question` are left out. A checksum of `problem` holds out a third of the rest.
CPU time is one pass over all rows, and includes whatever a checker loads on first use.
"""

import argparse
import logging
import time
import zlib
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from string import ascii_uppercase

from benchmarks.runs import Row, read_jsonl
from verimill.tools.answers import answers_match

Checker = Callable[[Row], bool]


def load(data: Path) -> list[Row]:
    rows = read_jsonl(data / "answers" / "pairs.jsonl")
    return [row for row in rows if not (row.get("rounded") or row.get("needs_question"))]


def is_held_out(row: Row) -> bool:
    return zlib.crc32(row["problem"].encode()) % 3 == 0


def verimill(row: Row) -> bool:
    return answers_match(row["gold"], row["response"], row.get("choices"), row.get("question"))


def math_verify() -> Checker:
    """Math-Verify, which is given the gold option's letter and its text, and may match either."""
    import math_verify as peer

    logging.getLogger("math_verify").setLevel(logging.CRITICAL)

    def check(row: Row) -> bool:
        gold, options = row["gold"], dict(zip(ascii_uppercase, row.get("choices") or [], strict=False))
        letter = next((x for x, text in options.items() if gold == x), None)
        letter = letter or next((x for x, text in options.items() if gold == text), None)
        if letter:
            letters = [peer.StringExtractionConfig(strings=tuple(options))]
            if peer.verify(peer.parse(letter, letters), peer.parse(row["response"], letters)):
                return True
            gold = options[letter]
        return bool(
            peer.verify(peer.parse(gold if "$" in gold else f"${gold}$"), peer.parse(row["response"]))
        )

    return check


def report(name: str, check: Checker, rows: list[Row]) -> None:
    start = time.process_time()
    verdicts = [(row, check(row)) for row in rows]
    print(f"{name}: {(time.process_time() - start) * 1000 / len(rows):.2f} CPU ms a pair")
    for part, held_out in (("development", {False}), ("held out", {True}), ("all", {False, True})):
        pairs = [(row["equivalent"], verdict) for row, verdict in verdicts if is_held_out(row) in held_out]
        agreed = sum(label == verdict for label, verdict in pairs)
        accepted = [verdict for label, verdict in pairs if not label]
        print(
            f"  {part:<12} agreement {agreed}/{len(pairs)} = {agreed / max(len(pairs), 1):.1%}, wrong answers "
            f"accepted {sum(accepted)}/{len(accepted)} = {sum(accepted) / max(len(accepted), 1):.2%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    rows = load(parser.parse_args().data)
    report("Verimill", verimill, rows)
    if find_spec("math_verify"):
        report("Math-Verify", math_verify(), rows)


if __name__ == "__main__":
    main()
