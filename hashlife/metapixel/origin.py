"""The comment in which a metafied pattern carries what it was made from.

A grid of tiles cannot tell whether its pattern once touched the rim and was changed by it. With its
origin at hand, that is easily checked.
"""

import re

from hashlife.api.loading import parse
from hashlife.errors import HashlifeError
from hashlife.pattern import Pattern, tree_of

_LINE = re.compile(r"\s*metafied ([0-9]{1,3}) deep from: (.*)")
_MOST_RLE_CELLS = 10_000
_LARGEST_TREE = 1 << 20


def origin_comments(pattern: Pattern, depth: int) -> list[str]:
    if tree_of(pattern).nbytes > _LARGEST_TREE:
        return []
    bare = Pattern(tree_of(pattern), pattern.rule)
    lines = bare.to_text("rle" if pattern.population <= _MOST_RLE_CELLS else "mc").splitlines()
    return [f"metafied {depth} deep from: {line}" for line in lines]


def read_origin(comments: tuple[str, ...]) -> tuple[Pattern, int] | None:
    """The origin and its depth. None if there is none, or someone has spoilt the comment."""
    lines = list(filter(None, map(_LINE.fullmatch, comments)))
    try:
        return (parse("\n".join(line[2] for line in lines)), int(lines[0][1])) if lines else None
    except HashlifeError:
        return None
