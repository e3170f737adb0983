import json

import pytest
from PIL import Image, ImageDraw

from tests.support.diffusion import save_tiny_pipeline
from tests.support.exports import stored_run
from tests.support.runs import read_rows
from tests.support.server import scripted_server
from verimill.errors import UsageError
from verimill.evaluating import evaluate
from verimill.evaluating.ocr import graph
from verimill.evaluating.ocr.reading import read
from verimill.exporting import export
from verimill.settings import load_settings


def sign(path, text=""):
    image = Image.new("RGB", (320, 96), "white")
    ImageDraw.Draw(image).text((16, 28), text, "black", font_size=34)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


def table(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def values(result, side="model"):
    return {name: metric[side]["value"] for name, metric in result["metrics"].items()}


def found(source, **settings):
    """Each row's text and the names of its files."""
    items = read(source, load_settings(None, {k.replace("__", "."): v for k, v in settings.items()}))
    return [
        (item.fields["text"], [name.rsplit("/", 1)[1] for name, _ in item.fields["saved"]["model"]["files"]])
        for item in items
    ]


def test_a_folder_is_read_and_a_missing_or_broken_image_scores_nothing(tmp_path):
    sign(tmp_path / "in/a.png", "Fresh Bread")
    (tmp_path / "in/c.png").write_text("no image")
    texts = {"a.png": "Fresh\nBread", "b.png": "Open", "c.png": "Closed"}
    table(tmp_path / "in/metadata.jsonl", [{"file_name": name, "text": text} for name, text in texts.items()])
    result = evaluate("ocr", tmp_path / "in", tmp_path / "out")
    expected = {"precision": 1, "recall": 0.5, "f1": 2 / 3, "cer": 2 / 3, "longtext_recall": 0.5}
    assert values(result) == pytest.approx(expected, abs=1e-6)
    assert result["faults"] == {"model": {"corrupt": 1, "missing": 1}}
    sign(tmp_path / "in/b.png", "Open")
    assert values(evaluate("ocr", tmp_path / "in", tmp_path / "out"))["recall"] == 0.75


def test_two_folders_of_long_text_bench_samples_are_compared(tmp_path):
    rows = [
        {"prompt_id": 0, "category": "sign", "prompt": "A sign", "text": ["Night Market", "Gate 7"]},
        {"prompt_id": 12, "category": "label", "prompt": "A jar", "text": ["Honey"]},
    ]
    for name, text in {"0000_1": "Night Market", "0000_2": "Gate 7", "0012_1": "Honey"}.items():
        sign(tmp_path / f"new/{name}.png", text)
    for name, text in {"0": "Night", "12": "Honey"}.items():
        sign(tmp_path / f"old/{name}.png", text)
    source, context = table(tmp_path / "text_prompts.jsonl", rows), {"model": str(tmp_path / "new")}
    result = evaluate("ocr", source, tmp_path / "out", context, against=tmp_path / "old")
    recalls = [values(result, side)["longtext_recall"] for side in ("model", "against", "difference")]
    assert recalls == pytest.approx([5 / 9, 2 / 5, 5 / 9 - 2 / 5], abs=1e-6)
    assert (result["units"], list(result["topics"])) == (2, ["label", "sign"])
    assert result["pairs"] == {"better": 1, "worse": 0, "tied": 1}


def test_text_atlas_rows_name_their_images(tmp_path):
    sign(tmp_path / "made/a.png")
    rows = [{"image_path": str(tmp_path / "made/a.png"), "original_image_path": "x.png", "raw_text": "EXIT"}]
    (tmp_path / "all.json").write_text(json.dumps(rows, indent=2))
    assert found(tmp_path / "all.json") == [("EXIT", ["a.png"])]
    sign(tmp_path / "other/b.png")
    with pytest.raises(UsageError, match="other holds no image"):
        found(tmp_path / "all.json", model__name=str(tmp_path / "other"))


def test_texts_can_lie_beside_their_images_or_be_quoted_or_be_in_any_column(tmp_path):
    sign(tmp_path / "a.png")
    with pytest.raises(UsageError, match="no asked texts"):
        found(tmp_path)
    (tmp_path / "a.txt").write_text("\ufeffCafe\u0301\r\n", encoding="utf-8")
    assert found(tmp_path) == [("Caf\u00e9", ["a.png"])]
    (tmp_path / "list.csv").write_text("Image;Prompt;Wording\na.png;A door marked “WAY OUT”;EXIT\n", "utf-8")
    assert found(tmp_path) == [("WAY OUT", ["a.png"])]
    assert found(tmp_path, columns__text="Wording") == [("EXIT", ["a.png"])]


def test_a_mistyped_folder_is_not_taken_for_a_pipeline(tmp_path):
    with pytest.raises(UsageError, match="There is no folder"):
        found(table(tmp_path / "a.jsonl", [{"text": "EXIT"}]), model__name=str(tmp_path / "absent"))


def test_a_configs_language_model_is_not_taken_for_a_pipeline(tmp_path):
    sign(tmp_path / "a.png", "Exit")
    source = table(tmp_path / "a.jsonl", [{"image": "a.png", "text": "Exit"}])
    with scripted_server(lambda call: "") as server:
        (tmp_path / "shared.toml").write_text(f'[model]\nname = "some/model"\nbase_url = "{server.url}"')
        result = evaluate("ocr", source, tmp_path / "out", {"config": tmp_path / "shared.toml"})
    assert (values(result)["f1"], server.probes) == (1, [])


def test_texts_of_the_training_run_are_refused(tmp_path):
    run = stored_run(tmp_path, [{"text": "Night\nMarket"}], "curate")
    sign(tmp_path / "a.png")
    source = table(
        tmp_path / "a.jsonl", [{"image": "a.png", "text": text} for text in ("NIGHT MARKET", "Exit")]
    )
    result = evaluate("ocr", source, tmp_path / "out", {"settings": {"eval.trained_on": [run]}})
    assert (result["rows"], result["unscored"]) == (1, {"trained_on": 1})


def test_two_pipelines_take_turns_and_draw_each_prompt_once_from_one_seed(tmp_path, monkeypatch):
    pytest.importorskip("diffusers")
    first, drawn, paint = save_tiny_pipeline(tmp_path / "first"), [], graph.paint
    (tmp_path / "second").symlink_to(first)
    monkeypatch.setattr(graph, "paint", lambda *given, **how: drawn.append(given[2]) or paint(*given, **how))
    source = table(tmp_path / "a.jsonl", [{"prompt": 'A sign: "EXIT"'}, {"prompt": 'A jar: "HONEY"'}])
    context = {"model": first, "settings": {"generator.side": 64, "generator.steps": 2}}
    for _ in range(2):
        result = evaluate("ocr", source, tmp_path / "out", context, against=tmp_path / "second")
    assert drawn == [first] * 2 + [str(tmp_path / "second")] * 2
    images = [
        (row["model"]["images"], row["against"]["images"]) for row in read_rows(tmp_path / "out", "scores")
    ]
    assert images[0][0] == images[0][1] != images[1][0] == images[1][1]
    assert (result["complete"], values(result)["recall"]) == (True, 0)


def test_a_lora_is_compared_with_its_pipeline(tmp_path):
    pytest.importorskip("diffusers")
    import torch
    from safetensors.torch import save_file

    base, layer = save_tiny_pipeline(tmp_path / "base"), "transformer.transformer_blocks.0.attn.to_v"
    weights = {f"{layer}.lora_A.weight": torch.randn(2, 32), f"{layer}.lora_B.weight": torch.randn(32, 2)}
    (tmp_path / "lora").mkdir()
    save_file(weights, tmp_path / "lora/pytorch_lora_weights.safetensors")
    settings = {"generator.model": base, "generator.side": 64, "generator.steps": 2}
    source = table(tmp_path / "a.jsonl", [{"prompt": 'A sign: "EXIT"'}])
    evaluate(
        "ocr", source, tmp_path / "out", {"model": str(tmp_path / "lora"), "settings": settings}, against=base
    )
    (row,) = read_rows(tmp_path / "out", "scores")
    assert row["model"]["images"] != row["against"]["images"]


def test_an_exports_captions_are_prompts_and_only_what_they_quote_is_asked(tmp_path):
    export(stored_run(tmp_path, [{}], "curate"), "imagefolder", tmp_path / "out", validation=0)
    (item,) = read(tmp_path / "out/train", load_settings(None, {}))
    assert (item.fields["text"], item.fields["prompt"]) == ("SALE 0", 'A poster that reads "SALE 0".')


def test_an_export_refuses_only_the_texts_of_its_training_split(tmp_path):
    run, data = stored_run(tmp_path, [{}] * 4, "curate"), tmp_path / "data"
    counts = export(run, "imagefolder", data, validation=0.5)["rows"]
    context = {"settings": {"eval.trained_on": [data]}}
    assert evaluate("ocr", data / "validation", tmp_path / "held", context)["rows"] == counts["validation"]
    with pytest.raises(UsageError, match="holds its text"):
        evaluate("ocr", data / "train", tmp_path / "seen", context)
