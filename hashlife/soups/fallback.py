"""Soups that the kernels give up on go to the general analysis, with less patience than `lifespan` has.

In HighLife one soup in 240 holds a replicator among its ash, about which nothing can be proved. So a soup is first
run for a while, which is cheap, and examined only if its population then holds or grows steadily.
"""

from itertools import pairwise

from hashlife.analysis.context import Context
from hashlife.analysis.findings import Findings
from hashlife.analysis.proofs.sites import SiteSearch
from hashlife.analysis.report.results import Lifespan
from hashlife.engine.engine import Engine
from hashlife.engine.stride import Stride
from hashlife.pattern import Pattern, tree_of
from hashlife.runtime.budget import Budget
from hashlife.runtime.limits import Limits, memory_cap
from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import Quadtree

_WORK = 8_000_000
"""Enough to prove that a switch engine goes on for ever."""
_TRIAL_WORK = 1_000_000
_TRIAL_GENERATIONS = range(1 << 16, (1 << 17) + 1, 1 << 14)
_STEADY_SLACK = 600
"""Cells by which the working part of a puffer may swell."""


def analyse(soup: Pattern, limit: int | None) -> Lifespan:
    """With a `limit`, there is no trial."""
    engine = fresh_engine()
    context = Context(tree_of(soup), soup.rule, limit, work=_WORK, engine=engine)
    if limit is not None:
        return Findings(context).lifespan()
    if isinstance(last := _trial(soup, engine), str):
        return Lifespan("undecided", False, last)
    growth = SiteSearch(context).attempt(last, _TRIAL_GENERATIONS[-1], context.budget.part(work=_TRIAL_WORK))
    return Findings(context, growth).lifespan()


def fresh_engine() -> Engine:
    """With no memos and one thread, its work is the same every time."""
    return Engine(Limits(memory_cap(), 1))


def _trial(soup: Pattern, engine: Engine) -> Quadtree | str:
    """Its last state, or what speaks against it."""
    budget, tree, now = Budget(), tree_of(soup), 0
    populations, stride = [], Stride(512, cheap=_TRIAL_WORK // 16, longest=_TRIAL_GENERATIONS.step)
    while now < _TRIAL_GENERATIONS[-1]:
        if (before := budget.spent) > _TRIAL_WORK:
            return f"it is still chaotic at generation {now:,}, with {measure.population(tree):,} cells"
        tree, now = engine.advance(tree, soup.rule, stride.generations, budget), now + stride.generations
        stride.note(budget.spent - before)
        if now in _TRIAL_GENERATIONS:
            populations.append(measure.population(tree))
    gains = [later - earlier for earlier, later in pairwise(populations)]
    if max(gains) - min(gains) > _STEADY_SLACK + max(gains) // 4:
        return f"it still changes irregularly at generation {now:,}, with {populations[-1]:,} cells"
    return tree
