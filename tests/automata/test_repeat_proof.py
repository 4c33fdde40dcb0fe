"""The proof that an ant or a worm repeats itself refuses every guess that is wrong or premature.

Each refusal here has evidence that passes every check but one. `scripts/check_checkers.py highway` runs these tests.
"""

import random

import numpy as np
import pytest

import hashlife as hl
from hashlife.automata import repeat_proof
from hashlife.automata.ant.stages import Highway, Stage
from hashlife.automata.ant.walking import Ant
from hashlife.automata.repeat_proof import Track, prove_repeat
from hashlife.automata.tiles import TileGrid
from hashlife.automata.worm.walking import Worm
from naive_walkers import NaiveAnt

HIGHWAY = Highway(start=9977, period=104, displacement=(-2, 2))
"""These are the published figures for the classic ant."""


def ant_among(rule, cells):
    return Ant(rule, hl.Pattern.from_cells(cells))


def check_guess(walker, notes):
    """Return what the proof makes of the guess that the walker will repeat those notes for ever."""

    def walk(steps):
        log = np.empty(steps, np.uint8)
        return log[: walker.walk(steps, log)]

    return prove_repeat(walker, np.array(notes, np.uint8), walk)


def check_next_lap(steps, period):
    """Take the classic ant to that step, and guess that it will repeat what it truly does in the next `period`."""
    naive = NaiveAnt("RL")
    naive.walk(steps)
    ant = Ant("RL")
    ant.walk(steps)
    return check_guess(ant, naive.walk(period))


def test_the_classic_highway_is_proved():
    repeat = check_next_lap(HIGHWAY.start, HIGHWAY.period)
    assert repeat.period == HIGHWAY.period
    assert repeat.displacement == HIGHWAY.displacement
    assert repeat.gain == 12


@pytest.mark.parametrize("steps_early", range(1, 30))
def test_a_highway_is_not_proved_before_it_has_begun(steps_early):
    assert check_next_lap(HIGHWAY.start - steps_early, HIGHWAY.period) is None


@pytest.mark.parametrize("period", [4, 52, 102, 106, 156])
def test_a_wrong_period_is_refused(period):
    assert check_next_lap(HIGHWAY.start, period) is None


def test_notes_that_the_walker_does_not_take_are_refused():
    # The guess is a loop to the right of the ant. It really goes straight on, so that loop stays blank.
    assert check_guess(Ant("NR"), [1, 1, 1, 1]) is None


def test_a_lap_that_leaves_the_walker_turned_is_refused():
    # The ant does find a blank cell and step east, with only blank cells further east. But next it steps south.
    assert check_guess(Ant("RL"), [0]) is None


def test_a_worm_that_ends_within_the_lap_is_refused():
    worm = Worm("2", cycle=True)
    worm.walk(3)
    # It has eaten a triangle, and cannot go on. So its mode and the grid are both as they were.
    assert check_guess(worm, [0, 2, 4]) is None


@pytest.mark.parametrize("distance", [1, 2, 63, 64, 65, 10**4, 10**12])
def test_a_cell_ahead_is_in_the_way_however_far_it_is(distance):
    # This ant goes straight north until it finds a coloured cell.
    assert check_guess(ant_among("NR", [(0, -distance)]), [0]) is None


@pytest.mark.parametrize("cell", [(0, 1), (0, 10**12), (1, -5), (-1, -5), (10**12, -5)])
def test_a_cell_behind_or_beside_the_track_is_not_in_the_way(cell):
    assert check_guess(ant_among("NR", [cell]), [0]).displacement == (0, -1)


def test_cells_that_keep_the_walker_going_only_for_a_while_are_refused():
    # This ant goes straight only on coloured cells, and these end.
    road = [(0, -distance) for distance in range(500)]
    assert check_guess(ant_among("RN", road), [1]) is None


def test_a_loop_is_proved_only_once_its_cells_have_their_colours_back():
    assert check_guess(Ant("RR"), [0] * 4) is None
    repeat = check_guess(Ant("RR"), [0] * 4 + [1] * 4)
    assert repeat.displacement == (0, 0)
    assert repeat.gain == 0


def test_a_track_that_is_too_crowded_to_examine_is_refused(monkeypatch):
    monkeypatch.setattr(repeat_proof, "_MOST_MARKS", 3)
    assert check_guess(ant_among("NR", [(0, -distance) for distance in range(5, 15)]), [0]) is None
    # This loop is a true repeat, but it has four coloured cells on its track.
    assert check_guess(ant_among("RR", [(0, 0), (1, 0), (1, 1), (0, 1)]), [1] * 4 + [0] * 4) is None


def naive_track(steps, laps):
    """Return the cells from which a step is taken in that many laps."""
    x, y = 0, 0
    visited = set()
    for dx, dy in steps * laps:
        visited.add((x, y))
        x, y = x + dx, y + dy
    return visited


@pytest.mark.parametrize("seed", range(40))
def test_a_track_holds_just_the_cells_that_repeating_the_steps_visits(seed, monkeypatch):
    monkeypatch.setattr(repeat_proof, "_STEPS_AT_ONCE", 7)
    chance = random.Random(seed)
    directions = chance.sample([(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)], chance.randint(2, 5))
    steps = chance.choices(directions, k=chance.randint(1, 30))
    if seed % 5 == 0:
        steps += [(-dx, -dy) for dx, dy in steps]  # This lap ends where it began.
    start_x, start_y = chance.randint(-9, 9), chance.randint(-9, 9)
    grid = TileGrid(3)
    xs, ys = np.mgrid[-40:40, -40:40].reshape(2, -1)
    grid.write(xs, ys, np.full(len(xs), 7, np.uint8))

    marks = Track(np.array(steps, np.int8)).marks(grid, (start_x, start_y))

    on_grid = [(x, y) for x, y in naive_track(steps, 100) if -40 <= start_x + x < 40 and -40 <= start_y + y < 40]
    assert sorted(marks.tolist()) == sorted([x, y, 7] for x, y in on_grid)


def test_a_far_cell_is_not_taken_for_one_on_the_track():
    grid = TileGrid(3)
    grid.write(np.array([5, 5]), np.array([0, 2**32]), np.array([1, 2], np.uint8))
    assert Track(np.array([(1, 0)], np.int8)).marks(grid, (0, 0)).tolist() == [[5, 0, 1]]


def test_a_highway_that_is_headed_for_a_starting_cell_is_not_reported():
    assert hl.ant("NR", steps=10, start=hl.Pattern.from_cells([(0, -(10**9))])).highway is None


def test_a_highway_is_reported_from_its_first_step_and_no_sooner():
    assert hl.ant(steps=HIGHWAY.start).highway == HIGHWAY
    assert hl.ant(steps=HIGHWAY.start - 1).highway is None


def test_an_ant_without_a_proof_has_no_highway():
    run = hl.ant("RLR", steps=100)
    assert run.highway is None
    assert run.stages[0].name == "symmetric"


def test_a_cycle_is_no_highway():
    run = hl.ant("LL", steps=10**30 + 3)
    assert run.highway is None
    assert run.stages == (Stage("cycle", 0, None),)
    assert run.position == (0, 1)


def test_a_highway_may_begin_at_once():
    assert hl.ant("NR", steps=10).highway == Highway(0, 1, (0, -1))


@pytest.mark.parametrize("steps", [5, 100, 17_000, 50_005])
def test_skipping_laps_leads_where_walking_does(steps):
    run = hl.ant("LLR", steps=steps)
    naive = NaiveAnt("LLR")
    naive.walk(steps)
    assert run.position == naive.position
    assert run.heading == naive.heading
    assert run.cells == len(naive.colours)


def test_a_worm_is_endless_only_if_that_is_proved():
    assert hl.worm("0", steps=10**6).is_endless
    assert not hl.worm("1040512", steps=100_000).is_endless
