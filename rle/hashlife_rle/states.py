"""Cell states above 1, which are read only where they are marks on a two-state pattern.

LifeHistory and LifeSuper colour the cells of a two-state rule: odd states are alive and even ones dead.
The exception is state 6, a wall that kills its neighbours.
"""

import re

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.tree.quadtree import Integers

_MARKED = re.compile(r"(.+?)(History|Super)(\s*:.*)?", re.IGNORECASE | re.DOTALL)
_STATE_COUNTS = {"history": 7, "super": 26}
_WALL = 6


def unmarked(rule: str) -> str:
    """The two-state rule under a marked one: `LifeHistory` gives `Life`."""
    marked = _MARKED.fullmatch(rule)
    return marked[1] + (marked[3] or "") if marked else rule


def unreadable(states: Integers, rule: str | None) -> NDArray[np.bool_]:
    marked = _MARKED.fullmatch(rule or "")
    return (states >= (_STATE_COUNTS[marked[2].lower()] if marked else 2)) | (states == _WALL)  # type: ignore[no-any-return]


def why_unreadable(state: int, rule: str | None) -> str:
    if not _MARKED.fullmatch(rule or ""):
        return f"a cell has state {state} under rule {rule or 'B3/S23'}, but only two-state rules are supported"
    if state == _WALL:
        return f"state 6 of {rule} is a wall that kills its neighbours, so this does not evolve as two states do"
    return f"rule {rule} has no state {state}"
