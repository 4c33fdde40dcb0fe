"""Apgcodes and common names of periodic patterns."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

import numpy as np

from hashlife.analysis.objects.cells import Cells
from hashlife.rule import Rule
from hashlife.rules.symmetry import symmetries
from hashlife_rle.digits import to_text
from hashlife_rle.formats import apgcode
from hashlife_rle.tree.box import NO_BOX

LONGEST_PERIOD = 10_000
LARGEST_VOLUME = 100_000_000
"""The most cells, dead or alive, in the bounding boxes of all phases together."""


def code_of(cells_at: Callable[[int], Cells], period: int, moves: bool, population: int, rule: Rule) -> str | None:
    """None if the pattern is too large for a code."""
    if period > LONGEST_PERIOD or period * population > LARGEST_VOLUME // 10:
        return None
    bodies, matrices = [], np.array(symmetries(rule.life_like.table)[1])
    for generation in range(period):
        cells = cells_at(generation)
        box = cells.box() if population else NO_BOX
        if box.area * period > LARGEST_VOLUME:
            return None
        xs, ys = cells.shift(-box.x, -box.y)
        bodies += apgcode.encode(
            matrices[:, :1] * xs + matrices[:, 1:2] * ys, matrices[:, 2:3] * xs + matrices[:, 3:] * ys
        )
    return f"x{_prefix(period, moves, population)}_{min(bodies, key=_rank)}"


def oversize_code(period: int, moves: bool, population: int) -> str:
    """What Catagolue calls an object that is too large for a code."""
    return f"ov_{_prefix(period, moves, population)}"


def names_of(codes: Iterable[str] | None) -> dict[str, str]:
    """The common names of those that have one."""
    return {code: name for code in codes or () if (name := common_name(code))}


def common_name(code: str | None) -> str | None:
    return _names().get(code)


def _prefix(period: int, moves: bool, population: int) -> str:
    return ("q" if moves else "p") + to_text(period) if moves or period > 1 else "s" + to_text(population)


def _rank(body: str) -> tuple[int, str]:
    return len(body), body


def images(cells: Cells, rule: Rule) -> Iterator[Cells]:
    """The cells turned and reflected as the rule allows, so that a code reads back as what behaves the same."""
    for a, b, c, d in symmetries(rule.life_like.table)[1]:
        yield Cells(a * cells.xs + b * cells.ys, c * cells.xs + d * cells.ys)


@cache
def _names() -> dict[str | None, str]:
    import hashlife_catalog

    in_life = (entry for entry in hashlife_catalog.entries() if entry.rule == "B3/S23")
    return {entry.claims["apgcode"]: entry.title for entry in in_life if "apgcode" in entry.claims}
