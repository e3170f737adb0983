"""One image's faces and colours, and the small parts that many layouts share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from PIL import Image

from verimill.tools.typesetting.blocks import Align, Art, Block, Box, Column, Row, led, rule
from verimill.tools.typesetting.canvas import Canvas
from verimill.tools.typesetting.colours import Colour, legible, palette
from verimill.tools.typesetting.fonts import GROUPS, Face
from verimill.tools.typesetting.manner import Manner
from verimill.tools.typesetting.text import Text

_SMALL = 30  # Type below this size is what a reader loses first.


@dataclass
class Page:
    block: Block
    width: float
    height: float
    """If the block needs more, both sides grow until it fits."""
    fill: Colour
    scene: str = "screen"
    """One of `scenes.SCENES`."""
    radius: float = 0
    shape: Callable[[Image.Image, Random], Image.Image] | None = None
    """Makes an object of the sheet: a book, a bottle, a box."""


class Style:
    def __init__(self, rng: Random, manner: Manner, head: str, body: str) -> None:
        self.rng, self.manner = rng, manner
        self.colours = palette(rng, 0.012 + 0.5 * manner.varied)
        self.head_face = Face(self._family(head), self.pick(600, 700, 800))
        self.body_family = self._family(body)
        self.align: Align = "left"
        """Where text and icons sit unless they are told otherwise."""
        self.capitals = self.chance(0.45) and self.head_face.family not in ("lobster", *GROUPS["hand"])

    def pick[T](self, *options: T) -> T:
        return self.rng.choice(options)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def variant[T](self, *options: T) -> T:
        """One of a cell's layouts, of which the first is the most typical."""
        return options[0] if self.chance(self.manner.typical) else self.pick(*options)

    def text(self, words: str, size: float, colour: Colour | None = None, **options: Any) -> Text:
        size += 0.5 * self.manner.larger * max(_SMALL - size, 0)
        defaults: dict[str, Any] = {"face": Face(self.body_family), "align": self.align}
        return Text(words, size=size, colour=colour, **(defaults | options))

    def bold(self, words: str, size: float, colour: Colour | None = None, **options: Any) -> Text:
        return self.text(words, size, colour, **({"face": Face(self.body_family, 700)} | options))

    def italic(self, words: str, size: float, colour: Colour | None = None, **options: Any) -> Text:
        return self.text(words, size, colour, face=Face(self.body_family, 400, italic=True), **options)

    def caps(self, words: str, size: float, colour: Colour | None = None, **options: Any) -> Text:
        """A label in spaced capitals."""
        return self.bold(words.upper(), size, colour, tracking=0.07 * (1 - self.manner.plainer), **options)

    def head(
        self, words: str, size: float, colour: Colour | None = None, lines: int = 2, **options: Any
    ) -> Text:
        return self.text(
            words, size, colour, **({"face": self.head_face, "leading": 1.15, "lines": lines} | options)
        )

    def title(self, words: str, size: float, colour: Colour | None = None, lines: int = 2) -> Text:
        """The largest heading, which some designs set in capitals."""
        return self.head(words.upper() if self.capitals else words, size, colour, lines, leading=1.08)

    def icon(
        self,
        name: str,
        size: float,
        colour: Colour | None = None,
        disc: Colour | None = None,
        round_: float = 0.5,
    ) -> Art:
        def paint(canvas: Canvas) -> None:
            side = min(canvas.width, size)
            if disc:
                canvas.rect(0, (size - side) / 2, side, side, disc, radius=round_ * side)
            ink = legible(colour, canvas.ground(side / 2, size / 2), 2.5)
            canvas.icon(name, side / 2, size / 2, side * (0.56 if disc else 0.94), ink)

        return Art(paint, size, size, align=self.align)

    def dash(self, colour: Colour | None = None, stroke: float = 4) -> Art:
        return rule(colour or self.colours.accent, stroke, width=90, align=self.align)

    def pill(self, words: str, size: float, fill: Colour, radius: float = 99) -> Box:
        label = self.bold(words, size, lines=1, align="centre")
        return Box(label, (0.9 * size, 0.4 * size), fill, radius=radius, hug=self.align)

    def bullets(self, lines: Sequence[str], size: float, gap: float, colour: Colour | None = None) -> Column:
        texts = [self.text(line, size, align="left") for line in lines]

        def dot(canvas: Canvas) -> None:
            ink = legible(colour or self.colours.accent, canvas.ground(0, 0), 2)
            canvas.disc(canvas.width / 2, 0.68 * texts[0].size, 0.14 * size, ink)

        return Column(
            *(led(Art(dot, size, 0.4 * size), text, 0.6 * size, top=True) for text in texts), gap=gap
        )

    def facts(self, rows: Sequence[Sequence[str]], size: float, colour: Colour | None = None) -> Row:
        """Values side by side, each under its label."""
        pairs = [
            Column(
                self.text(label, max(16, 0.65 * size), colour, lines=1),
                self.bold(value, size, lines=2),
                gap=2,
            )
            for label, value in rows
        ]
        return Row(*pairs, shares=tuple(pair.natural() + 30 for pair in pairs), gap=22, top=True)

    def table(
        self,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        size: float,
        shares: tuple[float, ...],
        *,
        figures: bool = True,
        colour: Colour | None = None,
    ) -> Column:
        """Striped under a header of this colour, or else ruled. Columns of `figures` end at the right."""

        def row(values: Sequence[str], write: Callable[..., Text], fill: Colour | None) -> Box:
            texts = [write(v, size, align="right" if figures and n else "left") for n, v in enumerate(values)]
            return Box(Row(*texts, shares=shares, gap=16), (0.6 * size, 0.4 * size), fill)

        parts: list[Block | None] = [row(header, self.bold, colour), None if colour else rule("#333333", 2)]
        for n, values in enumerate(rows):
            parts += [row(values, self.text, self.colours.soft if colour and n % 2 else None)]
            parts += [] if colour else [rule()]
        return Column(*parts)

    def _family(self, groups: str) -> str:
        group = GROUPS[self.pick(*groups.split())]
        family = self.pick(*group)
        return group[0] if self.chance(self.manner.plainer) else family
