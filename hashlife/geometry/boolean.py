"""Combine two trees cell by cell, as in a union or a difference."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from hashlife_rle.limits import require_memory
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Leaves, Quadtree, build, distinct_rows, occupied
from hashlife_rle.tree.reframe import WORK_PER_LEAF, WORK_PER_NODE, height_for, reframe
from hashlife_rle.tree.states import with_planes

Operation = Callable[[Leaves, Leaves], Leaves]
"""An operation makes a leaf of each pair of leaves. It works cell by cell, and gives 0 for two zeros."""
Symbol = Literal["|", "&", "^", "-"]


def combine(first: Quadtree, second: Quadtree, operation: Operation, memory: int) -> Quadtree:
    """Apply an operation to two trees, once for each distinct pair of leaves that lie on each other."""
    x, y, height = _common_square(first, second)
    planes = max(first.planes, second.planes)
    first = with_planes(reframe(first, x, y, height, memory), planes)
    second = with_planes(reframe(second, x, y, height, memory), planes)
    memory -= first.nbytes + second.nbytes

    # From the top down, each distinct pair of nodes becomes a node of the result.
    pairs = np.array([[first.root, second.root]], np.int32)
    layers = []
    for current in range(height, 0, -1):
        require_memory(len(pairs) * WORK_PER_NODE, memory)
        quarters = np.stack([first.layer(current)[pairs[:, 0]], second.layer(current)[pairs[:, 1]]], axis=2)
        pairs, ids = distinct_rows(quarters.reshape(-1, 2))
        layers.append(ids.reshape(-1, 4))
    require_memory(len(pairs) * WORK_PER_LEAF * planes, memory)
    leaves = operation(first.leaves[pairs[:, 0]], second.leaves[pairs[:, 1]])
    return build(x, y, leaves, reversed(layers))


def _common_square(first: Quadtree, second: Quadtree) -> tuple[int, int, int]:
    """Return the x, y and height of a square that holds both trees.

    It is in step with the larger tree, so that the nodes of that one stay as they are.
    """
    larger = max(first, second, key=lambda tree: tree.nbytes)
    boxes = [box for box in (measure.bounds(first), measure.bounds(second)) if box]
    both = Box.union(*boxes) if boxes else Box(larger.x, larger.y, 0, 0)
    x = larger.x + (both.x - larger.x) // larger.side * larger.side
    y = larger.y + (both.y - larger.y) // larger.side * larger.side
    side = Box.spanning(x, y, both.right, both.bottom).longer_side
    return x, y, max(height_for(side), larger.height)


def without(kept: Leaves, removed: Leaves) -> Leaves:
    """This operation clears every bit of the first tree that is set in the second."""
    return kept & ~removed


def stacked(lower: Leaves, upper: Leaves) -> Leaves:
    """This operation keeps the planes of the first tree, and puts the lowest plane of the second on top of them."""
    return np.concatenate([lower, upper[:, :1]], axis=1)


_ON_BITS: dict[Symbol, Operation] = {"|": np.bitwise_or, "&": np.bitwise_and, "^": np.bitwise_xor, "-": without}


def on_states(symbol: Symbol, has_marks: bool) -> Operation:
    """Return a set operation on cells of many states.

    Live cells are one set, and marks are another. Cells keep their states. Where both trees have a cell, that of the
    second lies on top, unless it is a mark on a live cell.
    """
    return partial(_on_states, symbol, has_marks)


def _on_states(symbol: Symbol, has_marks: bool, first: Leaves, second: Leaves) -> Leaves:
    if first.shape[1] == 1:
        return _ON_BITS[symbol](first, second)

    def live(leaves: Leaves) -> Leaves:
        return leaves[:, :1] if has_marks else occupied(leaves)[:, None]

    def marks(leaves: Leaves) -> Leaves:
        return occupied(leaves)[:, None] & ~live(leaves)

    def union(below: Leaves, above: Leaves) -> Leaves:
        is_on_top = live(above) | (marks(above) & ~live(below))
        return (above & is_on_top) | (below & ~is_on_top)

    if symbol == "|":
        return union(first, second)
    common = (live(first) & live(second)) | (marks(first) & marks(second))
    if symbol == "&":
        return first & common
    if symbol == "-":
        return first & ~common
    return union(first & ~common, second & ~common)
