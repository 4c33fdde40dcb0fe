"""The direct stepper: a box of tiles, each a leaf of the rule's block stepper, stepped only where it changes."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.direct import passes
from hashlife.engine.direct.sheet import Sheet
from hashlife.engine.steppers.by_family import stepper_for
from hashlife.engine.steppers.interface import BlockStepper
from hashlife.engine.store.memory_layout import CACHE_LINE, KEY_BYTES
from hashlife.rule import Rule
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife.runtime.lazy import lazy
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Quadtree

_BYTES_PER_SLICE = 1 << 25
"""Of tiles stepped between two looks at Ctrl-C."""
_BATCH_BYTES = 8 << 10
_LEAST_SHARED_BYTES, _LEAST_SHARED_SLICE = 1 << 15, 1 << 19
"""Of tiles stepped in one pass, and in all passes together, for each further thread."""
_LEAST_SHARED_BLOCKS = 16
_BANDS_PER_THREAD = 8
_BYTES_PER_JOIN = 100


def board_bytes(rule: Rule, box: Box) -> int:
    """The most memory that a board takes, with its conversion to a tree."""
    stepper = stepper_for(rule.transitions)
    tiles = (box.width // stepper.shape.side + 3) * (box.height // stepper.shape.side + 3)
    has_rim = rule.grid and rule.grid.kind != "P"
    rim = _pass_length(rule, stepper) * rule.transitions.radius * 2 * (box.width + box.height) if has_rim else 0
    return tiles * (5 * stepper.leaf_bytes + 32) + rim * _BYTES_PER_JOIN + stepper.scratch_bytes


def _pass_length(rule: Rule, stepper: BlockStepper) -> int:
    """Only a torus's rim does as the cells that it stands for do, without being filled again."""
    return stepper.generations if not rule.grid or rule.grid.kind == "T" else 1


class Board:
    """On a grid, `box` is all of it or, along an endless side, as much as the pattern will reach.

    Without one, the sides of the box are whole tiles, the outermost tiles are empty, and it stops when they are not.
    """

    def __init__(self, tree: Quadtree, rule: Rule, box: Box, memory: int, longest_step: int | None = None) -> None:
        self._steppers = [stepper_for(rule.transitions.at(parity)) for parity in (0, 1)]
        stepper, self.nbytes = self._steppers[0], board_bytes(rule, box)
        longest_step = longest_step if rule.grid and rule.grid.kind == "T" else None
        self._longest = min(_pass_length(rule, stepper), longest_step or stepper.generations)
        self.longest_step = longest_step if self._longest < _pass_length(rule, stepper) else None
        """That it suits. Short steps make do with a thin rim."""
        self._cost = max(stepper.leaf_bytes, 128)
        """Of a block, in bytes."""
        self._records = np.zeros(2, passes.LAYER)
        self._layers = [Sheet(self._records[number], stepper, box, bool(number)) for number in (0, 1)]
        self._counters = np.zeros(passes.COUNTER_BYTES // 4, np.uint32)
        self._board = board = np.zeros(1, passes.BOARD)[0]
        board["layers"], board["counters"] = self._records.ctypes.data, self._counters.ctypes.data
        (board["rows"], board["columns"]), board["words"] = self._layers[0].shape, self._layers[0].words
        board["side"], board["cell_bits"], board["live_planes"] = stepper.shape
        board["stepper"], board["leaf_bytes"] = stepper.address, stepper.leaf_bytes
        board["batch"], board["work"] = max(_BATCH_BYTES // stepper.leaf_bytes, 1), _BYTES_PER_SLICE // self._cost
        board["is_open"] = not rule.grid
        self._scratch: list[NDArray[np.uint8]] = []
        self._run = passes.run.bind(board, self._scratch_of(0))
        self._layers[0].load(tree, memory)
        if rule.transitions.fills_empty_space:
            for layer in self._layers:
                layer.use_every_tile()
        if rule.grid and rule.grid.kind != "P":
            for layer in self._layers:
                layer.join_edges(rule.grid, self._longest * rule.transitions.radius)
            passes.fill_first_rim(board)
        self.age = self._remembered_age = self._bytes_per_pass = 0
        self.blocks = self.new_blocks = 0
        """In the last slice."""
        self._may_repeat = bool(rule.grid and rule.grid.width and rule.grid.height)

    def count_new_blocks(self, seen: NDArray[np.int64] | None) -> NDArray[np.int64]:
        """From now on. What an earlier board returned may be given, so that its blocks are not new."""
        self._seen = np.zeros(passes.SEEN, np.int64) if seen is None else seen
        self._board["seen"] = self._seen.ctypes.data
        return self._seen

    @property
    def is_at_edge(self) -> bool:
        return bool(self._board["is_at_edge"])

    @lazy
    def population(self) -> Callable[[], int]:
        return passes.population.bind(self._board, self._scratch_of(0))

    def tree(self, memory: int) -> Quadtree:
        return self._layers[int(self._board["front"])].tree(memory)

    def advance(self, generations: int, threads: int, budget: Budget) -> int:
        """By as many as one slice of work allows, which are returned. On a finite grid, whole periods are skipped."""
        board, start, length = self._board, self.age, min(self._longest, generations)
        count = min(generations // length, start // length + 256, 1 << 20)
        if self._may_repeat and start > 2 * self._remembered_age and not board["front"]:  # Brent's way to a cycle.
            self._remembered, self._remembered_age = self._layers[0].tiles.copy(), start
            board["remembered"] = self._remembered.ctypes.data
        if count > 1:  # The board is remembered in its first layer.
            count -= (count + int(board["front"])) % 2
        board["passes"], board["generations"] = count, length
        board["tables"], board["next_tables"] = (
            self._steppers[start % 2].tables,
            self._steppers[(start + length) % 2].tables,
        )
        shares = min(
            self._bytes_per_pass // max(_LEAST_SHARED_BYTES, _LEAST_SHARED_BLOCKS * self._cost),
            count * self._bytes_per_pass // _LEAST_SHARED_SLICE,
        )
        done = self._run_on(min(threads, 1 + shares))
        self.blocks, self.new_blocks = (
            self._counters.item(passes.BLOCKS // 4),
            self._counters.item(passes.NEW_BLOCKS // 4),
        )
        self.age += done * length
        self._bytes_per_pass = self.blocks * self._cost // done
        budget.spend(costs.STEPPING_DIRECTLY.of(self.blocks * self._cost))
        if (
            board["is_repeated"]
            and self._steppers[(period := self.age - self._remembered_age) % 2] is self._steppers[0]
        ):
            self.age = self._remembered_age = self.age + (start + generations - self.age) // period * period
        return self.age - start

    def _run_on(self, threads: int) -> int:
        self._counters.fill(0)
        self._board["bands"] = 1 if threads == 1 else _BANDS_PER_THREAD * threads
        if threads == 1:
            return self._run()
        with ThreadPoolExecutor(threads - 1, "hashlife") as executor:
            try:
                for number in range(1, threads):
                    executor.submit(passes.assist, self._board, self._scratch_of(number))
                return self._run()
            finally:
                self._counters[passes.STOP // 4] = 1

    def _scratch_of(self, thread: int) -> int:
        if thread == len(self._scratch):
            size = int(self._board["batch"] * (KEY_BYTES + self._board["leaf_bytes"])) + self._steppers[0].scratch_bytes
            self._scratch.append(np.zeros(size + 2 * CACHE_LINE, np.uint8))
        return (self._scratch[thread].ctypes.data + CACHE_LINE - 1) & -CACHE_LINE
