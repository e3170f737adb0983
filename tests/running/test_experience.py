"""An outage changes no row of `caption`, although clips learn from those before them."""

import itertools

import pytest

import verimill
from tests.support.captions import POOR, RICH, Studio
from tests.support.runs import form_of, read_rows, served
from tests.support.server import Respond, scripted_server
from tests.support.videos import COLOURS, shots, write_clip

GUIDANCE = "Be exact."


def studio(call):
    """It depends on the call alone. Only a prompt with the writer's guidance brings a good caption."""
    if form_of(call) == "Amendment":
        return {"reasoning": "Too little.", "guidance": GUIDANCE, "notes": ""}
    return Studio(RICH if GUIDANCE in call.prompt else POOR)(call)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for colour in list(COLOURS)[:3]:
        write_clip(folder / f"{colour}.mp4", shots((colour, 6)))
    return folder


def run(clips, out, down=lambda call: False):
    with scripted_server(lambda call: Respond(status=500) if down(call) else studio(call)) as server:
        settings = {"dimensions": ["detailed"], "frames": 2, "min_score": 1, "max_steps": 1}
        context = served(server, **{f"caption__{name}": value for name, value in settings.items()})
        summary = verimill.run("caption", clips, out, context)
    return summary["failed"], summary["pending"]


@pytest.fixture(scope="module")
def unbroken(clips, tmp_path_factory):
    run(clips, out := tmp_path_factory.mktemp("runs") / "run")
    rows = read_rows(out)
    assert [GUIDANCE in row["evidence"]["trajectory"][0]["prompt"] for row in rows] == [False, False, True]
    return rows


def test_the_library_waits_for_the_clips_that_an_outage_failed(clips, unbroken, tmp_path):
    assert run(clips, tmp_path / "run", lambda call: True) == (2, 1)
    assert run(clips, tmp_path / "run") == (0, 0)
    assert read_rows(tmp_path / "run") == unbroken


def test_a_short_outage_is_made_good_in_the_same_pass(clips, unbroken, tmp_path):
    calls = itertools.count()
    assert run(clips, tmp_path / "run", lambda call: next(calls) < 2) == (0, 0)
    assert read_rows(tmp_path / "run") == unbroken


def test_clips_that_fail_by_themselves_hold_nothing_up(clips, tmp_path):
    assert run(clips, tmp_path / "run", lambda call: bool(call.images)) == (3, 0)
