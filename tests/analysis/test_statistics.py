import pytest

import hashlife as hl
import oracle

# From LifeWiki: period, mod, heat, volatility, strict volatility, and the least and greatest population.
PUBLISHED = {
    "blinker": (2, 1, 4, 0.80, 0.80, 3, 3),
    "toad": (2, 2, 8, 0.80, 0.80, 6, 6),
    "beacon": (2, 2, 2, 0.25, 0.25, 6, 8),
    "clock": (2, 1, 8, 0.80, 0.80, 6, 6),
    "pulsar": (3, 3, 42.7, 0.73, 0.73, 48, 72),
    "figure-eight": (8, 8, 16.5, 1.00, 1.00, 12, 26),
    "pentadecathlon": (15, 15, 22.4, 1.00, 1.00, 12, 40),
    "glider": (4, 2, 4, None, None, 5, 5),
    "lwss": (4, 2, 11, None, None, 9, 12),
    "mwss": (4, 2, 15, None, None, 11, 15),
    "hwss": (4, 2, 19, None, None, 13, 18),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_figures(name):
    found = hl.stats(name)
    period, mod, heat, volatility, strict_volatility, min_population, max_population = PUBLISHED[name]
    assert found.period == period
    assert found.mod == mod
    assert found.heat == pytest.approx(heat, abs=0.05)
    assert found.volatility == pytest.approx(volatility, abs=0.005)
    assert found.strict_volatility == pytest.approx(strict_volatility, abs=0.005)
    assert found.min_population == min_population
    assert found.max_population == max_population


@pytest.mark.parametrize("name", ["tumbler", "queen-bee-shuttle", "unix"])
def test_strict_volatility_cell_by_cell(name):
    found = hl.stats(name)
    start = set(hl.load(name).cells())
    phases = [oracle.run(start, time) for time in range(found.period)]
    lives = [[cell in phase for phase in phases] for cell in set().union(*phases)]
    strict = [life for life in lives if all(life != life[time:] + life[:time] for time in range(1, found.period))]
    assert found.strict_volatility == len(strict) / len(lives)


def test_cells_of_lesser_periods_are_not_strictly_volatile():
    found = hl.stats(hl.load("blinker") | hl.load("pulsar").shift(30, 0))
    assert found.period == 6
    assert found.rotor == 4 + 64
    assert found.stator == 1 + 24
    assert found.strict_volatility == 0
    assert hl.stats("pulsar").bounds[2:] == (15, 15)


@pytest.mark.parametrize("name", ["glider", "pulsar", "block"])
def test_the_rule_range_is_the_widest_in_which_it_does_the_same(name):
    found = hl.stats(name)
    start = hl.load(name)
    least, greatest = (hl.Rule.parse(rule).life_like.table for rule in (found.rule_min, found.rule_max))
    phases = [set(phase.cells()) for phase in [*start.phases(), start.advance(found.period)]]

    def does_the_same(rule):
        return [set(start.with_rule(rule).advance(time).cells()) for time in range(found.period + 1)] == phases

    assert does_the_same(found.rule_min)
    assert does_the_same(found.rule_max)
    assert least & ~greatest == 0
    if name == "glider":
        assert found.rule_min == "B3aijn/S2ae3jnr"
        assert found.rule_max == "B2ikn34-r5-n678/S0234-k5678"


def test_a_methuselah():
    found = hl.stats("r-pentomino")
    cells = set(hl.load("r-pentomino").cells())
    populations = []
    for _ in range(1104):
        populations.append(len(cells))
        cells = oracle.step(cells)
    assert found.first_population == 5
    assert found.final_population == 116
    assert found.lifespan == 1103
    assert found.peak_population == max(populations)
    assert found.peak_generation == populations.index(max(populations))


def test_a_ship_that_straddles_a_join_has_no_bounds():
    found = hl.stats(hl.load("glider", rule="B3/S23:T12,12").at(3, 3).advance(2))
    assert found.period == 4
    assert found.heat == 4
    assert found.bounds is None
    assert found.mod is None
