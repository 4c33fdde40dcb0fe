"""Give the grid of an ant that repeats itself, at any time and without walking.

That grid has three parts. The *rest* lies off the ant's track, and never changes. The *trail* is what each lap leaves
behind for good. The *head* is the cells that a lap visits or finds on its track, and moves along with the ant.
"""

from dataclasses import dataclass

import numpy as np

from hashlife.automata.ant.walking import Ant
from hashlife.automata.repeat_proof import Places, Repeat
from hashlife.automata.tiles import Bytes, Cell, TileGrid
from hashlife.render.framing import View
from hashlife_rle.tree.box import ONE_CELL, Box
from hashlife_rle.tree.quadtree import moved

_WALKED_LEVEL = 41
"""Starting cells lie within 2^40 of (0, 0), and no ant gets as far again by single steps."""
_WALKED = ONE_CELL.pad(1 << _WALKED_LEVEL)


def grid_window(grid: TileGrid, view: View) -> Bytes:
    """Return a grid's colours with one element for each block of a view, which may lie beyond machine integers."""
    if view.level <= _WALKED_LEVEL and view.cells.intersect(_WALKED):
        return grid.window(view.cells, 1 << view.level)
    # The view either misses the whole grid, or has all of it in the block at (0, 0) and those that touch it.
    window = np.zeros((view.window.height, view.window.width), np.uint8)
    if view.window.intersect(ONE_CELL):
        window[-view.window.y, -view.window.x] = 1
    return window


def _paint(window: Bytes, view: View, origin: Cell, places: Places, colours: Bytes) -> None:
    """Paint cells, whose places count from `origin`, into the window of a view. The first colour is not painted."""
    left, top, width, height = view.cells
    xs = moved(places[:, 0], origin[0] - left)
    ys = moved(places[:, 1], origin[1] - top)
    if view.level > _WALKED_LEVEL:
        xs, ys = xs.astype(object), ys.astype(object)
    is_shown = (xs >= 0) & (xs < width) & (ys >= 0) & (ys < height) & (colours > 0)
    columns = (xs[is_shown] >> view.level).astype(int)
    rows = (ys[is_shown] >> view.level).astype(int)
    window[rows, columns] = colours[is_shown]


def _box_of(places: Places) -> Box | None:
    if not len(places):
        return None
    return Box.spanning(*places.min(axis=0).tolist(), *places.max(axis=0).tolist())


class Laps:
    """These are all the laps of an ant from `first_step` on. A lap's places count from where the ant begins it.

    The ant must stand where its repeat was proved. Its grid is taken over, so it is of no use afterwards.
    """

    def __init__(self, ant: Ant, repeat: Repeat) -> None:
        self.first_step = ant.steps
        self.shift = repeat.displacement
        self._first_origin = ant.position
        self._period = repeat.period

        # These say where the ant is and how it is headed before each step of a lap, and what it then writes.
        steps = ant.steps_of(ant.mode, repeat.notes)
        self._path = steps.cumsum(axis=0, dtype=np.int64) - steps
        self._headings = np.roll(ant.headings_of(ant.mode, repeat.notes), 1)
        self._written = ant.colours_left(repeat.notes)

        marked = repeat.marks[:, :2]
        self.head, indices = np.unique(np.vstack([self._path, marked]), axis=0, return_inverse=True)
        self._visits, marked_indices = np.split(indices.reshape(-1), [repeat.period])
        self._first_colours = np.zeros(len(self.head), np.uint8)
        self._first_colours[marked_indices] = repeat.marks[:, 2]

        # Whatever is coloured after a lap is either marked on the next lap's track, or left behind.
        last_colours = self._head_colours(repeat.period)
        next_marked = {(x, y) for x, y in (marked + self.shift).tolist()}
        is_off_track = np.array([(x, y) not in next_marked for x, y in self.head.tolist()])
        is_trail = is_off_track & (last_colours > 0)
        self.trail = self.head[is_trail]
        self.trail_colours = last_colours[is_trail]

        xs, ys = (marked + self._first_origin).T
        self.rest = ant.grid
        self.rest.write(xs, ys, np.zeros(len(xs), np.uint8))
        self.rest_bounds = self.rest.bounds()
        self._rest_cells = self.rest.count_nonzero()

    def at(self, steps: int) -> "Moment":
        """Return the ant and its grid after that many steps in all, which must be at least `first_step`."""
        lap, phase = divmod(steps - self.first_step, self._period)
        x, y = self.origin_of(lap)
        dx, dy = self._path[phase].tolist()
        colours = self._head_colours(phase)
        cells = self._rest_cells + lap * len(self.trail) + int(np.count_nonzero(colours))
        return Moment(self, steps, lap, (x + dx, y + dy), int(self._headings[phase]), cells, colours)

    def origin_of(self, lap: int) -> Cell:
        """Return where the ant begins a lap. The first is lap 0."""
        x, y = self._first_origin
        dx, dy = self.shift
        return x + lap * dx, y + lap * dy

    def _head_colours(self, steps: int) -> Bytes:
        """Return the colour of each place in the head after that many steps of a lap."""
        colours = self._first_colours.copy()
        latest_first = self._visits[:steps][::-1]
        visited, last_visits = np.unique(latest_first, return_index=True)
        colours[visited] = self._written[:steps][::-1][last_visits]
        return colours


@dataclass(frozen=True, eq=False)
class Moment:
    """This is an ant and its grid at one step of its laps."""

    laps: Laps
    steps: int
    lap: int
    """This many laps are complete."""
    position: Cell
    mode: int
    cells: int
    head_colours: Bytes

    def bounds(self) -> Box | None:
        """Return the smallest box that holds every coloured cell, or None if there is none."""
        laps = self.laps
        boxes = [laps.rest_bounds] if laps.rest_bounds else []
        head = _box_of(laps.head[self.head_colours > 0])
        if head:
            boxes.append(head.shift(*laps.origin_of(self.lap)))
        trail = _box_of(laps.trail)
        if trail and self.lap > 0:
            boxes.append(trail.shift(*laps.origin_of(0)))
            boxes.append(trail.shift(*laps.origin_of(self.lap - 1)))
        return Box.union(*boxes) if boxes else None

    def window(self, view: View) -> Bytes:
        """Return the colours with one element for each block of a view."""
        window = grid_window(self.laps.rest, view)
        self._paint_trails(window, view)
        _paint(window, view, self.laps.origin_of(self.lap), self.laps.head, self.head_colours)
        return window

    def _paint_trails(self, window: Bytes, view: View) -> None:
        """Paint the trails of the complete laps, in a time that does not depend on how many there are."""
        laps = self.laps
        trail_box = _box_of(laps.trail)
        if not trail_box:
            return
        # Where a block holds many laps, two of them are enough to mark it.
        laps_per_block = (1 << view.level) // max(map(abs, laps.shift))
        stride = max(laps_per_block // 2, 1)
        shown = self._laps_in(view.cells, trail_box.shift(*laps.origin_of(0)))[::stride]
        # Where a block is wider than a trail, one cell of it is enough.
        cells = 1 if view.level > trail_box.longer_side.bit_length() else len(laps.trail)

        integers = object if view.level > _WALKED_LEVEL else np.int64
        offsets = np.outer(np.arange(len(shown)).astype(integers) * stride, np.array(laps.shift, integers))
        places = offsets[:, np.newaxis] + laps.trail[:cells].astype(integers)
        colours = np.tile(laps.trail_colours[:cells], len(shown))
        _paint(window, view, laps.origin_of(shown.start), places.reshape(-1, 2), colours)

    def _laps_in(self, cells: Box, first_trail: Box) -> range:
        """Return the complete laps whose trails may meet a box of cells, given the box of the first lap's trail."""
        dx, dy = self.laps.shift
        if abs(dy) > abs(dx):
            entering = (cells.y - first_trail.bottom - 1) // dy
            leaving = (cells.bottom + 1 - first_trail.y) // dy
        else:
            entering = (cells.x - first_trail.right - 1) // dx
            leaving = (cells.right + 1 - first_trail.x) // dx
        first, last = sorted([entering, leaving])  # The ant may travel either way along the axis.
        return range(max(first, 0), min(last + 1, self.lap))
