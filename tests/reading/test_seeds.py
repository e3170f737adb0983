import base64
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verimill
from tests.support.exports import stored_run
from tests.support.runs import Teacher, paint, served
from tests.support.server import scripted_server
from verimill.errors import UsageError
from verimill.exporting import export
from verimill.nodes.verify.tasks import make_task
from verimill.reading.seeds import read_seeds
from verimill.settings import Settings
from verimill.tools.answers import answers_match

MATH = Path(__file__).parents[3] / "shared/data/math"

CLEAN = b'{"id": 7, "image": "in/a.png", "question": "Why?", "choices": ["x", 2.50], "answer": 0}\n'


def items(folder, data):
    (folder / "seeds.jsonl").write_bytes(data)
    return list(read_seeds(folder / "seeds.jsonl", need_questions=True))


@pytest.mark.parametrize(
    "data",
    [CLEAN, b"\xef\xbb\xbf" + CLEAN, CLEAN.replace(b"\n", b"\r\n"), b"\n \n" + CLEAN + b"\n", CLEAN.strip(),
     CLEAN.replace(b"question", b"Question "), CLEAN.replace(b"in/a", b"in\\\\a"),
     CLEAN.replace(b'"image": "in/a.png"', b'"images": ["in/a.png"]'),
     CLEAN.replace(b"choices", b"options")],
)  # fmt: skip
def test_a_file_as_people_save_it_reads_the_same(tmp_path, data):
    (item,) = items(tmp_path, data)
    assert (item.id, item.images) == ("7", (tmp_path / "in/a.png",))
    assert item.fields == {"question": "Why?", "choices": ["x", "2.50"], "answer": "0"}


@pytest.mark.parametrize(
    ("line", "message"),
    [(b"{oops", "not JSON"), (b"[1]", "not an object"), (b'{"question": "\xe9"}', "UTF-8"),
     (b"[" * 200_000, "nested"), (b'{"question": "' + b"x" * 3_000_000 + b'"}', "longer than"),
     (b'{"question": "\\ud800"}', "UTF-8"), (b'{"question": ["a"]}', "`question`"), (b'{"choices": "a, b"}', "list")],
    ids=range(8),
)  # fmt: skip
def test_a_bad_line_costs_itself_only(tmp_path, line, message):
    before, bad, after = items(tmp_path, CLEAN + line + b"\n" + CLEAN)
    assert (before.problem, bad.line, after.problem, after.line) == (None, 2, None, 3)
    assert message in str(bad.problem)


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"", "empty"), (b"id,question\n1,Why?\n", "not JSON Lines"), (CLEAN.decode().encode("utf-16"), "UTF-8"),
     (b'{"question": "Why?", "chart": "a.png"}', "`question`, `chart`.*--column image=NAME"),
     (b'{"ask": "Why?", "image": "a.png"}', "--column question=NAME"),
     (b'{"query": "Why?", "problem": "How?", "image": "a.png"}', "record 1: .*`problem` and `query`")],
)  # fmt: skip
def test_another_kind_of_file_is_refused_whole(tmp_path, data, message):
    with pytest.raises(UsageError, match=message):
        items(tmp_path, data)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.binary(max_size=40).filter(lambda line: b"\n" not in line), max_size=5))
def test_no_line_can_harm_the_next(tmp_path_factory, lines):
    """The first line is fixed, since a file's first bytes say what kind of file it is."""
    found = items(tmp_path_factory.mktemp("seeds"), b"\n".join([b"{}", *lines, CLEAN]))
    assert (found[-1].id, found[-1].line) == ("7", len(lines) + 2)


def test_a_folder_gives_its_images_by_path(tmp_path):
    for name in ("b.PNG", "sub/a.jpg", ".hidden.png", "__MACOSX/b.png", "run/media/c.png"):
        paint(tmp_path / name)
    (tmp_path / "run/run.db").touch()
    (tmp_path / "notes.txt").touch()
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    assert [item.id for item in read_seeds(tmp_path, need_questions=False)] == ["b.PNG", "sub/a.jpg"]


def found(source, need_questions=True, **columns):
    return list(read_seeds(source, Settings(columns=columns), need_questions=need_questions))


def test_plain_json_lines_are_taken_word_for_word(tmp_path):
    """A change in any of this would make a resumed run redo the row."""
    row = {
        "pid": 3,
        "question": "<image>\nWhy?",
        "images": [],
        "image": " in\\a.png",
        "hint": "So.",
        "a": 1,
        "b": 2,
    }
    row |= {"answer": 3, "solution": "4", "license": "MIT ", "metadata": {"source": "S"}, "subject": "sums"}
    (item,) = items(tmp_path, json.dumps(row).encode())
    assert item.fields == {"question": "<image>\nWhy?", "choices": None, "answer": "3"}
    assert (item.id, item.names, item.credit, item.topic) == (
        "line-1",
        ("in\\a.png",),
        {"licence": "MIT "},
        "sums",
    )
    assert make_task(item.fields)["question"] == "Why?"


def test_columns_can_be_chosen(tmp_path):
    (tmp_path / "a.csv").write_text("Chart,Ask Me,question,one,two,three\na.png,Why?,No,x,y,\n")
    (item,) = found(tmp_path / "a.csv", images="chart", question="Ask Me", choices="one,two,three")
    assert (item.names, item.fields["question"], item.fields["choices"]) == (("a.png",), "Why?", ["x", "y"])
    with pytest.raises(UsageError, match=r"no column `plot`.*`chart`"):
        found(tmp_path / "a.csv", image="plot")
    with pytest.raises(UsageError, match="no such field"):
        found(tmp_path / "a.csv", riddle="one")


def test_a_folder_with_metadata_keeps_its_other_images(tmp_path):
    for name in "abc":
        paint(tmp_path / f"train/{name}.png")
    (tmp_path / "train/metadata.csv").write_text("file_name,question,license\nb.png,Why?,CC0\nc.png,,\n")
    assert [(x.id, x.fields.get("question"), x.credit) for x in found(tmp_path, False)] == [
        ("train/b.png", "Why?", {"licence": "CC0"}), ("train/c.png", None, {}), ("train/a.png", None, {}),
    ]  # fmt: skip
    assert found(tmp_path)[0].images == (tmp_path / "train/b.png",)


def test_other_tables_among_images_count_only_where_questions_are_needed(tmp_path):
    paint(tmp_path / "in/a.png")
    (tmp_path / "questions.jsonl").write_bytes(CLEAN)
    (tmp_path / "sizes.csv").write_text("width,height\n1,2\n")
    (tmp_path / "split.json").write_text("[1, 2]")
    assert [item.id for item in found(tmp_path, False)] == ["in/a.png"]
    assert [item.id for item in found(tmp_path)] == ["7"]


def test_a_sidecar_speaks_of_its_own_image(tmp_path):
    for name in "ab":
        paint(tmp_path / f"in/{name}.png")
        (tmp_path / f"in/{name}.json").write_text('{"prompt": "Why?"}')
    assert [item.names for item in found(tmp_path)] == [("a.png",), ("b.png",)]
    assert [(item.id, item.fields) for item in found(tmp_path, False)] == [("in/a.png", {}), ("in/b.png", {})]


def test_a_problem_in_a_folder_of_its_own_has_the_figure_beside_it(tmp_path):
    figure = paint(tmp_path / "5/figure.png")
    (tmp_path / "5/data.json").write_text('{"id": 5, "problem_text": "Why?", "notes": {"by": "x"}}')
    (tmp_path / "5/points.json").write_text('{"points": {"A": [1, 2]}}')
    for need_questions in (True, False):
        assert [(x.id, x.images) for x in found(tmp_path, need_questions)] == [("5", (figure,))]


@pytest.fixture
def dataset(tmp_path):
    import datasets

    columns = {"image": [str(paint(tmp_path / "a.png"))], "question": ["Why?"], "label": [1]}
    table = datasets.Dataset.from_dict(columns).cast_column("image", datasets.Image())
    return table.cast_column("label", datasets.ClassLabel(names=["no", "yes"]))


def test_a_saved_dataset_has_its_images_and_class_names(tmp_path, dataset):
    dataset.save_to_disk(tmp_path / "saved")
    (item,) = found(tmp_path / "saved")
    assert (item.images, item.fields["answer"]) == (((tmp_path / "a.png").read_bytes(),), "yes")


def test_only_the_prefix_asks_for_the_hub(tmp_path, dataset, monkeypatch):
    import datasets

    for split in ("train", "test"):
        dataset.to_parquet(tmp_path / f"hub/data/{split}-00000-of-00001.parquet")
    asked, load = [], datasets.load_dataset

    def local(*names):
        asked.append(names)
        return load(str(tmp_path / "hub"), cache_dir=tmp_path / "cache")

    monkeypatch.setattr(datasets, "load_dataset", local)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    with pytest.raises(UsageError, match="write hf:owner/name"):
        found(Path("owner/name"))
    assert not asked
    with pytest.raises(UsageError, match="splits train, test"):
        found(Path("hf:owner/name"))
    assert [item.fields["answer"] for item in found(Path("hf:owner/name:easy@test"))] == ["yes"]
    assert asked[-1] == ("owner/name", "easy")
    assert len({item.id for item in found(tmp_path / "hub")}) == 2


@pytest.mark.parametrize("name", ["trl-sft", "trl-grpo", "verl", "easyr1", "llamafactory", "traces"])
def test_an_export_can_be_read_again(tmp_path, name):
    rows = [
        {"question": "Which?", "choices": ["x", "y"], "answer": "B"},
        {"question": "How many?", "answer": "4"},
    ]
    export(stored_run(tmp_path / "run", rows), name, tmp_path / "out")
    read = sorted(found(tmp_path / "out"), key=lambda item: item.id)
    for item, row in zip(read, rows, strict=True):
        task, (image,) = make_task(item.fields), item.images
        assert (task["stem"], task["options"]) == (row["question"], row.get("choices", []))
        assert answers_match(row["answer"], item.fields["answer"], row.get("choices"))
        assert isinstance(image, bytes) or image.is_file()


def test_a_run_takes_embedded_images_and_repeated_ids_and_its_own_output(tmp_path):
    image = base64.b64encode(paint(tmp_path / "a.webp").read_bytes()).decode()
    rows = [f"x;{image};What is {number} more than 4?;00{number + 4}" for number in (1, 2)]
    (tmp_path / "a.csv").write_text("\n".join(["ID;Image;Question;Answer", *rows]))
    with scripted_server(Teacher()) as server:
        for source, run in (("a.csv", "first"), ("first/accepted.jsonl", "second"), ("second", "third")):
            verimill.run("verify", tmp_path / source, tmp_path / run, served(server))
    first, third = (
        (tmp_path / run / "accepted.jsonl").read_text().splitlines() for run in ("first", "third")
    )
    assert [(x["id"], x["given_answer"]) for x in map(json.loads, first)] == [("x", "005"), ("x#2", "006")]
    assert [x["label"] for x in map(json.loads, third)] == ["confirmed"] * 2


@pytest.mark.skipif(not MATH.exists(), reason="needs the test data")
def test_published_layouts_give_the_problems_of_the_seed_file():
    seeds = {item.images[0].read_bytes(): item.fields for item in found(MATH / "seeds.jsonl")}
    read = [item for layout in (MATH / "native").iterdir() for item in found(layout)]
    assert len(read) == 35
    for item in read:
        seed = seeds[item.images[0].read_bytes()]
        text = seed["choices"][ord(seed["answer"]) - ord("A")] if seed["choices"] else seed["answer"]
        assert item.fields in (seed, seed | {"answer": text})


TALK = [{"from": who, "value": "So?"} for who in ("human", "gpt") * 3]
RECORDS = [
    {"image": "a.png", "question": "Why?"},
    {"id": "named", "image": "a.png", "question": "How?"},
    {"image": "a.png", "question": ["unusable"]},
    {"image": "a.png", "conversations": TALK},
    "no object",
]


@given(st.lists(st.sampled_from(RECORDS), max_size=6), st.sampled_from(["jsonl", "json"]))
@settings(derandomize=True, deadline=None, max_examples=40)
def test_skipping_gives_the_rest_of_what_reading_gives(tmp_path_factory, records, suffix):
    path, records = tmp_path_factory.mktemp("skip") / f"seeds.{suffix}", [RECORDS[0], *records, RECORDS[3]]
    path.write_text(json.dumps(records) if suffix == "json" else "\n\n".join(map(json.dumps, records)))

    def read(skip):
        return list(map(repr, read_seeds(path, None, skip, need_questions=True)))

    whole = read(0)
    assert len(whole) > len(records)
    assert all(read(skip) == whole[skip:] for skip in range(len(whole) + 2))
