"""Undo and redo, over immutable versions of a pattern."""

from dataclasses import dataclass

from hashlife.pattern import Pattern, tree_of
from hashlife.runtime.limits import memory_cap
from hashlife.viewer.storage import File

_MOST_VERSIONS = 1000


@dataclass(frozen=True, eq=False)
class Version:
    file: File
    starts: tuple[Pattern, ...]
    """As it was loaded, and after each edit in a later generation. The pattern has evolved from the last."""
    pattern: Pattern
    is_work: bool = False
    """Whether it was edited, stored or long in the making. Loading another pattern then leaves its file alone."""
    is_playing: bool = False
    """Whether single steps led here. A row of them is undone as one."""


def within_memory(patterns: list[Pattern], least: int) -> int:
    """How many of them, from the last, may be kept."""
    room = memory_cap() // 16
    for kept, pattern in enumerate(reversed(patterns)):
        room -= tree_of(pattern).nbytes
        if kept >= least and (room < 0 or kept == _MOST_VERSIONS):
            return kept
    return len(patterns)


class History:
    def __init__(self, present: Version) -> None:
        self.present = present
        self.past: list[Version] = []
        self.future: list[Version] = []

    def add(self, version: Version) -> None:
        if not (version.is_playing and self.present.is_playing):
            self.past.append(self.present)
            del self.past[: -within_memory([old.pattern for old in self.past], least=2)]
        self.present, self.future = version, []

    def undo(self) -> None:
        self._move(self.past, self.future)

    def redo(self) -> None:
        self._move(self.future, self.past)

    def _move(self, source: list[Version], target: list[Version]) -> None:
        if source:
            target.append(self.present)
            self.present = source.pop()
