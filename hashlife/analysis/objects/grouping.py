"""Connected groups: of things joined in pairs, and of boxes that lie near each other."""

from collections.abc import Iterator

import numpy as np

from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.tracing import KEY_REACH, ROW, Keys
from hashlife.jit import helper, kernel
from hashlife.jit.intrinsics import Array
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife_rle.digits import Places
from hashlife_rle.tree.quadtree import Integers, magnitude

_PAIRS_PER_SLICE = 1 << 26


class Groups:
    """Things numbered from 0, each at first in a group of its own."""

    def __init__(self, count: int) -> None:
        self.parents = np.arange(count, dtype=np.int64)

    def join(self, firsts: Places, seconds: Places) -> None:
        _join_pairs(self.parents, np.stack([firsts, seconds], axis=1).astype(np.int64, copy=False))

    def labels(self) -> Places:
        """Groups are numbered in the order of their first members."""
        roots = self.parents
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        return ((roots == np.arange(len(roots))).cumsum() - 1)[roots]  # type: ignore[no-any-return]


def near_groups(corners: Integers, reach: int, budget: Budget, work: int | None = None) -> Places | None:
    """Label boxes, given as rows of corners, so that those within `reach` agree. None if it takes more `work`."""
    grown = corners + np.array([0, 0, reach, reach], object if reach >> 60 else corners.dtype)
    if grown.dtype == object:
        grown = np.unique(grown, return_inverse=True)[1].reshape(-1, 4)
    sweeps = []
    for axis in (1, 0):  # Sweep along whichever axis leaves fewer pairs to look at.
        order = grown[:, axis].argsort(stable=True)
        ends = grown[order, axis].searchsorted(grown[order, axis + 2], "right")
        pairs = (ends - np.arange(len(ends))).cumsum()
        sweeps.append((int(pairs[-1]), axis, order, ends, pairs))
        if pairs[-1] < 100 * len(corners):
            break
    pair_count, axis, order, ends, pairs = min(sweeps, key=lambda sweep: sweep[:2])
    if work is not None and costs.SWEEPING_BOXES.of(pair_count) > work:
        return None
    budget.spend(costs.SORTING_BOXES.of(len(corners)) + costs.SWEEPING_BOXES.of(pair_count))
    groups = Groups(len(corners))
    rows = np.stack([grown[order, 1 - axis], grown[order, 3 - axis], ends, order]).astype(np.int64, copy=False)
    cuts = [0, *pairs.searchsorted(np.arange(_PAIRS_PER_SLICE, pair_count, _PAIRS_PER_SLICE)).tolist(), len(corners)]
    for k in range(len(cuts) - 1):
        _sweep(groups.parents, rows, cuts[k], cuts[k + 1])
    return groups.labels()


def near_cells(cells: Cells, reach: int, budget: Budget) -> Places:
    """Label cells, given in reading order, so that those within `reach` agree."""
    keys = _squeezed(cells.ys, reach) * ROW + _squeezed(cells.xs, reach)
    groups = Groups(len(keys))
    beside = np.flatnonzero(np.diff(keys) <= reach)
    groups.join(beside, beside + 1)
    for down in range(1, reach + 1):
        # Of the cells within reach in a row below, each is near the first or the last.
        firsts = keys.searchsorted(keys + (down * ROW - reach))
        lasts = keys.searchsorted(keys + (down * ROW + reach), "right") - 1
        above = np.flatnonzero(firsts <= lasts)
        groups.join(np.tile(above, 2), np.append(firsts[above], lasts[above]))
    budget.spend(costs.GROUPING_CELLS.of(len(keys)))
    return groups.labels()


def _squeezed(values: Integers, reach: int) -> Keys:
    """Small numbers that are within reach of each other just where the values are."""
    if magnitude(values) < KEY_REACH:
        return values.astype(np.int64)
    distinct, ranks = np.unique(values, return_inverse=True)
    return np.append(0, np.minimum(np.diff(distinct), reach + 1)).cumsum().astype(np.int64)[ranks]


def members(labels: Places, wanted: Places) -> Iterator[Places]:
    """For each wanted label, the places that have it, in order."""
    order = labels.argsort(stable=True)
    ends = np.bincount(labels).cumsum()
    starts = np.append(0, ends)
    for start, end in zip(starts[wanted].tolist(), ends[wanted].tolist(), strict=True):
        yield order[start:end]


@helper
def _join(parents: Array, first: int, second: int) -> None:
    while parents[first] != parents[second]:
        if parents[first] < parents[second]:
            first, second = second, first
        above = parents[first]
        parents[first] = parents[second]
        if above == first:
            return
        first = above


@kernel
def _join_pairs(parents: Array, pairs: Array) -> None:
    for k in range(len(pairs)):
        _join(parents, pairs[k, 0], pairs[k, 1])


@kernel
def _sweep(parents: Array, rows: Array, start: int, stop: int) -> None:
    """A box overlaps the later ones up to its end along the sweep, so only the other axis is left to check."""
    lows, highs, ends, order = rows[0], rows[1], rows[2], rows[3]
    for k in range(start, stop):
        for later in range(k + 1, ends[k]):
            if (lows[later] <= highs[k]) & (lows[k] <= highs[later]):
                _join(parents, order[k], order[later])
