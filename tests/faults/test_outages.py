"""A lasting outage stops a run early. Inputs that fail by themselves do not."""

import asyncio
import json

import pytest

import verimill
from tests.support.rounds import Script, write_corpus, write_topics
from tests.support.runs import Teacher, served, sums, write_seeds
from tests.support.server import Respond, scripted_server
from tests.support.videos import shots, write_clip
from verimill.errors import ModelDown
from verimill.models.backend import Request
from verimill.models.meter import Meter, Usage
from verimill.models.served import ServedBackend, client, silence
from verimill.nodes.verify.claim import Finding
from verimill.running.experience import FIRST_BOUNDARY
from verimill.running.outage import OUTAGE_INPUTS
from verimill.settings.model import ModelSettings

MANY = 3 * OUTAGE_INPUTS


def run(folder, graph, script, source="seeds.jsonl", **settings):
    with scripted_server(script) as server:
        context = served(server, **{"concurrency": 4} | settings)
        return verimill.run(graph, folder / source, folder / "run", context), server.calls


@pytest.mark.parametrize("graph", ["evolve", "caption", "curate"])
def test_a_lasting_outage_stops_the_run_early(tmp_path, monkeypatch, graph):
    write_clip(tmp_path / "clip.mp4", shots(("red", 2)))
    source, settings = write_seeds(tmp_path, [row | {"video": "clip.mp4"} for row in sums(MANY)]), {}
    if graph == "curate":
        Script(monkeypatch).down = True
        source = write_corpus(tmp_path / "corpus", ["menus cafe outage"] * MANY)
        settings = {"curate__topics": write_topics(tmp_path), "curate__batch": 8}
    summary, _ = run(tmp_path, graph, lambda call: Respond(status=500), source, **settings)
    assert (summary["accepted"], summary["rejected"]) == (0, 0)
    least = FIRST_BOUNDARY if graph == "caption" else OUTAGE_INPUTS
    assert least <= summary["failed"] <= least + 4
    assert summary["pending"] == MANY - summary["failed"]


def test_one_role_that_is_down_stops_the_run_though_the_others_reply(tmp_path):
    write_seeds(tmp_path, sums(MANY))
    summary, _ = run(tmp_path, "verify", Teacher(Refutation=lambda call, usual: Respond(status=500)))
    assert (summary["rejected"], summary["pending"] > OUTAGE_INPUTS) == (0, True)


@pytest.mark.parametrize("status", [400, 500])
def test_a_resumed_run_gets_past_the_inputs_that_always_fail(tmp_path, status):
    def script(call):
        return Respond(status=status) if Teacher.terms(call.prompt)[0] % 2 else Teacher()(call)

    write_seeds(tmp_path, sums(MANY - 2))
    run(tmp_path, "verify", script)
    write_seeds(tmp_path, sums(MANY))
    summary, _ = run(tmp_path, "verify", script)
    assert (summary["accepted"], summary["pending"]) == (MANY // 2, 0)


async def test_once_a_run_has_stopped_calls_in_flight_end_and_no_other_is_sent():
    meter, outage = Meter(1), ModelDown("Down.")

    async def call():
        async with meter.call(Usage()):
            await asyncio.sleep(0)
            meter.halt(outage)
            return "reply"

    assert await asyncio.gather(call(), call(), call(), return_exceptions=True) == ["reply", outage, outage]


async def test_a_server_that_hangs_is_given_up_without_waiting_for_every_request(monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE", 0)
    with scripted_server(lambda call: "Fine." if call.prompt == "later" else Respond(hang=True)) as server:
        backend = ServedBackend(ModelSettings(base_url=server.url), 64)
        await backend.start()
        settings = backend._settings
        backend._settings = settings.model_copy(update={"timeout": 0.2})
        asked = (backend.complete(Request(str(number))) for number in range(64))
        errors = await asyncio.gather(*asked, return_exceptions=True)
        assert all(isinstance(error, ModelDown) for error in errors)
        assert len(server.calls) < 64 * 3

        later = silence.time.monotonic() + silence.REST_SECONDS
        monkeypatch.setattr(silence, "time", type("Clock", (), {"monotonic": lambda: later}))
        backend._settings = settings
        assert (await backend.complete(Request("later"))).text == "Fine."
        await backend.close()


def test_a_row_that_cannot_be_stored_fails_its_input_alone(tmp_path):
    def channel(claim):
        return Finding("supports", "\ud800" if "1 more" in claim.question else "Seen.")

    with scripted_server(Teacher()) as server:
        context = served(server).model_copy(update={"channels": [channel]})
        verimill.run("verify", write_seeds(tmp_path, sums(3)), tmp_path / "run", context)
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert (summary["accepted"], summary["failed"]) == (2, 1)
