"""What stepping on the plane and on a grid have in common."""

from abc import ABC, abstractmethod

from hashlife.engine.caches import Caches
from hashlife.engine.instant import Instant, cost_of_copying
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.quadtree import Quadtree


class Driver(ABC):
    def __init__(self, caches: Caches, cap: int, threads: int) -> None:
        self._caches, self._tuning, self._cap, self._threads = caches, caches.tuning, cap, threads

    @abstractmethod
    def advance(self, state: Instant, generations: int, budget: Budget) -> Instant:
        """It stops short, but not at the start, if the budget is used up."""

    def tree_of(self, state: Instant, budget: Budget) -> Quadtree:
        if state.tree:
            return state.tree
        if tree := self._caches.copy_out(state.place, self._cap):
            self._caches.statistics.copies_out += 1
            budget.spend(cost_of_copying(tree))
        else:
            base, rule, age = state.base
            tree = self.tree_of(self.advance(Instant(base, rule), state.age - age, budget.part()), budget)
        state.with_tree(tree)
        return tree
