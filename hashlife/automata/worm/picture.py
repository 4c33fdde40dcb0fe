"""Draw a worm's path on the true triangular grid, coloured by time. The unit of length is one edge."""

from collections.abc import Iterator
from math import ceil, floor, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashlife.automata.interface import Automaton
from hashlife.automata.worm.run import WormRun
from hashlife.automata.worm.walking import VERTICES_AT_ONCE, Outcome, Worm
from hashlife.errors import LimitError
from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import BACKGROUND, GRID_LINE, LINES, blend
from hashlife.render.svg import hex_of
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.box import ONE_CELL, Box

Points = NDArray[np.float64]
"""This has a row of x and y for each point of the plane."""

# The palette has the background, the grid's lines, and then a rainbow from the first step to the last.
_RAINBOW = [(90, 110, 255), (40, 200, 200), (150, 225, 90), (255, 205, 70), (255, 95, 95)]
_FIRST_SHADE = 2
_SHADES = 256 - _FIRST_SHADE

_ROW_HEIGHT = sqrt(3) / 2
_MOST_SVG_STEPS = 1_000_000
"""An SVG of this many takes some 15 MB, which is about what a browser can still show."""
_SVG_LINES = 128
"""An SVG has about this many lines, each of one colour, which is enough for the rainbow to look smooth."""
_MOST_OPEN_STEPS = 2_000_000
"""Without a known end, the colours keep changing, so every picture traces the whole path. More would be too slow."""
_ENDLESS_STEPS_SHOWN = 5000
"""More of a worm that only repeats itself would shrink its path to a plain line."""
_LEAST_BLOCK = 8
"""A view's blocks are at least this many pixels wide, so that its scale has finer steps than powers of two."""
_LONGEST_EDGE = 80
"""An edge is drawn with at most this many pixels, so that a tiny worm does not fill the picture."""
_SHORTEST_RULED_EDGE = 10
"""Where an edge has fewer pixels, the grid's lines would only grey the background."""
_GRID_LINE_PIXELS = 1.2
"""A slanted line that is any thinner has gaps."""

_OUTCOME_WORDS: dict[Outcome, str] = {
    "limit": "eating",
    "needs-digit": "needs another digit",
    "died": "died",
    "blocked": "blocked",
}


def _stretches(worm: Worm, time: int, length: int = VERTICES_AT_ONCE) -> Iterator[tuple[int, Points]]:
    """Walk on to that time. Yield the step at which each stretch begins, and its points, including both ends."""
    start = worm.position
    first_step = worm.steps
    for vertices in worm.batches(time - worm.steps, length):
        qs, rs = np.vstack([start, vertices]).T
        yield first_step, np.stack([qs + rs / 2, rs * _ROW_HEIGHT], axis=1)
        start = worm.position
        first_step = worm.steps


def steps_shown(run: WormRun) -> int:
    """Return how many of a run's steps its picture shows."""
    return min(run.steps, _ENDLESS_STEPS_SHOWN) if run.is_endless else run.steps


class _Canvas:
    """This is the picture of a view, on which a path is drawn stretch by stretch."""

    def __init__(self, view: View) -> None:
        left, top, width, height = (blocks * view.zoom for blocks in view.window)
        self.pixels: Pixels = np.zeros((height, width), np.uint8)
        self._corner = np.array([left, top], float)
        self._edge_pixels = view.zoom / (1 << view.level)
        if self._edge_pixels >= _SHORTEST_RULED_EDGE:
            self._rule_grid()

    def _rule_grid(self) -> None:
        """Draw the grid's three sets of parallel lines."""
        height, width = self.pixels.shape
        left, top = self._corner
        xs = left + np.arange(width) + 0.5
        spacing = self._edge_pixels * _ROW_HEIGHT
        for row in range(height):
            y = top + row + 0.5
            for across_lines in (np.full(width, y), xs * _ROW_HEIGHT + y / 2, xs * _ROW_HEIGHT - y / 2):
                is_on_line = (across_lines + _GRID_LINE_PIXELS / 2) % spacing < _GRID_LINE_PIXELS
                self.pixels[row, is_on_line] = GRID_LINE

    def trace(self, points: Points, first_step: int, total: int) -> None:
        """Draw the edges from each point to the next. The rainbow runs over `total` steps."""
        height, width = self.pixels.shape
        places = points * self._edge_pixels - self._corner
        reach = self._edge_pixels + 1
        ends = places[1:]
        is_in_reach = (ends > -reach) & (ends < (width + reach, height + reach))
        edges = np.flatnonzero(is_in_reach.all(axis=1))
        # A shade less than all of them is used, so that the very last step still falls within the palette.
        shades = (_FIRST_SHADE + (first_step + edges) * (_SHADES - 0.1) / max(total, 1)).astype(np.uint8)

        # Each edge becomes a row of dots, about one for each pixel along it, and the brush is put on each dot.
        along = self._shares_of_an_edge()[:, np.newaxis, np.newaxis]
        dots = places[edges] * (1 - along) + places[edges + 1] * along
        xs, ys = np.floor(dots).astype(np.int64).T
        dot_shades = np.broadcast_to(shades[:, np.newaxis], xs.shape)
        for dx, dy in self._brush():
            is_inside = (xs >= -dx) & (xs < width - dx) & (ys >= -dy) & (ys < height - dy)
            self.pixels[ys[is_inside] + dy, xs[is_inside] + dx] = dot_shades[is_inside]

    def _shares_of_an_edge(self) -> NDArray[np.float64]:
        """Return how far along an edge each of its dots is, from 0 to 1. An edge within a pixel is only its end."""
        if self._edge_pixels <= 1:
            return np.ones(1)
        return np.linspace(0, 1, ceil(self._edge_pixels) + 1)

    def _brush(self) -> list[tuple[int, int]]:
        """Return the pixels of a disc around (0, 0), which is two ninths of an edge wide."""
        radius = self._edge_pixels / 9
        span = range(-floor(radius), floor(radius) + 1)
        return [(dx, dy) for dx in span for dy in span if dx * dx + dy * dy <= radius * radius]


class _Drawn(NamedTuple):
    """This is a picture so far, with the worm that has got as far, so that the next frame only adds to it."""

    view: View
    worm: Worm
    canvas: _Canvas


class WormAutomaton(Automaton):
    """This draws a worm. Its colours run from the start to the step `end`, or without one to the present."""

    kind = "worm"
    levels = (-7, 20)
    is_slanted = True
    palette = (BACKGROUND, LINES, *blend(_RAINBOW, _SHADES))

    def __init__(self, rule: str = "1040512", cycle: bool = False, end: int | None = None) -> None:
        self._worm = Worm(rule, cycle)
        self.rule = self._worm.rule
        self._end = end
        self._box = ONE_CELL
        self._drawn: _Drawn | None = None
        self._budget = Budget()  # Drawing walks the path again, and reports to the budget of the last `go_to`.

    @property
    def time(self) -> int:
        return self._worm.steps

    def go_to(self, time: int, budget: Budget) -> None:
        if time < self.time:
            self._worm = self._new_worm()
            self._box = ONE_CELL
            self._drawn = None
        self._budget = budget.part()
        goal = min(time, _MOST_OPEN_STEPS) if self._end is None else time
        for step, points in _stretches(self._worm, goal):
            left, top = map(floor, points.min(axis=0))
            right, bottom = map(ceil, points.max(axis=0))
            self._box = self._box.union(Box.spanning(left, top, right, bottom))
            budget.report(step)
        if self.time < time and self._worm.outcome == "limit":
            raise LimitError(f"the viewer follows a worm for {_MOST_OPEN_STEPS:,} steps; `hashlife worm` goes further")

    def facts(self) -> dict[str, int | str]:
        return {"Worm": _OUTCOME_WORDS[self._worm.outcome]}

    def box(self) -> Box:
        return self._box

    def view_of(self, size: int) -> View:
        blocks = max(size // _LEAST_BLOCK, 1)
        view = View.of(self._box.pad(self._box.longer_side // 32 + 1), blocks, blocks)
        return View(view.level, min(size // view.window.longer_side, _LONGEST_EDGE), view.window)

    def pixels(self, view: View) -> Pixels:
        colours_are_fixed = self._end is not None
        if not (colours_are_fixed and self._drawn and self._drawn.view == view):
            self._drawn = _Drawn(view, self._new_worm(), _Canvas(view))
        for step, points in _stretches(self._drawn.worm, self.time):
            self._drawn.canvas.trace(points, step, self._end or self.time)
            if self._end:
                self._budget.report(step)
        return self._drawn.canvas.pixels.copy()

    def svg_shapes(self, view: View) -> list[str]:
        if self.time > _MOST_SVG_STEPS:
            raise LimitError(f"an SVG may show at most {_MOST_SVG_STEPS:,} steps; use PNG")
        corner = (view.cells.x, view.cells.y)
        lines = []
        for step, points in _stretches(self._new_worm(), self.time, self.time // _SVG_LINES + 1):
            colour = hex_of(self.palette[_FIRST_SHADE + step * _SHADES // self.time])
            places = " ".join(f"{x:.2f},{y:.2f}" for x, y in (points - corner).tolist())
            lines.append(f'<polyline stroke="{colour}" points="{places}"/>')
        style = 'fill="none" stroke-width="0.22" stroke-linecap="round" stroke-linejoin="round"'
        return [f'<g transform="scale({0.5**view.level})" {style}>', *lines, "</g>"]

    def _new_worm(self) -> Worm:
        """Return a worm at its start, whose grid must fit under the cap beside that of the present one."""
        worm = Worm(self.rule, self._worm.cycle)
        worm.grid.share_cap_with(self._worm.grid)
        return worm


def replay_worm(run: WormRun) -> tuple[Automaton, int]:
    """Return the automaton for a run, and the last time that is worth showing."""
    end = steps_shown(run)
    return WormAutomaton(run.rule, run.cycle, end), end
