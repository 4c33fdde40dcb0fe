"""What the page sends and gets. Large integers travel as decimal text, which JavaScript reads exactly."""

from collections.abc import Iterable
from typing import Any

from hashlife.errors import ArgumentError
from hashlife_rle.digits import to_int, to_text
from hashlife_rle.tree.box import Box

Message = dict[str, Any]


def integer(value: Any) -> int:
    if not str(value).removeprefix("-").isdecimal():
        raise ArgumentError("expected a whole number")
    return to_int(str(value))


def cell_of(value: Any) -> tuple[int, int]:
    x, y = map(integer, value)
    return x, y


def box_of(value: Any) -> Box:
    box = Box(*map(integer, value))
    if min(box.width, box.height) < 1:
        raise ArgumentError("a box needs at least one cell")
    return box


def texts(numbers: Iterable[int]) -> list[str]:
    return list(map(to_text, numbers))
