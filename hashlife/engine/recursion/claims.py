"""Claims make the threads on one step drift apart, so that they do different work.

Each thread claims the batch that it takes, and takes nodes that others have claimed only when nothing else is left in
its queue. It then goes down beside their owner, and says that it is idle. The owner answers by taking smaller batches,
so that they part again further down. Claims are only hints: they are not atomic, and a lost one only repeats some work.

The threads share one array of *signals*: a flag that stops them all, an idle flag for each, and the claims.
"""

import numpy as np

from hashlife.engine.recursion.frames import Frame, ThreadRecord
from hashlife.engine.store.memory_layout import UNSOLVED, node
from hashlife.jit import helper
from hashlife.jit.arrays import IntArray
from hashlife.runtime.limits import MOST_THREADS

# These are places in the signals.
STOP = 0
_FIRST_IDLE_FLAG = 16
"""The idle flags begin in the next cache line, since every thread reads STOP all the time."""
_FIRST_CLAIM = _FIRST_IDLE_FLAG + MOST_THREADS

_CLAIMS_PER_HEIGHT = 1 << 12
"""A claim is an id, stored by its low bits. There is room for eight of the widest batches."""
_LEAST_SHARE = 512
"""A batch is not cut to less than so many leaves' widths in all, or sharing would cost more than the work."""


def signal_count(top: int) -> int:
    """Return the length of the signals for a step whose root has that height."""
    return _FIRST_CLAIM + _CLAIMS_PER_HEIGHT * (top + 1)


@helper
def claim_batch(
    thread: ThreadRecord, frame: Frame, rows: int, stack: IntArray[np.int32], signals: IntArray[np.int32]
) -> None:
    """Pass over the nodes that others have solved, and claim up to `frame.width` others as the batch.

    The queue is reordered, so that the batch is at `frame.next`. The width becomes 0 if nothing is left.
    """
    claims = signals[_FIRST_CLAIM + _CLAIMS_PER_HEIGHT * thread.height :]
    wanted = min(frame.width, _fair_share(thread, frame.end - frame.next, signals))
    claimed = 0
    for place in range(frame.next, frame.end):
        node_id = stack[place]
        after_batch = frame.next + claimed
        if node(rows, node_id).result != UNSOLVED:
            # It leaves the queue. The batch moves up by one, and the node that was in its way takes this place.
            stack[place] = stack[after_batch]
            stack[after_batch] = stack[frame.next]
            frame.next += 1
        elif claims[node_id & (_CLAIMS_PER_HEIGHT - 1)] != node_id:
            claims[node_id & (_CLAIMS_PER_HEIGHT - 1)] = node_id
            stack[place] = stack[after_batch]
            stack[after_batch] = node_id
            claimed += 1
            if claimed == wanted:
                break
    left = frame.end - frame.next
    if claimed:
        _set_idle_flag(thread, signals, 0)
        frame.width = claimed
    elif left:  # Others have claimed all that is left, so go down beside them.
        _set_idle_flag(thread, signals, 1)
        frame.width = min(frame.width, left)
    else:
        frame.width = 0


@helper
def _fair_share(thread: ThreadRecord, queued: int, signals: IntArray[np.int32]) -> int:
    """Return how many of so many queued nodes to take, so that as many are left for each idle thread."""
    sharers = 1
    for other in range(thread.threads):
        if other != thread.number:
            sharers += signals[_FIRST_IDLE_FLAG + other]
    share = (queued + sharers - 1) // sharers
    return max(share, _LEAST_SHARE >> min(thread.height, 63))


@helper
def _set_idle_flag(thread: ThreadRecord, signals: IntArray[np.int32], flag: int) -> None:
    """Set the thread's flag. It is written only if it changes, since a write takes its cache line from all others."""
    if signals[_FIRST_IDLE_FLAG + thread.number] != flag:
        signals[_FIRST_IDLE_FLAG + thread.number] = flag
