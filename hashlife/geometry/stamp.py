"""Put a copy of a part at each cell of a tree."""

import numpy as np

from hashlife.geometry.boolean import combine, on_states
from hashlife.geometry.quads import Quads
from hashlife_rle.limits import require_memory
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.quadtree import EMPTY, LEAF_SIDE, Quadtree, distinct_rows
from hashlife_rle.tree.states import recoded, unpack

_BYTES_PER_QUAD = 2048


def stamp(marks: Quadtree, part: Quadtree, memory: int) -> Quadtree:
    """Each mark stands for the part's (0, 0). Where copies overlap in two states, either may lie on top."""
    result, union = EMPTY, on_states("|", has_marks=False)
    if measure.population(marks) <= measure.total(part, np.arange(len(part.leaves)) > 0):
        for x, y in scan.cell_pairs(marks, memory):
            result = combine(result, part.shift(x, y), union, memory)
        return result
    quads = Quads.of(marks, 0, memory)
    require_memory(len(quads.rows) * _BYTES_PER_QUAD, memory)
    rows, ids = distinct_rows(marks.leaves[quads.rows, 0])
    wide = (rows[:, ::2] | (rows[:, 1::2].astype(np.uint64) << np.uint64(LEAF_SIDE))).reshape(-1, 2 * LEAF_SIDE)
    for x, y, leaf in zip(*(values.tolist() for values in scan.squares(part, 0)), strict=True):
        states = unpack(part.leaves[leaf : leaf + 1])[0]
        for state in np.unique(states[states > 0]).tolist():
            drawn = np.zeros((len(wide), LEAF_SIDE), np.uint64)  # Each quad's last leaf.
            for dy, dx in np.argwhere(states == state).tolist():
                drawn |= wide[:, LEAF_SIDE - dy : 2 * LEAF_SIDE - dy] >> np.uint64(LEAF_SIDE - dx)
            copies = quads.with_leaves(np.arange(len(ids)), drawn.astype(np.uint32)[ids])
            copies = copies.shift(part.x + x + LEAF_SIDE, part.y + y + LEAF_SIDE)
            result = combine(result, recoded(copies, [0, state]) if state > 1 else copies, union, memory)
    return result
