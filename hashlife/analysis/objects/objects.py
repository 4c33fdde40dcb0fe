"""Shapes at places, each moving freely as if the others were not there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.objects.grouping import members
from hashlife.analysis.objects.shapes import LargeShape, Shape, Velocity
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife.runtime.lazy import lazy
from hashlife_rle.digits import Places
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Integers, Quadtree, magnitude, widened


def corners_of(*boxes: Box) -> Integers:
    """For array work, a box is a row: left, top, right and bottom, all inclusive."""
    return np.array([(box.x, box.y, box.right, box.bottom) for box in boxes], object).reshape(-1, 4)


def box_around(corners: Integers) -> Box:
    return Box.spanning(*map(int, (*corners[:, :2].min(axis=0), *corners[:, 2:].max(axis=0))))


@dataclass(frozen=True, eq=False)
class Objects:
    shapes: Sequence[Shape]
    """Each occurs once here, and at least once in `kinds`."""
    kinds: Places
    """For each object, the index of its shape."""
    anchors: Cells
    """For each object, where its shape's (0, 0) lies."""
    epoch: int
    """The generation at which they are in these phases and places."""
    budget: Budget

    @staticmethod
    def of(shapes: Sequence[Shape], anchors: Cells, epoch: int, budget: Budget) -> "Objects":
        """One object for each of `shapes`."""
        numbers: dict[Shape, int] = {}
        kinds = np.array([numbers.setdefault(shape, len(numbers)) for shape in shapes], np.intp)
        return Objects(list(numbers), kinds, anchors, epoch, budget)

    def __len__(self) -> int:
        return len(self.kinds)

    def __add__(self, other: "Objects") -> "Objects":
        shapes = [part.shapes[kind] for part in (self, other) for kind in part.kinds.tolist()]
        return Objects.of(shapes, Cells.joined([self.anchors, other.anchors]), self.epoch, self.budget)

    def pick(self, which: Places | NDArray[np.bool_]) -> "Objects":
        used, kinds = np.unique(self.kinds[which], return_inverse=True)
        return Objects([self.shapes[kind] for kind in used], kinds, self.anchors.pick(which), self.epoch, self.budget)

    def shift(self, dx: int, dy: int) -> "Objects":
        return replace(self, anchors=self.anchors.shift(dx, dy))

    def placings(self) -> list[tuple[Shape, int, int]]:
        columns = (self.kinds.tolist(), self.anchors.xs.tolist(), self.anchors.ys.tolist())
        return [(self.shapes[kind], x, y) for kind, x, y in zip(*columns, strict=True)]

    @lazy
    def corners(self) -> Integers:
        """Of each object's extent at the epoch."""
        extents = corners_of(*(shape.extent for shape in self.shapes))
        largest = magnitude(extents) + max(map(magnitude, self.anchors))
        corners = np.stack([*self.anchors, *self.anchors], axis=1)
        return widened(corners, 4 * largest) + widened(extents, 4 * largest)[self.kinds]

    @lazy
    def by_velocity(self) -> dict[Velocity, Places]:
        """The objects of each velocity."""
        numbers: dict[Velocity, int] = {}
        labels = np.array([numbers.setdefault(shape.velocity, len(numbers)) for shape in self.shapes], np.intp)
        return dict(zip(numbers, members(labels[self.kinds], np.arange(len(numbers))), strict=True))

    @lazy
    def _anchors_by_shape(self) -> list[Cells]:
        return [self.anchors.pick(places) for places in members(self.kinds, np.arange(len(self.shapes)))]

    def cells_at(self, generation: int) -> Cells:
        """In reading order."""
        parts = []
        for shape, anchors in zip(self.shapes, self._anchors_by_shape, strict=True):
            pairs = zip(anchors, shape.cells_at(generation - self.epoch), strict=True)
            sums = (np.add.outer(a, widened(b, magnitude(a) + magnitude(b))).reshape(-1) for a, b in pairs)
            parts.append(Cells(*sums))
        cells = Cells.joined(parts).sorted()
        self.budget.spend(len(parts) * costs.PLACING_A_SHAPE.of() + costs.SORTING_CELLS.of(len(cells.xs)))
        return cells

    def tree_at(self, generation: int) -> Quadtree:
        if large := self._lone_large_shape:
            return large.tree_at(generation - self.epoch).shift(*self.placings()[0][1:])
        return self.cells_at(generation).tree(self.budget)

    def make_up(self, tree: Quadtree, generation: int) -> bool:
        """Whether the tree is just these objects at that generation."""
        if large := self._lone_large_shape:
            return large.context.shift_between(self.tree_at(generation), tree) == (0, 0)
        cells = self.cells_at(generation)
        return len(cells.xs) == measure.population(tree) and cells.same_as(Cells.of(tree, self.budget))

    @property
    def _lone_large_shape(self) -> LargeShape | None:
        """It may have too many cells to list."""
        return self.shapes[0] if len(self) == 1 and isinstance(self.shapes[0], LargeShape) else None
