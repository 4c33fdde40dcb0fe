"""Reflections of trees."""

import numpy as np

from hashlife_rle.tree.quadtree import Leaves, Quadtree


def flip_x(tree: Quadtree) -> Quadtree:
    """(x, y) goes to (-x, y)."""
    reversed_bytes = np.array([int(f"{byte:08b}"[::-1], 2) for byte in range(256)], np.uint8)
    leaves = reversed_bytes[tree.leaves.view(np.uint8)].view(np.uint32).byteswap(inplace=True)
    return _rearranged(tree, 1 - tree.x - tree.side, tree.y, leaves, [1, 0, 3, 2])


def flip_y(tree: Quadtree) -> Quadtree:
    """(x, y) goes to (x, -y)."""
    return _rearranged(tree, tree.x, 1 - tree.y - tree.side, tree.leaves[:, :, ::-1].copy(), [2, 3, 0, 1])


def transpose(tree: Quadtree) -> Quadtree:
    """(x, y) goes to (y, x)."""
    leaves = tree.leaves.copy()
    # Swap the ne and sw quarters of each leaf, then those of each quarter, and so on.
    for half, western in ((16, 0xFFFF), (8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555)):
        north, south = leaves.reshape(-1, 2, half).transpose(1, 0, 2)
        differing = ((north >> half) ^ south) & np.uint32(western)
        south ^= differing
        north ^= differing << half
    return _rearranged(tree, tree.y, tree.x, leaves, [0, 2, 1, 3])


def _rearranged(tree: Quadtree, x: int, y: int, leaves: Leaves, quarters: list[int]) -> Quadtree:
    return Quadtree(x, y, leaves, tree.nodes.take(quarters, axis=1), tree.starts)
