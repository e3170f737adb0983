"""The images and questions of a benchmark, in whatever layout it was published."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from verimill.errors import UsageError
from verimill.reading import tables
from verimill.reading.folders import files_below
from verimill.reading.seeds import IMAGE_SUFFIXES

QUESTION_FIELDS = (
    *("question", "problem", "problem_text", "question_text", "query", "问题", "题目"),
    *("prompt", "instruction", "conversations", "messages", "text", "input"),
)
ID_FIELDS = ("id", "pid", "question_id", "qid", "index")
_IMAGE_FIELD = re.compile(
    r"(?:decoded_|question_)?(?:image|img|picture|photo|figure|diagram|file|图片)s?"
    r"_?(?:\d+|(?:file_?)?(?:path|name)s?|files?|urls?|id|bytes|data|base64|b64)?|path"
)
_SURE_FIELD = re.compile("image|img|图片")  # A `figure` or a `file` may be something else.
_BASE64 = re.compile(r"(?:data:image/[\w.+-]+;base64,)?([A-Za-z0-9+/\r\n]{80,}={0,2})")
_ENCODED_STARTS = ("data:", "iVBOR", "/9j/", "UklGR", "R0lGO", "Qk", "SUkq", "TU0A")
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
    files = list(files_below(source, IMAGE_SUFFIXES | tables.SUFFIXES)) if source.is_dir() else [source]
    finder = _Finder(source if source.is_dir() else source.parent)
    names = {path: _printable(path.relative_to(source.parent).as_posix()) for path in files}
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
        name = name.replace("\\", "/").removeprefix("file://")
        folders = file.parents[: _FOLDERS_ABOVE + 1]
        for place in (folder / inside / name for folder in folders for inside in ("", "images")):
            if _is_file(place):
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
    for place, record in tables.records(path, _is_wanted):
        own = next((str(record[field]) for field in ID_FIELDS if record.get(field) not in (None, "")), place)
        question = next(filter(None, (_question(record.get(field)) for field in QUESTION_FIELDS)), "")
        others = [value for field, value in record.items() if field not in (*QUESTION_FIELDS, *ID_FIELDS)]
        references = list(_references(record)) or list(_unannounced([place, *others]))
        images: list[Path | bytes] = [image for image in references if isinstance(image, bytes)]
        if images:
            embedded.add(own)
        elif str(record.get("image")) not in embedded:  # VLMEvalKit points at the row that has the bytes.
            images += _files([name for name in references if isinstance(name, str)], path, own, finder)
        if question and not references and not place:  # One problem to a folder, beside its figure.
            images += sorted(file for file in path.parent.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES)
        if question or images:
            yield Entry(_printable(f"{own[:80]} of {shown}" if own else shown), question, tuple(images))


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


def _question(value: Any) -> str:
    """Plain text, or the text of the first user's turn of a chat."""
    match value:
        case str():
            return _printable(value.strip())
        case [*turns] if any(isinstance(turn, dict) and {"role", "from"} & set(turn) for turn in turns):
            asked = (t for t in turns if isinstance(t, dict) and t.get("role", t.get("from")) != "system")
            return _question(next(asked, None))
        case [*parts]:
            return " ".join(filter(None, map(_question, parts)))
        case dict():
            return _question(value.get("content") or value.get("value") or value.get("text"))
    return ""


def _references(record: dict[str, Any]) -> Iterator[str | bytes]:
    for field, value in record.items():
        if _IMAGE_FIELD.fullmatch(field):
            counts = field.endswith("s") and isinstance(value, int)
            yield from _images(value) if _SURE_FIELD.search(field) and not counts else _unannounced([value])
        elif field in QUESTION_FIELDS and isinstance(value, list):
            yield from _images(value, in_chat=True)


def _unannounced(values: list[Any]) -> Iterator[str | bytes]:
    """What can only be an image, whatever its field is called."""
    for image in _images(values):
        if isinstance(image, bytes) or Path(image).suffix.lower() in IMAGE_SUFFIXES:
            yield image


def _images(value: Any, *, in_chat: bool = False) -> Iterator[str | bytes]:
    match value:
        case list():
            for item in value:
                yield from _images(item, in_chat=in_chat)
        case dict() if in_chat:
            yield from _images(value.get("content"), in_chat=True)
            yield from _images(value.get("image") or value.get("image_url"))
        case dict():
            yield from _images(next(filter(None, map(value.get, ("bytes", "path", "url", "src"))), None))
        case _ if in_chat or isinstance(value, bool):
            return
        case bytes() if value:
            yield value
        case int():
            yield str(value)
        case str() if (text := value.strip()).lower() not in ("", "none", "null", "nan"):
            if text.startswith("[") and text.endswith("]"):  # A list, as a CSV cell holds one.
                yield from _images([quoted for _, quoted in re.findall(r"""(['"])(.*?)\1""", text)])
            elif text.startswith(_ENCODED_STARTS) and (encoded := _BASE64.fullmatch(text)):
                yield _decoded(encoded[1])
            else:
                yield text


def _decoded(text: str) -> bytes:
    try:
        return base64.b64decode(text + "==")
    except ValueError:
        return b"not an image"  # Refused, with the record's name, where images are opened.


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # Too long for a name, for one.
        return False


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
