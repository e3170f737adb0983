import pytest

from tests.support.exports import read_split, stored_run
from verimill.errors import UsageError
from verimill.exporting import export
from verimill.memory.marks import save_marks
from verimill.memory.store import Store


def test_nothing_is_filtered_and_the_card_warns(tmp_path):
    unread = {"reason": "image_missing", "images": [], "evidence": None}
    run = stored_run(tmp_path, [unread, {"question": "Is <image> a tag?"}, {"label": "contradicted"}])
    with Store(run) as store:
        save_marks(store, [(next(store.rows(accepted=True)), False)])
    summary = export(run, "traces", tmp_path / "out")
    rows = read_split(tmp_path / "out", "traces")
    verdicts = [(row["id"], row["accepted"], row["mark"]) for row in rows]
    assert verdicts == [("q1", True, False), ("q2", True, None), ("q0", False, None)]
    assert summary["rows"] == {"accepted": 2, "rejected": 1}
    assert (tmp_path / "out" / rows[0]["images"][0]).is_file()
    assert "Not for training" in (tmp_path / "out" / "README.md").read_text()


def test_a_filter_or_an_empty_run_is_refused(tmp_path):
    run = stored_run(tmp_path, [])
    with pytest.raises(UsageError, match="every row"):
        export(run, "traces", tmp_path / "out", min_pass_rate=0.5)
    with pytest.raises(UsageError, match="no rows"):
        export(run, "traces", tmp_path / "out")
