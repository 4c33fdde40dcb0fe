"""Pictures of a pattern."""

import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from PIL import Image

from hashlife.analysis.body import body_box
from hashlife.errors import ArgumentError
from hashlife.pattern import BoxLike, Pattern, changed, checked_box, full_bounds_of, live_tree_of, tree_of
from hashlife.pictures.drawing import Drawing, frame_times
from hashlife.pictures.loops import Loop, find_loop
from hashlife.pictures.style import HIGHLIGHT, Style
from hashlife.pictures.zoom import zoom_frames
from hashlife.render.density import shades
from hashlife.render.framing import View, padded
from hashlife.render.images import enlarged, is_coloured
from hashlife.render.svg import svg_document, svg_runs
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.lazy import lazy
from hashlife.runtime.quantities import Count, count_of
from hashlife_rle.tree.box import ONE_CELL, Box

_SVG_SHADES = 16


class Text(str):
    cells_left_out = 0


class LifeDrawing(Drawing):
    """A still shows the pattern after the generations. A GIF shows the way there, or by default one period."""

    def __init__(
        self,
        pattern: Pattern,
        generations: Count | None,
        box: BoxLike | None,
        whole: bool,
        size: int,
        progress: Progress | None,
        style: Style,
        zooms: bool = False,
    ) -> None:
        self._start, self._progress, self._style, self._zooms = pattern, progress, style, zooms
        self._width, self._height, self._is_whole = size, max(size - style.label_height, 1), whole
        self._generations = None if generations is None else count_of(generations, "generations")
        self._box = None if box is None else checked_box(box)
        if self._box and not self._box.area:
            raise ArgumentError("a box to draw must not be empty")
        if whole and not self._box:
            boxes = [box for state in (pattern, self._end) if (box := full_bounds_of(state))]
            self._box = padded(Box.union(*boxes or [ONE_CELL]))

    @lazy
    def _end(self) -> Pattern:
        return self._start.advance(self._generations or 0, progress=self._progress)

    def _view(self, width: int, height: int) -> View:
        return self._framed(padded(body_box(tree_of(self._end), self._end.rule)), self._end, width, height)

    def _framed(self, default: Box, last: Pattern, width: int, height: int) -> View:
        self.cells_left_out = 0 if self._box else last.population - last.crop(default).population
        return View.of(self._box or default, width, height)

    def still(self) -> Image.Image:
        view = self._view(self._width, self._height)
        return self._style.image(
            enlarged(self._style.pixels(self._end, view.level, view.window), view.zoom), self._end, view
        )

    def svg(self) -> str:
        view, end, style = self._view(self._width, self._width), self._end, self._style
        pixels, palette = style.pixels(end, view.level, view.window), style.palette(end)
        if not is_coloured(end.rule):
            pixels = np.where((pixels > 0) & (pixels != HIGHLIGHT), pixels | (_SVG_SHADES - 1), pixels).astype(np.uint8)
        body = [*svg_runs(pixels, palette), *style.svg_label(end, view)]
        return svg_document(view, body, end.name or "", "\n".join(end.comments), palette[0])

    def text(self) -> Text:
        """Small patterns get two characters for a cell, and larger ones two rows of cells for a character."""
        columns, rows = shutil.get_terminal_size((100, 50))
        columns, rows = max(columns, 8), max(rows - 2, 4)
        is_ascii = not (getattr(sys.stdout, "encoding", None) or "").lower().startswith("utf")
        box = self._box or body_box(tree_of(self._end), self._end.rule)
        is_roomy = 2 * box.width <= columns and box.height <= rows
        view = self._framed(box, self._end, columns, 2 * rows)
        pixels = shades(live_tree_of(self._end), view.level, view.window).astype(int)
        upper, lower = np.pad(pixels, ((0, len(pixels) % 2), (0, 0))).reshape(-1, 2, pixels.shape[1]).transpose(1, 0, 2)
        if is_roomy:
            marks, picks = [" .", "##"] if is_ascii else [" \xb7", "\u2588\u2588"], pixels // 255
        elif view.level:
            marks, picks = list(" .:*#" if is_ascii else " \u2591\u2592\u2593\u2588"), -(-(upper + lower) // 128)
        else:
            marks, picks = list(" '.:" if is_ascii else " \u2580\u2584\u2588"), upper // 255 + lower // 255 * 2
        text = Text("\n".join("".join(marks[pick] for pick in row).rstrip() for row in picks.tolist()))
        text.cells_left_out = self.cells_left_out
        return text

    def frames(self, count: int) -> Iterator[Image.Image]:
        if not self._zooms:
            return self._running(count)
        whole, size = self._view(self._width, self._height).cells, (self._width, self._height)
        return zoom_frames(self._end, whole, size, self._style, Budget(count, self._progress))

    def _running(self, count: int) -> Iterator[Image.Image]:
        loop = find_loop(self._start, self._box, whole_only=self._generations is not None or self._is_whole)
        self.is_loop = bool(loop) and self._generations is None
        first, period, shift, repeating = loop or Loop(self._start, 1, (0, 0))
        if self.is_loop:
            times = sorted({period * frame // count for frame in range(count)})
        else:
            times = frame_times(count - 1 if self._generations is None else self._generations, count)
        self.milliseconds = min(max(1200 // len(times), 60), 300)
        # The camera keeps pace with a ship, in whole cells here and in pixels below.
        moves = [[divmod(part * time, period) for part in shift] for time in times]
        states = [
            changed(state, rule=state.rule.on_plane if any(shift) else state.rule).shift(-across[0], -down[0])
            for state, (across, down) in zip(self._states_at(first, times), moves, strict=True)
        ]
        if repeating:
            view = View.of(repeating, self._width, self._height)
        else:
            samples = states if loop else [*states[:: -(len(states) // 6 + 1)], states[0]]
            boxes = [body_box(tree_of(state), self._start.rule) for state in samples if tree_of(state).root] or [
                ONE_CELL
            ]
            view = self._framed(padded(Box.union(*boxes)), states[-1], self._width, self._height)
        x, y, width, height = view.window
        for state, move, time in zip(states, moves, times, strict=True):
            pixels = enlarged(self._style.pixels(state, view.level, Box(x, y, width + 1, height + 1)), view.zoom)
            dx, dy = ((rest * view.zoom // period) >> view.level for _, rest in move)
            followed = replace(view, window=view.window.shift(*(whole >> view.level for whole, _ in move)))
            shown = changed(state, generation=self._start.generation + time)
            yield self._style.image(pixels[dy : dy + height * view.zoom, dx : dx + width * view.zoom], shown, followed)

    def _states_at(self, state: Pattern, times: list[int]) -> Iterator[Pattern]:
        budget = Budget(max(times[-1], 1), self._progress)
        for before, time in pairwise([0, *times]):
            state = state.advance(time - before, progress=budget.part(start=before).report)
            yield replace(state)  # With a tree of its own, since it is drawn only after the last step.
