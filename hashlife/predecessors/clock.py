"""The time limit of a search, and its progress."""

import time

from hashlife.errors import ArgumentError
from hashlife.runtime.budget import Progress, Reporter

DEFAULT_SECONDS = 60


class Clock:
    def __init__(self, seconds: float, progress: Progress | None) -> None:
        if not isinstance(seconds, int | float) or not 0 < seconds < 1e9:
            raise ArgumentError("a time limit must be a positive number of seconds")
        self._start, self._seconds = time.monotonic(), seconds
        self._report = Reporter(progress, int(1000 * seconds) + 1)

    def is_running(self) -> bool:
        """Also reports progress, in milliseconds."""
        elapsed = time.monotonic() - self._start
        self._report(int(1000 * min(elapsed, self._seconds)))
        return elapsed < self._seconds
