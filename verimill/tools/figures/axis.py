"""A value axis: the straight line from pixels to values that its tick labels define."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, pairwise

import numpy as np

from verimill.tools import pixels
from verimill.tools.boxes import gap, middle, size, union
from verimill.tools.figures.page import Page
from verimill.tools.figures.text import Number, parse_number
from verimill.tools.ocr import Word
from verimill.tools.pictures import Box

_MAX_TICKS = 40
_EXACT_PIXELS = 1.5
_MAX_COINCIDENCE = 0.002
_MAX_WHOLE_COINCIDENCE = 0.02  # Higher, because most such charts do show whole numbers.
_SCALE_NOTE = re.compile(r"(?:1e|[×x] ?10\^?)(-?\d{1,2})")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")


@dataclass(frozen=True)
class Axis:
    words: tuple[Word, ...]
    slope: float
    """Value per pixel."""
    origin: float
    """The pixel where the value is zero."""
    step: Decimal
    """Between neighbouring ticks."""
    first: Decimal
    unit: str
    trusted: bool
    """Its scale is certain enough to read values from it alone."""

    def value(self, place: float) -> float:
        return (place - self.origin) * self.slope

    def exact(self, places: Sequence[float]) -> list[Decimal] | None:
        """The values at these pixels, if all lie on ticks, simple subdivisions or whole numbers, and not by chance."""
        for parts in (1, 2, 4, 5):
            unit = self.step / parts
            spacing = float(unit) / abs(self.slope)
            if unit.normalize().as_tuple().digits not in ((1,), (2,), (5,), (2, 5)):
                continue
            counts = np.array([self.value(place) - float(self.first) for place in places]) / float(unit)
            on_marks = np.abs(counts - counts.round()).max() * spacing <= _EXACT_PIXELS
            chance = (2 * _EXACT_PIXELS / spacing) ** len(set(counts.round()))
            if self.trusted and on_marks and spacing >= 12 and chance <= _MAX_COINCIDENCE:
                return [Decimal(f"{(self.first + round(n) * unit).normalize():f}") for n in counts]
        return self._whole_numbers(places)

    def _whole_numbers(self, places: Sequence[float]) -> list[Decimal] | None:
        """Whole numbers lie closer together than marks do, so the bars must all miss them by the same."""
        spacing, values = 1 / abs(self.slope), np.array([self.value(place) for place in places])
        misses, count = (values - values.round()) * spacing, len(set(values.round()))
        spread = max(float(np.ptp(misses)), 1)
        chance = count * (spread / spacing) ** (count - 1) * min(1, 2 * _EXACT_PIXELS / spacing)
        close = np.abs(misses).max() <= min(_EXACT_PIXELS, spacing / 3)
        if self.trusted and self.step > 1 and spacing >= 3 and close and chance <= _MAX_WHOLE_COINCIDENCE:
            return [Decimal(round(value)) for value in values]
        return None


def find_axes(page: Page, words: Sequence[Word], bars: Box, along: int, base: float) -> list[Axis]:
    """The axes that run along `along` on either side of the bars, which start at the pixel `base`."""
    across = 1 - along
    numbers = {word: n for word in words if (n := parse_number(re.sub("[Oo]", "0", word.text).rstrip("-— ")))}
    before = [word for word in numbers if word.box[across + 2] <= bars[across] + 1]
    after = [word for word in numbers if word.box[across] >= bars[across + 2] - 1]
    found = []
    for side in (before, after):
        ticks = _ticks({word: numbers[word].expanded() for word in side}, along, page.text_height)
        if len(ticks) >= 3:
            found.append(_calibrate(page, ticks, bars, along, base))
    return found


def _ticks(numbers: dict[Word, Number], along: int, text_height: float) -> dict[Word, Number]:
    """The longest line of numbers that is linear in position, if it holds nearly all of that line."""
    best: list[Word] = []
    for anchor in list(numbers)[:_MAX_TICKS]:
        line = [word for word in numbers if gap(word.box, anchor.box, 1 - along) < 0][:_MAX_TICKS]
        places = np.array([middle(word.box, along) for word in line])
        values = np.array([float(numbers[word].value) for word in line])
        for a, b in combinations(range(min(len(line), 6)), 2):
            if values[a] == values[b] or abs(places[a] - places[b]) < text_height:
                continue
            expected = places[a] + (values - values[a]) * (places[b] - places[a]) / (values[b] - values[a])
            fits = np.abs(expected - places) <= max(3, 0.4 * text_height)
            if fits.sum() > max(len(best), 0.7 * len(line)):
                best = [word for word, fit in zip(line, fits, strict=True) if fit]
    return {word: numbers[word] for word in sorted(best, key=lambda word: numbers[word].value)}


def _calibrate(page: Page, ticks: dict[Word, Number], bars: Box, along: int, base: float) -> Axis:
    words = list(ticks)
    exponent, notes, certain = _multiplier(page, words, bars, along)
    values = [number.value.scaleb(exponent) for number in ticks.values()]
    floats = np.array(values, float)
    centres = np.array([middle(word.box, along) for word in words])
    drawn = _tick_marks(page, words, bars, along)
    marked = ~np.isnan(drawn)
    if marked.sum() >= max(3, 0.6 * len(words)) and _misfit(floats[marked], drawn[marked]) <= 0.9:
        per_value, origin = np.polyfit(floats[marked], drawn[marked], 1)
    else:  # Labels sit a little off their ticks, all alike; the bars' base shows by how much.
        per_value, origin = np.polyfit(floats, centres, 1)
        offset = min((base - origin - per_value * value for value in floats), key=abs)
        anchored = abs(offset) <= 0.4 * page.text_height
        origin += offset * anchored
        certain = certain and anchored and _misfit(floats, centres) <= 1.2
    steps = [high - low for low, high in pairwise(values) if high > low]
    units = {number.unit for number in ticks.values() if number.value}
    powers = all(100 <= value < 110 for value in values)  # 10¹, 10², 10³ are read as 101, 102, 103.
    trusted = certain and len(units) == 1 and not powers and all(step % min(steps) == 0 for step in steps)
    return Axis((*words, *notes), 1 / per_value, origin, min(steps), values[0], min(units), trusted)


def _misfit(values: np.ndarray, places: np.ndarray) -> float:
    return float(np.abs(np.polyval(np.polyfit(values, places, 1), values) - places).max())


def _multiplier(page: Page, ticks: list[Word], bars: Box, along: int) -> tuple[int, list[Word], bool]:
    """The power of ten printed at the end of an axis, its word, and whether it is certain."""
    plain = {word: word.text.translate(_SUPERSCRIPTS) for word in page.words if word not in ticks}
    notes = [word for word, text in plain.items() if re.search(r"(?:^|\+)[1l]e-?\d|^[×x] ?10", text)]
    if not notes:
        last, reach = ticks[-1].box, round(4 * page.text_height)
        above = (last[2], 0, last[2] + reach, min(last[1], bars[1]))
        below = (max(last[0], bars[2]) - reach, last[3], page.image.shape[1], last[3] + reach // 2)
        small = [b for b in page.unread(above if along else below) if size(b, 1) < 1.5 * page.text_height]
        return 0, [], not small
    match = _SCALE_NOTE.fullmatch(plain[notes[0]])
    return (int(match[1]), notes, len(notes) == 1) if match else (0, notes, False)


def _tick_marks(page: Page, ticks: list[Word], bars: Box, along: int) -> np.ndarray:
    """The pixel of the tick mark or grid line beside each label; NaN where there is none."""
    across = 1 - along
    image = page.image if along else page.image.transpose(1, 0, 2)
    labels = union(word.box for word in ticks)
    outward = 1 if labels[across] < bars[across] else -1
    edge = int(np.median([word.box[across + 2 * (outward > 0)] for word in ticks]))
    columns = (edge + outward * np.arange(-2, round(2.5 * page.text_height))).clip(0, image.shape[1] - 1)
    reach = max(4, round(0.5 * page.text_height))
    places = np.full(len(ticks), np.nan)
    for index, word in enumerate(ticks):
        top = max(round(middle(word.box, along)) - reach, 0)
        window = image[top : top + 2 * reach + 1, columns[4:]].astype(float)
        ink = np.abs(window - np.median(window, axis=0)).max(axis=2)
        centres = []
        for column in ink.T:
            found = pixels.runs(column > max(8, 0.3 * column.max()))
            if len(found) == 1 and found[0][0] > 0 and found[0][1] < len(column):
                rows = np.arange(*found[0])
                centres.append(top + np.average(rows, weights=column[rows]) + 0.5)
        if len(centres) >= 2:
            places[index] = np.median(centres[:5])
    return places
