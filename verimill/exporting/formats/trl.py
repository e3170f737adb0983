"""TRL: conversational prompts, before which its trainers put the row's images."""

from pathlib import Path

from verimill.exporting.examples import Example, Examples
from verimill.exporting.format import QUESTION_GRAPHS, Contents, Format, evidence_of, message, write_reward
from verimill.exporting.parquet import Record, write_splits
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


def grpo_record(example: Example) -> Record:
    return {
        "id": example.row["id"],
        "prompt": [message("user", example.text.prompt)],
        "solution": example.text.answer,
        "choices": example.text.choices,
        "question": example.text.question,
        **credits_of(example.row),
    }


def sft_record(example: Example) -> Record:
    completion = [message("assistant", example.text.completion)]
    return grpo_record(example) | {"completion": completion, "evidence": evidence_of(example)}


def _write_sft(source: Snapshot, selection: Selection, folder: Path) -> Contents:
    examples = Examples(source, selection, supervised=True)
    files = write_splits(examples, sft_record, folder)
    return Contents(
        examples.tally, SFT_USAGE.format(length=with_room(examples.tally.longest_row)), selection, files
    )


def _write_grpo(source: Snapshot, selection: Selection, folder: Path) -> Contents:
    examples = Examples(source, selection, supervised=False)
    files = write_splits(examples, grpo_record, folder)
    write_reward(folder, "trl_reward", "reward")
    return Contents(examples.tally, GRPO_USAGE, selection, files)


SFT = Format(QUESTION_GRAPHS, _write_sft)
GRPO = Format(QUESTION_GRAPHS, _write_grpo)
