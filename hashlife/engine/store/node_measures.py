"""Population and bounds of a node, without copying it out. Each is measured once, so a loop pays for what is new."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hashlife.engine.store.memory_layout import NODE_BYTES, WHOLE
from hashlife.engine.store.store import Store
from hashlife.jit import Kernel, helper, subroutine
from hashlife.jit.intrinsics import Array, Struct, bit_count, bytes_at, slots_at, struct_type, words_at
from hashlife.runtime.pages import allocate

POPULATION, WEST, NORTH, EAST, SOUTH = range(5)
"""What to measure. For a side, it is how far in the first cell lies."""
TOO_MANY = 1 << 60
"""It stands for any larger population, and for the distance to a cell where there is none."""
TALLEST_MEASURED = 48
_OUT_OF_ROOM = -1


class LeafShape(NamedTuple):
    side: int
    cell_bits: int
    """1 or 8. Cells lie in reading order."""
    live_planes: int
    """A cell counts if it has a bit in one of the first so many planes."""


_QUESTION = struct_type("height", "root", "what", *LeafShape._fields)


class Measures:
    """Of one kind. They hold until the store's ids change."""

    def __init__(self, store: Store, shape: LeafShape, what: int) -> None:
        self._store, self._bytes = store, 0
        words = np.array([0, 0, what, *shape], np.int64)
        self._question, self._words = words.view(_QUESTION)[0], words.data
        self._measure: Callable[[], int] = lambda: _OUT_OF_ROOM

    def of(self, height: int, root: int) -> int | None:
        """None if the store has outgrown the room."""
        self._words[0], self._words[1] = height, root
        found = self._measure()
        return None if found == _OUT_OF_ROOM else found

    def make_room(self, spare: int) -> int:
        """Start afresh with room for twice the store's rows, if that takes at most `spare`. Return what it took."""
        starts = np.cumsum([0, *(2 * pair[WHOLE].count + 256 for pair in self._store.tables[: TALLEST_MEASURED + 1])])
        if (growth := 8 * int(starts[-1]) - self._bytes) > spare:
            return 0
        self._bytes += growth
        known, path = allocate(self._bytes).view(np.int64), np.zeros(len(starts), np.int64)
        self._measure = _measure.bind(self._question, self._store.records, known, starts, path)
        return growth


@Kernel
def _measure(question: Struct, tables: Array, known: Array, starts: Array, path: Array) -> int:
    """Depth first. `known` has a part for each height, with 1 more than each node's measure, or else 0."""
    top = height = question.height
    if top + 1 >= len(starts):
        return _OUT_OF_ROOM
    for below in range(top + 1):
        if tables[below, WHOLE].count > starts[below + 1] - starts[below]:
            return _OUT_OF_ROOM
    path[top] = question.root
    while not known[starts[top] + question.root]:
        table, found = tables[height, WHOLE], path[height]
        if height:
            quarters, half = slots_at(table.rows + found * NODE_BYTES), question.side << (height - 1)
            value = _from_quarters(question.what, quarters, known[starts[height - 1] :], half)
        elif question.what == POPULATION:
            value = leaf_population(question, table.rows + found * table.row_bytes)
        else:
            value = _leaf_margin(question, table.rows + found * table.row_bytes)
        if value < 0:
            height -= 1
            path[height] = -value
        else:
            known[starts[height] + found] = min(value, TOO_MANY) + 1
            height += 1
    return int(known[starts[top] + question.root]) - 1


@helper
def _from_quarters(what: int, quarters: Struct, known: Array, half: int) -> int:
    """Or else minus the id of a quarter that must be measured first."""
    value = 0 if what == POPULATION else TOO_MANY
    for k in range(4):  # The two at the side come first.
        place = k ^ 3 * (what >= EAST)
        child = int(quarters[((place >> 1) | (place << 1)) & 3 if what % 2 else place])
        if child and (what == POPULATION or k < 2 or value >= half):
            if not known[child]:
                return -child
            value = value + known[child] - 1 if what == POPULATION else min(value, known[child] - 1 + half * (k >> 1))
    return value


@subroutine
def leaf_population(shape: Struct, leaf: int) -> int:
    total, cells = 0, shape.side * shape.side
    if shape.cell_bits == 8:
        for k in range(cells):
            total += bytes_at(leaf)[k] != 0
    elif shape.live_planes == 1:
        for k in range(cells >> 6):
            total += bit_count(words_at(leaf)[k])
    else:
        for k in range(cells >> 6):
            live = 0
            for plane in range(shape.live_planes):
                live |= words_at(leaf)[plane * (cells >> 6) + k]
            total += bit_count(live)
    return total


@helper
def _leaf_margin(question: Struct, leaf: int) -> int:
    side, bits = question.side, question.cell_bits
    for margin in range(side):
        line = side - 1 - margin if question.what >= EAST else margin
        first, step = (line, side) if question.what % 2 else (line * side, 1)
        for plane in range(question.live_planes):
            for k in range(side):
                bit = (plane * side * side + first + k * step) * bits
                if (bytes_at(leaf)[bit >> 3] >> (bit & 7)) & ((1 << bits) - 1):
                    return margin
    return TOO_MANY
