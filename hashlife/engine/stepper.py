"""The base case, compiled for each rule: the centre of 2x2 leaves, up to 16 generations on.

This is the only code that depends on the rule. It goes straight to LLVM, which takes a few
hundredths of a second, so it is not cached on disk. The tree kernels get its address.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir

from hashlife.engine.logic import LANES, ROWS, Circuit, Value, next_generation, shuffle
from hashlife.engine.primitives import BLOCK_STEPPER
from hashlife.jit import target_cpu
from hashlife.rule import Rule

_I64 = ir.IntType(64)
_LEAF = ir.VectorType(ir.IntType(32), 32)


@dataclass(frozen=True)
class Stepper:
    address: int
    owner: object
    """Keeps the machine code alive."""


@lru_cache(maxsize=16)
def compile_stepper(rule: Rule) -> Stepper:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = target_cpu()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    machine = target.create_target_machine(cpu=cpu, features=features, opt=2, jit=True)
    module = llvm.parse_assembly(str(_emit_module(rule, "+avx512f" in features.split(","))))
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return Stepper(engine.get_function_address("step_block"), engine)


def _emit_module(rule: Rule, has_ternary_logic: bool) -> Any:
    module = ir.Module()
    module.triple = llvm.get_process_triple()
    function = ir.Function(module, BLOCK_STEPPER, "step_block")
    builder = ir.IRBuilder(function.append_basic_block())
    *quarters, out, generations = function.args

    def join(west: Value, east: Value) -> Value:
        west, east = (builder.load(builder.inttoptr(at, _LEAF.as_pointer()), align=4) for at in (west, east))
        halves = shuffle(builder, west, east, [half for row in range(32) for half in (row, row + 32)])
        return builder.bitcast(halves, ir.VectorType(_I64, 32))

    block = shuffle(builder, join(*quarters[:2]), join(*quarters[2:]), range(64))
    # Each generation spoils a row at either edge, so the last eight need only the middle 48 rows.
    late = builder.select(builder.icmp_signed("<", generations, _I64(8)), generations, _I64(8))
    block = _repeat(Circuit(builder, has_ternary_logic), rule, block, builder.sub(generations, late))
    block = _repeat(Circuit(builder, has_ternary_logic), rule, shuffle(builder, block, block, range(8, 56)), late)
    block = shuffle(builder, block, block, range(8, 40))
    centre = builder.trunc(builder.lshr(block, block.type([16] * 32)), _LEAF)
    builder.store(centre, builder.inttoptr(out, _LEAF.as_pointer()), align=4)
    builder.ret_void()
    return module


def _repeat(circuit: Circuit, rule: Rule, block: Value, generations: Value) -> Value:
    """Emit a loop that steps the rows of `block`, a vector with one row in each element."""
    builder, height = circuit.builder, block.type.count
    count = height // LANES
    dealt = [shuffle(builder, block, block, range(k, height, count)) for k in range(count)]
    before, test, body, after = (builder.block, *(builder.append_basic_block() for _ in range(3)))
    builder.branch(test)

    builder.position_at_end(test)
    left, *rows = carried = [builder.phi(_I64), *(builder.phi(ROWS) for _ in dealt)]
    builder.cbranch(builder.icmp_signed(">", left, _I64(0)), body, after)

    builder.position_at_end(body)
    updated = [builder.sub(left, _I64(1)), *next_generation(circuit, rule, rows)]
    builder.branch(test)
    for value, first, later in zip(carried, [generations, *dealt], updated, strict=True):
        value.add_incoming(first, before)
        value.add_incoming(later, body)

    builder.position_at_end(after)
    whole = _concatenate(builder, rows)
    return shuffle(builder, whole, whole, [row % count * LANES + row // count for row in range(height)])


def _concatenate(builder: Any, vectors: Sequence[Value]) -> Value:
    """Join up to eight vectors. A shuffle takes two of equal length, so the tail is filler."""
    vectors = [*vectors, *[vectors[0]] * (8 - len(vectors))]
    while len(vectors) > 1:
        pairs = zip(vectors[::2], vectors[1::2], strict=True)
        vectors = [shuffle(builder, a, b, range(2 * a.type.count)) for a, b in pairs]
    return vectors[0]
