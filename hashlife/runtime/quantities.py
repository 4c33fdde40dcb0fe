"""Exact counts and sizes, as people write them."""

import operator
import re
from decimal import Decimal
from fractions import Fraction
from typing import SupportsIndex

from hashlife.errors import ArgumentError, LimitError
from hashlife_rle.limits import NUMBER_BITS

Count = int | str
"""A number, or text as the command line takes it."""

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_DECIMAL = re.compile(rf"({_DIGITS}(?:\.[0-9]+)?|[0-9]{{1,3}}(?:,[0-9]{{3}})+)(?:[eE]\+?([0-9]+))?")
_POWER = re.compile(rf"({_DIGITS})\s*(?:\^|\*\*)\s*({_DIGITS})")
_SIZE = re.compile(r"([0-9]{1,20}(?:\.[0-9]{1,20})?)\s*(?:([KMGT])I?)?B?", re.IGNORECASE | re.ASCII)


def parse_count(text: str) -> int:
    """Read `5206`, `1_000_000`, `1,000,000`, `1e9`, `2.5e6`, `2^100` or `4*35328`, never by way of a float."""
    count = Fraction(1)
    for factor in re.split(r"(?<!\*)\*(?!\*)", text):
        count *= _parse_factor(factor, text)
        within_limit(int(count), "counts")
    if count.denominator != 1:
        raise ArgumentError(f"{text!r} is not a whole number")
    return int(count)


def _parse_factor(text: str, whole: str) -> Fraction:
    if power := _POWER.fullmatch(text.strip()):
        factor, base, exponent = Fraction(1), int(Decimal(power[1])), int(Decimal(power[2]))
    elif decimal := _DECIMAL.fullmatch(text.strip()):
        factor, base = Fraction(Decimal(decimal[1].replace(",", ""))), 10
        exponent = int(Decimal(decimal[2] or 0))
    else:
        raise ArgumentError(f"{whole!r} is not a count such as 5206, 1e9, 2^100 or 4*35328")
    if (base.bit_length() - 1) * exponent > NUMBER_BITS:
        raise _past_limit("counts")
    return factor * Fraction(base) ** exponent


def parse_size(text: str) -> int:
    """Read a number of bytes such as `512M` or `1.5G`. Units are powers of 1024."""
    size = _SIZE.fullmatch(text.strip())
    if not size:
        raise ArgumentError(f"{text!r} is not a size such as 512M or 2G")
    return int(Fraction(size[1]) * 1024 ** " KMGT".index((size[2] or " ").upper()))


def format_size(size: int) -> str:
    return f"{size / (1 << 30):.3g}G" if size >= 1 << 30 else f"{size >> 20}M"


def whole_number(value: SupportsIndex, what: str) -> int:
    """Take any integer type. Floats are refused, because 1e30 is not 10**30."""
    try:
        return operator.index(value)
    except TypeError:
        raise ArgumentError(f"{what} must be an integer, not {type(value).__name__}") from None


def count_of(value: SupportsIndex | str, what: str) -> int:
    number = parse_count(value) if isinstance(value, str) else whole_number(value, what)
    if number < 0:
        raise ArgumentError(f"{what} must not be negative")
    return within_limit(number, "counts")


def signed_count_of(value: SupportsIndex | str, what: str) -> int:
    if isinstance(value, str) and value.lstrip().startswith("-"):
        return -parse_count(value.lstrip()[1:])
    return within_limit(parse_count(value) if isinstance(value, str) else whole_number(value, what), "counts")


def within_limit(number: int, what: str) -> int:
    if number.bit_length() > NUMBER_BITS:
        raise _past_limit(what)
    return number


def _past_limit(what: str) -> LimitError:
    return LimitError(f"{what} must stay below 2^{NUMBER_BITS}")
