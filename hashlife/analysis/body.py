"""Guess where the main part of a pattern is, for pictures. Nothing rests on the guess."""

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
"""Whatever is no larger than this is shown whole, since single cells can still be seen."""
_GRID_PER_PATTERN = 8
"""A finite grid is shown whole unless it is more than so many times as large as the pattern."""
_LARGEST_STEPPED_TREE = 1 << 20
"""A tree of more bytes than this might take a noticeable time to step."""
_COMMON_PERIOD = 60
"""All common oscillators are back after so many generations, and every ship has left its place."""
_LEAST_SURROUNDINGS = 30
"""The body reaches this far, and an eighth of its size, beyond what stays, so that it holds its active parts."""
_PARTS_PER_BODY = 3
"""What stays counts as the body only if it has at least one in so many of the cells."""


def body_box(tree: Quadtree, rule: Rule) -> Box:
    """Return the bounds, without any ships that have flown far from a body that stays."""
    box = measure.bounds(tree) or ONE_CELL
    grid = rule.grid
    if grid:
        is_finite = grid.width and grid.height
        is_small = max(grid.width, grid.height) <= _GRID_PER_PATTERN * max(box.longer_side, _ALWAYS_SHOWN_SIDE)
        return grid.around(box) if is_finite and is_small else box
    is_life_like = isinstance(rule.transitions, LifeLike)
    if not is_life_like or box.longer_side <= _ALWAYS_SHOWN_SIDE or tree.nbytes > _LARGEST_STEPPED_TREE:
        return box

    later = DEFAULT_ENGINE.advance(tree, rule, _COMMON_PERIOD)
    staying = measure.bounds(combine(tree, later, np.bitwise_and, memory_cap()))
    if not staying:
        return box
    body = crop(tree, staying.pad(staying.longer_side // 8 + _LEAST_SURROUNDINGS), memory_cap())
    if _PARTS_PER_BODY * measure.population(body) < measure.population(tree):
        return box
    return measure.bounds(body) or box
