"""One question about one pattern: its rule, its limits, and the generations reached so far."""

import math
from bisect import bisect_right

from hashlife.analysis.tracing import Tracer
from hashlife.engine.engine import DEFAULT_ENGINE, Engine
from hashlife.engine.instant import Instant
from hashlife.geometry import compare
from hashlife.rule import Rule
from hashlife.rules.life_like import LifeLike
from hashlife.rules.marked import Marked, without_marks
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.lazy import lazy
from hashlife_rle.tree.quadtree import Quadtree

DEFAULT_LIMIT = 10_000_000
DEFAULT_WORK = 24_000_000
"""Without a limit from the user, work is limited too, since some patterns never get that far."""
_WORK_PER_BYTE = 10
_OVERRUN = 3
"""A part of the search that cannot stop half way may take this many times the work."""
_MOST_REMEMBERED = 4096

Shift = tuple[int, int]


class Context:
    def __init__(
        self,
        start: Quadtree,
        rule: Rule,
        limit: int | None,
        progress: Progress | None = None,
        *,
        work: int = DEFAULT_WORK,
        engine: Engine = DEFAULT_ENGINE,
    ) -> None:
        self.rule, self.engine = rule, engine
        self.start = self._unmarked(start)
        self.is_life_like = isinstance(rule.transitions, LifeLike)
        """In other rules, only the whole pattern is looked at."""
        self.unit = rule.background_period
        """Times here count in so many generations: two, where empty space alternates."""
        self.limit = (DEFAULT_LIMIT if limit is None else limit) // self.unit
        self.work = work + _WORK_PER_BYTE * start.nbytes if limit is None else math.inf
        self.budget = Budget(max(self.limit, 1), progress, work=_OVERRUN * self.work)
        self.examined = 0
        self._times, self._trees = [0], [self.start]

    @property
    def memory(self) -> int:
        return self.engine.limits.memory_cap

    @property
    def is_out_of_work(self) -> bool:
        """What is left is for a last look."""
        return self.budget.spent > 0.8 * self.work

    @lazy
    def tracer(self) -> Tracer:
        return Tracer(self.rule, self.memory, self.budget)

    def report(self) -> None:
        by_work = 0 if self.work == math.inf else self.limit * self.budget.spent // int(self.work)
        self.budget.report(max(min(max(self.examined, by_work), self.limit - 1), 0))

    def advance(self, tree: Quadtree, generations: int) -> Quadtree:
        self.budget.check()
        self.report()
        later = self.engine.advance(tree, self.rule, generations * self.unit, self.budget.part(), self.memory // 4)
        return self._unmarked(later)

    def advance_within(self, tree: Quadtree, generations: int, allowance: Budget) -> tuple[Quadtree, int]:
        """It may stop short. Return how far it got as well."""
        if self.unit > 1:
            return self.advance(tree, generations), generations
        later = self.engine.step(Instant(tree, self.rule), generations, allowance.remainder(), self.memory // 4)
        return self._unmarked(self.engine.tree_of(later)), later.age

    def _unmarked(self, tree: Quadtree) -> Quadtree:
        return without_marks(tree, self.rule.states) if isinstance(self.rule.transitions, Marked) else tree

    def remember(self, generation: int, tree: Quadtree) -> None:
        """Keep a state later than all before it. If they take much memory, every other one goes."""
        if len(self._trees) > _MOST_REMEMBERED or sum(kept.nbytes for kept in self._trees[1:]) > self.memory // 8:
            self._times, self._trees = self._times[::2], self._trees[::2]
        self._times.append(generation)
        self._trees.append(tree)

    def state_at(self, generation: int) -> Quadtree:
        index = bisect_right(self._times, generation) - 1
        return self.advance(self._trees[index], generation - self._times[index])

    def shift_between(self, earlier: Quadtree, later: Quadtree) -> Shift | None:
        """How far the cells have moved, if nothing else has changed and the grid is endless that way."""
        self.budget.spend(costs.COMPARING_TREES.of(later.nbytes, later.height))
        return compare.shift_between(earlier, later, self.rule.grid, self.memory)
