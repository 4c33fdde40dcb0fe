"""Give apgcodes to the islands that the kernels list. Each kind is worked out once, by the general analysis.

An island that does alone just what it does in the ash is counted by itself. One that needs its neighbours, like
half of an aircraft carrier, is counted together with all that lie near it.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hashlife.analysis.context import Context
from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.objects.collisions import REACH
from hashlife.analysis.objects.grouping import near_groups
from hashlife.analysis.objects.shapes import Recogniser, Shape, SmallShape
from hashlife.analysis.report import naming
from hashlife.analysis.report.census import count_codes
from hashlife.engine.direct.cell_list import ROW, Keys
from hashlife.jit import kernel
from hashlife.jit.intrinsics import Array
from hashlife.rule import Rule
from hashlife.runtime.budget import Budget
from hashlife.soups.kernel.islands import ROW_BITS
from hashlife.soups.kernel.settling import LONGEST_PERIOD
from hashlife.soups.kernel.soup_runner import BatchResult
from hashlife_rle.digits import Places
from hashlife_rle.tree.quadtree import EMPTY

_MOST_KINDS = 20_000

Codes = dict[str, int]


class Namer:
    def __init__(self, rule: Rule) -> None:
        self._recogniser = Recogniser(Context(EMPTY, rule, 0))
        self._by_key: dict[int, Codes | None] = {}
        self._by_shape: dict[Shape, str] = {}
        self._by_cells: dict[tuple[bytes, bool], Codes | None] = {}

    def name(self, batch: BatchResult, samples: int) -> Iterator[tuple[Codes | None, int, list[int]]]:
        """Yield some objects, how often they occur, and the first few soups. None is a soup too large to name."""
        if len(self._by_cells) > _MOST_KINDS:
            self._by_key, self._by_cells, self._by_shape, self._recogniser.known = {}, {}, {}, {}
        islands = batch.islands
        kinds, firsts = np.empty((2, len(islands)), np.int64)
        count = _number_kinds(islands, np.full(2 << len(islands).bit_length(), -1, np.int32), kinds, firsts)
        keys, firsts = islands["key"][firsts[:count]], firsts[:count]
        alone = [self._alone(batch, key, first) for key, first in zip(keys.tolist(), firsts.tolist(), strict=True)]
        is_dependent = np.array([codes is None for codes in alone], bool)[kinds]
        is_left, soups = np.ones(len(islands), bool), np.ascontiguousarray(islands["soup"], np.intp)
        for soup in np.unique(soups[is_dependent]).tolist():
            own = np.arange(*soups.searchsorted([soup, soup + 1]))
            groups = _dependent_groups(islands[own], is_dependent[own], own)
            found = [self._codes(_listed(batch, group), False) for group in groups]
            is_left[np.concatenate(groups) if all(found) else own] = False
            yield from ((codes, 1, [soup]) for codes in (found if all(found) else [None]))
        tally = np.zeros((count, 2 + samples), np.int64)
        _tally(kinds[is_left], soups[is_left], tally)
        for codes, (times, known, *earliest) in zip(alone, tally.tolist(), strict=True):
            if times:
                yield codes, times, earliest[:known]

    def _alone(self, batch: BatchResult, key: int, island: int) -> Codes | None:
        if key in self._by_key:
            return self._by_key[key]
        codes = self._codes(_listed(batch, np.array([island])), bool(batch.islands["is_ship"][island]))
        return self._by_key.setdefault(key, codes) if key >= 0 else codes

    def _codes(self, listed: Keys, is_ship: bool) -> Codes | None:
        """None unless the cells repeat when left alone, and then use no others."""
        mark = (listed.tobytes(), is_ship)
        if mark not in self._by_cells:  # It may have been seen the other way round.
            images = naming.images(Cells.of_keys(listed >> 1), self._recogniser.context.rule)
            listed = min((_counted_from_first(2 * (ys * ROW + xs) + (listed & 1)) for xs, ys in images), key=bytes)
            self._by_cells[mark] = self._codes_of_least_image(listed, is_ship)
        return self._by_cells[mark]

    def _codes_of_least_image(self, listed: Keys, is_ship: bool) -> Codes | None:
        mark = (listed.tobytes(), is_ship)
        if mark not in self._by_cells:
            ever, alive = listed >> 1, listed[listed & 1 == 1] >> 1
            shape = self._recogniser.small_shape(alive - alive[0], LONGEST_PERIOD) if len(alive) else None
            is_alike = isinstance(shape, SmallShape) and (
                is_ship
                or (not any(shape.displacement) and np.array_equal(np.unique(shape.trace.keys), ever - alive[0]))
            )
            self._by_cells[mark] = (
                count_codes(self._recogniser, Counter([shape]), self._by_shape) if shape and is_alike else None
            )
        return self._by_cells[mark]


def _dependent_groups(islands: NDArray[np.void], is_dependent: NDArray[np.bool_], numbers: Places) -> list[Places]:
    # A ship's box is not on the field. It is never dependent, and near nothing.
    resting = islands["is_ship"] == 0
    labels = near_groups(islands["box"][resting].astype(np.int64), REACH, Budget())
    assert labels is not None
    return [numbers[resting][labels == label] for label in np.unique(labels[is_dependent[resting]])]


def _listed(batch: BatchResult, chosen: Places) -> Keys:
    """The cells of those islands in reading order: twice a key counted from the first, plus 1 if it is alive."""
    cells = np.concatenate([batch.cells[start:end] for start, end in batch.islands[["start", "end"]][chosen].tolist()])
    return _counted_from_first(cells + (cells >> (ROW_BITS + 1)).astype(np.int64) * (2 * ROW - (2 << ROW_BITS)))


def _counted_from_first(listed: Keys) -> Keys:
    listed = np.sort(listed)
    return listed - (listed[0] & ~1)  # type: ignore[no-any-return]


@kernel
def _number_kinds(islands: Array, slots: Array, kinds: Array, firsts: Array) -> int:
    """Like `np.unique` on their keys, without sorting. `slots` is a hash table, whose length is a power of two."""
    count = 0
    for number in range(len(islands)):
        key = islands[number].key
        slot = ((key * 0x1E3779B97F4A7C15) >> 40) & (len(slots) - 1)
        while slots[slot] >= 0 and islands[firsts[slots[slot]]].key != key:
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot], firsts[count] = count, number
            count += 1
        kinds[number] = slots[slot]
    return count


@kernel
def _tally(kinds: Array, soups: Array, tally: Array) -> None:
    """A kind's row has its count, the number of soups noted, and those soups."""
    for number in range(len(kinds)):
        row = tally[kinds[number]]
        row[0] += 1
        if row[1] < len(row) - 2 and (not row[1] or row[1 + row[1]] != soups[number]):
            row[2 + row[1]] = soups[number]
            row[1] += 1
