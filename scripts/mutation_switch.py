"""Switch on one mutant at run time. `check_checkers.py` copies this module into its own copy of the package.

Every condition of a checker is wrapped in a call of `mutated`, so kernels are compiled once for all their mutants.
The condition numbered n has the mutants 3n (always true), 3n + 1 (always false) and 3n + 2 (inverted).
"""

import ctypes
import mmap
import os

import numpy as np

from hashlife.jit import helper, view_as

_CHOSEN = int(os.environ.get("HASHLIFE_MUTANT", "-1"))
_ADDRESS = 0x2A00_0000_0000
"""Compiled code finds the chosen mutant here. It is cached, so the address must be the same in every process."""

_words_at = view_as(np.int64)


def mutated(condition: int, value: object) -> object:
    """Return the value of a condition, changed if the chosen mutant is one of its own."""
    change = _CHOSEN - 3 * condition
    if change not in (0, 1, 2):
        return value
    if isinstance(value, np.ndarray):
        return [np.ones_like(value), np.zeros_like(value), ~value][change]
    return [True, False, not value][change]


@helper
def mutated_in_kernel(condition: int, value: int) -> int:
    """Do in a kernel what `mutated` does in Python."""
    change = _words_at(_ADDRESS)[0] - 3 * condition
    if change == 0:
        return True
    if change == 1:
        return False
    if change == 2:
        return not value
    return value


def _show_kernels_the_choice() -> None:
    """Map a page at `_ADDRESS`, and write the chosen mutant there. Python's `mmap` cannot ask for an address."""
    map_pages = ctypes.CDLL(None).mmap
    map_pages.restype = ctypes.c_void_p
    map_pages.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long]
    protection = mmap.PROT_READ | mmap.PROT_WRITE
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
    if map_pages(_ADDRESS, mmap.PAGESIZE, protection, flags, -1, 0) != _ADDRESS:
        raise OSError("the system would not map the page that tells kernels which mutant is chosen")
    ctypes.c_int64.from_address(_ADDRESS).value = _CHOSEN


_show_kernels_the_choice()
