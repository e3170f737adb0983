"""Small figures and questions for the tests of duplicate detection."""

import io
import random

from PIL import Image, ImageDraw, ImageFont

SPECIFIC = (
    "A ladder 13 m long leans against a wall, and its foot is 5 m from the wall. How high does it reach?"
)


def table(values):
    image = Image.new("RGB", (330, 40 + 30 * len(values)), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(16)
    for row, value in enumerate(values):
        top = 20 + 30 * row
        pen.rectangle((20, top, 310, top + 30), "#dde6f0" if row % 2 else "white", "black")
        pen.text((30, top + 6), f"Warehouse {chr(65 + row)}", "black", font)
        pen.text((240, top + 6), str(value), "black", font)
    return image


def bars(seed, colours=("#4c78a8", "#f58518"), background="white"):
    rng = random.Random(seed)
    image = Image.new("RGBA", (360, 260), background)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(14)
    pen.line((40, 20, 40, 225, 340, 225), "black", 2)
    for number in range(6):
        height, left = rng.randint(20, 180), 55 + 47 * number
        pen.rectangle((left, 224 - height, left + 32, 224), colours[number % 2])
        pen.text((left + 4, 206 - height), str(height), "black", font)
        pen.text((left + 6, 230), f"Q{number + 1}", "black", font)
    return image.convert("RGB") if background == "white" else image


def png(image):
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def saved(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path
