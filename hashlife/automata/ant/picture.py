"""Pictures of the ant."""

import colorsys

import numpy as np

from hashlife.automata.ant.run import HEADINGS, Ant, AntRun
from hashlife.automata.interface import Automaton
from hashlife.automata.repeats import STEPS_PER_SLICE
from hashlife.pattern import Pattern
from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import BACKGROUND, LINES, enlarged
from hashlife.rules.transitions import Colour
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.box import ONE_CELL, Box

_THE_ANT, _FIRST_COLOUR = 2, 3
_HIGHWAY_PERIODS = 40
_LONGEST_CYCLE_SHOWN = 1 << 22


def _hue(index: int) -> Colour:
    red, green, blue = colorsys.hls_to_rgb((0.47 + 0.381966 * index) % 1, 0.62, 0.62)
    return int(255 * red), int(255 * green), int(255 * blue)


class AntAutomaton(Automaton):
    kind = "ant"
    palette = (BACKGROUND, LINES, (255, 70, 70), *map(_hue, range(256 - _FIRST_COLOUR)))

    def __init__(self, rule: str = "RL", start: Pattern | None = None) -> None:
        self._ant, self._start = Ant(rule, start), start
        self.rule = self._ant.rule

    @property
    def time(self) -> int:
        return self._ant.steps

    def go_to(self, time: int, budget: Budget) -> None:
        self._ant = self._ant if time >= self.time else Ant(self.rule, self._start)
        while self.time < time:
            self._ant.walk(min(time - self.time, STEPS_PER_SLICE))
            budget.report(self.time)

    def facts(self) -> dict[str, int | str]:
        return {"Cells": self._ant.grid.count_nonzero(), "Heading": HEADINGS[self._ant.state]}

    def box(self) -> Box:
        return ONE_CELL.shift(*self._ant.position).union(self._ant.grid.bounds() or ONE_CELL)

    def pixels(self, view: View) -> Pixels:
        colours, (x, y) = self._ant.grid.window(view.cells, 1 << view.level), self._ant.position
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
