"""The Verifier's checks of pixels and text. Each raises `Rejection`, and none needs a language model."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from verimill.errors import Rejection
from verimill.nodes.bench import Bench
from verimill.nodes.placement import Place, runs_on
from verimill.nodes.step import rejected
from verimill.settings import Settings
from verimill.settings.checks import CheckSettings
from verimill.tools.boxes import scaled
from verimill.tools.computing import in_thread
from verimill.tools.duplicates.copies import Specimen, compare_pixels, compare_text, hash_of
from verimill.tools.pictures import Picture
from verimill.tools.pixels import crop
from verimill.tools.textimages import personal
from verimill.tools.textimages.focus import focus, shrunk, view_scale
from verimill.tools.textimages.language import LATIN, UNKNOWN, language_of
from verimill.tools.textimages.lines import CJK, TextLine, box_of, letters, text_of, typical, weight, words
from verimill.tools.textimages.paddle import read_with_paddle
from verimill.tools.textimages.reader import read_lines
from verimill.tools.textimages.watermarks import find_watermark

Findings = dict[str, Any]
"""Fields for the row. With `reason` and `detail` if a check failed."""

_BLANK = 8
_GLANCE_SLACK = 1.2  # Before OCR has shown where the text is, only plain blur is rejected.
_SAMPLED_LINES = 24


@runs_on(Place.FREE_WORKER)
async def glance(bench: Bench, image: str) -> Findings:
    """Size, contrast and blur, and the hash that finds copies."""
    picture = await bench.eyes.open(image)
    return await in_thread(_glance, picture, bench.settings.checks)


@runs_on(Place.FREE_WORKER)
async def read(bench: Bench, image: str, asked: str | None) -> Findings:
    """OCR, and every check of the text."""
    picture = await bench.eyes.open(image)
    return await in_thread(_read, picture, asked, bench.settings)


@runs_on(Place.FREE_WORKER)
async def compare(bench: Bench, images: list[str], lines: list[list[TextLine]] | None) -> int | None:
    """Which of two images is the better copy (1, 0 or -1), if they are copies: by text, or by pixels alone."""
    pictures = await bench.pictures(images)
    if lines is None:
        return await in_thread(compare_pixels, *map(Specimen, pictures))
    return await in_thread(compare_text, *map(Specimen, pictures, lines, strict=True))


def _glance(picture: Picture, checks: CheckSettings) -> Findings:
    short, long = sorted(picture.size)
    shape = "It is {}×{} pixels".format(*picture.size)
    if short < checks.min_side:
        raise Rejection("too_small", f"{shape}; checks.min_side is {checks.min_side}.")
    if long > checks.max_aspect * short:
        raise Rejection("bad_aspect", f"{shape}; checks.max_aspect is {checks.max_aspect:g}.")
    pixels = np.asarray(picture.image)
    view = shrunk(pixels, view_scale(pixels))
    found = focus(view, 0.1)
    findings: Findings = {
        "scores": {"image": _image_score(found.blur, found.contrast)},
        "evidence": {
            "size": list(picture.size),
            "blur": round(found.blur, 2),
            "contrast": round(found.contrast),
        },
    }
    try:
        if found.contrast < _BLANK:
            raise Rejection("no_text", "It is blank.")
        _check_focus(found.blur / _GLANCE_SLACK, found.contrast, checks, "Its edges")
    except Rejection as rejection:
        return findings | rejected(rejection)
    findings["evidence"]["hash"] = hash_of(view)
    return findings


def _image_score(blur: float, contrast: float) -> float:
    return round(min(1, 2 / max(blur, 1)) * min(1, contrast / 160), 3)


def _check_focus(blur: float, contrast: float, checks: CheckSettings, what: str) -> None:
    if blur > checks.max_blur and contrast > checks.min_contrast / 2:
        raise Rejection("blurry", f"{what} are softer than checks.max_blur, {checks.max_blur:g} pixels.")
    if contrast < checks.min_contrast:
        limit = f"checks.min_contrast is {checks.min_contrast:g}"
        raise Rejection("low_contrast", f"{what} span {contrast:.0f} levels of 255; {limit}.")


def _read(picture: Picture, asked: str | None, settings: Settings) -> Findings:
    pixels, checks = np.asarray(picture.image), settings.checks
    paddle = checks.ocr == "paddleocr" if checks.ocr else settings.preset == "gpu"
    lines = read_with_paddle(pixels, checks.paddle) if paddle else read_lines(pixels)
    return judge_text(pixels, lines, asked, checks)


def judge_text(
    pixels: np.ndarray, found: list[TextLine], asked: str | None, checks: CheckSettings
) -> Findings:
    lines = [line for line in found if line["text"] and line["confidence"] >= checks.min_confidence]
    if (
        not any(re.search(f"[{CJK}].|.[{CJK}]", line["text"]) for line in lines)
        and sum(map(weight, lines)) > 12
    ):
        lines = [
            line for line in lines if not re.fullmatch(f"[{CJK}]", line["text"])
        ]  # Arrows, icons and logos.
    text, all_text = text_of(lines), text_of(line for line in found if line["text"])
    flags, legible = personal.flags(all_text), _legible_share(found, lines)
    confidence = sum(line["confidence"] * weight(line) for line in lines) / max(sum(map(weight, lines)), 1)
    evidence: dict[str, Any] = {"lines": lines, "legible": round(legible, 3)}
    findings: Findings = {"text": text, "flags": flags, "scores": {"ocr": round(confidence * legible, 3)}}
    try:
        _check_legibility(pixels, found, lines, checks, evidence)
        _check_layout(pixels, lines, checks, evidence)
        if checks.watermarks == "reject" and (mark := find_watermark(pixels, found)):
            raise Rejection("watermark", mark)
        findings["language"] = language_of(text)
        _check_language(findings["language"], checks.languages)
        if "card_number" in flags:
            raise Rejection(
                "card_number", "A number in it has a card issuer's prefix and a valid check digit."
            )
        if asked is not None:
            _check_read_back(text, asked, checks, evidence)
    except Rejection as rejection:
        findings |= rejected(rejection)
    if "card_number" in flags:  # Whichever check rejected it, the row must not repeat the number.
        findings["text"] = personal.without_digits(text)
        evidence["lines"] = [line | {"text": personal.without_digits(line["text"])} for line in lines]
    return findings | {"evidence": evidence}


def _legible_share(found: Sequence[TextLine], lines: Sequence[TextLine]) -> float:
    """By area, since what cannot be read has no count of letters. Marks of one character are no text."""

    def area(line: TextLine) -> float:
        left, top, right, bottom = line["box"]
        length = max(right - left, bottom - top)
        return length * line["height"] if weight(line) > 1 or length > 2.5 * line["height"] else 0

    return sum(map(area, lines)) / max(sum(map(area, found)), 1)


def _check_legibility(
    pixels: np.ndarray,
    found: list[TextLine],
    lines: list[TextLine],
    checks: CheckSettings,
    evidence: dict[str, Any],
) -> None:
    count = sum(weight(line) for line in lines if weight(line) > 1)
    if count < checks.min_letters and sum(map(weight, found)) < 3 * checks.min_letters:
        raise Rejection("no_text", f"OCR read {count} letters; checks.min_letters is {checks.min_letters}.")
    if count < checks.min_letters or evidence["legible"] < checks.min_legible:
        limit = f"checks.min_legible is {checks.min_legible:g}"
        raise Rejection("illegible", f"{evidence['legible']:.0%} of its text is legible; {limit}.")
    evidence["text_height"] = height = typical(lines, (line["height"] for line in lines))
    if height < checks.min_text_height:
        limit = f"checks.min_text_height is {checks.min_text_height:g}"
        raise Rejection("small_text", f"Its lines are {height:.0f} pixels high; {limit}.")
    scale = view_scale(pixels)
    some = sorted(lines, key=weight, reverse=True)[:_SAMPLED_LINES]
    measured = [focus(shrunk(crop(pixels, box_of(line)), scale), 0.5) for line in some]
    blur, contrast = typical(some, (f.blur for f in measured)), typical(some, (f.contrast for f in measured))
    evidence |= {"text_blur": round(blur, 2), "text_contrast": round(contrast)}
    _check_focus(blur, contrast, checks, "Its letters")


def _check_layout(
    pixels: np.ndarray, lines: list[TextLine], checks: CheckSettings, evidence: dict[str, Any]
) -> None:
    height, width = pixels.shape[:2]
    covered = np.zeros((200, round(200 * width / height) + 1), bool)
    for line in lines:
        crop(covered, scaled(box_of(line), 200 / height))[:] = True
    evidence["coverage"] = coverage = round(float(covered.mean()), 4)
    if coverage < checks.min_coverage:
        raise Rejection(
            "bad_layout", f"Text covers {coverage:.2%} of it; checks.min_coverage is {checks.min_coverage:g}."
        )
    if (
        typical(lines, (_is_cut(pixels, line) for line in lines))
        and sum(_is_cut(pixels, line) for line in lines) > 2
    ):
        raise Rejection("bad_layout", "Most of its lines are cut off by the edge of the image.")
    if typical(lines, (abs(line["angle"]) * letters(line["text"]).isascii() for line in lines)) > 60:
        raise Rejection("bad_layout", "Most of its text is sideways or upside down. Turn the image upright.")


def _is_cut(pixels: np.ndarray, line: TextLine) -> bool:
    """Whether its ink reaches the left or right edge."""
    left, _, right, _ = line["box"]
    edges = [column for column, near in ((0, left <= 0), (-1, right >= pixels.shape[1] - 1)) if near]
    if not edges:
        return False
    patch = crop(pixels, box_of(line))
    return any(
        np.ptp(patch[:, column], axis=0).max() > 0.5 * np.ptp(patch, axis=(0, 1)).max() for column in edges
    )


def _check_language(language: str, wanted: Sequence[str]) -> None:
    """A word or two in Latin letters may be of any language that uses them."""
    if wanted and language not in wanted and not (language == UNKNOWN and set(wanted) & set(LATIN)):
        raise Rejection(
            "unwanted_language", f"Its text is in `{language}`; checks.languages has {', '.join(wanted)}."
        )


def _check_read_back(text: str, asked: str, checks: CheckSettings, evidence: dict[str, Any]) -> None:
    got, wanted = Counter(words(text)), Counter(words(asked))
    evidence["read_back"] = f1 = round(2 * (got & wanted).total() / max(got.total() + wanted.total(), 1), 3)
    if f1 < checks.min_read_back:
        missing, extra = (" ".join(list(rest)[:8]) or "nothing" for rest in (wanted - got, got - wanted))
        raise Rejection("wrong_text", f"Word F1 is {f1:.2f}. Not read: {missing}. Not asked for: {extra}.")
