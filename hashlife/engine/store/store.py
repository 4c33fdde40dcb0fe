"""A store is the memory behind the hash tables. This module allocates it, grows it, and keeps it within a cap.

Kernels never allocate. One that needs more rows than a table's `limit` returns to Python, which
makes room and calls it again.

A table has four sizes. Its `count` of rows are in use. Its `limit` of rows are charged to the cap. Its index has a
`capacity` of at least as many. And it may have reserved still more rows, which cost nothing until they are touched.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.store.hash_table import index_rows
from hashlife.engine.store.memory_layout import (
    BUCKET_BYTES,
    MOST_KEYS,
    NODE_BYTES,
    PARTIAL,
    WHOLE,
    HashTableRecord,
    NodeKey,
    NodeRow,
)
from hashlife.runtime.pages import allocate, release_from, reserving_is_free
from hashlife_rle.limits import MAX_LEVEL

_ROWS_PER_BUCKET = 12
"""This is three quarters of a bucket's slots. Beyond that, buckets spill often."""
_FIRST_LIMIT = 2 * _ROWS_PER_BUCKET
"""A new table is tiny, since a long count needs thousands of heights, most of which stay nearly empty."""
_MAX_ROWS = 1 << 30
"""A slot has 32 bits, of which the tag needs some."""
_MOST_HEIGHTS = MAX_LEVEL + 16
"""A root is a few heights taller than the pattern's tree, and small leaves add a few more."""
_SLICE_ROWS = 1 << 21
"""Work on so many rows takes a fraction of a second, after which Python can notice Ctrl-C."""
_LEAST_UNMOVED_BYTES = 1 << 20
"""A table of this size is slow enough to move that it reserves its room in advance, and shrinks where it lies."""
_LEAST_DENSE_USES = 1 << 25
"""Counts of uses for fewer rows get small pages. Under a small cap, a large page for each table would be too much."""
_LARGEST_WIPED_INDEX = 1 << 16
"""A smaller index is wiped when its table is emptied. A larger one is given back, or each small step would wipe it."""
_SMALL_TABLE_SHARE = 1024
"""A table that takes less than one part in so many of the cap doubles when it grows, since the waste is nothing."""
_LARGE_TABLE_GROWTH = 8
"""A larger table grows by one part in so many, so that the cap is not spent on rows that stay empty."""
_MOST_INDEX_GROWTH = 4
"""An index is made for at most so many times the rows needed, since a sparse one wastes the processor's caches."""
_RESERVATION_STEP = 4
"""A small table's reservation grows so many times at once, so that it is seldom moved."""
_TRIAL_BYTES = 1 << 26
"""The size of a trial reservation is rounded to this, so that the answer for one cap serves for all that are near."""
_RANGE_FIELDS = ["count", "limit", "next_count", "next_limit"]
_NOTHING = np.zeros(0, np.uint8)

Job = Callable[[NDArray[np.void]], object]
"""A job is work that any thread may do. It is given that thread's keys, as scratch space."""


def slices(start: int, stop: int, length: int = _SLICE_ROWS) -> Iterator[tuple[int, int]]:
    """Cut a range into pieces of that length, between which Python can notice Ctrl-C."""
    for first in range(start, stop, length):
        yield first, min(first + length, stop)


def index_bytes(capacity: int) -> int:
    """Return the size of an index for that many rows."""
    buckets = (capacity + _ROWS_PER_BUCKET - 1) // _ROWS_PER_BUCKET
    return buckets * BUCKET_BYTES


class HashTable:
    """A hash table owns the arrays that its record points to. Its `Store` decides their sizes."""

    def __init__(self, record: HashTableRecord, height: int, kind: int, leaf_bytes: int) -> None:
        self.record = record
        self.height = height
        self.kind = kind
        self.leaf_bytes = 0 if height else leaf_bytes
        """This is 0 for a table of nodes."""
        self.row_bytes = self.leaf_bytes or NODE_BYTES
        self.rows = allocate(_FIRST_LIMIT * self.row_bytes)
        self.index = allocate(index_bytes(_FIRST_LIMIT))
        self.uses = _NOTHING
        self.survivors = 0
        """The last collection left so many rows."""
        self.expected = 0
        """So many more rows may come before the next collection."""
        self._most_rows_used = 0
        """The rows from here on have never been written, so they are still zero."""
        record.rows = self.rows.ctypes.data
        record.row_bytes = self.row_bytes
        record.count = 1  # Row 0 is the empty square.
        record.limit = _FIRST_LIMIT
        record.uses = 0
        self._point_at_index()

    @property
    def count(self) -> int:
        """So many rows are in use, or have been granted to threads."""
        return self.record.count

    @count.setter
    def count(self, count: int) -> None:
        self._most_rows_used = max(self._most_rows_used, self.record.count)
        self.record.count = count

    @property
    def limit(self) -> int:
        """So many rows are charged to the cap."""
        return self.record.limit

    @limit.setter
    def limit(self, limit: int) -> None:
        self.record.limit = limit

    @property
    def reserved(self) -> int:
        """There is address space for so many rows."""
        return len(self.rows) // self.row_bytes

    @property
    def index_capacity(self) -> int:
        """The index has room for so many rows."""
        return len(self.index) // BUCKET_BYTES * _ROWS_PER_BUCKET

    @property
    def nbytes(self) -> int:
        """This is what the table is charged: its rows, a byte for the uses of each, and its index."""
        return self.record.limit * (self.row_bytes + 1) + len(self.index)

    def bytes_for(self, rows: int, capacity: int | None = None) -> int:
        """Return what the table would be charged for that many rows, with an index for `capacity` or just for them."""
        return rows * (self.row_bytes + 1) + index_bytes(rows if capacity is None else capacity)

    def has_room_for(self, rows: int) -> bool:
        """Return whether that many more rows are within the limit."""
        return self.count + rows <= self.limit

    def take_zeroed_rows(self, rows: int) -> int:
        """Count that many more rows as used, and return the id of the first. They read as empty squares."""
        first = self.count
        end_of_written = min(first + rows, self._most_rows_used)
        self.rows[first * self.row_bytes : end_of_written * self.row_bytes] = 0
        self.count = first + rows
        return first

    def result_of(self, node_id: int) -> int:
        """Return the id of a node's result, or UNSOLVED."""
        return NodeRow.from_buffer(self.rows, node_id * NODE_BYTES).result

    def move_rows(self, reserved: int) -> None:
        """Move the rows to a new array with address space for that many."""
        moved = allocate(reserved * self.row_bytes)
        for start, stop in slices(0, self.count):
            part = slice(start * self.row_bytes, stop * self.row_bytes)
            moved[part] = self.rows[part]
        self.rows = moved
        self.record.rows = moved.ctypes.data
        self._most_rows_used = 0
        if len(self.uses):
            self.count_uses()

    def count_uses(self) -> None:
        """Begin to count the uses of nodes, or move the counts to an array that fits the rows."""
        if not self.height:
            return
        known = self.uses[: self.count]
        uses = allocate(self.reserved, is_sparse=self.reserved < _LEAST_DENSE_USES)
        uses[: len(known)] = known
        self.uses = uses
        self.record.uses = uses.ctypes.data

    def drop_index(self) -> None:
        """Free the index. Nothing may be looked up until it is renewed."""
        self.index = _NOTHING

    def renew_index(self, capacity: int) -> None:
        """Make a new index for that many rows. It is empty until the `indexing_jobs` are done."""
        self.drop_index()  # The old and the new must not take memory together.
        self.index = allocate(index_bytes(capacity))
        self._point_at_index()

    def indexing_jobs(self, rows_each: int, are_shared: bool) -> list[Job]:
        """Return the jobs that enter every row into an empty index. `are_shared` says that threads may share them."""
        own = self.record
        record = HashTableRecord(rows=own.rows, index=own.index, buckets=own.buckets, id_bits=own.id_bits)
        record.is_shared = are_shared and self.count > rows_each
        parts = slices(1, self.count, rows_each)
        return [partial(index_rows, record, self.leaf_bytes, start, stop) for start, stop in parts]

    def _point_at_index(self) -> None:
        self.record.index = self.index.ctypes.data
        self.record.buckets = len(self.index) // BUCKET_BYTES
        self.record.id_bits = self.index_capacity.bit_length()


class Store:
    """A store has a WHOLE and a PARTIAL hash table for every height in use."""

    def __init__(self, leaf_bytes: int, least_shared_rows: int = _SLICE_ROWS) -> None:
        """Threads share the work on a table only in parts of at least `least_shared_rows`."""
        self.leaf_bytes = leaf_bytes
        self.least_shared_rows = least_shared_rows
        self.tables: list[list[HashTable]] = []
        """These are indexed by height, and then by WHOLE or PARTIAL."""
        self.records = allocate(_MOST_HEIGHTS * 2 * HashTableRecord.nbytes).view(HashTableRecord.dtype).reshape(-1, 2)
        """Kernels see the tables through these, which are indexed in the same way."""
        self.views = np.zeros((0, 0, 2), HashTableRecord.dtype)
        """Each thread of a team has its own records. Their ranges last until the table is emptied or collected."""
        self.keys = np.zeros(MOST_KEYS, NodeKey.dtype)
        self.share: Callable[[list[Job]], None] | None = None
        """While a team is at work, this does jobs on its threads, beginning with the last."""
        self.threads = 1
        self.cap = 0
        """The tables may take so many bytes together. Each step sets it."""
        self.nbytes = 0
        self.epoch = object()
        """This is replaced whenever the ids of WHOLE rows change, which outdates every id that is held outside."""

    def extend_to(self, top: int) -> None:
        """Make sure that there are tables for every height up to this one."""
        for height in range(len(self.tables), top + 1):
            pair = []
            for kind in (WHOLE, PARTIAL):
                record = HashTableRecord.within(self.records, 2 * height + kind)
                pair.append(HashTable(record, height, kind, self.leaf_bytes))
            self.tables.append(pair)
            self.nbytes += pair[WHOLE].nbytes + pair[PARTIAL].nbytes

    def clear(self) -> None:
        """Forget everything."""
        self.tables = []
        self.nbytes = 0
        self.epoch = object()
        self.views[...] = 0

    def all_tables(self) -> Iterator[HashTable]:
        """Yield every table, the lowest first."""
        for pair in self.tables:
            yield from pair

    @property
    def bytes_in_use(self) -> int:
        """This is what the store would be charged if no table had any room to spare."""
        return sum(table.bytes_for(table.count) for table in self.all_tables())

    def drop_indexes(self) -> None:
        """Make room for a collection's own arrays, which are smaller than the indexes. Only `shrink` may follow."""
        for table in self.all_tables():
            self.nbytes -= len(table.index)
            table.drop_index()

    def make_room(self, table: HashTable, rows: int, in_place: bool = False) -> bool:
        """Let a table take that many more rows, and some to spare. Return False if the cap does not allow it.

        With `in_place`, neither the rows nor the index may move, because other threads are using them.
        """
        needed = table.count + rows
        is_small = needed * table.row_bytes < self.cap // _SMALL_TABLE_SHARE
        limit = 2 * needed if is_small else needed + needed // _LARGE_TABLE_GROWTH
        if in_place:
            limit = min(limit, table.index_capacity, table.reserved)
            return limit >= needed and self._resize(table, limit, table.index_capacity)
        if limit <= table.index_capacity:
            return self._resize(table, limit, table.index_capacity)
        # Indexing afresh is slow, so aim for the size that the table may have when the cap is used up.
        rows_at_the_cap = max(limit * self.cap // self.nbytes, limit)
        capacity = min(rows_at_the_cap, _MOST_INDEX_GROWTH * needed)
        return self._resize(table, limit, capacity) or self._resize(table, limit, limit)

    def _resize(self, table: HashTable, limit: int, capacity: int) -> bool:
        """Give a table that limit and an index of that capacity. Return False, and do nothing, if it does not fit."""
        must_move = limit > table.reserved
        growth = table.bytes_for(limit, capacity) - table.nbytes
        second_copy = table.count * table.row_bytes if must_move else 0
        if self.nbytes + max(growth, second_copy) > self.cap or capacity >= _MAX_ROWS:
            return False
        if must_move:
            table.move_rows(self._rows_to_reserve(table, limit))
        if capacity != table.index_capacity:
            table.renew_index(capacity)
            self._fill_indexes([table], self.least_shared_rows)
        table.limit = limit
        self.nbytes += growth
        return True

    def _rows_to_reserve(self, table: HashTable, limit: int) -> int:
        """Return how many rows to reserve for a table that is to have that limit.

        A large table gets the whole cap if that costs nothing, and then never moves again.
        """
        rows = self.cap // table.row_bytes
        if limit * table.row_bytes < _LEAST_UNMOVED_BYTES:
            while rows >= _RESERVATION_STEP * limit:
                rows //= _RESERVATION_STEP
        elif not reserving_is_free((self.cap // _TRIAL_BYTES + 1) * _TRIAL_BYTES):
            rows = min(rows, limit + limit // 2)
        return max(rows, limit)

    def empty(self, table: HashTable) -> None:
        """Forget every row of a table that nothing refers to."""
        table.uses[: table.count] = 0
        table.count = 1
        table.survivors = 1
        self._withdraw_ranges(table)
        if len(table.index) < _LARGEST_WIPED_INDEX:
            table.index.fill(0)
        else:
            self.shrink({table: 0})

    def shrink(self, expected: dict[HashTable, int]) -> None:
        """Give back the memory of these tables' unused rows, and index each afresh with room for that many more."""
        # Small tables go first: what they give back makes room for moving the large ones.
        tables = sorted(expected, key=lambda table: table.count * table.row_bytes)
        for table in tables:
            self.nbytes -= table.nbytes
            table.drop_index()
            self._give_back_rows(table, expected[table])
            self.nbytes += table.nbytes
        for table in tables:
            table.survivors = table.count
            table.expected = expected[table]
            self._withdraw_ranges(table)
            foreseen = min(table.count + table.expected, _MAX_ROWS - 1)
            table.renew_index(max(table.limit, foreseen))
            self.nbytes += len(table.index)
        self._fill_indexes(tables, _SLICE_ROWS)  # Threads do better with a table each.

    def _give_back_rows(self, table: HashTable, expected: int) -> None:
        """Lower the limit of a table that is not charged at present, and free the rows beyond it, if possible."""
        least_limit = table.count + _FIRST_LIMIT
        # Two thirds of the expected rows are all but sure to come. They keep their pages, which are slow to get again.
        limit = max(min(table.count + expected * 2 // 3, table.limit), least_limit)
        kept_bytes = limit * table.row_bytes
        if _LEAST_UNMOVED_BYTES <= kept_bytes <= len(table.rows) and release_from(table.rows, kept_bytes):
            table.limit = limit
            return
        spare = self.cap - self.nbytes - table.limit * table.row_bytes
        has_room_to_move = spare >= least_limit * table.row_bytes
        is_over_the_cap = spare < 0  # The cap has been lowered, and only moving gets under it.
        if has_room_to_move or is_over_the_cap:
            table.limit = least_limit
            table.move_rows(self._rows_to_reserve(table, least_limit))

    def _withdraw_ranges(self, table: HashTable) -> None:
        """Take back the rows of a table that threads have been granted."""
        if table.height < self.views.shape[1]:
            self.views[_RANGE_FIELDS][:, table.height, table.kind] = 0

    def _fill_indexes(self, tables: list[HashTable], rows_each: int) -> None:
        jobs = []
        for table in tables:
            jobs += table.indexing_jobs(rows_each, are_shared=self.share is not None)
        self.do(jobs)

    def do(self, jobs: list[Job]) -> None:
        """Do some jobs in any order, on the team's threads if there is one. The longest should come last."""
        if self.share and len(jobs) > 1:
            self.share(jobs)
        else:
            for job in jobs:
                job(self.keys)
