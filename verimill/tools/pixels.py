"""Measurements on pixels: profiles, components, regions of one colour, and the marks that text leaves."""

import colorsys
from dataclasses import dataclass

import cv2
import numpy as np

from verimill.tools.pictures import Box, Picture

Colour = tuple[int, ...]
"""Red, green and blue, 0 to 255."""

SAME_COLOUR = 14  # The largest difference in a channel that is put down to compression.
MAX_COLOURS = 32
MAX_DESCRIPTION = 400
_DESCRIBED_SIDE = 1024
_RULE_PIXELS = 61  # Longer than any stroke of a letter that is so thin.
_HUES = (
    (14, "red"),
    (44, "orange"),
    (68, "yellow"),
    (165, "green"),
    (192, "cyan"),
    (255, "blue"),
    (305, "purple"),
    (345, "pink"),
    (361, "red"),
)


@dataclass(frozen=True)
class Region:
    """Connected pixels of one colour."""

    colour: Colour
    box: Box
    area: int
    rectangular: bool


def profile(mask: np.ndarray, axis: int) -> np.ndarray:
    """The share of set pixels in each column (`axis` 0) or row (`axis` 1)."""
    return (mask != 0).mean(axis=axis)


def runs(flags: np.ndarray) -> list[tuple[int, int]]:
    """The start and end (exclusive) of each stretch of true values."""
    steps = np.flatnonzero(np.diff(np.concatenate(([0], flags != 0, [0]))))
    return list(zip(steps[::2].tolist(), steps[1::2].tolist(), strict=True))


def components(mask: np.ndarray, min_area: int = 1) -> list[tuple[Box, int]]:
    """The box and area of each connected part of a mask."""
    if not mask.size:
        return []
    stats = cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:]
    return [((x, y, x + w, y + h), area) for x, y, w, h, area in stats[stats[:, 4] >= min_area].tolist()]


def crop(array: np.ndarray, box: Box) -> np.ndarray:
    left, top, right, bottom = (max(side, 0) for side in box)
    return array[top:bottom, left:right]


def grey(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def resized(pixels: np.ndarray, width: float, height: float) -> np.ndarray:
    size = (max(round(width), 1), max(round(height), 1))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def contrast(first: Colour, second: Colour) -> int:
    return max(abs(a - b) for a, b in zip(first, second, strict=True))


def near(pixels: np.ndarray, colour: Colour, tolerance: int = SAME_COLOUR) -> np.ndarray:
    """The mask of the pixels that have about this colour."""
    low, high = (tuple(channel + shift for channel in colour) for shift in (-tolerance, tolerance))
    return cv2.inRange(pixels, low, high) != 0


def distance(pixels: np.ndarray, colour: Colour) -> np.ndarray:
    """How far each pixel is from a colour, in the channel where it is furthest."""
    return _strongest(cv2.absdiff(pixels, np.full_like(pixels, colour)))


def border(pixels: np.ndarray) -> np.ndarray:
    """The outermost pixels, in one list."""
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def background(pixels: np.ndarray) -> Colour:
    """The usual colour along the border."""
    return tuple(int(channel) for channel in np.median(border(pixels), axis=0))


def edges(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much each pixel differs from the one to its left, and from the one above it."""
    padded = cv2.copyMakeBorder(pixels, 1, 0, 1, 0, cv2.BORDER_REPLICATE)
    sideways, upward = (_strongest(cv2.absdiff(pixels, o)) for o in (padded[1:, :-1], padded[:-1, 1:]))
    return sideways, upward


def marks(pixels: np.ndarray, text_height: float) -> np.ndarray:
    """The mask of outlines that are not long straight lines: text, markers and curves, on any colour."""
    length = int(2.2 * text_height) | 1
    found = np.zeros(pixels.shape[:2], bool)
    for edge, (x, y) in zip(edges(pixels), ((0, 1), (1, 0)), strict=True):
        bridged = cv2.morphologyEx(edge, cv2.MORPH_CLOSE, np.ones((1 + 4 * y, 1 + 4 * x), np.uint8))
        lines = cv2.morphologyEx(bridged, cv2.MORPH_OPEN, np.ones((length**y, length**x), np.uint8))
        found |= (cv2.subtract(edge, lines) > 36) & (lines < 100)
    return found


def without_rules(pixels: np.ndarray) -> np.ndarray:
    """The image without a table's dark level rules, which join up the letters that they touch."""
    closed = cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, np.ones((5, 1), np.uint8))
    stretch = np.ones((1, _RULE_PIXELS), np.uint8)
    thin, dark = (
        cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, stretch)
        for mask in (_strongest(cv2.subtract(closed, pixels)) > 100, _strongest(pixels) < 128)
    )
    lengths = profile(dark, 1) * thin.any(axis=1)
    ruled = lengths > 0.8 * lengths.max()
    if len(runs(ruled)) < 4:  # Without its frame, a chart's tick marks would be read as text.
        return pixels
    rules = cv2.dilate(dark * ruled[:, None], np.ones((3, 1), np.uint8))
    return np.where(rules[:, :, None] > 0, closed, pixels)


def palette(pixels: np.ndarray, min_area: int) -> list[Colour]:
    """The colours that fill flat areas, commonest first."""
    flat = pixels[np.maximum(*edges(pixels)) < 4].astype(np.int32)
    codes, counts = np.unique(flat[:, 0] << 16 | flat[:, 1] << 8 | flat[:, 2], return_counts=True)
    colours: dict[Colour, int] = {}
    for index in np.argsort(-counts, kind="stable")[: 16 * MAX_COLOURS]:
        if counts[index] < min_area or len(colours) == MAX_COLOURS:
            break
        colour = tuple(int(codes[index]).to_bytes(3))
        # A rare shade of a common colour is a fringe of it.
        limits = {
            known: SAME_COLOUR * (2 if count > 20 * counts[index] else 1) for known, count in colours.items()
        }
        if all(contrast(colour, known) > limit for known, limit in limits.items()):
            colours[colour] = int(counts[index])
    return list(colours)


def regions(pixels: np.ndarray, min_area: int = 24) -> list[Region]:
    """The solid regions of each colour, largest first. Thin lines, such as a grid, do not divide them."""
    smooth = cv2.medianBlur(pixels, 5)
    found = []
    for colour in palette(smooth, min_area):
        mask = cv2.morphologyEx(near(smooth, colour).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
        for loose, area in components(mask, min_area):
            part = crop(mask, loose)
            thick = cv2.erode(part, np.ones((5, 5)), borderValue=0).any()
            # Smoothing also makes regions, out of the soft edges of lines.
            if near(crop(pixels, loose), colour)[part > 0].mean() > (0.5 if thick else 0.8):
                box = _trimmed(near(crop(pixels, loose), colour, 2 * SAME_COLOUR), loose)
                rectangular = _is_rectangle(crop(mask, box))
                found.append(Region(colour, box if rectangular else loose, area, rectangular))
    return sorted(found, key=lambda region: -region.area)


def colour_name(colour: Colour) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*(channel / 255 for channel in colour))
    if value < 0.18:
        return "black"
    if saturation < 0.13:
        return "white" if value > 0.92 else "grey"
    name = next(name for limit, name in _HUES if hue * 360 < limit)
    if name in ("red", "orange") and value < 0.65 and saturation < 0.8:
        return "brown"
    return "pink" if name == "red" and saturation < 0.35 else name


def describe(picture: Picture) -> str:
    """A few lines on the main colours: the share of the image that each fills, and its solid regions."""
    small = picture.fit(_DESCRIBED_SIDE)
    pixels, scale = np.asarray(small.image), picture.size[0] / small.size[0]
    total, ground = small.size[0] * small.size[1], background(pixels)
    named: dict[str, list[Region]] = {}
    for region in regions(pixels, max(24, total // 4000)):
        if contrast(region.colour, ground) > SAME_COLOUR:
            named.setdefault(colour_name(region.colour), []).append(region)
    width, height = picture.size
    text = f"{width}x{height} px, {colour_name(ground)} background. "
    text += "Solid regions (left,top,right,bottom):" if named else "No solid regions."
    main = sorted(named.items(), key=lambda item: -sum(region.area for region in item[1]))[:5]
    for index, (name, found) in enumerate(main):
        room = (MAX_DESCRIPTION - len(text)) // (len(main) - index)
        share = sum(region.area for region in found) / total
        line = f"\n{name}: {share:.1%} of area, {len(found)} region{'s' * (len(found) > 1)}"
        for region in found:
            box = " (" + ",".join(str(round(side * scale)) for side in region.box) + ")"
            if len(line + box) + 2 > room:
                line += " …"
                break
            line += box
        text += line
    return text


def _strongest(difference: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(difference)
    return np.maximum(np.maximum(red, green), blue)


def _trimmed(mask: np.ndarray, box: Box) -> Box:
    """The box without the few pixels that smoothing adds where lines and outlines meet a region."""
    x, y = (profile(mask, axis) >= 0.5 for axis in (0, 1))
    cuts = [int(flags[:5].argmax()) for flags in (x, y, x[::-1], y[::-1])]
    return box[0] + cuts[0], box[1] + cuts[1], box[2] - cuts[2], box[3] - cuts[3]


def _is_rectangle(mask: np.ndarray) -> bool:
    """Its four sides are filled. Text may leave holes inside."""
    depth = min(4, max(1, min(mask.shape) // 4))
    sides = (mask[:depth], mask[-depth:], mask[:, :depth].T, mask[:, -depth:].T)
    return bool(mask.mean() > 0.55 and all(s.sum(axis=1).max() >= 0.85 * s.shape[1] - 3 for s in sides))
