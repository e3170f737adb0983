"""What a run prints: live progress, then the table of reasons and the next command."""

import re
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from verimill.reporting.reasons import explain

if TYPE_CHECKING:
    from verimill.running.passes import Progress

LOG_SECONDS = 15  # Between lines of progress, where the output is not a terminal.
EXPORTS = {"curate": ("imagefolder", "images")}
SHORT_OF_TARGET = {
    "source": "the source has no more images, and the Generator may add no more (see curate.max_generated)",
    "stall": "several rounds in a row accepted nothing (see curate.patience)",
    "budget": "the candidates allowed are used up (see curate.max_candidates)",
}


def console(*, stderr: bool = False) -> Console:
    """Ids and messages come from users and servers, so nothing in them is markup."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def program() -> str:
    """How the user started this program, for commands that they can paste."""
    return f"uv run {shlex.quote(sys.argv[0])}" if sys.argv[0].endswith("cli.py") else "verimill"


def progress_line(progress: Progress, seconds: float, kept: str = "accepted") -> str:
    done = progress.skipped + progress.finished
    if progress.target:
        parts = [f"{done:,} candidates", f"{progress.accepted:,}/{progress.target:,} accepted"]
    else:
        parts = [f"{done:,}/{progress.total:,} inputs", f"{progress.accepted:,} {kept}"]
    parts += [
        f"{progress.rejected:,} rejected",
        *([f"{progress.failed:,} failed"] if progress.failed else []),
    ]
    parts.append(f"{progress.usage.tokens:,} tokens")
    if progress.finished and seconds:
        rate = progress.finished / seconds
        parts.append(f"{60 * rate:,.1f} inputs/min")
        if not progress.target:
            parts.append(f"{timedelta(seconds=round(max(0, progress.total - done) / rate))} left")
    return " · ".join(parts)


@contextmanager
def live_progress(kept: str = "accepted") -> Iterator[Callable[[Progress], None]]:
    screen, start = console(stderr=True), time.monotonic()
    latest: Progress | None = None
    logged = -float(LOG_SECONDS)

    def line() -> Text:
        return Text(progress_line(latest, time.monotonic() - start, kept) if latest else "Reading the input…")

    def watch(progress: Progress) -> None:
        nonlocal latest, logged
        latest = progress
        if not screen.is_terminal and time.monotonic() - start >= logged + LOG_SECONDS:
            logged = time.monotonic() - start
            screen.print(line())

    with Live(console=screen, get_renderable=line, transient=True, refresh_per_second=2):
        yield watch
    screen.print(line())


def show_summary(summary: dict[str, Any], run: Path, *, previewed: bool) -> None:
    screen = console()
    table = Table("verdict", "rows", "", box=box.SIMPLE_HEAD)
    table.columns[1].justify = "right"
    labels = ", ".join(f"{count:,} given answers {label}" for label, count in summary["labels"].items())
    table.add_row("accepted", f"{summary['accepted']:,}", labels, style="green")
    for reason, count in summary["reasons"].items():
        table.add_row(reason, f"{count:,}", explain(reason))
    screen.print(table, soft_wrap=False)
    tokens = summary["prompt_tokens"] + summary["completion_tokens"]
    cost = f", costing {summary['cost']:.2f}" if summary["cost"] else ""
    screen.print(
        f"{summary['inputs']:,} inputs done, {summary['calls']:,} model calls, {tokens:,} tokens{cost}."
    )
    if "coverage" in summary:
        screen.print(_coverage(summary["coverage"]))
    screen.print(f"Rows: {run / 'accepted.jsonl'}   Report: {run / 'report.html'}")
    if summary["set_aside"]:
        screen.print(
            f"{summary['set_aside']:,} earlier inputs are no longer in INPUT. Their rows return with them."
        )
    if summary["failed"]:
        first = summary["failures"][0]
        screen.print(f"{summary['failed']:,} inputs failed; {first['id']}: {first['error']}", style="red")
    if summary["stopped"]:
        left = (
            "" if summary.get("coverage", {}).get("target") else f" with {summary['pending']:,} inputs to go"
        )
        screen.print(f"Stopped{left}. {summary['stopped']}", style="red")
    screen.print(_next_step(summary, run, previewed), style="bold")


def _coverage(found: dict[str, Any]) -> str:
    cells = found["cells"]
    full, made = sum(c["rows"] >= found["minimum"] for c in cells), sum(c["generated"] for c in cells)
    said = f"Coverage: {full} of {len(cells)} subtopics have {found['minimum']:,} or more rows."
    if made:
        said += f" {made:,} rows ({found['generated_share']:.0%}) are generated."
    if found["target"] and found["ended"] in SHORT_OF_TARGET:
        said += f"\nThe target of {found['target']:,} was not reached: {SHORT_OF_TARGET[found['ended']]}."
    return said


def _next_step(summary: dict[str, Any], run: Path, previewed: bool) -> str:
    again = f"{program()} {shlex.join(sys.argv[1:])}"
    if summary["stopped"] and summary["budget_spent"]:
        unlimited = _without(again, "budget-tokens|budget-cost")
        return f"Next, raise the budget {'in the config' if unlimited == again else 'or go on without it'}: {unlimited}"
    if summary["failed"] or summary["pending"]:
        return f"Next, retry what is left: {again}"
    if previewed:
        return f"Next, run the rest: {_without(again, 'limit')}"
    if not summary["accepted"]:
        return f"Next, see why each row was rejected: {run / 'rejected.jsonl'}"
    form, ending = EXPORTS.get(summary["graph"], ("trl-sft", "sft"))
    folder = shlex.quote(str(run))
    return (
        f"Next, look at the rows: {program()} view {folder}\n"
        f"Then: {program()} export {folder} --format {form} --out {shlex.quote(f'{run}-{ending}')}"
    )


def _without(command: str, options: str) -> str:
    return re.sub(rf" --(?:{options})[ =]\S+", "", command)
