"""The ant, the worms and the polygon game, against naive versions and published figures."""

import json
from collections import Counter
from itertools import cycle, pairwise

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import hashlife as hl
import oracle
from hashlife.automata.ant.picture import AntAutomaton
from hashlife.render.framing import View
from hashlife.runtime.budget import Budget
from strategies import clumps


def naive_walk(rule, steps, start=()):
    colours, place, heading = dict.fromkeys((complex(*cell) for cell in start), 1), 0j, -1j
    for _ in range(steps):
        colour = colours.get(place, 0)
        heading *= {"R": 1j, "L": -1j, "N": 1, "U": -1}[rule[colour]]
        colours[place] = (colour + 1) % len(rule)
        place += heading
    return colours, place, heading


def naive_ant(rule, steps, start=()):
    colours, place, heading = naive_walk(rule, steps, start)
    return (place.real, place.imag), {-1j: "N", 1: "E", 1j: "S", -1: "W"}[heading], sum(map(bool, colours.values()))


@settings(max_examples=40)
@given(st.text("LRLRNU", min_size=2, max_size=6), st.integers(0, 60_000), clumps(st.integers(-300, 300), side=20))
def test_the_ant_agrees_with_a_naive_one(rule, steps, start):
    run = hl.ant(rule, steps=steps, start=hl.Pattern.from_cells(start))
    assert (run.position, run.heading, run.cells) == naive_ant(rule, steps, start)


@pytest.mark.parametrize(
    ("rule", "highway", "cells"),
    [
        ("RL", (9977, 104, (-2, 2)), 115384615384614952),
        ("LLR", (39, 18, (-1, 1)), 111111111111111119),
        ("LLRRRLRLRLLR", (29898, 1968, (-16, 0)), 104674796747965895),
    ],
)
def test_highways_answer_any_step_count(rule, highway, cells):
    run = hl.ant(rule, steps=10**18)
    assert ((run.highway.start, run.highway.period, run.highway.displacement), run.cells) == (highway, cells)
    assert [stage.name for stage in run.stages] == ["symmetric", "chaos", "highway"]
    assert (hl.ant(rule, steps=highway[0]).highway, hl.ant(rule, steps=highway[0] - 1).highway) == (run.highway, None)


def test_travelling_is_not_a_highway():
    run = hl.ant("RRLLLRLLLRRR", steps=10**6)
    assert (run.highway, run.cells) == (None, 46119)


def test_a_highway_towards_a_far_cell_is_not_proved():
    x, y = hl.ant(steps=300_000).position
    assert hl.ant(steps=100_000, start=hl.Pattern.from_cells([(x, y)])).highway is None
    assert hl.ant(steps=100_000, start=hl.Pattern.from_cells([(x + 40, y)])).highway
    assert hl.ant(steps=310_000, start=hl.Pattern.from_cells([(x, y)])).cells == naive_ant("RL", 310_000, [(x, y)])[2]


def test_an_ant_that_goes_round_in_circles():
    run = hl.ant("LL", steps=10**30 + 3)
    assert ((run.position, run.heading, run.cells), run.highway) == (naive_ant("LL", 3), None)
    assert hl.ant("LLRR", steps=1000).stages[0].end is None


@pytest.mark.parametrize(
    ("rule", "start"), [("RL", []), ("LLR", [(3, 1), (-40, 90)]), ("LLRRRLRLRLLR", []), ("LL", [(9, 9)]), ("NN", [])]
)
def test_the_picture_of_a_repeating_ant_is_that_of_a_naive_one(rule, start):
    automaton = AntAutomaton(rule, hl.Pattern.from_cells(start))
    for steps in (400_003, 50, 300_000):
        automaton.go_to(steps, Budget())
        colours, place, _ = naive_walk(rule, steps, start)
        cells = {(int(cell.real), int(cell.imag)): colour + 2 for cell, colour in colours.items() if colour}
        assert automaton.facts()["Cells"] == len(cells)
        x, y = int(place.real), int(place.imag)
        cells[x, y] = 2
        assert (automaton.focus, automaton.box()) == ((x, y), oracle.box(cells))
        for share in (0, 0.07, 0.5, 1):
            window = hl.Box(int(x * share), int(y * share), 1, 1).pad(200)
            pixels = automaton.pixels(View(0, 1, window))
            shown = {(window.x + dx, window.y + dy): pixels[dy, dx] for dy, dx in np.argwhere(pixels).tolist()}
            assert shown == {cell: value for cell, value in cells.items() if window.intersect(hl.Box(*cell, 1, 1))}


@pytest.mark.parametrize("steps", [10**7, 10**18, 2**300])
def test_a_highway_is_drawn_from_end_to_end_at_any_length(steps):
    (automaton := AntAutomaton()).go_to(steps, Budget())
    assert automaton.focus == hl.ant(steps=steps).position
    pixels = automaton.pixels(automaton.view_of(200))
    rows = np.flatnonzero(pixels.any(axis=1))
    assert 0.9 * len(pixels) < len(rows) == rows[-1] - rows[0] + 1
    assert np.count_nonzero(pixels) < 4 * len(rows)


def naive_worm(digits, limit, cycling):
    moves = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]
    path, heading, choices = [(0, 0), (1, 0)], 0, {}
    eaten, turns = {frozenset(path)}, cycle(digits) if cycling else iter(digits)
    while True:
        x, y = path[-1]
        ends = {
            turn: (x + moves[(heading + turn) % 6][0], y + moves[(heading + turn) % 6][1]) for turn in (0, 1, 2, 4, 5)
        }
        free = tuple(turn for turn, end in ends.items() if frozenset([(x, y), end]) not in eaten)
        if not free:
            return path, "died"
        if cycling or free not in choices:
            choices[free] = free[0] if len(free) == 1 and not cycling else next(turns, None)
        if choices[free] not in free:
            return path, "needs-digit" if choices[free] is None else "blocked"
        if len(path) > limit:
            return path, "limit"
        heading += choices[free]
        path.append(ends[choices[free]])
        eaten.add(frozenset(path[-2:]))


@settings(max_examples=150)
@given(st.lists(st.sampled_from([0, 1, 2, 4, 5]), min_size=1, max_size=9), st.integers(1, 3000), st.booleans())
def test_worms_agree_with_a_naive_one(digits, limit, cycling):
    run, (path, outcome) = hl.worm(digits, steps=limit, cycle=cycling), naive_worm(digits, limit, cycling)
    assert (list(run.path()), run.outcome, run.steps, run.vertices) == (path, outcome, len(path) - 1, len(set(path)))


def test_all_worms_and_those_proved_endless():
    runs = hl.worms(steps=100_000)
    lives = {run.rule: run.steps for run in runs if run.outcome == "died"}
    assert {"200": 9, "104015": 57, "2014141": 609, "1252124": 2565, "1525511": 83618}.items() <= lives.items()
    endless = [run for run in runs if run.is_endless]
    for run in (endless[0], endless[-1]):
        path, _ = naive_worm(list(map(int, run.rule)), 100_000, False)
        assert (run.position, run.vertices) == (path[-1], len(set(path)))
    assert (hl.worm("1,0,4,0,5,1,2").steps, hl.worm("0", steps=10**30).position) == (569804, (10**30, 0))


def naive_polygons(cells, least, size):
    around = {place: Counter() for x, y in cells for place in oracle.moved([(0, 0), *oracle.AROUND], x, y)}
    for (x, y), shape in cells.items():
        for place in oracle.moved(oracle.AROUND, x, y):
            around[place][shape] += 1
    later = {}
    for (x, y), count in around.items():
        shape = cells.get((x, y), 0)
        changes = [
            count[1] >= least.square,
            count[1] + count[2] >= least.triangle,
            count[2] >= least.hexagon_triangles and count[1] >= least.hexagon_squares,
            count[3] >= least.octagon,
            False,
        ]
        if shape + changes[shape] and (not size or (0 <= x < size[0] and 0 <= y < size[1])):
            later[x, y] = shape + changes[shape]
    return later


@settings(max_examples=30)
@given(st.integers(0, 99), st.integers(0, 12), st.lists(st.integers(0, 4), min_size=5, max_size=5), st.booleans())
def test_polygons_agree_with_a_naive_game(seed, generations, numbers, is_fixed):
    start = np.random.default_rng(seed).choice(5, (32, 37), p=[0.75, 0.16, 0.03, 0.04, 0.02])
    least, size = hl.Thresholds(numbers[0] % 3 + 1, *numbers[1:]), (37, 32) if is_fixed else None
    cells = {(x, y): start[y, x] for y, x in np.argwhere(start).tolist()}
    for _ in range(generations):
        cells = naive_polygons(cells, least, size)
    run = hl.polygon(start, generations=generations, thresholds=least, size=size)
    found, (left, top, _, _) = run.to_array(), run.bounds
    assert {(left + x, top + y): found[y, x] for y, x in np.argwhere(found).tolist()} == cells


def test_two_squares_and_text_grids(cli, tmp_path):
    counts = {"square": 242, "triangle": 238, "hexagon": 5392, "octagon": 1568}
    (tmp_path / "start.txt").write_bytes("\ufeff# Two Squares\r\n  ss \r\n".encode())
    cli("polygon", "start.txt", "-g", 25, "-o", "later.txt")
    assert json.loads(cli("polygon", "later.txt", "-g", 35, "--json").out)["counts"] == counts
    assert "line 2" in cli("polygon", "-", "-g", 1, stdin=b"SS\nSX\n", code=1).err
    assert sum(hl.polygon(generations=10**20, size=(9, 9)).counts.values()) > 60
    assert all(np.array_equal(*pair) for pair in pairwise(hl.random_polygons(9, 9, seed=4) for _ in range(2)))


def test_the_verbs_and_their_refusals(cli):
    facts = json.loads(cli("ant", "--steps", 11000, "--json").out)
    assert (facts["position"], facts["cells"], facts["highway"]["start"]) == ([-34, 14], 834, 9977)
    assert json.loads(cli("worm", "1", "--json").out)["free_turns"] == [0, 2, 4, 5]
    assert "turn 3" in cli("worm", "1032", code=1).err
    assert "letters" in cli("ant", "RXL", "--steps", 1, code=1).err
    assert "memory cap" in cli("ant", "RRLLLRLLLRRR", "--steps", "1e15", "--memory", "16M", code=1).err
