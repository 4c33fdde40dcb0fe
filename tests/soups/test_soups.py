"""A search of random soups agrees with apgsearch's ids, the general analysis and a naive stepper."""

import json
import shlex
from collections import Counter

import pytest

import hashlife as hl
import oracle

TEST0 = (
    "bob2o2bo4b2o$o2b6o4bo$2b2o4b2o3b3o$bo4b2obob2o$5b5ob5o$o3bob3obobo2bo$obo2bo3b3ob2o$3o3b6o3bo$2bobo2bobob3obo$"
    "bo3b2ob3ob4o$2bo4bo4b4o$b2ob3ob5obo$3o3bo6bo$2b3obo2bo2b2o$4bo4bob2obo$bobob2obo2b4o!"
)
"""This is the soup that apgsearch makes of the id test0."""


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def test_an_id_gives_the_soup_that_apgsearch_makes():
    assert hl.soup("test0") == hl.parse(TEST0)


def test_a_verb_takes_an_id(cli):
    assert hl.parse(cli("convert", "soup:test0", "-", "--to", "rle").out) == hl.parse(TEST0)


def test_the_longest_lived_comes_first():
    found = hl.search_soups(2, seed="test")
    assert [soup.id for soup in found.longest] == ["test1", "test0"]
    assert [soup.lifespan for soup in found.longest] == [1750, 509]


@pytest.mark.parametrize(
    ("symmetry", "populations"),
    [  # These are the populations of lifelib's hashsoup at generations 0, 1 and 1000.
        ("C1", [124, 84, 68]),
        ("C2_1", [248, 172, 316]),
        ("C2_2", [248, 170, 58]),
        ("C2_4", [248, 168, 248]),
        ("C4_1", [484, 296, 124]),
        ("C4_4", [496, 320, 48]),
        ("D2_+1", [242, 161, 60]),
        ("D2_+2", [248, 162, 12]),
        ("D2_x", [140, 60, 14]),
        ("D4_+1", [474, 306, 48]),
        ("D4_+2", [484, 320, 76]),
        ("D4_+4", [496, 320, 132]),
        ("D4_x1", [484, 278, 36]),
        ("D4_x4", [496, 302, 56]),
        ("D8_1", [536, 208, 32]),
        ("D8_4", [560, 208, 0]),
        ("8x32", [124, 76, 33]),
    ],
)
def test_symmetric_soups(symmetry, populations):
    soup = hl.soup("test0", symmetry=symmetry)
    assert [soup.advance(generations).population for generations in (0, 1, 1000)] == populations
    assert hl.load(f"soup:{symmetry}:test0") == soup


@pytest.mark.parametrize(
    ("rule", "symmetry", "id_prefix", "soups"),
    [
        ("B3/S23", "C1", "", 20),
        ("B3/S23", "D8_1", "D8_1:", 12),
        ("B36/S23", "C1", "B36/S23:", 20),
        slow("B3/S23", "C1", "", 60),
        slow("B3/S23", "C2_1", "C2_1:", 12),
        slow("B3/S23", "D2_+1", "D2_+1:", 12),
        slow("B3/S23", "D4_+1", "D4_+1:", 12),
        slow("B3/S23", "C4_4", "C4_4:", 12),
        slow("B3/S23", "8x32", "8x32:", 12),
        slow("B3678/S34678", "C1", "B3678/S34678:", 20),
        slow("B3/S2-i34q", "C1", "B3/S2-i34q:", 20),
        slow("B2/S34H", "C1", "B2/S34H:", 20),
    ],
)
def test_the_fast_path_agrees_with_the_general_analysis(rule, symmetry, id_prefix, soups):
    found = hl.search_soups(soups, seed="s", rule=rule, symmetry=symmetry, longest=4)
    fates = {}
    census = Counter()
    for number in range(soups):
        fate = hl.lifespan(hl.soup(f"s{number}", symmetry=symmetry, rule=rule))
        fates[f"{id_prefix}s{number}"] = fate
        census.update(fate.census)
    assert found.census == census

    longest_ids = sorted(fates, key=lambda soup_id: -fates[soup_id].lifespan)[:4]
    assert [soup.id for soup in found.longest] == longest_ids
    assert [soup.lifespan for soup in found.longest] == [fates[soup_id].lifespan for soup_id in longest_ids]

    assert set(found.rare) == {code for code, count in census.items() if count == 1}
    for code, [soup_id] in found.rare.items():
        assert code in fates[soup_id].census


def test_the_census_adds_up_to_what_a_naive_stepper_leaves():
    found = hl.search_soups(1, seed="test")
    cells = set(hl.soup("test0").cells())
    for _ in range(600):
        cells = oracle.step(cells, {3}, {2, 3})
    assert sum(hl.parse(code).population * count for code, count in found.census.items()) == len(cells)


@pytest.mark.parametrize(("seed", "number", "lifespan"), [("bench270", 6, 4060), ("bench2855", 9, 3497)])
def test_a_long_quiet_spell_does_not_end_a_soup(seed, number, lifespan):
    soup_id = f"{seed}{number}"
    fate = hl.lifespan(hl.soup(soup_id))
    assert fate.lifespan == lifespan
    without_it = hl.search_soups(number, seed=seed, longest=0)
    with_it = hl.search_soups(number + 1, seed=seed)
    assert {soup.id: soup.lifespan for soup in with_it.longest}[soup_id] == lifespan
    assert Counter(with_it.census) - Counter(without_it.census) == fate.census


def test_a_soup_that_grows_is_listed_and_left_out_of_the_census():
    found = hl.search_soups(3, seed="bench9964")
    [growing] = found.growing
    assert growing.id == "bench99642"
    assert growing.proved
    assert found.census == hl.search_soups(2, seed="bench9964").census


def test_a_soup_that_cannot_be_decided_is_listed(cli):
    found = json.loads(cli("soups", 4, "--seed", "bench10", "--rule", "HighLife", "--json").out)
    assert [soup["id"] for soup in found["undecided"]] == ["B36/S23:bench103"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rule": "B2/S"}, "explodes"),
        ({"rule": "B3/S23:T30,30"}, "unbounded plane"),
        ({"longest": "1e9"}, "at most"),
        ({"workers": 2, "scheduler": "not an address"}, "not both"),
    ],
)
def test_refusals(settings, cause):
    with pytest.raises(hl.HashlifeError, match=cause):
        hl.search_soups(10, seed="s", **settings)


@pytest.mark.parametrize(
    ("seed", "symmetry", "rule"),
    [
        ("b", "D8_1", "Life"),
        ("b", "C1", "HighLife"),
        slow("a b:", "C2_1", "tlife"),
        ("D8_1:", "C1", "Life"),
        (":", "C2_1", "Life"),
    ],
)
def test_a_reported_id_leads_back_to_its_soup(seed, symmetry, rule):
    [best] = hl.search_soups(3, seed=seed, symmetry=symmetry, rule=rule, longest=1).longest
    assert hl.soup(best.id) == best.pattern
    assert hl.soup(best.id, symmetry=symmetry, rule=rule) == best.pattern
    assert best.pattern.rule == hl.Rule.parse(rule)
    assert hl.lifespan(f"soup:{best.id}").lifespan == best.lifespan


@pytest.mark.parametrize(("seed", "symmetry", "rule"), [("a b:", "C2_1", "HighLife"), slow("D8_1:", "C1", "Life")])
def test_a_printed_id_can_be_pasted_into_a_shell(cli, seed, symmetry, rule):
    [best] = hl.search_soups(3, seed=seed, symmetry=symmetry, rule=rule, longest=1).longest
    shown = cli("soups", 3, "--seed", seed, "--symmetry", symmetry, "--rule", rule, "--longest", 1).out
    _, _, from_the_id_on = shown.partition("Longest-lived\n")
    pasted = shlex.split(f"soup:{from_the_id_on}")[0]
    cli("lifespan", pasted, "--expect", best.lifespan)


def test_an_id_may_give_its_symmetry_twice():
    assert hl.load("soup:D8_1:D8_1:b212") == hl.soup("b212", symmetry="D8_1")


def test_an_unknown_symmetry_in_an_id_is_refused():
    with pytest.raises(hl.ArgumentError, match="not 'C5_1'"):
        hl.load("soup:C5_1:x")


def test_two_different_symmetries_are_refused():
    with pytest.raises(hl.ArgumentError, match="one symmetry"):
        hl.soup("D8_1:x", symmetry="C2_1")


@pytest.mark.parametrize("body", ["2o!", "o$o!", "o$bo!"])
def test_a_hexagonal_object_has_one_code_in_all_directions(body):
    assert hl.classify(hl.parse(body, rule="B2/S34H")).apgcode == "xp2_3"


def hexagonal_images(cells):
    """Yield the cells in each of the six turns of the hexagonal grid, and then mirrored in each."""
    for image in (cells, {(y, x) for x, y in cells}):
        for _ in range(6):
            yield image
            image = {(x - y, x) for x, y in image}


@pytest.mark.parametrize("number", [0, *map(slow, range(1, 6))])
def test_a_hexagonal_census_is_the_same_from_all_twelve_sides(number):
    cells = set(hl.soup(f"hex{number}").cells())
    first, *others = (hl.census(hl.Pattern.from_cells(image, "B2/S34H")).census for image in hexagonal_images(cells))
    for other in others:
        assert other == first
