"""These are the jobs that a search sends to workers. A result depends on the arguments alone, so it may be redone."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashlife.analysis.report.results import Lifespan
from hashlife.api import analyses
from hashlife.errors import RuleError
from hashlife.pattern import Pattern
from hashlife.rule import Rule
from hashlife.soups import fallback
from hashlife.soups.config import Config
from hashlife.soups.kernel.namer import Namer
from hashlife.soups.kernel.settling import GAVE_UP
from hashlife.soups.kernel.soup_runner import SoupRunner, columns_of
from hashlife.soups.seeds import ReadSeeds, Seed
from hashlife.soups.totals import OLDEST, SAMPLES, GrowingSoup, Totals, UndecidedSoup, Unreadable

_SOUPS_AT_ONCE = 4096
"""The cells of this many soups take a few megabytes, and are enough to make numpy's cost for each call negligible."""
_TRIAL_SOUPS = 100
"""A rule is tried on this many soups before a search, which takes a few milliseconds in a rule that settles."""
_EXPLODED_POPULATION = 20_000
"""A soup that leaves the field with more cells has filled it. The trail of a puffer or a replicator has far fewer."""
_MOST_EXPLOSIONS = 5
"""If more trial soups explode, a search would spend nearly all its time on soups of which nothing can be proved."""


class BatchFindings(NamedTuple):
    """This is what a worker found in a batch of soups, and how long it took."""

    totals: Totals
    seconds: float


class _FastPath(threading.local):
    """This keeps a thread's runner and namer from one job to the next, for the sake of what the namer has learnt."""

    _rule: str | None = None

    def set_up(self, rule: str) -> None:
        """Make `runner` and `namer` ready for that rule."""
        if rule != self._rule:
            self.runner = SoupRunner(Rule.parse(rule))
            self.namer = Namer(Rule.parse(rule))
            self._rule = rule


_fast_path = _FastPath()


def require_settling(config: Config) -> None:
    """Raise a `RuleError` if soups explode in the search's rule and symmetry.

    The trial soups do not depend on the search's seed, so every search in one rule and symmetry gets the same verdict.
    """
    _fast_path.set_up(config.rule)
    trial_soups = replace(config, seed="").cells_of(range(_TRIAL_SOUPS))
    explosions = 0
    for ashes in _fast_path.runner.run(columns_of(trial_soups)):
        if ashes.population_left > _EXPLODED_POPULATION:
            explosions += 1
        if explosions > _MOST_EXPLOSIONS:
            tried = ashes.first + len(ashes.ages)
            raise RuleError(
                f"rule {config.rule} explodes: {explosions} of {tried} trial soups grew past "
                f"{_EXPLODED_POPULATION:,} cells without settling, so there is no ash to count"
            )


def run_soups(config: Config, numbers: range, least_age: int) -> BatchFindings:
    """Run the random soups with those numbers. Those that reach `least_age` become contenders."""
    began = time.perf_counter()
    batch = _BatchRunner(config, len(numbers), least_age, config.pattern)
    for start in range(0, len(numbers), _SOUPS_AT_ONCE):
        some = numbers[start : start + _SOUPS_AT_ONCE]
        batch.run_small(columns_of(config.cells_of(some)), np.arange(some.start, some.stop))
    return BatchFindings(batch.totals, time.perf_counter() - began)


def run_seeds(config: Config, first: int, seeds: list[Seed], rule_overrides: bool, least_age: int) -> BatchFindings:
    """Run the user's own seeds, which are numbered from `first`. Those that reach `least_age` become contenders."""
    began = time.perf_counter()
    read = ReadSeeds.of(seeds, Rule.parse(config.rule), rule_overrides)

    def pattern_of(number: int) -> Pattern:
        return seeds[number - first].pattern(config.rule)

    batch = _BatchRunner(config, len(seeds), least_age, pattern_of)
    batch.run_small(read.words[read.fits], first + np.flatnonzero(read.fits))
    for place in np.flatnonzero(~read.fits).tolist():
        if place in read.errors:
            batch.totals.errors.append(Unreadable(seeds[place].id, read.errors[place]))
        else:
            batch.run_large(first + place)
    batch.totals.seeds = {number: seeds[number - first] for number in batch.totals.numbers()}
    return BatchFindings(batch.totals, time.perf_counter() - began)


def prove_lifespan(config: Config, number: int, age: int, seed: Seed | None) -> int | None:
    """Return the exact lifespan of a soup, or of the user's seed, that has settled by that age. None is unknown."""
    soup = seed.pattern(config.rule) if seed else config.pattern(number)
    return fallback.exact_lifespan(soup, age)


class _BatchRunner:
    """This gathers the totals of one job. `pattern_of` gives the soup that has a certain number."""

    def __init__(self, config: Config, soups: int, least_age: int, pattern_of: Callable[[int], Pattern]) -> None:
        self.totals = Totals(soups)
        self._config = config
        self._least_age = least_age
        self._pattern_of = pattern_of

    def run_small(self, columns: NDArray[np.uint32], numbers: NDArray[np.int64]) -> None:
        """Run soups on the fast path, and hand those that it gives up on to the general analysis."""
        _fast_path.set_up(self._config.rule)
        for ashes in _fast_path.runner.run(columns):
            ages = ashes.ages
            counts, unnamed = _fast_path.namer.name(ashes, SAMPLES)
            for codes, times, first_soups in counts:
                self.totals.count(codes, times, numbers[first_soups].tolist())
            for soup in unnamed:
                ages[soup - ashes.first] = GAVE_UP
            own_numbers = numbers[ashes.first : ashes.first + len(ages)]
            for place in np.flatnonzero(ages == GAVE_UP).tolist():
                number = int(own_numbers[place])
                found = fallback.analyse(self._pattern_of(number), self._config.limit)
                ages[place] = self._take_in(number, found)
            self.totals.add_contenders(own_numbers, ages, self._least_age)

    def run_large(self, number: int) -> None:
        """Run a seed that is too large for the fast path."""
        found = analyses.lifespan(self._pattern_of(number), limit=self._config.limit)
        age = self._take_in(number, found)
        self.totals.add_contenders(np.array([number]), np.array([age]), self._least_age)

    def _take_in(self, number: int, found: Lifespan) -> int:
        """Add what the general analysis says of a soup. Return its age, or `GAVE_UP` if it has not settled."""
        if found.lifespan is not None and found.census is not None:
            self.totals.count(found.census, 1, [number])
            return min(found.lifespan, OLDEST)
        if found.verdict == "grows":
            self.totals.growing.append(GrowingSoup(number, found.proved, found.reason))
        else:
            self.totals.undecided.append(UndecidedSoup(number, found.reason))
        return GAVE_UP
