"""A descent is one step in a store. It gives the pattern a root, walks in slices, and makes room when asked.

The walk solves nodes in batches, whose *width* is their number of nodes. It holds on to each node's nine *windows*, the
overlapping squares from which its result is made, until the batch is done. A *block* is a node of four leaves, which is
stepped directly.
"""

from collections.abc import Callable

import numpy as np

from hashlife.engine.recursion.frames import MAX_WIDTH
from hashlife.engine.recursion.memos import Memos, Root
from hashlife.engine.recursion.shortcut import Shortcut
from hashlife.engine.recursion.team import TALLEST_SHARED, Team
from hashlife.engine.recursion.worker import Worker, least_top
from hashlife.engine.shares import MemoryShares
from hashlife.engine.store.collector import collect
from hashlife.engine.store.copy import copy_in
from hashlife.engine.store.memory_layout import DONE, FULL, PARTIAL
from hashlife.engine.store.store import HashTable
from hashlife.engine.store.thrashing import ThrashDetector
from hashlife.engine.tuning import Tuning, WorkCounts
from hashlife.errors import MemoryCapError
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife.runtime.lazy import lazy
from hashlife.runtime.quantities import format_size
from hashlife_rle.tree.quadtree import Quadtree

# These four are fractions of the store's own cap.
_KEPT = 0.55
"""A collection aims to keep this much. Keeping more would bring the next one too soon, and less would lose memos."""
_LEAST_KEPT = 0.4
"""If that leaves no room to move a table, the aim is lowered by a quarter at a time while it is above this."""
_CROWDED = 0.7
"""If a collection cannot get below this, the walk holds too much itself. It gives up its helpers, then its width."""
_HOPELESS = 0.85
"""If even the narrowest walk holds this much, it would do little but collect."""

_NARROWING = 8
"""A crowded walk divides its width by this, so that three attempts take it from the widest to a single node."""
_ROWS_COPIED_PER_NODE = 16
"""About so many rows are copied in while one node is solved, so a slice of copying has so many times the rows."""
_TEAM_SLICES = 2
"""A team's slice is so many times as long, since all its threads stop at the end of each."""


class Descent:
    """To take a step, call `enter_tree` or `enter_node` once, and then `result`.

    If a method raises anything but `CancelledError`, the store may be left half changed and must be thrown away.
    """

    _worker: Worker
    _corner: tuple[int, int]
    """This is where the result's corner will be."""

    def __init__(
        self, memos: Memos, generations: int, shares: MemoryShares, tuning: Tuning, statistics: WorkCounts
    ) -> None:
        self._memos = memos
        self._store = memos.store
        self._generations = generations
        self._shares = shares
        self._tuning = tuning
        self._statistics = statistics
        self._team: Team | None = None
        self._fixed_bytes = 0
        """The first thread's stack and the starting tree take this much for the whole step."""
        self._blocks_of_past_helpers = 0
        self._kept_fraction = _KEPT

    def enter_tree(self, tree: Quadtree) -> bool:
        """Copy a tree into the store, as the start of the step. Return False if there is no room for it."""
        stored = self._memos.stepper.to_stored(tree, self._shares.cap)
        top = self._top_above(stored.height)
        if not self._prepare(top, stored.nbytes):
            return False
        store = self._store
        record = self._worker.record
        record.top = top
        record.height = 0
        record.row = 0
        ids = np.empty(len(stored.leaves) + len(stored.nodes) + 4, np.int32)
        work = _ROWS_COPIED_PER_NODE * self._tuning.work_per_slice
        go_on = copy_in.bind(record, store.records, store.keys, stored.leaves, stored.nodes, stored.starts, ids, work)
        while (status := go_on()) != DONE:
            if status == FULL and not self._make_room():
                return False
        self._worker.start(int(ids[0]))
        # The result is the middle half of the root, and the tree lies in the middle of that.
        leaf_side = self._memos.stepper.shape.side
        margin = ((leaf_side << (top - 1)) - (leaf_side << stored.height)) // 2
        self._corner = (stored.x - margin, stored.y - margin)
        return True

    def enter_node(self, root: Root) -> bool:
        """Take a node of the store as the start of the step. Return False if there is no room to give it a root."""
        if not self._prepare(self._top_above(root.height), 0):
            return False
        while self._worker.recentre(root.height, root.node) != DONE:
            if not self._make_room():
                return False
        self._corner = self._worker.corner_of_result(root.x, root.y)
        return True

    def result(self, threads: int, budget: Budget, should_stop: Callable[["Descent"], bool]) -> Root | None:
        """Walk to the end, and return the result. Return None if `should_stop`, which is asked between slices."""
        record = self._worker.record
        try:
            if not self._walk(threads, budget, should_stop):
                return None
        finally:
            self._dismiss_team(budget)
            self._statistics.solved += record.solved
            self._statistics.solved_by_shortcut += record.by_shortcut
            budget.spend(costs.SOLVING.of(record.solved))
        node = self._store.tables[record.top][PARTIAL].result_of(self._worker.root)
        return Root(self._memos.transitions, self._store.epoch, record.top - 1, node, *self._corner)

    @property
    def blocks(self) -> int:
        """All threads together have stepped so many blocks so far."""
        return self._blocks_of_past_helpers + sum(worker.record.blocks for worker in self._workers)

    def generations_done(self) -> int:
        """Estimate the generation that the step has reached."""
        return self._worker.generations_done()

    @property
    def wants_shortcut(self) -> bool:
        """This tells whether there is no shortcut yet, and enough work has been done to pay for loading one."""
        return not self._worker.shortcut and self._worker.record.worked >= self._tuning.work_before_shortcut

    def use_shortcut(self, shortcut: Shortcut) -> None:
        """Have every thread offer nodes to a shortcut, in this step and in later ones."""
        for worker in self._workers:
            worker.use_shortcut(shortcut)

    @property
    def _workers(self) -> list[Worker]:
        return self._team.workers if self._team else [self._worker]

    def _top_above(self, height: int) -> int:
        """Return the height of the root for a pattern of that height."""
        return max(height + 2, least_top(self._generations, self._memos.stepper))

    def _prepare(self, top: int, start_bytes: int) -> bool:
        """Get a worker, and set the store's cap. Return False if the store cannot be brought under it."""
        self._worker = self._memos.worker_for(self._generations, top, self._shares)
        record = self._worker.record
        record.max_width = min(self._shares.batch_width, MAX_WIDTH)
        record.solved = 0
        record.blocks = 0
        record.by_shortcut = 0
        self._fixed_bytes = self._worker.stack.nbytes + start_bytes
        self._update_cap()
        if self._store.nbytes > self._store.cap:
            while self._drop_something():
                pass
        return self._store.nbytes <= self._store.cap

    def _update_cap(self) -> None:
        """Give the store its share, after a change in what else takes memory."""
        helper_stacks = (len(self._workers) - 1) * self._worker.stack.nbytes
        self._store.cap = self._shares.for_store(self._fixed_bytes, helper_stacks + self._memos.measure_bytes)

    def _drop_something(self) -> bool:
        """Give the store the memory of another rule's memos, or else of the measures. Return False if there is none."""
        has_dropped = self._shares.drop_idle_memos() or self._memos.drop_measures()
        self._update_cap()
        return has_dropped

    def _walk(self, threads: int, budget: Budget, should_stop: Callable[["Descent"], bool]) -> bool:
        """Walk slice after slice. Return True once the root is solved, and False if the walk was stopped."""
        may_hire = threads > 1
        while (status := self._walk_a_slice()) != DONE:
            if status == FULL and not self._make_room():
                self._collect(budget)
            if budget.is_due:
                budget.report(self.generations_done())
            if should_stop(self):
                return False
            if may_hire and self._worker.record.solved >= self._tuning.work_alone:
                self._hire_team(threads)
                may_hire = False  # A team that is dismissed is not hired again.
        return True

    def _walk_a_slice(self) -> int:
        work = self._tuning.work_per_slice
        if self._team:
            return self._team.walk(_TEAM_SLICES * work)
        return self._worker.walk(self._worker.record.solved + work)

    def _make_room(self) -> bool:
        """Grow the table that was FULL. Return False if that needs a collection."""
        table, rows = self._shortage()
        while not table.has_room_for(rows) and not self._store.make_room(table, rows):
            if not self._drop_something():
                return False
        return True

    def _shortage(self) -> tuple[HashTable, int]:
        """Return the table that was FULL, and how many more rows it needs."""
        if self._team and self._team.shortage:
            return self._team.shortage
        record = self._worker.record
        return self._store.tables[record.full_height][record.full_kind], record.rows_wanted

    def _hire_team(self, threads: int) -> None:
        """Bring in as many of the further threads as have room for their stacks."""
        size = min(threads, self._shares.most_threads(self._worker.stack.nbytes))
        if size > 1 and self._worker.record.top <= TALLEST_SHARED:
            self._team = Team(self._worker, size)
            self._update_cap()

    def _dismiss_team(self, budget: Budget) -> None:
        """End the further threads, if there are any, and count their work."""
        if not self._team:
            return
        self._team.close()
        records = [helper.record for helper in self._team.helpers]
        self._team = None
        solved = sum(record.solved for record in records)
        self._statistics.solved_by_helpers += solved
        self._statistics.solved_by_shortcut += sum(record.by_shortcut for record in records)
        self._blocks_of_past_helpers += sum(record.blocks for record in records)
        budget.spend(costs.SOLVING.of(solved))
        self._update_cap()

    @lazy
    def _detector(self) -> ThrashDetector:
        return ThrashDetector(self._store, self._generations, self._tuning.thrashing_window)

    def _collect(self, budget: Budget) -> None:
        """Collect the store, so that the walk can go on, or raise MemoryCapError.

        Whatever goes badly with a team is tried again alone, so that it is never the threads that fail a step.
        """
        self._statistics.collections += 1
        self._store.drop_indexes()
        if self._detector.is_thrashing(self.generations_done()):
            if not self._team:
                cap = format_size(self._shares.cap)
                raise MemoryCapError(f"under the memory cap of {cap}, the step keeps redoing work instead of advancing")
            self._dismiss_team(budget)
            self._detector.forget()
        self._keep_fraction()
        while self._kept_fraction > _LEAST_KEPT and not self._make_room():
            self._kept_fraction *= 0.75
            self._keep_fraction()
        self._detector.note_survivors()
        self._relieve_crowding(budget)

    def _keep_fraction(self) -> None:
        pins = self._team.pins() if self._team else self._worker.pins()
        collect(self._store, pins, int(self._store.cap * self._kept_fraction))

    def _relieve_crowding(self, budget: Budget) -> None:
        """After each collection, make a crowded walk hold less. Otherwise grow the table that was full, or give up.

        Only one measure is taken at a time. If there is still no room, the walk stops again, and the next is taken.
        """
        store = self._store
        worker = self._worker
        is_crowded = store.bytes_in_use > store.cap * _CROWDED
        if self._team:
            has_room = not is_crowded and self._make_room()
            if not has_room:
                self._dismiss_team(budget)
            return
        if is_crowded and worker.record.max_width > 1:
            # Wide batches hold on to many windows. Start again with narrower ones; the memos lead back here.
            worker.record.max_width = max(worker.record.max_width // _NARROWING, 1)
            worker.start(worker.root)
            return
        # The walk is as narrow as can be, or it is not what fills the store. So nothing is left to try after this.
        has_room = store.bytes_in_use <= store.cap * _HOPELESS and self._make_room()
        if not has_room:
            raise self._shares.does_not_fit()
