"""The control flow of `evolve`, on a scripted server. The table is really read by OCR."""

import re
from pathlib import Path

import pytest

from tests.support.runs import Teacher, form_of, paint, served
from tests.support.server import scripted_server
from verimill.graphs.evolve import graph
from verimill.tools.sandbox import run_program

TABLE = str(Path(__file__).parents[2] / "examples/charts/support_tickets_table.png")
PRINTED = {
    "Billing, Opened": 148, "Shipping, Opened": 263, "Accounts, Opened": 97, "Returns, Opened": 185,
    "Billing, Closed": 131, "Shipping, Closed": 240, "Accounts, Closed": 92, "Returns, Closed": 156,
}  # fmt: skip


@pytest.fixture
def evolve(tmp_path):
    def invoke(script=None, seed=None, **settings):
        given = {"id": "s", "images": [str(paint(tmp_path / "p.png"))], "question": "What is 1 more than 4?"}
        with scripted_server(script or Teacher()) as server:
            return graph.invoke(given | (seed or {}), context=served(server, **settings)), server.calls

    return invoke


def reasons(output):
    return [row["reason"] for row in output["rejected"]]


def writing(*questions):
    rows = [{"question": question, "working": "", "answer": "0"} for question in questions]
    return lambda call, usual: {"questions": rows}


def reading(values):
    def reply(call, usual):
        asked = re.findall(r"^(\d+)\. (.+)$", call.prompt, re.MULTILINE)
        return {"values": [{"number": int(number), "value": str(values[name])} for number, name in asked]}

    return reply


def compose(evolve, values=PRINTED, question="", **settings):
    seed = {"images": [TABLE], "question": question}
    return evolve(Teacher(Values=reading(values)), seed, evolve__operators=["compose"], **settings)


def test_three_candidates_take_five_calls_each(evolve):
    output, calls = evolve()
    assert [(row["id"], row["seed_id"], row["answer"], row["round"]) for row in output["accepted"]] == [
        ("s/w1", "s", "24", 1), ("s/w2", "s", "25", 1), ("s/w3", "s", "26", 1),
    ]  # fmt: skip
    assert len({row["operator"] for row in output["accepted"]}) == 3
    assert len(calls) == 15
    assert [bool(call.images) for call in calls if form_of(call) == "Guess"] == [False] * 3
    evidence = output["accepted"][0]["evidence"]
    assert set(evidence["route"]) >= {"family", "answer_type", "tools", "evidence"}
    assert set(evidence["question_gate"]) >= {"grounded", "consistent", "harder", "new", "needs_image"}


def test_a_second_round_evolves_the_accepted_questions(evolve):
    output, _ = evolve(evolve__rounds=2, evolve__candidates=2)
    assert [(row["parent_id"], row["round"]) for row in output["accepted"]] == [
        ("s", 1), ("s", 1), ("s/w1", 2), ("s/w1", 2), ("s/w2", 2), ("s/w2", 2),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("field", "reason"),
    [("grounded", "not_grounded"), ("consistent", "inconsistent"), ("harder", "not_harder"),
     ("new", "duplicate"), ("same_language", "wrong_language")],
)  # fmt: skip
def test_a_candidate_that_the_judge_faults_is_never_solved(evolve, field, reason):
    def judge(call, usual):
        usual["judgements"][1][field] = False
        return usual

    output, calls = evolve(Teacher(Judgements=judge))
    assert (len(output["accepted"]), reasons(output)) == (2, [reason])
    assert sum("21 more than" in call.prompt for call in calls) == 1


def test_a_candidate_that_the_judge_leaves_out_does_not_pass(evolve):
    output, _ = evolve(Teacher(Judgements=lambda call, usual: {"judgements": usual["judgements"][:1]}))
    assert (len(output["accepted"]), reasons(output)) == (1, ["bad_reply"] * 2)


def test_repeats_and_other_languages_need_no_judge(evolve):
    questions = writing("what is 1 more  than 4", "图中比四多二的数是多少？", " ")
    output, calls = evolve(Teacher(Rewrites=questions))
    assert reasons(output) == ["duplicate", "wrong_language", "bad_reply"]
    assert [form_of(call) for call in calls] == ["Route", "Rewrites"]


@pytest.mark.parametrize("draft_is_right", [True, False])
def test_a_question_that_is_answered_blind_is_rejected(evolve, draft_is_right):
    changes = {} if draft_is_right else {"Rewrites": writing("What is 20 more than 4?")}
    output, calls = evolve(
        Teacher(Guess=lambda call, usual: usual | {"answer": "24"}, **changes), evolve__candidates=1
    )
    assert (output["accepted"], reasons(output)) == ([], ["answerable_blind"])
    assert any(form_of(call) == "Solution" for call in calls) != draft_is_right


@pytest.mark.parametrize(
    ("changes", "reason"),
    [({"Route": lambda *_: "?"}, "bad_reply"), ({"Rewrites": lambda *_: "?"}, "bad_reply"),
     ({"Rewrites": writing()}, "no_candidates")],
)  # fmt: skip
def test_a_seed_with_no_candidate_still_gets_a_row(evolve, changes, reason):
    output, _ = evolve(Teacher(**changes))
    assert [(row["seed_id"], row["reason"]) for row in output["rejected"]] == [("s", reason)]


def test_composed_rows_hold_their_facts_and_program(evolve):
    output, calls = compose(evolve)
    assert len({row["question"] for row in output["accepted"]}) == 6
    assert sorted(form_of(call) for call in calls) == ["Guess"] * 6 + ["Values"] * 2
    assert not any("148" in call.prompt for call in calls if form_of(call) == "Values")
    for row in output["accepted"]:
        assert str(run_program(row["program"]).value) == row["answer"]
        assert all(PRINTED[fact["label"]] == fact["value"] for fact in row["facts"])
        assert all(check["passed"] for check in row["evidence"]["gate"].values())


def test_an_unconfirmed_fact_is_not_used_and_its_series_is_named_item_by_item(evolve):
    output, _ = compose(evolve, PRINTED | {"Shipping, Opened": 268}, evolve__compositions=30)
    opened = [
        (fact["label"], row["question"])
        for row in output["accepted"]
        for fact in row["facts"]
        if "Opened" in fact["label"]
    ]
    assert opened
    assert all(label != "Shipping, Opened" and label.split(",")[0] in question for label, question in opened)


def test_with_no_confirmed_fact_nothing_is_composed(evolve):
    output, _ = compose(evolve, dict.fromkeys(PRINTED, 1))
    assert (output["accepted"], reasons(output)) == ([], ["no_facts"])


def test_an_image_with_no_figure_costs_a_small_model_no_call(evolve):
    output, calls = evolve(model__small=True)
    assert (reasons(output), calls) == (["no_facts"], [])


def test_composed_questions_get_deeper_with_each_round(evolve):
    output, _ = compose(evolve, evolve__rounds=2)
    depths = {row["id"]: row["depth"] for row in output["accepted"]}
    children = [row for row in output["accepted"] if row["round"] == 2]
    assert children
    assert all(row["depth"] > depths[row["parent_id"]] for row in children)


@pytest.mark.parametrize(
    ("question", "depths"), [("", {0, 1, 2}), ("What is the Opened value for Billing?", {1, 2})]
)
def test_the_chosen_depths_are_composed_where_they_ask_more_than_the_seed(evolve, question, depths):
    output, _ = compose(evolve, question=question, evolve__depths=[2, 0, 1])
    assert {row["depth"] for row in output["accepted"]} == depths
    for row in output["accepted"]:
        assert row["depth"] or int(row["answer"]) == PRINTED[row["facts"][0]["label"]]


def test_composed_questions_keep_a_chinese_seeds_language(evolve):
    output, _ = compose(evolve, question="表中有几个团队？")
    assert output["accepted"]
    assert all(re.search("[\u4e00-\u9fff]", row["question"]) for row in output["accepted"])


def test_verify_is_a_subgraph():
    assert [name for name, _ in graph.get_subgraphs()] == ["verify"]


def test_a_blind_guess_that_the_reward_would_pay_counts(evolve):
    written = {"questions": [{"question": "What is 9 more than 4, over 3?", "working": "", "answer": "13/3"}]}
    output, _ = evolve(
        Teacher(Rewrites=lambda *_: written, Guess=lambda call, usual: usual | {"answer": "4.3333"})
    )
    assert reasons(output) == ["answerable_blind"]


@pytest.mark.parametrize(
    ("name", "used"), [("Billing.", True), ("Returns", True), ("148", True), ("Biling.", False)]
)
def test_a_row_whose_name_a_small_model_spells_otherwise_is_not_used(evolve, name, used):
    def script(call):
        if asked := re.search(r"value of (\w+)", call.prompt):
            return str(PRINTED[f"{asked[1]}, Opened"])
        return name if "name has the value 148" in call.prompt else "0"

    output, _ = evolve(
        script, {"images": [TABLE], "question": ""}, model__small=True, evolve__compositions=20
    )
    labels = {fact["label"] for row in output["accepted"] for fact in row["facts"]}
    assert labels
    assert any(label.startswith("Billing") for label in labels) == used
