"""Find the longest-lived soups while proving as few lifespans as possible.

A contender's age is at least its lifespan. So the oldest contenders are proved first, and once the list is full, every
contender whose age is below the last lifespan in it can be dropped unproved.
"""

from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from hashlife.soups import jobs
from hashlife.soups.config import Config
from hashlife.soups.totals import OLDEST, RankedSoup, Totals, UnrankedSoup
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
    numbers, ages = totals.contenders.T
    hopeful = totals.contenders[_is_hopeful(numbers, ages, totals, config.longest)]
    contenders = hopeful[np.lexsort((hopeful[:, 0], -hopeful[:, 1]))]  # The oldest is first, and then the earliest.
    free_places = config.longest - len(totals.longest)
    # Keep every worker busy, but prove little more than is surely needed, since each proof may rule out the rest.
    count = min(max(free_places, workers.count), TASKS_PER_WORKER * workers.count)
    chosen = contenders[:count].tolist()
    tasks = ((config, number, age, totals.seeds.get(number)) for number, age in chosen)
    longest = list(totals.longest)
    unranked = list(totals.unranked)
    for (number, age), lifespan in zip(chosen, workers.results(jobs.prove_lifespan, tasks), strict=True):
        if lifespan is None:
            unranked.append(UnrankedSoup(number, age))
        else:
            longest.append(RankedSoup(number, lifespan))
    longest.sort(key=lambda soup: (-soup.lifespan, soup.number))
    ranked = replace(totals, longest=longest[: config.longest], contenders=contenders[count:])

    # Which hopeless soups were tried at all depends on when they came, so those are not reported as unranked.
    numbers, ages = np.array(unranked, np.int64).reshape(-1, 2).T
    return replace(ranked, unranked=list(compress(unranked, _is_hopeful(numbers, ages, ranked, config.longest))))


def _is_hopeful(numbers: NDArray[np.int64], ages: NDArray[np.int64], totals: Totals, wanted: int) -> NDArray[np.bool_]:
    """Return for each of some soups whether it could still get a place in the list."""
    least = least_age(totals, wanted)
    is_hopeful = ages >= least
    if len(totals.longest) == wanted and least < OLDEST:
        # Of two soups that tie, the earlier is listed. So a later one must do better than the last in the list.
        is_hopeful &= (ages > least) | (numbers < totals.longest[-1].number)
    return is_hopeful
