"""`imagefolder`, as diffusers' training scripts read it: a folder of images with `metadata.jsonl`."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ImageOps

from verimill.exporting.curated import Curated, credit_line, metadata_of, write_attribution
from verimill.exporting.format import Contents, Format
from verimill.exporting.jsonl import write_lines
from verimill.exporting.selection import Selection
from verimill.exporting.snapshot import Snapshot
from verimill.tools.pictures import Picture

MAX_SQUARE = 4096

USAGE = """\
```python
from datasets import load_dataset

data = load_dataset("path/to/this/folder")  # `text` is the caption, and `ocr_text` what the image shows.
```

{warning}
From diffusers' `examples/dreambooth`, where `$DIR` is this folder:

```
accelerate launch train_dreambooth_lora_qwen_image.py \\
  --pretrained_model_name_or_path Qwen/Qwen-Image --output_dir lora \\
  --dataset_name $DIR --image_column image --caption_column text \\
  --instance_prompt "an image with text" --resolution 1024 --center_crop
```

Never add `--random_flip`, which mirrors the text. The scripts in `examples/text_to_image` take
`--train_data_dir $DIR/train` in place of `--dataset_name` and `--instance_prompt`.
"""
PADDED = "The images are padded to squares, so a trainer's square crop cuts nothing off."
UNPADDED = """\
**diffusers' training scripts crop every image, which cuts off text that its caption quotes.**
Before you use one, export again with `--square`."""


def _write(source: Snapshot, selection: Selection, folder: Path) -> Contents:
    examples, credits = Curated(source, selection), []

    def records() -> Iterator[tuple[str, dict[str, Any]]]:
        for split, example in examples:
            (image,), row = example.images, example.row
            (folder / split).mkdir(exist_ok=True)
            if selection.square:
                (folder / split / image.name).write_bytes(_padded(Picture.open(image)).data)
            else:
                shutil.copyfile(image, folder / split / image.name)
            credits.append(credit_line(f"{split}/{image.name}", row))
            # The scripts' default caption column is `text`, or else the second.
            yield split, {"file_name": image.name, "text": row["caption"], **metadata_of(row)}

    splits = write_lines(records(), folder, "{}/metadata.jsonl")
    write_attribution(folder, credits)
    usage = USAGE.format(warning=PADDED if selection.square else UNPADDED)
    return Contents(examples.tally, usage, selection, {split: f"{split}/*" for split in splits})


def _padded(picture: Picture) -> Picture:
    """Centred on the median colour of its edge, so that a page or a poster just gets wider margins."""
    from verimill.tools.pixels import background  # Loads OpenCV.

    if picture.size[0] == picture.size[1]:
        return picture
    image, side = picture.image, min(max(picture.size), MAX_SQUARE)
    colour = background(np.asarray(image))
    return Picture.of(ImageOps.pad(image, (side, side), color=colour), jpeg=picture.format == "jpeg")


FORMAT = Format(_write, ("validation", "include_personal", "square"))
