"""Advance a tree on a bounded grid.

Small grids go to the direct stepper. Large and endless ones go by rounds: Hashlife while the pattern is
far from every edge, the direct stepper while its board fits, and otherwise single generations of the
tree. Once a pattern repeats, whole periods are skipped.
"""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from hashlife.engine.direct.board import Board, board_bytes
from hashlife.engine.tuning import Tuning
from hashlife.geometry.boolean import combine
from hashlife.geometry.compare import CycleFinder
from hashlife.rule import Rule
from hashlife.rules.grid import Grid
from hashlife.runtime.budget import Budget
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import Quadtree
from hashlife_rle.tree.reframe import crop

_SMALL_BOARD_BYTES = 8 << 20
_ROUND = 256

Cell = tuple[int, int]


class BoundedRun:
    def __init__(
        self,
        rule: Rule,
        cap: int,
        tuning: Tuning,
        on_plane: Callable[[Quadtree, int, Budget], Quadtree],
        shrink_memos: Callable[[int], None],
    ) -> None:
        assert rule.grid
        self._rule, self._grid, self._cap, self._tuning = rule, rule.grid, cap, tuning
        self._on_plane, self._shrink_memos = on_plane, shrink_memos

    def advance(self, tree: Quadtree, generations: int, budget: Budget) -> Quadtree:
        done, cycles = 0, CycleFinder(tree, self._grid, self._cap)
        while done < generations and (box := measure.bounds(tree)):
            tree, steps = self._round(tree, box, generations - done, budget.part(start=done))
            done += steps
            budget.report(done)
            if done < generations and (cycle := cycles.see(tree, done)):
                period, (dx, dy) = cycle
                laps = (generations - done) // period
                tree, done = tree.shift(laps * dx, laps * dy), done + laps * period
        return tree

    def _round(self, tree: Quadtree, box: Box, left: int, budget: Budget) -> tuple[Quadtree, int]:
        """Return a later state, and how much later it is."""
        grid, window = self._grid, self._grid.around(box.pad(min(left, _ROUND)))
        is_small = grid.width and grid.height and board_bytes(window) <= _SMALL_BOARD_BYTES
        if grid.clearance(box) >= min(left, _ROUND // 4) and not is_small:
            steps = min(left, grid.clearance(box))
            return self._on_plane(tree, steps, budget), steps
        if board_bytes(window) > min(self._cap, self._tuning.largest_board_bytes):
            return self._step_across_edges(tree, grid.around(box.pad(1)), budget), 1
        self._shrink_memos(self._cap - board_bytes(window))
        board, steps = Board(tree, self._rule.life_like, grid, window, self._cap), 0
        while steps < (wanted := left if is_small else min(left, _ROUND)):
            steps += board.advance(wanted - steps, budget)
            budget.report(steps)
        return board.tree(), steps

    def _step_across_edges(self, tree: Quadtree, window: Box, budget: Budget) -> Quadtree:
        """Copy the cells at the edges to the rim outside, step on the plane, and cut the rim off."""
        grid, memory = self._grid, self._cap
        if grid.kind != "P":
            at_edges = set(_cells_at_edges(tree, grid, window, memory))
            # Being neighbours is mutual, so a cell's copies lie beside the cells that its own rim stands for.
            rim = _rim_beside(grid, set(_inside(grid, _rim_beside(grid, at_edges))))
            copies = [place for place, cell in zip(rim, _inside(grid, rim), strict=True) if cell in at_edges]
            builder = TreeBuilder(memory)
            builder.add_cells(*np.array(copies, object).reshape(-1, 2).T)
            tree = combine(tree, builder.finish().shift(grid.left, grid.top), np.bitwise_or, memory)
        return crop(self._on_plane(tree, 1, budget), window, memory)


def _cells_at_edges(tree: Quadtree, grid: Grid, window: Box, memory: int) -> Iterator[Cell]:
    """They count from the grid's corner."""
    x, y, width, height = window
    columns = [Box(x, y, 1, height), Box(window.right, y, 1, height)] if grid.width else []
    rows = [Box(x, y, width, 1), Box(x, window.bottom, width, 1)] if grid.height else []
    for edge in columns + rows:
        yield from scan.cell_pairs(crop(tree, edge, memory).shift(-grid.left, -grid.top), memory)


def _rim_beside(grid: Grid, cells: set[Cell]) -> list[Cell]:
    near = {(x + dx, y + dy) for x, y in cells for dx, dy in product((-1, 0, 1), repeat=2)}
    return [
        (x, y) for x, y in near if (grid.width and x in (-1, grid.width)) or (grid.height and y in (-1, grid.height))
    ]


def _inside(grid: Grid, rim: list[Cell]) -> Iterator[Cell]:
    return zip(*grid.inside(*np.array(rim, object).reshape(-1, 2).T), strict=True)
