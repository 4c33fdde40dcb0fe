"""A rectangle of cells."""

from typing import NamedTuple


class Box(NamedTuple):
    """(x, y) is the top-left cell. It equals the plain tuple."""

    x: int
    y: int
    width: int
    height: int

    @staticmethod
    def spanning(left: int, top: int, right: int, bottom: int) -> "Box":
        """From its outermost columns and rows."""
        return Box(left, top, right - left + 1, bottom - top + 1)

    @property
    def right(self) -> int:
        """The last column."""
        return self.x + self.width - 1

    @property
    def bottom(self) -> int:
        """The last row."""
        return self.y + self.height - 1

    @property
    def longer_side(self) -> int:
        return max(self.width, self.height)

    @property
    def area(self) -> int:
        return self.width * self.height

    def shift(self, dx: int, dy: int) -> "Box":
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def pad(self, margin: int) -> "Box":
        return Box(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)

    def union(self, *others: "Box") -> "Box":
        """The least box that holds them all."""
        lefts, tops, rights, bottoms = zip(
            *((box.x, box.y, box.right, box.bottom) for box in (self, *others)), strict=True
        )
        return Box.spanning(min(lefts), min(tops), max(rights), max(bottoms))

    def intersect(self, other: "Box") -> "Box | None":
        left, top = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box.spanning(left, top, right, bottom) if left <= right and top <= bottom else None


NO_BOX = Box(0, 0, 0, 0)
ONE_CELL = Box(0, 0, 1, 1)
