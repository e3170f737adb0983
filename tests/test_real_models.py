"""Both graphs on real models and real files: the default embedded model, and a real server on loopback."""

import json
from pathlib import Path

import pytest

import verimill
from tests.support.runs import read_rows

EXAMPLES = Path(__file__).parents[1] / "examples"
HARVEST = {"Apples": 860, "Pears": 540, "Plums": 415, "Cherries": 290, "Figs": 135}


@pytest.fixture(params=["embedded", "served"])
def context(request):
    if request.param == "embedded":
        return verimill.Context()
    return verimill.Context(base_url=request.getfixturevalue("real_server").url, settings={"concurrency": 1})


def test_evolve_composes_from_true_facts(context, tmp_path):
    summary = verimill.run("evolve", EXAMPLES / "charts/orchard_harvest_bars.png", tmp_path, context)
    rows = read_rows(tmp_path)
    assert (summary["failed"], len(rows) >= 3) == (0, True)
    for row in rows:
        assert all(HARVEST[fact["label"]] == fact["value"] for fact in row["facts"])
        variables = {}
        exec(row["program"], variables)
        assert str(variables["answer"]) == row["answer"]


def test_verify_contradicts_a_wrong_label_and_abstains_where_it_cannot_know(context, tmp_path):
    image = str(EXAMPLES / "charts/orchard_harvest_bars.png")
    seeds = [
        {"id": "sum", "image": image, "question": "What is the sum of Pears and Figs?", "answer": "685"},
        {"id": "unknowable", "image": image, "question": "Was it a dry year?", "choices": ["Yes", "No"]},
    ]
    (tmp_path / "seeds.jsonl").write_text("\n".join(map(json.dumps, seeds)))
    summary = verimill.run("verify", tmp_path / "seeds.jsonl", tmp_path / "run", context)
    rows = read_rows(tmp_path / "run")
    assert [(row["id"], row["answer"], row["label"]) for row in rows] == [("sum", "675", "contradicted")]
    assert (summary["failed"], summary["rejected"]) == (0, 1)


def test_the_manuals_first_python_example(monkeypatch, capsys):
    monkeypatch.chdir(EXAMPLES.parent)
    page = Path("docs/python.md").read_text(encoding="utf-8")
    exec(page.split("```python")[1].split("```")[0], {})
    assert capsys.readouterr().out == "True Apr\n"
