"""Cells as two arrays of coordinates, and as sorted keys for the direct stepper."""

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
from hashlife_rle.tree.quadtree import Integers, Quadtree, moved


class Cells(NamedTuple):
    xs: Integers
    ys: Integers

    @staticmethod
    def of(tree: Quadtree, budget: Budget) -> "Cells":
        """In reading order."""
        cells = Cells.joined([Cells(*batch) for batch in scan.cells(tree, memory_cap())])
        budget.spend(costs.LISTING_CELLS.of(len(cells.xs), tree.height))
        return cells.shift(tree.x, tree.y)

    @staticmethod
    def joined(parts: list["Cells"]) -> "Cells":
        return Cells(*map(np.concatenate, zip(NO_CELLS, *parts, strict=True)))

    @staticmethod
    def of_keys(keys: Keys) -> "Cells":
        ys = (keys + ROW // 2) >> 32
        return Cells(keys - ys * ROW, ys)

    def pick(self, which: NDArray[np.intp] | NDArray[np.bool_]) -> "Cells":
        return Cells(self.xs[which], self.ys[which])

    def shift(self, dx: int, dy: int) -> "Cells":
        return Cells(moved(self.xs, dx), moved(self.ys, dy))

    def sorted(self) -> "Cells":
        """In reading order, and each only once."""
        xs, ys = self.pick(np.lexsort(self))
        is_new = np.ones(len(xs), bool)
        is_new[1:] = (xs[1:] != xs[:-1]) | (ys[1:] != ys[:-1])
        return Cells(xs[is_new], ys[is_new])

    def same_as(self, other: "Cells") -> bool:
        return np.array_equal(self.xs, other.xs) and np.array_equal(self.ys, other.ys)

    def from_first(self) -> "Cells":
        return self.shift(-int(self.xs[0]), -int(self.ys[0]))

    def keys(self) -> Keys | None:
        """Counted from the first cell. None if the cells lie too far apart."""
        xs, ys = self.from_first()
        if max(np.abs(xs).max(), np.abs(ys).max()) >= KEY_REACH:
            return None
        return ys.astype(np.int64) * ROW + xs.astype(np.int64)

    def box(self) -> Box:
        return Box.spanning(int(self.xs.min()), int(self.ys.min()), int(self.xs.max()), int(self.ys.max()))

    def tree(self, budget: Budget) -> Quadtree:
        builder = TreeBuilder(memory_cap())
        builder.add_cells(*self)
        tree = builder.finish()
        budget.spend(costs.BUILDING_A_TREE.of(len(self.xs), tree.height))
        return tree


NO_CELLS = Cells(np.zeros(0, np.int64), np.zeros(0, np.int64))
