"""Scores of an image against the topics, from a small model.

It cannot pick from a list: it takes a favourite letter. Its odds of "yes" to one kind at a time do sort images.
A text model adds how close each kind is to the small model's own words for the image, and to the OCR text.
"""

import asyncio
from collections.abc import Sequence
from functools import cache, lru_cache
from statistics import fmean
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.special import expit, logit

from verimill.errors import Rejection
from verimill.models.model import Model
from verimill.nodes.curate.scorers import UNASKED, Scores, is_a_kind, kind_of, kinds_of, rivals_of, winner
from verimill.reading.topics import Topic
from verimill.tools.computing import in_thread
from verimill.tools.pictures import Picture
from verimill.tools.sentences import embed

IS_IT = "Is this {}? Answer yes or no."
WHAT = "What is this?"
_SAID_TOKENS = 14
_SAID_WEIGHT, _TEXT_WEIGHT = 3.0, 1.0
_SHORTLIST = 16
_FINALISTS = 3
_REACH = 2.0  # A topic that trails by more is not asked about its subtopics.
_SUBTOPIC_WEIGHT = 0.3
_HABIT_WEIGHT = 0.5
_NOISE = 1.0
_RIVAL_LEAD = 0.4
_FILLER = (
    "Lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor "
    "ut labore et dolore magna aliqua"
)

_habits: WeakKeyDictionary[Model, dict[str, float]] = WeakKeyDictionary()
"""Each model's odds of "yes" to a kind when it sees filler text. It agrees to some kinds whatever it sees."""


async def by_odds(
    judge: Model, text_model: str, picture: Picture, text: str, topics: Sequence[Topic], favoured: np.ndarray
) -> Scores:
    witness = _Witness(judge, text_model, picture)
    await witness.hear(text)
    broad = await witness.broad_scores(topics)
    order = np.argsort(-broad - _NOISE * favoured, kind="stable")[:_FINALISTS]
    finalists = [int(at) for at in order if broad[at] >= broad.max() - _REACH]
    finer = await asyncio.gather(*(witness.scores(kinds_of(topics[at])) for at in finalists))
    scores = broad - _REACH
    for at, own in zip(finalists, finer, strict=True):
        scores[at] = broad[at] + _SUBTOPIC_WEIGHT * (own.max() - broad[at])
    place = winner(scores[finalists], favoured[finalists], _NOISE)
    best, topic = finalists[place], topics[finalists[place]]
    fit = max(witness.odds.get(kind, UNASKED) for kind in (kind_of(topic), *kinds_of(topic)))
    # Its subtopics are too often wrong to state, and an invoice is no receipt although it shares their topic.
    described = witness.odds[kind_of(topic)] > max(fit - 1.5 * _NOISE, 0)
    if fit > 0 and is_a_kind(topic) and (rivals := rivals_of(topic, topics)):
        fit = min(fit, max(broad[best], scores[best]) + _RIVAL_LEAD - (await witness.scores(rivals)).max())
    return Scores(
        scores,
        best,
        finer[place],
        expit(fit),
        sorted(witness.calls),
        _NOISE,
        "topic" if described else "nothing",
    )


class _Witness:
    """The models, on one image."""

    def __init__(self, judge: Model, text_model: str, picture: Picture) -> None:
        self._judge, self._text_model, self._picture = judge, text_model, picture
        self._gist: np.ndarray | None = None
        self.odds: dict[str, float] = {}
        self.calls: set[str] = set()

    async def hear(self, text: str) -> None:
        if self._text_model:
            call, said = await self._judge.once(WHAT, [self._picture], max_tokens=_SAID_TOKENS)
            self.calls.add(call)
            vectors = await in_thread(embed, self._text_model, [said.text, text])
            self._gist = np.array([_SAID_WEIGHT, _TEXT_WEIGHT]) @ vectors

    async def broad_scores(self, topics: Sequence[Topic]) -> np.ndarray:
        """A topic is as close as the closest of its kinds."""
        closeness = [(await self._closeness([kind_of(topic), *kinds_of(topic)])).max() for topic in topics]
        return await self._weigh([kind_of(topic) for topic in topics], np.array(closeness))

    async def scores(self, kinds: list[str]) -> np.ndarray:
        return await self._weigh(kinds, await self._closeness(kinds))

    async def _closeness(self, kinds: list[str]) -> np.ndarray:
        if self._gist is None:
            return np.zeros(len(kinds))
        return await asyncio.to_thread(_vectors, self._text_model, tuple(kinds)) @ self._gist

    async def _weigh(self, kinds: list[str], closeness: np.ndarray) -> np.ndarray:
        """With a text model, only the closest of many kinds are asked about."""
        order = np.argsort(-closeness, kind="stable")[: _SHORTLIST if self._text_model else None]
        scores = np.full(len(kinds), UNASKED)
        scores[order] = await asyncio.gather(*(self._surprise(kinds[at]) for at in order))
        return scores + closeness

    async def _surprise(self, kind: str) -> float:
        self.odds[kind], call = await _odds(self._judge, self._picture, kind)
        self.calls.add(call)
        habits = _habits.setdefault(self._judge, {})
        if kind not in habits:
            fillers = await asyncio.to_thread(_fillers)
            answers = await asyncio.gather(*(_odds(self._judge, filler, kind) for filler in fillers))
            habits[kind] = fmean(odds for odds, _ in answers)
        return self.odds[kind] - _HABIT_WEIGHT * habits[kind]


async def _odds(judge: Model, picture: Picture, kind: str) -> tuple[float, str]:
    answer = await judge.choose(IS_IT.format(kind), ("Yes", "No"), [picture])
    if sum(answer.value) < 0.5:
        raise Rejection("bad_reply", "The judge said neither yes nor no.", {"call": answer.call})
    return float(logit(np.clip(answer.value[0], 0.002, 0.998))), answer.call


@cache
def _fillers() -> list[Picture]:
    """Small print on white, and large print on colour."""
    pictures, words = [], _FILLER.split() * 4
    for height, ink, ground, size, lines, width in (
        (512, "black", "white", 20, 10, 6),
        (400, "white", "teal", 44, 3, 3),
    ):
        image = Image.new("RGB", (512, height), ground)
        for row in range(lines):
            text = " ".join(words[3 * row : 3 * row + width])
            ImageDraw.Draw(image).text((40, 50 + 1.8 * size * row), text, ink, ImageFont.load_default(size))
        pictures.append(Picture.of(image))
    return pictures


@lru_cache(2048)
def _vectors(text_model: str, kinds: tuple[str, ...]) -> np.ndarray:
    return embed(text_model, kinds)
