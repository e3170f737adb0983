"""One solver branch. Branches differ in wording, order of options, temperature and view of the image."""

import re
from collections.abc import Sequence

from verimill.models.model import VOTES, Model
from verimill.nodes.bench import Bench
from verimill.nodes.records import Record
from verimill.nodes.verify import prompts
from verimill.nodes.verify.consensus import agree
from verimill.nodes.verify.state import Task
from verimill.nodes.verify.tasks import (
    LETTERS,
    answer_text,
    lettered,
    option_order,
    option_with_text,
    posed,
)
from verimill.tools.answers import answers_match, final_answer, gradable, option_letter
from verimill.tools.pictures import Picture
from verimill.tools.views import reframed

TEMPERATURES = (0.2, 0.6, 0.15)
OTHER_VIEW = 2
BRIEF_TOKENS = 16
LIKELY_GUESS = 0.25
_ABSTAINS = re.compile(rf"(?i)\W*(?:{prompts.ABSTAIN}|unreadable|illegible|blurr(?:y|ed)|not visible)\W*")
_CONCLUDES = re.compile(r"(?i)answer is|answer:|\\boxed|答案")


async def solve(bench: Bench, model: Model, task: Task, branch: int, draw: int = 0) -> Record:
    """A hypothesis. Its `answer` is None unless the reply is one definite short answer."""
    pictures = await bench.pictures(task["images"])
    if branch == OTHER_VIEW:
        pictures = tuple([await bench.eyes.view(reframed, picture) for picture in pictures])
    ask = _answer_briefly if model.small else _reason
    return {"branch": branch + 1, **await ask(bench, model, task, pictures, branch, draw)}


async def solve_blind(bench: Bench, model: Model, task: Task, expected: str | None) -> Record:
    """The same question with its images removed. The model is never shown the `expected` answer.

    Without an image a small model babbles, so what is measured is the `probability` that it gives that one.
    """
    if model.small and expected is not None:
        if task["options"]:
            chosen = await _answer_briefly(bench, model, task, (), 0, 0)
            return {
                "answer": chosen["answer"],
                "probability": chosen["probabilities"][expected],
                "call": chosen["call"],
            }
        likely = await model.likelihood(prompts.BLIND_BRIEFLY.format(question=task["stem"]), expected)
        guess = expected if likely.value >= LIKELY_GUESS else None
        return {"answer": guess, "probability": round(likely.value, 4), "call": likely.call}
    prompt = prompts.BLIND.format(question=posed(task))
    blind = await model.structured(prompts.Guess, prompt, max_tokens=bench.settings.verify.max_tokens)
    return {"answer": read_answer(task, blind.value.answer), "call": blind.call}


def read_answer(task: Task, text: str) -> str | None:
    if _ABSTAINS.fullmatch(text.strip()) and text.strip() not in task["options"]:
        return None
    if task["options"]:
        return option_letter(text, task["options"]) or final_answer(text, task["options"])
    answer = text.strip().rstrip(".。!！") if text.strip()[-2:-1].isalpha() else text.strip().rstrip(".。")
    return answer if gradable(answer) else None


def _concludes_otherwise(task: Task, reasoning: str, answer: str) -> bool:
    """Reasoning is training data too, so it must not end in another answer."""
    stated = final_answer(reasoning, task["options"] or None) if _CONCLUDES.search(reasoning) else None
    return stated is not None and not (agree(task, stated, answer) or answers_match(answer, stated))


async def _reason(
    bench: Bench, model: Model, task: Task, pictures: Sequence[Picture], branch: int, draw: int
) -> Record:
    order = option_order(task, branch, bench.settings.seed)
    # Reordered options get no letters: the reasoning may be kept, and must fit the question as it was asked.
    reordered = order != sorted(order) and not set(task["options"]) <= set(LETTERS)
    if reordered:
        listed = "\n".join(f"- {task['options'][index]}" for index in order)
        question = f"{task['stem']}\n{listed}\n{prompts.ANSWER_BY_TEXT}"
    else:
        question = f"{posed(task)}\n{prompts.ANSWER_BY_LETTER}" if order else task["stem"]
    solved = await model.structured(
        prompts.Solution,
        f"{prompts.SOLVE[branch].format(question=question)}\n\n{prompts.SOLVE_RULES}",
        pictures,
        max_tokens=bench.settings.verify.max_tokens,
        temperature=TEMPERATURES[branch],
        draw=draw,
    )
    said = solved.value.answer
    answer = option_with_text(task, said) if reordered else read_answer(task, said)
    return {
        "answer": None if answer and _concludes_otherwise(task, solved.value.reasoning, answer) else answer,
        "said": said,
        "reasoning": solved.value.reasoning,
        "observations": [observation.model_dump() for observation in solved.value.observations],
        "call": solved.call,
    }


async def _answer_briefly(
    bench: Bench, model: Model, task: Task, pictures: Sequence[Picture], branch: int, draw: int
) -> Record:
    """A small model cannot reason, but the probability of its short answer says something."""
    if task["options"]:
        order = option_order(task, branch, bench.settings.seed)
        options = lettered([task["options"][index] for index in order])
        prompt = prompts.BY_LETTER[branch].format(question=task["stem"], options=options)
        chosen = await model.choose(prompt, LETTERS[: len(order)], pictures, draw=draw)
        shares = {LETTERS[index]: round(p, 4) for index, p in sorted(zip(order, chosen.value, strict=True))}
        letter = max(shares, key=shares.__getitem__)
        reasoning = f"The answer is {letter} ({answer_text(task, letter)})."
        found = letter if shares[letter] else None
        return {"answer": found, "probabilities": shares, "reasoning": reasoning, "call": chosen.call}
    prompt = prompts.BRIEFLY[branch].format(question=task["stem"])
    reply = await model.text(prompt, pictures, max_tokens=BRIEF_TOKENS, draw=draw, scored=True)
    answer, probability = read_answer(task, reply.value), reply.probability
    if probability is None and answer is not None:
        probability = await _share_of_votes(model, task, prompt, pictures, answer, draw)
    return {
        "answer": answer,
        "said": reply.value,
        "probability": round(probability or 0.0, 4),
        "reasoning": f"The answer is {answer}.",
        "call": reply.call,
    }


async def _share_of_votes(
    model: Model, task: Task, prompt: str, pictures: Sequence[Picture], answer: str, draw: int
) -> float:
    votes = await model.samples(prompt, pictures, VOTES, max_tokens=BRIEF_TOKENS, draw=draw)
    return sum(agree(task, answer, read_answer(task, vote.value)) for vote in votes) / VOTES
