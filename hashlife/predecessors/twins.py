"""Twins: two squares of cells that differ, and yet have the same successor in any surroundings.

They agree on their two outer rings, so that no cell outside them, or in the outermost ring, can tell
them apart. All other cells have their whole neighbourhood in the square, and are checked.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, product

from hashlife.errors import ArgumentError, RuleError
from hashlife.pattern import Pattern
from hashlife.predecessors.formula import DEFAULT_SECONDS, Cell, Formula, has_time, time_budget
from hashlife.rule import LIFE, Rule
from hashlife.runtime.budget import Progress
from hashlife.runtime.quantities import count_of

SMALLEST, DEFAULT_SIZE, LARGEST = 5, 9, 40


@dataclass(frozen=True)
class Twins:
    twins: tuple[str, str] | None
    """Two RLE bodies that spell out the whole square, dead cells included."""
    size: int
    """The side of the square. Without twins: of the largest square that is proved to have none."""
    reason: str


def twins(
    rule: Rule | str = LIFE,
    *,
    size: int = DEFAULT_SIZE,
    seconds: float = DEFAULT_SECONDS,
    progress: Progress | None = None,
) -> Twins:
    """Look for the smallest twins, in squares of a side up to `size`."""
    rule, budget = Rule.parse(rule).two_state("the search for twins"), time_budget(seconds, progress)
    if rule.grid:
        raise RuleError(f"twins are only looked for on the plane, not on the bounded grid of {rule}")
    if not SMALLEST <= count_of(size, "a size") <= LARGEST:
        raise ArgumentError(f"a size must be from {SMALLEST} to {LARGEST}")
    for side in range(SMALLEST, size + 1):
        best, is_finished = None, True
        for pair in _search(rule, side):
            best = pair or best
            if not has_time(budget):
                is_finished = False
                break
        if best:
            first, second = (Pattern.from_cells(cells, rule) for cells in best)
            if first == second or first.advance(1) != second.advance(1):
                raise AssertionError("the solver's twins are not twins")
            reason = f"these two {side}x{side} squares have the same successor in any surroundings"
            return Twins((_body(best[0], side), _body(best[1], side)), side, reason)
        if not is_finished:
            return Twins(None, side - 1, f"{rule} has none up to {side - 1}x{side - 1}, and then the time ran out")
    return Twins(None, size, f"{rule} has none up to {size}x{size}; larger ones are not ruled out")


def _square(first: int, stop: int) -> list[Cell]:
    return list(product(range(first, stop), range(first, stop)))


def _search(rule: Rule, side: int) -> Iterator[tuple[set[Cell], set[Cell]] | None]:
    """Yield ever sparser pairs, and None while working."""
    formula, inner, checked = Formula(rule), _square(2, side - 2), _square(1, side - 1)
    first, successor, differs = (formula.unknowns(cells) for cells in (_square(0, side), checked, inner))
    second = first | formula.unknowns(inner)
    for layer in (first, second):
        yield from formula.require_step(layer, successor, checked)
    for cell in inner:
        formula.require(-differs[cell], first[cell], second[cell])
        formula.require(-differs[cell], -first[cell], -second[cell])
    formula.require(*differs.values())
    for steps in (formula.solve(), formula.thin_out(list({*first.values(), *second.values()}))):
        for verdict in steps:
            if verdict is False:
                return
            pair = sorted((formula.live_cells(layer) for layer in (first, second)), key=len)
            yield (pair[0], pair[1]) if verdict else None


def _body(cells: set[Cell], side: int) -> str:
    rows = (groupby("bo"[(x, y) in cells] for x in range(side)) for y in range(side))
    runs = ([(len(list(run)), letter) for letter, run in row] for row in rows)
    return (
        "$".join("".join(f"{length}{letter}" if length > 1 else letter for length, letter in row) for row in runs) + "!"
    )
