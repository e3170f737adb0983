"""`run` and `arun`: what `verimill run` does, from Python."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

from verimill.errors import UsageError
from verimill.memory.definition import adopt
from verimill.nodes.context import Context
from verimill.reporting.outputs import OUTPUTS, write_outputs
from verimill.running.exclusion import Exclusion
from verimill.running.folder import hold
from verimill.running.intake import Intake
from verimill.running.jobs import JOBS
from verimill.running.runner import Progress, Runner


async def arun(
    graph: str,
    source: str | Path,
    out: str | Path,
    context: Context | dict[str, Any] | None = None,
    *,
    limit: int | None = None,
    watch: Callable[[Progress], None] = lambda progress: None,
) -> dict[str, Any]:
    """Run a graph over `source` into the folder `out`, or resume it, and return what `summary.json` holds.

    Raises `UsageError` for a wrong call. An outage or a spent budget shows in `failed` and `stopped`.
    """
    if graph not in JOBS:
        raise UsageError(f"There is no graph `{graph}`. Choose from: {', '.join(JOBS)}.")
    job, source, out, context = JOBS[graph], Path(source), Path(out), Context.model_validate(context or {})
    defining = context.defining(job.sections)
    available = await asyncio.to_thread(_count, graph, source, out, None if limit is None else limit + 1)
    total = min(available, limit) if limit is not None else available
    exclusion = (
        await asyncio.to_thread(Exclusion, context.resolved.exclude) if context.resolved.exclude else None
    )
    with hold(out, create=True) as store:
        adopt(store, graph, defining | {"exclude": exclusion and exclusion.digest})
        context = context.for_run(store)
        bench, progress = context.bench, Progress(total, context.bench.hub.meter.used)
        runner = Runner(job, store, context, Intake(out, exclusion), progress, watch)
        watch(progress)
        store.begin_pass()
        stopped: object = "Interrupted."
        try:
            await runner.run(islice(job.read(source), limit))
            stopped = runner.stopped
        finally:
            bench.eyes.close()
            await bench.hub.close(finish=not isinstance(stopped, str))
            store.end_pass(whole=not stopped and total == available)
            pending = max(0, total - progress.skipped - progress.finished)
            store.set("pass", {"pending": pending, "stopped": str(stopped) if stopped and pending else None})
            summary = write_outputs(store)
    if isinstance(runner.stopped, UsageError):
        raise runner.stopped
    if runner.refusal and not summary["calls"]:
        raise UsageError(f"The server refused every request. {runner.refusal}")
    return summary


def run(*arguments: Any, **options: Any) -> dict[str, Any]:
    """`arun`, blocking. It also works where an event loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(run, *arguments, **options).result()
    return asyncio.run(arun(*arguments, **options))


def _count(graph: str, source: Path, out: Path, limit: int | None) -> int:
    """Reading the input once beforehand finds a wrong call early, and gives the time left."""
    if source.resolve() in {out.resolve(), *((out / name).resolve() for name in OUTPUTS)}:
        raise UsageError("A run cannot write over its own input. Choose another --out.")
    return sum(1 for _ in islice(JOBS[graph].read(source), limit))
