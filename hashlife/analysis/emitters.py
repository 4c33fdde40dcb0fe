"""Prove that a gun, puffer or rake goes on for ever.

The core is a box that holds everything but free objects. The zone reaches two periods of light beyond
it. If, one period on, the zone's contents are back in place and have shed some objects, and no object
outside the core will ever meet another or re-enter the zone, then the same happens in every period:
the cells near the core depend only on the zone, and all others only on free objects.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import lcm

import numpy as np
from numpy.typing import NDArray

from hashlife.analysis import periods
from hashlife.analysis.cells import Cells
from hashlife.analysis.inquiry import Allowance, Shift
from hashlife.analysis.meetings import REACH, meetings, paths_cross, relative_motion, shadows
from hashlife.analysis.objects import Objects
from hashlife.analysis.shapes import Box, Velocity
from hashlife.analysis.survey import Survey, Surveyor
from hashlife.analysis.trend import find_trend
from hashlife.engine import meter
from hashlife.memory import memory_cap
from hashlife_rle.tree.quadtree import Quadtree
from hashlife_rle.tree.reframe import crop

_WIDEST_PRODUCT = 32
_LONGEST_PRODUCT_PERIOD = 256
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


def prove_emitter(surveyor: Surveyor, tree: Quadtree, now: int, work: int) -> Emitter | None:
    inquiry, allowance = surveyor.inquiry, Allowance(work)

    def survey(generations: int) -> Survey:
        cells = Cells.of(inquiry.advance(tree, generations))
        return surveyor.survey(cells, now + generations, _LONGEST_PRODUCT_PERIOD, work // 8, _WIDEST_PRODUCT, finest=1)

    trend = find_trend(inquiry, tree, now, work // 2)
    if trend and trend.degree > 1:
        return None
    found = survey(0)
    proof = _Proof(surveyor, tree, found, now // 32)
    if not trend:
        period = proof.period_at_rest(now // 8, allowance)
        return proof.attempt(period, (0, 0)) if period else None
    # Mirrored halves of a period have the same populations.
    for period in (trend.period * times for times in (1, 2, 3, 4)):
        shift = _shift_between(found.loose, survey(period).loose) if len(found.loose.xs) else (0, 0)
        if shift and (emitter := proof.attempt(period, shift)):
            return emitter
    return None


def _shift_between(earlier: Cells, later: Cells) -> Shift | None:
    if not len(later.xs):
        return None
    left, top, right, bottom = (new - old for old, new in zip(earlier.box(), later.box(), strict=True))
    return (left, top) if (left, top) == (right, bottom) else None


def _hull(boxes: list[Box], margin: int) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts) - margin, min(tops) - margin, max(rights) + margin, max(bottoms) + margin


def _within(tree: Quadtree, box: Box) -> Quadtree:
    meter.add(500 * tree.height + tree.nbytes // 50)
    return crop(tree, (box[0], box[1], box[2] - box[0] + 1, box[3] - box[1] + 1), memory_cap())


class _Proof:
    def __init__(self, surveyor: Surveyor, tree: Quadtree, found: Survey, margin: int) -> None:
        self.surveyor, self.inquiry, self.tree = surveyor, surveyor.inquiry, tree
        self.objects, self.loose, self.margin = found.objects, found.loose, margin
        self.now = self.objects.epoch
        self.busy = [self.loose.box()] if len(self.loose.xs) else []
        if not self.busy:
            self.busy = self.objects.boxes[meetings(self.objects, self.now).pairs.reshape(-1)].tolist()

    def period_at_rest(self, horizon: int, allowance: Allowance) -> int | None:
        """A likely period of all that does not move away. This reaches far longer periods than a trend."""
        resting = self.objects.boxes[self.objects.fleets.get(_AT_REST, [])].tolist()
        if not self.busy:
            return None
        box, grid = _hull(self.busy + resting, 0), self.inquiry.rule.grid

        def sign(state: Quadtree) -> tuple[int, ...]:
            return periods.signature(_within(state, box), grid)

        return periods.recurrence(self.inquiry, self.tree, horizon, allowance, sign)

    def attempt(self, period: int, shift: Shift) -> Emitter | None:
        if not self.busy or not len(self.objects):
            return None
        frame, core = (Fraction(shift[0], period), Fraction(shift[1], period)), _hull(self.busy, self.margin)
        is_escort = np.zeros(len(self.objects), bool)
        is_escort[self.objects.fleets.get(frame, [])] = True
        # The core takes in what keeps pace with it, and the period takes in those of the zone's objects.
        while period <= self.now:
            zone, boxes = _hull([core], 2 * period + REACH), self.objects.boxes
            corners = np.array(core, object)
            in_core = (boxes[:, :2] >= corners[:2]).all(axis=1) & (boxes[:, 2:] <= corners[2:]).all(axis=1)
            in_zone = _will_be_in(zone, self.objects, frame) & ~in_core
            longer = lcm(period, *(shape.period for shape in self.objects.pick(in_zone).shapes))
            if (in_zone & is_escort).any():
                core = _hull([core, _hull(boxes[in_zone & is_escort].tolist(), self.margin)], 0)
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
        expected = Cells.joined([inner, products.cells_at(self.now)]).tree()
        if self.inquiry.shift_between(expected, self.inquiry.advance(inner.tree(), period)) != shift:
            return None
        if not _streams_never_meet(newest, products, gone, frame) or not self._keep_company(
            newest, passing + gone, frame, period
        ):
            return None

        def repeats_after(generations: int) -> bool:
            dx, dy = frame[0] * generations, frame[1] * generations
            state = self.inquiry.advance(self.tree, generations).shift(-int(dx), -int(dy))
            same = self.inquiry.shift_between(_within(self.tree, zone), _within(state, zone)) == (0, 0)
            return same and dx.denominator == dy.denominator == 1

        least = periods.least_period(period, repeats_after)
        return Emitter(least, (int(frame[0] * least), int(frame[1] * least)), products, period // least)

    def _keep_company(self, newest: Objects, everything: Objects, frame: Velocity, period: int) -> bool:
        """Objects of one velocity keep their distances. Add those to come until they only repeat what is there."""
        parts = [everything]
        for velocity, fleet in newest.fleets.items():
            dx, dy = (int((own - moving) * period) for own, moving in zip(velocity, frame, strict=True))
            rearmost = shadows(everything.boxes[everything.fleets[velocity]], (dx, dy))[0].min()
            foremost = shadows(newest.boxes[fleet], (dx, dy))[1].max()
            laps = int(foremost - rearmost + REACH * (abs(dx) + abs(dy))) // (dx * dx + dy * dy) + 2
            if 2 * laps * len(fleet) > _MOST_COPIES:
                return False
            stream = newest.pick(np.tile(fleet, 2 * laps))
            steps = np.repeat(np.arange(1, 2 * laps + 1), len(fleet)).astype(object)
            anchors = Cells(stream.anchors.xs - dx * steps, stream.anchors.ys - dy * steps)
            parts.append(replace(stream, anchors=anchors.shift(0, 0)))
        return all(whole for _, whole in self.surveyor.company.groups(sum(parts[1:], everything)))


def _streams_never_meet(newest: Objects, products: Objects, gone: Objects, frame: Velocity) -> bool:
    """Seen from the core, every object to come follows in the track of one of the `newest`."""
    if len(newest) * (len(newest) + len(gone)) > _MOST_PAIRS or len(meetings(gone, gone.epoch).firsts):
        return False
    for velocity, stream in newest.fleets.items():
        tracks = newest.boxes[stream], relative_motion(frame, velocity)[0]
        # Seen from the stream, the core backs away and lays it down behind the products.
        trails = products.boxes[products.fleets[velocity]], relative_motion(velocity, frame)[0]
        for others, own in ((part, own) for part in (newest, gone) for own in part.fleets if own != velocity):
            boxes = others.boxes[others.fleets[own]]
            at_risk = paths_cross(*tracks, boxes, relative_motion(frame, own)[0]).any(axis=0)
            if others is gone:
                at_risk &= paths_cross(*trails, boxes, relative_motion(velocity, own)[0]).any(axis=0)
            if at_risk.any():
                return False
    return True


def _will_be_in(zone: Box, objects: Objects, frame: Velocity) -> NDArray[np.bool_]:
    """Which objects are in or near a zone that moves with the frame, now or later."""
    inside = np.zeros(len(objects), bool)
    for velocity, fleet in objects.fleets.items():
        motion = relative_motion(frame, velocity)[0]
        inside[fleet] = paths_cross(np.array([zone], object), (0, 0), objects.boxes[fleet], motion)[0]
    return inside


def _drifted(objects: Objects, frame: Velocity, period: int) -> Objects:
    """Where the objects are, seen from the frame, after a multiple of their periods."""
    drifts = [[int((shape.velocity[axis] - frame[axis]) * period) for axis in (0, 1)] for shape in objects.shapes]
    dxs, dys = np.array(drifts, object).reshape(-1, 2)[objects.kinds].T
    return replace(objects, anchors=Cells(objects.anchors.xs + dxs, objects.anchors.ys + dys).shift(0, 0))


def _without(objects: Objects, others: Objects) -> Objects:
    unwanted = set(others.placings())
    return objects.pick(np.array([placing not in unwanted for placing in objects.placings()], bool))
