"""What a pattern holds now, whatever becomes of it: each part that would repeat if it were left alone."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Generic, TypeVar

import numpy as np

from hashlife.analysis.context import Context, Shift
from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.objects.collisions import REACH
from hashlife.analysis.objects.grouping import members, near_cells
from hashlife.analysis.objects.segment import BYTES_PER_CELL, Segmentation, Segmenter
from hashlife.analysis.objects.separation import separate
from hashlife.analysis.objects.shapes import Placing, Shape
from hashlife.analysis.report.census import code_of_shape, most_common_first
from hashlife.analysis.report.naming import common_name, names_of
from hashlife.errors import LimitError
from hashlife.rule import Rule
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Quadtree

Value = TypeVar("Value")

_MOST_CELLS = 4_000_000
_LONGEST_PERIOD, _WIDEST_GAP = 2000, 32
_LEAST_WORK, _WORK_PER_CELL = 500_000, 10


@dataclass(frozen=True)
class PlacedObject(Generic[Value]):
    """Cells that are not known to repeat have only `bounds`, `population` and `pattern`."""

    apgcode: str | None
    name: str | None
    bounds: Box
    period: int | None
    displacement: Shift | None
    population: int
    _pattern: Callable[[], Value] = field(repr=False, compare=False)

    @property
    def pattern(self) -> Value:
        return self._pattern()


@dataclass(frozen=True)
class Contents(Generic[Value]):
    """It also serves as the sequence of its `objects`."""

    objects: tuple[PlacedObject[Value], ...]
    census: dict[str, int]
    names: dict[str, str]
    unknown: int

    def __iter__(self) -> Iterator[PlacedObject[Value]]:
        return iter(self.objects)

    def __len__(self) -> int:
        return len(self.objects)

    def __getitem__(self, index: int) -> PlacedObject[Value]:
        return self.objects[index]


def contents(
    tree: Quadtree, rule: Rule, wrap: Callable[[Quadtree], Value], progress: Progress | None
) -> Contents[Value]:
    population, most = measure.population(tree), min(_MOST_CELLS, memory_cap() // BYTES_PER_CELL)
    if population > most:
        raise LimitError(f"objects are listed in at most {most:,} cells; crop the pattern, or count a part with find")
    segmenter = Segmenter(context := Context(tree, rule.on_plane, _LONGEST_PERIOD, progress))
    work = _LEAST_WORK + _WORK_PER_CELL * population
    cut = segmenter.segment(Cells.of(tree, context.budget), 0, _LONGEST_PERIOD, work, _WIDEST_GAP)
    placings, loose = _undisturbed(segmenter, cut)

    def pattern_of(cells: Cells, x: int, y: int) -> Value:
        return wrap(cells.tree(Budget()).shift(x, y))

    @cache
    def facts_of(shape: Shape) -> tuple[str, Cells, Box]:
        context.report()
        return code_of_shape(shape, rule), shape.cells_at(0), shape.cells_at(0).box()

    def placed(shape: Shape, x: int, y: int) -> PlacedObject[Value]:
        code, cells, box = facts_of(shape)
        facts = (box.shift(x, y), shape.period, shape.displacement, shape.population)
        return PlacedObject(code, common_name(code), *facts, partial(pattern_of, cells, x, y))

    parts_of = cache(partial(separate, segmenter.recogniser))
    found = [placed(shape, x + dx, y + dy) for whole, x, y in placings for shape, dx, dy in parts_of(whole)]
    census = most_common_first(Counter(known.apgcode for known in found if known.apgcode))
    if len(loose.xs):
        labels = near_cells(loose, REACH, context.budget)
        for cells in map(loose.pick, members(labels, np.arange(labels.max() + 1))):
            found.append(
                PlacedObject(None, None, cells.box(), None, None, len(cells.xs), partial(pattern_of, cells, 0, 0))
            )
    context.budget.finish()
    found.sort(key=lambda placed: (placed.bounds.y, placed.bounds))
    return Contents(tuple(found), census, names_of(census), len(found) - sum(census.values()))


def _undisturbed(segmenter: Segmenter, cut: Segmentation) -> tuple[list[Placing], Cells]:
    """Neighbours that keep pace are taken together, or else are loose if they would disturb each other."""
    objects, placings, loose = cut.objects, [], [cut.loose]
    is_alone = np.ones(len(objects), bool)
    for group, whole in segmenter.same_velocity.groups(objects):
        is_alone[group], cells = False, objects.pick(group).cells_at(0)
        if whole:
            placings.append((whole, int(cells.xs[0]), int(cells.ys[0])))
        else:
            loose.append(cells)
    return placings + objects.pick(is_alone).placings(), Cells.joined(loose).sorted()
