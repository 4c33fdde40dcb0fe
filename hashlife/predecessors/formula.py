"""Put a rule to a SAT solver as clauses, and let the solver work in short slices so that it can be stopped.

A *variable* is a positive number that stands for a cell being alive. A *literal* is a variable, or its negative for
"not". A *clause* is a list of literals of which at least one must hold.
"""

import time
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np
from pysat.card import ITotalizer
from pysat.solvers import Cadical195

from hashlife.errors import ArgumentError
from hashlife.rule import Rule
from hashlife.rules.notation import BLOCKS
from hashlife.rules.symmetry import OFFSETS
from hashlife.runtime.budget import Budget, Progress

Cell = tuple[int, int]
Literals = Mapping[Cell, int]
"""This gives the literal of each cell in one generation. The cells that it lacks are dead."""

DEFAULT_SECONDS = 60
TRUE = 1
FALSE = -TRUE
"""The first variable is required to hold, so these two literals stand for a cell that is known."""

_MOST_SECONDS = 1e9
"""This is over thirty years. The limit keeps out infinity, which cannot be counted in milliseconds."""
_SECONDS_PER_SLICE = 0.1
"""A slice of solving should take about so long, so that Ctrl-C and the time limit are noticed soon."""
_FIRST_CONFLICTS = 200
_LEAST_CONFLICTS = 100
"""The solver counts its work in conflicts. With fewer to a slice, it would spend its time starting again."""
_CELLS_PER_SLICE = 200
"""Adding the clauses of so many cells takes about as long as a slice of solving."""
_BYTES_PER_CELL = 1000
_BYTES_PER_CLAUSE = 178
"""These were measured on a solver that had worked for a while. They include the clauses that it learns."""

_PLACES = 10
"""A step of one cell concerns the nine cells of its block, in reading order, and then its next state."""
_EITHER = 2
"""Beside dead (0) and alive (1), this stands for a place whose state does not matter."""


class ClauseTemplate(NamedTuple):
    """This is a clause about the ten places of any cell's step."""

    places: list[int]
    signs: list[int]
    """The sign is 1 where the clause wants that place alive, and -1 where it wants it dead."""


def time_budget(seconds: float, progress: Progress | None) -> Budget:
    """Check a time limit, and return a budget whose progress is counted in milliseconds."""
    if not isinstance(seconds, int | float) or not 0 < seconds < _MOST_SECONDS:
        raise ArgumentError("a time limit must be a positive number of seconds")
    return Budget(int(1000 * seconds) + 1, progress, seconds=seconds)


def has_time(budget: Budget) -> bool:
    """Report the time that has passed, and say whether any is left."""
    budget.report(min(int(1000 * budget.elapsed), budget.total - 1))
    return not budget.is_used_up


@lru_cache(maxsize=8)
def clause_templates(table: int) -> list[ClauseTemplate]:
    """Return every clause that a rule's table implies, and that could not be made shorter.

    A clause forbids one setting of some places. With all the shortest ones, the solver draws each conclusion about a
    cell's step at once, without guessing.
    """
    lives = np.array([table >> block & 1 for block in range(BLOCKS)], bool)
    # There is an axis for each place. Being dead next is impossible if the cell lives, and being alive if it does not.
    impossible = np.stack([lives, ~lives], axis=1).reshape((2,) * _PLACES)
    for axis in range(_PLACES):
        either_way = impossible.all(axis, keepdims=True)
        impossible = np.concatenate([impossible, either_way], axis)

    # A setting is not shortest if it stays impossible when one of its places is left open.
    shortest = impossible.copy()
    for axis in range(_PLACES):
        np.moveaxis(shortest, axis, 0)[:_EITHER] &= ~np.moveaxis(impossible, axis, 0)[_EITHER]

    templates = []
    for setting in np.argwhere(shortest).tolist():
        places = [place for place in range(_PLACES) if setting[place] != _EITHER]
        templates.append(ClauseTemplate(places, [-1 if setting[place] else 1 for place in places]))
    return templates


def bytes_per_cell(rule: Rule) -> int:
    """Estimate the memory that a solver takes for the step of one cell."""
    return _BYTES_PER_CELL + _BYTES_PER_CLAUSE * len(clause_templates(rule.life_like.table))


class Formula:
    """This is a solver with the clauses that it has been given. Leaving a `with` block frees it.

    Methods that take long are generators, which yield whenever it is safe to stop.
    """

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._solver = Cadical195(bootstrap_with=[[TRUE]])
        self._new_variables = count(TRUE + 1)
        self._conflicts_per_slice = _FIRST_CONFLICTS
        self._solution: set[int] = set()
        """These are the literals that hold in the last solution."""

    def __enter__(self) -> "Formula":
        return self

    def __exit__(self, *_: object) -> None:
        self._solver.delete()

    def unknowns(self, cells: Iterable[Cell]) -> dict[Cell, int]:
        """Return a new variable for each cell."""
        variables = {cell: next(self._new_variables) for cell in sorted(cells)}
        self._solver.set_phases([-variable for variable in variables.values()])  # Guessing "dead" finds sparse answers.
        return variables

    def require(self, *literals: int) -> None:
        """Require that at least one of the literals holds."""
        self._solver.add_clause(literals)

    def require_step(self, before: Literals, after: Literals, cells: Iterable[Cell]) -> Iterator[None]:
        """Require that, at each of the cells, the later generation follows from the earlier one."""
        ordered = sorted(cells)
        for start in range(0, len(ordered), _CELLS_PER_SLICE):
            steps = []
            for x, y in ordered[start : start + _CELLS_PER_SLICE]:
                block = [before.get((x + dx, y + dy), FALSE) for dx, dy in OFFSETS]
                steps.append([*block, after.get((x, y), FALSE)])
            literals = np.array(steps)
            for places, signs in clause_templates(self._rule.life_like.table):
                clauses = literals[:, places] * signs
                is_still_open = (clauses != TRUE).all(axis=1)
                self._solver.append_formula(clauses[is_still_open].tolist())
            yield

    def solve(self, *assumed: int) -> Iterator[bool | None]:
        """Yield None while the solver works, and at last whether there is a solution in which those literals hold."""
        verdict = None
        # In the main thread the solver would catch Ctrl-C itself, and jump out leaving its memory broken.
        with ThreadPoolExecutor(1) as worker:
            while verdict is None:
                start = time.monotonic()
                self._solver.conf_budget(self._conflicts_per_slice)
                verdict = worker.submit(self._solver.solve_limited, list(assumed)).result()
                if verdict:
                    self._solution = set(self._solver.get_model())
                elif verdict is None:
                    self._resize_slices(time.monotonic() - start)
                yield verdict

    def _resize_slices(self, seconds_taken: float) -> None:
        if seconds_taken < _SECONDS_PER_SLICE:
            self._conflicts_per_slice *= 2
        else:
            self._conflicts_per_slice = max(self._conflicts_per_slice // 2, _LEAST_CONFLICTS)

    def live_cells(self, generation: Literals) -> set[Cell]:
        """Return the cells of a generation that are alive in the last solution."""
        return {cell for cell, literal in generation.items() if literal in self._solution}

    def thin_out(self, literals: list[int]) -> Iterator[bool | None]:
        """Look for solutions in which ever fewer of the literals hold, beginning from the last solution.

        Yield None while the solver works, True for each better solution, and at last False when there is none.
        """
        alive = len(self._solution.intersection(literals))
        more_than = self._add_counter(literals, alive) if alive else []
        while alive:
            for verdict in self.solve(-more_than[alive - 1]):
                yield verdict
                if verdict is False:
                    return
            alive = len(self._solution.intersection(literals))
        yield False

    def _add_counter(self, literals: list[int], most: int) -> list[int]:
        """Return a variable for each number up to `most`, which must hold if more than so many of the literals do."""
        with ITotalizer(literals, most, next(self._new_variables)) as counter:
            self._solver.append_formula(counter.cnf.clauses)
            self._new_variables = count(counter.top_id + 1)
            return list(counter.rhs)
