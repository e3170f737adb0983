"""What a verified sample costs against a server: calls, round trips, prompt characters and client CPU.

The server is scripted, and its solvers agree. Their replies are as long as a strong model's. The images are
real, and OCR and the probes really run on them. CPU is this process's and the sandbox's, without the server's.
"""

import statistics
import threading
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import psutil

import verimill
from benchmarks.runs import math_seeds, parser, workspace, write_jsonl
from tests.support.runs import Teacher, served
from tests.support.server import scripted_server
from verimill.tools.answers import split_options

LATENCY = 1.0
REASONING = "Each step of the worked solution takes a sentence of about this length to state. " * 12


def cpu(server_clock: int) -> float:
    sandbox = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))
    return time.process_time() + sandbox - time.clock_gettime(server_clock)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("data", type=Path, help="the folder that holds math/seeds.jsonl")
    options.add_argument("--images", type=int, default=40)
    arguments = options.parse_args()
    folder, seeds = workspace(arguments), math_seeds(arguments.data)
    seeds = seeds[:: max(len(seeds) // arguments.images, 1)][: arguments.images]
    teacher = Teacher(
        Solution=lambda call, usual: (
            usual | {"reasoning": REASONING, "observations": usual["observations"] * 6}
        )
    )
    arrivals, clocks = defaultdict(list), []

    def script(call):
        clocks[:] = [time.pthread_getcpuclockid(threading.get_ident())]
        if "more than" in call.prompt:
            arrivals[Teacher.terms(call.prompt)].append((time.monotonic(), call))
        return teacher(call)

    def run(name: str, graph: str, chosen: list[dict], asked: int = 1, **settings: object) -> dict:
        rows = [
            {
                "image": seed["image"],
                "question": f"What is {place} more than {4 + again}? {split_options(seed['question'])[0]}",
            }
            for again in range(asked)
            for place, seed in enumerate(chosen)
        ]
        arrivals.clear()
        source = write_jsonl(folder / f"{name}.jsonl", rows)
        return verimill.run(graph, source, folder / name, served(server, **settings))

    with scripted_server(script, latency=LATENCY) as server:
        run("warm-up", "verify", seeds[:2])
        spent = []
        for asked in (1, 11):
            start = cpu(clocks[0])
            run(f"asked-{asked}", "verify", seeds, asked)
            spent.append(cpu(clocks[0]) - start)
        summary = run("counted", "verify", seeds, concurrency=256)
        samples = list(arrivals.values())
        trips = [1 + sum(b[0] - a[0] > LATENCY / 2 for a, b in pairwise(s)) for s in samples]
        characters = [sum(len(call.prompt) for _, call in sample) for sample in samples]
        evolved = run(
            "evolve",
            "evolve",
            [seed | {"question": ""} for seed in seeds[:10]],
            evolve__operators=["rewrite"],
        )

    print(
        f"verify: {summary['accepted']} of {len(seeds)} accepted, {summary['calls'] / len(seeds):.1f} calls each"
    )
    print(f"sequential round trips: {min(trips)} to {max(trips)}")
    print(f"prompt characters a sample: mean {statistics.mean(characters):,.0f}, most {max(characters):,}")
    print(f"client CPU, first question on an image: {spent[0] / len(seeds):.2f} s")
    print(f"client CPU, each further question: {1000 * (spent[1] - spent[0]) / (10 * len(seeds)):.0f} ms")
    print(
        f"evolve: {evolved['accepted']} accepted from 10 seeds, {evolved['calls'] / evolved['accepted']:.1f} calls each"
    )


if __name__ == "__main__":
    main()
