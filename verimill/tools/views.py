"""Other views of an image, so that a second reading does not repeat the first one's mistake."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from PIL import Image, ImageChops, ImageOps, ImageStat

from verimill.tools.boxes import grow, size, union
from verimill.tools.pictures import Box, Picture

Region = Literal["top left", "top right", "bottom left", "bottom right", "centre"]

MAX_SIDE = 2048
LINE = 40
WINDOW = 0.75  # Of each side. Windows overlap, so that a number on a region's edge is whole in it.
CORNERS: dict[Region, tuple[float, float]] = {
    "top left": (0, 0),
    "top right": (1, 0),
    "bottom left": (0, 1),
    "bottom right": (1, 1),
    "centre": (0.5, 0.5),
}


def reframed(picture: Picture) -> Picture:
    """The content without its margins, centred on a square: nothing is lost, but every patch moves."""
    image = picture.fit(MAX_SIDE).image
    colour = image.getpixel((0, 0))
    ink = ImageChops.difference(image, Image.new("RGB", image.size, colour)).convert("L")
    content = image.crop(ink.point(lambda level: 255 * (level > 16)).getbbox())
    side = round(max(content.size) * 1.08)
    square = Image.new("RGB", (side, side), colour)
    square.paste(content, ((side - content.width) // 2, (side - content.height) // 2))
    return Picture.of(square, jpeg=picture.format == "jpeg")


def enlarged(picture: Picture, regions: Iterable[Region]) -> Picture:
    """The part of the image that holds these regions, at twice the size."""
    width, height = picture.size
    starts = [(x * (1 - WINDOW), y * (1 - WINDOW)) for x, y in map(CORNERS.__getitem__, regions)]
    box = union(
        (int(x * width), int(y * height), round((x + WINDOW) * width), round((y + WINDOW) * height))
        for x, y in starts
    )
    crop = picture.image.crop(box)
    return Picture.of(ImageOps.scale(crop, min(2, MAX_SIDE / max(crop.size))), jpeg=picture.format == "jpeg")


def excerpt(picture: Picture, rows: Sequence[tuple[Box, Box]]) -> Picture:
    """Pairs of cut-outs, a name and a number, set out as a plain list with nothing else to distract."""
    image = picture.image
    # The margin shows a sign or a digit that OCR may have left outside its box.
    cut = [(_line(image, name, 0.1), _line(image, number, 0.5)) for name, number in rows]
    names, numbers = (max(row[column].width for row in cut) for column in (0, 1))
    width, height = names + numbers + 3 * LINE, (2 * len(cut) + 1) * LINE
    side = max(width, height)
    sheet = Image.new("L", (side, side), "white")
    for place, (name, number) in enumerate(cut):
        top = (side - height) // 2 + (2 * place + 1) * LINE
        sheet.paste(name, (LINE, top))
        sheet.paste(number, (names + 2 * LINE, top))
    return Picture.of(sheet)


def _line(image: Image.Image, box: Box, margin: float) -> Image.Image:
    """Dark text on white, one line high. `margin` is added at its ends, in heights of the box."""
    left, top, right, bottom = grow(box, margin * size(box, 1), 0.1 * size(box, 1))
    crop = image.crop((max(left, 0), max(top, 0), min(right, image.width), min(bottom, image.height)))
    grey = ImageOps.autocontrast(crop.convert("L"))
    if ImageStat.Stat(grey).median[0] < 128:
        grey = ImageOps.invert(grey)
    return grey.resize((max(1, round(grey.width * LINE / grey.height)), LINE), Image.Resampling.LANCZOS)


def isolated(picture: Picture, hidden: Sequence[Box]) -> Picture:
    """The image with these boxes painted over in the usual colour of the rest."""
    pixels = np.array(picture.image)
    covered = np.zeros(pixels.shape[:2], dtype=bool)
    for left, top, right, bottom in hidden:
        covered[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2] = True
    pixels[covered] = np.median(pixels[~covered][::16], axis=0)
    return Picture.of(Image.fromarray(pixels))
