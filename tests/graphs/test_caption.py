"""The control flow of `caption`, on a scripted server and a real clip."""

import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

import verimill
from tests.support.captions import FALSE, GOOD, POOR, RICH, Studio
from tests.support.runs import form_of, read_rows, served
from tests.support.server import Respond, scripted_server
from tests.support.videos import shots, write_clip
from verimill.errors import UsageError
from verimill.graphs.caption import builder, graph
from verimill.nodes.caption.api import check_claims
from verimill.nodes.caption.prompts import CAUTIONS
from verimill.settings.principles import load_principles
from verimill.tools.video import sampling

TASK = "Describe this video in detail."


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "block.mp4"
    write_clip(path, shots(("red", 40)))
    return str(path)


@pytest.fixture
def caption(clip):
    def invoke(script, dimensions=("detailed",), logprobs=False, **settings):
        with scripted_server(script, logprobs) as server:
            context = served(
                server, **{"caption__frames": 2, "caption__min_score": 1, "caption__min_margin": 5} | settings
            )
            output = graph.invoke({"video": clip, "dimensions": list(dimensions)}, context=context)
        return [*output["accepted"], *output["rejected"]], server.calls

    return invoke


def actions(row):
    return [attempt["action"] for attempt in row["evidence"]["trajectory"]]


@pytest.mark.parametrize("way", [{}, {"logprobs": True}, {"logprobs": True, "model__small": True}])
def test_a_better_caption_is_paired_with_a_worse_under_the_neutral_prompt(caption, way):
    (row,), calls = caption(Studio(f"{POOR} {FALSE}", RICH), caption__max_steps=1, **way)
    assert actions(row) == ["generate", "trim", "refine"]
    assert (row["id"], row["prompt"], row["caption"]) == ("block.mp4", TASK, RICH)
    assert (row["chosen"], row["rejected"]) == (RICH, f"{POOR} {FALSE}")
    assert row["margin"] > row["evidence"]["noise"] == 0
    first, _, last = row["evidence"]["trajectory"]
    assert "unicorn" in first["suggestion"] and last["prompt"] != first["prompt"]
    assert len(calls[0].images) == 2
    assert (f"{row['times'][1]:.1f} seconds" in calls[0].prompt) == ("model__small" not in way)
    assert json.loads(json.dumps(row)) == row


def test_a_first_try_at_the_threshold_stops_without_a_pair_in_few_calls(caption):
    (row,), calls = caption(Studio(RICH), caption__threshold=50)
    assert actions(row) == ["generate"] and row["score"] >= 50
    assert not {"chosen", "rejected", "margin"} & row.keys()
    assert (
        len(calls) == 6
    )  # The caption, the test for probabilities, and two votes on claims and on principles.


def test_a_drop_returns_to_the_best_prompt_with_the_failed_reasoning(caption):
    studio = Studio(POOR, GOOD, FALSE, POOR)
    (row,), _ = caption(studio, caption__max_steps=3)
    assert actions(row) == ["generate", "refine", "refine", "reflect"]
    best, failed = studio.amendments[2].split("did worse")
    assert "try 1" in best and GOOD in best
    assert "try 2" in failed and "Thought 2." in failed
    assert (row["caption"], row["rejected"]) == (GOOD, FALSE)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["refine", "reflect", "reflect"]),
        ({"caption__patience": 2}, ["refine", "refine", "reflect"]),
        ({"caption__reflect": False}, ["refine", "refine", "refine"]),
    ],
)
def test_patience_and_the_step_limit(caption, settings, expected):
    (row,), _ = caption(Studio(GOOD, POOR), caption__max_steps=3, **settings)
    assert actions(row)[1:] == expected and row["caption"] == GOOD


def test_a_small_model_never_gets_a_request_twice_nor_writes_its_own(caption):
    (row,), calls = caption(Studio(GOOD, f"{FALSE} A unicorn sings."), logprobs=True, model__small=True)
    assert actions(row) == ["generate", "refine", "reflect", "reflect", "reflect"]
    prompts = [attempt["prompt"] for attempt in row["evidence"]["trajectory"]]
    assert len(set(prompts)) == 5 and not any("unicorn" in prompt for prompt in prompts)
    assert all(form_of(call) == "text" for call in calls)


def test_false_claims_bring_a_small_model_a_caution(caption):
    (row,), _ = caption(
        Studio(f"{FALSE} A unicorn sings. Two unicorn foals sleep."),
        logprobs=True,
        model__small=True,
        caption__max_steps=1,
    )
    assert row["reason"] == "unsupported" and "caption" not in row
    assert row["evidence"]["trajectory"][1]["guidance"] == CAUTIONS[0].format(task=TASK[:-1])


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (f"{POOR[:-1]}, with a unicorn beside it.", POOR),
        (f"{POOR[:-1]}, possibly waiting for a friend.", POOR),
        (f"{POOR} {FALSE} It is tall and silver.", POOR),
        (f"{POOR} {POOR} The video is very interesting.", POOR),
        (f"{POOR} The mood is calm. The camera zooms in.", POOR),
        (Respond(f"{POOR} A black square slides along the", finish_reason="length"), POOR),
        (f"## Caption\n- **{POOR}**", POOR),
    ],
)
def test_only_whole_supported_sentences_are_accepted(caption, written, kept):
    (row,), _ = caption(Studio(written), caption__max_steps=0)
    assert row["caption"] == kept


def test_what_a_small_judge_believes_without_frames_is_padding(caption):
    studio = Studio(f"{POOR} The stage is well lit.")
    (row,), _ = caption(studio, logprobs=True, model__small=True, caption__max_steps=0, caption__min_score=1)
    first, trimmed = row["evidence"]["trajectory"]
    assert first["padding"] == ["The stage is well lit."] and first["score"] < trimmed["score"]
    assert row["caption"] == POOR


def test_a_small_judge_sees_only_the_time_that_is_named_and_never_confirms_an_order(clip):
    claims = [
        "A block is there at the start.",
        "The clip ends with a block.",
        "A block comes before a square.",
    ]
    with scripted_server(Studio(), logprobs=True) as server:
        assert check_claims(clip, claims, served(server, model__small=True)) == [0.9, 0.9, 0.4]
    start, end, whole = (
        next(c.images for c in server.calls if word in c.prompt) for word in ("start", "ends", "before")
    )
    assert (start, end) == (whole[:2], whole[-2:])


def test_a_remark_that_cannot_be_checked_is_cut_but_makes_no_pair(caption):
    (row,), _ = caption(Studio(f"{RICH[:-1]}, suggesting a studio."), caption__max_steps=0)
    assert row["caption"] == RICH and "chosen" not in row


def test_a_gap_that_other_frames_do_not_show_gives_no_pair(caption):
    shown = []

    def first(call):
        shown.append(call.images)
        return POOR

    studio = Studio(first, GOOD, doubts=lambda claim, call: "square" in claim and call.images != shown[0])
    (row,), _ = caption(studio, caption__max_steps=1)
    assert row["caption"] == GOOD and "chosen" not in row and row["evidence"]["noise"] > 0


def test_a_small_judges_caption_must_pass_on_other_frames_too(caption):
    shown = []

    def first(call):
        shown.append(call.images)
        return POOR

    studio = Studio(first, GOOD, doubts=lambda claim, call: "square" in claim and call.images != shown[0])
    (row,), _ = caption(studio, logprobs=True, model__small=True, caption__max_steps=1)
    assert row["caption"] == POOR


def test_a_claim_on_which_the_votes_split_is_neither_kept_nor_held_against_a_caption(caption):
    studio = Studio(GOOD, doubts=lambda claim, call: "square" in claim and f"1. {claim}" in call.prompt)
    (row,), _ = caption(studio, caption__max_steps=0)
    assert row["caption"] == POOR and "chosen" not in row


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(" ", "bad_reply"), (Respond("A white block and a", finish_reason="length"), "truncated")],
)
def test_a_bad_reply_costs_its_own_dimension(caption, reply, reason):
    studio = Studio(lambda call: reply if "background" in call.prompt else RICH)
    rows, _ = caption(studio, dimensions=(), caption__max_steps=0)
    assert [(row["dimension"], row.get("reason")) for row in rows] == [
        ("camera", None), ("short", None), ("main_object", None), ("detailed", None), ("background", reason),
    ]  # fmt: skip
    assert rows[1]["caption"] == POOR


def test_a_later_bad_reply_keeps_the_best_caption_so_far(caption):
    (row,), _ = caption(Studio(GOOD, " "))
    assert row["caption"] == GOOD and row["evidence"]["stopped"]["reason"] == "bad_reply"


def test_a_judge_that_skips_a_question_passes_nothing(caption):
    studio = Studio(GOOD)
    (row,), _ = caption(lambda c: {"answers": [{"number": 1, "yes": True}]} if c.schema else studio(c))
    assert row["reason"] == "bad_reply"


def test_a_judge_that_refuses_fails_no_claim(caption):
    studio = Studio(GOOD)
    (row,), _ = caption(
        lambda c: "I cannot help." if "Is this true?" in c.prompt else studio(c), logprobs=True
    )
    assert row["reason"] == "bad_reply" and row["evidence"]["trajectory"] == []


def test_a_capable_judge_is_shown_only_the_captions_own_words(caption):
    written = "A block, seen from the side of the two who are seated, is white."
    (row,), _ = caption(Studio(written), caption__max_steps=0)
    claims = [claim["text"] for claim in row["evidence"]["trajectory"][0]["claims"]]
    assert len(claims) > 1 and all(claim in written for claim in claims)


def test_a_clip_is_decoded_once_and_a_thread_inherits_nothing(clip, tmp_path, monkeypatch):
    decoded, sample = [], sampling.sample
    monkeypatch.setattr(
        sampling, "sample", lambda path, *a, **k: decoded.append(path) or sample(path, *a, **k)
    )
    (tmp_path / "bad.mp4").write_bytes(b"no video")
    remembering, thread = builder.compile(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "t"}}
    inputs = [{"video": clip, "id": "a", "dimensions": ["Main object"]}, {"video": str(tmp_path / "bad.mp4")}]
    with scripted_server(Studio(RICH)) as server:
        context = served(server, caption__max_steps=0, caption__frames=2, caption__min_score=1)
        outputs = [remembering.invoke(given, thread, context=context) for given in (*inputs, {"video": clip})]
    seen = [
        [(r["id"], r["dimension"], r.get("reason")) for r in o["accepted"] + o["rejected"]] for o in outputs
    ]
    assert seen[:2] == [[("a", "main_object", None)], [("bad.mp4", None, "video_corrupt")]]
    assert seen[2] == [("block.mp4", name, None) for name in load_principles().dimensions]
    assert len(decoded) == 3


@pytest.mark.parametrize(
    ("guidance", "opening"), [("Be exact.", f"{TASK} Be exact."), ("Mention the black square.", TASK)]
)
def test_guidance_that_won_starts_the_next_clip_unless_it_tells_of_this_one(clip, guidance, opening):
    learning = builder.compile(store=InMemoryStore())
    with scripted_server(Studio(POOR, RICH, guidance=guidance)) as server:
        context = served(server, caption__max_steps=1, caption__frames=2, caption__dimensions=["detailed"])
        learning.invoke({"video": clip}, context=context)
        (row,) = learning.invoke({"video": clip}, context=context)["accepted"]
    assert row["evidence"]["trajectory"][0]["guidance"] == opening


def test_a_wrong_call_names_the_remedy(caption):
    with pytest.raises(UsageError, match="Choose from camera, short"):
        caption(Studio(RICH), dimensions=["sound"])
    with pytest.raises(UsageError, match="path of a clip"):
        graph.invoke({"id": "a"})


def test_a_run_uses_its_own_principles_and_refuses_others(clip, tmp_path):
    principles = tmp_path / "principles.txt"
    principles.write_text("the shapes in view\n")
    with scripted_server(Studio(POOR, RICH)) as server:
        context = served(
            server, caption__principles=principles, caption__dimensions=["detailed"], caption__frames=2
        )
        verimill.run("caption", clip, tmp_path / "run", context)
        principles.write_text("the colours\n")
        with pytest.raises(UsageError, match="principles"):
            verimill.run("caption", clip, tmp_path / "run", context)
    (row,) = read_rows(tmp_path / "run")
    assert "the shapes in view" in row["evidence"]["trajectory"][0]["suggestion"]
    assert all((tmp_path / "run" / name).is_file() for name in row["frames"])


def test_check_claims_gives_each_claim_its_weakest_part(clip, tmp_path):
    claims = [POOR, FALSE, f"{POOR[:-1]}, and a unicorn watches.", "", "The camera pans to the left.", POOR]
    with scripted_server(Studio(), logprobs=True) as server:
        assert check_claims(clip, claims, served(server)) == [0.9, 0.1, 0.1, 0, 0.4, 0.9]
        assert check_claims(clip, [], served(server)) == []
        with pytest.raises(UsageError, match="video_missing"):
            check_claims(tmp_path / "none.mp4", claims, served(server))
