"""A rule as clauses, and a solver that works in short slices so that it can be stopped."""

import time
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import count, product

import numpy as np
from pysat.card import ITotalizer
from pysat.solvers import Cadical195

from hashlife.errors import ArgumentError
from hashlife.rule import Rule
from hashlife.runtime.budget import Budget, Progress

Cell = tuple[int, int]
Layer = Mapping[Cell, int]
"""The literal of each cell in one generation. Cells that it lacks are dead."""

DEFAULT_SECONDS = 60
TRUE, FALSE = 1, -1
_AROUND = [(dx, dy) for dy, dx in product((-1, 0, 1), repeat=2)]
_SECONDS_PER_SLICE = 0.1
_CELLS_PER_SLICE = 200
_BYTES_PER_CLAUSE = 178


def time_budget(seconds: float, progress: Progress | None) -> Budget:
    """Its progress is in milliseconds."""
    if not isinstance(seconds, int | float) or not 0 < seconds < 1e9:
        raise ArgumentError("a time limit must be a positive number of seconds")
    return Budget(int(1000 * seconds) + 1, progress, seconds=seconds)


def has_time(budget: Budget) -> bool:
    budget.report(min(int(1000 * budget.elapsed), budget.total - 1))
    return not budget.is_used_up


@lru_cache(maxsize=8)
def clause_templates(table: int) -> list[tuple[list[int], list[int]]]:
    """Every shortest clause that the rule implies, as places and signs. The tenth place is the next state."""
    fates = np.array([(table >> cells) & 1 for cells in range(512)], bool)
    impossible = np.stack([fates, ~fates], axis=1).reshape((2,) * 10)
    for axis in range(10):  # A third value on each axis stands for "either way".
        impossible = np.concatenate([impossible, impossible.all(axis, keepdims=True)], axis)
    shortest = impossible.copy()
    for axis in range(10):
        np.moveaxis(shortest, axis, 0)[:2] &= ~np.moveaxis(impossible, axis, 0)[2]
    cubes = np.argwhere(shortest).tolist()
    return [([k for k in range(10) if cube[k] < 2], [1 - 2 * value for value in cube if value < 2]) for cube in cubes]


def bytes_per_cell(rule: Rule) -> int:
    """About what a solver takes for one cell's clauses, once it has worked on them for a while."""
    return 1000 + _BYTES_PER_CLAUSE * len(clause_templates(rule.life_like.table))


class Formula:
    """Methods that take long are generators, which yield whenever it is safe to stop."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self._solver = rule, Cadical195(bootstrap_with=[[TRUE]])
        self._variables = count(TRUE + 1)
        self._conflicts = 200
        self._model: set[int] = set()

    def __enter__(self) -> "Formula":
        return self

    def __exit__(self, *_: object) -> None:
        self._solver.delete()

    def unknowns(self, cells: Iterable[Cell]) -> dict[Cell, int]:
        layer = dict(zip(sorted(cells), self._variables, strict=False))
        self._solver.set_phases([-variable for variable in layer.values()])  # Guessing "dead" finds sparse answers.
        return layer

    def require(self, *literals: int) -> None:
        self._solver.add_clause(literals)

    def require_step(self, before: Layer, after: Layer, cells: Iterable[Cell]) -> Iterator[None]:
        """At each of `cells`, the later layer follows from the earlier one."""
        ordered = sorted(cells)
        for start in range(0, len(ordered), _CELLS_PER_SLICE):
            rows = [
                [*(before.get((x + dx, y + dy), FALSE) for dx, dy in _AROUND), after.get((x, y), FALSE)]
                for x, y in ordered[start : start + _CELLS_PER_SLICE]
            ]
            literals = np.array(rows)
            for places, signs in clause_templates(self._rule.life_like.table):
                clauses = literals[:, places] * signs
                self._solver.append_formula(clauses[(clauses != TRUE).all(axis=1)].tolist())
            yield

    def solve(self, *assumed: int) -> "Iterator[bool | None]":
        """Yield None while it is still working, and at last whether there is a solution."""
        verdict = None
        # In the main thread the solver would catch Ctrl-C itself, and jump out leaving its memory broken.
        with ThreadPoolExecutor(1) as worker:
            while verdict is None:
                start = time.monotonic()
                self._solver.conf_budget(self._conflicts)
                verdict = worker.submit(self._solver.solve_limited, list(assumed)).result()
                if verdict:
                    self._model = set(self._solver.get_model())
                elif verdict is None:
                    is_quick = time.monotonic() - start < _SECONDS_PER_SLICE
                    self._conflicts = 2 * self._conflicts if is_quick else max(self._conflicts // 2, 100)
                yield verdict

    def live_cells(self, layer: Layer) -> set[Cell]:
        """In the last solution."""
        return {cell for cell, literal in layer.items() if literal in self._model}

    def thin_out(self, literals: list[int]) -> "Iterator[bool | None]":
        """Like `solve`, again and again: True for each solution with fewer of the literals, False if there is none."""
        alive = len(self._model.intersection(literals))
        if alive:
            with ITotalizer(literals, alive, next(self._variables)) as counter:
                self._solver.append_formula(counter.cnf.clauses)
                more_than = list(counter.rhs)
                self._variables = count(counter.top_id + 1)
        while alive:
            for verdict in self.solve(-more_than[alive - 1]):
                yield verdict
                if verdict is False:
                    return
            alive = len(self._model.intersection(literals))
        yield False
