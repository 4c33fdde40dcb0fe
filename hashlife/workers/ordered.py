"""Who does the jobs. Results come back in the order in which they were asked for."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from typing import Any, TypeVar

from hashlife.errors import WorkerError

Result = TypeVar("Result")
Task = tuple[Any, ...]

_JOBS_PER_WORKER = 8
"""Enough in hand to keep all busy while the oldest job is slow."""
_MOST_RESTARTS = 3


class Workers:
    """Does each job here and now."""

    count = 1

    def results(
        self, job: Callable[..., Result], tasks: Iterable[Task], ahead: int = _JOBS_PER_WORKER
    ) -> Iterator[Result]:
        return (job(*task) for task in tasks)

    def close(self) -> None:
        pass


class ProcessPool(Workers, ABC):
    def results(
        self, job: Callable[..., Result], tasks: Iterable[Task], ahead: int = _JOBS_PER_WORKER
    ) -> Iterator[Result]:
        pending: deque[Task] = deque()
        futures: deque[Future[Result]] = deque()
        tasks, restarts = iter(tasks), 0
        while True:
            while len(pending) < ahead * self.count and (task := next(tasks, None)):
                pending.append(task)
            if not pending:
                return
            try:
                futures.extend([self._submit(job, pending[k]) for k in range(len(futures), len(pending))])
                result = self._wait(futures.popleft())
            except BrokenExecutor:
                if (restarts := restarts + 1) > _MOST_RESTARTS:
                    raise WorkerError("worker processes keep dying, perhaps for lack of memory") from None
                futures.clear()
                self._restart()
                continue
            pending.popleft()
            restarts = 0
            yield result

    @abstractmethod
    def _submit(self, job: Callable[..., Result], task: Task) -> Any: ...

    def _wait(self, future: Any) -> Any:
        while True:
            with suppress(TimeoutError):  # On Windows, only a wait that ends lets Ctrl-C in.
                return future.result(0.5)

    def _restart(self) -> None:
        """Called when a job has raised BrokenExecutor. All that are pending are then submitted again."""
