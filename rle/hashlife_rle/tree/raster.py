"""Convert between a quadtree and a dense array of states, which is indexed by row and column."""

from collections.abc import Iterator

import numpy as np

from hashlife_rle.limits import require_memory
from hashlife_rle.tree import scan
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import EMPTY, LEAF_LEVEL, LEAF_SIDE, PLANE_BYTES, Ids, Quadtree, build
from hashlife_rle.tree.reframe import crop, height_for, reframe
from hashlife_rle.tree.states import States, pack, planes_for, unpack

_LONGEST_SIDE_SHOWN = 10**30
"""A message does not spell out a size above this, which may have thousands of digits."""

_COPIES_OF_LEAVES = 5
"""Joining the leaves and finding the distinct ones holds so many copies at once."""


def to_array(tree: Quadtree, box: Box, memory: int) -> States:
    """Return the states of the cells in a box."""
    across = _leaves_for(box.width)
    down = _leaves_for(box.height)
    what = "so large an array"
    if box.longer_side < _LONGEST_SIDE_SHOWN:
        what = f"an array of {box.width:,} x {box.height:,} cells"
    require_memory(max(across, 1) * max(down, 1) * LEAF_SIDE**2, memory, what)
    cells = np.zeros((down, LEAF_SIDE, across, LEAF_SIDE), np.uint8)
    tree = reframe(crop(tree, box, memory), box.x, box.y, height_for(box.longer_side), memory)
    for xs, ys, ids in scan.placed_leaves(tree, memory):
        cells[ys >> LEAF_LEVEL, :, xs >> LEAF_LEVEL] = unpack(tree.leaves[ids])
    return cells.reshape(down * LEAF_SIDE, across * LEAF_SIDE)[: box.height, : box.width]


def from_array(states: States, x: int, y: int, memory: int) -> Quadtree:
    """Return the tree of an array whose first element is the cell at (x, y)."""
    if not states.size:
        return EMPTY
    height, width = states.shape
    planes = planes_for(int(states.max()) + 1)
    across = _leaves_for(width)
    down = _leaves_for(height)
    require_memory(_COPIES_OF_LEAVES * across * down * planes * PLANE_BYTES, memory)
    leaves = [np.zeros((1, planes, LEAF_SIDE), np.uint32)]
    for top in range(0, height, LEAF_SIDE):
        band = np.zeros((LEAF_SIDE, across * LEAF_SIDE), np.uint8)
        band[: height - top, :width] = states[top : top + LEAF_SIDE]
        leaves.append(pack(band.reshape(LEAF_SIDE, across, LEAF_SIDE).swapaxes(0, 1), planes))
    ids = np.arange(1, down * across + 1, dtype=np.int32).reshape(down, across)
    *lower, top_layer = layers_over(ids)
    return build(x, y, np.concatenate(leaves), [*lower, top_layer[-1:]])


def layers_over(ids: Ids) -> Iterator[Ids]:
    """Yield the layers over a grid of ids, of which at least one is not 0.

    Each layer begins with the empty node. Other nodes may repeat, so the layers are for `build` to tidy.
    """
    while True:
        down, across = ids.shape
        ids = np.pad(ids, ((0, down % 2), (0, across % 2)))
        node_rows = len(ids) // 2
        nodes = ids.reshape(node_rows, 2, -1, 2).transpose(0, 2, 1, 3).reshape(node_rows, -1, 4)
        is_used = nodes.any(axis=2)
        yield np.pad(nodes[is_used], ((1, 0), (0, 0)))
        if is_used.size == 1:
            return
        ids = is_used.cumsum(dtype=np.int32).reshape(is_used.shape)
        ids[~is_used] = 0


def _leaves_for(cells: int) -> int:
    """Return how many leaves it takes to cover so many cells in a line."""
    return (cells + LEAF_SIDE - 1) // LEAF_SIDE
