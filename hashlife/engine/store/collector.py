"""Collection: keep what a step still needs and some of what it may need again, and drop the rest.

Rows refer only to the height below, so one sweep down marks and one sweep up compacts. Ids change;
the arrays of ids given as pins are rewritten to match.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.store.hash_table import copy_leaf
from hashlife.engine.store.layout import PARTIAL, UNSOLVED, WHOLE, node
from hashlife.engine.store.store import Store, Table, slices
from hashlife.jit import kernel
from hashlife.jit.intrinsics import Array, Struct

_KEPT, _PINNED = 1, 2
_SLACK = 1.2
_LENIENCE = 1.3
"""How far the target may be missed, where that saves the last of the memos."""
_NO_IDS = np.zeros(0, np.int32)

Marks = list[list[NDArray[np.uint8]]]


class Pin(NamedTuple):
    """Ids in one table that must survive, with their results."""

    height: int
    kind: int
    ids: NDArray[np.int32]


def collect(store: Store, pins: Sequence[Pin], target: int) -> None:
    """Shrink the store to about `target` bytes or, failing that, to the pins alone."""
    store.drop_indexes()
    store.epoch = object()
    recent = _fair_share(store, target // 2)
    for newest, with_results in ((recent, True), (recent // 4, True), (0, True), (0, False)):
        marks = _mark(store, pins, newest, with_results)
        kept_bytes = _marked_bytes(store, marks)
        if kept_bytes <= (target if newest == recent else target * _LENIENCE):
            break
    added = {table: table.count - table.survivors for table in store.all_tables()}
    added_bytes = sum(map(Table.bytes_for, added, added.values()))
    # The tables are likely to share what is free as they did the last time.
    scale = _SLACK * (store.cap - kept_bytes) / max(added_bytes, 1) if kept_bytes <= target * _LENIENCE else 0
    _compact(store, pins, marks)
    del marks
    store.shrink({table: int(rows * scale) for table, rows in added.items()})


def _fair_share(store: Store, allowance: int) -> int:
    """The most bytes that each table can keep, if small ones leave what they do not need to the others."""
    sizes = sorted((table.bytes_for(table.count) for table in store.all_tables()), reverse=True)
    while len(sizes) > 1 and sizes[-1] * len(sizes) <= allowance:
        allowance -= sizes.pop()
    return allowance // len(sizes)


def _marked_bytes(store: Store, marks: Marks) -> int:
    every = (table_marks for pair in marks for table_marks in pair)
    return sum(map(Table.bytes_for, store.all_tables(), (int(np.count_nonzero(kept)) for kept in every)))


def _mark(store: Store, pins: Sequence[Pin], newest_bytes: int, with_results: bool) -> Marks:
    """Mark the pins, each table's newest rows, and all below them."""
    marks = [[np.zeros(table.count, np.uint8) for table in pair] for pair in store.tables]
    for pair, pair_marks in zip(store.tables, marks, strict=True):
        for table, kept in zip(pair, pair_marks, strict=True):
            kept[0] = kept[max(0, table.count - newest_bytes // table.row_bytes) :] = _KEPT
    for pin in pins:
        marks[pin.height][pin.kind][pin.ids] = _PINNED
    for height in range(len(marks) - 1, 0, -1):
        for table, kept in zip(store.tables[height], marks[height], strict=True):
            for start, stop in slices(1, table.count):
                _mark_children(table.address, start, stop, kept, marks[height - 1][WHOLE], with_results)
    return marks


def _compact(store: Store, pins: Sequence[Pin], marks: Marks) -> None:
    pinned: dict[tuple[int, int], list[NDArray[np.int32]]] = {}
    for pin in pins:
        pinned.setdefault((pin.height, pin.kind), []).append(pin.ids)
    below = _NO_IDS
    for height, pair in enumerate(store.tables):
        for kind in (PARTIAL, WHOLE):
            table, count = pair[kind], 0
            new_ids = np.empty(table.count, np.int32)
            for start, stop in slices(0, table.count):
                count = _slide(table.record, start, stop, count, marks[height][kind], new_ids, below)
            table.count = count
            for ids in pinned.get((height, kind), ()):
                ids[:] = new_ids[ids]
        below = new_ids


@kernel
def _mark_children(rows: int, start: int, stop: int, marks: Array, below: Array, with_results: bool) -> None:
    for node_id in range(start, stop):
        if marks[node_id]:
            parent = node(rows, node_id)
            for child in (parent.nw, parent.ne, parent.sw, parent.se):
                below[child] |= _KEPT
            if parent.result != UNSOLVED and (with_results or marks[node_id] & _PINNED):
                below[parent.result] |= _KEPT


@kernel
def _slide(table: Struct, start: int, stop: int, count: int, marks: Array, new_ids: Array, below: Array) -> int:
    """Move marked rows up behind the `count` already kept. Leaves are the rows with nothing `below`."""
    rows, size = table.rows, table.row_bytes
    for old_id in range(start, stop):
        if not marks[old_id]:
            new_ids[old_id] = UNSOLVED  # So a result that is dropped becomes unsolved again.
            continue
        if len(below):
            old, new = node(rows, old_id), node(rows, count)
            new.nw, new.ne, new.sw, new.se = below[old.nw], below[old.ne], below[old.sw], below[old.se]
            new.result = UNSOLVED if old.result == UNSOLVED else below[old.result]
        else:
            copy_leaf(rows + old_id * size, rows + count * size, size)
        new_ids[old_id] = count
        count += 1
    return count
