"""Keeps run folders as a release wrote them, with their inputs, so that every later release is tested on them.

    python -m tests.support.stored CHECKOUT NAME GRAPH...

writes `tests/faults/stored/GRAPH-NAME.tar.xz` with the `cli.py` of that checkout. Never replace one.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

from tests.support.runs import form_of, read_rows, sums, write_seeds
from tests.support.server import Respond, scripted_server
from tests.support.workloads import Learner, workload

STORED = Path(__file__).parents[1] / "faults/stored"
ANONYMOUS = {"uid": 0, "gid": 0, "uname": "", "gname": "", "mtime": 0}
SEEDS = [
    *sums(3),
    {"question": "What is 5 more than 4?", "choices": ["8", "9", "10"], "answer": "B", "licence": "CC0-1.0"},
    {"question": "What is 6 more than 4?", "answer": "11", "id": None},
    {"question": "What is 7 more than 4?", "image": "pictures/absent.png"},
]


HALF_WAY = {"verify": "is 5 more", "evolve": "is 21 more"}
"""The question that meets an outage: `verify`'s at the solvers, and one that `evolve` writes at the refuter."""


def _with_an_outage(graph, call):
    down = graph in HALF_WAY and HALF_WAY[graph] in call.prompt
    down = down and (graph == "verify" or form_of(call) == "Refutation")
    return Respond(status=500) if down else Learner()(call)


def store(checkout, name, graph, folder):
    def verimill(*arguments):
        return subprocess.run([sys.executable, checkout / "cli.py", *arguments], cwd=folder).returncode

    work = workload(graph, folder, 4)
    if graph in ("verify", "evolve"):
        write_seeds(folder, SEEDS, images=2)
    with scripted_server(partial(_with_an_outage, graph), logprobs=True) as server:
        assert verimill(*work.command(server, "run")) == (graph in HALF_WAY)
    first, *_, last = read_rows(folder / "run")
    marks = [
        {key: row[key] for key in row.keys() & {"id", "dimension"}} | {"correct": correct}
        for row, correct in ((first, "no"), (last, "yes"))
    ]
    (folder / "marks.jsonl").write_text("".join(f"{json.dumps(mark)}\n" for mark in marks))
    assert verimill("audit", "run", "--marks", "marks.jsonl") == 0
    (folder / "config.toml").unlink()
    for path in folder.rglob("*"):
        assert not path.is_file() or bytes(folder) not in path.read_bytes(), path
    STORED.mkdir(exist_ok=True)
    with tarfile.open(STORED / f"{graph}-{name}.tar.xz", "x:xz") as archive:
        archive.add(folder, ".", filter=lambda entry: entry.replace(**ANONYMOUS, deep=False))


if __name__ == "__main__":
    for graph in sys.argv[3:]:
        with tempfile.TemporaryDirectory() as folder:
            store(Path(sys.argv[1]).resolve(), sys.argv[2], graph, Path(folder))
