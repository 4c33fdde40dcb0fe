"""One generation of a long row of 32-bit words, each a column of cells, compiled for each rule.

The arguments are the addresses of the words and of the result, and their length in bytes. Work goes by whole
vectors and reads one word further on both sides. The rim comes out wrong.
"""

from functools import lru_cache

from llvmlite import ir

from hashlife.engine.steppers.logic import next_state, row_summary
from hashlife.jit import machine
from hashlife.jit.circuit import I64, LANES, ROWS, Circuit, Value, new_function, repeat
from hashlife.rules.rule import Rule

VECTOR_BYTES = 8 * LANES


@lru_cache(maxsize=16)
def compile_sweep(rule: Rule) -> machine.Code:
    return machine.load(__name__, f"sweep {rule.table}", lambda: _emit(rule))


def _emit(rule: Rule) -> str:
    builder, (source, target, length) = new_function(3)

    def vector_at(base: Value, offset: Value) -> Value:
        return builder.inttoptr(builder.add(base, offset), ir.PointerType(ROWS))

    def step_vector(offset: Value) -> list[Value]:
        circuit, one = Circuit(builder), ROWS([1] * LANES)
        west, cells, east = (builder.load(vector_at(start, offset), align=4) for start in starts)
        summary = row_summary(circuit, rule, (west, cells, east))
        above, below = ([shift(plane, one) for plane in summary] for shift in (builder.shl, builder.lshr))
        builder.store(next_state(circuit, rule, above, (west, cells, east), below), vector_at(target, offset), align=4)
        return [builder.add(offset, I64(VECTOR_BYTES))]

    starts = [builder.add(source, I64(shift)) for shift in (-4, 0, 4)]
    repeat(builder, builder.udiv(builder.add(length, I64(VECTOR_BYTES - 1)), I64(VECTOR_BYTES)), [I64(0)], step_vector)
    builder.ret_void()
    return str(builder.module)
