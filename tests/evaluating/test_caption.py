import json
import re

import numpy as np
import pytest
from PIL import Image

from tests.support.runs import form_of, paint, read_rows, served
from tests.support.server import Respond, scripted_server
from tests.support.textimages import scenery
from tests.support.videos import shots, write_clip
from verimill.errors import UsageError
from verimill.evaluating import evaluate
from verimill.evaluating.caption.graph import plan
from verimill.evaluating.caption.reading import read
from verimill.evaluating.seen import Seen
from verimill.nodes.context import Context
from verimill.reading.folders import EXPORT_MANIFEST
from verimill.reading.items import Item
from verimill.settings import load_settings
from verimill.settings.model import CPU_MODEL
from verimill.tools.files import checksum
from verimill.tools.shelf import shelve_picture
from verimill.tools.video.sampling import sample


def table(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def asking(*answers):
    return [{"question": f"Is there {answer}?", "answer": answer} for answer in answers]


def judge(call):
    """Finds a word in the description, and sees everything in a video but a dragon."""
    if not (call.schema or "<description>" in call.prompt):
        verdict = "No" if "dragon" in call.prompt else "Yes"
        return Respond(verdict, probabilities={"Yes": 0.02, "No": 0.02} | {verdict: 0.98})
    if form_of(call) == "Comparison":
        if "garble" in call.prompt:
            return "What?"
        return (
            {"same": "no", "score": 1}
            if "Other answer: unknown" in call.prompt
            else {"same": "yes", "score": 4}
        )
    caption, word = re.search(r"(?s)<description>(.*)</description>.*Is there (\w+)", call.prompt).groups()
    return word if word in caption else "unknown"


def values(result, side="model"):
    return {name: metric[side] and metric[side]["value"] for name, metric in result["metrics"].items()}


def test_vdc_score_is_averaged_for_each_video_and_then_over_the_videos(tmp_path):
    rows = [
        {
            "video_name": "a",
            "caption": "SECRET",
            "qa_list": asking("rain", "fog", "snow", "ice"),
            "pred": "rain",
        },
        {"video_name": "b", "caption": "SECRET", "qa_list": asking("sun"), "pred": "Bright sun."},
    ]
    with scripted_server(judge) as server:
        result = evaluate("caption", table(tmp_path / "a.jsonl", rows), tmp_path / "out", served(server))
    assert values(result) == {
        "vdc_accuracy": (1 / 4 + 1) / 2,
        "vdc_score": (7 / 4 + 4) / 2,
        "unsupported": None,
    }
    assert result["faults"] == {"model": {"unchecked": 2}}
    assert not any(call.images or "SECRET" in call.prompt for call in server.calls)


def test_an_unusable_verdict_and_a_missing_caption_stay_in_the_average(tmp_path):
    rows = [
        {"video_name": "a", "qa_list": asking("rain", "garble"), "pred": "rain"},
        {"video_name": "b", "qa_list": asking("sun"), "pred": ""},
    ]
    with scripted_server(judge) as server:
        result = evaluate("caption", table(tmp_path / "a.jsonl", rows), tmp_path / "out", served(server))
    assert values(result)["vdc_accuracy"] == 0.25
    assert result["faults"] == {"model": {"missing": 1, "unjudged": 1, "unchecked": 1}}


def test_a_judges_outage_is_no_wrong_answer(tmp_path):
    source = table(tmp_path / "a.jsonl", [{"video_name": "a", "qa_list": asking("rain"), "pred": "rain"}])
    with scripted_server(lambda call: Respond(status=503) if call.schema else "rain") as server:
        result = evaluate("caption", source, tmp_path / "out", served(server))
    assert (result["complete"], result["failed"], result["metrics"]) == (False, 1, {})


@pytest.mark.parametrize(("chance", "correct", "score"), [(0.4, True, 5), (0.25, True, 3), (0.15, False, 1)])
def test_a_small_judge_is_weighed_against_its_own_floor_and_ceiling(tmp_path, chance, correct, score):
    def script(call):
        yes = {'Text: "Some': 0.1, 'Text: "rain': 0.4}.get(call.prompt[:11], chance)
        return (
            Respond("No", probabilities={"Yes": yes, "No": 1 - yes}) if "Text:" in call.prompt else "drizzle"
        )

    source = table(tmp_path / "a.jsonl", [{"video_name": "a", "qa_list": asking("rain"), "pred": "drizzle"}])
    with scripted_server(script, logprobs=True) as server:
        found = values(evaluate("caption", source, tmp_path / "out", served(server, model__small=True)))
    assert (found["vdc_accuracy"], found["vdc_score"]) == (correct, score)


@pytest.fixture
def clips(tmp_path):
    (tmp_path / "Test_Videos").mkdir()
    for name, colour in (("Clip-A", "red"), ("b", "blue")):
        write_clip(tmp_path / f"Test_Videos/{name}.mp4", shots((colour, 12)))
    return table(tmp_path / "vdc_short.jsonl", [{"Clip-A": asking("rain")}, {"b": asking("rain")}])


def test_one_judge_scores_both_models_and_invented_detail_shows(tmp_path, clips):
    def script(call):
        captions = {"new": "The rain falls. A dragon flies.", "old": "The sun shines."}
        return captions.get(call.body["model"]) or judge(call)

    with scripted_server(script, logprobs=True, models=("new", "old", "wise")) as server:
        context = served(server, model__name="new", roles__judge__name="wise")
        result = evaluate("caption", clips, tmp_path / "out", context, against="old")
    assert values(result) == {"vdc_accuracy": 1, "vdc_score": 4, "unsupported": 0.5}
    assert values(result, "difference") == {"vdc_accuracy": 1, "vdc_score": 3, "unsupported": 0.5}
    assert (result["models"]["judge"], result["notes"], result["units"]) == ("wise", [], 2)
    assert {row["dimension"] for row in read_rows(tmp_path / "out", "scores")} == {"short"}
    asked = [
        sorted((c.prompt, c.images) for c in server.calls if c.body["model"] == n) for n in ("new", "old")
    ]
    assert asked[0] == asked[1]


def test_a_clip_that_was_trained_on_is_refused(tmp_path, clips):
    (tmp_path / "adapter").mkdir()
    record = {"videos": [checksum(tmp_path / "Test_Videos/b.mp4")[:32]]}
    (tmp_path / "adapter/trained_on.json").write_text(json.dumps(record))
    made = table(
        tmp_path / "made.jsonl",
        [{"video": name, "caption": "The rain falls."} for name in ("Clip-A.mp4", "b")],
    )
    with scripted_server(judge, logprobs=True) as server:
        context = served(server, model__name=str(made), eval__trained_on=[tmp_path / "adapter"])
        result = evaluate("caption", clips, tmp_path / "out", context)
    assert (result["rows"], result["unscored"], values(result)["vdc_accuracy"]) == (1, {"trained_on": 1}, 1)
    assert result["models"] == {"judge": "scripted"}


def test_the_model_under_test_is_not_the_judge_and_takes_its_turn_first(clips):
    planned = plan(clips, Context(model="mine", settings={"roles.rival.name": CPU_MODEL}))
    assert (planned.settings, planned.turns) == ({"roles.judge.name": CPU_MODEL}, ("model",))
    assert "judges its own captions" in planned.notes[0]


def test_logs_and_spreadsheets_are_read(tmp_path):
    doc = {"video_name": "a", "caption": "The reference.", "qa_list": asking("rain")}
    logs = table(tmp_path / "logs.jsonl", [{"doc_id": 0, "doc": doc, "filtered_resps": ["Wet."]}])
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(f'Video Name;QA List;Prediction\r\na;"{asking("rain")}";Wet.\r\n')
    for source in (logs, sheet):
        (item,) = read(source, load_settings())
        assert (item.fields["questions"], item.fields["saved"]) == (asking("rain"), {"model": "Wet."})


def test_wrong_inputs_name_their_remedy(tmp_path):
    source = table(tmp_path / "a.jsonl", [{"video_name": "a", "qa_list": asking("rain")}])
    twice = table(tmp_path / "twice.jsonl", [{"video_name": "a", "pred": text} for text in "xy"])
    others = table(tmp_path / "others.jsonl", [{"video_name": "z", "pred": "x"}])
    wrong = {
        "--videos": (source, None),
        "qa_list": (others, None),
        "a second caption": (source, twice),
        "for any row": (source, others),
        "no file of captions": (source, tmp_path / "absent.jsonl"),
    }
    for message, (given, model) in wrong.items():
        with pytest.raises(UsageError, match=message):
            evaluate("caption", given, tmp_path / "out", {"model": model and str(model)})


def test_a_re_encoded_copy_of_a_training_clip_is_refused(tmp_path):
    def frames(number):
        return [np.asarray(Image.open(paint(tmp_path / "frame.png", number, (192, 128))))] * 6

    clip = write_clip(tmp_path / "seen.mp4", frames(1))
    pictures = [frame.picture for frame in sample(clip, 8).frames]
    for picture in pictures:
        shelve_picture(tmp_path, picture)
    record = {"images": [picture.digest for picture in pictures], "runs": ["."]}
    (tmp_path / "trained_on.json").write_text(json.dumps(record))
    seen = Seen([str(tmp_path)], load_settings())
    copy, other = (write_clip(tmp_path / f"{n}.mkv", frames(n), options={"crf": "30"}) for n in (1, 2))
    assert "most frames" in str(seen.refusal(Item("copy", video=copy)))
    assert seen.refusal(Item("other", video=other)) is None


def test_a_clip_is_refused_though_its_export_has_fewer_frames_than_are_sampled_now(tmp_path):
    view = np.asarray(scenery(3, (1120, 180)))
    clip = write_clip(tmp_path / "pan.mp4", [view[:, left : left + 320].copy() for left in range(0, 800, 40)])
    images = [shelve_picture(tmp_path, frame.picture) for frame in sample(clip, 2, spare=2).frames]
    table(tmp_path / "train.jsonl", [{"images": images}])
    (tmp_path / EXPORT_MANIFEST).touch()
    seen = Seen([], load_settings(None, {"eval.trained_on": [tmp_path]}))
    assert "most frames" in str(seen.refusal(Item("pan", video=clip)))


def test_a_judge_that_takes_no_images_still_gives_vdc_score(tmp_path, clips):
    made = table(
        tmp_path / "made.jsonl", [{"video": name, "pred": "The rain falls."} for name in ("Clip-A", "b")]
    )
    with scripted_server(lambda call: Respond("Text only.", 400) if call.images else judge(call)) as server:
        result = evaluate("caption", clips, tmp_path / "out", served(server, model__name=str(made)))
    assert values(result) == {"vdc_accuracy": 1, "vdc_score": 4, "unsupported": None}
    assert result["faults"] == {"model": {"unchecked": 2}}
