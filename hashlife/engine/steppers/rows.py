"""One generation of some rows of a block, compiled for each rule.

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


def compile_rows(rule: Transitions, plane_stride: int) -> machine.Code:
    return machine.load(_emit, rule, plane_stride)


def _emit(rule: Transitions, plane_stride: int) -> str:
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

    offsets = [I64(plane * plane_stride) for plane in range(planes_for(rule.states))]
    rows = [builder.add(first, I64(k)) for k in (-1, 0, 1)]
    planes = [[builder.load(rows_at(builder.add(source, offset), row), align=8) for row in rows] for offset in offsets]
    differences = []
    for offset, new in zip(offsets, next_planes(Circuit(builder, vector), rule, planes), strict=True):
        place = rows_at(builder.add(target, offset), first)
        differences.append(builder.xor(new, builder.load(place, align=8)))
        builder.store(new, place, align=8)
    difference = builder.and_(reduce(builder.or_, differences), columns)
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
