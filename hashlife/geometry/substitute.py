"""Go between a tree of cells and a tree that has a tile for each cell. Only nodes are replaced, so area is free."""

import numpy as np

from hashlife_rle.limits import require_memory
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import EMPTY, LEAF_LEVEL, LEAF_SIDE, Ids, Quadtree, build, distinct_rows, from_layers
from hashlife_rle.tree.reframe import crop, height_for
from hashlife_rle.tree.states import unpack

_BYTES_PER_LEAF = 32 << 10
"""It takes this much to spell out the cells of one leaf as nodes."""
_BYTES_PER_ROW = 32
"""While leaves are put together from single cells, each row of each node takes this much, with its copies."""
_WHOLE_ROW = (1 << LEAF_SIDE) - 1
_ONLY_A_NORTH_WEST_QUARTER = np.array([[0, 0, 0, 0], [1, 0, 0, 0]], np.int32)


def solid(box: Box, memory: int) -> Quadtree:
    """Return a tree in which every cell of the box is alive."""
    empty_and_full_leaf = np.array([[[0] * LEAF_SIDE], [[_WHOLE_ROW] * LEAF_SIDE]], np.uint32)
    empty_and_full_node = np.array([[0, 0, 0, 0], [1, 1, 1, 1]], np.int32)
    layers = [empty_and_full_node] * height_for(box.longer_side)
    return crop(from_layers(box.x, box.y, empty_and_full_leaf, layers), box, memory)


def substitute(cells: Quadtree, tile: Quadtree, memory: int) -> Quadtree:
    """Put a copy of the tile's whole square in place of each live cell. The cell (0, 0) leaves the tile where it is."""
    if not cells.root or not tile.root:
        return EMPTY
    require_memory(len(cells.leaves) * _BYTES_PER_LEAF, memory)
    # The result has the tile's layers, then five more that spell out the leaves of `cells`, and then that tree's own.
    layers = list(tile.layers())
    ids = unpack(cells.leaves).astype(np.int32) * np.int32(tile.root)
    for level in reversed(range(LEAF_LEVEL)):
        side = 1 << level
        in_fours = ids.reshape(-1, side, 2, side, 2).transpose(0, 1, 3, 2, 4).reshape(-1, 4)
        nodes, ids = distinct_rows(in_fours)
        layers.append(nodes)
    lowest, *higher = cells.layers()
    x = tile.x + cells.x * tile.side
    y = tile.y + cells.y * tile.side
    return from_layers(x, y, tile.leaves, [*layers, ids[lowest], *higher])


def probe(tiles: Quadtree, height: int, x: int, y: int, memory: int) -> Quadtree:
    """Return a tree with one cell for each node of that height, which is alive if the node's own cell (x, y) is.

    The node in the top-left corner becomes the cell (0, 0).
    """
    # Follow every node of that height down to the leaf that holds its cell (x, y).
    ids: Ids = np.arange(len(tiles.layer(height)), dtype=np.int32)
    for below in reversed(range(height)):
        bit = LEAF_LEVEL + below
        quarter = ((x >> bit) & 1) + 2 * ((y >> bit) & 1)
        ids = tiles.layer(below + 1)[ids, quarter]
    rows = (tiles.leaves[ids, :1, y % LEAF_SIDE] >> (x % LEAF_SIDE)) & 1

    # Each node is now one cell. The five layers above it put those cells together into leaves.
    for level in range(LEAF_LEVEL):
        above = height + level + 1
        layer = tiles.layer(above) if above <= tiles.height + 1 else _ONLY_A_NORTH_WEST_QUARTER
        require_memory((len(layer) * _BYTES_PER_ROW) << level, memory)
        west = rows[layer[:, ::2]]
        east = rows[layer[:, 1::2]]
        rows = (west | (east << (1 << level))).reshape(len(layer), -1)

    layers = [tiles.layer(above) for above in range(height + LEAF_LEVEL + 1, tiles.height + 1)]
    if not layers:  # The result is a single leaf, but a tree needs a node above that.
        layers = [np.array([[len(rows) - 1, 0, 0, 0]], np.int32)]
    *lower, top = layers
    return build(0, 0, rows[:, None].astype(np.uint32), [*lower, top[-1:]])
