"""This module defines lanes, and the scratch space in which one node's are worked out.

An *axis* is a direction of travel, and a *lane* is a line of cells along it. The cell (x, y), counted from the node's
corner, is on lane `a * x + b * y`, or 31 more if b is negative. So the lanes of a leaf fit one word, from bit 0 up.

A *course* is what something does in one period: it moves backwards along the axis, stays, or moves forwards. A *band*
is a range of lanes whose cells all follow one course.
"""

from typing import Annotated

import numpy as np

from hashlife.jit import helper, view_as
from hashlife.jit.arrays import IntArray, Pointer
from hashlife.jit.bits import round_up
from hashlife.jit.intrinsics import words_at
from hashlife.jit.structs import Inline, Int32, Struct

PERIOD = 4
"""This is the period of the glider and of the three common spaceships."""

AXES = np.array([[1, 1, 1, -1], [1, -1, 1, 1], [2, 0, 0, 1], [0, 2, 1, 0]], np.int64)
"""Each row is an axis, with the four columns that are named here."""
EAST_STEP = 0
SOUTH_STEP = 1
"""A glider or a lightweight spaceship moves forwards so far in a period."""
A = 2
B = 3

COURSES = 3
STAYING = 1
"""Course 0 is backwards, 1 is to stay, and 2 is forwards."""

# Four sets of lanes are kept, each as an array of bits.
OCCUPIED = 0
"""These lanes have cells in some phase of the period."""
REFUTED = 1
"""The set `REFUTED + course` has the lanes on which the period does not end as that course says it would."""
SETS = REFUTED + COURSES

PARTS = 16
"""Work is counted in so many parts of a solved node."""
_SHARE = 64
"""Each set gets one part in so many of the scratch space, and so do the bands. The squares need far more."""


class Scratch(Struct):
    """This heads the scratch space for one node. The fields that are arrays hold their addresses."""

    height: int
    axis: int
    a: int
    b: int
    sets: int
    set_bytes: int
    first_byte: int
    """Each set begins with the lane that is eight times this."""
    bands: int
    most_bands: int
    squares: int
    count: int
    """So many squares are listed."""
    most_squares: int
    work: int
    saved: int
    """This estimates the work that the walk would have taken."""
    probed: int
    """This is an array with a word for each set, which the probe fills."""


class Band(Struct):
    """Bands are listed in the order of their lanes, and after the last comes one that begins beyond all lanes."""

    first: int
    last: int
    course: int


class Square(Struct):
    """This is a place in a node, counted in sides of its own height. They are listed from the top height down.

    The proof and the move each say what they keep in the `ids`.
    """

    ids: Annotated[IntArray[np.int32], Inline(np.int32, 4)]
    height: Int32
    x: Int32
    y: Int32
    parent: Int32
    """This is four times the parent's place in the list, plus the quarter of it that this square is."""


_SCRATCH_BYTES = Scratch.nbytes
_BAND_BYTES = Band.nbytes
_SQUARE_BYTES = Square.nbytes

scratch_at = view_as(Scratch)
_band_at = view_as(Band)
_square_at = view_as(Square)


@helper
def lay_out(start: int, stop: int, height: int, most_squares: int) -> None:
    """Divide the memory between two addresses into a scratch space for a node of that height."""
    share = 8 * ((stop - start) // (8 * _SHARE))  # It is a whole number of words.
    scratch = scratch_at(start)
    scratch.height = height
    scratch.work = 0
    scratch.saved = 0
    scratch.probed = start + _SCRATCH_BYTES
    scratch.sets = scratch.probed + 8 * SETS
    scratch.set_bytes = share
    scratch.bands = scratch.sets + SETS * share
    scratch.most_bands = share // _BAND_BYTES
    scratch.squares = round_up(scratch.bands + share, _SQUARE_BYTES)
    scratch.most_squares = min((stop - scratch.squares) // _SQUARE_BYTES, most_squares)


@helper
def band(scratch: Scratch, place: int) -> Band:
    """Return the band at a place in the list."""
    return _band_at(scratch.bands + place * _BAND_BYTES)


@helper
def square_address(scratch: Scratch, place: int) -> int:
    """Return the address of the square at a place in the list, which is that of its ids."""
    return scratch.squares + place * _SQUARE_BYTES


@helper
def square(scratch: Scratch, place: int) -> Square:
    """Return the square at a place in the list."""
    return _square_at(square_address(scratch, place))


@helper
def lanes_from(scratch: Scratch, which: int, byte: int) -> Pointer:
    """Return the words of one set, beginning with the lane that is eight times `byte`."""
    return words_at(scratch.sets + which * scratch.set_bytes + byte - scratch.first_byte)
