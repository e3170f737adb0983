"""The Verifier's last stage: the topic, and a caption in which every statement was measured or checked."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from verimill.errors import Rejection
from verimill.nodes.bench import Bench
from verimill.nodes.curate.screening import Findings
from verimill.nodes.curate.sorting import sort
from verimill.reading.topics import Topic
from verimill.tools.boxes import middle
from verimill.tools.computing import in_thread
from verimill.tools.pictures import Picture
from verimill.tools.textimages import personal
from verimill.tools.textimages.colours import colours_of
from verimill.tools.textimages.lines import TextLine, box_of, letters, rows, text_of, typical
from verimill.tools.textimages.reader import reads_alike

MIN_CONFIDENCE = 0.97  # Below this, many lines have a wrong letter.
MAX_QUOTED = 240  # Bytes, which keeps a caption within what text encoders take.
MIN_SUPPORT = 0.9
LOOK = (
    "In one sentence of at most 25 words, say how this image looks: its objects, setting, pictures and style. "
    "Say only what is plainly visible. Do not quote, name or summarise anything that is written in it."
)
HOLDS = "Statement: {}\nIs every part of the statement plainly true of this image? Answer yes or no."
_PRICE, _WHOLE_PRICE = re.compile(r"[$€£] ?\d+[.,]\d\d\b"), re.compile(r"[$€£] ?\d{3,}(?![\d.,])")
_UNQUOTABLE = re.compile(r'["“”<>]')  # A quote would end early; a tag may be a trainer's placeholder.


async def describe(
    bench: Bench,
    image: str,
    lines: list[TextLine],
    topics: list[dict[str, Any]],
    wanted: dict[str, Any],
    made: bool,
) -> Findings:
    """`made` says that the image was generated for the cell `wanted`."""
    picture = await bench.eyes.open(image)
    place = await sort(
        bench, picture, text_of(lines), [Topic(**topic) for topic in topics], wanted, made=made
    )
    findings: Findings = {
        "scores": {"semantic": round(place.chance, 3)},
        "evidence": {"sorting": place.evidence},
    }
    if place.chance < (least := bench.settings.checks.min_topic):
        detail = (
            f"It fits none of the topics: its score is {place.chance:.2f}; checks.min_topic is {least:g}."
        )
        return findings | {"reason": "off_topic", "detail": detail}
    if made and place.topic != wanted.get("topic", place.topic):  # One of the two labels would be wrong.
        detail = f"It was made for {wanted['topic']}, but looks like {place.topic}."
        return findings | {"reason": "off_topic", "detail": detail}
    look = await _look(bench, picture)
    findings["evidence"] |= {"look": look} if look else {}
    caption = await in_thread(write_caption, picture, lines, place.kind, look["text"] if look else "")
    return findings | {"topic": place.topic, "subtopic": place.subtopic, "caption": caption}


async def _look(bench: Bench, picture: Picture) -> dict[str, Any] | None:
    """A sentence on what is not text, if a capable model writes one that the judge confirms."""
    captioner = await bench.hub.model("captioner")
    if captioner.small:
        return None
    try:
        call, reply = await captioner.once(LOOK, [picture], max_tokens=80)
        sentence = " ".join(reply.text.split())
        # Digits, quotation marks and capitals inside a sentence would be text that OCR has not verified.
        if reply.truncated or not re.fullmatch(r"[A-Z][a-z,;-]*(?: [a-z,;-]+(?:'s)?){3,40}\.", sentence):
            return None
        judged = await (await bench.hub.model("judge")).choose(
            HOLDS.format(sentence), ("Yes", "No"), [picture]
        )
    except Rejection:
        return None
    support = round(judged.value[0], 3)
    return (
        {"text": sentence, "support": support, "calls": [call, judged.call]}
        if support >= MIN_SUPPORT
        else None
    )


def write_caption(picture: Picture, lines: Sequence[TextLine], kind: str, look: str) -> str:
    """`kind` is what the image is, with its article."""
    pixels = np.asarray(picture.image)
    rest = [line for row in rows(lines) for line in row]
    sentences, subject = [], "The text"
    decimals = any(_PRICE.search(line["text"]) for line in lines)

    def is_sure(line: TextLine) -> bool:
        # However often it is read, "$7.30" can lose the point that is tucked under its 7.
        pointless = decimals and _WHOLE_PRICE.search(line["text"])
        return _is_quotable(line) and not pointless and reads_alike(pixels, line)

    heading = _heading(rest, picture)
    if heading and is_sure(heading):
        colours = colours_of(pixels, [heading])
        sentences.append(f'{_position(heading, picture)}, large text{colours} reads "{heading["text"]}".')
        rest, subject = [line for line in rest if line is not heading], "Other text"
    if quoted := _within_limit(filter(is_sure, rest)):
        verb = "reads" if len(quoted) == len(rest) else "includes"
        quotes = ", ".join(f'"{line["text"]}"' for line in quoted)
        sentences.append(f"{subject}{colours_of(pixels, quoted)} {verb} {quotes}.")
    opening = f"{kind[0].upper()}{kind[1:].rstrip('.')}{'' if sentences else ' with text'}."
    return " ".join(filter(None, [opening, look, *sentences]))


def _heading(lines: Sequence[TextLine], picture: Picture) -> TextLine | None:
    """The one line that is clearly the largest, if it is words and not far down a page."""
    largest, *others = sorted(lines, key=lambda line: -line["height"])
    if not others or largest["height"] < 1.15 * others[0]["height"] or len(largest["text"]) > MAX_QUOTED / 3:
        return None
    high = len(others) < 8 or middle(box_of(largest), 1) < picture.size[1] / 3
    large = largest["height"] > 1.3 * typical(others, (line["height"] for line in others))
    return largest if high and large and any(map(str.isalpha, largest["text"])) else None


def _is_quotable(line: TextLine) -> bool:
    text = line["text"]
    private = personal.flags(text) or "@" in text or re.search(r"\d[\d ()-]{6,}\d{3}", text)
    return (
        line["confidence"] >= MIN_CONFIDENCE
        and len(letters(text)) > 1
        and not (_UNQUOTABLE.search(text) or private)
    )


def _within_limit(lines: Iterable[TextLine]) -> list[TextLine]:
    """The first lines, each text once, until the limit."""
    chosen: dict[str, TextLine] = {}
    for line in lines:
        if chosen and sum(len(text.encode()) + 4 for text in (*chosen, line["text"])) > MAX_QUOTED:
            break
        chosen.setdefault(line["text"], line)
    return list(chosen.values())


def _position(line: TextLine, picture: Picture) -> str:
    column, row = (min(int(3 * middle(box_of(line), axis) / picture.size[axis]), 2) for axis in (0, 1))
    return (
        ("At the top left", "At the top", "At the top right"),
        ("On the left", "In the middle", "On the right"),
        ("At the bottom left", "At the bottom", "At the bottom right"),
    )[row][column]
