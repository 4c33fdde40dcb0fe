"""These structs say how hash tables, their rows and their keys lie in memory.

Kernels reach a hash table's arrays by their addresses, since there is any number of tables.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from hashlife.jit import helper, view_as
from hashlife.jit.arrays import Pointer, StructMatrix
from hashlife.jit.intrinsics import prefetch, slots_at
from hashlife.jit.structs import Int32, Overlay, Struct, UInt32

# Each height has two hash tables. `recursion/walk.py` says how their results differ. Leaves are all in WHOLE.
WHOLE = 0
PARTIAL = 1

# A kernel that can be called again to go on returns one of these.
DONE = 0
PAUSED = 1
FULL = 2
"""A hash table needs more room. The `Cursor` says which, and for how many rows."""

UNSOLVED = -1
"""This stands in the place of a result that is not known yet."""
MOST_KEYS = 9 * 512
"""No more keys than this are looked up together. A walk needs nine for each node of a batch."""

ONE_USE = 4
"""A row's uses are counted in quarters, so that they can fade."""
MOST_USES = 248
"""A count stops rising once it has reached this, so that it always fits a byte."""

CACHE_LINE = 64
BUCKET_BYTES = CACHE_LINE
SLOT_BYTES = 4
BUCKET_SLOTS = BUCKET_BYTES // SLOT_BYTES
LOW_HALF = 0xFFFFFFFF

TWO_STATE_LEAF_BYTES = 128
"""Loops over leaves are compiled once more for this size, which is by far the commonest, so that they unroll."""


class HashTableRecord(Struct):
    """This is one thread's view of a hash table. A row's place among the rows is its id.

    Row 0 is the empty square, and is its own result. It is not in the index.
    """

    rows: int
    """This is the address of the rows, each of which is a leaf or a `NodeRow`."""
    row_bytes: int
    count: int
    """This is the id of the next row that this thread will fill."""
    limit: int
    """This thread may fill the rows up to here."""
    index: int
    """This is the address of the buckets."""
    buckets: int
    id_bits: int
    """So many of a slot's low bits are an id. The rest are its tag."""
    uses: int
    """This is the address of a byte for each row that counts its lookups.

    It is 0 before the first collection, because counting slows a step by a sixth.
    """
    is_shared: bool
    """This says whether other threads add to the same index."""
    next_count: int
    next_limit: int
    """In a shared table, a thread goes on to this range of rows when it has reached `limit`."""


Tables = StructMatrix[HashTableRecord]
"""These are all the hash tables of a store, by height and then by WHOLE or PARTIAL."""


class NodeRow(Struct):
    """A node is the ids of its quarters and of its result, all in the WHOLE table of the height below."""

    nw: Int32
    ne: Int32
    sw: Int32
    se: Int32
    result: Int32
    # Each of these is two quarters, so that a node is compared in two words.
    north: Annotated[int, Overlay(np.int64, "nw")]
    south: Annotated[int, Overlay(np.int64, "sw")]


class NodeKey(Struct):
    """A key is a node to look up, with room for what the stages of the lookup tell each other."""

    north: int
    south: int
    bucket: UInt32
    """This is the number of the bucket in which the search begins."""
    tag: Int32
    # These reuse the two fields above, once the lookup is over.
    uses: Annotated[int, Overlay(np.uint32, "bucket")]
    unsolved: Annotated[int, Overlay(np.int32, "tag")]


class Cursor(Struct):
    """A cursor says where a kernel that can pause has got to in the store, and why it last returned FULL."""

    top: int
    """This is the height of the root."""
    height: int
    row: int
    full_height: int
    full_kind: int
    rows_wanted: int


NODE_BYTES = NodeRow.nbytes
KEY_BYTES = NodeKey.nbytes
RESULT_OFFSET = 16
"""A node's result lies so many bytes into its row, after the four quarters."""
KEY_SPARE_OFFSET = 16
"""A key has bytes here that nothing reads once the lookup is over."""

_node_at = view_as(NodeRow)
_key_at = view_as(NodeKey)


def line_aligned(memory: NDArray[np.uint8]) -> int:
    """Return the first address in an array at which a cache line begins."""
    address: int = memory.ctypes.data
    return address + -address % CACHE_LINE


@helper
def node(rows: int, node_id: int) -> NodeRow:
    """Return a node, given the address of its table's rows."""
    return _node_at(rows + node_id * NODE_BYTES)


@helper
def quarter_ids(rows: int, node_id: int) -> Pointer:
    """Return a node's quarters as an array, in the order nw, ne, sw, se."""
    return slots_at(rows + node_id * NODE_BYTES)


@helper
def prefetch_node(rows: int, node_id: int) -> None:
    """Prefetch both ends of a node, which may lie in two cache lines."""
    prefetch(rows + node_id * NODE_BYTES)
    prefetch(rows + node_id * NODE_BYTES + NODE_BYTES - 1)


@helper
def key_at(keys: int, place: int) -> NodeKey:
    """Return a key, given the address of an array of them."""
    return _key_at(keys + place * KEY_BYTES)


@helper
def set_key(key: NodeKey, nw: int, ne: int, sw: int, se: int) -> None:
    """Make the key that of the node with these quarters."""
    key.north = (nw & LOW_HALF) | (ne << 32)
    key.south = (sw & LOW_HALF) | (se << 32)


@helper
def quarters_of(key: NodeKey) -> tuple[int, int, int, int]:
    """Return the nw, ne, sw and se quarters of a key."""
    return key.north & LOW_HALF, key.north >> 32, key.south & LOW_HALF, key.south >> 32


@helper
def free_rows(table: HashTableRecord) -> int:
    """Return how many more rows this thread may fill."""
    return (table.limit - table.count) + (table.next_limit - table.next_count)


@helper
def is_full(cursor: Cursor, tables: Tables, height: int, kind: int, rows: int) -> bool:
    """Return whether a table lacks room for that many more rows. If so, note the shortage in the cursor."""
    if rows <= free_rows(tables[height, kind]):
        return False
    cursor.full_height = height
    cursor.full_kind = kind
    cursor.rows_wanted = rows
    return True
