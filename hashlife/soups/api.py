"""The two searches: of random soups, and of the user's own patterns."""

from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import chain, islice
from typing import IO, Any

from hashlife.errors import ArgumentError, HashlifeError, LimitError
from hashlife.io.save import PathLike, as_path
from hashlife.rule import LIFE, Rule
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.limits import DEFAULT_LIMITS, MOST_THREADS, available_cores
from hashlife.runtime.quantities import Count, count_of
from hashlife.soups import jobs, search_file, search_results
from hashlife.soups.config import Config
from hashlife.soups.schedule import MOST_SOUPS, Schedule
from hashlife.soups.search_results import SeedSearch, SoupSearch
from hashlife.soups.seeds import seeds_of
from hashlife.soups.totals import Totals
from hashlife.workers.local import LocalPool
from hashlife.workers.ordered import Workers

_SOUPS_PER_DEFAULT_WORKER = 2000
"""Fewer are not worth starting a process for."""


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
    path = None if path is None else as_path(path)
    totals, is_up_to_date = search_file.resume(path, config, soups) if path else (Totals(), True)
    schedule = Schedule(config, totals, Budget(soups, progress), path)
    with closing(_start_workers(workers, scheduler, soups - totals.soups)) as pool:
        list(pool.results(jobs.require_settling, [(config,)]))
        if not is_up_to_date:
            schedule.examine_again(pool)
        schedule.run(pool, jobs.run_soups, schedule.soups(pool, soups))
    return search_results.soup_search(config, schedule.totals)


def search(
    patterns: PathLike | IO[bytes] | Iterable[Any],
    *,
    rule: Rule | str | None = None,
    longest: Count = 10,
    limit: Count | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> SeedSearch:
    """Run your own patterns as `search_soups` runs random ones, taking them as they come.

    `patterns` yields arrays, or whatever `load` takes; RLE bodies and arrays are the quickest. Or it is a folder, or a
    file with an RLE body or an apgcode on each line. Without a `rule`, all must have that of the first.
    `progress` is told how many are done, out of a total that is not known and given as 10^18.
    """
    seeds = seeds_of(patterns)
    first, own = list(islice(seeds, _SOUPS_PER_DEFAULT_WORKER * available_cores())), LIFE
    for seed in first[:1] if rule is None else ():
        with suppress(HashlifeError):  # It is reported with the others.
            own = seed.pattern(None).rule
    config = Config.checked("", own if rule is None else rule, "C1", longest, limit)
    schedule = Schedule(config, Totals(), Budget(MOST_SOUPS, progress))
    with closing(_start_workers(workers, scheduler, len(first))) as pool:
        schedule.run(pool, jobs.run_seeds, schedule.seeds(chain(first, seeds), rule is not None))
    return search_results.seed_search(config, schedule.totals)


def _start_workers(workers: int | None, scheduler: str | None, soups: int) -> Workers:
    if workers is not None and not 0 < count_of(workers, "a number of workers") <= MOST_THREADS:
        raise ArgumentError(f"there must be from 1 to {MOST_THREADS} workers")
    if workers is not None and scheduler is not None:
        raise ArgumentError("a cluster has workers of its own; give a scheduler or a number of workers, not both")
    if scheduler is not None:
        from hashlife.workers.cluster import Cluster

        return Cluster(scheduler)
    count = workers or min(available_cores(), soups // _SOUPS_PER_DEFAULT_WORKER, DEFAULT_LIMITS.processes_with_room())
    return LocalPool(count) if count > 1 else Workers()
