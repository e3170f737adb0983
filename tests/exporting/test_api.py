import json
import shutil
import subprocess
import sys

import pytest

from tests.support.exports import SUPERVISED, TRAINING, add_rows, ids, read_split, stored_run
from tests.support.runs import make_run, read_rows, sums
from verimill.errors import UsageError
from verimill.exporting import examples, export
from verimill.memory.definition import pin_model
from verimill.memory.store import Store


@pytest.fixture(scope="module", params=["verify", "evolve"])
def run(request, tmp_path_factory):
    return make_run(tmp_path_factory.mktemp(request.param), request.param, sums(2), images=2)


def has_null(value):
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(has_null, items))


@pytest.mark.parametrize("format", TRAINING)
def test_a_real_run_is_exported_whole(run, format, tmp_path):
    summary = export(run, format, tmp_path / "out", validation=0)
    accepted, rows = read_rows(run), read_split(tmp_path / "out")
    assert ids(tmp_path / "out") == [row["id"] for row in accepted] != []
    assert (summary["rows"], summary["left_out"]) == ({"train": len(accepted)}, {})
    assert not has_null(rows)
    for row, source in zip(rows, accepted, strict=True):
        assert (source["reasoning"] in str(row)) == (format in SUPERVISED)
        if format in SUPERVISED:
            assert json.loads(row["evidence"]) == source["evidence"]


def test_traces_hold_every_call_of_a_real_run(run, tmp_path):
    export(run, "traces", tmp_path / "out")
    rows = read_split(tmp_path / "out", "traces")
    assert [row["id"] for row in rows] == [row["id"] for row in read_rows(run) + read_rows(run, "rejected")]
    calls = {key: call for row in rows for key, call in row["calls"].items()}
    with Store(run) as store:
        assert set(calls) == {key for (key,) in store.db.execute("select key from calls")}
    assert all(call["request"]["prompt"] and call["reply"]["text"] for call in calls.values())


@pytest.mark.parametrize("format", ["trl-dpo", "imagefolder", "webdataset", "sft"])
def test_a_format_that_does_not_fit_is_refused_with_those_that_do(run, format, tmp_path):
    with pytest.raises(
        UsageError, match=r"does not fit .* trl-sft, trl-grpo, verl, easyr1, llamafactory, traces"
    ):
        export(run, format, tmp_path / "out")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options",
    [
        {"validation": 1},
        {"validation": -0.1},
        {"validation": float("nan")},
        {"min_pass_rate": 50},
        {"min_pass_rate": 0.8, "max_pass_rate": 0.2},
        {"max_prompt_tokens": 0},
    ],
)
def test_impossible_options_are_refused_by_name(options, tmp_path):
    with pytest.raises(UsageError, match=next(iter(options)).replace("_", "-")):
        export(tmp_path, "verl", tmp_path / "out", **options)


@pytest.mark.parametrize("format", TRAINING)
def test_no_path_of_this_machine_is_exported(format, tmp_path):
    evidence = {
        "policy": {"model": "/home/private/models/policy", "detail": r"No file 'C:\private\a.png'."},
        "tries": [{"detail": r"see /home/private/scan.png: 6 / 2 and a/b/c give \alpha\beta"}],
    }
    row = {"source_images": ["/home/private/a.png"], "evidence": evidence}
    run = stored_run(tmp_path, [row], settings={"model.name": "/home/private/teacher/"})
    with Store(run) as store:
        pin_model(store, "solver", "~/private/teacher")
    export(run, format, tmp_path / "out")
    (row,) = read_split(tmp_path / "out")
    text = str(row) + (tmp_path / "out" / "README.md").read_text()
    assert "private" not in text and str(tmp_path) not in text and "`teacher`" in text
    if format in SUPERVISED:
        assert json.loads(row["evidence"])["tries"] == [
            {"detail": r"see scan.png: 6 / 2 and a/b/c give \alpha\beta"}
        ]


def test_an_export_sees_one_moment_of_a_run_in_progress(tmp_path, monkeypatch):
    run, splitter = stored_run(tmp_path, []), examples.splitter
    with Store(run) as writer:
        writer.begin_pass()
        add_rows(writer, [{"fingerprint": "same"}, {}, {"fingerprint": "same"}])

        def run_goes_on(*arguments):
            add_rows(writer, [{}, {"images": [0, 9]}], start=3)
            return splitter(*arguments)

        monkeypatch.setattr(examples, "splitter", run_goes_on)
        summary = export(run, "verl", tmp_path / "out", validation=0)
        assert writer.verdict_counts() == {None: 5}
    assert ids(tmp_path / "out") == ["q0", "q1"]
    assert summary["left_out"] == {"duplicate": 1}
    assert "finished 3 inputs" in (tmp_path / "out" / "README.md").read_text()


def test_a_run_in_progress_is_already_held_to_its_audits_gate(tmp_path):
    computed = {"evidence": {"findings": [], "program": "answer = 4"}}
    run = stored_run(tmp_path, [{"fingerprint": "same"}])
    with Store(run) as writer:
        writer.set_gate({"name": "computed"})
        writer.begin_pass()
        writer.see("q0", "")
        add_rows(writer, [computed, {}, computed | {"fingerprint": "same"}], start=1)
        summary = export(run, "verl", tmp_path / "out", validation=0)
        writer.end_pass(whole=True)
        assert ids(tmp_path / "out") == [row["id"] for row in writer.rows(accepted=True)] == ["q1"]
    assert summary["left_out"] == {"below_precision": 1, "duplicate": 1}


def test_exporting_needs_neither_torch_nor_datasets_and_repeats_exactly(tmp_path):
    run = stored_run(tmp_path, [{}, {"images": [1, 2]}])
    export(run, "trl-sft", tmp_path / "first")
    moved = shutil.move(run, tmp_path / "moved")
    code = (
        "import sys; from verimill.exporting import export; export(sys.argv[1], 'trl-sft', sys.argv[2]);"
        "assert not {'torch', 'datasets'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, moved, tmp_path / "second"], check=True)
    for name in ("train.parquet", "README.md"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()
