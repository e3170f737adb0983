"""`evolve`: route → rewrite and compose → question gate → `verify`, in rounds."""

from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from verimill.graphs.verify import add_agent
from verimill.nodes.context import Context
from verimill.nodes.evolve.collect import collect
from verimill.nodes.evolve.compose import compose
from verimill.nodes.evolve.question_gate import question_gate
from verimill.nodes.evolve.rewrite import rewrite
from verimill.nodes.evolve.route import route
from verimill.nodes.evolve.state import Evolved, State, Verdicts, Verifying
from verimill.nodes.step import Edge, Step
from verimill.nodes.verify.materialise import hand_back
from verimill.nodes.verify.state import Seed


def next_round(state: State) -> list[str]:
    return ["rewrite", "compose"] if state["parents"] else [END]


def each_candidate(state: State) -> list[Send] | str:
    return [Send("verify", {"task": candidate["task"]}) for candidate in state["candidates"]] or "collect"


verify = StateGraph(Verifying, context_schema=Context, output_schema=Verdicts)
verify.add_edge(START, "hypothesise")
add_agent(verify, Step(hand_back))

builder = StateGraph(State, context_schema=Context, input_schema=Seed, output_schema=Evolved)
for step in (route, rewrite, compose, question_gate, collect):
    builder.add_node(step.__name__, Step(step))
builder.add_node("verify", verify.compile(name="verify"))
builder.add_edge(START, "route")
builder.add_conditional_edges("route", Edge(next_round), ["rewrite", "compose", END])
builder.add_edge(["rewrite", "compose"], "question_gate")
builder.add_conditional_edges("question_gate", Edge(each_candidate), ["verify", "collect"])
builder.add_edge("verify", "collect")
builder.add_conditional_edges("collect", Edge(next_round), ["rewrite", "compose", END])

graph = builder.compile(name="evolve")
