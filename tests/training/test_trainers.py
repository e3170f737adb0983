"""What the trainers are given, and that the faster passes compute what stock TRL does."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.exports import pair, stored_run
from tests.support.training import CHARTS
from verimill.models.embedded.network import Network
from verimill.settings.model import ModelSettings
from verimill.tools.pictures import Picture
from verimill.training.fitting import prepare
from verimill.training.options import choose
from verimill.training.order import ByImage
from verimill.training.rows import read_rows
from verimill.training.sharing import _attend
from verimill.training.trainers import format_penalty, make_trainer, speed_up, trainable_model
from verimill.training.vision import VisionCache

CHART, TABLE = CHARTS / "rainfall_bars.png", CHARTS / "bakery_sales_table.png"
QUESTIONS = [
    {"images": [CHART], "question": "  How much rain fell in “May”?\n", "reasoning": "43 mm, 即 4.3 cm."},
    {"images": [TABLE, CHART], "question": "一共有多少？"},
]
PAIRS = [
    pair(20, frames=[CHART, 1]),
    pair(10, "It is still.", "It is a long, slow and quiet film.", frames=[2]),
]


def set_up(method, folder, model, **options):
    run = stored_run(folder, PAIRS, "caption") if method == "dpo" else stored_run(folder, QUESTIONS)
    chosen = choose(method, rank=4, **options)
    plan, processor, inputs = prepare(read_rows(run, chosen), model, chosen, 0, 1)
    return plan, inputs, make_trainer(plan, trainable_model(plan), processor, inputs, folder / "checkpoints")


@pytest.mark.parametrize("tiles", [1, 2])
def test_tokens_and_image_features_are_those_of_inference(tiny, tmp_path, tiles):
    model = ModelSettings(name=tiny, tiles=tiles, max_side=300, dtype="float32")
    network = Network(model)
    plan, inputs, trainer = set_up("sft", tmp_path, model)
    grpo = set_up("grpo", tmp_path / "grpo", model)[2]
    speed_up(trainer.model, tmp_path)
    for number, row in enumerate(plan.rows.train):
        pictures = tuple(Picture.open(plan.rows.path(name)).fit(300) for name in row["images"])
        with torch.inference_mode():
            prefix, features = network.prefix(pictures)
        prompt = prefix + network.suffix(len(pictures), row["prompt"][0]["content"])
        reply = [*network.encode(" " + row["completion"][0]["content"]), network.stop]
        batch = trainer.data_collator([trainer.train_dataset[number]])
        tokens, labels = batch["input_ids"][0].tolist(), batch["labels"][0].tolist()
        assert tokens == prompt + reply + network.encode("\n")
        assert labels == [-100] * len(prompt) + tokens[len(prompt) :]
        assert inputs.length(row, 0) == len(tokens)
        cached = trainer.model.get_base_model().model.get_image_features(batch["pixel_values"])
        torch.testing.assert_close(cached.pooler_output[0], features, atol=1e-5, rtol=1e-4)
        assert rollout_prompt(grpo, number) == prompt


def rollout_prompt(trainer, number):
    from trl.data_utils import prepare_multimodal_messages

    row = trainer.train_dataset[number]
    return trainer._tokenize_prompts([prepare_multimodal_messages(row["prompt"], row["images"])])[0][0]


def test_qwens_length_is_counted_exactly(qwen, tmp_path):
    plan, inputs, trainer = set_up("dpo", tmp_path, ModelSettings(name=qwen, max_side=300))
    batches = [trainer.data_collator([row]) for row in trainer.train_dataset]
    assert [inputs.length(row, 0) for row in plan.rows.train] == [b["input_ids"].shape[1] for b in batches]


@pytest.mark.parametrize("method", ["sft", "dpo", "grpo"])
def test_losses_and_gradients_equal_stock_trls(tiny, tmp_path, method):
    options = {"generations": 2, "max_new_tokens": 5} if method == "grpo" else {}
    histories = []
    for fast in (False, True):
        model = ModelSettings(name=tiny, dtype="float32")
        trainer = set_up(method, tmp_path / str(fast), model, max_steps=3, learning_rate=0.01, **options)[2]
        if method == "grpo":  # Random weights earn no reward, and so would have no gradient.
            trainer.reward_funcs[0] = lambda completions, **_: [len(c[0]["content"]) for c in completions]
        if fast:
            speed_up(trainer.model, tmp_path)
        trainer.train()
        steps = trainer.state.log_history[:-1]
        histories.append([step[key] for step in steps for key in ("loss", "grad_norm", "entropy")])
    assert all(histories[0][1::3]) and histories[1] == pytest.approx(histories[0], rel=1e-3, abs=1e-5)


@pytest.fixture(scope="module")
def scorer(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scorer")
    model = set_up("dpo", folder, ModelSettings(name=tiny, dtype="float32"))[2].model.get_base_model()
    stock = model.forward
    speed_up(model, folder)
    return stock, model


ROWS = st.tuples(st.integers(0, 2), st.integers(1, 2), st.lists(st.integers(5, 6), min_size=1, max_size=4))


@given(st.lists(ROWS, min_size=1, max_size=3))
@settings(derandomize=True, deadline=None, max_examples=25)
def test_any_padded_batch_is_scored_as_stock_trl_scores_it(scorer, rows):
    stock, model = scorer
    slots = [model.config.image_token_id] * 4
    tokens = torch.tensor([([0] * pad + [1] + slots + words + [0] * 6)[:11] for pad, _, words in rows])
    batch = {
        "input_ids": tokens,
        "attention_mask": (tokens != 0).long(),
        "labels": tokens.masked_fill((tokens < 5) | (tokens > 6), -100),
        "pixel_values": torch.stack([torch.full((1, 3, 128, 128), shade / 2) for _, shade, _ in rows]),
    }
    with torch.no_grad():
        expected, found = stock(**batch, fused_lm_head=True), model(**batch, fused_lm_head=True)
    for name in ("log_probs", "entropy", "mean_logits", "is_top1", "label_mask"):
        torch.testing.assert_close(found[name], expected[name], atol=1e-3, rtol=1e-4)


def test_short_rows_in_bfloat16_attend_as_the_fused_kernel_does():
    torch.manual_seed(0)
    query, key, value = torch.randn(1, 6, 5, 8) / 3, torch.randn(1, 2, 9, 8), torch.randn(1, 2, 9, 8)
    mask = torch.where(torch.ones(5, 9, dtype=torch.bool).tril(4), 0, -torch.inf)
    found = _attend(query.bfloat16(), key.bfloat16(), value.bfloat16(), mask)
    torch.testing.assert_close(found.float(), _attend(query, key, value, mask), atol=0.03, rtol=0)


@given(st.lists(st.integers(0, 4), min_size=1, max_size=40), st.integers(1, 4))
@settings(derandomize=True, deadline=None)
def test_each_row_comes_once_an_epoch_and_beside_others_on_its_image(images, size):
    order = list(ByImage([{"images": [image]} for image in images], size, seed=0, epoch=lambda: 0))
    assert sorted(order) == list(range(len(images)))
    bundles = [[images[number] for number in order[at : at + size]] for at in range(0, len(order), size)]
    pure = sum(len(bundle) == size and len(set(bundle)) == 1 for bundle in bundles)
    assert pure == sum(images.count(image) // size for image in set(images))


def test_sft_reads_bundles_in_another_order_in_each_epoch(tiny, tmp_path):
    rows = [
        {"images": [image], "question": f"What is {n} more?"} for image in (CHART, TABLE) for n in range(4)
    ]
    chosen, model = choose("sft", rank=4, batch_size=2), ModelSettings(name=tiny)
    plan, processor, inputs = prepare(read_rows(stored_run(tmp_path, rows), chosen), model, chosen, 0, 1)
    trainer = make_trainer(plan, trainable_model(plan), processor, inputs, tmp_path / "checkpoints")
    collate, batches = trainer.data_collator, []

    def record(examples):
        batches.append([(example["id"], example["images"][0].size) for example in examples])
        return collate(examples)

    trainer.data_collator = record
    trainer.train()
    assert len(batches) == 8 and all(one[1] == other[1] for one, other in batches)
    first, second = ([name for batch in epoch for name, _ in batch] for epoch in (batches[:4], batches[4:]))
    assert first != second and sorted(first) == sorted(second) == sorted(set(first))


def test_each_tile_is_encoded_once_and_overflows_to_disk(tmp_path):
    from transformers.modeling_outputs import BaseModelOutputWithPooling

    encoded = []

    def encode(tile):
        encoded.append(float(tile.max()))
        return BaseModelOutputWithPooling(pooler_output=[tile.max().repeat(1, 2)])

    cache = VisionCache(encode, tmp_path / "disk", memory=8)
    pixels = torch.tensor([[1.0, 2.0], [3.0, 0.0], [2.0, 1.0]])[..., None, None, None]
    for _ in range(2):
        assert [row[:, 0].tolist() for row in cache(pixels).pooler_output] == [[1, 2], [3], [2, 1]]
    assert (encoded, len(list((tmp_path / "disk").iterdir()))) == ([1, 2, 3], 2)


def test_steps_follow_the_rows_and_the_processes(tiny, tmp_path):
    plan = set_up("sft", tmp_path, ModelSettings(name=tiny))[0]
    assert (plan.batch_size, plan.steps) == (2, 2)
    many = replace(plan, rows=replace(plan.rows, train=plan.rows.train * 9), processes=2)
    assert (many.batch_size, many.steps, replace(many, options=choose("grpo")).steps) == (4, 6, 4)


@pytest.mark.parametrize(
    ("reply", "penalty"),
    [(r"So \boxed{\frac{1}{2}}.", 0), ("5", -0.25), (r"\boxed{ }", -0.25), (r"\boxed{4} \boxed{5}", -0.25)],
)
def test_the_format_penalty(reply, penalty):
    assert format_penalty([[{"role": "assistant", "content": reply}]]) == [penalty]
