from pathlib import Path

import pytest

from benchmarks.answers import load, verimill

DATA = Path(__file__).parents[4] / "shared" / "data"


@pytest.mark.skipif(not (DATA / "answers").exists(), reason="needs the labelled pairs")
def test_agreement_with_published_labels():
    pairs = [(row["equivalent"], verimill(row)) for row in load(DATA)]
    wrong = [verdict for label, verdict in pairs if not label]
    assert sum(label == verdict for label, verdict in pairs) >= 0.97 * len(pairs)
    assert sum(wrong) <= 0.007 * len(wrong)
