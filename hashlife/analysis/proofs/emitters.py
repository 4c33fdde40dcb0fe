"""Prove that a gun, puffer or rake goes on for ever.

The core is a box that holds everything but free objects. The zone reaches two periods of light beyond
it. If, one period on, the zone's contents are back in place and have shed some objects, and no object
outside the core will ever meet another or re-enter the zone, then the same happens in every period:
the cells near the core depend only on the zone, and all others only on free objects.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from math import lcm

import numpy as np
from numpy.typing import NDArray

from hashlife.analysis.context import Shift
from hashlife.analysis.objects import periods
from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.objects.collisions import REACH, collisions, paths_cross, projections, relative_motion
from hashlife.analysis.objects.objects import Objects, box_around, corners_of
from hashlife.analysis.objects.segment import Segmentation, Segmenter
from hashlife.analysis.objects.shapes import Velocity
from hashlife.geometry import compare
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Quadtree
from hashlife_rle.tree.reframe import crop

_WIDEST_PRODUCT = 32
_LONGEST_PRODUCT_PERIOD = 256
_WANDER = 48
"""About how far the busy part of a core strays from a straight course."""
_MOST_COPIES = 20_000
_MOST_PAIRS = 1 << 24
_AT_REST = (Fraction(0), Fraction(0))


@dataclass(frozen=True)
class Emitter:
    period: int
    displacement: Shift
    products: Objects
    """What it sheds in `laps` periods."""
    laps: int


class EmitterSearch:
    """Guesses the core's velocity from where it was at the last look, and its period by following it."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._last_seen: tuple[int, Box] | None = None

    def prove(self, tree: Quadtree, now: int, work: int) -> Emitter | None:
        context = self._segmenter.context
        allowance, age = context.budget.part(work=work), context.examined
        # Cutting finely keeps a dense trail from being one object.
        cells = Cells.of(tree, allowance)
        found = self._segmenter.segment(cells, now, _LONGEST_PRODUCT_PERIOD, work // 2, _WIDEST_PRODUCT, finest=1)
        objects, has_loose = found.objects, len(found.loose.xs)
        busy = corners_of(found.loose.box()) if has_loose else objects.corners[collisions(objects, now).pairs.ravel()]
        if not len(busy) or not len(objects):
            return None
        box = box_around(busy).pad(_WANDER)
        before, self._last_seen = self._last_seen, (now, box)
        frame = _likely_velocity(box, before[1], now - before[0]) if before and before[0] < now else _AT_REST
        # Much of a gun may be at rest while one part works, but far objects at rest may be no part of it.
        whole = box_around(np.vstack([corners_of(box), objects.corners[objects.by_velocity.get(_AT_REST, [])]]))
        trials = list(dict.fromkeys([(frame, box), (_AT_REST, whole)]))
        for index, (frame, window) in enumerate(trials):
            share = allowance.part(work=allowance.left * 2 // 3 if index < len(trials) - 1 else allowance.left)
            sign = partial(_sign_window, share, window, frame)
            if period := periods.recurrence(context, tree, age // 8, share, sign):
                proof = _Proof(self._segmenter, tree, found, window.pad(age // 32))
                if emitter := proof.attempt(period, frame):
                    return emitter
        return None


def _likely_velocity(box: Box, earlier: Box, generations: int) -> Velocity:
    """The simplest one that fits the side that has moved furthest, along each axis."""

    def simplest(distance: int) -> Fraction:
        guesses = (Fraction(distance, generations).limit_denominator(limit) for limit in range(1, 200))
        return next((guess for guess in guesses if abs(guess * generations - distance) <= _WANDER), Fraction(0))

    moves = (corners_of(box) - corners_of(earlier))[0].tolist()
    return simplest(max(moves[::2], key=abs)), simplest(max(moves[1::2], key=abs))


def _sign_window(budget: Budget, window: Box, frame: Velocity, state: Quadtree, time: int) -> Hashable:
    (dx, across), (dy, down) = (divmod(speed * time, 1) for speed in frame)
    return across, down, compare.fingerprint(_within(state.shift(-dx, -dy), window, budget))


def _within(tree: Quadtree, box: Box, budget: Budget) -> Quadtree:
    budget.spend(costs.CROPPING_A_TREE.of(tree.nbytes, tree.height))
    return crop(tree, box, memory_cap())


class _Proof:
    def __init__(self, segmenter: Segmenter, tree: Quadtree, found: Segmentation, core: Box) -> None:
        self.segmenter, self.context, self.tree, self.core = segmenter, segmenter.context, tree, core
        self.objects, self.loose, self.now = found.objects, found.loose, found.objects.epoch

    def attempt(self, period: int, frame: Velocity) -> Emitter | None:
        core, period = self.core, lcm(period, frame[0].denominator, frame[1].denominator)
        is_comoving = np.zeros(len(self.objects), bool)
        is_comoving[self.objects.by_velocity.get(frame, [])] = True
        # The core takes in what keeps pace with it, and the period takes in those of the zone's objects.
        while period <= self.context.examined:
            zone, boxes = core.pad(2 * period + REACH), self.objects.corners
            corners = corners_of(core)[0]
            in_core = np.asarray(np.hstack([boxes[:, :2] >= corners[:2], boxes[:, 2:] <= corners[2:]]).all(axis=1))
            in_zone = _will_be_in(zone, self.objects, frame) & ~in_core
            longer = lcm(period, *(shape.period for shape in self.objects.pick(in_zone).shapes))
            if (in_zone & is_comoving).any():
                core = core.union(box_around(boxes[in_zone & is_comoving]).pad(self.context.examined // 32))
            elif longer > period:
                period = longer
            else:
                return self._check(period, frame, zone, in_core, in_zone)
        return None

    def _check(
        self, period: int, frame: Velocity, zone: Box, in_core: NDArray[np.bool_], in_zone: NDArray[np.bool_]
    ) -> Emitter | None:
        passing, gone = self.objects.pick(in_zone), self.objects.pick(~in_zone & ~in_core)
        later = _drifted(passing, frame, period)
        newest, products = _without(passing, later), _without(later, passing)
        if not len(products) or _will_be_in(zone, products, frame).any():
            return None
        shift = (int(frame[0] * period), int(frame[1] * period))
        inner = Cells.joined([self.loose, self.objects.pick(in_core | in_zone).cells_at(self.now)])
        expected = Cells.joined([inner, products.cells_at(self.now)]).tree(self.context.budget)
        if self.context.shift_between(expected, self.context.advance(inner.tree(self.context.budget), period)) != shift:
            return None
        if not _streams_never_meet(newest, products, gone, frame) or not self._stay_apart(
            newest, passing + gone, frame, period
        ):
            return None

        def repeats_after(generations: int) -> bool:
            dx, dy = frame[0] * generations, frame[1] * generations
            state = self.context.advance(self.tree, generations).shift(-int(dx), -int(dy))
            same = self.context.shift_between(
                *(_within(tree, zone, self.context.budget) for tree in (self.tree, state))
            ) == (0, 0)
            return same and dx.denominator == dy.denominator == 1

        least = periods.least_period(period, repeats_after)
        return Emitter(least, (int(frame[0] * least), int(frame[1] * least)), products, period // least)

    def _stay_apart(self, newest: Objects, everything: Objects, frame: Velocity, period: int) -> bool:
        """Objects of one velocity keep their distances. Add those to come until they only repeat what is there."""
        parts = [everything]
        for velocity, alike in newest.by_velocity.items():
            dx, dy = (int((own - moving) * period) for own, moving in zip(velocity, frame, strict=True))
            others = everything.corners[everything.by_velocity[velocity]]
            in_lane = paths_cross(newest.corners[alike], (-dx, -dy), others, (0, 0), newest.budget).any(axis=0)
            rearmost = projections(others[in_lane], (dx, dy))[0].min()
            foremost = projections(newest.corners[alike], (dx, dy))[1].max()
            laps = int(foremost - rearmost + REACH * (abs(dx) + abs(dy))) // (dx * dx + dy * dy) + 2
            if 2 * laps * len(alike) > _MOST_COPIES:
                return False
            stream = newest.pick(np.tile(alike, 2 * laps))
            steps = np.repeat(np.arange(1, 2 * laps + 1), len(alike)).astype(object)
            anchors = Cells(stream.anchors.xs - dx * steps, stream.anchors.ys - dy * steps)
            parts.append(replace(stream, anchors=anchors.shift(0, 0)))
        return all(whole for _, whole in self.segmenter.same_velocity.groups(sum(parts[1:], everything)))


def _streams_never_meet(newest: Objects, products: Objects, gone: Objects, frame: Velocity) -> bool:
    """Seen from the core, every object to come follows in the track of one of the `newest`."""
    if len(newest) * (len(newest) + len(gone)) > _MOST_PAIRS or len(collisions(gone, gone.epoch).firsts):
        return False
    for velocity, stream in newest.by_velocity.items():
        tracks = newest.corners[stream], relative_motion(frame, velocity)[0]
        # Seen from the stream, the core backs away and lays it down behind the products.
        trails = products.corners[products.by_velocity[velocity]], relative_motion(velocity, frame)[0]
        for others, own in ((part, own) for part in (newest, gone) for own in part.by_velocity if own != velocity):
            boxes = others.corners[others.by_velocity[own]]
            at_risk = paths_cross(*tracks, boxes, relative_motion(frame, own)[0], newest.budget).any(axis=0)
            if others is gone:
                at_risk &= paths_cross(*trails, boxes, relative_motion(velocity, own)[0], newest.budget).any(axis=0)
            if at_risk.any():
                return False
    return True


def _will_be_in(zone: Box, objects: Objects, frame: Velocity) -> NDArray[np.bool_]:
    """Which objects are in or near a zone that moves with the frame, now or later."""
    inside = np.zeros(len(objects), bool)
    for velocity, alike in objects.by_velocity.items():
        motion = relative_motion(frame, velocity)[0]
        inside[alike] = paths_cross(corners_of(zone), (0, 0), objects.corners[alike], motion, objects.budget)[0]
    return inside


def _drifted(objects: Objects, frame: Velocity, period: int) -> Objects:
    """Where the objects are, seen from the frame, after a multiple of their periods."""
    drifts = [[int((shape.velocity[axis] - frame[axis]) * period) for axis in (0, 1)] for shape in objects.shapes]
    dxs, dys = np.array(drifts, object).reshape(-1, 2)[objects.kinds].T
    return replace(objects, anchors=Cells(objects.anchors.xs + dxs, objects.anchors.ys + dys).shift(0, 0))


def _without(objects: Objects, others: Objects) -> Objects:
    unwanted = set(others.placings())
    return objects.pick(np.array([placing not in unwanted for placing in objects.placings()], bool))
