"""Put a copy of a part at each cell of a tree."""

import numpy as np
from numpy.typing import NDArray

from hashlife.geometry.boolean import combine, on_states
from hashlife.geometry.quads import Quads
from hashlife_rle.limits import require_memory
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.quadtree import EMPTY, LEAF_SIDE, Quadtree, distinct_rows
from hashlife_rle.tree.states import recoded, unpack

_BYTES_PER_QUAD = 2048
"""A quad's cells take 512 bytes, and are copied a few times."""
_UNION = on_states("|", has_marks=False)


def stamp(origins: Quadtree, part: Quadtree, memory: int) -> Quadtree:
    """Return the union of copies of the part, with its (0, 0) at each cell of `origins`.

    Where copies overlap in two different states, either may lie on top.
    """
    # Either way costs one union at a time: for each copy, or for each leaf of the part.
    leaves_of_part = measure.total(part, np.arange(len(part.leaves)) > 0)
    if measure.population(origins) > leaves_of_part:
        return _leaf_by_leaf(origins, part, memory)
    result = EMPTY
    for x, y in scan.cell_pairs(origins, memory):
        result = combine(result, part.shift(x, y), _UNION, memory)
    return result


def _leaf_by_leaf(origins: Quadtree, part: Quadtree, memory: int) -> Quadtree:
    """Make all the copies of one leaf of the part at a time, at a cost that follows the distinct quads of origins."""
    quads = Quads.of(origins, 0, memory)
    require_memory(len(quads.rows) * _BYTES_PER_QUAD, memory)
    quad_leaves, kinds = distinct_rows(origins.leaves[quads.rows, 0])
    west = quad_leaves[:, ::2]
    east = quad_leaves[:, 1::2].astype(np.uint64)
    quad_rows = (west | (east << np.uint64(LEAF_SIDE))).reshape(-1, 2 * LEAF_SIDE)

    result = EMPTY
    xs, ys, leaves = scan.squares(part, 0)
    for x, y, leaf in zip(xs.tolist(), ys.tolist(), leaves.tolist(), strict=True):
        states = unpack(part.leaves[leaf : leaf + 1])[0]
        for state in np.unique(states[states > 0]).tolist():
            drawn = _drawn_in_last_leaf(quad_rows, states == state)
            copies = quads.with_leaves(np.arange(len(kinds)), drawn[kinds])
            copies = copies.shift(part.x + x + LEAF_SIDE, part.y + y + LEAF_SIDE)
            if state > 1:
                copies = recoded(copies, [0, state])
            result = combine(result, copies, _UNION, memory)
    return result


def _drawn_in_last_leaf(quad_rows: NDArray[np.uint64], cells: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """Return what the copies of one leaf's cells leave in each quad's south-east leaf. They all start in the quad."""
    drawn = np.zeros((len(quad_rows), LEAF_SIDE), np.uint64)
    for dy, dx in np.argwhere(cells).tolist():
        drawn |= quad_rows[:, LEAF_SIDE - dy : 2 * LEAF_SIDE - dy] >> np.uint64(LEAF_SIDE - dx)
    return drawn.astype(np.uint32)
