"""Larger than Life, by running sums. A leaf is at least twice as wide as the range.

A block is one flat array, so that each pass over it is one long loop. What a pass takes from beyond the end of a row
lands only in cells that cannot reach the centre.
"""

import numpy as np

from hashlife.engine.steppers.byte_leaves import ByteStepper
from hashlife.engine.store.layout import key_at, quarters_of
from hashlife.jit import Kernel, helper, view_as
from hashlife.jit.intrinsics import Struct, bytes_at, struct_type, words_at
from hashlife.rules.larger_than_life import LargerThanLife

_LEAST_SIDE = 32
_TABLES = struct_type(
    *("side", "radius", "states", "reaches", "count_bytes", "is_square"),
    *("least_birth", "most_birth", "least_survival", "most_survival"),
)
_tables_at = view_as(_TABLES)
_shorts_at, _longs_at = view_as(np.dtype(np.uint16)), view_as(np.dtype(np.uint32))


class SumStepper(ByteStepper):
    def __init__(self, rule: LargerThanLife) -> None:
        side = max(2 << (rule.radius - 1).bit_length(), _LEAST_SIDE)
        super().__init__(rule.states, side)
        self.generations = 1 << ((side // 2 // rule.radius).bit_length() - 1)
        count_bytes = 1 if rule.cells < 255 else 2 if rule.cells < (1 << 16) - 1 else 4
        self.scratch_bytes = (1 + 4 * count_bytes) * (2 * side + 2) * 2 * side
        self._reaches = np.array(rule.reaches, np.int64)
        (least, most), (first, last) = rule.survival, rule.birth
        fields = (side, rule.radius, rule.states, self._reaches.ctypes.data, count_bytes, rule.shape == "M")
        itself = not rule.counts_itself  # Sums always take it in.
        self._tables = np.array([(*fields, first, last, least + itself, most + itself)], _TABLES)
        self.address, self.tables = _step_blocks.address(), self._tables.ctypes.data


@Kernel
def _step_blocks(tables: int, leaves: int, keys: int, count: int, generations: int, scratch: int, centres: int) -> None:
    rule = _tables_at(tables)
    side, size = rule.side, (2 * rule.side + 2) * 2 * rule.side
    for j in range(count):
        _lay_out(leaves, side, key_at(keys, j), scratch)
        for left in range(generations - 1, -1, -1):
            first = side // 2 - left * rule.radius
            if rule.count_bytes == 1:
                _step(rule, scratch, bytes_at(scratch + size), size, first, 2 * side - first)
            elif rule.count_bytes == 2:
                _step(rule, scratch, _shorts_at(scratch + size), size, first, 2 * side - first)
            else:
                _step(rule, scratch, _longs_at(scratch + size), size, first, 2 * side - first)
        for row in range(side):
            source, target = (
                words_at(scratch + (side // 2 + row) * 2 * side + side // 2),
                words_at(centres + (j * side + row) * side),
            )
            for word in range(side >> 3):
                target[word] = source[word]


@helper
def _lay_out(leaves: int, side: int, key: Struct, block: int) -> None:
    """A block's cells in reading order."""
    words = side >> 3
    for quarter, leaf in enumerate(quarters_of(key)):
        source, target = (
            words_at(leaves + leaf * side * side),
            words_at(block + (quarter & 1) * side + (quarter & 2) * side * side),
        )
        for row in range(side):
            for word in range(words):
                target[2 * words * row + word] = source[words * row + word]


@helper
def _step(rule: Struct, block: int, sums: Struct, size: int, first: int, stop: int) -> None:
    """Step those rows in place. `sums` holds four arrays of that size, which may wrap: only differences count."""
    width, radius, cells = 2 * rule.side, rule.radius, bytes_at(block)
    # The first array has, one row further down, the live cells of each column so far.
    for x in range((first - radius) * width, (first - radius + 1) * width):
        sums[x] = 0
    for piece in range((first - radius) * width, (stop + radius) * width, 2 * _LEAST_SIDE):
        for x in range(2 * _LEAST_SIDE):  # With an unknown length, LLVM would give up on vectors for narrow rows.
            sums[piece + width + x] = sums[piece + x] + (cells[piece + x] == 1)
    start, end = first * width + radius, stop * width - radius
    if rule.is_square:
        _sum_squares(sums, size, start - radius, end + radius, radius, width)
    else:
        _sum_columns(sums, size, start, end, rule, width)
    _decide(rule, cells, sums, size, start, end)


@helper
def _sum_squares(sums: Struct, size: int, start: int, end: int, radius: int, width: int) -> None:
    """Into the second array. Sums of 1, 2, 4 and more columns take turns in the other two."""
    ones, others, span, taken = 2 * size, 3 * size, 1, 1
    for x in range(start, end):
        sums[ones + x] = sums[size + radius + x] = sums[x + (radius + 1) * width] - sums[x - radius * width]
    while span <= radius:
        for x in range(start, end - 2 * span + 1):
            sums[others + x] = sums[ones + x] + sums[ones + x + span]
        ones, others, span = others, ones, 2 * span
        if (2 * radius) & span:
            for x in range(start, end - 2 * radius):
                sums[size + radius + x] += sums[ones + taken + x]
            taken += span


@helper
def _sum_columns(sums: Struct, size: int, start: int, end: int, rule: Struct, width: int) -> None:
    for x in range(start, end):
        sums[size + x] = 0
    for dx in range(-rule.radius, rule.radius + 1):
        reach = words_at(rule.reaches)[abs(dx)]
        below, above = dx + (reach + 1) * width, dx - reach * width
        for x in range(start, end):
            sums[size + x] += sums[x + below] - sums[x + above]


@helper
def _decide(rule: Struct, cells: Struct, sums: Struct, size: int, start: int, end: int) -> None:
    # By way of the array, the bounds get its narrow type, and so does the loop.
    sums[0], sums[1] = rule.least_birth, rule.most_birth
    sums[2], sums[3] = rule.least_survival, rule.most_survival
    least_birth, most_birth, least_survival, most_survival = sums[0], sums[1], sums[2], sums[3]
    last = np.uint8(rule.states - 1)
    for x in range(start, end):
        count, state = sums[size + x], cells[x]
        is_born = (count >= least_birth) & (count <= most_birth)
        survives = (state == 1) & (count >= least_survival) & (count <= most_survival)
        older = np.uint8(0) if state == last else np.uint8(state + 1)
        cells[x] = np.uint8(is_born) if state == 0 else np.uint8(1) if survives else older
