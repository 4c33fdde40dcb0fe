"""The objects on a bounded grid, as objects of the plane. Those that straddle a join are made whole."""

from math import lcm

import numpy as np

from hashlife.analysis.context import Context
from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.objects.objects import Objects
from hashlife.analysis.objects.segment import BYTES_PER_CELL, Segmenter
from hashlife.rules.grid import Grid
from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import Quadtree

_MARGIN = 64
_LONGEST_PERIOD = 1000
_WORK = 3_000_000


def unwrap(context: Context, grid: Grid, tree: Quadtree) -> tuple[Segmenter, Objects] | None:
    """None unless the cells behave, for one common period, just like objects of the plane."""
    if measure.population(tree) * BYTES_PER_CELL * 9 > context.memory:
        return None
    segmenter = Segmenter(Context(tree, context.rule.on_plane, 0, engine=context.engine))
    cells = Cells.of(tree, context.budget).shift(-grid.left, -grid.top)
    found = segmenter.segment(_with_copies(grid, cells), 0, _LONGEST_PERIOD, _WORK, widest=16).objects
    # Of the copies of an object, the first that reaches into the grid is taken.
    chosen = []
    taken: set[tuple[int, int]] = set()
    for index, (shape, x, y) in enumerate(found.placings()):
        own = shape.cells_at(0).shift(x, y)
        folded = _folded(grid, own)
        places = set(zip(folded.xs.tolist(), folded.ys.tolist(), strict=True))
        if ((own.xs == folded.xs) & (own.ys == folded.ys)).any() and not places & taken:
            chosen.append(index)
            taken |= places
    objects = found.pick(np.array(chosen, np.intp))
    period = lcm(*(shape.period for shape in objects.shapes))
    for generation in range(period + 1 if period <= _LONGEST_PERIOD else 0):
        free, real = (
            _folded(grid, objects.cells_at(generation)),
            Cells.of(tree, context.budget).shift(-grid.left, -grid.top),
        )
        if len(free.xs) != len(real.xs) or not free.sorted().same_as(real):
            break
        tree = context.advance(tree, 1)
    else:
        return (segmenter, objects) if period <= _LONGEST_PERIOD else None
    return None


def _folded(grid: Grid, cells: Cells) -> Cells:
    return Cells(*grid.inside(*cells)) if grid.kind in "TKC" else cells


def _with_copies(grid: Grid, cells: Cells) -> Cells:
    """Add what is seen across the joins. Whatever is seen from a place, that place is seen from in turn."""
    if grid.kind not in "TKC" or not len(cells.xs):
        return cells
    copies = [cells]
    for across in (-1, 0, 1) if grid.width else (0,):
        for down in (-1, 0, 1) if grid.height else (0,):
            # Crossing a join and crossing back cancel, so folding a far copy tells where the cell lies beyond.
            far = _folded(grid, cells.shift(-across * grid.width, -down * grid.height))
            copies.append(far.shift(across * grid.width, down * grid.height))
    xs, ys = everything = Cells.joined(copies)
    near_x = (xs >= -_MARGIN) & (xs < grid.width + _MARGIN) | (not grid.width)
    near_y = (ys >= -_MARGIN) & (ys < grid.height + _MARGIN) | (not grid.height)
    return everything.pick(near_x & near_y).sorted()
