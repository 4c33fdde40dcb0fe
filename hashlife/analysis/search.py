"""Follow a pattern until something is proved about it, or the limit is reached.

Hashlife makes settled generations nearly free, so the pattern is looked at only each time its age has
doubled. Each look may take work in proportion to that age, and to the work of getting there.
"""

import math
from functools import cache, partial
from itertools import pairwise

import numpy as np

from hashlife.analysis.context import Context
from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.objects.objects import Objects
from hashlife.analysis.objects.segment import BYTES_PER_CELL, Segmentation, Segmenter
from hashlife.analysis.proofs.growth import Growth
from hashlife.analysis.proofs.replicators import Replicator, find_replicator
from hashlife.analysis.proofs.sites import SiteSearch
from hashlife.analysis.proofs.trend import Trend, find_trend
from hashlife.engine.stride import Stride
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import NO_BOX
from hashlife_rle.tree.quadtree import Quadtree

Fate = Objects | Growth | Replicator | Trend | None
"""Objects that never meet, endless growth that is proved, growth that is only observed, or nothing known."""

_FIRST_STRIDE = 256
_LEAST_HORIZON = 512
_LEAST_WORK = 4_000
_FIRST_WORK = 30_000
_FINAL_WORK = 2_000_000
_MOST_LISTED_CELLS = 4_000_000
_CELLS_PER_WORK = 4
_NEARLY_DOUBLE = 1.7
_SURELY_REPLICATED, _OLD = 1 << 13, 1 << 17
"""Few methuselahs get so old. A large machine's ups and downs may hide its growth for longer."""
_FURTHEST_LOOK = 256
_SLOWEST_SIGNAL = 16
"""Growth counts as observed only once something this many times slower than light has crossed the pattern."""


def follow(segmenter: Segmenter) -> Fate:
    context, sites = segmenter.context, SiteSearch(segmenter.context)
    tree, now, schedule = context.start, 0, _Schedule(context)
    replicator = cache(partial(find_replicator, context))
    while True:
        population, is_last, is_thorough = measure.population(tree), schedule.is_over, schedule.is_thorough
        work = schedule.take_work(population)
        may_grow = is_thorough and not context.rule.grid and (schedule.has_grown_by(1) or context.examined >= _OLD)
        if may_grow and (growth := sites.attempt(tree, now, context.budget.part(work=schedule.more_of(work)))):
            return growth
        most_listed = min(_CELLS_PER_WORK * work, _MOST_LISTED_CELLS, context.memory // BYTES_PER_CELL)
        is_listed = context.is_life_like and not context.rule.grid and population <= most_listed
        # What keeps doubling is unlikely to have settled.
        is_doubling = schedule.has_grown_by(_NEARLY_DOUBLE)
        found = _examine(segmenter, tree, now, work // 16 if is_doubling else 2 * work if is_last else work, is_listed)
        if found and found.next_collision is None:
            return found.objects
        if (is_last or now >= _SURELY_REPLICATED) and replicator():
            return replicator()
        if (
            found
            and found.next_collision
            and found.next_collision - now > max(context.examined, schedule.stride.generations)
        ):
            tree, now = found.objects.tree_at(found.next_collision), found.next_collision
            context.remember(now, tree)
            schedule.restart()
        if is_last:
            return _last_look(context, sites, tree, now, work)
        tree, now = schedule.step(tree, now)


def _last_look(context: Context, sites: SiteSearch, tree: Quadtree, now: int, work: int) -> Growth | Trend | None:
    """A proof of growth needs many periods, so it may look beyond the limit if that costs little."""
    later, time, allowance = tree, now, context.budget.part(work=min(work, _FINAL_WORK))
    has_grown = not context.rule.grid and measure.population(tree) > measure.population(context.state_at(now // 2))
    side = (measure.bounds(context.start) or NO_BOX).longer_side
    while (
        has_grown and 0 < time < _FURTHEST_LOOK * max(now, 16 * side) and allowance.left and not context.is_out_of_work
    ):
        later, done = context.advance_within(later, time, allowance.part(work=allowance.work / 8))
        if done < time:
            break
        time += done
        if growth := sites.attempt(later, time, allowance.part(work=allowance.work / 4)):
            return growth
    return find_trend(context, tree, now, work) if now >= _SLOWEST_SIGNAL * side else None


def ash_at(segmenter: Segmenter, generation: int) -> Objects | None:
    """A single look, for a pattern of listable size on the plane."""
    context = segmenter.context
    for now in sorted({max(generation - back, 0) for back in (4096, 512, 64, 0)} - {0}):
        context.remember(now, context.state_at(now))  # The search for the lifespan ends up near here.
    found = _examine(segmenter, context.state_at(generation), generation, _FINAL_WORK, True)
    return found.objects if found and found.next_collision is None else None


class _Schedule:
    """When to look next, and how hard."""

    def __init__(self, context: Context) -> None:
        self._context, self._work = context, context.work
        self._thorough_at, self._earned = 0, _FIRST_WORK + 2 * context.start.nbytes
        self._populations: list[int] = []
        self.restart()

    def restart(self) -> None:
        self.stride = Stride(_FIRST_STRIDE, cheap=self._work / 16, dear=self._work / 6)

    @property
    def is_over(self) -> bool:
        return self._context.examined >= self._context.limit or self._context.is_out_of_work

    @property
    def is_thorough(self) -> bool:
        return self.is_over or self._context.examined >= self._thorough_at

    def take_work(self, population: int) -> int:
        """The work that this look may take."""
        if not self.is_thorough:
            return _LEAST_WORK
        examined = self._context.examined
        by_age = min(2 * examined, 3000 * math.isqrt(examined))
        if self.is_over:
            left = max(self._work - self._context.budget.spent, self._work / 5) / 2
            work = left if self._work < math.inf else max(by_age + self._earned, _FINAL_WORK)
        else:
            work = _LEAST_WORK + self._earned + min(by_age, self._work / 24)
            self._populations.append(population)
        self._thorough_at, self._earned = 2 * examined, 0
        return int(work)

    def more_of(self, work: int) -> int:
        return max(work, int(min(30 * work, _FINAL_WORK + work, self._work / 10)))

    def has_grown_by(self, factor: float) -> bool:
        """In each of the last three doublings of its age."""
        recent = self._populations[-4:]
        return len(recent) == 4 and all(10 * later > int(10 * factor) * before for before, later in pairwise(recent))

    def step(self, tree: Quadtree, now: int) -> tuple[Quadtree, int]:
        context = self._context
        generations, before = min(self.stride.generations, context.limit - context.examined), context.budget.spent
        tree, now = context.advance(tree, generations), now + generations
        context.remember(now, tree)
        context.examined += generations
        self.stride.note(context.budget.spent - before)
        self._earned += (context.budget.spent - before) // 2
        return tree, now


def _examine(segmenter: Segmenter, tree: Quadtree, now: int, work: int, is_listed: bool) -> Segmentation | None:
    """A complete segmentation, if one can be had."""
    horizon = max(now, _LEAST_HORIZON)
    is_dead = not tree.root and not segmenter.context.rule.transitions.fills_empty_space
    found = (
        segmenter.segment(Cells.of(tree, segmenter.context.budget), now, horizon, work)
        if is_listed or is_dead
        else None
    )
    if found and found.is_complete and found.next_collision is None:
        return found
    if whole := segmenter.recogniser.recognise_tree(tree, now, horizon, 0 if is_listed else work):
        origin = Cells(np.zeros(1, np.int64), np.zeros(1, np.int64))
        return Segmentation(
            Objects.of([whole], origin, now, segmenter.context.budget), origin.pick(np.zeros(0, np.intp)), True
        )
    return found if found and found.is_complete else None
