"""Notice regular growth in the population. This is observation, and proves nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hashlife.analysis.cells import Cells
from hashlife.analysis.inquiry import Allowance, Inquiry
from hashlife.engine import meter
from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import Quadtree

_MOST_TRACED_CELLS = 20_000
_CHUNK = 64


@dataclass(frozen=True)
class Trend:
    period: int
    """Taken at steps of this many generations, the population is a polynomial."""
    degree: int
    gain: int
    """Its difference of that degree: for linear growth, the cells gained in a period."""


def find_trend(inquiry: Inquiry, tree: Quadtree, now: int, work: int) -> Trend | None:
    """A trend must hold in each generation for four periods, and also a quarter of the way back to the start."""
    populations: list[int] = []
    tried, allowance = 0, Allowance(work)
    for chunk in _populations(inquiry, tree):
        populations += chunk
        series = np.array(populations, object if populations[-1] >> 60 else np.int64)
        for period in range(tried + 1, len(series) // 4 + 1):
            meter.add(10)
            gains = series[period:] - series[:-period]
            changes = gains[period:] - gains[:-period]
            if (changes == changes[0]).all() and changes[0] >= 0 and (changes[0] or (gains == gains[0]).all()):
                gain, change, back = int(gains[0]), int(changes[0]), -(now // 4 // period + 1)
                expected = populations[0] + back * gain + back * (back - 1) // 2 * change
                if gain > 0 and -back * period <= now and _population_at(inquiry, now + back * period) == expected:
                    return Trend(period, 2 if change else 1, change or gain)
        tried = len(series) // 4
        if not allowance.left or len(series) > now:
            break
    return None


def _population_at(inquiry: Inquiry, generation: int) -> int:
    return measure.population(inquiry.state_at(generation))


def _populations(inquiry: Inquiry, tree: Quadtree) -> Iterator[list[int]]:
    keys = Cells.of(tree).keys() if 0 < measure.population(tree) <= _MOST_TRACED_CELLS else None
    traced = 0
    while keys is not None and not inquiry.rule.grid:
        trace = inquiry.tracer.trace(keys, _CHUNK)
        if trace.generations < _CHUNK:
            break
        keys, traced = trace.phase(_CHUNK).copy(), traced + _CHUNK
        inquiry.report()
        yield np.diff(trace.starts[:-1]).tolist()
    tree = inquiry.advance(tree, traced)
    while True:
        chunk = []
        for _ in range(_CHUNK):
            chunk.append(measure.population(tree))
            meter.add(10 * tree.height + tree.nbytes // 1000)
            tree = inquiry.advance(tree, 1)
        yield chunk
