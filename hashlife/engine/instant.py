"""An instant is a pattern at one generation, as the engine takes it and hands it out."""

from typing import TYPE_CHECKING, NamedTuple
from weakref import ref

from hashlife.engine.place import NOWHERE, Place
from hashlife.rule import Rule
from hashlife.runtime import costs
from hashlife_rle.tree.quadtree import Quadtree

if TYPE_CHECKING:  # It loads LLVM, which converting a file should not wait for.
    from hashlife.engine.algorithm import Chooser

_COPIES_BETWEEN_TREES = 30
"""A loop's cells are copied out whenever it has cost as much as so many copies, which adds about 3% to its time."""


class Base(NamedTuple):
    """This is the last tree that was copied out on the way to an instant, with the rule and the age that it had."""

    tree: Quadtree
    rule: Rule
    age: int


class Instant:
    """In a loop of steps the cells stay at their `place` in the engine, and there is no tree until someone asks for it.

    The place may be lost at any time. The cells are then stepped to again from `base`, which is never far back.
    """

    __slots__ = ("__weakref__", "age", "base", "chooser", "parent", "place", "rule", "tree", "work_left")

    def __init__(self, tree: Quadtree, rule: Rule) -> None:
        """Make the first instant of a run. The rule is the one that holds from here on."""
        self.tree: Quadtree | None = tree
        self.rule = rule
        self.age = 0
        """So many generations have passed since the first instant."""
        self.place: Place = NOWHERE
        self.base = Base(tree, rule, 0)
        self.work_left = -1
        """So much more work may be done before a new base is due. The first step's result is always copied out."""
        self.chooser: Chooser | None = None
        """All the instants of a run on the plane share this."""
        self.parent: ref[Instant] | None = None
        """This is the instant that was stepped to get this one, for as long as somebody else keeps it."""

    def later(self, generations: int, place: Place, work: int = 0) -> "Instant":
        """Return the instant that many generations on, whose cells have taken that much work to get to that place."""
        later = Instant.__new__(Instant)  # The constructor is for an instant that has a tree.
        later.tree = None
        later.rule = self.rule.at(generations)
        later.age = self.age + generations
        later.place = place
        later.base = self.base
        later.work_left = self.work_left - work
        later.chooser = self.chooser
        later.parent = ref(self)
        return later

    def keep_tree(self, tree: Quadtree) -> None:
        """Keep this instant's cells as a tree, which becomes the base of those that follow."""
        self.tree = tree
        self.base = Base(tree, self.rule, self.age)
        self.work_left = _COPIES_BETWEEN_TREES * cost_of_copying(tree)


def cost_of_copying(tree: Quadtree) -> int:
    """Return the work of copying a tree out of the engine and back in."""
    return costs.COPYING_A_TREE.of(2 * tree.nbytes, tree.height)
