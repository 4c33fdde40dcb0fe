"""Prove that a pattern grows regularly for ever: guns, puffers, rakes, wickstretchers and breeders, in any number.

From afar such a pattern is a figure that only gets larger. Its corners are *sites*: a gun, the head of its stream, the
end of a wick. Each has a velocity and a period, and so a move in space and time. Take the sites as corners of a `Mesh`.
The claim is: a place in which a site has weight m or more is as it was one move of that site before.

That is checked at one time T, for the weight T/8. Light takes a period to undo it up to T/8 + drift * period, which is
m, so it holds for a whole period. From then on it follows by induction on time. In any place some site K has a third of
the weight, so K's move holds in the neighbourhood a generation before, and therefore here. If the site J has weight m
here too, go back by K's move, back by J's, and forward by K's. That is J's move, and the last two steps are made in
earlier places where those sites still have weight m.

So a cell in which two sites have weight is repeated ever more often along the line between them, and one in which
three have is repeated all over their triangle.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hashlife.analysis.context import Context, Shift
from hashlife.analysis.objects.shapes import Velocity
from hashlife.analysis.proofs.mesh import Edge, Floats, Mesh
from hashlife.runtime import costs
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.box import NO_BOX
from hashlife_rle.tree.quadtree import LEAF_SIDE, Integers, Quadtree

_CHECKED, _LOST, _REPEATED = 1 / 8.01, 1 / 12, 1 / 4
"""Shares of the time: the weight that is checked, with room for rounding; the most that a period may undo; and a
weight that is therefore safe."""


class Site(NamedTuple):
    period: int
    displacement: Shift

    @property
    def velocity(self) -> Velocity:
        return Fraction(self.displacement[0], self.period), Fraction(self.displacement[1], self.period)


@dataclass(frozen=True)
class Figure:
    """The pattern at some time, with its sites, which are the first corners of the mesh."""

    context: Context
    tree: Quadtree
    time: int
    sites: list[Site]
    mesh: Mesh

    @property
    def least_time(self) -> float:
        """At which a period is short enough for the proof, and the first cells are far from the outer sites."""
        longest, size = (
            max(site.period for site in self.sites),
            (measure.bounds(self.context.start) or NO_BOX).longer_side,
        )
        return max(((self.mesh.drift + 1) * (longest + 1) + 2 * LEAF_SIDE * self.mesh.slope) / _LOST, 4 * size)

    def weights(self, xs: Integers, ys: Integers, dx: float = 0, dy: float = 0) -> Floats:
        """Of the places that lie so far from those."""
        x, y = apex_of(self.context)
        self.context.budget.spend(costs.WEIGHING_PLACES.of(len(xs) * len(self.mesh.edges)))
        return self.mesh.weights((xs - x).astype(float) + dx, (ys - y).astype(float) + dy, self.time)

    def has_cells(self, tree: Quadtree, corners: tuple[int, ...], share: float) -> bool:
        """Whether all those corners have that share of the weight in some cell. It errs only by a leaf, towards yes."""

        def choose(xs: Integers, ys: Integers, side: int) -> Integers:
            least = self.weights(xs, ys, tree.x + side / 2, tree.y + side / 2)[:, corners].min(axis=1)
            above, error = least - share * self.time, self.mesh.slope * side / 2
            return np.asarray(np.arange(len(xs)) == above.argmax() if above.max() >= error else above >= -error)

        return bool(len(scan.squares(tree, 0, choose)[0]))


@dataclass(frozen=True)
class Growth:
    figure: Figure
    degree: int
    streams: list[Edge]
    """The pairs of sites between which cells are repeated."""


def apex_of(context: Context) -> Shift:
    box = measure.bounds(context.start) or NO_BOX
    return box.x + box.width // 2, box.y + box.height // 2


def light_of(context: Context) -> int:
    return context.rule.transitions.radius * context.unit


def outer_sites(context: Context) -> list[Site]:
    """Nothing ever gets near them, so their moves are those of empty space."""
    reach = 2 * light_of(context)
    return [Site(1, (x, y)) for x in (-reach, 0, reach) for y in (-reach, 0, reach) if x or y]


def prove(figure: Figure, differences: list[list[Quadtree]]) -> Growth | None:
    """For each corner, its trees hold every cell that differs from a move before."""
    mesh = figure.mesh
    if figure.time < figure.least_time:
        return None
    for corner, trees in enumerate(differences):
        if any(figure.has_cells(tree, (corner,), _CHECKED) for tree in trees):
            return None
    inner = [edge for edge in mesh.edges if max(edge) < len(figure.sites)]
    streams = [edge for edge in inner if figure.has_cells(figure.tree, edge, _REPEATED)]
    triangles = [ends for ends in mesh.triangles if max(ends) < len(figure.sites)]
    is_quadratic = any(figure.has_cells(figure.tree, ends, _REPEATED) for ends in triangles)
    return Growth(figure, 1 + is_quadratic, streams) if streams else None
