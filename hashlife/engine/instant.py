"""A pattern's cells, as the engine hands them out."""

from typing import TYPE_CHECKING
from weakref import ref

from hashlife.rule import Rule
from hashlife.runtime import costs
from hashlife_rle.tree.quadtree import Quadtree

if TYPE_CHECKING:
    from hashlife.engine.algorithm import Chooser

_COPIES_BETWEEN_TREES = 30
"""A loop's cells are copied out whenever it has cost as much as so many copies."""


class Instant:
    """In a loop the cells stay at their `place` in the engine, and there is no tree until someone asks for it.

    The place may be lost at any time. The cells are then stepped to again from `base`, which is never far back.
    """

    __slots__ = ("__weakref__", "age", "base", "chooser", "parent", "place", "rule", "tree", "work_left")

    def __init__(self, tree: Quadtree, rule: Rule) -> None:
        """The rule is the one that holds from here on."""
        self.tree: Quadtree | None = tree
        self.rule, self.age = rule, 0
        self.place: object = None
        """A `Root` in a store, or the key of a board."""
        self.base, self.work_left = (tree, rule, 0), -1
        """The last tree with its rule and age, and how much work may be done before the next."""
        self.chooser: Chooser | None = None
        self.parent: ref[Instant] | None = None

    def later(self, generations: int, place: object, work: int = 0) -> "Instant":
        state = Instant.__new__(Instant)
        state.tree, state.place, state.chooser, state.parent = None, place, self.chooser, ref(self)
        state.rule, state.age = self.rule.at(generations), self.age + generations
        state.base, state.work_left = self.base, self.work_left - work
        return state

    def with_tree(self, tree: Quadtree) -> "Instant":
        self.tree, self.base = tree, (tree, self.rule, self.age)
        self.work_left = _COPIES_BETWEEN_TREES * cost_of_copying(tree)
        return self


def cost_of_copying(tree: Quadtree) -> int:
    return costs.COPYING_A_TREE.of(2 * tree.nbytes, tree.height)
