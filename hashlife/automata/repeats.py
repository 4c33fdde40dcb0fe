"""Take a walker any number of steps, by skipping whole laps once it is proved to repeat itself.

Each time that the walker has doubled its steps, a stretch of its walk is logged. If the log looks periodic, that gives
a guess, which `repeat_proof.py` checks.
"""

from dataclasses import dataclass, replace

import numpy as np

from hashlife.automata.repeat_proof import Repeat, prove_repeat
from hashlife.automata.tiles import Bytes, Cell
from hashlife.automata.walker import STEPS_PER_SLICE, Walker
from hashlife.runtime.budget import Budget, Progress

_FIRST_LOG = 1 << 14
"""The classic ant's highway, which begins at step 9,977, shows by the second log of this length."""
_LONGEST_LOG = 1 << 22
"""A log takes a byte for each step. Periods up to a quarter of its length can be found."""
_LOGS_PER_ATTEMPT = 4
"""An attempt walks less than this many times the length of its log, counting the laps that follow it."""
_MULTIPLES = (1, 2, 3, 4, 6)
"""When its notes repeat, a walker may be turned, by a half, a third, a quarter or a sixth. A lap is then longer."""


@dataclass(frozen=True)
class Standing:
    """This is how a walker stands at some step."""

    steps: int
    position: Cell
    mode: int
    cells: int
    """This many cells are not 0."""
    cell: int
    """This is the value of the cell below the walker."""


class RepeatFinder:
    """This takes a walker towards the step `goal`, and sets `repeat` if it proves one on the way.

    If it `looks_beyond`, the walker may go past the goal, to prove a repeat that has only just begun there.
    """

    def __init__(self, walker: Walker, goal: int, progress: Progress | None, *, looks_beyond: bool) -> None:
        self.repeat: Repeat | None = None
        self._walker = walker
        self._goal = goal
        self._looks_beyond = looks_beyond
        self._budget = Budget(goal, progress)
        self._at_goal: Standing | None = None

    def search(self) -> Repeat | None:
        """Walk until a repeat is proved, the goal is reached, or the walker comes to its end."""
        walker = self._walker
        while True:
            is_last_attempt = walker.steps >= self._goal
            log_length = min(max(walker.steps // 2, _FIRST_LOG), _LONGEST_LOG)
            if self._looks_beyond or walker.steps + _LOGS_PER_ATTEMPT * log_length <= self._goal:
                self.repeat = self._attempt(log_length)
            if self.repeat or is_last_attempt:
                return self.repeat
            until_next_attempt = min(walker.steps + 1, self._goal - walker.steps)
            if self._walk(until_next_attempt) < until_next_attempt:
                return None

    def run(self) -> Standing:
        """Return the standing at the goal, or where the walker came to its end before that."""
        repeat = self.search()
        if self._at_goal:
            return self._at_goal
        if not repeat:
            return self._standing()
        # Walk the part of a lap that is left over, and then skip the whole laps.
        laps, rest = divmod(self._goal - self._walker.steps, repeat.period)
        self._walk(rest)
        now = self._standing()
        x, y = now.position
        dx, dy = repeat.displacement
        position = (x + laps * dx, y + laps * dy)
        return replace(now, steps=self._goal, position=position, cells=now.cells + laps * repeat.gain)

    def _attempt(self, log_length: int) -> Repeat | None:
        """Log some steps, and if they look periodic, try to prove that they go on for ever."""
        log = self._walk_logged(log_length)
        if len(log) < log_length:
            return None
        period = _period_at_end(log)
        if period is None:
            return None
        for multiple in _MULTIPLES:
            if multiple * period > log_length // 2:
                break
            mode = self._walker.mode
            notes = self._walk_logged(multiple * period)
            if len(notes) < multiple * period:
                break
            if self._walker.mode == mode:
                return prove_repeat(self._walker, notes, self._walk_logged)
        return None

    def _standing(self) -> Standing:
        walker = self._walker
        return Standing(walker.steps, walker.position, walker.mode, walker.grid.count_nonzero(), walker.cell)

    def _walk_logged(self, steps: int) -> Bytes:
        """Walk, and return the notes of the steps that were taken."""
        log = np.empty(steps, np.uint8)
        return log[: self._walk(steps, log)]

    def _walk(self, steps: int, log: Bytes | None = None) -> int:
        """Walk, and return how many steps were taken. If the walker passes the goal, keep its standing there."""
        walker = self._walker
        done = 0
        while done < steps:
            if walker.steps == self._goal:
                self._at_goal = self._standing()
            wanted = min(steps - done, STEPS_PER_SLICE)
            if walker.steps < self._goal:
                wanted = min(wanted, self._goal - walker.steps)
            taken = walker.walk(wanted) if log is None else walker.walk(wanted, log[done:])
            done += taken
            self._budget.report(min(walker.steps, self._goal))
            if taken < wanted:
                break
        return done


def _period_at_end(log: Bytes) -> int | None:
    """Guess the period of a log, leaving out its first quarter, in which the repeat may not have begun.

    The guess is the least distance at which the first two thirds of the rest occur again.
    """
    rest = log[len(log) // 4 :].tobytes()
    distance = rest.find(rest[: 2 * len(rest) // 3], 1)
    return None if distance == -1 else distance
