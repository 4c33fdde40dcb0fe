"""Several threads on one step and one store.

There is no queue of tasks and no waiting. Every thread walks the whole step from the root, with frames of
its own, and the first to finish has the answer. They drift apart by claiming batches: see `claims`. A node
has one id and one result whoever makes it, so the answer does not depend on who does what.

Where a step has too little to share, threads only redo each other's work and get in each other's way. Then
half of them rest for a while, which gets longer each time.

Each thread sees the tables through records of its own, in which `count` and `limit` mark a range of rows
that only it may fill. Rows not yet filled are zero, and are passed over as empty squares. To move a table,
index it afresh or collect, all threads end their round and the leader does it alone.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.recursion.claims import STOP, signal_count
from hashlife.engine.recursion.worker import Worker
from hashlife.engine.store.collector import Pin
from hashlife.engine.store.memory_layout import DONE, FULL, PAUSED
from hashlife.engine.store.store import HashTable, Job

_SHARED_FIELDS = ["rows", "row_bytes", "index", "buckets", "id_bits", "uses"]
TALLEST_SHARED = 200
_MOST_RANGE_ROWS = 1 << 16
_MOST_REDONE = 0.25
_WORK_TO_JUDGE, _WORK_TO_REST = 1 << 16, 1 << 18


class Team:
    def __init__(self, leader: Worker, size: int) -> None:
        store = leader.store
        self._store, self._leader = store, leader
        self._signals = np.zeros(signal_count(leader.top), np.int32)
        self.workers = [leader, *(leader.new_helper() for _ in range(size - 1))]
        if len(store.views) < size:
            store.views = np.zeros((size, TALLEST_SHARED + 1, 2), store.records.dtype)
        for number, worker in enumerate(self.workers):
            worker.work_on(store.views[number, : leader.top + 1], self._signals)
            worker.state["number"] = number
        self._put_to_work(size)
        self._rest = _WORK_TO_REST
        self._granting = threading.Lock()
        self._executor = ThreadPoolExecutor(size - 1, "hashlife")
        store.share, store.threads = self._share, size
        self.wanted: tuple[HashTable, int] | None = None
        """After a FULL round: the table, and how many more rows it must have room for."""

    def round(self, work: int) -> int:
        """All walk until one is done or needs the leader, or the leader has done that much work."""
        for worker in self.workers:
            worker.tables[_SHARED_FIELDS] = self._store.records[: len(worker.tables)][_SHARED_FIELDS]
        self._signals[STOP], self.wanted = 0, None
        try:
            helpers = [self._executor.submit(self._work, worker, 1 << 60) for worker in self.workers[1 : self._working]]
            statuses = [self._work(self._leader, work)]
        finally:
            self._signals[STOP] = 1
        statuses += [other.result() for other in helpers]
        self._review()
        return DONE if DONE in statuses else FULL if self.wanted else PAUSED

    def _totals(self) -> NDArray[np.int64]:
        return sum(
            (np.array([worker.solved, worker.state["redone"]]) for worker in self.workers), np.zeros(2, np.int64)
        )

    def _put_to_work(self, count: int) -> None:
        self._working, self._totals_then = count, self._totals()
        for worker in self.workers:
            worker.tables["is_shared"], worker.state["threads"] = count > 1, count

    def _review(self) -> None:
        solved, redone = self._totals() - self._totals_then
        if self._working > 1 and solved > _WORK_TO_JUDGE and redone > _MOST_REDONE * solved:
            self._put_to_work(self._working // 2)
            self._rest += self._rest // 2
        elif solved > self._rest:
            if self._working == len(self.workers):
                self._rest = _WORK_TO_REST
            self._put_to_work(min(self._working * 2, len(self.workers)))

    def _work(self, worker: Worker, work: int) -> int:
        try:
            pause_at = worker.solved + work
            while (status := worker.walk(pause_at)) == FULL and self._grant(worker):
                pass
            return status
        finally:
            self._signals[STOP] = 1

    def _grant(self, worker: Worker) -> bool:
        """Give the worker a further range of rows, if that needs nothing to be moved."""
        height, kind, wanted = worker.shortage
        table, own = self._store.tables[height][kind], worker.tables[height, kind]
        with self._granting:
            rows = wanted + min(self._rows_ahead(table) // self._working, _MOST_RANGE_ROWS)
            if table.count + rows > table.limit and not self._store.make_room(table, rows, in_place=True):
                self.wanted = table, rows
                return False
            first = table.take_zeroed_rows(rows)
        if own["next_limit"]:  # What is left of the present range is given up.
            own["count"], own["limit"] = own["next_count"], own["next_limit"]
        own["next_count"], own["next_limit"] = first, first + rows
        return True

    def _rows_ahead(self, table: HashTable) -> int:
        """How many rows the pool may hold unfilled. More means fewer returns to Python, but earlier collections."""
        if table.expected:
            return max(table.expected, table.count - table.survivors) // 32
        return max(table.count // 16, min(table.count // 2, self._store.cap >> 18))

    def _share(self, jobs: list[Job]) -> None:
        def help_with(worker: Worker) -> None:
            with suppress(IndexError):
                while True:
                    jobs.pop()(worker.keys)

        helpers = [self._executor.submit(help_with, worker) for worker in self.workers[1:]]
        try:
            help_with(self._leader)
        finally:
            jobs.clear()
        for other in helpers:
            other.result()

    def pins(self) -> list[Pin]:
        """Resting threads give up their frames. The memos will lead them back."""
        for worker in self.workers[self._working :]:
            worker.start(self._leader.root)
        return [pin for worker in self.workers for pin in worker.pins()]

    def close(self) -> None:
        """Returns once no thread can touch the store any more."""
        self._signals[STOP] = 1
        while True:
            try:
                self._executor.shutdown()
                break
            except KeyboardInterrupt:  # A second Ctrl-C must not free the tables under them.
                continue
        self._store.share, self._store.threads = None, 1
        self._leader.work_alone()
