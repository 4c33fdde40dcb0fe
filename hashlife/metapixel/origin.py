"""Write and read the comment in which a metafied pattern carries its *origin*, the pattern that it was made from.

A grid of tiles cannot tell whether its pattern once touched the rim and was changed by it. With the origin at hand,
that is easily checked.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hashlife.api.loading import parse
from hashlife.errors import HashlifeError
from hashlife.pattern import Pattern, tree_of

_LINE = re.compile(r"\s*metafied (?P<depth>[0-9]{1,3}) deep from: (?P<text>.*)")
_MOST_RLE_CELLS = 10_000
"""Up to so many cells, the origin is written as RLE, which people can read. Beyond that, macrocell is shorter."""
_LARGEST_TREE = 1 << 20
"""An origin whose tree has more bytes is left out, so that the comments stay within the limit on their size."""


class Origin(NamedTuple):
    """An origin gives the pattern that a grid was made from, and how many times it was metafied."""

    pattern: Pattern
    depth: int


def origin_comments(pattern: Pattern, depth: int) -> list[str]:
    """Return the comments that record an origin. There are none if it is too large."""
    if tree_of(pattern).nbytes > _LARGEST_TREE:
        return []
    without_notes = Pattern(tree_of(pattern), pattern.rule)
    text = without_notes.to_text("rle" if pattern.population <= _MOST_RLE_CELLS else "mc")
    return [f"metafied {depth} deep from: {line}" for line in text.splitlines()]


def read_origin(comments: Sequence[str]) -> Origin | None:
    """Return the origin that the comments record, or None if there is none or someone has spoilt it."""
    lines = [line for line in map(_LINE.fullmatch, comments) if line]
    if not lines:
        return None
    try:
        return Origin(parse("\n".join(line["text"] for line in lines)), int(lines[0]["depth"]))
    except HashlifeError:
        return None
