"""Pies and rings with printed shares, each checked against the angle of its slice."""

from dataclasses import dataclass

import cv2
import numpy as np

from verimill.tools import pixels
from verimill.tools.boxes import grow, holds, middle, overlap, size, union
from verimill.tools.figures.figure import Figure
from verimill.tools.figures.labels import Key, read_legend
from verimill.tools.figures.page import Page, merge
from verimill.tools.figures.series import Cell, Column, assemble, printed_cell
from verimill.tools.figures.text import parse_number
from verimill.tools.ocr import Word
from verimill.tools.pictures import Box

_RAYS = 1440
_AGREEMENT = 0.4  # Percentage points.


@dataclass(frozen=True)
class _Disc:
    x: float
    y: float
    radius: float

    @property
    def box(self) -> Box:
        return grow((round(self.x), round(self.y)) * 2, self.radius, self.radius)

    def turn(self, x: float, y: float) -> float:
        """The direction of a point, as a share of a full turn clockwise from the top."""
        return float(np.arctan2(x - self.x, self.y - y) / (2 * np.pi) % 1)

    def distance(self, box: Box) -> float:
        return float(np.hypot(middle(box, 0) - self.x, middle(box, 1) - self.y) / self.radius)

    def facing(self, box: Box) -> float:
        """The direction of a label outside the disc, which is set with its near side on its slice's ray."""
        x = min(max(self.x, box[0]), box[2])
        return self.turn(x, middle(box, 1))


@dataclass(frozen=True)
class _Slice:
    colour: pixels.Colour
    start: float
    share: float

    def holds(self, turn: float) -> bool:
        return (turn - self.start) % 1 < self.share


def read_pie(page: Page) -> Figure | None:
    shares = [word for word in page.words if (n := parse_number(word.text)) and n.unit == "%"]
    disc = _disc(page) if len(shares) >= 2 else None
    slices = _slices(page, disc) if disc else []
    if not disc or len(slices) < 2 or len({piece.colour for piece in slices}) < len(slices):
        return None
    free = [word for word in page.words if word not in shares and any(map(str.isalnum, word.text))]
    keys = [
        key
        for key in read_legend(page, page.shapes, free)
        if any(pixels.contrast(key.swatch.colour, piece.colour) <= pixels.SAME_COLOUR for piece in slices)
    ]
    keyed = len(keys) >= 2
    beside = [] if keyed else [word for word in free if _is_beside(word, disc, page)]
    names = [_keyed_name(piece, keys) if keyed else _name_beside(piece, beside, disc) for piece in slices]
    cells = [_share(piece, shares, disc) for piece in slices]
    finest = min((cell.number.precision for cell in cells if cell), default=1)
    cells = [
        None if c and c.number.precision > finest and page.unread(grow(c.box, page.text_height, 0)) else c
        for c in cells
    ]
    read = [cell.number for cell in cells if cell]
    if len(read) < 0.7 * len(slices) or sum(name is not None for name in names) < 0.7 * len(slices):
        return None
    adds_up = abs(float(sum(number.value for number in read)) - 100) <= sum(n.precision / 2 for n in read)
    crowded = len(keys) > len(slices) or sum(disc.distance(w.box) < 1.6 for w in shares) > len(slices)
    whole = adds_up and not crowded
    used = [*shares, *beside, *(w for w in free if any(overlap(w.box, key.name.box) for key in keys))]
    figure = Figure("pie", (), page.title(disc.box, used), complete=whole)
    return assemble(figure, names, [Column(None, cells)], whole=whole)


def _disc(page: Page) -> _Disc | None:
    painted = (~pixels.near(page.image, page.background, 20)).view(np.uint8)
    solid = cv2.morphologyEx(painted, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    solid = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    contours = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if not contours:
        return None
    outline = max(contours, key=cv2.contourArea)[:, 0].astype(float)
    points = outline
    for tolerance in (0.1, 0.05, 0.025, 0.015):  # Refit without whatever covers the rim or sticks out.
        if len(points) < max(100, 0.55 * len(outline)):
            return None
        terms = np.column_stack([2 * points, np.ones(len(points))])
        x, y, rest = np.linalg.lstsq(terms, (points**2).sum(axis=1))[0]
        radius = np.sqrt(rest + x * x + y * y)
        points = outline[np.abs(np.hypot(*(outline - (x, y)).T) - radius) <= tolerance * radius + 1]
    return _Disc(x + 0.5, y + 0.5, radius) if len(points) >= 0.55 * len(outline) and radius > 40 else None


def _slices(page: Page, disc: _Disc) -> list[_Slice]:
    """Each ray from the centre takes the colour that it crosses most; a slice is a run of rays."""
    large = [
        s
        for s in page.shapes
        if holds(disc.box, s.box) and max(size(s.box, 0), size(s.box, 1)) > 0.25 * disc.radius
    ]
    colours = list(dict.fromkeys(shape.colour for shape in large))
    if len(colours) < 2:
        return []
    turns = (np.arange(_RAYS) + 0.5) * 2 * np.pi / _RAYS
    radii = np.linspace(0.3, 0.96, 34)[:, None] * disc.radius
    ys = (disc.y - radii * np.cos(turns)).astype(int).clip(0, page.image.shape[0] - 1)
    xs = (disc.x + radii * np.sin(turns)).astype(int).clip(0, page.image.shape[1] - 1)
    votes = np.array([pixels.near(page.image[ys, xs], colour).sum(axis=0) for colour in colours])
    rays = np.flatnonzero(votes.max(axis=0) >= 4)
    if len(rays) < 0.85 * _RAYS:
        return []
    owners = votes.argmax(axis=0)[rays]
    changes = np.flatnonzero(owners != np.roll(owners, 1))
    starts = (rays[changes] - ((rays[changes] - rays[changes - 1]) % _RAYS - 1) / 2) / _RAYS
    found = zip(owners[changes], starts, (np.roll(starts, -1) - starts) % 1, strict=True)
    return [_Slice(colours[owner], float(start), float(share)) for owner, start, share in found]


def _share(piece: _Slice, shares: list[Word], disc: _Disc) -> Cell | None:
    within = [
        word
        for word in shares
        if disc.distance(word.box) < 1.6 and piece.holds(disc.turn(middle(word.box, 0), middle(word.box, 1)))
    ]
    cell = printed_cell(within[0]) if len(within) == 1 else None
    if not cell or abs(float(cell.number.value) - 100 * piece.share) > _AGREEMENT + cell.number.precision / 2:
        return None
    return Cell(cell.number, cell.box, ("ocr", "pixels"))


def _keyed_name(piece: _Slice, keys: list[Key]) -> Word | None:
    names = [
        key.name for key in keys if pixels.contrast(key.swatch.colour, piece.colour) <= pixels.SAME_COLOUR
    ]
    return names[0] if len(names) == 1 else None


def _is_beside(word: Word, disc: _Disc, page: Page) -> bool:
    x, y = min(max(disc.x, word.box[0]), word.box[2]), min(max(disc.y, word.box[1]), word.box[3])
    reach = float(np.hypot(x - disc.x, y - disc.y))
    return 0.35 * disc.radius < reach < 1.14 * disc.radius + 0.6 * page.text_height


def _name_beside(piece: _Slice, words: list[Word], disc: _Disc) -> Word | None:
    """The name on the ray through the middle of a slice."""
    centre = _Slice(
        piece.colour, piece.start + 0.5 * piece.share - min(0.04, piece.share / 2), min(0.08, piece.share)
    )
    found = [
        word
        for word in words
        if centre.holds(disc.facing(word.box))
        or centre.holds(disc.turn(middle(word.box, 0), middle(word.box, 1)))
        if piece.holds(disc.facing(word.box))
    ]
    heights = sum(size(word.box, 1) for word in found)
    return merge(found) if found and size(union(word.box for word in found), 1) <= 1.4 * heights else None
