"""The three verbs, over a scripted server."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from PIL import Image

from tests.support.server import Respond, scripted_server
from verimill.memory.replies import RecentReplies
from verimill.models.hub import Hub
from verimill.settings import load_settings
from verimill.tools.pictures import Picture


@asynccontextmanager
async def model(script, **options):
    with scripted_server(script, **options) as server:
        hub = Hub(load_settings(None, {"model.base_url": server.url}), RecentReplies())
        try:
            yield await hub.model("solver"), server.calls
        finally:
            await hub.close()


async def test_equal_requests_share_a_reply_but_draws_do_not():
    async with model(lambda call: f"reply {call.body['seed']}") as (solver, calls):
        first, same, other = await asyncio.gather(
            solver.text("?"), solver.text("?"), solver.text("?", draw=1)
        )
        assert first == same == await solver.text("?") != other
        assert len(calls) == 2


async def test_a_large_picture_is_shrunk_once_for_all_its_calls(monkeypatch):
    large, fit, shrunk = Picture.of(Image.new("RGB", (5000, 500))), Picture.fit, []
    monkeypatch.setattr(Picture, "fit", lambda *given: shrunk.append(given) or fit(*given))
    async with model(lambda call: "Black.") as (solver, calls):
        await solver.samples("?", [large], 3, max_tokens=5)
    assert (len(calls), len(shrunk)) == (3, 1)
    assert len(calls[0].images[0]) < len(large.base64)


async def test_a_cut_off_reply_is_asked_for_again_with_twice_the_limit():
    def script(call):
        return "whole" if 20 in call.body.values() else Respond("wh", finish_reason="length")

    async with model(script) as (solver, _):
        assert (await solver.text("?", max_tokens=10)).value == "whole"


async def test_choose_uses_token_probabilities():
    reply = Respond("Yes", probabilities={"Yes": 0.6, "No": 0.2, "Well": 0.2})
    async with model(lambda call: reply, logprobs=True) as (solver, calls):
        assert (await solver.choose("?", ["Yes", "No"])).value == pytest.approx((0.75, 0.25))
        assert len(calls) == 1


async def test_choose_votes_where_there_are_none_and_an_unclear_reply_is_no_vote():
    replies = iter(["A.", "Answer: A", "(B)", "A square", "A or B"])
    async with model(lambda call: next(replies)) as (solver, _):
        assert (await solver.choose("?", ["A", "B"])).value == (0.4, 0.2)


@pytest.mark.parametrize(
    ("text", "options", "trusted"),
    [
        ("I", "ABI", True),
        ("I. A menu", "ABI", True),
        ("A (the first)", "ABI", True),
        ("Yes it is", ("Yes", "No"), True),
        ("I can't help with that.", "ABI", False),
        ("I'm sorry.", "ABI", False),
        ("A picture of a menu.", "ABI", False),
        ("Unfortunately that is private.", ("Yes", "No"), False),
    ],
)
async def test_the_first_token_of_a_refusal_is_no_verdict(text, options, trusted):
    reply = Respond(text, probabilities={"I": 0.4, "A": 0.3, "Yes": 0.2, "No": 0.001})
    async with model(lambda call: reply, logprobs=True) as (judge, _):
        assert sum((await judge.choose("?", list(options))).value) == pytest.approx(float(trusted))
