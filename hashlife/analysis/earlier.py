"""Take a still life, oscillator or spaceship back in time."""

import numpy as np

from hashlife.analysis.cycle import cycle
from hashlife.engine.engine import DEFAULT_ENGINE
from hashlife.geometry import joins, marks
from hashlife.rule import Rule
from hashlife.rules.marked import WALL, Marked, without_marks
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import NO_BOX
from hashlife_rle.tree.quadtree import Quadtree
from hashlife_rle.tree.states import populations, with_planes


def earlier_tree(tree: Quadtree, rule: Rule, generations: int) -> Quadtree:
    """Return the pattern so many generations before, or raise `ArgumentError` if it does not repeat from its start.

    The marks of a History or Super rule stay where they are, and going back adds none.
    """
    if not isinstance(rule.transitions, Marked):
        return _wound_back(tree, rule, tree, rule, generations)
    if WALL in populations(tree):
        bare = without_marks(tree, rule.states)
        bare_rule = rule
    else:
        bare = with_planes(tree, 1)
        bare_rule = rule.plain
    live = _wound_back(marks.live_cells(tree, rule.states, keeps_walls=True), rule, bare, bare_rule, generations)
    return marks.among_marks(marks.live_cells(live, rule.states), tree, rule.states, memory_cap())


def _wound_back(tree: Quadtree, rule: Rule, bare: Quadtree, bare_rule: Rule, generations: int) -> Quadtree:
    """Step a tree on to the right phase, and move it back by whole periods. `bare` is the tree without its marks."""
    period, (dx, dy) = cycle(bare, bare_rule, "a negative count")
    laps, phase = divmod(-generations, period)
    later = DEFAULT_ENGINE.advance(tree, rule, phase)
    dx *= laps
    dy *= laps
    if rule.grid and joins.has_joins(rule.grid):  # Only a torus has ships, and whole laps of it change nothing.
        box = measure.bounds(later) or NO_BOX
        xs, ys = joins.folded_cells(rule.grid, np.array([box.x + dx], object), np.array([box.y + dy], object))
        dx = int(xs[0]) - box.x
        dy = int(ys[0]) - box.y
    return joins.folded(later.shift(dx, dy), rule.grid, memory_cap())
