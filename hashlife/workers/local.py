"""Processes on this machine."""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

from hashlife.runtime.limits import DEFAULT_LIMITS, set_memory_cap
from hashlife.workers.ordered import ProcessPool, Result, Task


class LocalPool(ProcessPool):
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
            initargs=(DEFAULT_LIMITS.cap_for_each(self.count), self._parent_alive),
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
