"""The engine: it owns the limits, and all that is kept from step to step."""

import os
import threading
from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakSet

from hashlife.engine.instant import Instant
from hashlife.engine.tuning import Statistics, Tuning
from hashlife.rule import Rule
from hashlife.runtime.budget import Budget
from hashlife.runtime.lazy import lazy
from hashlife.runtime.limits import DEFAULT_LIMITS, Limits
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Quadtree

if TYPE_CHECKING:  # They load LLVM, which converting a file should not wait for.
    from hashlife.engine.caches import Caches
    from hashlife.engine.driver import Driver


class Engine:
    """Steps take turns, so that together they stay under the cap. A progress callback may itself step."""

    def __init__(self, limits: Limits | None = None, tuning: Tuning | None = None) -> None:
        self.limits, self.tuning, self.statistics = limits or Limits(), tuning or Tuning(), Statistics()
        self.forget_whose_turn()
        _ENGINES.add(self)

    def forget_whose_turn(self) -> None:
        """In a forked child, that thread is gone."""
        self._turn = threading.RLock()

    @property
    def nbytes(self) -> int:
        """Of what is kept between steps."""
        return self._caches.nbytes

    def make_room(self, size: int) -> None:
        """Forget all that is kept between steps, if it leaves less than so many bytes of the cap for the caller."""
        with self._turn:
            if self._caches.nbytes + size > self.limits.memory_cap:
                self._caches.memos.clear()
                self._caches.boards.clear()

    def advance(
        self, tree: Quadtree, rule: Rule, generations: int, budget: Budget | None = None, reserved: int = 0
    ) -> Quadtree:
        """`reserved` is what the caller keeps of the memory cap. The budget must not run out."""
        return self.tree_of(self.step(Instant(tree, rule), generations, budget or Budget(), reserved))

    def step(self, state: Instant, generations: int, budget: Budget, reserved: int = 0) -> Instant:
        """If the budget is used up, the result may have a lesser `age` than was asked for."""
        with self._turn:
            if not state.tree and state.parent and state.parent():  # Whoever keeps the last state will keep this too.
                self.tree_of(state)
            later = self._caches.step_again(state, generations) if state.place else None
            later = later or self._step(state, generations, budget, reserved)
            if later.work_left < 0:
                self._runner(state.rule, reserved).tree_of(later, budget)
            return later

    def _step(self, state: Instant, generations: int, budget: Budget, reserved: int) -> Instant:
        tree = state.tree
        if tree and not (generations and (tree.root or state.rule.transitions.fills_empty_space)):
            return state.later(generations, state.place).with_tree(tree)
        return self._runner(state.rule, reserved).advance(state, generations, budget) if generations else state

    def tree_of(self, state: Instant) -> Quadtree:
        if state.tree:
            return state.tree
        with self._turn:
            return self._runner(state.rule, 0).tree_of(state, Budget())

    def population_of(self, state: Instant) -> int | None:
        """None if it must be counted on the tree."""
        with self._turn:
            return self._caches.population_at(state.place, self.limits.memory_cap)

    def bounds_of(self, state: Instant) -> Box | None:
        """Likewise."""
        with self._turn:
            return self._caches.bounds_at(state.place, self.limits.memory_cap)

    @lazy
    def _caches(self) -> "Caches":
        from hashlife.engine.caches import Caches

        return Caches(self.tuning, self.statistics)

    def _runner(self, rule: Rule, reserved: int) -> "Driver":
        return _runner_type(bool(rule.grid))(self._caches, self.limits.memory_cap - reserved, self.limits.threads)


@cache
def _runner_type(has_grid: bool) -> type["Driver"]:
    if has_grid:
        from hashlife.engine.bounded import GridDriver

        return GridDriver
    from hashlife.engine.plane import PlaneDriver

    return PlaneDriver


def _after_fork() -> None:
    for engine in _ENGINES:
        engine.forget_whose_turn()


_ENGINES: WeakSet[Engine] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)

DEFAULT_ENGINE = Engine(DEFAULT_LIMITS)
