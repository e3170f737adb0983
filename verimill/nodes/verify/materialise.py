"""What follows the gate: audit the given answer, measure difficulty, and write the row."""

from verimill.errors import Rejection
from verimill.nodes.bench import Bench
from verimill.nodes.records import Record
from verimill.nodes.step import Update, rejected
from verimill.nodes.verify import prompts
from verimill.nodes.verify.gate import gate
from verimill.nodes.verify.solvers import BRIEF_TOKENS
from verimill.nodes.verify.state import Task, Work
from verimill.nodes.verify.tasks import answer_text, posed
from verimill.tools.answers import answers_match, option_letter
from verimill.tools.answers.gold import gold_answer


async def conclude(state: Work, bench: Bench) -> Update:
    """The `gate` node."""
    return await materialise(state | gate(state), bench)


async def materialise(state: Work, bench: Bench) -> Update:
    task, trace, rejection, given = state["task"], state["trace"], state.get("rejection"), state.get("given")
    claim = None if rejection else state["claim"]
    answer = claim["answer"] if claim else None
    if answer is not None and bench.hub.has_own("policy"):
        trace = trace | {"policy": await _try_policy(bench, task, answer)}
    if rejection:
        trace = trace | {"rejection": rejection}
    return {
        "id": task["id"],
        "images": task["images"],
        "question": task["question"],
        "choices": task["choices"],
        "answer": answer,
        "answer_text": None if answer is None else answer_text(task, answer),
        "reasoning": claim["reasoning"] if claim else None,
        "given_answer": given,
        "label": _audit(task, trace.get("agreeing", [answer]), given)
        if answer is not None and given
        else None,
        "pass_rate": trace.get("policy", {}).get("pass_rate"),
        "accepted": answer is not None,
        "reason": rejection["reason"] if rejection else None,
        "detail": rejection["detail"] if rejection else None,
        "evidence": trace,
    }


async def hand_back(state: Work, bench: Bench) -> Update:
    """Inside `evolve`, where several questions are verified at once."""
    return {"verdicts": [await conclude(state, bench)]}


def _audit(task: Task, answers: list[str], given: str) -> str:
    """A given answer that cannot be matched to each solver's, for whatever cause, needs a person's look."""
    options, stem = task["options"], task["stem"]
    stated = gold_answer(given, options, stem)
    if options:
        same = answers[0] == option_letter(stated, options)
    else:
        same = all(
            answers_match(stated, x, question=stem) or answers_match(x, given, question=stem) for x in answers
        )
    return "confirmed" if same else "contradicted"


async def _try_policy(bench: Bench, task: Task, answer: str) -> Record:
    """The share of a policy model's own tries that the RL reward would pay."""
    policy, settings = await bench.hub.model("policy"), bench.settings.verify
    prompt = (prompts.BRIEFLY[0] if policy.small else prompts.POLICY).format(question=posed(task))
    try:
        tries = await policy.samples(
            prompt,
            await bench.pictures(task["images"]),
            settings.policy_samples,
            max_tokens=BRIEF_TOKENS if policy.small else settings.max_tokens,
        )
    except Rejection as rejection:
        return {"model": policy.name, "pass_rate": None, **rejected(rejection)}
    passed = [answers_match(answer, one.value, task["options"] or None, task["stem"]) for one in tries]
    results = [{"passed": right, "call": one.call} for right, one in zip(passed, tries, strict=True)]
    # If every try was cut off, the token limit was measured and not the question.
    rate = sum(passed) / len(passed) if any(one.value for one in tries) else None
    return {"model": policy.name, "pass_rate": rate, "tries": results}
