"""Client CPU a model call: `verify` beside bare aiohttp and Bespoke Curator, against a 200 ms server.

Each client runs in a new process on a few questions and on many. The difference leaves out start-up and OCR.
A run before those fills the caches of files and bytecode, which would otherwise be charged to the few alone.
"""

import json
import sys
from pathlib import Path

from benchmarks.runs import parser, workspace
from benchmarks.scale.measuring import cost, verify, write_questions
from benchmarks.scale.server import server

FEW = 8
PEERS = str(Path(__file__).with_name("peers.py"))
OFFLINE = {
    "TELEMETRY_ENABLED": "false",
    "CURATOR_VIEWER": "0",
    "CURATOR_DISABLE_RICH_DISPLAY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "HF_HUB_OFFLINE": "1",
}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--questions", type=int, default=2000)
    options.add_argument(
        "--curator", metavar="PYTHON", type=Path, help="a Python that has bespokelabs-curator"
    )
    arguments = options.parse_args()
    folder, sizes = workspace(arguments), (FEW, FEW + arguments.questions)
    files = {size: write_questions(folder, size) for size in sizes}
    with server(latency=0.2) as url:
        clients = {
            "verimill": lambda file, out: verify(file, out, url),
            "aiohttp": lambda file, out: [sys.executable, PEERS, "aiohttp", str(file), url, str(out)],
        }
        environment = dict(OFFLINE)
        if python := arguments.curator:
            clients["curator"] = lambda file, out: [str(python), PEERS, "curator", str(file), url, str(out)]
            vocabulary = next(python.parents[1].glob("lib/*/site-packages/litellm/**/tokenizers"))
            environment["TIKTOKEN_CACHE_DIR"] = str(vocabulary)
        for name, command in clients.items():
            cost(command(files[FEW], folder / f"{name}-warming"), **environment)
            few, many = (
                cost(command(files[size], folder / f"{name}-{size}"), **environment) for size in sizes
            )
            calls, out = arguments.questions, folder / f"{name}-{sizes[1]}"
            if name == "verimill":
                summary = json.loads((out / "summary.json").read_text())
                assert summary["accepted"] == sizes[1], summary
                calls *= summary["calls"] / summary["inputs"]
            spent, disk = (
                1000 * (many.cpu - few.cpu),
                sum(p.stat().st_size for p in out.rglob("*") if p.is_file()),
            )
            print(
                f"{name}: {spent / calls:.2f} ms a call, {spent / arguments.questions:.2f} ms a question; "
                f"in all {many.cpu:.1f} CPU-s, {many.peak:.0f} MB; {disk / sizes[1] / 1000:.1f} KB on disk a question"
            )


if __name__ == "__main__":
    main()
