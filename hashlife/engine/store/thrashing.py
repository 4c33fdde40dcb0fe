"""Tell a step that is merely long from one that collection keeps from advancing.

Slow progress alone proves nothing, since Hashlife often spends all its time on the first few of 10^30
generations. A step thrashes if it is far from done and nearly every node that it makes is one that it
made before and lost. Ids change in collection, so nodes are recognised by a hash of their cells, of
which a sample is kept.
"""

from collections import deque

import numpy as np

from hashlife.engine.store.hash_table import hash_leaf
from hashlife.engine.store.memory_layout import NODE_BYTES, WHOLE, node
from hashlife.engine.store.store import Store, slices
from hashlife.jit import kernel
from hashlife.jit.intrinsics import Array, Struct

HOPELESS_COLLECTIONS = 10_000
REPEATED_SHARE = 0.9
_SAMPLES_PER_COLLECTION = 512
_MOST_SAMPLES = 200_000
_MIXER = 0x1E3779B97F4A7C15


class ThrashDetector:
    def __init__(self, store: Store, generations: int, window: int) -> None:
        """Progress and repeated work are averaged over a `window` of collections."""
        self._store, self._generations, self._window = store, generations, window
        self._progress: deque[int] = deque(maxlen=window + 1)
        self._repeats: deque[tuple[int, int]] = deque(maxlen=window)
        self._seen: set[int] = set()
        self._survivors: list[int] = []

    def is_thrashing(self, generations_done: int) -> bool:
        """Ask before each collection, once the indexes have made room."""
        self._progress.append(generations_done)
        gain = generations_done - self._progress[0]
        if (
            len(self._progress) <= self._window
            or gain * HOPELESS_COLLECTIONS >= (self._generations - generations_done) * self._window
        ):
            self._repeats.clear()
            return False
        sample = self._sample_new_nodes()
        self._repeats.append((len(sample & self._seen), len(sample)))
        self._seen = sample if len(self._seen) > _MOST_SAMPLES else self._seen | sample
        repeated, made = map(sum, zip(*self._repeats, strict=True))
        return len(self._repeats) == self._window and repeated > REPEATED_SHARE * made

    def forget(self) -> None:
        self._progress.clear()
        self._seen.clear()

    def note_survivors(self) -> None:
        self._survivors = [pair[WHOLE].count for pair in self._store.tables]

    def _sample_new_nodes(self) -> set[int]:
        rarity = self._store.cap // (NODE_BYTES * _SAMPLES_PER_COLLECTION) + 1
        threshold = np.uint64(((1 << 64) - 1) >> rarity.bit_length())
        sample, below = set(), np.zeros(0, np.int64)
        for pair, survivors in zip(self._store.tables, self._survivors, strict=True):
            hashes = np.empty(pair[WHOLE].count, np.int64)
            for start, stop in slices(0, len(hashes)):
                _hash_cells(pair[WHOLE].record, start, stop, below, hashes)
                new = hashes[max(start, survivors) : stop].view(np.uint64)
                sample.update(new[new <= threshold].tolist())
            below = hashes
        return sample


@kernel
def _hash_cells(table: Struct, start: int, stop: int, below: Array, hashes: Array) -> None:
    """Leaves are the rows with nothing `below`."""
    for row in range(start, stop):
        if len(below):
            parent, mixed = node(table.rows, row), 1
            for child in (parent.nw, parent.ne, parent.sw, parent.se):
                mixed = (mixed ^ below[child]) * _MIXER
                mixed ^= (mixed >> 29) & 0x7FFFFFFFF
        else:
            mixed = hash_leaf(table.rows + row * table.row_bytes, table.row_bytes)
        hashes[row] = mixed * _MIXER
