"""The answer checker in each trainer's own signature: 1 for the right final answer, otherwise 0.

Importing this loads neither LangGraph nor torch. Every function is safe in threads.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from verimill.tools.answers import answers_match
from verimill.tools.answers.words import SCALES

Completion = str | Sequence[Mapping[str, Any]]

_PACKED = '{"answer": '


def trl_reward(
    prompts: Sequence[Any],
    completions: Sequence[Completion],
    solution: Sequence[str],
    choices: Sequence[Sequence[str] | None] | None = None,
    question: Sequence[str | None] | None = None,
    **columns: Any,
) -> list[float]:
    """For `GRPOTrainer(reward_funcs=...)`, which passes the dataset's columns by name."""
    absent = [None] * len(completions)
    rows = zip(solution, completions, choices or absent, question or absent, strict=True)
    return [
        float(answers_match(gold, _text_of(completion), options, asked))
        for gold, completion, options, asked in rows
    ]


def verl_reward(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Mapping[str, Any] | None = None,
    **options: Any,
) -> float:
    """verl's `compute_score`."""
    extra = extra_info or {}
    return float(answers_match(ground_truth, solution_str, extra.get("choices"), extra.get("question")))


def easyr1_reward(reward_inputs: Sequence[Mapping[str, Any]]) -> list[dict[str, float]]:
    """EasyR1's batch reward. `format` reports whether there is a box, and is not paid for."""
    scores = []
    for given in reward_inputs:
        truth, response = _unpack(str(given["ground_truth"])), given["response"]
        accuracy = float(
            answers_match(truth["answer"], response, truth.get("choices"), truth.get("question"))
        )
        scores.append({"overall": accuracy, "format": float("\\boxed{" in response), "accuracy": accuracy})
    return scores


def easyr1_ground_truth(answer: str, choices: Sequence[str], question: str) -> str:
    """EasyR1 shows its reward one string. Where the options or the question bear on the grade, it holds them."""
    scaled = any(scale in question.lower() for scale in SCALES)
    if re.fullmatch(r"-?\d+", answer) and not choices and not scaled:
        return answer
    return json.dumps({"answer": answer, "choices": list(choices), "question": question}, ensure_ascii=False)


def _unpack(ground_truth: str) -> dict[str, Any]:
    return json.loads(ground_truth) if ground_truth.startswith(_PACKED) else {"answer": ground_truth}


def _text_of(completion: Completion) -> str:
    """What the model said last. A tool's reply is never its answer."""
    if isinstance(completion, str):
        return completion
    said = [message.get("content") for message in completion if message.get("role") != "tool"]
    content = (said[-1] if said else None) or ""
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
