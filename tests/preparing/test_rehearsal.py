"""A dry run against the real run that follows it."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verimill
from tests.support import server as scripted
from tests.support.commands import verimill as command
from tests.support.graphs import Everyone, write_inputs
from tests.support.runs import paint, served, sums, write_seeds
from tests.support.server import scripted_server
from tests.support.textimages import page
from verimill.preparing import clips
from verimill.preparing.asks import FLAT_IMAGE, Inputs
from verimill.preparing.rehearsal import rehearse
from verimill.reporting.reasons import INPUT_FAULTS

PRICES = {"model__prompt_price": 2, "model__completion_price": 8}
SPOILT = [
    {"question": "?", "image": "absent.png"},
    {"question": "?", "image": "seeds.jsonl"},
    {"question": ""},
    {"question": "?", "choices": ["only"]},
]


def write_source(folder, graph):
    """Two good inputs, and some that are not."""
    folder.mkdir()
    if graph in ("verify", "evolve"):
        seeds = write_seeds(folder, [*sums(2), *SPOILT[: 4 if graph == "verify" else 2]])
        seeds.write_text(seeds.read_text() + "{not json\n")
        return seeds
    write_inputs(folder)
    if graph == "caption":
        shutil.copy(folder / "clip.mp4", folder / "again.mp4")
        (folder / "broken.mp4").write_text("no")
        return folder
    page(["Corner Bakery", "Fresh bread every morning", "Closed on Mondays"], ground="wheat").save(
        folder / "pages/b.png"
    )
    (folder / "pages/broken.png").write_text("no")
    return folder / "pages"


def disputing(call, usual):
    return usual if "overruled" in call.prompt else usual | {"verdict": "wrong"}


SCRIPTS = {
    "agreeing": Everyone(),
    "disputing": Everyone(Refutation=disputing, Decision=lambda call, usual: usual | {"action": "keep"}),
}


@pytest.mark.parametrize(
    ("graph", "script", "more", "exact"),
    [
        ("verify", "agreeing", {}, True),
        ("verify", "agreeing", {"verify__min_votes": 3, "roles__policy__name": "scripted"}, True),
        ("verify", "disputing", {}, False),
        ("verify", "agreeing", {"model__small": True}, False),
        ("evolve", "agreeing", {"evolve__operators": ["rewrite"]}, True),
        ("evolve", "disputing", {"evolve__rounds": 2, "evolve__candidates": 2}, False),
        ("caption", "agreeing", {}, False),
        ("caption", "agreeing", {"model__small": True, "caption__dimensions": ["short"]}, False),
        ("curate", "agreeing", {}, True),
        ("curate", "agreeing", {"model__small": True}, False),
        ("curate", "agreeing", {"curate__target": 3, "curate__max_candidates": 4}, False),
    ],
)
def test_the_run_falls_within_the_estimate_and_meets_the_same_faults(
    graph, script, more, exact, tmp_path, monkeypatch
):
    monkeypatch.setattr(scripted, "TOKENS_AN_IMAGE", FLAT_IMAGE)
    source = write_source(tmp_path / "input", graph)
    with scripted_server(SCRIPTS[script], logprobs=True) as server:
        context, before = served(server, **PRICES, **more), set(tmp_path.rglob("*"))
        found = rehearse(graph, source, context)
        assert (server.calls, server.probes, set(tmp_path.rglob("*"))) == ([], [], before)
        summary = verimill.run(graph, source, tmp_path / "run", context)
    print(
        graph,
        more,
        {name: (summary[name], [round(n, 3) for n in ends]) for name, ends in found.estimate.items()},
    )
    for name, (least, _, most) in found.estimate.items():
        assert least <= summary[name] <= most and summary[name], name
    if exact:
        assert summary["calls"] == found.estimate["calls"][1]
    assert found.survey.usable.count == 2 and found.survey.faults
    assert found.survey.faults == {k: n for k, n in summary["reasons"].items() if k in INPUT_FAULTS}


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    graph=st.sampled_from(["verify", "evolve"]),
    values=st.fixed_dictionaries(
        {
            "model.name": st.sampled_from(["", "Qwen/Qwen2.5-VL-7B-Instruct", "SmolVLM"]),
            "roles.refuter.small": st.sampled_from([None, True, False]),
            "verify.max_tokens": st.integers(16, 4096),
            "verify.min_votes": st.sampled_from([2, 3]),
            "evolve.rounds": st.integers(1, 5),
            "evolve.candidates": st.integers(1, 8),
        }
    ),
)
def test_the_ends_are_in_order_and_grow_with_the_input(tmp_path_factory, graph, values):
    seeds = write_seeds(tmp_path_factory.mktemp("seeds"), sums(2))
    context = verimill.Context(base_url="http://localhost:1", settings=values)
    one, two = (rehearse(graph, seeds, context, limit).estimate for limit in (1, None))
    for name, ends in one.items():
        assert ends == sorted(ends) and two[name] == pytest.approx([2 * end for end in ends])


def test_the_command_prints_faults_with_examples_and_writes_nothing(tmp_path):
    seeds = write_seeds(tmp_path, [*sums(1), *({"id": f"[b]\x1b{n}", **SPOILT[0]} for n in range(5))])
    with scripted_server(Everyone()) as server:
        more = ["--base-url", server.url, "--out", tmp_path / "run", "--budget-tokens", 10]
        status, printed = command("run", "verify", seeds, "--dry-run", *more)
    assert status == 0 and not server.probes and not (tmp_path / "run").exists()
    assert "1 of 6 inputs can be used" in printed and "5 image_missing" in printed
    assert "[b] 2 (line 4): There is no file absent.png" in printed and "[b] 3" not in printed
    assert "prompt_price" in printed and "token budget is likely to stop the run" in printed


def test_it_fails_if_no_input_is_usable_or_the_run_could_not_start(tmp_path, monkeypatch):
    status, printed = command("run", "verify", write_seeds(tmp_path, SPOILT), "--dry-run")
    assert status == 2 and "0 of 4 inputs" in printed
    monkeypatch.setattr("verimill.tools.extras.find_spec", lambda name: None)
    status, printed = command("run", "verify", write_seeds(tmp_path, sums(1)), "--dry-run")
    assert status == 2 and "model calls" in printed and "[embedded]" in printed


def test_benchmark_copies_are_counted(tmp_path):
    seeds = write_seeds(tmp_path, sums(2), images=2)
    paint(tmp_path / "benchmark/a.png", 1)
    found = rehearse("verify", seeds, verimill.Context(settings={"exclude": [tmp_path / "benchmark"]}))
    assert (found.survey.usable.count, found.survey.faults) == (1, {"contaminated": 1})
    paint(tmp_path / "corpus/a.png", 1, (480, 320))
    found = rehearse(
        "curate", tmp_path / "corpus", verimill.Context(settings={"exclude": [tmp_path / "corpus"]})
    )
    assert found.survey.faults == {"contaminated": 1}


def test_nothing_on_the_web_is_contacted(tmp_path, monkeypatch):
    with scripted_server(Everyone()) as server:
        monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("It opened a connection."))
        (tmp_path / "urls.jsonl").write_text(json.dumps({"url": f"{server.url}/a.png"}))
        sources = {"sources__private_hosts": ["127.0.0.1"], "sources__allow_unlicensed": True}
        context = served(server, curate__target=50, **sources)
        listed = rehearse("curate", tmp_path / "urls.jsonl", context)
        searched = rehearse("curate", f"searxng:{server.url}", context)
    assert (listed.survey.unseen, searched.survey) == (1, None)
    assert searched.estimate["calls"][1] > listed.estimate["calls"][1] > 0


def test_a_small_judges_questions_without_frames_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.support.graphs.CAPTION", "It shows a cat, a dog, a hat and a cup.")
    monkeypatch.setattr("tests.support.graphs.UNTRUE", "")
    write_inputs(tmp_path)
    with scripted_server(Everyone(), logprobs=True) as server:
        context = served(server, model__small=True, caption__dimensions=["short"], caption__max_steps=0)
        verimill.run("caption", tmp_path / "clip.mp4", tmp_path / "run", context)
    embedded = verimill.Context(settings=context.settings).resolved  # One call a choice, as with this server.
    most = sum(ask.times[2] for ask in clips.caption(Inputs(1), embedded) if not ask.images)
    assert 4 < sum(not call.images for call in server.calls) <= most
