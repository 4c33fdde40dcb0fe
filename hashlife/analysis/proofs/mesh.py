"""Triangles that cover the plane of velocities, and the weights that they give to each place in space and time.

A place (x, y) at time t, counted from where and when the pattern began, has the velocity (x, y) / t. That lies in one
triangle, so it is reached by travelling some generations at each corner's velocity. Those are its *weights*. They add
up to t, and all other corners have weight 0.
"""

from collections.abc import Callable
from itertools import combinations
from math import lcm

import numpy as np
from numpy.typing import NDArray

from hashlife.analysis.objects.shapes import Velocity

Floats = NDArray[np.float64]
Edge = tuple[int, int]
Point = tuple[int, int]


class Mesh:
    def __init__(self, velocities: list[Velocity], light: int, is_wanted: Callable[[int, int], bool]) -> None:
        """The last is the south-east corner of a square round all. Wanted edges are laid first, and then short ones."""
        self._reach, scale = float(velocities[-1][0]), lcm(*(part.denominator for both in velocities for part in both))
        corners = [(int(x * scale), int(y * scale)) for x, y in velocities]
        self.edges: list[Edge] = []
        pairs = [pair for pair in combinations(range(len(corners)), 2) if _is_clear(corners, *pair)]
        for pair in sorted(pairs, key=lambda pair: (not is_wanted(*pair), _length(*(corners[end] for end in pair)))):
            if not any(_cross(*(corners[end] for end in (*pair, *edge))) for edge in self.edges):
                self.edges.append(pair)
        laid = set(self.edges)
        closed = (ends for ends in combinations(range(len(corners)), 3) if laid.issuperset(combinations(ends, 2)))
        self.triangles = [ends for ends in closed if _is_empty(corners, ends)]
        self._triangles = np.array(self.triangles)
        points = np.array([(x, y, 1) for x, y in velocities], float)
        self._to_weights = np.linalg.inv(points[self._triangles])
        slopes = np.abs(self._to_weights)
        self.slope = float((slopes[:, 0] + slopes[:, 1]).max())
        """The most that a weight changes from one cell to a neighbour."""
        self.drift = light * self.slope + float(slopes[:, 2].max())
        """The most that it changes in a generation, along a ray of light."""
        self._count = len(corners)

    def weights(self, xs: Floats, ys: Floats, time: int) -> Floats:
        """A row for each place, with a column for each corner. A place outside the square is moved to its border."""
        reach = self._reach * time
        places = np.stack([xs.clip(-reach, reach), ys.clip(-reach, reach), np.full(len(xs), float(time))], axis=1)
        in_each = places @ self._to_weights
        holders, rows = in_each.min(axis=2).argmax(axis=0), np.arange(len(xs))
        found = np.zeros((len(xs), self._count))
        found[rows[:, None], self._triangles[holders]] = in_each[holders, rows]
        return found


def _turn(a: Point, b: Point, c: Point) -> int:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _length(a: Point, b: Point) -> int:
    """Squared."""
    return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2


def _is_clear(corners: list[Point], first: int, second: int) -> bool:
    """Whether no other corner lies on the edge."""
    a, b = sorted((corners[first], corners[second]))
    return not any(a < other < b and not _turn(a, b, other) for other in corners)


def _cross(a: Point, b: Point, c: Point, d: Point) -> bool:
    return _turn(a, b, c) * _turn(a, b, d) < 0 and _turn(c, d, a) * _turn(c, d, b) < 0


def _is_empty(corners: list[Point], ends: tuple[int, ...]) -> bool:
    a, b, c = (corners[end] for end in ends)
    sides = ([_turn(a, b, other), _turn(b, c, other), _turn(c, a, other)] for other in corners)
    return not any(min(turns) > 0 or max(turns) < 0 for turns in sides)
