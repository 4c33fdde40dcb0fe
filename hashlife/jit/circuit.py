"""This module builds loops and boolean functions of vectors, for the code that is emitted as LLVM directly, without
numba.

It is written for generic vectors; LLVM maps it onto AVX-512, AVX2, SSE or NEON.
"""

from collections.abc import Callable, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
from llvmlite import ir

from hashlife.jit import machine

# llvmlite has no annotations, so these only name what is meant.
Builder = Any
"""This is an `ir.IRBuilder`, which appends instructions to a function."""
Value = Any
"""This is an `ir.Value`: a constant, an argument or the result of an instruction."""
LlvmType = Any

TruthTable = tuple[bool, ...]
"""This is a boolean function's result for each setting of its inputs. The first input is the highest bit of the index.
"""

I32 = ir.IntType(32)
I64 = ir.IntType(64)
LANES = 8
ROWS = ir.VectorType(I64, LANES)
"""This is the type of eight rows of 64 cells."""

_TERNARY_INPUTS = 3
_MOST_INPUTS_TO_MERGE = 5
"""Trying every pair of more inputs would make a new rule slow to compile."""


def truth_table(inputs: int, function: Callable[..., object]) -> TruthTable:
    """Return the truth table of a function of that many bits."""
    return tuple(bool(function(*bits)) for bits in product((0, 1), repeat=inputs))


_CHOICE = truth_table(3, lambda condition, then, otherwise: then if condition else otherwise)


def shuffle(builder: Builder, first: Value, second: Value, lanes: Sequence[int]) -> Value:
    """Emit a vector of the given lanes, which count through the first vector and then through the second."""
    return builder.shuffle_vector(first, second, ir.VectorType(I32, len(lanes))(list(lanes)))


def splat(builder: Builder, vector: LlvmType, value: Value) -> Value:
    """Emit a vector of that type with the value in every lane."""
    first = builder.insert_element(vector(None), value, I32(0))
    return shuffle(builder, first, first, [0] * vector.count)


def new_function(argument_count: int) -> tuple[Builder, Sequence[Value]]:
    """Begin a module's entry point, which takes 64-bit integers. Return its builder and its arguments."""
    kind = ir.FunctionType(ir.VoidType(), [I64] * argument_count)
    function = ir.Function(ir.Module(), kind, machine.ENTRY_NAME)
    return ir.IRBuilder(function.append_basic_block()), function.args


def new_kernel(argument_count: int) -> tuple[Builder, Sequence[Value]]:
    """Begin an entry point that is called as a `Kernel` is, and must return a 32-bit 0.

    Return its builder and its arguments.
    """
    function = ir.Function(ir.Module(), ir.FunctionType(I32, [I64]), machine.ENTRY_NAME)
    builder = ir.IRBuilder(function.append_basic_block())
    words = function.args[0]
    return builder, [load(builder, I64, words, I64(1 + k)) for k in range(argument_count)]


def load(builder: Builder, kind: LlvmType, array: Value, index: Value) -> Value:
    """Emit a load of one unsigned integer of that type from the array at an address, widened to 64 bits."""
    start = builder.inttoptr(array, kind.as_pointer())
    return builder.zext(builder.load(builder.gep(start, [index])), I64)


def repeat(builder: Builder, times: Value, start: Sequence[Value], body: Callable[..., Sequence[Value]]) -> list[Value]:
    """Emit a loop that carries some values round. Return them as they are after the last time.

    `body` is given the values at the start of one time round, emits its code, and returns them as they then are.
    """
    before = builder.block
    test = builder.append_basic_block()
    inside = builder.append_basic_block()
    after = builder.append_basic_block()
    builder.branch(test)

    builder.position_at_end(test)
    left = builder.phi(times.type)
    carried = [builder.phi(value.type) for value in start]
    builder.cbranch(builder.icmp_signed(">", left, I64(0)), inside, after)

    builder.position_at_end(inside)
    one_fewer = builder.sub(left, I64(1))
    changed = body(*carried)
    for variable, first, later in zip([left, *carried], [times, *start], [one_fewer, *changed], strict=True):
        variable.add_incoming(first, before)
        variable.add_incoming(later, builder.block)
    builder.branch(test)

    builder.position_at_end(after)
    return carried


class Circuit:
    """A circuit emits boolean functions of vectors as gates. A part that two functions share is emitted once."""

    def __init__(self, builder: Builder, vector: LlvmType = ROWS) -> None:
        self.builder = builder
        self.vector = vector
        self._has_ternary_logic = vector == ROWS and machine.has_avx512()
        self._emitted: dict[tuple[TruthTable, tuple[int, ...]], Value] = {}

    def apply(self, function: TruthTable, *inputs: Value) -> Value:
        """Return a vector in which each bit is the function of the same bit of the inputs."""
        key = (function, tuple(map(id, inputs)))
        if key not in self._emitted:
            self._emitted[key] = self._emit(function, inputs)
        return self._emitted[key]

    def _emit(self, function: TruthTable, inputs: tuple[Value, ...]) -> Value:
        """Emit the function whole if one gate will do, and otherwise in terms of functions of fewer inputs."""
        if len(set(function)) == 1:
            word = -1 if function[0] else 0
            return self.vector([word] * self.vector.count)
        half = len(function) // 2
        off, on = function[:half], function[half:]
        if off == on:
            return self.apply(on, *inputs[1:])
        if self._has_ternary_logic and len(inputs) == _TERNARY_INPUTS:
            return self._ternary_gate(function, inputs)
        if _TERNARY_INPUTS < len(inputs) <= _MOST_INPUTS_TO_MERGE:
            merged = self._merge_a_pair(function, inputs)
            if merged:
                return merged
        return self._split(off, on, inputs[0], inputs[1:])

    def _split(self, off: TruthTable, on: TruthTable, first: Value, rest: tuple[Value, ...]) -> Value:
        """Emit the function that is `off` of the rest where the first input is 0, and `on` where it is 1."""
        builder = self.builder
        if not any(off):
            return builder.and_(first, self.apply(on, *rest))
        if not any(on):
            return builder.and_(builder.not_(first), self.apply(off, *rest))
        if all(on):
            return builder.or_(first, self.apply(off, *rest))
        if all(off):
            return builder.or_(builder.not_(first), self.apply(on, *rest))
        differs = tuple(if_off != if_on for if_off, if_on in zip(off, on, strict=True))
        if all(differs):
            return builder.xor(first, self.apply(off, *rest))
        if self._has_ternary_logic and len(rest) >= _TERNARY_INPUTS:
            return self._ternary_gate(_CHOICE, (first, self.apply(on, *rest), self.apply(off, *rest)))
        return builder.xor(self.apply(off, *rest), builder.and_(first, self.apply(differs, *rest)))

    def _merge_a_pair(self, function: TruthTable, inputs: tuple[Value, ...]) -> Value | None:
        """Where two inputs matter only through one gate, such as their xor, let that stand for both.

        Return None if there is no such pair.
        """
        cube = np.array(function).reshape([2] * len(inputs))
        for pair in combinations(range(len(inputs)), 2):
            # Each of the pair's four settings leaves some function of the other inputs.
            cases = [tuple(case.tolist()) for case in np.moveaxis(cube, pair, (0, 1)).reshape(4, -1)]
            if len(set(cases)) == 2:
                gate = tuple(case != cases[0] for case in cases)
                merged = self.apply(gate, inputs[pair[0]], inputs[pair[1]])
                others = [value for position, value in enumerate(inputs) if position not in pair]
                return self.apply(cases[0] + cases[gate.index(True)], merged, *others)
        return None

    def _ternary_gate(self, function: TruthTable, inputs: Sequence[Value]) -> Value:
        """Emit a function of three inputs as one instruction of AVX-512. LLVM finds few of those by itself."""
        module = self.builder.module
        name = "llvm.x86.avx512.pternlog.q.512"
        gate = module.globals.get(name) or ir.Function(module, ir.FunctionType(ROWS, [ROWS, ROWS, ROWS, I32]), name)
        as_byte = sum(1 << position for position, is_true in enumerate(function) if is_true)
        return self.builder.call(gate, [*inputs, I32(as_byte)])
