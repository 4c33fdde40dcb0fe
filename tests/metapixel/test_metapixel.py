"""Test metapixels against plain generations and published populations."""

import json
from itertools import product

import pytest
from hypothesis import given, settings, strategies as st

import hashlife as hl
import oracle
from hashlife.geometry import substitute
from hashlife.metapixel import tile
from strategies import anywhere, clumps, soup

PERIOD = 35328
GLIDER = hl.parse("bo$2bo$3o!")


def bare(pattern):
    """Drop the comment that tells what a grid was made from."""
    return pattern.with_notes(comments=[])


@settings(max_examples=8)
@given(st.sampled_from(["B3/S23", "B36/S125", "B1/S0", "B13/S012V", "B2/S34H"]), st.integers(0, 99), st.integers(1, 3))
def test_periods_are_generations(rule, seed, periods):
    pattern = hl.Pattern.from_cells(soup(seed, 3, 3, 0.6), rule).shift(-seed, 7)
    played = hl.metafy(pattern, margin=periods + 1).advance(periods * PERIOD)
    for read in (hl.demetafy(played), hl.demetafy(bare(played))):
        assert read == pattern.advance(periods)
        assert read.generation == periods


@pytest.mark.slow
@settings(max_examples=10)
@given(clumps(anywhere, most=2), st.integers(0, 3), anywhere)
def test_any_pattern_reads_back_before_it_has_run(cells, margin, shift):
    pattern = hl.Pattern.from_cells(cells)
    assert hl.demetafy(hl.metafy(pattern, margin=margin).shift(2048 * shift + 7, -900)) == pattern.shift(shift, 0)


def test_substitution_is_laying_the_tiles_one_by_one():
    laid = hl.Pattern()
    for x, y in product(range(-1, 4), repeat=2):
        laid |= hl.load("otca-on" if (x, y) in GLIDER else "otca-off").shift(2048 * x, 2048 * y)
    assert (hl.metafy(GLIDER, margin=1) ^ laid).population == 3 * 25  # Three cells program a tile for Life.


def test_the_published_populations():
    grid = hl.Pattern(substitute.solid(hl.Box(0, 0, 5, 5), 1 << 30))
    start = tile.tiled(grid, tile.off_tile([3], [2, 3])) ^ tile.tiled(GLIDER, tile.switch())
    populations = [start.advance(periods * PERIOD).population for periods in range(7)]
    assert populations == [809359, 774964, 774988, 774988, 775012, 775012, 775012]


def test_a_grid_that_bgolly_has_run_reads_back(bgolly, tmp_path):
    hl.metafy(GLIDER, margin=2).save(tmp_path / "glider.mc")
    assert hl.demetafy(hl.load(bgolly(tmp_path / "glider.mc", 2 * PERIOD))) == GLIDER.advance(2)


def test_an_older_build_of_the_tile():
    galaxy = hl.load("metapixel-galaxy")
    start = hl.demetafy(galaxy)
    assert start.population == 48
    assert set(hl.demetafy(galaxy.advance(3 * PERIOD)).cells()) == oracle.run(start.cells(), 3)


@pytest.mark.parametrize("offset", [1, 46, 184, 4416, 17664, 35328 - 184])
def test_between_periods_is_refused_whatever_the_file_says(offset):
    between = hl.metafy(hl.load("block"), margin=1).advance(PERIOD + offset)
    with pytest.raises(hl.FormatError, match=f"run {PERIOD - offset} more"):
        hl.demetafy(between)
    with pytest.raises(hl.FormatError, match="end of a period"):
        hl.demetafy(between.with_generation(0))


def test_a_pattern_that_has_outgrown_its_grid_is_refused():
    crashed = hl.metafy(GLIDER, margin=1).advance(16 * PERIOD)
    with pytest.raises(hl.FormatError, match="outgrown"):
        hl.demetafy(crashed)
    with pytest.raises(hl.FormatError, match="rim"):
        hl.demetafy(bare(crashed))
    assert hl.demetafy(crashed, as_is=True).population == 4
    with pytest.raises(hl.FormatError, match="outgrown"):  # This one has vanished without a trace.
        hl.demetafy(hl.metafy(hl.parse("3o!"), margin=0).advance(3 * PERIOD))


def test_what_is_no_intact_grid_is_refused():
    damaged = hl.metafy(GLIDER) | GLIDER.shift(60, 600)
    for pattern in (GLIDER, hl.Pattern(), damaged):
        with pytest.raises(hl.FormatError, match="not a grid of intact"):
            hl.demetafy(pattern)


def test_tiles_of_two_rules_are_refused():
    two_rules = hl.metafy(GLIDER, margin=0) | hl.metafy(GLIDER.shift(3, 0), rule="HighLife", margin=0)
    with pytest.raises(hl.RuleError, match="programmed alike"):
        hl.demetafy(two_rules)


@pytest.mark.parametrize("rule", ["B2-a/S12", "B3/S23:T9,9"])
def test_a_rule_that_tiles_cannot_play_is_refused(rule):
    with pytest.raises(hl.RuleError, match="cannot play"):
        hl.metafy(GLIDER, rule=rule)


@pytest.mark.slow
def test_the_verbs_nest(cli):
    cli("metafy", "3o!", "--rule", "HighLife", "--margin", 1, "--depth", 2, "-o", "deep.mc.gz")
    assert json.loads(cli("demetafy", "deep.mc.gz", "-o", "once.mc", "--json").out)["bounds"][2] == 5 * 2048 + 10
    assert cli("demetafy", "once.mc", "-o", "-").out == "x = 3, y = 1, rule = B36/S23\n3o!\n"
