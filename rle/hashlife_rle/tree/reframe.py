"""Cut the same cells into another tree, whose corner may lie anywhere.

A *quad* is 2x2 old nodes of one height. Each new node lies within a quad of its own height, at an offset that is the
same across its layer. So the distinct quads of a layer are its new nodes, and their children give the next quads.
"""

import numpy as np

from hashlife_rle.limits import require_memory
from hashlife_rle.tree.box import NO_BOX, Box
from hashlife_rle.tree.measure import bounds
from hashlife_rle.tree.quadtree import (
    EMPTY,
    LEAF_LEVEL,
    LEAF_SIDE,
    NE,
    NW,
    SE,
    SW,
    Ids,
    Leaves,
    Quadtree,
    build,
    distinct_rows,
)

_QUADS_IN_CORNER = np.add.outer([0, 1, 4, 5], [0, 1, 4, 5])
"""A quad has 4x4 children, numbered row by row. These are the four overlapping quads among the top-left 3x3."""

_PLACE_OF_CHILD = np.array([0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15])
"""For each of those 16 children, this says where it comes when they are listed node by node instead."""

WORK_PER_NODE = 400
WORK_PER_LEAF = 700
"""While a layer is being rebuilt, each of its nodes, or each plane of its leaves, takes so many bytes."""

_KEPT_PER_NODE = 32
"""A new node's four ids are kept until the end, and are then copied once."""


def reframe(tree: Quadtree, x: int, y: int, height: int, memory: int) -> Quadtree:
    """Return the cells that lie in the square of that height and corner, as a tree of just that square."""
    if (x, y, height) == (tree.x, tree.y, tree.height):
        return tree
    top = max(height, tree.height)
    dx, dy = x - tree.x, y - tree.y
    if not tree.root or max(abs(dx), abs(dy)) >= LEAF_SIDE << top:
        return EMPTY
    # The first quad holds the root and three empty nodes. If the new corner is west of the root, the root is east.
    east = 1 if dx < 0 else 0
    south = 1 if dy < 0 else 0
    quads = np.zeros((1, 4), np.int32)
    quads[0, east + 2 * south] = tree.root
    layers = []
    for current in range(top, 0, -1):
        memory -= len(quads) * _KEPT_PER_NODE
        require_memory(len(quads) * WORK_PER_NODE, memory)
        child_side = LEAF_SIDE << (current - 1)
        east, dx = divmod(dx % (2 * child_side), child_side)
        south, dy = divmod(dy % (2 * child_side), child_side)
        quads = child_quads(tree.layer(current), quads, east, south)
        # Neighbours that the new node does not reach would only make equal quads look different.
        if dx == 0:
            quads[:, 1::2] = 0
        if dy == 0:
            quads[:, 2:] = 0
        if current > height:  # The square that is wanted lies in the north-west quarter.
            quads = quads[:1]
        else:
            quads, ids = distinct_rows(quads)
            layers.append(ids.reshape(-1, 4))
    require_memory(len(quads) * WORK_PER_LEAF * tree.planes, memory)
    return build(x, y, _cut_leaves(tree.leaves, quads, dx, dy), reversed(layers))


def child_quads(layer: Ids, quads: Ids, east: int, south: int) -> Ids:
    """Return four overlapping quads from each quad's 4x4 children. The first begins so many children east and south."""
    children: Ids = layer.take(quads, axis=0).reshape(-1, 16)
    wanted = _PLACE_OF_CHILD[_QUADS_IN_CORNER + east + 4 * south]
    chosen: Ids = children.take(wanted.reshape(-1), axis=1)
    return chosen.reshape(-1, 4)


def height_for(side: int) -> int:
    """Return the height of the smallest tree that is at least that wide."""
    return max((side - 1).bit_length() - LEAF_LEVEL, 1)


def crop(tree: Quadtree, box: Box, memory: int) -> Quadtree:
    """Return the cells in a box. One square cuts off what lies west and north of it, and a second the rest."""
    whole = bounds(tree) or NO_BOX
    kept = whole.intersect(box)
    if not kept:
        return EMPTY
    if (kept.x, kept.y) != (whole.x, whole.y):
        rest = Box.spanning(kept.x, kept.y, whole.right, whole.bottom)
        tree = reframe(tree, kept.x, kept.y, height_for(rest.longer_side), memory)
    if (kept.right, kept.bottom) != (whole.right, whole.bottom):
        height = height_for(kept.longer_side)
        side = LEAF_SIDE << height
        tree = reframe(tree, kept.right + 1 - side, kept.bottom + 1 - side, height, memory)
    return tree


def _cut_leaves(leaves: Leaves, quads: Ids, dx: int, dy: int) -> Leaves:
    """Return the leaf that lies in each quad of leaves, `dx` cells east and `dy` cells south of its corner."""

    def column(north: int, south: int) -> Leaves:
        return np.concatenate([leaves[quads[:, north], :, dy:], leaves[quads[:, south], :, :dy]], axis=2)

    cut = column(NW, SW) >> np.uint32(dx)
    if dx:
        cut |= column(NE, SE) << np.uint32(LEAF_SIDE - dx)
    return cut
