"""Progress callbacks, and how often they are called."""

import time
from collections.abc import Callable

Progress = Callable[[int, int], object]
"""Called now and then with the work done and the work asked for. An exception from it stops the work."""

SECONDS_PER_REPORT = 0.1


class PostponedError(Exception):
    """Raised by a callback to stop a step but keep its memos, for a shorter step that will follow."""


class Reporter:
    """Passes on a report at most ten times a second, and never one that goes backwards."""

    def __init__(self, progress: Progress | None, total: int) -> None:
        self._progress, self._total, self._done = progress, total, 0
        self._due_at = time.monotonic() + SECONDS_PER_REPORT

    @property
    def is_due(self) -> bool:
        return self._progress is not None and time.monotonic() >= self._due_at

    def __call__(self, done: int) -> None:
        if self._progress and self.is_due:
            self._done = max(self._done, done)
            self._progress(self._done, self._total)
            self._due_at = time.monotonic() + SECONDS_PER_REPORT

    def from_generation(self, start: int) -> Progress:
        """A callback for a part of the work that begins at `start`."""
        return lambda done, _: self(start + done)
