"""Between a quadtree and a bitmap: rows of 32-bit words, with bit 0 of each the westmost."""

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.limits import require_memory
from hashlife_rle.tree import scan
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import EMPTY, LEAF_LEVEL, LEAF_SIDE, Ids, Quadtree, build, occupied
from hashlife_rle.tree.reframe import crop, height_for, reframe

Bitmap = NDArray[np.uint32]


def to_bitmap(tree: Quadtree, box: Box, memory: int) -> Bitmap:
    x, y, width, height = box
    across, down = -(-width // LEAF_SIDE), -(-height // LEAF_SIDE)
    require_memory(across * down * 4 * LEAF_SIDE, memory)
    bands = np.zeros((down, LEAF_SIDE, across), np.uint32)
    tree = reframe(crop(tree, box, memory), x, y, height_for(max(width, height)), memory)
    for xs, ys, ids in scan.placed_leaves(tree, memory):
        bands[ys >> LEAF_LEVEL, :, xs >> LEAF_LEVEL] = occupied(tree.leaves[ids])
    return bands.reshape(down * LEAF_SIDE, across)[:height]


def from_bitmap(bitmap: Bitmap, x: int, y: int, memory: int) -> Quadtree:
    if not bitmap.size:
        return EMPTY
    across, down = bitmap.shape[1], -(-len(bitmap) // LEAF_SIDE)
    require_memory(5 * across * down * 4 * LEAF_SIDE, memory)
    bands = np.pad(bitmap, ((0, -len(bitmap) % LEAF_SIDE), (0, 0))).reshape(down, LEAF_SIDE, across)
    leaves = np.concatenate([EMPTY.leaves, bands.transpose(0, 2, 1).reshape(-1, 1, LEAF_SIDE)])
    layers: list[Ids] = []
    while True:
        ids = np.arange(1, down * across + 1, dtype=np.int32).reshape(down, across)
        ids = np.pad(ids, ((0, down % 2), (0, across % 2)))
        down, across = len(ids) // 2, ids.shape[1] // 2
        nodes = ids.reshape(down, 2, across, 2).transpose(0, 2, 1, 3).reshape(-1, 4)
        if len(nodes) == 1:
            return build(x, y, leaves, [*layers, nodes])
        layers.append(np.pad(nodes, ((1, 0), (0, 0))))
