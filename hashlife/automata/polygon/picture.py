"""Pictures of the polygon game. Close up, the cells are drawn as their shapes."""

from functools import lru_cache
from math import cos, pi, sin

import numpy as np
from PIL import Image, ImageDraw

from hashlife.automata.interface import Automaton
from hashlife.automata.polygon.game import SHAPES, Game
from hashlife.automata.polygon.run import PolygonRun, polygon
from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import BACKGROUND, LINES, blend
from hashlife.render.svg import hex_of
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.box import ONE_CELL, Box

COLOURS = [(255, 200, 70), (255, 105, 100), (50, 185, 180), (135, 125, 255)]
_TINTS = 16
_SMALLEST_SHAPE = 7
_FINER = 8


def _corners(count: int, radius: float, turn: float, down: float = 0) -> list[tuple[float, float]]:
    angles = [2 * pi * (k + turn) / count for k in range(count)]
    return [(0.5 + radius * sin(angle), 0.5 + down - radius * cos(angle)) for angle in angles]


_OUTLINES = [_corners(4, 0.54, 0.5), _corners(3, 0.52, 0, 0.12), _corners(6, 0.47, 0.5), _corners(8, 0.48, 0.5)]


@lru_cache(maxsize=8)
def _sprites(zoom: int) -> Pixels:
    sprites = np.zeros((1 + len(COLOURS), zoom, zoom), np.uint8)
    for index, outline in enumerate(_OUTLINES):
        cover = Image.new("L", (zoom * _FINER,) * 2, 0 if zoom >= _SMALLEST_SHAPE else 255)
        ImageDraw.Draw(cover).polygon([(x * zoom * _FINER, y * zoom * _FINER) for x, y in outline], fill=255)
        tints = np.asarray(cover.reduce(_FINER)) // (256 // _TINTS)
        sprites[index + 1] = np.where(tints, 2 + index * _TINTS + tints, 0)
    return sprites


class PolygonAutomaton(Automaton):
    kind, levels = "polygon", (-7, 20)
    palette = (BACKGROUND, LINES, *(tint for colour in COLOURS for tint in blend([BACKGROUND, colour], _TINTS)))

    def __init__(self, _rule: str = "", run: PolygonRun | None = None) -> None:
        self._run = run or polygon(generations=0)
        self._game = self._run.game

    @property
    def time(self) -> int:
        return self._game.generation

    def go_to(self, time: int, budget: Budget) -> None:
        if time < self.time or (time > self.time and self._game is self._run.game):  # The run's own must stay as it is.
            self._game = Game(self._run.start, self._run.thresholds, self._run.size)
        self._game.advance(time - self.time, budget.part(start=self.time))

    def facts(self) -> dict[str, int | str]:
        return {f"{shape.title()}s": count for shape, count in zip(SHAPES, self._game.grid.counts(4), strict=True)}

    def box(self) -> Box:
        return (self._run.bounds if self._run.size else self._game.grid.bounds()) or ONE_CELL

    def pixels(self, view: View) -> Pixels:
        sprites = _sprites(view.zoom)[self._game.grid.window(view.cells, 1 << view.level)]
        return sprites.transpose(0, 2, 1, 3).reshape(view.window.height * view.zoom, -1)

    def svg_shapes(self, view: View) -> list[str]:
        if view.zoom < _SMALLEST_SHAPE:
            return super().svg_shapes(view)
        paths, states = [], self._game.grid.window(view.cells, 1 << view.level)
        for state, (outline, colour) in enumerate(zip(_OUTLINES, COLOURS, strict=True), 1):
            (first_x, first_y), steps = outline[0], np.diff(outline, axis=0).tolist()
            edges = "".join(f"l{dx:.3f} {dy:.3f}" for dx, dy in steps) + "z"
            shapes = (f"M{x + first_x:.3f} {y + first_y:.3f}{edges}" for y, x in np.argwhere(states == state).tolist())
            paths.append(f'<path fill="{hex_of(colour)}" d="{"".join(shapes)}"/>')
        return paths


def replay_polygons(run: PolygonRun) -> tuple[Automaton, int]:
    return PolygonAutomaton(run=run), run.generation
