"""The state of one thread's walk. One frame for each height holds a queue of nodes, and the windows of a batch."""

import numpy as np

from hashlife.engine.store.memory_layout import MOST_KEYS
from hashlife.jit import helper
from hashlife.jit.intrinsics import Array, Struct, struct_type

CROP = 2
"""Beside WHOLE and PARTIAL, a kind of round that takes no generations."""
FIRST_ROUND, SECOND_ROUND, FINISH, OFFERS = 0, 1, 2, 3
"""What a frame does next."""
MAX_WIDTH = MOST_KEYS // 9
"""The most nodes in a batch."""
STACK_PER_NODE = 18
"""A node in a batch has nine windows, and each may also be in the queue below."""
_RECENT = 1 << 13

FRAME = struct_type(
    *("kind", "stage", "queue", "next", "end", "width", "first_round", "second_round"),
    *("offered", "offer_at"),  # See `shortcut`.
)
"""`queue`, `next` and `end` are places in the stack. A batch is `width` nodes from `next`, with windows at `end`."""
_WORDS = struct_type(
    *("top", "height", "row", "max_width", "pause_at", "solved", "blocks", "redone"),
    *("count", "count_bytes", "lowest_bit"),  # The address of the generations, lowest byte first.
    *("stepper", "tables", "scratch", "centres", "most_centres", "block_bits", "partial_generations"),
    *("full_height", "full_kind", "rows_wanted"),
    *("number", "threads"),
    *("shortcut", "shortcut_words", "worked", "interruption", "by_shortcut"),  # See `shortcut`.
)
STATE = np.dtype([*_WORDS.descr, ("recent", "u2", (_RECENT,))])


@helper
def descend(state: Struct, frames: Array, queue: Array, kind: int) -> None:
    """Go down to solve each node of the queue once, if there are any."""
    if not len(queue):
        return
    frame, recent, queued = frames[state.height], state.recent, 0
    for j in range(len(queue)):
        # `recent` says where an id may already be. Now and then it forgets one, which is then solved twice.
        window = queue[j]
        place = recent[window & (_RECENT - 1)]
        is_new = (place >= queued) | (queue[min(place, j)] != window)
        recent[window & (_RECENT - 1)] = queued if is_new else place
        queue[queued] = window
        queued += is_new
    state.height -= 1
    below = frames[state.height]
    below.kind, below.stage = kind, FIRST_ROUND
    below.queue = below.next = frame.end + 9 * frame.width
    below.end = below.queue + queued
