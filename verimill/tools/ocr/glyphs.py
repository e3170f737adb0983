"""Tight boxes around text, from the loose ones that a detector gives."""

from dataclasses import dataclass

import cv2
import numpy as np

from verimill.tools.boxes import chains, gap, grow, holds, middle, overlap, shift, size, union
from verimill.tools.pictures import Box
from verimill.tools.pixels import crop, distance


@dataclass(frozen=True)
class Line:
    """The core of a line of text, as the detector marks it."""

    centre: tuple[float, float]
    length: float
    thickness: float
    angle: float
    box: Box

    @property
    def margin(self) -> float:
        """How far the text may reach beyond the core, which the detector is trained to shrink."""
        return 0.8 * self.length * self.thickness / (self.length + self.thickness)


def tighten(pixels: np.ndarray, line: Line) -> list[Box]:
    """The boxes of the glyphs on a line, parted at wide spaces, without the rules and ticks beside them."""
    axis = int(size(line.box, 1) > 1.5 * size(line.box, 0))
    reach = line.thickness + line.margin
    along, across = line.margin + 4 * reach, line.margin + 0.5 * reach + 2
    window = clip(grow(line.box, *((across, along) if axis else (along, across))), pixels)
    core = shift(line.box, -window[0], -window[1])
    patch = crop(pixels, window)
    at_border = [a == b for a, b in zip(window, (0, 0, *pixels.shape[1::-1]), strict=True)]
    if axis:  # Turn the window, so that the text runs along x.
        patch, core, at_border = cv2.transpose(patch), _flip(core), [at_border[i] for i in (1, 0, 3, 2)]
    paper = _commonest(crop(patch, grow(core, 0.7 * line.margin, 0.7 * line.margin)).reshape(-1, 3))
    ink = _strong(distance(patch, tuple(paper)), core)
    parts, foreign = _parts(ink, at_border)
    if crop(foreign, core).any():
        ink = _without_colour(patch, ink, foreign, core, paper)
        parts, foreign = _parts(ink, at_border)
    if _crosses(foreign, core):
        parts, foreign = _parts(_without_rules(ink, reach), at_border)
    if _crosses(foreign, core):  # The text touches a drawing.
        return [clip(grow(line.box, 0.75 * line.margin, 0.75 * line.margin), pixels)]
    boxes = _phrases(parts, core, reach, upright=not axis)
    return [shift(_flip(box) if axis else box, window[0], window[1]) for box in boxes]


def distinct(boxes: list[Box]) -> list[Box]:
    """Boxes, joined where the detector has cut one line in two or marked it twice."""
    kept: list[Box] = []
    usual = np.median([min(size(box, 0), size(box, 1)) for box in boxes] or 0)
    for box in boxes:
        if min(size(box, 0), size(box, 1)) > 3 * usual and sum(holds(box, other) for other in boxes) > 2:
            continue  # A drawing that was taken for text.
        same = [other for other in kept if _is_same_line(box, other)]
        kept = [other for other in kept if other not in same] + [union([box, *same])]
    return kept


def clip(box: Box, pixels: np.ndarray) -> Box:
    return max(box[0], 0), max(box[1], 0), min(box[2], pixels.shape[1]), min(box[3], pixels.shape[0])


def _flip(box: Box) -> Box:
    return box[1], box[0], box[3], box[2]


def _commonest(colours: np.ndarray) -> np.ndarray:
    shades = (colours >> 4).astype(int) @ (256, 16, 1)
    return np.median(colours[shades == np.bincount(shades).argmax()], axis=0)


def _strong(strength: np.ndarray, core: Box) -> np.ndarray:
    """What stands out nearly as much as the text does."""
    return strength > max(16, 0.33 * np.percentile(crop(strength, core), 98))


def _parts(ink: np.ndarray, at_border: list[bool]) -> tuple[list[Box], np.ndarray]:
    """The boxes of the marks that lie within the window, and the mask of those that leave it."""
    frame = (0, 0, ink.shape[1], ink.shape[0])
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.astype(np.uint8))
    boxes = [(x, y, x + w, y + h) for x, y, w, h, _ in stats[1:].tolist()]
    leaving = [
        any(a == b and not edge for a, b, edge in zip(box, frame, at_border, strict=True)) for box in boxes
    ]
    inside = [box for box, leaves in zip(boxes, leaving, strict=True) if not leaves]
    return inside, np.array([False, *leaving])[labels]


def _crosses(foreign: np.ndarray, core: Box) -> bool:
    ends = min(size(core, 1), size(core, 0) / 4)
    return bool(crop(foreign, grow(core, -ends, 0)).sum() > 0.3 * size(core, 1))


def _without_colour(
    patch: np.ndarray, ink: np.ndarray, foreign: np.ndarray, core: Box, paper: np.ndarray
) -> np.ndarray:
    """The ink without a second background that the text runs on to, unless the text has that colour."""
    span = _commonest(patch[foreign]) - paper
    offsets = (patch - paper).astype(np.float32)
    blend = (offsets @ span / max(span @ span, 1)).clip(0, 1)
    strength = np.abs(offsets - blend[:, :, None] * span).max(axis=2)
    return _strong(strength, core) if np.percentile(crop(strength, core), 92) > 70 else ink


def _without_rules(ink: np.ndarray, reach: float) -> np.ndarray:
    mask = ink.astype(np.uint8)
    level = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((1, int(4 * reach) | 1), np.uint8))
    return ink & (level == 0) & (ink.mean(axis=0) < 0.85)


def _phrases(parts: list[Box], core: Box, reach: float, *, upright: bool) -> list[Box]:
    glyphs = [box for box in parts if overlap(box, core) and size(box, 1) <= 2.2 * reach + 2]
    if not glyphs:
        return []
    body = union(glyphs)
    height = max(size(body, 1), 0.6 * reach)
    band = grow(body, 0, 0.4 * height)
    level = [box for box in parts if band[1] <= box[1] and box[3] <= band[3] and gap(box, body, 1) < 0]
    solid = [box for box in level if not _is_dash(box, height)]
    for group in chains({*glyphs, *solid}, lambda box: box, 0, 0.55 * height):
        if set(group) & set(glyphs):  # Take in letters that the detector left off either end.
            glyphs = list({*glyphs, *group})
    body = union(glyphs)
    glyphs += [box for box in parts if _is_dot(box, glyphs, body) or (upright and _is_minus(box, body))]
    groups = chains(set(glyphs), lambda box: box, 0, max(1.25 * size(body, 1), reach))
    return [union(_without_tick(group, height) if upright else group) for group in groups]


def _is_dash(box: Box, height: float) -> bool:
    return size(box, 1) <= 0.25 * height + 1 and size(box, 0) >= 1.5 * size(box, 1)


def _is_dot(box: Box, glyphs: list[Box], body: Box) -> bool:
    """A point, comma or accent, or a stroke of a Chinese character: close above or below a glyph."""
    height = size(body, 1)
    if holds(body, box):
        return size(box, 1) <= height
    small = max(size(box, 0), size(box, 1)) <= 0.4 * height + 1
    return small and any(gap(box, glyph, 0) < 0 and gap(box, glyph, 1) <= 0.2 * height for glyph in glyphs)


def _is_minus(box: Box, body: Box) -> bool:
    height = size(body, 1)
    level = abs(middle(box, 1) - middle(body, 1)) <= 0.25 * height
    short = size(box, 0) <= 1.1 * height
    return _is_dash(box, height) and short and level and -1 <= body[0] - box[2] <= 0.5 * height


def _without_tick(glyphs: list[Box], height: float) -> list[Box]:
    """A dash set apart at the end of a label is the tick mark that it belongs to."""
    *rest, last = glyphs
    apart = rest and _is_dash(last, height) and gap(union(rest), last, 0) > 0.25 * height
    return rest if apart else glyphs


def _is_same_line(first: Box, second: Box) -> bool:
    if not overlap(first, second):
        return False
    return any(gap(first, second, a) <= -0.7 * min(size(first, a), size(second, a)) for a in (0, 1)) and all(
        gap(first, second, a) <= -3 for a in (0, 1)
    )
