"""A hash table gives equal squares one id and different squares different ids, whatever collides or races."""

import importlib.util
import random
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

from hashlife.engine.store import hash_table
from hashlife.engine.store.hash_table import hash_node, index_rows, intern_leaves, intern_nodes
from hashlife.engine.store.memory_layout import (
    BUCKET_SLOTS,
    MOST_USES,
    NODE_BYTES,
    ONE_USE,
    UNSOLVED,
    HashTableRecord,
    NodeKey,
    line_aligned,
)
from hashlife.jit import helper, kernel
from hashlife.jit.intrinsics import address_of, slots_at, swap_if

ROWS = 1 << 12
EMPTY_NODE = (0, 0, 0, 0)


@kernel
def _intern_nodes(table, keys, ids):
    return intern_nodes(table, keys, ids)


@kernel
def _intern_leaves(table, leaves, keys, ids):
    intern_leaves(table, address_of(leaves), keys, ids)


@kernel
def _hash_node(north, south):
    return hash_node(north, south)


def keys_of(nodes):
    keys = np.zeros(len(nodes), NodeKey.dtype)
    keys["north"], keys["south"] = np.array(nodes, np.int32).view(np.int64).T
    return keys


class BareTable:
    """This is the memory of one hash table. The more bits its ids have, the fewer are left to tell tags apart."""

    def __init__(self, buckets, id_bits=12, row_bytes=NODE_BYTES):
        self.rows = np.zeros((ROWS, row_bytes // 4), np.int32)
        memory = np.zeros((buckets + 1) * 64, np.uint8)
        start = line_aligned(memory) - memory.ctypes.data
        self.slots = memory[start : start + 64 * buckets].view(np.uint32).reshape(buckets, BUCKET_SLOTS)
        self.id_bits = id_bits
        self.record = self.new_record(count=1, limit=ROWS)

    def new_record(self, **fields):
        return HashTableRecord(
            rows=self.rows.ctypes.data,
            row_bytes=self.rows.strides[0],
            index=self.slots.ctypes.data,
            buckets=len(self.slots),
            id_bits=self.id_bits,
            **fields,
        )

    def intern(self, nodes, record=None, intern=_intern_nodes):
        """Return the ids of some nodes, and keep the list of those without a result."""
        keys = keys_of(nodes)
        ids = np.zeros(len(nodes), np.int32)
        count = intern(record or self.record, keys, ids)
        self.unsolved = keys["unsolved"][:count].tolist()
        return ids.tolist()

    def intern_leaves(self, leaves):
        ids = np.zeros(len(leaves), np.int32)
        _intern_leaves(self.record, leaves, np.zeros(len(leaves), NodeKey.dtype), ids)
        return ids.tolist()

    def node(self, node_id):
        return tuple(self.rows[node_id, :4].tolist())

    def ids_in_index(self):
        return sorted((self.slots[self.slots != 0] & (1 << self.id_bits) - 1).tolist())


def random_nodes(seed, count):
    """Return different nodes, none of them empty."""
    chance = random.Random(seed)
    numbers = chance.sample(range(1, 20**4), count)
    return [(number % 20, number // 20 % 20, number // 400 % 20, number // 8000) for number in numbers]


def nodes_at_home_in(bucket, buckets, count):
    nodes = random_nodes(bucket, 4 * buckets * count)
    homes = [_hash_node(key["north"], key["south"]) * buckets >> 32 for key in keys_of(nodes)]
    return [node for node, home in zip(nodes, homes, strict=True) if home == bucket][:count]


@pytest.mark.parametrize("length", [1, 39, 40, 41, 79, 80, 81, 500])
@pytest.mark.parametrize("id_bits", [12, 31])
def test_batches_of_any_length_get_the_ids_of_a_dictionary(length, id_bits):
    """The lengths are those at which the stages of a lookup begin to overlap. With 31 bits, half of all tags match."""
    chance = random.Random(length)
    table = BareTable(30, id_bits)
    nodes = [EMPTY_NODE, *random_nodes(0, 300)]
    expected = {EMPTY_NODE: 0}
    for _ in range(5):
        batch = chance.choices(nodes, k=length)
        assert table.intern(batch) == [expected.setdefault(node, len(expected)) for node in batch]
    assert [table.node(node_id) for node_id in range(table.record.count)] == list(expected)


@pytest.mark.parametrize("home", [1, 3])
def test_a_full_bucket_spills_into_the_next_and_the_last_into_the_first(home):
    table = BareTable(4)
    nodes = nodes_at_home_in(home, 4, 2 * BUCKET_SLOTS + 3)
    ids = table.intern(nodes)
    filled = np.count_nonzero(table.slots, axis=1)
    assert np.roll(filled, -home).tolist() == [BUCKET_SLOTS, BUCKET_SLOTS, 3, 0]
    assert ids == list(range(1, len(nodes) + 1))
    assert table.intern(nodes[::-1]) == ids[::-1]
    assert table.record.count == len(nodes) + 1


def test_an_index_without_a_free_slot_still_finds_all_that_it_has():
    table = BareTable(3, id_bits=31)
    nodes = random_nodes(1, 3 * BUCKET_SLOTS)
    ids = table.intern(nodes)
    assert table.slots.all()
    assert table.intern(nodes) == ids


def test_only_nodes_without_a_result_are_listed():
    table = BareTable(4)
    nodes = random_nodes(2, 5)
    table.intern(nodes)
    assert table.unsolved == [1, 2, 3, 4, 5]
    table.rows[2, 4] = 0  # Its result is the empty square.
    table.rows[4, 4] = 9
    table.intern([*nodes, EMPTY_NODE, nodes[0]])
    assert table.unsolved == [1, 3, 5, 1]


def test_uses_are_counted_until_the_count_is_full():
    table = BareTable(4)
    uses = np.zeros(ROWS, np.uint8)
    table.record.uses = uses.ctypes.data
    common, rare = random_nodes(3, 2)
    table.intern([common, rare])
    table.intern([rare])
    for _ in range(100):
        assert table.intern([common]) == [1]
    assert uses[1] == MOST_USES
    assert uses[2] == 2 * ONE_USE


@pytest.mark.parametrize("leaf_bytes", [16, 128, 2048])
def test_leaves_that_differ_in_one_bit_get_different_ids(leaf_bytes):
    table = BareTable(8, id_bits=31, row_bytes=leaf_bytes)
    bits = [0, 8 * leaf_bytes - 1, *random.Random(0).sample(range(1, 8 * leaf_bytes - 1), 100)]
    leaves = np.packbits(np.arange(8 * leaf_bytes) == np.array(bits)[:, None], axis=1)
    ids = list(range(1, len(bits) + 1))
    assert table.intern_leaves(leaves) == ids
    assert table.intern_leaves(np.concatenate([np.zeros_like(leaves[:1]), leaves[::-1]])) == [0, *ids[::-1]]
    assert np.array_equal(table.rows[ids].view(np.uint8), leaves)


def test_a_new_index_has_every_row_but_the_empty_ones():
    table = BareTable(8)
    nodes = random_nodes(4, 120)
    ids = table.intern(nodes)
    table.slots[:] = 0
    table.rows[50] = 0  # A thread may leave rows of its range unfilled.
    index_rows(table.record, 0, 1, 121, np.zeros(64, NodeKey.dtype))
    assert table.ids_in_index() == [node_id for node_id in ids if node_id != 50]
    assert table.intern(nodes) == [121 if node_id == 50 else node_id for node_id in ids]


def test_a_thread_goes_on_to_its_next_range_of_rows():
    table = BareTable(4)
    record = table.new_record(is_shared=True, count=10, limit=12, next_count=100, next_limit=110)
    assert table.intern(random_nodes(5, 4), record) == [10, 11, 100, 101]


RIVALS_ROW = 77


@helper
def _swap_after_a_rival(slot, old, entry):
    """Let a rival fill the first slot of a bucket at the last moment, with the same tag and a row of its own."""
    if slot % 64 == 0:
        slots_at(slot)[0] = entry >> 12 << 12 | RIVALS_ROW
    return swap_if(slot, old, entry)


def _hash_tables_with_a_rival():
    """Return a second copy of the module, in which every thread loses the race for the first slot of a bucket."""
    spec = importlib.util.spec_from_file_location("hash_table_with_a_rival", hash_table.__file__)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.swap_if = _swap_after_a_rival
    return module


_with_a_rival = _hash_tables_with_a_rival()
_intern_against_a_rival = _with_a_rival.intern_nodes


@kernel
def _intern_and_lose(table, keys, ids):
    return _intern_against_a_rival(table, keys, ids)


def raced_table(rivals_node):
    table = BareTable(1)
    table.record.is_shared = True
    table.rows[RIVALS_ROW] = (*rivals_node, UNSOLVED)
    return table


def test_the_loser_of_a_race_for_one_node_takes_the_winners_id():
    table = raced_table((1, 2, 3, 4))
    assert table.intern([(1, 2, 3, 4)], intern=_intern_and_lose) == [RIVALS_ROW]
    assert table.ids_in_index() == [RIVALS_ROW]
    assert table.record.count == 1
    assert table.node(1) == EMPTY_NODE


def test_the_loser_of_a_race_with_another_node_takes_the_next_slot():
    table = raced_table((4, 3, 2, 1))
    assert table.intern([(1, 2, 3, 4)], intern=_intern_and_lose) == [1]
    assert table.ids_in_index() == [1, RIVALS_ROW]
    assert table.node(1) == (1, 2, 3, 4)


def test_the_loser_of_a_race_in_indexing_takes_the_next_slot():
    table = raced_table((4, 3, 2, 1))
    table.rows[1] = (1, 2, 3, 4, UNSOLVED)
    _with_a_rival.index_rows(table.record, 0, 1, 2, np.zeros(64, NodeKey.dtype))
    assert table.ids_in_index() == [1, RIVALS_ROW]


def test_threads_that_add_the_same_nodes_agree_on_every_id():
    threads = 4
    nodes = random_nodes(6, 1000)
    together = Barrier(threads)

    def intern(table, number):
        record = table.new_record(is_shared=True, count=1 + 1001 * number, limit=1 + 1001 * (number + 1))
        together.wait()
        return table.intern(nodes, record)

    with ThreadPoolExecutor(threads) as pool:
        for _ in range(30):
            table = BareTable(64)
            first, *others = pool.map(intern, [table] * threads, range(threads))
            assert others == [first] * (threads - 1)
            assert [table.node(node_id) for node_id in first] == nodes
            assert table.ids_in_index() == sorted(first)
            assert np.count_nonzero(table.rows[:, :4].any(axis=1)) == len(nodes)
