"""Long runs that survive Ctrl-C or a kill.

One Hashlife step has no state half way that could be saved, so a run that proves long is cut into steps of
a few seconds. The latest is saved now and then beside the output, as a macrocell file whose name holds a
digest of the starting pattern. So no other run takes it up or overwrites it, and it never passes for the result.
"""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hashlife.errors import HashlifeError
from hashlife.io.load import load
from hashlife.pattern import Pattern
from hashlife.runtime.budget import PostponedError, Progress, Reporter

SECONDS_PER_STEP = 3.0
SECONDS_PER_SAVE = 10.0
_MOST_SAVING_SHARE = 0.05


class ResumableRun:
    def __init__(self, start: Pattern, generations: int, output: Path, say: Callable[[str], None]) -> None:
        self._start = self._latest = self._saved = start
        self._goal, self._say = start.generation + generations, say
        self.path = output.with_name(f"{output.name[:50]}.{_digest(start)}.progress")
        self._is_ours, self._quick_steps = True, 0
        self._save_at = self._worth_keeping_at = time.monotonic() + SECONDS_PER_STEP

    def run(self, progress: Progress | None) -> Pattern:
        if self.path.is_file():
            self._take_up(load(self.path))
        report = Reporter(progress, self._goal - self._start.generation)
        try:
            stride = self._goal - self._latest.generation
            while self._latest.generation < self._goal:
                stride = self._step(stride, report)
                if time.monotonic() >= self._save_at and self._latest.generation < self._goal:
                    self._save()
        except (KeyboardInterrupt, HashlifeError):
            self.keep()
            raise
        return self._latest

    def keep(self) -> None:
        """Save what has been reached, unless it is quickly had again."""
        if time.monotonic() > self._worth_keeping_at:
            self._save()
        if self._saved is not self._start:
            self._say(
                f"generation {self._saved.generation:,} is kept in {self.path}; the same command goes on from there"
            )

    def finish(self) -> None:
        """Call once the result is safely written."""
        if self._is_ours:
            with suppress(OSError):
                self.path.unlink()

    def _take_up(self, saved: Pattern) -> None:
        self._is_ours = self._start.generation <= saved.generation <= self._goal  # Or else a longer run left it.
        if self._is_ours:
            self._latest = self._saved = replace(self._start, _tree=saved._tree, generation=saved.generation)
            self._say(f"going on from generation {saved.generation:,}, kept in {self.path}")

    def _step(self, stride: int, report: Reporter) -> int:
        """Return the next stride. A step that overruns is put off for the part that it has done, whose memos remain."""
        began, reached = time.monotonic(), 0
        stride = min(stride, self._goal - self._latest.generation)

        def watch(done: int, _: int) -> None:
            nonlocal reached
            report(self._latest.generation - self._start.generation + done)
            if time.monotonic() > began + SECONDS_PER_STEP and 0 < 4 * done < stride:
                reached = done
                raise PostponedError

        try:
            self._latest = self._latest.advance(stride, progress=watch)
        except PostponedError:
            return 1 << reached.bit_length() - 1
        share = (time.monotonic() - began) / SECONDS_PER_STEP
        self._quick_steps = self._quick_steps + 1 if share < 0.1 else 0
        # Hashlife often runs away once a pattern has become regular.
        return stride << self._quick_steps if self._quick_steps else 2 * stride if share < 0.6 else stride

    def _save(self) -> None:
        began, latest = time.monotonic(), self._latest
        if latest is not self._saved and self._is_ours:
            try:
                latest.with_notes(name="", author="", comments="Part of a run that has not finished.").save(
                    self.path, "mc"
                )
                self._saved = latest
            except HashlifeError as error:  # The run itself may still succeed.
                self._say(f"progress could not be saved: {error}")
        self._save_at = time.monotonic() + max(SECONDS_PER_SAVE, (time.monotonic() - began) / _MOST_SAVING_SHARE)


def _digest(start: Pattern) -> str:
    tree = start._tree
    digest = hashlib.sha256(f"{start.rule} {start.generation:x} {tree.x:x} {tree.y:x}".encode())
    for array in (tree.starts, tree.nodes, tree.leaves):
        digest.update(array.data)
    return digest.hexdigest()[:16]
