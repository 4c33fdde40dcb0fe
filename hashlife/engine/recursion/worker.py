"""What one thread needs to walk a step: its frames, its stack and its scratch space."""

import numpy as np

from hashlife.engine.recursion import walk
from hashlife.engine.recursion.walk import CUT, PARTIAL, REJOIN, WHOLE
from hashlife.engine.steppers.bit_planes import SCRATCH_BYTES
from hashlife.engine.store.collector import Pin
from hashlife.engine.store.hash_table import KEY
from hashlife.engine.store.store import Store

_NO_SIGNALS = np.zeros(walk.signal_count(0), np.int32)


class Worker:
    def __init__(self, store: Store, stepper: int, top: int, generations: int, width: int) -> None:
        self._arguments = (store, stepper, top, generations, width)
        self.top, self._generations = top, generations
        self.state = np.zeros(1, walk.STATE)[0]
        self.state["top"], self.state["stepper"] = top, stepper
        self.state["leaf_generations"] = generations % 16
        self.state["lowest_bit"] = (generations & -generations).bit_length() - 1
        self._frames = np.zeros(top + 1, walk.FRAME)
        self.stack = np.empty(1 + width * walk.STACK_PER_NODE * top, np.int32)
        self.keys = np.empty(9 * walk.MAX_WIDTH, KEY)
        self._blocks = np.zeros(SCRATCH_BYTES + 64, np.uint8)
        self._recent = np.zeros(walk.RECENT, np.uint16)
        self._bits = np.frombuffer(generations.to_bytes(top // 8 + 2, "little"), np.uint8)
        self.work_alone(store)

    def work_alone(self, store: Store) -> None:
        self.tables, self.signals, self.state["pool"] = store.records, _NO_SIGNALS, 1

    def new_helper(self) -> "Worker":
        other = Worker(*self._arguments)
        other.state["max_width"] = self.state["max_width"]
        other.start(self.root)
        return other

    @property
    def root(self) -> int:
        return int(self.stack[0])

    @property
    def solved(self) -> int:
        return int(self.state["solved"])

    @property
    def shortage(self) -> tuple[int, int, int]:
        """After FULL: the height and kind of the table, and the rows that it needs."""
        return int(self.state["full_height"]), int(self.state["full_kind"]), int(self.state["rows_wanted"])

    def start(self, root: int) -> None:
        self.stack[0], self.state["height"] = root, self.top
        self._frames[self.top] = (PARTIAL, CUT, 0, 0, 1, 0, 0, 0)

    def walk(self, work: int) -> int:
        scratch = (self.keys, self._recent, self._blocks.ctypes.data + 63 & -64)
        return walk.walk(self.state, self.tables, self._frames, self.stack, *scratch, self._bits, self.signals, work)

    def pins(self) -> list[Pin]:
        pins = []
        for height in range(int(self.state["height"]), self.top + 1):
            kind, stage, queue, _, end, width, first_round, second_round = self._frames[height].item()
            pins.append(Pin(height, kind, self.stack[queue:end]))
            if stage == REJOIN:
                pins.append(Pin(height - 1, first_round, self.stack[end : end + 9 * width]))
            elif stage != CUT:
                pins.append(Pin(height - 1, second_round, self.stack[end : end + 4 * width]))
        return pins

    def generations_done(self) -> int:
        """The generation that the frames have reached, averaged over their queues."""
        done = 0
        for height in range(int(self.state["height"]), self.top + 1):
            kind, stage, queue, next_, end, width, _, _ = self._frames[height].item()
            span = 8 << height if kind == WHOLE else self._generations % (8 << height)
            if stage not in (CUT, REJOIN):
                done += 4 << height
            done = ((next_ - queue) * span + width * done) // (end - queue)
        return done
