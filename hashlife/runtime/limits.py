"""The memory cap and the most threads. By default they are half of the memory, and every core, that may be had."""

from dataclasses import dataclass
from functools import cache

from hashlife.errors import ArgumentError
from hashlife.runtime import system
from hashlife.runtime.quantities import count_of, format_size, parse_size, whole_number

SMALLEST_CAP = 16 << 20
OVERHEAD = 250 << 20
"""What Python, numpy and numba may take beside the cap."""
MOST_THREADS = 256
_PROCESS_BYTES = 128 << 20
"""What a worker process takes before it does anything."""


@dataclass
class Limits:
    """None is the default."""

    chosen_cap: int | None = None
    chosen_threads: int | None = None

    @property
    def memory_cap(self) -> int:
        return self.chosen_cap or _default_cap()

    @property
    def threads(self) -> int:
        return self.chosen_threads or available_cores()

    def cap_for_each(self, processes: int) -> int:
        """A cap that was chosen is that of each. Otherwise they share the default one."""
        return self.chosen_cap or max(_default_cap() // processes - _PROCESS_BYTES, SMALLEST_CAP)

    def processes_with_room(self) -> int:
        return _default_cap() // (_PROCESS_BYTES + (self.chosen_cap or 4 * SMALLEST_CAP))


DEFAULT_LIMITS = Limits()
"""Those of the default engine. Loading, saving and geometry keep to its cap too."""


def memory_cap() -> int:
    """The most bytes that loading, stepping or combining patterns may use."""
    return DEFAULT_LIMITS.memory_cap


def set_memory_cap(size: int | str | None) -> None:
    """Set the cap in bytes or as text such as "512M". None restores the default."""
    if size is not None:
        size = parse_size(size) if isinstance(size, str) else whole_number(size, "a memory cap")
        if size < SMALLEST_CAP:
            raise ArgumentError(f"the memory cap must be at least {format_size(SMALLEST_CAP)}")
    DEFAULT_LIMITS.chosen_cap = size


def thread_limit() -> int:
    """The most threads that a step may use."""
    return DEFAULT_LIMITS.threads


def set_thread_limit(threads: int | None) -> None:
    """None restores the default."""
    if threads is not None and not (threads := count_of(threads, "a number of threads")):
        raise ArgumentError("there must be at least one thread")
    DEFAULT_LIMITS.chosen_threads = threads and min(threads, MOST_THREADS)


def safe_cap(available: int) -> int:
    return max(SMALLEST_CAP, min(available // 2, available - OVERHEAD))


@cache
def _default_cap() -> int:
    return safe_cap(system.available_memory())


@cache
def available_cores() -> int:
    return min(system.available_cores(), MOST_THREADS)
