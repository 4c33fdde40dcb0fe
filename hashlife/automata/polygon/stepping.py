"""These kernels step tiles of the polygon game. Their inner loops have no branches, so that they run on vectors."""

import numpy as np

from hashlife.automata.tiles import COLUMN, NO_ROOM, ROW, Slots, SpareTiles, find_or_make_tile, find_tile
from hashlife.jit import helper, kernel
from hashlife.jit.arrays import IntArray, IntMatrix
from hashlife.jit.intrinsics import address_of, bytes_at, words_at
from hashlife.jit.structs import Struct

EMPTY, SQUARE, TRIANGLE, HEXAGON, OCTAGON = range(5)

LEVEL = 5
"""Shapes change only along a thin front, and small tiles keep the cells that are stepped close to it."""
_SIDE = 1 << LEVEL
TILE_BYTES = _SIDE * _SIDE
MOST_WOKEN = 9
"""A tile that changes can wake itself and its eight neighbours."""

_ROW_WORDS = _SIDE // 8
_WIDE = _SIDE + 2
"""This is the side of a tile together with a rim of one cell."""
SCRATCH_SHAPE = (4, _WIDE * _WIDE + 2)
_TRIANGLE_WEIGHT = 16
"""A Square weighs 1 and a Triangle this much, so that one sum counts both, in the two halves of a byte."""
_FIRST_BYTE = 0xFF
_LAST_BYTE = -1 << 56


class Fence(Struct):
    """Only cells from (left, top) up to but not including (end_x, end_y) may hold a shape."""

    left: int
    top: int
    end_x: int
    end_y: int


class Commit(Struct):
    """This says how far `commit_tiles` has got, so that it can go on after the grid has grown."""

    stored: int
    woken: int


@kernel
def step_tiles(
    slots: Slots,
    active: IntMatrix[np.int64],
    thresholds: IntArray[np.uint8],
    fence: Fence,
    scratch: IntMatrix[np.uint8],
    later: IntMatrix[np.uint8],
) -> None:
    """Write the next cells of each active tile into its row of `later`. The grid is not changed."""
    states = scratch[0]
    next_states = scratch[3]
    for index in range(len(active)):
        column, row = active[index, COLUMN], active[index, ROW]
        _gather(slots, column, row, address_of(states))
        _apply_rule(states, scratch[1], scratch[2], thresholds, next_states)
        for y in range(_SIDE):
            _copy_row(address_of(next_states) + y * _WIDE, address_of(later[index]) + y * _SIDE)
        _clear_outside(fence, column * _SIDE, row * _SIDE, later[index])


@helper
def _apply_rule(
    states: IntArray[np.uint8],
    weights: IntArray[np.uint8],
    hexagons: IntArray[np.uint8],
    thresholds: IntArray[np.uint8],
    next_states: IntArray[np.uint8],
) -> None:
    """Step a tile with its rim, taken as one long row. Each result lands at its cell's north-west neighbour.

    The thresholds are in the order of the fields of `Thresholds`. `weights` and `hexagons` are room to work in.
    """
    for_square = thresholds[0]
    for_triangle = thresholds[1]
    triangles_for_hexagon = thresholds[2]
    squares_for_hexagon = thresholds[3]
    for_octagon = thresholds[4]
    for place in range(_WIDE * _WIDE):
        state = states[place]
        weights[place] = _as_byte(state == SQUARE) + _as_byte(state == TRIANGLE) * _TRIANGLE_WEIGHT
        hexagons[place] = _as_byte(state == HEXAGON)
    for corner in range(_SIDE * _WIDE):
        state = states[corner + _WIDE + 1]
        weight = _sum_around(weights, corner)
        squares = _as_byte(weight & (_TRIANGLE_WEIGHT - 1))
        triangles = _as_byte(weight >> 4)
        # Here & and | stand for `and` and `or`, which would branch.
        to_square = (state == EMPTY) & (squares >= for_square)
        to_triangle = (state == SQUARE) & (_as_byte(squares + triangles) >= for_triangle)
        to_hexagon = (state == TRIANGLE) & (triangles >= triangles_for_hexagon) & (squares >= squares_for_hexagon)
        to_octagon = (state == HEXAGON) & (_sum_around(hexagons, corner) >= for_octagon)
        next_states[corner] = state + _as_byte(to_square | to_triangle | to_hexagon | to_octagon)


@helper
def _as_byte(value: int) -> int:
    """Narrow a small number, or a condition as 0 or 1, to a byte, so that a vector holds as many cells as it can."""
    return np.uint8(value)  # type: ignore[return-value]


@helper
def _sum_around(values: IntArray[np.uint8], corner: int) -> int:
    """Return the sum over the eight neighbours of a cell, given the place of its north-west one."""
    above = values[corner] + values[corner + 1] + values[corner + 2]
    beside = values[corner + _WIDE] + values[corner + _WIDE + 2]
    below = values[corner + 2 * _WIDE] + values[corner + 2 * _WIDE + 1] + values[corner + 2 * _WIDE + 2]
    return _as_byte(above + beside + below)


@helper
def _gather(slots: Slots, column: int, row: int, target: int) -> None:
    """Copy a tile to that address, with a rim of one cell from its neighbours. Tiles that do not exist are empty."""
    for dy in range(-1, 2):
        west = find_tile(slots, column - 1, row + dy)
        middle = find_tile(slots, column, row + dy)
        east = find_tile(slots, column + 1, row + dy)
        # Of the tiles above we need only the last row, and of those below only the first.
        first_y = _SIDE - 1 if dy < 0 else 0
        last_y = 0 if dy > 0 else _SIDE - 1
        for y in range(first_y, last_y + 1):
            target_row = target + (dy * _SIDE + y + 1) * _WIDE
            bytes_at(target_row)[0] = bytes_at(west)[y * _SIDE + _SIDE - 1] if west else EMPTY
            _copy_row(middle + y * _SIDE if middle else 0, target_row + 1)
            bytes_at(target_row)[_SIDE + 1] = bytes_at(east)[y * _SIDE] if east else EMPTY


@helper
def _copy_row(source: int, target: int) -> None:
    """Copy one row of a tile between addresses. The address 0 stands for an empty row."""
    for word in range(_ROW_WORDS):
        words_at(target)[word] = words_at(source)[word] if source else 0


@helper
def _clear_outside(fence: Fence, left: int, top: int, tile: IntArray[np.uint8]) -> None:
    """Empty those cells of a tile, whose corner is at (left, top), that lie outside the fence."""
    if left >= fence.left and top >= fence.top and left + _SIDE <= fence.end_x and top + _SIDE <= fence.end_y:
        return
    for y in range(_SIDE):
        for x in range(_SIDE):
            if not (fence.left <= left + x < fence.end_x and fence.top <= top + y < fence.end_y):
                tile[y * _SIDE + x] = EMPTY


@kernel
def commit_tiles(
    spare: SpareTiles,
    slots: Slots,
    active: IntMatrix[np.int64],
    later: IntMatrix[np.uint8],
    woken: IntMatrix[np.int64],
    commit: Commit,
) -> bool:
    """Store the tiles that have changed, and list in `woken` every tile that can see a change, perhaps several times.

    Return False if the grid must grow before this can go on.
    """
    for index in range(commit.stored, len(active)):
        column, row = active[index, COLUMN], active[index, ROW]
        new = address_of(later[index])
        anywhere, north, south, west, east = _changes(find_tile(slots, column, row), new)
        if not anywhere:
            continue
        tile = find_or_make_tile(spare, slots, column, row)
        if tile == NO_ROOM:
            commit.stored = index
            return False
        for word in range(_SIDE * _ROW_WORDS):
            words_at(tile)[word] = words_at(new)[word]
        for dy in range(-1 if north else 0, 2 if south else 1):
            for dx in range(-1 if west else 0, 2 if east else 1):
                woken[commit.woken, COLUMN] = column + dx
                woken[commit.woken, ROW] = row + dy
                commit.woken += 1
    return True


@helper
def _changes(old: int, new: int) -> tuple[int, int, int, int, int]:
    """Compare the tiles at two addresses, of which the old may be 0 for an empty tile.

    Return numbers that are not 0 if they differ anywhere, and on the north, south, west and east edge.
    """
    anywhere = 0
    first_words = 0
    last_words = 0
    for y in range(_SIDE):
        anywhere |= _row_difference(old, new, y)
        first_words |= _word_difference(old, new, y * _ROW_WORDS)
        last_words |= _word_difference(old, new, (y + 1) * _ROW_WORDS - 1)
    north = _row_difference(old, new, 0)
    south = _row_difference(old, new, _SIDE - 1)
    return anywhere, north, south, first_words & _FIRST_BYTE, last_words & _LAST_BYTE


@helper
def _row_difference(old: int, new: int, y: int) -> int:
    difference = 0
    for word in range(_ROW_WORDS):
        difference |= _word_difference(old, new, y * _ROW_WORDS + word)
    return difference


@helper
def _word_difference(old: int, new: int, word: int) -> int:
    return words_at(new)[word] ^ (words_at(old)[word] if old else 0)
