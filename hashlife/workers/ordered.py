"""Workers take a stream of tasks, and give back the results in the order in which they were asked for.

A job is a function, and a task is the arguments for one call of it. A job may be called twice with one task, if a
worker dies, so its result must depend on nothing else.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from itertools import islice
from typing import Protocol, TypeVar

from hashlife.errors import WorkerError

Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)
Task = tuple[object, ...]

TASKS_PER_WORKER = 8
"""With this many tasks handed out for each worker, all stay busy while the oldest task is slow."""
_MOST_RESTARTS = 3
"""If workers die this often with no result in between, the task itself is what kills them."""
_SECONDS_PER_WAIT = 0.5
"""On Windows, Ctrl-C is noticed only when a wait ends. This keeps the answer to it within a second."""


class Pending(Protocol[Result_co]):
    """This is a result that a worker will deliver. The futures of both loky and Dask are like this."""

    def result(self, timeout: float, /) -> Result_co: ...


class Workers:
    """This does each task in the present process, when its result is asked for. Subclasses use other processes."""

    @property
    def count(self) -> int:
        """This is how many tasks can be done at once."""
        return 1

    def results(
        self, job: Callable[..., Result], tasks: Iterable[Task], ahead: int = TASKS_PER_WORKER
    ) -> Iterator[Result]:
        """Yield `job(*task)` for each task in turn. For each worker, up to `ahead` tasks are taken in advance."""
        return (job(*task) for task in tasks)

    def close(self) -> None:
        """End any processes and connections."""


class ProcessPool(Workers, ABC):
    """This hands tasks to other processes, and hands them out again if one of those dies."""

    def results(
        self, job: Callable[..., Result], tasks: Iterable[Task], ahead: int = TASKS_PER_WORKER
    ) -> Iterator[Result]:
        remaining = iter(tasks)
        unanswered: deque[Task] = deque()
        submitted: deque[Pending[Result]] = deque()  # These belong to the first of the unanswered tasks.
        restarts = 0
        while True:
            room = max(ahead * self.count - len(unanswered), 0)
            unanswered.extend(islice(remaining, room))
            if not unanswered:
                return
            try:
                for task in islice(unanswered, len(submitted), None):
                    submitted.append(self._submit(job, task))
                result = self._wait(submitted.popleft())
            except BrokenExecutor:
                restarts += 1
                if restarts > _MOST_RESTARTS:
                    raise WorkerError("worker processes keep dying, perhaps for lack of memory") from None
                submitted.clear()
                self._restart()
            else:
                unanswered.popleft()
                restarts = 0
                yield result

    @abstractmethod
    def _submit(self, job: Callable[..., Result], task: Task) -> Pending[Result]:
        """Hand out one task."""

    def _wait(self, pending: Pending[Result]) -> Result:
        """Return a task's result once it is there. Raise `BrokenExecutor` if a worker has died."""
        while True:
            with suppress(TimeoutError):
                return pending.result(_SECONDS_PER_WAIT)

    def _restart(self) -> None:
        """Get ready to take tasks again after a worker has died."""
