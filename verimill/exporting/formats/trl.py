"""TRL: conversational prompts, before which its trainers put the row's images."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from verimill.exporting.captions import Captions, Pairs, labels_of
from verimill.exporting.examples import Example, Examples
from verimill.exporting.format import (
    CAPTION_OPTIONS,
    PAIR_OPTIONS,
    QUESTION_OPTIONS,
    Contents,
    Format,
    evidence_of,
    message,
    write_reward,
)
from verimill.exporting.parquet import Record, write_splits
from verimill.exporting.questions import Question, Questions
from verimill.exporting.selection import Selection, credits_of
from verimill.exporting.snapshot import Snapshot
from verimill.exporting.tokens import with_room

SFT_USAGE = """\
```python
from datasets import load_dataset
from trl import SFTConfig, SFTTrainer

data = load_dataset("path/to/this/folder")
SFTTrainer(
    "Qwen/Qwen2.5-VL-3B-Instruct",
    SFTConfig(max_length=None),  # Or at least {length}.
    train_dataset=data["train"],
    eval_dataset=data.get("validation"),
).train()
```
"""
GRPO_USAGE = """\
```python
from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer
from verimill.rewards import trl_reward

data = load_dataset("path/to/this/folder")
GRPOTrainer(
    "Qwen/Qwen2.5-VL-3B-Instruct",
    reward_funcs=trl_reward,
    args=GRPOConfig(max_completion_length=1024),
    train_dataset=data["train"],
    eval_dataset=data.get("validation"),
).train()
```
"""
DPO_USAGE = """\
The pairs run from the widest margin to the narrowest. `sequential` keeps that curriculum; without it they are shuffled.

```python
from datasets import load_dataset
from trl import DPOConfig, DPOTrainer

data = load_dataset("path/to/this/folder")
DPOTrainer(
    "Qwen/Qwen2.5-VL-3B-Instruct",
    args=DPOConfig(max_length=None, train_sampling_strategy="sequential"),  # Or a length of at least {length}.
    train_dataset=data["train"],
    eval_dataset=data.get("validation"),
).train()
```
"""


def grpo_record(example: Question) -> Record:
    return {
        "id": example.row["id"],
        "prompt": [message("user", example.text.prompt)],
        "solution": example.text.answer,
        "choices": example.text.choices,
        "question": example.text.question,
        **credits_of(example.row),
    }


def sft_record(example: Question) -> Record:
    completion = [message("assistant", example.text.completion)]
    return grpo_record(example) | {"completion": completion, "evidence": evidence_of(example)}


def _clip_record(example: Example) -> Record:
    prompt = [message("user", example.prompt)]
    return labels_of(example.row) | {
        "prompt": prompt,
        "evidence": evidence_of(example),
        **credits_of(example.row),
    }


def _caption_record(example: Example) -> Record:
    completion = [message("assistant", example.completion)]
    return _clip_record(example) | {"completion": completion, "score": float(example.row["score"])}


def _pair_record(example: Example) -> Record:
    replies = {side: [message("assistant", example.row[side])] for side in ("chosen", "rejected")}
    return _clip_record(example) | replies | {"margin": float(example.row["margin"])}


def _write[Kind: Example](
    examples: Examples[Kind], record: Callable[[Kind], Record], usage: str, selection: Selection, folder: Path
) -> Contents:
    files = write_splits(examples, record, folder)
    return Contents(
        examples.tally, usage.format(length=with_room(examples.tally.longest_row)), selection, files
    )


def _write_sft(source: Snapshot, selection: Selection, folder: Path) -> Contents:
    return _write(Questions(source, selection, supervised=True), sft_record, SFT_USAGE, selection, folder)


def _write_grpo(source: Snapshot, selection: Selection, folder: Path) -> Contents:
    write_reward(folder, "trl_reward", "reward")
    return _write(Questions(source, selection, supervised=False), grpo_record, GRPO_USAGE, selection, folder)


def _write_captions(source: Snapshot, selection: Selection, folder: Path) -> Contents:
    return _write(Captions(source, selection), _caption_record, SFT_USAGE, selection, folder)


def _write_pairs(source: Snapshot, selection: Selection, folder: Path) -> Contents:
    pairs = Pairs(source, selection)
    return replace(_write(pairs, _pair_record, DPO_USAGE, selection, folder), pairs=pairs.tally)


SFT = Format(_write_sft, QUESTION_OPTIONS)
GRPO = Format(_write_grpo, QUESTION_OPTIONS)
CAPTIONS = Format(_write_captions, CAPTION_OPTIONS)
DPO = Format(_write_pairs, PAIR_OPTIONS)
