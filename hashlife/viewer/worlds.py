"""The four things that the viewer can show. Each can go to a time, and be drawn at any zoom.

A picture is made of blocks 2^level cells wide; a negative level cuts cells into several.
"""

import numpy as np

from hashlife.automata.ant.picture import ANT_PALETTE, ant_box, ant_pixels
from hashlife.automata.ant.run import HEADINGS, Ant
from hashlife.automata.polygon.game import SHAPES, Game, Thresholds
from hashlife.automata.polygon.picture import POLYGON_PALETTE, polygon_pixels
from hashlife.automata.polygon.run import parse_grid, random_polygons
from hashlife.automata.repeats import STEPS_PER_SLICE
from hashlife.automata.worm.picture import WORM_PALETTE, WormCanvas, points_of
from hashlife.automata.worm.run import Worm
from hashlife.errors import ArgumentError, LimitError
from hashlife.pattern import Pattern
from hashlife.render.density import Pixels, shades
from hashlife.render.framing import interesting_box
from hashlife.render.images import Palette
from hashlife.runtime.budget import Progress
from hashlife_rle.tree.measure import Bounds

_MOST_WORM_STEPS = 2_000_000


class World:
    kind: str
    rule = ""
    palette: Palette | None = None
    """None leaves the colours to the page."""
    levels: tuple[int, int]
    """The finest and the coarsest."""

    @property
    def time(self) -> int:
        raise NotImplementedError

    def go_to(self, time: int, progress: Progress) -> None:
        raise NotImplementedError

    def facts(self) -> dict[str, int | str]:
        raise NotImplementedError

    def box(self) -> Bounds:
        """What is worth showing."""
        raise NotImplementedError

    def pixels(self, level: int, window: Bounds) -> Pixels:
        raise NotImplementedError


class LifeWorld(World):
    kind, levels = "life", (0, 20_100)

    def __init__(self, start: Pattern) -> None:
        self.start = self.pattern = start
        self.rule = str(start.rule)

    @property
    def time(self) -> int:
        return self.pattern.generation

    def go_to(self, time: int, progress: Progress) -> None:
        if time < self.start.generation:
            raise ArgumentError(f"this pattern begins at generation {self.start.generation:,}; Undo goes further back")
        base = self.pattern if time >= self.time else self.start
        self.pattern = base.advance(time - base.generation, progress=progress)

    def facts(self) -> dict[str, int | str]:
        return {"Population": self.pattern.population}

    def box(self) -> Bounds:
        return interesting_box(self.pattern._tree, self.pattern.rule)

    def pixels(self, level: int, window: Bounds) -> Pixels:
        return shades(self.pattern._tree, level, window)


class AntWorld(World):
    kind, levels, palette = "ant", (0, 20), ANT_PALETTE

    def __init__(self, rule: str) -> None:
        self._ant = Ant(rule)
        self.rule = self._ant.rule

    @property
    def time(self) -> int:
        return self._ant.steps

    def go_to(self, time: int, progress: Progress) -> None:
        self._ant = self._ant if time >= self.time else Ant(self.rule)
        while self.time < time:
            self._ant.walk(min(time - self.time, STEPS_PER_SLICE))
            progress(self.time, time)

    def facts(self) -> dict[str, int | str]:
        return {"Cells": self._ant.grid.count_nonzero(), "Heading": HEADINGS[self._ant.state]}

    def box(self) -> Bounds:
        return ant_box(self._ant)

    def pixels(self, level: int, window: Bounds) -> Pixels:
        return ant_pixels(self._ant, level, window)


class WormWorld(World):
    kind, levels, palette = "worm", (-7, 20), WORM_PALETTE

    def __init__(self, rule: str) -> None:
        self._worm, self._points = Worm(rule), np.zeros((1, 2))
        self.rule, self._time = "".join(map(str, self._worm.digits)), 0

    @property
    def time(self) -> int:
        return self._time

    def go_to(self, time: int, progress: Progress) -> None:
        more = self._worm.batches(min(time, _MOST_WORM_STEPS) - self._worm.steps)
        self._points = np.concatenate([self._points, *map(points_of, more)])
        self._time = min(time, self._worm.steps)
        if self._time < time and self._worm.outcome == "limit":
            raise LimitError(f"the viewer follows a worm for {_MOST_WORM_STEPS:,} steps; `hashlife worm` goes further")

    def facts(self) -> dict[str, int | str]:
        outcome = self._worm.outcome if self._time == self._worm.steps else "limit"
        return {"Worm": {"limit": "eating", "needs-digit": "needs another digit"}.get(outcome, outcome)}

    def box(self) -> Bounds:
        points = self._points[: self._time + 1]
        (left, top), (right, bottom) = np.floor(points.min(axis=0)), np.ceil(points.max(axis=0))
        return int(left), int(top), int(right - left) + 1, int(bottom - top) + 1

    def pixels(self, level: int, window: Bounds) -> Pixels:
        canvas, points = WormCanvas(2.0**-level, window[:2], *window[2:]), self._points[: self._time + 1]
        canvas.trace(points, 0, len(points))
        return canvas.pixels


class PolygonWorld(World):
    kind, levels, palette = "polygon", (-7, 20), POLYGON_PALETTE

    def __init__(self, seed: int | None) -> None:
        self._start = parse_grid("SS") if seed is None else random_polygons(96, 64, seed=seed, density=0.02)
        self._game = Game(self._start, Thresholds(), None)

    @property
    def time(self) -> int:
        return self._game.generation

    def go_to(self, time: int, progress: Progress) -> None:
        self._game = self._game if time >= self.time else Game(self._start, Thresholds(), None)
        self._game.advance(time - self.time, progress)

    def facts(self) -> dict[str, int | str]:
        return {f"{shape.title()}s": count for shape, count in zip(SHAPES, self._game.grid.counts(4), strict=True)}

    def box(self) -> Bounds:
        return self._game.grid.bounds() or (0, 0, 1, 1)

    def pixels(self, level: int, window: Bounds) -> Pixels:
        (x, y, width, height), zoom = window, 1 << max(-level, 0)
        cells = (x // zoom, y // zoom, width // zoom + 2, height // zoom + 2)
        return polygon_pixels(self._game, max(level, 0), zoom, cells)[y % zoom :, x % zoom :][:height, :width]
