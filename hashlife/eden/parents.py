"""Find a parent, or prove that there is none.

Two questions are put to the solver, again and again with more room, taking turns:

- Is there a parent within some margin, that leaves nothing else alive? Yes settles it; no proves nothing.
- Can these cells, with some rings of dead ones, appear in any surroundings? No settles it; yes proves nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hashlife.eden.clock import DEFAULT_SECONDS, Clock
from hashlife.eden.formula import TRUE, Cell, Formula
from hashlife.engine.progress import Progress
from hashlife.errors import ArgumentError, LimitError, MemoryCapError, RuleError
from hashlife.memory import memory_cap
from hashlife.pattern import Pattern, require_pattern
from hashlife.quantities import count_of
from hashlife_rle.tree.measure import Bounds

DEFAULT_MARGIN = 12
MOST_CELLS = 40_000
"""The most cells, dead or alive, in one question to the solver, all generations counted."""
_BYTES_PER_CELL = 60_000
_RINGS = (0, 2, 4)
_NEIGHBOURLY = 16
_PATIENCE = 12
_MOST_SEARCHES = 2
_MOST_COUNTED = 4_000_000


@dataclass(frozen=True)
class Predecessor:
    verdict: Literal["parent", "garden-of-eden", "no-ancestor", "undecided"]
    """Going back several generations, "no-ancestor" is proved. The pattern may yet have a parent."""
    reason: str
    parent: Pattern | None = None
    is_fewest: bool = False
    """Whether it is proved that no parent within the same margin has fewer cells."""


def predecessor(
    pattern: Pattern,
    *,
    generations: int = 1,
    box: Bounds | None = None,
    margin: int = DEFAULT_MARGIN,
    fewest: bool = False,
    seconds: float = DEFAULT_SECONDS,
    progress: Progress | None = None,
) -> Predecessor:
    """Look for a finite pattern that turns into this one, reaching at most `margin` cells beyond it.

    With a `box`, ask only whether its contents can appear, whatever appears around them. With `fewest`,
    go on to look for parents with fewer cells.
    """
    if require_pattern(pattern).rule.grid:
        raise RuleError(f"parents are only looked for on the plane, not on the bounded grid of {pattern.rule}")
    if not count_of(generations, "generations"):
        raise ArgumentError("go back at least one generation")
    goal, clock = _Goal(pattern, generations, box), Clock(seconds, progress)
    widest = count_of(margin, "a margin")
    # Nothing is gained by counting cells within a margin so narrow that it forces a dense parent.
    margins = [
        width for width in range(min(2 if fewest else 1, widest), min(widest, 200) + 1) if width < 5 or width % 2 == 0
    ]
    searches = [_Question(goal, width, True) for width in margins if box is None and goal.fits(width + 1)]
    proofs = [
        _Question(goal, rings, False) for rings in (_RINGS if box is None else [0]) if goal.fits(rings + generations)
    ]
    running = 1
    while (searches or proofs) and clock.is_running():
        if proofs and (verdict := proofs[0].work()) is not None:
            if not verdict:
                return _impossible(goal)
            if box is not None:
                return _found(proofs[0], fewest, clock)
            del proofs[0]
        for search in searches[:running]:
            if verdict := search.work():
                return _found(search, fewest, clock)
            if verdict is False:
                searches.remove(search)
        # A narrow margin may be hard to refute where a wider one is easy to fill.
        running = min(running, len(searches))
        if (
            running
            and searches[running - 1].slices > _PATIENCE * searches[running - 1].room
            and running < len(searches)
        ):
            searches, running = (searches[1:], running) if running == _MOST_SEARCHES else (searches, running + 1)
    if searches or proofs:
        return Predecessor("undecided", f"nothing was found or ruled out in {seconds:g} seconds")
    return Predecessor(
        "undecided", "no parent was found within the margin, but one that reaches further is not ruled out"
    )


def _impossible(goal: "_Goal") -> Predecessor:
    what = "the box's contents, in any surroundings" if goal.box else "it"
    if goal.generations > 1:
        return Predecessor(
            "no-ancestor", f"no pattern, finite or not, turns into {what} in {goal.generations} generations"
        )
    return Predecessor("garden-of-eden", f"no pattern, finite or not, turns into {what}")


def _found(question: "_Question", fewest: bool, clock: Clock) -> Predecessor:
    goal, is_fewest = question.goal, False
    cells = question.formula.live_cells(question.first)
    if fewest and len(cells) * len(question.first) <= _MOST_COUNTED:
        for verdict in question.formula.thin_out(list(question.first.values())):
            cells, is_fewest = question.formula.live_cells(question.first), verdict is False
            if not clock.is_running():
                break
    parent = Pattern.from_cells(cells, goal.pattern.rule)
    child = parent.advance(goal.generations)
    if (child if question.is_finite else child.crop(*goal.box or ())) != goal.pattern:
        raise AssertionError("the solver's parent does not turn into the pattern")
    parent = replace(parent, generation=max(goal.pattern.generation - goal.generations, 0))
    what = "the box's contents, perhaps with other cells around them" if goal.box else "it"
    steps = f"{goal.generations} generations" if goal.generations > 1 else "one generation"
    reason = f"these {parent.population} cells turn into {what} in {steps}"
    return Predecessor("parent", reason + "; no fewer do within the same margin" * is_fewest, parent, is_fewest)


class _Goal:
    def __init__(self, pattern: Pattern, generations: int, box: Bounds | None) -> None:
        self.pattern = pattern if box is None else pattern.crop(*box)
        self.generations, self.box = generations, box
        if self.pattern.population > MOST_CELLS:
            raise self._too_large()
        self.cells = set(self.pattern.cells())
        self._boxes = [box] if box else _cluster_boxes(self.cells)
        if self._size(1 + generations) > MOST_CELLS:
            raise self._too_large()
        if not self.fits(1 + generations):
            raise MemoryCapError("the solver's clauses do not fit under the memory cap")

    def _too_large(self) -> LimitError:
        return LimitError(f"the search would pass the limit of {MOST_CELLS:,} cells, dead or alive, in all generations")

    def _size(self, margin: int) -> int:
        return self.generations * max(sum((w + 2 * margin) * (h + 2 * margin) for _, _, w, h in self._boxes), 1)

    def fits(self, margin: int) -> bool:
        return self._size(margin) <= min(MOST_CELLS, memory_cap() // _BYTES_PER_CELL)

    def region(self, margin: int) -> set[Cell]:
        spans = [(range(x - margin, x + w + margin), range(y - margin, y + h + margin)) for x, y, w, h in self._boxes]
        return {(x, y) for xs, ys in spans for x in xs for y in ys}


def _cluster_boxes(cells: set[Cell]) -> list[Bounds]:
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
        boxes.append((left, top, right - left + 1, bottom - top + 1))
    return boxes


class _Question:
    """`room` is the margin of a finite parent, or else the number of dead rings."""

    def __init__(self, goal: _Goal, room: int, is_finite: bool) -> None:
        self.goal, self.room, self.is_finite = goal, room, is_finite
        self.slices = 0
        self._steps = self._ask()

    def work(self) -> bool | None:
        return next(self._steps)

    def _ask(self) -> Iterator[bool | None]:
        goal = self.goal
        self.formula, self.first = Formula(goal.pattern.rule), dict.fromkeys(goal.cells, TRUE)
        for back in range(goal.generations):
            unknown, checked = (
                (self.room, self.room + 1) if self.is_finite else (self.room + back + 1, self.room + back)
            )
            later, self.first = self.first, self.formula.unknowns(goal.region(unknown))
            yield from self.formula.require_step(self.first, later, goal.region(checked))
        for verdict in self.formula.solve():
            self.slices += 1
            yield verdict
