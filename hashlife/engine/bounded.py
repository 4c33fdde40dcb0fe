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
from hashlife.rules.transitions import Transitions
from hashlife.runtime.budget import Budget
from hashlife_rle.limits import require_memory
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.box import ONE_CELL, Box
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
        threads: int,
        tuning: Tuning,
        on_plane: Callable[[Transitions, Quadtree, int, Budget], Quadtree],
        shrink_memos: Callable[[int], None],
    ) -> None:
        assert rule.grid
        self._rule, self._grid, self._cap, self._threads, self._tuning = rule, rule.grid, cap, threads, tuning
        self._on_plane, self._shrink_memos = on_plane, shrink_memos

    def advance(self, tree: Quadtree, generations: int, budget: Budget) -> Quadtree:
        done, cycles = 0, CycleFinder(tree, self._grid, self._cap)
        while done < generations and (tree.root or self._rule.transitions.fills_empty_space):
            tree, steps = self._round(tree, self._rule.at(done), generations - done, budget.part(start=done))
            done += steps
            budget.report(done)
            if done < generations and self._rule.at(done) == self._rule and (cycle := cycles.see(tree, done)):
                period, (dx, dy) = cycle
                laps = (generations - done) // period
                tree, done = tree.shift(laps * dx, laps * dy), done + laps * period
        return tree

    def _round(self, tree: Quadtree, rule: Rule, left: int, budget: Budget) -> tuple[Quadtree, int]:
        """Return a later state, and how much later it is."""
        grid, box, radius = self._grid, measure.bounds(tree) or ONE_CELL, rule.transitions.radius
        window = grid.around(box.pad(radius * min(left, _ROUND)))
        size, is_full = board_bytes(rule, window), rule.transitions.fills_empty_space
        is_small = is_full or (grid.width and grid.height and size <= _SMALL_BOARD_BYTES)
        if (steps := min(left, grid.clearance(box) // radius)) >= min(left, _ROUND // 4) and not is_small:
            return self._on_plane(rule.transitions, tree, steps, budget), steps
        if size > min(self._cap, self._tuning.largest_board_bytes) and not is_full:
            return self._step_across_edges(tree, rule, grid.around(box.pad(radius)), budget), 1
        require_memory(size, self._cap, "the grid")
        self._shrink_memos(self._cap - size)
        steps = left if is_small else min(left, _ROUND)
        board = Board(tree, rule, window, steps, self._cap)
        board.advance(steps, self._threads, budget)
        return board.tree(), steps

    def _step_across_edges(self, tree: Quadtree, rule: Rule, window: Box, budget: Budget) -> Quadtree:
        """Copy the cells at the edges to the rim outside, step on the plane, and cut the rim off."""
        grid, memory = self._grid, self._cap
        if grid.kind == "T":
            (across, down), rim = grid.shifts, window.pad(rule.transitions.radius)
            most = -(-rule.transitions.radius // min(filter(None, (grid.width, grid.height)))) + any(grid.shifts)
            times = range(-most, most + 1)
            moves = {(i * grid.width - j * across, j * grid.height - i * down) for i, j in product(times, times)}
            copies = [crop(tree.shift(*move), rim, memory) for move in moves - {(0, 0)}]
        else:
            copies = [] if grid.kind == "P" else [_twisted_rim(tree, grid, window, memory)]
        for copy in copies:
            tree = combine(tree, copy, np.bitwise_or, memory) if copy.root else tree
        return crop(self._on_plane(rule.transitions, tree, 1, budget), window, memory)


def _twisted_rim(tree: Quadtree, grid: Grid, window: Box, memory: int) -> Quadtree:
    x, y, width, height = window
    edges = [
        Box(x, y, 1, height),
        Box(window.right, y, 1, height),
        Box(x, y, width, 1),
        Box(x, window.bottom, width, 1),
    ]
    at_edges = {cell for edge in edges for cell in scan.cell_pairs(crop(tree, edge, memory).shift(-x, -y), memory)}
    # Being neighbours is mutual, so a cell's copies lie beside the cells that its own rim stands for.
    rim = _rim_beside(grid, set(_inside(grid, _rim_beside(grid, at_edges))))
    pairs = ((place, cell) for place, cell in zip(rim, _inside(grid, rim), strict=True) if cell in at_edges)
    copies = [(*place, measure.state_at(tree, x + cell[0], y + cell[1])) for place, cell in pairs]
    builder = TreeBuilder(memory)
    builder.add_cells(*np.array(copies, np.int64).reshape(-1, 3).T)
    return builder.finish().shift(x, y)


def _rim_beside(grid: Grid, cells: set[Cell]) -> list[Cell]:
    near = {(x + dx, y + dy) for x, y in cells for dx, dy in product((-1, 0, 1), repeat=2)}
    return [(x, y) for x, y in near if x in (-1, grid.width) or y in (-1, grid.height)]


def _inside(grid: Grid, rim: list[Cell]) -> Iterator[Cell]:
    return zip(*(part.tolist() for part in grid.inside(*np.array(rim, np.int64).reshape(-1, 2).T)), strict=True)
