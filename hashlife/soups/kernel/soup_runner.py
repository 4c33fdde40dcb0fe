"""The memory that the soup kernels work in, and the Python side of running them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hashlife.rule import Rule
from hashlife.runtime.pages import allocate
from hashlife.soups.kernel.field import FIELD, FIELD_BYTES, SCRATCH_BYTES
from hashlife.soups.kernel.islands import ASH, CANVAS_BYTES, ISLAND, MOST_CELLS
from hashlife.soups.kernel.settling import GAVE_UP, HISTORY, settle
from hashlife.soups.kernel.ships import MOST_SHIPS, SHIP, SHIPS, SMALL_FIELD_BYTES
from hashlife.soups.kernel.sweep import VECTOR_BYTES, compile_sweeps

SOUP_SIDE = 32
"""The greatest."""


@dataclass(frozen=True)
class Ashes:
    """What became of some soups in a row. The arrays are valid until the next batch."""

    first: int
    ages: NDArray[np.int64]
    """For each soup, a generation by which it has settled, or GAVE_UP. Only the last can have given up."""
    islands: NDArray[np.void]
    cells: NDArray[np.int32]
    population_left: int
    """Of the soup that gave up."""


class SoupRunner:
    def __init__(self, rule: Rule) -> None:
        self._sweeps = compile_sweeps(rule.life_like)
        self._field, self._ships, self._history, self._ash = (
            np.zeros(1, kind)[0] for kind in (FIELD, SHIPS, HISTORY, ASH)
        )
        for name, code in self._sweeps.items():
            self._field[name] = code.address
        self._memory: list[NDArray[np.uint8]] = []
        self._words = self._provide(self._field, "cells", FIELD_BYTES)
        self._canvas = self._provide(self._ash, "canvas", CANVAS_BYTES)
        self._cells = self._provide(self._ash, "cells", 8 * MOST_CELLS).view(np.int32)
        self._islands = self._provide(self._ash, "islands", 2 * MOST_CELLS * ISLAND.itemsize).view(ISLAND)
        self._provide(self._ash, "seeds", 4 * MOST_CELLS)
        self._provide(self._ships, "rows", (MOST_SHIPS + 1) * SHIP.itemsize)
        for record, names, size in (
            (self._field, ("scratch", "listed"), SCRATCH_BYTES),
            (self._ships, ("small_field", "other_small_field"), SMALL_FIELD_BYTES),
            (self._ash, ("first", "ever"), FIELD_BYTES),
        ):
            for name in names:
                self._provide(record, name, size)

    def _provide(self, record: np.void, name: str, size: int) -> NDArray[np.uint8]:
        """With zeros on both sides. Each starts at another place in its page, so that they share no cache set."""
        margin = VECTOR_BYTES * (1 + 19 * len(self._memory) % 64)
        self._memory.append(allocate(size + 2 * margin)[margin:-margin])
        record[name] = self._memory[-1].ctypes.data
        return self._memory[-1]

    def run(self, words: NDArray[np.uint32]) -> Iterator[Ashes]:
        """Each soup has a word for each of its columns."""
        ages, done, ash = np.empty(len(words), np.int64), 0, self._ash
        while done < len(words):
            ash["cell_count"] = ash["island_count"] = population = 0
            try:
                first, done = done, settle(self._field, self._ships, self._history, ash, words, ages, done)
                if ages[done - 1] == GAVE_UP:
                    population = int(np.bitwise_count(self._words).sum())
                    self._clear()
            except BaseException:
                self._clear()
                raise
            yield Ashes(first, ages[first:done], self._islands[: ash["island_count"]], self._cells, population)

    def _clear(self) -> None:
        self._words[:] = self._canvas[:] = self._field["awake"] = self._field["awake_strips"] = 0


def columns_of(soups: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """From cells indexed by soup, row and column."""
    columns = np.zeros((len(soups), SOUP_SIDE, 4), np.uint8)
    packed = np.packbits(np.ascontiguousarray(soups.swapaxes(1, 2)), axis=2, bitorder="little")
    columns[:, : packed.shape[1], : packed.shape[2]] = packed
    return columns.view("<u4").astype(np.uint32, copy=False).reshape(-1, SOUP_SIDE)
