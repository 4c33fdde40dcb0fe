"""One step from start to finish: copy the pattern in, walk, make room when asked, copy the result out."""

import numpy as np

from hashlife.engine import meter, transfer, walk
from hashlife.engine.collector import Pin, collect
from hashlife.engine.primitives import LEAF_BYTES
from hashlife.engine.progress import Progress, Reporter
from hashlife.engine.store import Store
from hashlife.engine.thrash import ThrashWatch
from hashlife.engine.walk import CUT, DONE, FULL, PARTIAL, REJOIN, WHOLE
from hashlife.errors import MemoryCapError
from hashlife.jit.machine import Code
from hashlife.quantities import format_size
from hashlife_rle.tree.quadtree import EMPTY, LEAF_SIDE, Quadtree

WORK_PER_SLICE = 1 << 16
"""Nodes between two looks at Ctrl-C and the clock: some hundredths of a second."""


class Step:
    """If `run` raises, the store may be in any state and must be thrown away."""

    def __init__(self, store: Store, stepper: Code, tree: Quadtree, generations: int, cap: int) -> None:
        self.store, self.tree, self.generations, self.cap = store, tree, generations, cap
        # The root's centre must have room for growth at the speed of light on every side.
        self.top = max(tree.height + 2, generations.bit_length() - 2)
        self.state = np.zeros(1, walk.STATE)[0]
        self.state["top"] = self.top
        self.state["max_width"] = walk.MAX_WIDTH
        self.state["stepper"] = stepper.address
        self.state["leaf_generations"] = generations % 16
        self.state["lowest_bit"] = (generations & -generations).bit_length() - 1
        self.frames = np.zeros(self.top + 1, walk.FRAME)
        width = min(max(cap // (64 * walk.STACK_PER_NODE * self.top), 1), walk.MAX_WIDTH)
        self.stack = np.empty(1 + width * walk.STACK_PER_NODE * self.top, np.int32)
        self.available = cap - tree.nbytes - self.stack.nbytes
        store.budget = self.available - self.available // 16  # The rest is for a small result.

    def run(self, progress: Progress | None) -> Quadtree:
        self.store.extend_to(self.top)
        if self.store.nbytes > self.store.budget or not self._copy_in():
            collect(self.store, [], 0)
            if not self._copy_in():
                raise self._does_not_fit()
        self._walk(progress)
        result = np.array([self.store.tables[self.top][PARTIAL].result_of(self.stack[0])], np.int32)
        tree = self._copy_out(int(result[0]))
        if tree is None:
            collect(self.store, [Pin(self.top - 1, WHOLE, result)], 0)
            tree = self._copy_out(int(result[0]))
        if tree is None:
            raise self._does_not_fit()
        meter.add(400 + 15 * self.top + int(self.state["solved"]) * 2 // 3 + (self.tree.nbytes + tree.nbytes) // 500)
        return tree

    def _copy_in(self) -> bool:
        tree, store, state = self.tree, self.store, self.state
        ids = np.empty(len(tree.leaves) + len(tree.nodes) + 4, np.int32)
        state["height"] = state["row"] = 0
        arrays = (store.records, store.keys, tree.leaves, tree.nodes, tree.starts, ids)
        while (status := transfer.copy_in(state, *arrays, 16 * WORK_PER_SLICE)) != DONE:
            if status == FULL and not self._make_room():
                return False
        self.stack[0] = ids[0]
        return True

    def _make_room(self) -> bool:
        table = self.store.tables[self.state["full_height"]][self.state["full_kind"]]
        rows = int(self.state["rows_wanted"])
        return table.count + rows <= table.limit or self.store.make_room(table, rows)

    def _start_walk(self) -> None:
        self.state["height"] = self.top
        self.frames[self.top] = (PARTIAL, CUT, 0, 0, 1, 0, 0, 0)

    def _walk(self, progress: Progress | None) -> None:
        blocks = np.empty(walk.LEAF_BATCH * LEAF_BYTES, np.uint8)
        bits = np.frombuffer(self.generations.to_bytes(self.top // 8 + 2, "little"), np.uint8)
        arguments = (self.store.records, self.frames, self.stack, self.store.keys, blocks.ctypes.data, bits)
        self._start_walk()
        report, watch = Reporter(progress, self.generations), ThrashWatch(self.store, self.generations)
        while (status := walk.walk(self.state, *arguments, WORK_PER_SLICE)) != DONE:
            if status == FULL and not self._make_room():
                self._collect(watch)
            if report.is_due:
                report(self._generations_done())

    def _collect(self, watch: ThrashWatch) -> None:
        store = self.store
        store.drop_indexes()
        if watch.is_thrashing(self._generations_done()):
            cap = format_size(self.cap)
            raise MemoryCapError(f"under the memory cap of {cap}, the step keeps redoing work instead of advancing")
        collect(store, self._pins(), store.budget // 2)
        watch.note_survivors()
        if store.nbytes > store.budget * 0.7 and self.state["max_width"] > 1:
            # Wide batches hold on to many windows. Start again with narrower ones; the memos lead back here.
            self.state["max_width"] = max(self.state["max_width"] // 8, 1)
            self._start_walk()
        elif store.nbytes > store.budget * 0.85 or not self._make_room():
            raise self._does_not_fit()

    def _pins(self) -> list[Pin]:
        pins = []
        for height in range(int(self.state["height"]), self.top + 1):
            kind, stage, queue, _, end, width, first_round, second_round = self.frames[height].item()
            pins.append(Pin(height, kind, self.stack[queue:end]))
            if stage == REJOIN:
                pins.append(Pin(height - 1, first_round, self.stack[end : end + 9 * width]))
            elif stage != CUT:
                pins.append(Pin(height - 1, second_round, self.stack[end : end + 4 * width]))
        return pins

    def _generations_done(self) -> int:
        """The generation that the frames have reached, averaged over their queues."""
        done = 0
        for height in range(int(self.state["height"]), self.top + 1):
            kind, stage, queue, next_, end, width, _, _ = self.frames[height].item()
            span = 8 << height if kind == WHOLE else self.generations % (8 << height)
            if stage not in (CUT, REJOIN):
                done += 4 << height
            done = ((next_ - queue) * span + width * done) // (end - queue)
        return done

    def _copy_out(self, root: int) -> Quadtree | None:
        """None if the tree would not fit beside the store."""
        if not root:
            return EMPTY
        records, spare = self.store.records, self.available - self.store.nbytes
        listed = np.zeros((64, 6), np.int32)
        moves = np.zeros((self.top, 2), np.int64)
        height = lowest = transfer.trim(records, self.top - 1, root, listed[1], moves)
        ends = np.zeros(height + 2, np.int64)
        ends[height] = 2
        while lowest:
            count, parents = int(ends[lowest]), int(ends[lowest] - ends[lowest + 1])
            rows = max(count + 4 * parents + 1, 2 * count, 4096)
            if (count + 2 * parents) * listed.strides[0] * 2 > spare:
                return None
            listed, shorter = np.empty((rows, 6), np.int32), listed
            listed[:count] = shorter[:count]
            del shorter
            lowest = transfer.list_layers(records, lowest, listed, ends)
        node_count, leaf_count = int(ends[1]), int(ends[0] - ends[1])
        if int(ends[0]) * listed.strides[0] + node_count * 16 + leaf_count * LEAF_BYTES > spare:
            return None
        leaves, nodes = np.empty((leaf_count, LEAF_SIDE), np.uint32), np.empty((node_count, 4), np.int32)
        starts = np.empty(height + 1, np.int64)
        transfer.copy_out(records, listed, ends, leaves, nodes, starts)

        margin = ((LEAF_SIDE << self.top - 1) - self.tree.side) // 2
        x, y = self.tree.x - margin, self.tree.y - margin
        for above, (right, down) in enumerate(moves[height + 1 :].tolist(), height + 1):
            x += right * LEAF_SIDE << above - 2
            y += down * LEAF_SIDE << above - 2
        return Quadtree(x, y, leaves, nodes, starts)

    def _does_not_fit(self) -> MemoryCapError:
        return MemoryCapError(f"the live pattern does not fit under the memory cap of {format_size(self.cap)}")
