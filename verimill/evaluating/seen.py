"""What the models under evaluation were trained on."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from verimill.errors import Rejection, UsageError
from verimill.exporting.splits import media_of
from verimill.memory.store import FILE, Store
from verimill.reading.folders import EXPORT_MANIFEST
from verimill.reading.items import Item
from verimill.reporting.cards import pictures_of
from verimill.settings import Settings
from verimill.settings.tuned import TRAINED_ON, is_tuned, trained_on
from verimill.tools.duplicates.images import ImageIndex
from verimill.tools.files import checksum
from verimill.tools.pictures import Picture
from verimill.tools.shelf import FOLDER, shelve_bytes

REMEMBERED_IMAGES = 16_384


class Seen:
    """Reads and indexes the training images. All of it blocks."""

    def __init__(self, models: Sequence[str], settings: Settings) -> None:
        self._frame_counts = {settings.caption.frames}
        """As `caption` sampled, so that a copy of a clip gives the same moments."""
        self._known: dict[str, str] = {}
        """For each digest of an image or video, and each text, the folder that records it."""
        self._index, self._indexed = ImageIndex(), set[str]()
        self._file = lru_cache(REMEMBERED_IMAGES)(lambda path: self._picture(Picture.open(path)))
        self.notes: list[str] = []
        """What could not be checked."""
        for name in models:
            if is_tuned(name) and not self._add_adapter(name):
                self.notes.append(
                    f"{name} has no {TRAINED_ON}. Name its training run or export with --trained-on."
                )
        for folder in settings.eval.trained_on:
            if (folder / FILE).is_file():
                self._add_run(folder)
            elif (folder / EXPORT_MANIFEST).is_file():
                self._add_export(folder)
            elif not self._add_adapter(str(folder)):
                raise UsageError(
                    f"--trained-on {folder}: it is no run folder or export, and has no {TRAINED_ON}."
                )

    def refusal(self, item: Item) -> Rejection | None:
        if not self._known or item.problem:
            return None
        with suppress(Rejection, OSError):  # The run gives the reason for a file that cannot be read.
            if found := self._find(item):
                return Rejection("trained_on", f"The training data of {found[1]} holds {found[0]}.")
        return None

    def _find(self, item: Item) -> tuple[str, str] | None:
        for name in ("text", "prompt"):
            if folder := self._known.get(_plain(item.fields.get(name))):
                return f"its {name}", folder
        if item.video:
            return self._video(item.video)
        found = (
            self._picture(Picture.read(image, "")) if isinstance(image, bytes) else self._file(image)
            for image in item.images
        )
        return next(filter(None, found), None)

    def _picture(self, picture: Picture) -> tuple[str, str] | None:
        if folder := self._known.get(picture.digest):
            return "its image", folder
        copied = self._index.find(picture)
        return ("a copy of its image", copied) if copied else None

    def _video(self, path: Path) -> tuple[str, str] | None:
        from verimill.tools.video.sampling import sample

        if folder := self._known.get(checksum(path)[:32]):
            return "its video", folder
        if not self._indexed:
            return None
        for count in sorted(self._frame_counts):
            frames = [self._picture(frame.picture) for frame in sample(path, count, spare=count).frames]
            shared = [found[1] for found in frames if found]
            if 2 * len(shared) > len(frames):  # Clips that share only a title card are not the same clip.
                return "most frames of its video", shared[0]
        return None

    def _add_adapter(self, name: str) -> bool:
        record = trained_on(name)
        if record is None:
            return False
        lists = [record[key] for key in ("images", "videos", "runs")]
        if not all(isinstance(found, list) and all(isinstance(x, str) for x in found) for found in lists):
            raise UsageError(f"{Path(name, TRAINED_ON)} is damaged. Restore it, or train again.")
        images = set(record["images"])
        self._known |= dict.fromkeys([*images, *record["videos"]], name)
        for run in record["runs"]:
            self._index_images(name, Path(name, run), images)
        if lost := len(images - self._indexed):
            self.notes.append(
                f"{lost:,} training images of {name} are no longer in their run folder, so only exact copies "
                "of those were looked for."
            )
        return True

    def _add_run(self, run: Path) -> None:
        images: set[str] = set()
        with Store(run) as store:
            for row in store.rows(accepted=True):
                stems = [Path(name).stem for name in media_of(row)]
                texts = [_plain(row.get(key)) for key in ("text", "caption") if row.get("image")]
                images.update(Path(name).stem for name in pictures_of(row))
                self._known |= dict.fromkeys(filter(None, stems + texts), str(run))
        self._index_images(str(run), run, images)

    def _add_export(self, export: Path) -> None:
        """Unlike its run, an export knows which rows were held out."""
        from verimill.exporting.trained import trained_rows  # Loads Arrow.

        images, unpacked, most = set[str](), Path(self._unpacked.name), 0
        for files, texts in trained_rows(export):
            most = max(most, len(files))
            for name, data in files.items():
                images.add(Path(name).stem)
                shelve_bytes(unpacked, f"{FOLDER}/{Path(name).name}", data)
            self._known |= dict.fromkeys(filter(None, map(_plain, texts)), str(export))
        self._known |= dict.fromkeys(images, str(export))
        self._frame_counts |= {most} - {0, 1}
        self._index_images(str(export), unpacked, images)

    @cached_property
    def _unpacked(self) -> TemporaryDirectory[str]:
        """The index reads an image again to confirm a copy of it."""
        return TemporaryDirectory(prefix="verimill-trained-")

    def _index_images(self, owner: str, run: Path, images: set[str]) -> None:
        for path in sorted((run / FOLDER).glob("*")):
            if path.stem in images and path.stem not in self._indexed:
                with suppress(Rejection):
                    self._index.add(owner, path)
                    self._indexed.add(path.stem)


def _plain(text: str | None) -> str:
    return " ".join((text or "").casefold().split())
