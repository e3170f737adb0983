import shutil

import pytest
from PIL import Image

from tests.support.exports import load_dataset, pair, reward_in, stored_run
from tests.support.real_server import MODEL
from verimill.exporting import export
from verimill.exporting.tokens import has_special_token
from verimill.rewards import trl_reward


@pytest.fixture(scope="module")
def processor():
    transformers = pytest.importorskip("transformers")
    processor = transformers.AutoProcessor.from_pretrained(MODEL)
    processor.image_processor.do_image_splitting = False
    return processor


def slots(processor, tokens):
    return list(tokens).count(processor.image_token_id) / processor.image_seq_len


@pytest.mark.parametrize("format", ["trl-sft", "trl-grpo"])
def test_datasets_opens_a_moved_export_and_nothing_else_in_it(format, moved, tmp_path):
    out = moved(format)
    shutil.copy(out / "train.parquet", out / "test.parquet")
    (out / "train.json").write_text("{}")
    data = load_dataset(tmp_path, out)
    assert list(data) == ["train"]
    assert [len(row["images"]) for row in data["train"]] == [3, 4, 1]
    with Image.open(tmp_path / "pictures" / "4.png") as source:
        assert data["train"][1]["images"][1].tobytes() == source.tobytes()


def test_datasets_never_serves_an_earlier_export_from_its_cache(tmp_path):
    for number, answer in enumerate("78"):
        run = stored_run(tmp_path / str(number), [{"answer": answer}] * 8)
        summary = export(run, "trl-grpo", tmp_path / "out", validation=0.5)
        data = load_dataset(tmp_path, tmp_path / "out")
        assert data.num_rows == summary["rows"] and set(data) == {"train", "validation"}
        assert set(data["train"]["solution"]) == {answer}


def test_the_sft_collator_fills_every_image_and_trains_on_the_completion(moved, processor, tmp_path):
    from trl.trainer.sft_trainer import DataCollatorForVisionLanguageModeling

    data = load_dataset(tmp_path, moved("trl-sft"))["train"]
    batch = DataCollatorForVisionLanguageModeling(processor, completion_only_loss=True)(list(data))
    assert [slots(processor, row) for row in batch["input_ids"].tolist()] == [3, 4, 1]
    taught = [processor.decode(row[row != -100], skip_special_tokens=True).strip() for row in batch["labels"]]
    assert taught == [row["completion"][0]["content"] for row in data]
    assert trl_reward(data["prompt"], taught, data["solution"], data["choices"], data["question"]) == [
        1,
        1,
        1,
    ]


def test_grpo_prepares_the_prompts_and_calls_the_reward(moved, processor, replies, tmp_path):
    from trl.data_utils import prepare_multimodal_messages

    out = moved("trl-grpo")
    rows = list(load_dataset(tmp_path, out)["train"])
    for row in rows:
        prompt = prepare_multimodal_messages(row["prompt"], images=row["images"])
        encoded = processor.apply_chat_template(
            [prompt], add_generation_prompt=True, tokenize=True, return_dict=True
        )
        assert slots(processor, encoded["input_ids"][0]) == len(row["images"])
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    prompts = columns.pop("prompt")
    for texts, paid in zip(replies, (1, 0), strict=True):
        completions = [[{"role": "assistant", "content": text}] for text in texts]
        scores = reward_in(out, "reward")(
            prompts=prompts, completions=completions, completion_ids=[], **columns
        )
        assert scores == [paid] * 3


CLIPS = [pair(9, frames=[0, 1, 2]), pair(31.5, "A ball rolls.", "Rain falls.", frames=[3, 4, 5, 6])]


def test_the_dpo_collator_fills_every_frame_and_keeps_the_sides_apart(moved, processor, tmp_path):
    from trl.trainer.dpo_trainer import DataCollatorForVisionPreference

    data = load_dataset(tmp_path, moved("trl-dpo", CLIPS, "caption"))["train"]
    assert list(data["margin"]) == [31.5, 9]
    batch = DataCollatorForVisionPreference(processor)(list(data))
    assert [slots(processor, row) for row in batch["input_ids"].tolist()] == [4, 3, 4, 3]
    replies = [
        processor.decode(row[mask.bool()], skip_special_tokens=True).strip()
        for row, mask in zip(batch["input_ids"], batch["completion_mask"], strict=True)
    ]
    assert replies == ["A ball rolls.", "A red square moves.", "Rain falls.", "A dog."]


def test_the_sft_collator_trains_on_the_best_caption(moved, processor, tmp_path):
    from trl.trainer.sft_trainer import DataCollatorForVisionLanguageModeling

    data = load_dataset(tmp_path, moved("trl-sft", CLIPS, "caption"))["train"]
    batch = DataCollatorForVisionLanguageModeling(processor, completion_only_loss=True)(list(data))
    assert [slots(processor, row) for row in batch["input_ids"].tolist()] == [3, 4]
    taught = [processor.decode(row[row != -100], skip_special_tokens=True).strip() for row in batch["labels"]]
    assert taught == ["A red square moves.", "A ball rolls."]


def test_every_token_that_this_model_adds_is_known_to_be_special(processor):
    assert [token for token in processor.tokenizer.get_added_vocab() if not has_special_token(token)] == []
