"""Hash tables that give each distinct leaf or node of one height a single id.

A table is an array of rows in order of creation, and an index over it. The index is made of buckets
of one cache line, searched by one vector comparison; a slot holds an id in its low bits and a tag
from the hash in the rest, and 0 when free. A full bucket spills into the next.

Lookups wait on memory, so they come in batches, and each has three stages: aim at a bucket and prefetch it,
pick the likeliest row there and prefetch that, and check the row. Each stage runs some keys ahead of the next.
Only a key that fails the check is searched for in full.

Callers make sure that `table.limit` leaves room for the whole batch.
"""

import numpy as np

from hashlife.engine.store.memory_layout import (
    BUCKET_BYTES,
    BUCKET_OFFSET,
    CACHE_LINE,
    LOW_HALF,
    MOST_USES,
    ONE_USE,
    UNSOLVED,
    least_slot,
    matching_slots,
    node,
    prefetch_node,
)
from hashlife.jit import helper, kernel, subroutine
from hashlife.jit.intrinsics import (
    Array,
    Struct,
    address_of,
    bytes_at,
    lowest_bit,
    prefetch,
    slots_at,
    swap_if,
    words_at,
)

_LEAD = 40
"""How many keys a stage runs ahead."""
_RING = (1 << _LEAD.bit_length()) - 1
"""A mask for places in a ring of keys that is longer than the lead."""
_ODD_A, _ODD_B = 0x1E3779B97F4A7C15, 0x3F58476D1CE4E5B9
_SALT_COUNT = 128
_SALTS = np.array([pow(_ODD_A, k + 2, (1 << 63) - 25) for k in range(_SALT_COUNT)], np.int64)
_COMMON_LEAF = 128
"""Bytes. Loops over leaves are compiled once more for this size, which is that of two states."""


@helper
def hash_node(north: int, south: int) -> int:
    mixed = north * _ODD_A + south * _ODD_B
    return (((mixed ^ (mixed >> 32)) * _ODD_A) >> 32) & LOW_HALF


@helper
def hash_leaf(address: int, size: int) -> int:
    total = 0
    for start in range(0, size, 8 * _SALT_COUNT):
        words, total = words_at(address + start), total * _ODD_B
        for k in range(min((size - start) >> 3, _SALT_COUNT)):
            salted = words[k] ^ _SALTS[k]
            total += (salted & LOW_HALF) * ((salted >> 32) & LOW_HALF)
    return hash_node(total, 0)


@helper
def _same_leaf(first: int, second: int, size: int) -> bool:
    difference = 0
    for k in range(size >> 3):
        difference |= words_at(first)[k] ^ words_at(second)[k]
    return difference == 0


@helper
def copy_leaf(source: int, target: int, size: int) -> None:
    for k in range(size >> 3):
        words_at(target)[k] = words_at(source)[k]


@helper
def _aim(key: Struct, hashed: int, index: int, buckets: int, id_bits: int) -> None:
    key.bucket = (hashed * buckets) >> 32
    key.tag = hashed << id_bits
    prefetch(_home(index, key))


@helper
def _home(index: int, key: Struct) -> int:
    return index + np.int64(key.bucket) * BUCKET_BYTES  # type: ignore[return-value]


@helper
def _next_bucket(table: Struct, bucket: int) -> int:
    bucket += BUCKET_BYTES
    return bucket if bucket < table.index + table.buckets * BUCKET_BYTES else table.index


@helper
def _candidate(key: Struct, index: int, id_bits: int) -> int:
    """An id in the key's bucket whose tag matches, or else 0."""
    untagged = least_slot(_home(index, key), key.tag)
    return untagged & ((untagged - (1 << id_bits)) >> 63)


@helper
def _place(table: Struct, bucket: int, entry: int) -> None:
    while True:
        free = matching_slots(bucket, 0, 0)
        if not free:
            bucket = _next_bucket(table, bucket)
        elif _is_filled(table, bucket, lowest_bit(free), entry):
            return


@helper
def _find_or_add(table: Struct, key: Struct, leaf: int, size: int) -> int:
    """Look up the leaf of that size at that address or, if the size is 0, the node in `key`."""
    rows, id_mask = table.rows, (1 << table.id_bits) - 1
    bucket, tag = _home(table.index, key), int(key.tag)
    while True:
        # Slots fill in order. If the first free one is still free when it is taken, nothing was missed before it.
        free = matching_slots(bucket, 0, 0)
        matches = matching_slots(bucket, tag, id_mask) & ((free & -free) - 1)
        while matches:
            found: int = slots_at(bucket)[lowest_bit(matches)] & id_mask
            if _same_leaf(leaf, rows + found * size, size) if size else _same_node(node(rows, found), key):
                return found
            matches &= matches - 1
        if not free:
            bucket = _next_bucket(table, bucket)
            continue
        added = _next_row(table)
        _write_row(rows, added, key.north, key.south, leaf, size)
        if _is_filled(table, bucket, lowest_bit(free), tag | added):
            table.count = added + 1
            return added
        # Another thread took the slot, perhaps for the same key. The row must not be mistaken for one in use.
        _write_row(rows, added, 0, 0, rows, size)


@helper
def _same_node(row: Struct, key: Struct) -> bool:
    return bool((row.north ^ key.north) | (row.south ^ key.south) == 0)


@helper
def _next_row(table: Struct) -> int:
    if table.count == table.limit:
        table.count, table.limit = table.next_count, table.next_limit
        table.next_count = table.next_limit = 0
    return table.count  # type: ignore[no-any-return]


@helper
def _write_row(rows: int, row_id: int, north: int, south: int, leaf: int, size: int) -> None:
    if size:
        copy_leaf(leaf, rows + row_id * size, size)
    else:
        row = node(rows, row_id)
        row.north, row.south, row.result = north, south, UNSOLVED


@helper
def _is_filled(table: Struct, bucket: int, slot: int, entry: int) -> bool:
    if table.is_shared:
        return swap_if(bucket + 4 * slot, 0, entry) != 0
    slots_at(bucket)[slot] = entry
    return True


@subroutine
def intern_nodes(table: Struct, keys: Array, ids: Array) -> int:
    """Fill `ids` with the ids of as many keys. Return how many have no result yet; `keys.unsolved` lists those."""
    rows, index, buckets, id_bits = table.rows, table.index, table.buckets, table.id_bits
    count, listed = len(ids), 0
    for j in range(min(count, _LEAD)):
        _aim_at_node(keys[j], index, buckets, id_bits)
    for j in range(min(count - _LEAD, _LEAD)):
        _aim_at_node(keys[j + _LEAD], index, buckets, id_bits)
        ids[j] = _pick_node(keys[j], rows, index, id_bits)
    for j in range(count - 2 * _LEAD):
        _aim_at_node(keys[j + 2 * _LEAD], index, buckets, id_bits)
        ids[j + _LEAD] = _pick_node(keys[j + _LEAD], rows, index, id_bits)
        listed = _check_node(table, rows, keys, ids, j, listed)
    for j in range(max(count - _LEAD, 0), count):
        ids[j] = _pick_node(keys[j], rows, index, id_bits)
    for j in range(max(count - 2 * _LEAD, 0), count):
        listed = _check_node(table, rows, keys, ids, j, listed)
    if table.uses:
        _count_uses(table.uses, keys, ids)
    return listed


@helper
def _count_uses(uses: int, keys: Array, ids: Array) -> None:
    """All counts are read before any is written, so that the reads overlap. Threads would fight over full ones."""
    for j in range(len(ids)):
        keys[j].bucket = bytes_at(uses)[np.uint32(ids[j])]
    for j in range(len(ids)):
        count = np.int64(keys[j].bucket)
        spare, own = address_of(keys) + BUCKET_OFFSET, uses + ids[j]
        bytes_at(spare + ((own - spare) & ((count - MOST_USES) >> 63)))[0] = count + ONE_USE


@helper
def _aim_at_node(key: Struct, index: int, buckets: int, id_bits: int) -> None:
    _aim(key, hash_node(key.north, key.south), index, buckets, id_bits)


@helper
def _pick_node(key: Struct, rows: int, index: int, id_bits: int) -> int:
    candidate = _candidate(key, index, id_bits)
    prefetch_node(rows, candidate)
    return candidate


@helper
def _check_node(table: Struct, rows: int, keys: Array, ids: Array, j: int, listed: int) -> int:
    key, found = keys[j], ids[j]
    if not _same_node(node(rows, found), key):
        found = ids[j] = _find_or_add(table, key, 0, 0) if key.north | key.south else 0  # Row 0 is not indexed.
    keys[np.uint32(listed)].unsolved = found
    return listed + int(node(rows, found).result == UNSOLVED)


@subroutine
def intern_leaves(table: Struct, leaves: int, keys: Array, ids: Array) -> None:
    """Fill `ids` with the ids of as many leaves, which lie at the address `leaves`."""
    if table.row_bytes == _COMMON_LEAF:
        _intern_leaves(table, leaves, keys, ids, _COMMON_LEAF)
    else:
        _intern_leaves(table, leaves, keys, ids, table.row_bytes)


@helper
def _intern_leaves(table: Struct, leaves: int, keys: Array, ids: Array, size: int) -> None:
    rows, index, buckets, id_bits = table.rows, table.index, table.buckets, table.id_bits
    for j in range(len(ids)):
        _aim(keys[j], hash_leaf(leaves + j * size, size), index, buckets, id_bits)
    for j in range(len(ids)):
        candidate = rows + _candidate(keys[j], index, id_bits) * size
        for offset in range(0, min(size, 8 * CACHE_LINE), CACHE_LINE):
            prefetch(candidate + offset)
    for j in range(len(ids)):
        leaf = leaves + j * size
        ids[j] = 0 if _same_leaf(leaf, rows, size) else _find_or_add(table, keys[j], leaf, size)


@kernel
def index_rows(table: Struct, leaf_size: int, start: int, stop: int, keys: Array) -> None:
    """Enter rows into an index that does not have them yet, except for empty ones. Nodes have a size of 0."""
    rows, index, buckets, id_bits = table.rows, table.index, table.buckets, table.id_bits
    for ahead in range(start, stop + _LEAD):
        if ahead < stop:
            _aim(keys[ahead & _RING], _hash_row(rows, ahead, leaf_size), index, buckets, id_bits)
        row_id = ahead - _LEAD
        if row_id >= start and not _is_empty(rows, row_id, leaf_size):
            _place(table, _home(index, keys[row_id & _RING]), keys[row_id & _RING].tag | row_id)


@helper
def _hash_row(rows: int, row_id: int, leaf_size: int) -> int:
    if leaf_size:
        return hash_leaf(rows + row_id * leaf_size, leaf_size)
    return hash_node(node(rows, row_id).north, node(rows, row_id).south)


@helper
def _is_empty(rows: int, row_id: int, leaf_size: int) -> bool:
    if leaf_size:
        return _same_leaf(rows + row_id * leaf_size, rows, leaf_size)
    return bool(node(rows, row_id).north | node(rows, row_id).south == 0)
