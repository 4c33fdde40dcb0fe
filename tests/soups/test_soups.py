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


def test_an_id_gives_the_soup_that_apgsearch_makes(cli):
    assert hl.soup("test0") == hl.parse(TEST0) == hl.parse(cli("convert", "soup:test0", "-", "--to", "rle").out)
    found = hl.search_soups(2, seed="test")
    assert [(soup.id, soup.lifespan) for soup in found.longest] == [("test1", 1750), ("test0", 509)]


@pytest.mark.parametrize(
    ("symmetry", "populations"),
    [  # Of lifelib's hashsoup, at generations 0, 1 and 1000.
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
def test_symmetric_soups(cli, symmetry, populations):
    soup = hl.soup("test0", symmetry=symmetry)
    assert [soup.advance(generations).population for generations in (0, 1, 1000)] == populations
    assert json.loads(cli("info", f"soup:{symmetry}:test0", "--json").out)["population"] == populations[0]


@pytest.mark.parametrize(
    ("rule", "symmetry", "soups"),
    [
        ("B3/S23", "C1", 60),
        ("B3/S23", "C2_1", 12),
        ("B3/S23", "D2_+1", 12),
        ("B3/S23", "D4_+1", 12),
        ("B3/S23", "D8_1", 12),
        ("B3/S23", "C4_4", 12),
        ("B3/S23", "8x32", 12),
        ("B36/S23", "C1", 20),
        ("B3678/S34678", "C1", 20),
        ("B3/S2-i34q", "C1", 20),
        ("B2/S34H", "C1", 20),
    ],
)
def test_the_fast_path_agrees_with_the_general_analysis(rule, symmetry, soups):
    found = hl.search_soups(soups, seed="s", rule=rule, symmetry=symmetry, longest=4)
    prefix = f"{rule}:".replace("B3/S23:", "") + f"{symmetry}:".replace("C1:", "")
    fates = {f"{prefix}s{n}": hl.lifespan(hl.soup(f"s{n}", symmetry=symmetry, rule=rule)) for n in range(soups)}
    assert found.census == sum((Counter(fate.census) for fate in fates.values()), Counter())
    ranked = sorted(fates, key=lambda soup: -fates[soup].lifespan)[:4]
    assert [(soup.id, soup.lifespan) for soup in found.longest] == [(soup, fates[soup].lifespan) for soup in ranked]
    assert set(found.rare) == {code for code, count in found.census.items() if count == 1}
    assert all(code in fates[soup].census for code, ids in found.rare.items() for soup in ids)


def test_the_census_adds_up_to_what_a_naive_stepper_leaves():
    found = hl.search_soups(1, seed="test")
    cells = set(hl.soup("test0").cells())
    for _ in range(600):
        cells = oracle.step(cells, {3}, {2, 3})
    assert sum(hl.parse(code).population * count for code, count in found.census.items()) == len(cells)


@pytest.mark.parametrize(
    ("seed", "soups", "lifespan"),
    [("bench270", 7, 4060), ("bench2855", 10, 3497)],
)
def test_a_long_quiet_spell_does_not_end_a_soup(seed, soups, lifespan):
    found, fate = hl.search_soups(soups, seed=seed), hl.lifespan(hl.soup(last := f"{seed}{soups - 1}"))
    assert {soup.id: soup.lifespan for soup in found.longest}[last] == fate.lifespan == lifespan
    assert Counter(found.census) - Counter(hl.search_soups(soups - 1, seed=seed, longest=0).census) == fate.census


def test_a_soup_that_grows_is_listed_and_left_out_of_the_census():
    found = hl.search_soups(3, seed="bench9964")
    assert [(soup.id, soup.proved) for soup in found.growing] == [("bench99642", True)]
    assert found.census == hl.search_soups(2, seed="bench9964").census


def test_a_soup_that_cannot_be_decided_is_listed(cli):
    found = json.loads(cli("soups", 4, "--seed", "bench10", "--rule", "HighLife", "--json").out)
    assert [soup["id"] for soup in found["undecided"]] == ["B36/S23:bench103"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--rule", "B2/S"], "explodes"),
        (["--rule", "B3/S23:T30,30"], "unbounded plane"),
        (["--longest", "1e9"], "at most"),
        (["--workers", "2", "--scheduler", "tcp://127.0.0.1:1"], "not both"),
    ],
)
def test_refusals(cli, arguments, cause):
    assert cause in cli("soups", 10, "--seed", "s", *arguments, code=1).err


@pytest.mark.parametrize(
    ("seed", "symmetry", "rule"),
    [
        ("b", "D8_1", "Life"),
        ("b", "C1", "HighLife"),
        ("a b:", "C2_1", "tlife"),
        ("D8_1:", "C1", "Life"),
        (":", "C2_1", "Life"),
    ],
)
def test_a_reported_id_leads_back_to_its_soup(cli, seed, symmetry, rule):
    best = hl.search_soups(3, seed=seed, symmetry=symmetry, rule=rule).longest[0]
    assert best.pattern == hl.soup(best.id) == hl.soup(best.id, symmetry=symmetry, rule=rule)
    assert best.pattern.rule == hl.Rule.parse(rule)
    shown = cli("soups", 3, "--seed", seed, "--symmetry", symmetry, "--rule", rule, "--longest", 1).out
    pasted = shlex.split("soup:" + shown.partition("Longest-lived\n")[2])[0]
    cli("lifespan", pasted, "--expect", best.lifespan)


def test_a_symmetry_in_an_id_is_known_and_agrees():
    assert hl.load("soup:D8_1:D8_1:b212") == hl.soup("b212", symmetry="D8_1")
    with pytest.raises(hl.ArgumentError, match="not 'C5_1'"):
        hl.load("soup:C5_1:x")
    with pytest.raises(hl.ArgumentError, match="one symmetry"):
        hl.soup("D8_1:x", symmetry="C2_1")


def test_a_hexagonal_census_is_the_same_from_all_twelve_sides():
    assert {hl.classify(hl.parse(cells, rule="B2/S34H")).apgcode for cells in ("2o!", "o$o!", "o$bo!")} == {"xp2_3"}
    for number in range(6):
        cells, found = set(hl.soup(f"hex{number}").cells()), []
        for turn in range(12):
            cells = {(y, x) if turn == 6 else (x - y, x) for x, y in cells}
            found.append(hl.census(hl.Pattern.from_cells(cells, "B2/S34H")).census)
        assert found == found[:1] * 12
