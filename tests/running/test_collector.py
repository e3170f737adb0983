import gc

import pytest

from verimill.running.api import _fewer_collections


@pytest.mark.parametrize("frozen", [False, True])
def test_the_hosts_collector_is_left_as_it_was(frozen):
    if frozen:
        gc.freeze()
    before = gc.get_threshold(), gc.get_freeze_count() > 0
    with _fewer_collections(), _fewer_collections():
        assert gc.get_threshold() != before[0]
    after = gc.get_threshold(), gc.get_freeze_count() > 0
    gc.unfreeze()
    assert after == before
