"""The walk can offer nodes to a shortcut: a kernel that may know their WHOLE results without recursion.

It gives the very result that the walk would, so nothing else needs to know of it. `state.worked` counts the thread's
work over all steps. A frame offers its nodes once that has reached its `offer_at`, which only the shortcut moves.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.recursion.frames import FIRST_ROUND
from hashlife.engine.store.memory_layout import NODE_BYTES, RESULT_OFFSET, UNSOLVED, node
from hashlife.jit import helper
from hashlife.jit.intrinsics import Array, Struct, call, publish, words_at

DECLINED, NEEDS_ROOM = UNSOLVED, -2
"""What the kernel returns, unless it is the id of the result. In the second case the state says where, as for FULL."""
NONE, RESUMABLE, LOST = 0, 1, 2
"""The `state.interruption`. After NEEDS_ROOM the same offer is made again, unless a collection has changed the ids."""


class Shortcut(Protocol):
    def bind(
        self, state: np.void, tables: NDArray[np.void], frames: NDArray[np.void], stack: NDArray[np.int32], keys: Array
    ) -> tuple[int, NDArray[np.int64]]:
        """As `Kernel.bind_for_kernels`. It is offered `state.row`, and may use the stack from the frame's `end` on."""


@helper
def offer_next(state: Struct, frame: Struct, rows: int, stack: Array) -> bool:
    """A node that is solved leaves the batch. False if a table is full."""
    place = frame.next + frame.offered
    state.row = stack[place]
    result = node(rows, state.row).result  # Another thread may have been quicker.
    if result == UNSOLVED and state.worked >= frame.offer_at and state.interruption != LOST:
        call(state.shortcut, state.shortcut_words)
        result = words_at(state.shortcut_words)[0]
        state.by_shortcut += result >= 0
    state.interruption = RESUMABLE if result == NEEDS_ROOM else NONE
    if result == DECLINED:
        frame.offered += 1
    elif result != NEEDS_ROOM:
        publish(rows + state.row * NODE_BYTES + RESULT_OFFSET, result)
        stack[place], stack[frame.next] = stack[frame.next], state.row
        frame.next += 1
        frame.width -= 1
        if not frame.width:
            frame.stage = FIRST_ROUND
    return bool(result != NEEDS_ROOM)
