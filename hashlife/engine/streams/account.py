"""The shortcut for streams, and its account: it goes on while it saves more work than it takes.

Hashlife is slow on two streams that pass, since every meeting of two ships is a new node. Moving them takes time in
proportion to their cells, whether they repeat or not. So a result earns credit only for the nodes in it that are new.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.recursion.shortcut import DECLINED, NEEDS_ROOM, RESUMABLE
from hashlife.engine.store.memory_layout import CACHE_LINE
from hashlife.engine.streams.lanes import PARTS, lay_out, scratch_at
from hashlife.engine.streams.move import LEAST_HEIGHT, MOST_TOGETHER, enter_result, list_result
from hashlife.engine.streams.probe import compile_probe
from hashlife.engine.streams.proof import prove
from hashlife.jit import Kernel, helper
from hashlife.jit.intrinsics import Array, Struct, address_of
from hashlife.rules.life_like import LifeLike

_TALLEST = 24
"""Places are counted in 32 bits."""
_LEAST_SCRATCH_BYTES = 8 << 10
_MOST_CREDIT = 1 << 18
"""In nodes: how much work each height may waste after the streams have ended."""
_TALLER_SHARE = 16
_NEVER = 1 << 62


class Streams:
    def __init__(self, rule: LifeLike, search_factor: int) -> None:
        self._probe, self._search_factor = compile_probe(rule), search_factor

    def bind(
        self, state: np.void, tables: NDArray[np.void], frames: NDArray[np.void], stack: NDArray[np.int32], keys: Array
    ) -> tuple[int, NDArray[np.int64]]:
        return _solve.bind_for_kernels(state, tables, frames, stack, keys, self._probe.address, self._search_factor)


@lru_cache(maxsize=32)
def streams_for(rule: LifeLike, search_factor: int) -> Streams | None:
    """None if the rule has births from fewer than three cells, for which the proof does not hold."""
    few = (cells for cells in range(512) if not cells & 16 and cells.bit_count() < 3)
    return None if any((rule.table >> cells) & 1 for cells in few) else Streams(rule, search_factor)


@Kernel
def _solve(state: Struct, tables: Array, frames: Array, stack: Array, keys: Array, probe: int, factor: int) -> int:
    frame = frames[state.height]
    ids, stop = stack[frame.end :], address_of(stack) + 4 * len(stack)
    start = (address_of(ids) + 4 * MOST_TOGETHER + CACHE_LINE - 1) & -CACHE_LINE
    if not LEAST_HEIGHT <= state.height <= _TALLEST:
        frame.offer_at = _NEVER
    if frame.offer_at == _NEVER or stop - start < _LEAST_SCRATCH_BYTES:
        return DECLINED
    scratch, is_listed = scratch_at(start), state.interruption == RESUMABLE
    if not is_listed:
        # One node may overdraw the credit by as much as has ever been given, or a large one would never be tried.
        credit = (2 * state.worked - frame.offer_at) // factor if factor else _NEVER // PARTS
        lay_out(start, stop, state.height, PARTS * credit)
        is_listed = prove(scratch, tables, state.row, probe) and list_result(scratch, tables, state.row)
    result = enter_result(state, scratch, tables, keys, ids) if is_listed else DECLINED
    if result != NEEDS_ROOM:
        _settle(state, frames, scratch.work // PARTS, scratch.saved // PARTS, factor)
    return result


@helper
def _settle(state: Struct, frames: Array, work: int, saved: int, factor: int) -> None:
    """Each height pays for its own work. A little of what it saves goes to each taller one, which may save more."""
    state.solved += work
    state.worked += work
    earliest = state.worked - factor * _MOST_CREDIT
    frames[state.height].offer_at = max(frames[state.height].offer_at, earliest) + factor * work
    for height in range(state.height, min(state.top, _TALLEST + 1)):
        earned = min(saved if height == state.height else saved // _TALLER_SHARE, _MOST_CREDIT)
        frames[height].offer_at = max(frames[height].offer_at - factor * earned, earliest)
