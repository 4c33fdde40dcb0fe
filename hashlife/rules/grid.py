"""This module describes Golly's bounded grids, written after a rule: `P30,20`, `T30+5,20`, `T0,20`, `K30*,20`,
`C30,20`, `S30`.

Errors complete a sentence that begins with the rule.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashlife.errors import RuleError
from hashlife_rle.tree.box import Box

Coordinates = NDArray[np.int64]

_SIDE = r"([0-9]{0,10})(\*?)([-+][0-9]{1,10})?(\*?)"
"""A side is its length and then perhaps a shift. A star before or after the shift marks a twist."""
_SUFFIX = re.compile(rf"([PTKCS]){_SIDE}(?:,{_SIDE})?")
_LONGEST_SIDE = 2_000_000_000
"""Golly has this limit."""


class _Edges(NamedTuple):
    """This is what a suffix says of two opposite edges."""

    length: int
    is_twisted: bool
    shift: int


@dataclass(frozen=True)
class Grid:
    """A grid is a rectangle of cells around the origin, and how its edges are joined."""

    kind: str
    """P is a plane, T a torus, K a Klein bottle, C a cross-surface and S a sphere."""
    width: int
    height: int
    """A side of 0 is endless."""
    twists: tuple[bool, bool] = (False, False)
    """This says whether the top and bottom edges are joined back to front, and whether the left and right are."""
    shifts: tuple[int, int] = (0, 0)
    """This says how far the top and bottom edges slide along each other, and how far the left and right do."""

    @staticmethod
    def parse(text: str) -> "Grid | None":
        """Read what follows a rule's colon. Return None for a grid that is endless both ways."""
        parts = _SUFFIX.fullmatch(text.upper())
        if not parts:
            raise RuleError("has an unknown grid; write one like P30,20, T30+5,20, K30*,20, C30,20 or S30")
        kind = parts[1]
        horizontal = _read_edges(parts.group(2, 3, 4, 5), default_length=0)
        vertical = _read_edges(parts.group(6, 7, 8, 9), default_length=horizontal.length)
        _check(kind, horizontal, vertical)
        if not horizontal.length and not vertical.length:
            return None

        twists = (False, False)
        if kind == "C":
            twists = (True, True)
        elif kind == "K":  # Without a star, it is the left and right edges that are twisted.
            twists = (horizontal.is_twisted, not horizontal.is_twisted)
        shifts = (_least_shift(kind, horizontal), _least_shift(kind, vertical))
        return Grid(kind, horizontal.length, vertical.length, twists, shifts)

    def __str__(self) -> str:
        sides = []
        for length, is_twisted, shift in zip((self.width, self.height), self.twists, self.shifts, strict=True):
            star = "*" if is_twisted and self.kind == "K" else ""
            sides.append(f"{length}{star}{shift:+}" if shift else f"{length}{star}")
        return self.kind + (sides[0] if self.kind == "S" else ",".join(sides))

    @property
    def left(self) -> int:
        """Return the x of the first column."""
        return -(self.width // 2)

    @property
    def top(self) -> int:
        """Return the y of the first row."""
        return -(self.height // 2)

    def corner_for(self, width: int, height: int) -> tuple[int, int]:
        """Return where a pattern without a position goes. That is the middle, if it declares a size that fits."""
        if 0 < width <= (self.width or width) and 0 < height <= (self.height or height):
            return -(width // 2), -(height // 2)
        return self.left, self.top

    def clearance(self, box: Box) -> int:
        """Return the least number of cells between a box and an edge. It is negative if the box sticks out."""
        whole = self.around(box)
        gaps = []
        if self.width:
            gaps += [box.x - whole.x, whole.right - box.right]
        if self.height:
            gaps += [box.y - whole.y, whole.bottom - box.bottom]
        return min(gaps)

    def around(self, box: Box) -> Box:
        """Return the grid as a box. Along an endless side, it is cut down to the given box."""
        x, width = (self.left, self.width) if self.width else (box.x, box.width)
        y, height = (self.top, self.height) if self.height else (box.y, box.height)
        return Box(x, y, width, height)

    def inside(self, xs: Coordinates, ys: Coordinates) -> tuple[Coordinates, Coordinates]:
        """Return the cells that places just outside a joined edge stand for. On a torus, they may lie any distance out.

        All coordinates count from the grid's corner.
        """
        if self.kind == "T":
            return self._inside_torus(xs, ys)
        is_beside = (xs < 0) | (xs >= self.width)
        is_above_or_below = (ys < 0) | (ys >= self.height)
        is_corner = is_beside & is_above_or_below
        own_corner_xs = xs.clip(0, self.width - 1)
        own_corner_ys = ys.clip(0, self.height - 1)
        if self.kind == "S":  # The top edge meets the left, and the bottom meets the right.
            return np.where(is_corner, own_corner_xs, own_corner_ys), np.where(is_corner, own_corner_ys, own_corner_xs)
        new_xs = np.where(is_above_or_below & self.twists[0], self.width - 1 - xs - self.shifts[0], xs)
        new_ys = np.where(is_beside & self.twists[1], self.height - 1 - ys - self.shifts[1], ys)
        if self.kind == "C":  # Its corners are their own diagonal neighbours.
            new_xs = np.where(is_corner, own_corner_xs, new_xs)
            new_ys = np.where(is_corner, own_corner_ys, new_ys)
        return new_xs % self.width, new_ys % self.height

    def _inside_torus(self, xs: Coordinates, ys: Coordinates) -> tuple[Coordinates, Coordinates]:
        if not self.width:
            return xs, ys % self.height
        if not self.height:
            return xs % self.width, ys
        laps_across = xs // self.width
        laps_down = ys // self.height
        return (xs + laps_down * self.shifts[0]) % self.width, (ys + laps_across * self.shifts[1]) % self.height


def _read_edges(groups: tuple[str | None, ...], default_length: int) -> _Edges:
    length, star, shift, late_star = groups
    return _Edges(int(length or default_length), bool(star or late_star), int(shift or 0))


def _check(kind: str, horizontal: _Edges, vertical: _Edges) -> None:
    """Refuse a grid that makes no sense, or that Golly would read as another one."""
    both = (horizontal, vertical)
    twisted = [edges for edges in both if edges.is_twisted]
    shifted = [edges for edges in both if edges.shift]
    straight_on_klein_bottle = vertical if horizontal.is_twisted else horizontal
    if any(edges.length > _LONGEST_SIDE for edges in both):
        raise RuleError(f"has a side longer than {_LONGEST_SIDE:,}")
    if len(twisted) > (1 if kind == "K" else 0):
        raise RuleError("has a * where only a Klein bottle takes one")
    if len(shifted) > (1 if kind in "TK" else 0):
        raise RuleError("has a shift where only a torus or Klein bottle takes one")
    if kind == "K" and straight_on_klein_bottle.shift:
        raise RuleError("has a shift on edges that are not twisted")
    if any(edges.length == 0 for edges in both) and (kind in "KCS" or shifted):
        raise RuleError("has an endless side that cannot be twisted or shifted")
    if kind == "S" and horizontal.length != vertical.length:
        raise RuleError("has a sphere with unequal sides")


def _least_shift(kind: str, edges: _Edges) -> int:
    """Return the shift in Golly's canonical form, which drops whole laps and keeps the sign."""
    distance = abs(edges.shift) % edges.length if edges.shift else 0
    if kind == "K":  # Only a twisted edge of even length can tell one shift from another.
        return 1 if distance and edges.length % 2 == 0 else 0
    return distance if edges.shift > 0 else -distance
