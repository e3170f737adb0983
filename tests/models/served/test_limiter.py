import asyncio
from contextlib import AsyncExitStack

from hypothesis import given, settings
from hypothesis import strategies as st

from verimill.models.served.limiter import Limiter


async def places(limiter):
    """How many can be held at once. The waiter that finds none is cancelled."""
    held = 0

    async def hoard():
        nonlocal held
        async with AsyncExitStack() as stack:
            while True:
                await stack.enter_async_context(limiter.place())
                held += 1

    task = asyncio.create_task(hoard())
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    return held


async def test_a_burst_of_failures_halves_the_limit_once():
    limiter = Limiter(16)
    async with limiter.place() as first, limiter.place() as second:
        limiter.shrink(first)
        limiter.shrink(second)
    assert await places(limiter) == 8


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(1, 40), st.lists(st.booleans(), max_size=30))
def test_places_follow_the_limit_and_none_is_lost(ceiling, outcomes):
    async def run():
        limiter = Limiter(ceiling)
        for succeeded in outcomes:
            async with limiter.place() as ticket:
                limiter.grow() if succeeded else limiter.shrink(ticket)
            assert 1 <= await places(limiter) == int(limiter.limit) <= ceiling
        for _ in range(20 * ceiling):
            limiter.grow()
        assert await places(limiter) == ceiling

    asyncio.run(run())
