"""The rows to train on: those that `export` writes for TRL, in its order."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow.parquet as pq

from verimill.errors import UsageError
from verimill.exporting import export
from verimill.exporting.formats import FORMATS
from verimill.exporting.parquet import GROUP_ROWS
from verimill.exporting.splits import TRAIN, VALIDATION
from verimill.memory.store import Store
from verimill.tools.shelf import FOLDER
from verimill.training.options import DEFAULTS, Options

Row = dict[str, Any]

REPLIES = ("completion", "chosen", "rejected")
COLUMNS = ("id", "images", "prompt", *REPLIES, "solution", "choices", "question")


@dataclass(frozen=True)
class Rows:
    run: Path
    train: list[Row]
    """TRL's conversational rows. `images` are names of files in the run's media."""
    validation: list[Row] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    videos: list[str] = field(default_factory=list)
    """The digests of the clips that the training rows show."""

    def path(self, image: str) -> Path:
        return self.run / FOLDER / image


def _check_graph(run: Path, graph: str, method: str) -> None:
    """Refuse a run that this method cannot learn from, and say what to run."""
    fitting = [name for name in DEFAULTS if graph in _graphs(name)]
    if method in fitting:
        return
    needed = " or ".join(f"`verimill run {name}`" for name in _graphs(method))
    instead = " or ".join(f"`verimill train {name}`" for name in fitting)
    if graph == "curate":
        instead = "`verimill export --format imagefolder` and a text-to-image trainer"
    raise UsageError(
        f"`train {method}` learns from a run made by {needed}, and {run} is a run of `{graph}`."
        + (f" For this one use {instead}." if instead else "")
    )


def read_rows(run: Path, options: Options) -> Rows:
    with Store(run) as store:
        graph = store.get("graph")
    _check_graph(run, graph, options.method)
    with TemporaryDirectory(prefix="verimill-rows-") as scratch:
        out = Path(scratch, "rows")
        try:
            summary = export(
                run,
                f"trl-{options.method}",
                out,
                validation=options.validation,
                min_pass_rate=options.min_pass_rate,
                max_pass_rate=options.max_pass_rate,
                balance_length=options.balance_length,
                max_prompt_tokens=sys.maxsize,  # Its count is an estimate; `lengths` makes the true one.
            )
        except UsageError as error:
            if not str(error).startswith("There are no rows to export"):
                raise
            message = str(error).replace("to export", "to train on", 1)
            single = ", or use its single captions with `verimill train sft`" * ("no_pair" in message)
            raise UsageError(f"{message} Make more with `verimill run {graph}`{single}.") from error
        train, validation = (_read(out / f"{split}.parquet") for split in (TRAIN, VALIDATION))
    with Store(run) as store:
        videos = {row["id"]: row["video"] for row in store.rows(accepted=True) if "video" in row}
    clips = sorted({Path(videos[row["id"]]).stem for row in train if row["id"] in videos})
    return Rows(run, train, validation, summary["left_out"], clips)


def _graphs(method: str) -> list[str]:
    return [graph for graph, formats in FORMATS.items() if f"trl-{method}" in formats]


def _read(path: Path) -> list[Row]:
    if not path.exists():
        return []
    with pq.ParquetFile(path) as file:
        columns = [name for name in COLUMNS if name in file.schema_arrow.names]
        return [
            row | {"images": [image["path"] for image in row["images"]]}
            for batch in file.iter_batches(GROUP_ROWS, columns=columns)
            for row in batch.to_pylist()
        ]
