"""Pictures of a worm, on the true triangular grid and coloured by time."""

from collections.abc import Iterator
from math import ceil, floor, sqrt

import numpy as np
from numpy.typing import NDArray

from hashlife.automata.interface import Automaton
from hashlife.automata.worm.run import Worm, WormRun
from hashlife.errors import LimitError
from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import BACKGROUND, GRID_LINE, LINES, blend
from hashlife.render.svg import hex_of
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.box import ONE_CELL, Box

Points = NDArray[np.float64]

_RAINBOW = [(90, 110, 255), (40, 200, 200), (150, 225, 90), (255, 205, 70), (255, 95, 95)]
_MOST_SVG_STEPS, _SVG_COLOURS = 1_000_000, 128
_MOST_OPEN_STEPS = 2_000_000
"""Without an end, every picture traces the whole path again."""
_LEAST_BLOCK = 8
"""In pixels. With larger blocks than need be, the scale has finer steps than powers of two."""
_ROW_HEIGHT = sqrt(3) / 2
_LONGEST_EDGE, _SHORTEST_RULED_EDGE = 80, 10
_ENDLESS_STEPS_SHOWN = 5000


def _stretches(worm: Worm, time: int, length: int = 1 << 18) -> Iterator[tuple[int, Points]]:
    """Walk on. Yield the step at which each stretch begins, and its points."""
    start, step = worm.position, worm.steps
    for vertices in worm.batches(time - worm.steps, length):
        along, across = np.vstack([start, vertices]).T
        yield step, np.stack([along + across / 2, across * _ROW_HEIGHT], axis=1)
        start, step = worm.position, worm.steps


def steps_shown(run: WormRun) -> int:
    """An endless worm that only repeats itself would shrink to a line."""
    return min(run.steps, _ENDLESS_STEPS_SHOWN) if run.is_endless else run.steps


class _Canvas:
    def __init__(self, view: View) -> None:
        """The scale is the length of an edge in pixels."""
        *corner, width, height = (part * view.zoom for part in view.window)
        self._scale = scale = view.zoom / (1 << view.level)
        self._corner = np.array(corner, float)
        self.pixels: Pixels = np.zeros((height, width), np.uint8)
        if scale >= _SHORTEST_RULED_EDGE:
            xs, ys = np.arange(width) + corner[0] + 0.5, np.arange(height)[:, None] + corner[1] + 0.5
            for across in (ys, xs * _ROW_HEIGHT + ys / 2, xs * _ROW_HEIGHT - ys / 2):
                self.pixels |= ((across + 0.6) % (scale * _ROW_HEIGHT) < 1.2) * np.uint8(GRID_LINE)

    def trace(self, points: Points, first_step: int, total: int) -> None:
        """Draw the edges from each point to the next."""
        places, (height, width) = points * self._scale - self._corner, self.pixels.shape
        reach = self._scale + 1
        seen = np.flatnonzero(((places[1:] > -reach) & (places[1:] < (width + reach, height + reach))).all(axis=1))
        colours = (2 + (first_step + seen) * 253.9 / max(total, 1)).astype(np.uint8)
        radius = self._scale / 9
        span = range(-floor(radius), floor(radius) + 1)
        brush = [(dx, dy) for dx in span for dy in span if dx * dx + dy * dy <= radius * radius]
        shares = np.linspace(0, 1, ceil(self._scale) + 1)[:, None, None] if self._scale > 1 else np.ones((1, 1, 1))
        xs, ys = np.floor(places[seen] * (1 - shares) + places[seen + 1] * shares).astype(np.int64).T
        for dx, dy in brush:
            inside = (xs >= -dx) & (xs < width - dx) & (ys >= -dy) & (ys < height - dy)
            self.pixels[ys[inside] + dy, xs[inside] + dx] = np.broadcast_to(colours[:, None], xs.shape)[inside]


class WormAutomaton(Automaton):
    """Colours run from the start to the `end`, or without one to the present."""

    kind, levels, is_slanted = "worm", (-7, 20), True
    palette = (BACKGROUND, LINES, *blend(_RAINBOW, 254))

    def __init__(self, rule: str = "1040512", cycle: bool = False, end: int | None = None) -> None:
        self._worm, self._box, self._end = Worm(rule, cycle), ONE_CELL, end
        self.rule, self._budget = "".join(map(str, self._worm.digits)), Budget()
        self._drawn: tuple[View, Worm, _Canvas] | None = None

    @property
    def time(self) -> int:
        return self._worm.steps

    def go_to(self, time: int, budget: Budget) -> None:
        if time < self.time:
            self._worm, self._box, self._drawn = self._new_worm(), ONE_CELL, None
        self._budget = budget.part()
        for step, points in _stretches(self._worm, min(time, _MOST_OPEN_STEPS if self._end is None else time)):
            corners = (*np.floor(points.min(axis=0)), *np.ceil(points.max(axis=0)))
            self._box = self._box.union(Box.spanning(*map(int, corners)))
            budget.report(step)
        if self.time < time and self._worm.outcome == "limit":
            raise LimitError(f"the viewer follows a worm for {_MOST_OPEN_STEPS:,} steps; `hashlife worm` goes further")

    def facts(self) -> dict[str, int | str]:
        outcome = self._worm.outcome
        return {"Worm": {"limit": "eating", "needs-digit": "needs another digit"}.get(outcome, outcome)}

    def box(self) -> Box:
        return self._box

    def view_of(self, size: int) -> View:
        blocks = max(size // _LEAST_BLOCK, 1)
        view = View.of(self._box.pad(self._box.longer_side // 32 + 1), blocks, blocks)
        return View(view.level, min(size // view.window.longer_side, _LONGEST_EDGE), view.window)

    def pixels(self, view: View) -> Pixels:
        is_kept = self._drawn and self._drawn[0] == view and self._end is not None
        _, worm, canvas = self._drawn = (self._drawn if is_kept else None) or (view, self._new_worm(), _Canvas(view))
        for step, points in _stretches(worm, self.time):
            canvas.trace(points, step, self._end or self.time)
            if self._end:
                self._budget.report(step)
        return canvas.pixels.copy()

    def svg_shapes(self, view: View) -> list[str]:
        if self.time > _MOST_SVG_STEPS:
            raise LimitError(f"an SVG may show at most {_MOST_SVG_STEPS:,} steps; use PNG")
        lines = []
        for step, points in _stretches(self._new_worm(), self.time, self.time // _SVG_COLOURS + 1):
            places = " ".join(f"{x:.2f},{y:.2f}" for x, y in (points - view.cells[:2]).tolist())
            lines.append(f'<polyline stroke="{hex_of(self.palette[2 + step * 254 // self.time])}" points="{places}"/>')
        style = 'fill="none" stroke-width="0.22" stroke-linecap="round" stroke-linejoin="round"'
        return [f'<g transform="scale({0.5**view.level})" {style}>', *lines, "</g>"]

    def _new_worm(self) -> Worm:
        return Worm(self.rule, self._worm.cycle)


def replay_worm(run: WormRun) -> tuple[Automaton, int]:
    return WormAutomaton(run.rule, run.cycle, steps_shown(run)), steps_shown(run)
