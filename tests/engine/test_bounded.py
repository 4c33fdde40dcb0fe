"""Steps on bounded grids agree with a naive stepper and with bgolly."""

from collections import Counter

import pytest
from hypothesis import given, settings, strategies as st

import hashlife as hl
import oracle
from hashlife.engine.engine import Engine
from hashlife.engine.tuning import Tuning
from hashlife.pattern import tree_of
from strategies import soup

GRIDS = ["P21,14", "T21,14", "T21+5,14", "T21-5,14", "T20,15+4", "T20,15-1", "K20*,15", "K21,14*", "K20*+1,15"]
GRIDS += ["K21,14*+1", "K21*+1,14", "C21,14", "S17", "T0,14", "T21,0", "P0,14", "P21,0", "T62,3", "T63,2", "T130,1"]


def filled(grid_text, seed=0):
    """Return a soup that fills the grid, or 30 cells of an endless side."""
    rule = hl.Rule.parse(f"B3/S23:{grid_text}")
    grid = rule.grid
    cells = soup(seed, grid.width or 30, grid.height or 30)
    return hl.Pattern.from_cells(oracle.moved(cells, grid.left, grid.top), rule)


@settings(max_examples=60)
@given(st.sampled_from("PT"), st.integers(1, 70), st.integers(1, 12), st.integers(0, 99), st.integers(0, 40))
def test_planes_and_tori_agree_with_a_naive_stepper(kind, width, height, seed, generations):
    cells = soup(seed, width, height)
    for _ in range(generations):
        around = [(x + dx, y + dy) for x, y in cells for dx, dy in oracle.AROUND]
        counts = Counter((x % width, y % height) if kind == "T" else (x, y) for x, y in around)
        cells = {cell for cell, count in counts.items() if count == 3 or (count == 2 and cell in cells)}
        cells = {(x, y) for x, y in cells if 0 <= x < width and 0 <= y < height}
    later = filled(f"{kind}{width},{height}", seed).advance(generations)
    assert set(later.cells()) == oracle.moved(cells, -(width // 2), -(height // 2))


@pytest.mark.parametrize("grid", GRIDS)
def test_every_kind_of_grid_agrees_with_bgolly(bgolly, tmp_path, grid):
    for seed, generations in enumerate([1, 1, 2, 3, 9, 30, 300]):
        start = filled(grid, seed)
        start.save(tmp_path / "in.rle")
        assert start.advance(generations) == hl.load(bgolly(tmp_path / "in.rle", generations))


@pytest.mark.parametrize("grid", GRIDS)
def test_stepping_the_tree_agrees_with_the_board(grid):
    engine = Engine(tuning=Tuning(largest_board_bytes=0))
    for seed in range(3):
        start = filled(grid, seed)
        assert hl.Pattern(engine.advance(tree_of(start), start.rule, 5), start.rule) == start.advance(5)
    assert engine.statistics.boards == 0


@pytest.mark.parametrize("side", [20, 3000, 10**9])
def test_a_glider_circles_a_torus_of_any_size(side):
    glider = hl.load("glider").with_rule(f"B3/S23:T{side},{side}")
    laps = 10**30 if side < 10**9 else 1
    assert glider.advance(4 * side * laps + 8) == glider.shift(2, 2)


def test_a_ship_runs_along_an_endless_strip():
    ship = hl.parse("bo2bo$o$o3bo$4o!", rule="B3/S23:T0,12")
    assert ship.advance(10**30) == ship.shift(-(10**30) // 2, 0)


@pytest.mark.parametrize(
    ("text", "corner"),
    [
        ("x = 3, y = 5, rule = B3/S23:T21,10\n3o!", (-1, -2)),
        ("x = 0, y = 0, rule = B3/S23:T21,10\n3o!", (-10, -5)),
        ("#CXRLE Pos=0,0\nx = 3, y = 1, rule = B3/S23:T21,10\n3o!", (0, 0)),
    ],
)
def test_placement_is_gollys(text, corner):
    pattern = hl.parse(text)
    assert pattern.bounds[:2] == corner
    assert hl.parse(pattern.to_text()) == pattern


def test_cells_outside_the_grid_are_an_error():
    with pytest.raises(hl.RuleError, match="outside the grid"):
        hl.parse("x = 5, y = 1, rule = B3/S23:T4,4\n5o!")
    with pytest.raises(hl.RuleError, match="outside the grid"):
        hl.parse("x = 3, y = 1, rule = B3/S23:T4,4\n3o!").shift(1, 0)
