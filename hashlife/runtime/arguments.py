"""Cells, boxes, slices and collections as callers give them, checked."""

from collections.abc import Iterator
from typing import Any

from hashlife.errors import ArgumentError
from hashlife.runtime.quantities import count_of, whole_number
from hashlife_rle.tree.box import Box


def iterator_of(values: Any) -> Iterator[Any]:
    try:
        return iter(values)  # type: ignore[no-any-return]
    except TypeError:
        raise ArgumentError(f"expected a collection, not {type(values).__name__}") from None


def cell_of(cell: Any) -> tuple[int, int]:
    try:
        x, y = cell
    except (TypeError, ValueError):
        raise ArgumentError("a cell must be a pair (x, y)") from None
    return whole_number(x, "a coordinate"), whole_number(y, "a coordinate")


def span_of(part: Any, first: int, last: int) -> tuple[int, int]:
    """The start and length of a slice, or of a single row or column."""
    if not isinstance(part, slice):
        return whole_number(part, "a coordinate"), 1
    if part.step is not None:
        raise ArgumentError("a slice of a pattern has no step")
    start, stop = cell_of((first if part.start is None else part.start, last + 1 if part.stop is None else part.stop))
    return start, max(stop - start, 0)


def checked_box(box: Any) -> Box:
    parts = list(iterator_of(box))
    if len(parts) != 4:
        raise ArgumentError("a box must be (x, y, width, height)")
    return Box(*cell_of(parts[:2]), count_of(parts[2], "a width"), count_of(parts[3], "a height"))
