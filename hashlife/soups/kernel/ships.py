"""Remove escaping spaceships off the field, and restore them again if anything could reach them.

A piece counts as a ship only once it has been seen to repeat, stepped alone on a small field. Removed ships never meet
each other. So the field and the removed ships together are always the true pattern.
"""

import numpy as np

from hashlife.jit import helper, subroutine, view_as
from hashlife.jit.intrinsics import Struct, call, highest_bit, lowest_bit, slots_at
from hashlife.soups.kernel.field import NOWHERE, STRIP_ROWS, Corners, bounds, column, grown, is_empty, is_within, toggle

MOST_SHIPS = 200
FOR_EVER = 1 << 40
SMALL_FIELD_BYTES = 4 * 32
_REACH = 2
_PIECE_GAP = 5
"""Ships nearer than this might never be shown to pass each other, so they are taken as one."""

SHIP = np.dtype(
    [
        ("columns", "i4", (32,)),  # Its cells when it was removed, from word 1 and bit 1 on.
        *((name, "i8") for name in ("removed_at", "left", "top", "period")),
        # At generation t it lies within the box (edges + t * speeds) / period.
        ("edges", "i8", (4,)),
        ("speeds", "i8", (4,)),
    ]
)
SHIPS = np.dtype([("count", "i8"), ("rows", "i8"), ("small_field", "i8"), ("other_small_field", "i8")])
"""The ship after the last is a spare. The small fields have a word of zeros on both sides."""

_ship_at = view_as(SHIP)
_SHIP_BYTES = SHIP.itemsize


@helper
def ship(ships: Struct, number: int) -> Struct:
    return _ship_at(ships.rows + number * _SHIP_BYTES)


@subroutine
def remove(field: Struct, ships: Struct, box: Corners, side: int, now: int, longest_period: int) -> bool:
    """Remove the outermost piece on that side of the pattern's box, if it is a ship that meets no other."""
    left, top, right, bottom = _outermost_piece(field, box, side)
    if max(right - left, bottom - top) >= STRIP_ROWS or ships.count == MOST_SHIPS:
        return False
    new = ship(ships, ships.count)
    new.removed_at, new.left, new.top = now, left, top
    for x in range(32):
        new.columns[x] = column(field, left + x - 1, top, bottom) << 1 if 0 < x <= right - left + 1 else 0
    if not _find_period(field, ships, new, longest_period):
        return False
    _find_extent(field, ships, new)
    for number in range(ships.count):
        if _meet(new, ship(ships, number), now, FOR_EVER):
            return False
    toggle(field, ships.rows + ships.count * _SHIP_BYTES, left - 1, top - 1)
    ships.count += 1
    return True


@subroutine
def first_within_reach(ships: Struct, box: Corners, growth: int, now: int, until: int) -> int:
    """A ship that could be touched by what is in the box, which grows at that speed. -1 if there is none."""
    spare = ship(ships, ships.count)
    spare.period = 1
    for side in range(4):
        spare.speeds[side] = growth if side >= 2 else -growth
        spare.edges[side] = box[side] - now * spare.speeds[side]
    for number in range(ships.count if box[0] <= box[2] else 0):
        if _meet(spare, ship(ships, number), now, until):
            return number
    return -1


@subroutine
def restore(field: Struct, ships: Struct, number: int, now: int, allowed: Corners) -> Corners:
    """Put the ship back, and return its box. If that is not within `allowed`, the ship is lost."""
    restored = ship(ships, number)
    laps, rest = divmod(now - restored.removed_at, restored.period)
    box = _enter_small_field(
        ships, restored, restored.left + laps * restored.speeds[0], restored.top + laps * restored.speeds[1]
    )
    for _ in range(rest):
        box = _step_small_field(field, ships, box)
    if is_within(box, allowed):
        toggle(field, ships.small_field, box[0] - 1, box[1] - 1)
    ships.count -= 1
    for word in range(_SHIP_BYTES // 4):
        slots_at(ships.rows + number * _SHIP_BYTES)[word] = slots_at(ships.rows + ships.count * _SHIP_BYTES)[word]
    return box


@helper
def _outermost_piece(field: Struct, box: Corners, side: int) -> Corners:
    left, top, right, bottom = box
    line = box[side]
    if side & 1:
        x, y = bounds(field.cells, (left, line, right, line))[0], line
    else:
        x, y = line, bounds(field.cells, (line, top, line, bottom))[1]
    piece = (x, y, x, y)
    while max(piece[2] - piece[0], piece[3] - piece[1]) < STRIP_ROWS:
        wider = bounds(field.cells, grown(piece, _PIECE_GAP))
        if wider == piece:
            break
        piece = wider
    return piece


@subroutine
def _enter_small_field(ships: Struct, entering: Struct, left: int, top: int) -> Corners:
    rows = width = 0
    for x in range(32):
        slots_at(ships.small_field)[x] = cells = entering.columns[x]
        rows, width = rows | cells, x if cells else width
    return left, top, left + width - 1, top + highest_bit(rows) - 1


@subroutine
def _step_small_field(field: Struct, ships: Struct, box: Corners) -> Corners:
    """One generation, after which the cells are moved back into the corner. NOWHERE if they die or outgrow it."""
    call(field.sweep_small, ships.small_field, ships.other_small_field, SMALL_FIELD_BYTES)
    later, rows, columns = slots_at(ships.other_small_field), 0, 0
    for x in range(box[2] - box[0] + 3):
        rows, columns = rows | later[x], columns | int(later[x] != 0) << x
    if not rows:
        return NOWHERE
    left, top, right, bottom = lowest_bit(columns), lowest_bit(rows), highest_bit(columns), highest_bit(rows)
    if max(right - left, bottom - top) >= STRIP_ROWS:
        return NOWHERE
    for x in range(max(right - left, box[2] - box[0]) + 1):
        slots_at(ships.small_field)[x + 1] = later[left + x] >> top << 1 if left + x <= right else 0
    return box[0] + left - 1, box[1] + top - 1, box[0] + right - 1, box[1] + bottom - 1


@helper
def _find_period(field: Struct, ships: Struct, new: Struct, longest: int) -> bool:
    box = _enter_small_field(ships, new, 0, 0)
    for period in range(1, longest + 1):
        box, differing = _step_small_field(field, ships, box), 0
        if is_empty(box):
            break
        for x in range(32):
            differing |= slots_at(ships.small_field)[x] ^ new.columns[x]
        if not differing:
            new.period = period
            for side in range(4):
                new.speeds[side] = box[side & 1]
            return box[0] != 0 or box[1] != 0
    return False


@helper
def _find_extent(field: Struct, ships: Struct, new: Struct) -> None:
    box = _enter_small_field(ships, new, new.left, new.top)
    for phase in range(new.period):
        for side in range(4):
            edge = box[side] * new.period - (new.removed_at + phase) * new.speeds[side]
            if not phase or (edge > new.edges[side]) == (side >= 2):
                new.edges[side] = edge
        box = _step_small_field(field, ships, box)


@subroutine
def _meet(one: Struct, other: Struct, first: int, last: int) -> bool:
    """Whether their boxes come within reach in those generations. Each side narrows the span."""
    for side in range(4):
        low, high = (one, other) if side < 2 else (other, one)
        axis = side & 1
        # They are within reach on this side while t * parting <= slack.
        parting = low.speeds[axis] * high.period - high.speeds[axis + 2] * low.period
        slack = (high.edges[axis + 2] + _REACH * high.period) * low.period - low.edges[axis] * high.period
        if min(first * parting, last * parting) > slack:
            return False
        if parting > 0:
            last = min(last, slack // parting)
        elif parting < 0:
            first = max(first, -(slack // -parting))
    return True
