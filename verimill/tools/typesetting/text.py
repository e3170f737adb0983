"""Blocks of text: broken into lines, and made smaller where a word or a heading would not fit."""

from dataclasses import dataclass, field, replace

from verimill.tools.typesetting.blocks import SHIFT, Align, Block, Column, Row, Space
from verimill.tools.typesetting.canvas import Canvas, Printed
from verimill.tools.typesetting.colours import Colour, legible, mix
from verimill.tools.typesetting.fonts import FALLBACK, Face, advance, missing, reach

_MAX_STRETCH = 0.8  # Of the size. A justified line that needs wider gaps stays ragged.


@dataclass
class Text(Block):
    words: str
    face: Face
    size: float
    colour: Colour | None = None
    """Black or white by default. Any colour is adjusted until it stands out from its ground."""
    align: Align = "left"
    leading: float = 1.35
    tracking: float = 0
    lines: int = 0
    """The most lines that it may take, if there is a limit. They are made about equally long."""
    justify: bool = False
    wobble: float = 0
    """How unsteady the hand is."""
    tints: list[tuple[int, int, Colour]] = field(default_factory=list)
    """Stretches of its first line that have a colour of their own."""
    _broken: dict[float, list[Line]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.words = " ".join(self.words.split())
        if missing(self.face, self.words):
            self.face = replace(self.face, family=FALLBACK)

    def steps(self, words: str) -> list[float]:
        """The pen's move after each character, at size 1."""
        space = 0.04 + self.tracking + 0.05 * self.wobble
        return [
            advance(self.face, words[n : n + 2]) + self.tracking + space * (character == " ")
            for n, character in enumerate(words)
        ]

    def natural(self) -> float:
        return self.size * sum(self.steps(self.words)) + 1

    def tall(self, width: float) -> float:
        return sum(line.height for line in self.broken(width))

    def draw(self, canvas: Canvas, x: float, y: float, width: float, height: float) -> None:
        Column(*self.broken(width)).draw(canvas, x, y, width, height)

    def broken(self, width: float) -> list[Line]:
        if width not in self._broken:
            self._broken[width] = self._break(max(width, 1)) if self.words else []
        return self._broken[width]

    def _break(self, width: float) -> list[Line]:
        words = [(word, sum(self.steps(word)), sum(self.steps(f"{word} "))) for word in self.words.split()]
        longest = max(length for _, length, _ in words)
        room = max(width / self.size, longest)
        while self.lines and len(_wrap(words, room)) > self.lines:
            room *= 1.03
        size, count = width / room, len(_wrap(words, room))
        while (self.lines or self.align == "centre") and count > 1 and 0.96 * room > longest:
            if len(_wrap(words, 0.96 * room)) > count:
                break
            room *= 0.96
        above, below = map(max, zip(*(reach(self.face, c) for c in self.words if c != " "), strict=True))
        height = max(self.leading, above + below + 0.06 + 0.1 * self.wobble)
        baseline = min(max((height + reach(self.face, "H")[0]) / 2, above), height - below)
        return [
            Line(self, line, size, size * height, size * baseline, self.justify and n < count)
            for n, line in enumerate(_wrap(words, room), 1)
        ]


def _wrap(words: list[tuple[str, float, float]], room: float) -> list[str]:
    """Each word comes with its length, alone and with a space after it."""
    lines: list[str] = []
    used = room
    for word, length, spaced in words:
        if used + length > room:
            lines.append(word)
            used = 0
        else:
            lines[-1] += f" {word}"
        used += spaced
    return lines


@dataclass
class Line(Block):
    text: Text
    words: str
    size: float
    height: float
    baseline: float
    justify: bool

    def tall(self, width: float) -> float:
        return self.height

    def draw(self, canvas: Canvas, x: float, y: float, width: float, height: float) -> None:
        text, size, wobble = self.text, self.size, self.text.wobble
        steps = [size * step for step in text.steps(self.words)]
        spare = width - sum(steps)
        stretch = spare / max(self.words.count(" "), 1) if self.justify else 0
        stretch = stretch if stretch < _MAX_STRETCH * size else 0
        left = x = x + SHIFT[text.align] * spare
        y += self.baseline
        ink = legible(text.colour, canvas.ground(x + sum(steps) / 2, y - size / 3), canvas.contrast)
        ground, drift, shade = canvas.ground(x, y), 0.0, ink
        tints = (
            {}
            if not text.words.startswith(self.words)
            else {
                n: legible(colour, ground, canvas.contrast)
                for start, end, colour in text.tints
                for n in range(start, end)
            }
        )
        for n, (character, step) in enumerate(zip(self.words, steps, strict=True)):
            if character != " ":
                turn = wobble and wobble * canvas.rng.uniform(-4, 4)
                canvas.letter(
                    character, text.face, size, (x, y + drift - turn * size / 250), tints.get(n, shade), turn
                )
            elif wobble:
                drift = wobble * size * canvas.rng.uniform(-0.035, 0.035)
                shade = mix(ink, ground, canvas.rng.uniform(0, 0.14))
            x += step + stretch * (character == " ")
        above, below = map(max, zip(*(reach(text.face, c) for c in self.words if c != " "), strict=True))
        canvas.printed.append(Printed(self.words, (left, y - size * above, x, y + size * below), size))


@dataclass
class Flow(Block):
    """Blocks that run from one column into the next, as in a newspaper. Justified text may be split."""

    children: list[Block]
    columns: int
    gap: float = 28
    between: float = 10

    def tall(self, width: float) -> float:
        return self._row(width).tall(width)

    def draw(self, canvas: Canvas, x: float, y: float, width: float, height: float) -> None:
        self._row(width).draw(canvas, x, y, width, height)

    def _row(self, width: float) -> Row:
        own = (width - self.gap * (self.columns - 1)) / self.columns
        pieces: list[Block] = []
        for child in self.children:
            pieces += child.broken(own) if isinstance(child, Text) and child.justify else [child]
            pieces.append(Space(self.between))
        heights = [piece.tall(own) for piece in pieces]
        columns: list[list[Block]] = [[] for _ in range(self.columns)]
        done, share = 0.0, sum(heights) / self.columns
        for piece, height in zip(pieces, heights, strict=True):
            column = columns[min(int((done + height / 3) / share), self.columns - 1)]
            column += [piece] if column or not isinstance(piece, Space) else []
            done += height
        return Row(*(Column(*column) for column in columns), gap=self.gap, top=True)
