"""A `Worm` is one of Paterson's worms, which eats the edges of the triangular grid.

The vertex (q, r) lies at (q + r/2, r√3/2). It is one cell of the grid, with a bit for each of its six edges that is
eaten. The worm marks a vertex as it leaves, with both the edge by which it came and that by which it goes. Headings
and turns count clockwise, in sixths of a circle.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hashlife.automata.tiles import Bytes
from hashlife.automata.walker import Steps, Walker
from hashlife.errors import RuleError

Outcome = Literal["died", "limit", "needs-digit", "blocked"]

VERTICES_AT_ONCE = 1 << 16
"""A path is handed out in batches of this many vertices, so that drawing one takes only a few megabytes."""

_STEPS = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]
"""These are the steps for the six headings."""
_HEADINGS = len(_STEPS)
_TURNS = (0, 1, 2, 4, 5)
_TURN_BACK = 3
_MOST_DIGITS = 1000
"""A cycling worm has six modes for each digit, and the moves of each mode take 2 KB."""
_START = 0
"""In this mode the worm has no edge behind it. All the others are given by `_mode`."""


class Worm(Walker):
    """A worm's notes are its headings. Its mode is its heading and, if it cycles, which digit comes next.

    It learns each move when it first needs it, since the order in which it meets situations gives their digits.
    """

    def __init__(self, rule: str | Sequence[int], cycle: bool = False) -> None:
        self.rule = _checked_rule(rule)
        self.cycle = cycle
        self.outcome: Outcome = "limit"
        self._cycle_length = len(self.rule) if cycle else 1
        self._choices: dict[tuple[int, ...], int] = {}  # This gives the turn for each set of free turns met so far.
        super().__init__(modes=1 + _HEADINGS * self._cycle_length)
        self.set_move(_START, 0, step=_STEPS[0], written=_edge(0), note=0, next_mode=_mode(0, 0))

    @property
    def unused_digits(self) -> str:
        """These are the digits of the rule that no situation has used up. A cycling worm has none."""
        return "" if self.cycle else self.rule[len(self._choices) :]

    def add_move(self) -> bool:
        next_digit, heading = _digit_and_heading(self.mode)
        cell = self.cell
        free = free_turns(self.mode, cell)
        if not free:
            self.outcome = "died"
            return False
        turn = int(self.rule[next_digit]) if self.cycle else self._choose_among(free)
        if turn not in free:
            self.outcome = "needs-digit" if turn is None else "blocked"
            return False
        turned = (heading + turn) % _HEADINGS
        eaten = cell | _edge(heading + _TURN_BACK) | _edge(turned)
        next_mode = _mode((next_digit + 1) % self._cycle_length, turned)
        self.set_move(self.mode, cell, step=_STEPS[turned], written=eaten, note=turned, next_mode=next_mode)
        return True

    def _choose_among(self, free: tuple[int, ...]) -> int | None:
        """Return the rule's turn for a situation, or None if it is a new one and the rule is used up."""
        if len(free) == 1:
            return free[0]
        if free not in self._choices and self.unused_digits:
            self._choices[free] = int(self.unused_digits[0])
        return self._choices.get(free)

    def steps_of(self, mode: int, notes: Bytes) -> Steps:
        return np.array(_STEPS, np.int8)[notes]

    def batches(self, steps: int, size: int = VERTICES_AT_ONCE) -> Iterator[NDArray[np.int64]]:
        """Take up to that many more steps, and yield the vertices that are reached, `size` at a time."""
        while steps > 0:
            start = self.position
            mode = self.mode
            log = np.empty(min(size, steps), np.uint8)
            taken = self.walk(len(log), log)
            if taken:
                yield self.steps_of(mode, log[:taken]).cumsum(axis=0, dtype=np.int64) + start
            if taken < len(log):
                return
            steps -= taken


def free_turns(mode: int, cell: int) -> tuple[int, ...]:
    """Return the turns that lead along edges that are not eaten, for a worm in that mode at a vertex of that value."""
    _, heading = _digit_and_heading(mode)
    return tuple(turn for turn in _TURNS if not cell & _edge(heading + turn))


def _edge(heading: int) -> int:
    """Return the bit of a vertex for the edge that leaves it in that heading."""
    return 1 << (heading % _HEADINGS)


def _mode(next_digit: int, heading: int) -> int:
    return 1 + next_digit * _HEADINGS + heading


def _digit_and_heading(mode: int) -> tuple[int, int]:
    return divmod(mode - 1, _HEADINGS)


def _checked_rule(rule: str | Sequence[int]) -> str:
    """Return a rule as a string of digits alone, or raise a `RuleError`."""
    digits = re.sub(r"[\s,{}()\[\]]", "", str(rule))
    if "3" in digits and digits.isdigit():
        raise RuleError("a worm cannot take turn 3: it leads back along the edge that it has just eaten")
    if not re.fullmatch("[01245]+", digits) or len(digits) > _MOST_DIGITS:
        raise RuleError(f"a worm's rule is a list of the turns 0, 1, 2, 4 and 5, such as 1040512, not {rule!r:.40}")
    return digits
