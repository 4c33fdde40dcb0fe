"""The work that is sent to workers. Each job's result depends on its arguments alone, so it may be done twice."""

import threading
import time
from dataclasses import replace

import numpy as np

from hashlife.analysis.questions import lifespan_given_bound
from hashlife.errors import RuleError
from hashlife.rule import Rule
from hashlife.soups import oddities
from hashlife.soups.ash import Namer
from hashlife.soups.ledger import OLDEST, SAMPLES, Ledger
from hashlife.soups.recipe import Recipe
from hashlife.soups.settling import GAVE_UP
from hashlife.soups.tank import Tank

_SOUPS_AT_ONCE = 4096
_TRIAL_SOUPS, _MOST_EXPLOSIONS, _EXPLODED_POPULATION = 100, 5, 20_000


class _Bench(threading.local):
    """Kept from one job to the next, for the sake of what the namer has learnt."""

    rule: str | None = None

    def set_up(self, rule: str) -> None:
        if rule != self.rule:
            self.rule, self.tank, self.namer = rule, Tank(Rule.parse(rule)), Namer(Rule.parse(rule))


_bench = _Bench()


def require_settling(recipe: Recipe) -> None:
    """Try the rule on soups of its own, so that every search in one rule and symmetry gets the same verdict."""
    _bench.set_up(recipe.rule)
    explosions = 0
    for haul in _bench.tank.run(replace(recipe, seed="").cells_of(range(_TRIAL_SOUPS))):
        explosions += haul.population_left > _EXPLODED_POPULATION
        if explosions > _MOST_EXPLOSIONS:
            raise RuleError(
                f"rule {recipe.rule} explodes: {explosions} of {haul.first + len(haul.ages)} trial soups grew past "
                f"{_EXPLODED_POPULATION:,} cells without settling, so there is no ash to count"
            )


def run_soups(recipe: Recipe, numbers: range, least_age: int) -> tuple[Ledger, float]:
    """Return the findings and the seconds taken. Soups that may have reached `least_age` are contenders."""
    _bench.set_up(recipe.rule)
    ledger, contenders, began = Ledger(len(numbers)), [], time.perf_counter()
    for start in numbers[::_SOUPS_AT_ONCE]:
        for haul in _bench.tank.run(recipe.cells_of(range(start, min(start + _SOUPS_AT_ONCE, numbers.stop)))):
            first, ages = start + haul.first, haul.ages
            for codes, soups in _bench.namer.name(haul):
                if codes is None:
                    ages[soups - haul.first] = GAVE_UP
                else:
                    earliest = soups[np.append(True, soups[1:] != soups[:-1])][:SAMPLES]
                    ledger.count(codes, len(soups), [start + soup for soup in earliest.tolist()])
            for odd in np.flatnonzero(ages == GAVE_UP).tolist():
                ages[odd] = _examine(recipe, first + odd, ledger)
            old = np.flatnonzero(ages >= least_age)
            contenders.append(np.stack([first + old, ages[old]], axis=1))
    ledger.contenders = np.concatenate(contenders)
    return ledger, time.perf_counter() - began


def _examine(recipe: Recipe, number: int, ledger: Ledger) -> int:
    """Hand a soup to the general analysis, and return its age."""
    found = oddities.examine(recipe.pattern(number), recipe.limit)
    if found.lifespan is not None and found.census is not None:
        ledger.count(found.census, 1, [number])
        return min(found.lifespan, OLDEST)
    if found.verdict == "grows":
        ledger.growing.append((number, found.proved, found.reason))
    else:
        ledger.undecided.append((number, found.reason))
    return GAVE_UP


def prove(recipe: Recipe, number: int, age: int) -> int | None:
    """The lifespan of a soup that has settled by that age."""
    return lifespan_given_bound(recipe.pattern(number), age)
