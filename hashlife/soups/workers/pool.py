"""Who does the jobs: this process, or local processes. Results come back in the order in which they were asked for."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any, TypeVar

from hashlife.errors import WorkerError
from hashlife.runtime.limits import cap_for_each, set_memory_cap

Result = TypeVar("Result")
Task = tuple[Any, ...]

_JOBS_PER_WORKER = 8
"""Enough in hand to keep all busy while the oldest job is slow."""
_MOST_RESTARTS = 3


class Workers:
    """Does each job here and now."""

    count = 1

    def results(self, job: Callable[..., Result], tasks: Iterable[Task]) -> Iterator[Result]:
        return (job(*task) for task in tasks)

    def close(self) -> None:
        pass


class Pool(Workers):
    def results(self, job: Callable[..., Result], tasks: Iterable[Task]) -> Iterator[Result]:
        pending: deque[Task] = deque()
        futures: deque[Future[Result]] = deque()
        tasks, restarts = iter(tasks), 0
        while True:
            while len(pending) < _JOBS_PER_WORKER * self.count and (task := next(tasks, None)):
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

    def _submit(self, job: Callable[..., Result], task: Task) -> Any:
        raise NotImplementedError

    def _wait(self, future: Any) -> Any:
        while True:
            with suppress(TimeoutError):  # On Windows, only a wait that ends lets Ctrl-C in.
                return future.result(0.5)

    def _restart(self) -> None:
        """Called when a job has raised BrokenExecutor. All that are pending are then submitted again."""


class LocalPool(Pool):
    """Loky's processes, unlike the standard library's, do not run the user's script again as they start."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._parent_alive, self._held_open = Pipe(duplex=False)
        self._start()

    def _start(self) -> None:
        from loky import ProcessPoolExecutor

        self._executor = ProcessPoolExecutor(
            self.count,
            initializer=_join,
            initargs=(cap_for_each(self.count), self._parent_alive),
            env={"OPENBLAS_NUM_THREADS": "1"},
        )

    def _submit(self, job: Callable[..., Result], task: Task) -> Any:
        return self._executor.submit(job, *task)

    def _restart(self) -> None:
        self.close()
        self._start()

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _join(cap: int, parent_alive: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the search, which then ends its workers.
    set_memory_cap(cap)
    threading.Thread(target=_end_with_parent, args=[parent_alive], daemon=True).start()


def _end_with_parent(parent_alive: Any) -> None:
    """Nothing is ever sent. The pipe ends when the search's process does, however that comes about."""
    with suppress(EOFError, OSError):
        parent_alive.recv_bytes()
    os._exit(1)
