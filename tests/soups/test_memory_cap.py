"""No search changes its findings with the memory cap or the workers, and each keeps to the cap or refuses."""

import tracemalloc

import numpy as np
import pytest

import hashlife as hl
from hashlife.soups import dispatch, fallback
from hashlife.soups.config import Config

SMALL_CAP = 16 << 20


def under_cap(cap, work):
    hl.set_memory_cap(cap)
    return work()


def peak_bytes_of(work):
    """Return the most memory that Python and numpy held at once for some work, beyond what they held before."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("seed", "soups", "rule"), [("bench9964", 40, "Life"), ("bench10", 40, "HighLife"), ("hex", 40, "B2/S34H")]
)
def test_soups_give_the_same_under_any_cap(seed, soups, rule):
    def search():
        return hl.search_soups(soups, seed=seed, rule=rule, longest=2)

    assert under_cap(SMALL_CAP, search) == under_cap("2G", search)


@pytest.mark.slow
def test_soups_give_the_same_on_workers_under_a_small_cap():
    alone = hl.search_soups(1500, seed="caps", rule="HighLife", longest=3, workers=1)
    hl.set_memory_cap(SMALL_CAP)
    assert hl.search_soups(1500, seed="caps", rule="HighLife", longest=3, workers=2) == alone


@pytest.mark.slow
def test_a_chaotic_soup_is_given_up_at_the_same_generation_under_any_cap():
    soup = Config("k", "B37/S23", "C1", 0, None).pattern(9)

    def reason():
        return fallback.analyse(soup, None).reason

    assert under_cap(SMALL_CAP, reason) == under_cap("2G", reason)


def test_seeds_give_the_same_under_any_cap():
    chance = np.random.default_rng(5)
    seeds = [chance.random((side, side)) < 0.4 for side in [5, 12, 32, 36] * 3]

    def search():
        return hl.search(seeds, longest=2)

    assert under_cap(SMALL_CAP, search) == under_cap("2G", search)


def test_which_soups_are_unranked_does_not_depend_on_when_they_are_ranked(monkeypatch):
    exact_lifespan = fallback.exact_lifespan
    monkeypatch.setattr(fallback, "exact_lifespan", lambda soup, age: exact_lifespan(soup, age) if age > 500 else None)
    monkeypatch.setattr(dispatch, "_FIRST_BATCH", 1)
    seeds = ["3o!", "4o!", "b2o$2o$bo!"]
    ranked_at_the_end = hl.search(seeds, longest=1)
    monkeypatch.setattr(dispatch, "_MOST_CONTENDERS", 0)
    assert hl.search(seeds, longest=1) == ranked_at_the_end


@pytest.mark.parametrize(("count", "padding"), [(300, 100_000), pytest.param(150_000, 0, marks=pytest.mark.slow)])
def test_a_search_holds_only_a_few_of_its_seeds_at_once(count, padding):
    hl.search(["2o$2o!"])  # This loads the code.
    hl.set_memory_cap(SMALL_CAP)
    blocks = (f"2o$2o{'b' * padding}!" for _ in range(count))
    assert peak_bytes_of(lambda: hl.search(blocks, workers=1)) < SMALL_CAP


def test_a_search_whose_findings_outgrow_the_cap_is_refused():
    hl.set_memory_cap(SMALL_CAP)
    unreadable = (object() for _ in range(10**5))
    with pytest.raises(hl.MemoryCapError, match="findings"):
        hl.search(unreadable, workers=1)
