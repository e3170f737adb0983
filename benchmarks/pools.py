"""Pools of real text images with planted faults, and the Verifier run on them."""

import asyncio
import random
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image

import verimill
from benchmarks import planted
from benchmarks.runs import Row, read_jsonl
from verimill.nodes.bench import Bench, Work
from verimill.nodes.curate.captions import describe
from verimill.nodes.curate.verifier import Verifier
from verimill.reading.topics import read_topics

PAGES = ("slide", "receipt", "document", "reference_card", "screenshot")
TOPIC_OF = {
    "slide": "slides",
    "receipt": "receipts and forms",
    "document": "documents",
    "reference_card": "documents",
    "screenshot": "screenshots",
    "packaging": "packaging",
    "sign": "signs",
    "book_cover": "book covers",
}
STYLES = {"blur": planted.BLURS, "watermark": planted.WATERMARKS, "copy": planted.COPIES}
HALVES = {"even": slice(0, None, 2), "odd": slice(1, None, 2), "both": slice(None)}
BATCH = 32


def real_images(folder: Path, half: str) -> list[Row]:
    """Thresholds were chosen on the manifest's even rows, counted from 0."""
    rows = read_jsonl(folder / "manifest.jsonl")[HALVES[half]]
    return [row | {"id": row["file"], "image": str(folder / row["file"])} for row in rows]


def plant(fault: str, bases: list[Row], folder: Path, seed: int) -> list[Row]:
    """One file for each image, in each of the fault's styles in turn."""
    rows = []
    for number, base in enumerate(bases):
        rng, path = random.Random(f"{seed}{fault}{base['id']}"), folder / f"{fault}-{Path(base['id']).stem}"
        if fault == "cut off":
            style, data = "", planted.cut_off(Path(base["image"]).read_bytes(), rng)
        else:
            style, edit = list(STYLES[fault].items())[number % len(STYLES[fault])]
            data = planted.encoded(edit(Image.open(base["image"]).convert("RGB"), rng), rng)
        path.write_bytes(data)
        rows.append({"id": path.name, "image": str(path), "fault": fault, "style": style, "base": base["id"]})
    return rows


async def without_model(bench: Bench, work: Work, arguments: tuple[Any, ...]) -> Any:
    """Leaves out the last stage: the topic and the caption."""
    return {} if work is describe else await work(bench, *arguments)


def verify(candidates: list[Row], worker: Any = None) -> list[Row]:
    """A row for each, from a new Verifier, in batches. A displaced row comes back as a duplicate."""
    bench = verimill.Context().bench
    verifier = Verifier(replace(bench, worker=worker or bench.worker), read_topics())
    rows: dict[str, Row] = {}
    for at in range(0, len(candidates), BATCH):
        for row in asyncio.run_coroutine_threadsafe(
            verifier.check(candidates[at : at + BATCH]), bench.loop
        ).result():
            rows[row["id"]] = row
            for name in row.get("displaces", ()):
                rows[name] |= {"reason": "duplicate", "detail": "", "duplicate_of": row["id"]}
    return list(rows.values())


def kept(rows: list[Row]) -> list[Row]:
    return [row for row in rows if "reason" not in row and "error" not in row]
