"""These structs say where one thread's walk stands. They take the place of a recursion's call stack.

There is one frame for each height. Its ids lie in the thread's `stack`, the frame of the root first:

    queue ......... next ......... end ............................. the queue of the frame below
    nodes that are  the batch, and  the batch's windows, nine for
    solved          those to come   each of its `width` nodes
"""

from typing import Annotated

import numpy as np

from hashlife.engine.store.memory_layout import MOST_KEYS, Cursor
from hashlife.jit import helper
from hashlife.jit.arrays import IntArray, StructArray
from hashlife.jit.branchless import either, one_if, select
from hashlife.jit.structs import Inline, Struct

CROP = 2
"""Beside WHOLE and PARTIAL, this is a kind of round. It takes no generations, and only cuts out the centres."""

# A frame's stage says what it does next.
FIRST_ROUND = 0
"""It takes a batch from its queue, and begins the first round."""
SECOND_ROUND = 1
FINISH = 2
OFFERS = 3
"""It has taken a batch, and offers the nodes to the shortcut before the first round."""

WINDOWS_PER_NODE = 9
STACK_PER_NODE = 2 * WINDOWS_PER_NODE
"""A node of a batch takes so many places of the stack, since each of its windows may also be in the queue below."""
MAX_WIDTH = MOST_KEYS // WINDOWS_PER_NODE
"""No batch has more nodes than this."""
_RECENT = 1 << 13
"""A queue's ids are remembered in so many places. That is more than a queue has, and still fits the fastest cache."""


class Frame(Struct):
    """A frame solves a queue of nodes of one height, a batch at a time."""

    kind: int
    """The nodes are all WHOLE or all PARTIAL."""
    stage: int
    queue: int
    next: int
    end: int
    width: int
    first_round: int
    second_round: int
    """Each round is WHOLE, PARTIAL or CROP."""
    offered: int
    """The shortcut has declined so many nodes of the batch."""
    offer_at: int
    """The frame offers its nodes once the thread has `worked` this much."""


class ThreadRecord(Cursor):
    """This holds all of a thread's walk but its frames. `height` is that of the frame at work, or 0 before the start.

    When the walk is DONE, `row` is the id of its result.
    """

    max_width: int
    pause_at: int
    """The walk pauses once it has `solved` this many."""

    # These count from the start of the step.
    solved: int
    blocks: int
    """So many of the solved nodes were blocks."""
    redone: int
    """So many of the solved nodes turned out to have been solved meanwhile."""
    by_shortcut: int

    # The count of generations may be of any size.
    count: int
    """This is the address of its bytes, the lowest first."""
    count_bytes: int
    lowest_bit: int
    """This is the position of its lowest set bit."""
    partial_generations: int
    """A PARTIAL block is stepped by so many generations."""

    # These serve the rule's `BlockStepper`.
    stepper: int
    rule_data: int
    scratch: int
    centres: int
    most_centres: int
    """There is room for so many leaves at `centres`."""
    block_bits: int
    """A WHOLE block is stepped by 2 to this power."""

    # These matter in a team.
    number: int
    threads: int

    # `shortcut.py` explains these.
    shortcut: int
    """This is the address of its kernel, or 0."""
    shortcut_words: int
    worked: int
    """This is like `solved`, but counts on from step to step."""
    interruption: int

    recent: Annotated[IntArray[np.uint16], Inline(np.uint16, _RECENT)]
    """By the low bits of an id, this says where in the newest queue that id may be."""


@helper
def descend(thread: ThreadRecord, frames: StructArray[Frame], queue: IntArray[np.int32], kind: int) -> None:
    """Hand a queue of windows to the frame below, without its duplicates. An empty queue needs no frame.

    Now and then a duplicate is missed, which is harmless: that window is then solved twice.
    """
    if not len(queue):
        return
    frame = frames[thread.height]
    recent = thread.recent
    queued = 0
    for j in range(len(queue)):
        window = queue[j]
        hint = recent[window & (_RECENT - 1)]
        # The hint may be left from an earlier queue, or from another id, so the queue must confirm it.
        is_new = either(hint >= queued, queue[min(hint, j)] != window)
        recent[window & (_RECENT - 1)] = select(is_new, queued, hint)
        queue[queued] = window
        queued += one_if(is_new)
    thread.height -= 1
    below = frames[thread.height]
    below.kind = kind
    below.stage = FIRST_ROUND
    below.queue = frame.end + WINDOWS_PER_NODE * frame.width
    below.next = below.queue
    below.end = below.queue + queued
