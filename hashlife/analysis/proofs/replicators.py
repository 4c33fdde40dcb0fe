"""Prove that a pattern is a replicator: it becomes two copies of itself, and copies that meet cancel.

Its copies then lie at places on a line. A cell's future for one period depends on just a few neighbouring places, so
every way of filling those is tried. If each does as Wolfram's rule 90, so does any row of copies, for ever.
"""

from dataclasses import dataclass

import numpy as np

from hashlife.analysis.context import Context
from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.tracing import Keys
from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import Integers, Quadtree

_MOST_CELLS, _LATEST_START, _LONGEST_PERIOD, _MOST_PLACES = 400, 64, 192, 12
_WORK = 100_000


@dataclass(frozen=True)
class Replicator:
    period: int


def find_replicator(context: Context) -> Replicator | None:
    if not context.is_life_like or context.rule.grid or not 0 < measure.population(context.start) <= _MOST_CELLS:
        return None
    if (keys := Cells.of(context.start, context.budget).keys()) is None:
        return None
    trace = context.tracer.trace(keys, _LATEST_START + _LONGEST_PERIOD, _WORK)
    populations = np.diff(trace.starts)
    doublings = np.argwhere(2 * populations[:_LATEST_START, None] == populations).tolist()
    for start, end in sorted(doublings, key=lambda times: times[1] - times[0]):
        one, two = trace.phase(start), trace.phase(end)
        if start < end and len(one):
            moves = np.array([two[0] - one[0], two[-1] - one[-1]])
            is_copied = np.array_equal(np.sort(np.add.outer(moves, one), axis=None), two)
            if is_copied and _cancels(context, one, moves, end - start):
                return Replicator(end - start)
    return None


def _cancels(context: Context, keys: Keys, moves: Keys, period: int) -> bool:
    unit, (dxs, dys) = Cells.of_keys(keys), Cells.of_keys(moves)
    dx, dy = int(dxs[1] - dxs[0]), int(dys[1] - dys[0])
    count = (unit.box().longer_side + 2 * period) // max(abs(dx), abs(dy)) + 1
    if count > _MOST_PLACES:
        return False

    def copies(row: Integers) -> Quadtree:
        places = np.flatnonzero(row)[:, None]
        return Cells((places * dx + unit.xs).reshape(-1), (places * dy + unit.ys).reshape(-1)).tree(context.budget)

    row = ((np.arange(1 << count)[:, None] >> np.arange(count)) & 1).reshape(-1)
    expected, later = copies(np.append(row, 0) ^ np.append(0, row)), context.advance(copies(row), period)
    return context.shift_between(expected, later) == (dxs[0], dys[0])
