"""Collection: keep what a step still needs and some of what it may need again, and drop the rest.

A row's priority is the higher, the more often it was looked up, and the taller and newer it is. Rows refer only to
the height below, so one sweep down raises each to the priority of whatever refers to it. The rows from any priority
up then make a whole store, and the most that fit are kept. Ids change; the arrays given as pins are rewritten.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.store.hash_table import copy_leaf
from hashlife.engine.store.memory_layout import MOST_USES, ONE_USE, UNSOLVED, WHOLE, node
from hashlife.engine.store.store import HashTable, Store, slices
from hashlife.jit import kernel
from hashlife.jit.intrinsics import Array, Struct

_PINNED, _PART, _RESULT_OF_PART = 255, 254, 253
"""The highest priorities. A part is a quarter of a pin or of a part, or the result of a pin."""
_PER_DOUBLED_REUSE, _PER_HEIGHT, _TALLEST_RANKED = 10, 1, 30
"""What a row that was looked up again gains."""
_AGES = 8
"""Each is worth one step of priority. Rows of the oldest that were never looked up again have none."""
_SLACK = 1.2
_LENIENCE = 1.1
"""How far the target may be missed, where that saves the last of the memos."""
_MOST_SWEEPERS = 4
"""Each needs a byte for every row below."""
_NO_IDS = np.zeros(0, np.int32)

Priorities = dict[HashTable, NDArray[np.uint8]]


class Pin(NamedTuple):
    """Ids in one table that must survive, with their results."""

    height: int
    kind: int
    ids: NDArray[np.int32]


def collect(store: Store, pins: Sequence[Pin], target: int) -> None:
    """Shrink the store to about `target` bytes or, failing that, to the pins alone."""
    store.drop_indexes()
    store.epoch = object()
    priorities = _priorities(store, pins)
    by_priority = np.sum([_count(found) * table.bytes_for(1 << 10) for table, found in priorities.items()], axis=0)
    sizes = by_priority[::-1].cumsum()[::-1] >> 10
    least = min(1 + int(np.count_nonzero(sizes[1:] > target)), _RESULT_OF_PART)
    least += int(sizes[least] > target * _LENIENCE)
    added = {table: table.count - table.survivors for table in store.all_tables()}
    added_bytes = sum(map(HashTable.bytes_for, added, added.values()))
    # The tables are likely to share what is free as they did the last time.
    scale = _SLACK * (store.cap - sizes[least]) / max(added_bytes, 1) if sizes[least] <= target * _LENIENCE else 0
    _compact(store, pins, priorities, least)
    store.shrink({table: int(rows * scale) for table, rows in added.items()})
    for table in added:
        if target and not len(table.uses):
            table.count_uses()
            table.uses[: table.count] = ONE_USE


def _priorities(store: Store, pins: Sequence[Pin]) -> Priorities:
    priorities = {table: _own_priorities(table) for table in store.all_tables()}
    for pin in pins:
        priorities[store.tables[pin.height][pin.kind]][pin.ids] = _PINNED
    for height in range(len(store.tables) - 1, 0, -1):
        for table in store.tables[height]:
            below = priorities[store.tables[height - 1][WHOLE]]
            sweepers = min(store.threads, _MOST_SWEEPERS, 1 + table.count // store.least_shared_rows)
            copies = [below, *(np.zeros_like(below) for _ in range(sweepers - 1))]
            for start, stop in slices(1, table.count):
                parts = zip(slices(start, stop, -((start - stop) // sweepers)), copies, strict=False)
                store.do([partial(_raise_below, table.address, *part, priorities[table], copy) for part, copy in parts])
            for copy in copies[1:]:
                np.maximum(below, copy, out=below)
    return priorities


def _own_priorities(table: HashTable) -> NDArray[np.uint8]:
    found = np.zeros(table.count, np.uint8)
    if table.height:
        reuses = np.maximum(np.arange(MOST_USES + ONE_USE) / ONE_USE - 1, 0)  # The first lookup made the row.
        for_height = _PER_HEIGHT * min(table.height, _TALLEST_RANKED)
        by_uses = _PER_DOUBLED_REUSE * np.log2(4 * reuses + 1) + for_height * np.minimum(reuses, 1)
        for age, (start, stop) in enumerate(slices(0, table.count, table.count // _AGES + 1)):
            scale = (by_uses + age).astype(np.uint8)
            _look_up(table.uses[start:stop], scale, found[start:stop])
    found[0] = _PINNED
    return found


def _count(priorities: NDArray[np.uint8]) -> NDArray[np.int64]:
    counts = np.zeros((4, _PINNED + 1), np.int64)
    _count_values(priorities, counts)
    return np.asarray(counts.sum(axis=0))


def _compact(store: Store, pins: Sequence[Pin], priorities: Priorities, least: int) -> None:
    new_ids = {}
    for table in store.all_tables():
        new_ids[table] = np.empty(table.count, np.int32)
        _number(priorities.pop(table), least, new_ids[table], table.uses)
    for pin in pins:
        pin.ids[:] = new_ids[store.tables[pin.height][pin.kind]][pin.ids]

    def slide(table: HashTable, _: object) -> None:
        below, count = new_ids[store.tables[table.height - 1][WHOLE]] if table.height else _NO_IDS, 0
        for start, stop in slices(0, table.count):
            count = _slide(table.record, start, stop, count, new_ids[table], below)
        table.uses[count : table.count] = 0
        table.count = count

    store.do([partial(slide, table) for table in sorted(new_ids, key=lambda table: table.count)])


@kernel
def _look_up(uses: Array, scale: Array, priorities: Array) -> None:
    priorities[:] = scale[0]
    for row in range(len(uses)):
        priorities[row] = scale[uses[row]]


@kernel
def _count_values(priorities: Array, counts: Array) -> None:
    """In several lines, so that equal values do not wait for each other."""
    for row in range(len(priorities)):
        counts[row & 3, priorities[row]] += 1


@kernel
def _raise_below(rows: int, start: int, stop: int, priorities: Array, below: Array, _: Array) -> None:
    for node_id in range(start, stop):
        priority, parent = priorities[node_id], node(rows, node_id)
        if priority:
            for child in (parent.nw, parent.ne, parent.sw, parent.se):
                below[np.uint32(child)] = max(below[np.uint32(child)], min(priority, _PART))
            result = np.uint32(max(parent.result, 0))
            below[result] = max(below[result], priority - (priority >= _PART))


@kernel
def _number(priorities: Array, least: int, new_ids: Array, uses: Array) -> None:
    """A result that is dropped becomes unsolved again. Old uses fade."""
    count = 0
    for old_id in range(len(priorities)):
        is_kept = int(priorities[old_id] >= least)
        new_ids[old_id] = count | (is_kept - 1)
        if len(uses):
            uses[count] = ONE_USE + ((3 * (uses[old_id] - ONE_USE)) >> 2)
        count += is_kept


@kernel
def _slide(table: Struct, start: int, stop: int, count: int, new_ids: Array, below: Array) -> int:
    """Move the kept rows up behind the `count` already there. Leaves are the rows with nothing `below`."""
    rows, size = table.rows, table.row_bytes
    for old_id in range(start, stop):
        if new_ids[old_id] == UNSOLVED:
            continue
        if len(below):
            old, new = node(rows, old_id), node(rows, count)
            new.nw, new.ne, new.sw, new.se = below[old.nw], below[old.ne], below[old.sw], below[old.se]
            new.result = UNSOLVED if old.result == UNSOLVED else below[old.result]
        else:
            copy_leaf(rows + old_id * size, rows + count * size, size)
        count += 1
    return count
