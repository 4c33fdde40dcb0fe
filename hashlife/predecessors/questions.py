"""A search for a parent has a goal, and puts two kinds of question about it to the solver."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from itertools import product

from hashlife.errors import LimitError, MemoryCapError
from hashlife.pattern import Pattern
from hashlife.predecessors.formula import TRUE, Cell, Formula, bytes_per_cell
from hashlife.rules.symmetry import OFFSETS
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree.box import Box

MOST_CELLS = 40_000
"""One question may have so many cells, dead or alive, in all its generations. In Life they take over 2 GB."""
_GROUPING_SIDE = 16
"""Cells are one group if squares of this side around them touch. Further groups hardly share a parent's cells."""


class Goal:
    """A goal is the cells that a parent must turn into, so many generations on. With a box, only that box of them is
    meant.
    """

    def __init__(self, pattern: Pattern, generations: int, box: Box | None) -> None:
        """Refuse a goal about which even the smallest question would be too large."""
        self.pattern = pattern if box is None else pattern.crop(box)
        self.generations = generations
        self.box = box
        if self.pattern.population > MOST_CELLS:
            raise _too_large()
        self.cells = set(self.pattern.cells())
        self._boxes = [box] if box else _boxes_of_groups(self.cells)
        if self.size(1 + generations) > MOST_CELLS:
            raise _too_large()
        if self.size(1 + generations) * bytes_per_cell(self.pattern.rule) > memory_cap():
            raise MemoryCapError("the solver's clauses do not fit under the memory cap")

    def size(self, margin: int) -> int:
        """Return how many cells, at most, a question has in all its generations if they reach so far out."""
        return self.generations * max(sum(box.pad(margin).area for box in self._boxes), 1)

    def region(self, margin: int) -> set[Cell]:
        """Return the cells within that margin of the goal's boxes."""
        cells: set[Cell] = set()
        for box in self._boxes:
            padded = box.pad(margin)
            cells.update(product(range(padded.x, padded.right + 1), range(padded.y, padded.bottom + 1)))
        return cells


def _too_large() -> LimitError:
    return LimitError(f"the search would pass the limit of {MOST_CELLS:,} cells, dead or alive, in all generations")


def _boxes_of_groups(cells: set[Cell]) -> list[Box]:
    """Return a box for each group of cells, so that the empty space between far groups is left out."""
    by_square: dict[Cell, list[Cell]] = {}
    for x, y in cells:
        by_square.setdefault((x // _GROUPING_SIDE, y // _GROUPING_SIDE), []).append((x, y))
    boxes = []
    while by_square:
        first_square, members = by_square.popitem()
        to_visit = [first_square]
        while to_visit:
            column, row = to_visit.pop()
            for square in ((column + dx, row + dy) for dx, dy in OFFSETS):
                if square in by_square:
                    members += by_square.pop(square)
                    to_visit.append(square)
        xs, ys = zip(*members, strict=True)
        boxes.append(Box.spanning(min(xs), min(ys), max(xs), max(ys)))
    return boxes


class SolverQuestion(ABC):
    """This is one question about a goal. It has a solver only while it is being asked."""

    formula: Formula
    earliest: dict[Cell, int]
    """These are the variables of the earliest generation, which is the parent if there is a solution."""

    def __init__(self, goal: Goal, room: int) -> None:
        self.goal = goal
        self.room = room
        """This says how far beyond the goal the question looks. Each kind of question explains it."""
        self.slices = 0
        """This counts the slices of solving so far."""

    @abstractmethod
    def _margins(self, back: int) -> tuple[int, int]:
        """For the step into the generation so far before the goal, return two margins around the goal.

        The earlier generation is unknown within the first and dead outside it. The rule must hold within the second.
        """

    @property
    def size(self) -> int:
        """Return how many cells it has at most, in all its generations."""
        return self.goal.size(max(self._margins(self.goal.generations - 1)))

    @property
    def nbytes(self) -> int:
        """Estimate the memory that its solver takes."""
        return self.size * bytes_per_cell(self.goal.pattern.rule)

    def ask(self) -> Generator[bool | None, None, None]:
        """Yield None while the solver works, and then its verdict. Closing the generator frees the solver."""
        goal = self.goal
        with Formula(goal.pattern.rule) as formula:
            self.formula = formula
            self.earliest = dict.fromkeys(goal.cells, TRUE)
            for back in range(goal.generations):
                unknown, checked = self._margins(back)
                later = self.earliest
                self.earliest = formula.unknowns(goal.region(unknown))
                yield from formula.require_step(self.earliest, later, goal.region(checked))
            for verdict in formula.solve():
                self.slices += 1
                yield verdict


class FiniteParent(SolverQuestion):
    """Is there a parent within a margin of `room` cells that leaves nothing else alive? Only yes settles the search."""

    def _margins(self, back: int) -> tuple[int, int]:
        return self.room, self.room + 1


class AnySurroundings(SolverQuestion):
    """Can the goal, with `room` rings of dead cells around it, appear at all? Only no settles the search."""

    def _margins(self, back: int) -> tuple[int, int]:
        return self.room + back + 1, self.room + back
