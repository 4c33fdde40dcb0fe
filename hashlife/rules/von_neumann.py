"""This module describes John von Neumann's rule of 29 states, with Renato Nobili's crossings and Tim Hutton's changes,
as Golly runs them.

State 0 is empty. States 1 to 8 are a cell under construction, which takes in a string of bits and then becomes a wire
or a confluent cell. From 9 come four kinds of wire, each pointing east, north, west or south: ordinary and special
ones, without and with a signal. A signal on one sort of wire destroys the other sort. From 25 come the confluent cells,
which fire two generations after all their inputs do.

Each rule is a function from a cell's state to its *outcomes*: conditions on the four neighbours, each with a result.
The first condition that holds wins.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

from hashlife.rules.table import VON_NEUMANN, Cases, Table, state_set

Alternative = dict[int, set[int]]
"""It holds if the neighbour on each of these sides is in one of these states."""
Condition = list[Alternative]
"""It holds if any of its alternatives does. So adding two conditions means "or", and `_both` means "and"."""
Outcomes = Iterator[tuple[Condition, int]]

_ALWAYS: Condition = [{}]
_NEVER: Condition = []
_ANY_STATE = set(range(32))

# The sides go anticlockwise, so adding 1 is a left turn. A wire's state is its kind plus the side that it points to.
_SIDES = range(4)
_EAST, _NORTH, _WEST, _SOUTH = _SIDES

_ORDINARY = 9
_ORDINARY_ON = 13
_SPECIAL = 17
_SPECIAL_ON = 21
_WIRES = (_ORDINARY, _ORDINARY_ON, _SPECIAL, _SPECIAL_ON)
_WITH_SIGNAL = {_ORDINARY: _ORDINARY_ON, _SPECIAL: _SPECIAL_ON}

_IDLE = 25
_PRIMED = 26
_FIRING = 27
_FIRING_AND_PRIMED = 28
# In the rules of 32 states, a confluent cell can be a crossing, which passes signals straight on.
_CROSSING_ACROSS = 29
_CROSSING_UPRIGHT = 30
_CROSSING_BOTH_WAYS = 31

_BUILT = {
    9: _ORDINARY + _WEST,
    10: _ORDINARY + _SOUTH,
    11: _SPECIAL + _EAST,
    12: _SPECIAL + _NORTH,
    13: _SPECIAL + _WEST,
    14: _SPECIAL + _SOUTH,
    15: _IDLE,
    16: _ORDINARY + _EAST,
    17: _ORDINARY + _NORTH,
}
"""A cell under construction has its bits so far as its state. These are the complete strings, and what they build."""


def _opposite(side: int) -> int:
    return (side + 2) % 4


def _heading_of(wire: int) -> int:
    return (wire - _ORDINARY) % 4


def _inputs_of(wire: int) -> list[int]:
    """Return the sides on which a wire takes signals, which are all but the one that it points to."""
    return [side for side in _SIDES if side != _heading_of(wire)]


def _inward(side: int, *kinds: int) -> set[int]:
    """Return the states of wires of those kinds that lie on that side and point at the cell."""
    return {kind + _opposite(side) for kind in kinds}


def _outward(side: int) -> set[int]:
    """Return the states of the wires that lie on that side and would take a signal from the cell."""
    return set(range(_ORDINARY, _IDLE)) - _inward(side, *_WIRES)


def _fed(*kinds: int, sides: Iterable[int] = _SIDES) -> Condition:
    """Require that a wire of one of those kinds points at the cell, from one of those sides."""
    return [{side: _inward(side, *kinds)} for side in sides]


def _fired(sides: Iterable[int]) -> Condition:
    """Require that a confluent cell or a crossing sends a signal from one of those sides."""
    condition = []
    for side in sides:
        crossing = _CROSSING_UPRIGHT if side in (_NORTH, _SOUTH) else _CROSSING_ACROSS
        condition.append({side: {_FIRING, _FIRING_AND_PRIMED, crossing, _CROSSING_BOTH_WAYS}})
    return condition


def _both(first: Condition, second: Condition) -> Condition:
    return [
        {side: one.get(side, _ANY_STATE) & other.get(side, _ANY_STATE) for side in one | other}
        for one, other in product(first, second)
    ]


def _all_inputs_on() -> Condition:
    """Require that some ordinary wire points at the cell, and that all those that do have a signal."""
    none_is_off = [{side: _ANY_STATE - _inward(side, _ORDINARY) for side in _SIDES}]
    return _both(_fed(_ORDINARY_ON), none_is_off)


def _two_in_and_two_out(pairs: Iterable[tuple[int, int]], *kinds: int) -> Condition:
    """Require that wires of those kinds come in on one of the pairs of sides, and wires lead away on the other two."""
    return [{side: _inward(side, *kinds) if side in pair else _outward(side) for side in _SIDES} for pair in pairs]


def _crossing(where: Condition) -> Outcomes:
    """Make the cell act as a crossing where that condition holds."""
    across = _fed(_ORDINARY_ON, sides=(_EAST, _WEST))
    upright = _fed(_ORDINARY_ON, sides=(_NORTH, _SOUTH))
    yield _both(where, _both(across, upright)), _CROSSING_BOTH_WAYS
    yield _both(where, across), _CROSSING_ACROSS
    yield _both(where, upright), _CROSSING_UPRIGHT
    yield where, _IDLE


def _confluence(state: int, moves_on: Condition = _ALWAYS) -> Outcomes:
    """Prime a confluent cell if all its inputs are on, and let one that is primed fire."""
    is_primed = state in (_PRIMED, _FIRING_AND_PRIMED)
    yield _all_inputs_on(), _FIRING_AND_PRIMED if is_primed else _PRIMED
    yield moves_on, _FIRING if is_primed else _IDLE


def _von_neumann(state: int) -> Outcomes:
    """Yield the outcomes of the rule of 29 states, for a cell under construction, a wire or a confluent cell."""
    if state < _ORDINARY:
        # A signal adds the bit 1, and none adds a 0. So empty space stays empty until the first signal.
        after_zero = 2 * state
        after_one = 2 * state + 1
        yield _fed(_ORDINARY_ON, _SPECIAL_ON), _BUILT.get(after_one, after_one)
        yield _ALWAYS, _BUILT.get(after_zero, after_zero)
    elif state < _IDLE:
        kind = _ORDINARY if state < _SPECIAL else _SPECIAL
        inputs = _inputs_of(state)
        yield _fed(_SPECIAL_ON if kind == _ORDINARY else _ORDINARY_ON), 0
        yield _fed(_ORDINARY_ON, _SPECIAL_ON, sides=inputs) + _fired(inputs), _WITH_SIGNAL[kind] + _heading_of(state)
        yield _ALWAYS, kind + _heading_of(state)
    else:
        yield _fed(_SPECIAL_ON), 0
        yield from _confluence(state)


def _nobili(state: int) -> Outcomes:
    """Follow von Neumann, except that a confluent cell can be a crossing, and waits while it has no output."""
    if state < _IDLE:
        yield from _von_neumann(state)
        return
    yield _fed(_SPECIAL_ON), 0
    yield from _crossing(_two_in_and_two_out(product((_EAST, _WEST), (_NORTH, _SOUTH)), _ORDINARY, _ORDINARY_ON))
    yield from _confluence(state, moves_on=[{side: _outward(side)} for side in _SIDES])
    yield _ALWAYS, state if state < _CROSSING_ACROSS else _IDLE


def _hutton(state: int) -> Outcomes:
    """Yield the outcomes of Hutton's rule, in which a wire builds and retracts with few signals."""
    if state < _ORDINARY:
        yield from _hutton_construction(state)
    elif state < _SPECIAL:
        yield from _hutton_ordinary(state)
    elif state < _IDLE:
        yield from _hutton_special(state)
    else:
        yield _fed(_SPECIAL_ON), 0
        if state == _IDLE:
            yield from _crossing(_two_in_and_two_out(combinations(_SIDES, 2), *_WIRES))
        elif state >= _CROSSING_ACROSS:
            yield from _crossing(_ALWAYS)
        yield from _confluence(state)


class _NewWire(NamedTuple):
    """This is a wire that is built in Hutton's rule. Its heading is relative to that of the wire which builds it."""

    kind: int
    left_turns: int


class _Construction(NamedTuple):
    """This is what becomes of a cell under construction in Hutton's rule."""

    after_one: int | _NewWire
    after_zero: int | _NewWire
    without_builder: int
    """The state that it takes instead of a new wire, if no wire with a signal points at it."""


_HUTTON_CONSTRUCTIONS = {
    0: _Construction(1, _NewWire(_ORDINARY, 0), 0),
    1: _Construction(3, 2, 2),
    2: _Construction(5, 4, 4),
    3: _Construction(7, 6, 6),
    4: _Construction(_NewWire(_ORDINARY, 2), 8, 8),
    5: _Construction(_NewWire(_SPECIAL, 0), _NewWire(_ORDINARY, 3), 7),
    6: _Construction(_NewWire(_SPECIAL, 2), _NewWire(_SPECIAL, 1), 17),
    7: _Construction(_IDLE, _NewWire(_SPECIAL, 3), 15),
    8: _Construction(_NewWire(_ORDINARY, 1), _NewWire(_ORDINARY, 0), 8),
}


def _hutton_construction(state: int) -> Outcomes:
    """Take an ordinary signal as the bit 1, and anything else as a 0."""
    construction = _HUTTON_CONSTRUCTIONS[state]
    for bit, built in ((_fed(_ORDINARY_ON), construction.after_one), (_ALWAYS, construction.after_zero)):
        if not isinstance(built, _NewWire):
            yield bit, built
            continue
        # If several wires could be the builder, this order decides.
        for side, builder in product((_WEST, _SOUTH, _EAST, _NORTH), (_ORDINARY_ON, _SPECIAL_ON)):
            # Golly adds 8 to the builder's state here, which takes a special builder on to the confluent states.
            is_past_wires = built == _NewWire(_SPECIAL, 0) and builder == _SPECIAL_ON
            kind = _IDLE if is_past_wires else built.kind
            yield _both(bit, _fed(builder, sides=[side])), kind + (_opposite(side) + built.left_turns) % 4
    yield _ALWAYS, construction.without_builder


def _hutton_ordinary(state: int) -> Outcomes:
    """The tip of a wire retracts once it has built a cell, and shows each 0 that it sends as a special wire."""
    heading = _heading_of(state)
    is_on = state >= _ORDINARY_ON
    signal = _fed(_ORDINARY_ON, sides=_inputs_of(state)) + _fired(_inputs_of(state))
    finishes_wire: Condition = [{heading: {8, 4 if is_on else 5, *range(_SPECIAL, _SPECIAL_ON)}}]
    finishes_confluent = [{heading: {7}}] if is_on else _NEVER
    goes_on_building = [{heading: {0, 1, 2, 3}}] if is_on else _NEVER
    yield _fed(_SPECIAL_ON), 0
    yield _both(signal, finishes_wire), 0
    yield _both(signal, finishes_confluent), 1
    yield signal, _ORDINARY_ON + heading
    yield finishes_confluent, 0
    yield goes_on_building, _SPECIAL_ON + heading
    yield _ALWAYS, _ORDINARY + heading


def _hutton_special(state: int) -> Outcomes:
    """A special wire with a signal may be the tip of an ordinary one, which is sending a 0."""
    heading = _heading_of(state)
    if state >= _SPECIAL_ON:
        early_construction: Condition = [{heading: {1, 2, 3, 4}}]
        late_construction: Condition = [{heading: {5, 6, 7, 8}}]
        nothing_ahead: Condition = [{heading: {0}}]
        yield _both(early_construction, _fed(_ORDINARY_ON)), _ORDINARY_ON + heading
        yield _both(early_construction, _fed(_ORDINARY)), state
        yield _both(late_construction, _fed(_ORDINARY_ON)), 0
        yield _both(late_construction, _fed(_ORDINARY)), _ORDINARY + heading
        yield _both(nothing_ahead, _fed(_SPECIAL_ON)), state
        yield nothing_ahead, _SPECIAL + heading
    yield _fed(_ORDINARY_ON), 0
    yield _fed(_SPECIAL_ON, sides=_inputs_of(state)) + _fired(_inputs_of(state)), _SPECIAL_ON + heading
    yield _ALWAYS, _SPECIAL + heading


def _cases(outcomes_of: Callable[[int], Outcomes], states: int) -> Cases:
    """Write a rule's outcomes as the lines of a table, one for each alternative that can hold."""
    lines = []
    for state in range(states):
        for condition, result in outcomes_of(state):
            for alternative in condition:
                around = [state_set(alternative.get(side, range(states))) for side in (_NORTH, _EAST, _SOUTH, _WEST)]
                if all(around):
                    lines.append(((1 << state, *around), result))
    return Cases(VON_NEUMANN, lines)


_COLOURS = {
    **dict.fromkeys(range(1, _ORDINARY), (235, 90, 70)),
    **dict.fromkeys(range(_ORDINARY, _ORDINARY_ON), (90, 110, 245)),
    **dict.fromkeys(range(_ORDINARY_ON, _SPECIAL), (70, 235, 110)),
    **dict.fromkeys(range(_SPECIAL, _SPECIAL_ON), (235, 70, 90)),
    **dict.fromkeys(range(_SPECIAL_ON, _IDLE), (200, 100, 255)),
    _IDLE: (245, 240, 130),
    **dict.fromkeys(range(_PRIMED, _CROSSING_BOTH_WAYS + 1), (255, 160, 50)),
}
_NAMES = [
    "empty",
    "being built, no bits yet",
    *(f"being built, after {bits}" for bits in ("0", "1", "00", "01", "10", "11", "000")),
    *(
        f"{kind} wire going {heading}{signal}"
        for kind in ("ordinary", "special")
        for signal in ("", ", with a signal")
        for heading in ("east", "north", "west", "south")
    ),
    "confluent, idle",
    "confluent, about to fire",
    "confluent, firing",
    "confluent, firing and about to fire again",
    "crossing, with a signal across",
    "crossing, with a signal up or down",
    "crossing, with signals both ways",
]


def _table(name: str, states: int, outcomes_of: Callable[[int], Outcomes]) -> Table:
    return Table(
        name=name,
        states=states,
        make_cases=partial(_cases, outcomes_of, states),
        colours={state: _COLOURS[state] for state in range(1, states)},
        names=dict(enumerate(_NAMES[:states])),
    )


TABLES = [_table("JvN29", 29, _von_neumann), _table("Nobili32", 32, _nobili), _table("Hutton32", 32, _hutton)]
