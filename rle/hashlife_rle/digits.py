"""Decimal numbers of any size, one at a time or by the million."""

from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.errors import LimitError
from hashlife_rle.limits import NUMBER_BITS
from hashlife_rle.tree.quadtree import Integers

Bytes = NDArray[np.uint8]
Places = NDArray[np.intp]

_INT64_DIGITS = 18
_DIGIT_MASKS = np.array([0x0F0F0F0F0F0F0F0F & (-1 << (64 - 8 * digits)) for digits in range(9)], np.uint64)
_MAX_DIGITS = NUMBER_BITS // 3


def to_int(text: str) -> int:
    """Like `int` on checked digits, without Python's refusal of more than 4,300."""
    if len(text) > _MAX_DIGITS or (number := int(Decimal(text))).bit_length() > NUMBER_BITS:
        raise LimitError(f"numbers must stay below 2^{NUMBER_BITS}")
    return number


def to_text(number: int) -> str:
    return str(Decimal(number))


def is_digit(text: Bytes) -> NDArray[np.bool_]:
    return text - np.uint8(ord("0")) < 10


def numbers_ending_at(text: Bytes, ends: Places, lengths: Places) -> Integers:
    """Read the number of `lengths[k]` digits that stands just before `ends[k]`. No digits give 0."""
    values = ((text.take(ends - 1) & 15) * (lengths > 0)).astype(np.int64)
    longer = np.flatnonzero(lengths > 1)
    values[longer] = _last_eight_digits(text, ends.take(longer), lengths.take(longer))
    longer = np.flatnonzero(lengths > 8)
    for place in range(8, _INT64_DIGITS):
        if not len(longer):
            return values
        values[longer] += (text[ends[longer] - (place + 1)] & 15) * np.int64(10**place)
        longer = longer[lengths[longer] > place + 1]
    if not len(longer):
        return values
    huge = values.astype(object)
    for k in longer:
        huge[k] = to_int(text[ends[k] - lengths[k] : ends[k]].tobytes().decode())
    return huge


def _last_eight_digits(text: Bytes, ends: Places, lengths: Places) -> NDArray[np.uint64]:
    """They are read as one word, in which neighbours are then joined three times over."""
    words_before = np.ndarray(len(text) + 1, "<u8", np.pad(text, (8, 0)), strides=(1,))
    words: NDArray[np.uint64] = words_before[ends] & _DIGIT_MASKS.take(lengths, mode="clip")
    for bits, factor, mask in ((8, 10, 0x00FF00FF00FF00FF), (16, 100, 0x0000FFFF0000FFFF), (32, 10000, 0xFFFFFFFF)):
        words *= np.uint64((factor << bits) + 1)
        words >>= np.uint64(bits)
        words &= np.uint64(mask)
    return words


def numbers_in(text: Bytes) -> tuple[Integers, Places]:
    """Every run of digits as a number, and where each begins."""
    edges = np.flatnonzero(np.diff(is_digit(text), prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    return numbers_ending_at(text, ends, ends - starts), starts


def spell(numbers: Integers, suffixes: Bytes, shown: NDArray[np.bool_]) -> bytes:
    """Write each number that is `shown`, and after it or in its place its one-byte suffix."""
    if numbers.dtype == object:
        tokens = zip(numbers.tolist(), suffixes.tolist(), shown.tolist(), strict=True)
        return "".join((to_text(n) if show else "") + chr(suffix) for n, suffix, show in tokens).encode()
    lengths = shown.astype(np.intp)
    magnitudes, negative = np.abs(numbers), np.flatnonzero(numbers < 0)
    for place in range(1, len(str(magnitudes.max(initial=0)))):
        lengths += magnitudes >= 10**place
    lengths[negative] += 1
    ends = (lengths + 1).cumsum() - 1
    text = np.empty(len(numbers) + lengths.sum(), np.uint8)
    text[ends] = suffixes
    text[ends[negative] - lengths[negative]] = ord("-")
    places, left = ends[shown], magnitudes[shown]
    while len(left):
        places -= 1
        rest = left // 10
        text[places] = left - rest * 10 + ord("0")
        more = rest > 0
        places, left = places[more], rest[more]
    return text.tobytes()
