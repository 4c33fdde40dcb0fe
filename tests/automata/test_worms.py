"""Paterson's worms agree with a naive one, and with published figures."""

import json

import pytest
from hypothesis import given, settings, strategies as st

import hashlife as hl
from naive_walkers import naive_worm


@pytest.fixture(scope="module")
def all_worms():
    return hl.worms(steps=100_000)


@settings(max_examples=150)
@given(st.lists(st.sampled_from([0, 1, 2, 4, 5]), min_size=1, max_size=9), st.integers(1, 3000), st.booleans())
def test_worms_agree_with_a_naive_one(digits, limit, is_cycling):
    run = hl.worm(digits, steps=limit, cycle=is_cycling)
    path, outcome = naive_worm(digits, limit, is_cycling)
    assert list(run.path()) == path
    assert run.outcome == outcome
    assert run.steps == len(path) - 1
    assert run.vertices == len(set(path))


@pytest.mark.parametrize(
    ("rule", "steps"), [("200", 9), ("104015", 57), ("2014141", 609), ("1252124", 2565), ("1525511", 83618)]
)
def test_the_list_of_all_worms_has_the_published_lives(all_worms, rule, steps):
    [run] = [run for run in all_worms if run.rule == rule]
    assert run.outcome == "died"
    assert run.steps == steps


def test_a_rule_may_be_written_with_commas():
    assert hl.worm("1,0,4,0,5,1,2").steps == 569804


def test_an_endless_worm_skips_to_where_a_naive_one_gets(all_worms):
    run = [run for run in all_worms if run.is_endless][-1]
    path, _ = naive_worm(list(map(int, run.rule)), 100_000)
    assert run.position == path[-1]
    assert run.vertices == len(set(path))


def test_an_endless_worm_reaches_any_step_count():
    assert hl.worm("0", steps=10**30).position == (10**30, 0)


def test_the_verb(cli):
    assert json.loads(cli("worm", "1", "--json").out)["free_turns"] == [0, 2, 4, 5]


def test_turning_back_is_refused():
    with pytest.raises(hl.RuleError, match="turn 3"):
        hl.worm("1032")
