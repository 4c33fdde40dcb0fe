"""The shortcut for streams, and its account: it goes on while it saves more work than it takes.

Hashlife is slow on two streams that pass, since every meeting of two ships is a new node. Moving them takes time in
proportion to their cells, whether they repeat or not. So a result earns credit only for the nodes in it that are new.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.recursion.shortcut import DECLINED, NEEDS_ROOM, NONE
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
    """None if the rule has births from fewer than three cells, which the proof rules out."""
    few = (cells for cells in range(512) if not cells & 16 and cells.bit_count() < 3)
    return None if any((rule.table >> cells) & 1 for cells in few) else Streams(rule, search_factor)


@Kernel
def _solve(state: Struct, tables: Array, frames: Array, stack: Array, keys: Array, probe: int, factor: int) -> int:
    ids = stack[frames[state.height].end :]
    room = ids[MOST_TOGETHER:]
    if not LEAST_HEIGHT <= state.height <= _TALLEST:
        frames[state.height].offer_at = _NEVER
        return DECLINED
    if 4 * len(room) < _LEAST_SCRATCH_BYTES:
        return DECLINED
    start = (address_of(room) + 63) & -64
    scratch, result = scratch_at(start), DECLINED
    if (
        state.interruption == NONE
    ):  # A node may overdraw its height's credit by as much as all looking has been allowed.
        credit = (2 * state.worked - frames[state.height].offer_at) // factor if factor else _NEVER // PARTS
        lay_out(start, address_of(room) + 4 * len(room), state.height, PARTS * credit)
    if state.interruption != NONE or (
        prove(scratch, tables, state.row, probe) and list_result(scratch, tables, state.row)
    ):
        result = enter_result(state, scratch, tables, keys, ids)
    if result != NEEDS_ROOM:
        _settle(state, frames, scratch.work // PARTS, scratch.saved // PARTS, factor)
    return result


@helper
def _settle(state: Struct, frames: Array, work: int, saved: int, factor: int) -> None:
    """Each height pays for its own work. What one saves, the taller ones are likely to save too."""
    state.solved += work
    state.worked += work
    earliest = state.worked - factor * _MOST_CREDIT
    frames[state.height].offer_at = max(frames[state.height].offer_at, earliest) + factor * work
    for height in range(state.height, min(state.top, _TALLEST + 1)):
        frames[height].offer_at = max(frames[height].offer_at - factor * min(saved, _MOST_CREDIT), earliest)
