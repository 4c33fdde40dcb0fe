"""The Hashlife recursion, run on a batch of nodes per height and driven by a loop.

The result of a node is its centre, half as wide, some generations on. To get it:

    first round   cut the node into 3x3 overlapping windows of half its side, and take their results;
    second round  join those into 2x2 overlapping windows, and take their results;
    finish        join those four.

A node of height 1 is a block, whose result the rule's stepper gives, B generations on. A WHOLE result at height h
lies B << (h - 1) on, and spends half of that in each round. A PARTIAL result lies `generations % (B << (h - 1))` on.
If the top bit of that is set, its first round is WHOLE and its second is PARTIAL, or a mere CROP when nothing is
left; if not, its first round is PARTIAL and its second a CROP. So any count takes one descent, and WHOLE results,
which are nearly all of the work, stay valid whatever count comes next. Each kind has its own table per height.

Between phases the frames are all the state there is, so `walk` can pause anywhere and go on later. A phase that
finds a table full returns False before it changes anything. A result, once written, never changes.
"""

from typing import NamedTuple

from hashlife.engine.recursion.claims import STOP, claim_batch
from hashlife.engine.recursion.frames import CROP, FINISH, FIRST_ROUND, OFFERS, SECOND_ROUND, STACK_PER_NODE, descend
from hashlife.engine.recursion.shortcut import NONE, offer_next
from hashlife.engine.recursion.windows import crop, cut, rejoin
from hashlife.engine.store.hash_table import intern_leaves, intern_nodes
from hashlife.engine.store.memory_layout import (
    DONE,
    FULL,
    KEY_BYTES,
    NODE_BYTES,
    PARTIAL,
    PAUSED,
    RESULT_OFFSET,
    UNSOLVED,
    WHOLE,
    is_full,
    node,
    set_key,
)
from hashlife.jit import Kernel, helper, subroutine
from hashlife.jit.intrinsics import Array, Struct, address_of, bytes_at, call_kernel, publish


class _Batch(NamedTuple):
    frame: Struct
    rows: int
    """The address of the table that its nodes are in."""
    nodes: Array
    windows: Array
    queue: Array
    """Room for the windows that have no result yet."""


@Kernel
def walk(state: Struct, tables: Array, frames: Array, stack: Array, keys: Array, signals: Array) -> int:
    """Go on from where the frames stand, until about `state.pause_at` nodes are solved. Height 0 is the start."""
    if not state.height:
        state.height, state.interruption = state.top, NONE
        frame = frames[state.top]
        frame.kind, frame.stage = PARTIAL, FIRST_ROUND
        frame.queue, frame.next, frame.end = 0, 0, 1
    while state.height <= state.top:
        if state.solved >= state.pause_at or signals[STOP]:
            return PAUSED
        frame = frames[state.height]
        if frame.next == frame.end:
            state.height += 1
            continue
        rows = tables[state.height, frame.kind].rows
        if frame.stage == FIRST_ROUND and not _take_batch(state, frame, rows, stack, signals):
            continue
        queue = frame.end + 9 * frame.width
        batch = _Batch(
            frame, rows, stack[frame.next : frame.next + frame.width], stack[frame.end : queue], stack[queue:]
        )
        if frame.stage == OFFERS and frame.offered < frame.width:
            had_room = offer_next(state, frame, rows, stack)
        elif state.height == 1:
            had_room = _solve_blocks(state, tables, batch, keys)
        elif frame.stage in (FIRST_ROUND, OFFERS):
            had_room = _first_round(state, tables, frames, batch, keys)
        elif frame.stage == SECOND_ROUND and frame.second_round != CROP:
            had_room = _second_round(state, tables, frames, batch, keys)
        else:
            had_room = _finish(state, tables, batch, keys)
        if not had_room:
            return FULL
    state.row = node(tables[state.top, PARTIAL].rows, stack[0]).result
    return DONE


@helper
def _take_batch(state: Struct, frame: Struct, rows: int, stack: Array, signals: Array) -> bool:
    """False if other threads have solved all that was left."""
    frame.width = min(frame.end - frame.next, state.max_width)
    room = len(stack) - frame.end
    if frame.width * STACK_PER_NODE * state.height > room:  # Every height below gets a fair share of the stack.
        frame.width = room // (STACK_PER_NODE * state.height)
    if state.threads > 1 and state.height < state.top:
        claim_batch(state, frame, rows, stack, signals)
    if frame.width and state.shortcut and frame.kind == WHOLE and state.worked >= frame.offer_at:
        frame.stage, frame.offered = OFFERS, 0
    return bool(frame.width)


@helper
def _solve_blocks(state: Struct, tables: Array, batch: _Batch, keys: Array) -> bool:
    width = len(batch.nodes)
    if is_full(state, tables, 0, WHOLE, width):
        return False
    for j in range(width):
        block = node(batch.rows, batch.nodes[j])
        keys[j].north, keys[j].south = block.north, block.south
    generations = 1 << state.block_bits if batch.frame.kind == WHOLE else state.partial_generations
    _step_blocks(state, tables[0, WHOLE], keys, batch.windows[:width], generations)
    _record_results(state, batch)
    state.blocks += width
    return True


@helper
def _first_round(state: Struct, tables: Array, frames: Array, batch: _Batch, keys: Array) -> bool:
    frame, below = batch.frame, tables[state.height - 1]
    _plan_rounds(state, frame)
    count = (5 if frame.first_round == WHOLE else 9) * frame.width  # WHOLE corners are the node's own quarters.
    if is_full(state, tables, state.height - 1, frame.first_round, count):
        return False
    unsolved = cut(batch.rows, below[WHOLE].rows, batch.nodes, keys, batch.windows, batch.queue, frame.first_round)
    unsolved += _look_up(below[frame.first_round], keys, batch.windows[:count], batch.queue[unsolved:])
    frame.stage = SECOND_ROUND
    descend(state, frames, batch.queue[:unsolved], frame.first_round)
    return True


@helper
def _second_round(state: Struct, tables: Array, frames: Array, batch: _Batch, keys: Array) -> bool:
    frame, below = batch.frame, tables[state.height - 1]
    if is_full(state, tables, state.height - 1, frame.second_round, 4 * frame.width):
        return False
    rejoin(below[frame.first_round].rows, batch.windows, frame.width, keys)
    unsolved = _look_up(below[frame.second_round], keys, batch.windows[: 4 * frame.width], batch.queue)
    frame.stage = FINISH
    descend(state, frames, batch.queue[:unsolved], frame.second_round)
    return True


@helper
def _finish(state: Struct, tables: Array, batch: _Batch, keys: Array) -> bool:
    frame, height, width = batch.frame, state.height, len(batch.nodes)
    below, quarters = tables[height - 1], batch.windows[: 4 * width]
    if is_full(state, tables, height - 1, WHOLE, width):
        return False
    if frame.second_round != CROP:
        window_rows = below[frame.second_round].rows
        for j in range(4 * width):
            quarters[j] = node(window_rows, quarters[j]).result
    elif is_full(state, tables, height - 2, WHOLE, 4 * width):
        return False
    else:
        rejoin(below[frame.first_round].rows, batch.windows, width, keys)
        if height == 2:
            _step_blocks(state, tables[0, WHOLE], keys, quarters, 0)
        else:
            crop(tables[height - 2, WHOLE].rows, keys[: 4 * width])
            intern_nodes(tables[height - 2, WHOLE], keys, quarters)
    for j in range(width):
        set_key(keys[j], quarters[4 * j], quarters[4 * j + 1], quarters[4 * j + 2], quarters[4 * j + 3])
    intern_nodes(below[WHOLE], keys, batch.windows[:width])
    _record_results(state, batch)
    return True


@helper
def _plan_rounds(state: Struct, frame: Struct) -> None:
    top_bit = state.height + state.block_bits - 2
    if frame.kind == WHOLE:
        frame.first_round, frame.second_round = WHOLE, WHOLE
    elif top_bit >> 3 < state.count_bytes and (bytes_at(state.count)[top_bit >> 3] >> (top_bit & 7)) & 1:
        frame.first_round, frame.second_round = WHOLE, PARTIAL if state.lowest_bit < top_bit else CROP
    else:
        frame.first_round, frame.second_round = PARTIAL, CROP


@helper
def _look_up(table: Struct, keys: Array, windows: Array, queue: Array) -> int:
    """Return how many windows are put in the queue, because they have no result."""
    unsolved = intern_nodes(table, keys, windows)
    for j in range(unsolved):
        queue[j] = keys[j].unsolved
    return unsolved


@subroutine
def _step_blocks(state: Struct, leaves: Struct, keys: Array, results: Array, generations: int) -> None:
    """Fill `results` with the ids of the centres of the blocks in `keys`."""
    for start in range(0, len(results), state.most_centres):
        count, first = min(state.most_centres, len(results) - start), address_of(keys) + start * KEY_BYTES
        call_kernel(state.stepper, state.tables, leaves.rows, first, count, generations, state.scratch, state.centres)
        intern_leaves(leaves, state.centres, keys, results[start : start + count])


@helper
def _record_results(state: Struct, batch: _Batch) -> None:
    """They are at the front of the windows. The frame is then ready for its next batch."""
    for j in range(len(batch.nodes)):
        if node(batch.rows, batch.nodes[j]).result == UNSOLVED:
            publish(batch.rows + batch.nodes[j] * NODE_BYTES + RESULT_OFFSET, batch.windows[j])
        else:
            state.redone += 1
    state.solved += len(batch.nodes)
    state.worked += len(batch.nodes)
    batch.frame.stage = FIRST_ROUND
    batch.frame.next += len(batch.nodes)
