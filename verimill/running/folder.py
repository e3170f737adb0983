"""Taking hold of a run folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from verimill.errors import UsageError
from verimill.memory.store import FILE, Store
from verimill.reporting.outputs import OUTPUTS
from verimill.tools.files import PARTIAL, locked


@contextmanager
def hold(folder: Path, *, create: bool = False) -> Iterator[Store]:
    """The folder's store, for one writer at a time."""
    if not create:
        Store(folder).db.close()  # Says what is wrong with a folder that holds no run.
    elif not (folder / FILE).exists() and (taken := [name for name in OUTPUTS if (folder / name).exists()]):
        raise UsageError(f"{folder} is not a run folder, and a run would overwrite its {taken[0]}.")
    busy, unusable = f"Another process is working in {folder}.", f"{folder} cannot be used as a run folder"
    with locked(folder / ".lock", busy=busy, unusable=unusable):
        for leftover in folder.glob(f".*{PARTIAL}"):
            leftover.unlink()
        with Store(folder, create=create) as store:
            yield store
