"""`verify`: hypothesise → refute → decide → gate."""

from typing import Any

from langgraph.graph import END, START, StateGraph

from verimill.nodes.context import Context
from verimill.nodes.step import Fork, Step
from verimill.nodes.verify.decide import decide
from verimill.nodes.verify.hypothesise import break_tie, hypothesise
from verimill.nodes.verify.materialise import conclude
from verimill.nodes.verify.prepare import begin
from verimill.nodes.verify.refute import refute
from verimill.nodes.verify.state import Question, State, Verdict, Work


def add_agent(builder: StateGraph[Any, Context, Any, Any], gate: Step, *, prepared: bool = True) -> None:
    """The paper's agent. `evolve` builds it too, for tasks that it has `prepared` itself."""

    def fork(name: str, step: Any, *onward: str, reads: Any = Work) -> None:
        builder.add_node(name, Fork(step, if_rejected="gate"), input_schema=reads, destinations=onward)

    if prepared:
        fork("hypothesise", hypothesise, "break_tie", "refute", "gate")
    else:
        fork("hypothesise", begin, "break_tie", "refute", "gate", END, reads=State)
    fork("break_tie", break_tie, "refute", "gate")
    fork("refute", refute, "decide", "gate")
    # A revised answer is solved and refuted again; a kept one is refuted again.
    fork("decide", decide, "hypothesise", "refute", "gate")
    builder.add_node("gate", gate, input_schema=Work)
    builder.set_finish_point("gate")


builder = StateGraph(State, context_schema=Context, input_schema=Question, output_schema=Verdict)
builder.add_edge(START, "hypothesise")
add_agent(builder, Step(conclude), prepared=False)

graph = builder.compile(name="verify")
