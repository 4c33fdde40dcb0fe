"""The direct stepper: a box of tiles, each a leaf of the rule's block stepper, stepped only where it changes.

Outside the box there is a rim. After each pass it is filled with the cells that it stands for, which is all that
tells one kind of grid from another. Without joined edges it stays empty.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.direct import passes
from hashlife.engine.steppers.choice import stepper_for
from hashlife.engine.steppers.interface import BlockStepper
from hashlife.engine.store.copy import StoredTree
from hashlife.engine.store.layout import KEY_BYTES
from hashlife.rule import Rule
from hashlife.rules.grid import Coordinates, Grid
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife.runtime.pages import allocate
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import EMPTY, Ids, Quadtree
from hashlife_rle.tree.raster import layers_over
from hashlife_rle.tree.reframe import crop, height_for, reframe

_BYTES_PER_SLICE = 1 << 25
"""Of tiles stepped between two looks at Ctrl-C."""
_BATCH_BYTES = 8 << 10
_LEAST_SHARED_BYTES = 1 << 15
"""Of tiles stepped in one pass, for it to be worth more threads."""
_BANDS_PER_THREAD = 6
_BYTES_PER_JOIN = 100


def board_bytes(rule: Rule, box: Box) -> int:
    """The most memory that a board takes, with its conversion to a tree."""
    stepper = stepper_for(rule.transitions)
    tiles = (box.width // stepper.leaf_side + 3) * (box.height // stepper.leaf_side + 3)
    has_rim = rule.grid and rule.grid.kind != "P"
    rim = _pass_length(rule, stepper) * rule.transitions.radius * 2 * (box.width + box.height) if has_rim else 0
    return tiles * (5 * stepper.leaf_bytes + 24) + rim * _BYTES_PER_JOIN + stepper.scratch_bytes


def _pass_length(rule: Rule, stepper: BlockStepper) -> int:
    """Only a torus's rim does as the cells that it stands for do, without being filled again."""
    return stepper.generations if not rule.grid or rule.grid.kind == "T" else 1


class Board:
    """`box` is the whole grid or, along an endless side, as much of it as the pattern will reach."""

    def __init__(self, tree: Quadtree, rule: Rule, box: Box, generations: int, memory: int) -> None:
        """It is to be stepped by at most so many `generations` at a time."""
        self._steppers = [stepper_for(rule.transitions.at(parity)) for parity in (0, 1)]
        self._stepper = stepper = self._steppers[0]
        self._box, self._memory, self._side = box, memory, stepper.leaf_side
        self._longest = min(_pass_length(rule, stepper), generations)
        self._shape = rows, columns = [-(-length // self._side) + 2 for length in (box.height, box.width)]
        self._tiles = allocate(2 * rows * columns * stepper.leaf_bytes).reshape(2, rows * columns, -1)
        self._kept: list[NDArray[np.generic]] = []
        self._layers = np.zeros(2, passes.LAYER)
        rim = _rim(rule.grid, box, self._longest * rule.transitions.radius)
        for number in (0, 1):
            self._set_up_layer(number, *rim)
        self._counters = np.zeros(passes.COUNTER_BYTES, np.uint8)
        self._board = board = np.zeros(1, passes.BOARD)[0]
        board["layers"], board["counters"], board["stepper"] = (
            self._layers.ctypes.data,
            self._counters.ctypes.data,
            stepper.address,
        )
        board["rows"], board["columns"], board["leaf_bytes"] = rows, columns, stepper.leaf_bytes
        board["plane_bytes"], board["cell_mask"] = self._side**2 * stepper.cell_bits // 8, (1 << stepper.cell_bits) - 1
        board["planes"], board["batch"] = (
            stepper.leaf_bytes // board["plane_bytes"],
            max(_BATCH_BYTES // stepper.leaf_bytes, 1),
        )
        self._scratch: list[int] = []
        self._load(tree)
        passes.fill_first_rim(board)
        self.age = self._remembered_age = self._bytes_per_pass = 0
        self._remembered: NDArray[np.uint8] | None = None
        self._may_repeat = bool(rule.grid and rule.grid.width and rule.grid.height)

    def advance(self, generations: int, threads: int, budget: Budget) -> None:
        """On a finite grid, whole periods are skipped."""
        start, goal = self.age, self.age + generations
        while self.age < goal:
            length = min(self._longest, goal - self.age)
            count = min((goal - self.age) // length, self.age // length + 256, 1 << 20)
            if self._may_repeat and self.age > 2 * self._remembered_age and not self._board["front"]:
                self._remembered, self._remembered_age = (
                    self._tiles[0].copy(),
                    self.age,
                )  # Brent's way of finding a cycle.
                self._board["remembered"] = self._remembered.ctypes.data
            if count > 1:  # The board is compared in its first layer.
                count -= (count + int(self._board["front"])) % 2
            self._run(count, length, threads, budget)
            if (
                self._remembered is not None
                and not self._board["front"]
                and np.array_equal(self._tiles[0], self._remembered)
            ):
                period = self.age - self._remembered_age
                if self._steppers[period % 2] is self._stepper:
                    self.age += (goal - self.age) // period * period
                    self._remembered_age = self.age
            budget.report(self.age - start)

    def tree(self) -> Quadtree:
        front = int(self._board["front"])
        used = np.flatnonzero(self._tiles[front].view(np.uint64).any(axis=1))
        if not len(used):
            return EMPTY
        ids = np.zeros(len(self._tiles[front]), np.int32)
        ids[used] = np.arange(1, len(used) + 1)
        layers = list(layers_over(ids.reshape(self._shape)))
        leaves, corner = np.pad(self._tiles[front, used], ((1, 0), (0, 0))), self._corner(front)
        stored = StoredTree(
            self._box.x + corner,
            self._box.y + corner,
            leaves,
            np.concatenate(layers),
            np.cumsum([0, *map(len, layers)]),
        )
        rough = self._stepper.from_stored(stored, self._memory)
        return crop(rough.with_leaves(rough.leaves), self._box, self._memory)

    def _run(self, count: int, length: int, threads: int, budget: Budget) -> None:
        threads = min(threads, 1 + self._bytes_per_pass // _LEAST_SHARED_BYTES)
        while len(self._scratch) < threads:
            size = self._board["batch"] * (KEY_BYTES + self._stepper.leaf_bytes) + self._stepper.scratch_bytes + 128
            self._scratch.append((self._address(np.zeros(size, np.uint8)) + 63) & -64)
        self._counters[:], self._board["bands"] = 0, 1 if threads == 1 else _BANDS_PER_THREAD * threads
        tables, next_tables = (self._steppers[(self.age + later) % 2].tables for later in (0, length))
        work = _BYTES_PER_SLICE // max(self._stepper.leaf_bytes, 128)
        with ThreadPoolExecutor(threads, "hashlife") as executor:
            try:
                for scratch in self._scratch[1:threads]:
                    executor.submit(passes.assist, self._board, scratch)
                done = passes.run(self._board, self._scratch[0], count, length, tables, next_tables, work)
            finally:
                self._counters[passes.STOP] = 1
        self.age += done * length
        stepped = passes.blocks_done(self._counters) * max(self._stepper.leaf_bytes, 128)
        self._bytes_per_pass = stepped // done
        budget.spend(costs.STEPPING_DIRECTLY.of(stepped * length))

    def _corner(self, layer: int) -> int:
        """Where a layer begins, counted from the box's corner."""
        return -self._side // 2 if layer else -self._side

    def _address(self, array: NDArray[np.generic]) -> int:
        self._kept.append(np.ascontiguousarray(array))
        return self._kept[-1].ctypes.data

    def _set_up_layer(self, number: int, inner: Coordinates, outer: Coordinates) -> None:
        layer, side, corner = self._layers[number], self._side, self._corner(number)
        layer["tiles"], layer["first"] = self._tiles[number].ctypes.data, -corner // side
        layer["changed"] = self._address(np.ones(len(self._tiles[number]), np.uint8))
        layer["changed_rows"] = self._address(np.ones(self._shape[0], np.uint8))
        within = []
        for name, length in (("last_row", self._box.height), ("last_column", self._box.width)):
            layer[name] = (length - 1 - corner) // side
            first, last = (np.arange(side) + corner + layer[end] * side for end in ("first", name))
            within.append(np.stack([np.ones(side, bool), (first >= 0) & (first < length), last < length]))
        masks = (within[0][:, None, :, None] & within[1][None, :, None, :]).reshape(-1, side, side) * np.uint8(255)
        layer["masks"] = self._address(self._stepper.pack(masks))
        (tiles, sources), (_, targets) = (self._places(cells - corner) for cells in (inner, outer))
        order, (distinct, counts) = tiles.argsort(), np.unique(tiles, return_counts=True)
        layer["joins"] = self._address(np.stack([sources[order], targets[order]], axis=1))
        layer["sources"], layer["source_count"] = (
            self._address(np.stack([distinct, counts.cumsum()], axis=1)),
            len(distinct),
        )

    def _places(self, cells: Coordinates) -> tuple[Coordinates, Coordinates]:
        """Their tiles, and their first bits in the layer."""
        (column, row), (x, y) = np.divmod(cells, self._side)
        tiles = row * self._shape[1] + column
        return tiles, tiles * 8 * self._stepper.leaf_bytes + (y * self._side + x) * self._stepper.cell_bits

    def _load(self, tree: Quadtree) -> None:
        (rows, columns), side = self._shape, self._side
        tree = reframe(
            tree, self._box.x - side, self._box.y - side, height_for(side * max(rows, columns)), self._memory
        )
        if not tree.root:
            return
        stored = self._stepper.to_stored(tree, self._memory)
        layers = np.split(stored.nodes, stored.starts[1:-1])
        ids: Ids = np.array([[len(layers[-1]) - 1]], np.int32)
        for below, layer in reversed(list(enumerate(layers))):
            ids = layer[ids].reshape(*ids.shape, 2, 2).swapaxes(1, 2).reshape(2 * len(ids), -1)
            ids = ids[: -(-rows >> below), : -(-columns >> below)]
        used = np.flatnonzero(ids)
        self._tiles[0, used] = stored.leaves[ids.ravel()[used]]


def _rim(grid: Grid | None, box: Box, depth: int) -> tuple[Coordinates, Coordinates]:
    """The xs and ys of the cells that the places outside the joined edges stand for, and of those places."""
    if not grid or grid.kind == "P":
        return np.zeros((2, 0), np.int64), np.zeros((2, 0), np.int64)
    beside, beyond = (
        np.r_[-depth:0, length : length + depth] if length else np.arange(0) for length in (grid.width, grid.height)
    )
    strips = (np.meshgrid(np.r_[0 : box.width, beside], beyond), np.meshgrid(beside, np.arange(box.height)))
    outer = np.concatenate([np.reshape(strip, (2, -1)) for strip in strips], axis=1)
    return np.array(grid.inside(*outer)), outer
