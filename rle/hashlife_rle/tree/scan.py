"""Read a quadtree in reading order, a bounded batch at a time. Coordinates count from the tree's corner."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.digits import Places
from hashlife_rle.limits import require_memory
from hashlife_rle.tree.quadtree import (
    LEAF_LEVEL,
    LEAF_SIDE,
    Ids,
    Integers,
    Quadtree,
    moved,
    number_bytes,
    occupied,
    widened,
)

_BATCH_NODES = 1 << 10
_BATCH_WORDS = 1 << 14


def placed_leaves(tree: Quadtree, memory: int) -> Iterator[tuple[Integers, Integers, Ids]]:
    """Yield x, y and id of the leaves that are not empty. A batch holds whole rows of leaves."""
    corner = widened(np.zeros(1, np.int64), tree.side)
    pending = [(tree.height, corner, corner, np.array([tree.root], np.int32))] if tree.root else []
    while pending:
        height, xs, ys, ids = pending.pop()
        if len(ids) > _BATCH_NODES and ys[0] != ys[-1]:
            middle = ys[len(ys) // 2]
            cut = ys.searchsorted(middle, "right" if middle == ys[0] else "left")
            pending += [(height, xs[part], ys[part], ids[part]) for part in (slice(cut, None), slice(cut))]
        elif not height:
            yield xs, ys, ids
        else:
            require_memory(len(ids) * 24 * number_bytes(xs), memory)
            children = tree.layer(height)[ids]
            parents, quarters = np.nonzero(children)
            order = (2 * _row_numbers(ys)[parents] + (quarters >> 1)).argsort(stable=True)
            parents, quarters = parents[order], quarters[order]
            offsets = np.array([0, LEAF_SIDE << (height - 1)], xs.dtype)
            xs, ys = xs[parents] + offsets[quarters & 1], ys[parents] + offsets[quarters >> 1]
            pending.append((height - 1, xs, ys, children[parents, quarters]))


Choice = Callable[[Integers, Integers, int], NDArray[np.bool_] | slice]
"""Given the corners of some squares and their side, it picks those to look into."""


def squares(tree: Quadtree, height: int, choose: Choice | None = None) -> tuple[Integers, Integers, Ids]:
    """The x, y and id of the nodes of that height that are not empty, quarter by quarter and not row by row."""
    ids = np.array([tree.root] if tree.root else [], np.int32)
    xs = ys = widened(np.zeros(len(ids), np.int64), tree.side)
    for above in range(tree.height, height, -1):
        if not len(ids):
            break
        children, side = tree.layer(above)[ids], LEAF_SIDE << (above - 1)
        parents, quarters = np.nonzero(children)
        offsets = np.array([0, side], xs.dtype)
        xs, ys = xs[parents] + offsets[quarters & 1], ys[parents] + offsets[quarters >> 1]
        chosen = choose(xs, ys, side) if choose else slice(None)
        xs, ys, ids = xs[chosen], ys[chosen], children[parents, quarters][chosen]
    return xs, ys, ids


def some_cells(tree: Quadtree, count: int) -> tuple[Integers, Integers]:
    """That many, or all there are, however many lie in a row. These are absolute."""
    xs, ys, ids = squares(tree, 0, lambda *_: slice(count))
    rows = occupied(tree.leaves[ids])
    needed = np.bitwise_count(rows).sum(axis=1, dtype=np.int64).cumsum().searchsorted(count) + 1
    words, bits = (part[:count] for part in _set_bits(rows[:needed].reshape(-1)))
    owners = words >> LEAF_LEVEL
    return moved(xs[owners] + bits, tree.x), moved(ys[owners] + (words & (LEAF_SIDE - 1)), tree.y)


def runs(tree: Quadtree, memory: int) -> Iterator[tuple[Integers, Integers, Integers, Integers]]:
    """Yield x, y, length and state of every longest run of cells in one state but 0."""
    held: list[Integers] = []
    for xs, ys, words in _words(tree, memory):
        found = _runs_within_words(xs, ys, words)
        starts, ends, ys, states = map(np.concatenate, zip(held, found, strict=True)) if held else found
        gaps = (starts[1:] != ends[:-1]) | (ys[1:] != ys[:-1]) | (states[1:] != states[:-1])
        firsts = np.append(True, gaps)
        starts, ends, ys, states = starts[firsts], ends[np.append(gaps, True)], ys[firsts], states[firsts]
        held = [starts[-1:], ends[-1:], ys[-1:], states[-1:]]  # The next batch may continue the last run.
        if len(starts) > 1:
            yield starts[:-1], ys[:-1], (ends - starts)[:-1], states[:-1]
    if held:
        yield held[0], held[2], held[1] - held[0], held[3]


def _runs_within_words(xs: Integers, ys: Integers, words: Integers) -> list[Integers]:
    """Their starts, ends, ys and states."""
    any_state = np.bitwise_or.reduce(words, axis=1)
    owners, firsts = _set_bits(any_state & np.bitwise_or.reduce(words ^ (words << 1), axis=1))
    _, lasts = _set_bits(any_state & np.bitwise_or.reduce(words ^ (words >> 1), axis=1))
    return [xs[owners] + firsts, xs[owners] + (lasts + 1), ys[owners], _states_at(words, owners, firsts)]


def _set_bits(words: Integers) -> tuple[Places, Places]:
    """For each, its word and its place in it."""
    bits = np.flatnonzero(np.unpackbits(words.astype("<u4").view(np.uint8), bitorder="little").view(bool))
    return bits >> LEAF_LEVEL, bits & (LEAF_SIDE - 1)


def _states_at(words: Integers, owners: Places, bits: Places) -> Integers:
    if words.shape[1] == 1:
        return np.ones(len(owners), np.int64)
    return ((words[owners] >> bits[:, None]) & 1) @ (1 << np.arange(words.shape[1]))


def cells(tree: Quadtree, memory: int) -> Iterator[tuple[Integers, Integers]]:
    for xs, ys, words in _words(tree, memory):
        owners, bits = _set_bits(np.bitwise_or.reduce(words, axis=1))
        yield xs[owners] + bits, ys[owners]


def cell_pairs(tree: Quadtree, memory: int) -> Iterator[tuple[int, int]]:
    """Yield each live cell as plain integers. Unlike the batches, these are absolute."""
    for xs, ys in cells(tree, memory):
        yield from zip(moved(xs, tree.x).tolist(), moved(ys, tree.y).tolist(), strict=True)


def _words(tree: Quadtree, memory: int) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Yield x, y and the bits in each plane of every row of a leaf that is not empty."""
    for xs, ys, ids in placed_leaves(tree, memory):
        require_memory(len(ids) * LEAF_SIDE * (28 + 4 * tree.planes), memory)
        leaves = tree.leaves[ids]
        owners, rows = np.nonzero(occupied(leaves))
        order = (_row_numbers(ys)[owners] * LEAF_SIDE + rows).argsort(stable=True)
        batch = _BATCH_WORDS * 8 // number_bytes(xs)
        for start in range(0, len(order), batch):
            owner, row = owners[order[start : start + batch]], rows[order[start : start + batch]]
            yield xs[owner], ys[owner] + row, leaves[owner, :, row]


def _row_numbers(ys: Integers) -> Places:
    return np.append(False, ys[1:] != ys[:-1]).cumsum()
