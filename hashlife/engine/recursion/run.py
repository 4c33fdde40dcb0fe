"""One step from start to finish: copy the pattern in, walk, make room when asked, copy the result out."""

import numpy as np

from hashlife.engine.recursion import walk
from hashlife.engine.recursion.pool import TALLEST_SHARED, Pool
from hashlife.engine.recursion.walk import DONE, FULL, PARTIAL, WHOLE
from hashlife.engine.recursion.worker import Worker
from hashlife.engine.store import copy
from hashlife.engine.store.collector import Pin, collect
from hashlife.engine.store.layout import LEAF_BYTES
from hashlife.engine.store.store import Store
from hashlife.engine.store.thrashing import ThrashDetector
from hashlife.errors import MemoryCapError
from hashlife.jit.machine import Code
from hashlife.runtime import meter
from hashlife.runtime.budget import Progress, Reporter
from hashlife.runtime.quantities import format_size
from hashlife_rle.tree.quadtree import EMPTY, LEAF_SIDE, Quadtree

WORK_PER_SLICE = 1 << 16
"""Nodes between two looks at Ctrl-C and the clock: some hundredths of a second."""
WORK_ALONE = 1 << 15
"""Nodes that a step must take before it is worth more threads."""
_SHARE_OF_WORKERS = 8


class Run:
    """If `run` raises anything but `PostponedError`, the store may be in any state and must be thrown away."""

    def __init__(self, store: Store, stepper: Code, tree: Quadtree, generations: int, cap: int, threads: int) -> None:
        self.store, self.tree, self.generations, self.cap, self.threads = store, tree, generations, cap, threads
        # The root's centre must have room for growth at the speed of light on every side.
        self.top = max(tree.height + 2, generations.bit_length() - 2)
        width = min(max(cap // (64 * walk.STACK_PER_NODE * self.top), 1), walk.MAX_WIDTH)
        self.worker = Worker(store, stepper.address, self.top, generations, width)
        # Wide batches are faster, but come back to a node later, when a small store may have lost it.
        self.worker.state["max_width"] = min(max(cap >> 21, 32), walk.MAX_WIDTH)
        self.pool: Pool | None = None
        self.available = cap - tree.nbytes - self.worker.stack.nbytes
        store.cap = self.available - self.available // 16  # The rest is for a small result.

    def run(self, progress: Progress | None) -> Quadtree:
        self.store.extend_to(self.top)
        if self.store.nbytes > self.store.cap or not self._copy_in():
            collect(self.store, [], 0)
            if not self._copy_in():
                raise self._does_not_fit()
        try:
            self._walk(progress)
        finally:
            self._close_pool()
            meter.add(self.worker.solved * 2 // 3)
        result = np.array([self.store.tables[self.top][PARTIAL].result_of(self.worker.root)], np.int32)
        tree = self._copy_out(int(result[0]))
        if tree is None:
            collect(self.store, [Pin(self.top - 1, WHOLE, result)], 0)
            tree = self._copy_out(int(result[0]))
        if tree is None:
            raise self._does_not_fit()
        meter.add(400 + 15 * self.top + (self.tree.nbytes + tree.nbytes) // 500)
        return tree

    def _copy_in(self) -> bool:
        tree, store, state = self.tree, self.store, self.worker.state
        ids = np.empty(len(tree.leaves) + len(tree.nodes) + 4, np.int32)
        state["height"] = state["row"] = 0
        arrays = (store.records, store.keys, tree.leaves, tree.nodes, tree.starts, ids)
        while (status := copy.copy_in(state, *arrays, 16 * WORK_PER_SLICE)) != DONE:
            if status == FULL and not self._make_room():
                return False
        self.worker.start(int(ids[0]))
        return True

    def _make_room(self) -> bool:
        height, kind, rows = self.worker.shortage
        table, rows = (self.pool and self.pool.wanted) or (self.store.tables[height][kind], rows)
        return table.count + rows <= table.limit or self.store.make_room(table, rows)

    def _walk(self, progress: Progress | None) -> None:
        report, detector = Reporter(progress, self.generations), ThrashDetector(self.store, self.generations)
        while (
            status := self.pool.round(2 * WORK_PER_SLICE) if self.pool else self.worker.walk(WORK_PER_SLICE)
        ) != DONE:
            if status == FULL and not self._make_room():
                self._collect(detector)
            if self.threads > 1 and self.worker.solved >= WORK_ALONE:
                self._start_pool()
            if report.is_due:
                report(self.worker.generations_done())

    def _start_pool(self) -> None:
        """Once, and only as many as the cap has room for."""
        size, self.threads = min(self.threads, 1 + self.cap // _SHARE_OF_WORKERS // self.worker.stack.nbytes), 1
        if size > 1 and self.top <= TALLEST_SHARED:
            self.pool = Pool(self.store, self.worker, size)
            self.store.cap -= (size - 1) * self.worker.stack.nbytes

    def _close_pool(self) -> None:
        if pool := self.pool:
            pool.close()
            meter.add(sum(other.solved for other in pool.workers[1:]) // 2)
            self.store.cap += (len(pool.workers) - 1) * self.worker.stack.nbytes
            self.pool = None

    def _collect(self, detector: ThrashDetector) -> None:
        """Whatever goes badly with a pool is tried again alone, so that it is never the pool that fails a step."""
        store, worker = self.store, self.worker
        store.drop_indexes()
        if detector.is_thrashing(worker.generations_done()):
            if not self.pool:
                cap = format_size(self.cap)
                raise MemoryCapError(f"under the memory cap of {cap}, the step keeps redoing work instead of advancing")
            self._close_pool()
            detector.forget()
        collect(store, (self.pool or worker).pins(), store.cap // 2)
        detector.note_survivors()
        if self.pool:
            if store.bytes_in_use > store.cap * 0.7 or not self._make_room():
                self._close_pool()
        elif store.bytes_in_use > store.cap * 0.7 and worker.state["max_width"] > 1:
            # Wide batches hold on to many windows. Start again with narrower ones; the memos lead back here.
            worker.state["max_width"] = max(worker.state["max_width"] // 8, 1)
            worker.start(worker.root)
        elif store.bytes_in_use > store.cap * 0.85 or not self._make_room():
            raise self._does_not_fit()

    def _copy_out(self, root: int) -> Quadtree | None:
        """None if the tree would not fit beside the store."""
        if not root:
            return EMPTY
        records, spare = self.store.records, self.available - self.store.nbytes
        listed = np.zeros((64, 6), np.int32)
        moves = np.zeros((self.top, 2), np.int64)
        height = lowest = copy.trim(records, self.top - 1, root, listed[1], moves)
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
            lowest = copy.list_layers(records, lowest, listed, ends)
        node_count, leaf_count = int(ends[1]), int(ends[0] - ends[1])
        if int(ends[0]) * listed.strides[0] + node_count * 16 + leaf_count * LEAF_BYTES > spare:
            return None
        leaves, nodes = np.empty((leaf_count, LEAF_SIDE), np.uint32), np.empty((node_count, 4), np.int32)
        starts = np.empty(height + 1, np.int64)
        copy.copy_out(records, listed, ends, leaves, nodes, starts)

        margin = ((LEAF_SIDE << self.top - 1) - self.tree.side) // 2
        x, y = self.tree.x - margin, self.tree.y - margin
        for above, (right, down) in enumerate(moves[height + 1 :].tolist(), height + 1):
            x += right * LEAF_SIDE << above - 2
            y += down * LEAF_SIDE << above - 2
        return Quadtree(x, y, leaves, nodes, starts)

    def _does_not_fit(self) -> MemoryCapError:
        return MemoryCapError(f"the live pattern does not fit under the memory cap of {format_size(self.cap)}")
