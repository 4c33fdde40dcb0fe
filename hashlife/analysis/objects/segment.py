"""Cut a pattern into objects.

It is first cut wherever cells are too far apart to affect each other at once. A piece is in doubt if it
does not repeat alone, or disturbs a neighbour, or is about to meet something. Such pieces are tried
together with their surroundings, ever further out, which finds shuttles, loops and Corderships.
How the cut is found does not matter to any proof: only that each object repeats and none meet.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hashlife.analysis.context import Context
from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.objects.collisions import REACH, collisions
from hashlife.analysis.objects.grouping import members, near_cells, near_groups
from hashlife.analysis.objects.objects import Objects
from hashlife.analysis.objects.same_velocity import SameVelocityGroups
from hashlife.analysis.objects.shapes import Recogniser, Shape
from hashlife.analysis.tracing import ROW
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife_rle.digits import Places
from hashlife_rle.tree.quadtree import Integers

BYTES_PER_CELL = 400
_QUICK_HORIZON = 32


@dataclass(frozen=True)
class Segmentation:
    objects: Objects
    loose: Cells
    """Those that belong to no object."""
    is_complete: bool = False
    """Nothing is loose, and objects of one velocity leave each other alone."""
    next_collision: int | None = None
    """In a complete segmentation, the first generation at which objects may meet. None is never."""


class Segmenter:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.recogniser = Recogniser(context)
        self.same_velocity = SameVelocityGroups(self.recogniser)

    def segment(
        self, cells: Cells, now: int, horizon: int, work: int, widest: int | None = None, finest: int = REACH
    ) -> Segmentation:
        """Look for periods up to `horizon`. Cells within `finest` are never cut apart, nor joined beyond `widest`."""
        if not len(cells.xs):
            return Segmentation(Objects.of([], cells, now, self.context.budget), cells, True)
        allowance = self.context.budget.part(work=work)
        pieces = _Pieces(cells, now, finest, allowance)
        self._recognise_pieces(pieces, allowance)
        found, doubted = self._assess(pieces, horizon)
        failed: set[tuple[int, int]] = set()
        for reach, share in _reaches(cells, finest, widest):
            if not len(doubted) or not allowance.left:
                break
            labels = near_groups(pieces.corners, reach, allowance, allowance.left // share)
            if labels is not None and self._widen(pieces, labels, doubted, failed, horizon, allowance.left // share):
                found, doubted = self._assess(pieces, horizon)
        return found

    def _recognise_pieces(self, pieces: "_Pieces", allowance: Budget) -> None:
        known, data = self.recogniser.known, pieces.keys.tobytes()
        spans = list(zip(pieces.starts[:-1].tolist(), pieces.starts[1:].tolist(), strict=True))
        failed = set()
        for start, end in spans:
            mark = data[8 * start : 8 * end]
            shape = known.get(mark)
            if not shape and mark not in failed and allowance.left:
                self.context.report()
                shape = self.recogniser.small_shape(pieces.keys[start:end], _QUICK_HORIZON)
                failed.add(mark)
            pieces.shapes.append(shape)
        allowance.spend(costs.LOOKING_UP_PIECES.of(len(spans)))

    def _assess(self, pieces: "_Pieces", horizon: int) -> tuple[Segmentation, Places]:
        """Return the segmentation as it stands, and the pieces in doubt."""
        is_loose = np.array([shape is None for shape in pieces.shapes])
        objects = Objects.of(
            list(filter(None, pieces.shapes)), pieces.anchors.pick(~is_loose), pieces.now, self.context.budget
        )
        loose = pieces.cells.pick(is_loose[pieces.labels])
        if is_loose.any():
            return Segmentation(objects, loose), np.flatnonzero(is_loose)
        if disturbed := [group for group, whole in self.same_velocity.groups(objects) if not whole]:
            return Segmentation(objects, loose), np.concatenate(disturbed)
        coming = collisions(objects, pieces.now)
        soon = np.array([first - pieces.now < horizon for first in coming.firsts.tolist()], bool)
        next_collision = int(coming.firsts.min()) if len(coming.firsts) else None
        return Segmentation(objects, loose, True, next_collision), coming.pairs[soon].reshape(-1)

    def _widen(
        self, pieces: "_Pieces", labels: Places, doubted: Places, failed: set[tuple[int, int]], horizon: int, work: int
    ) -> bool:
        """Try each group that holds a doubted piece, and make one piece of it if it repeats."""
        allowance, wanted, merged = self.context.budget.part(work=work), np.unique(labels[doubted]), {}
        for index, (label, places) in enumerate(zip(wanted, members(labels[pieces.labels], wanted), strict=True)):
            mark, share = (int(places[0]), len(places)), allowance.left // (len(wanted) - index)
            if mark not in failed and share >= costs.TRYING_A_GROUP.fixed:
                self.context.report()
                allowance.spend(costs.TRYING_A_GROUP.of(len(places)))
                if shape := self.recogniser.recognise(pieces.cells.pick(places), pieces.now, horizon, share):
                    merged[int(label)] = shape
                if len(places) < len(pieces.labels):  # The whole pattern is tried again with all the work left.
                    failed.add(mark)
        if merged:
            pieces.merge(labels, merged)
        return bool(merged)


class _Pieces:
    """Pieces are numbered in the reading order of their first cells, which are their anchors."""

    def __init__(self, cells: Cells, now: int, reach: int, budget: Budget) -> None:
        self.cells, self.now, self._budget = cells, now, budget
        self.shapes: list[Shape | None] = []
        xs, ys = self._label(near_cells(cells, reach, budget))
        owners = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
        across, down = xs - self.anchors.xs[owners], ys - self.anchors.ys[owners]
        self.keys = down.astype(np.int64) * ROW + across.astype(np.int64)
        """Those of the first cut, piece after piece."""

    def _label(self, labels: Places) -> Cells:
        self.labels = labels
        self.starts = np.append(0, np.bincount(labels).cumsum())
        ordered = self.cells.pick(labels.argsort(stable=True))
        self.anchors = ordered.pick(self.starts[:-1])
        sides = [
            extreme.reduceat(values, self.starts[:-1]) for extreme in (np.minimum, np.maximum) for values in ordered
        ]
        self.corners: Integers = np.stack(sides, axis=1)
        self._budget.spend(costs.LABELLING_PIECES.of(len(labels)))
        return ordered

    def merge(self, groups: Places, merged: dict[int, Shape]) -> None:
        leaders = np.unique(groups, return_index=True)[1]
        is_merged = np.isin(groups, list(merged))
        kept, renumbered = np.unique(np.where(is_merged, leaders[groups], np.arange(len(groups))), return_inverse=True)
        self.shapes = [merged.get(int(groups[piece]), self.shapes[piece]) for piece in kept.tolist()]
        self._label(renumbered[self.labels])


def _reaches(cells: Cells, finest: int, widest: int | None) -> Iterator[tuple[int, int]]:
    """Each reach, and how many shares the work that is left should be cut into."""
    last = min(max(cells.box().longer_side - 1, 4), widest or math.inf)
    reaches = [2 * finest]
    while reaches[-1] < last:
        reaches.append(int(min(last, reaches[-1] * (2 if reaches[-1] < 32 else max(reaches[-1] >> 10, 4)))))
    for index, reach in enumerate(reaches):
        yield reach, min(len(reaches) - index, 6)
