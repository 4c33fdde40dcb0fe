"""Advance a tree on a bounded grid.

Small grids go to the direct stepper. Large and endless ones go by rounds: Hashlife while the pattern is
far from every edge, the direct stepper while its board fits, and otherwise single generations of the
tree. Once a pattern repeats, whole periods are skipped.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from hashlife.engine.direct.board import Board, board_bytes
from hashlife.engine.driver import Driver
from hashlife.engine.instant import Instant
from hashlife.engine.plane import PlaneDriver
from hashlife.geometry.boolean import combine
from hashlife.geometry.compare import CycleFinder
from hashlife.rule import Rule
from hashlife.rules.grid import Grid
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


class GridDriver(Driver):
    def advance(self, state: Instant, generations: int, budget: Budget) -> Instant:
        grid, boards = _grid_of(state.rule), self._caches.boards
        if state.place in boards and generations <= (boards[state.place].longest_step or generations):
            return self._on_board(boards.pop(state.place), state, generations, budget)
        tree, rule = self.tree_of(state, budget), state.rule
        boards.pop(state.place, None)
        if grid.width and grid.height:
            size = board_bytes(rule, whole := grid.around(ONE_CELL))
            if rule.transitions.fills_empty_space or size <= min(
                _SMALL_BOARD_BYTES, self._cap, self._tuning.largest_board_bytes
            ):
                require_memory(size, self._cap, "the grid")
                return self._on_board(
                    self._caches.new_board(tree, rule, whole, self._cap, generations), state, generations, budget
                )
        done, cycles = 0, CycleFinder(tree, grid, self._cap)
        while done < generations and tree.root and not (done and budget.is_used_up):
            tree, steps = self._round(tree, rule.at(done), generations - done, budget.remainder(start=done))
            done += steps
            budget.report(done)
            if done < generations and rule.at(done) == rule and (cycle := cycles.see(tree, done)):
                period, (dx, dy) = cycle
                laps = (generations - done) // period
                tree, done = tree.shift(laps * dx, laps * dy), done + laps * period
        return state.later(done if tree.root else generations, None).with_tree(tree)

    def _on_board(self, board: Board, state: Instant, generations: int, budget: Budget) -> Instant:
        spent, done = budget.spent, self._step_board(board, generations, budget)
        return state.later(done, self._caches.keep_board(board), budget.spent - spent)

    def _step_board(self, board: Board, generations: int, budget: Budget) -> int:
        done = board.advance(generations, self._threads, budget)
        while done < generations and not budget.is_used_up:
            budget.report(done)
            done += board.advance(generations - done, self._threads, budget)
        return done

    def _on_plane(self, tree: Quadtree, rule: Rule, generations: int, budget: Budget) -> tuple[Quadtree, int]:
        plane = PlaneDriver(self._caches, self._cap, self._threads)
        later = plane.advance(Instant(tree, Rule(rule.transitions)), generations, budget)
        return plane.tree_of(later, budget), later.age

    def _round(self, tree: Quadtree, rule: Rule, left: int, budget: Budget) -> tuple[Quadtree, int]:
        """Return a later state, and how much later it is."""
        grid, box, radius = _grid_of(rule), measure.bounds(tree) or ONE_CELL, rule.transitions.radius
        if (steps := min(left, grid.clearance(box) // radius)) >= min(left, _ROUND // 4):
            return self._on_plane(tree, rule, steps, budget)
        window = grid.around(box.pad(radius * min(left, _ROUND)))
        if board_bytes(rule, window) > min(self._cap, self._tuning.largest_board_bytes):
            return self._step_across_edges(tree, rule, grid.around(box.pad(radius)), budget), 1
        board = self._caches.new_board(tree, rule, window, self._cap, left)
        steps = self._step_board(board, min(left, _ROUND), budget)
        return board.tree(self._cap), steps

    def _step_across_edges(self, tree: Quadtree, rule: Rule, window: Box, budget: Budget) -> Quadtree:
        """Copy the cells at the edges to the rim outside, step on the plane, and cut the rim off."""
        grid, memory = _grid_of(rule), self._cap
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
        return crop(self._on_plane(tree, rule, 1, budget)[0], window, memory)


def _grid_of(rule: Rule) -> Grid:
    assert rule.grid
    return rule.grid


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
