"""What a run must survive. The tests take a few of each fault, and `benchmarks.faults` takes many."""

import json
import shutil
import signal
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random

from tests.support.forks import Moment
from tests.support.runs import read_rows
from tests.support.server import Respond, scripted_server
from tests.support.workloads import CONCURRENCY, Learner, asks_for_a_verdict
from verimill.memory.store import Store

PHASES = {
    "start": "pragma|create|delete from meta|insert (or replace )?into (meta|store|words)",
    "media": "rename .*/media/",
    "calls": "insert or replace into calls",
    "rows": "insert (or replace )?into (results|inputs|rows)|update rows set reason",
    "outputs": r"update inputs set|drop table seen|rename .*\.(jsonl|json|html)$",
}
STARTS = {"verify": 24, "evolve": 24, "caption": 34, "curate": 44}
"""About how many statements of that phase a new run has."""
OUTAGES = {
    "429": Respond(status=429),
    "500": Respond(status=500),
    "reset": Respond(reset=True),
    "hang": Respond(hang=True),
}
# Its first token is a letter, and yes is far likelier than no.
_DECLINED = Respond("I can't help with that.", probabilities={"I": 0.8, "Yes": 0.1, "A": 0.09, "No": 0.001})
BAD_REPLIES = {
    "refusal": _DECLINED,
    "filtered": Respond("Yes", finish_reason="content_filter"),
    "empty": Respond(" "),
    "cut off": Respond('{"verdict": "stands", "answers": [', finish_reason="length"),
}
REFUSALS = {
    "400": Respond("The content policy forbids this.", status=400),
    "too long": Respond("This model's maximum context length is 4096 tokens.", status=400),
}
SAME_IN_SUMMARY = ("inputs", "accepted", "rejected", "failed", "pending", "reasons", "coverage")


@dataclass(frozen=True)
class Result:
    accepted: list
    rejected: list
    summary: dict
    learned: list

    @classmethod
    def of(cls, run):
        summary = json.loads((run / "summary.json").read_text())
        with Store(run) as store:
            learned = [store.get("experience"), store.get("rounds")]
        kept = {name: summary.get(name) for name in SAME_IN_SUMMARY}
        return cls(read_rows(run), read_rows(run, "rejected"), kept, learned)


class Ordeals:
    """One workload, one server, and the unbroken run that every other must equal."""

    def __init__(self, forks, workload, server, script):
        self.forks, self.workload, self.server, self._script = forks, workload, server, script
        self.run = workload.source.parent / "run"
        self._sent = []
        """The requests of each attempt at this run."""
        ended = self.attempt()
        assert ended.status == 0, ended.printed
        self.unbroken, self.calls, self.files = Result.of(self.run), set(self._sent[0]), _files(self.run)
        self.afresh()

    def afresh(self):
        shutil.rmtree(self.run, ignore_errors=True)
        self._sent = []
        return self

    def attempt(self, fault=None, settings=None, **options):
        """Give the command once. `fault(call)` may answer in the script's place."""
        self._script.fault = fault
        self.server.calls.clear()
        ended = self.forks.run(*self.workload.command(self.server, self.run, **settings or {}), **options)
        self._script.fault = None
        self._sent.append([(call.body["seed"], call.prompt) for call in self.server.calls])
        assert "Traceback" not in ended.printed, ended.printed
        assert not ended.orphans
        return ended

    def finish(self, ended=None, in_flight=CONCURRENCY):
        """Resume, and hold the run against the unbroken one. Returns how many calls were repeated."""
        ended = ended or self.attempt()
        assert ended.status == 0, ended.printed
        assert Result.of(self.run) == self.unbroken
        assert _files(self.run) == self.files
        later, repeated = set(), []
        for sent in reversed(self._sent):
            assert len(set(sent)) == len(sent)
            repeated.append(len(later.intersection(sent)))
            later.update(sent)
        assert later == self.calls
        assert max(repeated) <= in_flight, repeated
        self.afresh()
        return sum(repeated)

    def recover(self):
        """`finish` after an outage. It may cost calls, and `caption` learns nothing from a clip that failed."""
        ended = self.attempt()
        assert ended.status == 0, ended.printed
        found = Result.of(self.run)
        assert found.summary == self.unbroken.summary
        assert found == self.unbroken or self.workload.graph == "caption"
        self.afresh()

    def weather(self, seed, share=0.2):
        """Passing outages of every kind reject nothing, and a later pass makes up for them."""
        ended = self.attempt(at_random(list(OUTAGES.values()), share, seed), {"model__timeout": 2})
        summary = Result.of(self.run).summary
        assert ended.status == bool(summary["failed"] or summary["pending"]), ended.printed
        self.expect_no_new_rejection()
        self.recover()
        return summary["failed"]

    def mislead(self, answers, seed=0, only=asks_for_a_verdict):
        """Give these answers in place of every verdict. Nothing may pass. Returns the reasons."""
        fault = at_random(answers, 1, seed)
        self.attempt(lambda call: only(call) and fault(call))
        summary = Result.of(self.run).summary
        assert summary["accepted"] == 0, read_rows(self.run)[0]
        return summary["reasons"]

    def strike(self, times, seed, how=signal.SIGKILL, a_run=5):
        """Send a signal at random moments of every phase, resuming each time. Counts the hits by phase."""
        rng, hits = Random(seed), Counter()
        while hits.total() - hits["repeated"] < times:
            ended = None
            for phase, moment in self._moments(rng, a_run):
                ended = self.attempt(moment=replace(moment, signal=how))
                if ended.status == 0:  # It ended before that moment.
                    break
                assert ended.status in ((-how,) if how == signal.SIGKILL else (130, -signal.SIGINT)), ended
                hits[phase] += 1
                ended = None
            hits["repeated"] += self.finish(ended)
        return hits

    def _moments(self, rng, count):
        """In the order of a run, and spaced so that together they span it."""
        summary = self.unbroken.summary
        events = {
            "calls": len(self.calls),
            "rows": 2 * summary["inputs"],
            "media": sum(name.startswith("media/") for name in self.files),
        }
        working = ["media", *rng.choices(["calls", "calls", "rows"], k=count - 3)]
        for phase in ("start", *working, "outputs"):
            most = {"start": STARTS[self.workload.graph], "outputs": 7}.get(phase) or max(
                1, round(1.3 * events[phase] / len(working))
            )
            delay = rng.choice([0, rng.uniform(0, 0.03)]) if phase in ("calls", "rows") else 0
            yield phase, Moment(PHASES[phase], rng.randint(1, most), delay)

    def expect_full_disk(self, ended):
        assert (ended.status, "Make room on its disk" in ended.printed) == (1, True), ended.printed
        if self._sent[-1]:  # Or it may have no store yet.
            self.expect_no_new_rejection()

    def expect_no_new_rejection(self):
        known = {(row["id"], row["reason"]) for row in self.unbroken.rejected}
        with Store(self.run) as store:
            assert {(row["id"], row["reason"]) for row in store.rows(accepted=False)} <= known


def _files(run):
    return sorted(path.relative_to(run).as_posix() for path in run.rglob("*") if path.is_file())


def at_random(answers, share, seed):
    """A fault that gives this share of the requests one of `answers`. Which depends on the request alone."""
    tries = Counter()

    def fault(call):
        tries[key := (call.body["seed"], call.prompt)] += 1
        rng = Random(f"{seed} {key} {tries[key]}")
        return rng.choice(answers) if rng.random() < share else None

    return fault


class _Script:
    fault = None

    def __call__(self, call):
        return (self.fault and self.fault(call)) or Learner()(call)


@contextmanager
def ordeals(forks, workload):
    script = _Script()
    with scripted_server(script, logprobs=True, latency=0.005) as server:
        yield Ordeals(forks, workload, server, script)
