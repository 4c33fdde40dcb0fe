"""Edits, as functions from pattern to pattern. They keep the generation and the notes, and drop no cell unasked."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hashlife.errors import ArgumentError, LimitError, RuleError
from hashlife.pattern import Pattern, changed, full_bounds_of, tree_of
from hashlife.rule import Rule
from hashlife.rules.marked import Marked
from hashlife_rle.tree.box import NO_BOX, Box

LARGEST_FILL = 2048
_DENSITY = 0.37
_TRANSFORMS: dict[str, Callable[[Pattern], Pattern]] = {
    "clockwise": lambda pattern: pattern.rotate(90),
    "anticlockwise": lambda pattern: pattern.rotate(270),
    "flip_x": Pattern.flip_x,
    "flip_y": Pattern.flip_y,
}


def unbounded(pattern: Pattern) -> Pattern:
    """Free to be moved anywhere."""
    return Pattern(tree_of(pattern), pattern.rule.on_plane, pattern.generation)


def part_of(pattern: Pattern, box: Box) -> Pattern:
    """The box's corner goes to (0, 0)."""
    return unbounded(pattern).crop(box).shift(-box.x, -box.y)


def erased(pattern: Pattern, box: Box) -> Pattern:
    return changed(pattern, tree=tree_of(pattern - pattern.crop(box)))


def placed(pattern: Pattern, part: Pattern) -> Pattern:
    """The part's cells lie on top, and its empty cells change nothing."""
    grid, box = pattern.rule.grid, full_bounds_of(part)
    if grid and box and grid.clearance(box) < 0:
        raise ArgumentError("that would put cells outside the grid")
    return changed(pattern, tree=tree_of(pattern | Pattern(tree_of(part), pattern.rule, pattern.generation)))


def drawn(pattern: Pattern, cells: list[tuple[int, int]], state: int) -> Pattern:
    """A stroke that begins on a cell in that state erases instead."""
    rule = pattern.rule
    if not 0 <= state < rule.states:
        raise ArgumentError(f"{rule} has no state {state}")
    cells = [cell for cell in cells if not rule.grid or rule.grid.clearance(Box(*cell, 1, 1)) >= 0]
    if not cells:
        raise ArgumentError("that is outside the grid")

    def stroke(state: int) -> Pattern:
        return changed(pattern, tree=tree_of(Pattern.from_cells(dict.fromkeys(cells, state), rule)))

    result = pattern - stroke(1)
    if isinstance(rule.transitions, Marked):
        result -= stroke(2)
    if state and pattern[cells[0]] != state:
        result |= stroke(state)
    return changed(pattern, tree=tree_of(result))


def filled(pattern: Pattern, box: Box, state: int) -> Pattern:
    if box.longer_side > LARGEST_FILL:
        raise LimitError(f"a random fill is at most {LARGEST_FILL:,} cells wide and high")
    inside = box.intersect(pattern.rule.grid.around(box)) if pattern.rule.grid else box
    if not inside:
        raise ArgumentError("that is outside the grid")
    soup = np.random.default_rng().random((inside.height, inside.width), np.float32) < _DENSITY
    return placed(erased(pattern, box), Pattern.from_array(soup * (state or 1), inside.x, inside.y, pattern.rule))


def transformed(part: Pattern, box: Box, how: str) -> tuple[Pattern, Box]:
    """Turn or flip a part that has its corner at (0, 0). The box keeps its middle, and four turns bring it back."""
    change = _TRANSFORMS[how]
    x, y, width, height = change(Pattern.from_cells([(0, 0), (box.width - 1, box.height - 1)])).bounds or NO_BOX
    slide = abs(box.width - width) // 2 * (1 if box.width > width else -1)
    return change(part).shift(-x, -y), Box(box.x + slide, box.y - slide, width, height)


def under_rule(pattern: Pattern, rule: Rule, centres: bool = False) -> Pattern:
    """On a new grid the pattern is centred if that is asked for, or if it would stick out."""
    free, grid = unbounded(pattern).with_rule(rule.on_plane), rule.grid
    box = full_bounds_of(free)
    if grid and box and (centres or grid.clearance(box) < 0):
        x, y = -(box.width // 2), -(box.height // 2)
        if grid.clearance(Box(x, y, box.width, box.height)) < 0:
            raise RuleError(f"the pattern is {box.width} x {box.height} cells, which does not fit the grid {grid}")
        free = free.shift(x - box.x, y - box.y)
    return changed(pattern, tree=tree_of(free), rule=rule)


def with_history_switched(pattern: Pattern) -> Pattern:
    rule = pattern.rule
    if rule.plain != rule:
        return pattern.with_rule(rule.plain)
    return pattern.with_rule(replace(rule, transitions=Marked(rule.two_state("History").life_like, "History")))
