"""What lies round each node of a tree: its distinct quads, the 2x2 groups of neighbouring nodes of one height.

Whatever depends only on nearby cells is worked out once for each quad, and then put in all its places.
"""

from dataclasses import dataclass

import numpy as np

from hashlife_rle.limits import require_memory
from hashlife_rle.tree.quadtree import EMPTY, LEAF_SIDE, Ids, Integers, Leaves, Quadtree, distinct_rows, from_layers
from hashlife_rle.tree.reframe import WORK_PER_NODE, child_quads


@dataclass(frozen=True)
class Quads:
    rows: Ids
    """The empty quad is the first."""
    places: Quadtree
    """Its lowest layer holds the numbers of quads. Each stands where its north-west node does."""

    @staticmethod
    def of(tree: Quadtree, height: int, memory: int) -> "Quads":
        top = max(tree.height, height)
        rows, ids = distinct_rows(np.eye(4, dtype=np.int32)[::-1] * np.int32(tree.root))
        layers = [np.array([[0, 0, 0, 0], ids], np.int32)]
        for above in range(top, height, -1):
            memory -= len(rows) * 32
            require_memory(len(rows) * WORK_PER_NODE, memory)
            rows, ids = distinct_rows(child_quads(tree.layer(above), rows, 0, 0))
            layers.append(ids.reshape(-1, 4))
        side = LEAF_SIDE << top
        return Quads(rows, from_layers(tree.x - side, tree.y - side, EMPTY.leaves, layers[::-1]))

    def filled(self, numbers: Integers, ids: Integers, leaves: Leaves, layers: list[Ids]) -> Quadtree:
        """A tree with a node in the place of each of those quads. The nodes are in the last layer, or are leaves."""
        new_ids = np.zeros(len(self.rows), np.int32)
        new_ids[numbers] = ids
        for layer in self.places.layers():
            nodes = new_ids.take(layer)
            halves = nodes.view(np.int64)
            is_used = (halves[:, 0] | halves[:, 1]) != 0
            new_ids = is_used.cumsum(dtype=np.int32) * is_used
            is_used[0] = True
            layers = [*layers, nodes.compress(is_used, axis=0)]
        return from_layers(self.places.x, self.places.y, leaves, layers) if new_ids[-1] else EMPTY

    def with_leaves(self, numbers: Integers, rows: Integers) -> Quadtree:
        """Likewise, given the rows of one plane."""
        leaves, ids = distinct_rows(rows[:, None].astype(np.uint32, copy=False))
        return self.filled(numbers, ids, leaves, [])
