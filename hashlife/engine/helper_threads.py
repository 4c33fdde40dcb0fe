"""Helper threads run kernels beside the calling thread, for a team in a store or for a board."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class HelperThreads:
    """Helpers use memory by its address, so whoever starts them must `close` them before that memory can be freed."""

    def __init__(self, count: int) -> None:
        self._executor = ThreadPoolExecutor(count, "hashlife")
        self._unfinished: list[Future[Any]] = []

    def start(self, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Future[Result]:
        """Have a free helper call the job, and return at once."""
        self._unfinished = [future for future in self._unfinished if not future.done()]
        future = self._executor.submit(job, *arguments)
        self._unfinished.append(future)
        return future

    def close(self) -> None:
        """Wait for all jobs, which must have been told to stop, and end the threads. Ctrl-C is put off until then."""
        interrupt = None
        while True:
            try:
                wait(self._unfinished)  # Joining would not do: after Ctrl-C, Python may take a live thread for ended.
                self._executor.shutdown()
                break
            except KeyboardInterrupt as caught:
                interrupt = caught
        if interrupt:
            raise interrupt
