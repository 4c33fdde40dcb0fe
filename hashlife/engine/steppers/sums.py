"""Step Larger than Life, by the running sums of `neighbour_counts.py`. A leaf is at least twice as wide as the range.

Only the part of a block near its cells is laid out in the scratch space, with a byte for each cell. It is stepped there
in place. The four arrays of sums follow it.
"""

import numpy as np

from hashlife.engine.steppers.byte_leaves import ByteStepper
from hashlife.engine.steppers.neighbour_counts import (
    PIECE,
    count_by_columns,
    count_diamonds,
    count_squares,
    sum_columns,
    sum_diagonals,
)
from hashlife.engine.store.hash_table import copy_leaf
from hashlife.engine.store.memory_layout import NodeKey, key_at, quarters_of
from hashlife.jit import helper, kernel, view_as
from hashlife.jit.arrays import Pointer
from hashlife.jit.bits import round_up
from hashlife.jit.intrinsics import bytes_at, words_at
from hashlife.jit.structs import Struct
from hashlife.rules.larger_than_life import LargerThanLife

_LEAST_SIDE = PIECE // 2
"""A leaf has at least this side, so that a row of a block is a whole piece."""
_WORD_CELLS = 8
_BAND_CELLS = 1 << 12
"""So many cells are counted together, so that their counts stay in the fastest cache."""


class _SumRule(Struct):
    """This is what the kernel needs to know of a rule. Its counts always take in the cell itself."""

    side: int
    """A leaf has so many cells a side."""
    radius: int
    states: int
    reaches: int
    """This is the address of `LargerThanLife.reaches`."""
    count_bytes: int
    is_square: bool
    is_diamond: bool
    spread: int
    """In one generation, a cell can be born at most so far beyond the box of the live cells."""
    least_birth: int
    most_birth: int
    least_survival: int
    most_survival: int
    is_inverted_when_even: bool
    is_inverted_when_odd: bool
    """These say whether the cells shown are the dead ones, an even and an odd number of generations on."""


_rule_at = view_as(_SumRule)
_shorts_at = view_as(np.uint16)
_longs_at = view_as(np.uint32)


class SumStepper(ByteStepper):
    """This steps Larger than Life. One kernel serves all its rules."""

    def __init__(self, rule: LargerThanLife) -> None:
        # Where empty space blinks, a block must advance an even number of generations for its result to be reused.
        least_reach = 2 * rule.radius if rule.alternates else rule.radius
        side = max(2 << (least_reach - 1).bit_length(), _LEAST_SIDE)
        super().__init__(rule.states, side)
        self.generations = 1 << ((side // 2 // rule.radius).bit_length() - 1)

        # A bound for survival may be one more than the greatest count, and must fit too.
        count_bytes = np.min_scalar_type(rule.size + 1).itemsize
        self.scratch_bytes = (1 + 4 * count_bytes) * _array_size(side)
        self._reaches = np.array(rule.reaches, np.int64)
        least_survival, most_survival = _survival_with_itself(rule)
        self._rule = _SumRule(
            side=side,
            radius=rule.radius,
            states=rule.states,
            reaches=self._reaches.ctypes.data,
            count_bytes=count_bytes,
            is_square=rule.shape == "M",
            is_diamond=rule.shape == "N" and side > _LEAST_SIDE,  # A small diamond is quicker column by column.
            spread=_spread(rule, side),
            least_birth=rule.birth[0],
            most_birth=rule.birth[-1],
            least_survival=least_survival,
            most_survival=most_survival,
            is_inverted_when_even=rule.is_inverted(0),
            is_inverted_when_odd=rule.is_inverted(1),
        )
        self.rule_data = self._rule.own_address
        self.address = _step_blocks.address()


def _array_size(side: int) -> int:
    """Return the elements of each array in the scratch space: a block, and two more rows for the running sums."""
    return (2 * side + 2) * 2 * side


def _survival_with_itself(rule: LargerThanLife) -> tuple[int, int]:
    """Return the least and the greatest count at which a cell survives, if it counts itself."""
    if not rule.survival:
        return 1, 0
    own = 0 if rule.counts_itself else 1
    return rule.survival[0] + own, rule.survival[-1] + own


def _spread(rule: LargerThanLife, side: int) -> int:
    """Return how far beyond the live cells one can be born. It must see enough of their columns to reach its count."""
    if 0 in rule.birth:
        return 2 * side
    tallest_column = 2 * rule.radius + 1
    columns_needed = (rule.birth[0] + tallest_column - 1) // tallest_column
    return max(rule.radius + 1 - columns_needed, 0)


@kernel
def _step_blocks(
    rule_data: int, leaves: int, keys: int, count: int, generations: int, scratch: int, centres: int
) -> None:
    """Step a batch of blocks, one after another. `BlockStepper` explains the arguments."""
    rule = _rule_at(rule_data)
    side = rule.side
    reach = generations * rule.radius
    for block in range(count):
        key = key_at(keys, block)
        centre = centres + block * side * side
        for word in range((side * side) >> 3):
            words_at(centre)[word] = 0
        left, top, right, bottom = _live_part(rule, leaves, key, generations, scratch)
        if left >= right or top >= bottom:
            continue

        # Lay out that part and all that can reach it, in whole pieces that stay within the block.
        leftmost = _down_to_word(left - reach)
        width = round_up(right + reach - leftmost, PIECE)
        first_column = min(leftmost, 2 * side - width)
        for row in range(top - reach, bottom + reach):
            _copy_row(leaves, side, key, row, first_column, width, scratch + row * width)

        _advance(rule, scratch, width, top, bottom, generations)

        for row in range(top, bottom):
            source = scratch + row * width + left - first_column
            target = centre + (row - side // 2) * side + left - side // 2
            _copy(source, target, right - left)


@helper
def _down_to_word(column: int) -> int:
    return column & -_WORD_CELLS


@helper
def _live_part(rule: _SumRule, leaves: int, key: NodeKey, generations: int, scratch: int) -> tuple[int, int, int, int]:
    """Return the left, top, right and bottom edges of the part of a block's centre that can come to have cells.

    The left and right edges lie between words.
    """
    side = rule.side
    first = side // 2
    stop = first + side
    if side == _LEAST_SIDE:  # Looking would take longer than stepping.
        return first, first, stop, stop
    if not rule.least_birth:  # Cells are born anywhere.
        return first, first, stop, stop
    left, top, right, bottom = _box_of_cells(side, leaves, key, scratch)
    spread = generations * rule.spread
    return (
        max(_down_to_word(left - spread), first),
        max(top - spread, first),
        min(round_up(right + spread, _WORD_CELLS), stop),
        min(bottom + spread, stop),
    )


@helper
def _box_of_cells(side: int, leaves: int, key: NodeKey, scratch: int) -> tuple[int, int, int, int]:
    """Return the left, top, right and bottom edges of a block's cells, to the nearest word across.

    If it has none, the edges are the wrong way round, and so far apart that no spread brings them together.
    """
    words = side >> 3
    left = 4 * side
    top = 4 * side
    right = -2 * side
    bottom = -2 * side
    for quarter, leaf in enumerate(quarters_of(key)):
        leaf_left = (quarter & 1) * side
        leaf_top = (quarter >> 1) * side
        in_any_row = words_at(scratch)
        for word in range(words):
            in_any_row[word] = 0
        for row in range(side):
            cells = words_at(leaves + (leaf * side + row) * side)
            in_this_row = 0
            for word in range(words):
                in_this_row |= cells[word]
                in_any_row[word] |= cells[word]
            if in_this_row:
                top = min(top, leaf_top + row)
                bottom = max(bottom, leaf_top + row + 1)
        for word in range(words):
            if in_any_row[word]:
                left = min(left, leaf_left + _WORD_CELLS * word)
                right = max(right, leaf_left + _WORD_CELLS * (word + 1))
    return left, top, right, bottom


@helper
def _copy_row(leaves: int, side: int, key: NodeKey, row: int, first_column: int, width: int, target: int) -> None:
    """Copy `width` cells of a block's row, which lie partly in a western leaf and partly in an eastern one."""
    nw, ne, sw, se = quarters_of(key)
    west = nw if row < side else sw
    east = ne if row < side else se
    leaf_row = row if row < side else row - side
    in_west = max(min(side - first_column, width), 0)
    _copy(leaves + (west * side + leaf_row) * side + first_column, target, in_west)
    _copy(leaves + (east * side + leaf_row) * side + first_column + in_west - side, target + in_west, width - in_west)


@helper
def _copy(source: int, target: int, size: int) -> None:
    """Copy whole words. The commonest size is given as a constant, so that it becomes one move and no loop."""
    if size == _LEAST_SIDE:
        copy_leaf(source, target, _LEAST_SIDE)
    else:
        copy_leaf(source, target, size)


@helper
def _advance(rule: _SumRule, cells: int, width: int, top: int, bottom: int, generations: int) -> None:
    """Advance the rows from `top` to `bottom`. Each generation also steps the rows that can still reach them."""
    size = (2 * rule.side + 2) * 2 * rule.side  # This is `_array_size`.
    reach = generations * rule.radius
    if rule.is_inverted_when_even:
        _invert(cells + (top - reach) * width, (bottom - top + 2 * reach) * width)
    for margin in range(reach - rule.radius, -1, -rule.radius):
        # Each of these calls is compiled for its own width of count.
        if rule.count_bytes == 1:
            _step(rule, bytes_at(cells), bytes_at(cells + size), size, width, top - margin, bottom + margin)
        elif rule.count_bytes == 2:
            _step(rule, bytes_at(cells), _shorts_at(cells + size), size, width, top - margin, bottom + margin)
        else:
            _step(rule, bytes_at(cells), _longs_at(cells + size), size, width, top - margin, bottom + margin)
    ends_inverted = rule.is_inverted_when_odd if generations & 1 else rule.is_inverted_when_even
    if ends_inverted:
        _invert(cells + top * width, (bottom - top) * width)


@helper
def _invert(cells: int, count: int) -> None:
    """Swap the states 0 and 1. A rule whose background is hidden is stepped on its true cells."""
    for place in range(count):
        bytes_at(cells)[place] ^= 1


@helper
def _step(rule: _SumRule, cells: Pointer, sums: Pointer, size: int, width: int, first_row: int, stop_row: int) -> None:
    """Step those rows once, in place. The columns are summed first, so changing a cell disturbs no other's count."""
    radius = rule.radius
    sum_columns(cells, sums, size, width, first_row - radius, stop_row + radius)
    if rule.is_diamond:
        sum_diagonals(sums, size, width, (first_row - radius) * width, (stop_row + radius + 1) * width)
    rows_per_band = max(_BAND_CELLS // width, 1)
    for band in range(first_row, stop_row, rows_per_band):
        start = band * width + radius
        end = min(band + rows_per_band, stop_row) * width - radius
        counts = size + PIECE - band * width  # Every band uses the same memory, one piece into array 1.
        if rule.is_square:
            count_squares(sums, counts, size, width, start, end, radius)
        elif rule.is_diamond:
            count_diamonds(sums, counts, size, width, start, end, radius)
        else:
            count_by_columns(sums, counts, width, start, end, radius, words_at(rule.reaches))
        _decide(rule, cells, sums, counts, size, start, end)


@helper
def _decide(rule: _SumRule, cells: Pointer, sums: Pointer, counts: int, size: int, start: int, end: int) -> None:
    """Give each cell its next state, from its count.

    Everything in the loop must have a narrow type, so that a vector holds many cells. That is why it calls no helper,
    which would widen its arguments, and why it joins conditions with `&`, which has no branch.
    """
    # By way of the array, the bounds get the narrow type of the counts.
    sums[size] = rule.least_birth
    sums[size + 1] = rule.most_birth
    sums[size + 2] = rule.least_survival
    sums[size + 3] = rule.most_survival
    least_birth = sums[size]
    most_birth = sums[size + 1]
    least_survival = sums[size + 2]
    most_survival = sums[size + 3]
    last_state = np.uint8(rule.states - 1)
    for place in range(start, end):
        count = sums[counts + place]
        state = cells[place]
        is_born = (count >= least_birth) & (count <= most_birth)
        survives = (state == 1) & (count >= least_survival) & (count <= most_survival)
        older = np.uint8(0) if state == last_state else np.uint8(state + 1)
        cells[place] = np.uint8(is_born) if state == 0 else np.uint8(1) if survives else older
