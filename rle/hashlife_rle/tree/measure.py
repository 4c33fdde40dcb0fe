"""Measure a tree's population and bounds, at a cost that follows its distinct nodes and not its cells."""

import numpy as np

from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, NE, NW, SE, SW, Integers, Quadtree, occupied

_SIDES = (
    ((NW, SW), (NE, SE)),
    ((NW, NE), (SW, SE)),
    ((NE, SE), (NW, SW)),
    ((SW, SE), (NW, NE)),
)
"""For the west, north, east and south side of a node, these are the two quarters that touch it, and the other two."""

_HEIGHTS_WITHOUT_OVERFLOW = 20
"""Each height at most quadruples a count. So a count of up to 2^20 for a leaf stays within 2^60 up to this height."""

_MOST_SAFE_BITS = 60
"""Four numbers of this many bits can be added in an int64."""


def population(tree: Quadtree) -> int:
    """Return the number of cells that are not in state 0."""
    pairs_of_rows = occupied(tree.leaves).view(np.uint64)
    return total(tree, _row_sums(np.bitwise_count(pairs_of_rows).astype(np.int16)))


def total(tree: Quadtree, per_leaf: Integers) -> int:
    """Add up a count for each leaf, over every place where that leaf stands."""
    counts = per_leaf.astype(np.int64)
    for height, layer in enumerate(tree.layers(), 1):
        if height > _HEIGHTS_WITHOUT_OVERFLOW and counts.dtype != object and counts.max() >> _MOST_SAFE_BITS:
            counts = counts.astype(object)
        counts = _row_sums(counts.take(layer))
    return int(counts[tree.root])


def _row_sums(rows: Integers) -> Integers:
    """Return the sum of each row. For short rows, this is several times as fast as `sum(axis=1)`."""
    return np.asarray(sum(rows.T))


def bounds(tree: Quadtree) -> Box | None:
    """Return the smallest box that holds every cell that is not in state 0, or None if there are none.

    For each side, this follows the outermost nodes down the tree. Where none of them has anything in its outer half,
    that half is empty margin, and the nodes of the inner half are the outermost.
    """
    if not tree.root:
        return None
    margins = [0 for _ in _SIDES]
    outermost = [[tree.root] for _ in _SIDES]
    for height in range(tree.height, 0, -1):
        layer = tree.layer(height)
        for side, (outer, inner) in enumerate(_SIDES):
            nodes = layer.take(outermost[side], axis=0).tolist()
            found = {node[quarter] for node in nodes for quarter in outer} - {0}
            if not found:
                found = {node[quarter] for node in nodes for quarter in inner} - {0}
                margins[side] += LEAF_SIDE << (height - 1)
            outermost[side] = list(found)

    west, north, east, south = (occupied(tree.leaves.take(ids, axis=0)) for ids in outermost)
    west_columns = int(np.bitwise_or.reduce(west, axis=None))
    east_columns = int(np.bitwise_or.reduce(east, axis=None))
    left = margins[0] + _lowest_bit(west_columns)
    top = margins[1] + int(north.any(axis=0).argmax())
    right = margins[2] + LEAF_SIDE - east_columns.bit_length()
    bottom = margins[3] + int(south[:, ::-1].any(axis=0).argmax())
    return Box(tree.x + left, tree.y + top, tree.side - left - right, tree.side - top - bottom)


def _lowest_bit(word: int) -> int:
    """Return the place of the lowest bit that is set. A number and its negative share only that bit."""
    return (word & -word).bit_length() - 1


def state_at(tree: Quadtree, x: int, y: int) -> int:
    """Return the state of one cell."""
    x, y = x - tree.x, y - tree.y
    if not (0 <= x < tree.side and 0 <= y < tree.side):
        return 0
    node = tree.root
    for height in range(tree.height, 0, -1):
        bit = LEAF_LEVEL + height - 1
        east = (x >> bit) & 1
        south = (y >> bit) & 1
        node = tree.layer(height)[node, east + 2 * south]
    state = 0
    for plane, row in enumerate(tree.leaves[node, :, y % LEAF_SIDE].tolist()):
        state |= ((row >> (x % LEAF_SIDE)) & 1) << plane
    return state
