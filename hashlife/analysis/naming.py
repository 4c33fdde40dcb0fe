"""Apgcodes and common names of periodic patterns."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product

from hashlife.analysis.cells import Cells
from hashlife.rule import Rule
from hashlife_rle.digits import to_text
from hashlife_rle.formats import apgcode

LONGEST_PERIOD = 10_000
LARGEST_VOLUME = 100_000_000
"""The most cells, dead or alive, in the bounding boxes of all phases together."""

Orientation = tuple[bool, int, int]
"""Whether x and y are swapped, and then the sign of each."""


def code_of(cells_at: Callable[[int], Cells], period: int, moves: bool, population: int, rule: Rule) -> str | None:
    """None if the pattern is too large for a code."""
    if period > LONGEST_PERIOD or period * population > LARGEST_VOLUME // 10:
        return None
    bodies = []
    for generation in range(period):
        cells = cells_at(generation)
        left, top, right, bottom = cells.box() if population else (0, 0, 0, 0)
        if (right - left + 1) * (bottom - top + 1) * period > LARGEST_VOLUME:
            return None
        bodies.append(min((apgcode.encode(*image) for image in images(cells.shift(-left, -top), rule)), key=_rank))
    return f"x{_prefix(period, moves, population)}_{min(bodies, key=_rank)}"


def oversize_code(period: int, moves: bool, population: int) -> str:
    """What Catagolue calls an object that is too large for a code."""
    return f"ov_{_prefix(period, moves, population)}"


def common_name(code: str | None) -> str | None:
    return _names().get(code)


def _prefix(period: int, moves: bool, population: int) -> str:
    return ("q" if moves else "p") + to_text(period) if moves or period > 1 else "s" + to_text(population)


def _rank(body: str) -> tuple[int, str]:
    return len(body), body


def images(cells: Cells, rule: Rule) -> Iterator[Cells]:
    """The cells turned and reflected in each way that the rule allows."""
    for swapped, across, down in _symmetries(rule.table):
        xs, ys = cells[::-1] if swapped else cells
        yield Cells(xs * across, ys * down)


@cache
def _symmetries(table: int) -> list[Orientation]:
    """Only those of the rule, so that a code always reads back as a pattern that behaves the same."""
    places = list(product((-1, 0, 1), repeat=2))
    kept = []
    for swapped, across, down in product((False, True), (1, -1), (1, -1)):
        targets = [places.index((x * down, y * across) if swapped else (y * down, x * across)) for y, x in places]
        images = (sum(256 >> target for k, target in enumerate(targets) if cells << k & 256) for cells in range(512))
        if all(table >> cells & 1 == table >> image & 1 for cells, image in enumerate(images)):
            kept.append((swapped, across, down))
    return kept


@cache
def _names() -> dict[str | None, str]:
    import hashlife_catalog

    return {entry.claims["apgcode"]: entry.title for entry in hashlife_catalog.entries() if "apgcode" in entry.claims}
