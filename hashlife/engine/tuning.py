"""The engine's thresholds. Tests lower them, so that small patterns take the paths of large ones."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    work_per_slice: int = 1 << 16
    """Nodes between two looks at Ctrl-C and the clock: some hundredths of a second."""
    work_alone: int = 1 << 15
    """Nodes that a step must take before it is worth more threads."""
    share_of_stacks: float = 1 / 8
    """Of the cap, for the further threads' stacks."""
    least_shared_rows: int = 1 << 16
    """A smaller table is indexed by one thread."""
    thrashing_window: int = 32
    """Collections over which progress is judged."""
    steps_remembered: int = 1024
    always_kept_bytes: int = 32 << 20
    """After so many steps, memos beyond so many bytes may be dropped, so that a long loop's memory levels off."""
    largest_board_bytes: int = 1 << 30
    bytes_to_choose: int = 4 << 20
    """Of blocks stepped, before the algorithm is first reviewed."""
    least_direct_bytes: int = 8 << 10
    """Of new blocks in one pass, for a pattern on the plane to be worth a board."""
    new_share_to_enter: float = 0.6
    new_share_to_leave: float = 0.3
    """Of the tiles that have cells, and of the blocks that a board steps."""
    always_direct: bool = False
    work_before_shortcut: int = 1 << 20
    """Nodes that a rule's steps must take before streams are looked for."""
    search_factor: int = 1024
    """At each height, looking in vain takes one part in so many of the work. With 0, every node is looked at."""


@dataclass
class Statistics:
    """What an engine has done. On one thread it is the same every time."""

    solved: int = 0
    solved_by_helpers: int = 0
    solved_by_shortcut: int = 0
    collections: int = 0
    boards: int = 0
    copies_out: int = 0
