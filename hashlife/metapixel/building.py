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
DEEPEST = 8
_CREDIT = f"A grid of Brice Due's OTCA metapixels, which take {tile.PERIOD:,} generations for each of their own."


def metafy(
    pattern: Source, *, rule: Rule | str | None = None, margin: Count = DEFAULT_MARGIN, depth: int = 1
) -> Pattern:
    """A Life pattern that plays `pattern`, with `margin` off tiles on every side for it to grow into.

    The tile for the cell (x, y) has its corner at (2048x, 2048y). With a `depth` above 1, the result is
    metafied again.
    """
    pattern = two_state(load(pattern, rule=rule), "a metapixel")
    margin, depth = count_of(margin, "a margin"), count_of(depth, "a depth")
    if not depth:
        raise ArgumentError("a depth must be at least 1")
    if depth > DEEPEST:
        raise LimitError(f"a depth must be at most {DEEPEST}")
    result = _metafy_once(pattern, margin)
    for _ in range(depth - 1):
        result = _metafy_once(result, 1)  # A grid of tiles never leaves its bounding box.
    name = pattern.name and f"{pattern.name}, metafied"
    return result.with_notes(name=name, comments=[_CREDIT, *origin_comments(pattern, depth)])


def _metafy_once(pattern: Pattern, margin: int) -> Pattern:
    grid = substitute.solid((pattern.bounds or ONE_CELL).pad(margin), memory_cap())
    return tile.tiled(Pattern(grid), _programmed(pattern.rule)) ^ tile.tiled(pattern, tile.switch())


def _programmed(rule: Rule) -> Pattern:
    if rule.grid:
        raise RuleError(f"metapixels cannot play the bounded grid of {rule}; give a rule without one")
    for suffix, neighbours in notation.NEIGHBOURS.items():
        if counts := notation.counts_of(rule.life_like.table, neighbours):
            return tile.off_tile(*counts, suffix)
    raise RuleError(f"metapixels only count their neighbours, so they cannot play {rule}")
