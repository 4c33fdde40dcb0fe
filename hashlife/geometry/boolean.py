"""Set operations on trees."""

from collections.abc import Callable

import numpy as np

from hashlife_rle.limits import require_memory
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Leaves, Quadtree, build, distinct_rows, occupied
from hashlife_rle.tree.reframe import WORK_PER_LEAF, WORK_PER_NODE, height_for, reframe
from hashlife_rle.tree.states import with_planes

Operation = Callable[[Leaves, Leaves], Leaves]
"""Works bit by bit, and gives 0 for two zeros."""


def combine(first: Quadtree, second: Quadtree, operation: Operation, memory: int) -> Quadtree:
    x, y, height = _common_square(first, second)
    planes = max(first.planes, second.planes)
    first, second = (with_planes(reframe(tree, x, y, height, memory), planes) for tree in (first, second))
    memory -= first.nbytes + second.nbytes
    pairs, layers = np.array([[first.root, second.root]], np.int32), []
    for current in range(height, 0, -1):
        require_memory(len(pairs) * WORK_PER_NODE, memory)
        children = np.stack([first.layer(current)[pairs[:, 0]], second.layer(current)[pairs[:, 1]]], axis=2)
        pairs, ids = distinct_rows(children.reshape(-1, 2))
        layers.append(ids.reshape(-1, 4))
    require_memory(len(pairs) * WORK_PER_LEAF * planes, memory)
    return build(x, y, operation(first.leaves[pairs[:, 0]], second.leaves[pairs[:, 1]]), reversed(layers))


def _common_square(first: Quadtree, second: Quadtree) -> tuple[int, int, int]:
    """A square that holds both, in step with the larger tree so that its nodes stay as they are."""
    larger = max(first, second, key=lambda tree: tree.nbytes)
    boxes = [box for box in map(measure.bounds, (first, second)) if box] or [Box(larger.x, larger.y, 0, 0)]
    both = Box.union(*boxes)
    x = larger.x + (both.x - larger.x) // larger.side * larger.side
    y = larger.y + (both.y - larger.y) // larger.side * larger.side
    side = Box.spanning(x, y, both.right, both.bottom).longer_side
    return x, y, max(height_for(side), larger.height)


def without(kept: Leaves, removed: Leaves) -> Leaves:
    return kept & ~removed


_ON_BITS: dict[str, Operation] = {"|": np.bitwise_or, "&": np.bitwise_and, "^": np.bitwise_xor, "-": without}


def on_states(symbol: str, has_marks: bool) -> Operation:
    """Live cells are one set and marks another. Cells keep their states; in a union, the second's lie on top."""

    def live(leaves: Leaves) -> Leaves:
        return leaves[:, :1] if has_marks else occupied(leaves)[:, None]

    def marks(leaves: Leaves) -> Leaves:
        return occupied(leaves)[:, None] & ~live(leaves)

    def operation(first: Leaves, second: Leaves) -> Leaves:
        if first.shape[1] == 1:
            return _ON_BITS[symbol](first, second)
        if symbol != "|":
            common = (live(first) & live(second)) | (marks(first) & marks(second))
            if symbol != "^":
                return first & (common if symbol == "&" else ~common)
            first, second = first & ~common, second & ~common
        on_top = live(second) | (marks(second) & ~live(first))
        return (second & on_top) | (first & ~on_top)

    return operation
