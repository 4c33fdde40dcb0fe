"""An unbounded grid of bytes, kept as square tiles that exist only where something has been.

A hash table gives each tile's address. Kernels take new tiles from a spare chunk, and return to Python
when it runs out.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hashlife.errors import LimitError, MemoryCapError
from hashlife.jit import helper, kernel
from hashlife.jit.intrinsics import Array, Struct, bytes_at, struct_type
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.pages import allocate
from hashlife.runtime.quantities import format_size
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Integers, magnitude

Bytes = NDArray[np.uint8]

_POOL = struct_type("level", "next", "end", "count")
_LARGEST_CHUNK = 32 << 20
_FARTHEST = 1 << 40
_TILES_PER_SLICE = 1 << 14


class TileGrid:
    def __init__(self, level: int) -> None:
        self.level, self.side, self.tile_bytes = level, 1 << level, 1 << (2 * level)
        self.pool = np.zeros(1, _POOL)[0]
        self.pool["level"] = level
        self.slots = np.zeros((16, 3), np.int64)
        """Column, row and address of a tile; the address is 0 in a free slot."""
        self._chunks: list[Bytes] = []
        self._capacity = 0
        self.grow()

    def grow(self, beside: int = 0) -> None:
        """Replace the spare chunk. `beside` is memory that the caller holds under the same cap."""
        cap = memory_cap()
        tiles = min(self._capacity + 16, min(_LARGEST_CHUNK, cap // 16) // self.tile_bytes)
        slots = 1 << (2 * (self._capacity + tiles)).bit_length()
        if (self._capacity + tiles) * self.tile_bytes + 36 * slots + beside > cap:
            raise MemoryCapError(f"the grid does not fit under the memory cap of {format_size(cap)}")
        self._chunks.append(chunk := allocate(tiles * self.tile_bytes))
        self._capacity += tiles
        self.pool["next"], self.pool["end"] = chunk.ctypes.data, chunk.ctypes.data + len(chunk)
        if slots > len(self.slots):
            self.slots, old = np.zeros((slots, 3), np.int64), self.slots
            _rehash(old, self.slots)

    def tiles(self) -> NDArray[np.int64]:
        return self.slots[self.slots[:, 2] != 0]  # type: ignore[no-any-return]

    def write(self, xs: Integers, ys: Integers, values: Bytes) -> None:
        if max(magnitude(xs), magnitude(ys)) >= _FARTHEST:
            raise LimitError("the starting cells must lie within 2^40 of (0, 0)")
        cells, done = np.stack([xs, ys, values], axis=1).astype(np.int64), 0
        while (done := _write(self.pool, self.slots, cells, done)) < len(cells):
            self.grow()

    def contents(self, tiles: NDArray[np.int64]) -> Bytes:
        """A copy of those tiles, indexed by tile, row and column."""
        copies = np.empty((len(tiles), self.tile_bytes), np.uint8)
        _copy_out(np.ascontiguousarray(tiles), copies)
        return copies.reshape(-1, self.side, self.side)

    def counts(self, values: int) -> list[int]:
        """How many cells have each value from 1 up to that one."""
        return [sum(int(np.count_nonzero(part == value)) for part in self._parts()) for value in range(1, values + 1)]

    def count_nonzero(self) -> int:
        return sum(int(np.count_nonzero(part)) for part in self._parts())

    def _parts(self) -> Iterator[Bytes]:
        for chunk in self._chunks:
            yield from (chunk[start : start + (1 << 20)] for start in range(0, len(chunk), 1 << 20))

    def bounds(self) -> Box | None:
        """Of the cells that are not 0."""
        tiles, sides = self.tiles(), []
        for axis, sign in ((0, 1), (1, 1), (0, -1), (1, -1)):
            inwards = tiles[(sign * tiles[:, axis]).argsort()]
            keys, start = sign * inwards[:, axis], 0
            while start < len(inwards):  # The outermost tiles may be blank.
                stop = int(keys.searchsorted(keys[start], "right"))
                used = np.flatnonzero(self.contents(inwards[start:stop]).any(axis=(0, 1 + axis)))
                if len(used):
                    sides.append(int(inwards[start, axis]) * self.side + int(used[0 if sign > 0 else -1]))
                    break
                start = stop
        return Box.spanning(*sides) if sides else None

    def window(self, box: Box, shrink: int = 1) -> Bytes:
        """The cells of a box. Shrunk, an element stands for a square of cells, and is one of them that is not 0."""
        x, y, width, height = box
        window, tiles = np.zeros((-(-height // shrink), -(-width // shrink)), np.uint8), self.tiles()
        for start in range(0, len(tiles), _TILES_PER_SLICE):
            _paint(tiles[start : start + _TILES_PER_SLICE], self.level, x, y, shrink, window)
        return window


@helper
def slot_of(slots: Array, column: int, row: int) -> int:
    """Where the tile is, or else would go."""
    mixed = (column * 0x1E3779B97F4A7C15 + row) * 0x42B2AE3D27D4EB4D
    slot = (mixed >> 32) & (len(slots) - 1)
    while slots[slot, 2] and (slots[slot, 0] != column or slots[slot, 1] != row):
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@helper
def made_slot(pool: Struct, slots: Array, column: int, row: int) -> int:
    """The tile's slot, after making the tile if need be. -1 if the spare chunk has run out."""
    slot = slot_of(slots, column, row)
    if not slots[slot, 2]:
        if pool.next == pool.end:
            return -1
        slots[slot, 0], slots[slot, 1], slots[slot, 2] = column, row, pool.next
        pool.next += 1 << (2 * pool.level)
        pool.count += 1
    return slot


@kernel
def _rehash(old: Array, slots: Array) -> None:
    for k in range(len(old)):
        if old[k, 2]:
            slot = slot_of(slots, old[k, 0], old[k, 1])
            slots[slot, 0], slots[slot, 1], slots[slot, 2] = old[k, 0], old[k, 1], old[k, 2]


@kernel
def _write(pool: Struct, slots: Array, cells: Array, start: int) -> int:
    level, mask = pool.level, (1 << pool.level) - 1
    for k in range(start, len(cells)):
        x, y = cells[k, 0], cells[k, 1]
        slot = made_slot(pool, slots, x >> level, y >> level)
        if slot < 0:
            return k
        bytes_at(slots[slot, 2])[((y & mask) << level) | (x & mask)] = cells[k, 2]
    return len(cells)


@kernel
def _copy_out(tiles: Array, copies: Array) -> None:
    for k in range(len(tiles)):
        cells = bytes_at(tiles[k, 2])
        for place in range(copies.shape[1]):
            copies[k, place] = cells[place]


@kernel
def _paint(tiles: Array, level: int, left: int, top: int, shrink: int, window: Array) -> None:
    stride = min(max(shrink // 4, 1), 3)  # Odd, so that it does not fall in step with stripes.
    for k in range(len(tiles)):
        cells, x, y = bytes_at(tiles[k, 2]), (tiles[k, 0] << level) - left, (tiles[k, 1] << level) - top
        for down in range(max(-y, 0), min(window.shape[0] * shrink - y, 1 << level), stride | 1):
            row = window[(y + down) // shrink]
            for across in range(max(-x, 0), min(window.shape[1] * shrink - x, 1 << level)):
                if cells[(down << level) | across]:
                    row[(x + across) // shrink] = cells[(down << level) | across]
