"""Golly's bounded grids, written after a rule: `P30,20`, `T30+5,20`, `T0,20`, `K30*,20`, `C30,20`, `S30`."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hashlife.errors import RuleError
from hashlife_rle.tree.box import Box

Coordinates = NDArray[np.int64]

_SIDE = r"([0-9]{0,10})(\*?)([-+][0-9]{1,10})?(\*?)"
_SUFFIX = re.compile(rf"([PTKCS]){_SIDE}(?:,{_SIDE})?")
_LONGEST_SIDE = 2_000_000_000


@dataclass(frozen=True)
class Grid:
    kind: str
    """P plane, T torus, K Klein bottle, C cross-surface or S sphere."""
    width: int
    height: int
    """A side of 0 is endless."""
    twists: tuple[bool, bool] = (False, False)
    """Whether the top and bottom edges are joined back to front, and whether the left and right are."""
    shifts: tuple[int, int] = (0, 0)
    """How far the top and bottom edges slide along each other, and how far the left and right do."""

    @staticmethod
    def parse(text: str) -> "Grid | None":
        """None for a grid that is endless both ways. Errors complete a sentence that begins with the rule."""
        parts = _SUFFIX.fullmatch(text.upper())
        if not parts:
            raise RuleError("has an unknown grid; write one like P30,20, T30+5,20, K30*,20, C30,20 or S30")
        kind, width, height = parts[1], int(parts[2] or 0), int(parts[6] or parts[2] or 0)
        twists = (bool(parts[3] or parts[5]), bool(parts[7] or parts[9]))
        shifts = (int(parts[4] or 0), int(parts[8] or 0))
        faults = {
            f"a side longer than {_LONGEST_SIDE:,}": max(width, height) > _LONGEST_SIDE,
            "a * where only a Klein bottle takes one": sum(twists) > (kind == "K"),
            "a shift where only a torus or Klein bottle takes one": sum(map(bool, shifts)) > (kind in "TK"),
            "a shift on edges that are not twisted": kind == "K" and bool(shifts[twists[0]]),
            "an endless side that cannot be twisted or shifted": not width * height and (kind in "KCS" or any(shifts)),
            "a sphere with unequal sides": kind == "S" and width != height,
        }
        for fault, found in faults.items():
            if found:
                raise RuleError(f"has {fault}")
        if kind == "K":
            twists = (twists[0], not twists[0])
            # Only a twisted edge of even length can tell one shift from another.
            sides = zip(shifts, (width, height), strict=True)
            across, down = (int(shift % side != 0 and side % 2 == 0) for shift, side in sides)
        else:
            across, down = (_reduced(shift, side) for shift, side in zip(shifts, (width, height), strict=True))
        twists = (True, True) if kind == "C" else twists
        return Grid(kind, width, height, twists, (across, down)) if width or height else None

    def __str__(self) -> str:
        sides = [
            f"{side}{'*' if twisted and self.kind == 'K' else ''}{f'{shift:+}' if shift else ''}"
            for side, twisted, shift in zip((self.width, self.height), self.twists, self.shifts, strict=True)
        ]
        return self.kind + (sides[0] if self.kind == "S" else ",".join(sides))

    @property
    def left(self) -> int:
        return -(self.width // 2)

    @property
    def top(self) -> int:
        return -(self.height // 2)

    def corner_for(self, width: int, height: int) -> tuple[int, int]:
        """Where a pattern without a position goes: in the middle, if it declares a size that fits."""
        if 0 < width <= (self.width or width) and 0 < height <= (self.height or height):
            return -(width // 2), -(height // 2)
        return self.left, self.top

    def clearance(self, box: Box) -> int:
        """The least number of cells between a box and an edge; negative if it sticks out."""
        across = [box.x - self.left, self.left + self.width - 1 - box.right] if self.width else []
        down = [box.y - self.top, self.top + self.height - 1 - box.bottom] if self.height else []
        return min(across + down)

    def around(self, box: Box) -> Box:
        """The grid, with an endless side cut down to that of the box."""
        x, width = (self.left, self.width) if self.width else (box.x, box.width)
        y, height = (self.top, self.height) if self.height else (box.y, box.height)
        return Box(x, y, width, height)

    def inside(self, xs: Coordinates, ys: Coordinates) -> tuple[Coordinates, Coordinates]:
        """For places just outside a joined edge, or anywhere outside a torus, the cells that they are.

        All count from the grid's corner.
        """
        beside = (xs < 0) | (xs >= self.width) if self.width else np.zeros(len(xs), bool)
        beyond = (ys < 0) | (ys >= self.height) if self.height else np.zeros(len(ys), bool)
        if self.kind == "T":
            across, down = xs // self.width if self.width else 0, ys // self.height if self.height else 0
            xs, ys = xs + down * self.shifts[0], ys + across * self.shifts[1]
            return xs % self.width if self.width else xs, ys % self.height if self.height else ys
        if self.kind == "S":  # The top edge meets the left, and the bottom meets the right.
            xs, ys = np.where(beside & beyond, [xs, ys], [ys, xs]).clip(0, self.width - 1)
            return xs, ys
        new_xs = np.where(beyond & self.twists[0], self.width - 1 - xs - self.shifts[0], xs)
        new_ys = np.where(beside & self.twists[1], self.height - 1 - ys - self.shifts[1], ys)
        if self.kind == "C":  # Its corners are their own diagonal neighbours.
            new_xs = np.where(beside & beyond, xs.clip(0, self.width - 1), new_xs)
            new_ys = np.where(beside & beyond, ys.clip(0, self.height - 1), new_ys)
        return new_xs % self.width, new_ys % self.height


def _reduced(shift: int, side: int) -> int:
    return shift and abs(shift) % side * (1 if shift > 0 else -1)
