"""One generation of a rule as logic gates. Every bit of a vector is a cell, so adders count all cells at once."""

from collections.abc import Callable

from hashlife.jit.circuit import Circuit, TruthTable, Value, truth_table
from hashlife.rules.life_like import Counts, LifeLike

_SUM = truth_table(3, lambda a, b, c: a ^ b ^ c)
_CARRY = truth_table(3, lambda a, b, c: a + b + c >= 2)


def next_cells(circuit: Circuit, rule: LifeLike, line: Callable[[int], Value], are_rows: bool) -> Value:
    """`line(k)` gives the words k lines on, which are rows or else columns. The cells at their ends come out wrong."""
    builder, one = circuit.builder, circuit.vector([1] * circuit.vector.count)
    before, cells, after = lines = [line(k) for k in (-1, 0, 1)]
    if not rule.counts:
        block = [(builder.shl(words, one), words, builder.lshr(words, one)) for words in lines]
        in_reading_order = (cell for row in (block if are_rows else zip(*block, strict=True)) for cell in row)
        return circuit.apply(tuple(bool((rule.table >> cells) & 1) for cells in range(512)), *in_reading_order)
    # One adder across the lines serves for the cells on both sides.
    total, carry = (circuit.apply(gate, cells, before, after) for gate in (_SUM, _CARRY))
    ones = (builder.shl(total, one), builder.lshr(total, one), builder.xor(before, after))
    twos = (builder.shl(carry, one), builder.lshr(carry, one), builder.and_(before, after))
    count = [circuit.apply(gate, *bits) for bits in (ones, twos) for gate in (_SUM, _CARRY)]
    return circuit.apply(_by_count(rule.counts), cells, *count)


def _by_count(counts: Counts) -> TruthTable:
    def lives(alive: int, ones: int, twos: int, more_twos: int, fours: int) -> bool:
        return ones + 2 * (twos + more_twos) + 4 * fours in counts[alive]

    return truth_table(5, lives)
