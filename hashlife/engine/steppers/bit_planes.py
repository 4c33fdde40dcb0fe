"""The base case: the centre of a block of 2x2 leaves, up to 16 generations on.

A block has two arrays of rows, for even and for odd generations. Most of a new block is empty, still or
blinking. A row whose neighbours are as they were two generations ago is so too, and its array already holds
it; so only rows beside a change are stepped. Changes count only where they can still reach the centre.
"""

from typing import Any

from llvmlite import ir

from hashlife.engine.store.hash_table import intern_leaves, prefetch_leaf, quarters_of
from hashlife.engine.store.layout import LEAF_BYTES
from hashlife.jit import helper, primitive, subroutine
from hashlife.jit.circuit import I64, shuffle
from hashlife.jit.intrinsics import Array, Struct, call, words_at

_TOGETHER = 16
"""Blocks that are stepped in turns, so that none waits for its own last generation. They fit the fastest cache."""
_ARRAY_BYTES = 8 * (64 + 8)
"""The stepper may run past the last row."""
_BLOCK_BYTES = 2 * _ARRAY_BYTES
_LEAF_BATCH = 64

_CHOSEN = _TOGETHER * _BLOCK_BYTES
_BUSY = _CHOSEN + 8 * _TOGETHER
_CENTRES = _BUSY + 8 * _TOGETHER
SCRATCH_BYTES = _CENTRES + _LEAF_BATCH * LEAF_BYTES

_LEAF, _HALF_BLOCK = ir.VectorType(ir.IntType(32), 32), ir.VectorType(I64, 32)


@subroutine
def step_blocks(stepper: int, leaves: Struct, keys: Array, results: Array, scratch: int, generations: int) -> None:
    """Fill `results` with the ids of the centres of as many blocks, whose leaves are given in `keys`."""
    for start in range(0, len(results), _LEAF_BATCH):
        stop = min(start + _LEAF_BATCH, len(results))
        for first in range(start, stop, _TOGETHER):
            count = min(_TOGETHER, stop - first)
            _lay_out(leaves.rows, keys[first : len(results)], count, scratch)
            _advance(stepper, count, scratch, generations)
            for j in range(count):
                last = scratch + j * _BLOCK_BYTES + (generations & 1) * _ARRAY_BYTES
                _copy_centre(last + 8 * 16, scratch + _CENTRES + (first - start + j) * LEAF_BYTES)
        intern_leaves(leaves, scratch + _CENTRES, keys, results[start:stop])


@helper
def _lay_out(rows: int, keys: Array, count: int, scratch: int) -> None:
    """Both arrays start as the block, as if it had been empty but for a change in every live row."""
    for j in range(min(4, len(keys))):
        _prefetch_block(rows, keys[j])
    for j in range(count):
        if j + 4 < len(keys):
            _prefetch_block(rows, keys[j + 4])
        nw, ne, sw, se = quarters_of(keys[j])
        block = scratch + j * _BLOCK_BYTES
        north = _join(rows + nw * LEAF_BYTES, rows + ne * LEAF_BYTES, block)
        south = _join(rows + sw * LEAF_BYTES, rows + se * LEAF_BYTES, block + 8 * 32)
        words_at(scratch + _CHOSEN)[j] = north | south << 32
        words_at(scratch + _BUSY)[j] = j


@helper
def _prefetch_block(rows: int, key: Struct) -> None:
    for leaf in quarters_of(key):
        prefetch_leaf(rows, leaf)


@helper
def _advance(stepper: int, count: int, scratch: int, generations: int) -> None:
    chosen, busy = words_at(scratch + _CHOSEN), words_at(scratch + _BUSY)
    for done in range(generations):
        margin = generations - done - 1
        reach = (1 << 32 + 2 * margin) - 1 << 16 - margin
        still_busy = 0
        for k in range(count):
            j = busy[k]
            chosen[j] = (chosen[j] << 1 | chosen[j] | chosen[j] >> 1) & reach
            busy[still_busy] = j
            still_busy += chosen[j] != 0
        count = still_busy
        if not count:
            return
        source, target = scratch + (done & 1) * _ARRAY_BYTES, scratch + (~done & 1) * _ARRAY_BYTES
        for k in range(count):
            offset = busy[k] * _BLOCK_BYTES
            call(stepper, source + offset, target + offset, scratch + _CHOSEN + 8 * busy[k], reach)


@primitive
def _join(builder: Any, west: Any, east: Any, target: Any) -> Any:
    """Write two leaves side by side into both arrays. Return a bit for each row with cells."""
    west, east = (builder.load(builder.inttoptr(leaf, _LEAF.as_pointer()), align=4) for leaf in (west, east))
    halves = shuffle(builder, west, east, [half for row in range(32) for half in (row, row + 32)])
    for array in (target, builder.add(target, I64(_ARRAY_BYTES))):
        builder.store(builder.bitcast(halves, _HALF_BLOCK), builder.inttoptr(array, _HALF_BLOCK.as_pointer()), align=8)
    live = builder.icmp_unsigned("!=", builder.or_(west, east), _LEAF(None))
    return builder.zext(builder.bitcast(live, ir.IntType(32)), I64)


@primitive
def _copy_centre(builder: Any, first_row: Any, leaf: Any) -> None:
    rows = builder.load(builder.inttoptr(first_row, _HALF_BLOCK.as_pointer()), align=8)
    centre = builder.trunc(builder.lshr(rows, _HALF_BLOCK([16] * 32)), _LEAF)
    builder.store(centre, builder.inttoptr(leaf, _LEAF.as_pointer()), align=4)
