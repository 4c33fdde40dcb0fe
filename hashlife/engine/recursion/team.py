"""A team is several threads on one step and one store. The calling thread is its leader, and the others are helpers.

There is no queue of tasks and no waiting. Every thread walks the whole step from the root, with frames of
its own, and the first to finish has the answer. They drift apart by claiming batches: see `claims`. A node
has one id and one result whoever makes it, so the answer does not depend on who does what.

Where a step has too little to share, threads only redo each other's work and get in each other's way. Then
half of them rest for a while, which gets longer each time.

Each thread sees the tables through records of its own, in which `count` and `limit` mark a range of rows
that only it may fill. Rows not yet filled are zero, and are passed over as empty squares. To move a table,
index it afresh or collect, all threads end their slice and the leader does it alone.
"""

import threading

import numpy as np

from hashlife.engine.helper_threads import HelperThreads
from hashlife.engine.recursion.claims import STOP, signal_count
from hashlife.engine.recursion.worker import Worker
from hashlife.engine.store.collector import Pin
from hashlife.engine.store.memory_layout import DONE, FULL, PAUSED, HashTableRecord
from hashlife.engine.store.store import HashTable, Job

TALLEST_SHARED = 200
"""A taller step has no team, since its claims and records would take much memory. It is regular, and so quick."""

_SHARED_FIELDS = ["rows", "row_bytes", "index", "buckets", "id_bits", "uses"]
"""These fields of a table's record are the same for every thread."""
_ENDLESS = 1 << 60
_MOST_RANGE_ROWS = 1 << 16
"""A range of so many rows lasts for most of a slice, so a longer one would save nothing."""
_MOST_REDONE = 0.25
"""If more than this share of the nodes is solved twice, the threads are mostly in each other's way."""
_WORK_TO_JUDGE = 1 << 16
"""That share is judged over at least so many nodes, since threads always begin side by side."""
_WORK_TO_REST = 1 << 18
"""The first rest lasts for so many nodes. That is several times the work to judge, so a vain trial costs little."""


class Team:
    """A team lasts for one step at most. It must be closed before anything else uses the store."""

    def __init__(self, leader: Worker, size: int) -> None:
        store = leader.store
        heights = leader.record.top + 1
        self._store = store
        self._leader = leader
        self.helpers = [leader.new_helper() for _ in range(size - 1)]
        self.workers = [leader, *self.helpers]
        self.shortage: tuple[HashTable, int] | None = None
        """After a slice that ended FULL, this is the table and how many more rows it must have room for."""
        self._signals = np.zeros(signal_count(leader.record.top), np.int32)
        if len(store.views) < size:
            store.views = np.zeros((size, TALLEST_SHARED + 1, 2), HashTableRecord.dtype)
        for number, worker in enumerate(self.workers):
            worker.work_on(store.views[number, :heights], self._signals)
            worker.record.number = number
        self._put_to_work(size)
        self._work_to_rest = _WORK_TO_REST
        self._granting = threading.Lock()
        self._threads = HelperThreads(size - 1)
        store.share = self._share
        store.threads = size

    def walk(self, work: int) -> int:
        """Let all walk until one is done or needs the leader, or the leader has done that much work.

        Return DONE, PAUSED or FULL. No helper is running by then, unless this raises.
        """
        for worker in self.workers:
            worker.tables[_SHARED_FIELDS] = self._store.records[: len(worker.tables)][_SHARED_FIELDS]
        self._signals[STOP] = 0
        self.shortage = None
        try:
            working_helpers = self.workers[1 : self._working]
            futures = [self._threads.start(self._work, helper, _ENDLESS) for helper in working_helpers]
            statuses = [self._work(self._leader, work)]
        finally:
            self._signals[STOP] = 1
        statuses += [future.result() for future in futures]
        self._review()
        if DONE in statuses:
            return DONE
        return FULL if self.shortage else PAUSED

    def pins(self) -> list[Pin]:
        """Return every id that the threads hold. Resting threads give up their frames; the memos lead them back."""
        for resting in self.workers[self._working :]:
            resting.start(self._leader.root)
        return [pin for worker in self.workers for pin in worker.pins()]

    def close(self) -> None:
        """End the helpers. This returns only once no helper can touch the store any more."""
        self._signals[STOP] = 1
        self._threads.close()
        self._store.share = None
        self._store.threads = 1
        self._leader.work_alone()

    def _work(self, worker: Worker, work: int) -> int:
        """Walk on this thread, with further rows as they are needed. Whoever stops first stops all."""
        try:
            pause_at = worker.record.solved + work
            status = worker.walk(pause_at)
            while status == FULL and self._grant_rows(worker):
                status = worker.walk(pause_at)
            return status
        finally:
            self._signals[STOP] = 1

    def _grant_rows(self, worker: Worker) -> bool:
        """Give a worker that was FULL a further range of rows. Return False if that needs something to be moved."""
        height = worker.record.full_height
        kind = worker.record.full_kind
        table = self._store.tables[height][kind]
        with self._granting:
            rows = worker.record.rows_wanted + min(self._rows_ahead(table) // self._working, _MOST_RANGE_ROWS)
            if not table.has_room_for(rows) and not self._store.make_room(table, rows, in_place=True):
                self.shortage = (table, rows)
                return False
            first = table.take_zeroed_rows(rows)
        own = HashTableRecord.within(worker.tables, 2 * height + kind)
        if own.next_limit:  # There is room for only two ranges, so what is left of the present one is given up.
            own.count = own.next_count
            own.limit = own.next_limit
        own.next_count = first
        own.next_limit = first + rows
        return True

    def _rows_ahead(self, table: HashTable) -> int:
        """Return how many rows the team may hold unfilled. More need fewer grants, but earlier collections."""
        if table.expected:  # The store has been collected, so memory is short: take 3% of the rows until the next time.
            return max(table.expected, table.count - table.survivors) // 32
        # A large table can spare a sixteenth. A small one can spare a half, while that is a tiny part of the cap.
        return max(table.count // 16, min(table.count // 2, self._store.cap >> 18))

    def _put_to_work(self, count: int) -> None:
        """Let the first `count` threads work and the others rest, and begin to judge that afresh."""
        self._working = count
        self._solved_before, self._redone_before = self._totals()
        for worker in self.workers:
            worker.tables["is_shared"] = count > 1
            worker.record.threads = count

    def _totals(self) -> tuple[int, int]:
        """Return how many nodes all threads have solved, and how many of those they solved in vain."""
        solved = sum(worker.record.solved for worker in self.workers)
        redone = sum(worker.record.redone for worker in self.workers)
        return solved, redone

    def _review(self) -> None:
        """Send half of the threads to rest if they redo too much. After a long enough time, wake as many again."""
        all_solved, all_redone = self._totals()
        solved = all_solved - self._solved_before
        redone = all_redone - self._redone_before
        if self._working > 1 and solved > _WORK_TO_JUDGE and redone > _MOST_REDONE * solved:
            self._put_to_work(self._working // 2)
            self._work_to_rest += self._work_to_rest // 2
        elif solved > self._work_to_rest:
            if self._working == len(self.workers):
                self._work_to_rest = _WORK_TO_REST
            self._put_to_work(min(2 * self._working, len(self.workers)))

    def _share(self, jobs: list[Job]) -> None:
        """Do the store's jobs on all threads, between two slices. Each takes one job after another from the end."""

        def do_jobs(worker: Worker) -> None:
            while True:
                try:
                    job = jobs.pop()
                except IndexError:  # Asking first would not do, since another thread might take the last one between.
                    return
                job(worker.keys)

        futures = [self._threads.start(do_jobs, helper) for helper in self.helpers]
        try:
            do_jobs(self._leader)
        finally:
            jobs.clear()
        for future in futures:
            future.result()
