"""The ways in which an image or a question is changed on its way into another data set."""

import io
import random
import re
from collections.abc import Callable

from PIL import Image, ImageOps

_NEAREST = Image.Resampling.NEAREST


def _jpeg(image: Image.Image, quality: int, kind: str = "JPEG") -> Image.Image:
    image.save(buffer := io.BytesIO(), kind, quality=quality)
    return Image.open(buffer).convert("RGB")


def _scaled(image: Image.Image, rng: random.Random, low: float, high: float) -> Image.Image:
    scale = rng.uniform(low, high)
    method = rng.choice((Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS))
    return image.resize((max(round(image.width * scale), 1), max(round(image.height * scale), 1)), method)


def _cropped(image: Image.Image, rng: random.Random, most: float) -> Image.Image:
    return ImageOps.crop(image, tuple(round(side * rng.uniform(0, most)) for side in image.size * 2))


def _framed(image: Image.Image, rng: random.Random, colour: str) -> Image.Image:
    return ImageOps.expand(image, tuple(rng.randint(0, max(image.size) // 5) for _ in range(4)), colour)


IMAGE_EDITS: dict[str, Callable[[Image.Image, random.Random], Image.Image]] = {
    "JPEG, quality 40-90": lambda image, rng: _jpeg(image, rng.randint(40, 90)),
    "WebP, quality 50-90": lambda image, rng: _jpeg(image, rng.randint(50, 90), "WEBP"),
    "scaled to 40-90%": lambda image, rng: _scaled(image, rng, 0.4, 0.9),
    "scaled to 110-200%": lambda image, rng: _scaled(image, rng, 1.1, 2),
    "nearest-neighbour scaling": lambda image, rng: ImageOps.scale(image, rng.uniform(0.7, 1.5), _NEAREST),
    "stretched to a square": lambda image, rng: image.resize((448, 448)),
    "greyscale": lambda image, rng: image.convert("L"),
    "white margins": lambda image, rng: _framed(image, rng, "white"),
    "coloured margins": lambda image, rng: _framed(image, rng, rng.choice(("black", "gray", "navy"))),
    "up to 3% off each side": lambda image, rng: _cropped(image, rng, 0.03),
    "up to 8% off each side": lambda image, rng: _cropped(image, rng, 0.08),
    "cropped, scaled and JPEG": lambda image, rng: _jpeg(_scaled(_cropped(image, rng, 0.03), rng, 0.6, 1.2), 70),
    "margins, scaled and JPEG": lambda image, rng: _jpeg(_scaled(_framed(image, rng, "white"), rng, 0.6, 1.2), 70),
}  # fmt: skip

_REWORDINGS = (
    (r"As shown in the figure,", "In the diagram below,"), (r"What is", "Find"), (r"\bFind\b", "Work out"),
    (r"How many", "What number of"), (r"\bshows\b", "depicts"), (r"\bthen\b", "so"), (r"\bIf\b", "Given that"),
    (r"\bEach\b", "Every"), ("如图，", "如图所示，已知"), ("则", "那么"), ("（）", "多少？"),
)  # fmt: skip


def _reworded(question: str) -> str:
    for old, new in _REWORDINGS:
        question = re.sub(old, new, question)
    return f"Look carefully. {question}"


def _dressed(question: str) -> str:
    """LaTeX where there was none, and none where there was some."""
    if "$" in question:
        return question.replace("$", "").replace("\\angle", "∠").replace("^\\circ", "°")
    question = question.replace("∠", "\\angle ").replace("△", "\\triangle ").replace("°", "^{\\circ}")
    return re.sub(r"\d+(?:\.\d+)?", r"$\g<0>$", question)


QUESTION_EDITS: dict[str, Callable[[str], str]] = {
    "lower case": str.lower,
    "upper case": str.upper,
    "spacing": lambda question: re.sub(r"\s*([=,])\s*", r"\1", question).replace(" ", "  "),
    "punctuation": lambda question: re.sub(r"[,?;，？。]|\.(?!\d)", " ", question),
    "LaTeX": _dressed,
    "image tag and options": lambda question: f"<image1>\n{question}\nA. 12\nB. 15\nC. 18\nD. 21",
    "answer instructions": lambda question: f"Question: {question}\nAnswer with a single word or number.",
    "reworded": _reworded,
}


def renumbered(question: str) -> str:
    """Another problem from the same template."""
    return re.sub(r"\d+", lambda number: str(int(number[0]) + 7), question, count=1)
