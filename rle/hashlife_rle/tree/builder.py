"""Grow a quadtree from horizontal runs of cells, which may come in any order and overlap.

Runs are cut into words, the rows of leaves; words are gathered into placed leaves a batch at a time;
and at the end places are paired up, layer by layer. Cost follows runs and leaves, never area.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.digits import Places
from hashlife_rle.errors import LimitError
from hashlife_rle.limits import MAX_SOLID_CELLS, NUMBER_BITS, require_memory
from hashlife_rle.tree.quadtree import (
    EMPTY,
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
_FULL = 0xFFFFFFFF


class TreeBuilder:
    def __init__(self, memory: int) -> None:
        self._memory, self._used, self._solid_cells = memory, 0, 0
        self._words: list[tuple[Integers, Integers, Leaves]] = []
        self._word_count = 0
        self._placed: list[tuple[Integers, Integers, Ids]] = []
        self._leaves = [EMPTY.leaves]
        self._leaf_count = 1

    def add_runs(self, xs: Integers, ys: Integers, lengths: Integers, states: Integers | None = None) -> None:
        """Without `states`, all are 1."""
        if not len(xs):
            return
        planes = 1 if states is None else int(states.max()).bit_length()
        in_plane = (
            np.ones((1, 1), np.int64) if states is None or planes == 1 else (states[:, None] >> np.arange(planes)) & 1
        )
        longest = int(lengths.max())
        if longest >= 2 * LEAF_SIDE:
            self._solid_cells += sum((lengths[lengths >= 2 * LEAF_SIDE] - 2 * LEAF_SIDE).tolist())
            if self._solid_cells > MAX_SOLID_CELLS:
                raise LimitError(f"unbroken runs of live cells pass the limit of {MAX_SOLID_CELLS:,} cells")
        if max(magnitude(xs) + longest, magnitude(ys)).bit_length() > NUMBER_BITS:
            raise LimitError(f"coordinates must stay below 2^{NUMBER_BITS}")
        starts = (xs & (LEAF_SIDE - 1)).astype(np.int64, copy=False)
        columns, ends = xs >> LEAF_LEVEL, starts + lengths.astype(np.int64, copy=False)
        words = (_FULL << starts) & ~(-1 << np.minimum(ends, LEAF_SIDE))
        self._add_words(columns, ys, words[:, None] * in_plane if planes > 1 else words[:, None])
        # Runs that reach past their first word go on in the next ones.
        longer = np.flatnonzero(ends > LEAF_SIDE)
        passed = ((ends[longer] - 1) >> LEAF_LEVEL).cumsum()
        for first in range(0, passed[-1] if len(passed) else 0, _BATCH_WORDS):
            words = np.arange(first, min(first + _BATCH_WORDS, passed[-1]))
            owners = passed.searchsorted(words, "right")
            runs = longer[owners]
            onward = ((ends[runs] - 1) >> LEAF_LEVEL) - (passed[owners] - 1 - words)
            bits = np.minimum(ends[runs] - (onward << LEAF_LEVEL), LEAF_SIDE)
            self._add_words(
                columns[runs] + onward, ys[runs], ~(-1 << bits)[:, None] * (in_plane[runs] if planes > 1 else 1)
            )

    def add_cells(self, xs: Integers, ys: Integers, states: Integers | None = None) -> None:
        self.add_runs(xs, ys, np.ones(len(xs), np.int64), states)

    def _add_words(self, columns: Integers, ys: Integers, words: NDArray[np.int64]) -> None:
        """`words` has a column for each plane."""
        is_new = np.ones(len(ys), bool)
        is_new[1:] = (columns[1:] != columns[:-1]) | (ys[1:] != ys[:-1])
        firsts = np.flatnonzero(is_new)
        self._words.append((columns[firsts], ys[firsts], np.bitwise_or.reduceat(words, firsts).astype(np.uint32)))
        self._word_count += len(firsts) + 16  # Many tiny arrays cost memory too.
        if self._word_count >= _BATCH_WORDS:
            self._gather_leaves()

    def _gather_leaves(self) -> None:
        all_columns, all_ys, all_words = zip(*self._words, strict=True)
        columns, ys, words = np.concatenate(all_columns), np.concatenate(all_ys), _joined(all_words)
        self._words, self._word_count = [], 0
        rows = ys >> LEAF_LEVEL
        firsts, owners = _same_places(columns, rows)
        leaves = np.zeros((len(firsts), words.shape[1], LEAF_SIDE), np.uint32)
        places = owners * leaves[0].size + (ys & (LEAF_SIDE - 1)).astype(np.intp)
        for plane in range(words.shape[1]):
            np.bitwise_or.at(leaves.reshape(-1)[plane * LEAF_SIDE :], places, words[:, plane])
        leaves, ids = distinct_rows(leaves)
        self._placed.append((columns[firsts], rows[firsts], ids + self._leaf_count))
        self._leaves.append(leaves)
        self._leaf_count += len(leaves)
        # Finishing holds a few copies of all this at once.
        self._used += 4 * leaves.nbytes + 7 * len(firsts) * (number_bytes(columns) + number_bytes(rows))
        require_memory(self._used, self._memory)

    def finish(self) -> Quadtree:
        if self._words:
            self._gather_leaves()
        if not self._placed:
            return EMPTY
        columns, rows, ids = map(np.concatenate, zip(*self._placed, strict=True))
        leaves = _joined(self._leaves)
        self._placed, self._leaves = [], []
        firsts, owners = _same_places(columns, rows)
        leaves, ids = _overlay(leaves, ids, owners, firsts)
        left, top = int(columns.min()), int(rows.min())
        columns, rows = (widened(part, 2 * magnitude(part))[firsts] for part in (columns, rows))
        layers = []
        for layer in _pair_up(columns - left, rows - top, ids):
            self._used += 2 * layer.nbytes
            require_memory(self._used, self._memory)
            layers.append(layer)
        return from_layers(left << LEAF_LEVEL, top << LEAF_LEVEL, leaves, layers)


def _joined(parts: Sequence[Leaves]) -> Leaves:
    """Those with fewer planes get empty ones."""
    joined = np.zeros((sum(map(len, parts)), max(part.shape[1] for part in parts), *parts[0].shape[2:]), np.uint32)
    for part, stop in zip(parts, accumulate(map(len, parts)), strict=True):
        joined[stop - len(part) : stop, : part.shape[1]] = part
    return joined


def _overlay(leaves: Leaves, ids: Ids, owners: Places, firsts: Places) -> tuple[Leaves, Ids]:
    """Merge the leaves that separate batches put in one place. Return the leaves in use, and each place's."""
    shared = np.flatnonzero(np.bincount(owners)[owners] > 1)
    places, merged_ids = np.unique(owners[shared], return_inverse=True)
    merged = np.zeros((len(places), *leaves.shape[1:]), np.uint32)
    for start in range(0, len(shared), _BATCH_WORDS):
        part = slice(start, start + _BATCH_WORDS)
        np.bitwise_or.at(merged, merged_ids[part], leaves[ids[shared[part]]])
    ids = ids[firsts]
    ids[places] = np.arange(len(places)) + len(leaves)
    used, ranks = np.unique(ids, return_inverse=True)
    leaves, new_ids = distinct_rows(np.concatenate([leaves[used[: len(used) - len(places)]], merged]))
    return leaves, new_ids[ranks]


def _pair_up(columns: Integers, rows: Integers, ids: Ids) -> Iterator[Ids]:
    """Yield layers up to the root. Some column and some row must be 0."""
    while True:
        quarters = ((columns & 1) + 2 * (rows & 1)).astype(np.intp)
        columns, rows = columns >> 1, rows >> 1
        firsts, owners = _same_places(columns, rows)
        nodes = np.zeros((len(firsts), 4), np.int32)
        nodes[owners, quarters] = ids
        layer, ids = distinct_rows(nodes)
        yield layer
        if len(firsts) == 1:
            return
        columns, rows = columns[firsts], rows[firsts]


def _same_places(columns: Integers, rows: Integers) -> tuple[Places, Places]:
    """Return one index for each different place, and for each index the number of its place."""
    across, down = _ranks(columns), _ranks(rows)
    _, firsts, owners = np.unique((down << 31) | across, return_index=True, return_inverse=True)
    return firsts, owners


def _ranks(values: Integers) -> NDArray[np.int64]:
    """Numbers below 2^31 that are equal just where the values are."""
    least = values.min()
    if int(values.max()) - int(least) < 1 << 31:
        return (values - least).astype(np.int64, copy=False)  # type: ignore[no-any-return]
    return np.unique(values, return_inverse=True)[1].astype(np.int64)
