"""`curate`'s rounds on the real text images.

critic: accepted images with the Critic and with fixed queries, from the same number of candidates. The corpus
holds each real image once and two faulty versions of each one with text. A real image's title has a subtopic of
its category; a faulty one's has any subtopic, some far more often than others, as in web search. In one variant
most titles also name the collection that they come from. The checks are real; the topic is the manifest's, and
no model is asked, so only the Critic's measured feedback is at work.

coverage: a target with and without the Generator, on the real images alone, with the embedded model.
"""

import asyncio
import random
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.pools import TOPIC_OF, plant, real_images
from benchmarks.runs import Row, parser, workspace, write_jsonl
from verimill import Context
from verimill.graphs.curate import graph
from verimill.memory.results import Results
from verimill.memory.store import Store
from verimill.nodes.bench import Bench, Work
from verimill.nodes.curate.captions import describe
from verimill.reading.topics import read_topics
from verimill.tools.digests import digest
from verimill.tools.files import checksum

SITES = (
    "stockpile",
    "previews",
    "reposts",
    "mirror",
    "gallery",
    "snapshots",
    "archive",
    "scans",
    "library",
    "samples",
)
NAMED = 0.7  # Of the titles, where they name a collection at all.
MIXED = 0.15  # Of the images, which turn up in a collection of the other kind.


async def curate(store: Store, source: Path, target: int, model: bool, **settings: Any) -> Row:
    """Each image is checked once for all the runs."""
    results, subtopics = Results(store.db), {topic.name: topic.subtopics for topic in read_topics()}

    async def once(bench: Bench, work: Work, arguments: tuple[Any, ...]) -> Any:
        if work is describe and not model:
            topic = categories.get(Path(arguments[0]).stem, "signs")
            wanted = (arguments[3] or {}).get("subtopic")
            return {"topic": topic, "subtopic": wanted if wanted in subtopics[topic] else subtopics[topic][0]}
        return await results.once(digest(work.__name__, arguments), lambda: work(bench, *arguments))

    categories = store.get("categories", {})
    context = Context(settings={name.replace("__", "."): value for name, value in settings.items()})
    context = context.for_run(store, once)
    try:
        return await graph.ainvoke({"source": str(source), "target": target}, context=context)
    finally:
        await context.bench.hub.close()


def titled(rows: list[Row], seed: int, collections: bool) -> list[Row]:
    rng, subtopics = random.Random(seed), {topic.name: topic.subtopics for topic in read_topics()}
    every = [name for names in subtopics.values() for name in names]
    often, sites = [rng.expovariate(1) for _ in every], rng.sample(SITES, len(SITES))
    entries = []
    for row in rng.sample(rows, len(rows)):
        topic = TOPIC_OF.get(row.get("category", ""))
        words = [rng.choice(subtopics[topic]) if topic else rng.choices(every, often)[0]]
        if collections and rng.random() < NAMED:
            words.append(rng.choice(sites[:5] if bool(topic) == (rng.random() > MIXED) else sites[5:]))
        entries.append({"id": f"{len(entries):04}", "file_name": row["image"], "title": " ".join(words)})
    return entries


async def critic(data: Path, store: Store, candidates: int) -> None:
    real, folder = real_images(data, "both"), store.folder / "files"
    store.set(
        "categories", {checksum(Path(r["image"]))[:32]: TOPIC_OF.get(r["category"], "signs") for r in real}
    )
    if (faulty := store.get("faulty")) is None:
        folder.mkdir(exist_ok=True)
        bases = [row for row in real if row["has_text"]]
        faults = (
            ("blur", bases[::2]),
            ("watermark", bases[1::2]),
            ("cut off", bases[::2]),
            ("copy", bases[1::2]),
        )
        store.set(
            "faulty", faulty := [row for fault, some in faults for row in plant(fault, some, folder, 0)]
        )
    for collections in (True, False):
        counts: dict[bool, list[int]] = {True: [], False: []}
        for seed in range(5):
            corpus = write_jsonl(store.folder / "corpus.jsonl", titled(real + faulty, seed, collections))
            for learning, found in counts.items():
                settings = {"curate__max_candidates": candidates, "curate__max_generated": 0, "seed": seed}
                output = await curate(
                    store, corpus, 300, False, curate__critic=learning, model__small=True, **settings
                )
                assert len(output["accepted"]) + len(output["rejected"]) == candidates
                found.append(len(output["accepted"]))
        print(
            f"titles {'with' if collections else 'without'} collections: Critic {counts[True]}, "
            f"fixed {counts[False]}, {fmean(counts[True]) / fmean(counts[False]):.2f} times"
        )


async def coverage(data: Path, store: Store, target: int) -> None:
    for share in (0.3, 0):
        output = await curate(store, data, target, True, curate__max_generated=share)
        write_jsonl(store.folder / f"accepted-{share}.jsonl", output["accepted"])
        found = output["coverage"]
        lost = Counter(row["reason"] for row in output["rejected"] if row["origin"] == "generated")
        print(
            f"{'with' if share else 'without'} the Generator: {len(output['accepted'])} rows ({output['ended']}), "
            f"coverage {found['coverage']:.3f} at a minimum of {found['minimum']}, thinnest tenth "
            f"{found['thinnest_tenth']:.1%}, generated {found['generated_share']:.1%}, of which rejected {dict(lost)}"
        )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("measure", choices=("critic", "coverage"))
    options.add_argument("data", type=Path, help="the folder that holds textimages/")
    options.add_argument(
        "--size", type=int, default=160, help="candidates for critic, the target for coverage"
    )
    arguments = options.parse_args()
    measure = {"critic": critic, "coverage": coverage}[arguments.measure]
    with Store(workspace(arguments), create=True) as store:
        asyncio.run(measure(arguments.data.resolve() / "textimages", store, arguments.size))


if __name__ == "__main__":
    main()
