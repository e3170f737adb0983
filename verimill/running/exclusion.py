"""The benchmarks that `--exclude` names, and the test of a sample against them."""

import hashlib
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path

from verimill.errors import Rejection, UsageError
from verimill.reading.benchmarks import Entry, read_benchmark
from verimill.settings import Settings
from verimill.tools.digests import digest
from verimill.tools.duplicates.questions import QuestionIndex
from verimill.tools.files import checksum, version
from verimill.tools.pictures import Picture

REMEMBERED_IMAGES = 16_384


class Exclusion:
    """Reads and indexes the benchmarks, which blocks. Raises `UsageError` unless all of them can be used."""

    def __init__(self, paths: Sequence[Path]) -> None:
        from verimill.tools.duplicates.images import ImageIndex, same_image  # Loads OpenCV.

        self._images, self._questions = ImageIndex(), QuestionIndex(same_image)
        self._copied = lru_cache(REMEMBERED_IMAGES)(lambda path, _version: self._find(Picture.open(path)))
        files: dict[str, Path] = {}
        asked: set[str] = set()
        for path in paths:
            for entry in _entries(Path(path)):
                contents = [self._admit(entry, image, files) for image in entry.images]
                key = digest(entry.question, contents)
                if entry.question and key not in asked:
                    asked.add(key)
                    self._questions.add(entry.name, entry.question, [files[c] for c in contents])
        self.images = len(files)
        self.questions = len(asked)
        self.digest = digest(sorted(asked), sorted(files))
        """Depends on the benchmarks' images and questions, not on their names, order or place."""

    def match(self, images: Sequence[Path | Picture], question: str) -> str | None:
        """A sentence that names the benchmark item which this sample duplicates. Blocks; safe in threads.

        Raises `Rejection` where one of `images` cannot be read.
        """
        for number, image in enumerate(images, 1):
            if name := self._find(image) if isinstance(image, Picture) else self._find_file(Path(image)):
                which = f"Image {number}" if len(images) > 1 else "The image"
                return f"{which} is a near-duplicate of the image of benchmark item {name}."
        with _unchanged():
            name = self._questions.find(question)
        if name:
            return f"The question is a near-duplicate of the question of benchmark item {name}."
        return None

    def _find_file(self, path: Path) -> str | None:
        return self._copied(path, version(path))

    def _find(self, picture: Picture) -> str | None:
        with _unchanged():
            return self._images.find(picture)

    def _admit(self, entry: Entry, image: Path | bytes, files: dict[str, Path]) -> str:
        """Index an image unless `files` has its content already, and return the digest of that content."""
        try:
            whole = hashlib.sha256(image).hexdigest() if isinstance(image, bytes) else checksum(image)
            content = whole[:32]
            if content not in files:
                files[content] = self._unpacked / content if isinstance(image, bytes) else image
                if isinstance(image, bytes):
                    files[content].write_bytes(image)
                self._images.add(entry.name, files[content])
        except (Rejection, OSError) as error:
            raise UsageError(
                f"The image of benchmark item {entry.name} cannot be excluded. {error} Repair or remove it."
            ) from error
        return content

    @cached_property
    def _unpacked(self) -> Path:
        """Holds embedded images for as long as this object lives."""
        folder = Path(tempfile.mkdtemp(prefix="verimill-exclude-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder


def exclusion_of(settings: Settings) -> Exclusion | None:
    return Exclusion(settings.exclude) if settings.exclude else None


def _entries(path: Path) -> Iterator[Entry]:
    try:
        entries = read_benchmark(path)
        if (first := next(entries, None)) is None:
            raise UsageError(
                f"{path} holds nothing to exclude: no image, and no record with a field such as "
                "`question` or `image`."
            )
        yield first
        yield from entries
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error


@contextmanager
def _unchanged() -> Iterator[None]:
    """A benchmark's image that can no longer be read is no fault of the sample that was compared with it."""
    try:
        yield
    except (Rejection, OSError) as error:
        raise UsageError(f"An excluded benchmark changed during the run. {error}") from error
