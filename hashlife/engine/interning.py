"""Hash tables that give each distinct leaf or node of one height a single id.

A table is an array of rows in order of creation, and an index over it. The index is made of buckets
of one cache line, searched by one vector comparison; a slot holds an id in its low bits and a tag
from the hash in the rest, and 0 when free. A full bucket spills into the next.

Lookups wait on memory, so they come in batches and in passes: every bucket is prefetched before the
first is read, and every candidate row before the first is compared. The passes do not branch on what
they find; the few keys that they do not settle are retried one by one.

Callers make sure that `table.limit` leaves room for the whole batch.
"""

import numpy as np

from hashlife.engine.primitives import (
    BUCKET_BYTES,
    BUCKET_SLOTS,
    LEAF_BYTES,
    LEAF_WORDS,
    NODE_BYTES,
    Array,
    Record,
    fill_slot,
    lowest_bit,
    matching_slots,
    node_at,
    prefetch,
    slots_at,
    words_at,
)
from hashlife.jit import helper, kernel, subroutine

_TABLE_FIELDS = ("rows", "count", "limit", "index", "buckets", "id_bits", "is_shared", "next_count", "next_limit")
TABLE = np.dtype([(name, "i8") for name in _TABLE_FIELDS])
"""A thread that shares a table fills the rows from `count` to `limit`, and then the next range."""
KEY = np.dtype([("north", "i8"), ("south", "i8"), ("hash", "u4"), ("retry", "i4")], align=True)

UNSOLVED = -1

_LOW = 0xFFFFFFFF
_ODD_A, _ODD_B = 0x1E3779B97F4A7C15, 0x3F58476D1CE4E5B9
_LEAF_SALTS = np.array([pow(_ODD_A, k + 2, (1 << 63) - 25) for k in range(LEAF_WORDS)], np.int64)


@helper
def node(rows: int, node_id: int) -> Record:
    return node_at(rows + node_id * NODE_BYTES)


@helper
def prefetch_node(rows: int, node_id: int) -> None:
    prefetch(rows + node_id * NODE_BYTES)
    prefetch(rows + node_id * NODE_BYTES + NODE_BYTES - 1)


@helper
def prefetch_leaf(rows: int, leaf_id: int) -> None:
    prefetch(rows + leaf_id * LEAF_BYTES)
    prefetch(rows + leaf_id * LEAF_BYTES + LEAF_BYTES // 2)


@helper
def set_key(key: Record, nw: int, ne: int, sw: int, se: int) -> None:
    key.north = (nw & _LOW) | ne << 32
    key.south = (sw & _LOW) | se << 32


@helper
def quarters_of(key: Record) -> tuple[int, int, int, int]:
    return key.north & 0xFFFFFFFF, key.north >> 32, key.south & 0xFFFFFFFF, key.south >> 32


@helper
def _hash_node(north: int, south: int) -> int:
    mixed = north * _ODD_A + south * _ODD_B
    return ((mixed ^ mixed >> 32) * _ODD_A >> 32) & _LOW


@helper
def hash_leaf(address: int) -> int:
    words, total = words_at(address), 0
    for k in range(LEAF_WORDS):
        salted = words[k] ^ _LEAF_SALTS[k]
        total += (salted & _LOW) * ((salted >> 32) & _LOW)
    return _hash_node(total, 0)


@helper
def _home(index: int, buckets: int, hashed: int) -> int:
    return index + (np.int64(hashed) * buckets >> 32) * BUCKET_BYTES  # type: ignore[return-value]


@helper
def _next_bucket(table: Record, bucket: int) -> int:
    bucket += BUCKET_BYTES
    return bucket if bucket < table.index + table.buckets * BUCKET_BYTES else table.index


@helper
def _tag(hashed: int, id_bits: int) -> int:
    return np.int64(np.int32(hashed << id_bits))  # type: ignore[return-value]


@helper
def _candidate(bucket: int, tag: int, id_mask: int) -> int:
    """The first id in the bucket whose tag matches, or some other valid id."""
    slot = lowest_bit(matching_slots(bucket, tag, id_mask) | 1 << (BUCKET_SLOTS - 1))
    untagged: int = slots_at(bucket)[slot] ^ tag
    return untagged if untagged & ~id_mask == 0 else 0


@helper
def _place(table: Record, bucket: int, entry: int) -> None:
    while True:
        free = matching_slots(bucket, 0, 0)
        if not free:
            bucket = _next_bucket(table, bucket)
        elif _is_filled(table, bucket, lowest_bit(free), entry):
            return


@helper
def _same_leaf(first: int, second: int) -> bool:
    difference = 0
    for k in range(LEAF_WORDS):
        difference |= words_at(first)[k] ^ words_at(second)[k]
    return difference == 0


@helper
def copy_leaf(source: int, target: int) -> None:
    for k in range(LEAF_WORDS):
        words_at(target)[k] = words_at(source)[k]


@helper
def _find_or_add(table: Record, key: Record, leaf: int) -> int:
    """Look up the leaf at that address or, if it is 0, the node in `key`."""
    rows, id_mask = table.rows, (1 << table.id_bits) - 1
    bucket, tag = _home(table.index, table.buckets, key.hash), _tag(key.hash, table.id_bits)
    while True:
        # Slots fill in order. If the first free one is still free when it is taken, nothing was missed before it.
        free = matching_slots(bucket, 0, 0)
        matches = matching_slots(bucket, tag, id_mask) & (free & -free) - 1
        while matches:
            found: int = slots_at(bucket)[lowest_bit(matches)] & id_mask
            if leaf:
                if _same_leaf(leaf, rows + found * LEAF_BYTES):
                    return found
            elif node(rows, found).north == key.north and node(rows, found).south == key.south:
                return found
            matches &= matches - 1
        if not free:
            bucket = _next_bucket(table, bucket)
            continue
        if table.count == table.limit:
            table.count, table.limit, table.next_count, table.next_limit = table.next_count, table.next_limit, 0, 0
        added: int = table.count
        _write_row(rows, added, key.north, key.south, leaf, leaf)
        if _is_filled(table, bucket, lowest_bit(free), tag | added):
            table.count = added + 1
            return added
        # Another thread took the slot, perhaps for the same key. The row must not be mistaken for one in use.
        _write_row(rows, added, 0, 0, leaf, rows)


@helper
def _write_row(rows: int, row_id: int, north: int, south: int, is_leaf: int, leaf: int) -> None:
    if is_leaf:
        copy_leaf(leaf, rows + row_id * LEAF_BYTES)
    else:
        row = node(rows, row_id)
        row.north, row.south, row.result = north, south, UNSOLVED


@helper
def _is_filled(table: Record, bucket: int, slot: int, entry: int) -> bool:
    if table.is_shared:
        return fill_slot(bucket + 4 * slot, entry) != 0
    slots_at(bucket)[slot] = entry
    return True


@subroutine
def intern_nodes(table: Record, keys: Array, ids: Array) -> None:
    """Fill `ids` with the ids of as many keys."""
    rows, index, buckets, id_bits = table.rows, table.index, table.buckets, table.id_bits
    id_mask = (1 << id_bits) - 1
    for j in range(len(ids)):
        hashed = _hash_node(keys[j].north, keys[j].south)
        keys[j].hash = hashed
        prefetch(_home(index, buckets, hashed))
    for j in range(len(ids)):
        key = keys[j]
        candidate = _candidate(_home(index, buckets, key.hash), _tag(key.hash, id_bits), id_mask)
        candidate *= (key.north | key.south) != 0  # The empty node is not in the index.
        ids[j] = candidate
        prefetch_node(rows, candidate)
    retries = 0
    for j in range(len(ids)):
        row = node(rows, ids[j])
        keys[retries].retry = j
        retries += ((row.north ^ keys[j].north) | (row.south ^ keys[j].south)) != 0
    for k in range(retries):
        j = keys[k].retry
        ids[j] = _find_or_add(table, keys[j], 0)


@subroutine
def intern_leaves(table: Record, leaves: int, keys: Array, ids: Array) -> None:
    """Fill `ids` with the ids of as many leaves, which lie at the address `leaves`."""
    rows, index, buckets, id_bits = table.rows, table.index, table.buckets, table.id_bits
    id_mask = (1 << id_bits) - 1
    for j in range(len(ids)):
        keys[j].hash = hash_leaf(leaves + j * LEAF_BYTES)
        prefetch(_home(index, buckets, keys[j].hash))
    for j in range(len(ids)):
        prefetch_leaf(rows, _candidate(_home(index, buckets, keys[j].hash), _tag(keys[j].hash, id_bits), id_mask))
    for j in range(len(ids)):
        leaf = leaves + j * LEAF_BYTES
        ids[j] = 0 if _same_leaf(leaf, rows) else _find_or_add(table, keys[j], leaf)


@kernel
def index_rows(table: Record, holds_leaves: bool, start: int, stop: int, keys: Array) -> None:
    """Enter rows into an index that does not have them yet, except for empty ones."""
    empty_hash = hash_leaf(table.rows) if holds_leaves else 0
    rows, index, buckets = table.rows, table.index, table.buckets
    for first in range(start, stop, 128):
        count = min(128, stop - first)
        for j in range(count):
            if holds_leaves:
                keys[j].hash = hash_leaf(rows + (first + j) * LEAF_BYTES)
            else:
                keys[j].hash = _hash_node(node(rows, first + j).north, node(rows, first + j).south)
            prefetch(_home(index, buckets, keys[j].hash))
        for j in range(count):
            if keys[j].hash != empty_hash or not _is_empty(rows, first + j, holds_leaves):
                _place(table, _home(index, buckets, keys[j].hash), _tag(keys[j].hash, table.id_bits) | (first + j))


@helper
def _is_empty(rows: int, row_id: int, is_leaf: bool) -> bool:
    if is_leaf:
        return _same_leaf(rows + row_id * LEAF_BYTES, rows)
    return bool(node(rows, row_id).north | node(rows, row_id).south == 0)
