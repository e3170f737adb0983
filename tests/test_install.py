"""Installed away from the checkout, with no extra. Packages come from uv's cache, in the versions that are here."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.cluster import ROOT
from tests.support.graphs import GRAPHS, Everyone, write_inputs
from tests.support.runs import read_rows, sums, write_seeds
from tests.support.server import scripted_server

UV = os.environ.get("UV") or shutil.which("uv")
OWN_MODULES = ("tools", "memory", "graphs", "nodes", "models", "settings")
APPLICATION = """
import json, sys
from importlib import import_module, util

import memory, tools
import verimill
from verimill.graphs.verify import graph

url, runs = sys.argv[1], json.loads(sys.argv[2])
context = {"base_url": url, "settings": {"curate.target": 2, "curate.max_generated": 0.5, "curate.max_candidates": 2}}
for name, source in runs.items():
    verimill.run(name, source, f"runs/{name}", context)
assert graph.invoke({"images": ["picture.png"], "question": "What is 3 more than 4?"}, context=context)["accepted"]
assert tools.OWNER == memory.OWNER == import_module("models").OWNER == "the application"
assert util.find_spec("torch") is None and verimill.__file__.startswith(sys.prefix)
"""
WITHOUT_EXTRAS = """
import json, sys
from verimill.commands.app import app
from verimill.errors import UsageError

for call in json.loads(sys.argv[1]):
    try:
        app(call.split(), standalone_mode=False)
    except UsageError as error:
        print(json.dumps([call, str(error)]), file=open("errors.jsonl", "a"), flush=True)
"""
NEEDS = {
    "run verify seeds.jsonl --out a": "embedded",
    "run caption clip.mp4 --out b": "embedded",
    "run curate pages --out c": "embedded",
    "eval math answered.jsonl": "embedded",
    "train sft run --out d": "train",
    "run verify seeds.jsonl --out e --ray local": "ray",
    "run verify hf:someone/something --out f": "datasets",
    "run curate pages --out g --config clip.toml": "clip",
    "run curate pages --out h --config paddle.toml": "paddle",
    "eval ocr prompts.jsonl --model someone/pipeline": "diffusion",
}
FILES = {
    "clip.toml": 'sources.clip_model = "ViT-B-32:openai"',
    "paddle.toml": 'checks.ocr = "paddleocr"',
    "prompts.jsonl": '{"prompt": "A sign", "text": "Open"}',
    "answered.jsonl": '{"image": "picture.png", "question": "How many?", "answer": "4"}',
}

pytestmark = pytest.mark.skipif(
    not (UV and (ROOT / ".git").exists() and (ROOT / "uv.lock").exists()), reason="needs `uv sync` in a clone"
)


def run(*command, cwd=None, **variables):
    clean = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    clean |= {"HF_HUB_OFFLINE": "1", **variables}
    return subprocess.run(
        [*map(str, command)], cwd=cwd, env=clean, capture_output=True, text=True, timeout=900
    )


def uv(*arguments, **variables):
    done = run(UV, "--offline", *arguments, **variables)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    venv = folder / "venv"
    core = ["--frozen", "--no-default-groups", "--no-install-project", "--python", sys.executable]
    uv("sync", "--project", ROOT, *core, UV_PROJECT_ENVIRONMENT=str(venv))

    def install(wanted):
        uv("pip", "install", "--python", venv, "--reinstall-package", "verimill", wanted)
        return venv / "bin"

    return install


@pytest.fixture
def application(tmp_path):
    for name in OWN_MODULES:
        (tmp_path / f"{name}.py").write_text('OWNER = "the application"')
    write_inputs(tmp_path)
    write_seeds(tmp_path, sums(1))
    return tmp_path


def test_the_wheel_holds_every_file_of_the_package_and_nothing_else(wheel):
    tracked = run("git", "ls-files", "verimill", cwd=ROOT).stdout.splitlines()
    packed = zipfile.ZipFile(wheel).namelist()
    assert [name for name in tracked if name not in packed and (ROOT / name).exists()] == []
    assert {name.split("/")[0].partition("-")[0] for name in packed} == {"verimill"}


def test_from_a_wheel_all_four_graphs_run_without_torch_beside_an_applications_modules(
    wheel, install, application
):
    programs, sources = install(wheel), ("seeds.jsonl", "seeds.jsonl", "clip.mp4", "pages")
    (application / "app.py").write_text(APPLICATION)
    with scripted_server(Everyone(), logprobs=True) as server:
        runs = json.dumps(dict(zip(GRAPHS, sources, strict=True)))
        done = run(programs / "python", "app.py", server.url, runs, cwd=application)
    assert done.returncode == 0, done.stderr
    for name in GRAPHS:
        assert (
            read_rows(application / "runs" / name) and (application / "runs" / name / "report.html").exists()
        )
    rows = read_rows(application / "runs/curate") + read_rows(application / "runs/curate", "rejected")
    assert any(row["origin"] == "generated" and row["image"] for row in rows)


def test_from_a_git_url_the_command_runs_and_each_missing_extra_is_named(install, application):
    programs = install(f"verimill @ git+{ROOT.as_uri()}")
    with scripted_server(Everyone()) as server:
        job = ["run", "evolve", "seeds.jsonl", "--out", "run", "--base-url", server.url]
        assert run(programs / "verimill", *job, cwd=application).returncode == 0
    for name, text in FILES.items():
        (application / name).write_text(text)
    calls = ["export run --format trl-sft --out data", "doctor", *NEEDS]
    done = run(programs / "python", "-c", WITHOUT_EXTRAS, json.dumps(calls), cwd=application)
    assert "Exported 3 rows" in done.stdout and "1 thing to fix" in done.stdout and not done.returncode, (
        done.stderr
    )
    errors = dict(map(json.loads, (application / "errors.jsonl").read_text().splitlines()))
    for call, extra in NEEDS.items():
        assert f"'verimill[{extra}] @ git+{ROOT.as_uri()}@" in errors.get(call, ""), call
