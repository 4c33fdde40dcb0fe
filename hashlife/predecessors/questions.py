"""The questions that are put to the solver, and how their solvers share the memory cap."""

from collections.abc import Generator

import numpy as np
import psutil

from hashlife.errors import LimitError, MemoryCapError
from hashlife.pattern import Pattern
from hashlife.predecessors.formula import TRUE, Cell, Formula, bytes_per_cell
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree.box import Box

MOST_CELLS = 40_000
"""The most cells, dead or alive, in one question to the solver, all generations counted."""
_NEIGHBOURLY = 16
_FIRST_TURN = 32
"""Slices that a solver may keep its memory for while another waits."""
_SLACK_BYTES = 64 << 20
"""What the allocator may hold beside the cap."""


class Goal:
    def __init__(self, pattern: Pattern, generations: int, box: Box | None) -> None:
        self.pattern = pattern if box is None else pattern.crop(box)
        self.generations, self.box = generations, box
        if self.pattern.population > MOST_CELLS:
            raise self._too_large()
        self.cells = set(self.pattern.cells())
        self._boxes = [box] if box else _cluster_boxes(self.cells)
        if self.size(1 + generations) > MOST_CELLS:
            raise self._too_large()
        if not self.fits(1 + generations):
            raise MemoryCapError("the solver's clauses do not fit under the memory cap")

    def _too_large(self) -> LimitError:
        return LimitError(f"the search would pass the limit of {MOST_CELLS:,} cells, dead or alive, in all generations")

    def size(self, margin: int) -> int:
        return self.generations * max(sum(box.pad(margin).area for box in self._boxes), 1)

    def fits(self, margin: int) -> bool:
        return self.size(margin) <= min(MOST_CELLS, memory_cap() // bytes_per_cell(self.pattern.rule))

    def region(self, margin: int) -> set[Cell]:
        padded = [box.pad(margin) for box in self._boxes]
        return {(x, y) for box in padded for x in range(box.x, box.right + 1) for y in range(box.y, box.bottom + 1)}


def _cluster_boxes(cells: set[Cell]) -> list[Box]:
    """A box for each group of cells, so that the empty space between far groups is left out."""
    squares: dict[Cell, list[Cell]] = {}
    for x, y in cells:
        squares.setdefault((x // _NEIGHBOURLY, y // _NEIGHBOURLY), []).append((x, y))
    boxes = []
    while squares:
        square, members = squares.popitem()
        reached = [square]
        for x, y in reached:
            for near in [(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if (x + dx, y + dy) in squares]:
                reached.append(near)
                members += squares.pop(near)
        (left, top), (right, bottom) = np.array(members, object).min(axis=0), np.array(members, object).max(axis=0)
        boxes.append(Box.spanning(left, top, right, bottom))
    return boxes


class Question:
    """`room` is the margin of a finite parent, or else the number of dead rings."""

    def __init__(self, goal: Goal, room: int, is_finite: bool) -> None:
        self.goal, self.room, self.is_finite = goal, room, is_finite
        self.nbytes = goal.size(room + (1 if is_finite else goal.generations)) * bytes_per_cell(goal.pattern.rule)
        self.slices = 0

    def ask(self) -> Generator[bool | None, None, None]:
        """Yield None while the solver works, and then its verdict. Closing this frees the solver."""
        goal = self.goal
        self.first = dict.fromkeys(goal.cells, TRUE)
        with Formula(goal.pattern.rule) as self.formula:
            for back in range(goal.generations):
                unknown, checked = (
                    (self.room, self.room + 1) if self.is_finite else (self.room + back + 1, self.room + back)
                )
                later, self.first = self.first, self.formula.unknowns(goal.region(unknown))
                yield from self.formula.require_step(self.first, later, goal.region(checked))
            for verdict in self.formula.solve():
                self.slices += 1
                yield verdict


class Solvers:
    """Questions whose solvers do not fit together take turns, each twice as long as the last, and start afresh.

    A solver grows as it learns, and cannot be asked by how much. So the process itself is watched.
    """

    def __init__(self) -> None:
        self._running: dict[Question, Generator[bool | None, None, None]] = {}
        self._waiting: dict[Question, None] = {}
        self._room, self._turn, self._waited = memory_cap(), _FIRST_TURN, 0
        self._process = psutil.Process()
        self._ceiling = self._process.memory_info().rss + self._room + _SLACK_BYTES

    @property
    def is_over_cap(self) -> bool:
        return bool(self._process.memory_info().rss > self._ceiling)

    def work(self, question: Question) -> bool | None:
        """A slice of work, if it is this question's turn."""
        if question not in self._running and not self._admit(question):
            return None
        verdict = next(self._running[question])
        self._waited += bool(self._waiting)
        if verdict is None and self.is_over_cap:
            if len(self._running) == 1:
                raise MemoryCapError("what the solver has learnt does not fit under the memory cap")
            self._room = sum(running.nbytes for running in self._running) - 1
            self._ceiling += _SLACK_BYTES // 2  # What is freed is used again, but not given back.
            self.keep_only(question)
        return verdict

    def drop(self, question: Question) -> None:
        self._waiting.pop(question, None)
        if question in self._running:
            self._running.pop(question).close()

    def keep_only(self, question: Question | None) -> None:
        for other in [other for other in self._running if other is not question]:
            self.drop(other)

    def _admit(self, question: Question) -> bool:
        self._waiting[question] = None
        if question is not next(iter(self._waiting)):
            return False
        if self._running and sum(running.nbytes for running in self._running) + question.nbytes > self._room:
            if self._waited < self._turn:
                return False
            self.keep_only(None)
            self._turn *= 2
        del self._waiting[question]
        self._running[question], self._waited = question.ask(), 0
        return True
