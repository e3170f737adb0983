"""Boxes in rows and columns. A block is given a width and says how tall it must be, so nothing overflows."""

from dataclasses import dataclass
from itertools import batched
from typing import Literal

from verimill.tools.typesetting.canvas import Canvas, Painter
from verimill.tools.typesetting.colours import Colour, legible, mix

Align = Literal["left", "centre", "right"]
SHIFT = {"left": 0, "centre": 0.5, "right": 1}


class Block:
    grow: float = 0
    """Its share of the height that its column has to spare."""

    def natural(self) -> float:
        """The width that it would like."""
        return 0

    def tall(self, width: float) -> float:
        raise NotImplementedError

    def draw(self, canvas: Canvas, x: float, y: float, width: float, height: float) -> None:
        """Draw in a rectangle that is at least as tall as it asked for."""


@dataclass
class Space(Block):
    height: float = 0
    grow: float = 0

    def tall(self, width: float) -> float:
        return self.height


def fill(grow: float = 1) -> Space:
    return Space(0, grow)


@dataclass
class Art(Block):
    """A drawing. With no width it takes all that it is given."""

    paint: Painter
    height: float
    width: float = 0
    grow: float = 0
    align: Align = "centre"
    radius: float = 0

    def natural(self) -> float:
        return self.width

    def tall(self, width: float) -> float:
        return self.height

    def draw(self, canvas: Canvas, x: float, y: float, width: float, height: float) -> None:
        own = min(self.width or width, width)
        left = x + SHIFT[self.align] * (width - own)
        canvas.inset(self.paint, left, y, own, height if self.grow else self.height, self.radius)


def rule(
    colour: Colour | None = None,
    stroke: float = 1,
    *,
    width: float = 0,
    align: Align = "centre",
    dash: float = 0,
) -> Art:
    """A horizontal line; without a colour, a faint one."""

    def paint(canvas: Canvas) -> None:
        ground = canvas.ground(0, 0)
        ink = colour or mix(ground, legible(None, ground, 1), 0.25)
        for start in range(0, int(canvas.width), int(2 * dash) or int(canvas.width) + 1):
            canvas.rect(start, 0, dash or canvas.width, stroke, ink)

    return Art(paint, stroke, width, align=align)


class Column(Block):
    def __init__(self, *children: Block | None, gap: float = 0) -> None:
        self.children, self.gap = [child for child in children if child], gap
        self.grow = max((child.grow for child in self.children), default=0)

    def natural(self) -> float:
        return max((child.natural() for child in self.children), default=0)

    def tall(self, width: float) -> float:
        return sum(child.tall(width) for child in self.children) + self.gap * max(len(self.children) - 1, 0)

    def draw(self, canvas: Canvas, x: float, y: float, width: float, height: float) -> None:
        spare = (height - self.tall(width)) / (sum(child.grow for child in self.children) or 1)
        for child in self.children:
            own = child.tall(width) + spare * child.grow
            child.draw(canvas, x, y, width, own)
            y += own + self.gap


class Row(Block):
    """`shares` divide the width, equally by default; a share of 0 is the child's natural width.

    Children sit on the row's middle line, unless it is `top` or they grow.
    """

    def __init__(
        self,
        *children: Block,
        shares: tuple[float, ...] = (),
        gap: float = 0,
        top: bool = False,
        align: Align = "left",
        grow: float = 0,
    ) -> None:
        self.children, self.gap, self.top, self.align, self.grow = children, gap, top, align, grow
        self.shares = [(shares or (1,))[min(n, max(len(shares), 1) - 1)] for n in range(len(children))]

    def natural(self) -> float:
        return sum(child.natural() for child in self.children) + self.gap * (len(self.children) - 1)

    def tall(self, width: float) -> float:
        return max((child.tall(own) for child, own in self._widths(width)), default=0)

    def draw(self, canvas: Canvas, x: float, y: float, width: float, height: float) -> None:
        widths = self._widths(width)
        x += SHIFT[self.align] * (width - sum(own + self.gap for _, own in widths) + self.gap)
        for child, own in widths:
            tall = height if self.top or child.grow else child.tall(own)
            child.draw(canvas, x, y + (height - tall) / 2, own, tall)
            x += own + self.gap

    def _widths(self, width: float) -> list[tuple[Block, float]]:
        room = width - self.gap * (len(self.children) - 1)
        pairs = list(zip(self.children, self.shares, strict=True))
        wanted = sum(child.natural() for child, share in pairs if not share)
        left_over = min(0.3 * room, sum(child.natural() for child, share in pairs if share))
        given = min(wanted, room - left_over)
        return [
            (
                child,
                (room - given) * share / sum(self.shares)
                if share
                else child.natural() * given / (wanted or 1),
            )
            for child, share in pairs
        ]


def inline(*children: Block, gap: float = 14, align: Align = "left") -> Row:
    """Side by side, each at its natural width."""
    return Row(*children, shares=(0,), gap=gap, align=align)


def apart(left: Block, right: Block, gap: float = 20, *, top: bool = False) -> Row:
    """One block at each end of a row."""
    return Row(left, right, shares=(1, 0), gap=gap, top=top)


def led(lead: Block, rest: Block, gap: float = 16, *, top: bool = False) -> Row:
    """A block after its bullet, number or icon."""
    return Row(lead, rest, shares=(0, 1), gap=gap, top=top)


def grid(children: list[Block], columns: int, gap: float, *, grow: float = 0) -> Column:
    padded = children + [Space()] * (-len(children) % columns)
    rows = batched(padded, columns, strict=True)
    return Column(*(Row(*row, gap=gap, top=True, grow=grow) for row in rows), gap=gap)


@dataclass
class Box(Block):
    """Padding, a ground and a border round a block. With `hug` it is no wider than it needs."""

    child: Block
    pad: float | tuple[float, float] = 0
    """At the sides, then above and below."""
    fill: Colour | None = None
    line: Colour | None = None
    stroke: float = 1.5
    radius: float = 0
    back: Painter | None = None
    hug: Align | None = None
    grow: float = 0

    def __post_init__(self) -> None:
        self.grow = self.grow or self.child.grow
        self._across, self._down = self.pad if isinstance(self.pad, tuple) else (self.pad, self.pad)

    def natural(self) -> float:
        return self.child.natural() + 2 * self._across

    def tall(self, width: float) -> float:
        return self.child.tall(self._own(width) - 2 * self._across) + 2 * self._down

    def draw(self, canvas: Canvas, x: float, y: float, width: float, height: float) -> None:
        own = self._own(width)
        x += SHIFT[self.hug or "left"] * (width - own)
        if self.fill:
            canvas.rect(x, y, own, height, self.fill, radius=self.radius)
        if self.back:
            canvas.inset(self.back, x, y, own, height, self.radius)
        if self.line:
            canvas.rect(x, y, own, height, radius=self.radius, line=self.line, stroke=self.stroke)
        self.child.draw(
            canvas, x + self._across, y + self._down, own - 2 * self._across, height - 2 * self._down
        )

    def _own(self, width: float) -> float:
        return min(width, self.natural()) if self.hug else width


def middle(*children: Block | None, gap: float = 0) -> Column:
    """A column in the middle of whatever height there is."""
    return Column(fill(), Column(*children, gap=gap), fill())
