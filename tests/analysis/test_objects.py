"""The list of what a pattern holds now."""

import random

import pytest
from hypothesis import given, settings, strategies as st

import hashlife as hl
import oracle
from strategies import soup


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.integers(0, 400))
def test_objects_share_out_the_cells_and_repeat_as_they_say(seed, generations):
    pattern = hl.Pattern.from_cells(soup(seed, 24, 24)).advance(generations) | hl.load("lwss").shift(300, -300)
    found = pattern.objects()
    assert sorted(cell for each in found for cell in each.pattern.cells()) == sorted(pattern.cells())
    assert found.census["xq4_6frc"] >= 1
    for each in found:
        cells = set(each.pattern.cells())
        assert each.bounds == oracle.box(cells)
        assert each.population == len(cells)
        if each.apgcode:
            assert oracle.run(cells, each.period) == oracle.moved(cells, *each.displacement)
    # A block or glider that touches nothing is listed, unless it is part of something larger that repeats.
    unknown = {cell for each in found if not each.apgcode for cell in each.pattern.cells()}
    assert unknown.isdisjoint(pattern.matched("block").cells())
    assert unknown.isdisjoint(pattern.matched("glider").cells())


def test_the_objects_of_a_gun():
    found = hl.load("gosper-gun").advance(300).objects()
    assert found.census == {"xq4_153": 10, "xs4_33": 2}
    assert found.unknown == 2
    assert {each.displacement for each in found if each.name == "glider"} == {(1, 1)}


def test_objects_are_separated_as_in_a_census():
    assert hl.load("traffic-light").objects().census == {"xp2_7": 4}
    assert not hl.Pattern().objects()


def test_every_glider_of_a_synthesis_is_listed():
    """This is Matthias Merzenich's synthesis of the loafer, in which two gliders are one cell apart."""
    synthesis = hl.parse(
        "33bo$31b2o$32b2o$9bo$bo8bo$2bo5b3o$3o3$5bo$6bo$4b3o$24bobo$25b2o$25bo2$27bobo$27b2o$28bo$31b3o$31bo$32bo7$"
        "5b2o$6b2o$5bo!"
    )
    found = synthesis.objects()
    assert found.census == {"xq4_153": 8}
    assert found.unknown == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("glider", "glider"),
        ("glider", "eater"),
        ("blinker", "block"),
        ("lwss", "hwss"),
        ("pulsar", "glider"),
        ("pentadecathlon", "glider"),
        ("aircraft-carrier", "blinker"),
    ],
)
def test_neighbours_that_will_disturb_each_other_are_both_listed(first, second):
    chance = random.Random(first + second)
    for _ in range(10):
        left = hl.load(first).advance(chance.randrange(15)).rotate(90 * chance.randrange(4)).at(0, 0)
        right = hl.load(second).advance(chance.randrange(4)).rotate(90 * chance.randrange(4))
        right = right.at(left.bounds.width + chance.randint(1, 2), chance.randrange(left.bounds.height))
        if (left | right).apgcode is None:  # Otherwise the two may be one object.
            assert {each.pattern for each in (left | right).objects()} == {left, right}
