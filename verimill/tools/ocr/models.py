"""The two PP-OCR models that ship inside `rapidocr`: one finds lines of text, the other reads them.

They are run directly. `rapidocr`'s own pipeline enlarges small images and pads every line to 320 pixels,
which takes several times as long on charts.
"""

import re
import threading
from functools import cache
from importlib.metadata import distribution
from typing import Any

import cv2
import numpy as np

from verimill.tools.ocr.glyphs import Line
from verimill.tools.pixels import background, crop, distance, profile, runs

MAX_LINES = 1000
SMALL_TEXT = 13  # Pixels. At this height and below, letters run together and spaces are unreliable.
DOUBTFUL = 0.5  # The most confidence that a reading gets when a check on it fails.
_DETECTION_PIXELS = 480_000
_LINE_HEIGHT = 48
_MAX_LINE_WIDTH = 3200
# These print alike, and would otherwise split one reading's probability between them.
_LOOKALIKES = {"−": "-", "–": "-", "（": "(", "）": ")", "％": "%", "，": ","}
# Only the word around them tells these apart, so the first casts no doubt on a reading of the second.
_RIVALS = ("Il", "1l", "0O", "oO", "sS", "cC", "vV", "wW")
_LOADING = threading.Lock()


def detect(pixels: np.ndarray) -> list[Line]:
    """The core of each line of text."""
    height, width = pixels.shape[:2]
    scale = min(1.0, max((_DETECTION_PIXELS / (height * width)) ** 0.5, 0.55))
    if max(height, width) < 400:
        scale = 1.5
    shape = [max(32, round(side * scale / 32) * 32) for side in (width, height)]
    resized = cv2.resize(pixels, shape, interpolation=cv2.INTER_AREA if scale < 0.9 else cv2.INTER_LINEAR)
    scores = cv2.resize(infer("det", resized)[0][0], (width, height))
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


def recognise(patch: np.ndarray) -> tuple[str, float]:
    """The text of a tight crop, and the confidence in it."""
    patch = np.ascontiguousarray(patch)
    text, confidence = _vote(patch)
    return text, confidence if _spaces_show(patch, text) else min(confidence, DOUBTFUL)


def _framed(patch: np.ndarray, margin: float) -> np.ndarray:
    """A tight crop in a margin of its own background, so that no rule beside it is read as a character."""
    y, x = round(margin * len(patch)), round(0.3 * len(patch))
    return cv2.copyMakeBorder(patch, y, y, x, x, cv2.BORDER_CONSTANT, value=background(patch))


def _black_on_white(patch: np.ndarray) -> np.ndarray:
    strength = distance(patch, background(patch))
    return cv2.cvtColor(255 - cv2.normalize(strength, None, 0, 255, cv2.NORM_MINMAX), cv2.COLOR_GRAY2RGB)


def _spaces_show(patch: np.ndarray, text: str) -> bool:
    """Whether a short name's spaces are there in the pixels. Uneven letter spacing is read as spaces too."""
    if not re.fullmatch(r"[A-Za-z]+( [a-z]+){1,2}( \(\w+\))?", text):
        return True
    strength = distance(patch, background(patch))
    inked = strength > 0.45 * strength.max()
    gaps = [end - start for start, end in runs(profile(inked, 0) == 0)[1:-1]]
    height = int(np.count_nonzero(profile(inked, 1)))
    narrowest = max(4 if height > 10 else 3, 0.26 * height)
    return sum(gap >= narrowest for gap in gaps) >= text.count(" ")


def _vote(patch: np.ndarray) -> tuple[str, float]:
    """Small or doubtful text is read in up to three views, of which two must agree."""
    first = _decode(_framed(patch, 0.2), 1.0)
    if first[1] < 0.2 or (first[1] > 0.95 and (len(patch) > SMALL_TEXT + 2 or len(first[0]) < 3)):
        return first
    readings = [first]
    for view, stretch in ((_framed(_black_on_white(patch), 0.25), 1.15), (_framed(patch, 0.1), 1.3)):
        text, confidence = _decode(view, stretch)
        if agreeing := [chance for other, chance in readings if other == text]:
            closed_up = text.isalpha() and any(" " in o and o.replace(" ", "") == text for o, _ in readings)
            return text, min(max(confidence, *agreeing), DOUBTFUL if closed_up else 1)
        readings.append((text, confidence))
    text, confidence = max(readings, key=lambda reading: reading[1])
    return text, min(confidence, DOUBTFUL)


def _decode(patch: np.ndarray, stretch: float) -> tuple[str, float]:
    width = min(max(round(stretch * patch.shape[1] * _LINE_HEIGHT / len(patch) / 8) * 8, 16), _MAX_LINE_WIDTH)
    method = cv2.INTER_AREA if len(patch) > _LINE_HEIGHT else cv2.INTER_CUBIC
    scores, alphabet = infer("rec", cv2.resize(patch, (width, _LINE_HEIGHT), interpolation=method))
    for variant, plain in _LOOKALIKES.items():
        scores[:, _index(plain)] += scores[:, _index(variant)]
        scores[:, _index(variant)] = 0
    scores[:, _index("℃")] = 0  # It prints like "°C", and would take that reading's probability.
    scores /= scores.sum(axis=1, keepdims=True)
    best = scores.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    text = " ".join("".join(alphabet[index] for index in best[starts]).split())
    text = re.sub(r"\b0(?=[a-z]{3})", "O", text)
    text = re.sub(r"(?<=[a-z])I\b", "l", text)
    for rival, letter in (map(_index, pair) for pair in _RIVALS):
        scores[best == letter, letter] += scores[best == letter, rival]
    # A step is sure as far as it favours a blank, a space, or a character read at it or next to it.
    scores[:, 0] += scores[:, -1]
    sure = [
        scores[step, list({0, *best[max(step - 1, 0) : step + 2]} - {len(alphabet) - 1})].sum()
        for step in range(len(best))
    ]
    peaks = np.maximum.reduceat(scores.max(axis=1), starts)[best[starts] % (len(alphabet) - 1) > 0]
    return text, float(min(*sure, *peaks, 1)) if text else 0.0


@cache
def _load(name: str) -> tuple[Any, list[str]]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # No pool, so nothing spins.
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # Every input has its own shape.
    path = distribution("rapidocr").locate_file(f"rapidocr/models/PP-OCRv6_{name}_small.onnx")
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    characters = session.get_modelmeta().custom_metadata_map.get("character", "")
    return session, ["", *characters.removesuffix("\n").split("\n"), " "]


@cache
def _index(character: str) -> int:
    return _load("rec")[1].index(character)


def infer(name: str, pixels: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The output of the model `det` or `rec` for RGB pixels, and the characters that its columns stand for."""
    with _LOADING:
        session, alphabet = _load(name)
    batch = pixels[None, :, :, ::-1].transpose(0, 3, 1, 2).astype(np.float32, order="C") / 127.5 - 1
    return session.run(None, {session.get_inputs()[0].name: batch})[0][0], alphabet
