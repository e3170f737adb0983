"""The lines of the table, and the command that each one times."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks.interfaces.inputs import STORED, Inputs

UNITS = {"verify": "questions", "evolve": "seeds", "caption": "clips", "curate": "images"}
FORMATS = {
    "verify": ("trl-sft", "trl-grpo", "verl", "easyr1", "llamafactory", "traces"),
    "caption": ("trl-dpo",),
    "curate": ("imagefolder", "webdataset"),
}
AUDITS = (
    "",
    "--gold gold.jsonl",
    "--marks marks.jsonl",
    "--sample 50",
    "--contradicted",
    "--target-precision 0.8",
)


class Line(NamedTuple):
    name: str
    unit: str | None
    """What its input's size is counted in."""
    command: Callable[[Inputs], list[str]]
    """Prepares the input, and returns the arguments of Python."""


def _verimill(*words: object) -> list[str]:
    return ["-m", "verimill", *map(str, words)]


def _init(inputs: Inputs) -> list[str]:
    (folder := inputs.fresh()).mkdir()
    return _verimill("init", folder / "verimill.toml")


def _run(graph: str, inputs: Inputs) -> list[str]:
    inputs.fresh(f"run-{graph}")
    return inputs.running(graph)


def _again(graph: str, inputs: Inputs) -> list[str]:
    inputs.finished(graph)
    return inputs.running(graph)


def _dry_run(graph: str, inputs: Inputs) -> list[str]:
    return [*inputs.running(graph), "--dry-run"]


def _audit(options: str, inputs: Inputs) -> list[str]:
    run = inputs.copied()
    return _verimill("audit", run, *(run / word if ".jsonl" in word else word for word in options.split()))


def _export(graph: str, format: str, inputs: Inputs) -> list[str]:
    return _verimill("export", inputs.stored(graph), "--format", format, "--out", inputs.fresh())


def _evaluate(task: str, inputs: Inputs) -> list[str]:
    if task == "ocr":
        given = [inputs.pages()]
    elif task == "math":
        given = [inputs.source("verify"), *inputs.served]
    else:
        given = [inputs.folder / "vdc.jsonl", "--videos", inputs.clips(), *inputs.served]
    return _verimill("eval", task, *given, "--out", inputs.fresh())


def _call(name: str, unit: str, source: Callable[[Inputs], object] = lambda inputs: "") -> Line:
    def command(inputs: Inputs) -> list[str]:
        given = (source(inputs), inputs.fresh(), inputs.url, inputs.sizes[unit], inputs.seed)
        return ["-m", "benchmarks.interfaces.calls", name, *map(str, given)]

    return Line(f"{name}()", unit, command)


def _questions(inputs: Inputs) -> object:
    return inputs.source("verify")


LINES = [
    Line("--help", None, lambda inputs: _verimill("--help")),
    Line("init", None, _init),
    Line("doctor", None, lambda inputs: _verimill("doctor", *inputs.served)),
    *(
        Line(f"run {graph}{ending}", unit, partial(command, graph))
        for ending, command in (("", _run), (", again", _again), (" --dry-run", _dry_run))
        for graph, unit in UNITS.items()
    ),
    Line(
        "run verify --dry-run --exclude",
        "questions",
        lambda inputs: [*_dry_run("verify", inputs), "--exclude", str(inputs.pages())],
    ),
    *(
        Line(" ".join(["audit", *options.split()[:1]]), "rows", partial(_audit, options))
        for options in AUDITS
    ),
    *(
        Line(f"export {format}", STORED[graph], partial(_export, graph, format))
        for graph, formats in FORMATS.items()
        for format in formats
    ),
    Line("eval math", "questions", partial(_evaluate, "math")),
    Line("eval caption", "clips", partial(_evaluate, "caption")),
    Line("eval ocr", "images", partial(_evaluate, "ocr")),
    Line("view", "rows", lambda inputs: _verimill("view", inputs.copied())),
    _call("run", "questions", _questions),
    _call("ainvoke", "calls", _questions),
    _call("as_tool", "calls", _questions),
    _call("evaluate", "questions", _questions),
    _call("export", "rows", lambda inputs: inputs.stored("verify")),
    _call("check_claims", "calls", lambda inputs: inputs.clips() / "0.mp4"),
    _call("answers_match", "answers"),
    _call("rewards", "answers"),
]
