import os

import pytest

from verimill.models.served import ServedBackend, backend, client
from verimill.settings.model import ModelSettings


@pytest.fixture(autouse=True)
def quick_and_isolated(monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE", 0.002)
    monkeypatch.setattr(backend, "LOADING_POLL_SECONDS", 0.002)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name in ("VERIMILL_API_KEY", "OPENAI_API_KEY"):
            monkeypatch.delenv(name)


@pytest.fixture
async def connect():
    """Starts back ends, and closes them after the test."""
    backends = []

    async def start(url, concurrency=4, **settings):
        backends.append(ServedBackend(ModelSettings(base_url=url, **settings), concurrency))
        await backends[-1].start()
        return backends[-1]

    yield start
    for started in backends:
        await started.close()
