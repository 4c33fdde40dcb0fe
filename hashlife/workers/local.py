"""Send jobs to other processes on this machine."""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection

from hashlife.runtime.limits import DEFAULT_LIMITS, set_memory_cap
from hashlife.workers.ordered import Pending, ProcessPool, Result, Task


class LocalPool(ProcessPool):
    """This is a fixed number of worker processes, each with its own memory cap.

    They are loky's, because those do not run the user's script again as they start, as the standard library's would.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._parent_alive, self._held_open = Pipe(duplex=False)
        self._start()

    @property
    def count(self) -> int:
        return self._count

    def _start(self) -> None:
        from loky import ProcessPoolExecutor

        self._executor = ProcessPoolExecutor(
            self.count,
            initializer=_set_up_worker,
            initargs=(DEFAULT_LIMITS.cap_for_each(self.count), self._parent_alive),
            env={"OPENBLAS_NUM_THREADS": "1"},  # Or numpy would start a thread for every core in every worker.
        )

    def _submit(self, job: Callable[..., Result], task: Task) -> Pending[Result]:
        pending: Pending[Result] = self._executor.submit(job, *task)
        return pending

    def _restart(self) -> None:
        self.close()
        self._start()

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _set_up_worker(cap: int, parent_alive: Connection) -> None:
    """Prepare a worker process that has just started."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the search, which then ends its workers.
    set_memory_cap(cap)
    threading.Thread(target=_end_with_parent, args=[parent_alive], daemon=True).start()


def _end_with_parent(parent_alive: Connection) -> None:
    """Wait until the parent process has ended, even by being killed, and then end this one.

    The parent never sends anything. It only holds the other end of the pipe, which the system closes when it ends.
    """
    with suppress(EOFError, OSError):
        parent_alive.recv_bytes()
    os._exit(1)
