"""The work that is sent to workers. Each job's result depends on its arguments alone, so it may be done twice."""

import threading
import time
from dataclasses import replace

import numpy as np

from hashlife.analysis.context import DEFAULT_LIMIT, Context
from hashlife.analysis.findings import lifespan_given_bound
from hashlife.errors import RuleError
from hashlife.rule import Rule
from hashlife.soups import fallback
from hashlife.soups.config import Config
from hashlife.soups.kernel.naming import Namer
from hashlife.soups.kernel.runner import SoupRunner
from hashlife.soups.kernel.settling import GAVE_UP
from hashlife.soups.totals import OLDEST, SAMPLES, Totals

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
    for batch in _state.runner.run(replace(config, seed="").cells_of(range(_TRIAL_SOUPS))):
        explosions += batch.population_left > _EXPLODED_POPULATION
        if explosions > _MOST_EXPLOSIONS:
            raise RuleError(
                f"rule {config.rule} explodes: {explosions} of {batch.first + len(batch.ages)} trial soups grew past "
                f"{_EXPLODED_POPULATION:,} cells without settling, so there is no ash to count"
            )


def run_soups(config: Config, numbers: range, least_age: int) -> tuple[Totals, float]:
    """Return the findings and the seconds taken. Soups that may have reached `least_age` are contenders."""
    _state.set_up(config.rule)
    totals, contenders, began = Totals(len(numbers)), [], time.perf_counter()
    for start in numbers[::_SOUPS_AT_ONCE]:
        for batch in _state.runner.run(config.cells_of(range(start, min(start + _SOUPS_AT_ONCE, numbers.stop)))):
            first, ages = start + batch.first, batch.ages
            for codes, soups in _state.namer.name(batch):
                if codes is None:
                    ages[soups - batch.first] = GAVE_UP
                else:
                    earliest = soups[np.append(True, soups[1:] != soups[:-1])][:SAMPLES]
                    totals.count(codes, len(soups), [start + soup for soup in earliest.tolist()])
            for left_over in np.flatnonzero(ages == GAVE_UP).tolist():
                ages[left_over] = _analyse(config, first + left_over, totals)
            old = np.flatnonzero(ages >= least_age)
            contenders.append(np.stack([first + old, ages[old]], axis=1))
    totals.contenders = np.concatenate(contenders)
    return totals, time.perf_counter() - began


def _analyse(config: Config, number: int, totals: Totals) -> int:
    """Hand a soup to the general analysis, and return its age."""
    found = fallback.analyse(config.pattern(number), config.limit)
    if found.lifespan is not None and found.census is not None:
        totals.count(found.census, 1, [number])
        return min(found.lifespan, OLDEST)
    if found.verdict == "grows":
        totals.growing.append((number, found.proved, found.reason))
    else:
        totals.undecided.append((number, found.reason))
    return GAVE_UP


def prove(config: Config, number: int, age: int) -> int | None:
    """The lifespan of a soup that has settled by that age."""
    soup = config.pattern(number)
    return lifespan_given_bound(Context(soup.tree, soup.rule, DEFAULT_LIMIT, engine=fallback.fresh_engine()), age)
