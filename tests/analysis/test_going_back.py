"""Negative counts."""

import pytest

import hashlife as hl
import oracle


@pytest.mark.parametrize("name", ["glider", "pulsar", "cordership", "block"])
def test_what_is_periodic_can_go_back(name):
    start = hl.load(name)
    earlier = start.advance("-1e20")
    assert start.advance(-7).advance(7) == start
    assert earlier.advance(10**20) == start
    for format in ("rle", "mc"):
        assert hl.parse(earlier.to_text(format)).generation == -(10**20)


def test_nothing_else_can():
    with pytest.raises(hl.ArgumentError, match=r"negative count needs.*dies"):
        hl.load("diehard").advance(-1)


def test_marks_stay_where_they_are():
    marked = hl.parse("3A.D$4.D$4.D!", rule="LifeHistory")
    assert marked.advance(-2) == marked
    marks = {(4, 0): 4, (4, 1): 4, (4, 2): 4}
    assert oracle.states_of(marked.advance(-1)) == marks | {(1, -1): 1, (1, 0): 1, (1, 1): 1}


@pytest.mark.parametrize("back", [1, 2, 3, 4, 41])
def test_a_ship_goes_back_along_its_trail_and_leaves_no_new_one(back):
    flown = hl.load("glider", rule="LifeHistory").advance(20)
    earlier = oracle.states_of(flown.advance(-back))
    alive = set(hl.load("glider").advance(20 - back).cells())
    trail = {cell for cell, state in oracle.states_of(flown).items() if state == 2}
    assert earlier == dict.fromkeys(trail - alive, 2) | dict.fromkeys(alive, 1)


def test_a_marked_live_cell_leaves_its_mark_and_a_mark_is_taken_on():
    blinker = hl.parse(".D$CEA!", rule="LifeHistory")
    assert oracle.states_of(blinker.advance(-1)) == {(1, 0): 3, (1, 1): 5, (1, 2): 1, (0, 1): 4}


def test_walls_stay():
    walled = hl.parse("3A4.F!", rule="LifeHistory")
    assert oracle.states_of(walled.advance(-1)) == {(1, -1): 1, (1, 0): 1, (1, 1): 1, (7, 0): 6}


def test_a_colour_travels_with_its_ship():
    glider = hl.parse(".I$2.I$3I!", rule="LifeSuper")
    assert glider.advance(-41).states == {9: 5}
