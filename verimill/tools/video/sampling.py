"""`sample`: a few frames that stand for a whole clip, from one decoding, in bounded memory."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from verimill.errors import Rejection
from verimill.tools.pictures import Picture
from verimill.tools.video.choice import Moment, choose, choose_others, enliven
from verimill.tools.video.container import open_video
from verimill.tools.video.decoding import decode
from verimill.tools.video.display import Display
from verimill.tools.video.shots import Cuts, apart, content
from verimill.tools.video.timeline import Timeline, survey

SIDE = 768
SLOTS = 64
"""The clip is divided into at least this many equal parts, and one frame of each is held."""
GLANCE = 0.06
"""The least time between two frames that are compared for a cut, in seconds."""


@dataclass(frozen=True)
class Frame:
    picture: Picture
    time: float
    """Seconds from the start, as a player shows them."""
    shot: int


@dataclass(frozen=True)
class Clip:
    duration: float
    size: tuple[int, int]
    """Width and height as shown, before any shrinking."""
    frames: tuple[Frame, ...]
    spare: tuple[Frame, ...]
    cuts: tuple[float, ...]
    """When each shot but the first begins."""


class _Held(NamedTuple):
    pixels: np.ndarray
    thumbnail: np.ndarray


class _Seen(NamedTuple):
    display: Display
    held: dict[float, _Held]
    """By time, in order."""
    cuts: list[float]
    last: float
    """The time of the last frame that decoded."""

    def apart(self, one: Moment, other: Moment) -> float:
        return apart(self.held[one.time].thumbnail, self.held[other.time].thumbnail)


def sample(path: str | Path, count: int, *, spare: int = 0, side: int = SIDE) -> Clip:
    """Up to `count` frames, and `spare` others, no longer than `side`. Blocks; raises `Rejection`."""
    if count < 1:
        raise ValueError("`count` must be at least 1.")
    path, needed = Path(path), count + spare
    slots = max(SLOTS, 2 * needed)
    timeline = survey(path)
    wanted = timeline.to_decode(needed, slots)
    seen = _watch(path, timeline, wanted, slots, side)
    if not wanted.all() and (seen is None or len(seen.held) < max(needed / 2, 2)):
        # Its key frames are not whole pictures, as in streams that refresh a stripe at a time.
        seen = _watch(path, timeline, np.ones_like(wanted), slots, side)
    if seen is None:
        raise Rejection("video_corrupt", f"No frame of {path.name} can be decoded.")
    display, held, cuts, last = seen

    def frames(chosen: list[Moment]) -> tuple[Frame, ...]:
        return tuple(
            Frame(Picture.of(display.upright(held[time].pixels), jpeg=True), round(time, 3), shot)
            for time, _, shot in chosen
        )

    duration = timeline.end_after(last) if timeline.short else timeline.duration
    moments = _moments(seen, duration, 2 * timeline.duration / (slots if timeline.short else needed))
    chosen = enliven(moments, choose(moments, count), seen.apart)
    others = choose_others(moments, chosen, spare, seen.apart)
    starts = tuple(round(time, 3) for time in cuts)
    return Clip(round(duration, 3), display.size, frames(chosen), frames(others), starts)


def _moments(seen: _Seen, duration: float, longest: float) -> list[Moment]:
    """The held frames that show the most. None stands for a still or damaged stretch over `longest`."""
    contents = {time: content(frame.thumbnail) for time, frame in seen.held.items()}
    best = max(contents.values())
    return [
        Moment(time, time + min(max(until - time, 1e-3), longest), bisect_right(seen.cuts, time))
        for time, until in pairwise([*contents, duration])
        if contents[time] == best
    ]


def _watch(path: Path, timeline: Timeline, wanted: np.ndarray, slots: int, side: int) -> _Seen | None:
    """Holds a frame for each slot, and as many again for shots that begin within a slot."""
    few = len(timeline.times) <= slots
    held: dict[float, _Held] = {}
    cuts = Cuts(close=timeline.short)
    with open_video(path) as stream:
        frames = decode(stream, timeline, wanted)
        if (first := next(frames, None)) is None:
            return None
        display = Display(first[1], stream.sample_aspect_ratio, side)
        filled, glanced, extras = -1, -1.0, slots
        for time, frame in chain([first], frames):
            slot = timeline.slot(time, slots)
            due = few or slot > filled
            if not due and not (timeline.short and time - glanced >= GLANCE):
                continue
            thumbnail, glanced = display.thumbnail(frame), time
            if cuts.see(time, thumbnail) and not due and extras:
                due, extras = True, extras - 1
            if due:
                held[time], filled = _Held(display.pixels(frame), thumbnail), slot
    return _Seen(display, held, cuts.found(), time)
