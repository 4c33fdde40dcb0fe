"""What one thread needs to walk a step: its frames, its stack and its scratch space. It serves step after step."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.recursion.claims import signal_count
from hashlife.engine.recursion.frames import FINISH, FRAME, MAX_WIDTH, SECOND_ROUND, STACK_PER_NODE, STATE
from hashlife.engine.recursion.shortcut import LOST, Shortcut
from hashlife.engine.recursion.walk import walk
from hashlife.engine.steppers.interface import BlockStepper
from hashlife.engine.store.collector import Pin
from hashlife.engine.store.copy import recentre
from hashlife.engine.store.memory_layout import CACHE_LINE, KEY, MOST_KEYS, PARTIAL, WHOLE
from hashlife.engine.store.store import Store
from hashlife.runtime.lazy import lazy
from hashlife.runtime.pages import allocate

_NO_SIGNALS = np.zeros(signal_count(0), np.int32)
_CENTRE_BYTES = 8 << 10
"""Results of blocks that are looked up together."""
_STACK_SHARE = 16
"""A stack takes at most this fraction of the cap."""
_SPARE_SHARE, _MOST_SPARE_BYTES = 256, 32 << 20
"""It takes at least this fraction, up to so many bytes. What the frames leave limits the nodes of a shortcut."""
_TOP, _HEIGHT, _ROW, _PAUSE_AT, _SOLVED, _BLOCKS = map(
    (STATE.names or ()).index, ["top", "height", "row", "pause_at", "solved", "blocks"]
)
"""Every small step uses these, and numpy takes five times as long to reach a field by its name."""


def least_top(generations: int, stepper: BlockStepper) -> int:
    """The root's centre must have room for growth at the speed of light on every side."""
    return (generations // stepper.generations).bit_length() + 2


class Worker:
    def __init__(self, store: Store, stepper: BlockStepper, tallest: int, cap: int) -> None:
        """`tallest` is the greatest height of a root."""
        self.store, self.tallest, self.cap, self._stepper = store, tallest, cap, stepper
        width = min(max(cap // _STACK_SHARE // (4 * STACK_PER_NODE * tallest), 1), MAX_WIDTH)
        length = max(5 + width * STACK_PER_NODE * tallest, min(cap // _SPARE_SHARE, _MOST_SPARE_BYTES) // 4)
        self.stack = allocate(4 * length, is_sparse=True).view(np.int32)
        self.shortcut: Shortcut | None = None
        self.keys = np.empty(MOST_KEYS, KEY)
        self.moves = np.zeros((tallest + 1, 2), np.int64)
        self.frames = np.zeros(tallest + 1, FRAME)
        most_centres = max(_CENTRE_BYTES // stepper.leaf_bytes, 1)
        self._scratch = np.zeros(most_centres * stepper.leaf_bytes + stepper.scratch_bytes + CACHE_LINE, np.uint8)
        centres = (self._scratch.ctypes.data + CACHE_LINE - 1) & -CACHE_LINE
        words = np.zeros(STATE.itemsize // 8, np.int64)
        self.state, self._words, self.generations = words.view(STATE)[0], words.data, 0
        self._set(stepper=stepper.address, tables=stepper.tables, block_bits=stepper.generations.bit_length() - 1)
        self._set(centres=centres, most_centres=most_centres, scratch=centres + most_centres * stepper.leaf_bytes)
        self.work_alone()

    def _set(self, **fields: int) -> None:
        for name, value in fields.items():
            self.state[name] = value

    def set_generations(self, generations: int) -> None:
        self.generations = generations
        self._least_top = least_top(generations, self._stepper)
        self._count = np.frombuffer(generations.to_bytes(generations.bit_length() // 8 + 1, "little"), np.uint8)
        self._set(count=self._count.ctypes.data, count_bytes=len(self._count))
        self._set(lowest_bit=(generations & -generations).bit_length() - 1)
        self._set(partial_generations=generations % self._stepper.generations)

    def work_alone(self) -> None:
        self.state["threads"] = 1
        self.work_on(self.store.records, _NO_SIGNALS)

    def work_on(self, tables: NDArray[np.void], signals: NDArray[np.int32]) -> None:
        self.tables = tables
        self._walk = walk.bind(self.state, tables, self.frames, self.stack, self.keys, signals)
        if self.shortcut:
            self.use_shortcut(self.shortcut)

    def use_shortcut(self, shortcut: Shortcut) -> None:
        address, self._shortcut_words = shortcut.bind(self.state, self.tables, self.frames, self.stack, self.keys)
        self.shortcut = shortcut  # Not before, or Ctrl-C while it is compiled would have it compiled again.
        self._set(shortcut=address, shortcut_words=self._shortcut_words.ctypes.data)

    def go_on_from(self, other: "Worker") -> None:
        """Take over its shortcut, and what that has learnt."""
        self.state["worked"], heights = other.state["worked"], min(self.tallest, other.tallest)
        self.frames["offer_at"][:heights] = other.frames["offer_at"][:heights]
        if other.shortcut:
            self.use_shortcut(other.shortcut)

    def new_helper(self) -> "Worker":
        other = Worker(self.store, self._stepper, self.tallest, self.cap)
        other.set_generations(self.generations)
        other.state["max_width"], other.state["top"] = self.state["max_width"], self.top
        other.go_on_from(self)
        other.start(self.root)
        return other

    @property
    def root(self) -> int:
        return int(self.stack[0])

    @property
    def top(self) -> int:
        """The height of the root."""
        return self._words[_TOP]

    @property
    def solved(self) -> int:
        return self._words[_SOLVED]

    @property
    def shortage(self) -> tuple[int, int, int]:
        """After FULL: the height and kind of the table, and the rows that it needs."""
        return int(self.state["full_height"]), int(self.state["full_kind"]), int(self.state["rows_wanted"])

    @property
    def blocks(self) -> int:
        return self._words[_BLOCKS]

    def recentre(self, height: int, node: int) -> int:
        """Start from a node of the store. Unless that is FULL, `moves[0]` says where the result's corner will be."""
        words = self._words
        words[_TOP], words[_HEIGHT], words[_ROW] = self._least_top, height, node
        words[_SOLVED] = words[_BLOCKS] = 0
        status = self._recentre()
        words[_HEIGHT] = 0
        return status

    @lazy
    def _recentre(self) -> Callable[[], int]:
        return recentre.bind(self.state, self.store.records, self.keys, self.stack[:5], self.moves)

    @property
    def result(self) -> int:
        """After DONE."""
        return self._words[_ROW]

    def start(self, root: int) -> None:
        self.stack[0], self.state["height"] = root, 0

    def walk(self, pause_at: int) -> int:
        self._words[_PAUSE_AT] = pause_at
        return self._walk()

    def pins(self) -> list[Pin]:
        """Ask only for a collection, which ends whatever the shortcut was in the middle of."""
        if self.state["interruption"]:
            self.state["interruption"] = LOST
        pins = [] if self.state["height"] else [Pin(self.top, PARTIAL, self.stack[:1])]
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
            whole = self._stepper.generations << (height - 1)
            span = whole if frame["kind"] == WHOLE else self.generations % whole
            done += whole // 2 * (frame["stage"] == FINISH)
            done = ((frame["next"] - frame["queue"]) * span + frame["width"] * done) // (frame["end"] - frame["queue"])
        return done

    def _open_frames(self) -> list[tuple[int, dict[str, int]]]:
        lowest, names = int(self.state["height"]) or self.top + 1, FRAME.names or ()
        return list(
            enumerate(
                (dict(zip(names, frame, strict=True)) for frame in self.frames[lowest : self.top + 1].tolist()), lowest
            )
        )
