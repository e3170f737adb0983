"""Inputs and run folders of two sizes, each made from the seed when it is first needed."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from itertools import cycle, islice
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from benchmarks.drawing import draw
from benchmarks.interfaces.clock import timed
from benchmarks.runs import Row, read_jsonl, write_jsonl
from tests.support.graphs import Everyone
from tests.support.server import MODEL
from tests.support.textimages import page, scenery
from tests.support.videos import RATE, write_clip
from verimill.memory.store import Store
from verimill.tools.digests import digest
from verimill.tools.pictures import Picture
from verimill.tools.shelf import shelve_picture

SIZES = {
    "questions": (10, 2000),
    "seeds": (1, 100),
    "clips": (1, 6),
    "images": (1, 8),
    "calls": (1, 200),
    "answers": (10, 5000),
    "rows": (100, 20_000),
    "captions": (100, 10_000),
    "curated images": (100, 5000),
}
SMALL, LARGE = ({unit: sizes[place] for unit, sizes in SIZES.items()} for place in (0, 1))
STORED = {"verify": "rows", "caption": "captions", "curate": "curated images"}
A_FIGURE, AN_IMAGE = 500, 10
"""Questions on each figure that OCR reads, and stored rows on each image."""
WORDS = "harbour market garden station winter ticket coffee library morning bridge open closed daily".split()  # noqa: SIM905


class Player(Everyone):
    def text(self, prompt):
        return "A block." if "Going by that description" in prompt else super().text(prompt)


def made_once(make: Callable[..., object]) -> Callable[..., Path]:
    """`make` fills an empty folder, which is kept and returned."""

    @wraps(make)
    def made(inputs: Inputs, *names: str) -> Path:
        folder = inputs.folder / "-".join([make.__name__, *names])
        if not folder.exists():
            partial = inputs.fresh(f"{folder.name}.partial")
            partial.mkdir()
            make(inputs, partial, Random(f"{inputs.seed} {folder.name}"), *names)
            partial.rename(folder)
        return folder

    return made


@dataclass(frozen=True)
class Inputs:
    folder: Path
    sizes: dict[str, int]
    seed: int
    url: str
    pattern: Inputs | None = None
    """Whose real runs the stored rows are modelled on."""

    def fresh(self, name: str = "out") -> Path:
        """A path at which nothing is."""
        self.folder.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.folder / name

    @property
    def served(self) -> list[str]:
        return ["--base-url", self.url, "--model", MODEL]

    def source(self, graph: str) -> Path:
        if graph in ("verify", "evolve"):
            return self.questions() / ("questions.jsonl" if graph == "verify" else "seeds.jsonl")
        return self.clips() if graph == "caption" else self.pages()

    def running(self, graph: str) -> list[str]:
        words = ("run", graph, self.source(graph), "--out", self.folder / f"run-{graph}", *self.served)
        return ["-m", "verimill", *map(str, words)]

    def finished(self, graph: str) -> Path:
        if not (self.folder / f"run-{graph}/summary.json").exists():
            timed(self.running(graph))
        return self.folder / f"run-{graph}"

    @made_once
    def questions(self, folder: Path, rng: Random) -> None:
        figures = [f"{number}.png" for number in range(1 + self.sizes["questions"] // A_FIGURE)]
        for name in figures:
            (folder / name).write_bytes(draw(rng.getrandbits(32), "table").png)
        rows = [
            {"id": f"q{number}", "image": rng.choice(figures), **_sum(rng)}
            for number in range(self.sizes["questions"])
        ]
        write_jsonl(folder / "questions.jsonl", rows)
        write_jsonl(folder / "seeds.jsonl", rows[: self.sizes["seeds"]])

    @made_once
    def clips(self, folder: Path, rng: Random) -> None:
        """Pans of ten seconds, with twenty questions on each."""
        rows = []
        for number in range(self.sizes["clips"]):
            scene = np.asarray(scenery(rng.getrandbits(32), (640 + 20 * RATE, 360)))
            frames = [scene[:, left : left + 640].copy() for left in range(0, 20 * RATE, 2)]
            write_clip(folder / f"{number}.mp4", frames, options={"preset": "ultrafast"})
            pairs = [{"question": f"Is it {_phrase(rng)}?", "answer": _phrase(rng)} for _ in range(20)]
            rows.append({"video_name": f"{number}.mp4", "qa_list": pairs})
        write_jsonl(self.folder / "vdc.jsonl", rows)

    @made_once
    def pages(self, folder: Path, rng: Random) -> None:
        for number in range(self.sizes["images"]):
            lines = [_phrase(rng).title() for _ in range(6)]
            page(lines, (800, 600), height=32).save(folder / f"{number}.png")
            (folder / f"{number}.txt").write_text(" ".join(lines))

    @made_once
    def stored(self, folder: Path, rng: Random, graph: str) -> None:
        """A real row with its evidence, many times over with other words and images. A fifth are rejected."""
        shutil.copytree((self.pattern or self).finished(graph), folder, dirs_exist_ok=True)
        real, count = read_jsonl(folder / "accepted.jsonl")[0], self.sizes[STORED[graph]]
        images = [_noise(folder, rng) for _ in range(count // (1 if graph == "curate" else AN_IMAGE))]
        with Store(folder) as store, store.db.atomic():
            store.db.execute("delete from rows")
            store.db.execute("delete from inputs")
            store.begin_pass()
            for number, image in enumerate(islice(cycle(images), count)):
                row = real | {"id": f"r{number}"} | _varied(graph, real, image, rng)
                if rng.random() < 0.2:
                    row |= {"reason": "bad_reply", "detail": "A reply could not be read."}
                store.save(store.see(row["id"], ""), [row])
            store.end_pass(whole=True)
            if graph == "verify":
                rows = [(row["id"], row["given_answer"]) for row in store.rows(accepted=True)]
                write_jsonl(folder / "gold.jsonl", [{"id": name, "answer": given} for name, given in rows])
                write_jsonl(folder / "marks.jsonl", [{"id": name, "correct": "yes"} for name, _ in rows[::4]])

    def copied(self) -> Path:
        """The stored run of `verify`, for a command that changes it."""
        return shutil.copytree(self.stored("verify"), self.fresh())


def _sum(rng: Random) -> Row:
    first, second = rng.randrange(10, 10_000), rng.randrange(10, 1000)
    return {"question": f"What is {first} more than {second}?", "answer": str(first + second)}


def _phrase(rng: Random) -> str:
    return " ".join(rng.sample(WORDS, 4))


def _noise(run: Path, rng: Random) -> str:
    image = Image.frombytes("RGB", (16, 12), rng.randbytes(576)).resize((320, 240), Image.Resampling.BILINEAR)
    return shelve_picture(run, Picture.of(image, jpeg=True))


def _varied(graph: str, real: Row, image: str, rng: Random) -> Row:
    text = " ".join(f"The {_phrase(rng)} shows {rng.randrange(100)}." for _ in range(6))
    if graph == "curate":
        return {"image": image, "caption": text}
    if graph == "caption":
        pair = {"chosen": text, "rejected": real["caption"], "margin": rng.uniform(5, 50)}
        clip = {"video": f"media/{digest(image)}.mp4", "frames": [image] * len(real["frames"])}
        return {"caption": text, **pair, **clip}
    row, wrong = _sum(rng), rng.random() < 0.03
    return row | {
        "images": [image],
        "reasoning": f"{text} So it is {row['answer']}.",
        "given_answer": "1" if wrong else row["answer"],
        "label": "contradicted" if wrong else "confirmed",
    }
