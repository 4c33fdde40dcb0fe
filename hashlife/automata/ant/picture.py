"""Pictures of the ant."""

import colorsys

import numpy as np

from hashlife.automata.ant.laps import Laps, Moment, grid_window
from hashlife.automata.ant.run import HEADINGS, Ant, AntRun, Highway, highway_of
from hashlife.automata.interface import Automaton
from hashlife.automata.repeats import STEPS_PER_SLICE, RepeatFinder
from hashlife.pattern import Pattern
from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import BACKGROUND, LINES, enlarged
from hashlife.rules.transitions import Colour
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.box import ONE_CELL, Box

_THE_ANT, _FIRST_COLOUR = 2, 3
_HIGHWAY_PERIODS = 40
_FIRST_SEARCH = 1 << 20
_LONGEST_CYCLE_SHOWN = 1 << 22


def _hue(index: int) -> Colour:
    red, green, blue = colorsys.hls_to_rgb((0.47 + 0.381966 * index) % 1, 0.62, 0.62)
    return int(255 * red), int(255 * green), int(255 * blue)


class AntAutomaton(Automaton):
    """It walks until it is proved to repeat itself. From then on, any time costs the same."""

    kind, levels = "ant", (0, 20_100)
    palette = (BACKGROUND, LINES, (255, 70, 70), *map(_hue, range(256 - _FIRST_COLOUR)))

    def __init__(self, rule: str = "RL", start: Pattern | None = None) -> None:
        self._ant, self._start = Ant(rule, start), start
        self.rule = self._ant.rule
        self._searched = 0
        self._laps: Laps | None = None
        self._highway: Highway | None = None
        self._moment: Moment | None = None

    @property
    def time(self) -> int:
        return (self._moment or self._ant).steps

    @property
    def focus(self) -> tuple[int, int]:
        return (self._moment or self._ant).position

    def go_to(self, time: int, budget: Budget) -> None:
        if not self._laps and time > 2 * self._searched:
            self._search(time, budget)
        if self._laps and time >= self._laps.first_step:
            self._moment = self._laps.at(time)
            return
        self._ant, self._moment = self._ant if time >= self._ant.steps else Ant(self.rule, self._start), None
        while self.time < time:
            self._ant.walk(min(time - self.time, STEPS_PER_SLICE))
            budget.report(self.time)

    def _search(self, time: int, budget: Budget) -> None:
        goal, scout = max(time, _FIRST_SEARCH), Ant(self.rule, self._start)
        repeat = RepeatFinder(scout, goal, budget.report).search(looks_beyond=False)
        self._searched = goal
        if repeat:
            self._highway = highway_of(Ant(self.rule, self._start), repeat) if any(repeat.displacement) else None
            self._laps = Laps(scout, repeat)
        elif scout.steps == time:
            self._ant = scout

    def facts(self) -> dict[str, int | str]:
        moment, highway = self._moment, self._highway
        facts: dict[str, int | str] = {
            "Cells": moment.cells if moment else self._ant.grid.count_nonzero(),
            "Heading": HEADINGS[(moment or self._ant).state],
            **dict(zip("xy", self.focus, strict=True)),
        }
        if highway and highway.start <= self.time:
            facts |= {"Highway from": highway.start, "Period": highway.period}
        return facts

    def box(self) -> Box:
        bounds = self._moment.bounds() if self._moment else self._ant.grid.bounds()
        return ONE_CELL.shift(*self.focus).union(bounds or ONE_CELL)

    def pixels(self, view: View) -> Pixels:
        moment, (x, y) = self._moment, self.focus
        colours = moment.window(view) if moment else grid_window(self._ant.grid, view)
        pixels = np.where(colours, (colours - 1) % (256 - _FIRST_COLOUR) + _FIRST_COLOUR, 0).astype(np.uint8)
        if view.cells.intersect(ONE_CELL.shift(x, y)):
            pixels[(y >> view.level) - view.window.y, (x >> view.level) - view.window.x] = _THE_ANT
        return enlarged(pixels, view.zoom)


def steps_shown(run: AntRun) -> int:
    """A highway is cut short, or it would shrink everything else to a speck."""
    if run.highway:
        return min(run.steps, run.highway.start + _HIGHWAY_PERIODS * run.highway.period)
    return min(run.steps, _LONGEST_CYCLE_SHOWN) if run.stages[0].name == "cycle" else run.steps


def replay_ant(run: AntRun) -> tuple[Automaton, int]:
    return AntAutomaton(run.rule, run.start), steps_shown(run)
