"""Guess the sites of a growing pattern, for `growth` to check. No proof rests on how they are found.

The outermost cell that no known site accounts for belongs to a new one. Its place gives the velocity, and watching its
surroundings gives the period.
"""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import cache, partial
from math import isqrt, lcm

import numpy as np

from hashlife.analysis.context import Context, Shift
from hashlife.analysis.objects import periods
from hashlife.analysis.objects.shapes import Velocity
from hashlife.analysis.proofs.growth import Figure, Growth, Site, apex_of, light_of, outer_sites, prove
from hashlife.analysis.proofs.mesh import Mesh
from hashlife.geometry import compare
from hashlife.geometry.boolean import Operation, combine
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.box import NO_BOX, Box
from hashlife_rle.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Leaves, Quadtree, occupied
from hashlife_rle.tree.reframe import crop

_MOST_SITES = 24
_TIMES_A_PERIOD = 64
"""The proof needs the pattern to be at least so many periods old, and so many times as old as a site is wide."""
_DIRECTION = (0.8507, 0.5257)
"""No stream lies at right angles to it."""
_WANDER = 16
_YOUNGEST = 4096


class SiteSearch:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._periods: dict[Velocity, int] = {}
        """Those that earlier attempts found."""
        self._size = (measure.bounds(context.start) or NO_BOX).longer_side
        self._youngest = max(_YOUNGEST, _TIMES_A_PERIOD // 2 * self._size)

    def attempt(self, tree: Quadtree, now: int, allowance: Budget) -> Growth | None:
        context, ahead = self._context, now // _TIMES_A_PERIOD
        if now < self._youngest:
            return None
        later, time = context.advance(tree, ahead), now + ahead
        sites: dict[Velocity, Site] = {}
        differences: dict[Velocity, Quadtree] = {}
        unexplained = later
        while unexplained.root:
            place = _outermost(unexplained)
            velocity = self._velocity(place, time)
            window = Box(place[0] - int(velocity[0] * ahead), place[1] - int(velocity[1] * ahead), 1, 1)
            period = self._period(tree, window.pad(self._tolerance(now)), velocity, ahead, allowance)
            known = sites[velocity].period if velocity in sites else 0
            period = period and lcm(period, known or 1)
            if not period or period == known or period > ahead or len(sites) == _MOST_SITES:
                return None
            sites[velocity] = site = Site(period, (int(velocity[0] * period), int(velocity[1] * period)))
            before = context.advance(tree, ahead - period).shift(*site.displacement)
            differences[velocity] = self._combine(later, before, _differing)
            unexplained = self._combine(unexplained, differences[velocity], _where)
        if len(sites) < 2:
            return None
        outer, before = outer_sites(context), context.advance(tree, ahead - 1)
        trees = [[each] for each in differences.values()] + [
            [later, before.shift(*site.displacement)] for site in outer
        ]
        corners = [*sites, *(site.velocity for site in outer)]
        has_stream = _Streams(context, later, time, corners, list(differences.values())).between
        mesh = Mesh(corners, light_of(context), has_stream)
        figure = Figure(context, later, time, list(sites.values()), mesh)
        self._youngest = min(int(figure.least_time), 8 * now)  # They may be the wrong sites.
        return prove(figure, trees)

    def _combine(self, first: Quadtree, second: Quadtree, operation: Operation) -> Quadtree:
        self._context.budget.spend(costs.COMPARING_TREES.of(first.nbytes + second.nbytes, first.height))
        return combine(first, second, operation, self._context.memory)

    def _tolerance(self, time: int) -> int:
        """How far a site's cells may lie from a straight course out of the start."""
        return min(time // _TIMES_A_PERIOD, 12 * isqrt(time) + 2 * self._size)

    def _velocity(self, place: Shift, time: int) -> Velocity:
        x, y = (
            _simplest(far - near, time, self._tolerance(time), self._size)
            for far, near in zip(place, apex_of(self._context), strict=True)
        )
        return x, y

    def _period(self, tree: Quadtree, window: Box, velocity: Velocity, horizon: int, allowance: Budget) -> int | None:
        context, sign = self._context, partial(self._sign, window, velocity)
        start, unit = sign(tree, 0), lcm(*(part.denominator for part in velocity))

        @cache
        def repeats_after(generations: int) -> bool:
            return not generations % unit and sign(context.advance(tree, generations), generations) == start

        multiple = self._periods.get(velocity)
        if not allowance.left or max(abs(part) for part in velocity) > light_of(context):
            return None
        if not multiple or not repeats_after(multiple):
            multiple = periods.recurrence(context, tree, horizon, allowance, sign, unit)
        if not multiple or not repeats_after(multiple):
            return None
        self._periods[velocity] = periods.least_period(multiple, repeats_after)
        return self._periods[velocity]

    def _sign(self, window: Box, velocity: Velocity, state: Quadtree, time: int) -> Hashable:
        dx, dy = (int(speed * time) for speed in velocity)
        self._context.budget.spend(costs.CROPPING_A_TREE.of(state.nbytes, state.height))
        return compare.fingerprint(crop(state.shift(-dx, -dy), window, self._context.memory))


def _differing(first: Leaves, second: Leaves) -> Leaves:
    return occupied(first ^ second)[:, None]


def _where(cells: Leaves, chosen: Leaves) -> Leaves:
    return (occupied(cells) & occupied(chosen))[:, None]


def _simplest(distance: int, time: int, tolerance: int, size: int) -> Fraction:
    """Of the speeds that cover about that distance, the one that is least likely to do so by chance."""
    guesses = {Fraction(distance, time).limit_denominator(limit) for limit in _limits(isqrt(time))}
    errors = {guess: abs(guess * time - distance) for guess in guesses}
    near = [guess for guess in guesses if errors[guess] <= tolerance] or [Fraction(0)]
    return min(near, key=lambda guess: (errors.get(guess, 0) + _WANDER + size // 2) * guess.denominator**2)


def _limits(largest: int) -> Iterator[int]:
    limit = 1
    while limit <= largest:
        yield limit
        limit += limit // 4 + 1


def _outermost(tree: Quadtree) -> Shift:
    """A cell that lies furthest in the direction, to within a leaf."""
    across, down = _DIRECTION
    reaches, best = np.where(np.arange(len(tree.leaves)), 0, -np.inf), []
    for height, layer in enumerate(tree.layers()):
        quarters = reaches[layer] + np.array([0, across, down, across + down]) * (LEAF_SIDE << height)
        reaches = quarters.max(axis=1)
        best.append(quarters.argmax(axis=1))
    x, y, node = tree.x, tree.y, tree.root
    for height in reversed(range(tree.height)):
        quarter, side = int(best[height][node]), LEAF_SIDE << height
        x, y, node = x + side * (quarter & 1), y + side * (quarter >> 1), tree.layer(height + 1)[node, quarter]
    row = int((rows := occupied(tree.leaves[node : node + 1])[0]).argmax())
    return x + int(rows[row]).bit_length() - 1, y + row


class _Streams:
    """Judged on a coarse grid: between which sites lie cells that the moves of both account for?"""

    def __init__(
        self, context: Context, tree: Quadtree, time: int, corners: list[Velocity], differences: list[Quadtree]
    ) -> None:
        self._apex, self._time, self._corners = apex_of(context), time, corners
        self._level = max((time // (2 * _TIMES_A_PERIOD)).bit_length() - 1, LEAF_LEVEL)
        self._cells, self._differences = self._coarse(tree), list(map(self._coarse, differences))

    def _coarse(self, tree: Quadtree) -> set[Shift]:
        xs, ys, _ = scan.squares(tree, self._level - LEAF_LEVEL)
        x, y = (corner + (1 << self._level) // 2 for corner in (tree.x, tree.y))
        return set(zip(((xs + x) >> self._level).tolist(), ((ys + y) >> self._level).tolist(), strict=True))

    def between(self, first: int, second: int) -> bool:
        if second >= len(self._differences):
            return False
        accounted = 0
        for share in (Fraction(sixths, 6) for sixths in range(1, 6)):
            ends = zip(self._apex, self._corners[first], self._corners[second], strict=True)
            x, y = (int(start + self._time * (a + share * (b - a))) >> self._level for start, a, b in ends)
            near = {(x + dx, y + dy) for dx in range(-2, 3) for dy in range(-2, 3)}
            if not near & self._cells:
                return False
            accounted += not (near & self._differences[first] or near & self._differences[second])
        return accounted > 0
