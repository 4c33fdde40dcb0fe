"""List what lies round each node of a tree: its distinct *quads*, the 2x2 groups of neighbouring nodes of one height.

Whatever depends only on nearby cells is worked out once for each quad, and then put in all of that quad's places.
"""

from dataclasses import dataclass

import numpy as np

from hashlife_rle.limits import require_memory
from hashlife_rle.tree.quadtree import EMPTY, LEAF_SIDE, Ids, Integers, Leaves, Quadtree, distinct_rows, from_layers
from hashlife_rle.tree.reframe import WORK_PER_NODE, child_quads

_KEPT_BYTES_PER_QUAD = 32
"""Each quad becomes a node of `places`, which is copied once."""


@dataclass(frozen=True)
class Quads:
    """These are the distinct quads of one height in a tree, and where each of them stands."""

    rows: Ids
    """Each quad is a row of its north-west, north-east, south-west and south-east node. The empty one is the first."""
    places: Quadtree
    """This tree's lowest layer holds the numbers of quads in place of leaves, each where its north-west node stands."""

    @staticmethod
    def of(tree: Quadtree, height: int, memory: int) -> "Quads":
        """Return the quads of a tree's nodes of that height."""
        top = max(tree.height, height)
        # The root is in four quads, amid empty space: as the south-east node of the first, and so on back to the last.
        rows, numbers = distinct_rows(np.eye(4, dtype=np.int32)[::-1] * np.int32(tree.root))
        layers = [np.array([[0, 0, 0, 0], numbers], np.int32)]
        for above in range(top, height, -1):
            memory -= len(rows) * _KEPT_BYTES_PER_QUAD
            require_memory(len(rows) * WORK_PER_NODE, memory)
            rows, numbers = distinct_rows(child_quads(tree.layer(above), rows, 0, 0))
            layers.append(numbers.reshape(-1, 4))
        side = LEAF_SIDE << top
        return Quads(rows, from_layers(tree.x - side, tree.y - side, EMPTY.leaves, layers[::-1]))

    def filled(self, numbers: Integers, nodes: Integers, leaves: Leaves, layers: list[Ids]) -> Quadtree:
        """Return a tree that has one of `nodes` in every place of each of the quads with those numbers.

        The nodes are those of the last of `layers`, which lie on `leaves`. With no layers, they are leaves.
        """
        new_ids = np.zeros(len(self.rows), np.int32)
        new_ids[numbers] = nodes
        layers = list(layers)
        for layer in self.places.layers():
            quarters = new_ids.take(layer)
            halves = quarters.view(np.int64)  # Testing two words of each row is quicker than `any`.
            is_used = (halves[:, 0] | halves[:, 1]) != 0
            new_ids = np.where(is_used, is_used.cumsum(dtype=np.int32), 0)
            is_used[0] = True  # The empty node stays as the first.
            layers.append(quarters.compress(is_used, axis=0))
        has_cells = new_ids[-1] != 0
        return from_layers(self.places.x, self.places.y, leaves, layers) if has_cells else EMPTY

    def with_leaves(self, numbers: Integers, rows: Integers) -> Quadtree:
        """Return a tree of two states that has a leaf, given by its rows, in every place of each of those quads."""
        leaves, ids = distinct_rows(rows[:, None].astype(np.uint32, copy=False))
        return self.filled(numbers, ids, leaves, [])
