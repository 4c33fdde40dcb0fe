"""The work that is sent to workers. Each job's result depends on its arguments alone, so it may be done twice."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hashlife.analysis.context import DEFAULT_LIMIT, Context
from hashlife.analysis.findings import lifespan_given_bound
from hashlife.analysis.report.results import Lifespan
from hashlife.api import analyses
from hashlife.errors import RuleError
from hashlife.pattern import Pattern, tree_of
from hashlife.rule import Rule
from hashlife.soups import fallback
from hashlife.soups.config import Config
from hashlife.soups.kernel.namer import Namer
from hashlife.soups.kernel.settling import GAVE_UP
from hashlife.soups.kernel.soup_runner import SoupRunner, columns_of
from hashlife.soups.seeds import ReadSeeds, Seed
from hashlife.soups.totals import OLDEST, SAMPLES, Totals
from hashlife_rle.tree.quadtree import Integers

_SOUPS_AT_ONCE = 4096
_TRIAL_SOUPS, _MOST_EXPLOSIONS, _EXPLODED_POPULATION = 100, 5, 20_000


class _WorkerState(threading.local):
    """Kept from one job to the next, for the sake of what the namer has learnt."""

    rule: str | None = None

    def set_up(self, rule: str) -> None:
        if rule != self.rule:
            self.rule, self.runner, self.namer = rule, SoupRunner(Rule.parse(rule)), Namer(Rule.parse(rule))


_state = _WorkerState()


def require_settling(config: Config) -> None:
    """Try the rule on soups of its own, so that every search in one rule and symmetry gets the same verdict."""
    _state.set_up(config.rule)
    explosions = 0
    for batch in _state.runner.run(columns_of(replace(config, seed="").cells_of(range(_TRIAL_SOUPS)))):
        explosions += batch.population_left > _EXPLODED_POPULATION
        if explosions > _MOST_EXPLOSIONS:
            raise RuleError(
                f"rule {config.rule} explodes: {explosions} of {batch.first + len(batch.ages)} trial soups grew past "
                f"{_EXPLODED_POPULATION:,} cells without settling, so there is no ash to count"
            )


def run_soups(config: Config, numbers: range, least_age: int) -> tuple[Totals, float]:
    """Return the findings and the seconds taken. Soups that may have reached `least_age` are contenders."""
    totals, began = Totals(len(numbers)), time.perf_counter()
    for start in range(0, len(numbers), _SOUPS_AT_ONCE):
        some = numbers[start : start + _SOUPS_AT_ONCE]
        _run(
            config,
            columns_of(config.cells_of(some)),
            np.arange(some.start, some.stop),
            config.pattern,
            least_age,
            totals,
        )
    return totals, time.perf_counter() - began


def run_seeds(config: Config, first: int, seeds: list[Seed], overrides: bool, least_age: int) -> tuple[Totals, float]:
    """Likewise. The seeds are numbered from `first`."""
    totals, began = Totals(len(seeds)), time.perf_counter()
    read = ReadSeeds.of(seeds, Rule.parse(config.rule), overrides)

    def pattern_of(number: int) -> Pattern:
        return seeds[number - first].pattern(config.rule)

    _run(config, read.words[read.fits], first + np.flatnonzero(read.fits), pattern_of, least_age, totals)
    for place in np.flatnonzero(~read.fits).tolist():
        if place in read.errors:
            totals.errors.append((seeds[place].id, read.errors[place]))
        else:
            found = analyses.lifespan(pattern_of(first + place), limit=config.limit)
            totals.contend(np.array([first + place]), np.array([_count(found, first + place, totals)]), least_age)
    totals.seeds = {number: seeds[number - first] for number in totals.numbers()}
    return totals, time.perf_counter() - began


def _run(
    config: Config,
    words: Integers,
    numbers: Integers,
    pattern_of: Callable[[int], Pattern],
    least_age: int,
    totals: Totals,
) -> None:
    _state.set_up(config.rule)
    for batch in _state.runner.run(words):
        ages, own = batch.ages, numbers[batch.first : batch.first + len(batch.ages)]
        for codes, count, earliest in _state.namer.name(batch, SAMPLES):
            if codes is None:
                ages[earliest[0] - batch.first] = GAVE_UP
            else:
                totals.count(codes, count, numbers[earliest].tolist())
        for place in np.flatnonzero(ages == GAVE_UP).tolist():
            ages[place] = _count(fallback.analyse(pattern_of(int(own[place])), config.limit), int(own[place]), totals)
        totals.contend(own, ages, least_age)


def _count(found: Lifespan, number: int, totals: Totals) -> int:
    """Take in what the general analysis says of a soup, and return its age."""
    if found.lifespan is not None and found.census is not None:
        totals.count(found.census, 1, [number])
        return min(found.lifespan, OLDEST)
    if found.verdict == "grows":
        totals.growing.append((number, found.proved, found.reason))
    else:
        totals.undecided.append((number, found.reason))
    return GAVE_UP


def prove(config: Config, number: int, age: int, seed: Seed | None) -> int | None:
    """The lifespan of a soup that has settled by that age."""
    soup = seed.pattern(config.rule) if seed else config.pattern(number)
    return lifespan_given_bound(Context(tree_of(soup), soup.rule, DEFAULT_LIMIT, engine=fallback.fresh_engine()), age)
