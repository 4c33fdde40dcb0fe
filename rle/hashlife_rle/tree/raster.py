"""Between a quadtree and a dense array of states, which is indexed by row and column."""

from collections.abc import Iterator

import numpy as np

from hashlife_rle.limits import require_memory
from hashlife_rle.tree import scan
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import EMPTY, LEAF_LEVEL, LEAF_SIDE, Ids, Quadtree, build
from hashlife_rle.tree.reframe import crop, height_for, reframe
from hashlife_rle.tree.states import States, pack, unpack


def to_array(tree: Quadtree, box: Box, memory: int) -> States:
    across, down = -(-box.width // LEAF_SIDE), -(-box.height // LEAF_SIDE)
    what = f"an array of {box.width:,} x {box.height:,} cells" if box.longer_side < 10**30 else "so large an array"
    require_memory(max(across, 1) * max(down, 1) * LEAF_SIDE**2, memory, what)
    bands = np.zeros((down, LEAF_SIDE, across, LEAF_SIDE), np.uint8)
    tree = reframe(crop(tree, box, memory), box.x, box.y, height_for(box.longer_side), memory)
    for xs, ys, ids in scan.placed_leaves(tree, memory):
        bands[ys >> LEAF_LEVEL, :, xs >> LEAF_LEVEL] = unpack(tree.leaves[ids])
    return bands.reshape(down * LEAF_SIDE, across * LEAF_SIDE)[: box.height, : box.width]


def from_array(states: States, x: int, y: int, memory: int) -> Quadtree:
    if not states.size:
        return EMPTY
    (height, width), planes = states.shape, max(int(states.max()).bit_length(), 1)
    across, down = -(-width // LEAF_SIDE), -(-height // LEAF_SIDE)
    require_memory(5 * across * down * 4 * LEAF_SIDE * planes, memory)
    leaves = [np.zeros((1, planes, LEAF_SIDE), np.uint32)]
    for top in range(0, height, LEAF_SIDE):
        band = np.zeros((LEAF_SIDE, across * LEAF_SIDE), np.uint8)
        band[: height - top, :width] = states[top : top + LEAF_SIDE]
        leaves.append(pack(band.reshape(LEAF_SIDE, across, LEAF_SIDE).swapaxes(0, 1), planes))
    *lower, root = layers_over(np.arange(1, down * across + 1, dtype=np.int32).reshape(down, across))
    return build(x, y, np.concatenate(leaves), [*lower, root[-1:]])


def layers_over(ids: Ids) -> Iterator[Ids]:
    """Rough layers over a grid of ids, of which one at least is not 0. Each begins with the empty node."""
    while True:
        down, across = ids.shape
        ids = np.pad(ids, ((0, down % 2), (0, across % 2)))
        nodes = ids.reshape(len(ids) // 2, 2, -1, 2).transpose(0, 2, 1, 3).reshape(len(ids) // 2, -1, 4)
        is_used = nodes.any(axis=2)
        yield np.pad(nodes[is_used], ((1, 0), (0, 0)))
        if is_used.size == 1:
            return
        ids = is_used.cumsum(dtype=np.int32).reshape(is_used.shape) * is_used
