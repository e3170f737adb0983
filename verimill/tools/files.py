"""Files: telling whether one has changed, and writing one so that a kill never leaves half of it."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from verimill.errors import UsageError

PARTIAL = ".partial"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def version(path: Path) -> tuple[int, int, int] | None:
    """Changes when the file is written or replaced, without reading it. None if it is not there."""
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, *, busy: str, unusable: str) -> Iterator[None]:
    """Hold the lock file `path`, making its folder. `busy` and `unusable` are the errors' messages."""
    lock = FileLock(path, timeout=0)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise UsageError(busy) from error
    except OSError as error:
        raise UsageError(f"{unusable}: {error.strerror}. Choose another --out.") from error
    try:
        yield
    finally:
        lock.release()
