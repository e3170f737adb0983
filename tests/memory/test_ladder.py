import pytest

from tests.support.audits import evidence, row, store_rows
from verimill.memory.ladder import GATES, rung_of
from verimill.memory.store import Store


@pytest.mark.parametrize(
    ("trace", "gate"),
    [
        (evidence(votes=0, solvers=0, program="1 + 1"), "computed"),
        (evidence(0.6, ["measurement"]), "computed"),
        (evidence(1, ["ocr", "user:ruler"]), "two_instruments"),
        (evidence(1, ["ocr", "second_look"]), "one_instrument"),
        (evidence(0.85, ["ocr"]), "confidence_80"),
        (evidence(1, ["second_look", "assertions"]), "confidence_99"),
        (evidence(findings=[{"channel": "ocr", "verdict": "void"}]), "confidence_99"),
        (evidence(0.95), "confidence_95"),
        (evidence(0.61), "unanimous"),
        (evidence(2 / 3, ["measurement"], solvers=3), "no_appeal"),
        (evidence(1, ["measurement"], decision={"action": "keep"}), "own"),
        ({}, "own"),
    ],
)
def test_the_strictest_gate_that_keeps_a_row(trace, gate):
    assert GATES[rung_of(trace)] == gate


def test_a_gate_never_lets_a_duplicate_in(tmp_path):
    rows = [row("weak", confidence=0.6, fingerprint="f"), row("twin", fingerprint="f"), row("strong")]
    with Store(store_rows(tmp_path, rows)) as store:
        store.set_gate({"name": "confidence_99", "target": 0.9})
        assert store.verdict_counts() == {None: 1, "duplicate": 1, "below_precision": 1}
        assert [one["id"] for one in store.candidates()] == ["weak", "strong"]
