"""A collection keeps what a step still needs and some of what it may need again, and drops the rest.

Each row gets a priority from 0 to 255. It is the higher, the more often the row was looked up, and the taller and newer
the row is. Rows refer only to the height below, so one sweep down raises each to the priority of whatever refers to it.
The rows from any priority up then make a whole store, and the most that fit are kept.

The kept rows slide to the front of their tables, so their ids change. The arrays that are given as pins are rewritten.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.store.hash_table import copy_leaf
from hashlife.engine.store.memory_layout import MOST_USES, ONE_USE, UNSOLVED, WHOLE, HashTableRecord, NodeKey, node
from hashlife.engine.store.store import HashTable, Job, Store, slices
from hashlife.jit import kernel
from hashlife.jit.arrays import IntArray, IntMatrix, StructArray
from hashlife.jit.branchless import one_if, select, unsigned_index

# These are the three highest priorities. The first two are always kept.
_PINNED = 255
_PART = 254
"""A part is the result of a pin, or a quarter of a pin or of a part."""
_RESULT_OF_PART = 253
"""The step can do without these, but would have to solve them again at once."""

_AGES = 8
"""A table is cut into so many parts by age, and each is worth one step of priority more than the one before."""
_PER_DOUBLED_REUSE = 10
"""A row gains this much whenever its lookups have doubled. That outweighs any age, since reuse foretells reuse."""
_TALLEST_RANKED = 30
"""A row that was looked up again gains a step for each height up to this, as taller nodes are dearer to redo."""

_LENIENCE = 1.1
"""The target may be missed by this factor, where that saves the results of the parts."""
_INDEX_SLACK = 1.2
"""New indexes get room for so many times the rows foreseen, since outgrowing one costs a whole new index."""
_MOST_SWEEPERS = 4
"""No more threads share a sweep, since each needs a byte for every row below."""
_SAMPLE_ROWS = 1024
"""A row's share of its index is no whole number of bytes, so sizes are worked out for so many rows at a time."""
_TALLIES = 4
"""Priorities are counted in so many tallies by turns, so that equal values do not wait for each other."""

_DROPPED = UNSOLVED
"""This is the new id of a row that is dropped. So a node whose result is dropped becomes unsolved again."""
_NO_IDS = np.zeros(0, np.int32)

Priorities = dict[HashTable, NDArray[np.uint8]]


class Pin(NamedTuple):
    """A pin holds ids in one table that must survive, with their results."""

    height: int
    kind: int
    ids: NDArray[np.int32]


def collect(store: Store, pins: Sequence[Pin], target: int) -> None:
    """Shrink the store to about `target` bytes or, failing that, to the pins and their parts alone."""
    store.drop_indexes()
    store.epoch = object()
    priorities = _priorities(store, pins)
    bytes_from = _bytes_from_each_priority(priorities)
    least = _least_kept_priority(bytes_from, target)
    meets_target = bytes_from[least] <= target * _LENIENCE
    expected = _expected_rows(store, store.cap - int(bytes_from[least]) if meets_target else 0)
    _compact(store, pins, priorities, least)
    store.shrink(expected)
    if target:  # Memory is short, so from now on it pays to know which rows are used.
        for table in store.all_tables():
            if not len(table.uses):
                table.count_uses()
                table.uses[: table.count] = ONE_USE


def _priorities(store: Store, pins: Sequence[Pin]) -> Priorities:
    """Return the priority of every row, raised to that of whatever refers to it."""
    priorities = {table: _own_priorities(table) for table in store.all_tables()}
    for pin in pins:
        table = store.tables[pin.height][pin.kind]
        priorities[table][pin.ids] = _PINNED
    for height in range(len(store.tables) - 1, 0, -1):
        below = priorities[store.tables[height - 1][WHOLE]]
        for table in store.tables[height]:
            _sweep(store, table, priorities[table], below)
    return priorities


def _own_priorities(table: HashTable) -> NDArray[np.uint8]:
    """Return the priorities that a table's rows have earned themselves. A leaf earns none."""
    priorities = np.zeros(table.count, np.uint8)
    if table.height:
        uses = np.arange(MOST_USES + ONE_USE) / ONE_USE
        reuses = np.maximum(uses - 1, 0)  # The first lookup made the row.
        for_reuse = _PER_DOUBLED_REUSE * np.log2(ONE_USE * reuses + 1)
        for_height = min(table.height, _TALLEST_RANKED) * np.minimum(reuses, 1)
        by_uses = for_reuse + for_height
        for age, (start, stop) in enumerate(slices(0, table.count, table.count // _AGES + 1)):
            _look_up(table.uses[start:stop], (by_uses + age).astype(np.uint8), priorities[start:stop])
    priorities[0] = _PINNED
    return priorities


def _sweep(store: Store, table: HashTable, priorities: NDArray[np.uint8], below: NDArray[np.uint8]) -> None:
    """Raise the priorities `below` to those of the table's rows that refer to them.

    Each thread raises a copy of its own, and the copies are merged at the end.
    """
    sweepers = min(store.threads, _MOST_SWEEPERS, 1 + table.count // store.least_shared_rows)
    further_copies = [np.zeros_like(below) for _ in range(sweepers - 1)]
    for start, stop in slices(1, table.count):
        rows_each = (stop - start + sweepers - 1) // sweepers
        jobs: list[Job] = []
        for (first, end), copy in zip(slices(start, stop, rows_each), [below, *further_copies], strict=False):
            jobs.append(partial(_raise_below, table.record.rows, first, end, priorities, copy))
        store.do(jobs)
    for copy in further_copies:
        np.maximum(below, copy, out=below)


def _bytes_from_each_priority(priorities: Priorities) -> NDArray[np.int64]:
    """Return, for each priority, the size of the store if the rows from that priority up are kept."""
    at_each = np.zeros(_PINNED + 1, np.int64)
    for table, of_rows in priorities.items():
        tallies = np.zeros((_TALLIES, _PINNED + 1), np.int64)
        _tally(of_rows, tallies)
        at_each += tallies.sum(axis=0) * table.bytes_for(_SAMPLE_ROWS)
    from_the_top: NDArray[np.int64] = at_each[::-1].cumsum()
    return from_the_top[::-1] // _SAMPLE_ROWS


def _least_kept_priority(bytes_from: NDArray[np.int64], target: int) -> int:
    """Return the lowest priority whose rows fit the target, with all above it. Priority 0 is never kept."""
    for priority in range(1, _RESULT_OF_PART):
        if bytes_from[priority] <= target:
            return priority
    return _RESULT_OF_PART if bytes_from[_RESULT_OF_PART] <= target * _LENIENCE else _PART


def _expected_rows(store: Store, free_bytes: int) -> dict[HashTable, int]:
    """Return how many rows each table will get before the next collection, if they share what is free as last time."""
    added = {table: table.count - table.survivors for table in store.all_tables()}
    added_bytes = sum(table.bytes_for(rows) for table, rows in added.items())
    scale = _INDEX_SLACK * free_bytes / max(added_bytes, 1)
    return {table: int(rows * scale) for table, rows in added.items()}


def _compact(store: Store, pins: Sequence[Pin], priorities: Priorities, least: int) -> None:
    """Drop the rows below the least priority, and renumber the rest. The priorities are used up, to save memory."""
    new_ids = {}
    for table in store.all_tables():
        new_ids[table] = np.empty(table.count, np.int32)
        _number(priorities.pop(table), least, new_ids[table], table.uses)
    for pin in pins:
        table = store.tables[pin.height][pin.kind]
        pin.ids[:] = new_ids[table][pin.ids]

    def slide(table: HashTable, _keys: object) -> None:
        below = new_ids[store.tables[table.height - 1][WHOLE]] if table.height else _NO_IDS
        count = 0
        for start, stop in slices(0, table.count):
            count = _slide(table.record, start, stop, count, new_ids[table], below)
        table.uses[count : table.count] = 0
        table.count = count

    store.do([partial(slide, table) for table in sorted(new_ids, key=lambda table: table.count)])


@kernel
def _look_up(uses: IntArray[np.uint8], by_uses: IntArray[np.uint8], priorities: IntArray[np.uint8]) -> None:
    """Give each row the priority for its count of uses. Before the first collection there are no counts."""
    priorities[:] = by_uses[0]
    for row in range(len(uses)):
        priorities[row] = by_uses[uses[row]]


@kernel
def _tally(priorities: IntArray[np.uint8], tallies: IntMatrix[np.int64]) -> None:
    """Count the rows of each priority."""
    for row in range(len(priorities)):
        tallies[row % _TALLIES, priorities[row]] += 1


@kernel
def _raise_below(
    rows: int,
    start: int,
    stop: int,
    priorities: IntArray[np.uint8],
    below: IntArray[np.uint8],
    _keys: StructArray[NodeKey],
) -> None:
    """Pass the priorities of some nodes on to their quarters and their results."""
    for node_id in range(start, stop):
        priority = priorities[node_id]
        if not priority:
            continue
        parent = node(rows, node_id)
        for quarter in (parent.nw, parent.ne, parent.sw, parent.se):
            child = unsigned_index(quarter)
            below[child] = max(below[child], min(priority, _PART))
        # The result of a pin is a part, and that of a part comes next. An unsolved node passes its priority to row 0.
        of_result = select(priority >= _PART, priority - 1, priority)
        result = unsigned_index(max(parent.result, 0))
        below[result] = max(below[result], of_result)


@kernel
def _number(priorities: IntArray[np.uint8], least: int, new_ids: IntArray[np.int32], uses: IntArray[np.uint8]) -> None:
    """Give each row its new id, and slide the counts of uses. Each loses a quarter of its reuses, so old ones fade."""
    count = 0
    for old_id in range(len(priorities)):
        is_kept = priorities[old_id] >= least
        new_ids[old_id] = select(is_kept, count, _DROPPED)
        if len(uses):
            uses[count] = ONE_USE + ((3 * (uses[old_id] - ONE_USE)) >> 2)
        count += one_if(is_kept)


@kernel
def _slide(
    table: HashTableRecord, start: int, stop: int, count: int, new_ids: IntArray[np.int32], below: IntArray[np.int32]
) -> int:
    """Move the kept rows of a range up behind the `count` that are there already, and return the new count.

    `below` has the new ids of the height below. For leaves it is empty.
    """
    rows = table.rows
    size = table.row_bytes
    for old_id in range(start, stop):
        if new_ids[old_id] == _DROPPED:
            continue
        if len(below):
            old = node(rows, old_id)
            new = node(rows, count)
            new.nw, new.ne, new.sw, new.se = below[old.nw], below[old.ne], below[old.sw], below[old.se]
            new.result = UNSOLVED if old.result == UNSOLVED else below[old.result]
        else:
            copy_leaf(rows + old_id * size, rows + count * size, size)
        count += 1
    return count
