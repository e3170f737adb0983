import json
import re
import shutil

import pytest
from langchain_core.language_models import FakeListChatModel
from PIL import Image, ImageDraw

from tests.support.exports import ids, mark_wrong, stored_run
from tests.support.runs import make_run, paint, read_rows, served, sums, write_seeds
from tests.support.server import Respond, scripted_server
from verimill.errors import UsageError
from verimill.evaluating import evaluate
from verimill.exporting import export
from verimill.exporting.wording import word
from verimill.memory.store import Store
from verimill.reporting.outputs import write_outputs
from verimill.tools.pictures import Picture


def questions(count, **more):
    return [row | {"answer": str(number + 4)} | more for number, row in enumerate(sums(count))]


def number(call):
    return int(re.search(r"(\d+) more", call.prompt)[1])


def right(call):
    return rf"Adding gives \boxed{{{number(call) + 4}}}."


def test_accuracy_is_by_the_checker_and_by_topic(tmp_path):
    rows = [
        {"question": "Half?", "answer": "1/2", "topic": "numbers"},
        {"question": "Side?", "answer": "5 cm", "topic": "shapes"},
        {"question": "Shape?", "answer": "square", "choices": ["circle", "square"], "topic": "Shapes"},
        {"question": "Count?", "answer": "3"},
    ]
    replies = {"Half": "It is 0.5", "Side": r"\boxed{5 m}", "Shap": r"\boxed{B}", "Coun": "3"}
    with scripted_server(lambda call: replies[call.prompt[:4]]) as server:
        result = evaluate("math", write_seeds(tmp_path, rows, 2), tmp_path / "out", served(server))
    assert (result["rows"], result["units"], result["complete"]) == (4, 2, True)
    assert result["metrics"]["accuracy"]["model"]["value"] == 0.75
    topics = {
        name: found["metrics"]["accuracy"]["model"]["value"] for name, found in result["topics"].items()
    }
    assert topics == {"(none)": 1, "numbers": 1, "shapes": 0.5}
    assert [row["model"]["correct"] for row in read_rows(tmp_path / "out", "scores")] == [
        True,
        False,
        True,
        True,
    ]
    assert json.loads((tmp_path / "out/result.json").read_text()) | {"out": result["out"]} == result
    assert {call.prompt for call in server.calls} == {word(row | {"images": [""]}).prompt for row in rows}


def test_short_answers_and_the_token_limit(tmp_path):
    with scripted_server(lambda call: "4") as server:
        context = served(server, eval__short_answers=True, eval__max_tokens=9)
        evaluate("math", write_seeds(tmp_path, questions(1)), tmp_path / "out", context)
    (call,) = server.calls
    assert call.prompt == "What is 0 more than 4?\nGive a very brief answer."
    assert (call.body["max_tokens"], call.body["temperature"]) == (9, 0)


def test_cut_off_and_unreadable_replies_stay_in_the_denominator(tmp_path):
    replies = [Respond(r"\boxed{4} or rather", finish_reason="length"), " ", "It is 6 or 7.", "7"]
    with scripted_server(lambda call: replies[number(call)]) as server:
        result = evaluate("math", write_seeds(tmp_path, questions(4)), tmp_path / "out", served(server))
    assert result["metrics"]["accuracy"]["model"]["value"] == 0.25
    assert result["faults"] == {"model": {"truncated": 1, "unreadable": 2}}


def test_an_outage_is_no_wrong_answer_and_only_its_rows_are_asked_again(tmp_path):
    down, seeds = {1, 2}, write_seeds(tmp_path, questions(4))
    with scripted_server(lambda call: Respond(status=503) if number(call) in down else right(call)) as server:
        first = evaluate("math", seeds, tmp_path / "out", served(server))
        down.clear()
        server.calls.clear()
        second = evaluate("math", seeds, tmp_path / "out", served(server))
    assert (first["complete"], first["failed"], first["rows"]) == (False, 2, 2)
    assert first["metrics"]["accuracy"]["model"]["value"] == 1
    assert (second["complete"], second["rows"], sorted(map(number, server.calls))) == (True, 4, [1, 2])


def test_two_models_are_compared_pair_by_pair_and_alike(tmp_path):
    def script(call):
        knows = number(call) < 10 if call.body["model"] == "new" else number(call) in (0, 1, 11)
        return right(call) if knows else "-1"

    seeds = write_seeds(tmp_path, questions(12), 12)
    with scripted_server(script, models=("new", "old")) as server:
        context = served(server, model__name="new", model__extra_body={"top_k": 1})
        evaluate("math", seeds, tmp_path / "out", context)
        result = evaluate("math", seeds, tmp_path / "out", context, against="old")
    accuracy = result["metrics"]["accuracy"]
    assert result["pairs"] == {"better": 8, "worse": 1, "tied": 3}
    assert (result["model"], result["against"], accuracy["against"]["value"]) == ("new", "old", 0.25)
    assert 0 < accuracy["difference"]["low"] < accuracy["difference"]["value"] == pytest.approx(7 / 12)
    assert [call.body["top_k"] for call in server.calls] == [1] * 24


def test_langchain_models_can_be_compared(tmp_path):
    class Other(FakeListChatModel):
        pass

    seeds, context = write_seeds(tmp_path, questions(1)), {"model": FakeListChatModel(responses=["4"])}
    result = evaluate("math", seeds, tmp_path / "out", context, against=Other(responses=["5"]))
    assert result["metrics"]["accuracy"]["difference"]["value"] == 1


def test_a_limit_scores_the_first_rows_even_after_a_longer_pass(tmp_path):
    seeds = write_seeds(tmp_path, questions(5))
    with scripted_server(right) as server:
        results = [evaluate("math", seeds, tmp_path / "out", served(server), limit=n) for n in (4, 2, None)]
    assert [(result["rows"], result["complete"]) for result in results] == [(4, True), (2, True), (5, True)]
    assert len(server.calls) == 5


def test_the_default_folder_resumes_and_follows_the_servers_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seeds, models = write_seeds(tmp_path, questions(1)), ["base"]
    with scripted_server(right, models=models) as server:
        first, again = (evaluate("math", seeds, context=served(server)) for _ in range(2))
        models[0] = "tuned"
        other = evaluate("math", seeds, context=served(server))
        with pytest.raises(UsageError, match="was 'base', now 'tuned'"):
            evaluate("math", seeds, first["out"], served(server))
    assert first == again
    assert first["out"].startswith("evals/math-seeds-")
    assert (other["model"], other["out"] != first["out"], len(server.calls)) == ("tuned", True, 2)


def test_bad_rows_are_shown_and_not_scored(tmp_path):
    rows = [
        *questions(1),
        {"question": "Why?"},
        {"question": "Where?", "answer": "1", "images": ["gone.png"]},
    ]
    with scripted_server(right) as server:
        result = evaluate("math", write_seeds(tmp_path, rows), tmp_path / "out", served(server))
        assert (result["rows"], result["unscored"]) == (1, {"bad_record": 1, "image_missing": 1})
        with pytest.raises(UsageError, match=r"No row can be scored.*`answer`"):
            evaluate("math", write_seeds(tmp_path, sums(2)), tmp_path / "none", served(server))
    assert not (tmp_path / "none").exists()


def test_a_users_own_result_file_is_kept(tmp_path):
    (tmp_path / "result.json").write_text("mine")
    with scripted_server(right) as server, pytest.raises(UsageError, match="would overwrite"):
        evaluate("math", write_seeds(tmp_path, questions(1)), tmp_path, served(server))
    assert (tmp_path / "result.json").read_text() == "mine"


def chart(path, heights):
    image = Image.new("RGB", (400, 300), "white")
    draw = ImageDraw.Draw(image)
    for place, height in enumerate(heights):
        draw.rectangle((40 + 90 * place, 260 - height, 100 + 90 * place, 260), "steelblue")
        draw.text((55 + 90 * place, 235 - height), str(height), "black", font_size=18)
    image.save(path)
    return path


@pytest.fixture
def trained(tmp_path):
    """An adapter's record, its run, and questions on the training image, a copy of it and another chart."""
    picture = Picture.open(chart(tmp_path / "seen.png", (80, 150, 200, 120)))
    (tmp_path / "run/media").mkdir(parents=True)
    (tmp_path / f"run/media/{picture.digest}.png").write_bytes(picture.data)
    picture.image.resize((360, 270)).save(tmp_path / "copy.jpg", quality=80)
    chart(tmp_path / "other.png", (80, 110, 200, 170))
    (tmp_path / "adapter").mkdir()
    record = {"images": [picture.digest], "videos": [], "runs": ["../run"], "rows": 1}
    (tmp_path / "adapter/trained_on.json").write_text(json.dumps(record))
    names = ("seen.png", "copy.jpg", "other.png")
    return write_seeds(
        tmp_path, [row | {"images": [name]} for row, name in zip(questions(3), names, strict=True)]
    )


@pytest.mark.parametrize("side", ["model", "against"])
def test_rows_that_either_adapter_was_trained_on_are_refused(tmp_path, trained, side):
    adapter = str(tmp_path / "adapter")
    model, against = (adapter, "base") if side == "model" else ("base", adapter)
    with scripted_server(right, models=(adapter, "base")) as server:
        result = evaluate(
            "math", trained, tmp_path / "out", served(server, model__name=model), against=against
        )
    assert (result["rows"], result["unscored"], result["notes"]) == (1, {"trained_on": 2}, [])
    assert set(map(number, server.calls)) == {2}


def test_without_its_run_an_adapters_exact_images_are_still_refused(tmp_path, trained):
    shutil.rmtree(tmp_path / "run")
    with scripted_server(right) as server:
        context = served(server, eval__trained_on=[tmp_path / "adapter"])
        result = evaluate("math", trained, tmp_path / "out", context)
        with pytest.raises(UsageError, match=r"No row can be scored.*training data"):
            evaluate("math", trained, tmp_path / "out", context, limit=1)
    assert result["unscored"] == {"trained_on": 1}
    assert "only exact copies" in result["notes"][0]


def test_a_run_can_be_named_as_training_data(tmp_path):
    run = make_run(tmp_path, "verify", sums(1))
    rows = [*questions(1), questions(2)[1] | {"images": [paint(tmp_path / "new.png", 7).name]}]
    with scripted_server(right) as server:
        seeds = write_seeds(tmp_path, rows)
        result = evaluate("math", seeds, tmp_path / "out", served(server, eval__trained_on=[run]))
        with pytest.raises(UsageError, match="no run folder"):
            evaluate("math", seeds, tmp_path / "out", served(server, eval__trained_on=[tmp_path]))
    assert (result["rows"], result["unscored"]) == (1, {"trained_on": 1})


def test_a_worked_answer_is_graded_by_its_final_answer(tmp_path):
    cases = [
        ("Count?", "Add 1 to 3.\n\nFinal answer: \\boxed{4}", "4", "3"),
        ("Colour?\nA. red\nB. blue", "It is not red.\n\nFinal answer: \\boxed{B}", "B", "A"),
        ("Roots?", "2 or 3", "2 or 3", "3"),
        ("Range?", "x > 3", "x > 3", "3"),
    ]
    replies = {f"{n}{side} {case[0][:5]}": case[2 + side] for n, case in enumerate(cases) for side in (0, 1)}
    rows = [
        {"question": f"{n}{side} {question}", "answer": answer}
        for n, (question, answer, *_) in enumerate(cases)
        for side in (0, 1)
    ]
    with scripted_server(lambda call: rf"\boxed{{{replies[call.prompt[:8]]}}}") as server:
        evaluate("math", write_seeds(tmp_path, rows), tmp_path / "out", served(server))
    assert [row["model"]["correct"] for row in read_rows(tmp_path / "out", "scores")] == [True, False] * 4


@pytest.mark.parametrize("name", ["", "accepted.jsonl"])
def test_a_runs_doubted_answers_are_no_gold_even_after_they_were_scored(tmp_path, name):
    run = stored_run(tmp_path, [{}, {}, {"label": "contradicted"}])
    with Store(run) as store:
        write_outputs(store)
    with scripted_server(right) as server:
        before = evaluate("math", run / name, tmp_path / "out", served(server))
        mark_wrong(run, 0)
        after = evaluate("math", run / name, tmp_path / "out", served(server))
    assert (before["rows"], before["unscored"]) == (2, {"contradicted": 1})
    assert after["unscored"] == {"contradicted": 1, "marked_wrong": 1}
    assert [row["id"] for row in read_rows(tmp_path / "out", "scores")] == ["q1"]


@pytest.mark.parametrize("format", ["trl-sft", "llamafactory"])
def test_an_exports_held_out_rows_are_scored_and_its_training_rows_are_not(tmp_path, format):
    run, data = stored_run(tmp_path, [{}] * 6), tmp_path / "data"
    counts = export(run, format, data, validation=0.5)["rows"]
    with Store(run) as store:
        write_outputs(store)
    with scripted_server(right) as server:
        context = served(server, eval__trained_on=[data])
        result = evaluate("math", run, tmp_path / "out", context)
        next(data.glob("train.*")).write_text("damaged")
        with pytest.raises(UsageError, match="Export it again"):
            evaluate("math", run, tmp_path / "out", context)
    assert result["unscored"] == {"trained_on": counts["train"]}
    assert [row["id"] for row in read_rows(tmp_path / "out", "scores")] == ids(data, "validation") != []
