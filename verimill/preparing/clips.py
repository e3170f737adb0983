"""The calls of `caption`. Most of them check one claim, and each of those shows all the frames."""

from collections.abc import Callable, Iterator

import numpy as np

from verimill.nodes.caption import prompts
from verimill.nodes.caption.pair import RIVALS
from verimill.preparing.asks import WORD, Ask, Inputs, choices, is_small, span, words
from verimill.preparing.survey import Seen
from verimill.reading.items import Item
from verimill.settings import Role, Settings
from verimill.settings.principles import load_principles
from verimill.tools.video.sampling import sample

SENTENCE = span(4, 22, 35)
CLAIMS = span(1, 3, 5)
"""Questions about the frames, for each sentence."""
BELIEVED = span(0, 0.6, 1)
NEW = span(1, 0.6, 1)
"""The share of a caption's sentences that the judge has not met in an earlier one."""
GUIDANCE = span(0, 40, 140)


def clip_reader(settings: Settings) -> Callable[[Item], Seen]:
    def look(item: Item) -> Seen:
        assert item.video is not None
        return "", [frame.picture.size for frame in sample(item.video, settings.caption.frames).frames]

    return look


def caption(inputs: Inputs, settings: Settings) -> Iterator[Ask]:
    """At the least, a first caption of one sentence is good enough. Otherwise every step is taken."""
    own, rubric = settings.caption, load_principles(settings.caption.principles)
    times, small = [10.0] * own.frames, is_small(settings, "judge")
    writer: Role = "writer" if "writer" in settings.roles else "captioner"
    updates = inputs.count * span(0, own.max_steps, own.max_steps)
    for name in rubric.choose(own.dimensions):
        dimension = rubric.dimensions[name]
        length = np.maximum(1, span(0, 0.8, 1) * dimension.sentences)
        posed = words(prompts.posed(dimension.prompt, times)) + GUIDANCE
        yield Ask("captioner", inputs.count + updates, posed, length * SENTENCE)
        if not is_small(settings, writer):
            asked = words(prompts.refining(dimension.prompt, "", "", 0, ""), prompts.Amendment)
            attempts = span(1, 1.5, 2) * (length * SENTENCE + GUIDANCE + span(5, 40, 120))
            yield Ask(writer, updates, asked + attempts, span(20, 130, 250), images=0)
        # A pair's two captions are judged again on other frames.
        captions = inputs.count + NEW * updates + (own.max_steps > 0) * inputs.count * span(0, 2, 1 + RIVALS)
        judged = captions * length * (choices(settings, "judge") if small else 1)
        lead = "" if small else prompts.checking(times)
        yield Ask(
            "judge", judged * CLAIMS, words(prompts.one_question(lead, prompts.holds(""))) + SENTENCE, WORD
        )
        if small:  # It is asked again about each claim that it believes, without the frames.
            blind = words(prompts.shows_anyway("")) + SENTENCE
            yield Ask("judge", judged * CLAIMS * BELIEVED, blind, WORD, images=0)
        principles = len(rubric.weights(name))
        # A small judge is asked only about the principles that a sentence's words point to.
        asks = principles * span(0, 0.4, 1) if small else span(1, principles, principles)
        about = rubric.principles[next(iter(rubric.weights(name)))].about
        text = words(prompts.one_question("", prompts.is_about("", about))) + SENTENCE
        yield Ask("judge", judged * asks, text, WORD, images=0)
