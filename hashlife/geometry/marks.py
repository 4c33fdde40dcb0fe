"""Change the live cells of a pattern in a History or Super rule, and leave its marks where they are.

A mark belongs to its place. So does the state of a live cell that stands on one, which is why a marked cell that is
taken away leaves its mark behind. Only the colours of a Super rule belong to the cells, and go along with them.
"""

import numpy as np

from hashlife.geometry.boolean import combine
from hashlife.rules.marked import WALL
from hashlife_rle.tree.quadtree import Leaves, Quadtree
from hashlife_rle.tree.states import pack, recoded, unpack, with_planes

_FIRST_COLOUR = 9
"""In a Super rule, the live states from this one on are colours, which pass from parents to their children."""
_MARK_LEFT_BY = {3: 4, 5: 4, 7: 8}
"""These live states mark a place, and leave that mark behind when they die."""
_BORN_ON = {4: 3, 8: 7}
"""A cell that is born on one of these marks takes it on."""
_LEAVES_AT_ONCE = 1 << 10
"""Unpacked, so many leaves take a megabyte."""


def live_cells(tree: Quadtree, states: int, keeps_walls: bool = False) -> Quadtree:
    """Return the live cells of a tree in a rule of so many states. They are in state 1, unless they have a colour."""
    new_states = [0] * states
    for state in range(1, states, 2):
        new_states[state] = state if state >= _FIRST_COLOUR else 1
    if keeps_walls:
        new_states[WALL] = WALL
    return with_planes(recoded(tree, new_states), tree.planes)


def among_marks(live: Quadtree, marked: Quadtree, states: int, memory: int) -> Quadtree:
    """Return the marked tree with those live cells in the place of its own. No trail is left where a cell has gone."""
    table = np.array([[_new_state(old, cell) for cell in range(states)] for old in range(states)], np.uint8)

    def look_up(old: Leaves, new: Leaves) -> Leaves:
        batches = (slice(first, first + _LEAVES_AT_ONCE) for first in range(0, len(old), _LEAVES_AT_ONCE))
        return np.concatenate([pack(table[unpack(old[batch]), unpack(new[batch])], old.shape[1]) for batch in batches])

    return combine(marked, live, look_up, memory)


def _new_state(old: int, cell: int) -> int:
    """Return the state of a place, given its old state and whether it is now dead (0), alive (1) or coloured."""
    was_alive = old % 2 == 1
    if cell == 0:
        return _MARK_LEFT_BY.get(old, 0) if was_alive else old
    if old in _MARK_LEFT_BY:
        return old
    return _BORN_ON.get(old, cell)
