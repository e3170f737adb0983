"""What a clip really holds, and which of it to decode. Packets are counted; the header is not believed."""

from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from verimill.errors import Rejection
from verimill.tools.video.container import area, open_video, packets

MAX_HOURS = 4
MAX_FRAMES = 1_000_000
WHOLE_PIXELS = 1280 * 720 * 900
WHOLE_FRAMES = 3600
"""A clip within both is decoded whole: 30 seconds of 720p, or two minutes of 360p."""


@dataclass(frozen=True)
class Timeline:
    times: np.ndarray
    """When each packet is shown, in seconds from `origin`, in decoding order."""
    keys: np.ndarray
    """The numbers of the packets at which decoding can start."""
    origin: float
    duration: float
    short: bool

    def slot(self, time: float, slots: int) -> int:
        """Which of `slots` equal parts of the clip holds this moment."""
        return min(int(max(time, 0) / self.duration * slots), slots - 1)

    def end_after(self, time: float) -> float:
        """When the frame shown at this moment gives way to the next, or the clip ends."""
        return float(self.times[self.times > time + 1e-6].min(initial=self.duration))

    def to_decode(self, needed: int, most: int) -> np.ndarray:
        """A flag for each packet. A long clip gives up to `most` key frames, which need no other packet.

        Where one of `needed` equal parts has no key frame, the packets up to its middle are added.
        """
        wanted = np.full(len(self.times), self.short)
        if self.short:
            return wanted
        # The first packet can name the encoder, whose quirks the decoder must know: without it, some
        # H.264 files decode to green.
        wanted[0] = True
        keys = {self.slot(self.times[key], most): key for key in reversed(self.keys)}
        wanted[list(keys.values())] = True
        covered = {self.slot(self.times[key], needed) for key in keys.values() if self.times[key] >= 0}
        for part in sorted(set(range(needed)) - covered):
            target = int(np.abs(self.times - (part + 0.5) / needed * self.duration).argmin())
            wanted[self.keys[self.keys <= target].max(initial=0) : target + 1] = True
        return wanted


def is_unstamped(stream: VideoStream) -> bool:
    """AVI numbers its packets but does not say when each is shown, and for these FFmpeg guesses wrongly."""
    return stream.container.format.name == "avi" and stream.codec_context.name in ("h264", "hevc")


def survey(path: Path) -> Timeline:
    """Read through the file without decoding it. Raises `Rejection` for a damaged clip, or one over a limit."""
    with open_video(path) as stream:
        return _timeline(stream, path.name)


def _timeline(stream: VideoStream, name: str) -> Timeline:
    unit = float(stream.time_base or 0)
    usual = 1 / float(stream.guessed_rate or 25)
    start = cast(InputContainer, stream.container).start_time
    # In AVI the first frame is stamped late by the decoder's delay.
    origin = None if start is None or stream.container.format.name == "avi" else start / av.time_base
    times, keys, end = array("d"), array("q"), 0.0
    for number, packet in enumerate(packets(stream)):
        stamp = packet.dts if packet.pts is None or is_unstamped(stream) else packet.pts
        if origin is None:
            origin = (stamp or 0) * unit
        time = end if stamp is None else stamp * unit - origin
        if not packet.is_discard:
            end = max(end, time + (packet.duration * unit if packet.duration else usual))
        if time > MAX_HOURS * 3600 or number >= MAX_FRAMES:
            limit = f"{MAX_HOURS} hours or {MAX_FRAMES:,} frames"
            raise Rejection("video_too_long", f"{name} is over {limit}. Split it.")
        times.append(time)
        if packet.is_keyframe:
            keys.append(number)
    if end <= 0:
        raise Rejection("video_corrupt", f"{name} holds no frames. It may have been cut short.")
    short = len(times) <= WHOLE_FRAMES and len(times) * area(stream) <= WHOLE_PIXELS
    return Timeline(np.asarray(times), np.asarray(keys), origin or 0, end, short)
