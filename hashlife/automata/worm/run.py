"""Paterson's worms, which eat the edges of the triangular grid.

A vertex (q, r) lies at (q + r/2, r√3/2), and holds a bit for each of its six edges that is eaten. An edge
is marked at its far end when the worm moves on from there. Headings and turns count clockwise.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hashlife.automata.repeats import Cell, RepeatFinder
from hashlife.automata.tiles import Bytes
from hashlife.automata.walker import Walker
from hashlife.errors import RuleError
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.quantities import Count, count_of

DEFAULT_STEPS = 100_000_000
DEFAULT_STEPS_FOR_ALL = 4_000_000
STEPS = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]
_TURNS = (0, 1, 2, 4, 5)
_MOST_DIGITS = 1000

Outcome = Literal["died", "limit", "needs-digit", "blocked"]


@dataclass(frozen=True)
class WormRun:
    rule: str
    cycle: bool
    steps: int
    outcome: Outcome
    vertices: int
    position: Cell
    free_turns: tuple[int, ...]
    """Those open to it where it stands."""
    unused_digits: str
    is_endless: bool
    """Whether it is proved to repeat itself for ever. Other worms that reach the limit may be endless too."""

    def path(self) -> Iterator[Cell]:
        """Every vertex in turn, from (0, 0), found as it is asked for."""
        yield (0, 0)
        for vertices in Worm(self.rule, self.cycle).batches(self.steps):
            yield from map(tuple, vertices.tolist())


class Worm(Walker):
    """Its state is its heading and, when cycling, its place in the list. Its notes are its headings."""

    def __init__(self, rule: str | Sequence[int], cycle: bool = False) -> None:
        self.digits, self.cycle, self.used = _digits(rule), cycle, 0
        self._places = len(self.digits) if cycle else 1
        super().__init__(6 * self._places + 1)
        self._choices: dict[tuple[int, ...], int] = {}
        self.outcome: Outcome = "limit"
        # State 0 is the start, with nothing behind it. The rest follow, six to a place.
        self.set_move(0, 0, STEPS[0], 1, 0, 1)

    def choose(self) -> bool:
        place, heading = divmod(self.state - 1, 6)
        cell = self.cell
        free = free_turns(self.state, cell)
        if self.cycle:
            turn = self.digits[place]
        elif len(free) > 1 and free not in self._choices and self.used < len(self.digits):
            turn, self.used = self._choices.setdefault(free, self.digits[self.used]), self.used + 1
        else:
            turn = free[0] if len(free) == 1 else self._choices.get(free, -1)
        if turn not in free:
            self.outcome = "died" if not free else "needs-digit" if turn < 0 else "blocked"
            return False
        turned = (heading + turn) % 6
        written = cell | (1 << ((heading + 3) % 6)) | (1 << turned)
        self.set_move(self.state, cell, STEPS[turned], written, turned, 1 + 6 * ((place + 1) % self._places) + turned)
        return True

    def steps_of(self, state: int, notes: Bytes) -> Iterator[Cell]:
        return (STEPS[heading] for heading in notes.tolist())

    def batches(self, steps: int, size: int = 1 << 18) -> Iterator[NDArray[np.int64]]:
        """Walk on, and yield the vertices reached."""
        while steps > 0:
            log, start = np.empty(min(size, steps), np.uint8), self.position
            taken = self.walk(len(log), log)
            steps = steps - taken if taken == len(log) else 0
            if taken:
                yield np.array(STEPS)[log[:taken]].cumsum(axis=0) + start


def free_turns(state: int, cell: int) -> tuple[int, ...]:
    return tuple(turn for turn in _TURNS if not (cell >> ((state - 1 + turn) % 6)) & 1)


def _digits(rule: str | Sequence[int]) -> list[int]:
    text = re.sub(r"[\s,{}()\[\]]", "", str(rule))
    if "3" in text and text.isdigit():
        raise RuleError("a worm cannot take turn 3: it leads back along the edge that it has just eaten")
    if not re.fullmatch(rf"[01245]{{1,{_MOST_DIGITS}}}", text):
        raise RuleError(f"a worm's rule is a list of the turns 0, 1, 2, 4 and 5, such as 1040512, not {rule!r:.40}")
    return list(map(int, text))


def worm(
    rule: str | Sequence[int], *, steps: Count = DEFAULT_STEPS, cycle: bool = False, progress: Progress | None = None
) -> WormRun:
    """Each digit is the turn for the next new situation. With `cycle`, the turns are simply taken in rotation."""
    walker = Worm(rule, cycle)
    finder = RepeatFinder(walker, steps := count_of(steps, "steps"), progress)
    end = finder.run(looks_beyond=False)
    unused = "" if cycle else "".join(map(str, walker.digits[walker.used :]))
    if end.steps == steps and steps and not finder.repeat:
        walker.choose()  # Its last step may have been its end.
    free, digits = free_turns(end.state, end.cell), "".join(map(str, walker.digits))
    vertices = end.cells + (not end.cell)
    return WormRun(digits, cycle, end.steps, walker.outcome, vertices, end.position, free, unused, bool(finder.repeat))


def worms(*, steps: Count = DEFAULT_STEPS_FOR_ALL, progress: Progress | None = None) -> list[WormRun]:
    """Every worm that can be told apart within that many steps, leaving out mirror images."""
    scale = 5**8
    budget, found, done = Budget(3 * scale, progress), [], 0
    pending = [(digit, scale) for digit in "210"]
    while pending:
        rule, share = pending.pop()
        run = worm(rule, steps=steps)
        if run.outcome == "needs-digit":
            pending += [(f"{rule}{turn}", share // len(run.free_turns)) for turn in reversed(run.free_turns)]
        else:
            found.append(run)
            budget.report(done := done + share)
    return found
