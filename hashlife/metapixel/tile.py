"""This module describes the OTCA metapixel: its cells, how it is programmed, and where it shows whether it is on.

A tile fills 2048x2048 cells and overhangs them by five on each side. Places count from that square's corner.
"""

from collections.abc import Iterable
from functools import cache
from itertools import product

import hashlife_catalog
from hashlife.geometry import substitute
from hashlife.pattern import Pattern, tree_of
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.reframe import reframe

Cell = tuple[int, int]

PITCH = 2048
"""Tiles lie so many cells apart."""
HEIGHT = 6
"""A node of this height is one pitch wide."""
OVERHANG = 5
PERIOD = 35328

BIRTH_CELLS = [(148, y) for y in (1516, 1506, 1496, 1470, 1460, 1450, 1424, 1414, 1404)]
SURVIVAL_CELLS = [(162, y + 2) for _, y in BIRTH_CELLS]
"""For each number of neighbours, one cell programs birth and one survival. Each completes an eater."""

# At the end of a period, these cells tell all that `demetafy` needs. Each is alive just when its name says.
ALWAYS_THERE = (570, 1965)
WHEN_OFF = (569, 1971)
WHEN_IT_WAS_ON = (1011, 1030)
"""This one is in the display, which lags one period behind."""
WHEN_NEW = (18, 1440)

SIDES = [(0, -1), (1, 0), (0, 1), (-1, 0)]
CORNERS = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
DIRECTIONS = SIDES + CORNERS
"""These are the directions to a tile's neighbours. Each list goes clockwise, from the north or the north-west."""
LINKED_CORNERS = {"": CORNERS, "H": CORNERS[::2], "V": []}
"""A tile is wired to its neighbours at these corners, by the rule's suffix, and always at its sides."""

# In its first period, a tile burns a fuse towards each neighbour, which removes an eater from their link.
# A side's fuse is lit by the neighbour itself, and a corner's by a spaceship. These are at the north and north-west.
_SIDE_FUSE = (1001, 0)
_SIDE_EATER = (1045, 0)
_CORNER_EATER = (92, 1)
_CORNER_SHIP = [(9, 0), (10, 0), (11, 0), (12, 0), (8, 1), (12, 1), (12, 2), (8, 3), (11, 3)]

_FUSE_BAND = 14
"""The fuses and the links lie within so many cells of the square's edge."""
_CHANGEABLE_BOXES = [
    Box.spanning(118, 1391, 192, 1533),  # The eaters that program the rule.
    Box.spanning(18, 1440, 96, 1488),  # What is used up in the first period.
    Box.spanning(219, 1993, 271, 2039),  # What differs between published builds of the tile.
    # Gliders that are there only at first.
    Box.spanning(34, 1187, 42, 1194),
    Box.spanning(2015, 1776, 2019, 1783),
    Box.spanning(488, 1976, 490, 1978),
    # Signals to the display.
    Box.spanning(202, 1745, 205, 1749),
    Box.spanning(471, 1852, 475, 1855),
]
"""Healthy tiles can differ in these, beside the band and what tells on from off."""


def lighter(direction: Cell) -> Cell:
    """Return a cell that is alive in a new tile if it is going to link up in that direction."""
    return _turned(_SIDE_FUSE if direction in SIDES else _CORNER_SHIP[0], direction)


def blocker(direction: Cell) -> Cell:
    """Return a cell that is alive in an older tile if it has not linked up in that direction."""
    return _turned(_SIDE_EATER if direction in SIDES else _CORNER_EATER, direction)


def _turned(cell: Cell, direction: Cell) -> Cell:
    """Turn a cell about the tile's centre, from the north side or the north-west corner to that direction."""
    quarter_turns = (SIDES if direction in SIDES else CORNERS).index(direction)
    x, y = cell
    for _ in range(quarter_turns):
        x, y = PITCH - 1 - y, x
    return x, y


@cache
def _unprogrammed(name: str) -> Pattern:
    """Return the cells of one of the catalog's tiles."""
    entry = hashlife_catalog.find(name)
    assert entry
    return Pattern(entry.read(memory_cap()).tree)


def off_tile(birth: Iterable[int] = (), survival: Iterable[int] = (), suffix: str = "") -> Pattern:
    """Return a new tile that is off, and is programmed for those counts on the neighbourhood with that suffix."""
    program = [BIRTH_CELLS[count] for count in birth] + [SURVIVAL_CELLS[count] for count in survival]
    unlinked = [corner for corner in CORNERS if corner not in LINKED_CORNERS[suffix]]
    unwanted_ships = [_turned(cell, corner) for corner in unlinked for cell in _CORNER_SHIP]
    return (_unprogrammed("otca-off") | Pattern.from_cells(program)) - Pattern.from_cells(unwanted_ships)


@cache
def switch() -> Pattern:
    """Return the cells in which an on tile differs from an off one."""
    return _unprogrammed("otca-on") ^ _unprogrammed("otca-off")


@cache
def changeable() -> Pattern:
    """Return the cells in which healthy tiles can differ from each other at the end of a period."""
    square = Box(0, 0, PITCH, PITCH)
    band = _solid(square.pad(OVERHANG)) - _solid(square.pad(-_FUSE_BAND))
    cells = band | switch()
    for box in _CHANGEABLE_BOXES:
        cells |= _solid(box)
    return cells


def _solid(box: Box) -> Pattern:
    return Pattern(substitute.solid(box, memory_cap()))


def tiled(cells: Pattern, tile: Pattern) -> Pattern:
    """Lay a copy of the tile for each live cell.

    Only a square of one pitch can take the place of a cell. The tile is a little wider, so it is cut into four such
    squares, which are laid one after another.
    """
    cap = memory_cap()
    result = Pattern()
    for x, y in product((-OVERHANG, PITCH - OVERHANG), repeat=2):
        square = reframe(tree_of(tile), x, y, HEIGHT, cap)
        result |= Pattern(substitute.substitute(tree_of(cells), square, cap))
    return result
