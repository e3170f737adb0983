"""Drawn pages of text, and the Verifier on a scripted server."""

import asyncio
import random
import re
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.support.runs import served
from tests.support.server import Respond
from verimill.nodes.curate.verifier import Verifier
from verimill.reading.topics import read_topics

NOTICE = (
    "Harbour Library",
    "The reading room opens at nine",
    "Please return books by Friday",
    "Ask for locker 2046",
)


def page(lines=NOTICE, size=(480, 320), ink="black", ground="white", height=24):
    image = Image.new("RGB", size, ground)
    draw = ImageDraw.Draw(image)
    for number, line in enumerate(lines):
        font = ImageFont.load_default(height * (1 if number else 1.5))
        draw.text((50, 40 + 2.2 * height * number + (number > 0) * height / 2), line, ink, font)
    return image


def stamped(image, text, at, height=40, angle=0, colour="grey", opacity=0.4):
    """With `text` laid over it, centred on each point of `at`."""
    mask = Image.new("L", image.size)
    for centre in at:
        layer = Image.new("L", image.size)
        ImageDraw.Draw(layer).text(
            centre, text, 255, ImageFont.load_default(height), anchor="mm", stroke_width=height // 30
        )
        mask.paste(round(255 * opacity), mask=layer.rotate(angle, Image.Resampling.BICUBIC, center=centre))
    return Image.composite(Image.new("RGB", image.size, colour), image, mask)


def scenery(seed=0, size=(480, 320)):
    """Sharp shapes and no text."""
    rng, image = random.Random(seed), Image.new("RGB", size, "skyblue")
    for _ in range(8):
        corners = [(rng.randrange(size[0]), rng.randrange(size[1])) for _ in range(3)]
        ImageDraw.Draw(image).polygon(corners, tuple(rng.randrange(256) for _ in range(3)))
    return image


def pixels(image):
    return np.asarray(image.convert("RGB"))


def line(text, box=(50, 40, 300, 70), confidence=0.99, angle=0.0):
    return {
        "text": text,
        "box": list(box),
        "confidence": confidence,
        "height": box[3] - box[1],
        "angle": angle,
    }


def picks(shares):
    """A script for a capable judge. `shares` gives the weight of each option that holds one of its keys."""

    def script(call):
        options = dict(re.findall(r"^([A-Z])\. (.*)$", call.prompt, re.MULTILINE))
        if not options:
            return "I would rather not say"
        weights = {
            letter: max((share for words, share in shares.items() if words in text), default=1e-4)
            for letter, text in options.items()
        }
        total = sum(weights.values())
        return Respond(
            max(weights, key=weights.get), probabilities={k: w / total for k, w in weights.items()}
        )

    return script


class Checker:
    """A Verifier that takes PIL images by file name, and notes the work that it does."""

    def __init__(self, folder, server, topics=None, **settings):
        bench = served(server, **settings).bench
        self.folder, self.work = folder, []
        self.bench = replace(bench, worker=self._note)
        self.verifier = Verifier(self.bench, topics or read_topics())

    def _note(self, bench, work, arguments):
        self.work.append((work.__name__, arguments[0]))
        return work(bench, *arguments)

    def stages(self, name):
        return [stage for stage, image in self.work if image == str(self.folder / name)]

    def __call__(self, images, **fields):
        for name, image in images.items():
            (self.folder / name).write_bytes(image) if isinstance(image, bytes) else image.save(
                self.folder / name
            )
        candidates = [{"id": name, "image": str(self.folder / name), **fields} for name in images]
        rows = asyncio.run_coroutine_threadsafe(self.verifier.check(candidates), self.bench.loop).result()
        assert [row["id"] for row in rows] == list(images)
        return dict(zip(images, rows, strict=True))
