"""One Python entry point as a user's script calls it. Each imports only what that script would."""

import asyncio
import json
import sys
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import verimill


class Given(NamedTuple):
    source: Path
    out: Path
    context: dict[str, Any]
    count: int
    rng: Random


def run(given: Given) -> None:
    """`run` is `arun` on a loop of its own."""
    assert verimill.run("verify", given.source, given.out, given.context)["accepted"] == given.count


def ainvoke(given: Given) -> None:
    """All at once."""
    from verimill.graphs.verify import graph

    async def verdicts() -> list[dict[str, Any]]:
        context = verimill.Context(**given.context)
        return await asyncio.gather(*(graph.ainvoke(asked, context=context) for asked in _questions(given)))

    assert all(row["accepted"] for row in asyncio.run(verdicts()))


def as_tool(given: Given) -> None:
    """One after the other."""
    tool = verimill.as_tool("verify", given.source.parent, given.context)
    assert all(json.loads(tool.invoke(asked))["accepted"] for asked in _questions(given))


def evaluate(given: Given) -> None:
    assert verimill.evaluate("math", given.source, given.out, given.context)["rows"] == given.count


def export(given: Given) -> None:
    from verimill import exporting

    assert exporting.export(given.source, "trl-grpo", given.out)["rows"]


def check_claims(given: Given) -> None:
    claims = [f"There are {number + 2} triangles." for number in range(given.count)]
    assert all(verimill.check_claims(given.source, claims, verimill.Context(**given.context)))


def answers_match(given: Given) -> None:
    assert all(verimill.answers_match(gold, response) for gold, response in _answers(given))


def rewards(given: Given) -> None:
    """A third of the answers for each trainer."""
    from verimill.rewards import easyr1_reward, trl_reward, verl_reward

    pairs = _answers(given)
    golds, responses = zip(*pairs[::3], strict=True)
    scores = trl_reward(responses, responses, golds)
    scores += [verl_reward("", response, gold) for gold, response in pairs[1::3]]
    batch = [{"ground_truth": gold, "response": response} for gold, response in pairs[2::3]]
    assert all(scores) and all(score["overall"] for score in easyr1_reward(batch))


def _questions(given: Given) -> list[dict[str, Any]]:
    rows = map(json.loads, given.source.read_text().splitlines()[: given.count])
    return [{"question": r["question"], "images": [str(given.source.with_name(r["image"]))]} for r in rows]


def _answers(given: Given) -> list[tuple[str, str]]:
    """Each response is right, in another form than the gold answer, after a page of working."""
    pairs = []
    for number in range(given.count):
        a, b = given.rng.randrange(2, 5000), given.rng.randrange(2, 50)
        gold, stated = [
            (str(a), f"The answer is {a:,}."),
            (f"{a}/{b}", rf"\boxed{{\frac{{{2 * a}}}{{{2 * b}}}}}"),
            (f"{a} cm", rf"So it is $\boxed{{{a}}}$ cm."),
            (f"{b}\\sqrt{{2}}", rf"\boxed{{\sqrt{{{2 * b * b}}}}}"),
            (f"{a}x+{b}", rf"\boxed{{{b} + {a} x}}"),
        ][number % 5]
        working = " ".join(
            f"Step {step} takes the next value, {a + step}, from the table." for step in range(20)
        )
        pairs.append((gold, f"{working}\n\n{stated}"))
    return pairs


if __name__ == "__main__":
    name, source, out, url, count, seed = sys.argv[1:]
    served = {"base_url": url, "model": "scripted"}
    globals()[name](Given(Path(source), Path(out), served, int(count), Random(seed)))
