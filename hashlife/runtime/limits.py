"""The memory cap: one for the process, by default half of what the machine or container has."""

from functools import cache

from hashlife.errors import ArgumentError
from hashlife.runtime import system
from hashlife.runtime.quantities import format_size, parse_size, whole_number
from hashlife.runtime.system import available_memory

SMALLEST_CAP = 16 << 20
OVERHEAD = 250 << 20
"""What Python, numpy and numba may take beside the cap."""
_PROCESS_BYTES = 128 << 20
"""What a worker takes before it does anything."""

_chosen_cap: int | None = None


def memory_cap() -> int:
    """The most bytes that loading, stepping or combining patterns may use."""
    return _chosen_cap or _default_cap()


def set_memory_cap(size: int | str | None) -> None:
    """Set the cap in bytes or as text such as "512M". None restores the default."""
    global _chosen_cap
    if size is not None:
        size = parse_size(size) if isinstance(size, str) else whole_number(size, "a memory cap")
        if size < SMALLEST_CAP:
            raise ArgumentError(f"the memory cap must be at least {format_size(SMALLEST_CAP)}")
    _chosen_cap = size


def chosen_cap() -> int | None:
    return _chosen_cap


def cap_for_each(processes: int) -> int:
    """A cap that was chosen is that of each. Otherwise they share the default one."""
    return _chosen_cap or max(_default_cap() // processes - _PROCESS_BYTES, SMALLEST_CAP)


def processes_with_room() -> int:
    return _default_cap() // (_PROCESS_BYTES + (_chosen_cap or 4 * SMALLEST_CAP))


@cache
def _default_cap() -> int:
    return safe_cap(available_memory())


def safe_cap(available: int) -> int:
    return max(SMALLEST_CAP, min(available // 2, available - OVERHEAD))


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
