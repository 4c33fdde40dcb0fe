"""Several threads on one step, under caps so small that they are stopped for collection again and again."""

import random
import threading
from functools import cache

import pytest

import hashlife as hl
import oracle
from hashlife.engine.engine import Engine
from hashlife.engine.tuning import Tuning
from hashlife.pattern import tree_of
from hashlife.runtime.budget import Budget
from hashlife.runtime.limits import Limits
from strategies import soup

EAGER = Tuning(work_alone=0, work_per_slice=200, share_of_stacks=1, least_shared_rows=100)


@cache
def job(seed):
    """A soup and a shifted copy, so that threads meet on the same nodes."""
    chance = random.Random(seed)
    cells, generations, birth = soup(seed, 90, 90), chance.randrange(100, 300), chance.choice([(3,), (3, 6)])
    later = oracle.run_array(cells, generations, birth)
    start = hl.Pattern.from_cells(cells | oracle.moved(cells, 1024, 0), f"B{''.join(map(str, birth))}/S23")
    return start, generations, later | oracle.moved(later, 1024, 0)


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_results_do_not_depend_on_the_threads(threads):
    for seed in range(100):
        start, generations, expected = job(seed % 25)
        if seed % 3 == 0:
            engine = Engine(Limits(None, threads), EAGER)
        engine.limits.chosen_cap = [250_000, 400_000, 1 << 20, 1 << 26][seed % 4]
        assert set(hl.Pattern(engine.advance(tree_of(start), start.rule, generations)).cells()) == expected


def test_further_threads_take_a_share_of_the_work():
    """The step goes on until they have, so this does not depend on when they are scheduled."""
    engine, pattern = Engine(Limits(None, 2), Tuning(work_alone=0)), hl.Pattern.from_cells(soup(0, 99, 99), "B34/S34")
    while engine.statistics.solved_by_helpers < 10_000:
        assert engine.statistics.solved < 10**7
        pattern = hl.Pattern(engine.advance(tree_of(pattern), pattern.rule, 512), pattern.rule)


def test_an_interrupted_step_ends_its_threads():
    (start, generations, expected), engine, seen = job(0), Engine(Limits(None, 4), EAGER), set()

    def interrupt(done, total):
        seen.update(thread for thread in threading.enumerate() if thread.name.startswith("hashlife"))
        if seen:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        engine.advance(tree_of(start), start.rule, generations, Budget(generations, interrupt, seconds_per_report=0))
    assert not any(thread.is_alive() for thread in seen)
    assert set(hl.Pattern(engine.advance(tree_of(start), start.rule, generations)).cells()) == expected


def test_threads_waste_no_memory_in_a_loop_of_steps():
    def bytes_after_a_loop(threads):
        engine, start = Engine(Limits(None, threads), EAGER), hl.Pattern.from_cells(soup(1, 400, 400))
        tree = tree_of(start)
        for _ in range(150):
            tree = engine.advance(tree, start.rule, 1)
        return engine.nbytes

    assert bytes_after_a_loop(2) < 3 * bytes_after_a_loop(1)
