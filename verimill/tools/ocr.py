"""Printed text and where it is, from the PP-OCR models that ship inside `rapidocr`.

The models are run directly. `rapidocr`'s own pipeline enlarges every image and pads every line to 320
pixels, which takes several times as long on charts, and it neither tightens boxes nor finds lone digits.
"""

import importlib.util
import re
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np

from verimill.tools.boxes import chains, grow, overlap, scaled, size, union
from verimill.tools.glyphs import Line, clip, distinct, tighten
from verimill.tools.pictures import Box, Picture
from verimill.tools.pixels import background, components, crop, marks

MAX_SIDE = 2000  # Larger images are shrunk to this before they are read.
MAX_LINES = 1000
_DETECTION_PIXELS = 480_000
_LINE_HEIGHT = 48
_MAX_LINE_WIDTH = 3200
_MAX_STRAYS = 40
_MIN_CONFIDENCE = 0.5
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Word:
    """A run of text on one line: a label, a number, a title."""

    text: str
    box: Box
    confidence: float
    """The probability of its least certain character."""
    angle: float = 0
    """Degrees anticlockwise: 90 for text that reads upwards."""


def read_text(picture: Picture) -> tuple[Word, ...]:
    """Every run of text in the picture, in reading order."""
    small = picture.fit(MAX_SIDE)
    pixels = np.asarray(small.image)
    lines = _detect(pixels)
    if not lines:
        return ()
    words = [_read_slanted(pixels, line) for line in lines if line.angle]
    boxes = distinct([box for line in lines if not line.angle for box in tighten(pixels, line)])
    words += [read_box(pixels, box) for box in boxes]
    words = [word for word in words if word.text and word.confidence >= _MIN_CONFIDENCE / len(word.text)]
    words = _join_turned(pixels, words + _strays(pixels, words))
    scale = picture.size[0] / small.size[0]
    rows = chains(words, lambda word: grow(word.box, 0, -0.4 * size(word.box, 1)), 1, 0)
    ordered = (word for row in rows for word in sorted(row, key=lambda word: word.box[0]))
    return tuple(Word(w.text, scaled(w.box, scale), w.confidence, w.angle) for w in ordered)


def read_box(pixels: np.ndarray, box: Box, angle: int | None = None) -> Word:
    """The one line of text that fills a box: at `angle` (0, 90 or -90), or whichever way reads best."""
    patch = crop(pixels, grow(box, 1, 1))
    if angle is not None:
        text, confidence = _recognise(_framed(np.rot90(patch, -angle // 90)))
        return Word(text, box, confidence, angle)
    tall = size(box, 1) / max(size(box, 0), 1)
    if size(box, 1) <= 4:  # Enlarged to the height of a line, a dash would be read as anything.
        return Word("-" if tall < 0.7 else "", box, 1)
    best = read_box(pixels, box, 0) if tall < 9 else Word("", box, 0)
    if tall < 1.15 or (tall < 2.2 and best.confidence > 0.9):
        return best
    for turned in (read_box(pixels, box, turn) for turn in (90, -90)):
        if len(turned.text) > 1 and turned.confidence > min(best.confidence, 0.8 if len(best.text) < 2 else 1):
            best = turned
            if best.confidence > 0.9:
                break
    return best


@cache
def _load(name: str) -> tuple[Any, list[str]]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # No pool, so nothing spins.
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # Every input has its own shape.
    package = importlib.util.find_spec("rapidocr")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("The OCR models are missing. Install them: pip install rapidocr")
    path = Path(package.origin).parent / "models" / f"PP-OCRv6_{name}_small.onnx"
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    characters = session.get_modelmeta().custom_metadata_map.get("character", "")
    return session, ["", *characters.removesuffix("\n").split("\n"), " "]


@cache
def _lookalikes() -> list[tuple[int, int]]:
    """Pairs of characters that print alike, whose probabilities would otherwise be split between them."""
    alphabet = _load("rec")[1]
    pairs = zip("−–（）％，．＄", "--()%,.$", strict=True)
    return [(alphabet.index(variant), alphabet.index(plain)) for variant, plain in pairs if variant in alphabet]


def _infer(name: str, pixels: np.ndarray) -> tuple[np.ndarray, list[str]]:
    with _LOADING:
        session, alphabet = _load(name)
    batch = pixels[None, :, :, ::-1].transpose(0, 3, 1, 2).astype(np.float32, order="C") / 127.5 - 1
    return session.run(None, {session.get_inputs()[0].name: batch})[0][0], alphabet


def _detect(pixels: np.ndarray) -> list[Line]:
    height, width = pixels.shape[:2]
    scale = min(1.0, max((_DETECTION_PIXELS / (height * width)) ** 0.5, 0.55))
    if max(height, width) < 400:
        scale = 1.5
    shape = [max(32, round(side * scale / 32) * 32) for side in (width, height)]
    resized = cv2.resize(pixels, shape, interpolation=cv2.INTER_AREA if scale < 0.9 else cv2.INTER_LINEAR)
    scores = cv2.resize(_infer("det", resized)[0][0], (width, height))
    contours = cv2.findContours((scores > 0.3).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    lines = []
    for contour in sorted(contours, key=cv2.contourArea, reverse=True)[:MAX_LINES]:
        x, y, w, h = cv2.boundingRect(contour)
        box = (x, y, x + w, y + h)
        if min(w, h) < 2 or crop(scores, box).max() < 0.55:
            continue
        centre, (length, thickness), angle = cv2.minAreaRect(contour)
        if length < thickness:
            length, thickness, angle = thickness, length, angle + 90
        angle = (90 - angle) % 180 - 90
        if 8 < abs(angle) < 80 and length > 1.5 * thickness and length * thickness < 0.75 * w * h:
            lines.append(Line(centre, length + 1, thickness + 1, angle, box))
        else:
            lines.append(Line(centre, max(w, h), min(w, h), 0, box))
    return lines


def _strays(pixels: np.ndarray, words: list[Word]) -> list[Word]:
    """Short text that the detector passed over, such as a lone digit."""
    heights = [size(word.box, 1) for word in words if not word.angle]
    if not heights:
        return []
    height = median(heights)
    rest = marks(pixels, height).astype(np.uint8)
    for word in words:
        crop(rest, grow(word.box, 1, 1))[:] = 0
    reach = max(1, round(0.2 * height))
    joined = cv2.dilate(rest, np.ones((1, 2 * reach + 1), np.uint8))
    boxes = [grow(box, -reach, 0) for box, _ in components(joined)]
    boxes = [b for b in boxes if 0.55 * height <= size(b, 1) <= 1.4 * height and 2 < size(b, 0) < 5 * height]
    if len(boxes) > _MAX_STRAYS:  # A texture, not text.
        return []
    cores = [grow(box, 0, -0.2 * size(box, 1)) for box in boxes]
    lines = [Line((0, 0), max(size(core, 0), height), size(core, 1), 0, core) for core in cores]
    tight = distinct([box for line in lines for box in tighten(pixels, line)])
    new = [b for b in tight if size(b, 1) >= 0.55 * height and not any(overlap(b, w.box) for w in words)]
    found = [read_box(pixels, box) for box in new]
    return [word for word in found if word.confidence > 0.9 and any(map(str.isalnum, word.text))]


def _join_turned(pixels: np.ndarray, words: list[Word]) -> list[Word]:
    """The detector often cuts vertical text at its spaces. Read such pieces again as one."""
    for word in [word for word in words if abs(word.angle) == 90]:
        width = size(word.box, 0)
        strip = (word.box[0] - round(0.4 * width), 0, word.box[2] + round(0.4 * width), len(pixels))
        column = [other for other in words if union([strip, other.box]) == strip]
        pieces = next((run for run in chains(column, lambda w: w.box, 1, 1.05 * width) if word in run), [])
        if len(pieces) > 1:
            whole = read_box(pixels, union(piece.box for piece in pieces), int(word.angle))
            if whole.confidence >= _MIN_CONFIDENCE:
                words = [*(other for other in words if other not in pieces), whole]
    return words


def _read_slanted(pixels: np.ndarray, line: Line) -> Word:
    length, thickness = (round(side + 2 * line.margin) for side in (line.length, line.thickness))
    zoom = _LINE_HEIGHT / thickness
    turn = cv2.getRotationMatrix2D(line.centre, -line.angle, zoom)
    turn[:, 2] += np.array([length, thickness]) * zoom / 2 - line.centre
    shape = (round(length * zoom), _LINE_HEIGHT)
    patch = cv2.warpAffine(pixels, turn, shape, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    text, confidence = _recognise(patch)
    box = clip(grow(line.box, 0.7 * line.margin, 0.7 * line.margin), pixels)
    return Word(text, box, confidence, round(line.angle))


def _framed(patch: np.ndarray) -> np.ndarray:
    """A tight crop in a margin of its own background, so that no rule beside it is read as a character."""
    patch = np.ascontiguousarray(patch)
    y, x = round(0.2 * len(patch)), round(0.3 * len(patch))
    return cv2.copyMakeBorder(patch, y, y, x, x, cv2.BORDER_CONSTANT, value=background(patch))


def _recognise(patch: np.ndarray) -> tuple[str, float]:
    """Read a line. A doubtful one is read again at other widths: tight type loses its narrow letters."""
    best = ("", 0.0)
    for stretch in (1.0, 1.35, 0.8):
        best = max(best, _decode(patch, stretch), key=lambda result: result[1])
        if not 0.3 < best[1] < 0.9:
            break
    return best


def _decode(patch: np.ndarray, stretch: float) -> tuple[str, float]:
    width = min(max(round(stretch * patch.shape[1] * _LINE_HEIGHT / len(patch) / 8) * 8, 16), _MAX_LINE_WIDTH)
    method = cv2.INTER_AREA if len(patch) > _LINE_HEIGHT else cv2.INTER_CUBIC
    scores, alphabet = _infer("rec", cv2.resize(patch, (width, _LINE_HEIGHT), interpolation=method))
    for variant, plain in _lookalikes():
        scores[:, plain] += scores[:, variant]
        scores[:, variant] = 0
    best = scores.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    text = " ".join("".join(alphabet[index] for index in best[starts]).split())
    text = re.sub("°?℃C?", "°C", text)
    # A step is sure as far as it favours a blank, a space, or a character read at it or next to it.
    scores[:, 0] += scores[:, -1]
    sure = [
        scores[step, list({0, *best[max(step - 1, 0) : step + 2]} - {len(alphabet) - 1})].sum()
        for step in range(len(best))
    ]
    peaks = np.maximum.reduceat(scores.max(axis=1), starts)[best[starts] % (len(alphabet) - 1) > 0]
    return text, float(min(*sure, *peaks, 1)) if text else 0.0
