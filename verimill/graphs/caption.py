"""`caption`: generate → score → refine, or reflect and backtrack; a loop for each dimension."""

from langgraph.graph import START, StateGraph
from langgraph.types import Send

from verimill.nodes.caption.footage import sample
from verimill.nodes.caption.generate import generate, score, trim
from verimill.nodes.caption.pair import collect, pair
from verimill.nodes.caption.refine import refine, reflect
from verimill.nodes.caption.state import Captions, Loop, Rows, State, Video
from verimill.nodes.context import Context
from verimill.nodes.step import Edge, Fork, Step


def each_dimension(state: State) -> list[Send] | str:
    return [Send("describe", {"task": task}) for task in state["tasks"]] or "collect"


loop = StateGraph(Loop, context_schema=Context, output_schema=Rows)
for step, onward in (
    (generate, ["score"]),
    (score, ["trim"]),
    (trim, ["refine", "reflect"]),
    (refine, ["generate"]),
    (reflect, ["generate"]),
):
    # A reply that cannot be used ends its own loop, with the captions that it has.
    loop.add_node(step.__name__, Fork(step, if_rejected="pair"), destinations=(*onward, "pair"))
loop.add_node("pair", Step(pair))
loop.add_edge(START, "generate")
loop.set_finish_point("pair")

builder = StateGraph(State, context_schema=Context, input_schema=Video, output_schema=Captions)
builder.add_node("sample", Step(sample))
builder.add_node("describe", loop.compile(name="describe"))
builder.add_node("collect", Step(collect))
builder.add_edge(START, "sample")
builder.add_conditional_edges("sample", Edge(each_dimension), ["describe", "collect"])
builder.add_edge("describe", "collect")
builder.set_finish_point("collect")

graph = builder.compile(name="caption")
