import os
import signal
import subprocess
import sys

import pytest

from tests.support.exports import stored_run
from verimill.errors import UsageError
from verimill.exporting import export
from verimill.exporting.destination import MANIFEST, publishing

# Publishes a folder, and is killed at each change to the file system in turn, in a fork of its own.
KILLED = """
import os, shutil, signal, sys
from itertools import count
from pathlib import Path
from verimill.exporting.destination import publishing

def die_at(step):
    steps = count()
    def hook(event, _):
        if event in ("os.rename", "os.link", "os.mkdir", "os.remove", "os.rmdir") and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(hook)

root = Path(sys.argv[1])
for step in count():
    shutil.copytree(root / "out", root / f"step-{step}" / "out")
    if not os.fork():
        die_at(step)
        with publishing(root / f"step-{step}" / "out", root / "run") as folder:
            for name in "ab":
                (folder / name).write_text("new")
        os._exit(0)
    if not os.wait()[1]:
        break
"""


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def publish(out, **files):
    with publishing(out, out.parent / "run") as folder:
        for name, text in files.items():
            (folder / name).write_text(text)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs fork")
def test_a_kill_at_any_step_leaves_no_half_folder_and_loses_nothing(tmp_path):
    publish(tmp_path / "out", a="old", b="old")
    (tmp_path / "out" / "notes").write_text("mine")
    subprocess.run([sys.executable, "-c", KILLED, tmp_path], check=True)
    seen = set()
    for step in tmp_path.glob("step-*"):
        found = tree(step / "out")
        seen.add(found.get("a"))
        assert found in [*({"a": text, "b": text, "notes": b"mine"} for text in (b"old", b"new")), {}]
        assert (step / "out").exists() == bool(found)
        publish(step / "out", c="next")
        assert tree(step) == {"out/c": b"next", "out/notes": b"mine"}
    assert seen == {b"old", b"new", None}


def test_an_interrupted_export_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), publishing(tmp_path / "out", tmp_path / "run") as folder:
        (folder / "half").write_text("half")
        assert not (tmp_path / "out").exists()
        raise KeyboardInterrupt
    assert not any(tmp_path.iterdir())


def test_what_is_not_an_earlier_export_is_never_touched(tmp_path, monkeypatch):
    run = stored_run(tmp_path, [{}])
    (tmp_path / "file").write_text("mine")
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    before = tree(tmp_path)
    for out in (
        tmp_path / "file",
        tmp_path / "file" / "below",
        tmp_path / "pictures",
        run / "media",
        run,
        "..",
        ".",
    ):
        with pytest.raises(UsageError, match="--out"):
            export(run, "verl", out)
        assert tree(tmp_path) == before


def test_a_folder_that_appears_meanwhile_is_not_overwritten(tmp_path):
    with (
        pytest.raises(UsageError, match="not an earlier export"),
        publishing(tmp_path / "out", tmp_path / "run"),
    ):
        (tmp_path / "out").mkdir()
        (tmp_path / "out" / "notes").write_text("mine")
    assert tree(tmp_path) == {"out/notes": b"mine"}


def test_an_empty_folder_a_link_and_a_place_inside_the_run_all_work(tmp_path):
    run = stored_run(tmp_path, [{}])
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "empty")
    for out in (tmp_path / "empty", tmp_path / "link", run / "exports" / "rl"):
        export(run, "verl", out)
        assert (out / "train.parquet").is_file()
    assert (tmp_path / "link").is_symlink()


@pytest.mark.parametrize("hard_links", [True, False])
def test_replacing_removes_our_files_and_keeps_the_users(hard_links, tmp_path, monkeypatch):
    run, out = stored_run(tmp_path, [{}, {}]), tmp_path / "out"
    export(run, "llamafactory", out)
    mine = {
        "notes.txt": b"1",
        "media/mine.png": b"2",
        "saves/step-1/weights": b"3",
        "dataset_info.json": b"{}",
    }
    for name, data in mine.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(data)
    (out / "linked").symlink_to(run)
    if not hard_links:
        monkeypatch.setattr(os, "link", lambda *_, **__: os.rmdir(tmp_path / "fails"))  # noqa: PTH106
    export(run, "trl-sft", out, validation=0)
    assert set(tree(out)) == {*mine, "train.parquet", "README.md"}
    assert tree(out).items() >= mine.items()
    assert (out / "linked").is_symlink() and (run / "run.db").is_file()


def test_a_file_that_the_user_changed_is_not_overwritten(tmp_path):
    publish(tmp_path / "out", reward="ours", rows="old")
    (tmp_path / "out" / "reward").write_text("mine")
    with pytest.raises(UsageError, match="reward was added or changed"):
        publish(tmp_path / "out", reward="ours", rows="new")
    assert tree(tmp_path) == {"out/reward": b"mine", "out/rows": b"old"}


def test_a_run_that_was_moved_into_an_export_is_safe(tmp_path):
    run = stored_run(tmp_path, [{}])
    export(run, "verl", tmp_path / "out")
    with pytest.raises(UsageError, match="holds the run"):
        export(run.rename(tmp_path / "out" / "run"), "verl", tmp_path / "out")


def test_two_exports_to_one_place_do_not_mix(tmp_path):
    with publishing(tmp_path / "out", tmp_path / "run") as folder:
        (folder / "rows").write_text("first")
        with pytest.raises(UsageError, match="Another process"):
            publish(tmp_path / "out", rows="second")
    assert tree(tmp_path) == {"out/rows": b"first"}
