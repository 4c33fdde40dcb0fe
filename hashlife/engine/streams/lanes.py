"""Lanes, and the scratch space in which one node's are worked out.

An axis is a direction of travel, and a lane is a line of cells along it. The cell (x, y) is on lane `a * x + b * y`, or
31 more if b is negative. So the lanes of a leaf fit one word, from bit 0 up.
"""

import numpy as np

from hashlife.jit import helper, view_as
from hashlife.jit.intrinsics import Struct, struct_type, words_at

PERIOD = 4
AXES = np.array([[1, 1, 1, -1], [1, -1, 1, 1], [2, 0, 0, 1], [0, 2, 1, 0]], np.int64)
"""For each: how far a glider or a lightweight spaceship moves east and south in a period, and then a and b."""
COURSES = 3
"""Course 0 is backwards along the axis, 1 is to stay, and 2 is forwards."""
OCCUPIED, REFUTED, SETS = 0, 1, 1 + COURSES
"""Sets of lanes, as arrays of bits: those that have cells in any phase, and for each course those where it fails."""

_SCRATCH = struct_type(
    *("height", "axis", "a", "b"),
    *("sets", "set_bytes", "first_byte"),  # Each set begins at that byte of all lanes.
    *("bands", "most_bands", "squares", "count", "most_squares"),
    *("work", "saved"),  # In parts of a solved node.
    "probed",  # The address of a word for each set.
)
PARTS = 16
_BAND = struct_type("first", "last", "course")
"""Bands are listed by their lanes, and a last one lies beyond them all. Neighbours on one course count as one."""
_SQUARE = np.dtype([("ids", "i4", (4,)), *((name, "i4") for name in ("height", "x", "y", "parent"))])
"""A place in a node, counted in sides of that height. Squares are listed a height at a time, from the top down."""
_SCRATCH_BYTES, _BAND_BYTES, _SQUARE_BYTES = _SCRATCH.itemsize, _BAND.itemsize, _SQUARE.itemsize
_SHARE = 64
"""Of the scratch space, for each set, and for the bands."""

scratch_at, _band_at, _square_at = view_as(_SCRATCH), view_as(_BAND), view_as(_SQUARE)


@helper
def lay_out(start: int, stop: int, height: int, most_squares: int) -> None:
    scratch, share = scratch_at(start), (stop - start) // _SHARE & -8
    scratch.height, scratch.work, scratch.saved = height, 0, 0
    scratch.probed = start + _SCRATCH_BYTES
    scratch.sets, scratch.set_bytes = scratch.probed + 8 * SETS, share
    scratch.bands, scratch.most_bands = scratch.sets + SETS * share, share // _BAND_BYTES
    scratch.squares = (scratch.bands + share + _SQUARE_BYTES - 1) & -_SQUARE_BYTES
    scratch.most_squares = min((stop - scratch.squares) // _SQUARE_BYTES, most_squares)


@helper
def band(scratch: Struct, place: int) -> Struct:
    return _band_at(scratch.bands + place * _BAND_BYTES)


@helper
def square_address(scratch: Struct, place: int) -> int:
    return int(scratch.squares + place * _SQUARE_BYTES)


@helper
def square(scratch: Struct, place: int) -> Struct:
    return _square_at(square_address(scratch, place))


@helper
def lanes_from(scratch: Struct, which: int, byte: int) -> Struct:
    """The words of a set."""
    return words_at(scratch.sets + which * scratch.set_bytes + byte - scratch.first_byte)
