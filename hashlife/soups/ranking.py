"""Find the longest-lived soups while proving as few lifespans as possible.

A contender's age is at least its lifespan. So the oldest contenders are proved first, and once the list is full, every
contender whose age is below the last lifespan in it can be dropped unproved.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hashlife.soups import jobs
from hashlife.soups.config import Config
from hashlife.soups.totals import OLDEST, Ranked, Totals, Unranked
from hashlife.workers.ordered import TASKS_PER_WORKER, Workers


def least_age(totals: Totals, wanted: int) -> int:
    """Return the age that a soup must reach to have any chance of a place among the `wanted` longest-lived."""
    if wanted == 0:
        return OLDEST + 1
    if len(totals.longest) < wanted:
        return 0
    return min(totals.longest[-1].lifespan, OLDEST)


def rank_some(totals: Totals, config: Config, workers: Workers) -> Totals:
    """Return the totals after proving the lifespans of the oldest few contenders, and dropping the hopeless ones."""
    contenders = _hopeful_contenders(totals, config.longest)
    free_places = config.longest - len(totals.longest)
    # Keep every worker busy, but prove little more than is surely needed, since each proof may rule out the rest.
    count = min(max(free_places, workers.count), TASKS_PER_WORKER * workers.count)
    chosen = contenders[:count].tolist()
    tasks = ((config, number, age, totals.seeds.get(number)) for number, age in chosen)
    longest = list(totals.longest)
    unranked = list(totals.unranked)
    for (number, age), lifespan in zip(chosen, workers.results(jobs.prove_lifespan, tasks), strict=True):
        if lifespan is None:
            unranked.append(Unranked(number, age))
        else:
            longest.append(Ranked(number, lifespan))
    longest.sort(key=lambda soup: (-soup.lifespan, soup.number))
    return replace(totals, longest=longest[: config.longest], unranked=unranked, contenders=contenders[count:])


def _hopeful_contenders(totals: Totals, wanted: int) -> NDArray[np.int64]:
    """Return the contenders that could still get a place in the list, the oldest first."""
    numbers, ages = totals.contenders.T
    least = least_age(totals, wanted)
    is_hopeful = ages >= least
    if len(totals.longest) == wanted and least < OLDEST:
        # Of two soups that tie, the earlier is listed. So a later one must do better than the last in the list.
        is_hopeful &= (ages > least) | (numbers < totals.longest[-1].number)
    oldest_first = np.lexsort((numbers[is_hopeful], -ages[is_hopeful]))
    return np.take(totals.contenders[is_hopeful], oldest_first, axis=0)
