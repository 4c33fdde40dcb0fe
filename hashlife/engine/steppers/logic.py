"""One generation of a rule as logic gates, on rows of cells packed into vectors.

Every bit of a vector is a cell, so neighbours are counted by adders, all cells at once.
"""

from collections.abc import Sequence

from hashlife.jit.circuit import Circuit, TruthTable, Value, truth_table
from hashlife.rules.rule import Counts, Rule

Row = tuple[Value, Value, Value]
"""Cells' western neighbours, the cells, and their eastern neighbours."""
_SUM = truth_table(3, lambda a, b, c: a ^ b ^ c)
_CARRY = truth_table(3, lambda a, b, c: a + b + c >= 2)


def row_summary(circuit: Circuit, rule: Rule, row: Row) -> Sequence[Value]:
    """What the rows above and below need to know of this one: the count of its three cells, or the cells."""
    west, alive, east = row  # In this order the adder shares two gates with `next_state`.
    return [circuit.apply(gate, alive, west, east) for gate in (_SUM, _CARRY)] if rule.counts else row


def next_state(circuit: Circuit, rule: Rule, above: Sequence[Value], row: Row, below: Sequence[Value]) -> Value:
    """The next state of `row`, given the summaries of its neighbours."""
    if not rule.counts:
        return circuit.apply(_by_neighbourhood(rule), *above, *row, *below)
    west, alive, east = row
    ones = (above[0], below[0], circuit.builder.xor(west, east))
    twos = (above[1], below[1], circuit.builder.and_(west, east))
    count = [circuit.apply(gate, *bits) for bits in (ones, twos) for gate in (_SUM, _CARRY)]
    return circuit.apply(_by_count(rule.counts), alive, *count)


def _by_neighbourhood(rule: Rule) -> TruthTable:
    return tuple(bool(rule.table >> cells & 1) for cells in range(512))


def _by_count(counts: Counts) -> TruthTable:
    def lives(alive: int, ones: int, twos: int, more_twos: int, fours: int) -> bool:
        return ones + 2 * (twos + more_twos) + 4 * fours in counts[alive]

    return truth_table(5, lives)
