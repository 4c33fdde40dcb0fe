"""Set operations, reflections and comparison of trees, at a cost that follows distinct nodes."""

from collections.abc import Callable

import numpy as np

from hashlife.rule.grid import Grid
from hashlife_rle.limits import require_memory
from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import LEAF_SIDE, Leaves, Quadtree, build, distinct_rows
from hashlife_rle.tree.reframe import WORK_PER_LEAF, WORK_PER_NODE, height_for, reframe

Operation = Callable[[Leaves, Leaves], Leaves]
"""Works bit by bit, and gives 0 for two zeros."""

_WORD = 1 << 64
_ACROSS, _DOWN = 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4D


def combine(first: Quadtree, second: Quadtree, operation: Operation, memory: int) -> Quadtree:
    x, y, height = _common_square(first, second)
    first, second = (reframe(tree, x, y, height, memory) for tree in (first, second))
    memory -= first.nbytes + second.nbytes
    pairs, layers = np.array([[first.root, second.root]], np.int32), []
    for current in range(height, 0, -1):
        require_memory(len(pairs) * WORK_PER_NODE, memory)
        children = np.stack([first.layer(current)[pairs[:, 0]], second.layer(current)[pairs[:, 1]]], axis=2)
        pairs, ids = distinct_rows(children.reshape(-1, 2))
        layers.append(ids.reshape(-1, 4))
    require_memory(len(pairs) * WORK_PER_LEAF, memory)
    return build(x, y, operation(first.leaves[pairs[:, 0]], second.leaves[pairs[:, 1]]), reversed(layers))


def _common_square(first: Quadtree, second: Quadtree) -> tuple[int, int, int]:
    """A square that holds both, in step with the larger tree so that its nodes stay as they are."""
    larger = max(first, second, key=lambda tree: tree.nbytes)
    boxes = [box for box in map(measure.bounds, (first, second)) if box] or [(larger.x, larger.y, 0, 0)]
    x = larger.x + (min(box[0] for box in boxes) - larger.x) // larger.side * larger.side
    y = larger.y + (min(box[1] for box in boxes) - larger.y) // larger.side * larger.side
    side = max(max(left + width - x, top + height - y) for left, top, width, height in boxes)
    return x, y, max(height_for(side), larger.height)


def same_cells(first: Quadtree, second: Quadtree, memory: int) -> bool:
    return measure.bounds(first) == measure.bounds(second) and not combine(first, second, np.bitwise_xor, memory).root


def shift_between(earlier: Quadtree, later: Quadtree, grid: Grid | None, memory: int) -> tuple[int, int] | None:
    """How far the cells have moved along the endless sides, if nothing else has changed."""
    before, after = measure.bounds(earlier), measure.bounds(later)
    if not before or not after or measure.population(earlier) != measure.population(later):
        return None
    shift = (0 if grid and grid.width else after[0] - before[0], 0 if grid and grid.height else after[1] - before[1])
    return shift if same_cells(earlier.shift(*shift), later, memory) else None


def fingerprint(tree: Quadtree) -> int:
    """The sum of a^x b^y over the live cells, modulo 2^64: the same however the tree is cut."""
    across, down = ([pow(base, k, _WORD) for k in range(LEAF_SIDE + 1)] for base in (_ACROSS, _DOWN))
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
    per_byte = bits.astype(np.uint64) @ np.array(across[:8], np.uint64)
    weights = np.outer(np.array(down[:-1], np.uint64), np.array(across[:-1:8], np.uint64)).reshape(-1)
    leaf_bytes = tree.leaves.astype("<u4", copy=False).view(np.uint8)
    sums = np.concatenate([per_byte[leaf_bytes[k : k + 4096]] @ weights for k in range(0, len(leaf_bytes), 4096)])
    east, south = across[-1], down[-1]
    for layer in tree.layers():
        sums = sums[layer] @ np.array([1, east, south, east * south % _WORD], np.uint64)
        east, south = east * east % _WORD, south * south % _WORD
    corner = pow(_ACROSS, tree.x % _WORD, _WORD) * pow(_DOWN, tree.y % _WORD, _WORD)
    return int(sums[tree.root]) * corner % _WORD


def flip_x(tree: Quadtree) -> Quadtree:
    """(x, y) goes to (-x, y)."""
    reversed_bytes = np.array([int(f"{byte:08b}"[::-1], 2) for byte in range(256)], np.uint8)
    leaves = reversed_bytes[tree.leaves.view(np.uint8)].view(np.uint32).byteswap(inplace=True)
    return _rearranged(tree, 1 - tree.x - tree.side, tree.y, leaves, [1, 0, 3, 2])


def flip_y(tree: Quadtree) -> Quadtree:
    """(x, y) goes to (x, -y)."""
    return _rearranged(tree, tree.x, 1 - tree.y - tree.side, tree.leaves[:, ::-1].copy(), [2, 3, 0, 1])


def transpose(tree: Quadtree) -> Quadtree:
    """(x, y) goes to (y, x)."""
    leaves = tree.leaves.copy()
    # Swap the ne and sw quarters of each leaf, then those of each quarter, and so on.
    for half, western in ((16, 0xFFFF), (8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555)):
        north, south = leaves.reshape(-1, 2, half).transpose(1, 0, 2)
        differing = (north >> half ^ south) & np.uint32(western)
        south ^= differing
        north ^= differing << half
    return _rearranged(tree, tree.y, tree.x, leaves, [0, 2, 1, 3])


def _rearranged(tree: Quadtree, x: int, y: int, leaves: Leaves, quarters: list[int]) -> Quadtree:
    return Quadtree(x, y, leaves, tree.nodes.take(quarters, axis=1), tree.starts)
