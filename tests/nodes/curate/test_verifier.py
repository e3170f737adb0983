import io
import itertools
import json

import pytest
from PIL import Image, ImageFilter, ImageOps

from tests.support.server import Respond, scripted_server
from tests.support.textimages import NOTICE, Checker, page, picks, scenery, stamped
from verimill.nodes.curate.reasons import REASONS

SIGN = picks({"signs": 1, "notice": 1})


@pytest.fixture(scope="module")
def server():
    with scripted_server(SIGN, logprobs=True) as running:
        yield running


@pytest.fixture
def check(tmp_path, server):
    return Checker(tmp_path, server)


def saved(image, kind="PNG", **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def reasons(rows):
    return {name: row.get("reason") for name, row in rows.items()}


def test_an_accepted_row_has_its_text_topic_and_evidence(check):
    row = check({"a.png": page(ink="red")}, origin="retrieved", licence="CC0")["a.png"]
    assert row["text"] == "\n".join(NOTICE)
    assert (row["topic"], row["subtopic"], row["language"], row["flags"]) == ("signs", "notice", "en", [])
    assert row["caption"].startswith("A warning or notice sign. At the top")
    assert row["licence"] == "CC0"
    assert set(row["scores"]) == {"image", "ocr", "semantic"} and all(
        0.8 < s <= 1 for s in row["scores"].values()
    )
    assert sorted(line["text"] for line in row["evidence"]["lines"]) == sorted(NOTICE)
    assert json.loads(json.dumps(row)) == row


FAULTS = [
    ("too_small", ["glance"], lambda: page().resize((150, 100))),
    ("bad_aspect", ["glance"], lambda: page(size=(2600, 260))),
    ("blurry", ["glance"], lambda: page().filter(ImageFilter.GaussianBlur(3))),
    ("low_contrast", ["glance"], lambda: page(ink=(232, 232, 232))),
    ("no_text", ["glance"], lambda: page(())),
    ("image_corrupt", ["glance"], lambda: saved(page())[:2000]),
    ("no_text", ["glance", "read"], scenery),
    ("bad_layout", ["glance", "read"], lambda: page().rotate(90, expand=True)),
    ("bad_layout", ["glance", "read"], lambda: page(NOTICE[1:3] * 2).crop((118, 0, 350, 320))),
    ("watermark", ["glance", "read"], lambda: stamped(page(), "shutterstock", [(360, 300)], 26)),
]


@pytest.mark.parametrize(("reason", "stages", "draw"), FAULTS)
def test_a_fault_stops_at_the_cheapest_check_that_shows_it(check, reason, stages, draw):
    row = check({"a.png": draw()})["a.png"]
    assert (row["reason"], check.stages("a.png")) == (reason, stages)
    assert row["detail"] and (reason in REASONS or reason == "image_corrupt")


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ({"checks__languages": "ZH, fr-CA"}, "unwanted_language"),
        ({"checks__languages": ["en"]}, None),
        ({"checks__min_text_height": 60}, "small_text"),
        ({"checks__min_coverage": 0.6}, "bad_layout"),
    ],
)
def test_settings_move_the_limits(tmp_path, server, setting, reason):
    assert reasons(Checker(tmp_path, server, **setting)({"a.png": page()})) == {"a.png": reason}


def test_contacts_are_flagged_and_a_card_number_is_rejected_and_not_repeated(check):
    contact = page(("Front desk", "desk@example.org", "Tel 020 7946 0958"))
    rows = check({"contact.png": contact, "card.png": page(("Payment", "4111 1111 1111 1111"))})
    assert reasons(rows) == {"contact.png": None, "card.png": "card_number"}
    assert rows["contact.png"]["flags"] == ["email", "phone"]
    assert "example" not in rows["contact.png"]["caption"] and "7946" not in rows["contact.png"]["caption"]
    assert "4111" not in json.dumps(
        rows["card.png"] | {"image": "", "evidence": rows["card.png"]["evidence"]["lines"]}
    )


def test_a_generated_image_must_show_what_was_asked(check):
    row = check({"a.png": page()}, asked="Harbour Library closes at noon")["a.png"]
    assert row["reason"] == "wrong_text" and "closes" in row["detail"]
    assert check({"b.png": page()}, asked=" ".join(NOTICE).upper())["b.png"]["evidence"]["read_back"] == 1


def copies():
    return {
        "original.png": page(),
        "small.png": page().resize((360, 240), Image.Resampling.LANCZOS),
        "enlarged.png": page().resize((720, 480), Image.Resampling.BICUBIC),
        "squashed.jpg": saved(page(), "JPEG", quality=30),
        "cropped.png": page().crop((30, 20, 420, 250)),
    }


@pytest.mark.parametrize("step", [1, -1])
def test_the_best_copy_stays_wherever_it_is_in_the_batch(check, step):
    rows = check(dict(list(copies().items())[::step]))
    assert {name: row.get("duplicate_of") for name, row in rows.items()} == dict.fromkeys(
        rows, "original.png"
    ) | {"original.png": None}
    assert [stage for stage, _ in check.work].count("describe") == 1


@pytest.mark.parametrize(
    "edit",
    [
        lambda image: saved(ImageOps.expand(image, 40, "navy")),
        lambda image: saved(image, "JPEG", quality=95),
        lambda image: saved(image, "WEBP", quality=95),
    ],
    ids=["framed", "saved again", "webp"],
)
def test_a_jpeg_stays_although_a_copy_of_the_same_detail_came_first(check, edit):
    original = saved(page(), "JPEG", quality=80)
    rows = check({"copy": edit(Image.open(io.BytesIO(original))), "original": original})
    assert reasons(rows) == {"copy": "duplicate", "original": None}


def test_a_worse_copy_is_not_even_read(check):
    rows = check({name: copies()[name] for name in ("small.png", "original.png")})
    assert (rows["small.png"]["reason"], check.stages("small.png")) == ("duplicate", ["glance"])


def test_a_better_copy_displaces_an_earlier_one_even_after_a_restore(tmp_path, server):
    images = copies()
    first = Checker(tmp_path, server)({"small.png": images["small.png"]})
    check = Checker(tmp_path, server)
    check.verifier.restore(json.loads(json.dumps(list(first.values()))))
    assert check({"original.png": images["original.png"]})["original.png"]["displaces"] == ["small.png"]
    assert check({"again.png": images["small.png"]})["again.png"]["duplicate_of"] == "original.png"


def test_one_template_with_other_text_is_kept(check):
    numbers = ("2046", "2048", "2846")
    rows = check(
        {f"{n}.png": page((*NOTICE[:3], f"Ask for locker {n}")) for n in numbers}
        | {"less.png": page(NOTICE[:3])}
    )
    assert not any(reasons(rows).values())


def test_the_same_words_in_another_picture_are_kept(check):
    images = {f"{seed}.png": scenery(seed) for seed in (1, 2)}
    for image in images.values():
        image.paste(page(NOTICE[:2], (420, 150)), (30, 20))
    assert not any(reasons(check(images)).values())


def test_a_rejected_image_never_blocks_its_copy(tmp_path):
    turns = itertools.count()
    with scripted_server(
        lambda call: (SIGN if next(turns) else picks({"none": 1}))(call), logprobs=True
    ) as server:
        rows = Checker(tmp_path, server)({"best.png": page(), "worse.png": copies()["small.png"]})
    assert reasons(rows) == {"best.png": "off_topic", "worse.png": None}


def test_an_outage_is_an_error_and_blocks_nothing(tmp_path):
    down = [True]
    with scripted_server(lambda call: Respond("Busy", 503) if down else SIGN(call), logprobs=True) as server:
        check = Checker(tmp_path, server)
        row = check({"a.png": page()})["a.png"]
        assert row["error"] and "reason" not in row
        down.clear()
        assert check({"b.png": page()})["b.png"]["topic"] == "signs"


def test_an_empty_batch(check):
    assert check({}) == {}
