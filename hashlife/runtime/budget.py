"""One way to limit, follow and stop long work."""

import math
import time
from collections.abc import Callable

from hashlife.errors import HashlifeError

Progress = Callable[[int, int], object]
"""Called now and then with how much is done and how much was asked for. An exception from it stops the work."""


class CancelledError(HashlifeError):
    """It is raised only where work can stop cleanly, so the engine keeps its memos."""


class OutOfBudgetError(HashlifeError):
    """Whoever set the limit catches this, and answers that the question is undecided."""


class Budget:
    """Work is counted in the units of `costs`. Unlike time, it is the same on every machine."""

    def __init__(
        self,
        total: int = 1,
        progress: Progress | None = None,
        *,
        work: float = math.inf,
        seconds: float = math.inf,
        seconds_per_report: float = 0.1,
        whole: "Budget | None" = None,
        start: int | None = None,
    ) -> None:
        self.total, self.work = total, work
        self._progress, self._seconds_per_report = progress, seconds_per_report
        self._began = time.monotonic()
        self._deadline = self._began + seconds
        self._due_at = self._began + seconds_per_report
        self._done = 0
        self._is_cancelled = False
        self._whole, self._start = whole, start
        self._own_work = 0
        self._spent_before = whole.spent if whole else 0

    def part(self, *, work: float = math.inf, start: int | None = None, is_limited: bool = False) -> "Budget":
        """It shares the work from now on. Its reports count from `start`, or else only show that work goes on.

        If it `is_limited`, it is used up when the whole is.
        """
        if is_limited:
            return Budget(
                work=self.work - self.spent, seconds=self._deadline - time.monotonic(), whole=self, start=start
            )
        return Budget(work=work, whole=self, start=start)

    @property
    def spent(self) -> int:
        return self._whole.spent - self._spent_before if self._whole else self._own_work

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    @property
    def left(self) -> int:
        """Of the work, which must be limited."""
        return max(int(self.work) - self.spent, 0)

    @property
    def is_used_up(self) -> bool:
        return self.spent >= self.work or time.monotonic() >= self._deadline

    @property
    def is_due(self) -> bool:
        """Whether a report would have any effect, for those who must work to know how far they are."""
        if self._whole:
            return self._whole.is_due
        return self._is_cancelled or (self._progress is not None and time.monotonic() >= self._due_at)

    def spend(self, work: int) -> None:
        if self._whole:
            self._whole.spend(work)
        else:
            self._own_work += work

    def check(self) -> None:
        """For work that cannot stop by itself where it is."""
        if self.is_used_up:
            raise OutOfBudgetError("the work ran out")

    def cancel(self) -> None:
        """The next report raises. Any thread may call this."""
        self._is_cancelled = True

    def report(self, done: int, _total: int = 0) -> None:
        """It passes for a `Progress`. Reports are thinned out, and never go backwards."""
        if self._whole:
            self._whole.report(0 if self._start is None else self._start + done)
        elif self._progress and self.is_due:
            self._done = max(self._done, done)
            self._progress(self._done, self.total)
            self._due_at = time.monotonic() + self._seconds_per_report
        if self._is_cancelled:
            raise CancelledError("cancelled")

    def finish(self) -> None:
        if self._progress:
            self._progress(self.total, self.total)
