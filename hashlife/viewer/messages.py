"""Read the fields of what the page sends, and spell what it gets.

Large integers travel as decimal text, which JavaScript reads exactly. Each reader here refuses a field that is missing
or has the wrong form with a `RequestError`. So any other exception in a request is a bug in the server.
"""

import math
import re
from collections.abc import Iterable
from typing import Any

from hashlife.errors import ArgumentError
from hashlife_rle.digits import to_int, to_text
from hashlife_rle.tree.box import Box

Message = dict[str, Any]
"""This is a JSON object."""

_WHOLE_NUMBER = re.compile(r"-?[0-9]+")


class RequestError(ArgumentError):
    """A request has a form that our own page never sends."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"the request makes no sense: {cause}")


def text_in(message: Message, key: str) -> str:
    """Return a field that holds text."""
    value = message.get(key)
    if not isinstance(value, str):
        raise RequestError(f"{key} must be text")
    return value


def integer_in(message: Message, key: str) -> int:
    """Return a field that holds a whole number, or its digits."""
    return _integer(message.get(key), key)


def number_in(message: Message, key: str, largest: float) -> float:
    """Return a field that holds a number between `-largest` and `largest`."""
    value = message.get(key)
    if not isinstance(value, int | float) or abs(value) > largest or math.isnan(value):
        raise RequestError(f"{key} must be a number of at most {largest}")
    return value


def message_in(message: Message, key: str) -> Message:
    """Return a field that has fields of its own."""
    value = message.get(key)
    if not isinstance(value, dict):
        raise RequestError(f"{key} must be an object")
    return value


def cell_in(message: Message, key: str) -> tuple[int, int]:
    """Return a field that holds [x, y]."""
    return _cell(message.get(key), key)


def cells_in(message: Message, key: str) -> list[tuple[int, int]]:
    """Return a field that holds a list of [x, y]."""
    value = message.get(key)
    if not isinstance(value, list):
        raise RequestError(f"{key} must be a list")
    return [_cell(cell, key) for cell in value]


def box_in(message: Message, key: str) -> Box:
    """Return a field that holds [x, y, width, height]."""
    box = Box(*_integers(message.get(key), key, count=4))
    if box.width < 1 or box.height < 1:
        raise RequestError(f"{key} must hold at least one cell")
    return box


def optional_box_in(message: Message, key: str) -> Box | None:
    """Return a field that holds a box, or None if it is missing or null."""
    if message.get(key) is None:
        return None
    return box_in(message, key)


def texts(numbers: Iterable[int]) -> list[str]:
    """Spell a cell or a box for the page."""
    return [to_text(number) for number in numbers]


def optional_texts(numbers: Iterable[int] | None) -> list[str] | None:
    """Spell a cell or a box that may be missing."""
    return None if numbers is None else texts(numbers)


def _integer(value: object, key: str) -> int:
    if not isinstance(value, int | str) or not _WHOLE_NUMBER.fullmatch(str(value)):
        raise RequestError(f"{key} needs a whole number")
    return to_int(str(value))


def _integers(value: object, key: str, count: int) -> list[int]:
    if not isinstance(value, list) or len(value) != count:
        raise RequestError(f"{key} needs {count} whole numbers")
    return [_integer(part, key) for part in value]


def _cell(value: object, key: str) -> tuple[int, int]:
    x, y = _integers(value, key, count=2)
    return x, y
