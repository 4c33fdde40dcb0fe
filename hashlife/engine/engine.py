"""Advance a tree on the unbounded plane, keeping memos from one call to the next.

The memos are only a cache. They are dropped when the rule changes, when a step fails or is
interrupted, and now and then in a long loop, so that its memory levels off.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hashlife.engine.recursion.run import Run
from hashlife.engine.recursion.walk import PARTIAL
from hashlife.engine.steppers.rows import compile_stepper
from hashlife.engine.store.store import Store
from hashlife.rules.rule import Rule
from hashlife.runtime.budget import PostponedError, Progress
from hashlife.runtime.limits import thread_limit
from hashlife_rle.tree.quadtree import Quadtree

_STEPS_REMEMBERED = 1024
_ALWAYS_KEPT_BYTES = 32 << 20


class _Memos:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.stepper = compile_stepper(rule)
        self.store = Store()
        self.generations = 0
        self.steps = 0
        self.fresh_bytes = 0

    @property
    def are_stale(self) -> bool:
        """True once many steps have piled up far more than it would take to start afresh."""
        return self.steps >= _STEPS_REMEMBERED and self.store.nbytes > _ALWAYS_KEPT_BYTES + 4 * self.fresh_bytes

    def advance(self, tree: Quadtree, generations: int, cap: int, progress: Progress | None) -> Quadtree:
        store = self.store
        step = Run(store, self.stepper, tree, generations, cap, 1 if _is_alone else thread_limit())
        if changed_bits := generations ^ self.generations:
            # PARTIAL results of height h depend on the count's lowest h + 3 bits.
            for pair in store.tables[max((changed_bits & -changed_bits).bit_length() - 3, 1) :]:
                if pair[PARTIAL].count > 1:
                    store.empty(pair[PARTIAL])
        self.generations = generations
        result = step.run(progress)
        self.steps += 1
        self.fresh_bytes = self.fresh_bytes or store.nbytes
        return result


# Steps take turns, so that together they stay under the cap. A progress callback may itself step.
_turn = threading.RLock()
_idle: _Memos | None = None
_is_alone = False


def _after_fork() -> None:
    """The thread whose turn it was is not in the child."""
    global _turn, _is_alone
    _turn, _is_alone = threading.RLock(), False


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def advance(tree: Quadtree, rule: Rule, generations: int, cap: int, progress: Progress | None = None) -> Quadtree:
    global _idle
    with _turn:
        memos, _idle = _idle, None
        if memos is None or memos.rule.table != rule.table or memos.are_stale:
            memos = _Memos(rule)
        try:
            result = memos.advance(tree, generations, cap, progress)
        except PostponedError:
            _idle = memos
            raise
        except BaseException:
            memos.store.tables.clear()  # A traceback that someone keeps must not keep the memory.
            raise
        _idle = memos
        return result


@contextmanager
def afresh() -> Iterator[None]:
    """Steps in this block have no earlier memos and one thread, so that their work is the same every time."""
    global _idle, _is_alone
    with _turn:
        _idle, was_alone, _is_alone = None, _is_alone, True
        try:
            yield
        finally:
            _is_alone = was_alone


def forget_beyond(size: int) -> None:
    """Drop the memos if they take more than `size` bytes, which is all that other work leaves them."""
    global _idle
    memos = _idle
    if memos and memos.store.nbytes > size:
        _idle = None
