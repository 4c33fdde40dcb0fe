"""This module holds a list of cells, as two arrays of coordinates or as the sorted keys that the tracer steps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashlife.analysis.tracing import KEY_REACH, ROW, Keys
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree import scan
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import Integers, Quadtree, magnitude, moved, widened

MOST_LISTED_CELLS = 4_000_000
"""No more cells than this are listed and cut into objects at once. That takes some ten seconds."""
BYTES_PER_CELL = 300
"""Cutting a list into objects takes at most this much memory for each cell, as measured on fields of blinkers."""


class Cells(NamedTuple):
    """These are the x and the y of some cells. In *reading order* they go row by row, and each from left to right."""

    xs: Integers
    ys: Integers

    @staticmethod
    def of(tree: Quadtree, budget: Budget) -> "Cells":
        """List the cells of a tree, in reading order."""
        cells = Cells.joined([Cells(*batch) for batch in scan.cells(tree, memory_cap())])
        budget.spend(costs.LISTING_CELLS.of(cells.population, tree.height))
        return cells.shift(tree.x, tree.y)

    @staticmethod
    def joined(parts: list["Cells"]) -> "Cells":
        """Return the cells of all the parts, one part after the other."""
        xs = np.concatenate([NO_CELLS.xs, *(part.xs for part in parts)])
        ys = np.concatenate([NO_CELLS.ys, *(part.ys for part in parts)])
        return Cells(xs, ys)

    @staticmethod
    def of_pairs(pairs: list[tuple[int, int]]) -> "Cells":
        """Return the cells at these x and y, in the same order."""
        places = np.array(pairs, object).reshape(-1, 2)
        return Cells(*widened(places, magnitude(places)).T)

    @staticmethod
    def of_keys(keys: Keys) -> "Cells":
        """Return the cells that have these keys."""
        ys = (keys + ROW // 2) // ROW
        return Cells(keys - ys * ROW, ys)

    @property
    def population(self) -> int:
        """This is the number of cells."""
        return len(self.xs)

    @property
    def first(self) -> tuple[int, int]:
        """This is the x and y of the first cell."""
        return int(self.xs[0]), int(self.ys[0])

    def pick(self, which: NDArray[np.intp] | NDArray[np.bool_]) -> "Cells":
        """Return the cells at these indices, or those for which a mask is true."""
        return Cells(self.xs[which], self.ys[which])

    def shift(self, dx: int, dy: int) -> "Cells":
        """Return the cells moved by any distance."""
        return Cells(moved(self.xs, dx), moved(self.ys, dy))

    def sorted(self) -> "Cells":
        """Return the cells in reading order, each only once."""
        xs, ys = self.pick(np.lexsort(self))
        is_new = np.ones(len(xs), bool)
        is_new[1:] = (xs[1:] != xs[:-1]) | (ys[1:] != ys[:-1])
        return Cells(xs[is_new], ys[is_new])

    def same_as(self, other: "Cells") -> bool:
        """Tell whether both lists have the same cells in the same order."""
        return np.array_equal(self.xs, other.xs) and np.array_equal(self.ys, other.ys)

    def from_first(self) -> "Cells":
        """Return the cells moved so that the first is at (0, 0)."""
        x, y = self.first
        return self.shift(-x, -y)

    def keys(self) -> Keys | None:
        """Return the keys, counted from the first cell, or None if the cells lie too far apart to have any."""
        near = self.from_first()
        if max(np.abs(near.xs).max(), np.abs(near.ys).max()) >= KEY_REACH:
            return None
        return near.keys_as_placed()

    def keys_as_placed(self) -> Keys:
        """Return the keys of cells that are known to lie within `KEY_REACH` of (0, 0)."""
        return self.ys.astype(np.int64) * ROW + self.xs.astype(np.int64)

    def box(self) -> Box:
        """Return the bounds. There must be at least one cell."""
        return Box.spanning(int(self.xs.min()), int(self.ys.min()), int(self.xs.max()), int(self.ys.max()))

    def tree(self, budget: Budget) -> Quadtree:
        """Return a tree of the cells."""
        builder = TreeBuilder(memory_cap())
        builder.add_cells(self.xs, self.ys)
        tree = builder.finish()
        budget.spend(costs.BUILDING_A_TREE.of(self.population, tree.height))
        return tree


NO_CELLS = Cells(np.zeros(0, np.int64), np.zeros(0, np.int64))
