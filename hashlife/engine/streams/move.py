"""The result of a node whose bands are proved never to touch.

In a result's time a band moves by a whole number of sixteenths of the node. So each square of the result has a source
in the node for each course. A square on the lanes of only one band simply is that band's source. The others are listed
from the top down, and then entered in the store from the bottom up.
"""

from hashlife.engine.recursion.shortcut import NEEDS_ROOM
from hashlife.engine.store.hash_table import intern_leaves, intern_nodes
from hashlife.engine.store.memory_layout import NODE_BYTES, WHOLE, free_rows, is_full, set_key
from hashlife.engine.streams.lanes import AXES, COURSES, PARTS, band, square
from hashlife.jit import helper, subroutine
from hashlife.jit.intrinsics import Array, Struct, slots_at
from hashlife_rle.tree.quadtree import LEAF_SIDE

LEAST_HEIGHT = 4
"""There a sixteenth is a leaf."""
MOST_TOGETHER = 64
_LEAF_BYTES = 4 * LEAF_SIDE
_FIRST_BAND = COURSES
"""The place in a square's ids, after its sources, of the first band on its lanes."""
_ENTERING = 4
"""The work for a square."""
_SAVING, _MOST_DOUBLINGS = 4 * PARTS, 20
"""For each new node of a result, the walk would have solved about four at every time on the way."""


@subroutine
def list_result(scratch: Struct, tables: Array, root: int) -> bool:
    """A square's ids are its sources and its first band, until its quarters are listed. False if they do not fit."""
    top = square(scratch, 0)
    top.height, top.x, top.y, top.ids[_FIRST_BAND] = scratch.height - 1, 0, 0, 0
    place, end = 0, 1
    while place < end and square(scratch, place).height:
        if end + 4 > scratch.most_squares:
            return False
        end = _list_quarters(scratch, tables, root, place, end)
        place += 1
    scratch.count = end
    scratch.work += _ENTERING * end
    return True


@subroutine
def _list_quarters(scratch: Struct, tables: Array, root: int, place: int, end: int) -> int:
    parent = square(scratch, place)
    sources, first_band = (parent.ids[0], parent.ids[1], parent.ids[2]), parent.ids[_FIRST_BAND]
    rows, depth = tables[parent.height, WHOLE].rows, scratch.height - parent.height + 1
    for k in range(4):
        child, at = square(scratch, end), first_band
        child.height, child.parent = parent.height - 1, 4 * place + k
        child.x, child.y = 2 * parent.x + (k & 1), 2 * parent.y + (k >> 1)
        parent.ids[k] = 0
        first = _first_lane(scratch, child)
        last = first + (scratch.a + abs(scratch.b)) * ((LEAF_SIDE << child.height) - 1)
        while band(scratch, at).first <= last and band(scratch, at).last < first:
            at += 1
        if band(scratch, at).first > last:
            continue
        for course in range(COURSES):
            if depth > LEAST_HEIGHT:
                child.ids[course] = slots_at(rows + sources[course] * NODE_BYTES)[k]
            else:  # A square larger than a sixteenth has no source of its own.
                child.ids[course] = _source(scratch, tables, root, child, course) if depth == LEAST_HEIGHT else 1
        child.ids[_FIRST_BAND] = at
        if depth >= LEAST_HEIGHT and band(scratch, at + 1).first > last:
            parent.ids[k] = child.ids[band(scratch, at).course]
        else:
            end += child.ids[0] | child.ids[1] | child.ids[2] != 0
    return end


@helper
def _first_lane(scratch: Struct, found: Struct) -> int:
    side, margin = LEAF_SIDE << found.height, LEAF_SIDE << (scratch.height - 2)
    corner = scratch.a * (margin + side * found.x) + scratch.b * (margin + side * found.y)
    return int(corner - (side - LEAF_SIDE) * (scratch.b < 0))


@subroutine
def _source(scratch: Struct, tables: Array, root: int, found: Struct, course: int) -> int:
    """The sixteenth of the node that moves to that square."""
    x = found.x + 4 - (course - 1) * AXES[scratch.axis, 0]
    y = found.y + 4 - (course - 1) * AXES[scratch.axis, 1]
    for bit in range(LEAST_HEIGHT - 1, -1, -1):
        quarters = slots_at(tables[found.height + bit + 1, WHOLE].rows + root * NODE_BYTES)
        root = quarters[2 * ((y >> bit) & 1) + ((x >> bit) & 1)]
    return root


@subroutine
def enter_result(state: Struct, scratch: Struct, tables: Array, keys: Array, ids: Array) -> int:
    """Return its id. After NEEDS_ROOM it can go on."""
    while scratch.count:
        height, count = square(scratch, scratch.count - 1).height, 1
        most = min(scratch.count, MOST_TOGETHER, state.most_centres)
        while count < most and square(scratch, scratch.count - 1 - count).height == height:
            count += 1
        if is_full(state, tables, height, WHOLE, count):
            return NEEDS_ROOM
        scratch.count -= count
        table, free = tables[height, WHOLE], free_rows(tables[height, WHOLE])
        for j in range(count):
            found = square(scratch, scratch.count + j)
            if height:
                set_key(keys[j], found.ids[0], found.ids[1], found.ids[2], found.ids[3])
            else:
                _join_leaves(scratch, found, table.rows, state.centres + j * _LEAF_BYTES)
        if height:
            intern_nodes(table, keys, ids[:count])
            scratch.saved += (free - free_rows(table)) * _SAVING << min(scratch.height - 1 - height, _MOST_DOUBLINGS)
        else:
            intern_leaves(table, state.centres, keys, ids[:count])
        for j in range(count if scratch.count else 0):
            parent = square(scratch, scratch.count + j).parent
            square(scratch, parent >> 2).ids[parent & 3] = ids[j]
    return int(ids[0])


@subroutine
def _join_leaves(scratch: Struct, found: Struct, leaves: int, target: int) -> None:
    a, b, joined = scratch.a, scratch.b, slots_at(target)
    first, at = _first_lane(scratch, found), found.ids[_FIRST_BAND]
    for row in range(LEAF_SIDE):
        joined[row] = 0
    while band(scratch, at).first < first + 63:
        start, stop = max(band(scratch, at).first - first, 0), min(band(scratch, at).last + 1 - first, 63)
        lanes = (-1 << start) & ~(-1 << stop)
        source = slots_at(leaves + found.ids[band(scratch, at).course] * _LEAF_BYTES)
        for row in range(LEAF_SIDE):
            moved = lanes >> (b * row + (LEAF_SIDE - 1) * (b < 0))
            joined[row] |= source[row] & (moved if a else -(moved & 1))
        at += 1
