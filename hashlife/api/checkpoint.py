"""Long runs that survive Ctrl-C or a kill.

One Hashlife step has no state half way that could be saved, so a run that proves long is cut into steps of
a few seconds. The latest is saved now and then beside the output, as a macrocell file whose name holds a
digest of the starting pattern. So no other run takes it up or overwrites it, and it never passes for the result.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hashlife.api.loading import load
from hashlife.engine.engine import DEFAULT_ENGINE, Engine
from hashlife.engine.instant import Instant
from hashlife.engine.stride import Stride
from hashlife.errors import HashlifeError
from hashlife.io import save
from hashlife.pattern import Pattern, changed, record_of, tree_of
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.quantities import within_limit

_STEPS_PER_SAVE = 3
_MOST_SAVING_SHARE = 0.05


class ResumableRun:
    def __init__(
        self,
        start: Pattern,
        generations: int,
        output: Path,
        say: Callable[[str], None],
        engine: Engine = DEFAULT_ENGINE,
        seconds_per_step: float = 3,
    ) -> None:
        self._start = self._latest = self._saved = start
        self._goal = within_limit(start.generation + generations, "generations")
        self._say, self._engine, self._seconds_per_step = say, engine, seconds_per_step
        digest = tree_of(start).digest(f"{start.rule.identity} {start.generation:x}")[:16]
        self.path = output.with_name(f"{output.name[:50]}.{digest}.progress")
        self._is_ours = True
        self._save_at = self._worth_keeping_at = time.monotonic() + seconds_per_step

    def run(self, progress: Progress | None) -> Pattern:
        if self.path.is_file():
            self._take_up(load(self.path, rule=self._start.rule))
        self._state = Instant(tree_of(self._latest), self._latest.rule.at(self._latest.generation))
        budget = Budget(self._goal - self._start.generation, progress, seconds_per_report=self._seconds_per_report)
        try:
            stride = Stride(self._goal - self._latest.generation, cheap=0)
            while self._latest.generation < self._goal:
                stride = self._step(stride, budget)
                if time.monotonic() >= self._save_at and self._latest.generation < self._goal:
                    self._save()
        except (KeyboardInterrupt, HashlifeError):
            self.keep()
            raise
        return self._latest

    @property
    def _seconds_per_report(self) -> float:
        return self._seconds_per_step / 30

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
            self._latest = self._saved = changed(self._start, tree=tree_of(saved), generation=saved.generation)
            self._say(f"going on from generation {saved.generation:,}, kept in {self.path}")

    def _step(self, stride: Stride, whole: Budget) -> Stride:
        """The engine cuts a step short if it overruns."""
        latest, state = self._latest, self._state
        generations, before = (
            min(stride.generations, self._goal - latest.generation),
            latest.generation - self._start.generation,
        )
        budget = Budget(
            generations,
            lambda done, _: whole.report(before + done),
            seconds=self._seconds_per_step,
            seconds_per_report=self._seconds_per_report,
        )
        self._state = self._engine.step(state, generations, budget)
        done = self._state.age - state.age
        self._latest = changed(latest, tree=self._engine.tree_of(self._state), generation=latest.generation + done)
        whole.report(before + done)
        if done < generations:
            return Stride(1 << (done.bit_length() - 1), cheap=0.6, trivial=0.1)
        stride.note(budget.elapsed / self._seconds_per_step)
        return stride

    def _save(self) -> None:
        began, latest = time.monotonic(), self._latest
        if latest is not self._saved and self._is_ours:
            try:
                noted = latest.with_notes(name="", author="", comments="Part of a run that has not finished.")
                save.write(record_of(noted), self.path, save.format_named("mc"))
                self._saved = latest
            except HashlifeError as error:  # The run itself may still succeed.
                self._say(f"progress could not be saved: {error}")
        spent = time.monotonic() - began
        self._save_at = time.monotonic() + max(_STEPS_PER_SAVE * self._seconds_per_step, spent / _MOST_SAVING_SHARE)
