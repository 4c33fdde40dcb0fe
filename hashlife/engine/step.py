"""One step from start to finish: copy the pattern in, walk, make room when asked, copy the result out."""

import numpy as np

from hashlife.engine import meter, transfer, walk
from hashlife.engine.collector import Pin, collect
from hashlife.engine.crew import TALLEST_SHARED, Crew
from hashlife.engine.hand import Hand
from hashlife.engine.primitives import LEAF_BYTES
from hashlife.engine.progress import Progress, Reporter
from hashlife.engine.store import Store
from hashlife.engine.thrash import ThrashWatch
from hashlife.engine.walk import DONE, FULL, PARTIAL, WHOLE
from hashlife.errors import MemoryCapError
from hashlife.jit.machine import Code
from hashlife.quantities import format_size
from hashlife_rle.tree.quadtree import EMPTY, LEAF_SIDE, Quadtree

WORK_PER_SLICE = 1 << 16
"""Nodes between two looks at Ctrl-C and the clock: some hundredths of a second."""
WORK_ALONE = 1 << 15
"""Nodes that a step must take before it is worth more threads."""
_SHARE_OF_HANDS = 8


class Step:
    """If `run` raises anything but `PostponedError`, the store may be in any state and must be thrown away."""

    def __init__(self, store: Store, stepper: Code, tree: Quadtree, generations: int, cap: int, threads: int) -> None:
        self.store, self.tree, self.generations, self.cap, self.threads = store, tree, generations, cap, threads
        # The root's centre must have room for growth at the speed of light on every side.
        self.top = max(tree.height + 2, generations.bit_length() - 2)
        width = min(max(cap // (64 * walk.STACK_PER_NODE * self.top), 1), walk.MAX_WIDTH)
        self.hand = Hand(store, stepper.address, self.top, generations, width)
        # Wide batches are faster, but come back to a node later, when a small store may have lost it.
        self.hand.state["max_width"] = min(max(cap >> 21, 32), walk.MAX_WIDTH)
        self.crew: Crew | None = None
        self.available = cap - tree.nbytes - self.hand.stack.nbytes
        store.budget = self.available - self.available // 16  # The rest is for a small result.

    def run(self, progress: Progress | None) -> Quadtree:
        self.store.extend_to(self.top)
        if self.store.nbytes > self.store.budget or not self._copy_in():
            collect(self.store, [], 0)
            if not self._copy_in():
                raise self._does_not_fit()
        try:
            self._walk(progress)
        finally:
            self._dismiss_crew()
            meter.add(self.hand.solved * 2 // 3)
        result = np.array([self.store.tables[self.top][PARTIAL].result_of(self.hand.root)], np.int32)
        tree = self._copy_out(int(result[0]))
        if tree is None:
            collect(self.store, [Pin(self.top - 1, WHOLE, result)], 0)
            tree = self._copy_out(int(result[0]))
        if tree is None:
            raise self._does_not_fit()
        meter.add(400 + 15 * self.top + (self.tree.nbytes + tree.nbytes) // 500)
        return tree

    def _copy_in(self) -> bool:
        tree, store, state = self.tree, self.store, self.hand.state
        ids = np.empty(len(tree.leaves) + len(tree.nodes) + 4, np.int32)
        state["height"] = state["row"] = 0
        arrays = (store.records, store.keys, tree.leaves, tree.nodes, tree.starts, ids)
        while (status := transfer.copy_in(state, *arrays, 16 * WORK_PER_SLICE)) != DONE:
            if status == FULL and not self._make_room():
                return False
        self.hand.start(int(ids[0]))
        return True

    def _make_room(self) -> bool:
        height, kind, rows = self.hand.shortage
        table, rows = (self.crew and self.crew.wanted) or (self.store.tables[height][kind], rows)
        return table.count + rows <= table.limit or self.store.make_room(table, rows)

    def _walk(self, progress: Progress | None) -> None:
        report, watch = Reporter(progress, self.generations), ThrashWatch(self.store, self.generations)
        while (status := self.crew.round(2 * WORK_PER_SLICE) if self.crew else self.hand.walk(WORK_PER_SLICE)) != DONE:
            if status == FULL and not self._make_room():
                self._collect(watch)
            if self.threads > 1 and self.hand.solved >= WORK_ALONE:
                self._hire_crew()
            if report.is_due:
                report(self.hand.generations_done())

    def _hire_crew(self) -> None:
        """Once, and only as many as the cap has room for."""
        size, self.threads = min(self.threads, 1 + self.cap // _SHARE_OF_HANDS // self.hand.stack.nbytes), 1
        if size > 1 and self.top <= TALLEST_SHARED:
            self.crew = Crew(self.store, self.hand, size)
            self.store.budget -= (size - 1) * self.hand.stack.nbytes

    def _dismiss_crew(self) -> None:
        if crew := self.crew:
            crew.dismiss()
            meter.add(sum(mate.solved for mate in crew.hands[1:]) // 2)
            self.store.budget += (len(crew.hands) - 1) * self.hand.stack.nbytes
            self.crew = None

    def _collect(self, watch: ThrashWatch) -> None:
        """Whatever goes badly with a crew is tried again alone, so that it is never the crew that fails a step."""
        store, hand = self.store, self.hand
        store.drop_indexes()
        if watch.is_thrashing(hand.generations_done()):
            if not self.crew:
                cap = format_size(self.cap)
                raise MemoryCapError(f"under the memory cap of {cap}, the step keeps redoing work instead of advancing")
            self._dismiss_crew()
            watch.forget()
        collect(store, (self.crew or hand).pins(), store.budget // 2)
        watch.note_survivors()
        if self.crew:
            if store.bytes_in_use > store.budget * 0.7 or not self._make_room():
                self._dismiss_crew()
        elif store.bytes_in_use > store.budget * 0.7 and hand.state["max_width"] > 1:
            # Wide batches hold on to many windows. Start again with narrower ones; the memos lead back here.
            hand.state["max_width"] = max(hand.state["max_width"] // 8, 1)
            hand.start(hand.root)
        elif store.bytes_in_use > store.budget * 0.85 or not self._make_room():
            raise self._does_not_fit()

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
