"""Pictures of the ant."""

import colorsys
from collections.abc import Iterator

import numpy as np
from PIL import Image

from hashlife.automata.ant.run import Ant, AntRun
from hashlife.automata.repeats import STEPS_PER_SLICE
from hashlife.pictures.drawing import Drawing, frame_times, svg_document, svg_runs
from hashlife.render.density import Pixels
from hashlife.render.framing import View, hull, padded
from hashlife.render.images import BACKGROUND, LINES, Colour, enlarged, image_of
from hashlife.runtime.budget import Progress, Reporter
from hashlife_rle.tree.measure import Bounds

_THE_ANT, _FIRST_COLOUR = 2, 3
_HIGHWAY_PERIODS = 40
_LONGEST_CYCLE_SHOWN = 1 << 22


def _hue(index: int) -> Colour:
    red, green, blue = colorsys.hls_to_rgb((0.47 + 0.381966 * index) % 1, 0.62, 0.62)
    return int(255 * red), int(255 * green), int(255 * blue)


ANT_PALETTE = [BACKGROUND, LINES, (255, 70, 70), *map(_hue, range(256 - _FIRST_COLOUR))]


def ant_pixels(ant: Ant, level: int, window: Bounds) -> Pixels:
    x, y, width, height = window
    colours = ant.grid.window((x << level, y << level, width << level, height << level), 1 << level)
    pixels = np.where(colours, (colours - 1) % (256 - _FIRST_COLOUR) + _FIRST_COLOUR, 0).astype(np.uint8)
    column, row = (ant.position[0] >> level) - x, (ant.position[1] >> level) - y
    if 0 <= column < width and 0 <= row < height:
        pixels[row, column] = _THE_ANT
    return pixels


def ant_box(ant: Ant) -> Bounds:
    return hull([(*ant.position, 1, 1), ant.grid.bounds() or (0, 0, 1, 1)])


def steps_shown(run: AntRun) -> int:
    """A highway is cut short, or it would shrink everything else to a speck."""
    if run.highway:
        return min(run.steps, run.highway.start + _HIGHWAY_PERIODS * run.highway.period)
    return min(run.steps, _LONGEST_CYCLE_SHOWN) if run.stages[0].name == "cycle" else run.steps


class AntDrawing(Drawing):
    def __init__(self, run: AntRun, size: int, progress: Progress | None) -> None:
        self._run, self._steps = run, steps_shown(run)
        self._report = Reporter(progress, self._steps)
        ant = self._walked(Ant(run.rule, run.start), self._steps)
        self._view = View.of(padded(ant_box(ant)), size, size)
        self._last = ant_pixels(ant, self._view.level, self._view.window)

    def _walked(self, ant: Ant, goal: int) -> Ant:
        while ant.steps < goal:
            ant.walk(min(goal - ant.steps, STEPS_PER_SLICE))
            self._report(ant.steps)
        return ant

    def still(self) -> Image.Image:
        return image_of(enlarged(self._last, self._view.zoom), ANT_PALETTE)

    def frames(self, count: int) -> Iterator[Image.Image]:
        ant, view = Ant(self._run.rule, self._run.start), self._view
        for time in frame_times(self._steps, count):
            yield image_of(
                enlarged(ant_pixels(self._walked(ant, time), view.level, view.window), view.zoom), ANT_PALETTE
            )

    def svg(self) -> str:
        title = f"Ant {self._run.rule} after {self._steps:,} steps"
        return svg_document(*self._view.window[2:], self._view.zoom, svg_runs(self._last, ANT_PALETTE), title)
