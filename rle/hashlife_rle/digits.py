"""Read and write decimal numbers of any size, one at a time or by the million."""

from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.errors import LimitError
from hashlife_rle.limits import NUMBER_BITS
from hashlife_rle.tree.quadtree import Integers

Bytes = NDArray[np.uint8]
Places = NDArray[np.intp]
"""These are indices into another array."""

_MAX_DIGITS = NUMBER_BITS // 3
"""A digit is worth more than three bits. So a longer number is past the limit, and need not be converted."""

_INT64_DIGITS = 18
"""Every number of this many digits fits in an int64."""

_DIGITS_PER_WORD = 8
_VALUE_OF_DIGIT = 0x0F
"""In ASCII, the low four bits of a digit are its value."""

_LAST_DIGITS_OF_WORD = np.array([0x0F0F0F0F0F0F0F0F & (-1 << (64 - 8 * count)) for count in range(9)], np.uint64)
"""For each count up to 8, this mask keeps the values of the last so many digits in a little-endian word."""


def to_int(text: str) -> int:
    """Return the number that checked digits spell. Unlike `int`, this takes more than 4,300 of them."""
    if len(text) <= _MAX_DIGITS:
        number = int(Decimal(text))
        if number.bit_length() <= NUMBER_BITS:
            return number
    raise LimitError(f"numbers must stay below 2^{NUMBER_BITS}")


def to_text(number: int) -> str:
    """Return a number's digits. Unlike `str`, this gives more than 4,300 of them."""
    return str(Decimal(number))


def is_digit(text: Bytes) -> NDArray[np.bool_]:
    """Return which bytes are digits. Those below `0` wrap round to large numbers."""
    return text - np.uint8(ord("0")) < 10


def numbers_in(text: Bytes) -> tuple[Integers, Places]:
    """Return every run of digits as a number, and the place where each begins."""
    edges = np.flatnonzero(np.diff(is_digit(text), prepend=False, append=False))
    starts = edges[::2]
    ends = edges[1::2]
    return _numbers_ending_at(text, ends, ends - starts, default=0), starts


def counts_before(text: Bytes, letters: Places) -> Integers:
    """Return the count before each letter, or 1 if it has none. All that lies between the letters must be digits."""
    lengths = np.diff(letters, prepend=-1) - 1
    return _numbers_ending_at(text, letters, lengths, default=1)


def _numbers_ending_at(text: Bytes, ends: Places, lengths: Places, default: int) -> Integers:
    """Return the numbers of `lengths` digits that stand just before `ends`. One of no digits is the default.

    Most numbers are short. So each stage below takes only those that are too long for the stage before.
    """
    last_digits = text.take(ends - 1) & np.uint8(_VALUE_OF_DIGIT)
    values = _select(lengths > 0, last_digits, default).astype(np.int64)
    longer = np.flatnonzero(lengths > 1)
    values[longer] = _last_eight_digits(text, ends.take(longer), lengths.take(longer))
    longer = np.flatnonzero(lengths > _DIGITS_PER_WORD)
    for power in range(_DIGITS_PER_WORD, _INT64_DIGITS):
        if not len(longer):
            return values
        digits = text[ends[longer] - (power + 1)] & _VALUE_OF_DIGIT
        values[longer] += digits * np.int64(10**power)
        longer = longer[lengths[longer] > power + 1]
    if not len(longer):
        return values
    huge = values.astype(object)
    for index in longer:
        huge[index] = to_int(text[ends[index] - lengths[index] : ends[index]].tobytes().decode())
    return huge


def _select(condition: NDArray[np.bool_], chosen: Bytes, otherwise: int) -> Bytes:
    """Return `np.where(condition, chosen, otherwise)`. That branches, and takes many times as long on random input."""
    is_chosen = condition.view(np.uint8)
    return chosen * is_chosen + np.uint8(otherwise) * (1 - is_chosen)


def _last_eight_digits(text: Bytes, ends: Places, lengths: Places) -> NDArray[np.uint64]:
    """Return the value of up to eight digits before each end.

    The eight bytes are read as one word. One multiplication then adds ten times each digit to the next, which makes
    four numbers of two digits. A second makes two of four digits, and a third the whole.
    """
    padded = np.pad(text, (_DIGITS_PER_WORD, 0))
    word_before_each_place = np.ndarray(len(text) + 1, "<u8", padded, strides=(1,))
    words: NDArray[np.uint64] = word_before_each_place[ends] & _LAST_DIGITS_OF_WORD.take(lengths, mode="clip")
    for bits, factor, mask in ((8, 10, 0x00FF00FF00FF00FF), (16, 100, 0x0000FFFF0000FFFF), (32, 10000, 0xFFFFFFFF)):
        words *= np.uint64((factor << bits) + 1)
        words >>= np.uint64(bits)
        words &= np.uint64(mask)
    return words


def spell(numbers: Integers, suffixes: Bytes, is_shown: NDArray[np.bool_]) -> bytes:
    """Return the text of numbers that each have a one-byte suffix. Of one that is not shown, only the suffix comes."""
    if numbers.dtype == object:
        tokens = zip(numbers.tolist(), suffixes.tolist(), is_shown.tolist(), strict=True)
        return "".join((to_text(number) if shown else "") + chr(suffix) for number, suffix, shown in tokens).encode()
    magnitudes = np.abs(numbers)
    negative = np.flatnonzero(numbers < 0)
    lengths = _digit_counts(magnitudes, is_shown)
    lengths[negative] += 1

    text = np.empty(len(numbers) + lengths.sum(), np.uint8)
    suffix_places = (lengths + 1).cumsum() - 1
    text[suffix_places] = suffixes
    text[suffix_places[negative] - lengths[negative]] = ord("-")

    # The digits are filled in from the right, for all the numbers at once.
    places = suffix_places[is_shown]
    unwritten = magnitudes[is_shown]
    while len(unwritten):
        places -= 1
        tens = unwritten // 10
        text[places] = unwritten - tens * 10 + ord("0")
        has_more = tens > 0
        places = places[has_more]
        unwritten = tens[has_more]
    return text.tobytes()


def _digit_counts(magnitudes: Integers, is_shown: NDArray[np.bool_]) -> Places:
    """Return how many digits each number takes. Those that are not shown must be below 10, and take none."""
    counts = is_shown.astype(np.intp)
    most_digits = len(str(magnitudes.max(initial=0)))
    for power in range(1, most_digits):
        reaches_power = magnitudes >= 10**power
        counts += reaches_power.view(np.uint8)
    return counts
