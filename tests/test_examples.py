"""The programs in examples/."""

import json
import runpy
import sys

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from tests.support.cluster import ROOT
from tests.support.graphs import QUESTION, ChatEveryone, Everyone
from tests.support.server import scripted_server

EXAMPLES = ROOT / "examples"
ANSWERING = Everyone(
    Solution=lambda call, usual: usual | {"answer": "Apr", "reasoning": "Its bar is the tallest."},
    Refutation=lambda call, usual: (
        usual | {"assertions": 'bars = {"Apr": 2, "Jan": 1}\nassert answer == max(bars, key=bars.get)'}
    ),
)


def printed_by(name, script, monkeypatch, capsys):
    with scripted_server(script) as server:
        monkeypatch.setattr(sys, "argv", [name, server.url])
        runpy.run_path(EXAMPLES / name, run_name="__main__")
    return capsys.readouterr().out.splitlines()


def test_each_has_a_test():
    assert {path.name for path in EXAMPLES.glob("*.py")} == {"alone.py", "subgraph.py", "tool.py"}


def test_alone(monkeypatch, capsys):
    lines = printed_by("alone.py", ANSWERING, monkeypatch, capsys)
    assert (lines[0], lines[1], lines[-1]) == ("Apr", "done: hypothesise", "done: gate")


def test_subgraph(monkeypatch, capsys):
    lines = printed_by("subgraph.py", Everyone(), monkeypatch, capsys)
    assert len(lines) == 4 and lines[0] == "What is 10 more than 4? (14)"


def test_tool(monkeypatch, capsys):
    assert json.loads(printed_by("tool.py", ANSWERING, monkeypatch, capsys)[0])["answer"] == "Apr"


class Calling(ChatEveryone):
    """Calls `verify_answer` twice at once, then repeats what it was told."""

    def bind_tools(self, tools):
        return self.bind(tools=[tool.name for tool in tools])

    def _generate(self, messages, *_, tools=(), **__):
        if not tools:
            return super()._generate(messages)
        if answers := [message.content for message in messages if isinstance(message, ToolMessage)]:
            message = AIMessage(" ".join(json.loads(answer)["answer"] for answer in answers))
        else:
            asked = [
                {"images": ["charts/rainfall_bars.png"], "question": q}
                for q in (QUESTION, "What is 5 more than 4?")
            ]
            message = AIMessage(
                "", tool_calls=[{"id": a["question"], "name": tools[0], "args": a} for a in asked]
            )
        return ChatResult(generations=[ChatGeneration(message=message)])


def test_the_agent_streams_its_own_messages_and_none_of_the_solvers():
    model = Calling(prompts=[])
    agent = runpy.run_path(EXAMPLES / "tool.py")["agent"](model)
    streamed = agent.stream({"messages": "Check these."}, stream_mode="messages", subgraphs=True)
    said = [message.content for _, (message, _) in streamed if isinstance(message, AIMessage)]
    assert said == ["", "7 9"] and len(model.prompts) == 6
