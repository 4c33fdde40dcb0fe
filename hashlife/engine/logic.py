"""One generation of a rule as bitwise LLVM code, on rows of cells packed into vectors.

Every bit of a vector is a cell, so neighbours are counted by adders made of logic gates, all cells
at once. The code is written for generic vectors; LLVM maps it onto AVX-512, AVX2, SSE or NEON.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir

from hashlife.rule import Rule

Value = Any
TruthTable = tuple[bool, ...]

LANES = 8
ROWS = ir.VectorType(ir.IntType(64), LANES)
"""Eight rows of 64 cells."""


def _truth_table(inputs: int, function: Any) -> TruthTable:
    """The first input is the highest bit of the position in the table."""
    return tuple(bool(function(*(row >> k & 1 for k in reversed(range(inputs))))) for row in range(1 << inputs))


_SUM = _truth_table(3, lambda a, b, c: a ^ b ^ c)
_CARRY = _truth_table(3, lambda a, b, c: a + b + c >= 2)
_CHOICE = _truth_table(3, lambda condition, then, otherwise: then if condition else otherwise)


def shuffle(builder: Any, first: Value, second: Value, lanes: Sequence[int]) -> Value:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))


class Circuit:
    """Emits boolean functions of vectors, sharing equal parts."""

    def __init__(self, builder: Any, has_ternary_logic: bool) -> None:
        self.builder = builder
        self._has_ternary_logic = has_ternary_logic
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
            return ROWS([-table[0]] * LANES)
        first, rest = inputs[0], inputs[1:]
        off, on = table[: len(table) // 2], table[len(table) // 2 :]
        if off == on:
            return self.apply(on, *rest)
        if self._has_ternary_logic and len(inputs) == 3:
            return self._ternary_gate(table, inputs)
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

    def _ternary_gate(self, table: TruthTable, inputs: Sequence[Value]) -> Value:
        """AVX-512 has any function of three inputs as one instruction, but LLVM finds few of them alone."""
        module, name = self.builder.module, "llvm.x86.avx512.pternlog.q.512"
        kind = ir.FunctionType(ROWS, [ROWS, ROWS, ROWS, ir.IntType(32)])
        gate = module.globals.get(name) or ir.Function(module, kind, name)
        return self.builder.call(gate, [*inputs, ir.IntType(32)(sum(bit << k for k, bit in enumerate(table)))])


def next_generation(circuit: Circuit, rule: Rule, rows: Sequence[Value]) -> list[Value]:
    """Step a block whose row `lane * len(rows) + k` is that lane of `rows[k]`. Its rim comes out wrong.

    With rows dealt out like this, the rows above and below are simply the neighbouring vectors, and
    only the first and the last need their lanes turned.
    """
    builder, one = circuit.builder, ROWS([1] * LANES)

    def wrapped(planes: Sequence[Value]) -> list[Value]:
        above = shuffle(builder, planes[-1], planes[-1], [(lane - 1) % LANES for lane in range(LANES)])
        below = shuffle(builder, planes[0], planes[0], [(lane + 1) % LANES for lane in range(LANES)])
        return [above, *planes, below]

    def fate(alive: int, ones: int, twos: int, more_twos: int, fours: int) -> bool:
        return ones + 2 * (twos + more_twos) + 4 * fours in (rule.survival if alive else rule.birth)

    fates = _truth_table(5, fate)
    triples = [(row, builder.shl(row, one), builder.lshr(row, one)) for row in rows]
    ones = wrapped([circuit.apply(_SUM, *triple) for triple in triples])
    twos = wrapped([circuit.apply(_CARRY, *triple) for triple in triples])
    stepped = []
    for k, (row, west, east) in enumerate(triples):
        low = (ones[k], ones[k + 2], builder.xor(west, east))
        high = (twos[k], twos[k + 2], builder.and_(west, east))
        count = [circuit.apply(gate, *bits) for bits in (low, high) for gate in (_SUM, _CARRY)]
        stepped.append(circuit.apply(fates, row, *count))
    return stepped
