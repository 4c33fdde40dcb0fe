"""Decide when the search looks at a pattern, and how much work each look may take.

Hashlife makes settled generations nearly free, so a pattern gets a thorough look only each time its age has doubled.
That look may take work in proportion to the age, and to the work of getting there. So a pattern that settles soon is
answered soon, and one that never does spends a good share of its work on stepping.

The *age* is the number of generations that have been examined, which leaves out jumps. Work is in the units of `costs`.
"""

import math
from itertools import pairwise

from hashlife.analysis.context import Context
from hashlife.analysis.fates.interface import LAST_LOOK_WORK, Look
from hashlife.engine.stride import Stride
from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import Quadtree

_FIRST_STRIDE = 256
"""Hashlife takes little longer for so many generations than for a few, and many small patterns have settled by then."""
_CHEAP_STEP = 1 / 16
_DEAR_STEP = 1 / 6
"""The stride doubles after a step that took less than the first share of all the work, and halves above the second."""
_QUICK_LOOK_WORK = 4_000
"""A look between two thorough ones gets this much, which is enough for a small ash of common objects."""
_FIRST_LOOK_WORK = 30_000
_FIRST_LOOK_WORK_PER_BYTE = 2
"""The first look gets this much more, so that an oscillator or a ship of any size is told without stepping it far."""
_WORK_PER_GENERATION = 2
_WORK_PER_ROOT = 3000
"""A look seeks periods up to the age. That costs so much a generation by tracing, or for each root of it by trees."""
_MOST_WORK_FOR_AGE = 1 / 24
"""No look gets more than this share of all the work for its age, since ten million generations are 24 doublings."""
_LAST_LOOK_SHARE = 1 / 5
"""The last look counts on this share of all the work being left, even if the last step overran."""
_DOUBLINGS_WATCHED = 3
_NEARLY_DOUBLE = 1.7
"""A population that grows by this factor in each doubling of the age is growing about linearly, or faster."""


class Schedule:
    """A schedule steps a pattern from look to look."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._stride = self._first_stride()
        self._next_thorough_look = 0
        self._earned = _FIRST_LOOK_WORK + _FIRST_LOOK_WORK_PER_BYTE * context.start.nbytes
        """The next thorough look gets this much extra. After the first, it is half the work of the steps in between."""
        self._populations: list[int] = []

    def first_look(self) -> Look:
        """Return the look at the start."""
        return self._look_at(self._context.start, 0, 0)

    def look_after(self, look: Look) -> Look:
        """Step on from a look, and return the next."""
        context = self._context
        generations = min(self._stride.generations, context.limit - context.examined)
        step = context.budget.part()
        tree = context.advance(look.tree, generations)
        generation = look.generation + generations
        context.remember(generation, tree)
        context.examined += generations
        self._stride.note(step.spent)
        self._earned += step.spent // 2
        return self._look_at(tree, generation, step.spent)

    def note_jump(self, look: Look) -> None:
        """Note that the pattern has been moved straight to this look. A collision begins there, so steps shrink."""
        self._context.remember(look.generation, look.tree)
        self._stride = self._first_stride()

    def _first_stride(self) -> Stride:
        work = self._context.work
        return Stride(_FIRST_STRIDE, cheap=_CHEAP_STEP * work, dear=_DEAR_STEP * work)

    def _look_at(self, tree: Quadtree, generation: int, step_work: int) -> Look:
        """Return the look at a tree. If it is a thorough one, note its population and when the next is due."""
        context = self._context
        is_last = context.examined >= context.limit or context.is_out_of_work
        is_thorough = is_last or context.examined >= self._next_thorough_look
        work = _QUICK_LOOK_WORK
        if is_thorough:
            work = self._last_work() if is_last else self._thorough_work()
            self._next_thorough_look = 2 * context.examined
            self._earned = 0
        if is_thorough and not is_last:
            self._populations.append(measure.population(tree))
        return Look(
            tree,
            generation,
            work,
            is_thorough,
            is_last,
            is_growing=self._has_grown_by(1),
            is_doubling=self._has_grown_by(_NEARLY_DOUBLE),
            next_stride=self._stride.generations,
            last_step_work=step_work,
        )

    def _work_for_age(self) -> int:
        age = self._context.examined
        return min(_WORK_PER_GENERATION * age, _WORK_PER_ROOT * math.isqrt(age))

    def _thorough_work(self) -> int:
        for_age = min(self._work_for_age(), _MOST_WORK_FOR_AGE * self._context.work)
        return int(_QUICK_LOOK_WORK + self._earned + for_age)

    def _last_work(self) -> int:
        """Return half of the work that is left, since the provers share it."""
        context = self._context
        if context.work == math.inf:
            return max(self._work_for_age() + self._earned, LAST_LOOK_WORK)
        return int(max(context.work - context.budget.spent, _LAST_LOOK_SHARE * context.work) / 2)

    def _has_grown_by(self, factor: float) -> bool:
        """Tell whether the population has grown by more than that factor in each of the last doublings of the age."""
        recent = self._populations[-_DOUBLINGS_WATCHED - 1 :]
        numerator, denominator = factor.as_integer_ratio()  # A population may be too large for a float.
        rises = [later * denominator > earlier * numerator for earlier, later in pairwise(recent)]
        return len(rises) == _DOUBLINGS_WATCHED and all(rises)
