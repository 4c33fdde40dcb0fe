"""Draw the ant and its grid at any step."""

import colorsys

import numpy as np

from hashlife.automata.ant.laps import Laps, Moment, grid_window
from hashlife.automata.ant.run import AntRun, is_cycle
from hashlife.automata.ant.stages import Highway, highway_of
from hashlife.automata.ant.walking import HEADINGS, Ant
from hashlife.automata.interface import Automaton
from hashlife.automata.repeats import RepeatFinder
from hashlife.automata.walker import STEPS_PER_SLICE
from hashlife.pattern import Pattern
from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import BACKGROUND, LINES, enlarged
from hashlife.rules.transitions import Colour
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.box import ONE_CELL, Box

# The palette has the background, the grid's lines, the ant, and then the hues for the cells.
_THE_ANT = 2
_FIRST_HUE = 3
_HUES = 256 - _FIRST_HUE
_ANT_COLOUR = (255, 70, 70)

_HIGHWAY_PERIODS = 40
"""A picture shows this many periods of a highway. For the classic ant, that is about as long as its chaos is wide."""
_LONGEST_CYCLE_SHOWN = 1 << 22
"""This is longer than any period that can be proved, so the picture has a whole cycle."""
_FIRST_SEARCH = 1 << 20
"""Walking this far takes a few milliseconds, so a highway that begins early is known from the first frame on."""


def _hue(index: int) -> Colour:
    """Return the colour for an index. Each is the golden angle on from the last, so that all stay well apart."""
    red, green, blue = colorsys.hls_to_rgb((0.47 + 0.381966 * index) % 1, 0.62, 0.62)
    return int(255 * red), int(255 * green), int(255 * blue)


class AntAutomaton(Automaton):
    """This walks an ant until it is proved to repeat itself. From then on, any time costs the same."""

    kind = "ant"
    levels = (0, 20_100)  # The coarsest shows a highway after the greatest count of steps, which is 2^20,000.
    palette = (BACKGROUND, LINES, _ANT_COLOUR, *map(_hue, range(_HUES)))

    def __init__(self, rule: str = "RL", start: Pattern | None = None) -> None:
        self._start = start
        self._ant = Ant(rule, start)
        self.rule = self._ant.rule
        self._searched_to = 0
        self._laps: Laps | None = None
        self._highway: Highway | None = None
        self._moment: Moment | None = None  # If the present time is within the laps, this stands in for `_ant`.

    @property
    def time(self) -> int:
        return (self._moment or self._ant).steps

    @property
    def focus(self) -> tuple[int, int]:
        return (self._moment or self._ant).position

    def go_to(self, time: int, budget: Budget) -> None:
        # A search walks from the start, so searching only when the time has doubled at most triples the work.
        if not self._laps and time > 2 * self._searched_to:
            self._search(time, budget)
        if self._laps and time >= self._laps.first_step:
            self._moment = self._laps.at(time)
            return
        if time < self._ant.steps:
            self._ant = self._new_ant()
        self._moment = None
        while self.time < time:
            self._ant.walk(min(time - self.time, STEPS_PER_SLICE))
            budget.report(self.time)

    def _new_ant(self) -> Ant:
        """Return an ant at its start, whose grid must fit under the cap beside those that are kept."""
        ant = Ant(self.rule, self._start)
        ant.grid.share_cap_with(self._ant.grid)
        if self._laps:
            ant.grid.share_cap_with(self._laps.rest)
        return ant

    def _search(self, time: int, budget: Budget) -> None:
        """Send another ant ahead to that time at least, to look for a repeat."""
        goal = max(time, _FIRST_SEARCH)
        scout = self._new_ant()
        repeat = RepeatFinder(scout, goal, budget.report, looks_beyond=False).search()
        self._searched_to = goal
        if not repeat:
            if scout.steps == time:  # Then its walk need not be done again.
                self._ant = scout
            return
        if repeat.displacement != (0, 0):
            scout = self._new_ant()  # This one ends where the first did, and only one of their grids is kept.
            self._highway = highway_of(scout, repeat)
        self._laps = Laps(scout, repeat)

    def facts(self) -> dict[str, int | str]:
        x, y = self.focus
        facts: dict[str, int | str] = {
            "Cells": self._moment.cells if self._moment else self._ant.grid.count_nonzero(),
            "Heading": HEADINGS[(self._moment or self._ant).mode],
            "x": x,
            "y": y,
        }
        if self._highway and self._highway.start <= self.time:
            facts["Highway from"] = self._highway.start
            facts["Period"] = self._highway.period
        return facts

    def box(self) -> Box:
        bounds = self._moment.bounds() if self._moment else self._ant.grid.bounds()
        return ONE_CELL.shift(*self.focus).union(bounds or ONE_CELL)

    def pixels(self, view: View) -> Pixels:
        colours = self._moment.window(view) if self._moment else grid_window(self._ant.grid, view)
        pixels = np.where(colours, _FIRST_HUE + (colours - 1) % _HUES, 0).astype(np.uint8)
        x, y = self.focus
        if view.cells.intersect(ONE_CELL.shift(x, y)):
            pixels[(y >> view.level) - view.window.y, (x >> view.level) - view.window.x] = _THE_ANT
        return enlarged(pixels, view.zoom)


def steps_shown(run: AntRun) -> int:
    """Return how many of a run's steps its picture shows. A whole highway would shrink everything else to a speck."""
    if run.highway:
        return min(run.steps, run.highway.start + _HIGHWAY_PERIODS * run.highway.period)
    if is_cycle(run):
        return min(run.steps, _LONGEST_CYCLE_SHOWN)
    return run.steps


def replay_ant(run: AntRun) -> tuple[Automaton, int]:
    """Return the automaton for a run, and the last time that is worth showing."""
    return AntAutomaton(run.rule, run.start), steps_shown(run)
