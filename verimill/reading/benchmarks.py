"""The images and questions of a benchmark, in whatever layout it was published.

To keep a benchmark out of a run, it is better to find too much than too little. So this looks further than `seeds`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import Any

from verimill.errors import Rejection, UsageError
from verimill.reading import records
from verimill.reading.cells import printable
from verimill.reading.columns import KEY, NAMES, NoColumn, field_name
from verimill.reading.conversations import messages_in, turns
from verimill.reading.folders import files_below, images_beside
from verimill.reading.images import has_image_suffix, images_in
from verimill.tools.pictures import SUFFIXES as IMAGE_SUFFIXES

QUESTION_FIELDS = (*NAMES["question"], "text", "input")
_IMAGE_FIELD = re.compile(
    r"(?:decoded_|question_)?(?:image|img|picture|photo|figure|diagram|file|图片)s?"
    r"_?(?:\d+|(?:file_?)?(?:path|name)s?|files?|urls?|id|bytes|data|base64|b64)?|path"
)
_SURE_FIELD = re.compile("image|img|图片")  # A `figure` or a `file` may be something else.
_MAX_DEPTH = 6
_FOLDERS_ABOVE = 2


@dataclass(frozen=True)
class Entry:
    name: str
    question: str
    images: tuple[Path | bytes, ...]


def read_benchmark(source: Path) -> Iterator[Entry]:
    """Each record, then each image of a folder that no record names. Raises `UsageError`."""
    if not source.exists():
        raise UsageError(f"There is no file or folder {source} to exclude.")
    source = source.absolute()
    files = list(files_below(source, IMAGE_SUFFIXES | records.SUFFIXES)) if source.is_dir() else [source]
    finder = _Finder(source if source.is_dir() else source.parent)
    names = {path: printable(path.relative_to(source.parent).as_posix()) for path in files}
    named: set[Path] = set()
    for path in files:
        if path.suffix.lower() not in IMAGE_SUFFIXES:
            for entry in _entries(path, names[path], finder):
                named.update(image for image in entry.images if isinstance(image, Path))
                yield entry
    for path in files:
        if path.suffix.lower() in IMAGE_SUFFIXES and path not in named:
            yield Entry(names[path], "", (path,))


class _Finder:
    """Finds the image that a record names: paths start at the file, at a folder above it, or anywhere."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def find(self, name: str, file: Path, record: str) -> list[Path]:
        name = name.removeprefix("file://")
        folders = file.parents[: _FOLDERS_ABOVE + 1]
        for place in (folder / inside / name for folder in folders for inside in ("", "images")):
            if place.is_file():
                return [place]
        wanted = PurePosixPath(name)
        found = self._by_name.get(wanted.name, [])
        for parent in (wanted.parent.name, record):
            found = [path for path in found if path.parent.name == parent] or found
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        paths = defaultdict(list)
        for path in files_below(self._root, IMAGE_SUFFIXES):
            number = re.search(r"(?<!\d)0*(\d+)$", path.stem)  # COCO's id 42 is `val_000000000042.jpg`.
            for name in {path.name, path.stem, number[1] if number else path.stem}:
                paths[name].append(path)
        return paths


def _entries(path: Path, shown: str, finder: _Finder) -> Iterator[Entry]:
    embedded: set[str] = set()
    for place, record in _records(path):
        own = next(
            (str(record[field]) for field in NAMES["id"] if record.get(field) not in (None, "")), place
        )
        questions, references = _asked(record)
        others = [value for field, value in record.items() if field not in (*QUESTION_FIELDS, *NAMES["id"])]
        references = [*_references(record), *references] or _unannounced([record.get(KEY), *others])
        images: list[Path | bytes] = [image for image in references if isinstance(image, bytes)]
        if images:
            embedded.add(own)
        elif str(record.get("image")) not in embedded:  # VLMEvalKit points at the row that has the bytes.
            images += _files([name for name in references if isinstance(name, str)], path, own, finder)
        if questions and not references and not place:
            images += images_beside(path)
        name = printable(f"{own[:80]} of {shown}" if own else shown)
        for number, question in enumerate(questions or ([""] if images else [])):
            yield Entry(name, question, () if number else tuple(images))


def _records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record and its place in the file, which is empty if it is the whole file."""
    if path.suffix.lower() not in records.SUFFIXES:
        kinds = " ".join(sorted(records.SUFFIXES))
        raise UsageError(f"{path} is not a folder, an image or a file of type {kinds}.")
    unit = {"lines": "line", "delimited": "line", "document": "record"}.get(records.kind_of(path), "row")
    with suppress(NoColumn):
        values = records.values(path, _is_wanted)
        first = list(islice(values, 2))
        for number, value in chain(first, values):
            if isinstance(value, Rejection):
                raise UsageError(f"{path}, {unit} {number}: {value} Repair it, or move it away.")
            place = "" if unit == "record" and len(first) == 1 else f"{unit} {number}"
            yield from _within(value, place, _MAX_DEPTH)


def _within(value: Any, place: str, depth: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Records may be listed, keyed by id, wrapped in an object, or grouped under their image."""
    if depth and isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from _within(item, f"{place}, record {number}".removeprefix(", "), depth - 1)
    elif depth and isinstance(value, dict):
        record = {field_name(key): item for key, item in value.items()}
        if any(map(_is_wanted, record)):
            yield place, record
        for key, item in value.items():
            if not _is_wanted(field_name(key)):
                yield from _within(item | {KEY: key} if isinstance(item, dict) else item, key, depth - 1)


def _files(names: list[str], path: Path, record: str, finder: _Finder) -> list[Path]:
    found = {name: finder.find(name, path, record) for name in names}
    files = [file for paths in found.values() for file in paths]
    known = {file.name for file in files}
    for name, paths in found.items():
        # Beside a file that was found, an id or an address is only another name for it.
        is_path = Path(name).suffix.lower() in IMAGE_SUFFIXES and "://" not in name
        if not paths and (not files or (is_path and Path(name).name not in known)):
            raise UsageError(
                f"{path} names the image {name[:200]!r}, which cannot be found, so it could not be excluded. "
                "Put the benchmark's images beside that file, or exclude a folder that holds both."
            )
    return list(dict.fromkeys(files))


def _is_wanted(field: str) -> bool:
    return field in QUESTION_FIELDS or bool(_IMAGE_FIELD.fullmatch(field))


def _asked(record: dict[str, Any]) -> tuple[list[str], list[str | bytes]]:
    """Its question, or each one of its conversation; and the images inside that."""
    questions: list[str] = []
    images: list[str | bytes] = []
    for said in filter(None, map(record.get, QUESTION_FIELDS)):
        if isinstance(said, dict):
            said = said.get("content") or said.get("value") or said.get("text")
        with suppress(TypeError):
            found = turns(messages_in(said) or [{"role": "user", "content": said}], [])
            questions = questions or [turn.question for turn in found]
            images += found[-1].images if found else []
    return questions, images


def _references(record: dict[str, Any]) -> Iterator[str | bytes]:
    for field, value in record.items():
        if _IMAGE_FIELD.fullmatch(field):
            counts = field.endswith("s") and isinstance(value, str) and value.isdigit()
            yield from images_in(value) if _SURE_FIELD.search(field) and not counts else _unannounced([value])


def _unannounced(values: list[Any]) -> list[str | bytes]:
    """What can only be an image, whatever its field is called."""
    return [image for image in images_in(values) if isinstance(image, bytes) or has_image_suffix(image)]
