"""Loops, and boolean functions of vectors, as LLVM code: for what is emitted without numba.

It is written for generic vectors; LLVM maps it onto AVX-512, AVX2, SSE or NEON.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from llvmlite import ir

from hashlife.jit import machine

Value = Any
TruthTable = tuple[bool, ...]

I32, I64 = ir.IntType(32), ir.IntType(64)
LANES = 8
ROWS = ir.VectorType(I64, LANES)
"""Eight rows of 64 cells."""


def truth_table(inputs: int, function: Any) -> TruthTable:
    """The first input is the highest bit of the position in the table."""
    return tuple(bool(function(*((row >> k) & 1 for k in reversed(range(inputs))))) for row in range(1 << inputs))


_CHOICE = truth_table(3, lambda condition, then, otherwise: then if condition else otherwise)


def shuffle(builder: Any, first: Value, second: Value, lanes: Sequence[int]) -> Value:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))


def splat(builder: Any, vector: Any, value: Value) -> Value:
    """A vector of that type with the value in every lane."""
    first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
    return shuffle(builder, first, first, [0] * vector.count)


def new_function(argument_count: int) -> tuple[Any, Sequence[Value]]:
    """Begin a module's entry point, which takes 64-bit integers. Return its builder and its arguments."""
    kind = ir.FunctionType(ir.VoidType(), [I64] * argument_count)
    function = ir.Function(ir.Module(), kind, machine.ENTRY_NAME)
    return ir.IRBuilder(function.append_basic_block()), function.args


def new_kernel(argument_count: int) -> tuple[Any, Sequence[Value]]:
    """Likewise, for one that is called as a `Kernel` is. It must return a 32-bit 0."""
    function = ir.Function(ir.Module(), ir.FunctionType(I32, [I64]), machine.ENTRY_NAME)
    builder = ir.IRBuilder(function.append_basic_block())
    return builder, [load(builder, I64, function.args[0], I64(1 + k)) for k in range(argument_count)]


def load(builder: Any, kind: Any, array: Value, place: Value) -> Value:
    """An unsigned integer of that type from the array at an address, as 64 bits."""
    return builder.zext(builder.load(builder.gep(builder.inttoptr(array, kind.as_pointer()), [place])), I64)


def repeat(builder: Any, times: Value, state: Sequence[Value], body: Callable[..., Sequence[Value]]) -> list[Value]:
    """Emit a loop in which `body` turns the state into the next one. Return the last state."""
    before, test, inside, after = (builder.block, *(builder.append_basic_block() for _ in range(3)))
    builder.branch(test)
    builder.position_at_end(test)
    left, *current = carried = [builder.phi(value.type) for value in (times, *state)]
    builder.cbranch(builder.icmp_signed(">", left, I64(0)), inside, after)
    builder.position_at_end(inside)
    for value, first, later in zip(carried, [times, *state], [builder.sub(left, I64(1)), *body(*current)], strict=True):
        value.add_incoming(first, before)
        value.add_incoming(later, builder.block)
    builder.branch(test)
    builder.position_at_end(after)
    return current


class Circuit:
    """Emits boolean functions of vectors, sharing equal parts."""

    def __init__(self, builder: Any, vector: Any = ROWS) -> None:
        self.builder, self.vector = builder, vector
        self._has_ternary_logic = vector == ROWS and machine.has_avx512()
        self._emitted: dict[tuple[TruthTable, tuple[int, ...]], Value] = {}

    def apply(self, table: TruthTable, *inputs: Value) -> Value:
        key = (table, tuple(map(id, inputs)))
        if key not in self._emitted:
            self._emitted[key] = self._emit(table, inputs)
        return self._emitted[key]

    def _emit(self, table: TruthTable, inputs: tuple[Value, ...]) -> Value:
        """Split on the first input, as in a binary decision diagram."""
        builder = self.builder
        if len(set(table)) == 1:
            return self.vector([-table[0]] * self.vector.count)
        first, rest = inputs[0], inputs[1:]
        off, on = table[: len(table) // 2], table[len(table) // 2 :]
        if off == on:
            return self.apply(on, *rest)
        if self._has_ternary_logic and len(inputs) == 3:
            return self._ternary_gate(table, inputs)
        if 3 < len(inputs) <= 5 and (merged := self._merge_a_pair(table, inputs)):
            return merged
        if not any(off):
            return builder.and_(first, self.apply(on, *rest))
        if not any(on):
            return builder.and_(builder.not_(first), self.apply(off, *rest))
        if all(on):
            return builder.or_(first, self.apply(off, *rest))
        if all(off):
            return builder.or_(builder.not_(first), self.apply(on, *rest))
        differs = tuple(a != b for a, b in zip(off, on, strict=True))
        if all(differs):
            return builder.xor(first, self.apply(off, *rest))
        if self._has_ternary_logic and len(inputs) > 3:
            return self._ternary_gate(_CHOICE, (first, self.apply(on, *rest), self.apply(off, *rest)))
        return builder.xor(self.apply(off, *rest), builder.and_(first, self.apply(differs, *rest)))

    def _merge_a_pair(self, table: TruthTable, inputs: tuple[Value, ...]) -> Value | None:
        """Where two inputs matter only through one gate, such as their xor, let that stand for both."""
        cube = np.array(table).reshape([2] * len(inputs))
        for pair in combinations(range(len(inputs)), 2):
            cases = [tuple(case.tolist()) for case in np.moveaxis(cube, pair, (0, 1)).reshape(4, -1)]
            if len(set(cases)) == 2:
                gate = tuple(case != cases[0] for case in cases)
                others = (value for k, value in enumerate(inputs) if k not in pair)
                merged = self.apply(gate, *(inputs[k] for k in pair))
                return self.apply(cases[0] + cases[gate.index(True)], merged, *others)
        return None

    def _ternary_gate(self, table: TruthTable, inputs: Sequence[Value]) -> Value:
        """AVX-512 has any function of three inputs as one instruction, but LLVM finds few of them alone."""
        module, name = self.builder.module, "llvm.x86.avx512.pternlog.q.512"
        kind = ir.FunctionType(ROWS, [ROWS, ROWS, ROWS, ir.IntType(32)])
        gate = module.globals.get(name) or ir.Function(module, kind, name)
        return self.builder.call(gate, [*inputs, ir.IntType(32)(sum(bit << k for k, bit in enumerate(table)))])
