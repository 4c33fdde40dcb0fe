"""The Hashlife recursion, run on a batch of nodes per height and driven by a loop.

The result of a node is its centre, half as wide, some generations on. To get it:

    1. cut the node into 3x3 overlapping windows of half its side, and take their results;
    2. join those into 2x2 overlapping windows, and take their results;
    3. join those four.

A WHOLE result at height h lies 8 << h generations on, and spends half of them in each of the two
rounds. A PARTIAL result lies `generations % (8 << h)` on. If the top bit of that is set, its first
round is WHOLE and its second is PARTIAL, or a mere CROP when nothing is left; if not, its first round
is PARTIAL and its second a CROP. So any count takes one descent, and WHOLE results, which are nearly
all of the work, stay valid whatever count comes next. Each kind has its own table per height.

One frame per height holds a queue of nodes to solve, and the windows of the batch in progress. Between
batches the frames are all the state there is, so `walk` can pause anywhere and go on later.

Several threads may walk one step. Each claims the batch that it takes, and takes nodes that others have
claimed only when nothing else is left in its queue. It then goes down beside their owner, and says that
it is idle; the owner answers by taking smaller batches, so that they part again further down. Claims
are only hints. A result, once written, never changes.
"""

import numpy as np

from hashlife.engine.steppers.bit_planes import step_blocks
from hashlife.engine.store.hash_table import UNSOLVED, intern_nodes, node, prefetch_node, quarters_of, set_key
from hashlife.engine.store.layout import NODE_BYTES, RESULT_OFFSET
from hashlife.jit import helper, kernel
from hashlife.jit.intrinsics import Array, Struct, publish

WHOLE, PARTIAL, CROP = 0, 1, 2
CUT, REJOIN, FINISH = 0, 1, 2
"""What a frame does next: step 1, 2 or 3."""
DONE, PAUSED, FULL = 0, 1, 2
"""Why `walk` returned. When FULL, the state says which table needs room for how many rows."""

MAX_WIDTH = 512
STACK_PER_NODE = 18
"""A node in a batch has nine windows, and each may also be in the queue below."""


def _fields(*names: str) -> np.dtype[np.void]:
    return np.dtype([(name, "i8") for name in names])


# `queue`, `next` and `end` are places in the stack. The windows lie at `end`.
FRAME = _fields("kind", "stage", "queue", "next", "end", "width", "first_round", "second_round")
STATE = _fields(
    *("top", "height", "row", "max_width", "stepper", "leaf_generations", "lowest_bit"),
    *("full_height", "full_kind", "rows_wanted", "solved", "redone", "number", "pool"),
)

RECENT = 1 << 13
_CUT_LEAD = 12
_LEAST_SHARE = 512
_CLAIMS = 1 << 12
STOP, _IDLE, _FIRST_CLAIM = 0, 16, 16 + 256
"""Places in the signals that threads share. Each thread has a idle flag, and each height a table of claims."""


def signal_count(top: int) -> int:
    return _FIRST_CLAIM + _CLAIMS * (top + 1)


@kernel
def walk(
    state: Struct,
    tables: Array,
    frames: Array,
    stack: Array,
    keys: Array,
    recent: Array,
    blocks: int,
    bits: Array,
    signals: Array,
    work: int,
) -> int:
    """Go on from where the frames stand, for about `work` nodes. `bits` is the count, lowest byte first."""
    pause_at = state.solved + work
    while state.height <= state.top:
        if state.solved >= pause_at or signals[STOP]:
            return PAUSED
        height = state.height
        frame = frames[height]
        if frame.next == frame.end:
            state.height += 1
            continue
        if frame.stage == CUT:
            # Every height below gets a fair share of what is left of the stack.
            frame.width = min(frame.end - frame.next, state.max_width)
            if frame.width * STACK_PER_NODE * height > len(stack) - frame.end:
                frame.width = (len(stack) - frame.end) // (STACK_PER_NODE * height)
            if state.pool > 1 and height < state.top:
                _claim_batch(state, frame, tables[height, frame.kind].rows, stack, signals)
                if not frame.width:
                    continue
        width = frame.width
        batch = stack[frame.next : frame.next + width]
        windows, queue = stack[frame.end : frame.end + 9 * width], stack[frame.end + 9 * width :]
        rows, below = tables[height, frame.kind].rows, tables[height - 1]

        if height == 1:
            if is_full(state, tables, 0, WHOLE, width):
                return FULL
            generations = 16 if frame.kind == WHOLE else state.leaf_generations
            for j in range(width):
                keys[j].north, keys[j].south = node(rows, batch[j]).north, node(rows, batch[j]).south
            step_blocks(state.stepper, below[WHOLE], keys, windows[:width], blocks, generations)
            _record_results(state, rows, batch, windows)
            frame.next += width
        elif frame.stage == CUT:
            _plan_rounds(frame, height, bits, state.lowest_bit)
            count = 5 * width if frame.first_round == WHOLE else 9 * width
            if is_full(state, tables, height - 1, frame.first_round, count):
                return FULL
            unsolved = _cut(rows, below[WHOLE].rows, batch, keys, windows, queue, frame.first_round)
            unsolved += _look_up(below[frame.first_round], keys, windows[:count], queue[unsolved:])
            frame.stage = REJOIN
            _descend(state, frames, queue[:unsolved], recent, frame.first_round)
        elif frame.stage == REJOIN and frame.second_round != CROP:
            if is_full(state, tables, height - 1, frame.second_round, 4 * width):
                return FULL
            _rejoin(below[frame.first_round].rows, windows, width, keys)
            unsolved = _look_up(below[frame.second_round], keys, windows[: 4 * width], queue)
            frame.stage = FINISH
            _descend(state, frames, queue[:unsolved], recent, frame.second_round)
        else:
            if is_full(state, tables, height - 1, WHOLE, width):
                return FULL
            quarters = windows[: 4 * width]
            if frame.second_round == CROP:
                if is_full(state, tables, height - 2, WHOLE, 4 * width):
                    return FULL
                _rejoin(below[frame.first_round].rows, windows, width, keys)
                if height == 2:
                    step_blocks(state.stepper, tables[0, WHOLE], keys, quarters, blocks, 0)
                else:
                    _crop(tables[height - 2, WHOLE], keys, quarters)
            else:
                window_rows = below[frame.second_round].rows
                for j in range(4 * width):
                    quarters[j] = node(window_rows, quarters[j]).result
            for j in range(width):
                set_key(keys[j], quarters[4 * j], quarters[4 * j + 1], quarters[4 * j + 2], quarters[4 * j + 3])
            intern_nodes(below[WHOLE], keys, windows[:width])
            _record_results(state, rows, batch, windows)
            frame.stage = CUT
            frame.next += width
    return DONE


@helper
def is_full(state: Struct, tables: Array, height: int, kind: int, rows: int) -> bool:
    table = tables[height, kind]
    if table.count + rows <= table.limit + table.next_limit - table.next_count:
        return False
    state.full_height, state.full_kind, state.rows_wanted = height, kind, rows
    return True


@helper
def _claim_batch(state: Struct, frame: Struct, rows: int, stack: Array, signals: Array) -> None:
    """Pass over what others have solved, and bring up to `frame.width` unclaimed nodes to the front."""
    claims = signals[_FIRST_CLAIM + _CLAIMS * state.height :]
    sharers = 1
    for other in range(state.pool):
        sharers += signals[_IDLE + other] * (other != state.number)
    wanted, width = (
        min(frame.width, max((frame.end - frame.next + sharers - 1) // sharers, _LEAST_SHARE >> state.height)),
        0,
    )
    for place in range(frame.next, frame.end):
        found, behind = stack[place], frame.next + width
        if node(rows, found).result != UNSOLVED:
            stack[place] = stack[behind]
            stack[behind] = stack[frame.next]
            frame.next += 1
        elif claims[found & _CLAIMS - 1] != found:
            claims[found & _CLAIMS - 1] = found
            stack[place] = stack[behind]
            stack[behind] = found
            width += 1
            if width == wanted:
                break
    is_idle = not width and frame.next < frame.end
    if (width or is_idle) and signals[_IDLE + state.number] != is_idle:
        signals[_IDLE + state.number] = is_idle
    frame.width = min(frame.width, frame.end - frame.next) if is_idle else width


@helper
def _plan_rounds(frame: Struct, height: int, bits: Array, lowest_bit: int) -> None:
    top_bit = height + 2
    if frame.kind == WHOLE:
        frame.first_round, frame.second_round = WHOLE, WHOLE
    elif top_bit < 8 * len(bits) and bits[top_bit >> 3] >> (top_bit & 7) & 1:
        frame.first_round, frame.second_round = WHOLE, PARTIAL if lowest_bit < top_bit else CROP
    else:
        frame.first_round, frame.second_round = PARTIAL, CROP


@helper
def _cut(rows: int, child_rows: int, batch: Array, keys: Array, windows: Array, queue: Array, kind: int) -> int:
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
def _look_up(table: Struct, keys: Array, windows: Array, queue: Array) -> int:
    """Return how many windows are put in the queue, because they have no result."""
    unsolved = intern_nodes(table, keys, windows)
    for j in range(unsolved):
        queue[j] = keys[j].unsolved
    return unsolved


@helper
def _rejoin(window_rows: int, windows: Array, width: int, keys: Array) -> None:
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
def _descend(state: Struct, frames: Array, queue: Array, recent: Array, kind: int) -> None:
    """Go down to solve each node of the queue once, if there are any."""
    if not len(queue):
        return
    frame, queued = frames[state.height], 0
    for j in range(len(queue)):
        # `recent` says where an id may already be. Now and then it forgets one, which is then solved twice.
        window = queue[j]
        place = recent[window & RECENT - 1]
        is_new = (place >= queued) | (queue[min(place, j)] != window)
        recent[window & RECENT - 1] = queued if is_new else place
        queue[queued] = window
        queued += is_new
    state.height -= 1
    open_frame(frames[state.height], kind, frame.end + 9 * frame.width, queued)


@helper
def open_frame(frame: Struct, kind: int, queue: int, length: int) -> None:
    frame.kind, frame.stage = kind, CUT
    frame.queue, frame.next, frame.end = queue, queue, queue + length


@helper
def _record_results(state: Struct, rows: int, batch: Array, results: Array) -> None:
    state.solved += len(batch)
    for j in range(len(batch)):
        if node(rows, batch[j]).result == UNSOLVED:
            publish(rows + batch[j] * NODE_BYTES + RESULT_OFFSET, results[j])
        else:
            state.redone += 1


@helper
def _crop(table: Struct, keys: Array, centres: Array) -> None:
    """Find the centres of the windows in `keys`, whose quarters are nodes of `table`."""
    rows = table.rows
    for j in range(len(centres)):
        nw, ne, sw, se = quarters_of(keys[j])
        set_key(keys[j], node(rows, nw).se, node(rows, ne).sw, node(rows, sw).ne, node(rows, se).nw)
    intern_nodes(table, keys, centres)
