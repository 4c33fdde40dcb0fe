"""How tables, rows, keys and buckets lie in memory. Tables are reached by address, as there are any number of them."""

from typing import Any

import numpy as np
from llvmlite import ir

from hashlife.jit import helper, primitive, view_as
from hashlife.jit.circuit import I32, I64, splat
from hashlife.jit.intrinsics import Array, Struct, prefetch, struct_type

WHOLE, PARTIAL = 0, 1
"""The two tables of a height. `recursion/walk.py` says how their results differ. Leaves are all in WHOLE."""
DONE, PAUSED, FULL = 0, 1, 2
"""Why a kernel returned. When FULL, its state says which table needs room for how many rows."""
UNSOLVED = -1
MOST_KEYS = 9 * 512
"""In one batch."""

TABLE = struct_type(
    *("rows", "row_bytes", "count", "limit", "index", "buckets", "id_bits", "uses"),
    *("is_shared", "next_count", "next_limit"),
)
"""A thread that shares a table fills the rows from `count` to `limit`, and then the next range.

`uses` is the address of a byte for each row that counts its lookups, or 0 before the first collection:
counting slows a step by a sixth.
"""
ONE_USE, MOST_USES = 4, 248
"""Uses are counted in quarters, so that they can fade."""
NODE = np.dtype(
    {
        # `north` and `south` overlay two quarters each, so that a key is compared in two words.
        "names": ["nw", "ne", "sw", "se", "result", "north", "south"],
        "formats": ["i4", "i4", "i4", "i4", "i4", "i8", "i8"],
        "offsets": [0, 4, 8, 12, 16, 0, 8],
    }
)
KEY = np.dtype(
    {
        # `unsolved` overlays a field that is no longer needed when it is written.
        "names": ["north", "south", "bucket", "tag", "unsolved"],
        "formats": ["i8", "i8", "u4", "i4", "i4"],
        "offsets": [0, 8, 16, 20, 20],
    }
)
NODE_BYTES, KEY_BYTES = NODE.itemsize, KEY.itemsize
RESULT_OFFSET = BUCKET_OFFSET = 16
BUCKET_SLOTS = 16
BUCKET_BYTES = CACHE_LINE = 4 * BUCKET_SLOTS
LOW_HALF = 0xFFFFFFFF

_BUCKET = ir.VectorType(I32, BUCKET_SLOTS)
_node_at, _key_at = view_as(NODE), view_as(KEY)


@helper
def node(rows: int, node_id: int) -> Struct:
    return _node_at(rows + node_id * NODE_BYTES)


@helper
def prefetch_node(rows: int, node_id: int) -> None:
    prefetch(rows + node_id * NODE_BYTES)
    prefetch(rows + node_id * NODE_BYTES + NODE_BYTES - 1)


@helper
def key_at(keys: int, place: int) -> Struct:
    return _key_at(keys + place * KEY_BYTES)


@helper
def set_key(key: Struct, nw: int, ne: int, sw: int, se: int) -> None:
    key.north = (nw & LOW_HALF) | (ne << 32)
    key.south = (sw & LOW_HALF) | (se << 32)


@helper
def quarters_of(key: Struct) -> tuple[int, int, int, int]:
    return key.north & LOW_HALF, key.north >> 32, key.south & LOW_HALF, key.south >> 32


@helper
def free_rows(table: Struct) -> int:
    return int(table.limit - table.count + table.next_limit - table.next_count)


@helper
def is_full(state: Struct, tables: Array, height: int, kind: int, rows: int) -> bool:
    """Whether the table lacks room for that many more rows. If so, the state says so."""
    if rows <= free_rows(tables[height, kind]):
        return False
    state.full_height, state.full_kind, state.rows_wanted = height, kind, rows
    return True


def _in_every_slot(builder: Any, value: Any) -> Any:
    return splat(builder, _BUCKET, builder.trunc(value, I32))


def _untagged_slots(builder: Any, bucket: Any, tag: Any) -> Any:
    return builder.xor(
        builder.load(builder.inttoptr(bucket, _BUCKET.as_pointer()), align=4), _in_every_slot(builder, tag)
    )


@primitive
def matching_slots(builder: Any, bucket: Any, tag: Any, ignored_bits: Any) -> Any:
    """A bit for each slot of the bucket that equals `tag` apart from the low `ignored_bits` mask."""
    matches = builder.icmp_unsigned("<=", _untagged_slots(builder, bucket, tag), _in_every_slot(builder, ignored_bits))
    return builder.zext(builder.bitcast(matches, ir.IntType(BUCKET_SLOTS)), I64)


@primitive
def least_slot(builder: Any, bucket: Any, tag: Any) -> Any:
    """The least of the bucket's slots after an exclusive or with `tag`, which clears the top of those that match."""
    least = builder.module.declare_intrinsic("llvm.vector.reduce.umin.v16i32", fnty=ir.FunctionType(I32, [_BUCKET]))
    return builder.zext(builder.call(least, [_untagged_slots(builder, bucket, tag)]), I64)
