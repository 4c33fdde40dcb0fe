"""A place says where in the engine a pattern's cells are: in a store, on a board or nowhere.

Users hold places, within their patterns, for as long as they like. So a place is only a key into the engine's caches.
It keeps no memory alive, and it may be lost at any time.
"""

from typing import TYPE_CHECKING, Protocol

from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Quadtree

if TYPE_CHECKING:  # They load LLVM, which converting a file should not wait for.
    from hashlife.engine.caches import Caches
    from hashlife.engine.recursion.memos import Root
    from hashlife.engine.shares import MemoryShares


class Place(Protocol):
    """Each method returns None if the place is lost, or cannot answer. The caller then steps to the cells again."""

    root: "Root | None" = None
    """Hashlife can go on from this node, if the cells are in a store."""

    def copy_out(self, caches: "Caches", shares: "MemoryShares") -> Quadtree | None:
        """Return the cells as a tree."""
        return None

    def population(self, caches: "Caches", shares: "MemoryShares") -> int | None:
        """Return the number of live cells."""
        return None

    def bounds(self, caches: "Caches", shares: "MemoryShares") -> Box | None:
        """Return the smallest box that holds the live cells. None may also mean that there are none."""
        return None


class _Nowhere(Place):
    """The engine does not hold these cells."""


NOWHERE: Place = _Nowhere()


class InStore(Place):
    """The cells are a node in a rule's store. The place is lost when the store is collected or dropped."""

    root: "Root"

    def __init__(self, root: "Root") -> None:
        self.root = root

    def copy_out(self, caches: "Caches", shares: "MemoryShares") -> Quadtree | None:
        if not caches.memos_holding(self.root):
            return None
        # Copying borrows words of the store, so if it is interrupted the memos must not be put back.
        memos = caches.take_memos(self.root.transitions)
        tree = memos.tree_of(self.root, shares)
        caches.put_back(memos)
        return tree

    def population(self, caches: "Caches", shares: "MemoryShares") -> int | None:
        memos = caches.memos_holding(self.root)
        return memos.population_of(self.root, shares) if memos else None

    def bounds(self, caches: "Caches", shares: "MemoryShares") -> Box | None:
        memos = caches.memos_holding(self.root)
        return memos.bounds_of(self.root, shares) if memos else None


class OnBoard(Place):
    """The cells are on the board that is kept under this place. It is lost when the board is stepped or dropped."""

    def copy_out(self, caches: "Caches", shares: "MemoryShares") -> Quadtree | None:
        board = caches.boards.get(self)
        return board.tree(shares.cap) if board else None

    def population(self, caches: "Caches", shares: "MemoryShares") -> int | None:
        board = caches.boards.get(self)
        return board.population() if board else None
