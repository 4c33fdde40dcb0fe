"""The census of an ash that is too large to be listed, or is proved to settle only as a whole."""

import random
from collections import Counter

import pytest

import hashlife as hl

BLOCK = "xs4_33"
BLINKER = "xp2_7"
GLIDER = "xq4_153"
PENTADECATHLON = "xp15_4r4z4r4"
FIGURE_EIGHT = "xp8_gk2gb3z11"


def row_of(pattern, count, dx, dy):
    """Return so many copies, each that far from the last. They are made by doubling, so the count may be huge."""
    if count == 1:
        return pattern
    half = row_of(pattern, count // 2, dx, dy)
    row = half | half.shift(count // 2 * dx, count // 2 * dy)
    return row | pattern.shift((count - 1) * dx, (count - 1) * dy) if count % 2 else row


def field_of(name, side, spacing):
    return row_of(row_of(hl.load(name), side, spacing, 0), side, 0, spacing)


def with_two_oscillators(field):
    return field | hl.load("pentadecathlon").at(-40, 0) | hl.load("figure-eight").at(-40, 40)


@pytest.mark.parametrize(("side", "spacing"), [(135, 8), (200, 7), (140, 4)])
def test_blocks_beside_two_oscillators_are_all_counted(side, spacing):
    found = hl.census(with_two_oscillators(field_of("block", side, spacing)))
    assert found.census == {BLOCK: side * side, FIGURE_EIGHT: 1, PENTADECATHLON: 1}
    assert found.proved


def test_blocks_one_cell_apart_are_counted_as_apgsearch_would():
    assert hl.census(with_two_oscillators(field_of("block", 110, 3))).census[BLOCK] == 110 * 110


def test_a_lifespan_comes_with_the_same_census():
    found = hl.lifespan(with_two_oscillators(field_of("block", 135, 8)) | hl.parse("o!").at(-100, 0))
    assert found.lifespan == 1
    assert found.census == {BLOCK: 135 * 135, FIGURE_EIGHT: 1, PENTADECATHLON: 1}


def test_a_fleet_is_counted_ship_by_ship():
    assert hl.census(field_of("glider", 1000, 9).shift(5, 3)).census == {GLIDER: 1_000_000}


def test_the_cost_follows_distinct_nodes():
    field = field_of("blinker", 2**40, 32).shift(9, 9)
    assert hl.census(field).census == {BLINKER: 2**80}


def test_objects_far_apart_are_counted():
    field = field_of("block", 150, 8)
    both = field | with_two_oscillators(field).shift(2**300 + 1, -(2**200))
    assert hl.census(both).census == {BLOCK: 2 * 150 * 150, FIGURE_EIGHT: 1, PENTADECATHLON: 1}


@pytest.mark.parametrize("cap", ["16M", None])
def test_the_cap_does_not_change_the_census(cap):
    hl.set_memory_cap(cap)
    assert hl.census(field_of("block", 150, 8)).census == {BLOCK: 150 * 150}
    assert hl.census(field_of("block", 400, 8)).census == {BLOCK: 400 * 400}


def test_a_mixed_ash_is_counted_wherever_the_borders_of_nodes_cut_it():
    names = ["block", "blinker", "beacon", "pulsar", "pentadecathlon", "aircraft-carrier", "queen-bee-shuttle"]
    chance = random.Random(1)
    tile = hl.Pattern()
    expected = Counter()
    for x in range(0, 300, 30):
        for y in range(0, 300, 30):
            chosen = hl.load(chance.choice(names)).advance(chance.randrange(30)).rotate(90 * chance.randrange(4))
            tile |= chosen.centred().shift(x, y)
            expected[chosen.apgcode] += 12 * 12
    hl.set_memory_cap("32M")
    assert hl.census(row_of(row_of(tile, 12, 304, 0), 12, 0, 320)).census == expected


@pytest.mark.slow
def test_what_cannot_be_separated_has_no_census_instead_of_a_wrong_one():
    dense = field_of("block", 2**20, 3)
    hl.set_memory_cap("8G")
    found = hl.lifespan(dense)
    assert found.lifespan == 0
    assert found.census is None
    assert "no census" in found.reason


def test_what_does_not_fit_under_the_cap_is_refused_by_name():
    hl.set_memory_cap("16M")
    with pytest.raises(hl.MemoryCapError, match="memory cap"):
        hl.census(field_of("block", 1000, 3))
    with pytest.raises(hl.MemoryCapError, match="memory cap"):
        hl.stats(field_of("block", 400, 8))
    with pytest.raises(hl.MemoryCapError, match="memory cap"):
        field_of("block", 400, 8).find("block", limit=1_000_000)
    with pytest.raises(hl.MemoryCapError, match="memory cap"):
        field_of("block", 400, 8).objects()


def test_a_list_that_the_cap_prevents_is_named_as_the_reason():
    ash = field_of("block", 150, 8) | hl.load("glider").rotate(180).at(-50, -50)
    assert hl.census(ash).census == {BLOCK: 150 * 150, GLIDER: 1}
    hl.set_memory_cap("16M")
    found = hl.census(ash, limit=100_000)
    assert found.verdict == "undecided"
    assert "memory cap" in found.reason


def test_too_many_cells_to_list_are_named_as_the_reason():
    ash = field_of("blinker", 2**20, 8) | hl.load("glider").rotate(180).at(-30, -30)
    assert "too many to be cut into objects" in hl.lifespan(ash, limit=100).reason


def test_where_a_code_begins_with_ov():
    """The manual says: when the area of its bounds, times its period, is above 10^8."""
    block = hl.load("block")
    assert (block | block.shift(9998, 9998)).apgcode.startswith("xs8_")
    assert (block | block.shift(9998, 9999)).apgcode is None
