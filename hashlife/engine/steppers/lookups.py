"""Tables, cell by cell. A look-up costs far more than a gate, so leaves are small and Hashlife does the rest.

A cell's next state is found by walking the table's tree. A table too large for one is matched directly.
"""

import numpy as np

from hashlife.engine.steppers.byte_leaves import ByteStepper, lay_out
from hashlife.engine.store.layout import key_at, quarters_of
from hashlife.jit import Kernel, helper, subroutine, view_as
from hashlife.jit.intrinsics import Struct, bytes_at, lowest_bit, prefetch, slots_at, struct_type, words_at
from hashlife.rules.table import Table

_SIDE = 4
_WIDTH = 2 * _SIDE
_BLOCK_BYTES = _WIDTH * _WIDTH
_GROUP = 64
"""Blocks that take each generation in turn, so that none waits for its own cells to be stored."""
_OFFSETS = tuple(
    dy * _WIDTH + dx for dx, dy in ((-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0))
)
"""Of the cells, in a table's order. Von Neumann's neighbourhood is the last five."""
_TABLES = struct_type("cells", "nodes", "root", "matches", "words", "states", "results")
_tables_at = view_as(_TABLES)


class LookupStepper(ByteStepper):
    generations, scratch_bytes = _SIDE // 2, 2 * _GROUP * _BLOCK_BYTES

    def __init__(self, table: Table) -> None:
        super().__init__(table.states, _SIDE)
        self._tables = tables = np.zeros(1, _TABLES)
        tables["cells"], tables["states"] = len(table.cells), table.states
        if table.tree:
            self._arrays = [_as_offsets(table.tree, len(table.cells))]
            tables["nodes"], tables["root"] = self._arrays[0].ctypes.data, (len(table.tree) - 1) * table.states
        else:
            self._arrays = [
                np.ascontiguousarray(table.matches),
                np.array([result for _, result in table.lines], np.uint8),
            ]
            tables["matches"], tables["results"] = (array.ctypes.data for array in self._arrays)
            tables["words"] = table.matches.shape[2] // 8
        self.address, self.tables = _step_blocks.address(), tables.ctypes.data


def _as_offsets(tree: list[tuple[int, ...]], levels: int) -> np.ndarray:
    """Entries above the lowest level become places in the flat array."""
    nodes, layer = np.array(tree, np.int32), np.array([len(tree) - 1])
    for _ in range(levels - 1):
        below = np.flatnonzero(np.bincount(nodes[layer].ravel()))
        nodes[layer] *= nodes.shape[1]
        layer = below
    return nodes


@Kernel
def _step_blocks(tables: int, leaves: int, keys: int, count: int, generations: int, scratch: int, centres: int) -> None:
    rule = _tables_at(tables)
    for j in range(count):
        for leaf in quarters_of(key_at(keys, j)):
            prefetch(leaves + leaf * _SIDE * _SIDE)
    for first in range(0, count, _GROUP):
        together, source, target = min(_GROUP, count - first), scratch, scratch + _GROUP * _BLOCK_BYTES
        for j in range(together):
            lay_out(leaves, _SIDE, key_at(keys, first + j), source + j * _BLOCK_BYTES)
        for margin in range(generations - 1, -1, -1):
            _step(rule, source, target, together, margin)
            source, target = target, source
        for j in range(together):
            for row in range(_SIDE):
                corner = source + j * _BLOCK_BYTES + (_SIDE // 2 + row) * _WIDTH + _SIDE // 2
                slots_at(centres)[(first + j) * _SIDE + row] = slots_at(corner)[0]


@subroutine
def _step(rule: Struct, source: int, target: int, count: int, margin: int) -> None:
    """Each block's centre, and a margin round it."""
    nodes, root, is_moore = slots_at(rule.nodes), rule.root, rule.cells == len(_OFFSETS)
    first, stop = _SIDE // 2 - margin, _SIDE // 2 + _SIDE + margin
    for block in range(0, count * _BLOCK_BYTES, _BLOCK_BYTES):
        for row in range(block + first * _WIDTH, block + stop * _WIDTH, _WIDTH):
            cells, results = bytes_at(source + row), bytes_at(target + row)
            if not rule.nodes:
                for x in range(first, stop):
                    results[x] = _match(rule, source + row + x)
            elif is_moore:
                for x in range(first, stop):
                    results[x] = _walk(nodes, root, cells, x, 0)
            else:
                for x in range(first, stop):
                    results[x] = _walk(nodes, root, cells, x, 4)


@helper
def _walk(nodes: Struct, found: int, cells: Struct, x: int, first: int) -> int:
    for k in range(first, len(_OFFSETS)):
        found = nodes[found + cells[x + _OFFSETS[k]]]
    return found


@subroutine
def _match(rule: Struct, cell: int) -> int:
    """The last lines match anything."""
    word = 0
    while True:
        lines = -1
        for k in range(rule.cells):
            state = bytes_at(cell)[_OFFSETS[len(_OFFSETS) - rule.cells + k]]
            lines &= words_at(rule.matches)[(k * rule.states + state) * rule.words + word]
        if lines:
            return int(bytes_at(rule.results)[64 * word + lowest_bit(lines)])
        word += 1
