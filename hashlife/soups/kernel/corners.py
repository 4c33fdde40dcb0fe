"""Kernels hold a box as a plain tuple of its four sides."""

from hashlife.jit import helper

Corners = tuple[int, int, int, int]
"""These are a box's left, top, right and bottom, which all belong to it."""

LEFT, TOP, RIGHT, BOTTOM = range(4)
"""A side is an index into `Corners`. A side's axis, 0 for x and 1 for y, is `side % 2`."""

FAR = 1 << 20
"""This is beyond every cell of the field."""
NOWHERE = (FAR, FAR, -FAR, -FAR)
"""This is the empty box. It lies within every box, and adds nothing to a hull."""


@helper
def grown(box: Corners, margin: int) -> Corners:
    """Return a box with each side moved outwards by that many cells."""
    return box[LEFT] - margin, box[TOP] - margin, box[RIGHT] + margin, box[BOTTOM] + margin


@helper
def hull(box: Corners, other: Corners) -> Corners:
    """Return the smallest box that holds both."""
    left = min(box[LEFT], other[LEFT])
    top = min(box[TOP], other[TOP])
    right = max(box[RIGHT], other[RIGHT])
    bottom = max(box[BOTTOM], other[BOTTOM])
    return left, top, right, bottom


@helper
def longer_side(box: Corners) -> int:
    """Return the greater of a box's width and height."""
    return max(box[RIGHT] - box[LEFT], box[BOTTOM] - box[TOP]) + 1


@helper
def is_empty(box: Corners) -> bool:
    return box[LEFT] > box[RIGHT]


@helper
def is_within(box: Corners, outer: Corners) -> bool:
    left, top, right, bottom = box
    return left >= outer[LEFT] and top >= outer[TOP] and right <= outer[RIGHT] and bottom <= outer[BOTTOM]
