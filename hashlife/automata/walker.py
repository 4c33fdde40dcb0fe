"""Something that walks the grid by a table: the ant and the worm are both just tables.

For each state and each value of the cell below, a move says what to write, where to go and the next state.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from hashlife.automata.tiles import Bytes, TileGrid, made_slot
from hashlife.jit import kernel, view_as
from hashlife.jit.intrinsics import Array, Struct, bytes_at, struct_type
from hashlife_rle.tree.box import Box

MOVE = np.dtype([("offset", "i2"), ("dx", "i1"), ("dy", "i1"), ("written", "u1"), ("note", "u1"), ("state", "u2")])
"""An offset of 0 is no move: the walker stops there. The note is what a log records of the step."""

_LEVEL = 6
_SIDE = 1 << _LEVEL
_ROW_BYTES = 256 * MOVE.itemsize
_PLACE = struct_type("x", "y", "state", "is_stopped")
_NO_LOG = np.zeros(0, np.uint8)

_move_at = view_as(MOVE)


class Walker(ABC):
    def __init__(self, states: int) -> None:
        self.grid = TileGrid(_LEVEL)
        self.moves = np.zeros((states, 256), MOVE)
        self.steps = 0
        self._place = np.zeros(1, _PLACE)[0]

    @property
    def position(self) -> tuple[int, int]:
        return int(self._place["x"]), int(self._place["y"])

    @property
    def state(self) -> int:
        return int(self._place["state"])

    @property
    def cell(self) -> int:
        x, y = self.position
        return int(self.grid.window(Box(x, y, 1, 1))[0, 0])

    def set_move(self, state: int, cell: int, step: tuple[int, int], written: int, note: int, next_state: int) -> None:
        self.moves[state, cell] = (step[1] * _SIDE + step[0], *step, written, note, next_state)

    @abstractmethod
    def steps_of(self, state: int, notes: Bytes) -> Iterator[tuple[int, int]]:
        """The moves that a log stands for, given the state in which it began."""

    def choose(self) -> bool:
        """Called where the table has no move. Return whether one has been added."""
        return False

    def walk(self, steps: int, log: Bytes = _NO_LOG) -> int:
        """Return the steps taken, which are fewer only if it has come to its end."""
        done = 0
        while done < steps:
            taken = _walk(
                self._place, self.grid.pool, self.grid.slots, self.moves.ctypes.data, steps - done, log[done:]
            )
            done, self.steps = done + taken, self.steps + taken
            if done < steps and not self._place["is_stopped"]:
                self.grid.grow()
            elif done < steps and not self.choose():
                break
        return done


@kernel
def _walk(place: Struct, pool: Struct, slots: Array, moves: int, steps: int, log: Array) -> int:
    row, done = moves + place.state * _ROW_BYTES, 0
    place.is_stopped = 0
    while done < steps and not place.is_stopped:
        slot = made_slot(pool, slots, place.x >> _LEVEL, place.y >> _LEVEL)
        if slot < 0:
            break
        x, y = place.x & (_SIDE - 1), place.y & (_SIDE - 1)
        left, top, address = place.x - x, place.y - y, slots[slot, 2] + y * _SIDE + x
        # Two loads and an addition lead from one step to the next. All else runs beside them.
        while done < steps and not (x | y) & -_SIDE:
            move = _move_at(row + bytes_at(address)[0] * 8)
            if not move.offset:
                place.is_stopped = 1
                break
            offset, dx, dy, state = move.offset, move.dx, move.dy, move.state
            bytes_at(address)[0] = move.written
            if len(log):
                log[done] = move.note
            address, x, y, row = address + offset, x + dx, y + dy, moves + state * _ROW_BYTES
            done += 1
        place.x, place.y = left + x, top + y
    place.state = (row - moves) // _ROW_BYTES
    return done
