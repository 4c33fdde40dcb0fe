"""The most threads that a step may use: one number for the process, by default every core that it may have."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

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
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # Not in a container, or its quota is "max".
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return min(cores, MOST_THREADS)
