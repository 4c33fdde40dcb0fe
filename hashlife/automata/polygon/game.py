"""A `Game` steps the polygon game. A cell changes at most four times, so only tiles near a change are stepped."""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from hashlife.automata.polygon.stepping import (
    EMPTY,
    LEVEL,
    MOST_WOKEN,
    SCRATCH_SHAPE,
    TILE_BYTES,
    Commit,
    Fence,
    commit_tiles,
    step_tiles,
)
from hashlife.automata.tiles import Bytes, TileGrid
from hashlife.errors import ArgumentError
from hashlife.runtime.budget import Budget
from hashlife.runtime.quantities import whole_number

SHAPES = ("square", "triangle", "hexagon", "octagon")
"""These are the names of the states from 1 up."""

_NEVER = 9
"""No cell has this many neighbours."""
_UNBOUNDED = 1 << 60
"""No shape ever gets this far from the start."""
_CELLS_AT_ONCE = 1 << 16
"""The start is copied to the grid in slices of this many cells, which take a few megabytes."""
_BYTES_PER_ACTIVE_TILE = TILE_BYTES + 40 * MOST_WOKEN
"""Stepping a tile takes room for its next cells, and for listing and sorting the tiles that it may wake."""


@dataclass(frozen=True)
class Thresholds:
    """These are the least numbers of neighbours that each change needs, from 0 to 9, where 9 means never.

    Raises:
        ArgumentError: A threshold is not from 0 to 9, or that for Squares is 0, which would fill the whole plane.

    Example:
        >>> hl.polygon(generations=60, thresholds=hl.Thresholds(octagon=9)).counts["octagon"]
        0
    """

    square: int = 2
    """An empty cell becomes a Square among this many Squares."""
    triangle: int = 3
    """A Square becomes a Triangle among this many Squares and Triangles."""
    hexagon_triangles: int = 1
    """A Triangle becomes a Hexagon among this many Triangles, if it also has `hexagon_squares`."""
    hexagon_squares: int = 1
    """A Triangle becomes a Hexagon among this many Squares, if it also has `hexagon_triangles`."""
    octagon: int = 8
    """A Hexagon becomes an Octagon among this many Hexagons."""

    def __post_init__(self) -> None:
        all_in_range = all(0 <= whole_number(value, "a threshold") <= _NEVER for value in astuple(self))
        if not all_in_range or self.square == 0:
            raise ArgumentError("a threshold must be from 0 to 9, where 9 is never, and that for Squares at least 1")


class Game:
    """This is a game in progress, whose start has its corner at (0, 0).

    With a `size`, all cells outside the box of that width and height stay empty.
    """

    def __init__(self, start: Bytes, thresholds: Thresholds, size: tuple[int, int] | None) -> None:
        self.grid = TileGrid(LEVEL)
        self.generation = 0
        self._lay_out(start)
        self._thresholds = np.array(astuple(thresholds), np.uint8)
        if size:
            self._fence = Fence(left=0, top=0, end_x=size[0], end_y=size[1])
        else:
            self._fence = Fence(left=-_UNBOUNDED, top=-_UNBOUNDED, end_x=_UNBOUNDED, end_y=_UNBOUNDED)
        self._scratch = np.zeros(SCRATCH_SHAPE, np.uint8)
        # The active tiles are those that may change in the next generation, each given by its column and row.
        tiles = self.grid.tiles()[:, :2]
        offsets = np.array([(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)])
        self._active = _distinct(np.concatenate([tiles + offset for offset in offsets]))

    def _lay_out(self, start: Bytes) -> None:
        states = start.reshape(-1)
        for first in range(0, len(states), _CELLS_AT_ONCE):
            places = first + np.flatnonzero(states[first : first + _CELLS_AT_ONCE])
            ys, xs = np.divmod(places, start.shape[1])
            self.grid.write(xs, ys, states[places])

    def counts(self) -> dict[str, int]:
        """Return how many cells have each shape, by its name."""
        return {shape: self.grid.count(state) for state, shape in enumerate(SHAPES, EMPTY + 1)}

    def advance(self, generations: int, budget: Budget) -> None:
        """Go on by that many generations. Once nothing can change any more, the rest take no time."""
        goal = self.generation + generations
        for done in range(generations):
            if not len(self._active):
                break
            self._step()
            self.generation += 1
            budget.report(done)
        self.generation = goal

    def _step(self) -> None:
        """Work out the next cells of all active tiles, and only then store them, since all cells change at once."""
        grid = self.grid
        working_bytes = len(self._active) * _BYTES_PER_ACTIVE_TILE
        grid.require_room(working_bytes)
        later = np.empty((len(self._active), TILE_BYTES), np.uint8)
        step_tiles(grid.slots, self._active, self._thresholds, self._fence, self._scratch, later)
        woken = np.empty((MOST_WOKEN * len(self._active), 2), np.int64)
        commit = Commit()
        while not commit_tiles(grid.spare, grid.slots, self._active, later, woken, commit):
            grid.grow(beside=working_bytes)
        self._active = _distinct(woken[: commit.woken])


def _distinct(tiles: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return each row of column and row once. Sorting them as single numbers is much quicker than `np.unique`."""
    half = 1 << 31
    keys = np.sort((tiles[:, 1] << 32) + (tiles[:, 0] + half))
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    rows, columns = np.divmod(keys[is_first], 1 << 32)
    return np.stack([columns - half, rows], axis=1)
