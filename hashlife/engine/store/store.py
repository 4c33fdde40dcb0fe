"""The memory behind the hash tables: allocating it, growing it, and keeping it within a cap.

Kernels never allocate. One that needs more rows than a table's `limit` returns to Python, which
makes room and calls it again.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.store.hash_table import index_rows
from hashlife.engine.store.memory_layout import (
    BUCKET_BYTES,
    KEY,
    MOST_KEYS,
    NODE,
    NODE_BYTES,
    PARTIAL,
    TABLE,
    WHOLE,
)
from hashlife.runtime.pages import allocate, release_from, reserving_is_free
from hashlife_rle.limits import MAX_LEVEL

_ROWS_PER_BUCKET = 12
"""Three quarters of its slots. Beyond that, buckets spill often."""
_FIRST_LIMIT = 24
_MAX_ROWS = 1 << 30
_SLICE_ROWS = 1 << 21
_LEAST_UNMOVED_BYTES = 1 << 20
_LEAST_DENSE_USES = 1 << 25
"""Under a smaller cap, a large page for each table would be too much of it."""
_RANGE_FIELDS = ["count", "limit", "next_count", "next_limit"]
_NOTHING = np.zeros(0, np.uint8)

Job = Callable[[NDArray[np.void]], object]
"""It is given the keys of the thread that does it."""


def slices(start: int, stop: int, length: int = _SLICE_ROWS) -> Iterator[tuple[int, int]]:
    """Cut long work into pieces, between which Python can notice Ctrl-C."""
    for first in range(start, stop, length):
        yield first, min(first + length, stop)


class HashTable:
    """Owns the arrays that one `TABLE` record points to."""

    def __init__(self, record: np.void, height: int, kind: int, leaf_bytes: int) -> None:
        self.record, self.height, self.kind = record, height, kind
        self.leaf_bytes = 0 if height else leaf_bytes
        self.row_bytes = record["row_bytes"] = self.leaf_bytes or NODE_BYTES
        self.rows = allocate(_FIRST_LIMIT * self.row_bytes)
        self.index = allocate(_FIRST_LIMIT // _ROWS_PER_BUCKET * BUCKET_BYTES)
        self.uses = _NOTHING
        self.survivors = self.expected = 0
        """How many rows the last collection left, and how many more may come before the next."""
        self._used_before = 0
        """Rows from here on are still zero."""
        record["count"], record["limit"] = 1, _FIRST_LIMIT  # Row 0 is the empty square, and its own result.
        record["rows"], record["uses"] = self.rows.ctypes.data, 0
        self._publish_index()

    @property
    def count(self) -> int:
        return int(self.record["count"])

    @count.setter
    def count(self, count: int) -> None:
        self._used_before = max(self._used_before, self.count)
        self.record["count"] = count

    @property
    def limit(self) -> int:
        """How many rows are charged to the cap. More may be reserved, but are never touched."""
        return int(self.record["limit"])

    @limit.setter
    def limit(self, limit: int) -> None:
        self.record["limit"] = limit

    @property
    def address(self) -> int:
        return int(self.record["rows"])

    @property
    def nbytes(self) -> int:
        return self.limit * (self.row_bytes + 1) + len(self.index)

    @property
    def index_capacity(self) -> int:
        return len(self.index) // BUCKET_BYTES * _ROWS_PER_BUCKET

    def bytes_for(self, rows: int) -> int:
        return rows * (self.row_bytes + 1) + index_bytes(rows)

    def take_zeroed_rows(self, rows: int) -> int:
        """Count that many more rows as used, and return the first."""
        first = self.count
        self.rows[first * self.row_bytes : min(first + rows, self._used_before) * self.row_bytes] = 0
        self.count = first + rows
        return first

    def result_of(self, node_id: int) -> int:
        return int(self.rows.view(NODE)[node_id]["result"])

    def move_rows(self, reserved: int) -> None:
        moved = allocate(reserved * self.row_bytes)
        for start, stop in slices(0, self.count):
            part = slice(start * self.row_bytes, stop * self.row_bytes)
            moved[part] = self.rows[part]
        self.rows, self._used_before = moved, 0
        self.record["rows"] = moved.ctypes.data
        if len(self.uses):
            self.count_uses()

    def count_uses(self) -> None:
        """Begin to, or move the counts to an array that fits the rows."""
        if self.height:
            rows, known = len(self.rows) // self.row_bytes, self.uses[: self.count]
            uses = allocate(rows, is_sparse=rows < _LEAST_DENSE_USES)
            uses[: len(known)] = known
            self.uses, self.record["uses"] = uses, uses.ctypes.data

    def drop_index(self) -> None:
        self.index = _NOTHING

    def renew_index(self, capacity: int) -> None:
        """The new index is empty until `indexing_jobs` are done."""
        self.drop_index()
        self.index = allocate(index_bytes(capacity))
        self._publish_index()

    def indexing_jobs(self, rows_each: int, are_shared: bool) -> list[Job]:
        record = np.array(self.record)
        record["is_shared"] = are_shared and self.count > rows_each
        parts = slices(1, self.count, rows_each)
        return [partial(index_rows, record[()], self.leaf_bytes, start, stop) for start, stop in parts]

    def _publish_index(self) -> None:
        self.record["index"] = self.index.ctypes.data
        self.record["buckets"] = len(self.index) // BUCKET_BYTES
        self.record["id_bits"] = self.index_capacity.bit_length()


def index_bytes(capacity: int) -> int:
    return -(-capacity // _ROWS_PER_BUCKET) * BUCKET_BYTES


class Store:
    """A WHOLE and a PARTIAL table for every height in use."""

    def __init__(self, leaf_bytes: int, least_shared_rows: int = _SLICE_ROWS) -> None:
        self.leaf_bytes, self.least_shared_rows = leaf_bytes, least_shared_rows
        self.records = allocate((MAX_LEVEL + 16) * 2 * TABLE.itemsize).view(TABLE).reshape(-1, 2)
        self.views = np.zeros((0, 0, 2), TABLE)
        """The records of each thread of a pool. Their ranges of rows last until the table is emptied or collected."""
        self.keys = np.zeros(MOST_KEYS, KEY)
        self.tables: list[list[HashTable]] = []
        self.share: Callable[[list[Job]], None] | None = None
        """Does jobs on several threads, last first."""
        self.threads = 1
        self.cap = 0
        self.nbytes = 0
        self.epoch = object()
        """It is replaced whenever the ids of WHOLE rows change."""

    def extend_to(self, top: int) -> None:
        for height in range(len(self.tables), top + 1):
            self.tables.append(
                [HashTable(self.records[height, kind], height, kind, self.leaf_bytes) for kind in (WHOLE, PARTIAL)]
            )
            self.nbytes += sum(table.nbytes for table in self.tables[height])

    def clear(self) -> None:
        """Forget everything."""
        self.tables, self.nbytes, self.epoch = [], 0, object()
        self.views[...] = 0

    def all_tables(self) -> Iterator[HashTable]:
        return (table for pair in self.tables for table in pair)

    @property
    def bytes_in_use(self) -> int:
        return sum(table.bytes_for(table.count) for table in self.all_tables())

    def drop_indexes(self) -> None:
        """Make room for a collection's own arrays, which are smaller. Only `shrink` may follow."""
        for table in self.all_tables():
            self.nbytes -= len(table.index)
            table.drop_index()

    def make_room(self, table: HashTable, rows: int, in_place: bool = False) -> bool:
        """Let `table` take that many more rows, and some to spare. False if the cap does not allow it."""
        needed = table.count + rows
        limit = needed * 2 if needed * table.row_bytes < self.cap >> 10 else needed + needed // 8
        if in_place:  # Other threads are using the rows and the index.
            limit = min(limit, table.index_capacity, len(table.rows) // table.row_bytes)
            return limit >= needed and self._resize(table, limit, table.index_capacity)
        if limit <= table.index_capacity:
            return self._resize(table, limit, table.index_capacity)
        # Indexing afresh is slow, so aim for the size that the table may have when the cap is used up.
        capacity = min(max(limit * self.cap // self.nbytes, limit), 4 * needed)
        return self._resize(table, limit, capacity) or self._resize(table, limit, limit)

    def _resize(self, table: HashTable, limit: int, capacity: int) -> bool:
        must_move = limit * table.row_bytes > len(table.rows)
        growth = limit * (table.row_bytes + 1) + index_bytes(capacity) - table.nbytes
        while_moving = table.count * table.row_bytes if must_move else 0
        if self.nbytes + max(growth, while_moving) > self.cap or capacity >= _MAX_ROWS:
            return False
        if must_move:
            table.move_rows(self._reservation(table, limit))
        if capacity != table.index_capacity:
            table.renew_index(capacity)
            self._fill_indexes([table], self.least_shared_rows)
        table.limit = limit
        self.nbytes += growth
        return True

    def _reservation(self, table: HashTable, limit: int) -> int:
        """Rows to reserve. A large table gets the whole cap if that costs nothing, and then never moves."""
        rows = self.cap // table.row_bytes
        if limit * table.row_bytes >= _LEAST_UNMOVED_BYTES:
            is_free = reserving_is_free(((self.cap >> 26) + 1) << 26)
            return max(rows if is_free else min(rows, limit + limit // 2), limit)
        while rows >= 4 * limit:
            rows //= 4
        return max(rows, limit)

    def empty(self, table: HashTable) -> None:
        """Forget every row of a table that nothing refers to."""
        table.uses[: table.count] = 0
        table.count = table.survivors = 1
        self._withdraw_ranges(table)
        if len(table.index) < 1 << 16:
            table.index.fill(0)
        else:
            self.shrink({table: 0})

    def shrink(self, expected: dict[HashTable, int]) -> None:
        """Give back the memory of these tables' unused rows, and index each with room for that many more."""
        # Small tables first: what they give back makes room for moving the large ones.
        tables = sorted(expected, key=lambda table: table.count * table.row_bytes)
        for table in tables:
            self.nbytes -= table.nbytes
            table.drop_index()
            spare = self.cap - self.nbytes - table.limit * table.row_bytes
            # Rows that are sure to be filled again keep their pages.
            limit = max(min(table.count + expected[table] * 2 // 3, table.limit), table.count + _FIRST_LIMIT)
            kept = limit * table.row_bytes
            if _LEAST_UNMOVED_BYTES <= kept <= len(table.rows) and release_from(table.rows, kept):
                table.limit = limit
            elif spare >= (table.count + _FIRST_LIMIT) * table.row_bytes or spare < 0:  # A cap may be lowered.
                table.limit = table.count + _FIRST_LIMIT
                table.move_rows(self._reservation(table, table.limit))
            self.nbytes += table.nbytes
        for table in tables:
            table.survivors, table.expected = table.count, expected[table]
            self._withdraw_ranges(table)
            table.renew_index(max(table.limit, min(table.count + table.expected, _MAX_ROWS - 1)))
            self.nbytes += len(table.index)
        self._fill_indexes(tables, _SLICE_ROWS)  # Threads do better with a table each.

    def _withdraw_ranges(self, table: HashTable) -> None:
        if table.height < self.views.shape[1]:
            self.views[_RANGE_FIELDS][:, table.height, table.kind] = 0

    def _fill_indexes(self, tables: list[HashTable], rows_each: int) -> None:
        self.do([job for table in tables for job in table.indexing_jobs(rows_each, self.share is not None)])

    def do(self, jobs: list[Job]) -> None:
        """In any order. The longest should come last."""
        if self.share and len(jobs) > 1:
            self.share(jobs)
        else:
            for job in jobs:
                job(self.keys)
