"""Notice regular growth in the population. This is observation, and proves nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hashlife.analysis.context import Context
from hashlife.analysis.objects.cells import Cells
from hashlife.runtime import costs
from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import Integers, Quadtree

_MOST_TRACED_CELLS = 20_000
_CHUNK = 64
_DOUBLINGS_AHEAD, _MOST_WORK_AHEAD = 8, 250_000


@dataclass(frozen=True)
class Trend:
    period: int
    """Taken at steps of this many generations, the population is a polynomial."""
    degree: int
    gain: int
    """Its difference of that degree: for linear growth, the cells gained in a period."""


def find_trend(context: Context, tree: Quadtree, now: int, work: int) -> Trend | None:
    """A trend must hold in a run of generations, a quarter of the way back, and as far ahead as is cheaply seen."""
    seen: list[int] = []
    next_periods, allowance = {1: 1, 2: 1}, context.budget.part(work=work)
    for chunk in populations(context, tree):
        seen += chunk
        series = np.array(seen, object if seen[-1] >> 60 else np.int64)
        for degree in (1, 2):
            while (
                degree * (period := next_periods[degree]) + max(period // 4, _CHUNK) <= len(series) and allowance.left
            ):
                if trend := _fit(context, series, now, period, degree):
                    return trend if _lasts(context, tree, now, series, period, degree) else None
                next_periods[degree] += 1
        if not allowance.left or len(series) > context.examined:
            break
    return None


def _fit(context: Context, series: Integers, now: int, period: int, degree: int) -> Trend | None:
    context.budget.spend(costs.FITTING_A_TREND.of())
    gains = series[period:] - series[:-period]
    steady = gains[period:] - gains[:-period] if degree == 2 else gains
    back = (context.examined // 4 // period + 1) * period
    if steady[0] <= 0 or (steady != steady[0]).any() or back > now:
        return None
    holds = measure.population(context.state_at(now - back)) == _foreseen(series, period, degree, -back)
    return Trend(period * context.unit, degree, int(steady[0])) if holds else None


def _lasts(context: Context, tree: Quadtree, now: int, series: Integers, period: int, degree: int) -> bool:
    """A sawtooth may rise steadily for many times its age."""
    ahead, allowance = 0, context.budget.part(work=_MOST_WORK_AHEAD)
    for _ in range(_DOUBLINGS_AHEAD):
        tree, done = context.advance_within(tree, now + ahead, allowance)
        ahead += done
        if measure.population(tree) != _foreseen(series, period, degree, ahead):
            return False
        if not allowance.left:
            break
    return True


def _foreseen(series: Integers, period: int, degree: int, time: int) -> int:
    """The population at that time from the start of the series."""
    periods, phase = divmod(time, period)
    gain = int(series[period] - series[0])
    if degree == 1:
        return int(series[phase]) + periods * gain
    bend = int(series[2 * period] - series[period]) - gain
    return (
        int(series[phase]) + periods * int(series[phase + period] - series[phase]) + periods * (periods - 1) // 2 * bend
    )


def populations(context: Context, tree: Quadtree) -> Iterator[list[int]]:
    """Those of every generation from the tree on, some at a time."""
    keys = (
        Cells.of(tree, context.budget).keys()
        if context.is_life_like and 0 < measure.population(tree) <= _MOST_TRACED_CELLS
        else None
    )
    traced = 0
    while keys is not None and not context.rule.grid:
        trace = context.tracer.trace(keys, _CHUNK)
        if trace.generations < _CHUNK:
            break
        keys, traced = trace.phase(_CHUNK).copy(), traced + _CHUNK
        context.report()
        yield np.diff(trace.starts[:-1]).tolist()
    tree = context.advance(tree, traced)
    while True:
        chunk = []
        for _ in range(_CHUNK):
            chunk.append(measure.population(tree))
            context.budget.spend(costs.COUNTING_A_TREE.of(tree.nbytes, tree.height))
            tree = context.advance(tree, 1)
        yield chunk
