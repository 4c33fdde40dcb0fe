"""An `Ant` is Langton's ant, or one of its relatives with more colours.

In each step, it turns by its rule's letter for the colour below it, gives that cell the next colour, and moves on.
"""

import numpy as np

from hashlife.automata.tiles import Bytes
from hashlife.automata.walker import Steps, Walker
from hashlife.errors import RuleError
from hashlife.pattern import Pattern, live_tree_of
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree import scan
from hashlife_rle.tree.quadtree import moved

HEADINGS = "NESW"
STEPS = [(0, -1), (1, 0), (0, 1), (-1, 0)]
"""These are the steps for the four headings."""
_TURNS = "NRUL"
"""A letter's index here is the number of quarter turns to the right that it stands for."""
_MOST_COLOURS = 256
"""A cell is one byte."""
_CELLS_AT_ONCE = 1 << 16
"""A starting pattern is copied to the grid in slices of this many cells, which take a few megabytes."""


class Ant(Walker):
    """An ant's mode is its heading, and its notes are the colours that it finds.

    It begins facing north. The live cells of `start` begin with the second colour.
    """

    def __init__(self, rule: str, start: Pattern | None = None) -> None:
        super().__init__(len(HEADINGS))
        self.rule = _checked_rule(rule)
        self._turns = np.array([_TURNS.index(letter) for letter in self.rule], np.uint8)
        for heading in range(len(HEADINGS)):
            for colour, turn in enumerate(self._turns.tolist()):
                turned = (heading + turn) % len(HEADINGS)
                next_colour = (colour + 1) % len(self.rule)
                self.set_move(heading, colour, step=STEPS[turned], written=next_colour, note=colour, next_mode=turned)
        if start:
            self._lay_out(start)

    def _lay_out(self, start: Pattern) -> None:
        if len(self.rule) < 2:
            raise RuleError("a starting pattern needs a rule with at least two colours")
        tree = live_tree_of(start)
        for all_xs, all_ys in scan.cells(tree, memory_cap()):
            for first in range(0, len(all_xs), _CELLS_AT_ONCE):
                xs = moved(all_xs[first : first + _CELLS_AT_ONCE], tree.x)
                ys = moved(all_ys[first : first + _CELLS_AT_ONCE], tree.y)
                self.grid.write(xs, ys, np.ones(len(xs), np.uint8))

    def headings_of(self, heading: int, notes: Bytes) -> Bytes:
        """Return the heading after each of some notes, given the heading before the first."""
        turned: Bytes = self._turns[notes].cumsum(dtype=np.uint8)  # The sum wraps at 256, which is a multiple of four.
        return (turned + heading) % len(HEADINGS)

    def colours_left(self, notes: Bytes) -> Bytes:
        """Return the colour that the ant leaves behind at each of some notes."""
        next_colours = np.roll(np.arange(len(self.rule)), -1).astype(np.uint8)
        return next_colours[notes]

    def steps_of(self, mode: int, notes: Bytes) -> Steps:
        return np.array(STEPS, np.int8)[self.headings_of(mode, notes)]


def _checked_rule(rule: str) -> str:
    """Return a rule in capitals and without space around it, or raise a `RuleError`."""
    letters = rule.strip().upper() if isinstance(rule, str) else ""
    if not 0 < len(letters) <= _MOST_COLOURS or not set(letters) <= set(_TURNS):
        raise RuleError(f"an ant's rule is 1 to 256 of the letters L, R, N and U, such as RL, not {rule!r:.40}")
    return letters
