"""The polygon game's engine. A cell changes at most four times, so only tiles near a change are stepped."""

from dataclasses import astuple, dataclass

import numpy as np

from hashlife.automata.tiles import Bytes, TileGrid, made_slot, slot_of
from hashlife.engine.primitives import Array, Record, bytes_at, words_at
from hashlife.engine.progress import Progress, Reporter
from hashlife.errors import ArgumentError
from hashlife.jit import helper, kernel
from hashlife.quantities import whole_number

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


class Board:
    """With a `size`, cells outside the box from (0, 0) stay empty."""

    def __init__(self, start: Bytes, thresholds: Thresholds, size: tuple[int, int] | None) -> None:
        self.grid, self.generation = TileGrid(_LEVEL), 0
        for top in range(0, len(start), 256):
            ys, xs = np.nonzero(start[top : top + 256])
            self.grid.write(xs, ys + top, start[ys + top, xs])
        self._thresholds = np.array(astuple(thresholds), np.uint16)
        self._limits = np.array([0, 0, *size] if size else [-_UNBOUNDED] * 2 + [_UNBOUNDED] * 2, np.int64)
        tiles = self.grid.tiles()[:, :2]
        self._active = _distinct(np.concatenate([tiles + (dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]))  # noqa: RUF005
        self._scratch = np.zeros((3, _WIDE * _WIDE + 2), np.uint16)

    def advance(self, generations: int, progress: Progress | None = None) -> None:
        grid, report = self.grid, Reporter(progress, generations)
        goal = self.generation + generations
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
            report(done)
        self.generation = goal


def _distinct(tiles: Array) -> Array:
    keys = np.sort(tiles[:, 1] * (1 << 32) + tiles[:, 0])
    keys = keys[np.diff(keys, prepend=keys[:1] - 1) != 0]
    rows = keys + (1 << 31) >> 32
    return np.stack([keys - (rows << 32), rows], axis=1)


@kernel
def _step(slots: Array, active: Array, least: Array, limits: Array, scratch: Array, later: Array) -> None:
    """Each shape is counted in a nibble of its own, so one sum counts them all."""
    states, weights, fates = scratch[0], scratch[1], scratch[2]
    square, triangle, with_triangles, with_squares, octagon = least[0], least[1], least[2], least[3], least[4]
    for k in range(len(active)):
        _gather(slots, active[k, 0], active[k, 1], states)
        for place in range(_WIDE * _WIDE):
            state = states[place]
            weights[place] = (state == 1) + (state == 2) * 16 + (state == 3) * 256
        for place in range(_SIDE * _WIDE):
            above = weights[place] + weights[place + 1] + weights[place + 2]
            below = weights[place + 2 * _WIDE] + weights[place + 2 * _WIDE + 1] + weights[place + 2 * _WIDE + 2]
            around, state = (
                np.uint16(above + below + weights[place + _WIDE] + weights[place + _WIDE + 2]),
                states[place + _WIDE + 1],
            )
            squares, triangles, hexagons = np.uint16(around & 15), np.uint16(around >> 4 & 15), np.uint16(around >> 8)
            fates[place] = state + (
                (state == 0) & (squares >= square)
                | (state == 1) & (np.uint16(squares + triangles) >= triangle)
                | (state == 2) & (triangles >= with_triangles) & (squares >= with_squares)
                | (state == 3) & (hexagons >= octagon)
            )
        left, top = active[k, 0] << _LEVEL, active[k, 1] << _LEVEL
        for y in range(_SIDE):
            first, stop = (limits[0] - left, limits[2] - left) if limits[1] <= top + y < limits[3] else (0, 0)
            for x in range(_SIDE):
                later[k, y * _SIDE + x] = fates[y * _WIDE + x]
            if first > 0 or stop < _SIDE:
                for x in range(_SIDE):
                    later[k, y * _SIDE + x] *= first <= x < stop


@helper
def _gather(slots: Array, column: int, row: int, states: Array) -> None:
    """The tile, with a rim of one cell from its neighbours."""
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            address = slots[slot_of(slots, column + dx, row + dy), 2]
            for y in range(_SIDE - 1 if dy < 0 else 0, 1 if dy > 0 else _SIDE):
                source, target = bytes_at(address + y * _SIDE), (y + dy * _SIDE + 1) * _WIDE + 1
                if dx:
                    states[target + (_SIDE if dx > 0 else -1)] = source[0 if dx > 0 else _SIDE - 1] if address else 0
                elif address:
                    for x in range(_SIDE):
                        states[np.uint64(target + x)] = source[x]
                else:
                    for x in range(_SIDE):
                        states[np.uint64(target + x)] = 0


@kernel
def _commit(pool: Record, slots: Array, active: Array, later: Array, woken: Array, cursor: Array) -> int:
    """Store the tiles from `cursor[0]` on, and list those to step next up to `cursor[1]`. 0 asks for more tiles."""
    for k in range(cursor[0], len(active)):
        column, row = active[k, 0], active[k, 1]
        address, words = (
            slots[slot_of(slots, column, row), 2],
            words_at(int(np.int64(later.ctypes.data)) + k * _SIDE * _SIDE),
        )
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
