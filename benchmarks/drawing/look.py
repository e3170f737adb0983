"""How a drawn figure looks: fonts, colours, size and compression."""

import io
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager, style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageFont

_FAMILIES = ("DejaVu Sans", "DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono", "STIXGeneral")
_OPTIONAL_FAMILIES = ("Liberation Sans", "Liberation Serif", "Liberation Sans Narrow", "Arial", "Noto Sans")
_CHINESE_FAMILIES = ("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Micro Hei", "SimHei", "PingFang SC")
_THEMES = ("default", "default", "default", "ggplot", "seaborn-v0_8", "bmh", "dark_background")
PALETTES = (
    ("#4c78a8", "#f58518", "#54a24b", "#e45756", "#72b7b2", "#b279a2"),
    ("#264653", "#2a9d8f", "#e9c46a", "#e76f51", "#8d6a9f", "#7f9c3c"),
    ("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b"),
    ("#8ecae6", "#ffb703", "#f28482", "#84a59d", "#cdb4db", "#b5c99a"),
)


@dataclass(frozen=True)
class Look:
    family: str = "DejaVu Sans"
    points: float = 11
    dpi: int = 100
    theme: str = "default"
    colours: tuple[str, ...] = PALETTES[0]
    chinese: bool = False
    quality: int | None = None
    """The JPEG quality that the picture has been through, if any."""

    @property
    def dark(self) -> bool:
        return self.theme == "dark_background"

    def font(self, scale: float = 1, *, bold: bool = False) -> ImageFont.FreeTypeFont:
        wanted = font_manager.FontProperties(family=[self.family], weight="bold" if bold else "normal")
        return ImageFont.truetype(font_manager.findfont(wanted), scale * self.points * self.dpi / 72)


def choose_look(rng: random.Random) -> Look:
    chinese = rng.random() < 0.1 and bool(_installed(_CHINESE_FAMILIES))
    families = _installed(_CHINESE_FAMILIES) if chinese else _FAMILIES + _installed(_OPTIONAL_FAMILIES)
    family, colours = families[int(rng.random() * len(families))], tuple(rng.sample(rng.choice(PALETTES), 6))
    points, dpi = rng.choice((9, 10, 11, 12, 14)), rng.choice((80, 100, 100, 120, 150))
    quality = rng.choice((75, 90)) if rng.random() < 0.12 else None
    return Look(family, points, dpi, rng.choice(_THEMES), colours, chinese, quality)


@contextmanager
def canvas(look: Look, width: float, height: float) -> Iterator[Any]:
    """A matplotlib figure of this many inches, in this look."""
    sizes = dict.fromkeys(("font.size", "xtick.labelsize", "ytick.labelsize", "legend.fontsize"), look.points)
    settings: Any = {"font.family": look.family, "axes.unicode_minus": not look.chinese, **sizes}
    with style.context(["default", look.theme]), mpl.rc_context(settings):
        yield Figure((width, height), look.dpi, layout="constrained")


def render(figure: Figure) -> Image.Image:
    agg = FigureCanvasAgg(figure)
    agg.draw()
    return Image.frombytes("RGBA", agg.get_width_height(), bytes(agg.buffer_rgba())).convert("RGB")


def to_png(image: Image.Image, look: Look) -> bytes:
    if look.quality:
        image.save(lossy := io.BytesIO(), "JPEG", quality=look.quality)
        image = Image.open(lossy)
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


@cache
def _installed(families: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(family for family in families if family in font_manager.get_font_names())
