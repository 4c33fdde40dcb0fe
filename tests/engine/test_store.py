"""The store gives memory back when it is collected."""

import sys

import numpy as np
import pytest

from hashlife.engine.store.collector import Pin, collect
from hashlife.engine.store.memory_layout import WHOLE
from hashlife.engine.store.store import Store


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a table must be moved to shrink")
def test_collection_gives_back_a_table_too_large_to_move():
    store = Store(128)
    store.cap = 40 << 20
    store.extend_to(1)
    leaves = store.tables[0][WHOLE]
    assert store.make_room(leaves, 250_000)
    leaves.take_zeroed_rows(250_000)
    collect(store, [Pin(0, WHOLE, np.arange(100_000, dtype=np.int32))], 0)
    assert store.nbytes < 15 << 20
