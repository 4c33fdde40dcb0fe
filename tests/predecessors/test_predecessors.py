"""Test parents, Gardens of Eden and twins against the naive stepper."""

import json
import random
import subprocess
import sys
from itertools import combinations, product

import pytest
from hypothesis import given, settings, strategies as st

import hashlife as hl
import oracle
from hashlife.predecessors import parents, questions, twins
from strategies import rules, soup, spelling

ORPHANS = {
    "garden-of-eden-6": (5, 5),
    "garden-of-eden-5": (5, 5),
    "garden-of-eden-10": (5, 4),
    "beluchenko-12x12": (6, 6),
}
"""Each of these published orphans has a parent once this one cell is changed."""


@pytest.mark.parametrize(
    "name", [name if name == "garden-of-eden-6" else pytest.param(name, marks=pytest.mark.slow) for name in ORPHANS]
)
def test_published_orphans_and_their_near_misses(name):
    orphan = hl.load(name)
    assert hl.predecessor(orphan).verdict == "garden-of-eden"
    changed = orphan ^ hl.Pattern.from_cells([ORPHANS[name]])
    assert oracle.step(set(hl.predecessor(changed).parent.cells())) == set(changed.cells())


def test_nothing_within_the_margin_is_not_a_garden_of_eden():
    changed = hl.load("garden-of-eden-6") ^ hl.Pattern.from_cells([(5, 5)])
    assert hl.predecessor(changed, margin=2).verdict == "undecided"
    boxed = hl.predecessor(changed, box=changed.bounds).parent
    assert boxed.advance(1).crop(*changed.bounds) == changed


@pytest.mark.slow
@settings(max_examples=30)
@given(rules, st.integers(0, 999), st.integers(1, 2))
def test_a_successor_is_never_called_a_garden_of_eden(rule, seed, generations):
    cells = oracle.run(soup(seed, 4, 4), generations, *rule)
    found = hl.predecessor(hl.Pattern.from_cells(cells, spelling(*rule)), generations=generations, margin=4, seconds=2)
    assert found.verdict in ("parent", "undecided")
    assert found.parent is None or oracle.run(found.parent.cells(), generations, *rule) == cells


def test_the_fewest_cells_are_those_of_brute_force():
    tub = hl.parse("bo$obo$bo!")
    found = hl.predecessor(tub, fewest=True)
    places = list(product(range(-1, 4), repeat=2))
    assert found.parent.population == 4
    assert found.is_fewest
    assert not any(oracle.step(set(cells)) == set(tub.cells()) for cells in combinations(places, 3))


def test_far_apart_cells_other_rules_and_the_empty_pattern():
    far = hl.load("acorn") | hl.load("glider").shift(2**70, 0)
    for pattern in (far, hl.load("glider", rule="B2-a/S12").advance(1), hl.Pattern()):
        assert hl.predecessor(pattern).parent.advance(1) == pattern


def test_where_everything_dies_a_cell_has_no_ancestor():
    assert hl.predecessor(hl.parse("o!", rule="B/S"), generations=2).verdict == "no-ancestor"


def test_a_solve_can_be_timed_out_and_interrupted():
    hard = hl.Pattern.from_cells(soup(0, 24, 24, 0.45))
    assert hl.predecessor(hard, generations=3, seconds=0.5).verdict == "undecided"

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hl.predecessor(hard, generations=3, progress=interrupt)


def test_a_pattern_past_the_limit_is_refused():
    with pytest.raises(hl.LimitError, match="limit"):
        hl.predecessor(hl.load("turing-machine"))


@pytest.mark.parametrize(
    "rule", [({3}, {2, 3}), ({1}, {0}), ({3}, {0, 2, 3}), ({1, 2}, {1})], ids=lambda r: spelling(*r)
)
def test_twins_have_one_successor_in_any_surroundings(rule):
    found = hl.twins(spelling(*rule))
    chance = random.Random(0)
    first, second = (set(hl.parse(body).cells()) for body in found.twins)
    assert first != second
    outside = set(product(range(-3, found.size + 3), repeat=2)) - set(product(range(found.size), repeat=2))
    for _ in range(30):
        around = {cell for cell in sorted(outside) if chance.random() < 0.5}
        assert oracle.step(first | around, *rule) == oracle.step(second | around, *rule)


@pytest.mark.slow
def test_the_verbs(cli):
    assert json.loads(cli("twins", "--json").out)["twins"] == ["5b$5b$5b$5b$5b!", "5b$5b$2bo2b$5b$5b!"]
    assert json.loads(cli("twins", "--rule", "B1357/S1357", "--size", 7, "--json", code=3).out)["twins"] is None
    assert cli("predecessor", "orphan", "--orphan").out.startswith("Garden of Eden")
    assert hl.parse(cli("predecessor", "acorn", "-o", "-").out).advance(1) == hl.load("acorn")


PEAK_OF_COMMAND = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
"""
"""This program runs a command, and prints its exit code and its peak memory in megabytes."""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="peak memory is counted in other units elsewhere")
def test_the_solvers_share_the_memory_cap(tmp_path):
    hl.Pattern.from_cells(soup(3, 40, 40, 0.5)).advance(1).save(tmp_path / "in.rle")
    hl.load("glider").advance(1)  # Compiling would take memory of its own.
    command = [sys.executable, "-m", "hashlife", "predecessor", "in.rle", "--memory", "160M", "--seconds", "12"]
    printed = subprocess.check_output([sys.executable, "-c", PEAK_OF_COMMAND, *command], cwd=tmp_path)
    code, megabytes = map(int, printed.split()[-2:])
    assert code in (0, 3)
    assert megabytes < 160 + 120


def test_a_margin_that_the_cap_cuts_short_is_not_said_to_be_searched():
    changed = hl.load("garden-of-eden-6") ^ hl.Pattern.from_cells([(5, 5)])
    hl.set_memory_cap("16M")
    with pytest.raises(hl.MemoryCapError):
        hl.predecessor(changed)


def test_the_widest_margin_is_searched_also_if_it_is_odd():
    goal = questions.Goal(hl.load("block"), 1, None)
    assert [search.room for search in parents._searches(goal, 7, fewest=False)] == [1, 2, 3, 4, 6, 7]


def test_twins_keep_to_the_memory_cap(cli, monkeypatch):
    found = cli("twins", "--rule", "B3/S23", "--memory", "16M", "--json")
    assert json.loads(found.out)["size"] == 5
    hl.set_memory_cap("16M")
    monkeypatch.setattr(twins, "bytes_per_cell", lambda _: 400_000)  # Then a side of 7 needs 20 MB.
    with pytest.raises(hl.MemoryCapError, match="none up to 6x6"):
        hl.twins("B1357/S1357", size=40)
