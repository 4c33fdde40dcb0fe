"""Pictures of a pattern."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from PIL import Image

from hashlife.pattern import Pattern
from hashlife.pictures.drawing import Drawing, frame_times, svg_document, svg_runs
from hashlife.render.density import shades
from hashlife.render.framing import View, hull, interesting_box, padded
from hashlife.render.images import LIFE_PALETTE, enlarged, image_of, life_image
from hashlife.runtime.budget import Progress, Reporter
from hashlife.runtime.lazy import lazy
from hashlife_rle.tree.measure import Bounds

_LONGEST_LOOP = 1000
_SVG_SHADES = 16


class LifeDrawing(Drawing):
    """A still shows the pattern after the generations. A GIF shows the way there, or by default one period."""

    def __init__(
        self, pattern: Pattern, generations: int | None, box: Bounds | None, size: int, progress: Progress | None
    ) -> None:
        self._start, self._generations, self._box, self._size, self._progress = (
            pattern,
            generations,
            box,
            size,
            progress,
        )

    @lazy
    def _end(self) -> Pattern:
        return self._start.advance(self._generations or 0, progress=self._progress)

    def _view(self, width: int, height: int) -> View:
        return self._framed(padded(interesting_box(self._end._tree, self._end.rule)), self._end, width, height)

    def _framed(self, default: Bounds, last: Pattern, width: int, height: int) -> View:
        self.cells_left_out = 0 if self._box else last.population - last.crop(*default).population
        return View.of(self._box or default, width, height)

    def still(self) -> Image.Image:
        return life_image(self._end._tree, self._view(self._size, self._size))

    def svg(self) -> str:
        view, end = self._view(self._size, self._size), self._end
        pixels = shades(end._tree, view.level, view.window)
        paths = svg_runs(np.where(pixels, pixels | _SVG_SHADES - 1, 0).astype(np.uint8), LIFE_PALETTE)
        return svg_document(*view.window[2:], view.zoom, paths, end.name or "", "\n".join(end.comments))

    def text(self, columns: int, rows: int, is_ascii: bool) -> str:
        """Small patterns get two characters for a cell, and larger ones two rows of cells for a character."""
        box = self._box or interesting_box(self._end._tree, self._end.rule)
        is_roomy = 2 * box[2] <= columns and box[3] <= rows
        view = self._framed(box, self._end, columns, 2 * rows)
        pixels = shades(self._end._tree, view.level, view.window).astype(int)
        upper, lower = np.pad(pixels, ((0, len(pixels) % 2), (0, 0))).reshape(-1, 2, pixels.shape[1]).transpose(1, 0, 2)
        if is_roomy:
            marks, picks = [" .", "##"] if is_ascii else [" \xb7", "\u2588\u2588"], pixels // 255
        elif view.level:
            marks, picks = list(" .:*#" if is_ascii else " \u2591\u2592\u2593\u2588"), -(-(upper + lower) // 128)
        else:
            marks, picks = list(" '.:" if is_ascii else " \u2580\u2584\u2588"), upper // 255 + lower // 255 * 2
        return "\n".join("".join(marks[pick] for pick in row).rstrip() for row in picks.tolist())

    def frames(self, count: int) -> Iterator[Image.Image]:
        period, shift = self._cycle()
        self.is_loop = bool(period) and self._generations is None
        total = self._generations if self._generations is not None else period or count - 1
        times = frame_times(total, count + self.is_loop)[: -1 if self.is_loop else None]
        self.milliseconds = min(max(1200 // len(times), 60), 300)
        states, report = [self._start.advance(times[0])], Reporter(self._progress, max(total, 1))
        for before, time in pairwise(times):
            states.append(states[-1].advance(time - before, progress=report.from_generation(before)))
        # The camera keeps pace with a ship, in whole cells here and in pixels below.
        paces = [[divmod(part * time, period or 1) for part in shift] for time in times]
        trees = [state._tree.shift(-pace[0][0], -pace[1][0]) for state, pace in zip(states, paces, strict=True)]
        samples = trees if period else [*trees[:: -(len(trees) // 6 + 1)], trees[0]]
        boxes = [interesting_box(tree, self._start.rule) for tree in samples if tree.root] or [(0, 0, 1, 1)]
        view = self._framed(padded(hull(boxes)), Pattern(trees[-1]), self._size, self._size)
        x, y, width, height = view.window
        for tree, pace in zip(trees, paces, strict=True):
            pixels = enlarged(shades(tree, view.level, (x, y, width + 1, height + 1)), view.zoom)
            dx, dy = (rest * view.zoom // (period or 1) >> view.level for _, rest in pace)
            yield image_of(pixels[dy : dy + height * view.zoom, dx : dx + width * view.zoom], LIFE_PALETTE)

    def _cycle(self) -> tuple[int, tuple[int, int]]:
        """The period and displacement, if it is short enough to find in a moment. Otherwise zeros."""
        start = state = self._start
        for period in range(1, min(_LONGEST_LOOP, (64 << 20) // start._tree.nbytes) + 1):
            state = state.advance(1)
            if not start.bounds or not state.bounds or state.population > 3 * start.population + 1000:
                break
            shift = (state.bounds[0] - start.bounds[0], state.bounds[1] - start.bounds[1])
            shift = (0, 0) if start.rule.grid or self._box else shift
            if state.population == start.population and state == start.shift(*shift):
                return period, shift
        return 0, (0, 0)
