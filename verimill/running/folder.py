"""Taking hold of a run folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from verimill.errors import UsageError
from verimill.memory.store import FILE, Store
from verimill.reporting.outputs import OUTPUTS
from verimill.tools.files import PARTIAL


@contextmanager
def hold(folder: Path, *, create: bool = False) -> Iterator[Store]:
    """The folder's store, for one writer at a time."""
    if not create:
        Store(folder).db.close()  # Says what is wrong with a folder that holds no run.
    elif not (folder / FILE).exists() and (taken := [name for name in OUTPUTS if (folder / name).exists()]):
        raise UsageError(f"{folder} is not a run folder, and a run would overwrite its {taken[0]}.")
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise UsageError(f"Another process is working in {folder}.") from error
    except OSError as error:
        raise UsageError(f"{folder} cannot be used as a run folder: {error.strerror}.") from error
    try:
        for leftover in folder.glob(f".*{PARTIAL}"):
            leftover.unlink()
        with Store(folder, create=create) as store:
            yield store
    finally:
        lock.release()
