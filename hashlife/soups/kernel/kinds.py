"""Sort a batch's islands into kinds, and count each kind. numpy would take longer over this than the soups take."""

import numpy as np
from numpy.typing import NDArray

from hashlife.jit import kernel
from hashlife.jit.arrays import IntArray, IntMatrix, StructArray
from hashlife.soups.kernel.ash_list import Island

_FREE = -1
_MIXER = 0x1E3779B97F4A7C15
"""Multiplying by this odd number spreads every bit of a key into the high bits."""


def number_kinds(islands: NDArray[np.void]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Number the islands' distinct keys from 0. Return each island's kind, and the first island of each kind."""
    kinds = np.empty(len(islands), np.int64)
    examples = np.empty(len(islands), np.int64)
    slots = np.full(2 << len(islands).bit_length(), _FREE, np.int32)
    count = _number_kinds(islands, slots, kinds, examples)
    return kinds, examples[:count]


def count_kinds(
    kinds: NDArray[np.int64], soups: NDArray[np.int64], kind_count: int, samples: int
) -> list[tuple[int, list[int]]]:
    """Return for each kind how many islands have it, and the first few soups that hold one.

    `kinds` and `soups` have an entry for each island, in the order of the soups.
    """
    times = np.zeros(kind_count, np.int64)
    sample_counts = np.zeros(kind_count, np.int64)
    first_soups = np.zeros((kind_count, samples), np.int64)
    _count_kinds(kinds, soups, times, sample_counts, first_soups)
    rows = zip(times.tolist(), sample_counts.tolist(), first_soups.tolist(), strict=True)
    return [(count, row[:filled]) for count, filled, row in rows]


@kernel
def _number_kinds(
    islands: StructArray[Island], slots: IntArray[np.int32], kinds: IntArray[np.int64], examples: IntArray[np.int64]
) -> int:
    """Fill `kinds` and `examples`, and return the number of kinds.

    `slots` is an empty hash table from keys to kinds. Its length is a power of two, and more than the islands need.
    """
    last_slot = len(slots) - 1
    count = 0
    for island in range(len(islands)):
        key = islands[island].key
        slot = ((key * _MIXER) >> 40) & last_slot
        while slots[slot] != _FREE and islands[examples[slots[slot]]].key != key:
            slot = (slot + 1) & last_slot
        if slots[slot] == _FREE:
            slots[slot] = count
            examples[count] = island
            count += 1
        kinds[island] = slots[slot]
    return count


@kernel
def _count_kinds(
    kinds: IntArray[np.int64],
    soups: IntArray[np.int64],
    times: IntArray[np.int64],
    sample_counts: IntArray[np.int64],
    first_soups: IntMatrix[np.int64],
) -> None:
    """Fill the last three arrays, which have a row for each kind."""
    for island in range(len(kinds)):
        kind = kinds[island]
        times[kind] += 1
        filled = sample_counts[kind]
        if filled < first_soups.shape[1] and (filled == 0 or first_soups[kind, filled - 1] != soups[island]):
            first_soups[kind, filled] = soups[island]
            sample_counts[kind] += 1
