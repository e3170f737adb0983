"""Taking hold of a run folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from verimill.errors import DiskFull, UsageError
from verimill.memory.store import FILE, Store
from verimill.reporting.outputs import OUTPUTS
from verimill.running.outcomes import full_disk
from verimill.tools import shelf
from verimill.tools.files import PARTIAL, locked


@contextmanager
def hold(folder: Path, *, create: bool = False) -> Iterator[Store]:
    """The folder's store, for one writer at a time."""
    if not create:
        Store(folder).db.close()  # Says what is wrong with a folder that holds no run.
    elif not (folder / FILE).exists() and (taken := [name for name in OUTPUTS if (folder / name).exists()]):
        raise UsageError(f"{folder} is not a run folder, and a run would overwrite its {taken[0]}.")
    busy, unusable = f"Another process is working in {folder}.", f"{folder} cannot be used as a run folder"
    try:
        with locked(folder / ".lock", busy=busy, unusable=unusable):
            _sweep(folder)
            _sweep(folder / shelf.FOLDER)
            with Store(folder, create=create) as store:
                yield store
    except Exception as error:
        if said := full_disk(error):
            raise DiskFull(
                f"{folder} cannot be written to: {said}. Make room on its disk, or move it to another. "
                "Then the same command resumes."
            ) from error
        raise


def _sweep(folder: Path) -> None:
    """Delete what a kill left half-written. `glob` would hold a million entries in memory."""
    if folder.is_dir():
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith(PARTIAL) and entry.name.startswith("."):
                    Path(entry).unlink()
