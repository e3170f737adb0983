"""What the benchmarks of whole runs share."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import verimill

Row = dict[str, Any]


def parser(description: str | None) -> argparse.ArgumentParser:
    found = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    found.add_argument("--work", type=Path, help="keep the input and the run here, so that it can resume")
    return found


def workspace(arguments: argparse.Namespace) -> Path:
    folder = arguments.work or Path(tempfile.mkdtemp(prefix="verimill-"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def read_jsonl(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_jsonl(path: Path, rows: list[Row]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def math_seeds(data: Path) -> list[Row]:
    """The rows of `math/seeds.jsonl`, with their images' full paths."""
    math = data.resolve() / "math"
    return [seed | {"image": str(math / seed["image"])} for seed in read_jsonl(math / "seeds.jsonl")]


def unanswered(seed: Row) -> Row:
    return {key: seed.get(key) for key in ("id", "image", "question", "choices")}


def accepted_rows(graph: str, source: Path, folder: Path) -> list[Row]:
    summary = verimill.run(graph, source, folder / "run")
    print(f"{folder / 'run'}: {summary['calls']} calls, {summary['failed']} failed, {summary['reasons']}")
    return read_jsonl(folder / "run" / "accepted.jsonl")


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "0 of 0"
