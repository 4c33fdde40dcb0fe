"""Where the main part of a pattern is, for pictures. It is a guess, and nothing rests on it."""

import numpy as np

from hashlife.engine.engine import DEFAULT_ENGINE
from hashlife.geometry.boolean import combine
from hashlife.rule import Rule
from hashlife.rules.life_like import LifeLike
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import ONE_CELL, Box
from hashlife_rle.tree.quadtree import Quadtree
from hashlife_rle.tree.reframe import crop

_ALWAYS_SHOWN_SIDE = 100
_LARGEST_STEPPED_TREE = 1 << 20
_COMMON_PERIOD = 60


def body_box(tree: Quadtree, rule: Rule) -> Box:
    """The bounds, without any ships that have flown far from a body that stays."""
    box, grid, cap = measure.bounds(tree) or ONE_CELL, rule.grid, memory_cap()
    if (
        grid
        and grid.width
        and grid.height
        and max(grid.width, grid.height) <= 8 * max(box.longer_side, _ALWAYS_SHOWN_SIDE)
    ):
        return grid.around(box)
    if (
        grid
        or not isinstance(rule.transitions, LifeLike)
        or box.longer_side <= _ALWAYS_SHOWN_SIDE
        or tree.nbytes > _LARGEST_STEPPED_TREE
    ):
        return box
    staying = combine(tree, DEFAULT_ENGINE.advance(tree, rule, _COMMON_PERIOD), np.bitwise_and, cap)
    if core := measure.bounds(staying):
        body = crop(tree, core.pad(core.longer_side // 8 + 30), cap)
        if 3 * measure.population(body) >= measure.population(tree):
            return measure.bounds(body) or box
    return box
