"""Convert between bit planes and the states of cells."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import LEAF_SIDE, Leaves, Quadtree

States = NDArray[np.uint8]

_LEAVES_AT_ONCE = 1 << 12
"""This many leaves take 4 MB once they are unpacked."""


def planes_for(states: int) -> int:
    """Return how many planes it takes to hold so many states."""
    return max((states - 1).bit_length(), 1)


def unpack(leaves: Leaves) -> States:
    """Return the states of the leaves' cells, indexed by leaf, row and column."""
    states = np.zeros((len(leaves), LEAF_SIDE, LEAF_SIDE), np.uint8)
    for plane in range(leaves.shape[1]):
        bits = np.unpackbits(np.ascontiguousarray(leaves[:, plane], "<u4").view(np.uint8), bitorder="little")
        states |= bits.reshape(states.shape) << np.uint8(plane)
    return states


def pack(states: States, planes: int) -> Leaves:
    """Return the leaves of states that are indexed by leaf, row and column."""
    bits = [np.packbits(states & np.uint8(1 << plane), bitorder="little") for plane in range(planes)]
    return np.stack([plane.view("<u4").reshape(-1, LEAF_SIDE) for plane in bits], axis=1).astype(np.uint32, copy=False)


def with_planes(tree: Quadtree, planes: int) -> Quadtree:
    """Return a tree with so many planes. Empty ones are added, or the highest are dropped."""
    if planes < tree.planes:
        return tree.with_leaves(tree.leaves[:, :planes])
    if planes == tree.planes:
        return tree
    leaves = np.pad(tree.leaves, ((0, 0), (0, planes - tree.planes), (0, 0)))
    return Quadtree(tree.x, tree.y, leaves, tree.nodes, tree.starts)


def recoded(tree: Quadtree, new_states: list[int]) -> Quadtree:
    """Give each cell the state that the list has for its own. 0 must stay 0."""
    new_by_old = np.array(new_states, np.uint8)
    planes = planes_for(max(new_states) + 1)
    parts = np.array_split(tree.leaves, len(tree.leaves) // _LEAVES_AT_ONCE + 1)
    return tree.with_leaves(np.concatenate([pack(new_by_old[unpack(part)], planes) for part in parts]))


def populations(tree: Quadtree) -> dict[int, int]:
    """Return the number of cells in each state that occurs, except 0."""
    counts = {}
    for state, rows in _by_state(tree):
        if count := measure.total(tree, np.bitwise_count(rows).sum(axis=1)):
            counts[state] = count
    return counts


def highest_state(tree: Quadtree) -> int:
    """Return the highest state in any leaf."""
    return max((state for state, _ in _by_state(tree)), default=0)


def _by_state(tree: Quadtree) -> Iterator[tuple[int, NDArray[np.uint32]]]:
    """Yield each state but 0 that a leaf has, from the lowest up, with the rows of its cells in every leaf.

    The cells are split by their highest bit, and each half by the next, so states that do not occur cost nothing.
    """
    all_cells = ~np.zeros_like(tree.leaves[:, 0])
    pending = [(tree.planes, 0, all_cells)]
    while pending:
        planes_left, state, rows = pending.pop()
        if not rows.any():
            continue
        if planes_left:
            plane = planes_left - 1
            bits = tree.leaves[:, plane]
            pending.append((plane, state | (1 << plane), rows & bits))
            pending.append((plane, state, rows & ~bits))
        elif state:
            yield state, rows
