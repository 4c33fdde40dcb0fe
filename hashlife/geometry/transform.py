"""Turn and reflect trees."""

import numpy as np

from hashlife.rules.symmetry import Matrix
from hashlife_rle.tree import scan
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import Leaves, Quadtree

_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
_REVERSED_BYTES = np.packbits(_BITS, axis=1, bitorder="little").reshape(-1)
_WESTERN_HALVES = {16: 0x0000FFFF, 8: 0x00FF00FF, 4: 0x0F0F0F0F, 2: 0x33333333, 1: 0x55555555}
"""For squares of twice each size, this has the columns of a leaf that are in the western half of their square."""


def transformed(tree: Quadtree, matrix: Matrix, memory: int) -> Quadtree:
    """Return the tree with each cell where the matrix takes it."""
    a, b, c, d = matrix
    if (a and b) or (c and d):
        return _sheared(tree, matrix, memory)
    if b:
        tree = transpose(tree)
    if a + b < 0:
        tree = flip_x(tree)
    if c + d < 0:
        tree = flip_y(tree)
    return tree


def _sheared(tree: Quadtree, matrix: Matrix, memory: int) -> Quadtree:
    """Move the cells one by one. A turn of the hexagonal grid shears the square one, so no node stays whole."""
    a, b, c, d = matrix
    builder = TreeBuilder(memory)
    for starts, rows, lengths, states in scan.runs(tree, memory):
        runs = np.repeat(np.arange(len(starts)), lengths.astype(np.intp))
        within_run = np.arange(len(runs)) - runs.searchsorted(runs)
        xs = starts[runs] + within_run
        ys = rows[runs]
        builder.add_cells(a * xs + b * ys, c * xs + d * ys, states[runs])
    return builder.finish().shift(a * tree.x + b * tree.y, c * tree.x + d * tree.y)


def flip_x(tree: Quadtree) -> Quadtree:
    """Return the tree with each cell (x, y) at (-x, y)."""
    leaves = _REVERSED_BYTES[tree.leaves.view(np.uint8)].view(np.uint32).byteswap(inplace=True)
    return _rearranged(tree, 1 - tree.x - tree.side, tree.y, leaves, [1, 0, 3, 2])


def flip_y(tree: Quadtree) -> Quadtree:
    """Return the tree with each cell (x, y) at (x, -y)."""
    return _rearranged(tree, tree.x, 1 - tree.y - tree.side, tree.leaves[:, :, ::-1].copy(), [2, 3, 0, 1])


def transpose(tree: Quadtree) -> Quadtree:
    """Return the tree with each cell (x, y) at (y, x)."""
    leaves = tree.leaves.copy()
    # Swap the north-east and south-west quarters of each leaf, then those of each quarter, and so on. Two words swap
    # bits when each is XORed with their difference.
    for half, western in _WESTERN_HALVES.items():
        north, south = leaves.reshape(-1, 2, half).transpose(1, 0, 2)
        difference = ((north >> half) ^ south) & np.uint32(western)
        south ^= difference
        north ^= difference << half
    return _rearranged(tree, tree.y, tree.x, leaves, [0, 2, 1, 3])


def _rearranged(tree: Quadtree, x: int, y: int, leaves: Leaves, quarters: list[int]) -> Quadtree:
    """Return the tree with another corner and other leaves, and with the quarters of every node in that order."""
    return Quadtree(x, y, leaves, tree.nodes.take(quarters, axis=1), tree.starts)
