"""Prove that a node holds only bands of lanes that cannot touch, each of which moves as a whole along the lanes.

Step the node for one period, and note the lanes that have cells in any phase. Those that lie close together make a
band. Suppose that each band ends as it began, but for a move of its own. Then each later period is the first again,
with every band moved on: a move keeps a band on its lanes, and no cell's fate depends on two bands.

Cells outside the node are unknown, so the period is known only where they cannot reach. That is enough, since the same
margin is lost in every period, and the result lies within what is left. Nothing here knows what a ship looks like.

A square of the proof is a group of 2x2 nodes, with their four ids, at the place of the north-west one. The groups
overlap, and hang over the node's edges. So at the height of leaves they are blocks whose centres tile the whole node.
"""

from hashlife.engine.store.memory_layout import WHOLE, Tables, quarter_ids
from hashlife.engine.streams.lanes import (
    AXES,
    COURSES,
    OCCUPIED,
    REFUTED,
    SETS,
    A,
    B,
    Scratch,
    Square,
    band,
    lanes_from,
    square,
    square_address,
)
from hashlife.jit import helper, subroutine
from hashlife.jit.bits import bit_at, lowest_bit, without_lowest_bit
from hashlife.jit.branchless import one_if
from hashlife.jit.intrinsics import call, words_at
from hashlife.rules.life_like import LifeLike

_STRAIGHT_GAP = 3
"""Straight bands are at least so many lanes apart, so that two empty lanes lie between, and no cell sees both."""
_DIAGONAL_GAP = 4
"""Diagonal bands are at least so far apart. A dead cell between them may see one cell of each, but no more."""
_LEAST_FOR_BIRTH = 3
"""So the proof holds only for rules under which such a cell stays dead."""
_CENTRE_CELL = 0b000_010_000

_SAMPLE = 16
"""One block in so many is probed first, since whatever is no stream is seldom small, and is then found early."""
_LISTING_WORK = 1
_PROBING_WORK = 4
"""Probing a block takes about so many times as long as listing a square."""
_WORDS_PER_WORK = 4

_EVERY_COURSE = (1 << COURSES) - 1
_BEYOND = 1 << 60
_DOES_NOT_FIT = 0

# A block has a bit for each of its 64 columns or rows.
_FIRST_LEAF = (1 << 32) - 1
_SECOND_LEAF = ~_FIRST_LEAF
_BOTH_LEAVES = -1


def holds_for(rule: LifeLike) -> bool:
    """Return whether the proof holds for a rule: no dead cell may be born with fewer than three live neighbours."""
    for block in range(512):
        is_dead = not block & _CENTRE_CELL
        is_born = (rule.table >> block) & 1
        if is_dead and is_born and block.bit_count() < _LEAST_FOR_BIRTH:
            return False
    return True


@subroutine
def prove(scratch: Scratch, tables: Tables, root: int, probe: int) -> bool:
    """Return whether a WHOLE node with cells holds only such bands. If so, the scratch has the axis and the bands.

    `probe` is the address of the rule's probe. A node is also refused if the scratch space is too small for it.
    """
    first_block = _list_blocks(scratch, tables, root)
    scratch.work += _LISTING_WORK * scratch.count
    if first_block == _DOES_NOT_FIT:
        return False
    for axis in range(len(AXES)):
        scratch.axis = axis
        scratch.a = AXES[axis, A]
        scratch.b = AXES[axis, B]
        words = _clear_sets(scratch, first_block)
        if words == _DOES_NOT_FIT:
            continue
        if _probe_blocks(scratch, tables[0, WHOLE].rows, first_block, probe) and _list_bands(scratch, words):
            return True
    return False


@subroutine
def _list_blocks(scratch: Scratch, tables: Tables, root: int) -> int:
    """List the squares that have cells, height by height. Return the place of the first block, or `_DOES_NOT_FIT`."""
    for quarter in range(4):  # At the top, the node is each quarter of one group.
        top = square(scratch, quarter)
        for k in range(4):
            top.ids[k] = 0
        top.ids[quarter] = root
        top.x, top.y = -(quarter & 1), -(quarter >> 1)
    first = 0
    end = 4
    for height in range(scratch.height, 0, -1):
        rows = tables[height, WHOLE].rows
        end_of_height = end
        for place in range(first, end_of_height):
            if end + 4 > scratch.most_squares:
                scratch.count = end
                return _DOES_NOT_FIT
            end = _list_quarters(scratch, square(scratch, place), rows, end)
        first = end_of_height
    scratch.count = end
    return first


@helper
def _list_quarters(scratch: Scratch, parent: Square, rows: int, end: int) -> int:
    """List the groups that begin in each quarter of the parent's north-west node. Return the list's new end."""
    nw = quarter_ids(rows, parent.ids[0])
    ne = quarter_ids(rows, parent.ids[1])
    sw = quarter_ids(rows, parent.ids[2])
    se = quarter_ids(rows, parent.ids[3])
    x, y = 2 * parent.x, 2 * parent.y
    end = _append(scratch, end, x, y, nw[0], nw[1], nw[2], nw[3])
    end = _append(scratch, end, x + 1, y, nw[1], ne[0], nw[3], ne[2])
    end = _append(scratch, end, x, y + 1, nw[2], nw[3], sw[0], sw[1])
    return _append(scratch, end, x + 1, y + 1, nw[3], ne[2], sw[1], se[0])


@helper
def _append(scratch: Scratch, end: int, x: int, y: int, nw: int, ne: int, sw: int, se: int) -> int:
    """Write a group at the end of the list, and keep it if it has cells. Return the list's new end."""
    group = square(scratch, end)
    group.x, group.y = x, y
    group.ids[0], group.ids[1], group.ids[2], group.ids[3] = nw, ne, sw, se
    return end + one_if((nw | ne | sw | se) != 0)


@helper
def _centre_byte(scratch: Scratch, block: Square) -> int:
    """Return an eighth of the first lane of a block's centre. A leaf is four bytes wide, and the centre is two in."""
    return scratch.a * (4 * block.x + 2) + scratch.b * (4 * block.y + 2)


@subroutine
def _clear_sets(scratch: Scratch, first_block: int) -> int:
    """Make the sets empty, for all the lanes of the blocks. Return how many words each has, or `_DOES_NOT_FIT`."""
    least = _centre_byte(scratch, square(scratch, first_block))
    most = least
    for place in range(first_block, scratch.count):
        byte = _centre_byte(scratch, square(scratch, place))
        least = min(least, byte)
        most = max(most, byte)
    scratch.first_byte = least
    words = (most - least) // 8 + 2  # The last block's word may straddle two.
    if 8 * words > scratch.set_bytes:
        return _DOES_NOT_FIT
    scratch.work += words // _WORDS_PER_WORK
    for which in range(SETS):
        for k in range(words):
            lanes_from(scratch, which, least)[k] = 0
    return words


@subroutine
def _probe_blocks(scratch: Scratch, leaves: int, first_block: int, probe: int) -> bool:
    """Add what each block does to the sets. Return False as soon as some occupied lane can follow no course."""
    leaves_across = 1 << scratch.height
    probed = words_at(scratch.probed)
    for start in range(first_block, first_block + _SAMPLE):
        for place in range(start, scratch.count, _SAMPLE):
            block = square(scratch, place)
            columns = _known_lines(block.x, leaves_across)
            rows = _known_lines(block.y, leaves_across)
            call(probe, leaves, square_address(scratch, place), columns, rows, scratch.axis, scratch.probed)
            scratch.work += _PROBING_WORK
            byte = _centre_byte(scratch, block)
            in_every_set = -1
            for which in range(SETS):
                lanes = lanes_from(scratch, which, byte)
                lanes[0] |= probed[which]
                in_every_set &= lanes[0]
            if in_every_set:
                return False
    return True


@helper
def _known_lines(place: int, leaves_across: int) -> int:
    """Return a bit for each column of a block at that x, or each row of one at that y, that lies within the node."""
    if place < 0:
        return _SECOND_LEAF
    if place == leaves_across - 1:
        return _FIRST_LEAF
    return _BOTH_LEAVES


@subroutine
def _list_bands(scratch: Scratch, words: int) -> bool:
    """Gather the occupied lanes into bands. Return False if one of them can follow no course, or they do not fit."""
    is_diagonal = scratch.a * scratch.b != 0
    gap = _DIAGONAL_GAP if is_diagonal else _STRAIGHT_GAP
    count = 0
    # The open band has these lanes so far, and a bit for each course that is still possible. At first there is none.
    first = 0
    last = 0
    possible = 0
    for word in range(words):
        occupied = lanes_from(scratch, OCCUPIED, scratch.first_byte)[word]
        while occupied:
            bit = lowest_bit(occupied)
            occupied = without_lowest_bit(occupied)
            lane = 8 * scratch.first_byte + 64 * word + bit
            if not possible or lane - last >= gap:
                count = _close_band(scratch, count, first, last, possible)
                first = lane
                possible = _EVERY_COURSE
            last = lane
            possible &= ~_refuted_courses(scratch, word, bit)
            needed = count + 2  # The open band needs a place, and so does the one beyond all.
            if not possible or needed > scratch.most_bands:
                return False
    count = _close_band(scratch, count, first, last, possible)
    band(scratch, count).first = _BEYOND
    return True


@helper
def _refuted_courses(scratch: Scratch, word: int, bit: int) -> int:
    """Return a bit for each course that the lane at that place in the sets cannot follow."""
    courses = 0
    for course in range(COURSES):
        if bit_at(lanes_from(scratch, REFUTED + course, scratch.first_byte)[word], bit):
            courses |= 1 << course
    return courses


@helper
def _close_band(scratch: Scratch, count: int, first: int, last: int, possible: int) -> int:
    """Add the open band, if there is one, to the `count` that are listed. Return the new count.

    If it can follow the course of the band before it, the two become one, which leaves less to do in moving them.
    """
    if not possible:
        return count
    joins_previous = count > 0 and bit_at(possible, band(scratch, count - 1).course) != 0
    if not joins_previous:
        band(scratch, count).first = first
        band(scratch, count).course = lowest_bit(possible)
        count += 1
    band(scratch, count - 1).last = last
    return count
