"""How fast the viewer's pages open on a large synthetic run: `python -m benchmarks.viewing [ROWS]`."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import orjson
import psutil

from tests.support.viewing import Client
from verimill.memory.store import Store
from verimill.reporting.outputs import summarise
from verimill.reporting.report import render_report
from verimill.tools.pictures import Picture
from verimill.tools.shelf import shelve_picture

CHARTS = Path(__file__).parents[1] / "examples/charts"
REASONS = [None] * 6 + ["no_consensus", "no_consensus", "refuted", "answerable_blind"]
OPERATORS = ("rank", "ratio", "filter", "aggregate", "change")
MARKS, REPEATS = 200, 10


def synthetic_rows(count: int, images: list[str]) -> Iterator[tuple[str, str, str | None, str]]:
    draw = random.Random(0)
    for number in range(1, count + 1):
        reason = "truncated" if number == count - 1 else draw.choice(REASONS)
        row = {
            "id": f"row-{number}",
            "images": [draw.choice(images)],
            "question": f"What is the total of item{draw.randrange(50_000)} and {draw.randrange(1000)} more?",
            "answer": str(draw.randrange(1000)),
            "operator": draw.choice(OPERATORS),
            "pass_rate": draw.randrange(9) / 8,
        } | ({"reason": reason, "detail": "It failed a check."} if reason else {})
        yield row["id"], row["id"], reason, orjson.dumps(row).decode()


def build(run: Path, count: int) -> None:
    images = [shelve_picture(run, Picture.open(path)) for path in sorted(CHARTS.iterdir())]
    with Store(run, create=True) as store, store.db.atomic():
        store.set("graph", "evolve")
        store.db.execute("pragma cache_size = -200000")
        insert = "insert into rows values (?, 0, ?, ?, null, null, ?)"
        store.db.conn.executemany(insert, synthetic_rows(count, images))
        store.db.execute("insert into inputs select input_id, rowid, '', null, 1 from rows order by rowid")


def pages(count: int) -> dict[str, str]:
    return {
        "Overview": "/",
        "List": "/rows",
        "One filter": "/rows?verdict=accepted",
        "Two filters": "/rows?reason=refuted&operator=rank",
        "A reason that one row has": "/rows?reason=truncated",
        "Deep page": f"/rows?input={count * 9 // 10}",
        "Deep filtered page": f"/rows?verdict=accepted&operator=rank&input={count * 9 // 10}",
        "Last filtered page": f"/rows?verdict=accepted&before={2**62}",
        "Search, a rare word": "/rows?q=item4242",
        "Search, words in every row": "/rows?q=what+is+the+total",
        "Search, a word's beginning": "/rows?q=ite",
        "Search, no match": "/rows?q=total+zebra",
        "Marked wrong": "/rows?marked=wrong",
        "Row": f"/rows/{count * 9 // 10}?verdict=accepted",
        "Row, from a search": f"/rows/{count * 9 // 10}?q=total",
        "Review": "/review?size=1000",
    }


def seconds(
    work: Callable[..., object], *arguments: object, clock: Callable[[], float] = time.monotonic
) -> float:
    began = clock()
    work(*arguments)
    return clock() - began


def measure(run: Path, count: int) -> None:
    with Store(run) as store:
        summary = summarise(store)
        print(
            f"report.html: {seconds(render_report, store, summary, None, clock=time.process_time):.2f} CPU-s"
        )
    began = time.monotonic()
    server = subprocess.Popen(
        [sys.executable, "-m", "verimill", "view", run], stdout=subprocess.PIPE, text=True
    )
    try:
        client, process = Client(server.stdout.readline().split()[-1]), psutil.Process(server.pid)

        def cpu() -> float:
            return sum(process.cpu_times()[:2])

        print(f"Serving after {time.monotonic() - began:.1f} s ({cpu():.1f} CPU-s)")
        early = [seconds(client.page, path) for path in ("/", "/rows", "/rows/1", "/rows?q=item42") * 5]
        print(f"While indexing: median {1000 * median(early):.0f} ms, slowest {1000 * max(early):.0f} ms")
        while "Indexing the run" in client.page("/rows?q=!"):
            time.sleep(2)
        size, memory = (run / "view.db").stat().st_size, process.memory_info().rss
        print(f"Indexed after {time.monotonic() - began:.0f} s ({cpu():.0f} CPU-s)")
        print(f"view.db: {size >> 20} MB; memory: {memory >> 20} MB")
        for number in range(MARKS):
            client.mark("/review?size=1000", "right" if number % 4 else "wrong")
        print("| Page | Median ms | Slowest ms | Server's CPU ms |\n| --- | --- | --- | --- |")
        for name, path in pages(count).items():
            before = cpu()
            times = [1000 * seconds(client.page, path) for _ in range(REPEATS)]
            print(
                f"| {name} | {median(times):.0f} | {max(times):.0f} | {1000 * (cpu() - before) / REPEATS:.0f} |"
            )
    finally:
        server.terminate()
        server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="?", default=1_000_000)
    count = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder), count)
        measure(Path(folder), count)


if __name__ == "__main__":
    main()
