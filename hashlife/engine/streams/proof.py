"""Prove that a node holds only bands of lanes that cannot touch, each of which moves as a whole along the lanes.

Step the node for one period, and note the lanes that have cells in any phase. Those that lie close together make a
band. Suppose that each band ends as it began, but for a move of its own. Then each later period is the first again,
with every band moved on: a move keeps a band on its lanes, and no cell's fate depends on two bands.

Cells outside the node are unknown, so the period is known only where they cannot reach. That is enough, since the same
margin is lost in every period, and the result lies within what is left. Nothing here knows what a ship looks like.
"""

from hashlife.engine.store.memory_layout import NODE_BYTES, WHOLE
from hashlife.engine.streams.lanes import (
    AXES,
    COURSES,
    OCCUPIED,
    REFUTED,
    SETS,
    band,
    lanes_from,
    square,
    square_address,
)
from hashlife.jit import helper, subroutine
from hashlife.jit.intrinsics import Array, Struct, call, lowest_bit, slots_at, words_at

_DIAGONAL_GAP, _STRAIGHT_GAP = 4, 3
"""The least distance between bands. On a diagonal, a dead cell may see one cell of each, which is too few for birth."""
_SAMPLE = 16
"""Every so many blocks are probed first, since whatever is no stream is seldom small."""
_LISTING, _PROBING = 1, 4
"""The work for a square, and for a block."""
_BEYOND = 1 << 60


@subroutine
def prove(scratch: Struct, tables: Array, root: int, probe: int) -> bool:
    """If so, the scratch space is left with the axis and the bands."""
    first = _list_blocks(scratch, tables, root)
    scratch.work += _LISTING * scratch.count
    for axis in range(len(AXES) if first else 0):
        scratch.axis, scratch.a, scratch.b = axis, AXES[axis, 2], AXES[axis, 3]
        size = _clear_sets(scratch, first)
        if size and _probe_blocks(scratch, tables[0, WHOLE].rows, first, probe) and _list_bands(scratch, size):
            return True
    return False


@subroutine
def _list_blocks(scratch: Struct, tables: Array, root: int) -> int:
    """List every 2x2 leaves with cells, at the place of the first. Return where they begin, or 0 if they do not fit."""
    for k in range(4):
        top = square(scratch, k)
        for j in range(4):
            top.ids[j] = root * (j == k)
        top.x, top.y = -(k & 1), -(k >> 1)
    first, end = 0, 4
    for above in range(scratch.height, 0, -1):
        rows, last = tables[above, WHOLE].rows, end
        for place in range(first, last):
            if end + 4 > scratch.most_squares:
                scratch.count = end
                return 0
            end = _list_quarters(scratch, square(scratch, place), rows, end)
        first = last
    scratch.count = end
    return first


@helper
def _list_quarters(scratch: Struct, parent: Struct, rows: int, end: int) -> int:
    """The 2x2 squares that begin in each quarter of the parent's first."""
    nw, ne = slots_at(rows + parent.ids[0] * NODE_BYTES), slots_at(rows + parent.ids[1] * NODE_BYTES)
    sw, se = slots_at(rows + parent.ids[2] * NODE_BYTES), slots_at(rows + parent.ids[3] * NODE_BYTES)
    x, y = 2 * parent.x, 2 * parent.y
    end += _put(square(scratch, end), x, y, nw[0], nw[1], nw[2], nw[3])
    end += _put(square(scratch, end), x + 1, y, nw[1], ne[0], nw[3], ne[2])
    end += _put(square(scratch, end), x, y + 1, nw[2], nw[3], sw[0], sw[1])
    return end + _put(square(scratch, end), x + 1, y + 1, nw[3], ne[2], sw[1], se[0])


@helper
def _put(found: Struct, x: int, y: int, nw: int, ne: int, sw: int, se: int) -> bool:
    """Return whether it has cells."""
    found.x, found.y = x, y
    found.ids[0], found.ids[1], found.ids[2], found.ids[3] = nw, ne, sw, se
    return nw | ne | sw | se != 0


@helper
def _centre_byte(scratch: Struct, block: Struct) -> int:
    """Where the lanes of its centre begin."""
    return int(scratch.a * (4 * block.x + 2) + scratch.b * (4 * block.y + 2))


@subroutine
def _clear_sets(scratch: Struct, first: int) -> int:
    """Return how many words of each the blocks need, or 0 if they do not fit."""
    least = most = _centre_byte(scratch, square(scratch, first))
    for place in range(first, scratch.count):
        byte = _centre_byte(scratch, square(scratch, place))
        least, most = min(least, byte), max(most, byte)
    scratch.first_byte, size = least, (most - least) // 8 + 2
    if 8 * size > scratch.set_bytes:
        return 0
    scratch.work += size // 4
    for which in range(SETS):
        for k in range(size):
            lanes_from(scratch, which, least)[k] = 0
    return size


@subroutine
def _probe_blocks(scratch: Struct, leaves: int, first: int, probe: int) -> bool:
    """False as soon as some lane can follow no course."""
    side, probed = 1 << scratch.height, words_at(scratch.probed)
    for start in range(first, first + _SAMPLE):
        for place in range(start, scratch.count, _SAMPLE):
            block = square(scratch, place)
            columns, rows = _inside(block.x, side), _inside(block.y, side)
            call(probe, leaves, square_address(scratch, place), columns, rows, scratch.axis, scratch.probed)
            scratch.work += _PROBING
            byte, hopeless = _centre_byte(scratch, block), -1
            for which in range(SETS):
                lanes = lanes_from(scratch, which, byte)
                lanes[0] |= probed[which]
                hopeless &= lanes[0]
            if hopeless:
                return False
    return True


@helper
def _inside(place: int, side: int) -> int:
    """A bit for each of a block's columns or rows that is in the node."""
    return -1 << 32 if place < 0 else (1 << 32) - 1 if place == side - 1 else -1


@subroutine
def _list_bands(scratch: Struct, size: int) -> bool:
    """False if one can follow no course, or they do not fit."""
    gap = _DIAGONAL_GAP if scratch.a * scratch.b else _STRAIGHT_GAP
    count = first = last = possible = 0
    for word in range(size):
        occupied = lanes_from(scratch, OCCUPIED, scratch.first_byte)[word]
        while occupied:
            bit = lowest_bit(occupied)
            lane, occupied = 8 * scratch.first_byte + 64 * word + bit, occupied & (occupied - 1)
            if not possible or lane - last >= gap:
                count = _add_band(scratch, count, first, last, possible)
                first, possible = lane, (1 << COURSES) - 1
            last = lane
            for course in range(COURSES):
                possible &= ~(((lanes_from(scratch, REFUTED + course, scratch.first_byte)[word] >> bit) & 1) << course)
            if not possible or count + 2 > scratch.most_bands:
                return False
    band(scratch, _add_band(scratch, count, first, last, possible)).first = _BEYOND
    return True


@helper
def _add_band(scratch: Struct, count: int, first: int, last: int, possible: int) -> int:
    """It follows one of the `possible` courses, if there are any. Return the new count."""
    if not possible:
        return count
    if not count or not (possible >> band(scratch, count - 1).course) & 1:
        band(scratch, count).first, band(scratch, count).course = first, lowest_bit(possible)
        count += 1
    band(scratch, count - 1).last = last
    return count
