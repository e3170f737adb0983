import os

import pytest

# Before any library reads them.
os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", LANGSMITH_TRACING="false", DO_NOT_TRACK="1")


@pytest.fixture(scope="session")
def real_server():
    from tests.support.real_server import transformers_server

    with transformers_server() as server:
        yield server
