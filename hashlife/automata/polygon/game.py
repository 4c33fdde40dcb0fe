"""The polygon game's engine. A cell changes at most four times, so only tiles near a change are stepped."""

from dataclasses import astuple, dataclass

import numpy as np

from hashlife.automata.tiles import Bytes, TileGrid, made_slot, slot_of
from hashlife.errors import ArgumentError
from hashlife.jit import helper, kernel
from hashlife.jit.intrinsics import Array, Struct, address_of, bytes_at, words_at
from hashlife.runtime.budget import Budget
from hashlife.runtime.quantities import whole_number

SHAPES = ("square", "triangle", "hexagon", "octagon")
"""The states from 1 up. 0 is empty."""

_LEVEL = 5
_SIDE = 1 << _LEVEL
_WIDE = _SIDE + 2
_UNBOUNDED = 1 << 60


@dataclass(frozen=True)
class Thresholds:
    """The least number of neighbours for each change."""

    square: int = 2
    """Squares, around an empty cell."""
    triangle: int = 3
    """Squares and Triangles, around a Square."""
    hexagon_triangles: int = 1
    hexagon_squares: int = 1
    """Both around a Triangle."""
    octagon: int = 8
    """Hexagons, around a Hexagon."""

    def __post_init__(self) -> None:
        if not all(0 <= whole_number(value, "a threshold") <= 9 for value in astuple(self)) or not self.square:
            raise ArgumentError("a threshold must be from 0 to 9, where 9 is never, and that for Squares at least 1")


class Game:
    """With a `size`, cells outside the box from (0, 0) stay empty."""

    def __init__(self, start: Bytes, thresholds: Thresholds, size: tuple[int, int] | None) -> None:
        self.grid, self.generation = TileGrid(_LEVEL), 0
        for top in range(0, len(start), 256):
            ys, xs = np.nonzero(start[top : top + 256])
            self.grid.write(xs, ys + top, start[ys + top, xs])
        self._thresholds = np.array(astuple(thresholds), np.uint8)
        self._limits = np.array([0, 0, *size] if size else [-_UNBOUNDED] * 2 + [_UNBOUNDED] * 2, np.int64)
        tiles = self.grid.tiles()[:, :2]
        self._active = _distinct(np.concatenate([tiles + (dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]))  # noqa: RUF005
        self._scratch = np.zeros((4, _WIDE * _WIDE + 2), np.uint8)

    def advance(self, generations: int, budget: Budget) -> None:
        grid, goal = self.grid, self.generation + generations
        for done in range(generations):
            if not len(self._active):
                break
            later, woken = (
                np.empty((len(self._active), _SIDE * _SIDE), np.uint8),
                np.empty((9 * len(self._active), 2), np.int64),
            )
            _step(grid.slots, self._active, self._thresholds, self._limits, self._scratch, later)
            cursor = np.zeros(2, np.int64)
            while not _commit(grid.pool, grid.slots, self._active, later, woken, cursor):
                grid.grow(beside=2 * later.nbytes)
            self._active = _distinct(woken[: cursor[1]])
            self.generation += 1
            budget.report(done)
        self.generation = goal


def _distinct(tiles: Array) -> Array:
    keys = np.sort(tiles[:, 1] * (1 << 32) + tiles[:, 0])
    keys = keys[np.diff(keys, prepend=keys[:1] - 1) != 0]
    rows = (keys + (1 << 31)) >> 32
    return np.stack([keys - (rows << 32), rows], axis=1)


@kernel
def _step(slots: Array, active: Array, least: Array, limits: Array, scratch: Array, later: Array) -> None:
    """Squares and Triangles are counted by one sum, in the two halves of a byte."""
    states, weights, is_hexagon, fates = scratch[0], scratch[1], scratch[2], scratch[3]
    square, triangle, with_triangles, with_squares, octagon = least[0], least[1], least[2], least[3], least[4]
    for k in range(len(active)):
        _gather(slots, active[k, 0], active[k, 1], address_of(states))
        for place in range(_WIDE * _WIDE):
            weights[place], is_hexagon[place] = (states[place] == 1) + (states[place] == 2) * 16, states[place] == 3
        for place in range(_SIDE * _WIDE):
            around, state = _sum_around(weights, place), states[place + _WIDE + 1]
            squares, triangles = np.uint8(around & 15), np.uint8(around >> 4)
            fates[place] = state + (
                (state == 0) & (squares >= square)
                | (state == 1) & (np.uint8(squares + triangles) >= triangle)
                | (state == 2) & (triangles >= with_triangles) & (squares >= with_squares)
                | (state == 3) & (_sum_around(is_hexagon, place) >= octagon)
            )
        left, top = active[k, 0] << _LEVEL, active[k, 1] << _LEVEL
        for y in range(_SIDE):
            _copy_row(address_of(fates) + y * _WIDE, address_of(later[k]) + y * _SIDE)
            first, stop = (limits[0] - left, limits[2] - left) if limits[1] <= top + y < limits[3] else (0, 0)
            if first > 0 or stop < _SIDE:
                for x in range(_SIDE):
                    later[k, y * _SIDE + x] *= first <= x < stop


@helper
def _sum_around(values: Array, corner: int) -> np.uint8:
    above = values[corner] + values[corner + 1] + values[corner + 2]
    below = values[corner + 2 * _WIDE] + values[corner + 2 * _WIDE + 1] + values[corner + 2 * _WIDE + 2]
    return np.uint8(above + below + values[corner + _WIDE] + values[corner + _WIDE + 2])


@helper
def _gather(slots: Array, column: int, row: int, states: int) -> None:
    """The tile, with a rim of one cell from its neighbours."""
    for dy in range(-1, 2):
        west, own, east = (
            _tile_at(slots, column - 1, row + dy),
            _tile_at(slots, column, row + dy),
            _tile_at(slots, column + 1, row + dy),
        )
        for y in range(_SIDE - 1 if dy < 0 else 0, 1 if dy > 0 else _SIDE):
            target = states + (y + dy * _SIDE + 1) * _WIDE
            bytes_at(target)[0] = bytes_at(west)[y * _SIDE + _SIDE - 1] if west else 0
            _copy_row(own + y * _SIDE if own else 0, target + 1)
            bytes_at(target)[_SIDE + 1] = bytes_at(east)[y * _SIDE] if east else 0


@helper
def _tile_at(slots: Array, column: int, row: int) -> int:
    address: int = slots[slot_of(slots, column, row), 2]
    return address


@helper
def _copy_row(source: int, target: int) -> None:
    """From address 0 comes an empty row."""
    for word in range(_SIDE // 8):
        words_at(target)[word] = words_at(source)[word] if source else 0


@kernel
def _commit(pool: Struct, slots: Array, active: Array, later: Array, woken: Array, cursor: Array) -> int:
    """Store the tiles from `cursor[0]` on, and list those to step next up to `cursor[1]`. 0 asks for more tiles."""
    for k in range(cursor[0], len(active)):
        column, row = active[k, 0], active[k, 1]
        address, words = _tile_at(slots, column, row), words_at(address_of(later[k]))
        changed = north = south = west = east = 0
        for y in range(_SIDE):
            in_row = 0
            for x in range(_SIDE // 8):
                differing = words[4 * y + x] ^ (words_at(address)[4 * y + x] if address else 0)
                in_row, west, east = in_row | differing, west | differing * (x == 0), east | differing * (x == 3)
            changed, north, south = changed | in_row, north | in_row * (y == 0), south | in_row * (y == _SIDE - 1)
        if changed:
            slot = made_slot(pool, slots, column, row)
            if slot < 0:
                cursor[0] = k
                return 0
            for word in range(_SIDE * _SIDE // 8):
                words_at(slots[slot, 2])[word] = words[word]
            for dy in range(-1 if north else 0, 2 if south else 1):
                for dx in range(-1 if west & 0xFF else 0, 2 if east >> 56 else 1):
                    woken[cursor[1], 0], woken[cursor[1], 1] = column + dx, row + dy
                    cursor[1] += 1
    return 1
