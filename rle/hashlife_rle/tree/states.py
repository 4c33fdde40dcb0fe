"""Between bit planes and cell states."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import LEAF_SIDE, Leaves, Quadtree

States = NDArray[np.uint8]

_LEAVES_AT_ONCE = 1 << 12


def planes_for(states: int) -> int:
    return max((states - 1).bit_length(), 1)


def unpack(leaves: Leaves) -> States:
    """Indexed by leaf, row and column."""
    states = np.zeros((len(leaves), LEAF_SIDE, LEAF_SIDE), np.uint8)
    for plane in range(leaves.shape[1]):
        bits = np.unpackbits(np.ascontiguousarray(leaves[:, plane], "<u4").view(np.uint8), bitorder="little")
        states |= bits.reshape(states.shape) << np.uint8(plane)
    return states


def pack(states: States, planes: int) -> Leaves:
    bits = [np.packbits(states & np.uint8(1 << plane), bitorder="little") for plane in range(planes)]
    return np.stack([plane.view("<u4").reshape(-1, LEAF_SIDE) for plane in bits], axis=1).astype(np.uint32, copy=False)


def with_planes(tree: Quadtree, planes: int) -> Quadtree:
    """Add empty planes, or drop the highest."""
    if planes < tree.planes:
        return tree.with_leaves(tree.leaves[:, :planes])
    if planes == tree.planes:
        return tree
    leaves = np.pad(tree.leaves, ((0, 0), (0, planes - tree.planes), (0, 0)))
    return Quadtree(tree.x, tree.y, leaves, tree.nodes, tree.starts)


def recoded(tree: Quadtree, new_states: list[int]) -> Quadtree:
    """Give each cell the state that the list has for its own. 0 must stay 0."""
    table, planes = np.array(new_states, np.uint8), planes_for(max(new_states) + 1)
    parts = np.array_split(tree.leaves, len(tree.leaves) // _LEAVES_AT_ONCE + 1)
    return tree.with_leaves(np.concatenate([pack(table[unpack(part)], planes) for part in parts]))


def populations(tree: Quadtree) -> dict[int, int]:
    """Of each state that there is, but 0."""
    counts = ((state, measure.total(tree, np.bitwise_count(rows).sum(axis=1))) for state, rows in _by_state(tree))
    return {state: count for state, count in counts if count}


def highest_state(tree: Quadtree) -> int:
    return max((state for state, _ in _by_state(tree)), default=0)


def _by_state(tree: Quadtree) -> Iterator[tuple[int, NDArray[np.uint32]]]:
    """In order, each state that a leaf has, and the rows of its cells."""
    pending = [(tree.planes, 0, ~np.zeros_like(tree.leaves[:, 0]))]
    while pending:
        plane, state, rows = pending.pop()
        if plane and rows.any():
            bits = tree.leaves[:, plane - 1]
            pending += [(plane - 1, state | (1 << (plane - 1)), rows & bits), (plane - 1, state, rows & ~bits)]
        elif state and rows.any():
            yield state, rows
