"""What one thread needs to walk a step: its frames, its stack and its scratch space."""

from typing import NamedTuple

import numpy as np

from hashlife.engine.recursion.claims import signal_count
from hashlife.engine.recursion.frames import FINISH, FIRST_ROUND, FRAME, SECOND_ROUND, STACK_PER_NODE, STATE
from hashlife.engine.recursion.walk import walk
from hashlife.engine.steppers.interface import BlockStepper
from hashlife.engine.store.collector import Pin
from hashlife.engine.store.layout import CACHE_LINE, KEY, MOST_KEYS, PARTIAL, WHOLE
from hashlife.engine.store.store import Store

_NO_SIGNALS = np.zeros(signal_count(0), np.int32)
_CENTRE_BYTES = 8 << 10
"""Results of blocks that are looked up together."""


class Plan(NamedTuple):
    """What all the workers of one step have in common."""

    store: Store
    stepper: BlockStepper
    generations: int
    top: int
    """The height of the root."""
    width: int
    """How many nodes of each height the stack has room for."""


class Worker:
    def __init__(self, plan: Plan) -> None:
        self.plan, stepper, generations = plan, plan.stepper, plan.generations
        self.stack = np.empty(1 + plan.width * STACK_PER_NODE * plan.top, np.int32)
        self.keys = np.empty(MOST_KEYS, KEY)
        self._frames = np.zeros(plan.top + 1, FRAME)
        self._count = np.frombuffer(generations.to_bytes(generations.bit_length() // 8 + 1, "little"), np.uint8)
        most_centres = max(_CENTRE_BYTES // stepper.leaf_bytes, 1)
        self._scratch = np.zeros(most_centres * stepper.leaf_bytes + stepper.scratch_bytes + CACHE_LINE, np.uint8)
        centres = (self._scratch.ctypes.data + CACHE_LINE - 1) & -CACHE_LINE
        self.state = np.zeros(1, STATE)[0]
        for name, value in {
            "top": plan.top,
            "count": self._count.ctypes.data,
            "count_bytes": len(self._count),
            "lowest_bit": (generations & -generations).bit_length() - 1,
            "stepper": stepper.address,
            "tables": stepper.tables,
            "centres": centres,
            "most_centres": most_centres,
            "scratch": centres + most_centres * stepper.leaf_bytes,
            "block_bits": stepper.generations.bit_length() - 1,
            "partial_generations": generations % stepper.generations,
        }.items():
            self.state[name] = value
        self.work_alone()

    def work_alone(self) -> None:
        self.tables, self.signals, self.state["threads"] = self.plan.store.records, _NO_SIGNALS, 1

    def new_helper(self) -> "Worker":
        other = Worker(self.plan)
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
        self.stack[0], self.state["height"] = root, self.plan.top
        frame = self._frames[self.plan.top]
        frame["kind"], frame["stage"], frame["next"], frame["end"] = PARTIAL, FIRST_ROUND, 0, 1

    def walk(self, work: int) -> int:
        return walk(self.state, self.tables, self._frames, self.stack, self.keys, self.signals, work)

    def pins(self) -> list[Pin]:
        pins = []
        for height, frame in self._open_frames():
            pins.append(Pin(height, frame["kind"], self.stack[frame["queue"] : frame["end"]]))
            windows = self.stack[frame["end"] :]
            if frame["stage"] == SECOND_ROUND:
                pins.append(Pin(height - 1, frame["first_round"], windows[: 9 * frame["width"]]))
            elif frame["stage"] == FINISH:
                pins.append(Pin(height - 1, frame["second_round"], windows[: 4 * frame["width"]]))
        return pins

    def generations_done(self) -> int:
        """The generation that the frames have reached, averaged over their queues."""
        done = 0
        for height, frame in self._open_frames():
            whole = self.plan.stepper.generations << (height - 1)
            span = whole if frame["kind"] == WHOLE else self.plan.generations % whole
            done += whole // 2 * (frame["stage"] == FINISH)
            done = ((frame["next"] - frame["queue"]) * span + frame["width"] * done) // (frame["end"] - frame["queue"])
        return done

    def _open_frames(self) -> list[tuple[int, dict[str, int]]]:
        lowest, names = int(self.state["height"]), FRAME.names or ()
        return list(
            enumerate((dict(zip(names, frame, strict=True)) for frame in self._frames[lowest:].tolist()), lowest)
        )
