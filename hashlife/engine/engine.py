"""The engine: it owns the limits, and the memos of each rule that it has stepped."""

import os
import threading
from functools import partial
from typing import TYPE_CHECKING

from hashlife.engine.tuning import Statistics, Tuning
from hashlife.rule import Rule
from hashlife.rules.transitions import Transitions
from hashlife.runtime.budget import Budget, CancelledError
from hashlife.runtime.limits import DEFAULT_LIMITS, Limits
from hashlife_rle.tree.quadtree import Quadtree

if TYPE_CHECKING:  # The steppers load LLVM, which converting a file should not wait for.
    from hashlife.engine.recursion.memos import Memos

_MOST_RULES = 16


class Engine:
    """Steps take turns, so that together they stay under the cap. A progress callback may itself step."""

    def __init__(self, limits: Limits | None = None, tuning: Tuning | None = None) -> None:
        self.limits, self.tuning, self.statistics = limits or Limits(), tuning or Tuning(), Statistics()
        self._memos: dict[Transitions, Memos] = {}
        self._turn, self._process = threading.RLock(), os.getpid()

    @property
    def nbytes(self) -> int:
        """Of the memos, between steps."""
        return sum(memos.store.nbytes for memos in self._memos.values())

    def advance(
        self, tree: Quadtree, rule: Rule, generations: int, budget: Budget | None = None, reserved: int = 0
    ) -> Quadtree:
        """`reserved` is what the caller keeps of the memory cap."""
        if not generations or not (tree.root or rule.transitions.fills_empty_space):
            return tree
        if self._process != os.getpid():  # In a forked child, the thread whose turn it was is gone.
            self._turn, self._process = threading.RLock(), os.getpid()
        cap, budget = self.limits.memory_cap - reserved, budget or Budget()
        with self._turn:
            if not rule.grid:
                return self._on_plane(cap, rule.transitions, tree, generations, budget)
            from hashlife.engine.bounded import BoundedRun

            on_plane = partial(self._on_plane, cap)
            return BoundedRun(rule, cap, self.limits.threads, self.tuning, on_plane, self._shrink_to).advance(
                tree, generations, budget
            )

    def _on_plane(
        self, cap: int, transitions: Transitions, tree: Quadtree, generations: int, budget: Budget
    ) -> Quadtree:
        from hashlife.engine.recursion.memos import Memos
        from hashlife.engine.recursion.run import Run

        memos = self._memos.pop(transitions, None) or Memos(transitions, self._memos, self.tuning)
        try:
            memos.begin_step(generations)
            tree = Run(memos, tree, generations, cap, self.tuning, self.statistics).result(self.limits.threads, budget)
        except CancelledError:
            self._memos[transitions] = memos
            raise
        except BaseException:
            memos.store.clear()  # A traceback that someone keeps must not keep the memory.
            raise
        if len(self._memos) >= _MOST_RULES:
            memos.drop_another()
        self._memos[transitions] = memos
        return tree

    def _shrink_to(self, size: int) -> None:
        while self._memos and self.nbytes > size:
            del self._memos[next(iter(self._memos))]


DEFAULT_ENGINE = Engine(DEFAULT_LIMITS)
