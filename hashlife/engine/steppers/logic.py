"""One generation of a rule as logic gates. Every bit of a vector is a cell, so adders count all cells at once."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from itertools import product

from hashlife.jit.circuit import Circuit, TruthTable, Value, truth_table
from hashlife.rules.generations import Generations
from hashlife.rules.life_like import LifeLike
from hashlife.rules.marked import WALL, Marked
from hashlife.rules.notation import Counts
from hashlife.rules.transitions import Transitions

Lines = Sequence[Value]
"""Vectors of words, between the words before and after them. The cells at a word's two ends come out wrong."""

_SUM = truth_table(3, lambda a, b, c: a ^ b ^ c)
_CARRY = truth_table(3, lambda a, b, c: a + b + c >= 2)
_DEATHS = {1: 2, 3: 4, 5: 4, 7: 8, 9: 10, 11: 12}
"""What live cells of a History or Super form leave. The others leave nothing."""


def next_planes(circuit: Circuit, rule: Transitions, planes: Sequence[Lines]) -> list[Value]:
    """The words are rows."""
    own = [lines[1] for lines in planes]

    def where(is_chosen: Callable[[int], object]) -> Lines:
        table = tuple(bool(state < rule.states and is_chosen(state)) for state in range(1 << len(planes)))
        return [circuit.apply(table, *(lines[k] for lines in reversed(planes))) for k in range(3)]

    match rule:
        case LifeLike():
            return [next_cells(circuit, rule, planes[0], are_rows=True)]
        case Generations():
            lives = next_cells(circuit, rule.base, where(lambda state: state == 1), are_rows=True)
            return _by_state(
                circuit,
                rule,
                own,
                [lives],
                lambda state, lives: lives if state == 0 or (state == 1 and lives) else (state + 1) % rule.states,
            )
    assert isinstance(rule, Marked)
    lives = next_cells(circuit, rule.base, planes[0], are_rows=True)
    beside = cache(lambda *states: _any_neighbour(circuit, rule, where(states.__contains__)))
    usual = _by_state(circuit, rule, own, [lives, beside(WALL)], _marked_state)
    return usual if rule.form == "History" else _super_planes(circuit, rule, own, lives, beside, usual)


def next_cells(circuit: Circuit, rule: LifeLike, lines: Lines, are_rows: bool) -> Value:
    if rule.counts:
        return circuit.apply(_by_count(rule.counts), lines[1], *_count(circuit, lines))
    block = [_sideways(circuit, words) for words in lines]
    in_reading_order = (cell for row in (block if are_rows else zip(*block, strict=True)) for cell in row)
    return circuit.apply(tuple(bool((rule.table >> cells) & 1) for cells in range(512)), *in_reading_order)


def _sideways(circuit: Circuit, words: Value) -> tuple[Value, Value, Value]:
    """For each cell: the one before it in its word, itself, and the one after."""
    one = circuit.vector([1] * circuit.vector.count)
    return circuit.builder.shl(words, one), words, circuit.builder.lshr(words, one)


def _count(circuit: Circuit, lines: Lines) -> list[Value]:
    """Of the eight neighbours, as bits worth 1, 2, 2 and 4. One adder across the lines serves for both sides."""
    before, cells, after = lines
    total, carry = (_sideways(circuit, circuit.apply(gate, cells, before, after))[::2] for gate in (_SUM, _CARRY))
    ones, twos = (*total, circuit.builder.xor(before, after)), (*carry, circuit.builder.and_(before, after))
    return [circuit.apply(gate, *bits) for bits in (ones, twos) for gate in (_SUM, _CARRY)]


def _any_neighbour(circuit: Circuit, rule: Marked, lines: Lines) -> Value:
    columns = [[lines[row] for row in range(3) if rule.neighbours & (256 >> (3 * row + column))] for column in range(3)]
    gathered = (_sideways(circuit, reduce(circuit.builder.or_, rows))[column] for column, rows in enumerate(columns))
    return reduce(circuit.builder.or_, gathered)


def _by_state(
    circuit: Circuit, rule: Transitions, own: Lines, inputs: Lines, result: Callable[..., int]
) -> list[Value]:
    """The planes of `result`, which is given a cell's state and a bit of each input."""
    cases = product(range(1 << len(own)), *[(0, 1)] * len(inputs))
    results = [result(*case) if case[0] < rule.states else 0 for case in cases]
    tables = (tuple(bool((state >> plane) & 1) for state in results) for plane in range(len(own)))
    return [circuit.apply(table, *reversed(own), *inputs) for table in tables]


def _marked_state(state: int, lives: int, is_beside_wall: int) -> int:
    """All of a History form, and what a Super form does without looking at its neighbours' states."""
    if is_beside_wall and (state in (7, 8) or state >= 13):
        return 0
    if state % 2:
        return state if lives and not is_beside_wall else _DEATHS.get(state, 0)
    if lives and state != WALL:
        return {4: 3, 8: 7}.get(state, 1)
    return 0 if state == 14 else state


def _super_planes(
    circuit: Circuit, rule: Marked, own: Lines, lives: Value, beside: Callable[..., Value], planes: list[Value]
) -> list[Value]:
    """Newborn cells inherit their parents' state, and the dead states from 16 up react to their neighbours."""
    both, either, not_ = circuit.builder.and_, circuit.builder.or_, circuit.builder.not_

    def is_in(planes: Lines, *states: int) -> Value:
        return circuit.apply(tuple(state in states for state in range(1 << len(planes))), *reversed(planes))

    def only(*states: int) -> Value:
        return not_(reduce(either, (beside(other) for other in live if other not in states)))

    live = range(1, rule.states, 2)
    is_born = both(is_in(planes, 1), not_(own[0]))
    stays_dead = both(not_(lives), not_(beside(WALL)))
    changes = [(both(is_born, only(7, *live[6:])), 13)]
    changes += [(both(is_born, both(beside(state), only(state, 7 if state < 13 else 3))), state) for state in live[4:]]
    for state, causes, result in (
        (16, (*live, 14), 14),
        (18, (22,), 22),
        (20, (18,), 18),
        (22, (20,), 20),
        (24, (*live, 14, 18), 18),
    ):
        changes.append((both(both(is_in(own, state), stays_dead), beside(*causes)), result))
    for cells, state in changes:  # A later one wins.
        planes = [
            either(plane, cells) if (state >> k) & 1 else both(plane, not_(cells)) for k, plane in enumerate(planes)
        ]
    return planes


def _by_count(counts: Counts) -> TruthTable:
    def lives(alive: int, ones: int, twos: int, more_twos: int, fours: int) -> bool:
        return ones + 2 * (twos + more_twos) + 4 * fours in counts[alive]

    return truth_table(5, lives)
