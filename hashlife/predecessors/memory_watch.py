"""Watch the memory of the whole process, since a solver grows as it learns and cannot be asked by how much."""

import psutil

from hashlife.runtime.limits import memory_cap

_SLACK_BYTES = 16 << 20
"""The allocator may hold so much beside the cap. It is within what the manual allows for Python and its libraries."""


class MemoryWatch:
    """It tells whether the process has grown by more than the memory cap since the watch was made."""

    def __init__(self) -> None:
        self._process = psutil.Process()
        self._ceiling = self._resident_bytes() + memory_cap() + _SLACK_BYTES

    @property
    def is_over_cap(self) -> bool:
        return self._resident_bytes() > self._ceiling

    def accept_present_size(self) -> None:
        """Call this after freeing a solver. Its memory is used again, but may not be given back to the system."""
        self._ceiling = max(self._ceiling, self._resident_bytes() + _SLACK_BYTES // 2)

    def _resident_bytes(self) -> int:
        return int(self._process.memory_info().rss)
