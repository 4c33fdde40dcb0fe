"""Soups that the kernels give up on go to the general analysis, with less patience than `lifespan` has.

In HighLife one soup in 240 holds a replicator, about which nothing can be proved. So a soup is first run for a
while, which is cheap, and examined only if its population then holds or grows steadily.
"""

from itertools import pairwise

from hashlife.analysis.api import lifespan_within
from hashlife.analysis.report.results import Lifespan
from hashlife.engine import engine
from hashlife.pattern import Pattern
from hashlife.runtime import meter

_WORK = 8_000_000
"""Enough to prove that a switch engine goes on for ever."""
_TRIAL_WORK = 1_000_000
_TRIAL_GENERATIONS = range(1 << 16, (1 << 17) + 1, 1 << 14)
_STEADY_SLACK = 600
"""Cells by which the working part of a puffer may swell."""


def analyse(soup: Pattern, limit: int | None) -> Lifespan:
    """With a `limit`, there is no trial."""
    if limit is None and (obstacle := _trial(soup)):
        return Lifespan("undecided", False, obstacle)
    return lifespan_within(soup, limit, _WORK)


def _trial(soup: Pattern) -> str | None:
    populations, stride = [], 512
    with engine.afresh():
        start = meter.reading()
        while soup.generation < _TRIAL_GENERATIONS[-1]:
            if (before := meter.reading()) - start > _TRIAL_WORK:
                return f"it is still chaotic at generation {soup.generation:,}, with {soup.population:,} cells"
            soup = soup.advance(stride)
            populations += [soup.population] * (soup.generation in _TRIAL_GENERATIONS)
            if meter.reading() - before < _TRIAL_WORK // 16 and soup.generation % (2 * stride) == 0:
                stride = min(2 * stride, _TRIAL_GENERATIONS.step)
    gains = [later - earlier for earlier, later in pairwise(populations)]
    if max(gains) - min(gains) > _STEADY_SLACK + max(gains) // 4:
        return f"it still changes irregularly at generation {soup.generation:,}, with {soup.population:,} cells"
    return None
