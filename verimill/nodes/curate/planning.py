"""The first policy: queries for every topic and subtopic, from their names, the library and the planner."""

import asyncio
import uuid
from collections import Counter
from contextlib import suppress
from typing import cast

from verimill.errors import Rejection, UsageError
from verimill.memory.experience import Library
from verimill.nodes.bench import Bench
from verimill.nodes.curate import rounds_prompts as prompts
from verimill.nodes.curate.collection import Collection, collection_of
from verimill.nodes.curate.policy import ADVICE, new_query, query_scope, unheard
from verimill.nodes.curate.state import Goal, Policy, Query, State
from verimill.nodes.experience import recall
from verimill.nodes.step import Update
from verimill.reading.topics import Topic
from verimill.settings import Settings
from verimill.sources import Source
from verimill.sources.web.searxng import Searxng

RECALLED_QUERIES = 2  # For each cell.
RECALLED_ADVICE = 2


async def plan(state: State, bench: Bench) -> Update:
    fresh: Update = {"goal": _goal(state, bench), "accepted": [], "rejected": [], "rounds": [], "ended": None}
    collection, target = await collection_of(cast(State, fresh), bench), fresh["goal"]["target"]
    check_source(collection.source, target, bench.settings)
    library = await recall("curate")
    queries = await _queries(collection, library, bench) if target else []
    listing = new_query("", None, None, "listing")
    listing["more"] = not collection.source.remote
    policy = Policy(queries=queries, avoid=[], advice=library.best(ADVICE, RECALLED_ADVICE), barred=[])
    return fresh | {
        "policy": policy,
        "listing": listing,
        "experience": library.entries,
        "words": {},
        "drawn": {},
    }


def check_source(source: Source, target: int | None, settings: Settings) -> None:
    if source.remote and not target:
        raise UsageError(f"A search of {source.name} has no end. Say how many images you want: --target N.")
    if isinstance(source, Searxng) and not settings.sources.allow_unlicensed:
        raise UsageError(
            "SearXNG knows no licences, so every image would be rejected. To keep such images, "
            "set allow_unlicensed = true under [sources] in the config."
        )


def _goal(state: State, bench: Bench) -> Goal:
    settings = bench.settings.curate
    if not state.get("source"):
        raise UsageError('`curate` needs a source, such as {"source": "my_images"}.')
    for name, number in (("target", state.get("target")), ("limit", state.get("limit"))):
        if number is not None and not (isinstance(number, int) and number > 0):
            raise UsageError(f"`{name}` must be a whole number above 0, not {number!r}.")
    topics = state.get("topics") or settings.topics
    return Goal(
        key=uuid.uuid4().hex,
        source=str(state["source"]),
        topics=str(topics) if topics else None,
        target=state.get("target") or settings.target,
        limit=state.get("limit"),
    )


async def _queries(collection: Collection, library: Library, bench: Bench) -> list[Query]:
    cells = [(t.name, subtopic) for t in collection.topics for subtopic in (*t.subtopics, None)]
    uses = Counter((subtopic or topic).casefold() for topic, subtopic in cells)
    named = [
        new_query(sub if sub and uses[sub.casefold()] == 1 else f"{sub or ''} {topic}", topic, sub, "topics")
        for topic, sub in cells
    ]
    recalled = [
        new_query(text, topic, subtopic, "library")
        for topic, subtopic in cells
        for text in library.best(query_scope(collection.source, topic, subtopic), RECALLED_QUERIES)
    ]
    for query in recalled:
        query["tried"] = query["accepted"] = 1  # A head start, which one round can undo.
    planned = await asyncio.gather(
        *(_planned(topic, collection.source, bench) for topic in collection.topics)
    )
    return unheard([*recalled, *named, *(query for queries in planned for query in queries)], [])


async def _planned(topic: Topic, source: Source, bench: Bench) -> list[Query]:
    writer = await bench.hub.model("writer")
    with suppress(Rejection):  # The topic's own words remain.
        if not writer.small:
            reply = await writer.structured(prompts.Plan, prompts.planning(topic, source_in_words(source)))
            fitting = [planned for planned in reply.value.queries if planned.subtopic in topic.subtopics]
            return [
                new_query(p.query, topic.name, p.subtopic, "planner")
                for p in fitting[: 2 * len(topic.subtopics)]
            ]
    return []


def source_in_words(source: Source) -> str:
    return source.name if source.remote else "a local collection"
