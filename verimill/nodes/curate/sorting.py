"""Which topic and subtopic an image belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from verimill.nodes.bench import Bench
from verimill.nodes.curate.odds import by_odds
from verimill.nodes.curate.scorers import by_choice, by_clip, kind_of, kinds_of, winner
from verimill.reading.topics import Topic
from verimill.tools.computing import in_thread
from verimill.tools.pictures import Picture

CLEAR = 0.45  # Log-odds by which a topic must lead before a caption names it.


@dataclass(frozen=True)
class Place:
    topic: str
    subtopic: str
    chance: float
    """That the image belongs to the topic at all."""
    kind: str
    """The most exact words for it that are safe to state."""
    evidence: dict[str, Any]


async def sort(
    bench: Bench, picture: Picture, text: str, topics: Sequence[Topic], wanted: dict[str, Any], *, made: bool
) -> Place:
    """`wanted` settles a close call between subtopics and, for an image `made` for it, between topics."""
    settings = bench.settings
    favoured = np.array([made and topic.name == wanted.get("topic") for topic in topics])
    if clip := settings.sources.clip_for(settings.preset):
        scores = await in_thread(by_clip, clip, picture, topics, favoured)
    elif (judge := await bench.hub.model("judge")).small:
        text_model = settings.checks.text_model if bench.hub.is_embedded("judge") else ""
        scores = await by_odds(judge, text_model, picture, text, topics, favoured)
    else:
        scores = await by_choice(judge, picture, topics, favoured)
    topic = topics[scores.best]
    sought = [(topic.name, name) == (wanted.get("topic"), wanted.get("subtopic")) for name in topic.subtopics]
    chosen = winner(scores.subtopics, np.array(sought), scores.close_call)
    kind = "an image"
    if _lead(scores.topics, scores.best) > CLEAR and scores.nameable != "nothing":
        exact = scores.nameable == "subtopic" and _lead(scores.subtopics, chosen) > 2 * scores.close_call
        kind = (kinds_of(topic)[chosen] if exact else kind_of(topic)).replace('"', "'")
    evidence = {
        "topics": _leaders([topic.name for topic in topics], scores.topics),
        "subtopics": _leaders(topic.subtopics, scores.subtopics),
        "calls": list(scores.calls),
    }
    return Place(topic.name, topic.subtopics[chosen], float(scores.chance), kind, evidence)


def _lead(scores: np.ndarray, at: int) -> float:
    return float(scores[at] - np.delete(scores, at).max(initial=-np.inf))


def _leaders(names: Sequence[str], scores: np.ndarray) -> dict[str, float]:
    return {names[at]: round(float(scores[at]), 2) for at in np.argsort(-scores, kind="stable")[:4]}
