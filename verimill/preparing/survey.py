"""Reads a whole input as a run would, and keeps only counts: the faults, and the size of what is usable."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import batched
from pathlib import Path

from verimill.errors import Rejection
from verimill.memory.media import REMEMBERED
from verimill.nodes.verify.tasks import check_task, make_task, posed
from verimill.preparing.asks import Inputs, Size, words
from verimill.reading.items import Item
from verimill.running.exclusion import Exclusion
from verimill.running.intake import READ_AHEAD
from verimill.sources import Hit, LocalCorpus
from verimill.tools.cores import threads
from verimill.tools.pictures import Picture

EXAMPLES = 3
NAME_CHARS = 200
MAX_THREADS = 8
WEB_IMAGE = (1280, 960)
"""Stands for an image that would have to be downloaded."""

Seen = tuple[str, list[Size]]
"""An input's question, and the sizes of the images that a model would be shown."""


@dataclass
class Survey:
    usable: Inputs = field(default_factory=Inputs)
    faults: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)
    unseen: int = 0
    """Usable inputs whose image is on the web."""

    @property
    def count(self) -> int:
        return self.usable.count + self.faults.total()

    def add(self, name: str, found: Seen | Rejection) -> None:
        if isinstance(found, Rejection):
            self.faults[found.reason] += 1
            if self.faults[found.reason] <= EXAMPLES:
                line = f"{name[:NAME_CHARS]}: {found.detail}"
                shown = "".join(c if c.isprintable() else " " for c in line)  # It goes to a terminal.
                self.examples.setdefault(found.reason, []).append(shown)
        else:
            self.usable.count += 1
            self.usable.text += words(found[0])
            self.usable.sizes.update(found[1])


def survey_items(items: Iterator[Item], look: Callable[[Item], Seen], watch: Callable[[int], None]) -> Survey:
    def examined(item: Item) -> Seen | Rejection:
        try:
            return item.problem or look(item)
        except Rejection as rejection:
            return rejection

    survey = Survey()
    with ThreadPoolExecutor(threads(MAX_THREADS)) as pool:
        for batch in batched(items, READ_AHEAD, strict=False):
            for item, found in zip(batch, pool.map(examined, batch), strict=True):
                named = item.line and item.id != f"line-{item.line}"
                survey.add(f"{item.id} (line {item.line})" if named else item.id, found)
            watch(survey.count)
    return survey


def question_reader(exclusion: Exclusion | None, *, need_question: bool) -> Callable[[Item], Seen]:
    size_of = lru_cache(REMEMBERED)(lambda path: Picture.open(path).size)

    def look(item: Item) -> Seen:
        names = iter(item.names)
        named = [(image, next(names, "The image")) for image in item.images]
        images = [image if isinstance(image, Path) else Picture.read(image, name) for image, name in named]
        sizes = [size_of(image) if isinstance(image, Path) else image.size for image in images]
        _refuse_copies(exclusion, images, item.fields.get("question", ""))
        task = make_task(item.fields | {"images": [name for _, name in named]})
        check_task(task, need_question=need_question)
        return posed(task), sizes

    return look


def _refuse_copies(exclusion: Exclusion | None, images: Sequence[Path | Picture], question: str = "") -> None:
    if exclusion and (copied := exclusion.match(images, question)):
        raise Rejection("contaminated", copied)


async def survey_corpus(
    corpus: LocalCorpus, limit: int | None, exclusion: Exclusion | None, watch: Callable[[int], None]
) -> Survey:
    def look(data: bytes, name: str) -> Seen:
        picture = Picture.read(data, name)
        _refuse_copies(exclusion, [picture])
        return "", [picture.size]

    async def examined(hit: Hit) -> Seen | Rejection:
        if "url" in hit:
            survey.unseen += 1
            return "", [WEB_IMAGE]
        try:
            return await asyncio.to_thread(look, await corpus.fetch(hit), hit["id"])
        except Rejection as rejection:
            return rejection

    survey, cursor = Survey(), None
    while True:
        page = await corpus.listing(cursor)
        hits = page["hits"][: limit and limit - survey.count]
        for hit, found in zip(hits, await asyncio.gather(*map(examined, hits)), strict=True):
            survey.add(hit["id"], found)
        watch(survey.count)
        if (cursor := page["cursor"]) is None or survey.count == limit:
            return survey
