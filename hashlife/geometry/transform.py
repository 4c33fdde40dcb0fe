"""Turns and reflections of trees."""

import numpy as np

from hashlife.rules.symmetry import Matrix
from hashlife_rle.tree import scan
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import Leaves, Quadtree


def transformed(tree: Quadtree, matrix: Matrix, memory: int) -> Quadtree:
    a, b, c, d = matrix
    if (a and b) or (c and d):  # A turn of the hexagonal grid shears the square one.
        builder = TreeBuilder(memory)
        for xs, ys, lengths, states in scan.runs(tree, memory):
            owners = np.repeat(np.arange(len(xs)), lengths.astype(np.intp))
            xs, ys = xs[owners] + np.arange(len(owners)) - owners.searchsorted(owners), ys[owners]
            builder.add_cells(a * xs + b * ys, c * xs + d * ys, states[owners])
        return builder.finish().shift(a * tree.x + b * tree.y, c * tree.x + d * tree.y)
    tree = transpose(tree) if b else tree
    tree = flip_x(tree) if a + b < 0 else tree
    return flip_y(tree) if c + d < 0 else tree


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
