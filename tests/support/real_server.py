"""A real model server on loopback: `transformers serve` with a tiny vision-language model."""

import asyncio
import json
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from verimill.models.served.process import ServerProcess

MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
START_SECONDS = 300
ENVIRONMENT = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}


@dataclass(frozen=True)
class RealServer:
    url: str
    name: str


@contextmanager
def transformers_server():
    """Yields the server's `url` and its only model's `name`. Works inside and outside an event loop."""
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(1) as thread:
        folder = _without_splitting(Path(temporary) / MODEL.partition("/")[2])
        program = str(Path(sysconfig.get_path("scripts")) / "transformers")
        command = [program, "serve", str(folder), "--device", "cpu", "--dtype", "float32"]
        process = ServerProcess(command, ENVIRONMENT)
        try:
            if not thread.submit(asyncio.run, process.healthy_within(START_SECONDS)).result():
                raise RuntimeError(f"transformers serve did not start:\n{process.tail()}")
            yield RealServer(f"{process.url}/v1", str(folder))
        finally:
            thread.submit(asyncio.run, process.stop()).result()


def _without_splitting(folder):
    """Link the model's files into `folder`, set so that an image costs one tile and not 17."""
    folder.mkdir()
    for file in _snapshot().iterdir():
        if file.name == "preprocessor_config.json":
            config = json.loads(file.read_text()) | {"do_image_splitting": False}
            (folder / file.name).write_text(json.dumps(config))
        else:
            (folder / file.name).symlink_to(file)
    return folder


def _snapshot():
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    weights = try_to_load_from_cache(MODEL, "model.safetensors")
    if isinstance(weights, str):
        return Path(weights).parent
    return Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "*.safetensors"]))
