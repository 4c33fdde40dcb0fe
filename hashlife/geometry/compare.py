"""Compare the cells of two trees, however each is cut into nodes."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from hashlife.geometry.boolean import combine
from hashlife.rules.grid import Grid
from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import LEAF_SIDE, Quadtree

_MODULUS = 1 << 64
# These are the bases of a fingerprint. Any large odd numbers will do; these are well known for mixing bits evenly.
_ACROSS = 0x9E3779B97F4A7C15
_DOWN = 0xC2B2AE3D27D4EB4D
_PER_PLANE = 0xD6E8FEB86659FD93
_LEAVES_AT_ONCE = 1 << 10
"""Each byte of a leaf becomes a word, so this many leaves take a megabyte for each plane."""


def same_cells(first: Quadtree, second: Quadtree, memory: int) -> bool:
    """Tell whether two trees have the same cells in the same states."""
    if measure.bounds(first) != measure.bounds(second):
        return False
    return not combine(first, second, np.bitwise_xor, memory).root


def shift_between(earlier: Quadtree, later: Quadtree, grid: Grid | None, memory: int) -> tuple[int, int] | None:
    """Return how far the cells have moved along the grid's endless sides, or None if anything else has changed."""
    before = measure.bounds(earlier)
    after = measure.bounds(later)
    if not before or not after or measure.population(earlier) != measure.population(later):
        return None
    dx = 0 if grid and grid.width else after.x - before.x
    dy = 0 if grid and grid.height else after.y - before.y
    return (dx, dy) if same_cells(earlier.shift(dx, dy), later, memory) else None


def _powers(base: int, count: int) -> NDArray[np.uint64]:
    return np.array([pow(base, exponent, _MODULUS) for exponent in range(count)], np.uint64)


@cache
def _leaf_weights() -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Return the fingerprint of each value of a byte, and the factor for each place that a byte has in a plane."""
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
    by_value = bits.astype(np.uint64) @ _powers(_ACROSS, 8)
    by_place = np.outer(_powers(_DOWN, LEAF_SIDE), _powers(_ACROSS, LEAF_SIDE)[::8]).reshape(-1)
    return by_value, by_place


def fingerprint(tree: Quadtree) -> int:
    """Return a hash of the cells and their positions, which is the same however the tree is cut.

    It is the sum of a^x b^y c^plane over the bits that are set, modulo 2^64. Moving cells multiplies their sum by a
    constant, so a node's sum follows from those of its quarters.
    """
    by_value, by_place = _leaf_weights()
    leaf_bytes = tree.leaves.astype("<u4", copy=False).view(np.uint8)
    batches = (leaf_bytes[first : first + _LEAVES_AT_ONCE] for first in range(0, len(leaf_bytes), _LEAVES_AT_ONCE))
    by_plane = np.concatenate([by_value[batch] @ by_place for batch in batches])
    sums = by_plane @ _powers(_PER_PLANE, tree.planes)

    to_east = pow(_ACROSS, LEAF_SIDE, _MODULUS)
    to_south = pow(_DOWN, LEAF_SIDE, _MODULUS)
    for layer in tree.layers():
        sums = sums[layer] @ np.array([1, to_east, to_south, to_east * to_south % _MODULUS], np.uint64)
        to_east = to_east * to_east % _MODULUS
        to_south = to_south * to_south % _MODULUS
    to_corner = pow(_ACROSS, tree.x % _MODULUS, _MODULUS) * pow(_DOWN, tree.y % _MODULUS, _MODULUS)
    return int(sums[tree.root]) * to_corner % _MODULUS


class CycleFinder:
    """Shown ever later generations of a pattern, this finds one that is an earlier one again, perhaps moved.

    It compares with one remembered generation, which it renews whenever the time has doubled. That is Brent's way of
    finding a cycle. If it is `from_start`, it compares with the first generation alone.
    """

    def __init__(self, start: Quadtree, grid: Grid | None, memory: int, *, from_start: bool = False) -> None:
        self._remembered = start
        self._remembered_at = 0
        self._grid = grid
        self._memory = memory
        self._from_start = from_start

    def see(self, tree: Quadtree, time: int) -> tuple[int, tuple[int, int]] | None:
        """Look at the pattern at a later time. If it has repeated, return a period and the displacement in it."""
        shift = shift_between(self._remembered, tree, self._grid, self._memory)
        period = time - self._remembered_at
        if time > 2 * self._remembered_at and not self._from_start:
            self._remembered = tree
            self._remembered_at = time
        return None if shift is None else (period, shift)
