"""The steps that put a round's candidates, retrieved or generated, before the Verifier."""

import asyncio
from collections.abc import Awaitable, Iterable
from importlib import import_module

from verimill.nodes.bench import Bench
from verimill.nodes.curate.collection import Collection, collection_of
from verimill.nodes.curate.coverage import Room
from verimill.nodes.curate.faults import fields_or_fault
from verimill.nodes.curate.state import Outcome, Record, State
from verimill.nodes.step import Update, together
from verimill.tools.pictures import Picture

CREDITS = ("title", "source", "licence", "attribution", "url")
BLANK = dict.fromkeys(("image", "text", "caption", "topic", "subtopic", "source", "licence", "attribution"))
FETCHES = 8  # Each holds a whole file in memory.


async def verify(state: State, bench: Bench) -> Update:
    collection = await collection_of(state, bench)
    room, places = Room(state, collection, bench.settings.curate), asyncio.Semaphore(FETCHES)

    async def fetch(hit: Record) -> str:
        async with places:
            data = await collection.source.fetch(hit)
            return await bench.eyes.keep(await asyncio.to_thread(Picture.read, data, hit["id"]))

    async def obtain(hit: Record) -> Record:
        return {"image": await collection.ledger.admit(hit, lambda: fetch(hit))}

    outcomes: list[Outcome] = []
    waiting = state["candidates"]
    obtaining: list[asyncio.Task[Record]] = []
    try:
        # A batch is no larger than the room that is left, so the target is never passed.
        while waiting and (size := int(min(room.settings.batch, room.retrieved))) > 0:
            # The next batch is fetched while this one is checked, as far as it is sure to have room.
            sure = waiting[len(obtaining) : int(min(2 * room.settings.batch, room.retrieved))]
            obtaining += [asyncio.create_task(obtain(found["hit"])) for found in sure]
            rows = [_retrieved(found, len(state["rounds"]) + 1) for found in waiting[:size]]
            outcomes += await _check(collection, rows, obtaining[:size])
            collection.seen.update(row["id"] for row in rows)
            waiting, obtaining = waiting[size:], obtaining[size:]
    finally:
        for task in obtaining:
            task.cancel()
        await asyncio.gather(*obtaining, return_exceptions=True)
    if not room.target:
        collection.seen = {found["hit"]["id"] for found in state["candidates"]}  # A listing never repeats.
    return {"retrieved": outcomes, "generated": [], "candidates": [], **collection.ledger.output()}


async def verify_generated(state: State, bench: Bench) -> Update:
    collection, size = await collection_of(state, bench), bench.settings.curate.batch
    outcomes: list[Outcome] = []
    draw = (await asyncio.to_thread(import_module, "verimill.nodes.curate.drawing")).draw
    for start in range(0, len(state["candidates"]), size):
        batch = state["candidates"][start : start + size]
        rows = [_generated(ordered, len(state["rounds"]) + 1) for ordered in batch]
        outcomes += await _check(collection, rows, (bench.work(draw, ordered["order"]) for ordered in batch))
    return {"generated": outcomes, "candidates": [], **collection.ledger.output()}


def _retrieved(found: Record, round: int) -> Record:
    hit = found["hit"]
    credits = {key: hit[key] for key in CREDITS if hit.get(key)}
    sought = {
        "round": round,
        "query": found["query"],
        **({"wanted": found["wanted"]} if found["wanted"] else {}),
    }
    return {"id": hit["id"], **BLANK, "origin": hit.get("origin", "retrieved"), **credits, **sought}


def _generated(ordered: Record, round: int) -> Record:
    wanted = {key: ordered["order"][key] for key in ("topic", "subtopic")}
    return {
        "id": ordered["id"],
        **BLANK,
        "origin": "generated",
        "round": round,
        "query": None,
        "wanted": wanted,
    }


async def _check(
    collection: Collection, rows: list[Record], obtaining: Iterable[Awaitable[Record]]
) -> list[Outcome]:
    """Obtain each row's image, verify those that have one, and record all of them in order."""
    for row, gain in zip(rows, await together(map(fields_or_fault, obtaining)), strict=True):
        row |= gain
    verdicts = iter(await collection.verifier.check([row for row in rows if row["image"]]))
    rows = [next(verdicts) if row["image"] else row for row in rows]
    collection.tried += len(rows)
    for row in rows:
        _record(collection, row)
    return [_outcome(row) for row in rows if "error" not in row]


def _record(collection: Collection, row: Record) -> None:
    """Worse copies go first, so that a kill never leaves two of them accepted."""
    if "error" not in row and not row.get("reason"):
        collection.count(row, 1)
        verdict = {
            "reason": "duplicate",
            "detail": f"{row['id']} is a better copy.",
            "duplicate_of": row["id"],
        }
        for name in row.get("displaces", ()):
            collection.count(collection.ledger.displace(name, verdict), -1)
    collection.ledger.record({key: value for key, value in row.items() if key != "displaces"})


def _outcome(row: Record) -> Outcome:
    """A better copy adds no row, so the query that brought it is not credited with one."""
    reason = row.get("reason") or ("duplicate" if row.get("displaces") else None)
    return Outcome(
        query=row["query"],
        title=row.get("title") or "",
        wanted=row.get("wanted"),
        cell=None if reason else [row["topic"], row["subtopic"]],
        reason=reason,
        scores=row.get("scores") or {},
    )
