"""The memory cap: one for the process, by default half of what the machine or container has."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from hashlife.errors import ArgumentError
from hashlife.quantities import format_size, parse_size, whole_number

SMALLEST_CAP = 16 << 20
OVERHEAD = 250 << 20
"""What Python, numpy and numba may take beside the cap."""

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


@cache
def _default_cap() -> int:
    if sys.platform == "win32":  # Elsewhere, importing psutil would take a tenth of a short job's time.
        import psutil

        return safe_cap(psutil.virtual_memory().total, Path("/"))
    return safe_cap(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), Path("/"))


def safe_cap(installed: int, root: Path) -> int:
    """The default cap, given the machine's memory and the root of its file system."""
    available = min([installed, *_container_limits(root)])
    return max(SMALLEST_CAP, min(available // 2, available - OVERHEAD))


def _container_limits(root: Path) -> Iterator[int]:
    """The limits of this process's control groups and their ancestors, version 2 or 1, where there are any."""
    groups = {PurePosixPath("/")}
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "memory" in controllers.split(","):
                groups |= {PurePosixPath(name), *PurePosixPath(name).parents}
    for group in groups:
        for mount, file in (("", "memory.max"), ("", "memory.high"), ("memory", "memory.limit_in_bytes")):
            with suppress(OSError, ValueError):  # No such file, or it says "max".
                yield int((root / "sys/fs/cgroup" / mount / group.relative_to("/") / file).read_text())
