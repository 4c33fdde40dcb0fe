"""What the engine needs to know of a rule. To it, a leaf is so many bytes, and all zeros is empty."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.store.copy import StoredTree
from hashlife.engine.store.node_measures import LeafShape
from hashlife_rle.tree.quadtree import Quadtree
from hashlife_rle.tree.states import States


class BlockStepper(ABC):
    """A block is 2x2 leaves. Its centre is one leaf, which is known for as long as light takes to cross half a leaf.

    The kernel at `address` is called once for a batch of blocks, with these integers:

        tables       the address of whatever it needs to know of the rule
        leaves       the address of the leaves, each `leaf_bytes` long
        keys, count  the address of so many keys, each with the ids of a block's leaves
        generations  from 0 to `generations`
        scratch      the address of `scratch_bytes` for this thread, which are zeros at first
        centres      the address of room for the results
    """

    address: int
    tables: int
    leaf_bytes: int
    generations: int
    """The most for one block. It is a power of two."""
    scratch_bytes: int
    shape: LeafShape

    @abstractmethod
    def pack(self, states: States) -> NDArray[np.uint8]:
        """Squares of states as leaves. 255 sets all of a cell's bits."""

    @abstractmethod
    def to_stored(self, tree: Quadtree, memory: int) -> StoredTree:
        """Its corner stays where it is."""

    @abstractmethod
    def from_stored(self, tree: StoredTree, memory: int) -> Quadtree: ...
