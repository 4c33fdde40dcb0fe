"""Notice regular growth in the population. This is only observation, and proves nothing."""

from dataclasses import dataclass

import numpy as np

from hashlife.analysis.context import Context
from hashlife.analysis.populations import GENERATIONS_AT_ONCE, populations
from hashlife.runtime import costs
from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import Integers, Quadtree, widened

_DOUBLINGS_AHEAD = 8
"""A sawtooth may rise steadily for many times its age, so a trend is checked up to 256 times that."""
_MOST_WORK_AHEAD = 250_000
"""Regular growth is cheap to step, so this is plenty for those doublings."""


@dataclass(frozen=True)
class Trend:
    """Taken at steps of `period` generations, the population is a polynomial of this `degree`."""

    period: int
    degree: int
    gain: int
    """This is its difference of that degree. For linear growth, it is the cells that are gained in a period."""


def find_trend(context: Context, tree: Quadtree, generation: int, work: int) -> Trend | None:
    """Return the trend of the pattern, which is this tree at that generation, or None if it shows none.

    A trend must hold in a run of generations, a quarter of the way back, and as far ahead as is cheap to see.
    """
    allowance = context.budget.part(work=work)
    counts: list[int] = []
    next_period = {1: 1, 2: 1}  # For each degree, this is the least period that has not been tried.
    for more in populations(context, tree):
        counts += more
        series = widened(np.array(counts, object), 4 * max(counts))
        for degree in next_period:
            while allowance.left and _generations_needed(next_period[degree], degree) <= len(series):
                fit = _Fit(series, next_period[degree], degree)
                if _has_held(context, fit, generation):
                    trend = Trend(fit.period * context.unit, degree, int(fit.differences()[0]))
                    return trend if _will_hold(context, fit, tree, generation) else None
                next_period[degree] += 1
        if not allowance.left or len(series) > context.examined:
            break
    return None


def _generations_needed(period: int, degree: int) -> int:
    """Return how many generations it takes to fit a trend, and then to see it hold for a while."""
    return degree * period + max(period // 4, GENERATIONS_AT_ONCE)


@dataclass(frozen=True)
class _Fit:
    """This is a guess that a series of populations has a trend of some period and degree."""

    series: Integers
    period: int
    degree: int

    def differences(self) -> Integers:
        """Return the differences of its degree between populations a period apart. In a trend, all are equal."""
        differences = self.series
        for _ in range(self.degree):
            differences = differences[self.period :] - differences[: -self.period]
        return differences

    def population_at(self, time: int) -> int:
        """Return the population that the trend gives at any time, counted from the start of the series."""
        laps, phase = divmod(time, self.period)
        first_gain = int(self.series[phase + self.period] - self.series[phase]) if self.degree == 2 else 0
        steady = int(self.differences()[0])
        if self.degree == 1:
            return int(self.series[phase]) + laps * steady
        return int(self.series[phase]) + laps * first_gain + laps * (laps - 1) // 2 * steady


def _has_held(context: Context, fit: _Fit, generation: int) -> bool:
    """Tell whether the population rises by the trend in the whole series, and did so a quarter of the way back."""
    context.budget.spend(costs.FITTING_A_TREND.of())
    differences = fit.differences()
    back = (context.examined // 4 // fit.period + 1) * fit.period
    if differences[0] <= 0 or (differences != differences[0]).any() or back > generation:
        return False
    return measure.population(context.tree_at(generation - back)) == fit.population_at(-back)


def _will_hold(context: Context, fit: _Fit, tree: Quadtree, generation: int) -> bool:
    """Tell whether the trend still holds at each doubling of the age, as far as that is cheap to reach."""
    allowance = context.budget.part(work=_MOST_WORK_AHEAD)
    ahead = 0
    for _ in range(_DOUBLINGS_AHEAD):
        tree, done = context.advance_within(tree, generation + ahead, allowance)
        ahead += done
        if measure.population(tree) != fit.population_at(ahead):
            return False
        if not allowance.left:
            break
    return True
