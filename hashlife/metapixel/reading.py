"""Read back the pattern that a grid of metapixels is playing."""

from hashlife.api.loading import Source, load
from hashlife.errors import ArgumentError, FormatError, RuleError
from hashlife.geometry import compare, substitute
from hashlife.metapixel import tile
from hashlife.metapixel.origin import origin_comments, read_origin
from hashlife.metapixel.tile import PERIOD, PITCH, Cell
from hashlife.pattern import Pattern, changed, tree_of, two_state
from hashlife.rule import LIFE, Rule
from hashlife.runtime.lazy import lazy
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.quantities import count_of
from hashlife_rle.digits import to_text
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.reframe import height_for, reframe


def demetafy(pattern: Source, *, depth: int = 1, as_is: bool = False) -> Pattern:
    """Read the pattern that a grid of OTCA metapixels holds.

    Args:
        pattern: The grid, at the end of a period of 35,328 generations. It may be anything that `load` takes.
        depth: How many times to do this. With 2, the result is read again.
        as_is: Whether to return whatever the tiles hold, even if the pattern has outgrown them. No cell can be born
            beyond the rim, so a pattern that reaches it may go wrong.

    Returns:
        The pattern, under the rule that the tiles are programmed for. After k periods, its generation is k.

    Raises:
        FormatError: This is no intact grid, or it is between two periods, or the pattern may have outgrown it.
        RuleError: The grid is not in Life, or its tiles are not all programmed alike.
        ArgumentError: The depth makes no sense.

    Example:
        >>> demetafy("metapixel-galaxy").population
        48
    """
    depth = count_of(depth, "a depth")
    if not depth:
        raise ArgumentError("a depth must be at least 1")
    result = two_state(load(pattern), "a metapixel")
    for _ in range(depth):
        result = _demetafy_once(result, as_is)
    return result


def _demetafy_once(pattern: Pattern, as_is: bool) -> Pattern:
    """Return the pattern that the tiles play, and refuse it if it may have outgrown them.

    The *origin* is the pattern that `metafy` was given, which it keeps in the comments with the number of times that it
    was metafied. If that is more than once, the result is a grid too, and gets the origin in its own comments.
    """
    grid = _find_grid(pattern)
    periods, rest = divmod(pattern.generation, PERIOD)
    # A grid is found only at the end of a period. If the file's generation is no such time, it counts as unknown, or 0.
    generation = 0 if rest else periods
    played = changed(grid.tiles - grid.having(tile.WHEN_OFF), rule=grid.rule, generation=generation)

    origin = read_origin(pattern.comments)
    if origin and origin.depth > 1:
        played = played.with_notes(comments=origin_comments(origin.pattern, origin.depth - 1))
    if as_is or grid.is_new:
        return played
    can_replay = origin is not None and origin.depth == 1 and origin.pattern.rule == played.rule and generation > 0
    if origin and can_replay:
        _check_against_origin(played, origin.pattern)
    else:
        _check_against_display(played, grid)
    return played


def _check_against_origin(played: Pattern, origin: Pattern) -> None:
    """Refuse a pattern unless it is what its origin becomes. The grid may have been moved since it was made."""
    truth = origin.advance(played.generation)
    if truth != played and not compare.shift_between(tree_of(truth), tree_of(played), None, memory_cap()):
        raise _outgrown("has outgrown its grid")


def _check_against_display(played: Pattern, grid: "_TileGrid") -> None:
    """Refuse a pattern that the rim may have changed. The tiles show only its last two generations."""
    before = grid.having(tile.WHEN_IT_WAS_ON).with_rule(played.rule)
    if before.advance(1) != played:
        raise _outgrown("has outgrown its grid")
    if played.generation == 1:  # That check has covered its whole life.
        return
    inner = grid.tiles
    for direction in tile.DIRECTIONS:
        inner &= grid.tiles.shift(*direction)
    if (played | before) - inner.with_rule(played.rule):
        raise _outgrown("has reached the rim of its grid, which may have changed it")


def _outgrown(fault: str) -> FormatError:
    return FormatError(f"the pattern {fault}; metafy it with a wider margin, or read the tiles as they are (--as-is)")


def _find_grid(pattern: Pattern) -> "_TileGrid":
    """Cut a pattern into tiles, and refuse it unless they are all healthy."""
    if pattern.rule != LIFE:
        raise RuleError(f"metapixels work in Life, not in {pattern.rule}")
    if pattern.bounds:
        for overhang in (tile.OVERHANG, 0):  # The oldest files are cut off at the tiles' squares.
            grid = _TileGrid(pattern, pattern.bounds, overhang)
            if grid.tiles and grid.is_healthy:
                return grid
            if grid.tiles and pattern.generation % PERIOD:
                wait = -pattern.generation % PERIOD
                raise FormatError(f"generation {to_text(pattern.generation)} is between periods; run {wait} more first")
    raise FormatError(f"this is not a grid of intact OTCA metapixels at the end of a period of {PERIOD} generations")


class _TileGrid:
    """This is a pattern that is cut into tiles. A set of tiles is itself a `Pattern`, with one cell for each tile."""

    def __init__(self, pattern: Pattern, bounds: Box, overhang: int) -> None:
        """Cut the pattern so that the first tile's square begins `overhang` cells inside its bounds."""
        x = bounds.x + overhang
        y = bounds.y + overhang
        self._first_column = (x + PITCH // 2) // PITCH
        self._first_row = (y + PITCH // 2) // PITCH
        self._aligned = pattern.shift(PITCH * self._first_column - x, PITCH * self._first_row - y)
        """This is the pattern, moved by the least distance that puts the tiles where `metafy` would."""
        height = max(height_for(bounds.longer_side), tile.HEIGHT)
        self._tree = reframe(tree_of(pattern), x, y, height, memory_cap())
        """This is the pattern's tree, cut so that each tile's square is one node."""
        self.tiles = self.having(tile.ALWAYS_THERE)

    def having(self, cell: Cell) -> Pattern:
        """Return the tiles in which that cell is alive."""
        if not self._tree.root:
            return Pattern()
        from_first = Pattern(substitute.probe(self._tree, tile.HEIGHT, *cell, memory_cap()))
        return from_first.shift(self._first_column, self._first_row)

    @property
    def is_healthy(self) -> bool:
        """Say whether the pattern differs from a grid of blank tiles only where healthy tiles can differ."""
        differences = self._aligned ^ tile.tiled(self.tiles, tile.off_tile())
        return not differences - tile.tiled(self.tiles, tile.changeable())

    @lazy
    def is_new(self) -> bool:
        """Say whether the tiles have not yet run."""
        return self._all_have(tile.WHEN_NEW, self.tiles)

    @lazy
    def rule(self) -> Rule:
        """Return the rule that the tiles are programmed and wired for."""
        birth = [self._all_have(cell, self.tiles) for cell in tile.BIRTH_CELLS]
        survival = [self._all_have(cell, self.tiles) for cell in tile.SURVIVAL_CELLS]
        links = [direction for direction in tile.DIRECTIONS if self._is_linked(direction)]
        for suffix, corners in tile.LINKED_CORNERS.items():
            if links == tile.SIDES + corners:
                return Rule.parse(f"B{_digits(birth, len(links))}/S{_digits(survival, len(links))}{suffix}")
        raise RuleError(
            "the tiles are wired for a neighbourhood other than Moore's, von Neumann's or the hexagonal one"
        )

    def _is_linked(self, direction: Cell) -> bool:
        """Say whether the tiles count their neighbours in that direction."""
        if self.is_new:
            return self._all_have(tile.lighter(direction), self.tiles)
        dx, dy = direction
        with_neighbour = self.tiles & self.tiles.shift(-dx, -dy)
        return not with_neighbour or not self._all_have(tile.blocker(direction), with_neighbour)

    def _all_have(self, cell: Cell, tiles: Pattern) -> bool:
        """Return True if that cell is alive in all those tiles, and False if in none. Refuse anything between."""
        found = self.having(cell) & tiles
        if found and found.population != tiles.population:
            raise RuleError("the tiles are not all programmed alike, so they play no single rule")
        return bool(found)


def _digits(is_programmed: list[bool], neighbours: int) -> str:
    """Spell the counts that are programmed, as far as so many neighbours can reach them."""
    return "".join(str(count) for count in range(neighbours + 1) if is_programmed[count])
