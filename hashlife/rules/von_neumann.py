"""John von Neumann's rule of 29 states, with Renato Nobili's crossings and Tim Hutton's changes, as Golly runs them.

States 1 to 8 are a cell under construction. From 9 come the wires, four of each kind, pointing east, north, west and
south. From 25 come the confluent cells, which fire two generations after all their inputs do.

A condition is a list of alternatives, each with the states that it allows on some sides. The first match wins.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product

from hashlife.rules.table import VON_NEUMANN, Cases, Table

Condition = list[dict[int, set[int]]]
Outcomes = Iterator[tuple[Condition, int]]

_SIDES = EAST, NORTH, WEST, SOUTH = range(4)
_ORDINARY, _ORDINARY_ON, _SPECIAL, _SPECIAL_ON = _WIRES = 9, 13, 17, 21
_IDLE, _PRIMED, _FIRING, _FIRING_AGAIN, _ACROSS, _UPRIGHT, _BOTH_WAYS = range(25, 32)
_ALWAYS: Condition = [{}]
_BUILT = (11, 12, 17, 18, 19, 20, _IDLE, 9, 10)
"""What construction ends in, after the states 1 to 8 that its bits count through."""


def _inward(side: int, *kinds: int) -> set[int]:
    return {kind + (side + 2) % 4 for kind in kinds}


def _fed(*kinds: int, sides: Iterable[int] = _SIDES) -> Condition:
    return [{side: _inward(side, *kinds)} for side in sides]


def _fired(sides: Iterable[int]) -> Condition:
    return [{side: {_FIRING, _FIRING_AGAIN, _UPRIGHT if side % 2 else _ACROSS, _BOTH_WAYS}} for side in sides]


def _outward(side: int) -> set[int]:
    return set(range(_ORDINARY, _IDLE)) - _inward(side, *_WIRES)


def _both(first: Condition, second: Condition) -> Condition:
    everything = set(range(32))
    return [
        {side: a.get(side, everything) & b.get(side, everything) for side in a | b} for a, b in product(first, second)
    ]


def _all_inputs_on() -> Condition:
    return _both(_fed(_ORDINARY_ON), [{side: set(range(32)) - _inward(side, _ORDINARY) for side in _SIDES}])


def _crossing(where: Condition) -> Outcomes:
    across, upright = _fed(_ORDINARY_ON, sides=(EAST, WEST)), _fed(_ORDINARY_ON, sides=(NORTH, SOUTH))
    for signals, state in (
        (_both(across, upright), _BOTH_WAYS),
        (across, _ACROSS),
        (upright, _UPRIGHT),
        (_ALWAYS, _IDLE),
    ):
        yield _both(where, signals), state


def _with_inputs(pairs: Iterable[tuple[int, int]], *kinds: int) -> Condition:
    """Wires of those kinds come in on a pair of sides, and wires lead away on the other two."""
    return [{side: _inward(side, *kinds) if side in pair else _outward(side) for side in _SIDES} for pair in pairs]


def _von_neumann(state: int, has_crossings: bool = False) -> Outcomes:
    if state < _ORDINARY:
        for pulse, built in ((_fed(_ORDINARY_ON, _SPECIAL_ON), 2 * state + 1), (_ALWAYS, 2 * state)):
            yield pulse, built if built < _ORDINARY else _BUILT[built - _ORDINARY]
    elif state < _IDLE:
        heading, kind = (state - _ORDINARY) % 4, _ORDINARY if state < _SPECIAL else _SPECIAL
        inputs = [side for side in _SIDES if side != heading]
        yield _fed(_SPECIAL_ON if kind == _ORDINARY else _ORDINARY_ON), 0
        yield _fed(_ORDINARY_ON, _SPECIAL_ON, sides=inputs) + _fired(inputs), kind + 4 + heading
        yield _ALWAYS, kind + heading
    else:
        yield _fed(_SPECIAL_ON), 0
        if has_crossings:
            yield from _crossing(_with_inputs(product((EAST, WEST), (NORTH, SOUTH)), _ORDINARY, _ORDINARY_ON))
        is_primed = state in (_PRIMED, _FIRING_AGAIN)
        yield _all_inputs_on(), _FIRING_AGAIN if is_primed else _PRIMED
        # Nobili's confluent cell holds its state while no wire leads away.
        yield [{side: _outward(side)} for side in _SIDES] if has_crossings else _ALWAYS, _FIRING if is_primed else _IDLE
        yield _ALWAYS, state if state < _ACROSS else _IDLE


def _hutton(state: int) -> Outcomes:
    if state < _ORDINARY:
        yield from _hutton_construction(state)
    elif state < _IDLE:
        yield from _hutton_ordinary(state) if state < _SPECIAL else _hutton_special(state)
    else:
        yield _fed(_SPECIAL_ON), 0
        if state == _IDLE or state >= _ACROSS:
            pairs = [(first, second) for first in _SIDES for second in range(first)]
            yield from _crossing(_with_inputs(pairs, *_WIRES) if state == _IDLE else _ALWAYS)
        is_primed = state in (_PRIMED, _FIRING_AGAIN)
        yield _all_inputs_on(), _FIRING_AGAIN if is_primed else _PRIMED
        yield _ALWAYS, _FIRING if is_primed else _IDLE


def _hutton_construction(state: int) -> Outcomes:
    """A new wire's heading is relative to that of the wire which builds it."""
    one = _fed(_ORDINARY_ON)
    # For a 1 and for a 0: a state, or a kind of wire and its left turns. The last is for when no wire builds it.
    outcomes: list[tuple[int | tuple[int, int], int | tuple[int, int], int]] = [
        (1, (_ORDINARY, 0), 0),
        (3, 2, 2),
        (5, 4, 4),
        (7, 6, 6),
        ((_ORDINARY, 2), 8, 8),
        ((_SPECIAL, 0), (_ORDINARY, 3), 7),
        ((_SPECIAL, 2), (_SPECIAL, 1), 17),
        (_IDLE, (_SPECIAL, 3), 15),
        ((_ORDINARY, 1), (_ORDINARY, 0), 8),
    ]
    for bit, built in zip((one, _ALWAYS), outcomes[state], strict=False):
        if isinstance(built, int):
            yield bit, built
            continue
        for side, builder in product((WEST, SOUTH, EAST, NORTH), (_ORDINARY_ON, _SPECIAL_ON)):
            kind = _IDLE if built == (_SPECIAL, 0) and builder == _SPECIAL_ON else built[0]
            yield _both(bit, _fed(builder, sides=[side])), kind + (side + 2 + built[1]) % 4
    yield _ALWAYS, outcomes[state][2]


def _hutton_ordinary(state: int) -> Outcomes:
    """The tip of a wire retracts once it has built a cell, and shows each 0 that it sends as a special wire."""
    heading, is_on = (state - _ORDINARY) % 4, state >= _ORDINARY_ON
    inputs = [side for side in _SIDES if side != heading]
    signal = _fed(_ORDINARY_ON, sides=inputs) + _fired(inputs)
    builds_confluent: Condition = [{heading: {7}}] * is_on
    yield _fed(_SPECIAL_ON), 0
    yield _both(signal, [{heading: {8, 4 if is_on else 5, *range(_SPECIAL, _SPECIAL_ON)}}]), 0
    yield _both(signal, builds_confluent), 1
    yield signal, _ORDINARY_ON + heading
    yield builds_confluent, 0
    yield [{heading: {0, 1, 2, 3}}] * is_on, _SPECIAL_ON + heading
    yield _ALWAYS, _ORDINARY + heading


def _hutton_special(state: int) -> Outcomes:
    heading = (state - _ORDINARY) % 4
    inputs = [side for side in _SIDES if side != heading]
    if state >= _SPECIAL_ON:
        for ahead, on_one, on_zero in (
            ({1, 2, 3, 4}, _ORDINARY_ON + heading, state),
            ({5, 6, 7, 8}, 0, _ORDINARY + heading),
        ):
            yield _both([{heading: ahead}], _fed(_ORDINARY_ON)), on_one
            yield _both([{heading: ahead}], _fed(_ORDINARY)), on_zero
        yield _both([{heading: {0}}], _fed(_SPECIAL_ON)), state
        yield [{heading: {0}}], _SPECIAL + heading
    yield _fed(_ORDINARY_ON), 0
    yield _fed(_SPECIAL_ON, sides=inputs) + _fired(inputs), _SPECIAL_ON + heading
    yield _ALWAYS, _SPECIAL + heading


def _cases(outcomes: "partial[Outcomes]", states: int) -> Cases:
    def allowed(alternative: dict[int, set[int]], side: int) -> int:
        return sum(1 << state for state in alternative[side]) if side in alternative else (1 << states) - 1

    lines = [
        ((1 << state, *(allowed(alternative, side) for side in (NORTH, EAST, SOUTH, WEST))), result)
        for state in range(states)
        for condition, result in outcomes(state)
        for alternative in condition
        if all(alternative.values())
    ]
    return Cases(VON_NEUMANN, lines)


_HUES = [(235, 90, 70)] * 8 + [(90, 110, 245)] * 4 + [(70, 235, 110)] * 4 + [(235, 70, 90)] * 4 + [(200, 100, 255)] * 4
_COLOURS = dict(enumerate([*_HUES, (245, 240, 130), *[(255, 160, 50)] * 6], 1))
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
TABLES = [
    Table(name, states, "", partial(_cases, outcomes, states), colours=_COLOURS, names=dict(enumerate(_NAMES)))
    for name, states, outcomes in [
        ("JvN29", 29, partial(_von_neumann)),
        ("Nobili32", 32, partial(_von_neumann, has_crossings=True)),
        ("Hutton32", 32, partial(_hutton)),
    ]
]
