"""The forward pass that TRL's trainers ask for, with less work. For SmolVLM and Idefics3 on a CPU.

There TRL computes logits for every position, padding and images included, and reads a pair's prompt twice.
This computes once what a batch's rows share, and computes logits
only where there is a label. On CUDA TRL's own kernel already skips the other positions.
"""

from functools import wraps
from types import MethodType
from typing import Any

import torch
from trl.trainer.utils import FusedCausalLMOutput

from verimill.training.sharing import hidden_states, share_attention

IGNORED = -100


def score_labels_only(model: Any) -> None:
    """Call this once the trainer has put its own forward pass in place."""
    share_attention(model)
    stock = model.forward

    @wraps(type(model).forward)
    def forward(self: Any, *args: Any, fused_lm_head: bool = False, **inputs: Any) -> Any:
        return _score(self, **inputs) if fused_lm_head else stock(*args, **inputs)

    model.forward = MethodType(forward, model)


def _score(
    model: Any,
    input_ids: torch.Tensor,
    attention_mask: torch.Tensor,
    labels: torch.Tensor,
    pixel_values: torch.Tensor,
    **_: Any,
) -> FusedCausalLMOutput:
    embeddings = model.get_input_embeddings()(input_ids)
    features = torch.cat(model.model.get_image_features(pixel_values).pooler_output).to(embeddings.dtype)
    embeddings = embeddings.masked_scatter((input_ids == model.config.image_token_id)[..., None], features)
    labelled = labels[:, 1:] != IGNORED
    targets = labels[:, 1:][labelled]
    hidden = hidden_states(model.model.text_model, embeddings, attention_mask.bool())
    logits = model.lm_head(hidden[:, :-1][labelled])
    scores = logits.log_softmax(-1, dtype=torch.float32)

    def in_place(values: torch.Tensor) -> torch.Tensor:
        return values.new_zeros(labelled.shape).masked_scatter(labelled, values)

    with torch.no_grad():  # The trainers only log these.
        entropy = -scores.exp().mul_(scores).sum(-1)
        mean_logits, is_top1 = logits.mean(-1).float(), scores.argmax(-1) == targets
    return FusedCausalLMOutput(
        log_probs=in_place(scores.gather(-1, targets[:, None])[:, 0]),
        entropy=in_place(entropy),
        mean_logits=in_place(mean_logits),
        is_top1=in_place(is_top1),
        label_mask=labelled,
    )
