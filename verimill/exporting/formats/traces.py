"""Every row of a run with the model calls behind it: for study, not for training."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

from verimill.errors import UsageError
from verimill.exporting.format import Contents, Format, copy_image
from verimill.exporting.selection import Selection, Tally
from verimill.exporting.snapshot import Snapshot
from verimill.reporting.cards import pictures_of

USAGE = """\
Each line of `traces.jsonl` is a row as the run stored it, with `accepted`, a person's `mark`
(true, false or null), and `calls`: the role, model, request and reply of each call that it names.
`images`, `frames` and `image` are paths below this folder. Videos stay in the run.

Nothing is filtered. The rows hold wrong answers, raw replies, and perhaps personal data and paths from
the machine that made them. Read them before you share them.
"""


def _write(source: Snapshot, selection: Selection, folder: Path) -> Contents:
    store, tally = source.store, Tally()
    with (folder / "traces.jsonl").open("wb") as file:
        for row in chain(source.accepted(), store.rows(accepted=False)):
            for name in filter(source.image_size, pictures_of(row)):
                copy_image(store.folder / name, folder)
            trace = row | {
                "accepted": not row.get("reason"),
                "mark": source.mark_of(row),
                "calls": {key: store.replies.call(key) for key in _call_keys(row)},
            }
            file.write(orjson.dumps(trace) + b"\n")
            tally.count("accepted" if trace["accepted"] else "rejected", row)
    if not tally.rows:
        raise UsageError(f"There are no rows to export: no input of {store.folder} has a verdict yet.")
    return Contents(tally, USAGE)


def _call_keys(evidence: Any) -> Iterator[str]:
    if isinstance(evidence, dict):
        if isinstance(evidence.get("call"), str):
            yield evidence["call"]
        yield from filter(None, evidence.get("calls") or ())
        evidence = list(evidence.values())
    if isinstance(evidence, list):
        for item in evidence:
            yield from _call_keys(item)


FORMAT = Format(_write, ())
