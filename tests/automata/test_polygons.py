"""The polygon game agrees with a naive one, and reads its grids as people write them."""

import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import hashlife as hl
import oracle
from hashlife.automata.polygon.text_grid import parse_grid

EMPTY, SQUARE, TRIANGLE, HEXAGON, OCTAGON = range(5)


def next_shape(shape, around, least):
    """Return what a cell becomes, given how many of each shape are around it."""
    if shape == EMPTY and around[SQUARE] >= least.square:
        return SQUARE
    if shape == SQUARE and around[SQUARE] + around[TRIANGLE] >= least.triangle:
        return TRIANGLE
    if shape == TRIANGLE and around[TRIANGLE] >= least.hexagon_triangles and around[SQUARE] >= least.hexagon_squares:
        return HEXAGON
    if shape == HEXAGON and around[HEXAGON] >= least.octagon:
        return OCTAGON
    return shape


def naive_step(shapes, least, size):
    """Return the next generation of a dictionary of shapes."""
    around = {place: Counter() for place in shapes}
    for (x, y), shape in shapes.items():
        for dx, dy in oracle.AROUND:
            around.setdefault((x + dx, y + dy), Counter())[shape] += 1
    later = {}
    for (x, y), counts in around.items():
        shape = next_shape(shapes.get((x, y), EMPTY), counts, least)
        is_on_grid = size is None or (0 <= x < size[0] and 0 <= y < size[1])
        if shape != EMPTY and is_on_grid:
            later[x, y] = shape
    return later


def shapes_of(array, left=0, top=0):
    return {(left + x, top + y): array[y, x] for y, x in np.argwhere(array).tolist()}


thresholds = st.builds(hl.Thresholds, st.integers(1, 3), *[st.integers(0, 4)] * 4)


@settings(max_examples=20)
@given(st.integers(0, 99), st.integers(0, 12), thresholds, st.sampled_from([None, (37, 32)]))
def test_polygons_agree_with_a_naive_game(seed, generations, least, size):
    start = np.random.default_rng(seed).choice(5, (32, 37), p=[0.75, 0.16, 0.03, 0.04, 0.02])
    shapes = shapes_of(start)
    for _ in range(generations):
        shapes = naive_step(shapes, least, size)
    run = hl.polygon(start, generations=generations, thresholds=least, size=size)
    assert shapes_of(run.to_array(), run.bounds.x, run.bounds.y) == shapes


def test_a_saved_grid_goes_on_from_where_it_was(cli, tmp_path):
    (tmp_path / "start.txt").write_bytes("\ufeff# Two Squares\r\n  ss \r\n".encode())
    cli("polygon", "start.txt", "-g", 25, "-o", "later.txt")
    counts = json.loads(cli("polygon", "later.txt", "-g", 35, "--json").out)["counts"]
    assert counts == {"square": 242, "triangle": 238, "hexagon": 5392, "octagon": 1568}


@pytest.mark.parametrize(
    "text",
    [
        "S..T\n\n.H",
        "\n\n# A comment\n s . . t \n\n! Another\n.h\n\n\n",
        "S..T\r\r.H\r",
        "S..T\r\r\n\r\r\n.H\r\r\n\x1a",
        "S..T\n\u2026\n.H",
    ],
)
def test_a_grid_reads_the_same_however_it_was_saved(text):
    assert parse_grid(text).tolist() == [[1, 0, 0, 2], [0, 0, 0, 0], [0, 3, 0, 0]]


@pytest.mark.parametrize(
    ("text", "cause"), [("SS\nSX\n", "line 2"), ("# Nothing\n\n", "no grid"), ("S\0S\0", "UTF-16")]
)
def test_what_is_no_grid_is_refused(text, cause):
    with pytest.raises(hl.FormatError, match=cause):
        hl.polygon(text, generations=1)


def test_a_fixed_grid_comes_to_rest_and_then_reaches_any_generation():
    at_rest = hl.polygon(generations=100, size=(9, 9))
    assert sum(at_rest.counts.values()) > 60
    assert hl.polygon(generations=10**20, size=(9, 9)).to_text() == at_rest.to_text()


def test_a_seed_always_gives_the_same_fill():
    assert np.array_equal(hl.random_polygons(9, 9, seed=4), hl.random_polygons(9, 9, seed=4))
    assert not np.array_equal(hl.random_polygons(9, 9, seed=4), hl.random_polygons(9, 9, seed=5))
