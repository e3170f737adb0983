"""The questions of one table."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from verimill.errors import Rejection, UsageError
from verimill.reading.cells import literal, text_of
from verimill.reading.columns import credit_of
from verimill.reading.conversations import Turn, content_of, messages_in, turns
from verimill.reading.folders import images_beside
from verimill.reading.images import has_image_suffix, images_in, path_of
from verimill.reading.items import Item
from verimill.reading.layouts import Layout, gather, layout_of, unpacked
from verimill.reading.options import BLANKS, LETTERS, Options, first_index, read_options
from verimill.reading.records import RECORDS_TRIED, Records, kind_of, records
from verimill.reading.wording import bare
from verimill.tools.scratch import scratch

MAX_PATH = 4096
MAX_LISTED = 100  # Images of a record. Each graph has a lower limit of its own.

Image = str | bytes


class Questions:
    """Can be read once. It looks at the first records at once, to learn the table's habits."""

    def __init__(self, path: Path, columns: Mapping[str, str] | None = None, prefix: str = "") -> None:
        self.path, self.kind, self._columns, self._prefix = path, kind_of(path), columns, prefix
        self._rest = records(path, columns)
        self.first = list(islice(self._rest, RECORDS_TRIED))
        sample = [record for _, record in self.first if isinstance(record, dict)]
        self.names = tuple({name: None for record in sample for name in record})
        self.layout = layout_of(self.names)
        self.is_one_problem = (
            len(self.first) == 1 and path.suffix.lower() == ".json" and not self.layout.image
        )
        folder = _image_folder(path, sample)
        self._path_of = lru_cache(4096)(lambda name: path_of(name, folder))
        # Plain JSON Lines are taken word for word, since a change in a row makes a resumed run redo it.
        self._verbatim = self.kind == "lines" and folder == path.parent and not columns
        self._first_index: int | None = None
        if self.layout.choices and self.layout.answer and not (self._verbatim and self.layout.plain):
            self._first_index = first_index((item.fields for item in self.sample()), path)

    def __iter__(self) -> Iterator[Item]:
        return self._items(chain(self.first, self._rest))

    def after(self, skip: int) -> Iterator[Item]:
        """All but the first items. A plain record is one item whatever it holds, so it need not be looked into."""
        found, count = chain(self.first, self._rest), 0
        while skip and (numbered := next(found, None)):
            record, count = numbered[1], count + 1
            if self._verbatim and isinstance(record, dict) and layout_of(tuple(record)).plain:
                skip -= 1
            else:
                items = list(self._items(iter([numbered]), count))
                yield from items[skip:]
                skip = max(0, skip - len(items))
        yield from self._items(found, count + 1)

    def sample(self) -> list[Item]:
        return list(
            self._items((n, dict(record) if isinstance(record, dict) else record) for n, record in self.first)
        )

    def _items(self, found: Records, start: int = 1) -> Iterator[Item]:
        for count, (line, record) in enumerate(found, start):
            name = ""
            try:
                if isinstance(record, Rejection):
                    raise record
                layout = layout_of(tuple(record))
                if self._verbatim and layout.plain:
                    name = text_of(record.get("id"), "id") or self._unnamed(line, count)
                    yield self._plain(name, record, layout, line)
                else:
                    record = unpacked(record)
                    layout = layout_of(tuple(record))
                    name = text_of(record.get(layout.id), "id") or self._unnamed(line, count)
                    yield from self._other(name, record, layout, line)
            except (TypeError, Rejection) as error:
                problem = Rejection("bad_record", f"The record cannot be used: {error}.")
                name = name or self._unnamed(line, count)
                yield Item(name, line=line, problem=error if isinstance(error, Rejection) else problem)
            except UsageError as error:
                raise UsageError(f"{self.path}, record {line}: {error}") from error

    def _unnamed(self, line: int, count: int) -> str:
        return f"{self._prefix}line-{line}" if self.kind == "lines" else f"{self._prefix}row-{count}"

    def _plain(self, name: str, record: dict[str, Any], layout: Layout, line: int) -> Item:
        if layout.scattered:
            gather(record, layout, plain=True)
        image, answer, options = record[layout.image], record.get(layout.answer), record.get(layout.choices)
        if layout.answer != "answer" and isinstance(answer, list | dict):
            answer = _answer(answer, layout) if layout.answer == "answers" else None
        fields = {
            "question": text_of(record["question"], "question"),
            "choices": read_options(options) if options and layout.choices else None,
            "answer": text_of(answer, "answer") or None if layout.answer else None,
        }
        names = (image,) if type(image) is str else image
        if type(names) not in (tuple, list) or not all(map(_is_path, names)):
            return self._with_images(name, fields, images_in(image), record, layout, line)
        names = tuple(map(str.strip, names))
        return _item(name, fields, tuple(map(self._path_of, names)), names, record, layout, line)

    def _other(self, name: str, record: dict[str, Any], layout: Layout, line: int) -> list[Item]:
        if layout.scattered:
            gather(record, layout, plain=False)
        images, asked = self._images(record, layout), record.get(layout.question)
        answer, options = _answer(record.get(layout.answer), layout), read_options(record.get(layout.choices))
        if messages := messages_in(asked):
            found = turns(messages, images) or [Turn("", images)]
            found[-1].answer = answer or found[-1].answer
        else:
            hint, question = record.get("hint"), text_of(asked, "question")
            given = question and isinstance(hint, str) and hint not in BLANKS and hint.strip() not in question
            found = [Turn(f"{text_of(hint, 'hint')}\n{question}" if given else question, images, answer)]
        return [
            self._with_images(
                f"{name}-turn-{number}" if len(found) > 1 else name,
                self._fields(turn, options if len(found) == 1 else None),
                turn.images,
                record,
                layout,
                line,
            )
            for number, turn in enumerate(found, 1)
        ]

    def _fields(self, turn: Turn, options: Options) -> dict[str, Any]:
        question, options, answer = bare(turn.question, options, turn.answer)
        if self._first_index is not None and options and answer:
            letters = {str(place): x for place, x in enumerate(LETTERS[: len(options)], self._first_index)}
            answer = letters.get(answer, answer)
        return {"question": question, "choices": options, "answer": answer or None}

    def _images(self, record: dict[str, Any], layout: Layout) -> list[Image]:
        if self.is_one_problem and layout.question:
            return [path.name for path in images_beside(self.path)]
        cell = record.get(layout.image)
        images = images_in(cell)
        if "index" in record and images == [cell] and isinstance(cell, str) and not has_image_suffix(cell):
            held = self._embedded.execute("SELECT image FROM images WHERE name = ? ORDER BY rowid", [cell])
            return [image for (image,) in held] or images
        return images

    @cached_property
    def _embedded(self) -> sqlite3.Connection:
        """VLMEvalKit stores an image once. Its other rows give the `index` of the row that holds it."""
        spool = scratch("CREATE TABLE images (name, image); CREATE INDEX names ON images (name)")
        for _, record in records(self.path, self._columns):
            if isinstance(record, dict):
                held = [image for image in images_in(record.get("image")) if isinstance(image, bytes)]
                spool.executemany(
                    "INSERT INTO images VALUES (?, ?)", ((str(record.get("index")), x) for x in held)
                )
        return spool

    def _with_images(
        self,
        name: str,
        fields: dict[str, Any],
        images: list[Image],
        record: dict[str, Any],
        layout: Layout,
        line: int,
    ) -> Item:
        if len(images) > MAX_LISTED:
            raise TypeError(f"it has {len(images):,} images")
        names, found = [], []
        for number, image in enumerate(images, 1):
            if isinstance(image, str) and (
                len(image) > MAX_PATH or image.startswith(("http://", "https://"))
            ):
                why = "is not a file or an image. Images are not downloaded: save it, and give its path"
                return Item(
                    name, fields, line=line, problem=Rejection("image_missing", f"{image[:200]} {why}.")
                )
            names.append(image if isinstance(image, str) else f"image {number} of {name}")
            found.append(self._path_of(image) if isinstance(image, str) else image)
        return _item(name, fields, tuple(found), tuple(names), record, layout, line)


def _is_path(cell: Any) -> bool:
    return (
        type(cell) is str
        and not cell.startswith(("data:", "http:", "https:", "["))
        and len(cell) <= MAX_PATH
        and "." in cell
    )


def _item(
    name: str,
    fields: dict[str, Any],
    images: tuple[Path | bytes, ...],
    names: tuple[str, ...],
    record: dict[str, Any],
    layout: Layout,
    line: int,
) -> Item:
    topic = record.get(layout.topic) if layout.topic else None
    credit = credit_of(record) if layout.credited else {}
    return Item(
        name, fields, images, names, credit, line, topic=topic if topic and type(topic) is str else None
    )


def _answer(cell: Any, layout: Layout) -> str:
    """Of several people's `answers`, the commonest."""
    if layout.answer == "answers" and isinstance(cell, str) and cell.startswith("["):
        cell = literal(cell) or cell
    if isinstance(cell, list):
        if messages := messages_in(cell):
            return content_of(messages[-1].get("content"))[0]
        if len(cell) < 2 or layout.answer == "answers":
            texts = (
                text_of(item.get("answer") if isinstance(item, dict) else item, "answer") for item in cell
            )
            return next((text for text, _ in Counter(texts).most_common(1)), "")
    return text_of(cell, "answer")


def _image_folder(path: Path, sample: list[dict[str, Any]]) -> Path:
    """Paths start at the table, or else at the first nearby folder in which some of them are found."""
    cells = (record.get(layout_of(tuple(record)).image) for record in sample)
    names = [name for cell in cells for name in images_in(cell)[:2] if isinstance(name, str)]
    above = Path(os.path.normpath(path.absolute())).parent.parent
    for folder in (path.parent, path.parent / "images", path.parent / path.stem, above, above / "images"):
        if any(path_of(name, folder).is_file() for name in names):
            return folder
    return path.parent
