"""One generation of some rows of a block, compiled for each rule.

This is the only part of Hashlife that depends on the rule. It goes straight to LLVM, without numba,
and `blocks` gets its address. Its arguments are:

    source, target  the addresses of two arrays of rows, with a word for each row
    chosen          the address of a word with a bit for each row to step, of which there must be some; it is
                    left with a bit for each row in which the target has changed
    columns         a bit for each column whose changes count

Rows are stepped a vector at a time, so up to seven more after a chosen one may be stepped too.
"""

from functools import lru_cache

from llvmlite import ir

from hashlife.engine.steppers.logic import Row, next_state, row_summary
from hashlife.jit import machine
from hashlife.jit.circuit import I64, Circuit, Value, new_function, splat
from hashlife.rules.rule import Rule


@lru_cache(maxsize=16)
def compile_stepper(rule: Rule) -> machine.Code:
    return machine.load(__name__, f"block {rule.table}", lambda: _emit(rule))


def _emit(rule: Rule) -> str:
    builder, (source, target, chosen, columns) = new_function(4)
    lanes = 8 if machine.has_avx512() else 4
    vector = ir.VectorType(I64, lanes)

    def rows_at(array: Value, row: Value) -> Value:
        return builder.inttoptr(builder.add(array, builder.shl(row, I64(3))), vector.as_pointer())

    chosen = builder.inttoptr(chosen, I64.as_pointer())
    all_chosen, columns = builder.load(chosen), splat(builder, vector, columns)
    before, loop, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(loop)

    builder.position_at_end(loop)
    waiting, changed = builder.phi(I64), builder.phi(I64)
    first = builder.cttz(waiting, ir.IntType(1)(1))
    above, cells, below = (builder.load(rows_at(source, builder.add(first, I64(k))), align=8) for k in (-1, 0, 1))
    new = _next_generation(Circuit(builder, vector), rule, (above, cells, below))
    difference = builder.and_(builder.xor(new, builder.load(rows_at(target, first), align=8)), columns)
    builder.store(new, rows_at(target, first), align=8)
    differing = builder.bitcast(builder.icmp_unsigned("!=", difference, vector(None)), ir.IntType(lanes))
    all_changed = builder.or_(changed, builder.shl(builder.zext(differing, I64), first))
    still_waiting = builder.and_(waiting, builder.shl(I64(-1 << lanes), first))
    for value, at_first, later in ((waiting, all_chosen, still_waiting), (changed, I64(0), all_changed)):
        value.add_incoming(at_first, before)
        value.add_incoming(later, loop)
    builder.cbranch(builder.icmp_unsigned("!=", still_waiting, I64(0)), loop, after)

    builder.position_at_end(after)
    builder.store(all_changed, chosen)
    builder.ret_void()
    return str(builder.module)


def _next_generation(circuit: Circuit, rule: Rule, column: Row) -> Value:
    builder, one = circuit.builder, circuit.vector([1] * circuit.vector.count)
    if not rule.counts:
        above, row, below = ((builder.shl(cells, one), cells, builder.lshr(cells, one)) for cells in column)
        return next_state(circuit, rule, above, row, below)
    # A count is the same with rows and columns exchanged, and that way one adder serves all three columns.
    summary = row_summary(circuit, rule, column)
    west, east = ([shift(plane, one) for plane in summary] for shift in (builder.shl, builder.lshr))
    return next_state(circuit, rule, west, column, east)
