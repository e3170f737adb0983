"""Seeds for `verify` and `evolve`: a table of questions, a folder, one image, or a dataset on the hub."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from verimill.errors import Rejection, UsageError
from verimill.memory.store import FILE
from verimill.reading import hub, records
from verimill.reading.cells import printable
from verimill.reading.columns import NoColumn
from verimill.reading.folders import EXPORT_MANIFEST, files_below, namesakes
from verimill.reading.items import Item
from verimill.reading.questions import Questions
from verimill.settings import Settings
from verimill.tools.pictures import SUFFIXES as IMAGE_SUFFIXES

_NOT_DATA = ("dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json")


def read_seeds(
    source: Path, settings: Settings | None = None, skip: int = 0, *, need_questions: bool
) -> Iterator[Item]:
    """All but the first `skip`. Raises `UsageError` at once where the source as a whole cannot be used."""
    columns = settings.columns if settings else {}
    if not os.path.lexists(source):
        if not str(source).startswith(hub.PREFIX):
            looks_like_a_name = len(source.parts) == 2 and not source.suffix and not source.parent.exists()
            hint = f" For a dataset on the Hugging Face hub, write hf:{source}." if looks_like_a_name else ""
            raise UsageError(f"There is no file or folder {source}.{hint}")
        found = _tables(hub.hub_tables(source.as_posix()), columns, need_questions)
    elif source.is_dir():
        found = _folder(source, columns, need_questions)
    elif source.suffix.lower() not in IMAGE_SUFFIXES:
        return _checked(Questions(source, columns), need_questions).after(skip)
    else:
        found = _images([] if need_questions else [source], source.parent)
    if first := list(islice(found, 1)):
        return islice(chain(first, found), skip, None)
    if need_questions:
        raise UsageError(f"{source} has no questions. Give a table of them, or use `run evolve`.")
    raise UsageError(f"{source} holds no images ({' '.join(sorted(IMAGE_SUFFIXES))}).")


def _checked(table: Questions, need_questions: bool) -> Questions:
    if not table.first:
        raise UsageError(f"{table.path} is empty, or holds no records.")
    if not table.names:
        line, problem = table.first[0]
        kind = (
            "is not JSON Lines, with one object on each line"
            if table.kind == "lines"
            else "has no usable row"
        )
        raise UsageError(f"{table.path} {kind}. Line {line}: {problem}")
    sample = table.sample()
    lacks = {
        "image": not any(item.names or (item.problem and table.layout.image) for item in sample),
        "question": need_questions
        and not table.layout.question
        and not any(x.fields.get("question") for x in sample),
    }
    for field, lacking in lacks.items():
        if lacking:
            raise NoColumn(
                f"No row of {table.path} {'names an image' if field == 'image' else 'has a question'}. Its columns "
                f"are {records.listed(table.names)}: name the right one with --column {field}=NAME."
            )
    return table


def _folder(folder: Path, columns: Mapping[str, str], need_questions: bool) -> Iterator[Item]:
    """Where images will do, a folder of them is read as such, unless its tables are part of its layout."""
    if (folder / FILE).exists() and need_questions:
        tables = [folder / "accepted.jsonl"]
    else:
        files = files_below(folder, records.SUFFIXES)
        tables = [path for path in files if path.name not in _NOT_DATA and not path.match("cache-*.arrow")]
    is_dataset = tables and any((folder / name).exists() for name in ("dataset_info.json", EXPORT_MANIFEST))
    if need_questions or columns or is_dataset or not any(files_below(folder, IMAGE_SUFFIXES)):
        yield from _tables(tables, columns, need_questions, folder)
        return
    described: set[Path] = set()
    for path in tables:
        for item in _description(path, folder):
            described.update(Path(os.path.normpath(x)) for x in item.images if isinstance(x, Path))
            yield item
    images = files_below(folder, IMAGE_SUFFIXES)
    yield from _images(
        (x for x in images if not described or Path(os.path.normpath(x)) not in described), folder
    )


def _description(path: Path, folder: Path) -> Iterator[Item]:
    """The rows of `metadata.*`, of a Parquet file, or of a problem that has a folder to itself."""
    is_metadata, suffix = path.stem.lower() == "metadata", path.suffix.lower()
    in_own_folder = suffix == ".json" and path.parent != folder and not namesakes(path)
    if not (is_metadata or in_own_folder or suffix in (".parquet", ".arrow")):
        return
    try:
        table = _checked(Questions(path, prefix=_prefix(path, folder)), need_questions=False)
    except UsageError as error:
        if isinstance(error, NoColumn) or suffix == ".json":
            return
        raise
    embeds = any(isinstance(image, bytes) for item in table.sample() for image in item.images)
    if is_metadata or embeds or (table.layout.question and (table.is_one_problem or not in_own_folder)):
        yield from _by_path(table, folder)


def _tables(
    paths: list[Path], columns: Mapping[str, str], need_questions: bool, folder: Path | None = None
) -> Iterator[Item]:
    """Files with no questions are passed over. If that is all of them, the first says what it lacks."""
    passed_over: list[NoColumn] = []
    for number, path in enumerate(paths, 1):
        prefix = "" if len(paths) == 1 else _prefix(path, folder) if folder else f"part-{number}/"
        try:
            table = Questions(path, columns, prefix)
            if not table.names and not any(_is_damage(record) for _, record in table.first):
                raise NoColumn(f"{path} holds no records.")
            yield from _by_path(_checked(table, need_questions), folder)
        except NoColumn as error:
            passed_over.append(error)
    if passed_over and len(passed_over) == len(paths):
        raise passed_over[0]


def _is_damage(record: object) -> bool:
    return isinstance(record, Rejection) and record.detail != records.NOT_AN_OBJECT


def _prefix(path: Path, folder: Path) -> str:
    return printable(f"{path.relative_to(folder).as_posix()}/")


def _by_path(table: Questions, folder: Path | None) -> Iterator[Item]:
    """A row of `metadata.*` with no id goes by its image's path, as it would without that file."""
    for item in table:
        if folder and table.path.stem.lower() == "metadata" and not table.layout.id and len(item.images) == 1:
            image = item.images[0]
            if isinstance(image, Path) and image.is_relative_to(folder):
                name = printable(image.relative_to(folder).as_posix())
                item = replace(
                    item, id=name, names=(name,), fields=item.fields if item.fields["question"] else {}
                )
        yield item


def _images(paths: Iterable[Path], folder: Path) -> Iterator[Item]:
    for path in paths:
        name = printable(path.relative_to(folder).as_posix())
        yield Item(name, images=(path,), names=(name,))
