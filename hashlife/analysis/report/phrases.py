"""Findings in words."""

from collections.abc import Iterable
from fractions import Fraction
from math import gcd

from hashlife.analysis.proofs.trend import Trend
from hashlife.analysis.report.naming import common_name
from hashlife_rle.digits import to_text


def number(count: int) -> str:
    return f"{count:,}" if count < 10**100 else to_text(count)


def counted(count: int, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def speed(period: int, displacement: tuple[int, int]) -> str | None:
    """Such as "c/2 orthogonal", "c/4 diagonal" or "(2,1)c/6 oblique"."""
    less, more = sorted(map(abs, displacement))
    if 0 < less < more:
        common = gcd(less, more, period)
        return f"({more // common},{less // common})c/{period // common} oblique"
    rate = Fraction(more, period)
    text = f"{rate.numerator}c".removeprefix("1" if rate.numerator == 1 else "") + f"/{rate.denominator}" * (rate != 1)
    return f"{text} {'diagonal' if less else 'orthogonal'}" if more else None


def listing(census: dict[str, int]) -> str:
    return _first_few([f"{number(count)} x {common_name(code) or code}" for code, count in census.items()])


def kinds(codes: Iterable[str]) -> str:
    return _first_few([common_name(code) or code for code in codes])


def _first_few(items: list[str]) -> str:
    return ", ".join(items[:6]) + f" and {counted(len(items) - 6, 'other kind')}" * (len(items) > 6)


def growth(trend: Trend) -> str:
    if trend.degree == 2:
        return f"its population grows quadratically, in a cycle of {counted(trend.period, 'generation')}"
    return f"it gains {counted(trend.gain, 'cell')} every {counted(trend.period, 'generation')}"
