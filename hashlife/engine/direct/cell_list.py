"""This module runs a list of cells directly, and keeps every generation. For small things that beats the tree."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hashlife.jit import helper, kernel
from hashlife.jit.arrays import IntArray
from hashlife.jit.branchless import one_if
from hashlife.rule import Rule
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife_rle.digits import Places

ROW = 1 << 32
"""A cell's key is y * ROW + x, so that keys sort in reading order and moving a pattern adds a constant."""
KEY_REACH = 1 << 29
"""A pattern's coordinates must stay within this, so that it has room to move before a column would spill into a row."""
Keys = NDArray[np.int64]

MOST_CELLS = 1 << 23
"""No trace holds more cells than this. Beyond it, Hashlife is the better way."""

# A trace ends for one of these reasons.
REPEATS = 0
"""The last generation is the first again, wherever it has moved."""
NEVER_REPEATS = 1
"""The cells have died, or have entered a cycle that does not include the first generation."""
TOO_WIDE = 2
UNFINISHED = 3
"""The generations, the work or the room ran out."""
_OUTCOMES = 4

_CAP_BYTES_PER_CELL = 128
"""A trace has a cell for so many bytes of the cap. It takes only nine of them, and leaves the rest to its readers."""
_LEAST_CELLS_PER_GENERATION = 8
"""There is room for the starts of generations that have so many cells on average. A trace of fewer ends sooner."""
_GENERATIONS_PER_MEASURE = 16
"""The width is measured only so often, since it takes another pass over the cells."""
_BEYOND = 1 << 62
_NO_ROOM = -1
_WITHOUT_EAST_COLUMN = 0b110_110_110
"""This masks the bits of a 3x3 window, in reading order, that it keeps when it has moved one cell east."""


@dataclass(frozen=True)
class Trace:
    """A trace holds the cells of each generation in turn, from the first on."""

    outcome: int
    keys: Keys
    starts: Places
    """This says where each generation begins in `keys`, and where the last one ends."""

    @property
    def generations(self) -> int:
        """The last generation is so many after the first."""
        return len(self.starts) - 2

    def phase(self, generation: int) -> Keys:
        """Return the cells of one generation."""
        return self.keys[self.starts[generation] : self.starts[generation + 1]]


class Tracer:
    """A tracer makes traces under one rule of two states, within a share of the memory. It charges them to a budget."""

    def __init__(self, rule: Rule, memory: int, budget: Budget) -> None:
        self._budget = budget
        self.table = np.array([(rule.life_like.table >> cells) & 1 for cells in range(512)], np.uint8)
        """This gives a cell's next state for each 3x3 block."""
        self.capacity = min(MOST_CELLS, memory // _CAP_BYTES_PER_CELL)
        """One trace has room for so many cells."""
        self._keys = np.empty(self.capacity, np.int64)
        self._starts = np.empty(self.capacity // _LEAST_CELLS_PER_GENERATION, np.int64)

    def trace(self, keys: Keys, generations: int, work: int | None = None, widest: int = KEY_REACH) -> Trace:
        """Run sorted keys for up to that many generations and that much work, until they repeat or get too wide.

        The result is valid only until the next trace, which reuses its arrays.
        """
        room = self.capacity
        if work is not None:
            room = min(room, len(keys) + int(work * costs.TRACING.items_per_unit))
        if len(keys) > room:
            return Trace(UNFINISHED, keys, np.array([0, len(keys)]))
        self._keys[: len(keys)] = keys
        self._starts[0] = 0
        self._starts[1] = len(keys)
        answer = _trace(self.table, self._keys[:room], self._starts[: generations + 2], min(widest, KEY_REACH))
        done, outcome = divmod(answer, _OUTCOMES)
        starts = self._starts[: done + 2]
        self._budget.spend(costs.TRACING.of(int(starts[-1])))
        return Trace(outcome, self._keys[: starts[-1]], starts)


@kernel
def _trace(table: IntArray[np.uint8], keys: IntArray[np.int64], starts: IntArray[np.int64], widest: int) -> int:
    """Append generations to the first, for as long as both arrays have room.

    Return the generations done, times `_OUTCOMES`, plus the outcome.
    """
    remembered = 0
    for done in range(1, len(starts) - 1):
        start = starts[done]
        end = _step(table, keys, starts[done - 1], start)
        if end == _NO_ROOM:
            return _OUTCOMES * (done - 1) + UNFINISHED
        starts[done + 1] = end
        if _is_moved_copy(keys, starts, done, 0):
            return _OUTCOMES * done + REPEATS
        if end == start or _is_moved_copy(keys, starts, done, remembered):
            return _OUTCOMES * done + NEVER_REPEATS
        if done > 2 * remembered:  # This is Brent's way of finding a cycle.
            remembered = done
        if done % _GENERATIONS_PER_MEASURE == 0 and _longer_side(keys, start, end) > widest:
            return _OUTCOMES * done + TOO_WIDE
    return _OUTCOMES * (len(starts) - 2) + UNFINISHED


@helper
def _step(table: IntArray[np.uint8], keys: IntArray[np.int64], start: int, end: int) -> int:
    """Append the successor of `keys[start:end]`, and return its end or `_NO_ROOM`.

    A 3x3 window slides along in reading order, and skips empty space. `place` is the key of the cell east of its
    centre. Three readers go through the cells, and feed its top, middle and bottom rows.
    """
    top_reader = start
    middle_reader = start
    bottom_reader = start
    written = end
    window = 0
    place = 0
    while True:
        # Each reader's next cell enters the window at one of these places.
        top_due = keys[top_reader] + ROW if top_reader < end else _BEYOND
        middle_due = keys[middle_reader] if middle_reader < end else _BEYOND
        bottom_due = keys[bottom_reader] - ROW if bottom_reader < end else _BEYOND
        window = (window << 1) & _WITHOUT_EAST_COLUMN
        place = place + 1 if window else min(top_due, middle_due, bottom_due)
        if place == _BEYOND:
            return written
        if written == len(keys):
            return _NO_ROOM
        top = one_if(top_due == place)
        middle = one_if(middle_due == place)
        bottom = one_if(bottom_due == place)
        top_reader += top
        middle_reader += middle
        bottom_reader += bottom
        window |= (top << 6) | (middle << 3) | bottom
        keys[written] = place - 1
        written += one_if(table[window])


@helper
def _is_moved_copy(keys: IntArray[np.int64], starts: IntArray[np.int64], later: int, earlier: int) -> bool:
    """Return whether two generations have the same cells, apart from their position."""
    new = starts[later]
    old = starts[earlier]
    count = starts[later + 1] - new
    if count != starts[earlier + 1] - old:
        return False
    same = 1
    while same < count and keys[new + same] - keys[new] == keys[old + same] - keys[old]:
        same += 1
    return same >= count


@helper
def _longer_side(keys: IntArray[np.int64], start: int, end: int) -> int:
    """Return about how far apart the outermost cells of a generation are, across or down."""
    left = ROW
    right = 0
    for k in range(start, end):
        column = (keys[k] + ROW // 2) & (ROW - 1)  # Adding half a row makes every x positive.
        left = min(left, column)
        right = max(right, column)
    height = (keys[end - 1] - keys[start]) // ROW
    return max(right - left, height)
