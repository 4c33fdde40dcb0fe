"""Read counts and sizes exactly, as people write them."""

import operator
import re
from decimal import Decimal
from fractions import Fraction
from typing import SupportsIndex

from hashlife.errors import ArgumentError, LimitError
from hashlife_rle.limits import NUMBER_BITS

Count = int | str
"""A count is given as a number, or as text that the command line would take."""

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_DECIMAL = re.compile(rf"({_DIGITS}(?:\.[0-9]+)?|[0-9]{{1,3}}(?:,[0-9]{{3}})+)(?:[eE]\+?([0-9]+))?")
"""This matches `1_000`, `1,000` or `2.5e6`. Its groups are the number and the exponent of ten, if any."""
_POWER = re.compile(rf"({_DIGITS})\s*(?:\^|\*\*)\s*({_DIGITS})")
"""This matches `2^100` or `2**100`. Its groups are the base and the exponent."""
_TIMES = re.compile(r"(?<!\*)\*(?!\*)")
"""This matches a single `*`, and no part of `**`."""
_SIZE = re.compile(r"([0-9]{1,20}(?:\.[0-9]{1,20})?)\s*(?:([KMGT])I?)?B?", re.IGNORECASE | re.ASCII)
"""This matches `512M`, `1.5GiB` or `4096`. Its groups are the number and the unit's first letter, if any."""
_UNIT_BYTES = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}


def parse_count(text: str) -> int:
    """Read `5206`, `1_000_000`, `1,000,000`, `1e9`, `2.5e6`, `2^100` or `4*35328`, never by way of a float."""
    count = Fraction(1)
    for factor in _TIMES.split(text):
        count *= _parse_factor(factor, text)
        within_limit(int(count), "counts")
    if count.denominator != 1:
        raise ArgumentError(f"{text!r} is not a whole number")
    return int(count)


def _parse_factor(text: str, whole: str) -> Fraction:
    """Read one factor of the count `whole`. Digits go through `Decimal`, because `int` refuses more than 4,300."""
    power = _POWER.fullmatch(text.strip())
    decimal = _DECIMAL.fullmatch(text.strip())
    if power:
        coefficient = Fraction(1)
        base = int(Decimal(power[1]))
        exponent = int(Decimal(power[2]))
    elif decimal:
        coefficient = Fraction(Decimal(decimal[1].replace(",", "")))
        base = 10
        exponent = int(Decimal(decimal[2] or 0))
    else:
        raise ArgumentError(f"{whole!r} is not a count such as 5206, 1e9, 2^100 or 4*35328")
    least_bits = (base.bit_length() - 1) * exponent
    if least_bits > NUMBER_BITS:  # Refuse it before working it out, which could take hours.
        raise _past_limit("counts")
    return coefficient * Fraction(base) ** exponent


def parse_size(text: str) -> int:
    """Read a number of bytes such as `512M` or `1.5G`. Units are powers of 1024."""
    size = _SIZE.fullmatch(text.strip())
    if not size:
        raise ArgumentError(f"{text!r} is not a size such as 512M or 2G")
    number, unit = size.groups(default="")
    return int(Fraction(number) * _UNIT_BYTES[unit.upper()])


def format_size(size: int) -> str:
    """Write a number of bytes roughly, such as `512M` or `1.5G`, for a message."""
    if size >= _UNIT_BYTES["G"]:
        return f"{size / _UNIT_BYTES['G']:.3g}G"
    return f"{size // _UNIT_BYTES['M']}M"


def whole_number(value: SupportsIndex, what: str) -> int:
    """Return an integer of any type as an `int`. An error calls the value `what`.

    Floats are refused, because 1e30 is not 10**30.
    """
    try:
        return operator.index(value)
    except TypeError:
        raise ArgumentError(f"{what} must be an integer, not {type(value).__name__}") from None


def count_of(value: SupportsIndex | str, what: str) -> int:
    """Return a count that is given as a number or as text, and must not be negative. An error calls it `what`."""
    number = parse_count(value) if isinstance(value, str) else whole_number(value, what)
    if number < 0:
        raise ArgumentError(f"{what} must not be negative")
    return within_limit(number, "counts")


def signed_count_of(value: SupportsIndex | str, what: str) -> int:
    """Return a count that is given as a number or as text, and may be negative. An error calls it `what`."""
    if not isinstance(value, str):
        return within_limit(whole_number(value, what), "counts")
    if value.lstrip().startswith("-"):
        return -parse_count(value.lstrip().removeprefix("-"))
    return parse_count(value)


def within_limit(number: int, what: str) -> int:
    """Return the number, or raise a `LimitError` if it has too many bits. `what` is a plural, such as "counts"."""
    if number.bit_length() > NUMBER_BITS:
        raise _past_limit(what)
    return number


def _past_limit(what: str) -> LimitError:
    return LimitError(f"{what} must stay below 2^{NUMBER_BITS}")
