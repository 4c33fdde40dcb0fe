"""Count the live cells within a square, a diamond or a circle around every cell, by running sums.

The cells are one flat array, `width` to a row, so that each pass over them is one long loop that LLVM can vectorize.
What a pass takes from beyond the end of a row lands only in cells whose counts are not used.

All the functions share `sums`, which is four arrays of `size` elements, one after another:

    0  `sum_columns` leaves here, one row further down, the live cells of each column so far
    1  the counts of one band of rows
    2  for a diamond, running sums of array 0 down to the right; for a square, room to work
    3  the same, down to the left

The elements are just wide enough for the greatest count. A running sum may wrap round, since only differences count.
Each `count_` function gives the count of the cell at `place` in `sums[counts + place]`, from `start` up to `end`.
"""

from hashlife.jit import helper
from hashlife.jit.arrays import Pointer

PIECE = 64
"""Rows are whole pieces of so many cells. With a loop of unknown length, LLVM gives up on vectors for narrow rows."""


@helper
def sum_columns(cells: Pointer, sums: Pointer, size: int, width: int, first_row: int, stop_row: int) -> None:
    """Fill array 0 for those rows. Meanwhile the first row of array 1 holds each column's total so far."""
    totals = size
    for x in range(width):
        sums[first_row * width + x] = 0
        sums[totals + x] = 0
    for row in range(first_row * width, stop_row * width, width):
        for piece in range(0, width, PIECE):
            for x in range(piece, piece + PIECE):
                total = sums[totals + x] + _one_if_alive(cells[row + x])
                sums[row + width + x] = total
                sums[totals + x] = total


@helper
def _one_if_alive(state: int) -> int:
    return int(state == 1)


@helper
def sum_diagonals(sums: Pointer, size: int, width: int, start: int, end: int) -> None:
    """Fill arrays 2 and 3 from array 0, for a diamond."""
    down_right = 2 * size
    down_left = 3 * size
    for piece in range(start, end, PIECE):
        for x in range(PIECE):
            sums[down_right + piece + x] = sums[piece + x] + sums[down_right + piece + x - width - 1]
        for x in range(PIECE):
            sums[down_left + piece + x] = sums[piece + x] + sums[down_left + piece + x - width + 1]


@helper
def count_diamonds(sums: Pointer, counts: int, size: int, width: int, start: int, end: int, radius: int) -> None:
    """Count in a fixed number of steps, whatever the radius.

    Each column of a diamond holds array 0 at its lower end less array 0 at its upper end. Those ends lie along the four
    sides, and the sum along a side is the difference of two diagonal sums.
    """
    down_right = 2 * size
    down_left = 3 * size
    top = -radius * width
    bottom = (radius + 1) * width
    for place in range(start, end):
        south_west = sums[down_right + place + bottom] - sums[down_right + place - radius - 1]
        south_east = sums[down_left + place + bottom - width + 1] - sums[down_left + place + radius + 1]
        north_east = sums[down_right + place + radius] - sums[down_right + place + top]
        north_west = sums[down_left + place - radius] - sums[down_left + place + top - width + 1]
        sums[counts + place] = (south_west + south_east) - (north_east + north_west)


@helper
def count_squares(sums: Pointer, counts: int, size: int, width: int, start: int, end: int, radius: int) -> None:
    """Count in one or two passes for each bit of the square's side.

    A square is `2 * radius + 1` columns side by side. Sums of 1, 2, 4 and more columns take turns in arrays 2 and 3,
    and those that make up the side are added to the count. The places here are those of a square's first column.
    """
    first = start - radius
    stop = end + radius
    spans = counts + size
    doubled = counts + 2 * size
    span = 1  # Each element of `spans` is the sum of so many columns.
    taken = 1  # Each count has so many columns so far.
    for place in range(first, stop):
        column = sums[place + (radius + 1) * width] - sums[place - radius * width]
        sums[spans + place] = column
        sums[counts + radius + place] = column
    while span <= radius:
        for place in range(first, stop - 2 * span + 1):
            sums[doubled + place] = sums[spans + place] + sums[spans + place + span]
        spans, doubled = doubled, spans
        span *= 2
        if (2 * radius) & span:
            for place in range(first, stop - 2 * radius):
                sums[counts + radius + place] += sums[spans + taken + place]
            taken += span


@helper
def count_by_columns(
    sums: Pointer, counts: int, width: int, start: int, end: int, radius: int, reaches: Pointer
) -> None:
    """Count in any shape, with one pass for each of its columns. `reaches` is as in `LargerThanLife`."""
    for place in range(start, end):
        sums[counts + place] = 0
    for dx in range(-radius, radius + 1):
        reach = reaches[abs(dx)]
        below = dx + (reach + 1) * width
        above = dx - reach * width
        for place in range(start, end):
            sums[counts + place] += sums[place + below] - sums[place + above]
