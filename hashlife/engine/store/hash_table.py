"""A hash table gives each distinct leaf or node of one height a single id. To *intern* a square is to get that id.

A table is an array of rows in order of creation, and an index over it. The index is made of buckets of one cache
line. A slot of a bucket holds an id in its low bits and a tag from the hash in the rest, or 0 when it is free. Slots
fill in order and never change again, and a full bucket spills into the next.

Lookups wait on memory, so they come in batches, and each has three stages: aim at a bucket and prefetch it,
pick the likeliest row there and prefetch that, and check the row. Each stage runs some keys ahead of the next.
Only a key that fails the check is searched for in full.

Threads share a table without a lock. A thread writes a new row first, and then claims a free slot for it with an atomic
swap. If another thread has won that slot, the loser searches again. Each thread has its own copy of the table's record,
with its own range of free rows, so only the slots are contended for.

Writers publish with release order, but readers use plain loads. That relies on an address dependency: a reader finds
a row only by computing its address from an id that it has loaded, whether from a slot, a quarter or a result. x86, ARM
and POWER all keep such loads in order. Acquire loads would make each cache miss of a batch wait for the one before on
ARM, and there is no atomic load of a whole bucket. So a reader must never reach another thread's new row in any other
way, such as by scanning the rows, while that thread runs.

Callers make sure that `table.limit` leaves room for the whole batch.
"""

import numpy as np

from hashlife.engine.store.buckets import free_slots, least_untagged, slots_with_tag
from hashlife.engine.store.memory_layout import (
    BUCKET_BYTES,
    CACHE_LINE,
    KEY_SPARE_OFFSET,
    LOW_HALF,
    MOST_USES,
    ONE_USE,
    SLOT_BYTES,
    TWO_STATE_LEAF_BYTES,
    UNSOLVED,
    HashTableRecord,
    NodeKey,
    NodeRow,
    node,
    prefetch_node,
)
from hashlife.jit import helper, kernel, subroutine
from hashlife.jit.arrays import IntArray, StructArray
from hashlife.jit.bits import bits_below_lowest, low_bits, lowest_bit, without_lowest_bit
from hashlife.jit.branchless import one_if, select, unsigned_index
from hashlife.jit.intrinsics import address_of, bytes_at, prefetch, slots_at, swap_if, words_at

_LEAD = 40
"""A stage runs so many keys ahead of the next, so that what it prefetches has arrived by then."""
_RING_MASK = (1 << _LEAD.bit_length()) - 1
"""Indexing keeps its keys in a ring that is longer than the lead. This mask gives a place in that ring."""
_MOST_PREFETCHED_BYTES = 8 * CACHE_LINE
"""Only so much of a large leaf is prefetched. The processor fetches the rest by itself, as it is read in order."""

# Multiplying by a large odd number spreads every bit over the higher ones.
_ODD_A = 0x1E3779B97F4A7C15
_ODD_B = 0x3F58476D1CE4E5B9
_SALT_COUNT = 128
_SALTS = np.array([pow(_ODD_A, k + 2, (1 << 63) - 25) for k in range(_SALT_COUNT)], np.int64)
"""Each word of a leaf is mixed with a salt of its own, so that its position counts."""

_NODE_SIZE = 0
"""Helpers that serve both leaves and nodes take a leaf's size. This stands in its place for a node."""


@helper
def hash_node(north: int, south: int) -> int:
    """Return a hash of 32 bits for the two words of a node."""
    mixed = north * _ODD_A + south * _ODD_B
    mixed = (mixed ^ (mixed >> 32)) * _ODD_A
    return (mixed >> 32) & LOW_HALF


@helper
def hash_leaf(address: int, size: int) -> int:
    """Return a hash of 32 bits for a leaf. It sums products of half words, which vector units do quickly."""
    total = 0
    for start in range(0, size, 8 * _SALT_COUNT):
        words = words_at(address + start)
        total *= _ODD_B
        for k in range(min((size - start) >> 3, _SALT_COUNT)):
            salted = words[k] ^ _SALTS[k]
            total += (salted & LOW_HALF) * ((salted >> 32) & LOW_HALF)
    return hash_node(total, 0)


@helper
def copy_leaf(source: int, target: int, size: int) -> None:
    """Copy so many bytes, which are a whole number of words, from one address to another."""
    for k in range(size >> 3):
        words_at(target)[k] = words_at(source)[k]


@subroutine
def intern_nodes(table: HashTableRecord, keys: StructArray[NodeKey], ids: IntArray[np.int32]) -> int:
    """Fill `ids` with the ids of as many keys.

    Return how many of them have no result yet. Their ids are left in the `unsolved` fields of the first keys.
    """
    # The compiler cannot know that storing an id leaves these fields alone, so they are read once here.
    rows = table.rows
    index = table.index
    buckets = table.buckets
    id_bits = table.id_bits
    count = len(ids)
    unsolved = 0
    # The first two loops fill the pipeline, the third runs all three stages, and the last two drain it.
    for j in range(min(count, _LEAD)):
        _aim_at_node(keys[j], index, buckets, id_bits)
    for j in range(min(count - _LEAD, _LEAD)):
        _aim_at_node(keys[j + _LEAD], index, buckets, id_bits)
        ids[j] = _pick_node(keys[j], rows, index, id_bits)
    for j in range(count - 2 * _LEAD):
        _aim_at_node(keys[j + 2 * _LEAD], index, buckets, id_bits)
        ids[j + _LEAD] = _pick_node(keys[j + _LEAD], rows, index, id_bits)
        unsolved = _check_node(table, rows, keys, ids, j, unsolved)
    for j in range(max(count - _LEAD, 0), count):
        ids[j] = _pick_node(keys[j], rows, index, id_bits)
    for j in range(max(count - 2 * _LEAD, 0), count):
        unsolved = _check_node(table, rows, keys, ids, j, unsolved)
    if table.uses:
        _count_uses(table.uses, keys, ids)
    return unsolved


@helper
def _aim_at_node(key: NodeKey, index: int, buckets: int, id_bits: int) -> None:
    _aim(key, hash_node(key.north, key.south), index, buckets, id_bits)


@helper
def _aim(key: NodeKey, hashed: int, index: int, buckets: int, id_bits: int) -> None:
    """Do the first stage. The high bits of the hash choose a bucket, and its low bits are the tag."""
    key.bucket = (hashed * buckets) >> 32
    key.tag = hashed << id_bits
    prefetch(_home_bucket(index, key))


@helper
def _pick_node(key: NodeKey, rows: int, index: int, id_bits: int) -> int:
    """Do the second stage, and return the likeliest id."""
    candidate = _candidate(key, index, id_bits)
    prefetch_node(rows, candidate)
    return candidate


@helper
def _candidate(key: NodeKey, index: int, id_bits: int) -> int:
    """Return an id in the key's own bucket that has the key's tag, or else 0."""
    untagged = least_untagged(_home_bucket(index, key), key.tag)
    return select(untagged < (1 << id_bits), untagged, 0)


@helper
def _check_node(
    table: HashTableRecord, rows: int, keys: StructArray[NodeKey], ids: IntArray[np.int32], j: int, unsolved: int
) -> int:
    """Do the third stage for key `j`: put its id right, and list it if it has no result. Return the list's length."""
    key = keys[j]
    found = ids[j]
    if not _same_node(node(rows, found), key):
        is_empty = (key.north | key.south) == 0
        found = 0 if is_empty else _find_or_add(table, key, 0, _NODE_SIZE)
        ids[j] = found
    keys[unsigned_index(unsolved)].unsolved = found
    return unsolved + one_if(node(rows, found).result == UNSOLVED)


@helper
def _count_uses(uses: int, keys: StructArray[NodeKey], ids: IntArray[np.int32]) -> None:
    """Add a use to each of these rows. All counts are read before any is written, so that the reads overlap."""
    for j in range(len(ids)):
        keys[j].uses = bytes_at(uses)[unsigned_index(ids[j])]
    spare = address_of(keys) + KEY_SPARE_OFFSET
    for j in range(len(ids)):
        count = keys[j].uses
        # A count that is full is written to a spare byte instead, or threads would fight over the commonest rows.
        target = select(count < MOST_USES, uses + ids[j], spare)
        bytes_at(target)[0] = count + ONE_USE


@subroutine
def intern_leaves(table: HashTableRecord, leaves: int, keys: StructArray[NodeKey], ids: IntArray[np.int32]) -> None:
    """Fill `ids` with the ids of as many leaves, which lie at the address `leaves`. The keys are scratch space."""
    if table.row_bytes == TWO_STATE_LEAF_BYTES:
        _intern_leaves(table, leaves, keys, ids, TWO_STATE_LEAF_BYTES)
    else:
        _intern_leaves(table, leaves, keys, ids, table.row_bytes)


@helper
def _intern_leaves(
    table: HashTableRecord, leaves: int, keys: StructArray[NodeKey], ids: IntArray[np.int32], size: int
) -> None:
    """Run each of the three stages over all the leaves in turn, since there are never many."""
    rows = table.rows
    index = table.index
    buckets = table.buckets
    id_bits = table.id_bits
    for j in range(len(ids)):
        _aim(keys[j], hash_leaf(leaves + j * size, size), index, buckets, id_bits)
    for j in range(len(ids)):
        candidate = rows + _candidate(keys[j], index, id_bits) * size
        for offset in range(0, min(size, _MOST_PREFETCHED_BYTES), CACHE_LINE):
            prefetch(candidate + offset)
    for j in range(len(ids)):
        leaf = leaves + j * size
        is_empty = _same_leaf(leaf, rows, size)  # Row 0 is the empty leaf.
        ids[j] = 0 if is_empty else _find_or_add(table, keys[j], leaf, size)


@helper
def _find_or_add(table: HashTableRecord, key: NodeKey, leaf: int, size: int) -> int:
    """Search in full, and return the id of the leaf at that address or, for `_NODE_SIZE`, of the node in the key.

    The key has been aimed, and the square is not empty.
    """
    rows = table.rows
    id_mask = low_bits(table.id_bits)
    bucket = _home_bucket(table.index, key)
    tag = key.tag
    while True:
        # These masks have a bit for each slot. Only the slots before the first free one are compared, which in a full
        # bucket are all. Slots fill in order, so if that one is still free when we take it, no entry was missed.
        free = free_slots(bucket)
        matches = slots_with_tag(bucket, tag, id_mask) & bits_below_lowest(free)
        while matches:
            found = slots_at(bucket)[lowest_bit(matches)] & id_mask
            if size == _NODE_SIZE:
                is_same = _same_node(node(rows, found), key)
            else:
                is_same = _same_leaf(leaf, rows + found * size, size)
            if is_same:
                return found
            matches = without_lowest_bit(matches)
        if not free:
            bucket = _next_bucket(table, bucket)
            continue
        added = _next_row(table)
        _write_row(rows, added, key.north, key.south, leaf, size)
        if _try_to_fill(table, bucket, lowest_bit(free), tag | added):
            table.count = added + 1
            return added
        # Another thread took the slot, perhaps for the same key. Empty the row, so that it is not taken for one in use.
        empty_leaf = rows  # That is the address of row 0.
        _write_row(rows, added, 0, 0, empty_leaf, size)


@helper
def _home_bucket(index: int, key: NodeKey) -> int:
    """Return the address of the bucket that the key has been aimed at."""
    return index + key.bucket * BUCKET_BYTES


@helper
def _next_bucket(table: HashTableRecord, bucket: int) -> int:
    """Return the address of the bucket that this one spills into. The last spills into the first."""
    following = bucket + BUCKET_BYTES
    return following if following < table.index + table.buckets * BUCKET_BYTES else table.index


@helper
def _same_node(row: NodeRow, key: NodeKey) -> bool:
    return ((row.north ^ key.north) | (row.south ^ key.south)) == 0


@helper
def _same_leaf(first: int, second: int, size: int) -> bool:
    difference = 0
    for k in range(size >> 3):
        difference |= words_at(first)[k] ^ words_at(second)[k]
    return difference == 0


@helper
def _next_row(table: HashTableRecord) -> int:
    """Return the id of the next free row, going on to this thread's next range if the present one is used up."""
    if table.count == table.limit:
        table.count = table.next_count
        table.limit = table.next_limit
        table.next_count = 0
        table.next_limit = 0
    return table.count


@helper
def _write_row(rows: int, row_id: int, north: int, south: int, leaf: int, size: int) -> None:
    """Write the leaf at that address or, for `_NODE_SIZE`, the node with those two words."""
    if size:
        copy_leaf(leaf, rows + row_id * size, size)
    else:
        row = node(rows, row_id)
        row.north = north
        row.south = south
        row.result = UNSOLVED


@helper
def _try_to_fill(table: HashTableRecord, bucket: int, slot: int, entry: int) -> bool:
    """Fill a slot that was free. Return False if another thread has taken it meanwhile."""
    if table.is_shared:
        return swap_if(bucket + SLOT_BYTES * slot, 0, entry) != 0
    slots_at(bucket)[slot] = entry
    return True


@kernel
def index_rows(table: HashTableRecord, leaf_size: int, start: int, stop: int, keys: StructArray[NodeKey]) -> None:
    """Enter some rows into an index that does not have them yet. Empty rows are left out.

    For a table of nodes, `leaf_size` is 0. The keys are scratch space.
    """
    rows = table.rows
    index = table.index
    buckets = table.buckets
    id_bits = table.id_bits
    for ahead in range(start, stop + _LEAD):
        if ahead < stop:
            _aim(keys[ahead & _RING_MASK], _hash_row(rows, ahead, leaf_size), index, buckets, id_bits)
        row_id = ahead - _LEAD
        if row_id >= start and not _is_empty_row(rows, row_id, leaf_size):
            key = keys[row_id & _RING_MASK]
            _put_in_free_slot(table, _home_bucket(index, key), key.tag | row_id)


@helper
def _put_in_free_slot(table: HashTableRecord, bucket: int, entry: int) -> None:
    """Put an entry in the first free slot from that bucket on."""
    while True:
        free = free_slots(bucket)
        if not free:
            bucket = _next_bucket(table, bucket)
        elif _try_to_fill(table, bucket, lowest_bit(free), entry):
            return


@helper
def _hash_row(rows: int, row_id: int, leaf_size: int) -> int:
    if leaf_size:
        return hash_leaf(rows + row_id * leaf_size, leaf_size)
    row = node(rows, row_id)
    return hash_node(row.north, row.south)


@helper
def _is_empty_row(rows: int, row_id: int, leaf_size: int) -> bool:
    if leaf_size:
        return _same_leaf(rows + row_id * leaf_size, rows, leaf_size)
    row = node(rows, row_id)
    return (row.north | row.south) == 0
