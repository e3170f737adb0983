"""Faint writing that lies across an image's own text, where OCR alone reads neither or only the stronger."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from verimill.tools.boxes import holds, scaled
from verimill.tools.pixels import grey, resized
from verimill.tools.textimages.focus import shrunk, view_scale
from verimill.tools.textimages.lines import TextLine, box_of, slant, typical
from verimill.tools.textimages.reader import Strip, find_strips, read_strip

_DETECTION_PIXELS = 200_000
_MAX_STRIPS = 6
_VISIBLE = 10  # Grey levels.
_MIN_SHARE = 0.001


def faint_lines(pixels: np.ndarray, known: Sequence[TextLine]) -> Iterator[list[TextLine]]:
    """From each view, the largest lines that are not the ghosts of `known` ones. Views are made on demand."""
    scale = view_scale(pixels)
    usual = typical(known, (line["height"] for line in known)) * scale
    for layer in _layers(grey(shrunk(pixels, scale))):
        visible = layer[layer > _VISIBLE]
        if visible.size < _MIN_SHARE * layer.size:
            continue
        view = cv2.cvtColor(
            ~cv2.convertScaleAbs(layer, alpha=255 / np.quantile(visible, 0.8)), cv2.COLOR_GRAY2RGB
        )
        strips = [s for s in find_strips(view, _DETECTION_PIXELS) if 1.1 < s.length / s.thickness < 20]
        strips = [strip for strip in strips if not _is_ghost(strip, known, scale, len(view))]
        strips.sort(key=lambda s: -s.thickness * s.length**0.3 * (2 if slant(s.angle, 0) > 10 else 1))
        # The detector often finds only the part of a mark that lies clear of the text.
        longer = [
            replace(strip, length=strip.length + 8 * strip.thickness)
            for strip in strips[:2]
            if strip.thickness > 1.3 * usual or slant(strip.angle, 0) > 10
        ]
        lines = [read_strip(view, strip, thorough=False) for strip in (*strips[:_MAX_STRIPS], *longer)]
        for line in lines:
            line["box"], line["height"] = list(scaled(box_of(line), 1 / scale)), line["height"] / scale
        yield lines


def _is_ghost(strip: Strip, known: Sequence[TextLine], scale: float, height: int) -> bool:
    if slant(strip.angle, 0) > 10 or not 0.07 < strip.centre[1] / height < 0.93:
        return False
    x, y = (round(side / scale) for side in strip.centre)
    return any(
        holds(box_of(line), (x, y, x, y))
        and strip.thickness < 1.6 * scale * line["height"]
        and line["confidence"] > 0.95
        and line["height"] < 0.08 * height / scale
        for line in known
    )


def _layers(levels: np.ndarray) -> Iterator[np.ndarray]:
    """How far each pixel stands out from its surroundings: without the strongest strokes, and the thinnest."""
    height, width = levels.shape
    ground = cv2.resize(cv2.medianBlur(resized(levels, width / 8, height / 8), 15), (width, height))
    depth = (
        cv2.subtract(ground, levels) if np.median(ground[::8, ::8]) > 170 else cv2.subtract(levels, ground)
    )
    marked = depth[depth > _VISIBLE]
    if not marked.size:
        return
    ink = (depth > 0.7 * np.quantile(marked, 0.98)).view(np.uint8)
    clear = 1 - cv2.dilate(ink, np.ones((3, 3), np.uint8)).astype(np.float32)
    around = cv2.GaussianBlur(depth * clear, (0, 0), 2.5) / (cv2.GaussianBlur(clear, (0, 0), 2.5) + 0.01)
    yield cv2.medianBlur(np.where(clear > 0, depth, around.astype(np.uint8)), 3)
    yield cv2.morphologyEx(depth, cv2.MORPH_OPEN, np.ones((4, 4), np.uint8))
