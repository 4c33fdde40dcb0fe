"""Several threads on one step and one store.

There is no queue of tasks and no waiting. Every thread walks the whole step from the root, with frames of
its own, and the first to finish has the answer. They drift apart by claiming batches: see `walk`. A node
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

from hashlife.engine import walk
from hashlife.engine.collector import Pin
from hashlife.engine.hand import Hand
from hashlife.engine.store import Job, Store, Table
from hashlife.engine.walk import DONE, FULL, PAUSED

_SHARED_FIELDS = ["rows", "index", "buckets", "id_bits"]
TALLEST_SHARED = 200
_MOST_REDONE = 0.25
_WORK_TO_JUDGE, _WORK_TO_REST = 1 << 16, 1 << 18


class Crew:
    def __init__(self, store: Store, leader: Hand, size: int) -> None:
        self._store, self._leader = store, leader
        self._signals = np.zeros(walk.signal_count(leader.top), np.int32)
        self.hands = [leader, *(leader.new_mate() for _ in range(size - 1))]
        if len(store.views) < size:
            store.views = np.zeros((size, TALLEST_SHARED + 1, 2), store.records.dtype)
        for number, hand in enumerate(self.hands):
            hand.tables = store.views[number, : leader.top + 1]
            hand.signals, hand.state["number"] = self._signals, number
        self._put_to_work(size)
        self._rest = _WORK_TO_REST
        self._granting = threading.Lock()
        self._pool = ThreadPoolExecutor(size - 1, "hashlife")
        store.share = self._share
        self.wanted: tuple[Table, int] | None = None
        """After a FULL round: the table, and how many more rows it must have room for."""

    def round(self, work: int) -> int:
        """All walk until one is done or needs the leader, or the leader has done that much work."""
        for hand in self.hands:
            hand.tables[_SHARED_FIELDS] = self._store.records[: len(hand.tables)][_SHARED_FIELDS]
        self._signals[walk.STOP], self.wanted = 0, None
        try:
            mates = [self._pool.submit(self._work, hand, 1 << 60) for hand in self.hands[1 : self._working]]
            statuses = [self._work(self._leader, work)]
        finally:
            self._signals[walk.STOP] = 1
        statuses += [mate.result() for mate in mates]
        self._review()
        return DONE if DONE in statuses else FULL if self.wanted else PAUSED

    def _totals(self) -> NDArray[np.int64]:
        return sum((np.array([hand.solved, hand.state["redone"]]) for hand in self.hands), np.zeros(2, np.int64))

    def _put_to_work(self, count: int) -> None:
        self._working, self._totals_then = count, self._totals()
        for hand in self.hands:
            hand.tables["is_shared"], hand.state["crew"] = count > 1, count

    def _review(self) -> None:
        solved, redone = self._totals() - self._totals_then
        if self._working > 1 and solved > _WORK_TO_JUDGE and redone > _MOST_REDONE * solved:
            self._put_to_work(self._working // 2)
            self._rest += self._rest // 2
        elif solved > self._rest:
            if self._working == len(self.hands):
                self._rest = _WORK_TO_REST
            self._put_to_work(min(self._working * 2, len(self.hands)))

    def _work(self, hand: Hand, work: int) -> int:
        try:
            pause_at = hand.solved + work
            while (status := hand.walk(pause_at - hand.solved)) == FULL and self._grant(hand):
                pass
            return status
        finally:
            self._signals[walk.STOP] = 1

    def _grant(self, hand: Hand) -> bool:
        """Give the hand a further range of rows, if that needs nothing to be moved."""
        height, kind, wanted = hand.shortage
        table, own = self._store.tables[height][kind], hand.tables[height, kind]
        with self._granting:
            rows = wanted + min(self._rows_ahead(table) // self._working, 1 << 16)
            if table.count + rows > table.limit and not self._store.make_room(table, rows, in_place=True):
                self.wanted = table, rows
                return False
            first = table.take_zeroed_rows(rows)
        if own["next_limit"]:  # What is left of the present range is given up.
            own["count"], own["limit"] = own["next_count"], own["next_limit"]
        own["next_count"], own["next_limit"] = first, first + rows
        return True

    def _rows_ahead(self, table: Table) -> int:
        """How many rows the crew may hold unfilled. More means fewer returns to Python, but earlier collections."""
        if table.expected:
            return max(table.expected, table.count - table.survivors) // 32
        return max(table.count // 16, min(table.count // 2, self._store.budget >> 18))

    def _share(self, jobs: list[Job]) -> None:
        def help_with(hand: Hand) -> None:
            with suppress(IndexError):
                while True:
                    jobs.pop()(hand.keys)

        mates = [self._pool.submit(help_with, hand) for hand in self.hands[1:]]
        try:
            help_with(self._leader)
        finally:
            jobs.clear()
        for mate in mates:
            mate.result()

    def pins(self) -> list[Pin]:
        """Resting threads give up their frames. The memos will lead them back."""
        for hand in self.hands[self._working :]:
            hand.start(self._leader.root)
        return [pin for hand in self.hands for pin in hand.pins()]

    def dismiss(self) -> None:
        """Returns once no thread can touch the store any more."""
        self._signals[walk.STOP] = 1
        while True:
            try:
                self._pool.shutdown()
                break
            except KeyboardInterrupt:  # A second Ctrl-C must not free the tables under them.
                continue
        self._store.share = None
        self._leader.work_alone(self._store)
