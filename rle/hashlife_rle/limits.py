"""These are the fixed limits, and the check against the caller's memory cap."""

from hashlife_rle.errors import LimitError, MemoryCapError

NUMBER_BITS = 20_000
"""Generations and coordinates stay below 2 to this power."""

MAX_LEVEL = NUMBER_BITS + 4
"""This is the level of the deepest tree. It has room for every coordinate, wherever its corner lies."""

MAX_TEXT_BYTES = 1 << 30
"""One file may hold this much text, unpacked. The limit stops a tiny gzip file from keeping us busy for hours."""

MAX_COMMENT_BYTES = 16 << 20
"""One file may hold this much text that is not cells. Unlike cells, all of it is kept as it is."""

MAX_COMMENT_LINES = 1_000_000
"""Comments have this limit too, because even an empty one takes time and memory."""

MAX_LINE_BYTES = 8 << 20
"""A line is held in memory whole, so it may be only this long, except among the cells of an RLE."""

MAX_SOLID_CELLS = 1 << 28
"""So many cells of an RLE may lie in long unbroken runs, whose cost the file's size does not bound."""


def require_memory(needed: int, cap: int, what: str = "the pattern") -> None:
    """Refuse work that needs more bytes than the cap allows. `what` begins the message."""
    if needed > cap:
        raise MemoryCapError(f"{what} does not fit under the memory cap")


def require_comment_size(size: int, lines: int = 0) -> None:
    """Refuse comments that have too many bytes or too many lines."""
    if size > MAX_COMMENT_BYTES:
        raise LimitError(f"the comments pass the limit of {MAX_COMMENT_BYTES >> 20}M")
    if lines > MAX_COMMENT_LINES:
        raise LimitError(f"the comments pass the limit of {MAX_COMMENT_LINES:,} lines")


def require_text_size(size: int, format_name: str) -> None:
    """Refuse to write what could not be read back."""
    if size > MAX_TEXT_BYTES:
        raise LimitError(
            f"as {format_name} this would pass the limit of {MAX_TEXT_BYTES >> 30}G; save it as macrocell (.mc)"
        )
