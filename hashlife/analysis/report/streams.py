"""What the streams of a growing pattern are made of, and which sites make them."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from math import lcm

import numpy as np
from numpy.typing import NDArray

from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.objects.grouping import near_cells
from hashlife.analysis.objects.objects import Objects
from hashlife.analysis.objects.segment import BYTES_PER_CELL, Segmenter
from hashlife.analysis.proofs.growth import Figure, Growth, Site
from hashlife.analysis.proofs.mesh import Edge
from hashlife.analysis.report.census import count_objects, most_common_first
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.quadtree import LEAF_SIDE, Integers, moved
from hashlife_rle.tree.reframe import crop

_WIDEST_GAP, _WIDEST_PRODUCT, _LONGEST_PERIOD = 32, 256, 1000
_WIDEST_GAP_IN_A_WICK = 8
_WORK, _MOST_CELLS = 1_000_000, 1_000_000
_SECTION_AT = 0.4142135
"""The share of the way at which a stream is looked at. No cell lies just there."""


@dataclass(frozen=True)
class Source:
    kind: str
    site: Site
    emits: dict[str, int] | None = None
    """In each period."""


def sources_of(segmenter: Segmenter, growth: Growth) -> list[Source] | None:
    """Of linear growth. None unless every stream is told to be a wick or free objects."""
    figure, wicks = growth.figure, set()
    if not figure.context.is_life_like:
        return None
    made: dict[Site, Counter[str]] = {}
    for ends in growth.streams:
        sites = [figure.sites[end] for end in ends]
        section = _Section(segmenter, figure, ends)
        if section.objects is None:
            if not section.is_joined:
                return None
            wicks.add(max(sites, key=lambda site: (sum(part * part for part in site.velocity), site)))
            continue
        for velocity, alike in section.objects.by_velocity.items():
            codes = count_objects(segmenter, section.objects.pick(alike))
            for site, other in (sites, sites[::-1]):
                axis = int(site.velocity[0] == other.velocity[0])
                outflow = (velocity[axis] - site.velocity[axis]) / (other.velocity[axis] - site.velocity[axis])
                if outflow > 0:
                    rate = outflow * Fraction(site.period, section.generations)
                    made.setdefault(site, Counter()).update({code: count * rate for code, count in codes.items()})
    if any(count % 1 for codes in made.values() for count in codes.values()):
        return None
    return [
        *(_emitter(site, codes) for site, codes in made.items()),
        *(Source("wickstretcher", site) for site in wicks),
    ]


def _emitter(site: Site, codes: Counter[str]) -> Source:
    all_fly = all(code.startswith(("xq", "ov_q")) for code in codes)
    kind = "gun" if not any(site.displacement) else "rake" if all_fly else "puffer"
    return Source(kind, site, most_common_first({code: int(count) for code, count in codes.items()}))


class _Section:
    """The length by which a stream grows in a common period of its ends."""

    def __init__(self, segmenter: Segmenter, figure: Figure, ends: Edge) -> None:
        context, self._figure, self._ends = segmenter.context, figure, ends
        self.generations = lcm(*(figure.sites[end].period for end in ends))
        self.objects: Objects | None = None
        self.is_joined = False
        cells = self._cells_around()
        if cells is None:
            return
        # Cutting finely keeps a dense trail from being one object.
        cut = segmenter.segment(cells, 0, _LONGEST_PERIOD, _WORK + 10 * len(cells.xs), _WIDEST_GAP, finest=1)
        is_large = np.array([shape.extent.longer_side > _WIDEST_PRODUCT for shape in cut.objects.shapes], bool)
        inside = cut.objects.pick(self._is_within(*cut.objects.anchors))
        if not self._is_within(*cut.loose).any() and not is_large.any() and len(inside):
            self.objects = inside
            return
        labels, (weights, _) = near_cells(cells, _WIDEST_GAP_IN_A_WICK, context.budget), self._weights(*cells)
        before, after = labels[weights < 0], labels[weights > self.generations + 32 * figure.mesh.slope]
        self.is_joined = bool(np.isin(before, after).any())

    def _weights(self, xs: Integers, ys: Integers, dx: float = 0, dy: float = 0) -> tuple[Integers, Integers]:
        """The first end's, counted from the section's start, and the lesser of both ends."""
        first, second = self._figure.weights(xs, ys, dx, dy)[:, self._ends].T
        return first - _SECTION_AT * self._figure.time, np.minimum(first, second)

    def _is_within(self, xs: Integers, ys: Integers) -> NDArray[np.bool_]:
        weights, least = self._weights(xs, ys)
        return np.asarray((weights >= 0) & (weights < self.generations) & (least >= self._figure.time / 4))

    def _cells_around(self) -> Cells | None:
        figure, tree, context = self._figure, self._figure.tree, self._figure.context

        def choose(xs: Integers, ys: Integers, side: int) -> NDArray[np.bool_]:
            (weights, least), error = (
                self._weights(xs, ys, tree.x + side / 2, tree.y + side / 2),
                figure.mesh.slope * side / 2,
            )
            return np.asarray(
                (weights >= -error) & (weights <= self.generations + error) & (least >= figure.time / 4 - error)
            )

        xs, ys, _ = scan.squares(tree, 0, choose)
        if not len(xs) or self.generations > figure.time // 4:
            return None
        box = Cells(moved(xs, tree.x), moved(ys, tree.y)).box().pad(_WIDEST_PRODUCT + LEAF_SIDE)
        part = crop(tree, box, context.memory)
        is_listed = measure.population(part) <= min(_MOST_CELLS, context.memory // BYTES_PER_CELL)
        return Cells.of(part, context.budget) if is_listed else None
