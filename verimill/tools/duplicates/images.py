"""An index of image files. Hashes propose candidates, thumbnails rank them, and the pixels decide."""

import tempfile
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image

from verimill.tools.duplicates import overlay
from verimill.tools.duplicates.content import backdrops, content
from verimill.tools.pictures import Picture
from verimill.tools.pixels import grey, resized

_CUT = 6  # Per cent. A hash does not survive a crop, so these crops are hashed as well.
_CROPS = (
    *((0, 0, 0, 0), (_CUT, 0, 0, 0), (0, _CUT, 0, 0), (0, 0, _CUT, 0), (0, 0, 0, _CUT)),
    *((_CUT // 2,) * 4, (_CUT,) * 4, (_CUT, _CUT, 0, 0), (0, 0, _CUT, _CUT)),
)
_DETAIL = 32  # The side of a second, fine hash, which tells the members of one template apart.
_MAX_BITS = 18
_SHORTLIST = 6  # Candidates taken by each of the two hashes.
_COMPARED = 4


@dataclass(frozen=True)
class Fingerprint:
    hashes: np.ndarray
    details: np.ndarray
    """Of the content, which survives new margins, and of the whole, whose edges no noise can move."""
    thumbnail: np.ndarray

    @classmethod
    def of(cls, whole: np.ndarray, pixels: np.ndarray) -> Fingerprint:
        levels = grey(pixels)
        small = resized(levels, 100, 100)
        crops = (small[top : 100 - bottom, left : 100 - right] for left, top, right, bottom in _CROPS)
        hashes = np.concatenate([perceptual_hash(crop, 8) for crop in crops])
        details = np.stack([perceptual_hash(levels, _DETAIL), perceptual_hash(grey(whole), _DETAIL)])
        return cls(hashes, details, overlay.thumbnail(pixels))


class ImageIndex:
    """Keeps 330 bytes of hashes an image in memory, and reads a file again to confirm a match with it.

    Its methods block, are safe in threads, and raise `Rejection` for a file that is not a usable image.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: list[tuple[str, str, int]] = []
        """Each one's name, file and view of that file."""
        self._hashes = np.zeros((len(_CROPS), 64), np.uint64)
        self._details = np.zeros((64, 2, _DETAIL**2 // 64), np.uint64)
        self._thumbnails = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._thumbnails.close)

    def add(self, name: str, path: Path) -> None:
        """The file must stay where it is while the index is in use."""
        for view, whole in enumerate(_views(path)):
            found = Fingerprint.of(whole, content(whole))
            with self._lock:
                count = len(self._entries)
                if count == self._hashes.shape[1]:
                    self._hashes = np.pad(self._hashes, ((0, 0), (0, count // 2)))
                    self._details = np.pad(self._details, ((0, count // 2), (0, 0), (0, 0)))
                self._hashes[:, count], self._details[count] = found.hashes, found.details
                self._thumbnails.seek(count * found.thumbnail.size)
                self._thumbnails.write(found.thumbnail.tobytes())
                self._entries.append((name, str(path), view))

    def find(self, picture: Picture) -> str | None:
        """The name of an image of which this one is a copy."""
        if not self._entries:
            return None
        whole = np.asarray(picture.image)
        pixels = content(whole)
        found = Fingerprint.of(whole, pixels)
        fits = [
            (fit, number)
            for number in self._candidates(found)
            if (fit := overlay.rough_fit(found.thumbnail, self._thumbnail(number)))
        ]
        # The closest by the fine hash goes first: thumbnails cannot tell one table from the next.
        for fit, number in (fits[:1] + sorted(fits[1:], key=lambda pair: -pair[0].correlation))[:_COMPARED]:
            name, path, view = self._entries[number]
            other = content(next(islice(_views(Path(path)), view, None)))
            if overlay.is_copy(pixels, other, fit):
                return name
        return None

    def _candidates(self, found: Fingerprint) -> list[int]:
        with self._lock:
            hashes, details = self._hashes[:, : len(self._entries)], self._details
        # Either image may be the cropped one.
        bits = np.minimum(
            np.bitwise_count(hashes ^ found.hashes[0]).min(axis=0),
            np.bitwise_count(hashes[0] ^ found.hashes[1:, None]).min(axis=0),
        )
        near = np.flatnonzero(bits <= _MAX_BITS)
        fine = np.bitwise_count(details[near] ^ found.details).sum(axis=2).min(axis=1)
        orders = (np.argsort(fine, kind="stable"), np.lexsort((fine, bits[near])))
        return list(dict.fromkeys(int(number) for order in orders for number in near[order[:_SHORTLIST]]))

    def _thumbnail(self, number: int) -> np.ndarray:
        with self._lock:
            self._thumbnails.seek(number * overlay.THUMBNAIL**2)
            data = self._thumbnails.read(overlay.THUMBNAIL**2)
        return np.frombuffer(data, np.uint8).reshape(overlay.THUMBNAIL, -1)


def same_image(first: Path, second: Path) -> bool:
    """Whether two files are copies of one image."""
    a, b = (content(next(_views(path))) for path in (first, second))
    fit = overlay.rough_fit(overlay.thumbnail(a), overlay.thumbnail(b))
    return fit is not None and overlay.is_copy(a, b, fit)


def _views(path: Path) -> Iterator[np.ndarray]:
    yield np.asarray(Picture.open(path).image)
    yield from backdrops(path.read_bytes())


def perceptual_hash(levels: np.ndarray, side: int) -> np.ndarray:
    import imagehash

    image = Image.fromarray(resized(levels, 4 * side, 4 * side))
    return np.packbits(imagehash.phash(image, side).hash).view(np.uint64)
