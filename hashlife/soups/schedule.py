"""Share out the soups, add up what comes back, and prove which lived longest.

Batches are added strictly in order, so the totals always cover the soups from 0 up to some number, each once.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from hashlife.errors import FileError, HashlifeError
from hashlife.runtime.budget import Budget
from hashlife.soups import jobs, search_file
from hashlife.soups.config import Config
from hashlife.soups.seeds import Seed
from hashlife.soups.totals import OLDEST, Totals
from hashlife.workers.ordered import Task, Workers

MOST_SOUPS = 10**18
_ASH_IS_COUNTED = "its ash is counted"
SECONDS_PER_SAVE = 5.0
_MOST_FAILED_SAVES = 12
"""After so many in a row, which take a minute, the cause is no passing lock. Going on would only lose more work."""
_SECONDS_PER_BATCH = 0.4
_FIRST_BATCH = 250
_MOST_CONTENDERS, _MOST_KEPT_SEEDS = 1 << 17, 1 << 16


class Schedule:
    """`totals` is replaced and never changed, so that it is whole wherever Ctrl-C strikes."""

    def __init__(self, config: Config, totals: Totals, budget: Budget, path: Path | None = None) -> None:
        self.totals, self._config, self._budget, self._path = totals, config, budget, path
        self._batch, self._save_at = _FIRST_BATCH, time.monotonic() + SECONDS_PER_SAVE
        self._failed_saves = 0

    def soups(self, workers: Workers, soups: int) -> Iterator[Task]:
        """For `jobs.run_soups`."""
        start = self.totals.soups
        while start < soups:
            share = max((soups - start) // (2 * workers.count), _FIRST_BATCH)  # So that all end together.
            stop = min(start + min(self._batch, share), soups)
            yield self._config, range(start, stop), self._least_age()
            start = stop

    def seeds(self, seeds: Iterator[Seed], overrides: bool) -> Iterator[Task]:
        """For `jobs.run_seeds`."""
        first = 0
        while some := list(islice(seeds, self._batch)):
            yield self._config, first, some, overrides, self._least_age()
            first += len(some)

    def examine_again(self, workers: Workers) -> None:
        """The soups that did not settle, which another release may have put in other words, or left unproved."""
        counted = [row for row in self.totals.undecided if row[1].startswith(_ASH_IS_COUNTED)]
        numbers = [row[0] for row in self.totals.growing] + [
            row[0] for row in self.totals.undecided if row not in counted
        ]
        totals = replace(self.totals, growing=[], undecided=counted)
        for one, _ in workers.results(jobs.run_soups, ((self._config, range(n, n + 1), 0) for n in numbers)):
            totals += replace(one, soups=0)
            self._budget.report(0)
        self.totals = totals

    def run(self, workers: Workers, job: Callable[..., tuple[Totals, float]], tasks: Iterator[Task]) -> None:
        try:
            for batch, seconds in workers.results(job, tasks):
                self.totals += batch
                fitting = int(batch.soups * _SECONDS_PER_BATCH / seconds)
                self._batch = min(max(fitting, self._batch // 2, 10), 4 * self._batch)
                if len(self.totals.contenders) > (_MOST_KEPT_SEEDS if self.totals.seeds else _MOST_CONTENDERS):
                    self._rank(workers)
                self._note_progress()
            self._rank(workers)
        except BaseException:
            with suppress(HashlifeError):
                self._save(is_finished=False)
            raise
        self._save(is_finished=True)
        self._budget.finish()

    def _least_age(self) -> int:
        """What a soup must reach to be among the longest."""
        longest, wanted = self.totals.longest, self._config.longest
        if len(longest) < wanted:
            return 0
        return min(longest[-1][1], OLDEST) if wanted else OLDEST + 1

    def _rank(self, workers: Workers) -> None:
        """Prove lifespans, from the highest bound down, until no contender is left that could make the list."""
        while True:
            totals, wanted, least = self.totals, self._config.longest, self._least_age()
            numbers, ages = totals.contenders.T
            last = totals.longest[-1][0] if 0 < len(totals.longest) == wanted and least < OLDEST else MOST_SOUPS
            contenders = totals.contenders[ages >= least + (numbers > last)]  # Of two that tie, the earlier is listed.
            contenders = contenders[np.lexsort((contenders[:, 0], -contenders[:, 1]))]
            size = min(max(wanted - len(totals.longest), workers.count), 8 * workers.count)
            chosen, longest, undecided = contenders[:size].tolist(), [*totals.longest], [*totals.undecided]
            proofs = workers.results(
                jobs.prove, ((self._config, number, age, totals.seeds.get(number)) for number, age in chosen)
            )
            for (number, age), lifespan in zip(chosen, proofs, strict=True):
                if lifespan is None:
                    undecided.append(
                        (number, f"{_ASH_IS_COUNTED}, but its lifespan is only known to be at most {age:,}")
                    )
                else:
                    longest.append((number, lifespan))
            longest = sorted(longest, key=lambda entry: (-entry[1], entry[0]))[:wanted]
            self.totals = replace(totals, longest=longest, undecided=undecided, contenders=contenders[size:])
            if not chosen:
                return
            self._note_progress()

    def _note_progress(self) -> None:
        self._budget.report(min(self.totals.soups, self._budget.total - 1))
        if time.monotonic() >= self._save_at:
            self._save_on_the_way()
            self._save_at = time.monotonic() + SECONDS_PER_SAVE

    def _save_on_the_way(self) -> None:
        """Save the unfinished search. A failure passes, since the next save makes up for it, unless it lasts."""
        try:
            self._save(is_finished=False)
        except FileError:
            self._failed_saves += 1
            if self._failed_saves >= _MOST_FAILED_SAVES:
                raise
        else:
            self._failed_saves = 0

    def _save(self, is_finished: bool) -> None:
        if self._path and (is_finished or self.totals.soups):
            search_file.save(self._path, self._config, self.totals, is_finished)
