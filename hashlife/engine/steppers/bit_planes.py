"""Blocks of 64x64 cells on bit planes, up to 16 generations on.

A block has two arrays of rows, for even and for odd generations. Most of a new block is empty, still or
blinking. A row whose neighbours are as they were two generations ago is so too, and its array already holds
it; so only rows beside a change are stepped. Changes count only where they can still reach the centre.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from hashlife.engine.steppers.interface import BlockStepper
from hashlife.engine.steppers.rows import compile_rows
from hashlife.engine.store.copy import StoredTree
from hashlife.engine.store.memory_layout import CACHE_LINE, key_at, quarters_of
from hashlife.engine.store.node_measures import LeafShape
from hashlife.jit import Kernel, helper, primitive
from hashlife.jit.circuit import I64, shuffle
from hashlife.jit.intrinsics import Struct, call, prefetch, words_at
from hashlife.rules.marked import Marked
from hashlife.rules.transitions import Transitions
from hashlife_rle.tree.quadtree import LEAF_SIDE, Quadtree
from hashlife_rle.tree.states import States, pack, planes_for, with_planes

_PLANE_BYTES = 4 * LEAF_SIDE
_TOGETHER = 16
"""Planes of blocks that take turns, so that none waits for its own last generation. They fit the fastest cache."""
_FETCHED_AHEAD = 4
_ARRAY_BYTES = 8 * (64 + 8)
"""A vector of rows may run past the last."""
_BLOCK_BYTES = 2 * _ARRAY_BYTES
_CHOSEN = _TOGETHER * _BLOCK_BYTES
_BUSY = _CHOSEN + 8 * _TOGETHER
"""Places in the scratch space, after the blocks: each one's rows to step, and a list of those that have any."""

_LEAF, _HALF_BLOCK = ir.VectorType(ir.IntType(32), 32), ir.VectorType(I64, 32)


class BitPlaneStepper(BlockStepper):
    generations, scratch_bytes = 16, _BUSY + 8 * _TOGETHER

    def __init__(self, first: Transitions, second: Transitions) -> None:
        """The two take turns."""
        self._planes = planes_for(first.states)
        self._rows = {rule: compile_rows(rule, _BLOCK_BYTES) for rule in {first, second}}
        self._tables = np.array([self._rows[first].address, self._rows[second].address, self._planes], np.int64)
        self.address, self.tables = _step_blocks.address(), self._tables.ctypes.data
        self.leaf_bytes = self._planes * _PLANE_BYTES
        self.shape = LeafShape(LEAF_SIDE, 1, 1 if isinstance(first, Marked) else self._planes)

    def pack(self, states: States) -> NDArray[np.uint8]:
        return pack(states, self._planes).reshape(len(states), -1).view(np.uint8)

    def to_stored(self, tree: Quadtree, memory: int) -> StoredTree:
        leaves = with_planes(tree, self._planes).leaves
        return StoredTree(tree.x, tree.y, leaves.reshape(len(leaves), -1).view(np.uint8), tree.nodes, tree.starts)

    def from_stored(self, tree: StoredTree, memory: int) -> Quadtree:
        leaves = tree.leaves.view(np.uint32).reshape(-1, self._planes, LEAF_SIDE)
        return Quadtree(tree.x, tree.y, leaves, tree.nodes, tree.starts)


@Kernel
def _step_blocks(tables: int, leaves: int, keys: int, count: int, generations: int, scratch: int, centres: int) -> None:
    planes = words_at(tables)[2]
    leaf_bytes, block_bytes = planes * _PLANE_BYTES, planes * _BLOCK_BYTES
    for j in range(min(_FETCHED_AHEAD, count)):
        _prefetch_block(leaves, leaf_bytes, keys, j)
    for first in range(0, count, _TOGETHER // planes):
        together = min(_TOGETHER // planes, count - first)
        for j in range(together):
            if first + j + _FETCHED_AHEAD < count:
                _prefetch_block(leaves, leaf_bytes, keys, first + j + _FETCHED_AHEAD)
            words_at(scratch + _CHOSEN)[j] = _lay_out(
                leaves, planes, key_at(keys, first + j), scratch + j * block_bytes
            )
            words_at(scratch + _BUSY)[j] = j
        _advance(tables, together, scratch, block_bytes, generations)
        for plane in range(together * planes):
            last = scratch + plane * _BLOCK_BYTES + (generations & 1) * _ARRAY_BYTES
            _copy_centre(last + 8 * 16, centres + first * leaf_bytes + plane * _PLANE_BYTES)


@helper
def _prefetch_block(leaves: int, leaf_bytes: int, keys: int, j: int) -> None:
    for leaf in quarters_of(key_at(keys, j)):
        for offset in range(0, leaf_bytes, _PLANE_BYTES):
            prefetch(leaves + leaf * leaf_bytes + offset)
            prefetch(leaves + leaf * leaf_bytes + offset + CACHE_LINE)


@helper
def _lay_out(leaves: int, planes: int, key: Struct, block: int) -> int:
    """Both arrays start as the block, as if it had been empty but for a change in every live row. Return those."""
    nw, ne, sw, se = quarters_of(key)
    size, live = planes * _PLANE_BYTES, 0
    for plane in range(planes):
        first, target = leaves + plane * _PLANE_BYTES, block + plane * _BLOCK_BYTES
        live |= _join(first + nw * size, first + ne * size, target)
        live |= _join(first + sw * size, first + se * size, target + 8 * 32) << 32
    return live


@helper
def _advance(tables: int, count: int, scratch: int, block_bytes: int, generations: int) -> None:
    chosen, busy = words_at(scratch + _CHOSEN), words_at(scratch + _BUSY)
    for done in range(generations):
        margin = generations - done - 1
        reach = ((1 << (32 + 2 * margin)) - 1) << (16 - margin)  # The centre's rows or columns, and the margin.
        # Where two rules take turns, a row that the first leaves as it is may yet change under the second.
        forced = -1 if done == 1 and words_at(tables)[0] != words_at(tables)[1] else 0
        still_busy = 0
        for k in range(count):
            j = busy[k]
            chosen[j] = ((chosen[j] << 1) | chosen[j] | (chosen[j] >> 1) | forced) & reach
            busy[still_busy] = j
            still_busy += chosen[j] != 0
        count = still_busy
        if not count:
            return
        source, target = scratch + (done & 1) * _ARRAY_BYTES, scratch + (~done & 1) * _ARRAY_BYTES
        for k in range(count):
            offset = busy[k] * block_bytes
            call(words_at(tables)[done & 1], source + offset, target + offset, scratch + _CHOSEN + 8 * busy[k], reach)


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
