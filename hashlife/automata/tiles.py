"""A `TileGrid` is an unbounded grid of bytes, kept as square tiles that exist only where something has been.

A hash table gives each tile's address. Kernels take new tiles from a spare chunk of memory. When that runs out, they
return to Python, which calls `grow` and then calls them again.
"""

from collections.abc import Iterator
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from hashlife.errors import LimitError, MemoryCapError
from hashlife.jit import helper, kernel
from hashlife.jit.arrays import IntMatrix
from hashlife.jit.bits import low_bits
from hashlife.jit.intrinsics import bytes_at
from hashlife.jit.structs import Struct
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.pages import allocate
from hashlife.runtime.quantities import format_size
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Integers, magnitude

Bytes = NDArray[np.uint8]
Cell = tuple[int, int]
Tiles = NDArray[np.int64]
"""This has a row for each tile, with its `COLUMN`, `ROW` and `ADDRESS`. Columns and rows count whole tiles."""
Slots = IntMatrix[np.int64]
"""This is the hash table as kernels see it. A slot is like a row of `Tiles`, and is free if its address is 0."""

COLUMN, ROW, ADDRESS = range(3)
NO_ROOM = -1

_FEWEST_NEW_TILES = 16
"""Each chunk has this many more tiles than all before it together, so a small grid stays small."""
_LARGEST_CHUNK = 32 << 20
"""Chunks stop doubling at this size, or at a sixteenth of the cap, so that little of the cap is left unused."""
_BYTES_PER_SLOT = 36
"""A slot takes 24 bytes. While the hash table is doubled, the old one takes half as much again."""
_FARTHEST = 1 << 40
"""Within this, and as far again as anything can walk, coordinates stay well inside 64 bits."""
_BYTES_PER_SLICE = 1 << 20
"""Tiles are examined in slices of this size, so that numpy's temporary arrays stay small."""
_TILES_PER_PAINTING = 1 << 14
"""A kernel paints this many in a fraction of a second, and Ctrl-C is noticed in between."""


class SpareTiles(Struct):
    """This is the part of the newest chunk that no tile uses yet."""

    level: int
    """A tile's side is 2 to this power."""
    next: int
    end: int


class TileGrid:
    """This is a grid whose cells are all 0 at first. Its tiles are 2^level cells wide, and count against the cap."""

    def __init__(self, level: int) -> None:
        self.level = level
        self.side = 1 << level
        self.tile_bytes = self.side * self.side
        self.spare = SpareTiles(level=level)
        self.slots: Tiles = np.zeros((0, 3), np.int64)
        self._chunks: list[Bytes] = []
        self._capacity = 0
        self._companions: WeakSet[TileGrid] = WeakSet()
        self.grow()

    @property
    def nbytes(self) -> int:
        """This is the memory that the grid takes."""
        return self._capacity * self.tile_bytes + self.slots.nbytes

    def share_cap_with(self, other: "TileGrid") -> None:
        """Count another grid against the cap too whenever this one grows, for as long as the other exists."""
        self._companions.add(other)

    def grow(self, beside: int = 0) -> None:
        """Replace the spare chunk, which is used up. `beside` is memory that the caller holds under the same cap."""
        largest_chunk = min(_LARGEST_CHUNK, memory_cap() // 16)
        new_tiles = min(self._capacity + _FEWEST_NEW_TILES, largest_chunk // self.tile_bytes)
        capacity = self._capacity + new_tiles
        slot_count = 1 << (2 * capacity).bit_length()  # The hash table is never more than half full.
        self._require_fit(capacity * self.tile_bytes + slot_count * _BYTES_PER_SLOT + beside)
        chunk = allocate(new_tiles * self.tile_bytes)
        self._chunks.append(chunk)
        self._capacity = capacity
        self.spare.next = chunk.ctypes.data
        self.spare.end = chunk.ctypes.data + len(chunk)
        if slot_count > len(self.slots):
            larger = np.zeros((slot_count, 3), np.int64)
            _rehash(self.slots, larger)
            self.slots = larger

    def require_room(self, beside: int) -> None:
        """Raise a `MemoryCapError` unless that many more bytes fit under the cap together with the grid."""
        self._require_fit(self.nbytes + beside)

    def _require_fit(self, needed: int) -> None:
        if needed + sum(other.nbytes for other in self._companions) > memory_cap():
            raise MemoryCapError(f"the grid does not fit under the memory cap of {format_size(memory_cap())}")

    def tiles(self) -> Tiles:
        """Return all the tiles that exist, in no particular order. Some may be blank."""
        return np.compress(self.slots[:, ADDRESS] != 0, self.slots, axis=0)

    def write(self, xs: Integers, ys: Integers, values: Bytes) -> None:
        """Set some cells."""
        if max(magnitude(xs), magnitude(ys)) >= _FARTHEST:
            raise LimitError("the starting cells must lie within 2^40 of (0, 0)")
        cells = np.stack([xs, ys, values], axis=1).astype(np.int64, copy=False)
        done = _write(self.spare, self.slots, cells, 0)
        while done < len(cells):
            self.grow()
            done = _write(self.spare, self.slots, cells, done)

    def contents(self, tiles: Tiles) -> Iterator[tuple[Tiles, Bytes]]:
        """Yield those tiles a few at a time, with a copy of their cells that is indexed by tile, row and column."""
        at_once = _BYTES_PER_SLICE // self.tile_bytes
        for start in range(0, len(tiles), at_once):
            some = np.ascontiguousarray(tiles[start : start + at_once])
            copies = np.empty((len(some), self.tile_bytes), np.uint8)
            _copy_out(some, copies)
            yield some, copies.reshape(-1, self.side, self.side)

    def count(self, value: int) -> int:
        """Return how many cells have that value, which must not be 0."""
        return sum(int(np.count_nonzero(cells == value)) for cells in self._all_cells())

    def count_nonzero(self) -> int:
        """Return how many cells are not 0."""
        return sum(int(np.count_nonzero(cells)) for cells in self._all_cells())

    def _all_cells(self) -> Iterator[Bytes]:
        for chunk in self._chunks:
            for start in range(0, len(chunk), _BYTES_PER_SLICE):
                yield chunk[start : start + _BYTES_PER_SLICE]

    def bounds(self) -> Box | None:
        """Return the smallest box that holds every cell that is not 0, or None if there is none."""
        tiles = self.tiles()
        edges = []
        for axis, from_far_side in ((COLUMN, False), (ROW, False), (COLUMN, True), (ROW, True)):
            edge = self._outermost(tiles, axis, from_far_side)
            if edge is None:
                return None
            edges.append(edge)
        return Box.spanning(*edges)

    def _outermost(self, tiles: Tiles, axis: int, from_far_side: bool) -> int | None:
        """Return the least coordinate along an axis that has a cell, or from the far side the greatest."""
        tiles = tiles[tiles[:, axis].argsort()]
        lines = np.split(tiles, np.flatnonzero(np.diff(tiles[:, axis])) + 1)
        for line in reversed(lines) if from_far_side else lines:  # The outermost lines of tiles may be blank.
            is_used = np.zeros(self.side, bool)
            for _, cells in self.contents(line):
                is_used |= cells.any(axis=(0, 1) if axis == COLUMN else (0, 2))
            used = np.flatnonzero(is_used)
            if len(used):
                return int(line[0, axis]) * self.side + int(used[-1] if from_far_side else used[0])
        return None

    def window(self, box: Box, shrink: int = 1) -> Bytes:
        """Return the cells of a box, indexed by row and column.

        If it is shrunk, each element stands for a square of that side, and has the value of some cell there that is
        not 0. Large squares are only sampled.
        """
        rows = (box.height + shrink - 1) // shrink
        columns = (box.width + shrink - 1) // shrink
        window = np.zeros((rows, columns), np.uint8)
        tiles = self.tiles()
        for start in range(0, len(tiles), _TILES_PER_PAINTING):
            _paint(tiles[start : start + _TILES_PER_PAINTING], self.level, box.x, box.y, shrink, window)
        return window


@helper
def _slot_of(slots: Slots, column: int, row: int) -> int:
    """Return the slot that has the tile, or else the free slot where it would go."""
    last_slot = len(slots) - 1
    mixed = (column * 0x1E3779B97F4A7C15 + row) * 0x42B2AE3D27D4EB4D
    slot = (mixed >> 32) & last_slot
    while slots[slot, ADDRESS] and (slots[slot, COLUMN] != column or slots[slot, ROW] != row):
        slot = (slot + 1) & last_slot
    return slot


@helper
def find_tile(slots: Slots, column: int, row: int) -> int:
    """Return the address of a tile, or 0 if it does not exist."""
    return slots[_slot_of(slots, column, row), ADDRESS]


@helper
def find_or_make_tile(spare: SpareTiles, slots: Slots, column: int, row: int) -> int:
    """Return the address of a tile, after making it if need be. Return `NO_ROOM` if the spare chunk has run out."""
    slot = _slot_of(slots, column, row)
    if not slots[slot, ADDRESS]:
        if spare.next == spare.end:
            return NO_ROOM
        slots[slot, COLUMN] = column
        slots[slot, ROW] = row
        slots[slot, ADDRESS] = spare.next
        spare.next += 1 << (2 * spare.level)
    return slots[slot, ADDRESS]


@kernel
def _rehash(old: Slots, new: Slots) -> None:
    """Enter every tile of the old hash table into the new one."""
    for old_slot in range(len(old)):
        if old[old_slot, ADDRESS]:
            slot = _slot_of(new, old[old_slot, COLUMN], old[old_slot, ROW])
            for field in range(3):
                new[slot, field] = old[old_slot, field]


@kernel
def _write(spare: SpareTiles, slots: Slots, cells: IntMatrix[np.int64], start: int) -> int:
    """Write the rows of x, y and value from `start` on. Return where it stopped, for lack of tiles or at the end."""
    level = spare.level
    within_tile = low_bits(level)
    for index in range(start, len(cells)):
        x, y = cells[index, 0], cells[index, 1]
        tile = find_or_make_tile(spare, slots, x >> level, y >> level)
        if tile == NO_ROOM:
            return index
        bytes_at(tile)[((y & within_tile) << level) + (x & within_tile)] = cells[index, 2]
    return len(cells)


@kernel
def _copy_out(tiles: IntMatrix[np.int64], copies: IntMatrix[np.uint8]) -> None:
    for index in range(len(tiles)):
        cells = bytes_at(tiles[index, ADDRESS])
        for place in range(copies.shape[1]):
            copies[index, place] = cells[place]


@kernel
def _paint(
    tiles: IntMatrix[np.int64], level: int, left: int, top: int, shrink: int, window: IntMatrix[np.uint8]
) -> None:
    """Copy the cells of some tiles that are not 0 into a window whose corner is at (left, top)."""
    side = 1 << level
    # From far away, every third row is enough. The stride is odd, so that it does not fall in step with stripes.
    row_stride = 3 if shrink >= 8 else 1
    for index in range(len(tiles)):
        cells = bytes_at(tiles[index, ADDRESS])
        x = tiles[index, COLUMN] * side - left
        y = tiles[index, ROW] * side - top
        for down in range(max(-y, 0), min(window.shape[0] * shrink - y, side), row_stride):
            row = window[(y + down) // shrink]
            for across in range(max(-x, 0), min(window.shape[1] * shrink - x, side)):
                value = cells[(down << level) + across]
                if value:
                    row[(x + across) // shrink] = value
