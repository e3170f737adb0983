"""A person's marks on rows, and what the latest audit found."""

from collections.abc import Callable, Iterable
from typing import Any

from verimill.memory.reviews import Review, Reviews, add_reviews, read_reviews
from verimill.memory.store import Row, Store
from verimill.tools.digests import digest

MARKS = """create table if not exists marks (
    content text not null, id text not null, correct integer not null, primary key (content, id))"""
QUESTION = ("images", "question", "choices", "answer")
# By a field that only that graph's rows have.
JUDGED = {
    "dimension": ("video", "dimension", "caption", "chosen", "rejected"),
    "origin": ("image", "text", "caption", "topic", "subtopic"),
}


def content_of(row: Row) -> str:
    """Names what a person judges. Images are named by their bytes, so a changed picture changes it too."""
    fields = next((fields for key, fields in JUDGED.items() if key in row), QUESTION)
    return digest(*(row.get(field) for field in fields))


def mark_of(store: Store, row: Row) -> bool | None:
    """Whether a person found this answer to this question right; None if nobody has said.

    A mark follows its content to another id, since ids such as `line-7` move when the input is edited.
    """
    content = content_of(row)
    return mark_among(marks_by_content(store, content).get(content, {}), row["id"])


def mark_reader(store: Store) -> Callable[[Row], bool | None]:
    """`mark_of` for a walk over many rows: it reads the marks once."""
    marks = marks_by_content(store)
    return lambda row: mark_among(marks.get(content_of(row), {}), row["id"]) if marks else None


def distrust(row: Row, mark: bool | None) -> str | None:
    """Why an accepted row is neither trained on nor taken as gold."""
    if mark is None:
        return "contradicted" if row.get("label") == "contradicted" else None
    return None if mark else "marked_wrong"


def mark_among(marks: dict[str, bool], name: str) -> bool | None:
    """Of the marks on one content, the row's own; or else wrong, if any of them is."""
    return marks.get(name, min(marks.values(), default=None))


def marks_by_content(store: Store, only: str | None = None) -> dict[str, dict[str, bool]]:
    """Then by id. The viewer's marks lie over those in the store."""
    found: dict[str, dict[str, bool]] = {}
    if store.db["marks"].exists():
        query = "select content, id, correct from marks" + (" where content = :only" if only else "")
        for content, name, correct in store.db.execute(query, {"only": only}):
            found.setdefault(content, {})[name] = bool(correct)
    latest = read_reviews(store.folder).latest
    for content in latest.keys() & {only} if only else latest:
        marks = found.get(content, {}) | {name: review.correct for name, review in latest[content].items()}
        found[content] = {name: correct for name, correct in marks.items() if correct is not None}
    return found


def save_marks(store: Store, marks: Iterable[tuple[Row, bool]]) -> None:
    """All or nothing. A later mark on a row replaces the earlier one, also one made in the viewer."""
    reviews, overruled = read_reviews(store.folder), []
    with store.db.atomic():
        store.db.execute(MARKS)
        for row, correct in marks:
            content, name = content_of(row), row["id"]
            store.db.execute("insert or replace into marks values (?, ?, ?)", [content, name, correct])
            if name in reviews.latest.get(content, ()):
                overruled.append(Review(content, name, correct, reviews.drawn_at(content, name)))
        add_reviews(store.folder, overruled)


def row_key(row: Row) -> str:
    """Names a row as it now stands."""
    return key_of(content_of(row), row["id"])


def key_of(content: str, name: str) -> str:
    """The letter keeps a spreadsheet from reading it as a number."""
    return f"k{digest(name, content)}"


def accepted_digest(store: Store) -> str:
    """Changes whenever an accepted row is added, removed or altered, but not with their order."""
    total = sum(int(row_key(row)[1:], 16) for row in store.rows(accepted=True))
    return digest(str(total))


def audit_statement(store: Store) -> str | None:
    """The latest audit in one sentence; None if there is none, or its rows or marks have changed since."""
    audit = store.get("audit")
    holds = audit and not marked_since(audit, read_reviews(store.folder))
    return audit["statement"] if holds and audit["rows_digest"] == accepted_digest(store) else None


def marked_since(audit: dict[str, Any], reviews: Reviews) -> bool:
    return audit["source"] == "marks" and audit.get("reviews", 0) != reviews.lines
