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
from hashlife_rle.tree.reframe import height_for, reframe


def demetafy(pattern: Source, *, depth: int = 1, as_is: bool = False) -> Pattern:
    """The pattern that the tiles hold, in their rule. After k periods, its generation is k.

    Beyond the rim no cell can be born, so a pattern that reaches it may go wrong. That is an error,
    unless `as_is` asks for whatever the tiles hold.
    """
    if not (depth := count_of(depth, "a depth")):
        raise ArgumentError("a depth must be at least 1")
    result = two_state(load(pattern), "a metapixel")
    for _ in range(depth):
        result = _demetafy_once(result, as_is)
    return result


def _demetafy_once(pattern: Pattern, as_is: bool) -> Pattern:
    grid = _find_grid(pattern)
    laps, rest = divmod(pattern.generation, PERIOD)
    played = changed(grid.tiles - grid.having(tile.WHEN_OFF), rule=grid.rule, generation=0 if rest else laps)
    origin, depth = read_origin(pattern.comments) or (None, 1)
    if origin is not None and depth > 1:
        played = played.with_notes(comments=origin_comments(origin, depth - 1))
    if as_is or grid.is_new:
        return played
    if origin is not None and depth == 1 and played.generation and origin.rule == played.rule:
        truth = origin.advance(played.generation)
        is_true = truth == played or compare.shift_between(tree_of(truth), tree_of(played), None, memory_cap())
        fault = None if is_true else "has outgrown its grid"
    else:
        fault = _doubt(grid, played)
    if fault:
        raise FormatError(
            f"the pattern {fault}; metafy it with a wider margin, or read the tiles as they are (--as-is)"
        )
    return played


def _doubt(grid: "_Grid", played: Pattern) -> str | None:
    """Without its origin, only the present state and the one on the display are known."""
    before = grid.having(tile.WHEN_IT_WAS_ON).with_rule(played.rule)
    if before.advance(1) != played:
        return "has outgrown its grid"
    inner = grid.tiles
    for direction in tile.SIDES + tile.CORNERS:
        inner &= grid.tiles.shift(*direction)
    if played.generation != 1 and (played | before) - inner.with_rule(played.rule):
        return "has reached the rim of its grid, which may have changed it"
    return None


def _find_grid(pattern: Pattern) -> "_Grid":
    if pattern.rule != LIFE:
        raise RuleError(f"metapixels work in Life, not in {pattern.rule}")
    if pattern.bounds:
        for overhang in (tile.OVERHANG, 0):  # The oldest files are cut off at the tiles' squares.
            grid = _Grid(pattern, pattern.bounds.x + overhang, pattern.bounds.y + overhang)
            if grid.tiles and grid.is_healthy:
                return grid
            if grid.tiles and pattern.generation % PERIOD:
                wait = -pattern.generation % PERIOD
                raise FormatError(f"generation {to_text(pattern.generation)} is between periods; run {wait} more first")
    raise FormatError(f"this is not a grid of intact OTCA metapixels at the end of a period of {PERIOD} generations")


class _Grid:
    """The pattern, cut into tiles whose squares have a corner at (x, y)."""

    def __init__(self, pattern: Pattern, x: int, y: int) -> None:
        assert pattern.bounds
        self._first = ((x + PITCH // 2) // PITCH, (y + PITCH // 2) // PITCH)
        self._pattern = pattern.shift(PITCH * self._first[0] - x, PITCH * self._first[1] - y)
        height = max(height_for(pattern.bounds.longer_side), tile.HEIGHT)
        self.tree = reframe(tree_of(pattern), x, y, height, memory_cap())
        self.tiles = self.having(tile.ALWAYS_THERE)

    def having(self, cell: Cell) -> Pattern:
        """The tiles in which that cell is alive."""
        if not self.tree.root:
            return Pattern()
        return Pattern(substitute.probe(self.tree, tile.HEIGHT, *cell, memory_cap())).shift(*self._first)

    @property
    def is_healthy(self) -> bool:
        return not (self._pattern ^ tile.tiled(self.tiles, tile.off_tile())) - tile.tiled(self.tiles, tile.changeable())

    @lazy
    def is_new(self) -> bool:
        return self._all_have(tile.WHEN_NEW, self.tiles)

    @lazy
    def rule(self) -> Rule:
        birth, survival = (
            [count for count, cell in enumerate(cells) if self._all_have(cell, self.tiles)]
            for cells in (tile.BIRTH_CELLS, tile.SURVIVAL_CELLS)
        )
        links = [direction for direction in tile.SIDES + tile.CORNERS if self._is_linked(direction)]
        for suffix, corners in tile.NEIGHBOURHOODS.items():
            if links == tile.SIDES + corners:
                spelled = ("".join(str(count) for count in part if count <= len(links)) for part in (birth, survival))
                return Rule.parse("B{}/S{}".format(*spelled) + suffix)
        raise RuleError(
            "the tiles are wired for a neighbourhood other than Moore's, von Neumann's or the hexagonal one"
        )

    def _is_linked(self, direction: Cell) -> bool:
        if self.is_new:
            return self._all_have(tile.lighter(direction), self.tiles)
        with_neighbour = self.tiles & self.tiles.shift(-direction[0], -direction[1])
        return not with_neighbour or not self._all_have(tile.blocker(direction), with_neighbour)

    def _all_have(self, cell: Cell, tiles: Pattern) -> bool:
        """False if none has it. If only some do, they play no single rule."""
        found = self.having(cell) & tiles
        if found and found.population != tiles.population:
            raise RuleError("the tiles are not all programmed alike, so they play no single rule")
        return bool(found)
