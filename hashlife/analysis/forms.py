"""The forms that one thing takes: its phases and orientations."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hashlife.engine.engine import DEFAULT_ENGINE
from hashlife.errors import LimitError
from hashlife.geometry import compare
from hashlife.geometry.transform import transformed
from hashlife.rule import Rule
from hashlife.rules.symmetry import Matrix
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import NO_BOX
from hashlife_rle.tree.quadtree import Quadtree

MOST_PHASES = 10_000


class Form(NamedTuple):
    tree: Quadtree
    phase: int
    matrix: Matrix


def phases(tree: Quadtree, rule: Rule, period: int) -> Iterator[Quadtree]:
    if period > MOST_PHASES:
        raise LimitError(f"at most {MOST_PHASES:,} phases are gone through, and the period is {period:,}")
    for phase in range(period):
        tree = DEFAULT_ENGINE.advance(tree, rule.at(phase - 1), 1) if phase else tree
        yield tree


def distinct_forms(trees: Iterable[Quadtree], matrices: list[Matrix]) -> list[Form]:
    """Of those that differ only in position, the first is kept: the least turned, and then the earliest."""
    trees, kept, memory = list(trees), {}, memory_cap()  # type: ignore[var-annotated]
    for matrix in matrices:
        for phase, tree in enumerate(trees):
            cells = at_origin(tree := transformed(tree, matrix, memory))
            alike = kept.setdefault((measure.bounds(cells), compare.fingerprint(cells)), [])
            if not any(compare.same_cells(at_origin(form.tree), cells, memory) for form in alike):
                alike.append(Form(tree, phase, matrix))
    return [form for alike in kept.values() for form in alike]


def at_origin(tree: Quadtree) -> Quadtree:
    box = measure.bounds(tree) or NO_BOX
    return tree.shift(-box.x, -box.y)


def least(trees: Iterable[Quadtree], matrices: list[Matrix]) -> Quadtree:
    """The same tree, at the origin, whichever of the forms are given."""

    def rank(tree: Quadtree) -> tuple[int, ...]:
        box = measure.bounds(tree) or NO_BOX
        return measure.population(tree), box.area, box.height, compare.fingerprint(tree)

    return min((at_origin(form.tree) for form in distinct_forms(trees, matrices)), key=rank)
