"""When objects of different velocities come near enough to affect each other.

Two cells affect a third only if they lie within `REACH` of each other. Extents stand in for the
objects, so a collision found here may be a near miss, but no real one is overlooked.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import gcd, lcm

import numpy as np

from hashlife.analysis.objects.objects import Objects
from hashlife.analysis.objects.shapes import Velocity
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife_rle.digits import Places
from hashlife_rle.tree.quadtree import Integers, magnitude, moved, widened

REACH = 2
_GROWTH = np.array([-REACH, -REACH, REACH, REACH])
_PAIRS_PER_BATCH = 1 << 16

Direction = tuple[int, int]


@dataclass(frozen=True)
class Collisions:
    firsts: Integers
    lasts: Integers
    """The first and last generation of each collision."""
    pairs: Places

    def spans_before(self, generation: int) -> Iterator[tuple[int, int]]:
        """The generations from 0 up to that one in which something meets, latest first."""
        for last, first in sorted(zip(self.lasts.tolist(), self.firsts.tolist(), strict=True), reverse=True):
            first, last = max(first, 0), min(last, generation - 1)
            if first <= last:
                yield first, last
                generation = first


def collisions(objects: Objects, since: int) -> Collisions:
    """All that are not over before generation `since`."""
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, 2), np.intp))]
    for (velocity, alike), (other_velocity, other_group) in combinations(objects.by_velocity.items(), 2):
        motion, duration = _relative_motion(velocity, other_velocity)
        scale = 8 * (duration + abs(motion[0]) + abs(motion[1]))
        corners = widened(objects.corners, (magnitude(objects.corners) + REACH) * scale)
        fixed, passing = corners[alike] + _GROWTH, corners[other_group]
        for some, others in _sharing_a_lane(fixed, passing, motion, objects.budget):
            firsts, lasts = _overlap_times(fixed[some], passing[others], motion, duration)
            firsts, lasts = moved(firsts, objects.epoch), moved(lasts, objects.epoch)
            real = (firsts <= lasts) & (moved(lasts, -since) >= 0)
            found.append((firsts[real], lasts[real], np.stack([alike[some], other_group[others]], axis=1)[real]))
    return Collisions(*map(np.concatenate, zip(*found, strict=True)))


def _relative_motion(frame: Velocity, velocity: Velocity) -> tuple[Direction, int]:
    """How far something moves, seen from a moving frame, and in how many generations."""
    across, down = velocity[0] - frame[0], velocity[1] - frame[1]
    duration = lcm(across.denominator, down.denominator)
    return (int(across * duration), int(down * duration)), duration


def _projections(corners: Integers, axis: Direction) -> tuple[Integers, Integers]:
    """The least and the greatest product of each box's points with a vector."""
    corners = widened(corners, magnitude(corners) * (abs(axis[0]) + abs(axis[1])))
    xs, ys = corners[:, ::2] * axis[0], corners[:, 1::2] * axis[1]
    return xs.min(axis=1) + ys.min(axis=1), xs.max(axis=1) + ys.max(axis=1)


def _sideways(motion: Direction) -> Direction:
    common = gcd(*motion) or 1
    return -motion[1] // common, motion[0] // common


def _sharing_a_lane(
    fixed: Integers, passing: Integers, motion: Direction, budget: Budget
) -> Iterator[tuple[Places, Places]]:
    """Batches of pairs, among which are all that overlap when seen along the motion."""
    (lows, highs), (other_lows, other_highs) = (
        _projections(corners, _sideways(motion)) for corners in (fixed, passing)
    )
    order = other_lows.argsort()
    starts = other_lows[order].searchsorted(lows - (other_highs - other_lows).max())
    counts = other_lows[order].searchsorted(highs, "right") - starts
    ends = counts.cumsum()
    budget.spend(costs.SHARING_LANES.of(int(ends[-1])))
    for first in range(0, ends[-1], _PAIRS_PER_BATCH):
        pairs = np.arange(first, min(first + _PAIRS_PER_BATCH, ends[-1]))
        some = ends.searchsorted(pairs, "right")
        others = order[starts[some] + pairs - (ends - counts)[some]]
        overlap = other_highs[others] >= lows[some]
        yield some[overlap], others[overlap]


def _overlap_times(fixed: Integers, passing: Integers, motion: Direction, duration: int) -> tuple[Integers, Integers]:
    """An axis without motion is left out: sharing a lane means that the boxes overlap on it."""
    firsts, lasts = [], []
    for axis, speed in enumerate(motion):
        if speed:
            gaps = [fixed[:, axis] - passing[:, axis + 2], fixed[:, axis + 2] - passing[:, axis]]
            enters, leaves = gaps if speed > 0 else gaps[::-1]
            firsts.append(-(-enters * duration // speed))
            lasts.append(leaves * duration // speed)
    return np.maximum(firsts[0], firsts[-1]), np.minimum(lasts[0], lasts[-1])
