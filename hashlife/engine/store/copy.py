"""Copy a quadtree into the store, and a result back out.

Both cost one lookup per distinct node, a small part of even the shortest step. In return the store
holds nothing that users own, so it can be collected or thrown away without asking anyone.
"""

from hashlife.engine.recursion.walk import DONE, FULL, PARTIAL, PAUSED, WHOLE, is_full
from hashlife.engine.store.hash_table import copy_leaf, intern_leaves, intern_nodes, node, set_key
from hashlife.engine.store.layout import LEAF_BYTES, NODE_BYTES
from hashlife.jit import helper, kernel
from hashlife.jit.intrinsics import Array, Struct, address_of, slots_at

_BATCH = 256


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
            intern_leaves(tables[0, WHOLE], address_of(leaves) + state.row * LEAF_BYTES, keys, found)
        state.row += count
        work -= count

    quarters = ids[len(leaves) + len(nodes) :]
    if state.height == tree_height:
        for k in range(4):
            quarters[k] = ids[_layer_start(len(leaves), starts, tree_height - 1) + nodes[-1, k]]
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
    intern_nodes(tables[state.top, PARTIAL], keys, ids[:1])
    return DONE


@helper
def _layer_start(leaf_count: int, starts: Array, height: int) -> int:
    return leaf_count + starts[height - 1] if height else 0


@kernel
def trim(tables: Array, height: int, root: int, quarters: Array, moves: Array) -> int:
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
    return slots_at(rows + quarters[(y & 2) + (x >> 1)] * NODE_BYTES)[(y & 1) * 2 + (x & 1)]  # type: ignore[no-any-return]


@helper
def _covering_pair(used: int) -> int:
    for first in (1, 0, 2):
        if used & ~(3 << first) == 0:
            return first
    return -1


@kernel
def list_layers(tables: Array, height: int, listed: Array, ends: Array) -> int:
    """List the distinct descendants of the layer at `height`, layer by layer, while `listed` has room.

    A row of `listed` is a node's four children, then its id in the store, then a spare word. Children
    are store ids until their layer is listed, and places within that layer afterwards. The layer of
    height h is `listed[ends[h + 1] : ends[h]]`. Returns the lowest height listed so far.
    """
    while height > 0:
        first = ends[height]
        if first + 1 + 4 * (first - ends[height + 1]) > len(listed):
            break
        rows, row_bytes = tables[height - 1, WHOLE].rows, NODE_BYTES if height > 1 else LEAF_BYTES
        for k in range(6):
            listed[first, k] = 0
        end = first + 1
        # A row's first word is borrowed to say where it is listed; the list confirms it.
        for parent in range(ends[height + 1], first):
            for k in range(4):
                child = listed[parent, k]
                borrowed = slots_at(rows + child * row_bytes)
                if child and not (first <= borrowed[0] < end and listed[borrowed[0], 4] == child):
                    listed[end, 4], listed[end, 5] = child, borrowed[0]
                    borrowed[0] = end
                    end += 1
                listed[parent, k] = borrowed[0] - first if child else 0
        for row in range(first + 1, end):
            words = slots_at(rows + listed[row, 4] * row_bytes)
            words[0] = listed[row, 5]
            for k in range(4):
                listed[row, k] = words[k]
        height -= 1
        ends[height] = end
    return height


@kernel
def copy_out(tables: Array, listed: Array, ends: Array, leaves: Array, nodes: Array, starts: Array) -> None:
    """Fill a quadtree's arrays from what `list_layers` made."""
    for j in range(len(leaves)):
        source = tables[0, WHOLE].rows + listed[ends[1] + j, 4] * LEAF_BYTES
        copy_leaf(source, address_of(leaves) + j * LEAF_BYTES)
    starts[0] = 0
    for height in range(1, len(starts)):
        starts[height] = starts[height - 1] + ends[height] - ends[height + 1]
        for j in range(ends[height] - ends[height + 1]):
            for k in range(4):
                nodes[starts[height - 1] + j, k] = listed[ends[height + 1] + j, k]
