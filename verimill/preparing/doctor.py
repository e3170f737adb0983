"""What is installed, what the named servers honour, and what to fix."""

import asyncio
import os
import platform
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from verimill.errors import UsageError, VerimillError
from verimill.models.served import ServedBackend
from verimill.models.served.address import KEY_VARIABLES, api_roots
from verimill.models.served.vllm import executable
from verimill.preparing.needs import EXTRAS, ROLES, lacking, models_of, roles_of
from verimill.settings import Role, Settings
from verimill.settings.model import ModelSettings
from verimill.settings.tuned import adapter_in, true_name
from verimill.tools.extras import install_command

NATIVE = {"cv2": "opencv-python-headless", "onnxruntime": "onnxruntime", "av": "av", "pyarrow": "pyarrow"}
"""Core modules that can be installed and still fail to load, and their packages."""


@dataclass(frozen=True)
class Finding:
    state: Literal["ok", "no", "fix"]
    """`no` is something absent that these settings can do without."""
    subject: str
    text: str


def examine(settings: Settings) -> Iterator[tuple[str, list[Finding]]]:
    """Findings under their headings. Blocks, and contacts only the servers that the settings name."""
    yield "This machine", [*_core(), *_extras(), _cuda(), _vllm()]
    roles = tuple(role for graph in ROLES for role in roles_of(graph, settings))
    models = models_of(roles, settings)
    for model, its_roles in models:
        heading = "The model" if len(models) == 1 else f"The model for {', '.join(its_roles)}"
        if not model.base_url:
            yield heading, _local(model.name, its_roles, settings)
        for url in model.base_url.split():
            yield heading, asyncio.run(_server(model.model_copy(update={"base_url": url})))
    problems = dict.fromkeys(problem for graph in ROLES for problem in lacking(graph, settings))
    if problems:
        yield "These settings", [Finding("fix", "missing", problem) for problem in problems]


def _core() -> Iterator[Finding]:
    version = next((found.version for found in metadata.distributions(name="verimill")), "from a clone")
    cores = os.process_cpu_count()
    yield Finding("ok", "verimill", f"{version}, Python {platform.python_version()}, {cores} cores")
    for module, package in NATIVE.items():
        try:
            import_module(module)
        except (ImportError, OSError) as error:
            remedy = f"Run `pip install --force-reinstall --no-deps {package}`."
            yield Finding("fix", module, f"It does not load: {error}. {remedy}")


def _extras() -> Iterator[Finding]:
    for name, extra in EXTRAS.items():
        if all(map(find_spec, extra.modules)):
            yield Finding("ok", name, f"for {extra.purpose}")
        else:
            yield Finding("no", name, f"for {extra.purpose}: {install_command(name)}")


def _cuda() -> Finding:
    if not find_spec("torch"):
        return Finding("no", "CUDA", "not looked for, since torch is not installed")
    try:
        import torch
    except (ImportError, OSError) as error:
        return Finding("fix", "torch", f"It does not load: {error}. Uninstall it, then install it again.")
    if not torch.cuda.is_available():
        why = "finds no GPU" if torch.version.cuda else "was built without it"
        return Finding("no", "CUDA", f"torch {torch.__version__} {why}")
    cards = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
    return Finding("ok", "CUDA", ", ".join(f"{c.name} ({c.total_memory / 2**30:.0f} GB)" for c in cards))


def _vllm() -> Finding:
    try:
        return Finding("ok", "vLLM", executable())
    except UsageError:
        return Finding("no", "vLLM", 'for --preset gpu: uv tool install "vllm>=0.36"')


def _local(name: str, roles: list[Role], settings: Settings) -> list[Finding]:
    try:
        true_name(name)
        adapter = adapter_in(name)
    except UsageError as error:
        return [Finding("fix", "weights", str(error))]
    names = [name, adapter.base] if adapter else [name]
    if "judge" in roles and not settings.model_for("judge").vllm and settings.checks.text_model:
        names.append(settings.checks.text_model)
    return [_weights(name) for name in names]


def _weights(name: str) -> Finding:
    if os.path.isdir(name):  # noqa: PTH112 - a name may be too long for a path
        if any(Path(name).glob("*config.json")):
            return Finding("ok", "folder", name)
        return Finding(
            "fix", "folder", f"{name} holds no config.json. Name a model's or an adapter's folder."
        )
    if not find_spec("huggingface_hub"):
        return Finding("no", "downloaded", f"{name}: unknown until the `embedded` extra is installed")
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:
        return Finding("fix", "name", f"{name!r} is neither a folder nor a model's name, such as OWNER/NAME.")
    files = list(Path(config).parent.glob("*.safetensors")) if isinstance(config, str) else []
    if size := sum(file.stat().st_size for file in files if file.exists()):
        return Finding("ok", "downloaded", f"{name} ({size / 1e9:.1f} GB)")
    return Finding("no", "downloaded", f"{name}: the first run that needs it downloads it")


async def _server(model: ModelSettings) -> list[Finding]:
    found = []
    try:
        found.append(Finding("ok", "address", str(api_roots(model.base_url)[0].origin())))
        found.append(_key(model))
        backend = ServedBackend(model.model_copy(update={"retries": 0}), 1)
        await backend.start()
    except VerimillError as error:
        return [*found, Finding("fix", "server", str(error))]
    await backend.close()
    server = backend.capabilities
    found.append(Finding("ok", "name", backend.name))
    if server.images:
        found.append(Finding("ok", "images", "accepted"))
    else:
        what = "got no answer" if server.images is None else "was refused"
        found.append(
            Finding("fix", "images", f"A request with an image {what}. Serve a vision-language model.")
        )
    for subject, honoured, text, otherwise in (
        ("schemas", server.schemas, "enforced", "not enforced, so more replies are rejected as bad_reply"),
        ("logprobs", server.logprobs, "given", "not given, so each choice takes five calls, as votes"),
        ("temperature", server.temperature, "accepted", "refused, so the server's default applies"),
        ("seed", server.seed, "accepted", "refused, so a second run may give other replies"),
    ):
        found.append(Finding("ok", subject, text) if honoured else Finding("no", subject, otherwise))
    return found


def _key(model: ModelSettings) -> Finding:
    """Only the name of a variable that is set is shown: anything else in `api_key_env` may be the key itself."""
    names = (model.api_key_env,) if model.api_key_env else KEY_VARIABLES
    if name := next((name for name in names if os.environ.get(name, "").strip()), None):
        return Finding("ok", "key", f"from {name}")
    return Finding("no", "key", "none is set")
