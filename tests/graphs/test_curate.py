"""The rounds of `curate`. The Verifier and the Generator are scripted."""

import asyncio
import json
from collections import Counter

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

import verimill
from tests.support.rounds import Script, write_corpus, write_topics
from tests.support.runs import form_of, read_rows, served
from tests.support.server import scripted_server
from verimill.errors import UsageError
from verimill.graphs.curate import builder, graph
from verimill.memory.experience import Library
from verimill.memory.store import Store
from verimill.nodes.curate import collection, verifier
from verimill.sources import LocalCorpus

QUIET = {"feedback": "Fine.", "add": [], "retire": [], "advice": []}


@pytest.fixture
def script(monkeypatch):
    return Script(monkeypatch)


@pytest.fixture
def curate(tmp_path, script):
    """Runs it on a corpus of these titles. `critic` is a capable model's script; without it the model is small."""

    def run(titles, out="run", critic=None, limit=None, **settings):
        corpus = write_corpus(tmp_path / "corpus", titles) if titles else tmp_path / "corpus"
        with scripted_server(
            lambda call: critic(call) if form_of(call) == "Critique" else {"queries": []}
        ) as server:
            context = served(
                server, curate__topics=write_topics(tmp_path), model__small=not critic, **settings
            )
            summary = verimill.run("curate", corpus, tmp_path / out, context, limit=limit)
        with Store(tmp_path / out) as store:
            return summary, read_rows(tmp_path / out), store.get("rounds")

    return run


def test_a_folder_alone_is_checked_whole_and_nothing_is_generated(curate, script, tmp_path):
    write_corpus(tmp_path / "corpus", ["menus cafe"] * 5 + ["signs shop blurry"] * 2 + ["signs shop"])
    (tmp_path / "corpus/000.png").write_bytes(b"not an image")
    summary, rows, _ = curate(None, curate__round_size=3)
    assert (summary["inputs"], summary["reasons"]) == (8, {"blurry": 2, "image_corrupt": 1})
    assert [row["id"] for row in rows] == ["001.png", "002.png", "003.png", "004.png", "007.png"]
    assert {(row["origin"], row["licence"]) for row in rows} == {("retrieved", "CC0-1.0")}
    assert (summary["coverage"]["coverage"], summary["pending"], script.orders) == (0.5, 0, [])


def test_a_second_pass_repeats_no_work_but_redoes_a_changed_file(curate, script, tmp_path):
    _, first, _ = curate(["menus cafe"] * 4)
    script.judged.clear()
    assert curate(None)[1] == first and not script.judged
    write_corpus(tmp_path / "other", ["x"] * 9)
    (tmp_path / "other/008.png").replace(tmp_path / "corpus/002.png")
    _, again, _ = curate(None)
    assert len(script.judged) == 1 and [a == b for a, b in zip(first, again, strict=True)] == [
        True,
        True,
        False,
        True,
    ]


def test_a_better_copy_displaces_an_accepted_row_also_in_a_partial_replay(curate, tmp_path):
    titles = ["menus cafe", "menus bar", "menus cafe copy-of-000.png"]
    summary, rows, _ = curate(titles, curate__batch=1)
    assert [row["id"] for row in rows] == ["001.png", "002.png"]
    assert read_rows(tmp_path / "run", "rejected")[0]["duplicate_of"] == "002.png"
    assert sum(cell["rows"] for cell in summary["coverage"]["cells"]) == 2
    assert curate(None, curate__batch=1, limit=1)[1] == rows
    assert [row["id"] for row in curate([*titles[:2], "menus bar blurry"], curate__batch=1)[1]] == [
        "000.png",
        "001.png",
    ]


def test_an_outage_fails_its_images_and_the_next_pass_equals_an_unbroken_run(curate, script):
    titles = [f"menus cafe {'usual' if n % 5 else 'outage'}" for n in range(40)]
    script.down = True
    assert curate(titles, curate__target=20)[0]["failed"] > 0
    script.down = False
    summary, rows, _ = curate(None, curate__target=20)
    assert summary["failed"] == 0 and rows == curate(None, "unbroken", curate__target=20)[1]


def test_a_lasting_outage_stops_the_run_early(curate, script):
    script.down = True
    summary, rows, _ = curate(["menus cafe outage"] * 200)
    assert (summary["failed"], summary["pending"], rows) == (32, 168, [])
    assert "in a row failed" in summary["stopped"]


def test_the_target_is_met_exactly_with_room_kept_for_thin_cells(curate):
    summary, rows, _ = curate(["menus cafe"] * 60 + ["menus bar"] * 60, curate__target=48)
    cells = Counter((row["subtopic"], row["origin"]) for row in rows)
    assert len(rows) == 48 and summary["coverage"]["ended"] == "target"
    assert cells["shop", "generated"] >= 3 and cells["street", "generated"] >= 3
    assert not cells["cafe", "generated"] and summary["coverage"]["coverage"] == 1


@pytest.mark.parametrize(("share", "generated"), [(0, 0), (0.3, 3), (0.5, 7), (1, 33)])
def test_the_share_of_generated_rows_is_capped_when_the_source_runs_dry(curate, share, generated):
    summary, rows, _ = curate(["menus cafe"] * 7, curate__target=40, curate__max_generated=share)
    assert Counter(row["origin"] for row in rows) == +Counter(retrieved=7, generated=generated)
    assert summary["coverage"]["ended"] == ("target" if share == 1 else "source") and not summary["pending"]


def test_faults_feed_the_next_orders_and_a_hopeless_cell_gives_its_room_back(curate, script):
    script.unreadable = {"street"}
    summary, rows, _ = curate(["menus cafe"] * 40, curate__target=16, curate__patience=9)
    faults = [order["faults"] for order in script.orders if order["subtopic"] == "street"]
    assert faults[0] == {} and faults[-1]["wrong_text"] >= 3
    assert len(rows) == 16 and summary["coverage"]["coverage"] == 0.75


@pytest.mark.parametrize(("setting", "ended"), [({"curate__max_candidates": 10}, "budget"), ({}, "stall")])
def test_rounds_end_at_the_budget_or_a_stall(curate, setting, ended):
    summary, _, _ = curate(["menus cafe blurry"] * 99, curate__target=50, curate__round_size=4, **setting)
    assert (summary["coverage"]["ended"], summary["inputs"]) == (ended, 10 if setting else 16)


def test_the_budget_moves_to_queries_that_yield(curate):
    titles = ["menus cafe"] * 150 + [
        f"{cell} blurry" for cell in ("menus bar", "signs shop", "signs street")
    ] * 50
    same = {
        "curate__target": 500,
        "curate__max_candidates": 120,
        "curate__round_size": 20,
        "curate__max_generated": 0,
    }
    learning, fixed = curate(titles, **same), curate(None, "fixed", curate__critic=False, **same)
    assert learning[0]["inputs"] == fixed[0]["inputs"] == 120
    assert len(learning[1]) > 1.5 * len(fixed[1])
    first = learning[2][0]
    assert sum(query["candidates"] for query in first["queries"]) == first["signal"]["candidates"] == 20
    assert first["signal"]["image"] == 0.5 and "blurry" in first["signal"]["reasons"]
    assert any("blurry" in done["update"]["avoided"] and "blurry" in done["feedback"] for done in learning[2])


def test_the_critics_query_is_used_and_an_update_that_did_worse_is_rolled_back(curate):
    def critic(call):
        added = [
            {"topic": "menus", "subtopic": "bar", "query": "tavern"},
            {"topic": "x", "subtopic": "y", "query": "z"},
        ]
        return QUIET | {"add": added, "retire": ["cafe"]}

    titles = ["menus cafe"] * 90 + ["tavern blurry"] * 60
    _, _, rounds = curate(
        titles, critic=critic, curate__target=80, curate__round_size=20, curate__max_generated=0
    )
    assert rounds[0]["update"] | {"avoided": []} == {
        "added": ["tavern"],
        "retired": [],
        "avoided": [],
        "advice": [],
    }
    used = [any(query["query"] == "tavern" for query in done["queries"]) for done in rounds]
    assert used[1] and rounds[1]["rolled_back"] and not any(used[2:])


def test_an_unreadable_critic_leaves_the_measured_feedback(curate):
    summary, _, rounds = curate(
        ["menus cafe", "menus bar blurry"] * 9, critic=lambda call: "Hm.", curate__target=9
    )
    assert not summary["failed"] and "blurry" in rounds[0]["feedback"]


def test_a_later_run_starts_from_the_librarys_queries(curate, tmp_path):
    def critic(call):
        return QUIET | {"add": [{"topic": "menus", "subtopic": "cafe", "query": "bistro"}]}

    titles, library = ["menus cafe"] * 8 + ["menus cafe bistro"] * 60, tmp_path / "library.db"
    settings = {
        "curate__target": 50,
        "curate__round_size": 10,
        "curate__max_generated": 0,
        "library": library,
    }
    curate(titles, critic=critic, **settings)
    _, rows, rounds = curate(None, "later", **settings)
    assert "bistro" in [query["query"] for query in rounds[0]["queries"]]
    assert curate(None, "later", **settings)[1] == rows


def test_a_search_engine_needs_a_target(tmp_path):
    with pytest.raises(UsageError, match="--target"):
        verimill.run("curate", "searxng:http://127.0.0.1:9", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_searxng_is_not_searched_for_images_that_would_all_be_rejected(tmp_path):
    with scripted_server(lambda call: "") as server:
        source, context = f"searxng:{server.url}", served(server, curate__target=1)
        with pytest.raises(UsageError, match="allow_unlicensed"):
            graph.invoke({"source": source}, context=context)
        with pytest.raises(UsageError, match="allow_unlicensed"):
            verimill.run("curate", source, tmp_path / "run", context)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("target", "fetched"), [(None, [4, 6, 7, 7]), (3, [3, 3])])
def test_the_next_batch_is_fetched_ahead_as_far_as_it_has_room(curate, monkeypatch, target, fetched):
    counts, asked, fetch, check = [], [], LocalCorpus.fetch, verifier.Verifier.check

    async def counting(self, candidates):
        await asyncio.sleep(0)
        counts.append(len(asked))
        return await check(self, candidates)

    monkeypatch.setattr(LocalCorpus, "fetch", lambda self, hit: asked.append(hit) or fetch(self, hit))
    monkeypatch.setattr(verifier.Verifier, "check", counting)
    curate(["menus cafe"] * 7, curate__batch=2, curate__target=target, curate__max_generated=0)
    assert counts == fetched


def test_the_graph_works_alone_and_resumes_in_another_process_under_a_hosts_checkpointer(script, tmp_path):
    corpus = write_corpus(tmp_path / "corpus", ["menus cafe", "menus bar", "signs shop blurry"] * 12)
    request = {"source": str(corpus), "target": 16, "topics": str(write_topics(tmp_path))}
    with scripted_server(lambda call: "") as server:
        context, store = served(server, model__small=True, curate__round_size=8), InMemoryStore()
        alone = graph.invoke(request, context=context)
        hosted = builder.compile(checkpointer=InMemorySaver(), store=store, interrupt_after=["review"])
        thread = {"configurable": {"thread_id": "one"}}
        output = hosted.invoke(request, thread, context=context)
        while hosted.get_state(thread).next:
            collection._open.clear()
            output = hosted.invoke(None, thread, context=context)
    assert len(alone["accepted"]) == 16 and output == alone == json.loads(json.dumps(alone))
    assert Library.load(store, "curate").best("queries / local / menus / cafe", 1) == ["cafe"]


def test_a_word_in_every_title_does_not_shut_the_source_off(curate):
    titles = [f"menus cafe {'blurry' if n % 6 else 'usable'}" for n in range(150)]
    _, rows, rounds = curate(titles, curate__target=20, curate__max_generated=0)
    assert len(rows) == 20 and not any("menus" in done["update"]["avoided"] for done in rounds)


def test_neither_a_hopeless_cell_nor_a_bad_start_of_the_listing_is_a_stall(curate, script):
    script.unreadable = {"street"}
    assert len(curate(["menus cafe", "menus bar", "signs shop"] * 25, curate__target=12)[1]) == 12
    unsearchable = ["x y blurry"] * 70 + ["x y"] * 30
    assert len(curate(unsearchable, "listed", curate__target=20, curate__max_generated=0)[1]) == 20


def test_a_partial_pass_never_mixes_two_selections(curate):
    def counted(summary):
        return sum(cell["rows"] for cell in summary["coverage"]["cells"])

    curate(["menus cafe", "menus bar"] * 40, curate__target=30)
    summary, rows, _ = curate(None, curate__target=30, limit=5)
    assert len(rows) == counted(summary) == 30
    summary, rows, _ = curate(None, curate__target=70, limit=34)
    assert len(rows) == counted(summary) == 34


def test_generated_rows_stay_marked_when_a_run_is_curated_again(curate, tmp_path):
    _, rows, _ = curate(["menus cafe"] * 7, curate__target=10)
    listed = tmp_path / "run/listed.jsonl"
    listed.write_text("".join(json.dumps(row | {"title": "menus cafe"}) + "\n" for row in rows))
    verimill.run(
        "curate", listed, tmp_path / "again", {"settings": {"curate.topics": write_topics(tmp_path)}}
    )
    assert Counter(row["origin"] for row in read_rows(tmp_path / "again")) == {"retrieved": 7, "generated": 3}
