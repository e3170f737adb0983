"""TRL's trainer for each method, set up on a model."""

import copy
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import trl
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import set_seed

from verimill.models.embedded.loading import ARCHITECTURES, load_model, precision
from verimill.rewards import trl_reward
from verimill.settings.model import ModelSettings
from verimill.training.inputs import Inputs
from verimill.training.options import Options
from verimill.training.order import ByImage
from verimill.training.rows import Rows
from verimill.training.scoring import score_labels_only
from verimill.training.vision import VisionCache

FORMAT_PENALTY = 0.25
PASS_TOKENS = 4096  # On a GPU, rows share a forward pass up to this many tokens.
KEPT_TOKENS = 2048  # Past this length, activations are computed again rather than kept.
BUNDLE = 4  # On a CPU, up to this many rows on one image share a pass, and the image's tokens.
_BOXED = re.compile(r"\\boxed\{\s*[^\s}]")


@dataclass(frozen=True)
class Plan:
    model: ModelSettings
    options: Options
    rows: Rows
    longest: int
    seed: int
    processes: int

    @property
    def batch_size(self) -> int:
        return max(1, min(self.options.batch_size, len(self.rows.train) // self.processes))

    @property
    def steps(self) -> int:
        batches = len(self.rows.train) / (self.batch_size * self.processes)
        an_epoch = math.floor(batches) if self.options.method == "grpo" else math.ceil(batches)
        return self.options.max_steps or math.ceil(self.options.epochs * an_epoch)


def format_penalty(completions: Sequence[Sequence[dict[str, str]]], **columns: Any) -> list[float]:
    """The prompt asks for the final answer in a box: one, and not empty."""
    return [0.0 if len(_BOXED.findall(said[-1]["content"])) == 1 else -FORMAT_PENALTY for said in completions]


def trainable_model(plan: Plan) -> Any:
    """Only the language model learns."""
    set_seed(plan.seed)
    rank = plan.options.rank
    full = rank is None
    model = load_model(plan.model, torch.float32 if full else precision(plan.model))
    if isinstance(model, PeftModel):
        if not full:
            return model
        model = model.merge_and_unload()
    decoder = model.get_decoder()
    if rank is None:
        model.requires_grad_(False)
        decoder.requires_grad_(True)
        model.get_output_embeddings().requires_grad_(True)
        return model
    prefix = next(name for name, module in model.named_modules() if module is decoder)
    layers = {name.rpartition(".")[2] for name, m in decoder.named_modules() if type(m) is torch.nn.Linear}
    targets = rf"{re.escape(prefix)}\..*\.({'|'.join(sorted(layers))})"
    return get_peft_model(model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets))


def make_trainer(plan: Plan, model: Any, processor: Any, inputs: Inputs, checkpoints: Path) -> Any:
    """Stock TRL, until `speed_up`."""
    options, arguments = plan.options, _arguments(plan, model, checkpoints)
    given = {
        "train_dataset": inputs.dataset(plan.rows.train),
        "eval_dataset": inputs.dataset(plan.rows.validation) if plan.rows.validation else None,
        "processing_class": processor,
    }
    if options.method == "sft":
        trainer = trl.SFTTrainer(model, args=trl.SFTConfig(**arguments, max_length=None), **given)
        if trainer.args.use_cpu:
            size = trainer.args.per_device_train_batch_size
            order = ByImage(plan.rows.train, size, plan.seed, lambda: int(trainer.state.epoch or 0))
            trainer._get_train_sampler = lambda *_: order
        return trainer
    if options.method == "dpo":
        # The rows come with the widest margin first, and that order is the curriculum.
        config = trl.DPOConfig(**arguments, max_length=None, train_sampling_strategy="sequential")
        return trl.DPOTrainer(model, copy.deepcopy(model) if options.full else None, args=config, **given)
    # A reply that held an image's placeholder could not be scored.
    slots = [getattr(model.config, f"{kind}_token_id", None) for kind in ("image", "video", "vision_start")]
    config = trl.GRPOConfig(
        **arguments | {"per_device_eval_batch_size": options.generations},
        num_generations=options.generations,
        max_completion_length=options.max_new_tokens,
        generation_kwargs={"suppress_tokens": [slot for slot in slots if slot is not None]},
        log_multimodal=False,
    )
    return trl.GRPOTrainer(model, [trl_reward, format_penalty], args=config, **given)


def speed_up(model: Any, scratch: Path) -> None:
    """Less work for the same losses, on a model that a trainer holds. Other architectures stay as they are."""
    inner = model.get_base_model() if isinstance(model, PeftModel) else model
    if inner.config.model_type in ARCHITECTURES:
        inner.model.get_image_features = VisionCache(inner.model.get_image_features, scratch)
        if not torch.cuda.is_available():
            score_labels_only(inner)


def _arguments(plan: Plan, model: Any, checkpoints: Path) -> dict[str, Any]:
    options, cuda = plan.options, torch.cuda.is_available()
    sequences = plan.batch_size * (options.generations if options.method == "grpo" else 1)
    room = 1
    if cuda:
        room = PASS_TOKENS // (plan.longest * (2 if options.method == "dpo" else 1))
    elif options.method == "sft" and model.config.model_type in ARCHITECTURES:
        room = min(BUNDLE, KEPT_TOKENS // plan.longest)
    together = max(size for size in range(1, max(room, 1) + 1) if sequences % size == 0)
    return {
        "output_dir": str(checkpoints),
        "max_steps": plan.steps,
        "per_device_train_batch_size": together,
        "per_device_eval_batch_size": together,
        "gradient_accumulation_steps": sequences // together,
        "learning_rate": options.learning_rate,
        "lr_scheduler_type": "cosine_with_min_lr",
        "lr_scheduler_kwargs": {"min_lr_rate": 0.1},
        "warmup_steps": min(plan.steps // 20, 100),
        "seed": plan.seed,
        "use_cpu": not cuda,
        "bf16": precision(plan.model) == torch.bfloat16,
        "activation_checkpointing": plan.longest > KEPT_TOKENS
        or model.config.model_type not in ARCHITECTURES,
        "remove_unused_columns": False,
        "eval_strategy": "epoch" if plan.rows.validation else "no",
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "save_steps": max(10, plan.steps // 50),
        "save_total_limit": 2,
        "report_to": "none",
        "disable_tqdm": True,
    }
