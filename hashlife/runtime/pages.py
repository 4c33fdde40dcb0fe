"""Memory straight from the system, which is resident only once it is touched."""

import mmap
import sys
from contextlib import ExitStack, suppress
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hashlife.errors import SYSTEM_RAN_OUT, MemoryCapError

_MAP_NORESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000)


def _map(size: int) -> mmap.mmap:
    if sys.platform == "linux":  # Without the flag, untouched pages would count against a fork.
        return mmap.mmap(-1, size, mmap.MAP_PRIVATE | _MAP_NORESERVE)
    return mmap.mmap(-1, size, access=mmap.ACCESS_COPY)


def allocate(size: int, is_sparse: bool = False) -> NDArray[np.uint8]:
    """Zeroed bytes. Large ones are resident only once touched, and go back to the system when dropped."""
    if size < 1 << 16:
        return np.zeros(size, np.uint8)
    try:
        pages = _map(size)
    except OSError as error:
        raise MemoryCapError(SYSTEM_RAN_OUT) from error
    with suppress(AttributeError, OSError):  # Large pages are a speed-up that not every system offers.
        pages.madvise(mmap.MADV_NOHUGEPAGE if is_sparse else mmap.MADV_HUGEPAGE)
    return np.frombuffer(pages, np.uint8)


def release_from(memory: NDArray[np.uint8], start: int) -> bool:
    """Give back the end of what `allocate` gave, which can be touched again later. False if that cannot be done."""
    if sys.platform != "linux" or not isinstance(memory.base, memoryview):
        return False
    start += -start % mmap.PAGESIZE
    if start < len(memory):
        memory.base.obj.madvise(mmap.MADV_DONTNEED, start)
    return True


@cache
def reserving_is_free(size: int) -> bool:
    """Whether the system hands out that much address space many times over. Windows does not, nor `ulimit -v`."""
    if sys.platform == "win32":
        return False
    with suppress(OSError), ExitStack() as stack:
        for _ in range(256):
            stack.enter_context(_map(size))
        return True
    return False
