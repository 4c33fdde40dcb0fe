"""Pictures of a worm, on the true triangular grid and coloured by time."""

from collections.abc import Iterator
from math import ceil, floor, sqrt

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hashlife.automata.worm.run import Worm, WormRun
from hashlife.errors import LimitError
from hashlife.pictures.drawing import Drawing, frame_times, hex_of, svg_document
from hashlife.render.density import Pixels
from hashlife.render.images import BACKGROUND, GRID_LINE, LINES, blend, image_of
from hashlife.runtime.budget import Progress, Reporter

Points = NDArray[np.float64]

WORM_PALETTE = [
    BACKGROUND,
    LINES,
    *blend([(90, 110, 255), (40, 200, 200), (150, 225, 90), (255, 205, 70), (255, 95, 95)], 254),
]
MOST_SVG_STEPS = 1_000_000
_ROW_HEIGHT = sqrt(3) / 2
_LONGEST_EDGE, _SHORTEST_RULED_EDGE = 80, 10
_ENDLESS_STEPS_SHOWN = 5000


def points_of(vertices: NDArray[np.int64]) -> Points:
    return np.stack([vertices[:, 0] + vertices[:, 1] / 2, vertices[:, 1] * _ROW_HEIGHT], axis=1)


def steps_shown(run: WormRun) -> int:
    """An endless worm that only repeats itself would shrink to a line."""
    return min(run.steps, _ENDLESS_STEPS_SHOWN) if run.is_endless else run.steps


class WormCanvas:
    """`corner` is in pixels, and `scale` is the length of an edge."""

    def __init__(self, scale: float, corner: tuple[float, float], width: int, height: int) -> None:
        self._scale, self._corner = scale, np.array(corner)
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


class WormDrawing(Drawing):
    def __init__(self, run: WormRun, size: int, progress: Progress | None) -> None:
        self._run, self._steps, self._size = run, steps_shown(run), size
        self._report = Reporter(progress, 2 * self._steps + 1)
        self._low, high = np.zeros(2), np.zeros(2)
        for _, points in self._stretches([self._steps], 0):
            self._low, high = np.minimum(self._low, points.min(axis=0)), np.maximum(high, points.max(axis=0))
        margin = (high - self._low).max() / 32 + 0.7
        self._low, self._extent = self._low - margin, high - self._low + 2 * margin
        self._scale = min(size / self._extent.max(), _LONGEST_EDGE)

    def _stretches(self, times: list[int], reported: int) -> Iterator[tuple[int, Points]]:
        """The step at which each begins, and its points. One ends at each of the times."""
        worm = Worm(self._run.rule, self._run.cycle)
        for time in times:
            start, step = worm.position, worm.steps
            for vertices in worm.batches(time - worm.steps):
                yield step, points_of(np.vstack([start, vertices]))
                start, step = worm.position, worm.steps
                self._report(reported + step)

    def _canvases(self, times: list[int], finer: int) -> Iterator[Pixels]:
        scale = self._scale * finer
        width, height = (finer * max(round(side * self._scale), 1) for side in self._extent)
        canvas = WormCanvas(scale, (self._low[0] * scale, self._low[1] * scale), width, height)
        if not times[0]:
            yield canvas.pixels.copy()
        for step, points in self._stretches(times, self._steps):
            canvas.trace(points, step, self._steps)
            if step + len(points) - 1 in times:
                yield canvas.pixels.copy()

    def still(self) -> Image.Image:
        finer = 2 if self._size <= 4000 else 1  # Drawing it larger and shrinking it smooths the slanted edges.
        return image_of(next(self._canvases([self._steps], finer)), WORM_PALETTE).convert("RGB").reduce(finer)

    def frames(self, count: int) -> Iterator[Image.Image]:
        return (image_of(pixels, WORM_PALETTE) for pixels in self._canvases(frame_times(self._steps, count), 1))

    def svg(self) -> str:
        if self._steps > MOST_SVG_STEPS:
            raise LimitError(f"an SVG may show at most {MOST_SVG_STEPS:,} steps; use PNG")
        lines = []
        for step, points in self._stretches(frame_times(self._steps, 128), self._steps):
            colour = hex_of(WORM_PALETTE[2 + step * 254 // self._steps])
            places = " ".join(f"{x:.2f},{y:.2f}" for x, y in (points - self._low).tolist())
            lines.append(f'<polyline stroke="{colour}" points="{places}"/>')
        style = '<g fill="none" stroke-width="0.22" stroke-linecap="round" stroke-linejoin="round">'
        title = f"Worm {self._run.rule} after {self._steps:,} steps"
        return svg_document(self._extent[0], self._extent[1], self._scale, [style, *lines, "</g>"], title)
