"""Putting an export in place: whole or not at all, and never at the cost of a file that is not ours."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from verimill.errors import UsageError
from verimill.reading.folders import EXPORT_MANIFEST as MANIFEST
from verimill.tools.digests import digest
from verimill.tools.files import checksum, locked


@contextmanager
def publishing(out: Path, run: Path) -> Iterator[Path]:
    """An empty folder that becomes `out` when the block ends well."""
    out = Path(os.path.realpath(out))
    _check_place(out, run)
    work = out.with_name(f".{digest(os.fsencode(out.name).hex())}.exporting")
    new, old = work / "new", work / "old"
    busy, unusable = f"Another process is exporting to {out}.", f"{out} cannot be written"
    with locked(work / "lock", busy=busy, unusable=unusable):
        try:
            _clear(new, old, out)
            _check_contents(out)
            new.mkdir()
            yield new
            _write_manifest(new)
            _check_contents(out)
            if (out / MANIFEST).is_file():
                _keep_users_files(out, new)
                out.rename(old)
            elif out.exists():
                out.rmdir()
            new.rename(out)
        finally:
            _clear(new, old, out)
            shutil.rmtree(work, ignore_errors=True)


def _check_place(out: Path, run: Path) -> None:
    if run.resolve().is_relative_to(out):
        raise UsageError(f"{out} holds the run itself. Choose another --out.")
    if Path.cwd().is_relative_to(out) or os.path.ismount(out):
        raise UsageError(
            f"{out} is a mount point or holds the current folder, so it cannot be replaced in one step. "
            "Choose a new folder inside it as --out."
        )


def _check_contents(out: Path) -> None:
    if out.exists() and not (out / MANIFEST).is_file() and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"{out} exists and is not an earlier export. Choose another --out.")


def _clear(new: Path, old: Path, out: Path) -> None:
    """Tidy up after this export or a killed one. One that stopped between its two renames is undone."""
    if old.exists() and new.exists():
        old.rename(out)
    for folder in (old, new):
        if folder.exists():
            shutil.rmtree(folder)


def _files(folder: Path) -> Iterator[Path]:
    with os.scandir(folder) as entries:
        for entry in entries:
            yield from _files(Path(entry)) if entry.is_dir() else [Path(entry)]


def _write_manifest(folder: Path) -> None:
    """The files that the export wrote, as `sha256sum` lists them."""
    with (folder / MANIFEST).open("w", encoding="utf-8", newline="\n") as manifest:
        for path in _files(folder):
            if path != folder / MANIFEST:
                manifest.write(f"{checksum(path)}  {path.relative_to(folder).as_posix()}\n")


def _keep_users_files(out: Path, new: Path) -> None:
    """Give the new folder every file of the earlier one that the user added or changed."""
    with (out / MANIFEST).open(encoding="utf-8", errors="replace") as manifest:
        written = {name: value for value, _, name in (line.rstrip().partition("  ") for line in manifest)}
    folders = {name.rpartition("/")[0] for name in written}

    def is_ours(path: Path) -> bool:
        name = path.relative_to(out).as_posix()
        if name == MANIFEST or path.is_symlink():
            return name == MANIFEST
        return name in written and path.is_file() and checksum(path) == written[name]

    def carry(folder: Path) -> None:
        for path in folder.iterdir():
            name = path.relative_to(out)
            is_folder = path.is_dir() and not path.is_symlink()
            if is_folder and name.as_posix() in folders:
                carry(path)
            elif not is_ours(path):
                _link(path, new / name, is_folder)

    carry(out)
    shutil.copymode(out, new)


def _link(path: Path, target: Path, is_folder: bool) -> None:
    if target.exists():
        raise UsageError(
            f"{path} was added or changed since the last export, and this one would overwrite it. "
            "Move it away, or choose another --out."
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    if is_folder:
        shutil.copytree(path, target, symlinks=True, copy_function=_link_file)
    else:
        _link_file(path, target)


def _link_file(path: str | Path, target: str | Path) -> None:
    try:
        os.link(path, target, follow_symlinks=False)
    except OSError, NotImplementedError:
        shutil.copy2(path, target, follow_symlinks=False)
