import os

import pytest

# Before any library reads them.
os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", LANGSMITH_TRACING="false", DO_NOT_TRACK="1")
os.environ["HF_HUB_ETAG_TIMEOUT"] = "300"  # httpcore2 cannot connect under a timeout of more than 24 days.
if "PYTEST_XDIST_WORKER" in os.environ:  # Or PyTorch's threads spin on a core that the other worker needs.
    os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def real_server():
    from tests.support.real_server import transformers_server

    with transformers_server() as server:
        yield server
