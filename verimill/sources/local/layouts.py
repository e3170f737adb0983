"""The entries of a corpus, however it is laid out, always in the same order."""

import os
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

from verimill.errors import Rejection, UsageError
from verimill.reading import records
from verimill.reading.cells import printable
from verimill.reading.folders import files_below
from verimill.sources.local.entries import MAX_SIDECAR_BYTES, Entry, described, locate
from verimill.sources.local.shards import shard_entries
from verimill.sources.local.tables import Table
from verimill.tools.files import version
from verimill.tools.pictures import SUFFIXES
from verimill.tools.scratch import scratch

SHARDS = (".tar", ".tgz", ".tar.gz")  # The compressed ones are listed so that they are refused with a reason.
DATA = (".parquet", ".arrow")
METADATA = tuple(
    f"{stem}{suffix}" for stem in ("metadata", "manifest") for suffix in sorted(records.SUFFIXES - {".json"})
)


def root_of(path: Path) -> Path:
    """The folder from which entries are named."""
    return (path if path.is_dir() else path.parent).absolute()


def entries_of(path: Path, columns: Mapping[str, str]) -> Generator[Entry]:
    root, suffix = root_of(path), path.suffix.lower()
    if path.is_dir():
        yield from _folder(root, columns)
    elif not path.is_file():
        raise UsageError(
            f"There is no file or folder {path}. A source is a path, commons, openverse or searxng:URL."
        )
    elif suffix in SUFFIXES:
        yield _image(root, path.name, columns)
    elif suffix == ".tar":
        yield from shard_entries(root, path.name, columns)
    elif suffix in records.SUFFIXES:
        yield from Table(root, path.name, columns, found=False).entries()
    else:
        kinds = " ".join(sorted(records.SUFFIXES))
        raise UsageError(f"{path} is not an image, an uncompressed .tar shard or a table ({kinds}).")


def _folder(root: Path, columns: Mapping[str, str]) -> Iterator[Entry]:
    """First what its tables and shards hold, then the images that no table has named."""
    with closing(scratch("CREATE TABLE named (file TEXT PRIMARY KEY) WITHOUT ROWID")) as named:
        for name in _names(root, records.SUFFIXES | {".tar", ".tgz", ".gz"}):
            if name.lower().rpartition("/")[2] in METADATA:
                for entry in Table(root, name, columns, found=True).entries():
                    named.execute("INSERT OR IGNORE INTO named VALUES (?)", (entry.place.get("file"),))
                    yield entry
            elif name.lower().endswith(SHARDS):
                yield from shard_entries(root, name, columns)
            elif name.lower().endswith(DATA):
                yield from _data(Table(root, name, columns, found=True))
        for name in _names(root, SUFFIXES):
            if not named.execute("SELECT 1 FROM named WHERE file = :file", locate(name)).fetchone():
                yield _image(root, name, columns)


def _names(root: Path, suffixes: frozenset[str]) -> Iterator[str]:
    return ("/".join(path.parts[len(root.parts) :]) for path in files_below(root, suffixes))


def _data(table: Table) -> Iterator[Entry]:
    """Nothing for a table without embedded images, such as the list of URLs beside a shard."""
    try:
        if any(entry.embedded for entry in islice(table.rows(), records.RECORDS_TRIED)):
            yield from table.rows()
    except UsageError as error:
        detail = printable(str(error).replace(f"{table.root}/", ""))
        yield Entry(printable(table.name), record=Rejection("bad_record", detail))


def _image(root: Path, name: str, columns: Mapping[str, str]) -> Entry:
    path, shown = root / name, printable(name)
    return Entry(shown, locate(name), version(path), described(shown, partial(_sidecar, path), columns))


def _sidecar(image: Path, suffix: str) -> bytes | None:
    """For `a.jpg`, either `a.jpg.txt` or `a.txt`."""
    for name in (f"{image}{suffix}", f"{str(image).rpartition('.')[0]}{suffix}"):
        if os.path.isfile(name):  # noqa: PTH113 (it runs four times an image, and a Path costs more than it)
            with Path(name).open("rb") as file:
                return file.read(MAX_SIDECAR_BYTES)
    return None
