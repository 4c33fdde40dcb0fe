"""Pictures of the polygon game. Close up, the cells are drawn as their shapes."""

from collections.abc import Iterator
from functools import lru_cache
from math import cos, pi, sin

import numpy as np
from PIL import Image, ImageDraw

from hashlife.automata.polygon.game import Game
from hashlife.automata.polygon.run import PolygonRun
from hashlife.pictures.drawing import Drawing, frame_times, hex_of, svg_document, svg_runs
from hashlife.render.density import Pixels
from hashlife.render.framing import View, padded
from hashlife.render.images import BACKGROUND, LINES, blend, image_of
from hashlife_rle.tree.measure import Bounds

COLOURS = [(255, 200, 70), (255, 105, 100), (50, 185, 180), (135, 125, 255)]
_TINTS = 16
POLYGON_PALETTE = [BACKGROUND, LINES, *(tint for colour in COLOURS for tint in blend([BACKGROUND, colour], _TINTS))]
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


def polygon_pixels(game: Game, level: int, zoom: int, window: Bounds) -> Pixels:
    x, y, width, height = window
    states = game.grid.window((x << level, y << level, width << level, height << level), 1 << level)
    return _sprites(zoom)[states].transpose(0, 2, 1, 3).reshape(height * zoom, width * zoom)


class PolygonDrawing(Drawing):
    def __init__(self, run: PolygonRun, size: int) -> None:
        self._run = run
        self._view = View.of(padded(run.bounds or (0, 0, 1, 1)), size, size)

    def _image(self, game: Game) -> Image.Image:
        return image_of(polygon_pixels(game, self._view.level, self._view.zoom, self._view.window), POLYGON_PALETTE)

    def still(self) -> Image.Image:
        return self._image(self._run._game)

    def frames(self, count: int) -> Iterator[Image.Image]:
        game = Game(self._run.start, self._run.thresholds, self._run.size)
        for time in frame_times(self._run.generation, count):
            game.advance(time - game.generation)
            yield self._image(game)

    def svg(self) -> str:
        view = self._view
        body = svg_runs(pixels := polygon_pixels(self._run._game, view.level, 1, view.window), POLYGON_PALETTE)
        if view.zoom >= _SMALLEST_SHAPE:
            body = []
            for outline, colour, value in zip(_OUTLINES, COLOURS, _sprites(1).ravel()[1:], strict=True):
                (first_x, first_y), steps = outline[0], np.diff(outline, axis=0).tolist()
                edges = "".join(f"l{dx:.3f} {dy:.3f}" for dx, dy in steps) + "z"
                shapes = (
                    f"M{x + first_x:.3f} {y + first_y:.3f}{edges}" for y, x in np.argwhere(pixels == value).tolist()
                )
                body.append(f'<path fill="{hex_of(colour)}" d="{"".join(shapes)}"/>')
        return svg_document(*view.window[2:], view.zoom, body, f"The polygon game at generation {self._run.generation}")
