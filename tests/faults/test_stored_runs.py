"""Run folders that earlier releases wrote. `tests.support.stored` makes them."""

import json
import re
import tarfile

import pytest

import verimill
from tests.support.runs import read_rows, served
from tests.support.server import scripted_server
from tests.support.stored import HALF_WAY, STORED
from tests.support.viewing import viewing
from tests.support.workloads import Learner
from verimill.auditing.api import audit
from verimill.exporting import export
from verimill.exporting.formats import FORMATS
from verimill.memory.store import Store

ARCHIVES = sorted(path.name for path in STORED.iterdir())


@pytest.fixture(params=ARCHIVES)
def run(request, tmp_path):
    with tarfile.open(STORED / request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "run"


def stated(run, name):
    return json.loads((run / f"{name}.json").read_text())


def test_it_opens_with_every_row_and_its_audit_still_holds(run):
    rows = read_rows(run), read_rows(run, "rejected")
    precision = stated(run, "audit")["precision"] if (run / "audit.json").exists() else None
    with Store(run) as store:
        assert (list(store.rows(accepted=True)), list(store.rows(accepted=False))) == rows
    assert audit(run)["precision"] == precision
    assert (read_rows(run), read_rows(run, "rejected")) == rows


def test_it_exports_in_every_format_without_the_row_that_is_marked_wrong(run, tmp_path):
    summary = stated(run, "summary")
    for name in FORMATS[summary["graph"]]:
        counts = export(run, name, tmp_path / name)
        written, left_out = sum(counts["rows"].values()), counts["left_out"]
        if name == "traces":
            assert written == summary["accepted"] + summary["rejected"]
        else:
            assert (written + sum(left_out.values()), left_out["marked_wrong"]) == (summary["accepted"], 1)
            assert left_out.keys() <= {"marked_wrong", "contradicted", "no_pair"}


def test_the_viewer_shows_every_row(run):
    with viewing(run) as client:
        assert client.page("/")
        listing = client.page("/rows")
        assert sorted(client.ids("/rows")) == sorted(
            r["id"] for r in read_rows(run) + read_rows(run, "rejected")
        )
        for link in re.findall(r'class="name"><a [^>]*?href="([^"]*)"', listing):
            for image in set(
                re.findall(r'<img [^>]*?src="(/[^"]*)"', client.page(link.replace("&amp;", "&")))
            ):
                assert client.send(image.replace("&amp;", "&")).status == 200


@pytest.mark.parametrize("run", [name for name in ARCHIVES if re.match("verify|evolve", name)], indirect=True)
def test_it_resumes_without_repeating_a_call_or_changing_a_row(run):
    before, rows = stated(run, "summary"), read_rows(run) + read_rows(run, "rejected")
    assert (run / "checkpoints.db").exists() == bool(before["failed"])
    calls, gained = {"verify": (3, 1), "evolve": (1, 3)}[before["graph"]]
    with scripted_server(Learner(), logprobs=True) as server:
        after = verimill.run(before["graph"], run.parent / "seeds.jsonl", run, served(server))
    assert [HALF_WAY[before["graph"]] in c.prompt for c in server.calls] == [True] * calls * before["failed"]
    assert (after["inputs"], after["failed"], after["set_aside"]) == (before["inputs"], 0, 0)
    failed = {failure["id"] for failure in before["failures"]}
    now = read_rows(run) + read_rows(run, "rejected")
    assert [row for row in now if row.get("seed_id", row["id"]) not in failed] == rows
    assert after["accepted"] == before["accepted"] + gained * before["failed"]
    assert not (run / "checkpoints.db").exists()
