"""Reads whole lines of text at the least cost. `tools.ocr` reads a chart's short labels with more care."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from verimill.tools.boxes import middle, size
from verimill.tools.ocr.models import MAX_LINES, infer
from verimill.tools.pixels import resized
from verimill.tools.textimages.lines import TextLine, box_of

DETECTION_PIXELS = 330_000
_MAX_DETECTION_PIXELS = 2_500_000
_MIN_THICKNESS = 12  # Thinner lines, in the detector's pixels, run together or go unseen.
_UNCLIP = 1.6  # The detector marks a shrunken core of each line.
_LINE_HEIGHT = 48
_MAX_WIDTH = 3200
_SQUEEZE = 0.85  # The reader's cost is its input's width, and narrower letters read as well.
_SURE = 0.9


@dataclass(frozen=True)
class Strip:
    """A rectangle around a line of text."""

    centre: tuple[float, float]
    length: float
    thickness: float
    angle: float
    """Degrees anticlockwise."""

    @classmethod
    def of(cls, line: TextLine) -> Strip:
        box, turn = box_of(line), np.radians(line["angle"])
        along, across = sorted((abs(np.cos(turn)), abs(np.sin(turn))), reverse=True)
        length = (size(box, int(abs(np.sin(turn)) > 0.707)) - line["height"] * across) / along
        return cls((middle(box, 0), middle(box, 1)), max(float(length), 1), line["height"], line["angle"])

    def turned(self, degrees: float) -> Strip:
        return Strip(self.centre, self.length, self.thickness, (self.angle + degrees + 180) % 360 - 180)

    def corners(self) -> np.ndarray:
        return cv2.boxPoints((self.centre, (self.length, self.thickness), -self.angle))

    def cut(self, pixels: np.ndarray) -> np.ndarray:
        """Its pixels, level."""
        shape = max(round(self.length), 1), max(round(self.thickness), 1)
        turn = cv2.getRotationMatrix2D(self.centre, -self.angle, 1)
        turn[:, 2] += (np.array(shape) - 1) / 2 - self.centre
        if not self.angle:
            turn = turn.round()  # Whole pixels need no resampling, which would blur small print.
        return cv2.warpAffine(pixels, turn, shape, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def read_lines(pixels: np.ndarray) -> list[TextLine]:
    """Every line in the RGB pixels, however doubtful."""
    strips = find_strips(pixels, DETECTION_PIXELS)
    if strips:
        area = pixels.shape[0] * pixels.shape[1]
        wanted = area * min(1, _MIN_THICKNESS / np.quantile([s.thickness for s in strips], 0.3)) ** 2
        if wanted > DETECTION_PIXELS:
            strips = find_strips(pixels, min(1.7 * wanted, _MAX_DETECTION_PIXELS))
    return [read_strip(pixels, strip) for strip in strips]


def find_strips(pixels: np.ndarray, budget: float) -> list[Strip]:
    """Where the text is, by a look at no more than about `budget` pixels."""
    sides = np.array(pixels.shape[1::-1])
    shape = np.maximum(np.rint(sides * min(1, (budget / sides.prod()) ** 0.5) / 32), 1) * 32
    scores = infer("det", resized(pixels, *shape))[0][0]
    mask = cv2.dilate((scores > 0.3).view(np.uint8), np.ones((2, 2), np.uint8))
    strips = []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0][:MAX_LINES]:
        x, y, width, height = cv2.boundingRect(contour)
        if min(width, height) >= 3 and scores[y : y + height, x : x + width].max() > 0.6:
            strips.append(_strip((contour * sides / shape - 0.5).astype(np.float32)))
    return strips


def _strip(outline: np.ndarray) -> Strip:
    centre, (length, thickness), angle = cv2.minAreaRect(outline)
    angle = (45 - angle) % 180 - 45
    if angle > 45:
        length, thickness, angle = thickness, length, angle - 90
    margin = _UNCLIP * length * thickness / (length + thickness)
    if thickness + margin > 1.5 * (length + margin):  # Read from the top down first, as Chinese is.
        length, thickness, angle = thickness, length, angle - 90
    return Strip(centre, length + margin, thickness + margin, angle)


def read_strip(pixels: np.ndarray, strip: Strip, *, thorough: bool = True) -> TextLine:
    text, confidence = _recognise(strip.cut(pixels), _SQUEEZE)
    if abs(strip.angle) > 45 and confidence < 0.98:
        other = _recognise(strip.turned(180).cut(pixels), _SQUEEZE)
        if other[1] > confidence:
            (text, confidence), strip = other, strip.turned(180)
    if thorough and 0.6 < confidence < _SURE:
        text, confidence = max((text, confidence), _recognise(strip.cut(pixels), 1), key=lambda read: read[1])
    return line_at(strip.corners(), pixels, text, confidence, strip.thickness, strip.angle)


def reads_alike(pixels: np.ndarray, line: TextLine) -> bool:
    """Whether a second reading, framed and stretched otherwise, gives the same characters."""
    strip = Strip.of(line)
    again = _recognise(replace(strip, thickness=0.88 * strip.thickness).cut(pixels), 1.05)[0]
    return again.replace(" ", "") == line["text"].replace(" ", "")


def line_at(
    corners: np.ndarray, pixels: np.ndarray, text: str, confidence: float, height: float, angle: float
) -> TextLine:
    inside = np.clip(corners, 0, pixels.shape[1::-1])
    box = [round(float(side)) for side in (*inside.min(axis=0), *inside.max(axis=0))]
    return TextLine(
        text=text, box=box, confidence=round(confidence, 3), height=round(height, 1), angle=round(angle, 1)
    )


def _recognise(patch: np.ndarray, squeeze: float) -> tuple[str, float]:
    natural = patch.shape[1] * _LINE_HEIGHT / len(patch)
    width = int(np.clip(round(max(squeeze * natural, min(natural, 96)) / 8) * 8, 16, _MAX_WIDTH))
    method = cv2.INTER_AREA if len(patch) > 1.5 * _LINE_HEIGHT else cv2.INTER_LINEAR
    scores, alphabet = infer("rec", cv2.resize(patch, (width, _LINE_HEIGHT), interpolation=method))
    best = scores.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    peaks = np.maximum.reduceat(scores[np.arange(len(best)), best], starts)
    printed = best[starts] % (len(alphabet) - 1) > 0  # Neither a blank nor a space.
    text = " ".join("".join(alphabet[index] for index in best[starts]).split())
    return text, float(peaks[printed].mean()) if printed.any() else 0.0
