"""How threads on one step drift apart.

Each claims the batch that it takes, and takes nodes that others have claimed only when nothing else is left in its
queue. It then goes down beside their owner, and says that it is idle; the owner answers by taking smaller batches, so
that they part again further down. Claims are only hints.
"""

from hashlife.engine.store.memory_layout import UNSOLVED, node
from hashlife.jit import helper
from hashlife.jit.intrinsics import Array, Struct
from hashlife.runtime.limits import MOST_THREADS

STOP, _IDLE = 0, 16
_FIRST_CLAIM = _IDLE + MOST_THREADS
"""Places in the signals that threads share. Each thread has an idle flag, and each height a table of claims."""
_CLAIMS = 1 << 12
_LEAST_SHARE = 512
"""In leaves' widths: a batch is not cut smaller than this."""


def signal_count(top: int) -> int:
    return _FIRST_CLAIM + _CLAIMS * (top + 1)


@helper
def claim_batch(state: Struct, frame: Struct, rows: int, stack: Array, signals: Array) -> None:
    """Pass over what others have solved, and bring up to `frame.width` unclaimed nodes to the front."""
    claims = signals[_FIRST_CLAIM + _CLAIMS * state.height :]
    sharers = 1
    for other in range(state.threads):
        sharers += signals[_IDLE + other] * (other != state.number)
    share = (frame.end - frame.next + sharers - 1) // sharers
    wanted = min(frame.width, max(share, _LEAST_SHARE >> min(state.height, 63)))
    width = 0
    for place in range(frame.next, frame.end):
        found, behind = stack[place], frame.next + width
        if node(rows, found).result != UNSOLVED:
            stack[place] = stack[behind]
            stack[behind] = stack[frame.next]
            frame.next += 1
        elif claims[found & (_CLAIMS - 1)] != found:
            claims[found & (_CLAIMS - 1)] = found
            stack[place] = stack[behind]
            stack[behind] = found
            width += 1
            if width == wanted:
                break
    is_idle = not width and frame.next < frame.end
    if (width or is_idle) and signals[_IDLE + state.number] != is_idle:
        signals[_IDLE + state.number] = is_idle
    frame.width = min(frame.width, frame.end - frame.next) if is_idle else width
