"""One generation of a long row of 32-bit words, each a column of cells, compiled for each rule.

The arguments are the addresses of the words and of the result, and their length in bytes. Work goes by whole
vectors and reads one word further on both sides. The rim comes out wrong.
"""

from functools import lru_cache

from llvmlite import ir

from hashlife.engine.steppers.logic import next_cells
from hashlife.jit import machine
from hashlife.jit.circuit import I64, LANES, ROWS, Circuit, Value, new_function, repeat
from hashlife.rules.life_like import LifeLike

VECTOR_BYTES = 8 * LANES


@lru_cache(maxsize=16)
def compile_sweep(rule: LifeLike) -> machine.Code:
    return machine.load(__name__, str(rule), lambda: _emit(rule))


def _emit(rule: LifeLike) -> str:
    builder, (source, target, length) = new_function(3)

    def vector_at(base: Value, offset: Value) -> Value:
        return builder.inttoptr(builder.add(base, offset), ir.PointerType(ROWS))

    def step_vector(offset: Value) -> list[Value]:
        def line(columns_on: int) -> Value:
            return builder.load(vector_at(builder.add(source, I64(4 * columns_on)), offset), align=4)

        builder.store(
            next_cells(Circuit(builder), rule, [line(k) for k in (-1, 0, 1)], are_rows=False),
            vector_at(target, offset),
            align=4,
        )
        return [builder.add(offset, I64(VECTOR_BYTES))]

    repeat(builder, builder.udiv(builder.add(length, I64(VECTOR_BYTES - 1)), I64(VECTOR_BYTES)), [I64(0)], step_vector)
    builder.ret_void()
    return str(builder.module)
