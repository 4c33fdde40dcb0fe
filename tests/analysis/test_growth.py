"""Each kind of proof, against stepping far beyond its evidence."""

from itertools import pairwise
from math import lcm

import pytest

import hashlife as hl
import oracle
from hashlife.analysis.context import Context
from hashlife.analysis.proofs.growth import Growth
from hashlife.analysis.search import find_fate
from hashlife.pattern import tree_of

WICK = "B2a3k4eaiytw/S1e2ea3akjqr4iny"


def apart(name, distance):
    return hl.load(name) | hl.load(name).rotate(180).shift(*distance)


GROWING = {
    "gun": (lambda: hl.load("gosper-gun"), "gun", "1 x glider every 30"),
    "long period": (lambda: hl.load("noahs-ark"), "puffer", "every 1,344"),
    "two puffers": (lambda: apart("pufferfish", (14, 600)), "linear growth", "2 puffers"),
    "gun and rake": (
        lambda: hl.load("gosper-gun") | hl.load("space-rake").shift(0, -90),
        "linear growth",
        "1 gun and 1 rake",
    ),
    "wick": (lambda: hl.parse("2o!", rule=WICK), "wickstretcher", "wickstretcher"),
    "spacefiller": (lambda: hl.load("spacefiller"), "quadratic growth", "quadratically"),
    "breeder": (lambda: hl.load("breeder"), "quadratic growth", "quadratically"),
}


@pytest.mark.parametrize("name", GROWING)
def test_every_site_goes_on_moving_as_proved(name, bgolly, tmp_path):
    make, kind, words = GROWING[name]
    fate = find_fate(Context(tree_of(start := make()), start.rule, None))
    assert fate.classification().kind == kind
    assert fate.classification().proved is True
    assert words in fate.lifespan().reason
    growth = fate.growth
    assert isinstance(growth, Growth)
    start.save(tmp_path / "start.rle")
    period = lcm(*(site.period for site in growth.figure.sites))
    laps = 1 << (1000 * growth.figure.time // period).bit_length()
    states = [hl.load(bgolly(tmp_path / "start.rle", laps * period))]
    states += [states[0].advance(lap * period) for lap in (1, 2, 3)]
    differences = [state.population for state in states]
    for _ in range(growth.degree):
        differences = [later - earlier for earlier, later in pairwise(differences)]
    assert differences[0] == differences[1] > 0


@pytest.mark.parametrize("distance", [300, 3000, 100_000])
def test_a_gun_that_a_far_glider_will_wreck_is_not_proved_to_grow(distance):
    start = hl.load("gosper-gun") | hl.load("glider").rotate(90).shift(distance + 10, -distance)
    found = hl.classify(start)
    later = start.advance(120 * distance)
    grows = later.advance(3600).population > later.population
    assert not grows
    assert found.kind == "settles"
    assert found.proved is True


@pytest.mark.parametrize("distance", [2**60 + 1, 10**30, 2**2000], ids=["2^60", "10^30", "2^2000"])
def test_a_gun_is_the_same_gun_however_far_out_it_lies(distance):
    assert hl.classify(hl.load("gosper-gun").shift(distance, -distance)) == hl.classify("gosper-gun")


def test_a_replicator():
    start = hl.parse("2b3o$bo2bo$o3bo$o2bo$3o!", rule="HighLife")
    found = hl.classify(start)
    assert found.kind == "replicator"
    assert found.period == 12
    assert found.proved is True
    assert len(oracle.run(set(start.cells()), 12 * 7, {3, 6}, {2, 3})) == 12 * 8
    assert start.advance(12 * (2**40 - 1)).population == 12 * 2**40
    assert hl.classify(start.with_rule("Life")).kind != "replicator"


def test_a_low_limit_does_not_keep_a_gun_from_being_proved():
    assert hl.lifespan("gosper-gun", limit=1000).proved


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cells", "rule", "degree"), [("2o$2o!", "/2/3", 1), ("o!", "W50", 2), ("o!", "R2,C0,M1,S1..25,B1..25,NM", 2)]
)
def test_growth_in_other_families(cells, rule, degree):
    start = hl.parse(cells, rule=rule)
    found = hl.classify(start, limit=5000)
    assert found.kind == ("linear growth", "quadratic growth")[degree - 1]
    assert found.proved is True
    assert round(start.advance(2**41).population / start.advance(2**40).population) == 2**degree
