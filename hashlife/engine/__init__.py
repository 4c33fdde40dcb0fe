"""Stepping and geometry on quadtrees."""

from hashlife.rules.rule import Rule
from hashlife.runtime.budget import Progress
from hashlife_rle.tree.quadtree import Quadtree


def advance(tree: Quadtree, rule: Rule, generations: int, cap: int, progress: Progress | None = None) -> Quadtree:
    # The steppers load LLVM, which converting a file should not wait for.
    if rule.grid:
        from hashlife.engine import bounded

        return bounded.advance(tree, rule, rule.grid, generations, cap, progress)
    from hashlife.engine import engine

    return engine.advance(tree, rule, generations, cap, progress)
