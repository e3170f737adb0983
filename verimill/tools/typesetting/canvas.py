"""A surface to draw on, in the pixels of the finished image. It is larger inside, for smooth edges."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random

from PIL import Image, ImageDraw

from verimill.tools.typesetting.colours import Colour, named
from verimill.tools.typesetting.fonts import Face, glyph, icons

FINE = 2

Point = tuple[float, float]


@dataclass(frozen=True)
class Printed:
    """A line of text on the sheet, and the box of its ink."""

    text: str
    box: tuple[float, float, float, float]
    size: float


class Canvas:
    def __init__(self, image: Image.Image, rng: Random, contrast: float = 4.5) -> None:
        self.image, self.rng, self.contrast = image, rng, contrast
        self.width, self.height = image.width / FINE, image.height / FINE
        self.printed: list[Printed] = []
        self._pen = ImageDraw.Draw(image, "RGBA")

    @classmethod
    def blank(cls, width: float, height: float, fill: Colour, rng: Random, contrast: float = 4.5) -> Canvas:
        return cls(Image.new("RGB", (round(width) * FINE, round(height) * FINE), fill), rng, contrast)

    def finished(self) -> Image.Image:
        return self.image.reduce(FINE)

    def rect(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: Colour | None = None,
        *,
        radius: float = 0,
        line: Colour | None = None,
        stroke: float = 1,
    ) -> None:
        box = [round(FINE * edge) for edge in (x, y, x + width, y + height)]
        box[2:] = max(box[0], box[2] - 1), max(box[1], box[3] - 1)
        radius = min(radius, width / 2 - 1, height / 2 - 1)
        self._pen.rounded_rectangle(box, max(0, round(FINE * radius)), fill, line, round(FINE * stroke))

    def disc(
        self,
        x: float,
        y: float,
        radius: float,
        fill: Colour | None,
        line: Colour | None = None,
        stroke: float = 1,
    ) -> None:
        self._pen.circle((FINE * x, FINE * y), FINE * radius, fill, line, round(FINE * stroke))

    def polygon(self, points: Iterable[Point], fill: Colour) -> None:
        self._pen.polygon([(FINE * x, FINE * y) for x, y in points], fill)

    def line(self, points: Iterable[Point], fill: Colour, stroke: float = 1) -> None:
        self._pen.line([(FINE * x, FINE * y) for x, y in points], fill, round(FINE * stroke), "curve")

    def letter(
        self, character: str, face: Face, size: float, pen: Point, fill: Colour, turn: float = 0
    ) -> None:
        mask, left, top = glyph(face, FINE * size, character)
        if turn:
            turned = mask.rotate(turn, Image.Resampling.BILINEAR, expand=True)
            left, top = left - (turned.width - mask.width) // 2, top - (turned.height - mask.height) // 2
            mask = turned
        self.image.paste(fill, (round(FINE * pen[0]) + left, round(FINE * pen[1]) + top), mask)

    def icon(self, name: str, x: float, y: float, size: float, fill: Colour) -> None:
        """Centred on a point, and `size` across."""
        mask, _, _ = glyph(Face("icons"), round(FINE * size), icons()[name])
        if mask.width > FINE * size:
            mask, _, _ = glyph(Face("icons"), round((FINE * size) ** 2 / mask.width), icons()[name])
        self.image.paste(fill, (round(FINE * x - mask.width / 2), round(FINE * y - mask.height / 2)), mask)

    def ground(self, x: float, y: float) -> Colour:
        """The colour that a point has so far."""
        inside = (min(int(FINE * x), self.image.width - 1), min(int(FINE * y), self.image.height - 1))
        return named(self.image.getpixel(inside))  # type: ignore[arg-type]

    def inset(
        self, paint: Painter, x: float, y: float, width: float, height: float, radius: float = 0
    ) -> None:
        """Let a painter draw a part of the surface as if it were the whole."""
        left, top, right, bottom = (round(FINE * edge) for edge in (x, y, x + width, y + height))
        if right <= left or bottom <= top:
            return
        part = Canvas(self.image.crop((left, top, right, bottom)), self.rng, self.contrast)
        paint(part)
        self.image.paste(part.image, (left, top), rounded(part.image.size, FINE * radius) if radius else None)


Painter = Callable[[Canvas], None]


def rounded(size: tuple[int, int], radius: float) -> Image.Image:
    """The mask of a rectangle with round corners."""
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).rounded_rectangle(
        (0, 0, size[0] - 1, size[1] - 1), min(radius, min(size) // 2 - 1), 255
    )
    return mask
