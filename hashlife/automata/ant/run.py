"""Langton's ant, and its relatives with more colours.

One step: turn by the rule's letter for the colour below, give that cell the next colour, and move on.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from hashlife.api.loading import Source, load
from hashlife.automata.ant.symmetry import LAST_CHECKED_STEP, end_of_symmetry
from hashlife.automata.repeats import STEPS_PER_SLICE, Cell, Repeat, RepeatFinder
from hashlife.automata.tiles import Bytes
from hashlife.automata.walker import Walker
from hashlife.errors import RuleError
from hashlife.pattern import Pattern, live_tree_of
from hashlife.runtime.budget import Progress
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.quantities import Count, count_of
from hashlife_rle.tree import scan
from hashlife_rle.tree.quadtree import moved

HEADINGS = "NESW"
STEPS = [(0, -1), (1, 0), (0, 1), (-1, 0)]
_TURNS = "NRUL"


@dataclass(frozen=True)
class Highway:
    start: int
    """The first step from which the colours below the ant repeat."""
    period: int
    displacement: Cell


@dataclass(frozen=True)
class Stage:
    name: str
    start: int
    end: int | None
    """None if it has not been seen to end."""


@dataclass(frozen=True)
class AntRun:
    rule: str
    steps: int
    position: Cell
    heading: str
    cells: int
    """Those of any colour but the first."""
    highway: Highway | None
    """Only one that has begun, and is proved to go on for ever."""
    stages: tuple[Stage, ...]
    start: Pattern | None = field(default=None, repr=False)


class Ant(Walker):
    """Its state is its heading, and its notes are the colours that it finds."""

    def __init__(self, rule: str, start: Pattern | None = None) -> None:
        super().__init__(len(HEADINGS))
        self.rule = rule.strip().upper() if isinstance(rule, str) else ""
        if not 0 < len(self.rule) <= 256 or self.rule.strip(_TURNS):
            raise RuleError(f"an ant's rule is 1 to 256 of the letters L, R, N and U, such as RL, not {rule!r:.40}")
        for heading, (colour, letter) in ((heading, pair) for heading in range(4) for pair in enumerate(self.rule)):
            turned = (heading + _TURNS.index(letter)) % 4
            self.set_move(heading, colour, STEPS[turned], (colour + 1) % len(self.rule), colour, turned)
        if start:
            if len(self.rule) < 2:
                raise RuleError("a starting pattern needs a rule with at least two colours")
            tree = live_tree_of(start)
            for xs, ys in scan.cells(tree, memory_cap()):
                self.grid.write(moved(xs, tree.x), moved(ys, tree.y), np.ones(len(xs), np.uint8))

    def steps_of(self, state: int, notes: Bytes) -> Iterator[Cell]:
        for colour in notes.tolist():
            state = (state + _TURNS.index(self.rule[colour])) % 4
            yield STEPS[state]


def ant(rule: str = "RL", *, steps: Count, start: Source | None = None, progress: Progress | None = None) -> AntRun:
    """The ant starts at (0, 0), facing north. The live cells of `start` begin with the second colour."""
    steps, start = count_of(steps, "steps"), None if start is None else load(start)
    finder = RepeatFinder(walker := Ant(rule, start), steps, progress)
    end, rule, repeat = finder.run(looks_beyond=True), walker.rule, finder.repeat
    del finder, walker
    highway = highway_of(Ant(rule, start), repeat) if repeat and any(repeat.displacement) else None
    highway = highway if highway and highway.start <= steps else None
    stages = tuple(_stages(Ant(rule, start), steps, highway, is_cycle=bool(repeat and not any(repeat.displacement))))
    return AntRun(rule, steps, end.position, HEADINGS[end.state], end.cells, highway, stages, start)


def highway_of(walker: Ant, repeat: Repeat) -> Highway:
    """Walk again, to find the last step whose colour differs from that of a period later."""
    start, colours = 0, np.zeros(0, np.uint8)
    while walker.steps < repeat.proved_at:
        log = np.empty(min(STEPS_PER_SLICE, repeat.proved_at - walker.steps), np.uint8)
        walker.walk(len(log), log)
        colours = np.append(colours[-repeat.period :], log)
        differing = colours[: -repeat.period] != colours[repeat.period :]
        if differing.any():
            start = walker.steps - repeat.period - int(differing[::-1].argmax())
    return Highway(start, repeat.period, repeat.displacement)


def _stages(walker: Ant, steps: int, highway: Highway | None, is_cycle: bool) -> Iterator[Stage]:
    if is_cycle:  # An ant's steps can be undone, so it was in its cycle from the start.
        yield Stage("cycle", 0, None)
        return
    box, cells = walker.grid.bounds(), {}
    if box and box.area <= 1 << 16:
        cells = {(box.x + x, box.y + y): 1 for y, x in np.argwhere(walker.grid.window(box)).tolist()}
    log = np.empty(min(LAST_CHECKED_STEP, highway.start if highway else LAST_CHECKED_STEP), np.uint8)
    walker.walk(len(log), log)
    colours = ((colour + 1) % len(walker.rule) for colour in log.tolist())
    last = 0 if box and not cells else end_of_symmetry(cells, zip(colours, walker.steps_of(0, log), strict=True))
    last = None if last is None or (last >= steps and not highway) else last
    yield Stage("symmetric", 0, last)
    if last is not None:
        yield Stage("chaos", last, highway and highway.start)  # type: ignore[arg-type]
    if highway:
        yield Stage("highway", highway.start, None)
