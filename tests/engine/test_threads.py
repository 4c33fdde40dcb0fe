"""Several threads take one step, under caps so small that they are stopped for collection again and again."""

import random
import signal
import sys
import threading
import time
import traceback
from functools import cache

import pytest

import hashlife as hl
import oracle
from hashlife.engine.engine import Engine
from hashlife.engine.helper_threads import HelperThreads
from hashlife.engine.tuning import Tuning
from hashlife.pattern import tree_of
from hashlife.runtime.budget import Budget
from hashlife.runtime.limits import Limits
from strategies import soup

EAGER = Tuning(work_alone=0, work_per_slice=200, share_of_stacks=1, least_shared_rows=100)
MOST_ROUNDS = 1000
"""The system may not run a helper for a long time. Tests go on until it has, but give up after so many rounds."""


@cache
def job(seed):
    """Return a start, a count and the right cells. The start is a soup and its copy, so threads meet on equal nodes."""
    chance = random.Random(seed)
    generations = chance.randrange(100, 300)
    rule, birth = chance.choice([("B3/S23", (3,)), ("B36/S23", (3, 6))])
    cells = soup(seed, 90, 90)
    later = oracle.run_array(cells, generations, birth)
    start = hl.Pattern.from_cells(cells | oracle.moved(cells, 1024, 0), rule)
    return start, generations, later | oracle.moved(later, 1024, 0)


def cells_after(engine, start, generations):
    return set(hl.Pattern(engine.advance(tree_of(start), start.rule, generations)).cells())


@pytest.mark.parametrize("threads", [1, 2, 8])
@pytest.mark.parametrize("cap", [250_000, 400_000, 1 << 20, 1 << 26])
def test_results_do_not_depend_on_the_threads(threads, cap):
    """Each engine takes three jobs, the last of them under another cap."""
    has_helpers = threads > 1
    solved_by_helpers = 0
    for attempt in range(MOST_ROUNDS):
        engine = Engine(Limits(cap, threads), EAGER)
        for k in range(3):
            start, generations, expected = job((3 * attempt + k) % 25)
            if k == 2:
                solved_by_helpers += engine.statistics.solved_by_helpers
                engine.limits.chosen_cap = 400_000 if cap == 250_000 else 250_000
            assert cells_after(engine, start, generations) == expected
        if attempt >= 2 and (solved_by_helpers > 1000 or not has_helpers):
            break
    assert (solved_by_helpers > 1000) == has_helpers


def test_an_interrupted_step_ends_its_threads():
    start, generations, expected = job(0)
    engine = Engine(Limits(None, 4), EAGER)
    helpers = set()

    def interrupt(done, total):
        helpers.update(thread for thread in threading.enumerate() if thread.name.startswith("hashlife"))
        if helpers:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        engine.advance(tree_of(start), start.rule, generations, Budget(generations, interrupt, seconds_per_report=0))
    assert not any(thread.is_alive() for thread in helpers)
    assert cells_after(engine, start, generations) == expected


def bytes_after_a_loop(threads):
    engine = Engine(Limits(None, threads), EAGER)
    start = hl.Pattern.from_cells(soup(1, 400, 400))
    tree = tree_of(start)
    for _ in range(150):
        tree = engine.advance(tree, start.rule, 1)
    return engine.nbytes


def test_threads_waste_no_memory_in_a_loop_of_steps():
    assert bytes_after_a_loop(2) < 3 * bytes_after_a_loop(1)


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="it needs a signal that wakes a waiting thread")
def test_ctrl_c_while_helpers_end_is_neither_lost_nor_cuts_the_wait_short():
    main = threading.get_ident()
    has_been_interrupted = threading.Event()
    has_ended = threading.Event()

    def note_and_raise(number, frame):
        has_been_interrupted.set()
        raise KeyboardInterrupt

    def main_is_waiting_for_helpers():
        names = [frame.f_code.co_name for frame, _ in traceback.walk_stack(sys._current_frames()[main])]
        return "close" in names and names[0].lstrip("_").startswith("wait")

    def last_job():
        while not main_is_waiting_for_helpers():
            time.sleep(0.001)
        signal.pthread_kill(main, signal.SIGINT)
        has_been_interrupted.wait(1)
        time.sleep(0.1)
        has_ended.set()

    usual_handler = signal.signal(signal.SIGINT, note_and_raise)
    try:
        helpers = HelperThreads(1)
        helpers.start(last_job)
        with pytest.raises(KeyboardInterrupt):
            helpers.close()
        assert has_ended.is_set()
    finally:
        signal.signal(signal.SIGINT, usual_handler)
