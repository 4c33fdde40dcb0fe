"""Convert between a pattern's tree and leaves of any side that have a byte for each cell."""

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.steppers.interface import BlockStepper
from hashlife.engine.store.copy import StoredTree
from hashlife.engine.store.node_measures import LeafShape
from hashlife_rle.limits import require_memory
from hashlife_rle.tree.quadtree import LEAF_SIDE, Ids, Quadtree, from_layers
from hashlife_rle.tree.states import States, pack, planes_for, unpack

_COPIES_TO_UNPACK = 4
_COPIES_TO_MERGE = 3
"""At its peak, each of these conversions holds about so many bytes for each cell."""


class ByteStepper(BlockStepper):
    """This is the base of the steppers whose leaves are squares of states, row by row. The side is a power of two."""

    def __init__(self, states: int, side: int) -> None:
        self._planes = planes_for(states)
        self.shape = LeafShape(side, cell_bits=8, live_planes=1)
        self.leaf_bytes = side * side

    def pack(self, states: States) -> NDArray[np.uint8]:
        return np.ascontiguousarray(states).reshape(len(states), -1)

    def to_stored(self, tree: Quadtree, memory: int) -> StoredTree:
        require_memory(_COPIES_TO_UNPACK * len(tree.leaves) * LEAF_SIDE**2, memory)
        squares, layers = _resized(unpack(tree.leaves), list(tree.layers()), self.shape.side, memory)
        starts = np.cumsum([0, *map(len, layers)])
        return StoredTree(tree.x, tree.y, self.pack(squares), np.concatenate(layers), starts)

    def from_stored(self, tree: StoredTree, memory: int) -> Quadtree:
        side = self.shape.side
        stored_layers = np.split(tree.nodes, tree.starts[1:-1])
        squares, layers = _resized(tree.leaves.reshape(-1, side, side), stored_layers, LEAF_SIDE, memory)
        found = from_layers(tree.x, tree.y, pack(squares, self._planes), layers)
        if side > LEAF_SIDE:  # Splitting has left empty and equal leaves, which this drops.
            return found.with_leaves(found.leaves)
        return found


def _resized(squares: States, layers: list[Ids], side: int, memory: int) -> tuple[States, list[Ids]]:
    """Return the same tree over squares of another side. `layers` are its nodes, from the lowest up."""
    while squares.shape[1] < side:
        squares, layers = _merged(squares, layers, memory)
    while squares.shape[1] > side:
        squares, layers = _split(squares, layers)
    return squares, layers


def _merged(squares: States, layers: list[Ids], memory: int) -> tuple[States, list[Ids]]:
    """Make each of the lowest nodes one square, twice as wide."""
    lowest, *higher = layers
    half = squares.shape[1]
    require_memory(_COPIES_TO_MERGE * len(lowest) * (2 * half) ** 2, memory)
    merged = squares[lowest].reshape(-1, 2, 2, half, half).swapaxes(2, 3).reshape(-1, 2 * half, 2 * half)
    if not higher:  # The root has become a square. It needs a node above it, of which it is the north-west quarter.
        root = len(lowest) - 1
        higher = [np.array([[0, 0, 0, 0], [root, 0, 0, 0]], np.int32)]
    return merged, higher


def _split(squares: States, layers: list[Ids]) -> tuple[States, list[Ids]]:
    """Make each square a node of four squares, half as wide. Those that are equal are not made one."""
    half = squares.shape[1] // 2
    quarters = squares.reshape(-1, 2, half, 2, half).swapaxes(2, 3).reshape(-1, half, half)
    ids = np.where(quarters.any(axis=(1, 2)), np.arange(len(quarters), dtype=np.int32), 0)
    return quarters, [ids.reshape(-1, 4), *layers]
