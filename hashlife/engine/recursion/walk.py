"""This is the Hashlife recursion, run on a batch of nodes per height and driven by a loop.

The result of a node is its centre, half as wide, some generations on. To get it:

    first round   cut the node into 3x3 overlapping windows of half its side, and take their results;
    second round  join those into 2x2 overlapping windows, and take their results;
    finish        join those four.

A node of height 1 is a block, whose result the rule's stepper gives, B generations on. A WHOLE result at height h
lies B << (h - 1) on, and spends half of that in each round. A PARTIAL result lies `generations % (B << (h - 1))` on.
If the top bit of that is set, its first round is WHOLE and its second is PARTIAL, or a mere CROP when nothing is
left; if not, its first round is PARTIAL and its second a CROP. So any count takes one descent, and WHOLE results,
which are nearly all of the work, stay valid whatever count comes next. Each kind has its own table per height.

Between phases the frames say all there is to know, so `walk` can pause anywhere and go on later. A phase that
finds a table full returns False before it changes anything. A result, once written, never changes.
"""

from typing import NamedTuple

import numpy as np

from hashlife.engine.recursion.claims import STOP, claim_batch
from hashlife.engine.recursion.frames import (
    CROP,
    FINISH,
    FIRST_ROUND,
    OFFERS,
    SECOND_ROUND,
    STACK_PER_NODE,
    WINDOWS_PER_NODE,
    Frame,
    ThreadRecord,
    descend,
)
from hashlife.engine.recursion.shortcut import UNINTERRUPTED, offer_next
from hashlife.engine.recursion.windows import INNER_WINDOWS, crop, cut, rejoin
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
    HashTableRecord,
    NodeKey,
    Tables,
    is_full,
    node,
    set_key,
)
from hashlife.jit import helper, kernel, subroutine
from hashlife.jit.arrays import IntArray, StructArray
from hashlife.jit.bits import bit_at
from hashlife.jit.intrinsics import address_of, bytes_at, call_kernel, publish


class _Batch(NamedTuple):
    """These are the nodes that a frame is solving together, and the parts of the stack that serve them."""

    frame: Frame
    rows: int
    """This is the address of the table that the nodes are in."""
    nodes: IntArray[np.int32]
    windows: IntArray[np.int32]
    queue: IntArray[np.int32]
    """This is room for the windows that have no result yet."""


@kernel
def walk(
    thread: ThreadRecord,
    tables: Tables,
    frames: StructArray[Frame],
    stack: IntArray[np.int32],
    keys: StructArray[NodeKey],
    signals: IntArray[np.int32],
) -> int:
    """Go on from where the frames stand, or else begin with the root in `stack[0]`.

    Return DONE once the root has a result, FULL if a table needs room, and PAUSED if about `thread.pause_at` nodes are
    solved or the signals say to stop.
    """
    if not thread.height:
        _begin(thread, frames[thread.top])
    while thread.height <= thread.top:
        if thread.solved >= thread.pause_at or signals[STOP]:
            return PAUSED
        frame = frames[thread.height]
        if frame.next == frame.end:  # Its queue is solved, so the frame above can go on.
            thread.height += 1
            continue
        rows = tables[thread.height, frame.kind].rows
        if frame.stage == FIRST_ROUND and not _take_batch(thread, frame, rows, stack, signals):
            continue
        end_of_windows = frame.end + WINDOWS_PER_NODE * frame.width
        nodes = stack[frame.next : frame.next + frame.width]
        batch = _Batch(frame, rows, nodes, stack[frame.end : end_of_windows], stack[end_of_windows:])
        if frame.stage == OFFERS and frame.offered < frame.width:
            had_room = offer_next(thread, frame, rows, stack)
        elif thread.height == 1:
            had_room = _solve_blocks(thread, tables, batch, keys)
        elif frame.stage in (FIRST_ROUND, OFFERS):
            had_room = _first_round(thread, tables, frames, batch, keys)
        elif frame.stage == SECOND_ROUND and frame.second_round != CROP:
            had_room = _second_round(thread, tables, frames, batch, keys)
        else:
            had_room = _finish(thread, tables, batch, keys)
        if not had_room:
            return FULL
    thread.row = node(tables[thread.top, PARTIAL].rows, stack[0]).result
    return DONE


@helper
def _begin(thread: ThreadRecord, top_frame: Frame) -> None:
    """Give the top frame a queue of the root alone."""
    thread.height = thread.top
    thread.interruption = UNINTERRUPTED
    top_frame.kind = PARTIAL
    top_frame.stage = FIRST_ROUND
    top_frame.queue = 0
    top_frame.next = 0
    top_frame.end = 1


@helper
def _take_batch(
    thread: ThreadRecord, frame: Frame, rows: int, stack: IntArray[np.int32], signals: IntArray[np.int32]
) -> bool:
    """Choose the next batch from the frame's queue. Return False if other threads have solved all that was left."""
    frame.width = min(frame.end - frame.next, thread.max_width)
    room = len(stack) - frame.end
    room_per_node = STACK_PER_NODE * thread.height  # Every height below must have room for a batch as wide.
    if frame.width * room_per_node > room:
        frame.width = room // room_per_node
    if thread.threads > 1 and thread.height < thread.top:
        claim_batch(thread, frame, rows, stack, signals)
    if not frame.width:
        return False
    if thread.shortcut and frame.kind == WHOLE and thread.worked >= frame.offer_at:
        frame.stage = OFFERS
        frame.offered = 0
    return True


@helper
def _solve_blocks(thread: ThreadRecord, tables: Tables, batch: _Batch, keys: StructArray[NodeKey]) -> bool:
    """Solve a batch of height 1 with the rule's stepper."""
    width = len(batch.nodes)
    if is_full(thread, tables, 0, WHOLE, width):
        return False
    for j in range(width):
        block = node(batch.rows, batch.nodes[j])
        keys[j].north = block.north
        keys[j].south = block.south
    generations = 1 << thread.block_bits if batch.frame.kind == WHOLE else thread.partial_generations
    _step_blocks(thread, tables[0, WHOLE], keys, batch.windows[:width], generations)
    _record_results(thread, batch)
    thread.blocks += width
    return True


@helper
def _first_round(
    thread: ThreadRecord, tables: Tables, frames: StructArray[Frame], batch: _Batch, keys: StructArray[NodeKey]
) -> bool:
    """Find each node's nine windows, and go down to solve those that have no result."""
    frame = batch.frame
    below = tables[thread.height - 1]
    _plan_rounds(thread, frame)
    keys_per_node = INNER_WINDOWS if frame.first_round == WHOLE else WINDOWS_PER_NODE
    count = keys_per_node * frame.width
    if is_full(thread, tables, thread.height - 1, frame.first_round, count):
        return False
    unsolved = cut(batch.rows, below[WHOLE].rows, batch.nodes, keys, batch.windows, batch.queue, frame.first_round)
    unsolved += _look_up(below[frame.first_round], keys, batch.windows[:count], batch.queue[unsolved:])
    frame.stage = SECOND_ROUND
    descend(thread, frames, batch.queue[:unsolved], frame.first_round)
    return True


@helper
def _second_round(
    thread: ThreadRecord, tables: Tables, frames: StructArray[Frame], batch: _Batch, keys: StructArray[NodeKey]
) -> bool:
    """Join each node's nine results into four windows, and go down to solve those that have no result."""
    frame = batch.frame
    below = tables[thread.height - 1]
    count = 4 * frame.width
    if is_full(thread, tables, thread.height - 1, frame.second_round, count):
        return False
    rejoin(below[frame.first_round].rows, batch.windows, frame.width, keys)
    unsolved = _look_up(below[frame.second_round], keys, batch.windows[:count], batch.queue)
    frame.stage = FINISH
    descend(thread, frames, batch.queue[:unsolved], frame.second_round)
    return True


@helper
def _finish(thread: ThreadRecord, tables: Tables, batch: _Batch, keys: StructArray[NodeKey]) -> bool:
    """Join the four quarters of each node's result. A CROP needs no frame below, so it is done here too."""
    frame = batch.frame
    height = thread.height
    width = len(batch.nodes)
    below = tables[height - 1]
    quarters = batch.windows[: 4 * width]
    if is_full(thread, tables, height - 1, WHOLE, width):
        return False
    if frame.second_round == CROP:
        if is_full(thread, tables, height - 2, WHOLE, 4 * width):
            return False
        rejoin(below[frame.first_round].rows, batch.windows, width, keys)
        if height == 2:  # The windows are blocks, whose centres only the stepper can cut out.
            _step_blocks(thread, tables[0, WHOLE], keys, quarters, 0)
        else:
            crop(tables[height - 2, WHOLE].rows, keys[: 4 * width])
            intern_nodes(tables[height - 2, WHOLE], keys, quarters)
    else:
        window_rows = below[frame.second_round].rows
        for j in range(4 * width):
            quarters[j] = node(window_rows, quarters[j]).result
    for j in range(width):
        set_key(keys[j], quarters[4 * j], quarters[4 * j + 1], quarters[4 * j + 2], quarters[4 * j + 3])
    intern_nodes(below[WHOLE], keys, batch.windows[:width])
    _record_results(thread, batch)
    return True


@helper
def _plan_rounds(thread: ThreadRecord, frame: Frame) -> None:
    """Choose the kinds of a frame's two rounds, as the module's docstring says."""
    top_bit = thread.height + thread.block_bits - 2  # One WHOLE round takes 2 to this power.
    byte = top_bit >> 3
    if frame.kind == WHOLE:
        frame.first_round = WHOLE
        frame.second_round = WHOLE
    elif byte < thread.count_bytes and bit_at(bytes_at(thread.count)[byte], top_bit & 7):
        frame.first_round = WHOLE
        frame.second_round = PARTIAL if thread.lowest_bit < top_bit else CROP
    else:
        frame.first_round = PARTIAL
        frame.second_round = CROP


@helper
def _look_up(
    table: HashTableRecord, keys: StructArray[NodeKey], windows: IntArray[np.int32], queue: IntArray[np.int32]
) -> int:
    """Fill `windows` with the ids of the keys. Put those that have no result in the queue, and return how many."""
    unsolved = intern_nodes(table, keys, windows)
    for j in range(unsolved):
        queue[j] = keys[j].unsolved
    return unsolved


@subroutine
def _step_blocks(
    thread: ThreadRecord,
    leaves: HashTableRecord,
    keys: StructArray[NodeKey],
    results: IntArray[np.int32],
    generations: int,
) -> None:
    """Fill `results` with the ids of the centres of the blocks in `keys`, that many generations on."""
    centres = thread.centres
    for start in range(0, len(results), thread.most_centres):
        count = min(thread.most_centres, len(results) - start)
        first_key = address_of(keys) + start * KEY_BYTES
        call_kernel(
            thread.stepper, thread.rule_data, leaves.rows, first_key, count, generations, thread.scratch, centres
        )
        intern_leaves(leaves, centres, keys, results[start : start + count])


@helper
def _record_results(thread: ThreadRecord, batch: _Batch) -> None:
    """Publish the results, which are at the front of the windows, and make the frame ready for its next batch."""
    for j in range(len(batch.nodes)):
        if node(batch.rows, batch.nodes[j]).result == UNSOLVED:
            publish(batch.rows + batch.nodes[j] * NODE_BYTES + RESULT_OFFSET, batch.windows[j])
        else:
            thread.redone += 1
    thread.solved += len(batch.nodes)
    thread.worked += len(batch.nodes)
    batch.frame.stage = FIRST_ROUND
    batch.frame.next += len(batch.nodes)
