"""Run folders that hold exactly the rows given, and readers for what is exported from them."""

import json
import os
import runpy

import pyarrow.parquet as pq

from tests.support.runs import paint
from verimill.memory.definition import adopt
from verimill.memory.media import Media
from verimill.memory.store import Store

TRAINING = ["trl-sft", "trl-grpo", "verl", "easyr1", "llamafactory"]
SUPERVISED = ["trl-sft", "llamafactory"]
OFFLINE = ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "DO_NOT_TRACK")


def stored_run(folder, rows, graph="verify", settings=None):
    """Rows are accepted sums unless they say otherwise. An image is a number for `paint`, or a file."""
    run = folder / "run"
    run.mkdir(parents=True, exist_ok=True)
    with Store(run, create=True) as store:
        adopt(store, graph, settings or {"seed": 0})
        store.begin_pass()
        add_rows(store, rows)
        store.end_pass(whole=True)
    return run


def add_rows(store, rows, start=0):
    """Inside a pass."""
    media = Media(store.folder)

    def admit(image):
        if not isinstance(image, int):
            return media.admit(image)
        path = store.folder.parent / "pictures" / f"{image}.png"
        return media.admit(path if path.exists() else paint(path, image))

    for number, given in enumerate(rows, start):
        row = {
            "id": f"q{number}",
            "question": f"What is {number} more than 4?",
            "answer": str(number + 4),
            "reasoning": "Count the squares, then add.",
            "evidence": {},
            **given,
            "images": [admit(image) for image in given.get("images", [number])],
        }
        store.save(store.see(row["id"], ""), [row])


def read_split(out, split="train"):
    if (out / f"{split}.jsonl").exists():
        return [json.loads(line) for line in (out / f"{split}.jsonl").read_bytes().splitlines()]
    path = out / f"{split}.parquet"
    return pq.read_table(path).to_pylist() if path.exists() else []


def ids(out, split="train"):
    return [row.get("extra_info", row)["id"] for row in read_split(out, split)]


def reward_in(out, name="compute_score"):
    return runpy.run_path(str(out / "verimill_reward.py"))[name]


def load_dataset(cache, *arguments, **options):
    os.environ.update(dict.fromkeys(OFFLINE, "1"))
    import datasets

    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    return datasets.load_dataset(*map(str, arguments), cache_dir=str(cache / "cache"), **options)
