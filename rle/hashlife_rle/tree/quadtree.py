"""An immutable quadtree in three flat arrays.

A leaf is 32x32 cells, as one bit plane for each bit of their states, the lowest first. A plane is 32 rows, with
bit 0 the westmost. A node of height h is a square of side 32 << h, stored as the ids of its nw, ne, sw and se
quarters in the layer below; leaves have height 0.

Ids count from 0 within each layer. Id 0 is the empty square and no other id is empty. Equal squares
share an id, which keeps trees small, but no algorithm relies on it.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEAF_LEVEL = 5
LEAF_SIDE = 1 << LEAF_LEVEL

Leaves = NDArray[np.uint32]
"""Indexed by leaf, plane and row."""
Ids = NDArray[np.int32]
Integers = NDArray[Any]
"""int64 where that is enough, otherwise Python integers in an object array."""

_HASH_FACTORS = np.array([pow(0x9E3779B97F4A7C15, k + 1, 1 << 64) for k in range(128)], np.uint64)


@dataclass(frozen=True, eq=False)
class Quadtree:
    """Cells on the plane. (x, y) is the root's top-left corner, so moving rebuilds nothing."""

    x: int
    y: int
    leaves: Leaves
    nodes: Ids
    """All layers, lowest first. The last row is the root."""
    starts: NDArray[np.int64]
    """Where each layer begins in `nodes`, and where the last one ends."""

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @property
    def side(self) -> int:
        return LEAF_SIDE << self.height

    @property
    def root(self) -> int:
        return len(self.nodes) - 1 - int(self.starts[-2])

    @property
    def nbytes(self) -> int:
        return self.leaves.nbytes + self.nodes.nbytes

    @property
    def planes(self) -> int:
        return int(self.leaves.shape[1])

    def digest(self, label: str) -> str:
        """Of the label and the arrays. It depends on how the tree is cut, and must not change between releases."""
        digest = hashlib.sha256(f"{label} {self.x:x} {self.y:x}".encode())
        for array in (self.starts, self.nodes, self.leaves):
            digest.update(array.data)
        return digest.hexdigest()

    def layer(self, height: int) -> Ids:
        """The nodes of one height. Above the root, the tree is the north-west quarter of ever larger ones."""
        if height > self.height:
            return np.array([[0, 0, 0, 0], [self.root, 0, 0, 0]], np.int32)
        return self.nodes[self.starts[height - 1] : self.starts[height]]

    def layers(self) -> Iterable[Ids]:
        return map(self.layer, range(1, self.height + 1))

    def shift(self, dx: int, dy: int) -> "Quadtree":
        return Quadtree(self.x + dx, self.y + dy, self.leaves, self.nodes, self.starts)

    def with_leaves(self, leaves: Leaves) -> "Quadtree":
        """Put another leaf in the place of each. The empty one must stay empty."""
        *lower, top = self.layers()
        return build(self.x, self.y, leaves, [*lower, top[-1:]])


def occupied(leaves: Leaves) -> NDArray[np.uint32]:
    """For each leaf, the rows of the cells that are not in state 0."""
    return leaves[:, 0] if leaves.shape[1] == 1 else np.bitwise_or.reduce(leaves, axis=1)


def from_layers(x: int, y: int, leaves: Leaves, layers: Sequence[Ids]) -> Quadtree:
    """Pack layers that already keep the invariants."""
    starts = np.array([0, *accumulate(map(len, layers))], np.int64)
    return Quadtree(x, y, np.ascontiguousarray(leaves), np.ascontiguousarray(np.concatenate(layers)), starts)


def build(x: int, y: int, leaves: Leaves, layers: Iterable[NDArray[Any]]) -> Quadtree:
    """Make a tree of rough layers, whose rows may repeat or be empty. The top one holds the root alone."""
    leaves, ids = distinct_rows(leaves)
    tidy = []
    for layer in layers:
        nodes, ids = distinct_rows(ids.take(layer))
        tidy.append(nodes)
    return from_layers(x, y, leaves, tidy) if ids[0] else EMPTY


def distinct_rows(rows: NDArray[Any]) -> tuple[NDArray[Any], Ids]:
    """Return the different rows of nodes or leaves, the empty one first, and the new id of each old row."""
    rows = np.concatenate([np.zeros((1, *rows.shape[1:]), rows.dtype), rows])
    words = np.ascontiguousarray(rows).reshape(len(rows), -1).view(np.uint64)
    hashes = np.zeros(len(rows), np.uint64)
    for start in range(0, len(rows), 1 << 14):
        part = words[start : start + (1 << 14)]
        mixed = (part ^ (part >> np.uint64(29))) @ _HASH_FACTORS[: words.shape[1]]
        hashes[start : start + len(part)] = mixed | part.any(axis=1)  # Only empty rows hash to 0.
    order = hashes.argsort()
    words = words.take(order, axis=0)
    # Rows are compared in full, so a hash collision can at worst leave a duplicate.
    is_new = np.ones(len(rows), bool)
    (words[1:] != words[:-1]).any(axis=1, out=is_new[1:])
    ids = np.empty(len(rows), np.int32)
    ids[order] = is_new.cumsum(dtype=np.int32) - 1
    return words.compress(is_new, axis=0).view(rows.dtype).reshape(-1, *rows.shape[1:]), ids[1:]


def magnitude(values: Integers) -> int:
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def widened(values: Integers, largest: int) -> Integers:
    """Return `values` in a type that holds numbers up to `largest`."""
    return values.astype(np.int64 if largest < 1 << 62 else object, copy=False)


def moved(values: Integers, offset: int) -> Integers:
    return widened(values, magnitude(values) + abs(offset)) + offset


def number_bytes(values: Integers) -> int:
    """The most memory that one of these numbers takes."""
    return 40 + magnitude(values).bit_length() // 7 if values.dtype == object else 8


EMPTY = from_layers(0, 0, np.zeros((1, 1, LEAF_SIDE), np.uint32), [np.zeros((1, 4), np.int32)])
