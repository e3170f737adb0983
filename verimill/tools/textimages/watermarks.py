"""Watermarks: writing that was laid over an image, and is no part of it."""

import re
from collections.abc import Sequence

import cv2
import numpy as np
from rapidfuzz import fuzz

from verimill.tools.boxes import gap, grow, middle, overlap, size, union
from verimill.tools.pixels import crop
from verimill.tools.textimages.focus import focus
from verimill.tools.textimages.lines import TextLine, box_of, letters, slant, typical
from verimill.tools.textimages.reader import Strip
from verimill.tools.textimages.underlay import faint_lines

AGENCIES = (
    "shutterstock", "gettyimages", "getty", "istock", "istockphoto", "alamy", "dreamstime", "123rf",
    "adobestock", "depositphotos", "bigstock", "fotolia", "canstockphoto", "vectorstock", "freepik",
    "vecteezy", "pond5", "stocksy", "envato", "photodune", "pixta", "colourbox", "agefotostock",
    "superstock", "fotosearch", "storyblocks", "rawpixel", "pngtree", "lovepik", "photobucket",
    "stockphoto", "stockimage",
    "视觉中国", "千图网", "昵图网", "摄图网", "包图网", "图虫创意", "全景网", "汇图网", "我图网",
)  # fmt: skip
STAMPS = (
    "watermark", "sample", "preview", "proof", "draft", "specimen", "confidential", "copy", "donotcopy",
    "demo", "copyright", "copyrighted", "royaltyfree", "notforsale", "donotuse", "donotdistribute",
    "trialversion", "muster", "muestra", "entwurf",
    "水印", "样本", "样张", "草稿", "版权所有", "見本", "サンプル",
)  # fmt: skip
_TRIMMINGS = re.compile(r"www|com|stock|photos?|images?|vector|id|by|via|copyright|\d+")
_OWNER = re.compile(r"^\W*(©|\(c\)|@\w)|www\.|\.(com|net|org)\b|photograph(y|er)", re.I)
_SLANTED = 12  # Degrees from the rest of the text.
_FAINT = 0.72  # Of the contrast of the rest of the text.


def find_watermark(pixels: np.ndarray, lines: Sequence[TextLine]) -> str | None:
    """A sentence on the first watermark found, given the lines that OCR read."""
    lines = [line for line in lines if line["confidence"] > 0.5 and letters(line["text"])]
    page = _Page(pixels, lines)
    if found := page.judge(lines):
        return found
    for faint in faint_lines(pixels, lines):
        hidden = [line for line in faint if line["confidence"] > 0.5 and not page.has(line)]
        if found := page.judge(hidden):
            return found
    return None


class _Page:
    def __init__(self, pixels: np.ndarray, lines: Sequence[TextLine]) -> None:
        self._pixels, self._lines = pixels, lines
        self._height, self._width = pixels.shape[:2]

    def has(self, faint: TextLine) -> bool:
        """Whether this is only the ghost of a line that was read anyway."""
        text = letters(faint["text"])
        return any(
            overlap(box_of(line), box_of(faint))
            and slant(line["angle"], faint["angle"]) < _SLANTED
            and faint["height"] < 1.5 * line["height"]
            and fuzz.partial_ratio(text, letters(line["text"])) >= 80
            and len(letters(line["text"])) >= 0.9 * len(text)
            and (line["height"] < 0.08 * self._height or text in letters(line["text"]))
            for line in self._lines
        )

    def judge(self, suspects: Sequence[TextLine]) -> str | None:
        for line in suspects:
            if why := self._why(line, suspects):
                return f"“{line['text'][:60]}” {why}."
        return None

    def _why(self, line: TextLine, suspects: Sequence[TextLine]) -> str | None:
        text, hidden = letters(line["text"]), suspects is not self._lines
        pool = [*suspects, *self._lines] if hidden else suspects
        echoes = [other for other in pool if other is line or _echoes(text, line, other)]
        body = [other for other in self._lines if other not in echoes]
        slanted = slant(line["angle"], typical(body, (other["angle"] for other in body))) > _SLANTED
        large = line["height"] > 1.6 * typical(body, (other["height"] for other in body))
        tiled, corner = self._is_tiled(echoes), self._in_corner(line)
        doubtful = slanted or tiled or line["confidence"] < 0.98 or (hidden and (large or corner))
        agency = _names_agency(text, doubtful=doubtful, slack=8 if hidden and (slanted or large) else 0)
        stamp, owner = _is_stamp(text), _OWNER.search(line["text"]) and len(text) <= 30
        if not (agency or stamp or tiled or slanted or (owner and (corner or large))):
            return None
        faint, page = hidden or self._is_faint(line, body), self._is_page(body)
        crossing = sum(_crosses(echo, other) for echo in echoes for other in body)
        if agency and (
            slanted
            or tiled
            or crossing
            or (faint and (large or corner))
            or not self._belongs(line, body, large)
        ):
            return "is a stock agency's mark"
        if (stamp or owner) and (slanted or large) and (crossing or (slanted and (faint or page))):
            return "is stamped across it"
        if stamp and faint and (tiled or corner or large):
            return "is stamped on it"
        if tiled and len(text) >= 4 and (slanted or (faint and crossing >= 2)):
            return "is repeated across it"
        if (
            slanted
            and page
            and len(text) >= 3
            and line["confidence"] > 0.9
            and (crossing >= 2 or (faint and large))
        ):
            return "is written across it"
        if owner and corner and faint and line["confidence"] > 0.9 and self._on_picture(line):
            return "is written faintly in a corner"
        return None

    def _is_tiled(self, echoes: Sequence[TextLine]) -> bool:
        spread = union(map(box_of, echoes))
        wide = min(size(spread, 0) / self._width, size(spread, 1) / self._height) > 0.35
        return wide and len(_apart(echoes)) >= 3

    @staticmethod
    def _is_page(body: Sequence[TextLine]) -> bool:
        """Whether the text is set in level lines. In a photograph, writing runs at any angle."""
        level = sum(slant(line["angle"], 0) < 4 for line in body)
        return level >= max(5, 0.7 * len(body))

    def _in_corner(self, line: TextLine) -> bool:
        left, top, right, bottom = line["box"]
        near_side = min(left, self._width - right) < 0.08 * self._width
        return near_side and min(top, self._height - bottom) < 0.07 * self._height

    def _belongs(self, line: TextLine, body: Sequence[TextLine], large: bool) -> bool:
        """Whether a name is set as part of the page: a heading, or an item of a list or table."""
        box, height = box_of(line), line["height"]
        if box[3] > 0.93 * self._height or (self._in_corner(line) and box[0] > self._width / 2):
            return False
        if large and sum(other["box"][3] < box[1] for other in body) > 3:  # A heading is near the top.
            return False
        return not self._on_picture(line) and any(
            gap(box, other, 1) < 4 * height
            and min(abs(box[0] - other[0]) / 2, abs(middle(box, 0) - middle(other, 0))) < height
            for other in map(box_of, body)
        )

    def _is_faint(self, line: TextLine, body: Sequence[TextLine]) -> bool:
        some = body[:: len(body) // 12 + 1]
        usual = typical(some, map(self._contrast, some)) if some else 200
        return self._contrast(line) < _FAINT * usual

    def _contrast(self, line: TextLine) -> float:
        patch = crop(self._pixels, box_of(line))
        if not patch.size:
            return 0
        stroke = min(round(line["height"] / 30) * 2 + 1, 7)  # Thinner print that crosses it is left out.
        return focus(cv2.medianBlur(patch, stroke) if line["height"] > 45 else patch, 1).contrast

    def _on_picture(self, line: TextLine) -> bool:
        """Whether what surrounds a line is not of one colour."""
        patch = crop(self._pixels, grow(box_of(line), 2, 2)).astype(int)
        rim = np.concatenate([patch[0], patch[-1]])
        return bool(np.median(np.abs(rim - np.median(rim, axis=0)).max(axis=1)) > 5)


def _echoes(text: str, line: TextLine, other: TextLine) -> bool:
    """Whether another line says the same in the same direction. Of a slanted mark, a fragment will do."""
    if len(text) < 4 or slant(line["angle"], other["angle"]) > 8 or len(again := letters(other["text"])) < 4:
        return False
    similar = fuzz.partial_ratio if slant(line["angle"], 0) > _SLANTED else fuzz.ratio
    return similar(text, again, score_cutoff=75) > 0


def _apart(lines: Sequence[TextLine]) -> list[TextLine]:
    """One line for each place, since two views may both have read it."""
    return [a for at, a in enumerate(lines) if not any(overlap(box_of(a), box_of(b)) for b in lines[:at])]


def _crosses(mark: TextLine, other: TextLine) -> bool:
    """Whether the middle strokes of two lines meet. Slanted labels side by side have boxes that overlap."""
    return overlap(box_of(mark), box_of(other)) and bool(
        cv2.rotatedRectangleIntersection(_core(mark), _core(other))[0]
    )


def _core(line: TextLine) -> tuple[tuple[float, float], tuple[float, float], float]:
    strip = Strip.of(line)
    return strip.centre, (max(strip.length - 0.8 * strip.thickness, 1), 0.35 * strip.thickness), -strip.angle


def _names_agency(text: str, *, doubtful: bool, slack: int) -> bool:
    """Whether a line holds an agency's name and no more than `slack` stray letters. A doubtful one may be misread."""
    for name in AGENCIES:
        long = len(name) >= 8
        least = (75 if len(name) > 10 else 82) if long and doubtful else 100
        found = fuzz.partial_ratio_alignment(name, text, score_cutoff=least)
        if found and fuzz.ratio(name, text[found.dest_start : found.dest_end]) >= least:
            rest = (text[: found.dest_start] + text[found.dest_end :]).replace(name, "")
            if len(_TRIMMINGS.sub("", rest)) <= slack + long:
                return True
    return False


def _is_stamp(text: str) -> bool:
    return any(fuzz.ratio(text, stamp, score_cutoff=100 if len(stamp) < 6 else 82) for stamp in STAMPS)
