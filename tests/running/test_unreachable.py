"""A list of links to two hosts of the test's own."""

import json

import pytest
from aiohttp import web

import verimill
from tests.support.rounds import Script, write_topics
from tests.support.sources import png, site
from verimill.memory.store import Store


@pytest.fixture
async def hosts(tmp_path, monkeypatch):
    """The status that each host gives, and a function that makes one pass."""
    Script(monkeypatch)
    statuses = {"good": 200, "bad": 503}

    async def serve(request):
        return web.Response(body=png(len(request.path)), status=statuses[request.path.split("/")[1]])

    async with site(serve) as good, site(serve) as bad:
        links = [f"{good.url}/good/a.png", f"{bad.url}/bad/a.png", f"{bad.url}/bad/other.png"]
        rows = (json.dumps({"url": link, "licence": "CC0", "title": "menus cafe"}) for link in links)
        (tmp_path / "links.jsonl").write_text("\n".join(rows))
        settings = {
            "curate.topics": write_topics(tmp_path),
            "sources.private_hosts": [good.host, bad.host],
            "sources.retries": 0,
        }

        async def one_pass():
            summary = await verimill.arun(
                "curate", tmp_path / "links.jsonl", tmp_path / "run", {"settings": settings}
            )
            return summary["accepted"], summary["failed"], summary["reasons"]

        yield statuses, one_pass


async def test_a_host_that_stays_down_is_given_up_until_it_returns(hosts):
    statuses, one_pass = hosts
    assert [await one_pass() for _ in range(4)] == [(1, 2, {})] * 2 + [(1, 0, {"unreachable": 2})] * 2
    statuses["bad"] = 200
    assert await one_pass() == (3, 0, {})


async def test_links_that_an_earlier_release_downloaded_show_that_the_network_works(hosts, tmp_path):
    _, one_pass = hosts
    await one_pass()
    with Store(tmp_path / "run") as store:
        store.db.execute("delete from meta where key = 'witnesses' or key like 'down:%'")
    assert [await one_pass() for _ in range(3)][-1] == (1, 0, {"unreachable": 2})


@pytest.mark.parametrize("later", [{"good": 503}, {"bad": 429}], ids=["all are down", "it is busy"])
async def test_an_outage_is_no_rejection_however_long_it_lasts(hosts, later):
    statuses, one_pass = hosts
    await one_pass()
    statuses |= later
    assert [await one_pass() for _ in range(3)] == [(1, 2, {})] * 3
