"""Draws the example clips: `python -m benchmarks.clips examples/clips`."""

import argparse
import math
from collections.abc import Callable, Iterable
from pathlib import Path

import av
from PIL import Image, ImageDraw

SIZE, RATE, SECONDS = (640, 360), 12, 4
Scene = Callable[[ImageDraw.ImageDraw, float], None]
"""Draws the moment that lies this share of the way through a shot."""


def street(pen: ImageDraw.ImageDraw, share: float) -> None:
    """A red car drives to the right, past a house and two trees."""
    _day(pen, "#5cad4a")
    pen.rectangle((250, 135, 390, 235), "#f4dc8a", "#5a4630", 2)
    pen.polygon([(230, 135), (320, 70), (410, 135)], "#8a4b2a")
    pen.rectangle((305, 180, 335, 235), "#5a3a22")
    for left in (263, 349):
        pen.rectangle((left, 155, left + 28, 183), "#bfe6ff", "white", 3)
    for x in (110, 520):
        pen.rectangle((x - 9, 160, x + 9, 240), "#6b4423")
        for dx, y in ((-26, 150), (26, 150), (0, 116)):
            pen.circle((x + dx, y), 36, "#2a7a34")
    pen.rectangle((0, 262, 640, 346), "#4a4a50")
    for x in range(10, 640, 80):
        pen.rectangle((x, 302, x + 42, 307), "white")
    x = 10 + 420 * share
    pen.polygon([(x + 35, 268), (x + 62, 230), (x + 132, 230), (x + 165, 268)], "#d81e1e")
    pen.polygon([(x + 49, 266), (x + 67, 238), (x + 94, 238), (x + 94, 266)], "#cfeeff")
    pen.polygon([(x + 101, 266), (x + 101, 238), (x + 128, 238), (x + 151, 266)], "#cfeeff")
    pen.rounded_rectangle((x, 266, x + 200, 308), 14, "#d81e1e")
    pen.circle((x + 192, 279), 6, "#ffe96b")
    for wheel in (x + 45, x + 155):
        pen.circle((wheel, 308), 21, "black")
        pen.circle((wheel, 308), 9, "silver")


def sea(pen: ImageDraw.ImageDraw, share: float) -> None:
    """A boat with white sails crosses the sea to the left."""
    _day(pen, "#1565b8")
    x, y = 470 - 300 * share, 255 + 4 * math.sin(share * 12)
    pen.line((x, y - 180, x, y), "#4a2f18", 5)
    pen.polygon([(x + 6, y - 175), (x + 6, y - 14), (x + 100, y - 14)], "white", "grey")
    pen.polygon([(x - 6, y - 150), (x - 6, y - 14), (x - 80, y - 14)], "white", "grey")
    pen.polygon([(x - 110, y), (x + 115, y), (x + 80, y + 42), (x - 70, y + 42)], "#8a4b2a")
    for row, top in enumerate((235, 300, 330)):
        for left in range(-80, 680, 90):
            start = left + 35 * row + 30 * share
            pen.arc((start, top, start + 44, top + 16), 200, 340, "#bfe6ff", 3)


def launch(pen: ImageDraw.ImageDraw, share: float) -> None:
    """A rocket lifts off by day."""
    _day(pen, "#5cad4a")
    _rocket(pen, 320, 290 - 110 * share**2)


def space(pen: ImageDraw.ImageDraw, share: float) -> None:
    """The rocket rises past the moon and stars."""
    pen.rectangle((0, 0, *SIZE), "#0b1030")
    for star in range(70):
        pen.circle((star * star * 37 % 640, star * 97 % 360), 1 + star % 2, "white")
    pen.circle((510, 100), 58, "#e4e4dc")
    for x, y, radius in ((490, 82, 12), (530, 120, 15), (528, 72, 7)):
        pen.circle((x, y), radius, "#b9b9b2")
    _rocket(pen, 260, 310 - 120 * share)


def _day(pen: ImageDraw.ImageDraw, ground: str) -> None:
    pen.rectangle((0, 0, 640, 220), "#8fd0fa")
    pen.rectangle((0, 220, *SIZE), ground)
    pen.circle((575, 48), 32, "#ffd52e")
    for x, y, radius in ((70, 50, 18), (98, 40, 26), (128, 50, 19)):
        pen.circle((x, y), radius, "white")


def _rocket(pen: ImageDraw.ImageDraw, x: float, base: float) -> None:
    pen.polygon([(x - 20, base), (x + 20, base), (x, base + 65)], "#ff8c1a")
    pen.polygon([(x - 10, base), (x + 10, base), (x, base + 38)], "#ffe96b")
    for side in (-1, 1):
        pen.polygon(
            [(x + 28 * side, base - 50), (x + 58 * side, base + 12), (x + 28 * side, base)], "#d81e1e"
        )
    pen.rectangle((x - 28, base - 120, x + 28, base), "white", "grey")
    pen.polygon([(x - 28, base - 120), (x, base - 172), (x + 28, base - 120)], "#d81e1e")
    pen.circle((x, base - 85), 15, "#3a9bdc", "grey", 4)


def frames(*shots: Scene) -> Iterable[Image.Image]:
    count = RATE * SECONDS
    for shot in shots:
        for number in range(count):
            image = Image.new("RGB", SIZE)
            shot(ImageDraw.Draw(image), number / count)
            yield image


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, shots in {"car": [street], "boat": [sea], "rocket": [launch, space]}.items():
        with av.open(folder / f"{name}.mp4", "w") as file:
            stream = file.add_stream("libx264", RATE, {"crf": "24"}, width=SIZE[0], height=SIZE[1])
            for image in frames(*shots):
                file.mux(stream.encode(av.VideoFrame.from_image(image)))
            file.mux(stream.encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    main(parser.parse_args().out)
