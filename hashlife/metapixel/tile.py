"""The OTCA metapixel: its cells, how it is programmed, and where it keeps its state.

A tile fills 2048x2048 cells and overhangs them by five on each side. Places count from that square's corner.
"""

from collections.abc import Iterable
from functools import cache, reduce
from operator import or_

import hashlife_catalog
from hashlife.geometry import substitute
from hashlife.pattern import Pattern, tree_of
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.reframe import reframe

HEIGHT, PITCH, OVERHANG, PERIOD = 6, 2048, 5, 35328

Cell = tuple[int, int]

BIRTH_CELLS = [(148, y) for y in (1516, 1506, 1496, 1470, 1460, 1450, 1424, 1414, 1404)]
SURVIVAL_CELLS = [(162, y + 2) for _, y in BIRTH_CELLS]
"""By the number of neighbours. Each completes an eater in the rule table."""

# At the end of a period, one cell of each of these tells all that demetafy needs.
ALWAYS_THERE = (570, 1965)
WHEN_OFF = (569, 1971)
WHEN_IT_WAS_ON = (1011, 1030)
"""In the display, which lags one period behind."""
WHEN_NEW = (18, 1440)

SIDES = [(0, -1), (1, 0), (0, 1), (-1, 0)]
CORNERS = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
NEIGHBOURHOODS = {"": CORNERS, "H": CORNERS[::2], "V": []}
"""The corners at which a tile is wired to its neighbours, by the rule's suffix."""

# In its first period, a tile burns a fuse towards each neighbour, which removes an eater from their link.
# A side's fuse is lit by the neighbour itself, and a corner's by a spaceship.
_SIDE_FUSE, _SIDE_EATER, _CORNER_EATER = (1001, 0), (1045, 0), (92, 1)
_CORNER_SHIP = [(9, 0), (10, 0), (11, 0), (12, 0), (8, 1), (12, 1), (12, 2), (8, 3), (11, 3)]

# Left, top, right and bottom of what differs between healthy tiles, apart from the display and the state.
_RULE_TABLE, _USED_UP = (118, 1391, 192, 1533), (18, 1440, 96, 1488)
_FIRST_GLIDERS = [(34, 1187, 42, 1194), (2015, 1776, 2019, 1783), (488, 1976, 490, 1978)]
_DISPLAY_SIGNALS = [(202, 1745, 205, 1749), (471, 1852, 475, 1855)]
_DIFFERS_BY_BUILD = (219, 1993, 271, 2039)
_FUSE_BAND = 14


def _turned(cell: Cell, direction: Cell) -> Cell:
    """From the north side or north-west corner to another."""
    x, y = cell
    for _ in range((SIDES if direction in SIDES else CORNERS).index(direction)):
        x, y = PITCH - 1 - y, x
    return x, y


def lighter(direction: Cell) -> Cell:
    """A cell that a new tile has if it will link up in that direction."""
    return _turned(_SIDE_FUSE if direction in SIDES else _CORNER_SHIP[0], direction)


def blocker(direction: Cell) -> Cell:
    """A cell that an older tile has if it has not."""
    return _turned(_SIDE_EATER if direction in SIDES else _CORNER_EATER, direction)


@cache
def _blank(state: str) -> Pattern:
    entry = hashlife_catalog.find(f"otca-{state}")
    assert entry
    return Pattern(entry.read(memory_cap()).tree)


def off_tile(birth: Iterable[int] = (), survival: Iterable[int] = (), suffix: str = "") -> Pattern:
    table = [*(BIRTH_CELLS[count] for count in birth), *(SURVIVAL_CELLS[count] for count in survival)]
    unwired = [corner for corner in CORNERS if corner not in NEIGHBOURHOODS[suffix]]
    ships = [_turned(cell, corner) for corner in unwired for cell in _CORNER_SHIP]
    return (_blank("off") | Pattern.from_cells(table)) - Pattern.from_cells(ships)


@cache
def switch() -> Pattern:
    """The cells in which an on tile differs from an off one."""
    return _blank("on") ^ _blank("off")


@cache
def changeable() -> Pattern:
    """Outside these cells, every healthy tile is the same at the end of every period."""

    def solid(left: int, top: int, right: int, bottom: int) -> Pattern:
        return Pattern(substitute.solid(Box.spanning(left, top, right, bottom), memory_cap()))

    outer, inner = PITCH - 1 + OVERHANG, PITCH - 1 - _FUSE_BAND
    band = solid(-OVERHANG, -OVERHANG, outer, outer) - solid(_FUSE_BAND, _FUSE_BAND, inner, inner)
    boxes = [_RULE_TABLE, _USED_UP, _DIFFERS_BY_BUILD, *_FIRST_GLIDERS, *_DISPLAY_SIGNALS]
    return reduce(or_, (solid(*box) for box in boxes), band | switch())


def tiled(cells: Pattern, tile: Pattern) -> Pattern:
    """A copy of the tile for each live cell. What overhangs its square is laid in three more passes."""
    cap, result = memory_cap(), Pattern()
    for x, y in ((x, y) for x in (0, PITCH) for y in (0, PITCH)):
        square = reframe(tree_of(tile), x - OVERHANG, y - OVERHANG, HEIGHT, cap)
        result |= Pattern(substitute.substitute(tree_of(cells), square, cap))
    return result
