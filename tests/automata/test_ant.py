"""Langton's ant agrees with a naive one, and with published figures."""

import json

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import hashlife as hl
import oracle
from hashlife.automata.ant.picture import AntAutomaton
from hashlife.automata.ant.stages import Highway, Stage
from hashlife.render.framing import View
from hashlife.runtime.budget import Budget
from naive_walkers import NaiveAnt
from strategies import clumps

ANT_PIXEL = 2
"""In a picture, the cells' colours come after this in the palette."""


def assert_agrees_with_a_naive_ant(rule, steps, start=()):
    run = hl.ant(rule, steps=steps, start=hl.Pattern.from_cells(start))
    naive = NaiveAnt(rule, start)
    naive.walk(steps)
    assert run.position == naive.position
    assert run.heading == naive.heading
    assert run.cells == len(naive.colours)


@settings(max_examples=25)
@given(st.text("LRLRNU", min_size=2, max_size=6), st.integers(0, 60_000), clumps(st.integers(-300, 300), side=20))
def test_the_ant_agrees_with_a_naive_one(rule, steps, start):
    assert_agrees_with_a_naive_ant(rule, steps, start)


@pytest.mark.parametrize(
    ("rule", "highway", "cells"),
    [
        ("RL", Highway(9977, 104, (-2, 2)), 115384615384614952),
        ("LLR", Highway(39, 18, (-1, 1)), 111111111111111119),
        ("LLRRRLRLRLLR", Highway(29898, 1968, (-16, 0)), 104674796747965895),
    ],
)
def test_highways_answer_any_step_count(rule, highway, cells):
    run = hl.ant(rule, steps=10**18)
    assert run.highway == highway
    assert run.cells == cells
    assert [stage.name for stage in run.stages] == ["symmetric", "chaos", "highway"]


def test_the_stages_of_the_classic_ant():
    stages = hl.ant(steps=11_000).stages
    assert stages == (Stage("symmetric", 0, 473), Stage("chaos", 473, 9977), Stage("highway", 9977, None))


def test_an_ant_that_stays_symmetric_has_one_stage():
    assert hl.ant("LLRR", steps=1000).stages == (Stage("symmetric", 0, None),)


def test_travelling_is_not_a_highway():
    run = hl.ant("RRLLLRLLLRRR", steps=10**6)
    assert run.highway is None
    assert run.cells == 46119


def test_a_highway_towards_a_far_cell_is_not_proved():
    x, y = hl.ant(steps=150_000).position
    assert hl.ant(steps=50_000, start=hl.Pattern.from_cells([(x, y)])).highway is None
    assert hl.ant(steps=50_000, start=hl.Pattern.from_cells([(x + 40, y)])).highway is not None
    assert_agrees_with_a_naive_ant("RL", 160_000, [(x, y)])


@pytest.mark.parametrize(
    ("rule", "start"),
    [
        ("LLR", [(3, 1), (-40, 90)]),
        ("LL", [(9, 9)]),
        pytest.param("RL", [], marks=pytest.mark.slow),
        pytest.param("LLRRRLRLRLLR", [], marks=pytest.mark.slow),
        pytest.param("NN", [], marks=pytest.mark.slow),
    ],
)
def test_the_picture_of_a_repeating_ant_is_that_of_a_naive_one(rule, start):
    automaton = AntAutomaton(rule, hl.Pattern.from_cells(start))
    for steps in (400_003, 50, 300_000):
        automaton.go_to(steps, Budget())
        naive = NaiveAnt(rule, start)
        naive.walk(steps)
        assert automaton.facts()["Cells"] == len(naive.colours)
        assert automaton.facts()["Heading"] == naive.heading
        assert automaton.focus == naive.position

        expected = {cell: ANT_PIXEL + colour for cell, colour in naive.colours.items()}
        expected[naive.position] = ANT_PIXEL
        assert automaton.box() == oracle.box(expected)
        ant_x, ant_y = naive.position
        for share in (0, 0.07, 0.5, 1):
            window = hl.Box(int(ant_x * share), int(ant_y * share), 1, 1).pad(200)
            assert pixels_shown(automaton, window) == pixels_within(expected, window)


def pixels_shown(automaton, window):
    pixels = automaton.pixels(View(0, 1, window))
    return {(window.x + dx, window.y + dy): pixels[dy, dx] for dy, dx in np.argwhere(pixels).tolist()}


def pixels_within(pixels, window):
    columns = range(window.x, window.right + 1)
    rows = range(window.y, window.bottom + 1)
    return {(x, y): pixel for (x, y), pixel in pixels.items() if x in columns and y in rows}


@pytest.mark.parametrize("steps", [10**7, 10**18, 2**300])
def test_a_highway_is_drawn_from_end_to_end_at_any_length(steps):
    automaton = AntAutomaton()
    automaton.go_to(steps, Budget())
    assert automaton.focus == hl.ant(steps=steps).position
    pixels = automaton.pixels(automaton.view_of(200))
    used_rows = np.flatnonzero(pixels.any(axis=1))
    assert len(used_rows) > 0.9 * len(pixels)
    assert (np.diff(used_rows) == 1).all(), "the highway has gaps"
    assert np.count_nonzero(pixels) < 4 * len(used_rows), "the highway is not a thin line"


def test_the_verb(cli):
    facts = json.loads(cli("ant", "--steps", 11000, "--json").out)
    assert facts["position"] == [-34, 14]
    assert facts["cells"] == 834
    assert facts["highway"]["start"] == 9977


def test_a_rule_with_another_letter_is_refused():
    with pytest.raises(hl.RuleError, match="letters"):
        hl.ant("RXL", steps=1)


def test_an_ant_that_outgrows_the_cap_is_refused(cli):
    assert "memory cap" in cli("ant", "RRLLLRLLLRRR", "--steps", "1e15", "--memory", "16M", code=1).err
