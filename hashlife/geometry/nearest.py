"""Find a cell near a place, at a cost that follows the tree's height."""

from typing import NamedTuple

import numpy as np

from hashlife.runtime.budget import Budget
from hashlife_rle.tree.quadtree import LEAF_SIDE, Quadtree
from hashlife_rle.tree.states import unpack

_CANDIDATES = 32
"""So many squares of each size are followed. That is more than can lie about equally near, unless they form a ring."""
_PRECISION_BITS = 32
"""Distances are compared to within a square's side divided by 2 to this power."""


class _Square(NamedTuple):
    """This is a node of the tree, with its top-left corner counted from the place."""

    left: int
    top: int
    node: int

    def gaps(self, side: int) -> tuple[int, int]:
        """Return how far across and how far down the square's nearest cell is from the place."""
        return max(self.left, -(self.left + side - 1), 0), max(self.top, -(self.top + side - 1), 0)


def nearest_cell(tree: Quadtree, x: int, y: int, budget: Budget) -> tuple[int, int] | None:
    """Return the cell that is nearest to (x, y), or None if there is none.

    Only the nearest few squares of each size are followed, so among very many near ties it may miss the best.
    """
    if not tree.root:
        return None
    squares = [_Square(tree.x - x, tree.y - y, tree.root)]
    for height in range(tree.height, 0, -1):
        side = LEAF_SIDE << (height - 1)
        quarters = []
        for square in squares:
            for index, node in enumerate(tree.layer(height)[square.node].tolist()):
                south, east = divmod(index, 2)
                if node:
                    quarters.append(_Square(square.left + east * side, square.top + south * side, node))
        squares = _by_distance(quarters, side)[:_CANDIDATES]
        budget.report(0)

    cells = []
    for leaf in squares:
        for row, column in np.argwhere(unpack(tree.leaves[[leaf.node]])[0]).tolist():
            cells.append(_Square(leaf.left + column, leaf.top + row, leaf.node))
    nearest = _by_distance(cells, 1)[0]
    return x + nearest.left, y + nearest.top


def _by_distance(squares: list[_Square], side: int) -> list[_Square]:
    """Return squares of one side in the order of their distance from the place.

    Squaring a gap of thousands of digits is slow. So each gap a is set against the first square's gap b, as
    a² - b² = (a - b)(a + b), where the first factor is short once its low bits have been dropped.
    """
    dropped_bits = max(side.bit_length() - _PRECISION_BITS, 0)
    first_gaps = squares[0].gaps(side)

    def excess(square: _Square) -> int:
        return sum(((a - b) >> dropped_bits) * (a + b) for a, b in zip(square.gaps(side), first_gaps, strict=True))

    return sorted(squares, key=excess)
