"""Advance a tree on a bounded grid.

Small grids go to the direct stepper. Large and endless ones go by rounds: Hashlife while the pattern is
far from every edge, the direct stepper while its board fits, and otherwise single generations of the
tree. Once a pattern repeats, whole periods are skipped.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from hashlife.engine import engine
from hashlife.engine.direct.board import Board, board_bytes
from hashlife.geometry import boolean, compare
from hashlife.rules.grid import Grid
from hashlife.rules.rule import Rule
from hashlife.runtime.budget import Progress, Reporter
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.measure import Bounds
from hashlife_rle.tree.quadtree import Quadtree
from hashlife_rle.tree.reframe import crop

SMALL_BOARD_BYTES = 8 << 20
LARGEST_BOARD_BYTES = 400 << 20
"""Beyond this, a generation of the tree is quicker than one of the board."""
ROUND = 256

Cell = tuple[int, int]


def advance(tree: Quadtree, rule: Rule, grid: Grid, generations: int, cap: int, progress: Progress | None) -> Quadtree:
    report = Reporter(progress, generations)
    done, remembered, remembered_at = 0, tree, 0
    while done < generations and (box := measure.bounds(tree)):
        left, window = generations - done, _window(grid, box, min(generations - done, ROUND))
        is_small = grid.width and grid.height and board_bytes(window) <= SMALL_BOARD_BYTES
        if grid.clearance(box) >= min(left, ROUND // 4) and not is_small:
            steps = min(left, grid.clearance(box))
            tree = engine.advance(tree, rule, steps, cap, report.from_generation(done))
        elif board_bytes(window) <= min(cap, LARGEST_BOARD_BYTES):
            engine.forget_beyond(cap - board_bytes(window))
            board, steps, wanted = Board(tree, rule, grid, window, cap), 0, left if is_small else min(left, ROUND)
            while steps < wanted:
                steps += board.advance(wanted - steps)
                report(done + steps)
            tree = board.tree()
            del board
        else:
            tree, steps = _step_across_edges(tree, rule, grid, box, cap), 1
        done += steps
        report(done)
        if done < generations and (shift := compare.shift_between(remembered, tree, grid, cap)):
            periods = (generations - done) // (done - remembered_at)
            done += periods * (done - remembered_at)
            tree = tree.shift(periods * shift[0], periods * shift[1])
        if done > 2 * remembered_at:  # Brent's way of finding a cycle.
            remembered, remembered_at = tree, done
    return tree


def _window(grid: Grid, box: Bounds, reach: int) -> Bounds:
    """The grid, with an endless side cut down to within `reach` of the box."""
    x, width = (grid.left, grid.width) if grid.width else (box[0] - reach, box[2] + 2 * reach)
    y, height = (grid.top, grid.height) if grid.height else (box[1] - reach, box[3] + 2 * reach)
    return x, y, width, height


def _step_across_edges(tree: Quadtree, rule: Rule, grid: Grid, box: Bounds, memory: int) -> Quadtree:
    """Copy the cells at the edges to the rim outside, step on the plane, and cut the rim off."""
    window = _window(grid, box, 1)
    if grid.kind != "P":
        at_edges = set(_cells_at_edges(tree, grid, window, memory))
        # Being neighbours is mutual, so a cell's copies lie beside the cells that its own rim stands for.
        rim = _rim_beside(grid, set(_inside(grid, _rim_beside(grid, at_edges))))
        copies = [place for place, cell in zip(rim, _inside(grid, rim), strict=True) if cell in at_edges]
        builder = TreeBuilder(memory)
        builder.add_cells(*np.array(copies, object).reshape(-1, 2).T)
        tree = boolean.combine(tree, builder.finish().shift(grid.left, grid.top), np.bitwise_or, memory)
    return crop(engine.advance(tree, rule, 1, memory), window, memory)


def _cells_at_edges(tree: Quadtree, grid: Grid, window: Bounds, memory: int) -> Iterator[Cell]:
    """They count from the grid's corner."""
    x, y, width, height = window
    columns = [(x, y, 1, height), (x + width - 1, y, 1, height)] if grid.width else []
    rows = [(x, y, width, 1), (x, y + height - 1, width, 1)] if grid.height else []
    for edge in columns + rows:
        yield from scan.cell_pairs(crop(tree, edge, memory).shift(-grid.left, -grid.top), memory)


def _rim_beside(grid: Grid, cells: set[Cell]) -> list[Cell]:
    near = {(x + dx, y + dy) for x, y in cells for dx, dy in product((-1, 0, 1), repeat=2)}
    return [
        (x, y) for x, y in near if (grid.width and x in (-1, grid.width)) or (grid.height and y in (-1, grid.height))
    ]


def _inside(grid: Grid, rim: list[Cell]) -> Iterator[Cell]:
    return zip(*grid.inside(*np.array(rim, object).reshape(-1, 2).T), strict=True)
