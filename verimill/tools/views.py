"""Other views of an image, so that a second reading does not repeat the first one's mistake."""

from collections.abc import Iterable
from typing import Literal

from PIL import Image, ImageChops, ImageOps

from verimill.tools.boxes import union
from verimill.tools.pictures import Picture

Region = Literal["top left", "top right", "bottom left", "bottom right", "centre"]

MAX_SIDE = 2048
WINDOW = 0.65  # Of each side. Windows overlap, so that a number on a region's edge is whole in it.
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
