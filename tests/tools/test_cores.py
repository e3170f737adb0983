import os

import pytest

from verimill.tools.cores import VARIABLE, threads


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_a_process_that_is_bound_to_one_core_takes_one_thread_unless_told_otherwise(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(usual)})
    try:
        assert threads(8) == 1
        monkeypatch.setenv(VARIABLE, "12")
        assert (threads(8), threads(16)) == (8, 12)
    finally:
        os.sched_setaffinity(0, usual)
