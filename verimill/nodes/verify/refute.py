"""The search for counter-evidence."""

from verimill.models.model import Model
from verimill.nodes.bench import Bench
from verimill.nodes.context import channel_name
from verimill.nodes.records import Record
from verimill.nodes.step import Update, together
from verimill.nodes.verify import prompts, visual
from verimill.nodes.verify.assertions import as_variable, check_claim, check_program
from verimill.nodes.verify.claim import Claim, Finding
from verimill.nodes.verify.consensus import beyond_chance, probability_of
from verimill.nodes.verify.observations import measured_values
from verimill.nodes.verify.solvers import OTHER_VIEW, solve
from verimill.nodes.verify.state import Task, Work
from verimill.nodes.verify.tasks import answer_text, posed

Findings = dict[str, Finding | None]

REASONING_CHARS = 3000
OBSERVATION_CHARS = 1500


async def refute(state: Work, bench: Bench) -> Update:
    task, trace, stated = state["task"], state["trace"], state["claim"]
    assert stated is not None
    pictures = await bench.pictures(task["images"])
    claim = Claim(
        task["stem"],
        task["options"],
        answer_text=answer_text(task, stated["answer"]),
        pictures=pictures,
        **stated,
    )
    if program := task["program"]:
        found: Findings = {"figure": visual.measured_facts(program, trace["facts"])}
        found["assertions"] = await check_program(program)
        found["refuter"] = Finding("supports", "a program computes the answer from confirmed facts")
    else:
        found = await _against_solvers(bench, task, claim, trace)
    findings = [finding.record(name) for name, finding in found.items() if finding]
    own = zip(bench.channels, await visual.users_findings(bench, claim), strict=True)
    findings += [finding.record(f"user:{channel_name(channel)}") for channel, finding in own if finding]
    conflict = any(finding["verdict"] == "refutes" for finding in findings)
    # One appeal a row, and only to a model that can weigh an objection.
    appeal = (
        conflict and not program and "decision" not in trace and not (await bench.hub.model("decider")).small
    )
    return {"trace": trace | {"findings": findings}, "next": "decide" if appeal else "gate"}


async def _against_solvers(bench: Bench, task: Task, claim: Claim, trace: Record) -> Findings:
    solver, refuter = await bench.hub.model("solver"), await bench.hub.model("refuter")
    sights = [await bench.eyes.look(picture) for picture in claim.pictures]
    found: Findings = {
        "figure": measured_values(claim, sights[0]) if len(sights) == 1 else None,
        "measurement": await visual.measured_answer(bench, task, claim),
    }
    if solver.small:
        found["image_removed"] = await visual.image_removed(bench, solver, task, claim, trace["probability"])
    if refuter.small:
        return found | {"refuter": await _ask_again(bench, refuter, task, claim)}
    reading = visual.printed_values(bench, refuter, claim, sights)
    examining = _examine(bench, refuter, task, claim, visual.report(sights), trace)
    found["ocr"], examined = await together([reading, examining])
    return found | examined


async def _ask_again(bench: Bench, refuter: Model, task: Task, claim: Claim) -> Finding:
    """A small model cannot argue. Its challenge is to find the answer again, in another view and order."""
    again = await solve(bench, refuter, task, OTHER_VIEW, draw=2)
    probability = probability_of(task, again, claim.answer)
    holds = beyond_chance(task, claim.answer, probability) >= bench.settings.verify.min_confidence
    detail = f"in another view the answer has probability {probability:.2f}"
    return Finding("supports" if holds else "refutes", detail, again["call"])


async def _examine(
    bench: Bench, refuter: Model, task: Task, claim: Claim, instruments: str, trace: Record
) -> Findings:
    value, hint = as_variable(claim)
    again = ""
    if trace.get("decision", {}).get("action") == "keep":
        again = prompts.AFTER_KEEP.format(
            objections=objections(trace["earlier"]), ruling=trace["decision"]["reasoning"]
        )
    for _ in range(2):
        prompt = prompts.REFUTE.format(
            question=posed(task),
            answer=shown(claim.answer, claim.answer_text),
            observations="; ".join(f"{o['what']}: {o['value']}" for o in claim.observations)[
                :OBSERVATION_CHARS
            ],
            reasoning=claim.reasoning[-REASONING_CHARS:],
            instruments=instruments,
            again=again,
            value=repr(value),
            hint=hint,
        )
        result = await refuter.structured(
            prompts.Refutation,
            prompt,
            claim.pictures,
            max_tokens=bench.settings.verify.max_tokens,
            draw=int("decision" in trace),
        )
        reply = result.value
        tested = await check_claim(claim, reply.assertions)
        if tested.verdict != "void" or reply.verdict != "stands" or not reply.observations_hold:
            break
        again += prompts.AFTER_VOID.format(problem=tested.detail)
    seen = None
    if claim.observations:
        detail = f"the refuter {'sees' if reply.observations_hold else 'does not see'} what the solver saw"
        seen = Finding("supports" if reply.observations_hold else "refutes", detail, result.call)
    return {
        "second_look": seen,
        "assertions": Finding(tested.verdict, tested.detail, result.call),
        "refuter": Finding(
            "supports" if reply.verdict == "stands" else "refutes",
            f"{reply.verdict}: {reply.check}",
            result.call,
        ),
    }


def shown(answer: str, text: str) -> str:
    return answer if answer == text else f"{answer} ({text})"


def objections(trace: Record) -> str:
    against = (finding for finding in trace["findings"] if finding["verdict"] == "refutes")
    return "\n".join(f"- {finding['channel']}: {finding['detail'][:REASONING_CHARS]}" for finding in against)
