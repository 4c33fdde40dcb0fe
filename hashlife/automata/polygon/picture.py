"""Draw the polygon game. Close up, each cell is drawn as its shape."""

from collections.abc import Iterable
from functools import lru_cache
from math import cos, pi, sin

import numpy as np
from PIL import Image, ImageDraw

from hashlife.automata.interface import Automaton
from hashlife.automata.polygon.game import Game
from hashlife.automata.polygon.run import PolygonRun, polygon
from hashlife.automata.tiles import Bytes
from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import BACKGROUND, LINES, blend
from hashlife.render.svg import hex_of
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.box import ONE_CELL, Box

Outline = list[tuple[float, float]]
"""These are the corners of a shape, within a cell that reaches from 0 to 1."""

# The palette has the background, the grid's lines, and then the tints of each shape, from the background to its colour.
COLOURS = [(255, 200, 70), (255, 105, 100), (50, 185, 180), (135, 125, 255)]
_FIRST_TINT = 2
_TINTS = 16
_SMALLEST_SHAPE = 7
"""In fewer pixels, a Hexagon and an Octagon cannot be told apart, so a cell is a plain square of its colour."""
_OVERSAMPLING = 8
"""A shape is drawn this many times too large and then shrunk, which smooths its edges."""


def _regular_polygon(corners: int, radius: float, *, is_flat_topped: bool, lowered_by: float = 0) -> Outline:
    """Return the outline of a regular polygon around the middle of a cell."""
    first_corner = 0.5 if is_flat_topped else 0
    angles = [2 * pi * (first_corner + corner) / corners for corner in range(corners)]
    return [(0.5 + radius * sin(angle), 0.5 + lowered_by - radius * cos(angle)) for angle in angles]


_OUTLINES = [
    _regular_polygon(4, 0.54, is_flat_topped=True),
    _regular_polygon(3, 0.52, is_flat_topped=False, lowered_by=0.12),
    _regular_polygon(6, 0.47, is_flat_topped=True),
    _regular_polygon(8, 0.48, is_flat_topped=True),
]


@lru_cache(maxsize=8)
def _sprites(zoom: int) -> Pixels:
    """Return the picture of each state in a cell that is `zoom` pixels wide, indexed by state, row and column."""
    side = zoom * _OVERSAMPLING
    sprites = np.zeros((1 + len(COLOURS), zoom, zoom), np.uint8)
    for index, outline in enumerate(_OUTLINES):
        cover = Image.new("L", (side, side), 0 if zoom >= _SMALLEST_SHAPE else 255)
        ImageDraw.Draw(cover).polygon([(x * side, y * side) for x, y in outline], fill=255)
        tints = np.asarray(cover.reduce(_OVERSAMPLING)) // (256 // _TINTS)
        sprites[1 + index] = np.where(tints, _FIRST_TINT + index * _TINTS + tints, 0)
    return sprites


class PolygonAutomaton(Automaton):
    """This replays a run of the polygon game, or by default plays from two Squares. It has no rule as text."""

    kind = "polygon"
    levels = (-7, 20)
    palette = (BACKGROUND, LINES, *(tint for colour in COLOURS for tint in blend([BACKGROUND, colour], _TINTS)))

    def __init__(self, _rule: str = "", run: PolygonRun | None = None) -> None:
        self._run = run or polygon(generations=0)
        self._game = self._run.game

    @property
    def time(self) -> int:
        return self._game.generation

    def go_to(self, time: int, budget: Budget) -> None:
        if time == self.time:
            return
        if time < self.time or self._game is self._run.game:  # The run's own game must stay as it is.
            self._game = Game(self._run.start, self._run.thresholds, self._run.size)
            self._game.grid.share_cap_with(self._run.game.grid)
        self._game.advance(time - self.time, budget.part(start=self.time))

    def facts(self) -> dict[str, int | str]:
        return {f"{shape.title()}s": count for shape, count in self._game.counts().items()}

    def box(self) -> Box:
        bounds = self._run.bounds if self._run.size else self._game.grid.bounds()
        return bounds or ONE_CELL

    def _states(self, view: View) -> Bytes:
        return self._game.grid.window(view.cells, 1 << view.level)

    def pixels(self, view: View) -> Pixels:
        sprites = _sprites(view.zoom)[self._states(view)]
        # The axes are the block's row and column and then the pixel's. Put both rows first, and then join them.
        return sprites.transpose(0, 2, 1, 3).reshape(view.window.height * view.zoom, -1)

    def svg_shapes(self, view: View) -> Iterable[str]:
        if view.zoom < _SMALLEST_SHAPE:
            return super().svg_shapes(view)
        states = self._states(view)
        paths = []
        for state, (outline, colour) in enumerate(zip(_OUTLINES, COLOURS, strict=True), 1):
            first_x, first_y = outline[0]
            edges = "".join(f"l{dx:.3f} {dy:.3f}" for dx, dy in np.diff(outline, axis=0).tolist())
            cells = np.argwhere(states == state).tolist()
            shapes = "".join(f"M{x + first_x:.3f} {y + first_y:.3f}{edges}z" for y, x in cells)
            paths.append(f'<path fill="{hex_of(colour)}" d="{shapes}"/>')
        return paths


def replay_polygons(run: PolygonRun) -> tuple[Automaton, int]:
    """Return the automaton for a run, and the last time that is worth showing."""
    return PolygonAutomaton(run=run), run.generation
