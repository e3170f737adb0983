"""CPU time a row and peak memory of reading seeds, in each format.

python -m benchmarks.reading [ROWS]
"""

import argparse
import csv
import json
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import psutil

from verimill.reading.seeds import read_seeds

SLOWER = 10  # A workbook gets this many times fewer rows.


def rows(count: int, images: int) -> Iterator[dict[str, str]]:
    for number in range(count):
        question = f"By how much does the bar of {1900 + number % 97} exceed the shortest bar in the chart?"
        image = f"images/{number % images}.png"
        yield {"id": f"q{number}", "image": image, "question": question, "answer": str(number)}


def write(path: Path, count: int) -> None:
    found = rows(count, 12 if "shared" in path.name else count)
    if path.suffix == ".parquet":
        import pyarrow
        from pyarrow import parquet

        parquet.write_table(pyarrow.Table.from_pylist(list(found)), path)
    elif path.suffix == ".xlsx":
        import openpyxl

        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(["id", "image", "question", "answer"])
        for row in islice(found, count // SLOWER):
            sheet.append(list(row.values()))
        book.save(path)
    elif path.suffix == ".csv":
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, ["id", "image", "question", "answer"])
            writer.writeheader()
            writer.writerows(found)
    elif path.suffix == ".json":
        path.write_text(json.dumps(list(found), indent=1))
    else:
        numbers = "numbers" in path.name
        lines = (json.dumps(row | {"answer": int(row["answer"])} if numbers else row) for row in found)
        path.write_text("\n".join(lines))


def measure(path: Path) -> str:
    """The first rows pay for imports, so they are left out."""
    items = read_seeds(path, need_questions=True)
    next(islice(items, 500, None))
    process, count, start = psutil.Process(), 0, time.process_time()
    before = peak = process.memory_info().rss
    while batch := sum(1 for _ in islice(items, 5000)):
        count, peak = count + batch, max(peak, process.memory_info().rss)
    micros = (time.process_time() - start) / count * 1e6
    return f"| {path.name} | {path.stat().st_size / 1e6:.1f} | {micros:.1f} | {(peak - before) / 1e6:.0f} |"


def main(count: int) -> None:
    print("| File | MB | CPU µs a row | Memory gained, MB |\n| --- | --- | --- | --- |")
    names = ("shared-images.jsonl", "plain.jsonl", "numbers.jsonl", "a.json", "a.csv", "a.parquet", "a.xlsx")
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            write(path := Path(folder, name), count)
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                print(fresh.submit(measure, path).result(), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="?", default=200_000)
    main(parser.parse_args().rows)
