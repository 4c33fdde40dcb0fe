"""The keys of a batch's windows: the overlapping squares, half as wide, into which a round cuts each node."""

import numpy as np

from hashlife.engine.store.memory_layout import PARTIAL, UNSOLVED, node, prefetch_node, quarters_of, set_key
from hashlife.jit import helper
from hashlife.jit.intrinsics import Array

_CUT_LEAD = 12
"""How many nodes ahead their children are fetched."""


@helper
def cut(rows: int, child_rows: int, batch: Array, keys: Array, windows: Array, queue: Array, kind: int) -> int:
    """Write the keys of each node's n, w, centre, e and s windows, and after all those its corners.

    Return how many corners are put in the queue, because they need no lookup and have no result.
    """
    width, unsolved = len(batch), 0
    corners = windows[5 * width :]
    for j in range(min(width, _CUT_LEAD)):
        _fetch_corners(rows, child_rows, batch, corners, j)
    for j in range(width):
        if j + _CUT_LEAD < width:
            _fetch_corners(rows, child_rows, batch, corners, j + _CUT_LEAD)
        nw, ne = node(child_rows, corners[4 * j]), node(child_rows, corners[4 * j + 1])
        sw, se = node(child_rows, corners[4 * j + 2]), node(child_rows, corners[4 * j + 3])
        set_key(keys[5 * j], nw.ne, ne.nw, nw.se, ne.sw)
        set_key(keys[5 * j + 1], nw.sw, nw.se, sw.nw, sw.ne)
        set_key(keys[5 * j + 2], nw.se, ne.sw, sw.ne, se.nw)
        set_key(keys[5 * j + 3], ne.sw, ne.se, se.nw, se.ne)
        set_key(keys[5 * j + 4], sw.ne, se.nw, sw.se, se.sw)
        for k, corner in enumerate((nw, ne, sw, se)):
            queue[np.uint32(unsolved)] = corners[4 * j + k]
            unsolved += corner.result == UNSOLVED
    if kind == PARTIAL:  # The corners' ids are those of the WHOLE table, so they need looking up too.
        for j in range(4 * width):
            corner, key = node(child_rows, corners[j]), keys[5 * width + j]
            key.north, key.south = corner.north, corner.south
        return 0
    return unsolved


@helper
def _fetch_corners(rows: int, child_rows: int, batch: Array, corners: Array, j: int) -> None:
    parent = node(rows, batch[j])
    for k, child in enumerate((parent.nw, parent.ne, parent.sw, parent.se)):
        corners[4 * j + k] = child
        prefetch_node(child_rows, child)


@helper
def rejoin(window_rows: int, windows: Array, width: int, keys: Array) -> None:
    """Write the keys of the four windows that each node's nine results make."""
    corners = windows[5 * width :]
    for j in range(width):
        n, w = node(window_rows, windows[5 * j]).result, node(window_rows, windows[5 * j + 1]).result
        centre = node(window_rows, windows[5 * j + 2]).result
        e, s = node(window_rows, windows[5 * j + 3]).result, node(window_rows, windows[5 * j + 4]).result
        set_key(keys[4 * j], node(window_rows, corners[4 * j]).result, n, w, centre)
        set_key(keys[4 * j + 1], n, node(window_rows, corners[4 * j + 1]).result, centre, e)
        set_key(keys[4 * j + 2], w, centre, node(window_rows, corners[4 * j + 2]).result, s)
        set_key(keys[4 * j + 3], centre, e, s, node(window_rows, corners[4 * j + 3]).result)


@helper
def crop(rows: int, keys: Array) -> None:
    """Turn the keys of windows into those of their centres."""
    for j in range(len(keys)):
        nw, ne, sw, se = quarters_of(keys[j])
        set_key(keys[j], node(rows, nw).se, node(rows, ne).sw, node(rows, sw).ne, node(rows, se).nw)
