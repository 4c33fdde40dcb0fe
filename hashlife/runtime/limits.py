"""Keep the memory cap and the thread limit. By default they are half of the memory, and every core, that may be had."""

from dataclasses import dataclass
from functools import cache

from hashlife.errors import ArgumentError
from hashlife.runtime import system
from hashlife.runtime.quantities import count_of, format_size, parse_size, whole_number

SMALLEST_CAP = 16 << 20
"""A smaller cap would save next to nothing, since Python and its libraries take several times as much beside it."""
OVERHEAD = 250 << 20
"""Python, numpy and numba take about this much beside the cap, in a run that compiles kernels."""
MOST_THREADS = 256
"""A higher thread limit is lowered to this, so that a mistyped one cannot start thousands of threads."""
_PROCESS_BYTES = 128 << 20
"""A worker process takes about this much before it does anything."""
_SMALLEST_WORKER_CAP = 4 * SMALLEST_CAP
"""By default we start fewer workers rather than give each less than this, under which it would keep collecting."""


@dataclass
class Limits:
    """These are a memory cap in bytes and a thread limit, as the user chose them. None stands for the default."""

    chosen_cap: int | None = None
    chosen_threads: int | None = None

    @property
    def memory_cap(self) -> int:
        """This is the cap that is in force, in bytes."""
        return self.chosen_cap or _default_cap()

    @property
    def threads(self) -> int:
        """This is the thread limit that is in force."""
        return self.chosen_threads or available_cores()

    def cap_for_each(self, processes: int) -> int:
        """Return the cap for each of so many worker processes.

        A cap that the user chose applies to each of them. Otherwise they share the default cap.
        """
        if self.chosen_cap:
            return self.chosen_cap
        share = _default_cap() // processes
        return max(share - _PROCESS_BYTES, SMALLEST_CAP)

    def processes_with_room(self) -> int:
        """Return how many worker processes fit in the memory that we allow ourselves by default. It may be 0."""
        bytes_for_each = _PROCESS_BYTES + (self.chosen_cap or _SMALLEST_WORKER_CAP)
        return _default_cap() // bytes_for_each


DEFAULT_LIMITS = Limits()
"""These are the limits of the default engine. Loading, saving and geometry keep to its cap too."""


def memory_cap() -> int:
    """Return the most bytes that loading, stepping or combining patterns may use.

    Example:
        >>> hl.set_memory_cap("512M")
        >>> hl.memory_cap()
        536870912
    """
    return DEFAULT_LIMITS.memory_cap


def set_memory_cap(size: int | str | None) -> None:
    """Set the most memory that loading, stepping or combining patterns may use, for the whole process.

    Args:
        size: A number of bytes, or text such as "512M" or "2G". None restores the default, which is half of what the
            machine, the container and `ulimit` allow.

    Raises:
        ArgumentError: `size` is not a size, or is less than 16M.

    Example:
        >>> hl.set_memory_cap("2G")
    """
    if size is None:
        DEFAULT_LIMITS.chosen_cap = None
        return
    cap = parse_size(size) if isinstance(size, str) else whole_number(size, "a memory cap")
    if cap < SMALLEST_CAP:
        raise ArgumentError(f"the memory cap must be at least {format_size(SMALLEST_CAP)}")
    DEFAULT_LIMITS.chosen_cap = cap


def thread_limit() -> int:
    """Return the most threads that a step may use.

    Example:
        >>> hl.set_thread_limit(2)
        >>> hl.thread_limit()
        2
    """
    return DEFAULT_LIMITS.threads


def set_thread_limit(threads: int | None) -> None:
    """Set the most threads that a step may use, for the whole process. No result depends on it.

    Args:
        threads: The limit, of which more than 256 counts as 256. None restores the default, which is one thread for
            each core that the process may use.

    Raises:
        ArgumentError: `threads` is not a whole number of at least 1.

    Example:
        >>> hl.set_thread_limit(1)
    """
    if threads is None:
        DEFAULT_LIMITS.chosen_threads = None
        return
    limit = count_of(threads, "a number of threads")
    if limit == 0:
        raise ArgumentError("there must be at least one thread")
    DEFAULT_LIMITS.chosen_threads = min(limit, MOST_THREADS)


def safe_cap(available: int) -> int:
    """Return the default cap for a process that may have `available` bytes: half, if that leaves room for Python."""
    cap = min(available // 2, available - OVERHEAD)
    return max(cap, SMALLEST_CAP)


@cache
def _default_cap() -> int:
    return safe_cap(system.available_memory())


@cache
def available_cores() -> int:
    """Return how many cores this process may keep busy."""
    return min(system.available_cores(), MOST_THREADS)
