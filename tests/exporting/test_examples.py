import pytest

from tests.support.exports import SUPERVISED, TRAINING, ids, stored_run
from tests.support.runs import paint
from verimill.errors import UsageError
from verimill.exporting import export
from verimill.memory.marks import save_marks
from verimill.memory.store import Store


def exported(run, format="verl", **options):
    summary = export(run, format, run.parent / "out", validation=0, **options)
    return ids(run.parent / "out"), summary["left_out"]


@pytest.mark.parametrize("format", TRAINING)
def test_a_persons_mark_outranks_the_label(format, tmp_path):
    labels = [None, "confirmed", "contradicted", "contradicted", "confirmed"]
    run = stored_run(tmp_path, [*({"label": label} for label in labels), {"reason": "refuted"}])
    with Store(run) as store:
        rows = [*store.rows(accepted=True), *store.rows(accepted=False)]
        save_marks(store, [(rows[3], True), (rows[4], False), (rows[5], True)])
    assert exported(run, format) == (["q0", "q1", "q3"], {"contradicted": 1, "marked_wrong": 1})


def test_pass_rates_are_filtered_with_their_ends_included(tmp_path):
    run = stored_run(tmp_path, [{"pass_rate": rate} for rate in (0, 0.25, 0.75, 1, None)])
    reasons = {"pass_rate_low": 1, "pass_rate_high": 1, "no_pass_rate": 1}
    assert exported(run, min_pass_rate=0.25, max_pass_rate=0.75) == (["q1", "q2"], reasons)
    assert exported(run, max_pass_rate=0)[0] == ["q0"]
    assert len(exported(run)[0]) == 5


def test_filtering_a_run_without_pass_rates_names_the_remedy(tmp_path):
    with pytest.raises(UsageError, match="--policy-model"):
        exported(stored_run(tmp_path, [{"pass_rate": None}]), min_pass_rate=0)


@pytest.mark.parametrize("format", TRAINING)
def test_rl_needs_a_gradable_answer_and_sft_a_completion_that_is_paid(format, tmp_path):
    rows = [{}, {"answer": "3 or 4"}, {"answer": "7", "reasoning": r"The final answer is \boxed{8}."}]
    expected = (
        (["q0", "q1"], {"reasoning_disagrees": 1})
        if format in SUPERVISED
        else (["q0", "q2"], {"ungradable": 1})
    )
    assert exported(stored_run(tmp_path, rows), format) == expected


@pytest.mark.parametrize("format", TRAINING)
def test_special_tokens_never_reach_a_trainer(format, tmp_path):
    rows = [
        {"evidence": {"ocr": "<image> <|image_pad|>"}},
        {"question": "What does the tag <image> show?"},
        {"choices": ["<video>", "none"], "answer": "B"},
        {"answer": "<|im_end|>"},
        {"reasoning": "The sign reads <|image_pad|>."},
    ]
    kept = ["q0"] if format in SUPERVISED else ["q0", "q4"]
    assert exported(stored_run(tmp_path, rows), format) == (kept, {"special_token": 5 - len(kept)})


@pytest.mark.parametrize("format", TRAINING)
def test_a_prompt_over_the_limit_is_left_out_and_never_cut(format, tmp_path):
    large = paint(tmp_path / "large.png", size=(1400, 1400))
    run = stored_run(tmp_path, [{}, {"images": [large]}, {"question": "Add these: " + "1 " * 400}])
    assert exported(run, format, max_prompt_tokens=600) == (["q0"], {"prompt_too_long": 2})
    longest = export(run, format, tmp_path / "out")["longest_prompt"]
    assert exported(run, format, max_prompt_tokens=longest)[1] == {}
    assert exported(run, format, max_prompt_tokens=longest - 1)[1] == {"prompt_too_long": 1}


def test_an_image_that_is_gone_or_changed_is_not_exported(tmp_path):
    run = stored_run(tmp_path, [{}, {"images": [0, 1]}, {}, {}])
    with Store(run) as store:
        rows = list(store.rows(accepted=True))
        store.db.execute(
            "update rows set data = json_set(data, '$.images[0]', '../pictures/3.png') where id = 'q3'"
        )
    (run / rows[1]["images"][1]).unlink()
    paint(run / rows[2]["images"][0], 99)
    assert exported(run) == (["q0"], {"image_missing": 3})


@pytest.mark.parametrize(
    ("row", "cause"),
    [({"reason": "refuted"}, "accepted none"), ({"label": "contradicted"}, "1 as contradicted")],
)
def test_no_rows_is_an_error_that_gives_the_cause(row, cause, tmp_path):
    with pytest.raises(UsageError, match=f"no rows to export.*{cause}"):
        exported(stored_run(tmp_path, [row]))
    assert {path.name for path in tmp_path.iterdir()} == {"run", "pictures"}
