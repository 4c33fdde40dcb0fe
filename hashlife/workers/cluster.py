"""Send jobs to a Dask cluster. Its scheduler gives the jobs of a worker that dies to the others."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError
from importlib.metadata import version

from hashlife.errors import WorkerError
from hashlife.runtime.limits import DEFAULT_LIMITS, safe_cap, set_memory_cap
from hashlife.workers.ordered import Pending, ProcessPool, Result, Task

_SECONDS_TO_CONNECT = 10
"""A scheduler that is running answers well within this, and a mistyped address is soon reported."""
_SECONDS_FOR_A_WORKER = 60
"""Workers that were started together with the search have this long to join."""


class Cluster(ProcessPool):
    """This is a connection to the scheduler at some address. Making it waits until there is a worker."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise WorkerError("a cluster needs Dask: install hashlife with its `cluster` extra") from None
        self._address = address
        self._release = version("hashlife")
        try:
            self._client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except OSError:
            raise WorkerError(f"cannot reach a Dask scheduler at {address}: nothing answers there") from None
        except (ValueError, TypeError, RuntimeError) as error:
            raise WorkerError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, _SECONDS_FOR_A_WORKER)
        except OSError:
            self.close()
            raise WorkerError(f"the cluster at {address} has no workers") from None
        except BaseException:
            self.close()
            raise

    @property
    def count(self) -> int:
        """This is the number of threads that the scheduler last reported, so that workers may come and go."""
        threads: int = self._client._scheduler_identity.get("total_threads", 0)  # noqa: SLF001
        return max(threads, 1)

    def _submit(self, job: Callable[..., Result], task: Task) -> Pending[Result]:
        if self._client.status != "running":
            raise self._lost()
        cap = DEFAULT_LIMITS.chosen_cap
        pending: Pending[Result] = self._client.submit(_do_task, self._release, cap, job, task, pure=False)
        return pending

    def _wait(self, pending: Pending[Result]) -> Result:
        from distributed import KilledWorker

        try:
            return super()._wait(pending)
        except KilledWorker:
            raise BrokenExecutor from None
        except (CancelledError, OSError):
            raise self._lost() from None

    def _lost(self) -> WorkerError:
        return WorkerError(f"the scheduler at {self._address} has gone away, or cannot load hashlife")

    def close(self) -> None:
        self._client.close()


def _do_task(release: str, chosen_cap: int | None, job: Callable[..., Result], task: Task) -> Result:
    """Do one task on a Dask worker, which must have the same release of hashlife as the client that sent it."""
    if version("hashlife") != release:
        raise WorkerError(f"a worker has hashlife {version('hashlife')}, and this is {release}")
    from distributed import get_worker

    worker_limit = get_worker().memory_manager.memory_limit  # Dask shares a machine's memory among its workers.
    if chosen_cap:
        set_memory_cap(chosen_cap)
    elif worker_limit:
        set_memory_cap(safe_cap(worker_limit))
    else:
        set_memory_cap(None)
    return job(*task)
