"""`run` and `arun`: what `verimill run` does, from Python."""

import asyncio
import gc
import sys
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from verimill.errors import BudgetSpent, UsageError
from verimill.memory import checkpoints
from verimill.memory.definition import adopt
from verimill.memory.store import Store
from verimill.nodes.context import Context
from verimill.reporting.outputs import OUTPUTS, write_outputs
from verimill.running.crew import crew_for
from verimill.running.folder import hold
from verimill.running.jobs import JOBS, Job
from verimill.running.outcomes import full_disk
from verimill.running.passes import Pass, Progress
from verimill.running.runner import Runner

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop


GRAPHS = (*JOBS, "curate")
YOUNG_OBJECTS = 120_000
SPARE_FILES = 512


async def arun(
    graph: str | Job,
    source: str | Path,
    out: str | Path,
    context: Context | dict[str, Any] | None = None,
    *,
    limit: int | None = None,
    ray: str | None = None,
    watch: Callable[[Progress], None] = lambda progress: None,
) -> dict[str, Any]:
    """Run a graph over `source` into the folder `out`, or resume it, and return what `summary.json` holds.

    Raises `UsageError` for a wrong call, and `DiskFull`. An outage or a spent budget shows in `failed` and
    `stopped`.
    """
    out, work = Path(out), pass_of(graph, source, Context.model_validate(context or {}), limit, watch)
    await asyncio.to_thread(_check_apart, Path(source), out)
    defining = await asyncio.to_thread(work.prepare)
    _allow_open_files(2 * work.context.resolved.concurrency + SPARE_FILES)
    with hold(out, create=True) as store, _fewer_collections():
        adopt(store, work.graph, defining)
        store.begin_pass()
        ended = False
        try:
            async with crew_for(work.context, store, ray) as crew:
                bench = crew.context.bench
                work.progress.usage = bench.hub.meter.used
                try:
                    await work.run(store, crew)
                    ended = True
                finally:
                    bench.eyes.close()
                    await bench.hub.close(finish=ended)
        finally:
            summary = _conclude(store, work, interrupted=not ended)
        if work.stopped and (isinstance(work.stopped, UsageError) or full_disk(work.stopped)):
            raise work.stopped
    if work.refusal and not summary["calls"]:
        raise UsageError(f"The server refused every request. {work.refusal}")
    return summary


def run(*arguments: Any, **options: Any) -> dict[str, Any]:
    """`arun`, blocking."""
    return blocking(arun(*arguments, **options))


def blocking[T](work: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, which also works where an event loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(lambda: blocking(work)).result()
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        return runner.run(work)


def pass_of(
    graph: str | Job,
    source: str | Path,
    context: Context,
    limit: int | None,
    watch: Callable[[Progress], None],
) -> Pass:
    if graph == "curate":
        from verimill.running.rounds import Rounds

        return Rounds(source, context, limit, watch)
    if isinstance(graph, str) and graph not in JOBS:
        raise UsageError(f"There is no graph `{graph}`. Choose from: {', '.join(GRAPHS)}.")
    return Runner(source, context, limit, watch, JOBS[graph] if isinstance(graph, str) else graph)


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """With hundreds of graphs in flight, Python's usual garbage collection takes a quarter of the CPU.

    Each finished graph leaves its state in a cycle, often in the oldest generation. So collections are rare
    but soon reach that one, and pass over what was there before the run.
    """
    usual = gc.get_threshold()
    if usual[0] == YOUNG_OBJECTS:  # Another run in this process set it, and will put it back.
        yield
        return
    gc.set_threshold(YOUNG_OBJECTS, 0, 0)
    ours = not gc.get_freeze_count()  # Thawing would also undo a freeze that the host has made.
    if ours:
        gc.collect()
        gc.freeze()
    try:
        yield
    finally:
        if ours:
            gc.unfreeze()
        gc.set_threshold(*usual)


def _allow_open_files(count: int) -> None:
    """Each call in flight holds a socket. At the usual limit, 256 on macOS, sound images would not open."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(count, hard) if hard > 0 else count, hard))


def _check_apart(source: Path, out: Path) -> None:
    if source.resolve() in {out.resolve(), *((out / name).resolve() for name in OUTPUTS)}:
        raise UsageError("A run cannot write over its own input. Choose another --out.")


def _conclude(store: Store, work: Pass, *, interrupted: bool) -> dict[str, Any]:
    store.end_pass(whole=work.whole)
    work.conclude()
    if work.whole and not work.progress.failed:
        (store.folder / checkpoints.FILE).unlink(missing_ok=True)  # What is left is about other inputs.
    why = "Interrupted." if interrupted else work.stopped and str(work.stopped)
    spent = isinstance(work.stopped, BudgetSpent)
    store.set(
        "pass", {"pending": work.pending, "stopped": why if work.pending else None, "budget_spent": spent}
    )
    return write_outputs(store)
