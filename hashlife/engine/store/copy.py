"""Copy a tree into the store, and a result back out.

Both cost one lookup per distinct node. A result that stays in the store is only centred afresh for the next step.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.store.hash_table import copy_leaf, intern_leaves, intern_nodes
from hashlife.engine.store.memory_layout import DONE, FULL, NODE_BYTES, PARTIAL, PAUSED, WHOLE, is_full, node, set_key
from hashlife.engine.store.store import Store
from hashlife.jit import Kernel, helper, kernel
from hashlife.jit.intrinsics import Array, Struct, address_of, slots_at
from hashlife_rle.tree.quadtree import Ids

_BATCH = 256
_LISTED = np.dtype([("quarters", "i4", (4,)), ("store_id", "i4"), ("first_word", "i4")])


class StoredTree(NamedTuple):
    """A `Quadtree` whose leaves are those of a block stepper, as rows of bytes."""

    x: int
    y: int
    leaves: NDArray[np.uint8]
    nodes: Ids
    starts: NDArray[np.int64]

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @property
    def nbytes(self) -> int:
        return self.leaves.nbytes + self.nodes.nbytes


@kernel
def copy_in(
    state: Struct, tables: Array, keys: Array, leaves: Array, nodes: Array, starts: Array, ids: Array, work: int
) -> int:
    """Intern a tree and centre it in a PARTIAL node of height `state.top`, whose id is left in `ids[0]`.

    `ids` gets an entry per leaf and then per node. Like `walk`, this can pause: it goes on from
    `state.height` and `state.row`.
    """
    tree_height = len(starts) - 1
    while state.height < tree_height:
        height = state.height
        first = _layer_start(len(leaves), starts, height)
        count = min(len(leaves) + starts[height] - first - state.row, _BATCH)
        if not count:
            state.height, state.row = height + 1, 0
            continue
        if work <= 0:
            return PAUSED
        if is_full(state, tables, height, WHOLE, count):
            return FULL
        found = ids[first + state.row : first + state.row + count]
        if height:
            below = ids[_layer_start(len(leaves), starts, height - 1) :]
            for j in range(count):
                nw, ne, sw, se = nodes[starts[height - 1] + state.row + j]
                set_key(keys[j], below[nw], below[ne], below[sw], below[se])
            intern_nodes(tables[height, WHOLE], keys, found)
        else:
            intern_leaves(tables[0, WHOLE], address_of(leaves) + state.row * leaves.shape[1], keys, found)
        state.row += count
        work -= count

    quarters = ids[len(leaves) + len(nodes) :]
    if state.height == tree_height:
        for k in range(4):
            quarters[k] = ids[_layer_start(len(leaves), starts, tree_height - 1) + nodes[-1, k]]
    return _centre(state, tables, keys, quarters, ids[:1])


@Kernel
def recentre(state: Struct, tables: Array, keys: Array, ids: Array, moves: Array) -> int:
    """Make the node `state.row` of height `state.height` a root, as `copy_in` makes a tree one.

    `state.top` is raised if need be. The corner of the root's centre lies `moves[0]` leaves from that of the node.
    """
    height = _trim_to_cells(tables, state.height, state.row, ids[1:], moves)
    state.top = max(state.top, height + 2)
    for axis in range(2):
        moves[0, axis] = (1 << (height - 1)) - (1 << (state.top - 2))
        for above in range(height + 1, state.height + 1):
            moves[0, axis] += moves[above, axis] << (above - 2)
    state.height = height
    return _centre(state, tables, keys, ids[1:], ids[:1])


@helper
def _centre(state: Struct, tables: Array, keys: Array, quarters: Array, root: Array) -> int:
    while state.height < state.top:
        if is_full(state, tables, state.height, WHOLE, 4):
            return FULL
        set_key(keys[0], 0, 0, 0, quarters[0])
        set_key(keys[1], 0, 0, quarters[1], 0)
        set_key(keys[2], 0, quarters[2], 0, 0)
        set_key(keys[3], quarters[3], 0, 0, 0)
        intern_nodes(tables[state.height, WHOLE], keys, quarters)
        state.height += 1
    if is_full(state, tables, state.top, PARTIAL, 1):
        return FULL
    set_key(keys[0], quarters[0], quarters[1], quarters[2], quarters[3])
    intern_nodes(tables[state.top, PARTIAL], keys, root)
    return DONE


@helper
def _layer_start(leaf_count: int, starts: Array, height: int) -> int:
    return leaf_count + starts[height - 1] if height else 0


def copy_out(store: Store, height: int, root: int, leaf_side: int, spare: int) -> StoredTree | None:
    """The cells of a node, counted from its corner. None if they need more than the `spare` bytes."""
    listed, moves = np.zeros(64, _LISTED), np.zeros((height + 1, 2), np.int64)
    height = lowest = _trim(store.records, height, root, listed["quarters"][1], moves)
    ends = np.zeros(height + 2, np.int64)
    ends[height] = 2
    while lowest:
        count, parents = int(ends[lowest]), int(ends[lowest] - ends[lowest + 1])
        if (count + 2 * parents) * _LISTED.itemsize * 2 > spare:
            return None
        listed, shorter = np.empty(max(count + 4 * parents + 1, 2 * count, 4096), _LISTED), listed
        listed.view(np.uint8)[: count * _LISTED.itemsize] = shorter[:count].view(np.uint8)
        del shorter
        lowest = _list_layers(store.records, lowest, listed, ends)
    node_count, leaf_count = int(ends[1]), int(ends[0] - ends[1])
    if int(ends[0]) * _LISTED.itemsize + node_count * 16 + leaf_count * store.leaf_bytes > spare:
        return None
    leaves, nodes = np.empty((leaf_count, store.leaf_bytes), np.uint8), np.empty((node_count, 4), np.int32)
    starts = np.empty(height + 1, np.int64)
    _fill(store.records, listed, ends, leaves, nodes, starts)
    x = y = 0
    for above, (right, down) in enumerate(moves[height + 1 :].tolist(), height + 1):
        x += (right * leaf_side) << (above - 2)
        y += (down * leaf_side) << (above - 2)
    return StoredTree(x, y, leaves, nodes, starts)


@kernel
def _trim(tables: Array, height: int, root: int, quarters: Array, moves: Array) -> int:
    return _trim_to_cells(tables, height, root, quarters, moves)


@helper
def _trim_to_cells(tables: Array, height: int, root: int, quarters: Array, moves: Array) -> int:
    """Find the smallest window of `root` that holds all its cells, and return its height.

    Its quarters go to `quarters`. On the way down from height h, the corner moves right and down by
    `moves[h]` quarters of that height's side.
    """
    top = node(tables[height, WHOLE].rows, root)
    quarters[0], quarters[1], quarters[2], quarters[3] = top.nw, top.ne, top.sw, top.se
    while height > 1:
        rows = tables[height - 1, WHOLE].rows
        columns_used = rows_used = 0
        for y in range(4):
            for x in range(4):
                if _grandchild(rows, quarters, x, y):
                    columns_used |= 1 << x
                    rows_used |= 1 << y
        x, y = _covering_pair(columns_used), _covering_pair(rows_used)
        if x < 0 or y < 0:
            break
        nw, ne = _grandchild(rows, quarters, x, y), _grandchild(rows, quarters, x + 1, y)
        sw, se = _grandchild(rows, quarters, x, y + 1), _grandchild(rows, quarters, x + 1, y + 1)
        quarters[0], quarters[1], quarters[2], quarters[3] = nw, ne, sw, se
        moves[height, 0], moves[height, 1] = x, y
        height -= 1
    return height


@helper
def _grandchild(rows: int, quarters: Array, x: int, y: int) -> int:
    return slots_at(rows + quarters[(y & 2) + (x >> 1)] * NODE_BYTES)[(y & 1) * 2 + (x & 1)]


@helper
def _covering_pair(used: int) -> int:
    for first in (1, 0, 2):
        if used & ~(3 << first) == 0:
            return first
    return -1


@kernel
def _list_layers(tables: Array, height: int, listed: Array, ends: Array) -> int:
    """List the distinct descendants of the layer at `height`, layer by layer, while `listed` has room.

    Quarters are store ids until their layer is listed, and places within that layer afterwards. The layer of
    height h is `listed[ends[h + 1] : ends[h]]`. Returns the lowest height listed so far.
    """
    while height > 0 and ends[height] + 1 + 4 * (ends[height] - ends[height + 1]) <= len(listed):
        ends[height - 1] = _list_layer(tables[height - 1, WHOLE], listed, ends[height + 1], ends[height])
        height -= 1
    return height


@helper
def _list_layer(table: Struct, listed: Array, first_parent: int, first: int) -> int:
    """A row's first word is borrowed to say where it is listed, and the list confirms it. Returns the end."""
    rows, row_bytes, end = table.rows, table.row_bytes, first + 1
    listed[first].store_id = listed[first].first_word = 0
    for parent in range(first_parent, first):
        for k in range(4):
            child = listed[parent].quarters[k]
            borrowed = slots_at(rows + child * row_bytes)
            if child and not (first <= borrowed[0] < end and listed[borrowed[0]].store_id == child):
                listed[end].store_id, listed[end].first_word = child, borrowed[0]
                borrowed[0] = end
                end += 1
            listed[parent].quarters[k] = borrowed[0] - first if child else 0
    for place in range(first, end):
        words = slots_at(rows + listed[place].store_id * row_bytes)
        words[0] = listed[place].first_word
        for k in range(4):
            listed[place].quarters[k] = words[k]
    return end


@kernel
def _fill(tables: Array, listed: Array, ends: Array, leaves: Array, nodes: Array, starts: Array) -> None:
    size = leaves.shape[1]
    for j in range(len(leaves)):
        copy_leaf(tables[0, WHOLE].rows + listed[ends[1] + j].store_id * size, address_of(leaves) + j * size, size)
    starts[0] = 0
    for height in range(1, len(starts)):
        starts[height] = starts[height - 1] + ends[height] - ends[height + 1]
        for j in range(ends[height] - ends[height + 1]):
            for k in range(4):
                nodes[starts[height - 1] + j, k] = listed[ends[height + 1] + j].quarters[k]
