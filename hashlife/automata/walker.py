"""A `Walker` crosses the grid by looking up its moves. The ant and the worm differ only in what those moves are.

A walker has a *mode*, which is all that it remembers, such as its heading. For each mode and each value of the cell
below it, a move says what to write there, where to step, and the next mode. A move also has a *note*: one byte that
a log of the walk records, and from which the steps can be worked out again.
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from hashlife.automata.tiles import NO_ROOM, Bytes, Cell, Slots, SpareTiles, TileGrid, find_or_make_tile
from hashlife.jit import helper, kernel, view_as
from hashlife.jit.arrays import IntArray
from hashlife.jit.intrinsics import bytes_at
from hashlife.jit.structs import Int8, Int16, Struct, UInt8, UInt16
from hashlife_rle.tree.box import Box

Steps = NDArray[np.int8]
"""This has a row of dx and dy for each step."""

STEPS_PER_SLICE = 1 << 22
"""A walker takes this many steps in about a hundredth of a second. Progress is reported in between."""

_LEVEL = 6
"""Tiles of 64x64 cells fill one page each, and a walker seldom leaves the one that it is in."""
_SIDE = 1 << _LEVEL
_CELL_VALUES = 256
_NO_LOG = np.zeros(0, np.uint8)


class _Move(Struct):
    """This is what a walker does in one mode on one value of a cell."""

    offset: Int16
    """This is the step as a distance in a tile's bytes. It is 0 if there is no such move."""
    dx: Int8
    dy: Int8
    written: UInt8
    note: UInt8
    next_mode: UInt16


class _Place(Struct):
    """This is where a walker stands, and in which mode."""

    x: int
    y: int
    mode: int
    lacks_move: bool
    """This tells whether the kernel last returned because there was no move to make."""


_MOVE_BYTES = _Move.nbytes
_MODE_BYTES = _CELL_VALUES * _MOVE_BYTES
_move_at = view_as(_Move)


class Walker(ABC):
    """A walker begins at (0, 0) in mode 0, on an empty grid. Its subclass gives it moves, at once or as it goes."""

    def __init__(self, modes: int) -> None:
        self.grid = TileGrid(_LEVEL)
        self.steps = 0
        self._moves = np.zeros((modes, _CELL_VALUES), _Move.dtype)
        self._place = _Place()

    @property
    def position(self) -> Cell:
        return self._place.x, self._place.y

    @property
    def mode(self) -> int:
        return self._place.mode

    @property
    def cell(self) -> int:
        """This is the value of the cell below the walker."""
        x, y = self.position
        return int(self.grid.window(Box(x, y, 1, 1))[0, 0])

    def set_move(self, mode: int, cell: int, *, step: Cell, written: int, note: int, next_mode: int) -> None:
        """Say what the walker does in that mode on a cell of that value. The step must lead to a neighbour."""
        dx, dy = step
        self._moves[mode, cell] = (dy * _SIDE + dx, dx, dy, written, note, next_mode)

    @abstractmethod
    def steps_of(self, mode: int, notes: Bytes) -> Steps:
        """Return the steps that some notes stand for, given the mode in which they began."""

    def add_move(self) -> bool:
        """Add the move that the walker lacks where it stands, if it has one. Return whether it can go on."""
        return False

    def walk(self, steps: int, log: Bytes = _NO_LOG) -> int:
        """Take some steps, and return how many. They are fewer only if the walker has come to its end.

        If there is a `log`, which must be that long, the note of each step is written into it.
        """
        done = 0
        while done < steps:
            moves = self._moves.ctypes.data
            taken = _walk(self._place, self.grid.spare, self.grid.slots, moves, steps - done, log[done:])
            done += taken
            self.steps += taken
            if done == steps:
                break
            if not self._place.lacks_move:
                self.grid.grow()
            elif not self.add_move():
                break
        return done


@helper
def _is_within_tile(x: int, y: int) -> bool:
    """Return whether both are from 0 to `_SIDE - 1`, in one test: neither may have any higher bit, or be negative."""
    return (x | y) & -_SIDE == 0


@kernel
def _walk(place: _Place, spare: SpareTiles, slots: Slots, moves: int, steps: int, log: IntArray[np.uint8]) -> int:
    """Take up to that many steps, and return how many. Stop early for lack of a move or of a spare tile."""
    moves_of_mode = moves + place.mode * _MODE_BYTES
    done = 0
    place.lacks_move = False
    while done < steps and not place.lacks_move:
        tile = find_or_make_tile(spare, slots, place.x >> _LEVEL, place.y >> _LEVEL)
        if tile == NO_ROOM:
            break
        x, y = place.x & (_SIDE - 1), place.y & (_SIDE - 1)
        left, top = place.x - x, place.y - y
        address = tile + y * _SIDE + x
        # Only two loads and an addition lead from one step to the next. The processor does all else beside them.
        while done < steps and _is_within_tile(x, y):
            move = _move_at(moves_of_mode + bytes_at(address)[0] * _MOVE_BYTES)
            offset = move.offset
            if not offset:
                place.lacks_move = True
                break
            # The move is read before the cell is written, since the compiler cannot know that they lie apart.
            x += move.dx
            y += move.dy
            moves_of_mode = moves + move.next_mode * _MODE_BYTES
            bytes_at(address)[0] = move.written
            if len(log):
                log[done] = move.note
            address += offset
            done += 1
        place.x, place.y = left + x, top + y
    place.mode = (moves_of_mode - moves) // _MODE_BYTES
    return done
