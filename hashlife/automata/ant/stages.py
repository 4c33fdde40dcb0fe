"""Divide an ant's walk into stages: first its picture keeps coming back to a symmetric one, then chaos, then a highway.

`docs/ant.md` defines each of them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hashlife.automata.ant.walking import Ant
from hashlife.automata.repeat_proof import Repeat
from hashlife.automata.tiles import Cell
from hashlife.automata.walker import STEPS_PER_SLICE

_LAST_CHECKED_STEP = 20_000
"""Symmetry is tested in Python after every step, so an ant that is still symmetric by then is followed no further."""
_LARGEST_CHECKED_START = 1 << 16
"""A starting pattern with a larger box would make those tests too slow, so its symmetric stage counts as empty."""


@dataclass(frozen=True)
class Highway:
    """An ant on a highway repeats the same steps for ever, and moves by `displacement` in every `period` of them."""

    start: int
    """This is the first step from which the colours below the ant repeat."""
    period: int
    displacement: Cell


@dataclass(frozen=True)
class Stage:
    """This is a stretch of an ant's walk, whose name is "symmetric", "chaos", "highway" or "cycle"."""

    name: str
    start: int
    end: int | None
    """This is None if the stage has not been seen to end."""


def highway_of(ant: Ant, repeat: Repeat) -> Highway:
    """Find where a proved repeat began, which is after the last step whose colour differs from that a period later.

    The ant must be at its start. It is left at the step where the repeat was proved.
    """
    period = repeat.period
    start = 0
    colours = np.zeros(0, np.uint8)
    while ant.steps < repeat.proved_at:
        log = np.empty(min(STEPS_PER_SLICE, repeat.proved_at - ant.steps), np.uint8)
        ant.walk(len(log), log)
        colours = np.append(colours[-period:], log)
        differs = colours[:-period] != colours[period:]
        if differs.any():
            agreeing_since = int(differs[::-1].argmax())
            start = ant.steps - period - agreeing_since
    return Highway(start, period, repeat.displacement)


def stages_of(ant: Ant, steps: int, highway: Highway | None) -> tuple[Stage, ...]:
    """Return the stages that have begun within that many steps. The ant must be at its start, and not in a cycle."""
    last_checked = min(highway.start, _LAST_CHECKED_STEP) if highway else _LAST_CHECKED_STEP
    last_symmetric = _end_of_symmetry(ant, last_checked)
    if not highway and last_symmetric is not None and last_symmetric >= steps:
        last_symmetric = None
    stages = [Stage("symmetric", 0, last_symmetric)]
    if last_symmetric is not None:
        stages.append(Stage("chaos", last_symmetric, highway.start if highway else None))
    if highway:
        stages.append(Stage("highway", highway.start, None))
    return tuple(stages)


def _end_of_symmetry(ant: Ant, last_checked: int) -> int | None:
    """Return the last symmetric step s after which none comes by step 4s + 1000, or None if they are still coming."""
    picture = _Picture()
    box = ant.grid.bounds()
    if box and box.area > _LARGEST_CHECKED_START:
        return 0
    if box:
        for row, column in np.argwhere(ant.grid.window(box)).tolist():
            picture.paint((box.x + column, box.y + row), 1)

    heading = ant.mode
    found = np.empty(last_checked, np.uint8)
    ant.walk(len(found), found)
    moves = ant.steps_of(heading, found)
    # Step k + 1 changes the cell `cells[k]` from the colour `before[k]` to `after[k]`.
    cells = (moves.cumsum(axis=0, dtype=np.int64) - moves).tolist()
    before = found.tolist()
    after = ant.colours_left(found).tolist()

    # Testing a symmetric picture is dear. So go to the deadline, and from there back to the latest symmetric step.
    last_symmetric = 0
    while True:
        deadline = 4 * last_symmetric + 1000
        step = min(deadline, last_checked)
        for index in range(last_symmetric, step):
            picture.paint(cells[index], after[index])
        while step > last_symmetric and not picture.is_symmetric():
            step -= 1
            picture.paint(cells[step], before[step])
        if step == last_symmetric:
            break
        last_symmetric = step
    if deadline > last_checked == _LAST_CHECKED_STEP:
        return None
    return last_symmetric


class _Picture:
    """This holds the cells of any colour but the first, and the sums of their coordinates."""

    def __init__(self) -> None:
        self._colours: dict[Cell, int] = {}
        self._sum_x = 0
        self._sum_y = 0

    def paint(self, cell: Cell, colour: int) -> None:
        """Give a cell a colour."""
        x, y = cell
        if (x, y) in self._colours:
            del self._colours[x, y]
            self._sum_x -= x
            self._sum_y -= y
        if colour:
            self._colours[x, y] = colour
            self._sum_x += x
            self._sum_y += y

    def is_symmetric(self) -> bool:
        """Return whether some mirror or half turn keeps every colour in its place.

        Any such symmetry keeps the centre of mass, so there is only one candidate of each kind. Most are ruled out at
        once, because they would not take cells to cells.
        """
        if not self._colours:
            return True
        across = self._whole_mean(2 * self._sum_x)
        down = self._whole_mean(2 * self._sum_y)
        gap = self._whole_mean(self._sum_x - self._sum_y)
        total = self._whole_mean(self._sum_x + self._sum_y)
        if across is not None and self._is_kept_by(lambda x, y: (across - x, y)):
            return True
        if down is not None and self._is_kept_by(lambda x, y: (x, down - y)):
            return True
        if across is not None and down is not None and self._is_kept_by(lambda x, y: (across - x, down - y)):
            return True
        if gap is not None and self._is_kept_by(lambda x, y: (y + gap, x - gap)):
            return True
        return total is not None and self._is_kept_by(lambda x, y: (total - y, total - x))

    def _whole_mean(self, total: int) -> int | None:
        """Return a sum over the cells divided by their number, or None if that is not a whole number."""
        mean, rest = divmod(total, len(self._colours))
        return None if rest else mean

    def _is_kept_by(self, image: Callable[[int, int], Cell]) -> bool:
        return all(self._colours.get(image(x, y)) == colour for (x, y), colour in self._colours.items())
