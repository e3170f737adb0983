"""A batch as one run of tokens, in which what a row shares with the row before it is computed once.

Rows on one image share its tokens, and a pair's two rows share their prompt.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface

NAME = "verimill_shared"
FEW_SCORES = 512**2  # Up to here, in bfloat16, two plain products take under half the fused kernel's time.


@dataclass(frozen=True)
class Row:
    seen: torch.Tensor
    """The places of all its tokens in the run. Its own come last."""
    mask: torch.Tensor
    """Added to the scores, with a line for each token of its own."""


def share_attention(model: Any) -> None:
    """Lets `hidden_states` work. Any other pass, such as generation, attends as before."""
    AttentionInterface.register(NAME, _attention)
    AttentionMaskInterface.register(NAME, AttentionMaskInterface()["sdpa"])
    model.set_attn_implementation({"text_config": NAME})


def hidden_states(text_model: Any, embeddings: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
    """In the batch's own shape. Those of padding mean nothing."""
    alike = (embeddings[1:] == embeddings[:-1]).all(-1) & (real[1:] == real[:-1])
    shared = torch.cat([torch.zeros_like(real[:1]), alike.cumprod(1).bool()])
    own = real & ~shared
    places = own.flatten().cumsum(0).view_as(own) - 1
    for before, number in pairwise(range(len(places))):
        places[number] = torch.where(shared[number], places[before], places[number])
    rows = []
    for row_places, row_real, row_own in zip(places, real, own, strict=True):
        seen = row_places[row_real]
        rows.append(Row(seen, torch.where(seen <= row_places[row_own, None], 0, -torch.inf)))
    return text_model(
        inputs_embeds=embeddings[own][None],
        position_ids=own.nonzero()[None, :, 1],
        use_cache=False,
        rows=rows,
    ).last_hidden_state[0][places]


def _attention(
    module: Any, query: Any, key: Any, value: Any, mask: Any, rows: list[Row] | None = None, **options: Any
) -> tuple[torch.Tensor, None]:
    if rows is None:
        return AttentionInterface()["sdpa"](module, query, key, value, mask, **options)
    # Under autocast the rotary embedding leaves queries and keys wider than values.
    query, key = (query * options["scaling"]).to(value.dtype), key.to(value.dtype)
    outputs = [
        _attend(own, key.index_select(2, row.seen), value.index_select(2, row.seen), row.mask)
        for own, row in zip(query.split([len(row.mask) for row in rows], 2), rows, strict=True)
        if len(row.mask)
    ]
    return torch.cat(outputs, 2).transpose(1, 2), None


def _attend(query: Any, key: Any, value: Any, mask: torch.Tensor) -> torch.Tensor:
    mask = mask.to(query.dtype)
    if query.dtype != torch.bfloat16 or mask.numel() > FEW_SCORES:
        return scaled_dot_product_attention(query, key, value, mask, scale=1, enable_gqa=True)
    # Heads that share keys go in as further lines of one head.
    scores = query.reshape(1, key.shape[1], -1, query.shape[3]) @ key.mT
    weights = (scores.view(-1, *mask.shape) + mask).softmax(-1)
    return (weights.view_as(scores) @ value).view(query.shape)
