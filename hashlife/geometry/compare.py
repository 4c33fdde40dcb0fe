"""Comparing trees, however they are cut."""

import numpy as np

from hashlife.geometry.boolean import combine
from hashlife.rules.grid import Grid
from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import LEAF_SIDE, Quadtree

_WORD = 1 << 64
_ACROSS, _DOWN, _UPWARDS = 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4D, 0xD6E8FEB86659FD93


def same_cells(first: Quadtree, second: Quadtree, memory: int) -> bool:
    return measure.bounds(first) == measure.bounds(second) and not combine(first, second, np.bitwise_xor, memory).root


def shift_between(earlier: Quadtree, later: Quadtree, grid: Grid | None, memory: int) -> tuple[int, int] | None:
    """How far the cells have moved along the endless sides, if nothing else has changed."""
    before, after = measure.bounds(earlier), measure.bounds(later)
    if not before or not after or measure.population(earlier) != measure.population(later):
        return None
    shift = (0 if grid and grid.width else after.x - before.x, 0 if grid and grid.height else after.y - before.y)
    return shift if same_cells(earlier.shift(*shift), later, memory) else None


def fingerprint(tree: Quadtree) -> int:
    """The sum of a^x b^y c^plane over the bits that are set, modulo 2^64: the same however the tree is cut."""
    across, down = ([pow(base, k, _WORD) for k in range(LEAF_SIDE + 1)] for base in (_ACROSS, _DOWN))
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
    per_byte = bits.astype(np.uint64) @ np.array(across[:8], np.uint64)
    weights = np.outer(np.array(down[:-1], np.uint64), np.array(across[:-1:8], np.uint64)).reshape(-1)
    leaf_bytes = tree.leaves.astype("<u4", copy=False).view(np.uint8)
    per_plane = np.array([pow(_UPWARDS, plane, _WORD) for plane in range(tree.planes)], np.uint64)
    sums = np.concatenate([per_byte[leaf_bytes[k : k + 4096]] @ weights for k in range(0, len(leaf_bytes), 4096)])
    sums = sums @ per_plane
    east, south = across[-1], down[-1]
    for layer in tree.layers():
        sums = sums[layer] @ np.array([1, east, south, east * south % _WORD], np.uint64)
        east, south = east * east % _WORD, south * south % _WORD
    corner = pow(_ACROSS, tree.x % _WORD, _WORD) * pow(_DOWN, tree.y % _WORD, _WORD)
    return int(sums[tree.root]) * corner % _WORD


class CycleFinder:
    """Shown ever later states, it finds one that is an earlier one again, perhaps moved. This is Brent's way."""

    def __init__(self, start: Quadtree, grid: Grid | None, memory: int, *, from_start: bool = False) -> None:
        self._remembered, self._remembered_at = start, 0
        self._grid, self._memory, self._from_start = grid, memory, from_start

    def see(self, tree: Quadtree, time: int) -> tuple[int, tuple[int, int]] | None:
        """A period, and the displacement in it."""
        shift, period = shift_between(self._remembered, tree, self._grid, self._memory), time - self._remembered_at
        if time > 2 * self._remembered_at and not self._from_start:
            self._remembered, self._remembered_at = tree, time
        return shift and (period, shift)
