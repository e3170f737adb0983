"""The decider, heard only on conflict. It can send an answer back to be tested, but never pass one."""

from verimill.nodes.bench import Bench
from verimill.nodes.step import Update
from verimill.nodes.verify import prompts
from verimill.nodes.verify.consensus import agree
from verimill.nodes.verify.refute import REASONING_CHARS, objections, shown
from verimill.nodes.verify.solvers import read_answer
from verimill.nodes.verify.state import Work
from verimill.nodes.verify.tasks import answer_text, posed


async def decide(state: Work, bench: Bench) -> Update:
    task, trace, claim = state["task"], state["trace"], state["claim"]
    assert claim is not None
    prompt = prompts.DECIDE.format(
        question=posed(task),
        answer=shown(claim["answer"], answer_text(task, claim["answer"])),
        reasoning=claim["reasoning"][-REASONING_CHARS:],
        objections=objections(trace),
    )
    decider, pictures = await bench.hub.model("decider"), await bench.pictures(task["images"])
    result = await decider.structured(
        prompts.Decision, prompt, pictures, max_tokens=bench.settings.verify.max_tokens
    )
    action = result.value.action
    revised = read_answer(task, result.value.answer) if action == "revise" else None
    if action == "revise" and revised is None:
        action = "reject"
    elif agree(task, revised, claim["answer"]):
        action = "keep"
    decision = {"action": action, "answer": revised, "reasoning": result.value.reasoning, "call": result.call}
    if action == "reject":
        return {"trace": trace | {"decision": decision}, "next": "gate"}
    if action == "keep":
        kept = {key: value for key, value in trace.items() if key != "findings"}
        earlier = {"findings": trace["findings"]}
        return {"trace": kept | {"earlier": earlier, "decision": decision}, "next": "refute"}
    return {
        "claim": None,
        "trace": {"earlier": trace, "decision": decision},
        "revised": True,
        "next": "hypothesise",
    }
