"""Images, normalised once on the way in so that models, OCR and trainers all see the same pixels."""

import hashlib
import io
from base64 import b64encode
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from verimill.errors import Rejection

Box = tuple[int, int, int, int]
"""Left, top, right, bottom, in pixels."""

MAX_FILE_BYTES = 100 * 2**20
MAX_PIXELS = 64_000_000
MAX_ASPECT = 200
MIN_SIDE = 56  # Some servers crash on a side shorter than their patch size.
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic", ".heif"}
)


class Picture:
    """An upright, opaque PNG or JPEG, known by the digest of its bytes."""

    def __init__(self, data: bytes, size: tuple[int, int]) -> None:
        self.data = data
        self.size = size
        self.digest = hashlib.sha256(data).hexdigest()[:32]
        self.format = "png" if data.startswith(b"\x89PNG") else "jpeg"

    @classmethod
    def open(cls, path: str | Path) -> Picture:
        """Read a file, or raise `Rejection`. A file that needs no change keeps its bytes."""
        path = Path(path)
        try:
            if not path.is_file():
                raise Rejection(
                    "image_missing", f"There is no file {path.name} in the folder {path.parent.name or '.'}."
                )
            _check_length(path.stat().st_size, path.name)
            data = path.read_bytes()
        except (OSError, ValueError) as error:
            raise _unreadable(path.name, error) from error
        return cls.read(data, path.name)

    @classmethod
    def read(cls, data: bytes, name: str) -> Picture:
        """`open`, for a file's bytes. Messages call it `name`."""
        _check_length(len(data), name)
        _add_heif()
        try:
            image = Image.open(io.BytesIO(data), formats=FORMATS)
            _check_size(image, name)
            image.load()
            if image.format in ("PNG", "JPEG") and _is_plain(image):
                return cls(data, image.size)
            return cls.of(
                _flatten(ImageOps.exif_transpose(image)), jpeg=image.format in ("JPEG", "MPO", "HEIF")
            )
        except Image.DecompressionBombError as error:
            raise Rejection("image_too_large", f"{name} has over {MAX_PIXELS:,} pixels.") from error
        except Image.UnidentifiedImageError as error:
            raise Rejection("image_corrupt", f"{name} is not an image ({', '.join(FORMATS)}).") from error
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
            raise _unreadable(name, error) from error

    @classmethod
    def of(cls, image: Image.Image, *, jpeg: bool = False) -> Picture:
        """Encode an opaque image, padded with white up to the shortest side that servers take."""
        size = (max(image.width, MIN_SIDE), max(image.height, MIN_SIDE))
        canvas = Image.new("RGB", size, "white")
        canvas.paste(image)
        buffer = io.BytesIO()
        if jpeg:
            canvas.save(buffer, "JPEG", quality=95)
        else:
            canvas.save(buffer, "PNG", compress_level=2)
        return cls(buffer.getvalue(), size)

    @property
    def image(self) -> Image.Image:
        """The pixels, as RGB. They are not kept: hundreds of pictures can be in flight at once."""
        return Image.open(io.BytesIO(self.data)).convert("RGB")

    @cached_property
    def base64(self) -> bytes:
        return b64encode(self.data)

    def fit(self, longest: int) -> Picture:
        """This picture, shrunk if a side is longer than `longest`."""
        if max(self.size) <= longest:
            return self
        smaller = ImageOps.contain(self.image, (longest, longest), Image.Resampling.LANCZOS)
        return Picture.of(smaller, jpeg=self.format == "jpeg")


def _unreadable(name: str, error: Exception) -> Rejection:
    cause = getattr(error, "strerror", None) or error  # The whole message would hold the path.
    return Rejection("image_corrupt", f"{name} cannot be read: {cause}")


def _check_length(length: int, name: str) -> None:
    if length > MAX_FILE_BYTES:
        raise Rejection("image_too_large", f"{name} is over {MAX_FILE_BYTES >> 20} MB.")


@cache
def _add_heif() -> None:
    import pi_heif

    pi_heif.register_heif_opener()


def _check_size(image: Image.Image, name: str) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise Rejection("image_too_large", f"{name} has over {MAX_PIXELS:,} pixels.")
    if max(image.size) > MAX_ASPECT * min(image.size):
        raise Rejection("image_aspect", f"{name} is over {MAX_ASPECT} times as long as it is wide.")


def _is_plain(image: Image.Image) -> bool:
    if image.mode == "RGBA":
        opaque = image.getchannel("A").getextrema()[0] == 255
    else:
        opaque = image.mode in ("RGB", "L", "P") and not image.has_transparency_data
    upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
    return opaque and upright and min(image.size) >= MIN_SIDE


def _flatten(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow clips 16-bit grey to white instead of scaling it.
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    elif (
        image.mode == "F" and (values := np.nan_to_num(np.asarray(image))).max() <= 1
    ):  # It would be all but black.
        image = Image.fromarray((values.clip(0) * 255).round().astype(np.uint8))
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
