"""Sampling 16 frames from a 10-minute 720p clip, against decoding all of it.

    python -m benchmarks.video_sampling CLIP [KEY_FRAME_INTERVAL ...]

The long clip repeats one group of pictures, encoded as H.264 from the frames of CLIP. Each figure comes from a new
process. It runs on Linux.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av

from verimill.tools.video.sampling import sample

RATE, SECONDS, FRAMES = 30, 600, 16
INTERVALS = (250, 60, 900, 1800)  # x264's default comes first.


def lengthen(source: Path, target: Path, interval: int, seconds: int = SECONDS) -> None:
    with av.open(target, "w") as file:
        options = {"preset": "veryfast", "x264-params": f"keyint={interval}:scenecut=0"}
        stream = file.add_stream("libx264", RATE, options, width=1280, height=720)
        group = []
        for number, frame in enumerate(islice(_looped(source), interval)):
            frame.pts, frame.time_base, frame.pict_type = number, Fraction(1, RATE), 0
            group += stream.encode(frame)
        stored = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in group + stream.encode()]
        for start in range(0, seconds * RATE, interval):
            for data, pts, dts, is_key in stored:
                packet = av.Packet(data)
                packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, RATE), is_key
                packet.pts, packet.dts = start + pts, start + dts
                file.mux(packet)


def _looped(source: Path):
    while True:
        with av.open(source) as file:
            yield from file.decode(video=0)


def decode_all(path: Path) -> int:
    with av.open(path) as file:
        return sum(1 for _ in file.decode(video=0))


def sample_some(path: Path) -> int:
    return len(sample(path, FRAMES).frames)


def _measured(work, path: Path) -> tuple[int, float, float, float]:
    cpu, wall = time.process_time(), time.perf_counter()
    frames = work(path)
    # Unlike `getrusage`, this peak is not inherited from the parent.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return frames, time.process_time() - cpu, time.perf_counter() - wall, peak


def measure(work, path: Path) -> tuple[int, float, float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measured, work, path).result()


def main(source: Path, intervals: list[int]) -> None:
    print("| Key frame every | Decoding all, CPU (wall) s | Sampling | Faster, CPU (wall) | Peak memory |")
    print("| --- | --- | --- | --- | --- |")
    for interval in intervals:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "long.mp4"
            lengthen(source, path, interval)
            total, all_cpu, all_wall, _ = measure(decode_all, path)
            frames, cpu, wall, peak = measure(sample_some, path)
        assert frames == FRAMES and total >= RATE * SECONDS
        print(
            f"| {interval / RATE:.1f} s | {all_cpu:.1f} ({all_wall:.1f}) | {cpu:.2f} ({wall:.2f}) "
            f"| {all_cpu / cpu:.1f}× ({all_wall / wall:.1f}×) | {peak:.0f} MB |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("intervals", type=int, nargs="*", default=INTERVALS)
    main(**vars(parser.parse_args()))
