"""One of a board's two arrays of tiles.

Outside the board's box there is a rim. After each pass it is filled with the cells that it stands for, which is all
that tells one kind of grid from another. Without joined edges it stays empty.
"""

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.steppers.interface import BlockStepper
from hashlife.engine.store.copy import StoredTree
from hashlife.rules.grid import Coordinates, Grid
from hashlife.runtime.pages import allocate
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import EMPTY, Ids, Quadtree
from hashlife_rle.tree.raster import layers_over
from hashlife_rle.tree.reframe import crop, height_for, reframe

_LARGE_TILE_BYTES = 4096


class Sheet:
    """Owns the arrays that one `LAYER` record points to."""

    def __init__(self, record: np.void, stepper: BlockStepper, box: Box, is_second: bool) -> None:
        self._record, self._stepper, self._box, self._side = record, stepper, box, stepper.shape.side
        self._corner = -self._side // 2 if is_second else -self._side
        """Where it begins, counted from the box's corner."""
        self.shape = rows, columns = [-(-length // self._side) + 2 for length in (box.height, box.width)]
        self.words = -(-columns // 64) + 1
        self._kept: list[NDArray[np.generic]] = []
        tiles = allocate(rows * columns * stepper.leaf_bytes, is_sparse=stepper.leaf_bytes >= _LARGE_TILE_BYTES)
        self.tiles = self._keep("tiles", tiles).reshape(rows * columns, -1)
        self._keep("hashes", allocate(4 * rows * columns))
        self._changed, self._used = (
            self._keep(name, np.zeros((rows + 1, 8 * self.words), np.uint8)[1:]) for name in ("changed", "used")
        )
        self._set_masks()

    def join_edges(self, grid: Grid, depth: int) -> None:
        (tiles, sources), (_, targets) = (self._places(cells - self._corner) for cells in _rim(grid, self._box, depth))
        order, (distinct, counts) = tiles.argsort(), np.unique(tiles, return_counts=True)
        self._keep("joins", np.stack([sources[order], targets[order]], axis=1))
        self._record["source_count"] = len(self._keep("sources", np.stack([distinct, counts.cumsum()], axis=1)))

    def load(self, tree: Quadtree, memory: int) -> None:
        (rows, columns), box = self.shape, self._box.shift(self._corner, self._corner)
        tree = reframe(tree, box.x, box.y, height_for(self._side * max(rows, columns)), memory)
        if not tree.root:
            return
        stored = self._stepper.to_stored(tree, memory)
        layers = np.split(stored.nodes, stored.starts[1:-1])
        ids: Ids = np.array([[len(layers[-1]) - 1]], np.int32)
        for below, layer in reversed(list(enumerate(layers))):
            ids = layer[ids].reshape(*ids.shape, 2, 2).swapaxes(1, 2).reshape(2 * len(ids), -1)
            ids = ids[: -(-rows >> below), : -(-columns >> below)]
        used = np.flatnonzero(ids)
        self.tiles[used] = stored.leaves[ids.ravel()[used]]
        self._changed[:] = self._used[:] = self._bits(ids != 0)

    def use_every_tile(self) -> None:
        self._used[:] = self._bits(np.ones(self.shape, bool))

    def tree(self, memory: int) -> Quadtree:
        used = np.flatnonzero(np.unpackbits(self._used, axis=1, count=self.shape[1], bitorder="little"))
        if not len(used):
            return EMPTY
        ids = np.zeros(len(self.tiles), np.int32)
        ids[used] = np.arange(1, len(used) + 1)
        layers, box = list(layers_over(ids.reshape(self.shape))), self._box.shift(self._corner, self._corner)
        leaves, starts = np.pad(self.tiles[used], ((1, 0), (0, 0))), np.cumsum([0, *map(len, layers)])
        rough = self._stepper.from_stored(StoredTree(box.x, box.y, leaves, np.concatenate(layers), starts), memory)
        tree = rough.with_leaves(rough.leaves)
        return crop(tree, self._box, memory) if self._record["source_count"] else tree

    def _keep(self, field: str, array: NDArray[np.generic]) -> NDArray[np.uint8]:
        self._kept.append(np.ascontiguousarray(array))
        self._record[field] = self._kept[-1].ctypes.data
        return self._kept[-1]  # type: ignore[return-value]

    def _bits(self, chosen: NDArray[np.bool_]) -> NDArray[np.uint8]:
        return np.packbits(np.pad(chosen, ((0, 0), (0, 64 * self.words - chosen.shape[1]))), axis=1, bitorder="little")

    def _set_masks(self) -> None:
        record, side, within = self._record, self._side, []
        record["first"] = -self._corner // side
        for name, length in (("last_row", self._box.height), ("last_column", self._box.width)):
            record[name] = (length - 1 - self._corner) // side
            first, last = (np.arange(side) + self._corner + record[end] * side for end in ("first", name))
            within.append(np.stack([np.ones(side, bool), (first >= 0) & (first < length), last < length]))
        masks = (within[0][:, None, :, None] & within[1][None, :, None, :]).reshape(-1, side, side) * np.uint8(255)
        self._keep("masks", self._stepper.pack(masks))
        self._keep("inside", self._bits(np.arange(record["last_column"] + 1)[None] >= record["first"]))

    def _places(self, cells: Coordinates) -> tuple[Coordinates, Coordinates]:
        """Their tiles, and their first bits in the layer."""
        (column, row), (x, y) = np.divmod(cells, self._side)
        tiles = row * self.shape[1] + column
        return tiles, tiles * 8 * self._stepper.leaf_bytes + (y * self._side + x) * self._stepper.shape.cell_bits


def _rim(grid: Grid, box: Box, depth: int) -> tuple[Coordinates, Coordinates]:
    """The xs and ys of the cells that the places outside the joined edges stand for, and of those places."""
    beside, beyond = (
        np.r_[-depth:0, length : length + depth] if length else np.arange(0) for length in (grid.width, grid.height)
    )
    strips = (np.meshgrid(np.r_[0 : box.width, beside], beyond), np.meshgrid(beside, np.arange(box.height)))
    outer = np.concatenate([np.reshape(strip, (2, -1)) for strip in strips], axis=1)
    return np.array(grid.inside(*outer)), outer
