"""The manual's pages and code, and a folder with the files that its examples name."""

import json
import re
import shlex
import shutil

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

import verimill
from tests.support.audits import fill_in
from tests.support.cluster import ROOT
from tests.support.graphs import QUESTION, write_inputs
from tests.support.runs import paint, sums, write_seeds
from tests.support.textimages import NOTICE

PAGES = {
    page: page.read_text(encoding="utf-8")
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
}
RUNS = {"evolve": "seeds.jsonl", "caption": "clip.mp4", "curate": "pages"}
SHELL = ("", "sh", "bash")

_FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(
    r"(?:^|&& )(?:verimill|(?:uv run|python) cli\.py|accelerate launch .* -m verimill) (.*)"
)


def blocks(page, *languages):
    return [code for language, code in _FENCE.findall(PAGES[page]) if language in languages]


def commands(page):
    """The arguments of each of this program's commands. A synopsis, with its braces or brackets, is none."""
    lines = [line for code in blocks(page, *SHELL) for line in code.replace("\\\n", " ").splitlines()]
    found = (_COMMAND.search(line.strip()) for line in lines if not re.search(r"\{\w+,|\[-", line))
    return [shlex.split(command[1], comments=True) for command in found if command]


def furnish(folder):
    """Inputs under the names that the manual uses, and a finished run of each kind in `finished/`."""
    write_inputs(folder)
    seeds = write_seeds(folder, [row | {"answer": "4"} for row in sums(2)])
    for name in ("questions.jsonl", "my_questions.jsonl"):
        shutil.copy(seeds, folder / name)
    for name in ("images", "my_images", "more-charts"):
        paint(folder / name / "a.png")
    for name in ("clips", "my_clips", "my_videos", "videos"):
        (folder / name).mkdir()
        shutil.copy(folder / "clip.mp4", folder / name)
    shutil.copy(folder / "clip.mp4", folder / "dog.mp4")
    for name in ("scans", "my_scans", "generated"):
        shutil.copytree(folder / "pages", folder / name)
    (folder / "generated/notice.txt").write_text("\n".join(NOTICE))
    paint(folder / "MathVista/a.png", 7)
    (folder / "mmmu").mkdir()
    pq.write_table(
        pa.table({"question": ["Which gear turns fastest of all?"]}), folder / "mmmu/validation.parquet"
    )
    pq.write_table(pa.table({"file": ["pages/notice.png"]}), folder / "urls.parquet")
    book = openpyxl.Workbook()
    for row in (("image", "Task text", "first", "second", "third"), ("picture.png", QUESTION, "6", "7", "8")):
        book.active.append(row)
    book.save(folder / "quiz.xlsx")
    asked = {"video_name": "clip.mp4", "qa_list": [{"question": "What moves?", "answer": "A block."}]}
    (folder / "vdc_detailed.jsonl").write_text(json.dumps(asked))
    (folder / "examples").symlink_to(ROOT / "examples")
    for graph, source in RUNS.items():
        verimill.run(
            graph, folder / source, folder / "finished" / graph, {"settings": {"roles.policy.name": "policy"}}
        )


def mark_sheet(path):
    """As a person would, who found every row right."""
    fill_in(path, lambda _: "yes")
