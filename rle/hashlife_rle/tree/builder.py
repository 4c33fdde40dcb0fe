"""Grow a quadtree from horizontal runs of cells, which may come in any order and overlap.

There are three stages. Each run is cut into *words*, which are the 32-cell rows of leaves. A batch at a time, the words
are gathered into leaves, each with its *place*: its column and row in the grid of leaves. At the end the places are
paired up, layer by layer, until one node is left. The cost follows the runs and the leaves, and never the area.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.digits import Places
from hashlife_rle.errors import LimitError
from hashlife_rle.limits import MAX_SOLID_CELLS, NUMBER_BITS, require_memory
from hashlife_rle.tree.quadtree import (
    EMPTY,
    FULL_ROW,
    LEAF_LEVEL,
    LEAF_SIDE,
    Ids,
    Integers,
    Leaves,
    Quadtree,
    distinct_rows,
    from_layers,
    magnitude,
    number_bytes,
    widened,
)

_BATCH_WORDS = 1 << 16
"""This many words make numpy's overhead small, and take only a few megabytes."""

_WORDS_PER_ARRAY = 16
"""An array's own header takes about as much memory as this many words, which matters when runs come one by one."""

_LONGEST_FREE_RUN = 2 * LEAF_SIDE
"""A run up to this length makes at most three words, so the size of the file bounds the cost of all such runs."""

_COPIES_OF_LEAVES = 4
_COPIES_OF_PLACES = 7
"""At its peak, `finish` holds so many copies of the leaves, and so many arrays as long as the list of places."""

_RANK_BITS = 31
"""A place's column and row are ranked within this many bits each, so that the two fit in one int64."""


class TreeBuilder:
    """This collects runs or cells, and makes a tree of them within a memory cap, which is given in bytes."""

    def __init__(self, memory: int) -> None:
        self._memory = memory
        self._used = 0
        self._solid_cells = 0
        self._words: list[tuple[Integers, Integers, Leaves]] = []
        """These words are not yet in leaves. Each has its column of leaves, its y, and its bits in each plane."""
        self._word_count = 0
        self._placed: list[tuple[Integers, Integers, Ids]] = []
        """These are the columns, rows and ids of the leaves of each batch."""
        self._leaves = [EMPTY.leaves]
        self._leaf_count = 1

    def add_cells(self, xs: Integers, ys: Integers, states: Integers | None = None) -> None:
        """Add single cells. Without `states`, all are in state 1."""
        self.add_runs(xs, ys, np.ones(len(xs), np.int64), states)

    def add_runs(self, xs: Integers, ys: Integers, lengths: Integers, states: Integers | None = None) -> None:
        """Add runs that begin at (x, y) and go eastwards. Without `states`, all are in state 1."""
        if not len(xs):
            return
        self._check_limits(xs, ys, lengths)
        state_bits = _bits_by_plane(states)
        columns = xs >> LEAF_LEVEL
        # Both of these count from the west side of the leaf in which the run begins.
        starts = (xs & (LEAF_SIDE - 1)).astype(np.int64, copy=False)
        ends = starts + lengths.astype(np.int64, copy=False)
        first_words = (FULL_ROW << starts) & _low_bits(np.minimum(ends, LEAF_SIDE))
        self._add_words(columns, ys, first_words, state_bits)
        for runs, leaves_on in _later_words(ends):
            cells_in_word = np.minimum(ends[runs] - (leaves_on << LEAF_LEVEL), LEAF_SIDE)
            own_bits = None if state_bits is None else state_bits[runs]
            self._add_words(columns[runs] + leaves_on, ys[runs], _low_bits(cells_in_word), own_bits)

    def _check_limits(self, xs: Integers, ys: Integers, lengths: Integers) -> None:
        """Refuse runs that lie too far out, or that are so long that a small file could fill the memory."""
        longest = int(lengths.max())
        if longest > _LONGEST_FREE_RUN:
            excess = lengths[lengths > _LONGEST_FREE_RUN] - _LONGEST_FREE_RUN
            self._solid_cells += sum(excess.tolist())
            if self._solid_cells > MAX_SOLID_CELLS:
                raise LimitError(f"unbroken runs of live cells pass the limit of {MAX_SOLID_CELLS:,} cells")
        farthest = max(magnitude(xs) + longest, magnitude(ys))
        if farthest.bit_length() > NUMBER_BITS:
            raise LimitError(f"coordinates must stay below 2^{NUMBER_BITS}")

    def _add_words(self, columns: Integers, ys: Integers, words: Integers, state_bits: Integers | None) -> None:
        """Keep words for the next batch. Neighbours in the list that are the same row of one leaf are merged."""
        by_plane = words[:, None] if state_bits is None else words[:, None] * state_bits
        is_new = np.ones(len(ys), bool)
        is_new[1:] = (columns[1:] != columns[:-1]) | (ys[1:] != ys[:-1])
        firsts = np.flatnonzero(is_new)
        merged = np.bitwise_or.reduceat(by_plane, firsts).astype(np.uint32)
        self._words.append((columns[firsts], ys[firsts], merged))
        self._word_count += len(firsts) + _WORDS_PER_ARRAY
        if self._word_count >= _BATCH_WORDS:
            self._gather_leaves()

    def _gather_leaves(self) -> None:
        """Turn the batch of words into placed leaves."""
        all_columns, all_ys, all_words = zip(*self._words, strict=True)
        columns = np.concatenate(all_columns)
        ys = np.concatenate(all_ys)
        words = _joined(all_words)
        self._words = []
        self._word_count = 0

        rows = ys >> LEAF_LEVEL
        firsts, owners = _same_places(columns, rows)
        planes = words.shape[1]
        leaves = np.zeros((len(firsts), planes, LEAF_SIDE), np.uint32)
        # Numpy is much quicker with one flat index than with three.
        in_first_plane = owners * (planes * LEAF_SIDE) + (ys & (LEAF_SIDE - 1)).astype(np.intp)
        for plane in range(planes):
            np.bitwise_or.at(leaves.reshape(-1)[plane * LEAF_SIDE :], in_first_plane, words[:, plane])

        leaves, ids = distinct_rows(leaves)
        self._placed.append((columns[firsts], rows[firsts], ids + self._leaf_count))
        self._leaves.append(leaves)
        self._leaf_count += len(leaves)
        bytes_of_places = len(firsts) * (number_bytes(columns) + number_bytes(rows))
        self._use(_COPIES_OF_LEAVES * leaves.nbytes + _COPIES_OF_PLACES * bytes_of_places)

    def _use(self, size: int) -> None:
        self._used += size
        require_memory(self._used, self._memory)

    def finish(self) -> Quadtree:
        """Return the tree of all that was added."""
        if self._words:
            self._gather_leaves()
        if not self._placed:
            return EMPTY
        columns, rows, ids = map(np.concatenate, zip(*self._placed, strict=True))
        leaves = _joined(self._leaves)
        self._placed = []
        self._leaves = []

        firsts, owners = _same_places(columns, rows)
        leaves, ids = _overlay(leaves, ids, owners, firsts)
        left = int(columns.min())
        top = int(rows.min())
        # A distance from the corner can be twice as large as any coordinate.
        columns = widened(columns, 2 * magnitude(columns))[firsts] - left
        rows = widened(rows, 2 * magnitude(rows))[firsts] - top
        layers = []
        for layer in _pair_up(columns, rows, ids):
            self._use(2 * layer.nbytes)  # It is copied once more, into the tree.
            layers.append(layer)
        return from_layers(left << LEAF_LEVEL, top << LEAF_LEVEL, leaves, layers)


def _bits_by_plane(states: Integers | None) -> Integers | None:
    """Return each state's bits in a row, with a column for each plane. Return None if one plane is enough."""
    if states is None:
        return None
    planes = int(states.max()).bit_length()
    return (states[:, None] >> np.arange(planes)) & 1 if planes > 1 else None


def _low_bits(counts: Integers) -> Integers:
    """Return for each count the word that has just so many of its lowest bits set."""
    return ~(-1 << counts)


def _later_words(ends: Integers) -> Iterator[tuple[Places, Integers]]:
    """Yield, in batches, the words of runs that reach past their first leaf.

    For each word, the arrays give the index of its run, and how many leaves it lies east of that run's first.
    """
    long_runs = np.flatnonzero(ends > LEAF_SIDE)
    if not len(long_runs):
        return
    counts = (ends[long_runs] - 1) >> LEAF_LEVEL
    words_up_to = counts.cumsum()
    words_before = words_up_to - counts
    for first in range(0, words_up_to[-1], _BATCH_WORDS):
        numbers = np.arange(first, min(first + _BATCH_WORDS, words_up_to[-1]))
        owners = words_up_to.searchsorted(numbers, "right")
        yield long_runs[owners], numbers - words_before[owners] + 1


def _joined(parts: Sequence[Leaves]) -> Leaves:
    """Return arrays of words or of leaves as one. Those with fewer planes than the others get empty ones."""
    planes = max(part.shape[1] for part in parts)
    joined = np.zeros((sum(map(len, parts)), planes, *parts[0].shape[2:]), np.uint32)
    start = 0
    for part in parts:
        joined[start : start + len(part), : part.shape[1]] = part
        start += len(part)
    return joined


def _overlay(leaves: Leaves, ids: Ids, owners: Places, firsts: Places) -> tuple[Leaves, Ids]:
    """Merge the leaves that separate batches put in one place. Return the leaves in use, and the id at each place.

    `ids` has an entry for each placing of a leaf. `owners` and `firsts` are what `_same_places` says of those.
    """
    placings_by_place = np.bincount(owners)
    sharing = np.flatnonzero(placings_by_place[owners] > 1)
    shared_places, merged_ids = np.unique(owners[sharing], return_inverse=True)
    merged = np.zeros((len(shared_places), *leaves.shape[1:]), np.uint32)
    for start in range(0, len(sharing), _BATCH_WORDS):
        batch = slice(start, start + _BATCH_WORDS)
        np.bitwise_or.at(merged, merged_ids[batch], leaves[ids[sharing[batch]]])

    # The merged leaves get ids above all the old ones, so they come last among those in use.
    ids = ids[firsts]
    ids[shared_places] = len(leaves) + np.arange(len(shared_places))
    in_use, ranks = np.unique(ids, return_inverse=True)
    old_in_use = in_use[: len(in_use) - len(shared_places)]
    leaves, new_ids = distinct_rows(np.concatenate([leaves[old_in_use], merged]))
    return leaves, new_ids[ranks]


def _pair_up(columns: Integers, rows: Integers, ids: Ids) -> Iterator[Ids]:
    """Yield the layers over leaves at distinct places, up to the root. The least column and row must be 0."""
    while True:
        quarters = ((columns & 1) + 2 * (rows & 1)).astype(np.intp)
        columns = columns >> 1
        rows = rows >> 1
        firsts, owners = _same_places(columns, rows)
        nodes = np.zeros((len(firsts), 4), np.int32)
        nodes[owners, quarters] = ids
        layer, ids = distinct_rows(nodes)
        yield layer
        if len(firsts) == 1:
            return
        columns = columns[firsts]
        rows = rows[firsts]


def _same_places(columns: Integers, rows: Integers) -> tuple[Places, Places]:
    """Return the first index of each different place, and for each index the number of its place."""
    keys = (_ranks(rows) << _RANK_BITS) | _ranks(columns)
    _, firsts, owners = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, owners


def _ranks(values: Integers) -> NDArray[np.int64]:
    """Return numbers of at most `_RANK_BITS` bits, which are equal just where the values are."""
    least = values.min()
    if int(values.max()) - int(least) < 1 << _RANK_BITS:
        return np.asarray(values - least, np.int64)
    _, ranks = np.unique(values, return_inverse=True)
    return ranks.astype(np.int64)
