"""What holds for every command: help is light, and a wrong call ends in a message."""

import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.cluster import ROOT
from tests.support.commands import verimill
from tests.support.graphs import Everyone, write_inputs
from tests.support.runs import make_run, sums
from tests.support.server import scripted_server

HEAVY = {
    "pydantic",
    "numpy",
    "PIL",
    "langgraph",
    "langchain_core",
    "aiohttp",
    "sqlite_utils",
    "verimill.settings",
}
ALL_HELP = """
import sys
from verimill.commands.app import COMMANDS, app

for arguments in (["--help"], *([name, "--help"] for name in COMMANDS)):
    app(arguments, standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""

FILES = {
    "empty.jsonl": b"",
    "binary.csv": bytes(range(256)),
    "binary.xlsx": bytes(range(256)),
    "binary.parquet": bytes(range(256)),
    "binary.toml": bytes(range(256)),
    "list.json": b"[1, 2]",
    "typo.toml": b"[verify]\nmin_vote = 3",
    "types.toml": b'model = 3\nroles = "x"\ncolumns = [1]',
    "role.toml": b'[roles.boss]\nname = "x"',
    "channel.toml": b'[verify]\nchannels = ["no_such_module:f"]',
    "unreal.toml": b"[model]\ntimeout = nan\nprompt_price = -inf",
    "null.toml": b'exclude = ["a\\u0000"]\n[curate]\ntopics = "a\\u0000"\n[caption]\nprinciples = "a\\u0000"',
    "notes/summary.json": b"{}",
    "broken/run.db": b"not a database" * 100,
}
UNUSABLE = [
    "absent",
    "absent.jsonl",
    "empty",
    "empty.jsonl",
    "binary.csv",
    "binary.xlsx",
    "binary.parquet",
    "LONG",
]
CONFIGS = [
    "absent.toml",
    "empty",
    "binary.toml",
    "typo.toml",
    "types.toml",
    "role.toml",
    "unreal.toml",
    "LONG",
]
NO_RUNS = ["absent", "empty", "seeds.jsonl", "broken", "foreign", "LONG"]
SOURCES = {"verify": "seeds.jsonl", "evolve": "seeds.jsonl", "caption": "clip.mp4", "curate": "pages"}
RUNS = [
    *(f"run {graph} {source}" for graph in SOURCES for source in UNUSABLE),
    *(f"run verify seeds.jsonl --config {config}" for config in (*CONFIGS, "channel.toml")),
    *(f"run {graph} {source} --config null.toml" for graph, source in SOURCES.items()),
    *(
        f"run {graph} {source} --exclude {bad}"
        for graph, source in SOURCES.items()
        for bad in ("absent", "empty")
    ),
    *(f"run caption clip.mp4 --principles {bad}" for bad in ("absent", "empty", "binary.toml", "typo.toml")),
    *(f"run curate pages --topics {bad}" for bad in ("absent", "empty", "binary.toml", "binary.xlsx")),
    "run solve seeds.jsonl",
    "run verify pages",
    "run verify clip.mp4",
    "run caption clip.mp4 --dimensions smell",
    "run caption clip.mp4 --dimensions ,",
    "run curate pages --target 0",
    "run curate searxng: --target 5",
    "run evolve seeds.jsonl --rounds 99",
    *(
        f"run verify seeds.jsonl {options}"
        for options in (
            "--limit 0",
            "--limit 99999999999999999999",
            "--concurrency 0",
            "--column question",
            "--column question=absent",
            "--column colour=question",
            "--column a.b=question",
            "--budget-tokens -1",
            "--budget-cost 5",
            "--budget-cost nan",
            "--target 5",
            "--base-url localhost",
            "--base-url http://[",
            "--preset tpu",
        )
    ),
]
WRONG = [
    *(f"{call} --base-url URL {ending}" for call in RUNS for ending in ("--out out", "--dry-run")),
    *(
        f"run verify seeds.jsonl --base-url URL --out {out}"
        for out in ("seeds.jsonl", "picture.png/a", "notes", "broken", "LONG")
    ),
    *(
        f"run caption clip.mp4 --base-url URL --out out --library {bad}"
        for bad in ("binary.csv", "absent/a/b.db")
    ),
    "run verify seeds.jsonl",
    "run evolve seeds.jsonl --base-url URL --out run",
    *(
        f"{command} {run}"
        for command in ("view", "audit", "export --format trl-sft --out out")
        for run in NO_RUNS
    ),
    "view run --port 99999",
    *(
        f"audit run {option} {bad}"
        for option in ("--gold", "--marks")
        for bad in (*UNUSABLE, "list.json", "picture.png")
    ),
    *(
        f"audit run {options}"
        for options in (
            "--sample 0",
            "--sample 1 --reset-gate",
            "--target-precision 2",
            "--target-precision nan",
        )
    ),
    *(f"export run --format {name} --out out" for name in ("csv", "trl-dpo", "imagefolder")),
    *(
        f"export run --format trl-sft --out {out}"
        for out in ("run", "pages", "seeds.jsonl", "picture.png/a", "LONG")
    ),
    *(
        f"export run --format trl-sft --out out {options}"
        for options in (
            "--validation 2",
            "--validation nan",
            "--min-pass-rate 0.5",
            "--max-prompt-tokens -1",
            "--square",
        )
    ),
    *(f"train sft {run} --out out" for run in NO_RUNS),
    *(
        f"train sft run --out out {options}"
        for options in ("--max-steps 0", "--epochs nan", "--rank -1", "--config typo.toml")
    ),
    "train dpo run --out out",
    *(f"eval {task} {source} --base-url URL" for task in ("math", "caption") for source in UNUSABLE),
    *(f"eval ocr {source}" for source in UNUSABLE),
    *(
        f"eval math seeds.jsonl --base-url URL {options}"
        for options in (
            "--max-tokens 0",
            "--judge x",
            "--trained-on absent",
            "--out picture.png",
            "--out run",
        )
    ),
    *(f"doctor --config {config}" for config in CONFIGS),
    *(f"init {file}" for file in ("typo.toml", "empty", "absent/a.toml", "picture.png/a", "LONG", "''")),
    "solve",
]


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wrong")
    write_inputs(folder)
    make_run(folder, "verify", [row | {"answer": "4"} for row in sums(1)])
    for name in ("empty", "notes", "broken", "foreign"):
        (folder / name).mkdir()
    for name, data in FILES.items():
        (folder / name).write_bytes(data)
    with closing(sqlite3.connect(folder / "foreign/run.db")) as db:
        db.execute("create table other (x)")
    with scripted_server(Everyone()) as server:
        yield folder, server


@pytest.mark.parametrize("call", WRONG)
def test_a_wrong_call_exits_with_2_and_a_message(call, place, monkeypatch):
    folder, server = place
    monkeypatch.chdir(folder)
    shutil.rmtree("out", ignore_errors=True)
    calls = len(server.calls)
    status, printed = verimill(*shlex.split(call.replace("URL", server.url).replace("LONG", "x" * 300)))
    assert (status, len(server.calls)) == (2, calls) and "Error" in printed, printed


def test_help_loads_nothing_heavy():
    done = subprocess.run([sys.executable, "-c", ALL_HELP], cwd=ROOT, capture_output=True, text=True)
    assert "--dry-run" in done.stdout and HEAVY & set(done.stderr.split()) == set()


def test_commands_that_only_read_a_run_load_neither_langgraph_nor_the_sources():
    modules = (
        "verimill.commands.display, verimill.exporting.api, verimill.auditing.api, verimill.viewing.server"
    )
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"langgraph", "verimill.sources"} & set(loaded.split()) == set()
