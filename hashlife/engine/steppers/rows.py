"""Compile, for one rule, the function that advances some rows of a block by one generation.

It goes straight to LLVM, without numba. Its arguments are:

    source, target  the addresses of two arrays of rows, with a word for each row; further planes follow at a stride
    chosen          the address of a word with a bit for each row to step, of which there must be some; it is
                    left with a bit for each row in which the target has changed
    columns         a bit for each column whose changes count

Rows are stepped a vector at a time, so up to seven more after a chosen one may be stepped too.
"""

from functools import reduce

from llvmlite import ir

from hashlife.engine.steppers.logic import next_planes
from hashlife.jit import machine
from hashlife.jit.circuit import I64, Circuit, Value, new_function, splat
from hashlife.rules.transitions import Transitions
from hashlife_rle.tree.states import planes_for

_ZERO_IS_UNDEFINED = ir.IntType(1)(1)
"""This tells LLVM that a word whose zeros are counted has a set bit."""


def compile_rows(rule: Transitions, plane_stride: int) -> machine.Code:
    """Return the function for a rule, whose planes lie so many bytes apart."""
    return machine.load(_emit, rule, plane_stride)


def _emit(rule: Transitions, plane_stride: int) -> str:
    """Emit a loop that steps one vector of rows from the first row that is still waiting, until none is."""
    builder, (source, target, chosen, columns) = new_function(4)
    lanes = 8 if machine.has_avx512() else 4
    circuit = Circuit(builder, ir.VectorType(I64, lanes))
    chosen_word = builder.inttoptr(chosen, I64.as_pointer())
    all_chosen = builder.load(chosen_word)
    columns_of_each_row = splat(builder, circuit.vector, columns)
    before = builder.block
    loop = builder.append_basic_block()
    after = builder.append_basic_block()
    builder.branch(loop)

    builder.position_at_end(loop)
    waiting = builder.phi(I64)
    changed_before = builder.phi(I64)
    first = builder.cttz(waiting, _ZERO_IS_UNDEFINED)
    flipped = _emit_step(circuit, rule, source, target, first, plane_stride)
    is_changed = builder.icmp_unsigned("!=", builder.and_(flipped, columns_of_each_row), circuit.vector(None))
    changed_here = builder.zext(builder.bitcast(is_changed, ir.IntType(lanes)), I64)
    changed = builder.or_(changed_before, builder.shl(changed_here, first))
    beyond_this_vector = builder.shl(I64(-1 << lanes), first)
    still_waiting = builder.and_(waiting, beyond_this_vector)
    waiting.add_incoming(all_chosen, before)
    waiting.add_incoming(still_waiting, loop)
    changed_before.add_incoming(I64(0), before)
    changed_before.add_incoming(changed, loop)
    builder.cbranch(builder.icmp_unsigned("!=", still_waiting, I64(0)), loop, after)

    builder.position_at_end(after)
    builder.store(changed, chosen_word)
    builder.ret_void()
    return str(builder.module)


def _emit_step(
    circuit: Circuit, rule: Transitions, source: Value, target: Value, first: Value, plane_stride: int
) -> Value:
    """Step one vector of rows, from row `first` on. Return a bit for each cell of the target that this changes."""
    builder = circuit.builder

    def rows_at(array: Value, plane: int, row: Value) -> Value:
        start = builder.add(array, I64(plane * plane_stride))
        return builder.inttoptr(builder.add(start, builder.shl(row, I64(3))), circuit.vector.as_pointer())

    above_own_below = [builder.add(first, I64(dy)) for dy in (-1, 0, 1)]
    planes = [
        [builder.load(rows_at(source, plane, row), align=8) for row in above_own_below]
        for plane in range(planes_for(rule.states))
    ]
    flipped = []
    for plane, rows in enumerate(next_planes(circuit, rule, planes)):
        place = rows_at(target, plane, first)
        flipped.append(builder.xor(rows, builder.load(place, align=8)))
        builder.store(rows, place, align=8)
    return reduce(builder.or_, flipped)
