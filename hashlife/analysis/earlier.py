"""Take a still life, oscillator or spaceship back in time."""

import numpy as np

from hashlife.analysis.cycle import cycle
from hashlife.engine.engine import DEFAULT_ENGINE
from hashlife.geometry import joins
from hashlife.geometry.boolean import combine
from hashlife.rule import Rule
from hashlife.rules.marked import WALL, Marked, without_marks
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import NO_BOX
from hashlife_rle.tree.quadtree import Leaves, Quadtree
from hashlife_rle.tree.states import pack, populations, recoded, unpack, with_planes

_FIRST_COLOUR = 9
"""In a Super rule, the live states from this one on are colours, which pass from parents to their children."""
_MARK_LEFT_BY = {3: 4, 5: 4, 7: 8}
"""These live states mark a place, and leave that mark behind when they die."""
_BORN_ON = {4: 3, 8: 7}
"""A cell that is born on one of these marks takes it on."""
_LEAVES_AT_ONCE = 1 << 10
"""Unpacked, so many leaves take a megabyte."""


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
    live = _wound_back(_travelling(tree, rule, keeps_walls=True), rule, bare, bare_rule, generations)
    return _among_marks(_travelling(live, rule, keeps_walls=False), tree, rule)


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


def _travelling(tree: Quadtree, rule: Rule, keeps_walls: bool) -> Quadtree:
    """Return what goes along with a pattern: its live cells, in state 1 unless they have a colour."""
    new_states = [0] * rule.states
    for state in range(1, rule.states, 2):
        new_states[state] = state if state >= _FIRST_COLOUR else 1
    if keeps_walls:
        new_states[WALL] = WALL
    return with_planes(recoded(tree, new_states), tree.planes)


def _among_marks(live: Quadtree, present: Quadtree, rule: Rule) -> Quadtree:
    """Return the live cells of an earlier generation, among the marks of the present one."""
    states = range(rule.states)
    table = np.array([[_earlier_state(now, then) for then in states] for now in states], np.uint8)

    def look_up(now: Leaves, then: Leaves) -> Leaves:
        batches = (slice(first, first + _LEAVES_AT_ONCE) for first in range(0, len(now), _LEAVES_AT_ONCE))
        return np.concatenate([pack(table[unpack(now[batch]), unpack(then[batch])], now.shape[1]) for batch in batches])

    return combine(present, live, look_up, memory_cap())


def _earlier_state(now: int, then: int) -> int:
    """Return the earlier state of a cell, given its state now and whether it was dead (0), alive (1) or coloured."""
    is_alive_now = now % 2 == 1
    if then == 0:
        return _MARK_LEFT_BY.get(now, 0) if is_alive_now else now
    if now in _MARK_LEFT_BY:
        return now
    return _BORN_ON.get(now, then)
