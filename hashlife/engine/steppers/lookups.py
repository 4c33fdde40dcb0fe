"""Step tables, cell by cell. A look-up costs far more than a gate, so leaves are small and Hashlife does the rest.

A cell's next state is found by walking the table's tree. A table too large for one is matched directly. The code
depends only on the neighbourhood, and on which of the two it does. It goes straight to LLVM, so that a first table does
not wait for numba.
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
from hashlife.jit.circuit import I32, I64, Builder, Value, load, new_kernel, repeat
from hashlife.rules.table import Neighbourhood, Table, Tree

_SIDE = 4
"""A leaf has so many cells a side."""
_LEAF_BYTES = _SIDE * _SIDE
_MOST_GENERATIONS = _SIDE // 2
_BYTE = ir.IntType(8)
_ZERO_IS_UNDEFINED = ir.IntType(1)(1)
"""This tells LLVM that a word whose zeros are counted has a set bit."""

NextStates = Callable[[list[list[Value]]], list[Value]]
"""It is given the states in the neighbourhoods of some cells, and emits the code that finds their next states."""
Square = dict[tuple[int, int], Value]
"""This has the state of each cell of a square, by its x and y in the block, in reading order."""


class LookupStepper(ByteStepper):
    """This steps a table. The kernel's `rule_data` is the words that `_walk_tree` or `_match_lines` takes."""

    generations = _MOST_GENERATIONS
    scratch_bytes = 0

    def __init__(self, table: Table) -> None:
        super().__init__(table.states, _SIDE)
        # The code gets only the addresses of these arrays, so they are kept here to stay alive.
        if table.tree:
            self._nodes = _with_places(table.tree, levels=len(table.neighbourhood))
            root = (len(table.tree) - 1) * table.states
            words = [self._nodes.ctypes.data, root]
        else:
            self._matches = np.ascontiguousarray(table.matches)
            self._results = np.array([result for _, result in table.lines], np.uint8)
            bytes_per_cell, bytes_per_state, _ = self._matches.strides
            words = [self._matches.ctypes.data, self._results.ctypes.data, bytes_per_cell, bytes_per_state]
        self._rule_data = np.array(words, np.int64)
        self.rule_data = self._rule_data.ctypes.data
        self._code = machine.load(_emit, table.neighbourhood, bool(table.tree))
        self.address = self._code.address


def _with_places(tree: Tree, levels: int) -> NDArray[np.int32]:
    """Return the tree as an array, in which a node refers to another by the place of that one's first entry.

    The kernel then needs no multiplication. The entries at the lowest level are states, and stay as they are.
    """
    nodes = np.array(tree, np.int32)
    entries_per_node = nodes.shape[1]
    layer = np.array([len(tree) - 1])
    for _ in range(levels - 1):
        below = np.flatnonzero(np.bincount(nodes[layer].ravel()))
        nodes[layer] *= entries_per_node
        layer = below
    return nodes


def _emit(neighbourhood: Neighbourhood, has_tree: bool) -> str:
    """Emit the kernel that `BlockStepper` describes. It has a loop of its own for each number of generations."""
    builder, (rule_data, leaves, keys, count, generations, _, centres) = new_kernel(7)
    words = [load(builder, I64, rule_data, I64(place)) for place in range(2 if has_tree else 4)]
    next_states = partial(_walk_tree if has_tree else _match_lines, builder, *words)

    def step_block(times: int, key: Value, centre: Value) -> list[Value]:
        """Step one block so many times, and return the addresses of the next key and the next centre."""
        square = _load_square(builder, leaves, key, margin=times)
        for margin in reversed(range(times)):
            square = _next_square(next_states, neighbourhood, square, margin)
        for place, state in enumerate(square.values()):
            target = builder.inttoptr(builder.add(centre, I64(place)), _BYTE.as_pointer())
            builder.store(builder.trunc(state, _BYTE), target)
        return [builder.add(key, I64(KEY_BYTES)), builder.add(centre, I64(_LEAF_BYTES))]

    for times in range(_MOST_GENERATIONS + 1):
        with builder.if_then(builder.icmp_signed("==", generations, I64(times))):
            repeat(builder, count, [keys, centres], partial(step_block, times))
    builder.ret(I32(0))
    return str(builder.module)


def _span(margin: int) -> range:
    """Return the rows, or the columns, of a block's centre and of that margin around it."""
    return range(_SIDE // 2 - margin, _SIDE // 2 + _SIDE + margin)


def _load_square(builder: Builder, leaves: Value, key: Value, margin: int) -> Square:
    """Load the centre of a block and that margin around it. A key begins with the 32-bit ids of the four leaves."""
    quarters = []
    for quarter in range(4):
        leaf_id = load(builder, I32, key, I64(quarter))
        quarters.append(builder.add(leaves, builder.mul(leaf_id, I64(_LEAF_BYTES))))
    square = {}
    for y, x in product(_span(margin), repeat=2):
        leaf_row, row = divmod(y, _SIDE)
        leaf_column, column = divmod(x, _SIDE)
        square[x, y] = load(builder, _BYTE, quarters[2 * leaf_row + leaf_column], I64(row * _SIDE + column))
    return square


def _next_square(next_states: NextStates, neighbourhood: Neighbourhood, square: Square, margin: int) -> Square:
    """Emit one generation, a row at a time. The square shrinks by one cell on each side, to that margin."""
    later = {}
    for y in _span(margin):
        around_each = [[square[x + dx, y + dy] for dx, dy in neighbourhood] for x in _span(margin)]
        for x, state in zip(_span(margin), next_states(around_each), strict=True):
            later[x, y] = state
    return later


def _walk_tree(builder: Builder, nodes: Value, root: Value, neighbourhoods: list[list[Value]]) -> list[Value]:
    """Walk each cell down from the root. The cells take turns, so that none waits for its own last look-up."""
    found = [root] * len(neighbourhoods)
    for states in zip(*neighbourhoods, strict=True):
        found = [load(builder, I32, nodes, builder.add(node, state)) for node, state in zip(found, states, strict=True)]
    return found


def _match_lines(
    builder: Builder,
    matches: Value,
    results: Value,
    bytes_per_cell: Value,
    bytes_per_state: Value,
    neighbourhoods: list[list[Value]],
) -> list[Value]:
    """Give each cell the result of the first line that allows every state in its neighbourhood."""
    found = []
    for states in neighbourhoods:
        of_cells = [builder.add(matches, builder.mul(bytes_per_cell, I64(cell))) for cell in range(len(states))]
        allowing = [
            builder.add(of_cell, builder.mul(bytes_per_state, state))
            for of_cell, state in zip(of_cells, states, strict=True)
        ]
        found.append(load(builder, _BYTE, results, _first_in_all(builder, allowing)))
    return found


def _first_in_all(builder: Builder, bit_sets: list[Value]) -> Value:
    """Emit a search, a word at a time, for the first bit that is set at each of these addresses.

    It needs no end, because a table's last lines match anything.
    """
    before = builder.block
    loop = builder.append_basic_block()
    after = builder.append_basic_block()
    builder.branch(loop)

    builder.position_at_end(loop)
    word = builder.phi(I64)
    in_all = reduce(builder.and_, (load(builder, I64, bits, word) for bits in bit_sets))
    word.add_incoming(I64(0), before)
    word.add_incoming(builder.add(word, I64(1)), loop)
    builder.cbranch(builder.icmp_unsigned("==", in_all, I64(0)), loop, after)

    builder.position_at_end(after)
    return builder.add(builder.mul(word, I64(64)), builder.cttz(in_all, _ZERO_IS_UNDEFINED))
