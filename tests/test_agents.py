"""The graphs as LangChain tools."""

import asyncio
import json

import pytest

from tests.support.graphs import GRAPHS, QUESTION, ChatEveryone, Everyone, accepted, write_inputs
from tests.support.runs import paint, served
from tests.support.server import Respond, scripted_server
from verimill import Context, agents
from verimill.agents import as_tool
from verimill.errors import UsageError


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


def called(tool, arguments, awaited=False):
    call = {"type": "tool_call", "id": "1", "name": tool.name, "args": arguments}
    return asyncio.run(tool.ainvoke(call)) if awaited else tool.invoke(call)


@pytest.mark.parametrize("name", GRAPHS)
def test_the_model_gets_a_short_answer_and_the_host_the_whole(name, root):
    tool, arguments = as_tool(name, root, Context(model=ChatEveryone(prompts=[]))), write_inputs(root)[name]
    message = called(tool, arguments)
    assert called(tool, arguments, awaited=True).content == message.content
    assert json.loads(message.content)["accepted"] == accepted(message.artifact) > 0
    assert "evidence" in json.dumps(message.artifact)
    assert (
        len(message.content) < 1000 and "evidence" not in message.content and str(root) not in message.content
    )
    assert all(field["description"] for field in tool.args.values())


def test_long_text_and_many_rows_are_cut(root, monkeypatch):
    monkeypatch.setattr(agents, "SHOWN_ROWS", 2)
    inputs, rambling = (
        write_inputs(root),
        Everyone(Solution=lambda _, usual: usual | {"reasoning": "So. " * 900}),
    )
    with scripted_server(rambling) as server:
        verdict = json.loads(as_tool("verify", root, served(server)).invoke(inputs["verify"]))
        evolved = json.loads(as_tool("evolve", root, served(server)).invoke(inputs["evolve"]))
    assert (verdict["answer"], len(verdict["reasoning"])) == ("7", agents.SHOWN_CHARS + 1)
    assert (evolved["accepted"], len(evolved["rows"])) == (3, 2)


@pytest.mark.parametrize("awaited", [False, True])
def test_nothing_outside_the_folder_is_read_or_described(awaited, root, tmp_path):
    secret = paint(tmp_path / "secret.png")
    paint(sibling := tmp_path / "root-2/a.png")
    (root / "link.png").symlink_to(secret)
    (root / "up").symlink_to(tmp_path)
    (root / "loop").symlink_to("loop")
    model = ChatEveryone(prompts=[])
    names = [
        str(secret),
        str(sibling),
        "../secret.png",
        "../absent.png",
        "link.png",
        "up/secret.png",
        "loop/../link.png",
        "a\0",
        "x" * 9000,
    ]
    for name in names:
        for graph, arguments in (
            ("verify", {"images": [name], "question": QUESTION}),
            ("caption", {"video": name}),
        ):
            message = called(as_tool(graph, root, Context(model=model)), arguments, awaited)
            assert (message.status, message.artifact) == ("error", None)
            assert message.content.startswith(f"There is no file {name!r} in"[:500])
    assert model.prompts == []


def test_curate_takes_a_folder_or_a_source_that_the_host_names(root, tmp_path):
    write_inputs(root)
    with scripted_server(Everyone(), logprobs=True) as server, scripted_server(Everyone()) as other:
        (root / "urls.jsonl").write_text(json.dumps({"url": f"{other.url}/a.png"}))
        tool = as_tool("curate", root, served(server))
        for source in (f"searxng:{other.url}", "urls.jsonl", "..", str(tmp_path)):
            assert tool.invoke({"source": source, "target": 1}).startswith("There is no folder")
        assert "200" in tool.invoke({"source": "pages", "target": 10**6})
        assert "not permitted" in tool.invoke({"source": "pages", "topics": "../topics.json"})
        assert server.calls == []
        (root / "pages").rename(tmp_path / "pages")
        wider = as_tool("curate", root, served(server), sources=[str(tmp_path / "pages")])
        assert json.loads(wider.invoke({"source": str(tmp_path / "pages")}))["accepted"] == 1


def test_a_rejection_is_an_answer_and_an_outage_an_error(root):
    arguments = write_inputs(root)["verify"]
    with scripted_server(lambda call: "Hm.") as server:
        assert json.loads(as_tool("verify", root, served(server)).invoke(arguments))["reason"] == "bad_reply"
    with scripted_server(lambda call: Respond(status=503)) as server:
        assert called(as_tool("verify", root, served(server)), arguments).status == "error"


def test_a_wrong_graph_or_folder_is_refused_at_once(root):
    with pytest.raises(UsageError, match="Choose from: verify"):
        as_tool("solve", root)
    with pytest.raises(UsageError, match="is no folder"):
        as_tool("verify", root / "absent")


def test_the_model_is_told_when_a_folder_was_checked_only_in_part(root, monkeypatch):
    monkeypatch.setattr(agents, "MAX_IMAGES", 2)
    tool = as_tool("curate", root, Context(model=ChatEveryone(prompts=[])))
    notes = []
    for number in range(3):
        paint(root / f"{number}.png", number)
        notes.append(json.loads(tool.invoke({"source": "."})).get("note"))
    assert (notes[0], notes[2]) == (None, "Only the first 2 were checked.")
