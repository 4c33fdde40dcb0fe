"""The grid of an ant that repeats itself, at any time and without walking.

It has three parts: what lies off the track and never changes, a trail that each lap leaves behind for good, and a
head that moves along with the ant.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hashlife.automata.ant.run import STEPS, Ant
from hashlife.automata.repeats import Cell, Repeat
from hashlife.automata.tiles import Bytes, TileGrid
from hashlife.render.framing import View
from hashlife_rle.tree.box import ONE_CELL, Box
from hashlife_rle.tree.quadtree import moved

Places = NDArray[np.int64]

_WALKED_LEVEL = 41
_WALKED = ONE_CELL.pad(1 << _WALKED_LEVEL)
"""No ant gets beyond this by single steps."""


def grid_window(grid: TileGrid, view: View) -> Bytes:
    """Like `TileGrid.window`, also for views beyond machine integers."""
    if view.level <= _WALKED_LEVEL and view.cells.intersect(_WALKED):
        return grid.window(view.cells, 1 << view.level)
    window = np.zeros((view.window.height, view.window.width), np.uint8)
    if view.window.intersect(ONE_CELL):
        window[-view.window.y, -view.window.x] = 1
    return window


def _paint(window: Bytes, view: View, corner: Cell, places: Places, colours: Bytes) -> None:
    left, top, width, height = view.cells
    xs, ys = moved(places[:, 0], corner[0] - left), moved(places[:, 1], corner[1] - top)
    if view.level > _WALKED_LEVEL:
        xs, ys = xs.astype(object), ys.astype(object)
    seen = (xs >= 0) & (xs < width) & (ys >= 0) & (ys < height) & (colours > 0)
    window[(ys[seen] >> view.level).astype(int), (xs[seen] >> view.level).astype(int)] = colours[seen]


def _box_of(places: Places) -> list[Box]:
    return [Box.spanning(*places.min(axis=0).tolist(), *places.max(axis=0).tolist())] if len(places) else []


class Laps:
    """Places count from where the ant began its lap."""

    def __init__(self, ant: Ant, repeat: Repeat) -> None:
        """The ant must stand where the repeat was proved, and is of no use afterwards."""
        self.first_step, self.corner, self.shift = ant.steps, ant.position, repeat.displacement
        steps = list(ant.steps_of(ant.state, repeat.notes))
        self._states, self._path = [ant.state, *map(STEPS.index, steps)], np.array([(0, 0), *steps]).cumsum(axis=0)
        self._written = ((repeat.notes.astype(int) + 1) % len(ant.rule)).astype(np.uint8)
        track = np.array(repeat.track, np.int64).reshape(-1, 3)
        self.head, indices = np.unique(np.vstack([self._path[:-1], track[:, :2]]), axis=0, return_inverse=True)
        self._visits, marked = np.split(indices.reshape(-1), [repeat.period])
        self._colours = np.zeros(len(self.head), np.uint8)
        self._colours[marked] = track[:, 2]

        after, carried = self._colours_after(repeat.period), set(map(tuple, (track[:, :2] + self.shift).tolist()))
        is_left = (after > 0) & np.array([tuple(place) not in carried for place in self.head.tolist()])
        self.trail, self.trail_colours = self.head[is_left], after[is_left]

        xs, ys = (track[:, :2] + self.corner).T
        ant.grid.write(xs, ys, np.zeros(len(xs), np.uint8))
        self.rest, self._rest_cells, self.rest_bounds = ant.grid, ant.grid.count_nonzero(), ant.grid.bounds()

    def at(self, steps: int) -> "Moment":
        laps, phase = divmod(steps - self.first_step, len(self._visits))
        (x, y), (dx, dy), colours = self.corner_of(laps), self._path[phase].tolist(), self._colours_after(phase)
        cells = self._rest_cells + laps * len(self.trail) + int(np.count_nonzero(colours))
        return Moment(self, steps, laps, (x + dx, y + dy), self._states[phase], cells, colours)

    def corner_of(self, lap: int) -> Cell:
        return self.corner[0] + lap * self.shift[0], self.corner[1] + lap * self.shift[1]

    def _colours_after(self, steps: int) -> Bytes:
        colours = self._colours.copy()
        visited, last = np.unique(self._visits[:steps][::-1], return_index=True)
        colours[visited] = self._written[:steps][::-1][last]
        return colours


@dataclass(frozen=True, eq=False)
class Moment:
    _laps: Laps
    steps: int
    lap: int
    position: Cell
    state: int
    cells: int
    _head_colours: Bytes

    def bounds(self) -> Box | None:
        laps = self._laps
        boxes = [box.shift(*laps.corner_of(self.lap)) for box in _box_of(laps.head[self._head_colours > 0])]
        for lap in (0, self.lap - 1) if self.lap else ():
            boxes += [box.shift(*laps.corner_of(lap)) for box in _box_of(laps.trail)]
        boxes += filter(None, [laps.rest_bounds])
        return Box.union(*boxes) if boxes else None

    def window(self, view: View) -> Bytes:
        laps, window = self._laps, grid_window(self._laps.rest, view)
        for box in _box_of(laps.trail):
            shown = self._laps_in(view.cells, box.shift(*laps.corner))
            # Where a pixel holds many laps, a few of them mark it, and where it is wider than the trail, one cell.
            stride = max((1 << view.level) // (2 * max(map(abs, laps.shift))), 1)
            cells = 1 if view.level > box.longer_side.bit_length() else len(laps.trail)
            count = max(-((shown.start - shown.stop) // stride), 0)
            kind = object if view.level > _WALKED_LEVEL else np.int64
            offsets = np.arange(count).astype(kind)[:, None, None] * stride * np.array(laps.shift, kind)
            places, colours = offsets + laps.trail[:cells].astype(kind), np.tile(laps.trail_colours[:cells], count)
            _paint(window, view, laps.corner_of(shown.start), places.reshape(-1, 2), colours)
        _paint(window, view, laps.corner_of(self.lap), laps.head, self._head_colours)
        return window

    def _laps_in(self, cells: Box, trail: Box) -> range:
        """Those whose trails may meet the cells, given the box of the first."""
        axis = int(abs(self._laps.shift[1]) > abs(self._laps.shift[0]))
        gaps = (cells[axis] - trail[axis] - trail[axis + 2], cells[axis] + cells[axis + 2] - trail[axis])
        first, last = sorted(gap // self._laps.shift[axis] for gap in gaps)
        return range(max(first, 0), min(last + 1, self.lap))
