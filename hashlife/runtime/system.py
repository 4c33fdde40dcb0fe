"""Find how much memory and how many cores this process may have, within its container and its resource limits."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_MAPPED_BYTES = 400 << 20
"""Libraries and threads' stacks take about this much address space, though they touch little of it."""


def available_memory(root: Path = Path("/")) -> int:
    """Return the least of the machine's memory, the process's limits and its container's limits, in bytes.

    The container's limits are read from the file system below `root`.
    """
    if sys.platform == "win32":  # Elsewhere, importing psutil would take a tenth of a short job's time.
        import psutil

        return int(psutil.virtual_memory().total)
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
        soft_limit, _ = resource.getrlimit(kind)
        if soft_limit != resource.RLIM_INFINITY:
            limits.append(soft_limit - _MAPPED_BYTES)
    for folder in _control_groups(root, "memory"):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            limits += _numbers_in(folder / name)
    return min(limits)


def available_cores(root: Path = Path("/")) -> int:
    """Return the cores that the process may run on, or fewer if its container's quota of time keeps fewer busy.

    The container's quota is read from the file system below `root`.
    """
    cores = _assigned_cores()
    for folder in _control_groups(root, "cpu"):
        in_version_2 = _numbers_in(folder / "cpu.max")
        match in_version_2 or _numbers_in(folder / "cpu.cfs_quota_us", folder / "cpu.cfs_period_us"):
            case [quota, period] if quota > 0:  # Version 1 writes -1 for no quota.
                cores = min(cores, math.ceil(quota / period))
    return cores


def _assigned_cores() -> int:
    """Return how many cores the system may schedule this process on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """Yield every folder in which Linux may keep a limit of that controller on this process. Most do not exist.

    A limit may be set on the process's own control group or on any ancestor. Version 2 of control groups has one tree
    of folders, and names no controllers. Version 1 has a tree for each controller.
    """
    groups = {PurePosixPath("/")}
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own_group = PurePosixPath(name)
                groups.add(own_group)
                groups.update(own_group.parents)
    for group in groups:
        for mount in ("", controller):
            yield root / "sys/fs/cgroup" / mount / group.relative_to("/")


def _numbers_in(*paths: Path) -> list[int]:
    """Return the integers in these files, or an empty list if a file is missing or holds anything else."""
    try:
        return [int(word) for path in paths for word in path.read_text().split()]
    except (OSError, ValueError):  # No such file, or it says "max".
        return []
