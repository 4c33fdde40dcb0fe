"""Turn a pattern into a grid of metapixels."""

from hashlife.api.loading import Source, load
from hashlife.errors import ArgumentError, LimitError, RuleError
from hashlife.geometry import substitute
from hashlife.metapixel import tile
from hashlife.metapixel.origin import origin_comments
from hashlife.pattern import Pattern, two_state
from hashlife.rule import Rule
from hashlife.rules import notation
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.quantities import Count, count_of
from hashlife_rle.tree.box import ONE_CELL

DEFAULT_MARGIN = 4
"""This leaves room for the sparks of most oscillators, and for a few periods of a ship."""
DEEPEST = 8
"""A period at this depth has over 10^36 generations. The limit only stops a mistyped depth from taking for ever."""
_CREDIT = f"A grid of Brice Due's OTCA metapixels, which take {tile.PERIOD:,} generations for each of their own."


def metafy(
    pattern: Source, *, rule: Rule | str | None = None, margin: Count = DEFAULT_MARGIN, depth: int = 1
) -> Pattern:
    """Build a Life pattern that plays another pattern, with a metapixel of 2048x2048 cells for each cell.

    Args:
        pattern: A `Pattern`, or anything that `load` takes.
        rule: The rule to play, instead of the pattern's own. It must count its neighbours, and have no grid.
        margin: How many off tiles to add on every side, for the pattern to grow into.
        depth: How many times to do this. With 2, the result is metafied again.

    Returns:
        The grid of tiles, which takes 35,328 generations for each of the pattern's. The tile for the cell (x, y) has
        its corner at (2048x, 2048y).

    Raises:
        RuleError: Metapixels cannot play the rule.
        ArgumentError: The margin or the depth makes no sense.
        LimitError: The depth is above 8, or the result does not fit under the memory cap.

    Example:
        >>> metafy("glider", margin=0).bounds.width
        6154
    """
    played = two_state(load(pattern, rule=rule), "a metapixel")
    margin = count_of(margin, "a margin")
    depth = count_of(depth, "a depth")
    if not depth:
        raise ArgumentError("a depth must be at least 1")
    if depth > DEEPEST:
        raise LimitError(f"a depth must be at most {DEEPEST}")
    result = _metafy_once(played, margin)
    for _ in range(depth - 1):
        result = _metafy_once(result, margin=1)  # A grid of tiles never leaves its bounding box.
    name = f"{played.name}, metafied" if played.name else None
    return result.with_notes(name=name, comments=[_CREDIT, *origin_comments(played, depth)])


def _metafy_once(pattern: Pattern, margin: int) -> Pattern:
    """Lay off tiles over the whole box, and switch on those of the live cells."""
    box = (pattern.bounds or ONE_CELL).pad(margin)
    every_cell = Pattern(substitute.solid(box, memory_cap()))
    return tile.tiled(every_cell, _off_tile_for(pattern.rule)) ^ tile.tiled(pattern, tile.switch())


def _off_tile_for(rule: Rule) -> Pattern:
    if rule.grid:
        raise RuleError(f"metapixels cannot play the bounded grid of {rule}; give a rule without one")
    for suffix, neighbours in notation.NEIGHBOURS.items():
        if counts := notation.counts_of(rule.life_like.table, neighbours):
            birth, survival = counts
            return tile.off_tile(birth, survival, suffix)
    raise RuleError(f"metapixels only count their neighbours, so they cannot play {rule}")
