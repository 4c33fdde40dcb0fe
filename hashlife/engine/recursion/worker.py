"""A worker owns what one thread needs to walk: its frames, its stack and its scratch space. It serves many steps."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.recursion.claims import signal_count
from hashlife.engine.recursion.frames import (
    FINISH,
    MAX_WIDTH,
    SECOND_ROUND,
    STACK_PER_NODE,
    WINDOWS_PER_NODE,
    Frame,
    ThreadRecord,
)
from hashlife.engine.recursion.shortcut import LOST, Shortcut
from hashlife.engine.recursion.walk import walk
from hashlife.engine.shares import MemoryShares
from hashlife.engine.steppers.interface import BlockStepper
from hashlife.engine.store.collector import Pin
from hashlife.engine.store.copy import recentre
from hashlife.engine.store.memory_layout import CACHE_LINE, MOST_KEYS, PARTIAL, WHOLE, NodeKey, line_aligned
from hashlife.engine.store.store import Store
from hashlife.runtime.lazy import lazy
from hashlife.runtime.pages import allocate

_NO_SIGNALS = np.zeros(signal_count(0), np.int32)
_CENTRE_BYTES = 8 << 10
"""So many bytes of blocks' results are looked up together. They stay in the fastest cache meanwhile."""
_ID_BYTES = 4
_ROOT_PLACES = 5
"""The stack begins with the root. While that is made, its four quarters follow it."""


def least_top(generations: int, stepper: BlockStepper) -> int:
    """Return the least height of a root for that count. Its centre must have room for growth at the speed of light."""
    return (generations // stepper.generations).bit_length() + 2


def stack_length(tallest: int, shares: MemoryShares) -> int:
    """Return how many ids a stack holds: a batch for each height, of the greatest width that the shares allow."""
    ids_per_width = STACK_PER_NODE * tallest
    affordable_width = shares.most_frame_bytes // (_ID_BYTES * ids_per_width)
    width = min(max(affordable_width, 1), MAX_WIDTH)
    return max(_ROOT_PLACES + width * ids_per_width, shares.least_stack_bytes // _ID_BYTES)


class Worker:
    """A worker walks in one store, from roots up to the height `tallest`, with a stack of that length."""

    def __init__(self, store: Store, stepper: BlockStepper, tallest: int, length: int) -> None:
        self.store = store
        self.tallest = tallest
        self._stepper = stepper
        self.generations = 0
        self.shortcut: Shortcut | None = None
        self.stack = allocate(_ID_BYTES * length, is_sparse=True).view(np.int32)
        self.frames = np.zeros(tallest + 1, Frame.dtype)
        self.keys = np.empty(MOST_KEYS, NodeKey.dtype)
        self._moves = np.zeros((tallest + 1, 2), np.int64)

        most_centres = max(_CENTRE_BYTES // stepper.leaf_bytes, 1)
        centre_bytes = most_centres * stepper.leaf_bytes
        self._scratch = np.zeros(centre_bytes + stepper.scratch_bytes + CACHE_LINE, np.uint8)
        centres = line_aligned(self._scratch)
        self.record = ThreadRecord(
            stepper=stepper.address,
            rule_data=stepper.rule_data,
            block_bits=stepper.generations.bit_length() - 1,
            centres=centres,
            most_centres=most_centres,
            scratch=centres + centre_bytes,
        )
        self.work_alone()

    def set_generations(self, generations: int) -> None:
        """Set the count for the steps that follow."""
        self.generations = generations
        self._least_top = least_top(generations, self._stepper)
        count_bytes = generations.bit_length() // 8 + 1
        self._count = np.frombuffer(generations.to_bytes(count_bytes, "little"), np.uint8)
        lowest_set_bit = generations & -generations
        self.record.count = self._count.ctypes.data
        self.record.count_bytes = count_bytes
        self.record.lowest_bit = lowest_set_bit.bit_length() - 1
        self.record.partial_generations = generations % self._stepper.generations

    def work_alone(self) -> None:
        """Use the store's own records, as the only thread."""
        self.record.threads = 1
        self.work_on(self.store.records, _NO_SIGNALS)

    def work_on(self, tables: NDArray[np.void], signals: NDArray[np.int32]) -> None:
        """See the hash tables through these records from now on, and heed these signals."""
        self.tables = tables
        self._walk = walk.bind(self.record, tables, self.frames, self.stack, self.keys, signals)
        if self.shortcut:
            self.use_shortcut(self.shortcut)

    def use_shortcut(self, shortcut: Shortcut) -> None:
        """Offer nodes to a shortcut from now on."""
        address, self._shortcut_words = shortcut.bind(self.record, self.tables, self.frames, self.stack, self.keys)
        self.shortcut = shortcut  # Not before, or Ctrl-C while it is compiled would have it compiled again.
        self.record.shortcut = address
        self.record.shortcut_words = self._shortcut_words.ctypes.data

    def go_on_from(self, other: "Worker") -> None:
        """Take over another worker's shortcut, and what that has learnt of where it pays."""
        heights = min(self.tallest, other.tallest)
        self.record.worked = other.record.worked
        self.frames["offer_at"][:heights] = other.frames["offer_at"][:heights]
        if other.shortcut:
            self.use_shortcut(other.shortcut)

    def new_helper(self) -> "Worker":
        """Return a worker for a further thread, at the start of the same step."""
        helper = Worker(self.store, self._stepper, self.tallest, len(self.stack))
        helper.set_generations(self.generations)
        helper.record.max_width = self.record.max_width
        helper.record.top = self.record.top
        helper.go_on_from(self)
        helper.start(self.root)
        return helper

    @property
    def root(self) -> int:
        """This is the id of the root, in the PARTIAL table of the height `record.top`."""
        return int(self.stack[0])

    def start(self, root: int) -> None:
        """Give up the frames, so that the walk begins again from this root."""
        self.stack[0] = root
        self.record.height = 0

    def recentre(self, height: int, node: int) -> int:
        """Start a new step from a WHOLE node of the store. Return DONE, or FULL if that must be tried again."""
        record = self.record
        record.top = self._least_top
        record.height = height
        record.row = node
        record.solved = 0
        record.blocks = 0
        status = self._recentre()
        record.height = 0
        return status

    @lazy
    def _recentre(self) -> Callable[[], int]:
        return recentre.bind(self.record, self.store.records, self.keys, self.stack[:_ROOT_PLACES], self._moves)

    def corner_of_result(self, x: int, y: int) -> tuple[int, int]:
        """After `recentre`, return where the result's corner will be, given that of the node."""
        side = self._stepper.shape.side
        return x + side * self._moves.item(0), y + side * self._moves.item(1)

    def walk(self, pause_at: int) -> int:
        """Walk until the step has solved about that many nodes. Return DONE, PAUSED or FULL."""
        self.record.pause_at = pause_at
        return self._walk()

    def pins(self) -> list[Pin]:
        """Return every id that the walk holds. Ask only for a collection: it ends what the shortcut was doing."""
        if self.record.interruption:
            self.record.interruption = LOST
        if not self.record.height:
            return [Pin(self.record.top, PARTIAL, self.stack[:1])]
        pins = []
        for height, frame in self._open_frames():
            pins.append(Pin(height, frame.kind, self.stack[frame.queue : frame.end]))
            windows = self.stack[frame.end :]
            if frame.stage == SECOND_ROUND:
                pins.append(Pin(height - 1, frame.first_round, windows[: WINDOWS_PER_NODE * frame.width]))
            elif frame.stage == FINISH:
                pins.append(Pin(height - 1, frame.second_round, windows[: 4 * frame.width]))
        return pins

    def generations_done(self) -> int:
        """Estimate the generation that the walk has reached.

        From the lowest frame up, each takes the average over its queue. A node that is solved has gone all the way, one
        of the batch has got as far as the frame below, and the rest have not begun.
        """
        done = 0
        for height, frame in self._open_frames():
            whole = self._stepper.generations << (height - 1)
            all_the_way = whole if frame.kind == WHOLE else self.generations % whole
            if frame.stage == FINISH:  # The frame below is in the second round.
                done += whole // 2
            solved = frame.next - frame.queue
            done = (solved * all_the_way + frame.width * done) // (frame.end - frame.queue)
        return done

    def _open_frames(self) -> Iterator[tuple[int, Frame]]:
        """Yield the height and the frame of each that is in use, from the lowest up."""
        if self.record.height:
            memory = self.frames.view(np.uint8)
            for height in range(self.record.height, self.record.top + 1):
                yield height, Frame.from_buffer(memory, height * Frame.nbytes)
