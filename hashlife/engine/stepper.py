"""The base case, compiled for each rule: the centre of 2x2 leaves, up to 16 generations on.

This is the only part of Hashlife that depends on the rule. It goes straight to LLVM, without numba,
and the tree kernels get its address. Its arguments are the addresses of the four leaves and of the
result, and the number of generations.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from llvmlite import ir

from hashlife.engine.logic import I64, LANES, ROWS, Circuit, Value, fate, new_function, repeat, row_summary, shuffle
from hashlife.jit import machine
from hashlife.rule import Rule

_LEAF = ir.VectorType(ir.IntType(32), 32)


@lru_cache(maxsize=16)
def compile_stepper(rule: Rule) -> machine.Code:
    return machine.load(f"block {rule.table}", lambda: _emit(rule))


def _emit(rule: Rule) -> str:
    builder, (*quarters, out, generations) = new_function(6)

    def join(west: Value, east: Value) -> Value:
        west, east = (builder.load(builder.inttoptr(at, _LEAF.as_pointer()), align=4) for at in (west, east))
        halves = shuffle(builder, west, east, [half for row in range(32) for half in (row, row + 32)])
        return builder.bitcast(halves, ir.VectorType(I64, 32))

    block = shuffle(builder, join(*quarters[:2]), join(*quarters[2:]), range(64))
    # Each generation spoils a row at either edge, so the last eight need only the middle 48 rows.
    late = builder.select(builder.icmp_signed("<", generations, I64(8)), generations, I64(8))
    block = _advance(builder, rule, block, builder.sub(generations, late))
    block = _advance(builder, rule, shuffle(builder, block, block, range(8, 56)), late)
    block = shuffle(builder, block, block, range(8, 40))
    centre = builder.trunc(builder.lshr(block, block.type([16] * 32)), _LEAF)
    builder.store(centre, builder.inttoptr(out, _LEAF.as_pointer()), align=4)
    builder.ret_void()
    return str(builder.module)


def _advance(builder: Any, rule: Rule, block: Value, generations: Value) -> Value:
    """Emit a loop that steps `block`, a vector with one row in each element."""
    height = block.type.count
    count = height // LANES
    dealt = [shuffle(builder, block, block, range(k, height, count)) for k in range(count)]
    dealt = repeat(builder, generations, dealt, lambda *rows: _next_generation(builder, rule, rows))
    whole = _concatenate(builder, dealt)
    return shuffle(builder, whole, whole, [row % count * LANES + row // count for row in range(height)])


def _next_generation(builder: Any, rule: Rule, dealt: Sequence[Value]) -> list[Value]:
    """Step a block whose row `lane * len(dealt) + k` is that lane of `dealt[k]`. Its rim comes out wrong.

    With rows dealt out like this, the rows above and below are simply the neighbouring vectors, and
    only the first and the last need their lanes turned.
    """
    circuit, one = Circuit(builder), ROWS([1] * LANES)

    def turned(summary: Sequence[Value], by: int) -> list[Value]:
        return [shuffle(builder, plane, plane, [(lane + by) % LANES for lane in range(LANES)]) for plane in summary]

    rows = [(builder.shl(cells, one), cells, builder.lshr(cells, one)) for cells in dealt]
    summaries = [row_summary(circuit, rule, row) for row in rows]
    summaries = [turned(summaries[-1], -1), *summaries, turned(summaries[0], 1)]
    return [fate(circuit, rule, summaries[k], row, summaries[k + 2]) for k, row in enumerate(rows)]


def _concatenate(builder: Any, vectors: Sequence[Value]) -> Value:
    """Join up to eight vectors. A shuffle takes two of equal length, so the tail is filler."""
    vectors = [*vectors, *[vectors[0]] * (8 - len(vectors))]
    while len(vectors) > 1:
        pairs = zip(vectors[::2], vectors[1::2], strict=True)
        vectors = [shuffle(builder, a, b, range(2 * a.type.count)) for a, b in pairs]
    return vectors[0]
