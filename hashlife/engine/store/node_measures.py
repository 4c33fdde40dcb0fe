"""The population and the bounds of a node are measured in the store, without copying it out.

Each node is measured once, so a loop of steps pays only for the nodes that are new.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hashlife.engine.store.memory_layout import WHOLE, Tables, quarter_ids
from hashlife.engine.store.store import Store
from hashlife.jit import helper, kernel, subroutine
from hashlife.jit.arrays import IntArray, Pointer
from hashlife.jit.bits import bit_count, low_bits
from hashlife.jit.branchless import one_if
from hashlife.jit.intrinsics import bytes_at, words_at
from hashlife.jit.structs import Struct
from hashlife.runtime.pages import allocate

# These can be measured. For an edge it is the margin: how many empty rows or columns lie before the first cell.
WEST = 0
NORTH = 1
EAST = 2
SOUTH = 3
POPULATION = 4

TOO_MANY = 1 << 60
"""This stands for any larger population, and for the margin of a square with no cells."""
TALLEST_MEASURED = 48
"""The margins of a taller node might not fit below `TOO_MANY`."""

_QUARTERS_FROM_EDGE = np.array([[0, 2, 1, 3], [0, 1, 2, 3], [3, 1, 2, 0], [3, 2, 1, 0]], np.int64)
"""For each edge, these are the two quarters that touch it and then the other two. Quarters go nw, ne, sw, se."""
_SPARE_ROWS = 256
"""Each height gets room for so many rows more than twice its own, so that a small one is not outgrown at once."""
_OUT_OF_ROOM = -1


class LeafShape(NamedTuple):
    """This says how the cells of a leaf lie in its bytes: in planes, each of which is in reading order."""

    side: int
    """A leaf is so many cells wide and high."""
    cell_bits: int
    """A cell has 1 or 8 bits in each plane."""
    live_planes: int
    """A cell counts as alive if it has a bit in one of the first so many planes."""


class LeafShapeRecord(Struct):
    """This is a `LeafShape` for kernels."""

    side: int
    cell_bits: int
    live_planes: int


class _Request(LeafShapeRecord):
    """A request asks for one measure of one node."""

    what: int
    height: int
    root: int


class Measures:
    """These are the known measures of one kind, such as POPULATION. They hold until the store's ids change."""

    def __init__(self, store: Store, shape: LeafShape, what: int) -> None:
        self._store = store
        self._request = _Request(what=what, **shape._asdict())
        self._measure: Callable[[], int] = lambda: _OUT_OF_ROOM
        self.nbytes = 0

    def of(self, height: int, root: int) -> int | None:
        """Return the measure of a WHOLE node, or None if the store has outgrown the room for measures."""
        self._request.height = height
        self._request.root = root
        found = self._measure()
        return None if found == _OUT_OF_ROOM else found

    def make_room(self, spare: int) -> None:
        """Start afresh with room for twice the store's rows, unless that takes over `spare` more bytes than now."""
        lengths = [2 * pair[WHOLE].count + _SPARE_ROWS for pair in self._store.tables[: TALLEST_MEASURED + 1]]
        nbytes = 8 * sum(lengths)
        if nbytes - self.nbytes > spare:
            return
        self.nbytes = nbytes
        known = allocate(nbytes).view(np.int64)
        starts = np.cumsum([0, *lengths])
        path = np.zeros(len(starts), np.int64)
        self._measure = _measure.bind(self._request, self._store.records, known, starts, path)


@kernel
def _measure(
    request: _Request, tables: Tables, known: IntArray[np.int64], starts: IntArray[np.int64], path: IntArray[np.int64]
) -> int:
    """Measure a node depth first, and return its measure or `_OUT_OF_ROOM`.

    `known` has a part for each height, which begins at `starts[height]`. It holds 1 more than each node's measure, so
    that 0 means unknown. `path` is the stack of the search: the node that is being measured at each height.
    """
    top = request.height
    if top + 1 >= len(starts):
        return _OUT_OF_ROOM
    for height in range(top + 1):
        if tables[height, WHOLE].count > starts[height + 1] - starts[height]:
            return _OUT_OF_ROOM
    height = top
    path[top] = request.root
    while not known[starts[top] + request.root]:
        table = tables[height, WHOLE]
        row = path[height]
        if height:
            quarters = quarter_ids(table.rows, row)
            below = known[starts[height - 1] :]
            if request.what == POPULATION:
                value = _node_population(quarters, below)
            else:
                value = _node_margin(quarters, below, request.what, request.side << (height - 1))
        elif request.what == POPULATION:
            value = leaf_population(request, table.rows + row * table.row_bytes)
        else:
            value = _leaf_margin(request, table.rows + row * table.row_bytes)
        if value < 0:  # This is minus the id of a quarter that must be measured first.
            height -= 1
            path[height] = -value
        else:
            known[starts[height] + row] = min(value, TOO_MANY) + 1
            height += 1
    return known[starts[top] + request.root] - 1


@helper
def _node_population(quarters: Pointer, known: IntArray[np.int64]) -> int:
    """Return the sum of the quarters' populations, or else minus the id of a quarter that is not known yet."""
    total = 0
    for k in range(4):
        quarter = quarters[k]
        if quarter:
            if not known[quarter]:
                return -quarter
            total += known[quarter] - 1
    return total


@helper
def _node_margin(quarters: Pointer, known: IntArray[np.int64], edge: int, half: int) -> int:
    """Return a node's margin at one edge, or else minus the id of a quarter that is not known yet.

    `half` is the width of a quarter.
    """
    margin = TOO_MANY
    for k in range(4):
        quarter = quarters[_QUARTERS_FROM_EDGE[edge, k]]
        distance = 0 if k < 2 else half
        could_be_nearest = quarter != 0 and distance <= margin
        if could_be_nearest:
            if not known[quarter]:
                return -quarter
            margin = min(margin, distance + known[quarter] - 1)
    return margin


@subroutine
def leaf_population(shape: LeafShapeRecord, leaf: int) -> int:
    """Return how many live cells the leaf at that address has."""
    cells = shape.side * shape.side
    words_per_plane = cells >> 6
    total = 0
    if shape.cell_bits == 8:
        for k in range(cells):
            total += one_if(bytes_at(leaf)[k])
    elif shape.live_planes == 1:
        for k in range(words_per_plane):
            total += bit_count(words_at(leaf)[k])
    else:
        for k in range(words_per_plane):
            live = 0
            for plane in range(shape.live_planes):
                live |= words_at(leaf)[plane * words_per_plane + k]
            total += bit_count(live)
    return total


@helper
def _leaf_margin(request: _Request, leaf: int) -> int:
    """Return a leaf's margin at the requested edge. It looks at one row or column after another, from that edge."""
    side = request.side
    is_from_the_end = request.what in (EAST, SOUTH)
    are_columns = request.what in (WEST, EAST)
    for margin in range(side):
        line = side - 1 - margin if is_from_the_end else margin
        first_cell = line if are_columns else line * side
        stride = side if are_columns else 1
        for plane in range(request.live_planes):
            for k in range(side):
                bit = (plane * side * side + first_cell + k * stride) * request.cell_bits
                if (bytes_at(leaf)[bit >> 3] >> (bit & 7)) & low_bits(request.cell_bits):
                    return margin
    return TOO_MANY
