"""Two real Ray nodes. The test runs this file again inside a network namespace that has only loopback."""

import asyncio
import importlib.util
import sys
import threading
from pathlib import Path

import pytest

import verimill
from tests.support import cluster
from tests.support.graphs import Everyone
from tests.support.runs import read_rows, served, sums, write_seeds
from tests.support.server import scripted_server
from tests.support.textimages import NOTICE, page
from tests.support.videos import COLOURS, shots, write_clip


@pytest.mark.skipif(
    not (importlib.util.find_spec("ray") and cluster.can_isolate()), reason="needs Ray and unshare"
)
def test_every_graph_gives_the_rows_of_one_process_although_a_node_dies(tmp_path):
    done = cluster.isolated(
        "-m", "tests.running.cluster.test_crew", tmp_path, capture_output=True, timeout=900
    )
    assert done.returncode == 0, done.stderr[-4000:]
    for graph in ("verify", "evolve", "caption", "curate"):
        for name in ("accepted", "rejected"):
            assert read_rows(tmp_path / f"{graph}-ray", name) == read_rows(tmp_path / graph, name)
        media = [
            sorted(path.name for path in (tmp_path / run / "media").iterdir())
            for run in (graph, f"{graph}-ray")
        ]
        assert read_rows(tmp_path / graph) and media[0] == media[1]


def write_sources(folder):
    for name in ("clips", "pages"):
        (folder / name).mkdir()
    for number, colour in enumerate(COLOURS):
        write_clip(folder / f"clips/{colour}.mp4", shots((colour, 20)))
        page((f"The {colour} room", *NOTICE[number % 3 + 1 :], f"{colour} keys hang by the door")).save(
            folder / f"pages/{colour}.png"
        )
    page().save(folder / "pages/notice.png")
    page().save(folder / "pages/notice-again.jpg", quality=60)
    seeds = write_seeds(folder, sums(12), images=6)
    return {"verify": seeds, "evolve": seeds, "caption": folder / "clips", "curate": folder / "pages"}


def on_both_nodes(wait):
    """No work is handed out until each node has its worker, or the doomed one might never get any."""

    async def patiently(roster):
        while not hasattr(roster, "complete") and len(roster.load) < 2:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        roster.complete = True
        await wait(roster)

    return patiently


def compare(folder):
    import ray

    from verimill.running.cluster import crew

    crew.CHUNK = 2000  # So that clips are sent in pieces.
    sources, everyone, killing = write_sources(folder), Everyone(), []
    with cluster.cluster(nodes=1) as nodes:
        ray.init(nodes.address, log_to_driver=False)

        def script(call):
            if killing and len(server.calls) > killing[0][0]:
                threading.Thread(target=nodes.remove_node, args=(killing.pop()[1], False)).start()
            return everyone(call)

        with scripted_server(script, logprobs=True, latency=0.05) as server:
            context = served(server, caption__dimensions=["short"], curate__target=8, concurrency=8)
            crew.Roster.wait_for_any = on_both_nodes(crew.Roster.wait_for_any)
            for graph, source in sources.items():
                verimill.run(graph, source, folder / graph, context)
                alone = len(server.calls)
                killing.append((1.5 * alone, cluster.add_node(nodes)))
                summary = verimill.run(graph, source, folder / f"{graph}-ray", context, ray=nodes.address)
                assert not (summary["failed"] or summary["pending"] or killing), summary
                assert len(server.calls) == 2 * alone, "a call was repeated"
                server.calls.clear()


if __name__ == "__main__":
    cluster.raise_loopback()
    compare(Path(sys.argv[1]))
