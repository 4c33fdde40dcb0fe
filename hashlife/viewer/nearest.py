"""Find a cell near a place, at a cost that follows the tree's height."""

import numpy as np

from hashlife.runtime.budget import Budget
from hashlife_rle.tree.quadtree import LEAF_SIDE, Quadtree, occupied

_CANDIDATES = 32


def nearest_cell(tree: Quadtree, x: int, y: int, budget: Budget) -> tuple[int, int] | None:
    """Only the nearest few squares of each size are followed, so among very many near ties it may miss the best."""

    def distance(left: int, top: int, side: int) -> int:
        return max(left - x, x - left - side + 1, 0) ** 2 + max(top - y, y - top - side + 1, 0) ** 2

    squares = [(tree.x, tree.y, tree.root)]
    for height in range(tree.height, 0, -1):
        side, layer = LEAF_SIDE << (height - 1), tree.layer(height)
        quarters = [
            (left + side * (index & 1), top + side * (index >> 1), quarter)
            for left, top, node in squares
            for index, quarter in enumerate(layer[node].tolist())
            if quarter
        ]
        squares = [square for _, square in sorted((distance(q[0], q[1], side), q) for q in quarters)[:_CANDIDATES]]
        budget.report(0)
    cells = [
        (left + column, top + row)
        for left, top, leaf in squares
        for row, column in np.argwhere(occupied(tree.leaves[[leaf]]).T >> np.arange(LEAF_SIDE) & 1).tolist()
    ]
    return min(cells, key=lambda cell: distance(cell[0], cell[1], 1), default=None)
