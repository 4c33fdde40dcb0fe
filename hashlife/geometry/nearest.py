"""Find a cell near a place, at a cost that follows the tree's height."""

import numpy as np

from hashlife.runtime.budget import Budget
from hashlife_rle.tree.quadtree import LEAF_SIDE, Quadtree, occupied

Square = tuple[int, int, int]
"""Its left and top, counted from the place, and its node."""

_CANDIDATES = 32
_PRECISION_BITS = 32


def nearest_cell(tree: Quadtree, x: int, y: int, budget: Budget) -> tuple[int, int] | None:
    """Only the nearest few squares of each size are followed, so among very many near ties it may miss the best."""
    if not tree.root:
        return None
    squares = [(tree.x - x, tree.y - y, tree.root)]
    for height in range(tree.height, 0, -1):
        side, layer = LEAF_SIDE << (height - 1), tree.layer(height)
        quarters = [
            (left + side * (index & 1), top + side * (index >> 1), quarter)
            for left, top, node in squares
            for index, quarter in enumerate(layer[node].tolist())
            if quarter
        ]
        squares = _by_distance(quarters, side)[:_CANDIDATES]
        budget.report(0)
    cells = [
        (left + column, top + row, 1)
        for left, top, leaf in squares
        for row, column in np.argwhere(occupied(tree.leaves[[leaf]]).T >> np.arange(LEAF_SIDE) & 1).tolist()
    ]
    dx, dy, _ = _by_distance(cells, 1)[0]
    return x + dx, y + dy


def _by_distance(squares: list[Square], side: int) -> list[Square]:
    """Squaring huge gaps is slow. So each is set against the first, as (a - b)(a + b) with a short first factor."""
    dropped = max(side.bit_length() - _PRECISION_BITS, 0)

    def gaps(square: Square) -> list[int]:
        return [start if start > 0 else max(1 - side - start, 0) for start in square[:2]]

    first = gaps(squares[0])
    return sorted(
        squares,
        key=lambda square: sum(((a - b) >> dropped) * (a + b) for a, b in zip(gaps(square), first, strict=True)),
    )
