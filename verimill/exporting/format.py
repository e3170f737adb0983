"""What a format is, and the parts that several formats share."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from verimill.exporting.examples import Example
from verimill.exporting.privacy import without_paths
from verimill.exporting.selection import Selection, Tally
from verimill.exporting.snapshot import Snapshot
from verimill.exporting.tokens import with_room
from verimill.tools.shelf import FOLDER

CAPTION_OPTIONS = ("validation", "max_prompt_tokens")
PAIR_OPTIONS = (*CAPTION_OPTIONS, "balance_length")
QUESTION_OPTIONS = (*CAPTION_OPTIONS, "min_pass_rate", "max_pass_rate")
REWARD_FILE = "verimill_reward.py"


@dataclass(frozen=True)
class Contents:
    """What a format wrote, for the card."""

    tally: Tally
    usage: str
    """Markdown: how to load it."""
    selection: Selection | None = None
    """None where the rows are not for training."""
    files: dict[str, str] = field(default_factory=dict)
    """Each split's file, or a pattern of files, for `datasets`."""
    pairs: Tally | None = None
    """The preference pairs, where the format has them. They may be the rows of `tally` itself."""


@dataclass(frozen=True)
class Format:
    write: Callable[[Snapshot, Selection, Path], Contents]
    """Fills an empty folder."""
    options: tuple[str, ...]
    """The fields of `Selection` that it heeds. Any other is refused."""


def message(role: str, content: str) -> dict[str, str]:
    """Content is a plain string. Parquet would fill the gaps in mixed image and text parts with nulls."""
    return {"role": role, "content": content}


def with_image_slots(example: Example) -> str:
    return "<image>" * len(example.images) + example.prompt


def evidence_of(example: Example) -> str:
    """As JSON text, since its shape differs from row to row."""
    return orjson.dumps(without_paths(example.row.get("evidence") or {})).decode()


def write_reward(folder: Path, function: str, name: str = "compute_score") -> None:
    (folder / REWARD_FILE).write_text(
        '"""The reward for these rows. Install Verimill where the trainer runs."""\n\n'
        f"from verimill.rewards import {function}\n\n{name} = {function}\n",
        encoding="utf-8",
    )


def launch_options(template: str, files: dict[str, str], tally: Tally) -> str:
    """Usage for a trainer that is set up on its command line, and insists on a validation file."""
    usage = template.format(
        validation=files.get("validation", files["train"]),
        length=with_room(tally.longest_prompt),
        reward=REWARD_FILE,
    )
    stand_in = "The training file stands in for the empty validation split, so those scores are not held out."
    return usage if "validation" in files else f"{usage}\n{stand_in}"


def copy_image(image: Path, folder: Path) -> str:
    """Returns its path below `folder`."""
    name = f"{FOLDER}/{image.name}"
    if not (folder / name).exists():
        (folder / FOLDER).mkdir(exist_ok=True)
        shutil.copyfile(image, folder / name)
    return name
