"""No automaton changes its answer with the memory cap, and each keeps to the cap or refuses."""

import random
import tracemalloc

import numpy as np
import pytest

import hashlife as hl
from hashlife.automata.worm.picture import WormAutomaton
from hashlife.runtime.budget import Budget

SMALL_CAP = 16 << 20


def under_cap(cap, work):
    hl.set_memory_cap(cap)
    return work()


def peak_bytes_of(work):
    """Return the most memory that Python and numpy held at once for some work, which may be refused.

    A grid's tiles come straight from the system, and are not counted here.
    """
    hl.set_memory_cap(SMALL_CAP)
    tracemalloc.start()
    try:
        work()
    except hl.MemoryCapError:
        pass
    finally:
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    return peak


@pytest.mark.parametrize("seed", range(4))
def test_runs_are_the_same_under_any_cap(seed):
    chance = random.Random(seed)
    ant_rule = "RL" + "".join(chance.choices("LR", k=seed))
    ant_start = hl.Pattern.from_cells([(chance.randint(-99, 99), chance.randint(-99, 99)) for _ in range(50)])
    worm_rule = chance.choice(["1042015", "1040512", "1252121", "1420221"])

    def runs():
        ant = hl.ant(ant_rule, steps=10**6, start=ant_start)
        worm = hl.worm(worm_rule, steps=10**6)
        polygons = hl.polygon(hl.random_polygons(200, 200, seed=seed), generations=100)
        return ant, worm, polygons.to_text()

    assert under_cap(SMALL_CAP, runs) == under_cap("2G", runs)


def test_a_large_start_of_polygons_is_laid_out_within_the_cap():
    hl.polygon(generations=1)  # This loads the code.
    squares = np.ones((256, 8000), np.uint8)
    assert peak_bytes_of(lambda: hl.polygon(squares, generations=1)) < SMALL_CAP


def test_a_long_line_of_polygons_is_stepped_within_the_cap_or_refused():
    hl.polygon(generations=1)
    line = np.ones((1, 300_000), np.uint8)
    assert peak_bytes_of(lambda: hl.polygon(line, generations=1)) < SMALL_CAP


def test_a_text_of_many_short_rows_takes_no_more_than_is_counted():
    hl.polygon(generations=0)
    text = "..\n" * 50_000
    # Reading a file counts eight bytes against the cap for each letter.
    assert peak_bytes_of(lambda: hl.polygon(text, generations=0)) < 8 * len(text)


def test_a_crowded_track_is_examined_within_the_cap():
    hl.ant(steps=20_000)
    # This ant goes straight north along coloured cells, so its repeat is guessed, and the whole road is on its track.
    road = hl.parse("#CXRLE Pos=-20,-60000\nx = 40, y = 60001\n" + "40o$" * 60_001 + "!")
    assert peak_bytes_of(lambda: hl.ant("RN", steps=100, start=road)) < 2 * SMALL_CAP


@pytest.mark.slow
def test_a_picture_that_needs_a_second_grid_counts_both_against_the_cap():
    hl.set_memory_cap(SMALL_CAP)
    # This worm's grid takes over half of the cap, and drawing it has another worm walk the same path.
    steps = 22_000_000
    automaton = WormAutomaton("1042015", end=steps)
    automaton.go_to(steps, Budget())
    with pytest.raises(hl.MemoryCapError):
        automaton.pixels(automaton.view_of(100))
