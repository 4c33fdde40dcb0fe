"""Take memory straight from the system, so that it is resident only once it is touched."""

import mmap
import sys
from contextlib import ExitStack, suppress
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hashlife.errors import SYSTEM_RAN_OUT, MemoryCapError

_MAP_NORESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000)
"""Older releases of Python do not name this flag of Linux."""
_SMALLEST_MAPPING = 1 << 16
"""Smaller arrays come from numpy, since a call to the system costs more than clearing their few pages."""
_TRIAL_RESERVATIONS = 256
"""A store reserves address space for each of its tables. This many are more than a run normally has."""


def _map(size: int) -> mmap.mmap:
    """Map `size` zeroed bytes, which a forked child does not share."""
    if sys.platform == "linux":  # Without the flag, untouched pages would count against a fork.
        return mmap.mmap(-1, size, mmap.MAP_PRIVATE | _MAP_NORESERVE)
    return mmap.mmap(-1, size, access=mmap.ACCESS_COPY)


def allocate(size: int, is_sparse: bool = False) -> NDArray[np.uint8]:
    """Return an array of zeroed bytes. A large one is resident only where touched, and is given back when dropped.

    Pass `is_sparse` if only scattered places will be touched. Each then takes a small page instead of a huge one.
    """
    if size < _SMALLEST_MAPPING:
        return np.zeros(size, np.uint8)
    try:
        pages = _map(size)
    except OSError as error:
        raise MemoryCapError(SYSTEM_RAN_OUT) from error
    with suppress(AttributeError, OSError):  # Large pages are a speed-up that not every system offers.
        pages.madvise(mmap.MADV_NOHUGEPAGE if is_sparse else mmap.MADV_HUGEPAGE)
    return np.frombuffer(pages, np.uint8)


def release_from(memory: NDArray[np.uint8], start: int) -> bool:
    """Give the system back the pages of an array from `allocate`, from the byte `start` on. Return whether it can.

    The array keeps its length, and those pages read as zeros when they are next touched.
    """
    if sys.platform != "linux" or not isinstance(memory.base, memoryview):
        return False
    start += -start % mmap.PAGESIZE  # Round up to a whole page.
    if start < len(memory):
        memory.base.obj.madvise(mmap.MADV_DONTNEED, start)
    return True


@cache
def reserving_is_free(size: int) -> bool:
    """Return whether the system hands out that much address space many times over.

    Windows does not, and neither does a system under `ulimit -v`.
    """
    if sys.platform == "win32":
        return False
    with suppress(OSError), ExitStack() as stack:
        for _ in range(_TRIAL_RESERVATIONS):
            stack.enter_context(_map(size))
        return True
    return False
