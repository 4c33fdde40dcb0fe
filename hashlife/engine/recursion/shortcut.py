"""The walk can offer nodes to a shortcut: a kernel that may know their WHOLE results without recursion.

It gives the very result that the walk would, so nothing else needs to know of it. A frame offers its nodes once the
thread has `worked` as much as the frame's `offer_at`. Only the shortcut moves that, so it decides when it is asked.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.recursion.frames import FIRST_ROUND, Frame, ThreadRecord
from hashlife.engine.store.memory_layout import NODE_BYTES, RESULT_OFFSET, UNSOLVED, NodeKey, Tables, node
from hashlife.jit import helper
from hashlife.jit.arrays import IntArray, StructArray
from hashlife.jit.intrinsics import call, publish, words_at

# The shortcut's kernel returns the id of the result, or one of these.
DECLINED = UNSOLVED
NEEDS_ROOM = -2
"""The thread's record says where, as for FULL. The same offer is made again once there is room."""

# These are the values of a thread's `interruption`.
UNINTERRUPTED = 0
RESUMABLE = 1
"""The last offer needed room. The shortcut may go on from what it left in the stack."""
LOST = 2
"""The last offer needed room, and a collection has changed the ids since. That node is walked instead."""


class Shortcut(Protocol):
    """A shortcut is offered the node `thread.row`. It may use the stack from the frame's `end` on."""

    def bind(
        self,
        thread: ThreadRecord,
        tables: Tables,
        frames: StructArray[Frame],
        stack: IntArray[np.int32],
        keys: StructArray[NodeKey],
    ) -> tuple[int, NDArray[np.int64]]:
        """Return the address of its kernel and the words to call that with, as `Kernel.bind_for_kernels` does."""


@helper
def offer_next(thread: ThreadRecord, frame: Frame, rows: int, stack: IntArray[np.int32]) -> bool:
    """Offer the next node of the batch, which leaves the batch if it is solved. Return False if a table is full."""
    place = frame.next + frame.offered
    node_id = stack[place]
    thread.row = node_id
    result = node(rows, node_id).result  # Another thread may have been quicker.
    if result == UNSOLVED and thread.worked >= frame.offer_at and thread.interruption != LOST:
        call(thread.shortcut, thread.shortcut_words)
        result = words_at(thread.shortcut_words)[0]
        if result >= 0:
            thread.by_shortcut += 1
    if result == NEEDS_ROOM:
        thread.interruption = RESUMABLE
        return False
    thread.interruption = UNINTERRUPTED
    if result == DECLINED:
        frame.offered += 1
        return True
    publish(rows + node_id * NODE_BYTES + RESULT_OFFSET, result)
    # The node changes places with the first of the batch, and the batch then begins after it.
    stack[place] = stack[frame.next]
    stack[frame.next] = node_id
    frame.next += 1
    frame.width -= 1
    if not frame.width:
        frame.stage = FIRST_ROUND
    return True
