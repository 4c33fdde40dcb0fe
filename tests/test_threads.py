"""Several threads on one step, under caps so small that they are stopped for collection again and again."""

import random
import threading
from functools import cache

import pytest

import hashlife as hl
import oracle
from hashlife.engine import engine
from hashlife.engine.recursion import pool, run
from hashlife.engine.store import store
from hashlife.runtime import budget
from strategies import soup


@pytest.fixture
def rounds(monkeypatch):
    """Start pools at once, and record the work that their other threads do."""
    monkeypatch.setattr(run, "WORK_ALONE", 0)
    monkeypatch.setattr(run, "WORK_PER_SLICE", 200)
    monkeypatch.setattr(run, "_SHARE_OF_WORKERS", 1)
    monkeypatch.setattr(store, "_LEAST_SHARED_ROWS", 100)
    work, close = [], pool.Pool.close

    def counting(self):
        close(self)
        work.append(sum(worker.solved for worker in self.workers[1:]))

    monkeypatch.setattr(pool.Pool, "close", counting)
    return work


@cache
def job(seed):
    """A soup and a shifted copy, so that threads meet on the same nodes."""
    chance = random.Random(seed)
    cells, generations, birth = soup(seed, 90, 90), chance.randrange(100, 300), chance.choice([(3,), (3, 6)])
    later = oracle.run_array(cells, generations, birth)
    start = hl.Pattern.from_cells(cells | oracle.moved(cells, 1024, 0), f"B{''.join(map(str, birth))}/S23")
    return start, generations, later | oracle.moved(later, 1024, 0)


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_results_do_not_depend_on_the_threads(rounds, threads):
    hl.set_thread_limit(threads)
    for seed in range(100):
        start, generations, expected = job(seed % 25)
        if seed % 3:
            engine.forget_beyond(0)
        tree = engine.advance(start._tree, start.rule, generations, cap=[250_000, 400_000, 1 << 20, 1 << 26][seed % 4])
        assert set(hl.Pattern(tree).cells()) == expected
    assert (sum(rounds) > 1000) == (threads > 1)


def test_an_interrupted_pool_goes_home(rounds, monkeypatch):
    monkeypatch.setattr(budget, "SECONDS_PER_REPORT", 0)
    hl.set_thread_limit(4)
    start, generations, expected = job(0)

    def interrupt(done, total):
        if done > total // 2:
            raise KeyboardInterrupt

    engine.forget_beyond(0)
    with pytest.raises(KeyboardInterrupt):
        start.advance(generations, progress=interrupt)
    assert rounds
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("hashlife")]
    assert set(start.advance(generations).cells()) == expected


def test_threads_waste_no_memory_in_a_loop_of_steps(rounds):
    def rows_after_a_loop(threads):
        hl.set_thread_limit(threads)
        engine.forget_beyond(0)
        pattern = hl.Pattern.from_cells(soup(1, 400, 400))
        for _ in range(150):
            pattern = pattern.advance(1)
        return sum(table.count for table in engine._idle.store.all_tables())

    assert rows_after_a_loop(2) < 2 * rows_after_a_loop(1)
    assert rounds
