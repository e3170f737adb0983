"""Sheets for a person to fill in: a random sample, or the rows whose given answer was contradicted."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from verimill.auditing.draws import lot, seed_of
from verimill.auditing.kinds import check_applies
from verimill.errors import UsageError
from verimill.memory.marks import key_of, mark_reader, row_key
from verimill.memory.reviews import read_reviews
from verimill.memory.store import Row, Store
from verimill.nodes.verify.tasks import LETTERS, make_task, posed
from verimill.tools.files import replacing
from verimill.tools.spreadsheets import csv_bytes


@dataclass(frozen=True)
class Sheet:
    path: Path
    rows: int


def write_sample(store: Store, size: int) -> Sheet:
    """The next `size` rows in one random order of them all, so that a later sample extends an earlier one.

    The store's `sample` holds the rows that could be drawn, in that order, and how many of them were.
    """
    check_applies(store, {})
    seed, mark_of = seed_of(store), mark_reader(store)
    marked = {row_key(row): mark_of(row) is not None for row in store.candidates()}
    if not marked:
        raise UsageError(f"{store.folder} has no accepted rows to draw from.")
    order = sorted(marked, key=lambda key: lot(seed, key))
    earlier = store.get("sample", {"order": [], "drawn": 0})
    reviewed = [key_of(review.content, review.id) for review in read_reviews(store.folder).drawn]
    done = {key for key in earlier["order"][: earlier["drawn"]] + reviewed if marked.get(key)}
    places = [place for place, key in enumerate(order) if key not in done][:size]
    drawn = places[-1] + 1 if len(places) == size else len(order)
    kept = earlier["drawn"] if earlier["order"] == order else 0
    store.set("sample", {"order": order, "drawn": max(drawn, kept)})
    if not places:
        raise UsageError(f"Every accepted row of {store.folder} is marked already.")
    wanted = {order[place]: place for place in places}
    rows = sorted((r for r in store.candidates() if row_key(r) in wanted), key=lambda r: wanted[row_key(r)])
    return _write(store.folder, "sample", [_cells(row) for row in rows])


def unreviewed(store: Store) -> Iterable[Row]:
    """The accepted rows that contradict their given answer and have no mark."""
    rows, mark_of = store.rows(accepted=True), mark_reader(store)
    return (row for row in rows if row.get("label") == "contradicted" and mark_of(row) is None)


def write_contradicted(store: Store) -> Sheet:
    check_applies(store, {"--contradicted": True})
    rows = [_cells(row, given_answer=row["given_answer"]) for row in unreviewed(store)]
    if not rows:
        raise UsageError(f"{store.folder} has no contradicted rows that still need a mark.")
    return _write(store.folder, "contradicted", rows)


def _cells(row: Row, **more: str) -> dict[str, str]:
    if "dimension" in row:
        shown = {"video": row["video"], "dimension": row["dimension"], "caption": row["caption"]}
    elif "origin" in row:
        shown = {name: row[name] or "" for name in ("image", "text", "caption", "topic", "subtopic")}
    else:
        return _question_cells(row, more)
    return {"id": row["id"], **shown, "correct": "", "key": row_key(row)}


def _question_cells(row: Row, more: dict[str, str]) -> dict[str, str]:
    task, answer = make_task(row), row["answer"]
    options = dict(zip(LETTERS, task["options"], strict=False))
    return {
        "id": row["id"],
        "images": "\n".join(row["images"]),
        "question": posed(task),
        "answer": f"{answer}. {options[answer]}" if answer in options else answer,
        "correct": "",
        **more,
        "source_images": "\n".join(row.get("source_images", ())),
        "key": row_key(row),
    }


def _write(folder: Path, stem: str, rows: list[dict[str, str]]) -> Sheet:
    data = csv_bytes(rows)
    path = next(path for path in _names(folder, stem) if not path.exists() or path.read_bytes() == data)
    if not path.exists():
        with replacing(path) as file:
            file.write(data)
    return Sheet(path, len(rows))


def _names(folder: Path, stem: str) -> Iterable[Path]:
    return (folder / (f"{stem}-{number}.csv" if number > 1 else f"{stem}.csv") for number in count(1))
