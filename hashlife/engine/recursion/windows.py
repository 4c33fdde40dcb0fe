"""A node's windows are the overlapping squares, half as wide, into which a round cuts it.

The first round has nine, and the second has four:

    nw  n       ne
    w   centre  e         nw  ne
    sw  s       se        sw  se

For a batch, the first round's windows are listed in two parts. First come the n, w, centre, e and s windows of each
node, and after all those come each node's four corners. The corners are the node's own quarters, so they seldom need
to be looked up.
"""

import numpy as np

from hashlife.engine.store.memory_layout import PARTIAL, UNSOLVED, NodeKey, node, prefetch_node, quarters_of, set_key
from hashlife.jit import helper
from hashlife.jit.arrays import IntArray, StructArray
from hashlife.jit.branchless import one_if, unsigned_index

INNER_WINDOWS = 5
"""So many of a node's nine windows are not corners."""
_CUT_LEAD = 12
"""Quarters are prefetched so many nodes ahead. At four for each node, that is about the lead of a lookup."""


@helper
def cut(
    rows: int,
    child_rows: int,
    batch: IntArray[np.int32],
    keys: StructArray[NodeKey],
    windows: IntArray[np.int32],
    queue: IntArray[np.int32],
    kind: int,
) -> int:
    """Write the keys of the windows for a first round of that kind. `child_rows` are the WHOLE rows below the batch's.

    In a WHOLE round the corners need no keys. Their ids go straight to `windows`, and those without a result also go to
    the `queue`. Return how many are queued.
    """
    width = len(batch)
    corners = windows[INNER_WINDOWS * width :]
    unsolved = 0
    for j in range(min(width, _CUT_LEAD)):
        _fetch_corners(rows, child_rows, batch, corners, j)
    for j in range(width):
        if j + _CUT_LEAD < width:
            _fetch_corners(rows, child_rows, batch, corners, j + _CUT_LEAD)
        nw = node(child_rows, corners[4 * j])
        ne = node(child_rows, corners[4 * j + 1])
        sw = node(child_rows, corners[4 * j + 2])
        se = node(child_rows, corners[4 * j + 3])
        first = INNER_WINDOWS * j
        set_key(keys[first], nw.ne, ne.nw, nw.se, ne.sw)
        set_key(keys[first + 1], nw.sw, nw.se, sw.nw, sw.ne)
        set_key(keys[first + 2], nw.se, ne.sw, sw.ne, se.nw)
        set_key(keys[first + 3], ne.sw, ne.se, se.nw, se.ne)
        set_key(keys[first + 4], sw.ne, se.nw, sw.se, se.sw)
        for k, corner in enumerate((nw, ne, sw, se)):
            queue[unsigned_index(unsolved)] = corners[4 * j + k]
            unsolved += one_if(corner.result == UNSOLVED)
    if kind == PARTIAL:  # The corners' ids are those of the WHOLE table, so they need looking up too.
        for j in range(4 * width):
            corner = node(child_rows, corners[j])
            key = keys[INNER_WINDOWS * width + j]
            key.north = corner.north
            key.south = corner.south
        return 0
    return unsolved


@helper
def _fetch_corners(rows: int, child_rows: int, batch: IntArray[np.int32], corners: IntArray[np.int32], j: int) -> None:
    """List the quarters of node `j` of the batch as its corners, and prefetch them."""
    parent = node(rows, batch[j])
    for k, child in enumerate((parent.nw, parent.ne, parent.sw, parent.se)):
        corners[4 * j + k] = child
        prefetch_node(child_rows, child)


@helper
def rejoin(window_rows: int, windows: IntArray[np.int32], width: int, keys: StructArray[NodeKey]) -> None:
    """Write the keys of the four windows that each node's nine results of the first round make."""
    corners = windows[INNER_WINDOWS * width :]
    for j in range(width):
        first = INNER_WINDOWS * j
        n = node(window_rows, windows[first]).result
        w = node(window_rows, windows[first + 1]).result
        centre = node(window_rows, windows[first + 2]).result
        e = node(window_rows, windows[first + 3]).result
        s = node(window_rows, windows[first + 4]).result
        set_key(keys[4 * j], node(window_rows, corners[4 * j]).result, n, w, centre)
        set_key(keys[4 * j + 1], n, node(window_rows, corners[4 * j + 1]).result, centre, e)
        set_key(keys[4 * j + 2], w, centre, node(window_rows, corners[4 * j + 2]).result, s)
        set_key(keys[4 * j + 3], centre, e, s, node(window_rows, corners[4 * j + 3]).result)


@helper
def crop(rows: int, keys: StructArray[NodeKey]) -> None:
    """Turn the keys of windows into those of their centres. The rows are those of the windows' quarters."""
    for j in range(len(keys)):
        nw, ne, sw, se = quarters_of(keys[j])
        set_key(keys[j], node(rows, nw).se, node(rows, ne).sw, node(rows, sw).ne, node(rows, se).nw)
