"""The most threads that a step may use: one number for the process, by default every core that it may have."""

from functools import cache

from hashlife import system
from hashlife.errors import ArgumentError
from hashlife.quantities import whole_number

MOST_THREADS = 256

_chosen: int | None = None


def thread_limit() -> int:
    return _chosen or available_cores()


def set_thread_limit(threads: int | None) -> None:
    """None restores the default."""
    global _chosen
    if threads is not None and whole_number(threads, "a number of threads") < 1:
        raise ArgumentError("there must be at least one thread")
    _chosen = threads and min(threads, MOST_THREADS)


@cache
def available_cores() -> int:
    return min(system.available_cores(), MOST_THREADS)
