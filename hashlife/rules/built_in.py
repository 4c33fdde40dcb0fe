"""These tables need no file."""

from hashlife.rules import von_neumann
from hashlife.rules.names import key_of
from hashlife.rules.rings import arrangements
from hashlife.rules.table import MOORE, VON_NEUMANN, Cases, Line, Table, state_set

_LOOP_CHANGES = {
    (0, 1): "0007 1232 1242 1262 1272 1275 1422 1432 1442 1472 1625 1722 1752 1762 1772 2527",
    (0, 2): "0001 0011 0012 0013 0021 0026 0027 0062 0072 0102 0232 0522",
    (0, 3): "0006",
    (0, 5): "0052 0212 1252 1725",
    (1, 0): "0271",
    (1, 2): "1152",
    (1, 3): "0226",
    (1, 4): "0024 0124 0224 0242 0264 1124 1224 1242 2224 2243 2324",
    (1, 5): "2425 2527",
    (1, 6): "0202 0262",
    (1, 7): "0007 0027 0127 0227 0232 0267 0272 0542 1127 1227 1272 2227 2254 2327 2426",
    (2, 0): "0025 0252",
    (2, 1): "0007 0232 0552 1126",
    (2, 3): "0042 0207",
    (2, 5): "0057 0572",
    (2, 6): "0032 0321 0322",
    (2, 7): "0051",
    (3, 0): "0122",
    (3, 1): "0004 0042 0102 0251",
    (3, 2): "0002 0062",
    (3, 6): "0007",
    (4, 0): "0112 0122 0125 0212 0252",
    (4, 1): "0222 0322",
    (4, 6): "0232",
    (5, 0): "0052 0222 1222",
    (5, 2): "0002 0023 0027 0202 0212 0215 0272 1212 1242 1272",
    (5, 4): "0224",
    (6, 0): "0212",
    (6, 1): "0001 0002 1213",
    (6, 5): "1212 1222",
    (7, 0): "0112 0122 0125 0212 0272",
    (7, 1): "0222 0225 0232",
    (7, 5): "0252",
}
"""This is Christopher Langton's rule of 1984. For a state and the next, it lists the north, east, south and west
neighbours that cause the change. They may be turned any way."""


def _langtons_loops() -> Cases:
    lines = []
    for (state, result), causes in _LOOP_CHANGES.items():
        for digits in causes.split():
            ring = [state_set([int(digit)]) for digit in digits]
            lines += [((state_set([state]), *turned), result) for turned in arrangements(ring, "rotate4")]
    return Cases(VON_NEUMANN, lines)


def _wireworld() -> Cases:
    """Return Brian Silverman's rule: a head becomes a tail, then wire, which is a head again beside one or two."""
    empty, head, tail, wire = range(4)
    is_head = state_set([head])
    is_no_head = state_set([empty, tail, wire])
    any_ring = (is_head | is_no_head,) * 8
    lines: list[Line] = [((is_head, *any_ring), tail), ((state_set([tail]), *any_ring), wire)]
    for heads in (1, 2):
        ring = [is_head] * heads + [is_no_head] * (8 - heads)
        lines += [((state_set([wire]), *arranged), head) for arranged in arrangements(ring, "permute")]
    return Cases(MOORE, lines)


_LOOP_COLOURS = [
    (60, 90, 255),
    (235, 60, 60),
    (60, 220, 90),
    (250, 230, 60),
    (235, 80, 235),
    (250, 250, 250),
    (70, 230, 235),
]
_LOOP_NAMES = [
    "empty",
    "core",
    "sheath",
    "turn in progress",
    "signal to turn left",
    "signal to part from the parent",
    "signal to start an arm",
    "signal to grow",
]
_TABLES = [
    Table(
        name="WireWorld",
        states=4,
        make_cases=_wireworld,
        colours={1: (70, 150, 255), 2: (250, 250, 250), 3: (235, 135, 40)},
        names={0: "empty", 1: "head of a signal", 2: "tail of a signal", 3: "wire"},
    ),
    Table(
        name="Langtons-Loops",
        states=8,
        make_cases=_langtons_loops,
        colours=dict(enumerate(_LOOP_COLOURS, 1)),
        names=dict(enumerate(_LOOP_NAMES)),
    ),
    *von_neumann.TABLES,
]
_BY_KEY = {key_of(table.name): table for table in _TABLES}
# Early versions of Golly had other names for two of them.
_BY_KEY |= {"jvn32": _BY_KEY["nobili32"], "modjvn32": _BY_KEY["hutton32"]}


def built_in(name: str) -> Table | None:
    """Return the built-in table of that name, if there is one. Case, hyphens and apostrophes do not matter."""
    return _BY_KEY.get(key_of(name))
