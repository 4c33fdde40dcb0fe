"""Send jobs to a Dask cluster. Its scheduler gives the jobs of a worker that dies to the others."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError
from importlib.metadata import version
from typing import Any

from hashlife.errors import WorkerError
from hashlife.runtime.limits import DEFAULT_LIMITS, safe_cap, set_memory_cap
from hashlife.workers.ordered import ProcessPool, Result, Task

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60


class Cluster(ProcessPool):
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise WorkerError("a cluster needs Dask: install hashlife with its `cluster` extra") from None
        self._address, self._release = address, version("hashlife")
        try:
            self._client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            cause = "nothing answers there" if isinstance(error, OSError) else error
            raise WorkerError(f"cannot reach a Dask scheduler at {address}: {cause}") from None
        try:
            self._client.wait_for_workers(1, _SECONDS_FOR_A_WORKER)
        except BaseException as error:
            self.close()
            raise (
                WorkerError(f"the cluster at {address} has no workers") if isinstance(error, OSError) else error
            ) from None

    @property
    def count(self) -> int:  # type: ignore[override]
        """As the scheduler last reported it, so that workers may come and go."""
        return max(int(self._client._scheduler_identity.get("total_threads", 0)), 1)  # noqa: SLF001

    def _submit(self, job: Callable[..., Result], task: Task) -> Any:
        if self._client.status != "running":
            raise self._lost()
        return self._client.submit(_do, self._release, DEFAULT_LIMITS.chosen_cap, job, task, pure=False)

    def _wait(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            return super()._wait(future)
        except KilledWorker:
            raise BrokenExecutor from None
        except (CancelledError, OSError):
            raise self._lost() from None

    def _lost(self) -> WorkerError:
        return WorkerError(f"the scheduler at {self._address} has gone away, or cannot load hashlife")

    def close(self) -> None:
        self._client.close()


def _do(release: str, cap: int | None, job: Callable[..., Result], task: Task) -> Result:
    if version("hashlife") != release:
        raise WorkerError(f"a worker has hashlife {version('hashlife')}, and this is {release}")
    from distributed import get_worker

    allowed = get_worker().memory_manager.memory_limit  # Dask shares a machine's memory among its workers.
    set_memory_cap(cap or (allowed and safe_cap(allowed)) or None)
    return job(*task)
