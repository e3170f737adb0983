"""Runs: their files, resuming, outages, budgets and bad input."""

import asyncio
import itertools
import json
import shutil

import pytest

import verimill
from tests.support.runs import Teacher, form_of, paint, read_rows, served, sums, write_seeds
from tests.support.server import Respond, scripted_server
from verimill.errors import UsageError
from verimill.memory.store import Store
from verimill.running.folder import hold


@pytest.fixture
def go(tmp_path):
    """Run on a server of its own, and return the summary and the calls."""

    def run(script=None, graph="verify", out="run", limit=None, server_options=None, **settings):
        with scripted_server(script or Teacher(), **server_options or {}) as server:
            context = served(server, **settings)
            return verimill.run(
                graph, tmp_path / "seeds.jsonl", tmp_path / out, context, limit=limit
            ), server.calls

    return run


def numbers(calls):
    return sorted({Teacher.terms(call.prompt)[0] for call in calls})


def down_for(numbers, form=None):
    def script(call):
        failing = form in (None, form_of(call)) and Teacher.terms(call.prompt)[0] in numbers
        return Respond(status=503) if failing else Teacher()(call)

    return script


def test_a_run_writes_its_files_and_resumes_from_anywhere(go, tmp_path):
    write_seeds(tmp_path, [row | {"licence": "CC0-1.0"} for row in sums(5)], images=2)
    summary, calls = go()
    assert (summary["inputs"], summary["accepted"], summary["calls"]) == (5, 5, len(calls))
    assert json.loads((tmp_path / "run/summary.json").read_text()) == summary
    rows = read_rows(tmp_path / "run")
    assert [(row["id"], row["answer"], row["licence"]) for row in rows] == [
        (f"q{n}", str(n + 4), "CC0-1.0") for n in range(5)
    ]
    shutil.move(tmp_path / "run", tmp_path / "moved")
    assert go(out="moved") == (summary, [])
    assert read_rows(tmp_path / "moved") == rows
    assert all((tmp_path / "moved" / row["images"][0]).is_file() for row in rows)
    with Store(tmp_path / "moved") as store:
        assert (
            "0 more than 4"
            in store.replies.call(rows[0]["evidence"]["hypotheses"][0]["call"])["request"]["prompt"]
        )


def test_a_preview_is_not_paid_for_twice(go, tmp_path):
    write_seeds(tmp_path, sums(5))
    assert go(limit=2)[0]["inputs"] == 2
    assert numbers(go()[1]) == [2, 3, 4]
    assert go(limit=2)[0]["accepted"] == 5


def test_only_changed_inputs_are_redone(go, tmp_path):
    rows = sums(4)
    write_seeds(tmp_path, rows, images=4)
    go()
    write_seeds(
        tmp_path, [rows[0], {"question": "What is 50 more than 4?"}, rows[2], rows[3] | {"answer": "1"}], 4
    )
    paint(tmp_path / "picture-2.png", 99)
    summary, calls = go()
    assert (numbers(calls), summary["accepted"], summary["labels"]) == ([2, 50], 4, {"contradicted": 1})


def test_a_removed_input_is_set_aside_and_comes_back_free(go, tmp_path):
    write_seeds(tmp_path, sums(3))
    go()
    write_seeds(tmp_path, sums(2))
    summary, _ = go()
    assert (summary["accepted"], summary["set_aside"]) == (2, 1)
    write_seeds(tmp_path, sums(3))
    summary, calls = go()
    assert (summary["accepted"], calls) == (3, [])


def test_changed_settings_are_refused_by_name_and_pacing_is_not(go, tmp_path):
    write_seeds(tmp_path, sums(2))
    go(limit=1)
    with pytest.raises(UsageError, match=r"verify\.min_votes was 2, now 3"):
        go(verify__min_votes=3)
    with pytest.raises(UsageError, match=r"roles\.refuter"):
        go(roles__refuter__name="another")
    with pytest.raises(UsageError, match="a run of `verify`"):
        go(graph="evolve")
    with pytest.raises(UsageError, match="model was 'scripted', now 'other'"):
        go(server_options={"models": ["other"]})
    assert go(concurrency=3, model__timeout=9, evolve__rounds=2)[0]["accepted"] == 2


def test_a_mistyped_model_can_be_put_right(go, tmp_path):
    write_seeds(tmp_path, sums(1))
    missing = {"screen": lambda call: Respond("The model does not exist.", status=404)}
    with pytest.raises(UsageError):
        go(model__name="typo", server_options=missing)
    assert go()[0]["accepted"] == 1


def test_an_outage_fails_its_rows_and_only_they_are_retried(go, tmp_path):
    write_seeds(tmp_path, sums(30))
    summary, _ = go(down_for(range(10, 21)), concurrency=1)
    assert (summary["accepted"], summary["rejected"], summary["failed"]) == (19, 0, 11)
    summary, calls = go()
    assert (summary["accepted"], summary["failed"], numbers(calls)) == (30, 0, list(range(10, 21)))
    assert [row["id"] for row in read_rows(tmp_path / "run")] == [f"q{n}" for n in range(30)]


def test_an_outage_inside_evolve_resumes_from_its_checkpoint(go, tmp_path):
    write_seeds(tmp_path, sums(1))
    summary, _ = go(down_for([11], "Refutation"), graph="evolve")
    assert (summary["failed"], summary["accepted"]) == (1, 0)
    assert (tmp_path / "run/checkpoints.db").exists()
    summary, calls = go(graph="evolve")
    assert {form_of(call) for call in calls} == {"Refutation"}
    assert not (tmp_path / "run/checkpoints.db").exists()
    go(graph="evolve", out="unbroken")
    assert read_rows(tmp_path / "run") == read_rows(tmp_path / "unbroken")


def test_a_lasting_outage_stops_the_run_early(go, tmp_path):
    write_seeds(tmp_path, sums(200))
    summary, _ = go(down_for(range(200)), concurrency=4)
    assert summary["failed"] < 50
    assert summary["failed"] + summary["pending"] == 200
    assert "in a row failed" in summary["stopped"]


def test_a_server_that_lists_models_but_never_answers_stops_the_run(go, tmp_path):
    write_seeds(tmp_path, sums(20))
    hanging = {"screen": lambda call: Respond(hang=True)}
    summary, _ = go(server_options=hanging, model__timeout=0.2, concurrency=2)
    assert (summary["accepted"], summary["rejected"], summary["failed"] + summary["pending"]) == (0, 0, 20)
    assert go()[0]["accepted"] == 20


def test_one_bad_reply_costs_one_row_and_is_kept(go, tmp_path):
    write_seeds(tmp_path, sums(10))
    cut = Respond('{"observations": [   ', finish_reason="length")
    summary, calls = go(Teacher(Solution=lambda call, usual: cut if "is 3 more" in call.prompt else usual))
    assert (summary["accepted"], summary["reasons"], summary["calls"]) == (9, {"truncated": 1}, len(calls))
    assert read_rows(tmp_path / "run", "rejected")[0]["evidence"]["rejection"]["reply"].startswith(
        '{"observations"'
    )


@pytest.mark.parametrize(
    "budget",
    [
        {"budget__tokens": 5000},
        {"budget__cost": 0.005, "model__prompt_price": 1, "model__completion_price": 1},
    ],
)
def test_a_budget_stops_the_run_and_nothing_is_paid_twice(go, tmp_path, budget):
    write_seeds(tmp_path, sums(20))
    summary, first = go(**budget)
    assert 5000 <= summary["prompt_tokens"] + summary["completion_tokens"] < 6000
    assert (summary["failed"], summary["rejected"], summary["pending"] > 0) == (0, 0, True)
    assert go(**budget)[1] == []
    summary, second = go()
    assert (summary["accepted"], len(first) + len(second)) == (20, 60)


def test_concurrency_caps_the_calls_in_flight(tmp_path):
    with scripted_server(Teacher(), latency=0.02) as server:
        verimill.run(
            "evolve", write_seeds(tmp_path, sums(4)), tmp_path / "run", served(server, concurrency=3)
        )
    assert server.peak == 3


def test_bad_input_costs_its_own_row_and_no_call(go, tmp_path):
    (tmp_path / "cut.png").write_bytes(paint(tmp_path / "whole.png").read_bytes()[:120])
    good = sums(1)[0]
    seeds = write_seeds(
        tmp_path, [good, good | {"image": "absent.png"}, good | {"image": "cut.png"}, {"question": ""}]
    )
    seeds.write_text(seeds.read_text() + '\n{"question": "cut off\n')
    summary, calls = go()
    assert (summary["inputs"], summary["accepted"], len(calls)) == (5, 1, 3)
    rejected = read_rows(tmp_path / "run", "rejected")
    assert [(row["line"], row["reason"]) for row in rejected] == [
        (2, "image_missing"), (3, "image_corrupt"), (4, "bad_record"), (6, "bad_line"),
    ]  # fmt: skip
    paint(tmp_path / "absent.png", 5)
    assert go()[0]["accepted"] == 2


def test_ids_are_never_paths_and_repeats_lose_no_row(go, tmp_path):
    ids = ["../x", "a", "a", "a#2", "a"]
    write_seeds(tmp_path, [row | {"id": name} for row, name in zip(sums(5), ids, strict=True)])
    before = set(tmp_path.iterdir())
    go()
    assert [row["id"] for row in read_rows(tmp_path / "run")] == ["../x", "a", "a#2", "a#2#2", "a#3"]
    assert set(tmp_path.iterdir()) == before | {tmp_path / "run"}


def test_two_seeds_that_evolve_into_one_question_give_one_row(go, tmp_path):
    write_seeds(tmp_path, [{"question": "What is 1 more than 4?"}, {"question": "What is 1 more than 5?"}])
    summary, _ = go(graph="evolve")
    assert summary["reasons"] == {"duplicate": 3}
    assert {row["seed_id"] for row in read_rows(tmp_path / "run")} == {"q0"}


def test_an_excluded_image_is_rejected_before_any_call(go, tmp_path):
    write_seeds(tmp_path, sums(2), images=2)
    summary, calls = go(exclude=[paint(tmp_path / "benchmark/1.png", 1, (192, 128)).parent])
    assert (summary["reasons"], numbers(calls)) == ({"contaminated": 1}, [0])
    with pytest.raises(UsageError, match="exclude"):
        go()


async def test_two_runs_at_once_and_a_blocking_run_inside_a_loop(tmp_path):
    seeds = write_seeds(tmp_path, sums(3))
    with scripted_server(Teacher()) as server:
        context = served(server)
        both = await asyncio.gather(
            *(verimill.arun("verify", seeds, tmp_path / name, context) for name in "ab")
        )
        third = verimill.run("verify", seeds, tmp_path / "c", context)
    assert [summary["accepted"] for summary in (*both, third)] == [3, 3, 3]


def test_a_folder_in_use_or_with_other_files_is_refused(go, tmp_path):
    write_seeds(tmp_path, sums(1))
    with hold(tmp_path / "run", create=True), pytest.raises(UsageError, match="Another process"):
        go()
    (tmp_path / "summary.json").write_text("mine")
    with pytest.raises(UsageError, match="would overwrite"):
        go(out=".")
    assert (tmp_path / "summary.json").read_text() == "mine"


def test_a_later_format_is_refused(go, tmp_path):
    write_seeds(tmp_path, sums(1))
    go()
    with Store(tmp_path / "run") as store:
        store.db.execute("pragma user_version = 99")
    with pytest.raises(UsageError, match="later Verimill"):
        go()


def test_the_report_shows_text_as_text_and_loads_nothing(go, tmp_path):
    write_seeds(tmp_path, [{"id": "<b>", "question": "<script>alert(1)</script> What is 1 more than 4?"}])
    go()
    page = (tmp_path / "run/report.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert page.count("src=") == page.count('src="data:image/') == 1


def test_a_mistyped_role_can_be_put_right_and_the_solvers_are_not_paid_again(go, tmp_path):
    write_seeds(tmp_path, sums(2))
    unknown = {
        "screen": lambda call: Respond("No such model.", status=404) if call.body["model"] == "typo" else None
    }
    with pytest.raises(UsageError):
        go(roles__policy__name="typo", server_options=unknown)
    assert go()[0]["accepted"] == 2
    _, calls = go(roles__policy__name="scripted")
    assert {form_of(call) for call in calls} == {"text"}
    assert [row["pass_rate"] for row in read_rows(tmp_path / "run")] == [1, 1]


def test_a_server_that_refuses_everything_rejects_nothing_for_good(go, tmp_path):
    write_seeds(tmp_path, sums(3))
    with pytest.raises(UsageError, match="refused every request"):
        go(lambda call: Respond("Unsupported content.", status=400))
    assert go()[0]["accepted"] == 3


def test_a_partial_pass_leaves_no_row_about_old_content(go, tmp_path):
    rows = [row | {"id": None} for row in sums(5)]
    write_seeds(tmp_path, rows[:4])
    go()
    write_seeds(tmp_path, rows[1:])
    go(limit=3)
    assert [row["answer"] for row in read_rows(tmp_path / "run")] == ["5", "6", "7"]
    paint(tmp_path / "picture-0.png", 99)
    go(budget__tokens=1)
    assert read_rows(tmp_path / "run") == []


def test_damaged_checkpoints_are_dropped(go, tmp_path):
    write_seeds(tmp_path, sums(2))
    go(limit=1)
    (tmp_path / "run/checkpoints.db").write_bytes(b"not a database" * 100)
    assert go()[0]["accepted"] == 2


def test_shared_files_hold_no_secret_and_no_path_of_this_machine(go, tmp_path):
    write_seeds(tmp_path, [*sums(1), {"question": "?", "image": "absent.png"}])
    go(model__extra_body={"api_key": "hunter2"})
    shared = "".join(path.read_text() for path in (tmp_path / "run").glob("*.[jh][st]*"))
    assert "absent.png" in shared
    assert "hunter2" not in shared
    assert str(tmp_path) not in shared


@pytest.mark.parametrize("empty", ["", " "], ids=["no token", "a blank"])
@pytest.mark.parametrize("good_calls", [0, 9])
def test_a_server_whose_replies_turn_empty_is_an_outage(tmp_path, go, empty, good_calls):
    write_seeds(tmp_path, sums(60))
    turns = itertools.count(1)
    broken = {"screen": lambda call: Respond(empty) if next(turns) > good_calls else None}
    summary, _ = go(server_options=broken, concurrency=2)
    assert (summary["rejected"], summary["failed"] > 0, summary["pending"] > 0) == (0, True, True)
    assert go()[0]["accepted"] == 60
