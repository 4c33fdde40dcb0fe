"""Leaves of any side, with a byte for each cell."""

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.steppers.interface import BlockStepper
from hashlife.engine.store.copy import StoredTree
from hashlife.engine.store.node_measures import LeafShape
from hashlife_rle.limits import require_memory
from hashlife_rle.tree.quadtree import LEAF_SIDE, Ids, Quadtree, from_layers
from hashlife_rle.tree.states import States, pack, planes_for, unpack


class ByteStepper(BlockStepper):
    def __init__(self, states: int, side: int) -> None:
        self._planes, self.shape, self.leaf_bytes = planes_for(states), LeafShape(side, 8, 1), side * side

    def pack(self, states: States) -> NDArray[np.uint8]:
        return np.ascontiguousarray(states).reshape(len(states), -1)

    def to_stored(self, tree: Quadtree, memory: int) -> StoredTree:
        require_memory(4 * len(tree.leaves) * LEAF_SIDE**2, memory)
        squares, layers = _resized(unpack(tree.leaves), list(tree.layers()), self.shape.side, memory)
        starts = np.cumsum([0, *map(len, layers)])
        return StoredTree(tree.x, tree.y, self.pack(squares), np.concatenate(layers), starts)

    def from_stored(self, tree: StoredTree, memory: int) -> Quadtree:
        squares = tree.leaves.reshape(-1, self.shape.side, self.shape.side)
        squares, layers = _resized(squares, np.split(tree.nodes, tree.starts[1:-1]), LEAF_SIDE, memory)
        found = from_layers(tree.x, tree.y, pack(squares, self._planes), layers)
        return found.with_leaves(found.leaves) if self.shape.side > LEAF_SIDE else found  # Parts may be empty.


def _resized(squares: States, layers: list[Ids], side: int, memory: int) -> tuple[States, list[Ids]]:
    """The same tree over squares of another side. Parts of squares are not merged where they are equal."""
    while (half := len(squares[0])) < side:
        lowest, *layers = layers
        require_memory(3 * len(lowest) * 4 * half * half, memory)
        squares = squares[lowest].reshape(-1, 2, 2, half, half).swapaxes(2, 3).reshape(-1, 2 * half, 2 * half)
        layers = layers or [np.array([[0, 0, 0, 0], [len(lowest) - 1, 0, 0, 0]], np.int32)]
    while (half := len(squares[0]) // 2) >= side:
        squares = squares.reshape(-1, 2, half, 2, half).swapaxes(2, 3).reshape(-1, half, half)
        quarters = np.arange(len(squares), dtype=np.int32)
        layers = [(quarters * squares.any(axis=(1, 2))).reshape(-1, 4), *layers]
    return squares, layers
