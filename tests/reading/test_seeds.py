import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.runs import paint
from verimill.errors import UsageError
from verimill.reading.seeds import read_seeds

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
     (json.dumps([json.loads(CLEAN)], indent=1).encode(), "one object on each line")],
)  # fmt: skip
def test_another_kind_of_file_is_refused_whole(tmp_path, data, message):
    with pytest.raises(UsageError, match=message):
        items(tmp_path, data)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.binary(max_size=40).filter(lambda line: b"\n" not in line), max_size=5))
def test_no_line_can_harm_the_next(tmp_path_factory, lines):
    found = items(tmp_path_factory.mktemp("seeds"), b"\n".join([*lines, CLEAN]))
    assert (found[-1].id, found[-1].line) == ("7", len(lines) + 1)


def test_a_folder_gives_its_images_by_path(tmp_path):
    for name in ("b.PNG", "sub/a.jpg", ".hidden.png", "__MACOSX/b.png", "run/media/c.png"):
        paint(tmp_path / name)
    (tmp_path / "run/run.db").touch()
    (tmp_path / "notes.txt").touch()
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    assert [item.id for item in read_seeds(tmp_path, need_questions=False)] == ["b.PNG", "sub/a.jpg"]
