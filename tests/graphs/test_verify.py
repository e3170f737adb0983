"""The control flow of `verify`, on a scripted server."""

import asyncio
import json
import operator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypedDict

import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import StateGraph

from tests.support.runs import Teacher, form_of, paint, served
from tests.support.server import Respond, scripted_server
from verimill import Context, Finding
from verimill.graphs.verify import builder, graph

QUESTION = "What is 3 more than 4?"
CHOICES = ["5", "6", "7", "8"]


@pytest.fixture
def image(tmp_path):
    return str(paint(tmp_path / "picture.png"))


@pytest.fixture
def verify(image):
    def invoke(script=None, settings=None, channels=(), logprobs=False, **given):
        with scripted_server(script or Teacher(), logprobs) as server:
            context = served(server, **settings or {}).model_copy(update={"channels": list(channels)})
            return graph.invoke(
                {"question": QUESTION, "images": [image], **given}, context=context
            ), server.calls

    return invoke


def answering(*answers):
    """Solver branches answer so, in the order of their temperatures 0.2, 0.6 and 0.15."""
    by_branch = dict(zip((0.2, 0.6, 0.15), answers, strict=False))
    return lambda call, usual: usual | {"answer": by_branch[call.body["temperature"]]}


def changing(**fields):
    return lambda call, usual: usual | fields


def seeing(value):
    return changing(observations=[{"what": "a side", "value": value, "printed": True, "region": "top left"}])


def forms(calls):
    return [form_of(call) for call in calls]


def test_agreeing_solvers_take_three_calls_and_pass_five_checks(verify):
    row, calls = verify()
    assert (row["accepted"], row["answer"], row["label"]) == (True, "7", None)
    assert forms(calls) == ["Solution", "Solution", "Refutation"]
    assert {name: check["passed"] for name, check in row["evidence"]["gate"].items()} == dict.fromkeys(
        ("schema", "consensus", "visual", "refuter", "assertions"), True
    )
    assert all(call.body["messages"][0]["content"][0]["type"] == "image_url" for call in calls)


def test_equivalent_answers_agree(verify):
    row, calls = verify(Teacher(Solution=answering("7.0", r"\frac{14}{2}")))
    assert row["accepted"]
    assert len(calls) == 3


def test_a_split_calls_a_third_solver_on_another_view(verify):
    row, calls = verify(Teacher(Solution=answering("8", "7", "7")))
    assert (row["answer"], row["evidence"]["votes"]) == ("7", 2)
    assert calls[2].images != calls[0].images
    assert len({call.prompt for call in calls[:3]}) == 3


def test_three_answers_are_no_consensus_and_cost_no_refuter(verify):
    row, calls = verify(Teacher(Solution=answering("6", "7", "8")))
    assert (row["reason"], row["answer"]) == ("no_consensus", None)
    assert forms(calls) == ["Solution"] * 3


def test_agreeing_that_there_is_no_answer_is_no_answer(verify):
    row, _ = verify(Teacher(Solution=changing(answer="cannot be determined")))
    assert row["reason"] == "ungradable"


@pytest.mark.parametrize(
    "given", [{"choices": CHOICES}, {"question": f"{QUESTION} Choices: (A) 5 (B) 6 (C) 7 (D) 8"}]
)
def test_options_are_reordered_and_the_answer_is_the_original_letter(verify, given):
    row, calls = verify(**given)
    assert (row["answer"], row["answer_text"]) == ("C", "7")
    reordered = next(call.prompt for call in calls if call.body["temperature"] == 0.6)
    listed = [line[2:] for line in reordered.splitlines() if line.startswith("- ")]
    assert sorted(listed) == CHOICES
    assert all(moved != first for moved, first in zip(listed, CHOICES, strict=True))


def test_always_picking_the_first_option_is_no_consensus(verify):
    def first(call, usual):
        listed = [line[2:] for line in call.prompt.splitlines() if line.startswith("- ")]
        return usual | {"answer": listed[0] if listed else "A"}

    assert verify(Teacher(Solution=first), choices=CHOICES)[0]["reason"] == "no_consensus"


@pytest.mark.parametrize(
    ("given", "choices", "label"),
    [("7.00", None, "confirmed"), ("913", None, "contradicted"), ("C", CHOICES, "confirmed"),
     ("7", CHOICES, "confirmed"), ("A", CHOICES, "contradicted"), (0, None, "contradicted")],
)  # fmt: skip
def test_a_given_answer_is_audited_and_never_shown(verify, given, choices, label):
    row, calls = verify(answer=given, choices=choices)
    assert (row["label"], row["given_answer"], row["answer_text"]) == (label, str(given), "7")
    assert sorted(call.prompt for call in calls) == sorted(call.prompt for call in verify(choices=choices)[1])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"verdict": "wrong"}, "refuted"),
        ({"verdict": "ill-posed"}, "refuted"),
        ({"observations_hold": False}, "visual_conflict"),
        ({"assertions": "total = 3 + 5\nassert answer == total"}, "assertion_failed"),
        ({"assertions": "assert 3 + 4 == 7"}, "no_assertion"),
        ({"assertions": "assert answer == 7"}, "no_assertion"),
        ({"assertions": "low = 0\nassert answer > low"}, "no_assertion"),
        ({"assertions": "while True: pass\nassert answer == 3 + 4"}, "no_assertion"),
        ({"assertions": ""}, "no_assertion"),
    ],
)
def test_each_check_can_stop_a_row(verify, change, reason):
    row, calls = verify(Teacher(Refutation=changing(**change)))
    assert (row["accepted"], row["reason"]) == (False, reason)
    assert ("Decision" in forms(calls)) == (reason != "no_assertion")


def test_a_solver_that_cites_nothing_has_no_visual_support(verify):
    assert verify(Teacher(Solution=changing(observations=[])))[0]["reason"] == "no_visual_support"


def test_a_printed_number_that_ocr_misses_gets_a_close_look(verify):
    row, calls = verify(Teacher(Solution=seeing("41 cm")))
    assert row["reason"] == "visual_conflict"
    assert "41" not in next(call.prompt for call in calls if form_of(call) == "Transcript")
    assert verify(Teacher(Solution=seeing("41 cm"), Transcript=changing(numbers=["41"])))[0]["accepted"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I reject this answer.", "bad_reply"),
        (" ", "bad_reply"),
        ({"verdict": "stands"}, "bad_reply"),
        (Respond('{"check": "fine",   \n  \n  ', finish_reason="length"), "truncated"),
    ],
)
def test_an_unreadable_verdict_never_passes(verify, reply, reason):
    row, calls = verify(Teacher(Refutation=lambda call, usual: reply))
    assert row["reason"] == reason
    assert forms(calls).count("Refutation") == 2
    assert "reply" in row["evidence"]["rejection"]
    assert ("4096 tokens" in row["detail"]) == (reason == "truncated")


def test_a_revised_answer_is_solved_and_refuted_again(verify):
    solutions = iter(["8", "8", "7", "7"])
    row, calls = verify(
        Teacher(
            Solution=lambda call, usual: usual | {"answer": next(solutions)},
            Decision=changing(action="revise", answer="7"),
        )
    )
    assert (row["accepted"], row["answer"]) == (True, "7")
    assert forms(calls) == [
        "Solution",
        "Solution",
        "Refutation",
        "Decision",
        "Solution",
        "Solution",
        "Refutation",
    ]
    assert [h["answer"] for h in row["evidence"]["earlier"]["hypotheses"]] == ["8", "8"]


def test_the_decider_alone_cannot_pass_an_answer(verify):
    revising = Teacher(Solution=changing(answer="8"), Decision=changing(action="revise", answer="7"))
    assert verify(revising)[0]["reason"] == "no_consensus"
    row, calls = verify(Teacher(Refutation=changing(verdict="wrong"), Decision=changing(action="keep")))
    assert row["reason"] == "refuted"
    assert forms(calls).count("Decision") == 1


def test_a_kept_answer_passes_if_the_refuter_then_approves(verify):
    def relenting(call, usual):
        return usual if "overruled" in call.prompt else usual | {"verdict": "wrong"}

    assert verify(Teacher(Refutation=relenting, Decision=changing(action="keep")))[0]["accepted"]


def test_a_channel_is_one_function(verify):
    def no_sevens(claim):
        return (
            Finding("refutes", f"a seven in {claim.pictures[0].image.size}") if claim.answer == "7" else None
        )

    async def content(claim):
        return Finding("supports", "fine")

    row, _ = verify(channels=[no_sevens])
    assert (row["reason"], row["detail"]) == ("visual_conflict", "user:no_sevens: a seven in (96, 64)")
    assert verify(channels=[content])[0]["accepted"]
    with pytest.raises(TypeError, match="Finding or None"):
        verify(channels=[lambda claim: False])


@pytest.mark.parametrize(
    ("given", "reason"),
    [({"images": ["absent.png"]}, "image_missing"), ({"images": []}, "bad_record"),
     ({"question": " "}, "bad_record"), ({"question": "x" * 30_000}, "bad_record"),
     ({"choices": ["only"]}, "bad_record")],
)  # fmt: skip
def test_a_bad_row_costs_no_call(verify, given, reason):
    row, calls = verify(**given)
    assert (row["reason"], calls) == (reason, [])


def test_the_policys_pass_rate_is_stored(verify):
    tries = iter(["Answer: 7", "Answer: 8", "Answer: 7 or 8", Respond("Answer: 7", finish_reason="length")])
    settings = {"roles__policy__name": "scripted", "verify__policy_samples": 4}
    assert verify(Teacher(text=lambda call, usual: next(tries)), settings)[0]["pass_rate"] == 0.25


@pytest.mark.parametrize(
    ("seen", "blind", "reason"),
    [(0.9, 0.3, None), (0.5, 0.1, "low_confidence"), (0.9, 0.85, "no_visual_support")],
)
def test_a_small_model_must_be_sure_and_owe_that_to_the_image(verify, seen, blind, reason):
    def script(call):
        right = next(line[0] for line in call.prompt.splitlines() if line.endswith(". 7"))
        p = seen if call.images else blind
        return Respond(right, probabilities={x: p if x == right else (1 - p) / 3 for x in "ABCD"})

    row, _ = verify(script, {"model__small": True}, logprobs=True, choices=CHOICES)
    assert (row["reason"], row["answer"]) == (reason, None if reason else "C")


def test_a_threads_next_question_inherits_nothing(image):
    remembering, thread = builder.compile(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    with scripted_server(Teacher()) as server:
        first = {"question": QUESTION, "images": [image], "choices": CHOICES, "answer": "C"}
        assert remembering.invoke(first, thread, context=served(server))["label"] == "confirmed"
        second = {"question": "What is 9 more than 4?", "images": [image]}
        row = remembering.invoke(second, thread, context=served(server))
    assert (row["answer"], row["choices"], row["given_answer"], row["label"]) == ("13", None, None, None)


def test_a_thread_left_at_a_revision_starts_its_next_question_afresh(image):
    remembering, thread = builder.compile(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    eight = Teacher(
        Solution=lambda call, usual: usual | {"answer": "8"} if QUESTION in call.prompt else usual,
        Decision=changing(action="revise", answer="7"),
    )
    with scripted_server(eight) as server:
        first = {"question": QUESTION, "images": [image]}
        remembering.invoke(first, thread, context=served(server), interrupt_after=["decide"])
        assert remembering.get_state(thread).next == ("hypothesise",)
        second = first | {"question": "What is 9 more than 4?"}
        assert remembering.invoke(second, thread, context=served(server))["answer"] == "13"


@pytest.mark.parametrize("first_is_slow", [True, False])
def test_the_reason_does_not_depend_on_which_solver_fails_first(verify, first_is_slow):
    def script(call):
        first = call.prompt.startswith("Solve")
        delay = 0.1 * (first == first_is_slow)
        return Respond("No form.", finish_reason="length" if first else "stop", delay=delay)

    assert verify(script)[0]["reason"] == "truncated"


def test_one_context_serves_many_event_loops(image):
    with scripted_server(Teacher()) as server:
        context = {"base_url": server.url}
        for number in (1, 2):
            given = {"question": f"What is {number} more than 4?", "images": [image]}
            assert asyncio.run(graph.ainvoke(given, context=context))["answer"] == str(number + 4)


class ChatTeacher(BaseChatModel):
    _llm_type = "teacher"

    def _generate(self, messages, *_, **__):
        prompt = messages[-1].text
        reply = Teacher().refutation(prompt) if "observations_hold" in prompt else Teacher().solution(prompt)
        return ChatResult(generations=[ChatGeneration(message=AIMessage(json.dumps(reply)))])


def test_as_a_subgraph_with_the_hosts_chat_model(image):
    class Host(TypedDict):
        question: str
        images: list[str]
        answer: str
        notes: Annotated[list, operator.add]

    @dataclass
    class HostContext:
        verimill: Context

    host = StateGraph(Host, context_schema=HostContext).add_node("verify", graph).set_entry_point("verify")
    given = {"question": QUESTION, "images": [image]}
    assert host.compile().invoke(given, context=HostContext(Context(model=ChatTeacher())))["answer"] == "7"


def test_an_answer_that_bridges_two_others_is_no_vote(verify):
    assert verify(Teacher(Solution=answering("7 m", "7 cm", "7")))[0]["reason"] == "no_consensus"
    assert verify(Teacher(Solution=answering("7", "7 cm")), answer="7 m")[0]["label"] == "contradicted"


def test_abstaining_selects_no_option(verify):
    row, _ = verify(Teacher(Solution=changing(answer="NO_ANSWER")), choices=["7", "Cannot be determined"])
    assert row["reason"] == "ungradable"


@pytest.mark.parametrize(("reasoning", "reason"), [("", "bad_reply"), ("So the answer is 8.", "ungradable")])
def test_reasoning_must_exist_and_end_in_the_answer(verify, reasoning, reason):
    assert verify(Teacher(Solution=changing(reasoning=reasoning)))[0]["reason"] == reason


@pytest.mark.parametrize(
    ("test", "reason"),
    [("answer in sold", "no_assertion"), ("sold[answer] == max(sold.values())", None)],
)
def test_assertions_must_tell_a_name_from_its_rivals(verify, test, reason):
    code = f"sold = {{'Apples': 5, 'Pears': 1}}\nassert {test}"
    teacher = Teacher(Solution=changing(answer="Apples"), Refutation=changing(assertions=code))
    assert verify(teacher)[0]["reason"] == reason


@pytest.mark.parametrize(
    ("what", "value", "reason"),
    [("Number of apples harvested", "910", "visual_conflict"), ("the Apple bar", "860 kg", None),
     ("position of Apples", "1", None), ("Apples and Pears", "1400", None)],
)  # fmt: skip
def test_any_agreeing_solvers_reading_is_held_against_the_measured_figure(verify, what, value, reason):
    def second_sees(call, usual):
        seen = {"what": what, "value": value, "printed": False, "region": "centre"}
        return usual | {"observations": [seen]} if call.body["temperature"] == 0.6 else usual

    chart = Path(__file__).parents[2] / "examples/charts/orchard_harvest_bars.png"
    assert verify(Teacher(Solution=second_sees), images=[str(chart)])[0]["reason"] == reason


@pytest.mark.parametrize(
    ("question", "said", "reason"),
    [("What is it?", "Cat.", None), ("Is it a cat?", "Yes!", "low_confidence"), ("是猫吗？", "是", "low_confidence"),
     ("A cat or a dog?", "Cat.", "low_confidence"), ("What is it?", "Unreadable.", "ungradable")],
)  # fmt: skip
def test_a_small_models_coin_flip_is_no_answer(verify, question, said, reason):
    def script(call):
        first = said.rstrip(".!")
        return Respond(said, probabilities={first: 0.5}) if call.images else "Nothing"

    assert verify(script, {"model__small": True}, logprobs=True, question=question)[0]["reason"] == reason


@pytest.mark.parametrize(
    "choices", [{"b": 6, "a": 5, "c": 7}, ["(A) 5", "(B) 6", "(C) 7"], ["A. 5", "B. 6", "C. 7"]]
)
def test_options_may_bring_their_own_letters(verify, choices):
    row, _ = verify(choices=choices)
    assert (row["answer"], row["choices"]) == ("C", ["5", "6", "7"])


@pytest.mark.parametrize(
    "given", [{"question": f"{QUESTION} (A) 7 (B) 8", "choices": ["8", "7"]}, {"choices": "78"}]
)
def test_options_that_could_be_misread_are_refused(verify, given):
    assert verify(**given)[0]["reason"] == "bad_record"


def test_a_misspelt_context_key_is_refused():
    with pytest.raises(ValueError, match="baseurl"):
        Context(baseurl="http://127.0.0.1:1")


@pytest.mark.parametrize(("direct", "reason"), [("860", None), ("540", "visual_conflict")])
def test_where_a_small_model_cannot_confirm_facts_its_own_answer_is_measured(verify, direct, reason):
    def script(call):
        return direct if "largest bar" in call.prompt and call.images else "1"

    chart = str(Path(__file__).parents[2] / "examples/charts/orchard_harvest_bars.png")
    question = "What is the value of the largest bar?"
    row, _ = verify(script, {"model__small": True}, logprobs=True, question=question, images=[chart])
    assert (row["reason"], "program" in row["evidence"]) == (reason, False)
