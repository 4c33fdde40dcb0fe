"""A shape is a pattern that repeats when left alone: a still life, an oscillator or a spaceship, in one phase."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hashlife.analysis import tracing
from hashlife.analysis.context import Context, Shift
from hashlife.analysis.objects import periods
from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.tracing import Keys, Trace
from hashlife.runtime.budget import Budget
from hashlife.runtime.lazy import lazy
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import NO_BOX, Box
from hashlife_rle.tree.quadtree import Quadtree

Velocity = tuple[Fraction, Fraction]

_EXTENT_SAMPLES = 64
_WORK_PER_TREE_STEP = 1500


@dataclass(frozen=True, eq=False)
class Shape(ABC):
    period: int
    displacement: Shift
    population: int

    @lazy
    def velocity(self) -> Velocity:
        return Fraction(self.displacement[0], self.period), Fraction(self.displacement[1], self.period)

    @lazy
    def extent(self) -> Box:
        """A box that holds the shape for ever if it glides along at the shape's velocity."""
        return self._find_extent()

    @abstractmethod
    def _find_extent(self) -> Box: ...

    @abstractmethod
    def _phase(self, generation: int) -> Cells: ...

    def cells_at(self, generation: int) -> Cells:
        """In reading order. The generation may be negative."""
        laps, rest = divmod(generation, self.period)
        if not laps or not any(self.displacement):
            return self._phase(rest)
        return self._phase(rest).shift(laps * self.displacement[0], laps * self.displacement[1])


Placing = tuple[Shape, int, int]
"""A shape, and where its (0, 0) lies."""


@dataclass(frozen=True, eq=False)
class SmallShape(Shape):
    """All its phases are at hand. The first cell of the first is at (0, 0)."""

    trace: Trace

    def _find_extent(self) -> Box:
        times = np.repeat(np.arange(self.period + 1), np.diff(self.trace.starts))
        (xs, ys), (dx, dy), period = Cells.of_keys(self.trace.keys), self.displacement, self.period
        box = Cells(xs * period - dx * times, ys * period - dy * times).box()
        return Box.spanning(box.x // period, box.y // period, -(-box.right // period), -(-box.bottom // period))

    def _phase(self, generation: int) -> Cells:
        return Cells.of_keys(self.trace.phase(generation))


@dataclass(frozen=True, eq=False)
class LargeShape(Shape):
    """Its phases are worked out when they are asked for."""

    tree: Quadtree
    context: Context

    def _find_extent(self) -> Box:
        stride = -(-self.period // _EXTENT_SAMPLES)
        state, boxes = self.tree, []
        for generation in range(0, self.period, stride):
            dx, dy = (int(speed * generation) for speed in self.velocity)
            boxes.append((measure.bounds(state) or NO_BOX).shift(-dx, -dy))
            state = self.context.advance(state, stride)
        # Between samples, cells and box each move at most at the speed of light.
        return Box.union(*boxes).pad(2 * stride + 1)

    def tree_at(self, generation: int) -> Quadtree:
        laps, rest = divmod(generation, self.period)
        return self.context.advance(self.tree, rest).shift(laps * self.displacement[0], laps * self.displacement[1])

    def _phase(self, generation: int) -> Cells:
        return Cells.of(self.tree_at(generation), self.context.budget)


class Recogniser:
    """Finds out whether cells repeat when left alone, and remembers those that do."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.known: dict[bytes, Shape] = {}
        """By the bytes of their keys."""
        self._seen_at: dict[Hashable, int] = {}

    def small_shape(self, keys: Keys, horizon: int) -> Shape | None:
        """Trace the cells as far as there is room."""
        return self.known.get(keys.tobytes()) or self._keep(self.context.tracer.trace(keys, horizon))

    def recognise(self, cells: Cells, now: int, horizon: int, work: int) -> Shape | None:
        """The shape is placed so that the first of the cells is at (0, 0)."""
        keys, allowance, traced = cells.keys(), self.context.budget.part(work=work), 0
        if keys is not None:
            if shape := self.known.get(keys.tobytes()):
                return shape
            widest = periods.widest_phase(cells.box().longer_side - 1, horizon)
            trace = self.context.tracer.trace(keys, min(horizon, 1 << 30), work // 2, widest)
            if trace.outcome in (tracing.REPEATS, tracing.NEVER_REPEATS):
                return self._keep(trace)
            traced = horizon if trace.outcome == tracing.TOO_WIDE else trace.generations
        cells = cells.from_first()
        multiple = self._since_seen(hash((*cells.xs.tolist(), *cells.ys.tolist())), now)
        if multiple > traced or (horizon > traced and (allowance.left // (3 * _WORK_PER_TREE_STEP)) ** 2 > traced):
            tree = cells.tree(allowance)
            shape = self._confirm(tree, multiple) or self._search(tree, horizon, allowance)
            if shape and keys is not None:
                return self.known.setdefault(keys.tobytes(), self.small_shape(keys, shape.period) or shape)
            return shape
        return None

    def recognise_tree(self, tree: Quadtree, now: int, horizon: int, work: int) -> LargeShape | None:
        """For patterns that are too large to list, or on a bounded grid. The shape stays where it is."""
        multiple = self._since_seen(periods.signature(self.context, tree), now)
        return self._confirm(tree, multiple) or (
            self._search(tree, horizon, self.context.budget.part(work=work)) if work else None
        )

    def _since_seen(self, mark: Hashable, now: int) -> int:
        """What was seen before may well repeat after that long. 0 if it is new."""
        if len(self._seen_at) > 100_000:
            self._seen_at.clear()
        before, self._seen_at[mark] = self._seen_at.get(mark, now), now
        return max(now - before, 0)

    def _keep(self, trace: Trace) -> Shape | None:
        if trace.outcome != tracing.REPEATS:
            return None
        trace = Trace(trace.outcome, trace.keys.copy(), trace.starts.copy())
        xs, ys = Cells.of_keys(trace.phase(trace.generations)[:1])
        shape = SmallShape(trace.generations, (int(xs[0]), int(ys[0])), len(trace.phase(0)), trace)
        return self.known.setdefault(trace.phase(0).tobytes(), shape)

    def _search(self, tree: Quadtree, horizon: int, allowance: Budget) -> LargeShape | None:
        sign = periods.steady_signer(self.context, tree, horizon)
        return self._confirm(tree, periods.recurrence(self.context, tree, horizon, allowance, sign))

    def _confirm(self, tree: Quadtree, multiple: int | None) -> LargeShape | None:
        def shift_after(generations: int) -> Shift | None:
            return self.context.shift_between(tree, self.context.advance(tree, generations))

        if not multiple or not (shift := shift_after(multiple)):
            return None
        period = periods.least_period(multiple, shift_after)
        displacement = (shift[0] * period // multiple, shift[1] * period // multiple)
        return LargeShape(period, displacement, measure.population(tree), tree, self.context)
