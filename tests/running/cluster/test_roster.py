import asyncio

import pytest

from verimill.errors import ModelDown, UsageError
from verimill.nodes.curate import captions, drawing, screening
from verimill.nodes.placement import Place, place_of
from verimill.running.cluster import roster as module
from verimill.running.cluster.roster import Roster
from verimill.settings import Settings


async def settle():
    for _ in range(10):
        await asyncio.sleep(0)


class Line:
    """Tasks that wait for a free worker, and keep it until they are ended."""

    def __init__(self, tasks, *workers):
        self.roster, self.given = Roster(), {}
        self.ends = [asyncio.Event() for _ in range(tasks)]
        self.tasks = [asyncio.create_task(self.run(number)) for number in range(tasks)]
        for worker in workers:
            self.roster.add(worker)

    async def run(self, number):
        await self.roster.wait_for_a_free_one()
        with self.roster.lend(None, 0) as self.given[number]:
            await self.ends[number].wait()

    async def end(self, *numbers):
        for number in numbers:
            self.ends[number].set()
            await settle()


async def test_a_slow_task_holds_up_at_most_one_other_and_the_last_ones_none():
    line = Line(20, "slow", "quick")
    await settle()
    for number in range(1, 20):
        if line.given[number] == "quick":
            await line.end(number)
        assert line.roster.load["quick"] <= (2 if number < 15 else 1)
    assert list(line.given) == list(range(20))
    assert list(line.given.values()).count("slow") == 2
    await line.end(*range(20))
    assert line.roster.load == {"slow": 0, "quick": 0}


async def test_a_worker_that_joins_takes_from_the_line_and_one_that_died_gets_nothing():
    line = Line(3, "first")
    await settle()
    line.roster.add("late")
    await settle()
    line.roster.drop("first")
    await line.end(0, 1, 2)
    assert line.given == {0: "first", 1: "late", 2: "late"}


async def test_a_wait_ends_when_no_worker_comes_or_none_can_start(monkeypatch):
    monkeypatch.setattr(module, "ABSENCE_SECONDS", 0)
    roster = Roster()
    with pytest.raises(ModelDown):
        await roster.wait_for_a_free_one()
    roster.fail(UsageError("Not installed."))
    with pytest.raises(UsageError):
        await roster.wait_for_a_free_one()


def test_work_says_where_it_runs():
    assert [place_of(work, Settings()) for work in (screening.read, captions.describe, drawing.draw)] == [
        *(Place.FREE_WORKER, Place.ANY_WORKER, Place.ANY_WORKER)
    ]
    assert place_of(drawing.draw, Settings(generator={"backend": "diffusers"})) is Place.DRIVER
