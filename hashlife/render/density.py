"""Shade any window of a tree at any zoom.

A pixel is a square block of 2^level cells. The tree is followed down only inside the window, and only
to nodes of 16x16 pixels; each different one of those is then drawn once.
"""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Ids, Quadtree, occupied
from hashlife_rle.tree.states import unpack

Pixels = NDArray[np.uint8]
Stamper = Callable[[Quadtree, int, Ids, int], Pixels]
"""It draws leaves, or else nodes of some height as single pixels."""

_STAMP_LEVELS = 4
_CODES_PER_DOUBLING = 12
_FAINTEST = 0.24

_weights: WeakKeyDictionary[Quadtree, list[NDArray[np.float32]]] = WeakKeyDictionary()
_lowest: WeakKeyDictionary[Quadtree, list[Pixels]] = WeakKeyDictionary()


def shades(tree: Quadtree, level: int, window: Box) -> Pixels:
    """0 is empty and 255 as dense as the window gets. The window is given in pixels."""
    image = _painted(tree, level, window, _density_stamps)
    return _contrasted(image) if level else image


def lowest_states(tree: Quadtree, level: int, window: Box) -> Pixels:
    """Of each pixel's cells, leaving out 0. In most rules that is the liveliest."""
    return _painted(tree, level, window, _state_stamps)


def _painted(tree: Quadtree, level: int, window: Box, stamper: Stamper) -> Pixels:
    left, top, width, height = window
    half_pixel = (1 << level) // 2
    left, top = left - ((tree.x + half_pixel) >> level), top - ((tree.y + half_pixel) >> level)
    stamp_height = max(level + _STAMP_LEVELS - LEAF_LEVEL, 0)
    ids, x, y = np.array([[tree.root]], np.int32), 0, 0
    image = np.zeros((height, width), np.uint8)
    if level >= tree.height + LEAF_LEVEL:
        return _pasted(image, stamper(tree, tree.height, ids, 1), -left, -top)
    for current in range(tree.height, min(stamp_height, tree.height), -1):
        ids, side = _spread(tree.layer(current)[ids].reshape(*ids.shape, 2, 2)), (LEAF_SIDE << (current - 1)) >> level
        columns, rows = (_overlap(start, length, side) for start, length in ((left - x, width), (top - y, height)))
        ids, x, y = ids[rows, columns], x + columns.start * side, y + rows.start * side
        if not ids.any():
            return image
    return _pasted(
        image, _spread(_stamps(tree, min(stamp_height, tree.height), ids, level, stamper)), x - left, y - top
    )


def _overlap(start: int, length: int, side: int) -> slice:
    """Which of a row of nodes from 0 meet a span of pixels."""
    return slice(min(max(start // side, 0), 1 << 30), min(max(-(-(start + length) // side), 0), 1 << 30))


def _spread(blocks: NDArray[np.generic]) -> NDArray:  # type: ignore[type-arg]
    """From a grid of squares to one grid."""
    rows, columns, side, _ = blocks.shape
    return blocks.transpose(0, 2, 1, 3).reshape(rows * side, columns * side)


def _pasted(image: Pixels, part: Pixels, x: int, y: int) -> Pixels:
    if -len(part) < y < len(image) and -part.shape[1] < x < image.shape[1]:
        part = part[max(-y, 0) : len(image) - y, max(-x, 0) : image.shape[1] - x]
        image[max(y, 0) : max(y, 0) + len(part), max(x, 0) : max(x, 0) + part.shape[1]] = part
    return image


def _stamps(tree: Quadtree, height: int, ids: Ids, level: int, stamper: Stamper) -> Pixels:
    """A square of pixels for each of the ids."""
    distinct, places = np.unique(ids, return_inverse=True)
    side = (LEAF_SIDE << height) >> level
    if height and side > 1:
        quarters = _stamps(tree, height - 1, tree.layer(height)[distinct], level, stamper)
        stamps = quarters.reshape(-1, 2, 2, side // 2, side // 2).transpose(0, 1, 3, 2, 4)
    else:
        stamps = stamper(tree, height, distinct, side)
    return stamps.reshape(-1, side, side)[places.reshape(ids.shape)]


def _density_stamps(tree: Quadtree, height: int, ids: Ids, side: int) -> Pixels:
    if side == 1:
        return _codes(_layer_weights(tree)[height][ids])
    block, rows = LEAF_SIDE // side, occupied(tree.leaves[ids])
    masks = np.uint32((1 << block) - 1) << np.arange(0, LEAF_SIDE, block, dtype=np.uint32)
    counts = np.bitwise_count(rows[:, :, None] & masks).reshape(-1, side, block, side).sum(axis=2, dtype=np.uint16)
    return _codes(np.arange(block * block + 1, dtype=np.float32) / (block * block))[counts]  # type: ignore[no-any-return]


def _state_stamps(tree: Quadtree, height: int, ids: Ids, side: int) -> Pixels:
    """Taking 1 away makes state 0 the highest."""
    if side > 1:
        cells = (unpack(tree.leaves[ids]) - np.uint8(1)).reshape(-1, side, LEAF_SIDE // side, side, LEAF_SIDE // side)
        return cells.min(axis=2).min(axis=3) + np.uint8(1)  # type: ignore[no-any-return]
    if tree not in _lowest:
        parts = np.array_split(tree.leaves, len(tree.leaves) // 4096 + 1)
        layers = [np.concatenate([(unpack(part) - np.uint8(1)).min(axis=(1, 2)) for part in parts])]
        for layer in tree.layers():
            layers.append(layers[-1][layer].min(axis=1))
        _lowest[tree] = layers
    return _lowest[tree][height][ids] + np.uint8(1)


def _codes(densities: NDArray[np.floating]) -> Pixels:
    """A logarithmic scale, with 255 for a density of 1, and 0 for nothing at all."""
    codes = 255 + _CODES_PER_DOUBLING * np.log2(np.maximum(densities, 1e-30))
    return np.where(densities > 0, codes.clip(1, 255), 0).astype(np.uint8)


def _layer_weights(tree: Quadtree) -> list[NDArray[np.float32]]:
    """Each node's population, as a share of the greatest in its layer. Only the empty node has 0."""
    if tree not in _weights:
        layers = [np.bitwise_count(occupied(tree.leaves)).sum(axis=1, dtype=np.float32) / LEAF_SIDE**2]
        for layer in tree.layers():
            sums = layers[-1][layer].sum(axis=1)
            layers.append(np.where(sums > 0, np.maximum(sums / max(sums.max(), 1e-20), 1e-20), 0).astype(np.float32))
        _weights[tree] = layers
    return _weights[tree]


def _contrasted(codes: Pixels) -> Pixels:
    """Stretch the codes so that the densest tenth is brightest, and a lone glider still shows."""
    stride = 3 if codes.size > 100_000 else 1
    tally = np.bincount(codes[::stride, ::stride].ravel(), minlength=256)[1:].cumsum()
    bright = 1 + tally.searchsorted(0.9 * tally[-1]) if tally[-1] else codes.max()
    share = np.minimum(2 ** ((np.arange(256) - bright) / _CODES_PER_DOUBLING), 1) ** 1.4
    table = (255 * (_FAINTEST + (1 - _FAINTEST) * share)).astype(np.uint8)
    table[0] = 0
    return np.frombuffer(codes.tobytes().translate(table.tobytes()), np.uint8).reshape(codes.shape)
