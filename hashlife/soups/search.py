"""Share out the soups, add up what comes back, and prove which lived longest.

Batches are added strictly in order, so the totals always covers the soups from 0 up to some number, each once.
"""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from hashlife.errors import ArgumentError, HashlifeError, LimitError
from hashlife.io.save import PathLike, as_path
from hashlife.rule import LIFE, Rule
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.limits import DEFAULT_LIMITS, MOST_THREADS, available_cores
from hashlife.runtime.quantities import Count, count_of
from hashlife.soups import jobs, storage
from hashlife.soups.config import Config
from hashlife.soups.results import SoupSearch
from hashlife.soups.totals import OLDEST, Totals
from hashlife.workers.local import LocalPool
from hashlife.workers.pool import Task, Workers

MOST_SOUPS = 10**18
SECONDS_PER_SAVE = 5.0
_SECONDS_PER_BATCH = 0.4
_FIRST_BATCH = 250
_SOUPS_PER_DEFAULT_WORKER = 2000
"""Fewer are not worth starting a process for."""
_MOST_CONTENDERS = 1 << 17


def search_soups(
    soups: Count,
    *,
    seed: str,
    rule: Rule | str = LIFE,
    symmetry: str = "C1",
    longest: Count = 10,
    limit: Count | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    path: PathLike | None = None,
    progress: Progress | None = None,
) -> SoupSearch:
    """Run the soups whose ids are `seed` followed by 0, 1, 2 and so on, and count their ash.

    They run on local processes, or on the Dask cluster at the address `scheduler`. The search is kept in the file
    at `path`, and goes on from what it finds there. `limit` is that of `lifespan`, for soups that need it.
    """
    config, soups = Config.checked(seed, rule, symmetry, longest, limit), count_of(soups, "a number of soups")
    if soups > MOST_SOUPS:
        raise LimitError("a search has at most 10^18 soups")
    if workers is not None and not 0 < count_of(workers, "a number of workers") <= MOST_THREADS:
        raise ArgumentError(f"there must be from 1 to {MOST_THREADS} workers")
    if workers is not None and scheduler is not None:
        raise ArgumentError("a cluster has workers of its own; give a scheduler or a number of workers, not both")
    path = None if path is None else as_path(path)
    search = _Search(config, storage.resume(path, config, soups) if path else Totals(), soups, path, progress)
    jobs.require_settling(config)
    with closing(_start_workers(workers, scheduler, soups - search.totals.soups)) as pool:
        search.run(pool)
    return SoupSearch.of(config, search.totals)


def _start_workers(workers: int | None, scheduler: str | None, soups: int) -> Workers:
    if scheduler is not None:
        from hashlife.workers.cluster import Cluster

        return Cluster(scheduler)
    count = workers or min(available_cores(), soups // _SOUPS_PER_DEFAULT_WORKER, DEFAULT_LIMITS.processes_with_room())
    return LocalPool(count) if count > 1 else Workers()


class _Search:
    """`totals` is replaced and never changed, so that it is whole wherever Ctrl-C strikes."""

    def __init__(
        self, config: Config, totals: Totals, soups: int, path: Path | None, progress: Progress | None
    ) -> None:
        self.totals, self._config, self._soups, self._path = totals, config, soups, path
        self._budget = Budget(soups, progress)
        self._batch, self._save_at = _FIRST_BATCH, time.monotonic() + SECONDS_PER_SAVE

    def run(self, workers: Workers) -> None:
        try:
            for batch, seconds in workers.results(jobs.run_soups, self._batches(workers)):
                self.totals += batch
                fitting = int(batch.soups * _SECONDS_PER_BATCH / seconds)
                self._batch = min(max(fitting, self._batch // 2, 10), 4 * self._batch)
                if len(self.totals.contenders) > _MOST_CONTENDERS:
                    self._rank(workers)
                self._note_progress()
            self._rank(workers)
        except BaseException:
            with suppress(HashlifeError):
                self._save(is_finished=False)
            raise
        self._save(is_finished=True)
        self._budget.finish()

    def _batches(self, workers: Workers) -> Iterator[Task]:
        start = self.totals.soups
        while start < self._soups:
            share = max((self._soups - start) // (2 * workers.count), _FIRST_BATCH)  # So that all end together.
            stop = min(start + min(self._batch, share), self._soups)
            yield self._config, range(start, stop), self._least_age()
            start = stop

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
            proofs = workers.results(jobs.prove, ((self._config, *contender) for contender in chosen))
            for (number, age), lifespan in zip(chosen, proofs, strict=True):
                if lifespan is None:
                    undecided.append(
                        (number, f"its ash is counted, but its lifespan is only known to be at most {age:,}")
                    )
                else:
                    longest.append((number, lifespan))
            longest = sorted(longest, key=lambda entry: (-entry[1], entry[0]))[:wanted]
            self.totals = replace(totals, longest=longest, undecided=undecided, contenders=contenders[size:])
            if not chosen:
                return
            self._note_progress()

    def _note_progress(self) -> None:
        self._budget.report(min(self.totals.soups, self._soups - 1))
        if time.monotonic() >= self._save_at:
            self._save(is_finished=False)
            self._save_at = time.monotonic() + SECONDS_PER_SAVE

    def _save(self, is_finished: bool) -> None:
        if self._path and (is_finished or self.totals.soups):
            storage.save(self._path, self._config, self.totals, is_finished)
