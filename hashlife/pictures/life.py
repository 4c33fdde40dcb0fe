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
from hashlife.geometry.compare import CycleFinder
from hashlife.pattern import BoxLike, Pattern, checked_box
from hashlife.pictures.drawing import Drawing, frame_times
from hashlife.render.density import shades
from hashlife.render.framing import View, padded
from hashlife.render.images import LIFE_PALETTE, enlarged, image_of, palette_of, tree_image, tree_pixels
from hashlife.render.svg import svg_document, svg_runs
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.lazy import lazy
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.quantities import Count, count_of
from hashlife_rle.tree.box import ONE_CELL, Box
from hashlife_rle.tree.quadtree import Quadtree

_LONGEST_LOOP = 1000
_SVG_SHADES = 16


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
    ) -> None:
        self._start, self._size, self._progress = pattern, size, progress
        self._generations = None if generations is None else count_of(generations, "generations")
        self._box = None if box is None else checked_box(box)
        if self._box and not self._box.area:
            raise ArgumentError("a box to draw must not be empty")
        if whole and not self._box:
            self._box = padded(
                Box.union(*[state.full_bounds for state in (pattern, self._end) if state.full_bounds] or [ONE_CELL])
            )

    @lazy
    def _end(self) -> Pattern:
        return self._start.advance(self._generations or 0, progress=self._progress)

    def _view(self, width: int, height: int) -> View:
        return self._framed(padded(body_box(self._end.tree, self._end.rule)), self._end, width, height)

    def _framed(self, default: Box, last: Pattern, width: int, height: int) -> View:
        self.cells_left_out = 0 if self._box else last.population - last.crop(default).population
        return View.of(self._box or default, width, height)

    def still(self) -> Image.Image:
        return tree_image(self._end.tree, self._end.rule, self._view(self._size, self._size))

    def svg(self) -> str:
        view, end = self._view(self._size, self._size), self._end
        pixels, palette = tree_pixels(end.tree, end.rule, view.level, view.window), palette_of(end.rule)
        if palette is LIFE_PALETTE:
            pixels = np.where(pixels, pixels | (_SVG_SHADES - 1), 0).astype(np.uint8)
        paths = svg_runs(pixels, palette)
        return svg_document(view, paths, end.name or "", "\n".join(end.comments))

    def text(self) -> str:
        """Small patterns get two characters for a cell, and larger ones two rows of cells for a character."""
        columns, rows = shutil.get_terminal_size((100, 50))
        columns, rows = max(columns, 8), max(rows - 2, 4)
        is_ascii = not (getattr(sys.stdout, "encoding", None) or "").lower().startswith("utf")
        box = self._box or body_box(self._end.tree, self._end.rule)
        is_roomy = 2 * box.width <= columns and box.height <= rows
        view = self._framed(box, self._end, columns, 2 * rows)
        pixels = shades(self._end.live_tree, view.level, view.window).astype(int)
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
        # The camera keeps pace with a ship, in whole cells here and in pixels below.
        moves = [[divmod(part * time, period or 1) for part in shift] for time in times]
        trees = [
            tree.shift(-across[0], -down[0]) for tree, (across, down) in zip(self._trees_at(times), moves, strict=True)
        ]
        samples = trees if period else [*trees[:: -(len(trees) // 6 + 1)], trees[0]]
        boxes = [body_box(tree, self._start.rule) for tree in samples if tree.root] or [ONE_CELL]
        view = self._framed(
            padded(Box.union(*boxes)), Pattern(trees[-1], replace(self._start.rule, grid=None)), self._size, self._size
        )
        x, y, width, height = view.window
        for tree, move in zip(trees, moves, strict=True):
            pixels = enlarged(
                tree_pixels(tree, self._start.rule, view.level, Box(x, y, width + 1, height + 1)), view.zoom
            )
            dx, dy = ((rest * view.zoom // (period or 1)) >> view.level for _, rest in move)
            yield image_of(
                pixels[dy : dy + height * view.zoom, dx : dx + width * view.zoom], palette_of(self._start.rule)
            )

    def _trees_at(self, times: list[int]) -> Iterator[Quadtree]:
        state, budget = self._start, Budget(max(times[-1], 1), self._progress)
        for before, time in pairwise([0, *times]):
            state = state.advance(time - before, progress=budget.part(start=before).report)
            yield state.tree

    def _cycle(self) -> tuple[int, tuple[int, int]]:
        """The period and displacement, if it is short enough to find in a moment. Otherwise zeros."""
        start = state = self._start
        cycles = CycleFinder(start.tree, start.rule.grid, memory_cap(), from_start=True)
        for time in range(1, min(_LONGEST_LOOP, (64 << 20) // start.tree.nbytes) + 1):
            state = state.advance(1)
            if not state or state.population > 3 * start.population + 1000:
                break
            if (
                (cycle := cycles.see(state.tree, time))
                and not (self._box and any(cycle[1]))
                and start.rule.at(time) == start.rule
            ):
                return cycle
        return 0, (0, 0)
