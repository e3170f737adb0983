"""LLaMA-Factory: ShareGPT rows, whose image paths it resolves against the dataset's folder."""

from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import orjson

from verimill.exporting.examples import Examples
from verimill.exporting.format import (
    QUESTION_GRAPHS,
    Contents,
    Format,
    copy_image,
    evidence_of,
    message,
    with_image_slots,
)
from verimill.exporting.selection import Selection, credits_of
from verimill.exporting.snapshot import Snapshot
from verimill.exporting.tokens import with_room

PIXELS = (32**2, 768**2)  # As LLaMA-Factory is configured out of the box.

SHAREGPT = {
    "formatting": "sharegpt",
    "columns": {"messages": "messages", "images": "images"},
    "tags": {"role_tag": "role", "content_tag": "content", "user_tag": "user", "assistant_tag": "assistant"},
}
USAGE = """\
Add these to the training file:

```yaml
dataset_dir: path/to/this/folder
dataset: verimill_train
{validation}cutoff_len: {length}
image_max_pixels: {pixels[1]}
```

If you raise `image_max_pixels`, raise `cutoff_len` by a token for each further 784 pixels of each image.
"""


def _write(source: Snapshot, selection: Selection, folder: Path) -> Contents:
    examples = Examples(source, selection, supervised=True, pixels=PIXELS)
    with ExitStack() as stack:
        opened: dict[str, BinaryIO] = {}
        for split, example in examples:
            if split not in opened:
                opened[split] = stack.enter_context((folder / f"{split}.jsonl").open("wb"))
            record = {
                "id": example.row["id"],
                "messages": [
                    message("user", with_image_slots(example)),
                    message("assistant", example.text.completion),
                ],
                "images": [copy_image(image, folder) for image in example.images],
                "evidence": evidence_of(example),
                **credits_of(example.row),
            }
            opened[split].write(orjson.dumps(record) + b"\n")
    files = {split: f"{split}.jsonl" for split in sorted(opened)}
    info = {f"verimill_{split}": {"file_name": name, **SHAREGPT} for split, name in files.items()}
    (folder / "dataset_info.json").write_bytes(orjson.dumps(info, option=orjson.OPT_INDENT_2) + b"\n")
    usage = USAGE.format(
        validation="eval_dataset: verimill_validation\n" if "validation" in files else "",
        length=with_room(examples.tally.longest_row),
        pixels=PIXELS,
    )
    return Contents(examples.tally, usage, selection, files)


FORMAT = Format(QUESTION_GRAPHS, _write)
