"""Step blocks of 64x64 cells on bit planes, up to 16 generations on.

Plane k holds bit k of every cell's state, and one row of a plane is a word. A block is laid out as two arrays of rows,
one for the even generations and one for the odd. Most of a new block is empty, still or blinking. A row whose
neighbours are as they were two generations ago is so too, and its array already holds it. So only the rows beside a
change are stepped. Changes count only where they can still reach the centre.
"""

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from hashlife.engine.steppers.interface import BlockStepper
from hashlife.engine.steppers.rows import compile_rows
from hashlife.engine.store.copy import StoredTree
from hashlife.engine.store.memory_layout import CACHE_LINE, NodeKey, key_at, quarters_of
from hashlife.engine.store.node_measures import LeafShape
from hashlife.jit import helper, kernel, primitive
from hashlife.jit.branchless import one_if
from hashlife.jit.circuit import I32, I64, Builder, Value, shuffle
from hashlife.jit.intrinsics import call, prefetch, words_at
from hashlife.rules.marked import Marked
from hashlife.rules.transitions import Transitions
from hashlife_rle.tree.quadtree import LEAF_SIDE, Quadtree
from hashlife_rle.tree.states import States, pack, planes_for, with_planes

_WORD_BYTES = 8
_BORDER = LEAF_SIDE // 2
"""So many rows and columns of a block lie on each side of its centre."""
_LEAF_PLANE_BYTES = 4 * LEAF_SIDE
_ARRAY_BYTES = _WORD_BYTES * (2 * LEAF_SIDE + 8)
"""An array has room for eight more rows, since a vector of rows may run past the last."""
_BLOCK_PLANE_BYTES = 2 * _ARRAY_BYTES

_PLANES_TOGETHER = 16
"""So many planes of blocks take turns, so that none waits for its own last generation. They fit the fastest cache."""
_FETCHED_AHEAD = 4
"""Leaves are asked for so many blocks before they are needed, which is about the time that memory takes."""

# After the blocks, the scratch space has a word for each block in each of these two lists.
_CHANGED_ROWS = _PLANES_TOGETHER * _BLOCK_PLANE_BYTES
"""Each block has a bit here for each row that has just changed."""
_BUSY_BLOCKS = _CHANGED_ROWS + _WORD_BYTES * _PLANES_TOGETHER
"""This lists the numbers of the blocks that still have rows to step."""

# The kernel's `rule_data` is three words. The first two are the addresses of the code that steps some rows, in even and
# in odd generations. The third is the number of planes.
_PLANES_WORD = 2

_LEAF_ROWS = ir.VectorType(I32, LEAF_SIDE)
_WIDE_ROWS = ir.VectorType(I64, LEAF_SIDE)


class BitPlaneStepper(BlockStepper):
    """This steps the rules on 3x3 cells that are not tables: two states, Generations, History and Super."""

    generations = _BORDER
    scratch_bytes = _BUSY_BLOCKS + _WORD_BYTES * _PLANES_TOGETHER

    def __init__(self, first: Transitions, second: Transitions) -> None:
        """The two rules take turns. They differ only where empty space blinks."""
        self._planes = planes_for(first.states)
        self._code = {rule: compile_rows(rule, _BLOCK_PLANE_BYTES) for rule in {first, second}}
        self._rule_data = np.array([self._code[first].address, self._code[second].address, self._planes], np.int64)
        self.rule_data = self._rule_data.ctypes.data
        self.address = _step_blocks.address()
        self.leaf_bytes = self._planes * _LEAF_PLANE_BYTES
        live_planes = (
            1 if isinstance(first, Marked) else self._planes
        )  # Marks are not counted, and live states are odd.
        self.shape = LeafShape(LEAF_SIDE, cell_bits=1, live_planes=live_planes)

    def pack(self, states: States) -> NDArray[np.uint8]:
        return pack(states, self._planes).reshape(len(states), -1).view(np.uint8)

    def to_stored(self, tree: Quadtree, memory: int) -> StoredTree:
        leaves = with_planes(tree, self._planes).leaves
        return StoredTree(tree.x, tree.y, leaves.reshape(len(leaves), -1).view(np.uint8), tree.nodes, tree.starts)

    def from_stored(self, tree: StoredTree, memory: int) -> Quadtree:
        leaves = tree.leaves.view(np.uint32).reshape(-1, self._planes, LEAF_SIDE)
        return Quadtree(tree.x, tree.y, leaves, tree.nodes, tree.starts)


@kernel
def _step_blocks(
    rule_data: int, leaves: int, keys: int, count: int, generations: int, scratch: int, centres: int
) -> None:
    """Step a batch of blocks, a group at a time. `BlockStepper` explains the arguments."""
    planes = words_at(rule_data)[_PLANES_WORD]
    leaf_bytes = planes * _LEAF_PLANE_BYTES
    block_bytes = planes * _BLOCK_PLANE_BYTES
    for place in range(min(_FETCHED_AHEAD, count)):
        _prefetch_block(leaves, leaf_bytes, key_at(keys, place))
    for first in range(0, count, _PLANES_TOGETHER // planes):
        blocks = min(_PLANES_TOGETHER // planes, count - first)
        for block in range(blocks):
            if first + block + _FETCHED_AHEAD < count:
                _prefetch_block(leaves, leaf_bytes, key_at(keys, first + block + _FETCHED_AHEAD))
            live_rows = _lay_out(leaves, planes, key_at(keys, first + block), scratch + block * block_bytes)
            words_at(scratch + _CHANGED_ROWS)[block] = live_rows
            words_at(scratch + _BUSY_BLOCKS)[block] = block
        _advance(rule_data, blocks, scratch, block_bytes, generations)
        for plane in range(blocks * planes):
            last_array = scratch + plane * _BLOCK_PLANE_BYTES + (generations & 1) * _ARRAY_BYTES
            _copy_centre(last_array + _WORD_BYTES * _BORDER, centres + first * leaf_bytes + plane * _LEAF_PLANE_BYTES)


@helper
def _prefetch_block(leaves: int, leaf_bytes: int, key: NodeKey) -> None:
    for leaf in quarters_of(key):
        for offset in range(0, leaf_bytes, _LEAF_PLANE_BYTES):  # A plane is two cache lines.
            prefetch(leaves + leaf * leaf_bytes + offset)
            prefetch(leaves + leaf * leaf_bytes + offset + CACHE_LINE)


@helper
def _lay_out(leaves: int, planes: int, key: NodeKey, block: int) -> int:
    """Copy a block's leaves into both its arrays, and return a bit for each row that has cells.

    Those rows count as changed, as if the block had been empty until now.
    """
    nw, ne, sw, se = quarters_of(key)
    leaf_bytes = planes * _LEAF_PLANE_BYTES
    live_rows = 0
    for plane in range(planes):
        source = leaves + plane * _LEAF_PLANE_BYTES
        north = block + plane * _BLOCK_PLANE_BYTES
        south = north + _WORD_BYTES * LEAF_SIDE
        live_rows |= _join(source + nw * leaf_bytes, source + ne * leaf_bytes, north)
        live_rows |= _join(source + sw * leaf_bytes, source + se * leaf_bytes, south) << LEAF_SIDE
    return live_rows


@helper
def _advance(rule_data: int, blocks: int, scratch: int, block_bytes: int, generations: int) -> None:
    """Advance the blocks that are laid out, one generation of all of them at a time."""
    step_rows = words_at(rule_data)
    rows = words_at(scratch + _CHANGED_ROWS)
    busy = words_at(scratch + _BUSY_BLOCKS)
    for done in range(generations):
        in_reach = _centre_and_margin(generations - done - 1)
        # Where two rules take turns, a row that the first leaves as it is may yet change under the second.
        forced_rows = -1 if done == 1 and step_rows[0] != step_rows[1] else 0

        # Turn each block's changed rows into the rows to step, and drop the blocks that have none.
        still_busy = 0
        for place in range(blocks):
            block = busy[place]
            rows[block] = (_with_neighbours(rows[block]) | forced_rows) & in_reach
            busy[still_busy] = block
            still_busy += one_if(rows[block])
        blocks = still_busy
        if not blocks:
            return

        source = scratch + (done & 1) * _ARRAY_BYTES
        target = scratch + (~done & 1) * _ARRAY_BYTES
        for place in range(blocks):
            offset = busy[place] * block_bytes
            own_rows = scratch + _CHANGED_ROWS + _WORD_BYTES * busy[place]
            call(step_rows[done & 1], source + offset, target + offset, own_rows, in_reach)


@helper
def _centre_and_margin(margin: int) -> int:
    """Return a bit for each row, or each column, that lies in the centre or within that margin of it."""
    return ((1 << (LEAF_SIDE + 2 * margin)) - 1) << (_BORDER - margin)


@helper
def _with_neighbours(rows: int) -> int:
    """Add the row above and the row below each of those."""
    return (rows << 1) | rows | (rows >> 1)


@primitive
def _join(builder: Builder, west: Value, east: Value, target: Value) -> Value:
    """Write one plane of two leaves side by side into both arrays. Return a bit for each row that has cells."""
    west_rows = builder.load(builder.inttoptr(west, _LEAF_ROWS.as_pointer()), align=4)
    east_rows = builder.load(builder.inttoptr(east, _LEAF_ROWS.as_pointer()), align=4)
    interleaved = [lane for row in range(LEAF_SIDE) for lane in (row, row + LEAF_SIDE)]
    halves = shuffle(builder, west_rows, east_rows, interleaved)
    for array in (target, builder.add(target, I64(_ARRAY_BYTES))):
        builder.store(builder.bitcast(halves, _WIDE_ROWS), builder.inttoptr(array, _WIDE_ROWS.as_pointer()), align=8)
    has_cells = builder.icmp_unsigned("!=", builder.or_(west_rows, east_rows), _LEAF_ROWS(None))
    return builder.zext(builder.bitcast(has_cells, ir.IntType(LEAF_SIDE)), I64)


@primitive
def _copy_centre(builder: Builder, first_row: Value, leaf: Value) -> None:
    """Copy the middle columns of the centre's rows into one plane of a leaf."""
    rows = builder.load(builder.inttoptr(first_row, _WIDE_ROWS.as_pointer()), align=8)
    centre = builder.trunc(builder.lshr(rows, _WIDE_ROWS([_BORDER] * LEAF_SIDE)), _LEAF_ROWS)
    builder.store(centre, builder.inttoptr(leaf, _LEAF_ROWS.as_pointer()), align=4)
