"""Shade any window of a tree at any zoom.

A pixel is a square block of 2^level cells. The tree is followed down only inside the window, and only to nodes of 16x16
pixels. Each different one of those is then drawn once, as a *stamp*, and copied to wherever it occurs.
"""

from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Ids, Quadtree, occupied
from hashlife_rle.tree.states import unpack

Pixels = NDArray[np.uint8]
Stamper = Callable[[Quadtree, int, Ids, int], Pixels]
"""It is given a tree, a height, the ids of nodes of that height, and a side in pixels, and draws each node.

The side is 1, unless the nodes are leaves.
"""
Element = TypeVar("Element", bound=np.generic)

_STAMP_LEVELS = 4
"""A stamp has 2 to this power pixels a side. That leaves few nodes to follow, and few pixels outside the window."""
_BEYOND_ANY_ARRAY = 1 << 30
"""A slice is cut off here, since a window may lie further away than numpy can count."""
_LEAVES_AT_ONCE = 512
"""Leaves are drawn so many at a time. Spread out to a byte for each cell, they take a few megabytes."""

_CODES_PER_DOUBLING = 12
"""A density is kept as a byte on a logarithmic scale. With so many steps to a doubling, it reaches 1 in 2 million."""
_FAINTEST = 0.24
"""A pixel with any cell has at least this share of the full brightness, so that a lone glider shows."""
_FULLY_BRIGHT_FROM = 0.9
"""The lit pixels beyond this share, in the order of their density, all get the full brightness."""
_CONTRAST = 1.4
"""Brightness goes as density to this power, which sets lit metapixels apart from dark ones."""
_MOST_PIXELS_TALLIED = 100_000
"""In a larger image, only every third row and column is looked at to set the contrast."""
_NEARLY_NOTHING = 1e-20
"""A node with any cell has at least this weight, so that it never rounds to empty."""

_weights: WeakKeyDictionary[Quadtree, list[NDArray[np.float32]]] = WeakKeyDictionary()
_lowest: WeakKeyDictionary[Quadtree, list[Pixels]] = WeakKeyDictionary()


def shades(tree: Quadtree, level: int, window: Box) -> Pixels:
    """Return a shade for each pixel: 0 is empty, and 255 is as dense as the window gets. The window is in pixels."""
    image = _painted(tree, level, window, _density_stamps)
    return _contrasted(image) if level else image


def lowest_states(tree: Quadtree, level: int, window: Box) -> Pixels:
    """Return the lowest state above 0 among each pixel's cells, which in most rules is the liveliest."""
    return _painted(tree, level, window, _state_stamps)


def _painted(tree: Quadtree, level: int, window: Box, stamper: Stamper) -> Pixels:
    """Draw a window of the tree. A tree whose corner lies within a pixel is moved to the nearest pixel's corner."""
    image = np.zeros((window.height, window.width), np.uint8)
    half_pixel = (1 << level) // 2
    # `ids` is a grid of nodes, whose top-left corner is at the pixel (x, y) of the image.
    ids = np.array([[tree.root]], np.int32)
    x = ((tree.x + half_pixel) >> level) - window.x
    y = ((tree.y + half_pixel) >> level) - window.y
    if level >= tree.height + LEAF_LEVEL:  # The whole tree lies within one pixel.
        return _pasted(image, stamper(tree, tree.height, ids, 1), x, y)

    stamp_height = min(max(level + _STAMP_LEVELS - LEAF_LEVEL, 0), tree.height)
    for height in range(tree.height, stamp_height, -1):
        quarters = _joined(tree.layer(height)[ids].reshape(*ids.shape, 2, 2))
        side = (LEAF_SIDE << (height - 1)) >> level
        columns = _overlap(-x, window.width, side)
        rows = _overlap(-y, window.height, side)
        ids = quarters[rows, columns]
        if not ids.any():
            return image
        x += columns.start * side
        y += rows.start * side
    return _pasted(image, _joined(_stamps(tree, stamp_height, ids, level, stamper)), x, y)


def _overlap(start: int, length: int, side: int) -> slice:
    """Return which of a row of nodes meet a span of pixels. The row begins at 0, and each node is `side` wide."""
    first = start // side
    stop = (start + length + side - 1) // side
    return slice(min(max(first, 0), _BEYOND_ANY_ARRAY), min(max(stop, 0), _BEYOND_ANY_ARRAY))


def _joined(squares: NDArray[Element]) -> NDArray[Element]:
    """Join a grid of squares into one grid."""
    rows, columns, side, _ = squares.shape
    return squares.transpose(0, 2, 1, 3).reshape(rows * side, columns * side)


def _pasted(image: Pixels, part: Pixels, x: int, y: int) -> Pixels:
    """Copy a part into the image with its corner at (x, y), leaving out what lies outside. Return the image."""
    shared = Box(0, 0, image.shape[1], image.shape[0]).intersect(Box(x, y, part.shape[1], part.shape[0]))
    if shared:
        image[_slices(shared)] = part[_slices(shared.shift(-x, -y))]
    return image


def _slices(box: Box) -> tuple[slice, slice]:
    return slice(box.y, box.y + box.height), slice(box.x, box.x + box.width)


def _stamps(tree: Quadtree, height: int, ids: Ids, level: int, stamper: Stamper) -> Pixels:
    """Return a square of pixels in the place of each id. Equal nodes are drawn once."""
    distinct, places = np.unique(ids, return_inverse=True)
    side = (LEAF_SIDE << height) >> level
    if height and side > 1:
        quarters = _stamps(tree, height - 1, tree.layer(height)[distinct], level, stamper)
        stamps = quarters.reshape(-1, 2, 2, side // 2, side // 2).transpose(0, 1, 3, 2, 4)
    elif side == 1:
        stamps = stamper(tree, height, distinct, side)
    else:
        batches = (distinct[start : start + _LEAVES_AT_ONCE] for start in range(0, len(distinct), _LEAVES_AT_ONCE))
        stamps = np.concatenate([stamper(tree, height, batch, side) for batch in batches])
    return stamps.reshape(-1, side, side)[places.reshape(ids.shape)]


def _density_stamps(tree: Quadtree, height: int, ids: Ids, side: int) -> Pixels:
    """Draw nodes with the code of each pixel's density. This is a `Stamper`."""
    if side == 1:
        return _codes(_layer_weights(tree)[height][ids])
    pixel_side = LEAF_SIDE // side
    masks = np.uint32((1 << pixel_side) - 1) << np.arange(0, LEAF_SIDE, pixel_side, dtype=np.uint32)
    counts_by_row = np.bitwise_count(occupied(tree.leaves[ids])[:, :, None] & masks)
    counts = counts_by_row.reshape(-1, side, pixel_side, side).sum(axis=2, dtype=np.uint16)
    code_of_count = _codes(np.arange(pixel_side**2 + 1, dtype=np.float32) / pixel_side**2)
    stamps: Pixels = code_of_count[counts]
    return stamps


def _state_stamps(tree: Quadtree, height: int, ids: Ids, side: int) -> Pixels:
    """Draw nodes with each pixel's lowest state above 0. This is a `Stamper`."""
    if side == 1:
        ranks = _lowest_ranks(tree)[height][ids]
    else:
        pixel_side = LEAF_SIDE // side
        ranks = _ranks(tree.leaves[ids]).reshape(-1, side, pixel_side, side, pixel_side).min(axis=2).min(axis=3)
    return ranks + np.uint8(1)


def _ranks(leaves: NDArray[np.uint32]) -> Pixels:
    """Return each cell's state less 1. That wraps round, so empty cells rank last. Adding 1 undoes it."""
    return unpack(leaves) - np.uint8(1)


def _lowest_ranks(tree: Quadtree) -> list[Pixels]:
    """Return the lowest rank within each node, by height. It is kept for as long as the tree is."""
    if tree not in _lowest:
        parts = np.array_split(tree.leaves, len(tree.leaves) // _LEAVES_AT_ONCE + 1)
        layers = [np.concatenate([_ranks(part).min(axis=(1, 2)) for part in parts])]
        for layer in tree.layers():
            layers.append(layers[-1][layer].min(axis=1))
        _lowest[tree] = layers
    return _lowest[tree]


def _layer_weights(tree: Quadtree) -> list[NDArray[np.float32]]:
    """Return a weight for each node, by height. It is kept for as long as the tree is.

    A leaf's weight is its density. Higher up, it is the population as a share of the greatest of that height, since a
    true density could be too small for a float. Only the empty node has 0.
    """
    if tree not in _weights:
        layers = [np.bitwise_count(occupied(tree.leaves)).sum(axis=1, dtype=np.float32) / LEAF_SIDE**2]
        for layer in tree.layers():
            sums = layers[-1][layer].sum(axis=1)
            shares = np.maximum(sums / max(sums.max(), _NEARLY_NOTHING), _NEARLY_NOTHING)
            layers.append(np.where(sums > 0, shares, 0).astype(np.float32))
        _weights[tree] = layers
    return _weights[tree]


def _codes(densities: NDArray[np.floating]) -> Pixels:
    """Put densities on a logarithmic scale, with 255 for a density of 1, and 0 only for nothing at all."""
    codes = 255 + _CODES_PER_DOUBLING * np.log2(np.maximum(densities, _NEARLY_NOTHING))
    return np.where(densities > 0, codes.clip(1, 255), 0).astype(np.uint8)


def _contrasted(codes: Pixels) -> Pixels:
    """Turn the codes of densities into shades, so that the densest parts are brightest and the thinnest still show."""
    stride = 3 if codes.size > _MOST_PIXELS_TALLIED else 1
    lit_up_to_code = np.bincount(codes[::stride, ::stride].ravel(), minlength=256)[1:].cumsum()
    lit = lit_up_to_code[-1]
    bright_code = 1 + lit_up_to_code.searchsorted(_FULLY_BRIGHT_FROM * lit) if lit else codes.max()

    relative_densities = 2 ** ((np.arange(256) - bright_code) / _CODES_PER_DOUBLING)
    shares = np.minimum(relative_densities, 1) ** _CONTRAST
    shade_of_code = (255 * (_FAINTEST + (1 - _FAINTEST) * shares)).astype(np.uint8)
    shade_of_code[0] = 0
    # `translate` looks bytes up faster than numpy's indexing does.
    return np.frombuffer(codes.tobytes().translate(shade_of_code.tobytes()), np.uint8).reshape(codes.shape)
