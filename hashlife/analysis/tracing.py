"""Run a list of cells directly, keeping every generation. For small things this beats the tree."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hashlife.jit import helper, kernel
from hashlife.jit.intrinsics import Array
from hashlife.rule import Rule
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife_rle.digits import Places

ROW = 1 << 32
"""A cell's key is y * ROW + x, so that keys sort in reading order and moving a pattern adds a constant."""
KEY_REACH = 1 << 29
Keys = NDArray[np.int64]

MOST_CELLS = 1 << 23
REPEATS, NEVER_REPEATS, TOO_WIDE, UNFINISHED = range(4)
"""Why a trace ended. Only the first cells count for repeating, wherever they have moved."""

_BEYOND = 1 << 62


@dataclass(frozen=True)
class Trace:
    outcome: int
    keys: Keys
    starts: Places
    """Where each generation begins in `keys`, and where the last one ends."""

    @property
    def generations(self) -> int:
        return len(self.starts) - 2

    def phase(self, generation: int) -> Keys:
        return self.keys[self.starts[generation] : self.starts[generation + 1]]


class Tracer:
    def __init__(self, rule: Rule, memory: int, budget: Budget) -> None:
        self._budget = budget
        self.table = np.array([(rule.life_like.table >> cells) & 1 for cells in range(512)], np.uint8)
        self.capacity = min(MOST_CELLS, memory // 128)
        """The most cells in one trace."""
        self._keys = np.empty(self.capacity, np.int64)
        self._starts = np.empty(self.capacity // 8, np.int64)

    def trace(self, keys: Keys, generations: int, work: int | None = None, widest: int = KEY_REACH) -> Trace:
        """The result is valid until the next trace."""
        room = (
            self.capacity if work is None else min(self.capacity, int(work * costs.TRACING.items_per_unit) + len(keys))
        )
        if len(keys) > room:
            return Trace(UNFINISHED, keys, np.array([0, len(keys)]))
        self._keys[: len(keys)] = keys
        self._starts[:2] = 0, len(keys)
        found = _trace(self.table, self._keys[:room], self._starts[: generations + 2], min(widest, KEY_REACH))
        starts = self._starts[: (found >> 2) + 2]
        self._budget.spend(costs.TRACING.of(int(starts[-1])))
        return Trace(found & 3, self._keys[: starts[-1]], starts)


@kernel
def _trace(table: Array, keys: Array, starts: Array, widest: int) -> int:
    """Return four times the generations done, plus the outcome."""
    remembered = 0
    for done in range(1, len(starts) - 1):
        start = starts[done]
        end = _step(table, keys, starts[done - 1], start)
        if end < 0:
            return 4 * (done - 1) + UNFINISHED
        starts[done + 1] = end
        if _is_moved_copy(keys, starts, done, 0):
            return 4 * done + REPEATS
        if end == start or _is_moved_copy(keys, starts, done, remembered):
            return 4 * done + NEVER_REPEATS
        if done > 2 * remembered:  # Brent's way of finding a cycle.
            remembered = done
        if done % 16 == 0 and _longer_side(keys, start, end) > widest:
            return 4 * done + TOO_WIDE
    return 4 * (len(starts) - 2) + UNFINISHED


@helper
def _step(table: Array, keys: Array, start: int, end: int) -> int:
    """Append the successor of `keys[start:end]`, and return its end, or -1 if there is no room.

    A 3x3 window slides along, skipping empty space. Three readers feed its three rows.
    """
    above, level, below, out = start, start, start, end
    window = place = 0
    while True:
        from_above = keys[above] + ROW if above < end else _BEYOND
        from_level = keys[level] if level < end else _BEYOND
        from_below = keys[below] - ROW if below < end else _BEYOND
        window = (window << 1) & 0b110110110
        place = place + 1 if window else min(from_above, from_level, from_below)
        if place == _BEYOND:
            return out
        if out == len(keys):
            return -1
        top, middle, bottom = int(from_above == place), int(from_level == place), int(from_below == place)
        above, level, below = above + top, level + middle, below + bottom
        window |= (top << 6) | (middle << 3) | bottom
        keys[out] = place - 1
        out += int(table[window] != 0)


@helper
def _is_moved_copy(keys: Array, starts: Array, later: int, earlier: int) -> bool:
    new, old, count = starts[later], starts[earlier], starts[later + 1] - starts[later]
    if count != starts[earlier + 1] - old:
        return False
    same = 1
    while same < count and keys[new + same] - keys[new] == keys[old + same] - keys[old]:
        same += 1
    return bool(same >= count)


@helper
def _longer_side(keys: Array, start: int, end: int) -> int:
    left, right = ROW, 0
    for k in range(start, end):
        column = (keys[k] + ROW // 2) & (ROW - 1)
        left, right = min(left, column), max(right, column)
    return int(max(right - left, (keys[end - 1] - keys[start]) >> 32))
