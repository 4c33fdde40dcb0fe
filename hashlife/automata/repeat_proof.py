"""Prove that a walker repeats the same steps for ever, as an ant does on its highway.

Call those steps a *lap*. Say that a lap brings the walker back to its mode, moved by d, and visits the cells V. Its
*track* is V, V + d, V + 2d and so on: all the cells that it would visit in this lap and every later one. If after the
lap the track from V + d holds just what the track from V held before it, then the next lap is the same again, and so
on for ever. Nothing off the track matters.

`prove_repeat` trusts nothing that it is given. `repeats.py` has the guessing.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hashlife.automata.tiles import Bytes, Cell, TileGrid
from hashlife.automata.walker import Steps, Walker

Places = NDArray[np.int64]
"""This has a row of x and y for each cell."""
Marks = NDArray[np.int64]
"""This has a row of x, y and value for each cell that is not 0, in a fixed order."""

_MOST_MARKS = 1 << 18
"""A track with more is not examined, which keeps a proof within some 20 MB.

The marks on a true highway's track all lie among the cells of one lap, and are a small share of its steps.
"""
_STEPS_AT_ONCE = 1 << 17
"""A long lap is traced in slices of this many steps, which take a few megabytes."""
_KEY_ROW = 1 << 32
"""Near the walker, a cell is told by one number, y * _KEY_ROW + x."""


@dataclass(frozen=True)
class Repeat:
    """This says that from the step `proved_at` on, a walker goes through the same lap for ever."""

    proved_at: int
    period: int
    displacement: Cell
    gain: int
    """Each lap leaves this many more cells that are not 0."""
    notes: Bytes = field(repr=False, compare=False)
    """These are the notes of a lap."""
    marks: Marks = field(repr=False, compare=False)
    """These are on the track when a lap begins, counted from the walker."""


def prove_repeat(walker: Walker, notes: Bytes, walk: Callable[[int], Bytes]) -> Repeat | None:
    """Check the guess that the walker will repeat these notes for ever, from where it stands. None refuses it.

    This takes the walker up to one lap further, by way of `walk`, which returns the notes of the steps that it took.
    """
    mode = walker.mode
    track = Track(walker.steps_of(mode, notes))
    marks_before = track.marks(walker.grid, walker.position)
    if marks_before is None:
        return None
    cells_before = walker.grid.count_nonzero()

    true_notes = walk(len(notes))
    if not np.array_equal(true_notes, notes):  # Then we have looked at the wrong track.
        return None
    if walker.mode != mode:
        return None
    marks_after = track.marks(walker.grid, walker.position)
    if marks_after is None or not np.array_equal(marks_after, marks_before):
        return None
    gain = walker.grid.count_nonzero() - cells_before
    return Repeat(walker.steps, len(notes), track.shift, gain, notes, marks_before)


class Track:
    """A track is all the cells that some steps visit if they are repeated for ever. It begins at (0, 0).

    Cells that differ by a multiple of the lap's shift lie in one *lane*. So a cell is a lane and a number of laps along
    it. The track is a finite set of lanes, each from the first cell that a lap visits in it onwards.
    """

    def __init__(self, steps: Steps) -> None:
        dx, dy = steps.sum(axis=0, dtype=np.int64).tolist()
        self.shift: Cell = (dx, dy)
        lanes, laps = self._lanes_and_laps(_visited_cells(steps))
        by_laps = laps.argsort()
        self._lane_keys, firsts = np.unique(_keys_of(lanes[by_laps]), return_index=True)
        self._first_laps = laps[by_laps][firsts]
        self._reach = int(np.abs(lanes).max())

    def marks(self, grid: TileGrid, start: Cell) -> Marks | None:
        """Return the cells that are not 0 on the track from `start`, counted from there. None if there are too many."""
        tiles = grid.tiles()
        near_tiles = tiles[self._may_cross(tiles[:, :2] * grid.side - start, grid.side)]
        found = [np.zeros((0, 3), np.int64)]
        count = 0
        for some_tiles, contents in grid.contents(near_tiles):
            for tile, values in zip(some_tiles, contents, strict=True):
                rows, columns = np.nonzero(values)
                cells = np.stack([columns, rows], axis=1) + (tile[:2] * grid.side - start)
                on_track = np.column_stack([cells, values[rows, columns]])[self._holds(cells)]
                found.append(on_track)
                count += len(on_track)
                if count > _MOST_MARKS:
                    return None
        marks = np.concatenate(found)
        return np.take(marks, np.lexsort(marks.T), axis=0)

    def _holds(self, cells: Places) -> NDArray[np.bool_]:
        """Return for each cell whether it is on the track. The cells must be near its lanes, or keys would clash."""
        lanes, laps = self._lanes_and_laps(cells)
        keys = _keys_of(lanes)
        nearest = self._lane_keys.searchsorted(keys).clip(max=len(self._lane_keys) - 1)
        is_in_a_lane: NDArray[np.bool_] = self._lane_keys[nearest] == keys
        is_far_enough_along: NDArray[np.bool_] = laps >= self._first_laps[nearest]
        return is_in_a_lane & is_far_enough_along

    def _may_cross(self, corners: Places, side: int) -> NDArray[np.bool_]:
        """Return for each tile, given its corner, whether the track may cross it. This errs only towards yes."""
        lanes, laps = self._lanes_and_laps(corners)
        # A tile's cells are less than `side` from its corner, so they are less than `side` laps from it too. Going
        # back by those laps moves them less than `side` and one shift again.
        slack = 2 * side + max(map(abs, self.shift))
        is_near_a_lane: NDArray[np.bool_] = np.abs(lanes).max(axis=1) <= self._reach + slack
        is_far_enough_along: NDArray[np.bool_] = laps >= self._first_laps.min() - side
        return is_near_a_lane & is_far_enough_along

    def _lanes_and_laps(self, cells: Places) -> tuple[Places, NDArray[np.int64]]:
        """Write each cell as `lane + laps * shift`, where the lane is given by its cell that is level with the start.

        Without a shift, each cell is a lane of its own.
        """
        if self.shift == (0, 0):
            return cells, np.zeros(len(cells), np.int64)
        longer_axis = int(np.argmax(np.abs(self.shift)))
        laps = cells[:, longer_axis] // self.shift[longer_axis]
        return cells - np.outer(laps, self.shift), laps


def _visited_cells(steps: Steps) -> Places:
    """Return each cell from which one of these steps is taken, once, if the first is taken from (0, 0)."""
    visited = np.zeros((0, 2), np.int64)
    position = np.zeros(2, np.int64)
    for start in range(0, len(steps), _STEPS_AT_ONCE):
        some = steps[start : start + _STEPS_AT_ONCE]
        reached = position + some.cumsum(axis=0, dtype=np.int64)
        position = reached[-1]
        visited = np.concatenate([visited, reached - some])
        _, distinct = np.unique(_keys_of(visited), return_index=True)
        visited = visited[distinct]
    return visited


def _keys_of(cells: Places) -> NDArray[np.int64]:
    return cells[:, 1] * _KEY_ROW + cells[:, 0]
