"""A box is a rectangle of cells."""

from typing import NamedTuple


class Box(NamedTuple):
    """A rectangle of cells has its top-left cell at (x, y). It equals the plain tuple `(x, y, width, height)`.

    >>> Box(-1, 0, 3, 2).right
    1
    """

    x: int
    y: int
    width: int
    height: int

    @staticmethod
    def spanning(left: int, top: int, right: int, bottom: int) -> "Box":
        """Return the box that has these outermost columns and rows."""
        return Box(left, top, right - left + 1, bottom - top + 1)

    @property
    def right(self) -> int:
        """This is the last column."""
        return self.x + self.width - 1

    @property
    def bottom(self) -> int:
        """This is the last row."""
        return self.y + self.height - 1

    @property
    def longer_side(self) -> int:
        return max(self.width, self.height)

    @property
    def area(self) -> int:
        return self.width * self.height

    def shift(self, dx: int, dy: int) -> "Box":
        """Return the box moved by `dx` cells to the right and `dy` cells down."""
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def pad(self, margin: int) -> "Box":
        """Return the box with `margin` more cells on every side."""
        return Box(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)

    def union(self, *others: "Box") -> "Box":
        """Return the smallest box that holds this one and all the others."""
        boxes = (self, *others)
        return Box.spanning(
            min(box.x for box in boxes),
            min(box.y for box in boxes),
            max(box.right for box in boxes),
            max(box.bottom for box in boxes),
        )

    def intersect(self, other: "Box") -> "Box | None":
        """Return the box of the cells that lie in both, or None if there are none."""
        left = max(self.x, other.x)
        top = max(self.y, other.y)
        right = min(self.right, other.right)
        bottom = min(self.bottom, other.bottom)
        if left > right or top > bottom:
            return None
        return Box.spanning(left, top, right, bottom)


NO_BOX = Box(0, 0, 0, 0)
ONE_CELL = Box(0, 0, 1, 1)
