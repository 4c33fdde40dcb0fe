"""Cut the same cells into another tree, whose corner may lie anywhere.

Each new node overlaps a 2x2 quad of old nodes of its own height, at an offset that is the same
across a layer. So the distinct quads of a layer are its new nodes, and their children give the next.
"""

import numpy as np

from hashlife_rle.limits import require_memory
from hashlife_rle.tree.box import NO_BOX, Box
from hashlife_rle.tree.measure import bounds
from hashlife_rle.tree.quadtree import EMPTY, LEAF_LEVEL, LEAF_SIDE, Ids, Leaves, Quadtree, build, distinct_rows

# Where, in the 4x4 children of a quad, the four overlapping quads of a 3x3 corner lie.
_CHILD_QUADS = np.add.outer([0, 1, 4, 5], [0, 1, 4, 5])
_ROW_MAJOR = np.array([0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15])

WORK_PER_NODE = 400
WORK_PER_LEAF = 700
"""Bytes that a layer takes per row while it is being rebuilt."""


def reframe(tree: Quadtree, x: int, y: int, height: int, memory: int) -> Quadtree:
    """Return the cells that lie in the square of that height and corner, as a tree of just that square."""
    if (x, y, height) == (tree.x, tree.y, tree.height):
        return tree
    top = max(height, tree.height)
    dx, dy = x - tree.x, y - tree.y
    if not tree.root or max(abs(dx), abs(dy)) >= LEAF_SIDE << top:
        return EMPTY
    quads = np.zeros((1, 4), np.int32)
    quads[0, (dx < 0) + 2 * (dy < 0)] = tree.root
    layers = []
    for current in range(top, 0, -1):
        memory -= len(quads) * 32  # This layer is kept, and then copied.
        require_memory(len(quads) * WORK_PER_NODE, memory)
        half = LEAF_SIDE << (current - 1)
        (east, dx), (south, dy) = divmod(dx % (2 * half), half), divmod(dy % (2 * half), half)
        quads = child_quads(tree.layer(current), quads, east, south)
        # Neighbours that the new node does not reach would only make equal quads look different.
        if not dx:
            quads[:, 1::2] = 0
        if not dy:
            quads[:, 2:] = 0
        if current > height:
            quads = quads[:1]
        else:
            quads, ids = distinct_rows(quads)
            layers.append(ids.reshape(-1, 4))
    require_memory(len(quads) * WORK_PER_LEAF * tree.planes, memory)
    return build(x, y, _cut_leaves(tree.leaves, quads, dx, dy), reversed(layers))


def child_quads(layer: Ids, quads: Ids, east: int, south: int) -> Ids:
    """Four overlapping quads of each quad's 4x4 children, beginning so many children east and south."""
    children: Ids = layer.take(quads, axis=0).reshape(-1, 16)
    chosen: Ids = children.take(_ROW_MAJOR[_CHILD_QUADS + east + 4 * south].reshape(-1), axis=1)
    return chosen.reshape(-1, 4)


def height_for(side: int) -> int:
    """The height of the smallest tree that is at least that wide."""
    return max((side - 1).bit_length() - LEAF_LEVEL, 1)


def crop(tree: Quadtree, box: Box, memory: int) -> Quadtree:
    """Keep the cells in a box: one square cuts its west and north sides, and a second the other two."""
    whole = bounds(tree) or NO_BOX
    if not (kept := whole.intersect(box)):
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
    def column(north: int, south: int) -> Leaves:
        return np.concatenate([leaves[quads[:, north], :, dy:], leaves[quads[:, south], :, :dy]], axis=2)

    cut = column(0, 2) >> np.uint32(dx)
    if dx:
        cut |= column(1, 3) << np.uint32(LEAF_SIDE - dx)
    return cut
