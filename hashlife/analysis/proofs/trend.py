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


@dataclass(frozen=True)
class Trend:
    period: int
    """Taken at steps of this many generations, the population is a polynomial."""
    degree: int
    gain: int
    """Its difference of that degree: for linear growth, the cells gained in a period."""


def find_trend(context: Context, tree: Quadtree, now: int, work: int) -> Trend | None:
    """A trend must hold in a run of generations, and also a quarter of the way back to the start."""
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
                    return trend
                next_periods[degree] += 1
        if not allowance.left or len(series) > context.examined:
            break
    return None


def _fit(context: Context, series: Integers, now: int, period: int, degree: int) -> Trend | None:
    context.budget.spend(costs.FITTING_A_TREND.of())
    gains = series[period:] - series[:-period]
    steady = gains[period:] - gains[:-period] if degree == 2 else gains
    back = -(context.examined // 4 // period + 1)
    if steady[0] <= 0 or (steady != steady[0]).any() or -back * period > now:
        return None
    expected = int(series[0]) + back * int(gains[0]) + (degree - 1) * back * (back - 1) // 2 * int(steady[0])
    holds = measure.population(context.state_at(now + back * period)) == expected
    return Trend(period * context.unit, degree, int(steady[0])) if holds else None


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
