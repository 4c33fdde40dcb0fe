"""This is the shortcut for streams, with its account: it goes on while it saves more work than it takes.

Hashlife is slow on two streams that pass, since every meeting of two ships is a new node. Moving them takes time in
proportion to their cells, whether they repeat or not. So a result earns credit only for the nodes in it that are new.

A thread's `worked` is its clock: it counts the nodes that the thread has ever solved, and `solved` those of this step.
A height offers its nodes to the shortcut once the clock has reached its frame's `offer_at`, and its *credit* is how far
the clock is past that. Work of the shortcut puts `offer_at` off, by `search_factor` times as much, and work that it
saves brings it forward. So a height that finds nothing takes one part in so many of all work. The shortcut counts its
own work more finely, in `PARTS` of a node. With a `search_factor` of 0, every node is offered.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.recursion.frames import Frame, ThreadRecord
from hashlife.engine.recursion.shortcut import DECLINED, NEEDS_ROOM, RESUMABLE
from hashlife.engine.store.memory_layout import CACHE_LINE, NodeKey, Tables
from hashlife.engine.streams.lanes import PARTS, lay_out, scratch_at
from hashlife.engine.streams.move import LEAST_HEIGHT, MOST_TOGETHER, enter_result, list_result
from hashlife.engine.streams.probe import compile_probe
from hashlife.engine.streams.proof import holds_for, prove
from hashlife.jit import helper, kernel
from hashlife.jit.arrays import IntArray, StructArray
from hashlife.jit.bits import round_up
from hashlife.jit.intrinsics import address_of
from hashlife.rules.life_like import LifeLike

_TALLEST = 24
"""Taller nodes are not tried, because the places of their squares are counted in 32 bits."""
_LEAST_SCRATCH_BYTES = 8 << 10
"""A smaller scratch space would have room for hardly any bands."""
_MOST_CREDIT = 1 << 18
"""A height can save up credit for so much work, which is the most that it can waste after the streams have ended."""
_TALLER_SHARE = 16
"""Each taller height is credited with one part in so many of a saving, so that it tries too, and may save more."""
_NEVER = 1 << 62
_ID_BYTES = 4


class Streams:
    """This is the `Shortcut` for one rule."""

    def __init__(self, rule: LifeLike, search_factor: int) -> None:
        self._probe = compile_probe(rule)
        self._search_factor = search_factor

    def bind(
        self,
        thread: ThreadRecord,
        tables: Tables,
        frames: StructArray[Frame],
        stack: IntArray[np.int32],
        keys: StructArray[NodeKey],
    ) -> tuple[int, NDArray[np.int64]]:
        """Return the address of the kernel, and the words to call it with for one thread."""
        return _solve.bind_for_kernels(thread, tables, frames, stack, keys, self._probe.address, self._search_factor)


@lru_cache(maxsize=32)
def streams_for(rule: LifeLike, search_factor: int) -> Streams | None:
    """Return the shortcut for a rule, or None if the proof does not hold for it."""
    return Streams(rule, search_factor) if holds_for(rule) else None


@kernel
def _solve(
    thread: ThreadRecord,
    tables: Tables,
    frames: StructArray[Frame],
    stack: IntArray[np.int32],
    keys: StructArray[NodeKey],
    probe: int,
    search_factor: int,
) -> int:
    """Return the id of the result of the node `thread.row`, or else DECLINED or NEEDS_ROOM."""
    frame = frames[thread.height]
    if not LEAST_HEIGHT <= thread.height <= _TALLEST:
        frame.offer_at = _NEVER
        return DECLINED
    # What the frames leave of the stack holds some ids, and then the scratch space.
    ids = stack[frame.end :]
    start = round_up(address_of(ids) + _ID_BYTES * MOST_TOGETHER, CACHE_LINE)
    stop = address_of(stack) + _ID_BYTES * len(stack)
    if stop - start < _LEAST_SCRATCH_BYTES:
        return DECLINED
    scratch = scratch_at(start)
    is_listed = thread.interruption == RESUMABLE
    if not is_listed:
        lay_out(start, stop, thread.height, _affordable_squares(thread, frame, search_factor))
        is_listed = prove(scratch, tables, thread.row, probe) and list_result(scratch, tables, thread.row)
    result = enter_result(thread, scratch, tables, keys, ids) if is_listed else DECLINED
    if result != NEEDS_ROOM:
        _charge(thread, frames, scratch.work // PARTS, scratch.saved // PARTS, search_factor)
    return result


@helper
def _affordable_squares(thread: ThreadRecord, frame: Frame, search_factor: int) -> int:
    """Return how many squares one node may list.

    It may overdraw its height's credit by as much as has ever been given, or a large node would never be tried.
    """
    if not search_factor:
        return _NEVER
    credit = thread.worked - frame.offer_at
    return PARTS * ((credit + thread.worked) // search_factor)


@helper
def _charge(thread: ThreadRecord, frames: StructArray[Frame], work: int, saved: int, search_factor: int) -> None:
    """Charge an offer's work to its own height, and credit what it saved to that height and the taller ones."""
    thread.solved += work
    thread.worked += work
    earliest = thread.worked - search_factor * _MOST_CREDIT  # An earlier `offer_at` would be too much credit.
    own = frames[thread.height]
    own.offer_at = max(own.offer_at, earliest) + search_factor * work
    # The root is alone at its height, and is not offered again, so it needs no credit.
    for height in range(thread.height, min(thread.top, _TALLEST + 1)):
        share = saved if height == thread.height else saved // _TALLER_SHARE
        earned = min(share, _MOST_CREDIT)  # One lucky offer pays off only so much of a debt.
        frames[height].offer_at = max(frames[height].offer_at - search_factor * earned, earliest)
