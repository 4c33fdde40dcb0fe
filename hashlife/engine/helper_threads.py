"""Helper threads run kernels beside the calling thread, for a team in a store or for a board."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

if TYPE_CHECKING:  # It takes some milliseconds to import, which a small step should not wait for.
    from concurrent.futures import Future

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class HelperThreads:
    """Helpers use memory by its address, so whoever starts them must `close` them before that memory can be freed."""

    def __init__(self, count: int) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._executor = ThreadPoolExecutor(count, "hashlife")
        self._unfinished: list[Future[Any]] = []

    def start(self, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> "Future[Result]":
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
                # Joining alone would not do: after Ctrl-C, Python may take a live thread for one that has ended.
                for future in self._unfinished:
                    future.exception()  # This waits for the job, and does not raise its error.
                self._executor.shutdown()
                break
            except KeyboardInterrupt as caught:
                interrupt = caught
        if interrupt:
            raise interrupt
