"""The calls of `curate`. Its checks of pixels and text need no model, and stop many images before any call."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from verimill.nodes.curate import captions, odds, rounds_prompts, scorers
from verimill.nodes.curate.coverage import CANDIDATES_A_ROW, ROUND_SIZES
from verimill.preparing.asks import WORD, Ask, Inputs, Span, choices, is_small, span, words
from verimill.reading.topics import Topic, read_topics
from verimill.settings import Settings

SORTED_A_ROW = span(0, 1.3, 4)
"""Images that reach a model, for each of the target."""
TRIED_A_ROW = span(0, 3, CANDIDATES_A_ROW)
DRAWN_A_ROW = span(0, 1, 4)
"""Orders to the Generator, for each row that it may add."""
FILLERS = 2
"""Pictures on which a small judge's habit of saying yes is measured, once for each kind of image."""
FEEDBACK = span(150, 900, 2500)
WORDING = span(150, 450, 900)
"""The Critic's and the Generator's prompts are mostly a round's results, and an example of a layout's text."""


def curate(inputs: Inputs, settings: Settings, available: float) -> Iterator[Ask]:
    """`available` is how many candidates the source and `--limit` allow."""
    own, topics = settings.curate, read_topics(settings.curate.topics)
    if not own.target:
        yield from _sorting(inputs.count * span(0, 1, 1), topics, settings)
        return
    budget = own.max_candidates or CANDIDATES_A_ROW * own.target
    drawn = np.minimum(DRAWN_A_ROW * own.max_generated * own.target, budget)
    most = np.minimum(available + drawn, budget)
    yield from _sorting(np.minimum(SORTED_A_ROW * own.target, most), topics, settings)
    if not is_small(settings, "writer"):
        for topic in topics:
            plan = words(rounds_prompts.planning(topic, "a source"), rounds_prompts.Plan)
            yield Ask("writer", 1, plan, span(1, 35, 60) * len(topic.subtopics), images=0)
        yield Ask("writer", drawn, WORDING, span(20, 150, 500), images=0)
    if own.critic and not is_small(settings, "critic"):
        size = own.round_size or np.clip(own.target // 10, *ROUND_SIZES)
        rounds = np.ceil(np.minimum(TRIED_A_ROW * own.target, most) / size) + span(0, 1, own.patience)
        yield Ask("critic", rounds, FEEDBACK, span(20, 200, 500), images=0)


def _sorting(images: Span, topics: Sequence[Topic], settings: Settings) -> Iterator[Ask]:
    choosing = images * choices(settings, "judge")
    widest = max(topics, key=lambda topic: len(topic.subtopics))
    if settings.sources.clip_for(settings.preset):
        pass
    elif is_small(settings, "judge"):
        kinds = (
            len(topics) + span(1, 2, 3) * len(widest.subtopics) + len(scorers.rivals_of(widest, topics)) + 1
        )
        every = sum(1 + len(topic.subtopics) for topic in topics) + len(scorers.rivals_of(widest, topics))
        habits = FILLERS * np.minimum(images * kinds, every) * choices(settings, "judge")
        yield Ask("judge", choosing * kinds + habits, words(odds.IS_IT.format(scorers.kind_of(widest))), WORD)
        judge = settings.model_for("judge")
        if settings.checks.text_model and not (judge.base_url or judge.vllm):
            yield Ask("judge", images, words(odds.WHAT), WORD)
    else:
        listed = "\n".join(f"A. {t.name}: {t.description} (such as {', '.join(t.subtopics)})" for t in topics)
        heats = math.ceil(len(topics) / 16) + (len(topics) > 16)
        yield Ask("judge", choosing * heats, words(scorers.CHOICE + listed) / heats, WORD)
        yield Ask("judge", choosing, words(scorers.CHOICE + "\nA. ".join(scorers.kinds_of(widest))), WORD)
    if not is_small(settings, "captioner"):
        sentence = span(5, 30, 80)
        yield Ask("captioner", images, words(captions.LOOK), sentence)
        yield Ask("judge", choosing, words(captions.HOLDS) + sentence, WORD)
