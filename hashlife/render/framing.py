"""What a picture should show, and at what scale."""

from dataclasses import dataclass

import numpy as np

from hashlife import engine
from hashlife.geometry import boolean
from hashlife.rules.rule import Rule
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree import measure
from hashlife_rle.tree.measure import Bounds
from hashlife_rle.tree.quadtree import Quadtree
from hashlife_rle.tree.reframe import crop

_ALWAYS_SHOWN_SIDE = 100
_LARGEST_STEPPED_TREE = 1 << 20
_COMMON_PERIOD = 60
_LARGEST_CELL = 24


def interesting_box(tree: Quadtree, rule: Rule) -> Bounds:
    """The bounds, without any ships that have flown far from a body that stays."""
    box, grid, cap = measure.bounds(tree) or (0, 0, 1, 1), rule.grid, memory_cap()
    if grid and grid.width and grid.height and max(grid.width, grid.height) <= 8 * max(*box[2:], _ALWAYS_SHOWN_SIDE):
        return grid.left, grid.top, grid.width, grid.height
    if grid or max(box[2:]) <= _ALWAYS_SHOWN_SIDE or tree.nbytes > _LARGEST_STEPPED_TREE:
        return box
    staying = boolean.combine(tree, engine.advance(tree, rule, _COMMON_PERIOD, cap), np.bitwise_and, cap)
    if core := measure.bounds(staying):
        body = crop(tree, padded(core, max(core[2:]) // 8 + 30), cap)
        if 3 * measure.population(body) >= measure.population(tree):
            return measure.bounds(body) or box
    return box


def padded(box: Bounds, margin: int | None = None) -> Bounds:
    margin = max(box[2:]) // 32 + 2 if margin is None else margin
    return box[0] - margin, box[1] - margin, box[2] + 2 * margin, box[3] + 2 * margin


def hull(boxes: list[Bounds]) -> Bounds:
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    return left, top, max(x + w for x, _, w, _ in boxes) - left, max(y + h for _, y, _, h in boxes) - top


@dataclass(frozen=True)
class View:
    """Blocks of 2^level cells, each `zoom` pixels wide. The window is counted in blocks."""

    level: int
    zoom: int
    window: Bounds

    @staticmethod
    def of(box: Bounds, width: int, height: int) -> "View":
        """The closest view in which the box fits that many pixels."""
        level = max((-(-box[2] // width) - 1).bit_length(), (-(-box[3] // height) - 1).bit_length())
        across, down = (-(-side >> level) for side in box[2:])
        zoom = min(width // across, height // down, _LARGEST_CELL)
        return View(level, zoom, (box[0] >> level, box[1] >> level, across, down))
