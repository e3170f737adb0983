import json

import pytest

from tests.support.audits import fill_in, group, row, store_rows
from tests.support.runs import Teacher, make_run, read_rows, sums
from verimill.auditing.api import audit
from verimill.auditing.checks import GATE, leading_answer
from verimill.auditing.sheets import write_sample
from verimill.auditing.statistics import interval, percent, span
from verimill.errors import UsageError
from verimill.memory.marks import audit_statement
from verimill.memory.store import Store
from verimill.nodes.verify.gate import run_checks
from verimill.running.folder import hold

MIXED = [*group("sure", 80, 0, 1.0), *group("likely", 38, 2, 0.92), *group("unsure", 20, 20, 0.65)]


def files(run):
    return {path.name: path.read_bytes() for path in run.glob("*.json*")}


def test_a_real_run_is_audited_by_its_given_answers(tmp_path):
    def refute(call, usual):
        doubted = Teacher.terms(call.prompt)[0] >= 4
        return usual | {"verdict": "wrong"} if doubted else usual

    given = ["4", "5", "6", "99", "8", "99", None]
    rows = [seed | {"answer": answer} for seed, answer in zip(sums(7), given, strict=True)]
    run = make_run(tmp_path, "verify", rows, script=Teacher(Refutation=refute))
    result = audit(run)
    assert (result["right"], result["labels"], result["yield"]) == (3, 4, 4 / 7)
    assert result["interval"] == pytest.approx([0.1941, 0.9937], abs=1e-4)
    assert {"check": "refuter", "stopped": 3, "alone": 3, "graded": 2, "wrong": 1} in result["checks"]
    assert "not independent" in result["statement"]
    assert json.loads((run / "audit.json").read_text()) == result
    assert "3 of 4 match" in (run / "report.html").read_text(encoding="utf-8")
    by_gold = audit(run, gold=tmp_path / "seeds.jsonl")
    assert (by_gold["source"], by_gold["precision"], by_gold["checks"]) == ("gold", 0.75, result["checks"])


def test_a_seeds_gold_never_grades_an_evolved_row(tmp_path):
    run = make_run(tmp_path, "evolve", [{"question": "What is 1 more than 4?", "answer": "24"}])
    evolved = read_rows(run)
    result = audit(run, gold=tmp_path / "seeds.jsonl")
    assert (result["accepted"], result["precision"]) == (len(evolved), None)
    assert "says nothing about the questions evolved" in result["notes"][0]
    (tmp_path / "gold.csv").write_text(f"id,answer\n{evolved[0]['id']},{evolved[0]['answer']}\n")
    result = audit(run, gold=tmp_path / "gold.csv")
    assert (result["precision"], result["speaks_for"]) == (1, 1)
    assert f"nothing about the other {len(evolved) - 1}" in result["statement"]
    assert "earlier audit still holds" in audit(run)["notes"][0]


def test_the_leading_answer_of_a_stopped_row():
    votes = {"hypotheses": [{"answer": answer} for answer in ("3", None, "1/2", "0.5")]}
    assert leading_answer({"evidence": votes}) == "1/2"
    assert leading_answer({"evidence": votes | {"decision": {"action": "revise", "answer": "7"}}}) == "7"
    assert leading_answer({}) is None


def test_a_gate_is_applied_replaced_and_undone(tmp_path):
    before = files(store_rows(tmp_path, MIXED))
    result = audit(tmp_path, target_precision=0.9)
    assert (result["gate"]["name"], result["guaranteed"], len(read_rows(tmp_path))) == (
        "confidence_90",
        0.9,
        120,
    )
    assert {one["reason"] for one in read_rows(tmp_path, "rejected")} == {"below_precision"}
    assert json.loads((tmp_path / "summary.json").read_text())["reasons"] == {"below_precision": 40}
    assert {"check": "below_precision", "stopped": 40, "alone": 40, "graded": 40, "wrong": 20} in result[
        "checks"
    ]
    assert audit(tmp_path, target_precision=0.95)["accepted"] == 80
    assert audit(tmp_path, target_precision=0.7)["accepted"] == 160
    audit(tmp_path, target_precision=0.95)
    assert audit(tmp_path, reset_gate=True)["guaranteed"] is None
    assert files(tmp_path).items() >= before.items()


def test_what_is_stated_after_selection_allows_for_it(tmp_path):
    audit(store_rows(tmp_path, MIXED), target_precision=0.9)
    again = audit(tmp_path)
    assert "at least 90%" in again["statement"]
    assert "98.3" not in again["statement"]
    assert again["interval"][0] < interval(118, 120)[0]


def test_a_gate_holds_for_later_passes_but_its_guarantee_must_be_earned_again(tmp_path):
    audit(store_rows(tmp_path, MIXED), target_precision=0.9)
    store_rows(tmp_path, [*MIXED, *group("bad", 0, 30, 1.0), row("weak", True, 0.61)])
    with Store(tmp_path) as store:
        assert store.verdict_counts() == {None: 150, "below_precision": 41}
        assert audit_statement(store) is None
    result = audit(tmp_path)
    assert result["guaranteed"] is None
    assert "widened" in result["statement"]


def test_a_sample_drawn_under_a_gate_can_still_loosen_it(tmp_path):
    audit(store_rows(tmp_path, MIXED), target_precision=0.95)
    with Store(tmp_path) as store:
        sheet = write_sample(store, 60).path
    result = audit(tmp_path, marks=fill_in(sheet, lambda line: "yes"), target_precision=0.9)
    assert (result["source"], result["gate"]["name"], result["speaks_for"]) == ("marks", "own", 160)


@pytest.mark.parametrize(
    ("rows", "more", "why"),
    [
        ([row("a")], 59, "at least 59 labels"),
        (group("a", 10, 0, 1.0), 49, "about 49 more"),
        (group("a", 9, 1, 1.0), 83, "at least 83 more labels, all right"),
        (group("a", 70, 30, 1.0), None, "No gate can reach it"),
        (group("a", 170, 30, 1.0) + group("b", 1500, 0, 0.6), None, "would void the guarantee"),
        ([], 59, "at least 59 labels"),
    ],
)
def test_a_target_that_is_not_met_changes_nothing(tmp_path, rows, more, why):
    before = files(store_rows(tmp_path, rows))
    target = audit(tmp_path, target_precision=0.95)["target"]
    assert (target["gate"], target["more_labels"]) == (None, more)
    assert why in target["why"]
    assert files(tmp_path) == before


@pytest.mark.parametrize("target", [0, 1, 95, -0.5, float("nan")])
def test_a_target_is_a_share(tmp_path, target):
    with pytest.raises(UsageError, match=r"such as 0\.95"):
        audit(tmp_path, target_precision=target)


def test_a_run_in_progress_is_not_audited(tmp_path):
    with hold(store_rows(tmp_path, [])), pytest.raises(UsageError, match="Another process"):
        audit(tmp_path)


def test_rounding_never_flatters():
    assert [percent(0.99999), percent(1), percent(2 / 3)] == ["99.9%", "100.0%", "66.7%"]
    assert span(0.8999, 0.9501) == "89.9% to 95.1%"


def test_the_checks_are_those_of_the_gate():
    assert tuple(run_checks({})) == GATE
