"""Larger than Life with birth on zero, and on grids that are narrower than its neighbourhood."""

import numpy as np
import pytest

import hashlife as hl
from hashlife.engine.engine import Engine
from hashlife.engine.tuning import Tuning
from hashlife.pattern import tree_of


def true_step(cells, radius, survival, birth, outside):
    """Step an array of the true cells. Beyond its edges all cells are `outside`, or None makes it a torus."""
    padded = np.pad(cells, radius, "wrap") if outside is None else np.pad(cells, radius, constant_values=outside)
    squares = np.lib.stride_tricks.sliding_window_view(padded, (2 * radius + 1, 2 * radius + 1))
    counts = squares.sum(axis=(2, 3)) - cells
    return np.where(cells, np.isin(counts, survival), np.isin(counts, birth))


def test_empty_space_is_shown_dead():
    start = hl.parse("x = 1, y = 1, rule = R2,C0,M0,S3..9,B0..5,NM:T20,20\no!")
    assert start.advance(1).population == 1


@pytest.mark.parametrize(
    ("radius", "survival", "birth"),
    [(1, (1, 3), (0, 2)), (2, (4, 13), (0, 3)), (2, (20, 24), (0, 13)), (9, (272, 303), (0, 107))],
)
@pytest.mark.parametrize("grid", ["", ":T41,38", ":P41,38"])
def test_birth_on_zero_shows_what_differs_from_empty_space(radius, survival, birth, grid):
    rule = "R{},C0,M0,S{}..{},B{}..{},NM".format(radius, *survival, *birth)
    counts = (range(survival[0], survival[1] + 1), range(birth[1] + 1))
    shown = np.random.default_rng(radius).random((38, 41)) < 0.3
    start = hl.Pattern.from_array(shown, -20, -19, rule + grid)
    margin = 0 if grid else 7 * radius
    box = (-20 - margin, -19 - margin, 41 + 2 * margin, 38 + 2 * margin)
    stays_alive = survival[1] == (2 * radius + 1) ** 2 - 1
    background = stays_alive
    cells = np.pad(shown, margin) ^ background
    later = start
    for generation in range(1, 8):
        cells = true_step(cells, radius, *counts, outside=None if "T" in grid else background)
        background = stays_alive or not background
        later = hl.parse(later.to_text()).advance(1)
        assert later.to_array(box).tolist() == (cells ^ background).tolist()
        assert start.advance(generation) == later
    assert later.population


@pytest.mark.parametrize("rule", ["R2,C0,S4-13,B0-3", "R2,C0,S4-13,B0-3:T90,70", "R3,C0,S21-23,B0-7,NN"])
@pytest.mark.parametrize("tuning", [Tuning(), Tuning(always_direct=True), Tuning(largest_board_bytes=0)])
def test_long_steps_from_an_odd_generation_keep_the_parity(rule, tuning):
    start = hl.Pattern.from_array(np.random.default_rng(0).random((30, 30)) < 0.4, rule=rule).advance(1)
    expected = start
    for _ in range(45):
        expected = expected.advance(1)
    tree = Engine(tuning=tuning).advance(tree_of(start), start.rule.at(1), 45)
    assert hl.Pattern(tree, start.rule, 46) == expected
    assert expected.population


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("R2,C0,M0,S3..9,B0..5,NM", "R2,C0,S3-9,B0-5"),
        ("R2,C0,M1,S4..10,B0..5,NN", "R2,C0,S3-9,B0-5,NN"),
        ("R2,C0,M1,S0..25,B0..25,NM", "R2,C0,S0-24,B0-24"),
        ("R2,C0,M1,S0..0,B0..0,NM", "R2,C0,S,B0"),
        ("r2,c2,s3-9,b0-5,Literal:T3,3", "R2,C0,M0,S3..9,B0..5,NM,literal:T3,3"),
    ],
)
def test_canonical_spellings(text, canonical):
    assert str(hl.Rule.parse(text)) == canonical
    assert hl.Rule.parse(canonical) == hl.Rule.parse(text)


def test_a_literal_rule_shows_the_true_cells():
    start = hl.Pattern.from_cells([(0, 0)], "R2,C0,M0,S3..9,B0..5,NM,literal:T20,20")
    assert start.advance(1).population == 399


@pytest.mark.parametrize("grid", ["P8,8", "T9,30", "T30,9", "T0,9"])
def test_a_side_below_twice_the_range_is_refused(grid):
    with pytest.raises(hl.RuleError, match="at least 10"):
        hl.parse(f"x = 1, y = 1, rule = R5,C0,M1,S34..58,B34..45,NM:{grid}\no!")


@pytest.mark.parametrize("grid", ["P10,10", "T0,10"])
def test_twice_the_range_or_an_endless_side_is_enough(grid):
    assert str(hl.Rule.parse(f"Bosco's Rule:{grid}").grid) == grid
