"""Tables, cell by cell. A look-up costs far more than a gate, so leaves are small and Hashlife does the rest.

A cell's next state is found by walking the table's tree. A table too large for one is matched directly. The code
depends only on the neighbourhood. It goes straight to LLVM, so that a first table does not wait for numba.
"""

from collections.abc import Callable
from functools import partial, reduce
from itertools import product

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from hashlife.engine.steppers.byte_leaves import ByteStepper
from hashlife.engine.store.memory_layout import KEY_BYTES
from hashlife.jit import machine
from hashlife.jit.circuit import I32, I64, Value, load, new_kernel, repeat
from hashlife.rules.table import Neighbourhood, Table, Tree

_SIDE = 4
_BYTE = ir.IntType(8)

NextStates = Callable[[list[list[Value]]], list[Value]]
"""It is given the neighbourhoods of some cells."""


class LookupStepper(ByteStepper):
    generations, scratch_bytes = _SIDE // 2, 0

    def __init__(self, table: Table) -> None:
        super().__init__(table.states, _SIDE)
        if tree := table.tree:
            self._arrays = [_as_places(tree, len(table.neighbourhood))]
            sizes = [(len(tree) - 1) * table.states]
        else:
            self._arrays = [np.ascontiguousarray(table.matches), np.array([line[1] for line in table.lines], np.uint8)]
            sizes = list(self._arrays[0].strides[:2])
        self._tables = np.array([*(array.ctypes.data for array in self._arrays), *sizes], np.int64)
        self._code = machine.load(_emit, table.neighbourhood, bool(tree))
        self.address, self.tables = self._code.address, self._tables.ctypes.data


def _as_places(tree: Tree, levels: int) -> NDArray[np.int32]:
    """Entries above the lowest level become places in the flat array."""
    nodes, layer = np.array(tree, np.int32), np.array([len(tree) - 1])
    for _ in range(levels - 1):
        below = np.flatnonzero(np.bincount(nodes[layer].ravel()))
        nodes[layer] *= nodes.shape[1]
        layer = below
    return nodes


def _emit(cells: Neighbourhood, has_tree: bool) -> str:
    builder, (tables, leaves, keys, count, generations, _, centres) = new_kernel(7)
    fields = [load(builder, I64, tables, I64(k)) for k in range(2 if has_tree else 4)]
    next_states = partial(_walk_tree if has_tree else _match_lines, builder, *fields)

    def step_block(times: int, key: Value, centre: Value) -> list[Value]:
        starts = [builder.add(leaves, builder.mul(load(builder, I32, key, I64(k)), I64(_SIDE**2))) for k in range(4)]
        states = {
            (x, y): load(builder, _BYTE, starts[2 * (y // _SIDE) + x // _SIDE], I64(y % _SIDE * _SIDE + x % _SIDE))
            for y, x in product(_span(times), repeat=2)
        }
        for margin in reversed(range(times)):
            states = _next_square(next_states, cells, states, _span(margin))
        for place, state in enumerate(states.values()):
            target = builder.inttoptr(builder.add(centre, I64(place)), _BYTE.as_pointer())
            builder.store(builder.trunc(state, _BYTE), target)
        return [builder.add(key, I64(KEY_BYTES)), builder.add(centre, I64(_SIDE**2))]

    for times in range(LookupStepper.generations + 1):
        with builder.if_then(builder.icmp_signed("==", generations, I64(times))):
            repeat(builder, count, [keys, centres], partial(step_block, times))
    builder.ret(I32(0))
    return str(builder.module)


def _span(margin: int) -> range:
    return range(_SIDE // 2 - margin, _SIDE // 2 + _SIDE + margin)


def _next_square(
    next_states: NextStates, cells: Neighbourhood, states: dict[tuple[int, int], Value], span: range
) -> dict[tuple[int, int], Value]:
    rows = {y: next_states([[states[x + dx, y + dy] for dx, dy in cells] for x in span]) for y in span}
    return {(x, y): state for y in span for x, state in zip(span, rows[y], strict=True)}


def _walk_tree(builder: ir.IRBuilder, nodes: Value, root: Value, neighbourhoods: list[list[Value]]) -> list[Value]:
    """The cells take turns, so that none waits for its last look-up."""
    found = [root] * len(neighbourhoods)
    for states in zip(*neighbourhoods, strict=True):
        found = [load(builder, I32, nodes, builder.add(node, state)) for node, state in zip(found, states, strict=True)]
    return found


def _match_lines(
    builder: ir.IRBuilder,
    matches: Value,
    results: Value,
    per_cell: Value,
    per_state: Value,
    neighbourhoods: list[list[Value]],
) -> list[Value]:
    """The last lines match anything, so each search ends."""
    found = []
    for states in neighbourhoods:
        starts = [builder.add(matches, builder.mul(per_cell, I64(k))) for k in range(len(states))]
        rows = [builder.add(start, builder.mul(per_state, state)) for start, state in zip(starts, states, strict=True)]
        before, loop, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
        builder.branch(loop)
        builder.position_at_end(loop)
        word = builder.phi(I64)
        lines = reduce(builder.and_, (load(builder, I64, row, word) for row in rows))
        word.add_incoming(I64(0), before)
        word.add_incoming(builder.add(word, I64(1)), loop)
        builder.cbranch(builder.icmp_unsigned("==", lines, I64(0)), loop, after)
        builder.position_at_end(after)
        first = builder.add(builder.mul(word, I64(64)), builder.cttz(lines, ir.IntType(1)(1)))
        found.append(load(builder, _BYTE, results, first))
    return found
