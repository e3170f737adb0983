"""Opening a video file. FFmpeg sees that file's bytes and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from verimill.errors import Rejection
from verimill.tools.pictures import MAX_ASPECT

MAX_FILE_BYTES = 16 * 2**30
MAX_PIXELS = 8192 * 4352
# FFmpeg picks a reader by content, and those for playlists and scripts open whatever the text names.
# The sound formats are listed so that such a file gets the right reason.
_READERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mp3,wav,flac,aac"
_OPTIONS = {"format_whitelist": _READERS, "protocol_whitelist": "file", "max_pixels": str(MAX_PIXELS)}


@contextmanager
def open_video(path: Path) -> Iterator[VideoStream]:
    """The file's main picture stream. Whatever goes wrong with the file raises `Rejection`."""
    try:
        _check_file(path)
        with av.open(path, options=_OPTIONS) as container:  # As a string, a name with a colon could be a URL.
            yield _main_stream(container, path.name)
    except PermissionError as error:
        raise Rejection("video_corrupt", f"{path.name} cannot be read: {error.strerror}.") from error
    except (av.FFmpegError, OSError) as error:
        detail = f"{path.name} is damaged, cut short or not a video (mp4, mov, webm, mkv, avi)."
        raise Rejection("video_corrupt", detail) from error


def packets(stream: VideoStream) -> Iterator[av.Packet]:
    """The stream's packets in decoding order, as far as the file can be read."""
    try:
        yield from (packet for packet in cast(InputContainer, stream.container).demux(stream) if packet.size)
    except av.FFmpegError:
        return


def area(stream: VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height


def _check_file(path: Path) -> None:
    if not path.is_file():
        folder = path.parent.name or "."
        raise Rejection("video_missing", f"There is no file {path.name} in the folder {folder}.")
    size = path.stat().st_size
    if not size:
        raise Rejection("video_empty", f"{path.name} is an empty file.")
    if size > MAX_FILE_BYTES:
        raise Rejection("video_too_large", f"{path.name} is over {MAX_FILE_BYTES >> 30} GB. Split it.")


def _main_stream(container: InputContainer, name: str) -> VideoStream:
    cover = av.stream.Disposition.attached_pic
    moving = [stream for stream in container.streams.video if not stream.disposition & cover]
    if not moving:
        if not container.streams.audio:
            raise Rejection("video_empty", f"{name} holds neither pictures nor sound.")
        raise Rejection("no_video_stream", f"{name} holds sound, but no moving picture.")
    known = [stream for stream in moving if stream.codec_context]
    if not known:
        raise Rejection("video_corrupt", f"{name} has an unknown codec. Convert it to H.264.")
    stream = max(known, key=area)
    codec = stream.codec_context
    if area(stream) > MAX_PIXELS:
        raise Rejection("video_too_large", f"The frames of {name} are larger than 8K. Scale it down.")
    if max(codec.width, codec.height) > MAX_ASPECT * min(codec.width, codec.height):
        raise Rejection("video_aspect", f"{name} is over {MAX_ASPECT} times as long as it is wide.")
    codec.options = {"max_pixels": str(MAX_PIXELS)}  # The size can change part way.
    return stream
