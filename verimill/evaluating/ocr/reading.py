"""Asked texts, and the images that were saved for them."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from verimill.errors import Rejection, UsageError
from verimill.evaluating.tables import each_record, list_in
from verimill.evaluating.task import AGAINST, MODEL
from verimill.reading.cells import printable, text_of
from verimill.reading.columns import NAMES, value_of
from verimill.reading.folders import files_below
from verimill.reading.items import Item
from verimill.reading.records import SUFFIXES as TABLES
from verimill.reading.seeds import IMAGE_SUFFIXES
from verimill.settings import Settings
from verimill.tools.digests import digest
from verimill.tools.files import version

LORA = "pytorch_lora_weights.safetensors"
MAX_CHARS = 20_000
_EXPORTED = {"text", "ocr_text", "origin", "generated"}
_QUOTED = re.compile(r'["“「]([^"“”「」]+)["”」]')


def makers(source: Path, settings: Settings) -> dict[str, str]:
    """Each side's pipeline or folder of images. By default the images are the input's own."""
    names = {MODEL: settings.model.name or str(source if source.is_dir() else source.parent)}
    return names | ({AGAINST: settings.roles["rival"].name} if "rival" in settings.roles else {})


def is_pipeline(name: str) -> bool:
    if Path(name).is_dir():
        return any(Path(name, file).is_file() for file in ("model_index.json", LORA))
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) or Path(name).parent.is_dir():
        raise UsageError(f"There is no folder {name}. Give a folder of images, or a diffusers pipeline.")
    return True


def read(source: Path, settings: Settings) -> Iterator[Item]:
    """`saved` has each side's files with their versions, or its pipeline, so that a change redoes the row."""
    if not source.exists():
        raise UsageError(f"There is no file or folder {source}.")
    names = makers(source, settings)
    pipelines = {side: [name, _stamp(name)] for side, name in names.items() if is_pipeline(name)}
    galleries = {side: _Gallery(Path(name)) for side, name in names.items() if side not in pipelines}
    own = None if settings.model.name else MODEL

    def located(item: Item) -> Item:
        if item.problem:
            return item
        if pipelines and not item.fields["prompt"]:
            return replace(item, problem=Rejection("bad_record", "The row has no `prompt` to draw."))
        saved: dict[str, Any] = {side: {"pipeline": pipeline} for side, pipeline in pipelines.items()}
        for side, gallery in galleries.items():
            files = gallery.named(item.names[0], side == own) if item.names else gallery.numbered(item.id)
            saved[side] = {"files": [[str(file.absolute()), version(file)] for file in files]}
        return replace(item, fields=item.fields | {"saved": saved})

    items = [located(item) for item in _asked(source, settings)]
    usable = [item.fields["saved"] for item in items if not item.problem]
    for side in galleries:
        if usable and not any(saved[side]["files"] for saved in usable):
            raise UsageError(
                f"{names[side]} holds no image for any row of {source}. A row names its file, or the file's "
                "name starts with the row's id. Give the images' folder, or a pipeline, with --model."
            )
    return iter(items)


def _asked(source: Path, settings: Settings) -> Iterator[Item]:
    if not source.is_dir():
        return each_record(source, settings, _item)
    tables = sorted(p for p in source.iterdir() if p.suffix.lower() in TABLES and not p.name.startswith("."))
    tables = [table for table in tables if table.stem.lower() == "metadata"] or tables
    images = list(files_below(source, IMAGE_SUFFIXES))
    if len(tables) == 1:
        return each_record(tables[0], settings, _item)
    if any(image.with_suffix(".txt").is_file() for image in images):
        return (_beside(image, source) for image in images)
    found = (
        f"several tables ({', '.join(table.name for table in tables[:5])})" if tables else "no asked texts"
    )
    raise UsageError(
        f"{source} holds {found}. Give as INPUT a table with `image` and `text`, or put beside each image a "
        ".txt file of the same name."
    )


def _item(record: dict[str, Any], line: int) -> Item:
    prompt, given = text_of(value_of(record, "prompt"), "prompt"), value_of(record, "text")
    if record.keys() >= _EXPORTED:  # Its `text` is the caption, which is what a model draws from.
        prompt, given = text_of(given, "text"), None
    parts = _QUOTED.findall(prompt) if given is None else list_in(given) or [given]
    text = _checked(" ".join(text_of(part, "text") for part in parts))
    # TextAtlasEval's `image` holds the real photograph, and its `image_path` names the generated one.
    names = [
        name for column in NAMES["image"] if isinstance(name := record.get(column), str) and name.strip()
    ]
    names = [name.strip().replace("\\", "/") for name in names[:1]]
    ids = [text_of(record.get("prompt_id"), "id"), text_of(value_of(record, "id"), "id"), *names]
    fields = {"text": text, "prompt": prompt, "topic": text_of(value_of(record, "topic"), "topic") or None}
    return Item(next(filter(None, ids), f"line-{line}"), fields, names=tuple(names), line=line)


def _beside(image: Path, folder: Path) -> Item:
    name, file = printable(image.relative_to(folder).as_posix()), image.with_suffix(".txt")
    try:
        return Item(name, {"text": _checked(file.read_text("utf-8-sig")), "prompt": ""}, names=(name,))
    except OSError, ValueError, Rejection:
        problem = f"{file.name} must hold the asked text: UTF-8, and 1 to {MAX_CHARS:,} characters."
        return Item(name, problem=Rejection("bad_record", problem))


def _checked(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if not 0 < len(text) <= MAX_CHARS:
        raise Rejection(
            "bad_record",
            f"The row needs an asked `text` of 1 to {MAX_CHARS:,} characters, or a `prompt` that quotes it.",
        )
    return text


class _Gallery:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def named(self, name: str, own: bool) -> list[Path]:
        """An absolute path is followed only among the input's `own` images: it would be the same for both sides."""
        path = PurePosixPath(name)
        places = [self._folder / name] if own or not path.is_absolute() else []
        return [place for place in (*places, self._folder / path.name) if os.path.isfile(place)][:1]  # noqa: PTH113

    def numbered(self, name: str) -> list[Path]:
        """For id 12: `12.png`, or samples such as `0012_1.png`."""
        return self._by_id.get(_unpadded(name), [])

    @cached_property
    def _by_id(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for file in sorted(self._folder.iterdir()):
            if file.suffix.lower() in IMAGE_SUFFIXES:
                for name in {
                    file.stem,
                    re.sub(r"_\d+$", "", file.stem),
                    re.sub(r"^(\d+)_.*", r"\1", file.stem),
                }:
                    files[_unpadded(name)].append(file)
        return files


def _unpadded(name: str) -> str:
    return re.sub(r"^0+(?=\d+$)", "", name)


def _stamp(pipeline: str) -> str:
    """Changes when a folder's weights do, without reading gigabytes."""
    weights = files_below(Path(pipeline), (".safetensors", ".bin")) if Path(pipeline).is_dir() else ()
    return digest([version(file) for file in weights])
