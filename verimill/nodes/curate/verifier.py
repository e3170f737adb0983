"""The Verifier: the same checks for every image of every round, cheapest first."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson

from verimill.nodes.bench import Bench, Work
from verimill.nodes.curate.captions import describe
from verimill.nodes.curate.faults import fields_or_fault
from verimill.nodes.curate.screening import compare, glance, read
from verimill.nodes.step import together
from verimill.reading.topics import Topic
from verimill.tools.duplicates.lookalikes import Lookalikes, closest, text_keys

Row = dict[str, Any]


@dataclass(eq=False)
class _Image:
    row: Row
    entry: int | None = None
    """Its number in the index, while it is accepted."""
    earlier: bool = False
    """It came in an earlier batch."""
    better: list[_Image] = field(default_factory=list)
    worse: list[_Image] = field(default_factory=list)
    """Its known copies. Of two equal ones, the first to come is the better."""

    @property
    def open(self) -> bool:
        return self.entry is None and not self.row.keys() & {"reason", "error"}

    @property
    def lines(self) -> list[Any] | None:
        return self.row["evidence"].get("lines")


class Verifier:
    def __init__(self, bench: Bench, topics: Sequence[Topic]) -> None:
        self._bench = bench
        self._topics = orjson.loads(orjson.dumps(list(topics)))
        self._index = Lookalikes()
        self._turn = asyncio.Lock()

    def restore(self, accepted: Iterable[Row]) -> None:
        """Rebuild the duplicate index from accepted rows. Blocks."""
        for row in accepted:
            _file(self._index, row)

    async def check(self, candidates: Sequence[Row]) -> list[Row]:
        """A row for each candidate, in order: accepted, or with a `reason`, or with an `error`."""
        async with self._turn:
            images = [_Image({**candidate, "scores": {}, "evidence": {}}) for candidate in candidates]
            await _Batch(self._bench, self._topics, self._index, images).settle()
            return [image.row for image in images]


class _Batch:
    """A copy waits for the verdict on the better one, so it costs no more unless that one is rejected."""

    def __init__(self, bench: Bench, topics: list[Row], index: Lookalikes, images: list[_Image]) -> None:
        self._bench, self._topics, self._index, self._images = bench, topics, index, images
        self._filed: dict[int, _Image] = {}
        self._read: list[_Image] = []
        self._read_index = Lookalikes(bits=12)

    async def settle(self) -> None:
        await together(self._apply(image, glance) for image in self._images)
        await self._compare(await asyncio.to_thread(self._pairs_by_pixels), by_text=False)
        while waiting := self._without_duplicates():
            unbeaten = [image for image in waiting if not any(other.open for other in image.better)]
            ready = unbeaten or waiting[:1]  # Copies can beat each other in a ring.
            if unread := [image for image in ready if image.lines is None]:
                await together(self._apply(image, read, image.row.get("asked")) for image in unread)
                await self._compare(await asyncio.to_thread(self._pairs_by_text, unread), by_text=True)
            else:
                await together(self._describe(image) for image in ready)
                await asyncio.to_thread(self._accept, ready)
        self._name_survivors()

    async def _apply(self, image: _Image, work: Work, *arguments: Any) -> None:
        row = image.row
        found = await fields_or_fault(self._bench.work(work, row["image"], *arguments))
        row |= found | {key: row[key] | found.get(key, {}) for key in ("scores", "evidence")}

    async def _describe(self, image: _Image) -> None:
        wanted, made = image.row.get("wanted") or {}, image.row.get("origin") == "generated"
        await self._apply(image, describe, image.lines, self._topics, wanted, made)

    def _pairs_by_pixels(self) -> list[tuple[_Image, _Image]]:
        images = [image for image in self._images if image.open]
        hashes = [image.row["evidence"]["hash"] for image in images]
        pairs = []
        for at, (image, own) in enumerate(zip(images, hashes, strict=True)):
            pairs += [(self._accepted(entry), image) for entry in self._index.by_pixels(own)]
            pairs += [(images[other], image) for other in closest(own, hashes[:at])]
        return pairs

    def _pairs_by_text(self, images: list[_Image]) -> list[tuple[_Image, _Image]]:
        pairs = []
        for image in (image for image in images if image.open):
            keys = text_keys(line["text"] for line in image.lines or ())
            others = [self._accepted(entry) for entry in self._index.by_text(keys)]
            others += [self._read[entry] for entry in self._read_index.by_text(keys)]
            for other in dict.fromkeys(others):
                if other not in image.better + image.worse and (other.open or other.entry is not None):
                    first = other.earlier or self._images.index(other) < self._images.index(image)
                    pairs.append((other, image) if first else (image, other))
            self._read_index.add(None, image.row["evidence"]["hash"], keys)
            self._read.append(image)
        return pairs

    def _accepted(self, entry: int) -> _Image:
        if entry not in self._filed:
            self._filed[entry] = _Image(self._index.record(entry), entry, earlier=True)
        return self._filed[entry]

    async def _compare(self, pairs: list[tuple[_Image, _Image]], *, by_text: bool) -> None:
        verdicts = await together(
            self._bench.work(
                compare, [a.row["image"], b.row["image"]], [a.lines, b.lines] if by_text else None
            )
            for a, b in pairs
        )
        for (first, second), verdict in zip(pairs, verdicts, strict=True):
            if verdict is not None:
                winner, loser = (first, second) if verdict >= 0 else (second, first)
                winner.worse.append(loser)
                loser.better.append(winner)

    def _without_duplicates(self) -> list[_Image]:
        """Rejects what has an accepted better copy, and returns what is still open."""
        for image in self._images:
            if image.open and (winner := _accepted_above(image)):
                _mark_duplicate(image, winner)
        return [image for image in self._images if image.open]

    def _accept(self, images: list[_Image]) -> None:
        for image in (image for image in images if image.open):
            image.entry = _file(self._index, image.row)
            self._filed[image.entry] = image
        for loser in self._filed.values():
            if loser.entry is not None and (winner := _accepted_above(loser)) and not winner.earlier:
                self._index.remove(loser.entry)
                loser.entry = None
                _mark_duplicate(loser, winner)

    def _name_survivors(self) -> None:
        """A winner may have lost since. Every duplicate names the copy that stays."""
        for image in dict.fromkeys([*self._images, *self._filed.values()]):
            if image.row.get("reason") == "duplicate" and (winner := _accepted_above(image)):
                _mark_duplicate(image, winner)
                if image.earlier:
                    winner.row.setdefault("displaces", []).append(image.row["id"])


def _accepted_above(image: _Image) -> _Image | None:
    """A better copy that is accepted, or that a better copy has itself lost to."""
    reached = [image]
    for current in reached:
        for other in current.better:
            if other.entry is not None and other is not image:
                return other
            if other.row.get("reason") == "duplicate" and other not in reached:
                reached.append(other)
    return None


def _mark_duplicate(image: _Image, winner: _Image) -> None:
    name = winner.row["id"]
    image.row |= {
        "reason": "duplicate",
        "detail": f"It is a copy of {name}, which stays.",
        "duplicate_of": name,
    }


def _file(index: Lookalikes, row: Row) -> int:
    lines = row["evidence"]["lines"]
    record = {"id": row["id"], "image": row["image"], "evidence": {"lines": lines}}
    return index.add(record, row["evidence"]["hash"], text_keys(line["text"] for line in lines))
