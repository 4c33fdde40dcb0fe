"""How much memory and how many cores this process may have, within its container and its resource limits."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_MAPPED_BYTES = 400 << 20
"""Address space that libraries and threads' stacks take, and mostly never touch."""


def available_memory(root: Path = Path("/")) -> int:
    """`root` is that of the file system."""
    if sys.platform == "win32":  # Elsewhere, importing psutil would take a tenth of a short job's time.
        import psutil

        return int(psutil.virtual_memory().total)
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
        if (size := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            limits.append(size - _MAPPED_BYTES)
    for folder in _control_groups(root, "memory"):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            limits += _numbers_in(folder / name)
    return min(limits)


def available_cores(root: Path = Path("/")) -> int:
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for folder in _control_groups(root, "cpu"):
        match _numbers_in(folder / "cpu.max") or _numbers_in(folder / "cpu.cfs_quota_us", folder / "cpu.cfs_period_us"):
            case [quota, period] if quota > 0:
                limits.append(math.ceil(quota / period))
    return min(limits)


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """The folders that this process's groups and their ancestors may have, in version 2 or 1."""
    groups = {PurePosixPath("/")}
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                groups |= {PurePosixPath(name), *PurePosixPath(name).parents}
    for group in groups:
        for mount in ("", controller):
            yield root / "sys/fs/cgroup" / mount / group.relative_to("/")


def _numbers_in(*paths: Path) -> list[int]:
    try:
        return [int(word) for path in paths for word in path.read_text().split()]
    except (OSError, ValueError):  # No such file, or it says "max".
        return []
