"""Larger than Life, by running sums. A leaf is at least twice as wide as the range.

Only the part of a block near its cells is laid out, as one flat array, so that each pass over it is one long loop. What
a pass takes from beyond the end of a row lands only in cells that cannot reach the centre.
"""

import numpy as np

from hashlife.engine.steppers.byte_leaves import ByteStepper
from hashlife.engine.store.hash_table import copy_leaf
from hashlife.engine.store.memory_layout import key_at, quarters_of
from hashlife.jit import Kernel, helper, view_as
from hashlife.jit.intrinsics import Struct, bytes_at, struct_type, words_at
from hashlife.rules.larger_than_life import LargerThanLife

_LEAST_SIDE = 32
_PIECE = 2 * _LEAST_SIDE
"""Rows are laid out in whole pieces of so many cells."""
_BAND_CELLS = 1 << 12
"""So many are summed together, so that they stay in the fastest cache."""
_TABLES = struct_type(
    *("side", "radius", "states", "reaches", "count_bytes", "is_square", "is_diamond"),
    "spread",  # How far beyond the box of the live cells one can be born.
    *("least_birth", "most_birth", "least_survival", "most_survival"),
    *("is_inverted_when_even", "is_inverted_when_odd"),  # Whether the cells shown are the dead ones, so much later.
)
_tables_at = view_as(_TABLES)
_shorts_at, _longs_at = view_as(np.dtype(np.uint16)), view_as(np.dtype(np.uint32))


class SumStepper(ByteStepper):
    def __init__(self, rule: LargerThanLife) -> None:
        # Where empty space blinks, a block must advance an even number of generations for its result to be reused.
        least_reach = 2 * rule.radius if rule.alternates else rule.radius
        side = max(2 << (least_reach - 1).bit_length(), _LEAST_SIDE)
        super().__init__(rule.states, side)
        self.generations = 1 << ((side // 2 // rule.radius).bit_length() - 1)
        count_bytes = 1 if rule.size < 255 else 2 if rule.size < (1 << 16) - 1 else 4
        self.scratch_bytes = (1 + 4 * count_bytes) * (2 * side + 2) * 2 * side
        self._reaches = np.array(rule.reaches, np.int64)
        least, most = (rule.survival[0], rule.survival[-1]) if rule.survival else (1, 0)
        first, last = rule.birth[0], rule.birth[-1]
        spread = max(rule.radius + 1 + first // -(2 * rule.radius + 1), 0) if first else 2 * side
        shapes = (rule.shape == "M", rule.shape == "N" and side > _LEAST_SIDE)
        fields = (side, rule.radius, rule.states, self._reaches.ctypes.data, count_bytes, *shapes, spread)
        itself = not rule.counts_itself  # Sums always take it in.
        inverted = (rule.is_inverted(0), rule.is_inverted(1))
        self._tables = np.array([(*fields, first, last, least + itself, most + itself, *inverted)], _TABLES)
        self.address, self.tables = _step_blocks.address(), self._tables.ctypes.data


@Kernel
def _step_blocks(tables: int, leaves: int, keys: int, count: int, generations: int, scratch: int, centres: int) -> None:
    rule = _tables_at(tables)
    side, size, reach = rule.side, (2 * rule.side + 2) * 2 * rule.side, generations * rule.radius
    for j in range(count):
        key, centre = key_at(keys, j), centres + j * side * side
        for word in range((side * side) >> 3):
            words_at(centre)[word] = 0
        left, top, right, bottom = _live_part(rule, leaves, key, generations, scratch)
        if left >= right or top >= bottom:
            continue
        width = (right + reach - ((left - reach) & -8) + _PIECE - 1) & -_PIECE
        corner = min((left - reach) & -8, 2 * side - width)
        for row in range(top - reach, bottom + reach):
            _copy_row(leaves, side, key, row, corner, width, scratch + row * width)
        if rule.is_inverted_when_even:
            _invert(scratch + (top - reach) * width, (bottom - top + 2 * reach) * width)
        for margin in range(reach - rule.radius, -1, -rule.radius):
            if rule.count_bytes == 1:
                _step(rule, scratch, bytes_at(scratch + size), size, width, top - margin, bottom + margin)
            elif rule.count_bytes == 2:
                _step(rule, scratch, _shorts_at(scratch + size), size, width, top - margin, bottom + margin)
            else:
                _step(rule, scratch, _longs_at(scratch + size), size, width, top - margin, bottom + margin)
        if rule.is_inverted_when_odd if generations & 1 else rule.is_inverted_when_even:
            _invert(scratch + top * width, (bottom - top) * width)
        for row in range(top, bottom):
            source, target = scratch + row * width + left - corner, centre + (row - side // 2) * side + left - side // 2
            _copy(source, target, right - left)


@helper
def _invert(cells: int, count: int) -> None:
    """Swap the states 0 and 1. A rule whose background is hidden is stepped on its true cells."""
    for place in range(count):
        bytes_at(cells)[place] ^= np.uint8(1)


@helper
def _live_part(rule: Struct, leaves: int, key: Struct, generations: int, columns: int) -> tuple[int, int, int, int]:
    """The ends of a box in the block, outside which its centre will be empty. Its sides are whole words."""
    side, words, spread = rule.side, rule.side >> 3, generations * rule.spread
    first, stop = side // 2, side // 2 + side
    if side == _LEAST_SIDE or not rule.least_birth:  # Looking would take longer than stepping.
        return first, first, stop, stop
    left, top, right, bottom = 4 * side, 4 * side, -2 * side, -2 * side
    for quarter, leaf in enumerate(quarters_of(key)):
        seen = words_at(columns)
        for word in range(words):
            seen[word] = 0
        for row in range(side):
            cells, any_cell = words_at(leaves + (leaf * side + row) * side), 0
            for word in range(words):
                any_cell |= cells[word]
                seen[word] |= cells[word]
            if any_cell:
                top, bottom = min(top, (quarter >> 1) * side + row), max(bottom, (quarter >> 1) * side + row + 1)
        for word in range(words):
            if seen[word]:
                left, right = (
                    min(left, (quarter & 1) * side + 8 * word),
                    max(right, (quarter & 1) * side + 8 * word + 8),
                )
    return (
        max((left - spread) & -8, first),
        max(top - spread, first),
        min((right + spread + 7) & -8, stop),
        min(bottom + spread, stop),
    )


@helper
def _copy_row(leaves: int, side: int, key: Struct, row: int, corner: int, width: int, target: int) -> None:
    nw, ne, sw, se = quarters_of(key)
    west, east, place = (nw, ne, row) if row < side else (sw, se, row - side)
    in_west = max(min(side - corner, width), 0)
    _copy(leaves + (west * side + place) * side + corner, target, in_west)
    _copy(leaves + (east * side + place) * side + corner + in_west - side, target + in_west, width - in_west)


@helper
def _copy(source: int, target: int, size: int) -> None:
    if size == _LEAST_SIDE:
        copy_leaf(source, target, _LEAST_SIDE)
    else:
        copy_leaf(source, target, size)


@helper
def _step(rule: Struct, block: int, sums: Struct, size: int, width: int, first: int, stop: int) -> None:
    """Step those rows in place. `sums` holds four arrays of that size, which may wrap: only differences count."""
    radius, cells = rule.radius, bytes_at(block)
    # The first array has, one row further down, the live cells of each column so far.
    for x in range(width):
        sums[(first - radius) * width + x] = sums[size + x] = 0
    for row in range((first - radius) * width, (stop + radius) * width, width):
        for piece in range(0, width, _PIECE):
            for x in range(piece, piece + _PIECE):  # With an unknown length, LLVM gives up on vectors for narrow rows.
                sums[row + width + x] = sums[size + x] = sums[size + x] + (cells[row + x] == 1)
    if rule.is_diamond:
        _sum_diagonals(sums, size, (first - radius) * width, (stop + radius + 1) * width, width)
    rows = max(_BAND_CELLS // width, 1)
    for band in range(first, stop, rows):
        start, end = band * width + radius, min(band + rows, stop) * width - radius
        counts = size - band * width + _PIECE  # Every band uses the same memory.
        if rule.is_square:
            _sum_squares(sums, counts, size, start - radius, end + radius, radius, width)
        elif rule.is_diamond:
            _sum_diamonds(sums, counts, size, start, end, radius, width)
        else:
            _sum_columns(sums, counts, start, end, rule, width)
        _decide(rule, cells, sums, counts, size, start, end)


@helper
def _sum_diagonals(sums: Struct, size: int, start: int, end: int, width: int) -> None:
    """Running sums of the first array: down to the right in the third, and down to the left in the fourth."""
    for piece in range(start, end, _PIECE):
        for x in range(_PIECE):
            sums[2 * size + piece + x] = sums[piece + x] + sums[2 * size + piece + x - width - 1]
        for x in range(_PIECE):
            sums[3 * size + piece + x] = sums[piece + x] + sums[3 * size + piece + x - width + 1]


@helper
def _sum_diamonds(sums: Struct, counts: int, size: int, start: int, end: int, radius: int, width: int) -> None:
    """The columns' ends lie on the four sides, each of which is a difference along a diagonal."""
    right, left, top, bottom = 2 * size, 3 * size, -radius * width, (radius + 1) * width
    for x in range(start, end):
        lower = sums[right + x + bottom] - sums[right + x - radius - 1]
        lower += sums[left + x + bottom - width + 1] - sums[left + x + radius + 1]
        upper = (
            sums[right + x + radius]
            - sums[right + x + top]
            + sums[left + x - radius]
            - sums[left + x + top - width + 1]
        )
        sums[counts + x] = lower - upper


@helper
def _sum_squares(sums: Struct, counts: int, size: int, start: int, end: int, radius: int, width: int) -> None:
    """Sums of 1, 2, 4 and more columns take turns in the third and fourth array."""
    ones, others, span, taken = counts + size, counts + 2 * size, 1, 1
    for x in range(start, end):
        sums[ones + x] = sums[counts + radius + x] = sums[x + (radius + 1) * width] - sums[x - radius * width]
    while span <= radius:
        for x in range(start, end - 2 * span + 1):
            sums[others + x] = sums[ones + x] + sums[ones + x + span]
        ones, others, span = others, ones, 2 * span
        if (2 * radius) & span:
            for x in range(start, end - 2 * radius):
                sums[counts + radius + x] += sums[ones + taken + x]
            taken += span


@helper
def _sum_columns(sums: Struct, counts: int, start: int, end: int, rule: Struct, width: int) -> None:
    for x in range(start, end):
        sums[counts + x] = 0
    for dx in range(-rule.radius, rule.radius + 1):
        reach = words_at(rule.reaches)[abs(dx)]
        below, above = dx + (reach + 1) * width, dx - reach * width
        for x in range(start, end):
            sums[counts + x] += sums[x + below] - sums[x + above]


@helper
def _decide(rule: Struct, cells: Struct, sums: Struct, counts: int, size: int, start: int, end: int) -> None:
    # By way of the array, the bounds get its narrow type, and so does the loop.
    sums[size], sums[size + 1] = rule.least_birth, rule.most_birth
    sums[size + 2], sums[size + 3] = rule.least_survival, rule.most_survival
    least_birth, most_birth, least_survival, most_survival = sums[size], sums[size + 1], sums[size + 2], sums[size + 3]
    last = np.uint8(rule.states - 1)
    for x in range(start, end):
        count, state = sums[counts + x], cells[x]
        is_born = (count >= least_birth) & (count <= most_birth)
        survives = (state == 1) & (count >= least_survival) & (count <= most_survival)
        older = np.uint8(0) if state == last else np.uint8(state + 1)
        cells[x] = np.uint8(is_born) if state == 0 else np.uint8(1) if survives else older
