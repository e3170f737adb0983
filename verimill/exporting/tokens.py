"""What a trainer's tokeniser will make of a row: how long it is, and whether its text stays text."""

import math
import re
from collections.abc import Iterable

Pixels = tuple[int, int]
"""The least and the most pixels that an image is resized to."""

PATCH = 28
QWEN_PIXELS: Pixels = (4 * PATCH**2, 16384 * PATCH**2)
CHAT_TEMPLATE = 32

_SPECIAL = re.compile(
    r"<[|｜][\w▁/-]{3,60}[|｜]?>|<\w{3,60}\|>"  # <|image_pad|>
    r"|</?[a-z]{2,20}(?:[_-][a-z\d]{1,20}){1,8}>"  # <end_of_utterance>
    r"|</?(?:image|img|video|audio|think|s|bos|eos|pad|unk|mask|filename|reponame)>"
    r"|</?IMG_CONTEXT>|\[/?(?:IMG|IMG_BREAK|IMG_END|INST)\]"
    r"|\{\{idx\}\}"  # LLaMA-Factory's templates fill this in.
)
_PIECE = re.compile(r" ?[A-Za-z]{1,4}| ?[^\sA-Za-z\d]|[\s\S]")


def has_special_token(text: str) -> bool:
    """Whether a trainer would read part of this text as an image slot or as the end of a turn."""
    return _SPECIAL.search(text) is not None


def text_tokens(text: str) -> int:
    """On the high side: a token for each digit, sign and Chinese character, and for every four letters."""
    return len(_PIECE.findall(text))


def with_room(tokens: int) -> int:
    """A round length to configure, with a tenth to spare."""
    return 128 * math.ceil(1.1 * tokens / 128)


def prompt_tokens(text: str, sizes: Iterable[tuple[int, int]], pixels: Pixels) -> int:
    """Each image also has a token on either side."""
    return CHAT_TEMPLATE + text_tokens(text) + sum(image_tokens(size, pixels) + 2 for size in sizes)


def image_tokens(size: tuple[int, int], pixels: Pixels = QWEN_PIXELS) -> int:
    """As Qwen2.5-VL counts, a token for each patch, after the trainer has brought the image within `pixels`."""
    if pixels != QWEN_PIXELS:
        scale = _scale(size, math.prod(size), pixels)
        size = (max(1, int(size[0] * scale)), max(1, int(size[1] * scale)))
    patches = math.prod(round(side / PATCH) for side in size)
    scale = _scale(size, patches * PATCH**2, QWEN_PIXELS)
    if scale == 1:
        return patches
    whole = math.floor if scale < 1 else math.ceil
    return math.prod(max(1, whole(round(side * scale / PATCH, 6))) for side in size)


def _scale(size: tuple[int, int], area: int, pixels: Pixels) -> float:
    allowed = min(max(area, pixels[0]), pixels[1])
    return 1 if allowed == area else math.sqrt(allowed / math.prod(size))
