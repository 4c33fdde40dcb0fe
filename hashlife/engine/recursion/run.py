"""One step from start to finish: copy the pattern in, walk, make room when asked, copy the result out."""

import numpy as np

from hashlife.engine.recursion.frames import MAX_WIDTH, STACK_PER_NODE
from hashlife.engine.recursion.memos import Memos
from hashlife.engine.recursion.pool import TALLEST_SHARED, Pool
from hashlife.engine.recursion.worker import Plan, Worker
from hashlife.engine.store.collector import Pin, collect
from hashlife.engine.store.copy import StoredTree, copy_in, copy_out
from hashlife.engine.store.layout import DONE, FULL, PARTIAL, WHOLE
from hashlife.engine.store.thrashing import ThrashDetector
from hashlife.engine.tuning import Statistics, Tuning
from hashlife.errors import MemoryCapError
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife.runtime.quantities import format_size
from hashlife_rle.tree.quadtree import EMPTY, Quadtree

_STACK_SHARE = 16
_RESULT_SHARE = 16
"""A stack takes at most this fraction of the cap, and as much is left for copying out a small result."""
_CAP_PER_WIDTH, _LEAST_WIDTH = 2 << 20, 32
"""Wide batches are faster, but come back to a node later, when a small store may have lost it."""
_CROWDED, _HOPELESS = 0.7, 0.85
"""Shares of the cap that a collection could not free."""


class Run:
    """If `result` raises anything but `CancelledError`, the store may be in any state and must be thrown away."""

    def __init__(
        self, memos: Memos, tree: Quadtree, generations: int, cap: int, tuning: Tuning, statistics: Statistics
    ) -> None:
        self._memos, self._store, self._stepper = memos, memos.store, memos.stepper
        self._cap, self._tuning, self._statistics = cap, tuning, statistics
        self._tree = self._stepper.to_stored(tree, cap)
        # The root's centre must have room for growth at the speed of light on every side.
        top = max(self._tree.height + 2, (generations // self._stepper.generations).bit_length() + 2)
        width = min(max(cap // _STACK_SHARE // (4 * STACK_PER_NODE * top), 1), MAX_WIDTH)
        self._plan = Plan(self._store, self._stepper, generations, top, width)
        self._worker = Worker(self._plan)
        self._worker.state["max_width"] = min(max(cap // _CAP_PER_WIDTH, _LEAST_WIDTH), MAX_WIDTH)
        self._pool: Pool | None = None
        self._available = cap - self._tree.nbytes - self._worker.stack.nbytes
        self._store.cap = self._available - self._available // _RESULT_SHARE - memos.bytes_of_others()

    def result(self, threads: int, budget: Budget) -> Quadtree:
        if not self._copy_in():
            self._store.clear()
            if not self._copy_in():
                raise self._does_not_fit()
        try:
            self._walk(threads, budget)
        finally:
            self._close_pool(budget)
            self._statistics.solved += self._worker.solved
            budget.spend(costs.SOLVING.of(self._worker.solved))
        root = np.array([self._store.tables[self._plan.top][PARTIAL].result_of(self._worker.root)], np.int32)
        tree = self._copy_out(root) if root[0] else None
        budget.spend(costs.COPYING_A_TREE.of(self._tree.nbytes + (tree or EMPTY).nbytes, self._plan.top))
        return self._stepper.from_stored(tree, self._cap) if tree else EMPTY

    def _copy_in(self) -> bool:
        tree, store, state = self._tree, self._store, self._worker.state
        store.extend_to(self._plan.top)
        if store.nbytes > store.cap:
            self._drop_others()
            if store.nbytes > store.cap:
                return False
        ids = np.empty(len(tree.leaves) + len(tree.nodes) + 4, np.int32)
        state["height"] = state["row"] = 0
        arrays = (store.records, store.keys, tree.leaves, tree.nodes, tree.starts, ids)
        while (status := copy_in(state, *arrays, 16 * self._tuning.work_per_slice)) != DONE:
            if status == FULL and not self._make_room():
                return False
        self._worker.start(int(ids[0]))
        return True

    def _copy_out(self, root: np.ndarray) -> StoredTree:
        height, side = self._plan.top - 1, self._stepper.leaf_side
        for is_last in (False, True):
            spare = self._available - self._store.nbytes - self._memos.bytes_of_others()
            if tree := copy_out(self._store, height, int(root[0]), side, spare):
                margin = ((side << height) - (side << self._tree.height)) // 2
                return tree._replace(x=tree.x + self._tree.x - margin, y=tree.y + self._tree.y - margin)
            if not is_last:
                self._drop_others()
                collect(self._store, [Pin(height, WHOLE, root)], 0)
        raise self._does_not_fit()

    def _walk(self, threads: int, budget: Budget) -> None:
        worker, work = self._worker, self._tuning.work_per_slice
        detector = ThrashDetector(self._store, self._plan.generations, self._tuning.thrashing_window)
        while (status := self._pool.round(2 * work) if self._pool else worker.walk(work)) != DONE:
            if status == FULL and not self._make_room():
                self._collect(detector, budget)
            if threads > 1 and worker.solved >= self._tuning.work_alone:
                self._open_pool(threads)
                threads = 1  # It is not opened again.
            if budget.is_due:
                budget.report(worker.generations_done())

    def _make_room(self) -> bool:
        height, kind, rows = self._worker.shortage
        table, rows = (self._pool and self._pool.wanted) or (self._store.tables[height][kind], rows)
        while table.count + rows > table.limit and not self._store.make_room(table, rows):
            if not (freed := self._memos.drop_another()):
                return False
            self._store.cap += freed
        return True

    def _drop_others(self) -> None:
        self._store.cap += sum(iter(self._memos.drop_another, 0))

    def _open_pool(self, threads: int) -> None:
        stack_bytes = self._worker.stack.nbytes
        size = min(threads, 1 + int(self._cap * self._tuning.share_of_stacks) // stack_bytes)
        if size > 1 and self._plan.top <= TALLEST_SHARED:
            self._pool = Pool(self._worker, size)
            self._store.cap -= (size - 1) * stack_bytes

    def _close_pool(self, budget: Budget) -> None:
        if self._pool:
            self._pool.close()
            helpers, self._pool = self._pool.workers[1:], None
            solved = sum(other.solved for other in helpers)
            self._statistics.solved_by_helpers += solved
            budget.spend(costs.SOLVING.of(solved))
            self._store.cap += len(helpers) * self._worker.stack.nbytes

    def _collect(self, detector: ThrashDetector, budget: Budget) -> None:
        """Whatever goes badly with a pool is tried again alone, so that it is never the pool that fails a step."""
        store, worker = self._store, self._worker
        self._statistics.collections += 1
        store.drop_indexes()
        if detector.is_thrashing(worker.generations_done()):
            if not self._pool:
                cap = format_size(self._cap)
                raise MemoryCapError(f"under the memory cap of {cap}, the step keeps redoing work instead of advancing")
            self._close_pool(budget)
            detector.forget()
        collect(store, (self._pool or worker).pins(), store.cap // 2)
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
            raise self._does_not_fit()

    def _does_not_fit(self) -> MemoryCapError:
        return MemoryCapError(f"the live pattern does not fit under the memory cap of {format_size(self._cap)}")
