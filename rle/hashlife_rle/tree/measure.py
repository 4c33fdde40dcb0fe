"""Population and bounding box, at a cost that follows distinct nodes rather than cells."""

import numpy as np

from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Integers, Quadtree, occupied

# For the west, north, east and south side: the quarters that touch it, and the other two.
_SIDES = (((0, 2), (1, 3)), ((0, 1), (2, 3)), ((1, 3), (0, 2)), ((2, 3), (0, 1)))


def population(tree: Quadtree) -> int:
    """The cells that are not in state 0."""
    return total(tree, _row_sums(np.bitwise_count(occupied(tree.leaves).view(np.uint64)).astype(np.int16)))


def _row_sums(table: Integers) -> Integers:
    """For short rows, this is several times as fast as `sum(axis=1)`."""
    return np.asarray(sum(table.T))


def total(tree: Quadtree, per_leaf: Integers) -> int:
    """Add up a count per leaf over every place where that leaf stands."""
    counts = per_leaf.astype(np.int64)
    for height, layer in enumerate(tree.layers(), 1):
        if height > 20 and counts.dtype != object and counts.max() >> 60:
            counts = counts.astype(object)
        counts = _row_sums(counts.take(layer))
    return int(counts[tree.root])


def bounds(tree: Quadtree) -> Box | None:
    if not tree.root:
        return None
    margins = [0, 0, 0, 0]
    outermost = [[tree.root]] * 4
    for height in range(tree.height, 0, -1):
        layer = tree.layer(height)
        for side, (near, far) in enumerate(_SIDES):
            nodes = layer.take(outermost[side], axis=0).tolist()
            found = {node[quarter] for node in nodes for quarter in near} - {0}
            if not found:
                found = {node[quarter] for node in nodes for quarter in far} - {0}
                margins[side] += LEAF_SIDE << (height - 1)
            outermost[side] = list(found)
    west, north, east, south = (occupied(tree.leaves.take(ids, axis=0)) for ids in outermost)
    west_columns, east_columns = (int(np.bitwise_or.reduce(side, axis=None)) for side in (west, east))
    left = margins[0] + (west_columns & -west_columns).bit_length() - 1
    top = margins[1] + int(north.any(axis=0).argmax())
    right = margins[2] + LEAF_SIDE - east_columns.bit_length()
    bottom = margins[3] + int(south[:, ::-1].any(axis=0).argmax())
    return Box(tree.x + left, tree.y + top, tree.side - left - right, tree.side - top - bottom)


def state_at(tree: Quadtree, x: int, y: int) -> int:
    x, y, found = x - tree.x, y - tree.y, tree.root
    if not (0 <= x < tree.side and 0 <= y < tree.side):
        return 0
    for height in range(tree.height, 0, -1):
        bit = LEAF_LEVEL + height - 1
        found = tree.layer(height)[found, ((x >> bit) & 1) + 2 * ((y >> bit) & 1)]
    rows = tree.leaves[found, :, y % LEAF_SIDE].tolist()
    return sum(((row >> (x % LEAF_SIDE)) & 1) << plane for plane, row in enumerate(rows))
