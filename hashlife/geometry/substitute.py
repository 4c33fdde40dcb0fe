"""Between a tree of cells and a tree of tiles, one for each cell. Only nodes are replaced, so area costs nothing."""

import numpy as np

from hashlife_rle.limits import require_memory
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import EMPTY, LEAF_LEVEL, LEAF_SIDE, Ids, Quadtree, build, distinct_rows, from_layers
from hashlife_rle.tree.reframe import crop, height_for

_BYTES_PER_LEAF = 32 << 10
"""What it takes to spell out one leaf as nodes."""


def solid(box: Box, memory: int) -> Quadtree:
    leaves = np.array([[[0] * LEAF_SIDE], [[0xFFFFFFFF] * LEAF_SIDE]], np.uint32)
    layers = [np.array([[0] * 4, [1] * 4], np.int32)] * height_for(box.longer_side)
    return crop(from_layers(box.x, box.y, leaves, layers), box, memory)


def substitute(cells: Quadtree, tile: Quadtree, memory: int) -> Quadtree:
    """Put a copy of the tile's whole square in place of each live cell. The cell (0, 0) leaves it unmoved."""
    if not cells.root or not tile.root:
        return EMPTY
    require_memory(len(cells.leaves) * _BYTES_PER_LEAF, memory)
    bits = np.unpackbits(cells.leaves.astype("<u4").view(np.uint8), bitorder="little")
    ids, layers = bits.reshape(-1, LEAF_SIDE, LEAF_SIDE).astype(np.int32) * np.int32(tile.root), list(tile.layers())
    for level in reversed(range(LEAF_LEVEL)):
        side = 1 << level
        nodes, ids = distinct_rows(ids.reshape(-1, side, 2, side, 2).transpose(0, 1, 3, 2, 4).reshape(-1, 4))
        layers.append(nodes)
    lowest, *higher = cells.layers()
    x, y = tile.x + cells.x * tile.side, tile.y + cells.y * tile.side
    return from_layers(x, y, tile.leaves, [*layers, ids[lowest], *higher])


def probe(tiles: Quadtree, height: int, x: int, y: int, memory: int) -> Quadtree:
    """One cell for each node of that height, alive if the node's cell (x, y) is. The corner goes to (0, 0)."""
    ids: Ids = np.arange(len(tiles.layer(height)), dtype=np.int32)
    for below in reversed(range(height)):
        bit = LEAF_LEVEL + below
        ids = tiles.layer(below + 1)[ids, ((x >> bit) & 1) + 2 * ((y >> bit) & 1)]
    rows = (tiles.leaves[ids, :1, y % LEAF_SIDE] >> (x % LEAF_SIDE)) & 1
    for level in range(LEAF_LEVEL):
        layer = tiles.layer(height + level + 1) if height + level <= tiles.height else _LONE_CHILD
        require_memory((len(layer) * 32) << level, memory)
        rows = (rows[layer[:, ::2]] | (rows[layer[:, 1::2]] << (1 << level))).reshape(len(layer), -1)
    heights = range(height + LEAF_LEVEL + 1, tiles.height + 1)
    *layers, top = [tiles.layer(above) for above in heights] or [np.array([[len(rows) - 1, 0, 0, 0]])]
    return build(0, 0, rows[:, None].astype(np.uint32), [*layers, top[-1:]])


_LONE_CHILD = np.array([[0, 0, 0, 0], [1, 0, 0, 0]], np.int32)
