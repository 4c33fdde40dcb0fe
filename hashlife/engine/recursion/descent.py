"""One step in a store: give the pattern a root, walk, and make room when asked."""

from collections.abc import Callable

import numpy as np

from hashlife.engine.recursion.frames import MAX_WIDTH
from hashlife.engine.recursion.memos import Memos, Root, does_not_fit
from hashlife.engine.recursion.shortcut import Shortcut
from hashlife.engine.recursion.team import TALLEST_SHARED, Team
from hashlife.engine.recursion.worker import least_top
from hashlife.engine.store.collector import collect
from hashlife.engine.store.copy import StoredTree, copy_in
from hashlife.engine.store.memory_layout import DONE, FULL, PARTIAL
from hashlife.engine.store.thrashing import ThrashDetector
from hashlife.engine.tuning import Statistics, Tuning
from hashlife.errors import MemoryCapError
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife.runtime.lazy import lazy
from hashlife.runtime.quantities import format_size

_RESULT_SHARE = 16
"""This fraction of the cap is left for copying out a small result."""
_CAP_PER_WIDTH, _LEAST_WIDTH = 2 << 20, 32
"""Wide batches are faster, but come back to a node later, when a small store may have lost it."""
_KEPT, _LEAST_KEPT, _CROWDED, _HOPELESS = 0.55, 0.4, 0.7, 0.85
"""Shares of the cap: what a collection aims to keep, and what it could not free."""


class Descent:
    """If a method raises anything but `CancelledError`, the store may be in any state and must be thrown away."""

    def __init__(
        self, memos: Memos, start: StoredTree | Root, generations: int, cap: int, tuning: Tuning, statistics: Statistics
    ) -> None:
        self._memos, self._store, self._start = memos, memos.store, start
        self._cap, self._tuning, self._statistics = cap, tuning, statistics
        self._least_top = least_top(generations, memos.stepper)
        self._worker = worker = memos.worker_for(generations, max(start.height + 2, self._least_top), cap)
        state = worker.state
        state["max_width"] = min(max(cap // _CAP_PER_WIDTH, _LEAST_WIDTH), MAX_WIDTH)
        state["solved"] = state["blocks"] = state["by_shortcut"] = 0
        self._pool: Team | None = None
        self._blocks_of_helpers, self._kept = 0, _KEPT
        available = cap - worker.stack.nbytes - (0 if isinstance(start, Root) else start.nbytes)
        self._store.cap = available - available // _RESULT_SHARE - memos.bytes_of_others() - memos.measure_bytes

    @property
    def blocks(self) -> int:
        """Stepped so far."""
        helpers = sum(other.blocks for other in self._pool.workers[1:]) if self._pool else 0
        return self._worker.blocks + helpers + self._blocks_of_helpers

    def generations_done(self) -> int:
        return self._worker.generations_done()

    @property
    def wants_shortcut(self) -> bool:
        """Whether it has none, and has done enough work to pay for loading one."""
        return not self._worker.shortcut and self._worker.state["worked"] >= self._tuning.work_before_shortcut

    def use_shortcut(self, shortcut: Shortcut) -> None:
        for worker in self._pool.workers if self._pool else [self._worker]:
            worker.use_shortcut(shortcut)

    def enter(self) -> bool:
        """False if there is no room for the start."""
        if self._store.nbytes > self._store.cap:
            while self._drop_something():
                pass
            if self._store.nbytes > self._store.cap:
                return False
        return self._recentre(self._start) if isinstance(self._start, Root) else self._copy_in(self._start)

    def result(self, threads: int, budget: Budget, should_stop: Callable[["Descent"], object]) -> Root | None:
        """None if it was stopped."""
        worker, store = self._worker, self._store
        try:
            if not self._walk(threads, budget, should_stop):
                return None
        finally:
            self._close_pool(budget)
            self._statistics.solved_by_shortcut += int(worker.state["by_shortcut"])
            self._statistics.solved += (solved := worker.solved)
            budget.spend(costs.SOLVING.of(solved))
        node = store.tables[worker.top][PARTIAL].result_of(worker.root)
        return Root(self._memos.transitions, store.epoch, worker.top - 1, node, self._x, self._y)

    def _copy_in(self, tree: StoredTree) -> bool:
        store, state, side = self._store, self._worker.state, self._memos.stepper.shape.side
        ids = np.empty(len(tree.leaves) + len(tree.nodes) + 4, np.int32)
        state["top"] = top = max(tree.height + 2, self._least_top)
        state["height"] = state["row"] = 0
        arrays = (store.records, store.keys, tree.leaves, tree.nodes, tree.starts, ids)
        while (status := copy_in(state, *arrays, 16 * self._tuning.work_per_slice)) != DONE:
            if status == FULL and not self._make_room():
                return False
        self._worker.start(int(ids[0]))
        margin = ((side << (top - 1)) - (side << tree.height)) // 2
        self._x, self._y = tree.x - margin, tree.y - margin
        return True

    def _recentre(self, root: Root) -> bool:
        worker, side = self._worker, self._memos.stepper.shape.side
        while worker.recentre(root.height, root.node) != DONE:
            if not self._make_room():
                return False
        self._x, self._y = root.x + side * worker.moves.item(0), root.y + side * worker.moves.item(1)
        return True

    def _walk(self, threads: int, budget: Budget, should_stop: Callable[["Descent"], object]) -> bool:
        worker, work = self._worker, self._tuning.work_per_slice
        while (status := self._pool.round(2 * work) if self._pool else worker.walk(worker.solved + work)) != DONE:
            if status == FULL and not self._make_room():
                self._collect(budget)
            if budget.is_due:
                budget.report(worker.generations_done())
            if should_stop(self):
                return False
            if threads > 1 and worker.solved >= self._tuning.work_alone:
                self._open_pool(threads)
                threads = 1  # It is not opened again.
        return True

    @lazy
    def _detector(self) -> ThrashDetector:
        return ThrashDetector(self._store, self._worker.generations, self._tuning.thrashing_window)

    def _make_room(self) -> bool:
        height, kind, rows = self._worker.shortage
        table, rows = (self._pool and self._pool.wanted) or (self._store.tables[height][kind], rows)
        while table.count + rows > table.limit and not self._store.make_room(table, rows):
            if not self._drop_something():
                return False
        return True

    def _drop_something(self) -> bool:
        self._store.cap += (freed := self._memos.drop_another() or self._memos.drop_measures())
        return bool(freed)

    def _open_pool(self, threads: int) -> None:
        stack_bytes = self._worker.stack.nbytes
        size = min(threads, 1 + int(self._cap * self._tuning.share_of_stacks) // stack_bytes)
        if size > 1 and self._worker.top <= TALLEST_SHARED:
            self._pool = Team(self._worker, size)
            self._store.cap -= (size - 1) * stack_bytes

    def _close_pool(self, budget: Budget) -> None:
        if self._pool:
            self._pool.close()
            helpers, self._pool = self._pool.workers[1:], None
            solved = sum(other.solved for other in helpers)
            self._statistics.solved_by_helpers += solved
            self._statistics.solved_by_shortcut += sum(int(other.state["by_shortcut"]) for other in helpers)
            self._blocks_of_helpers += sum(other.blocks for other in helpers)
            budget.spend(costs.SOLVING.of(solved))
            self._store.cap += len(helpers) * self._worker.stack.nbytes

    def _collect(self, budget: Budget) -> None:
        """Whatever goes badly with a pool is tried again alone, so that it is never the pool that fails a step."""
        store, worker, detector = self._store, self._worker, self._detector
        self._statistics.collections += 1
        store.drop_indexes()
        if detector.is_thrashing(worker.generations_done()):
            if not self._pool:
                cap = format_size(self._cap)
                raise MemoryCapError(f"under the memory cap of {cap}, the step keeps redoing work instead of advancing")
            self._close_pool(budget)
            detector.forget()
        collect(store, (self._pool or worker).pins(), int(store.cap * self._kept))
        while self._kept > _LEAST_KEPT and not self._make_room():  # Small tables need room to be moved.
            self._kept *= 0.75
            collect(store, (self._pool or worker).pins(), int(store.cap * self._kept))
        detector.note_survivors()
        is_crowded = store.bytes_in_use > store.cap * _CROWDED
        if self._pool:
            if is_crowded or not self._make_room():
                self._close_pool(budget)
        elif is_crowded and worker.state["max_width"] > 1:
            # Wide batches hold on to many windows. Start again with narrower ones; the memos lead back here.
            worker.state["max_width"] = max(worker.state["max_width"] // 8, 1)
            worker.start(worker.root)
        elif store.bytes_in_use > store.cap * _HOPELESS or not self._make_room():
            raise does_not_fit(self._cap)
