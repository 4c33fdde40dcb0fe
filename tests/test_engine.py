"""Stepping on the plane, against the naive stepper and published figures."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings, strategies as st

import hashlife as hl
import oracle
from hashlife.engine import engine
from hashlife.engine.recursion import run
from hashlife.engine.store import thrashing
from hashlife.runtime import budget
from strategies import anywhere, clumps, rules, soup, spelling

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
patches = clumps(st.integers(-50, 50)).filter(bool)


def pattern_of(cells, rule=({3}, {2, 3})):
    return hl.Pattern.from_cells(cells, spelling(*rule))


@settings(max_examples=120)
@given(patches, rules, st.integers(0, 150), anywhere, anywhere)
def test_agrees_with_the_naive_stepper(cells, rule, generations, dx, dy):
    later = pattern_of(cells, rule).shift(dx, dy).advance(generations)
    expected = oracle.moved(oracle.run_array(cells, generations, *rule), dx, dy)
    assert set(later.cells()) == expected
    assert (later.generation, later.population, later.bounds) == (generations, len(expected), oracle.box(expected))


@settings(max_examples=40)
@given(patches, st.lists(st.sampled_from([1, 2, 7, 16, 17, 32, 33, 48, 64, 65, 129]), min_size=2, max_size=5))
def test_memos_survive_changes_of_step_size(cells, counts):
    start = pattern_of(cells)
    for count in counts:
        assert set(start.advance(count).cells()) == oracle.run_array(cells, count)


def test_the_two_oracles_agree():
    cells = soup(1, 20, 20)
    assert oracle.run(cells, 30, {1, 3}, {0, 2}) == oracle.run_array(cells, 30, {1, 3}, {0, 2})


@pytest.mark.parametrize(
    "generations", [10**30, 2**4096, 2**4096 + 3, 3**2600 // 4 * 4 + 1], ids=lambda n: n.bit_length()
)
def test_a_glider_flies_exactly_as_far_as_it_should(generations):
    far = pattern_of(GLIDER).advance(generations)
    assert set(far.cells()) == oracle.moved(oracle.run(GLIDER, generations % 4), generations // 4, generations // 4)
    assert far.generation == generations


def test_populations_beyond_64_bits_are_exact():
    # The gun has 36 cells, and adds a glider of 5 in each period of 30.
    assert hl.load("gosper-glider-gun").advance(30 * 2**4096).population == 36 + 5 * 2**4096


def test_a_pattern_that_dies_stays_empty():
    gone = hl.load("diehard").advance(130)
    assert (gone.population, gone.bounds, gone.advance(10**9).generation) == (0, None, 10**9 + 130)


@pytest.fixture
def collections(monkeypatch):
    """Records each collection that happens in the middle of a step."""
    seen, collect = [], run.collect

    def counting(store, pins, target):
        seen.extend(pins[:1])
        collect(store, pins, target)

    monkeypatch.setattr(run, "collect", counting)
    return seen


@settings(max_examples=8)
@given(st.integers(0, 999), st.sampled_from([({3}, {2, 3}), ({3, 6}, {2, 3})]), st.integers(500, 700))
def test_collection_in_mid_step_changes_nothing(collections, seed, rule, generations):
    cells = soup(seed, 200, 200)
    start = pattern_of(cells, rule)
    collections.clear()
    engine.forget_beyond(0)
    tree = engine.advance(start._tree, start.rule, generations, cap=330_000)
    assert collections
    assert set(hl.Pattern(tree).cells()) == oracle.run_array(cells, generations, *rule)
    assert set(start.cells()) == cells


def test_a_live_pattern_that_cannot_fit_is_refused():
    start = pattern_of(soup(0, 600, 600))
    with pytest.raises(hl.MemoryCapError, match="does not fit"):
        engine.advance(start._tree, start.rule, 1000, cap=150_000)
    assert pattern_of(GLIDER).advance(4) == pattern_of(GLIDER).shift(1, 1)


def test_a_step_that_only_redoes_lost_work_is_refused():
    start = hl.load("metapixel-galaxy")
    with pytest.raises(hl.MemoryCapError, match="redoing work"):
        engine.advance(start._tree, start.rule, 2**60, cap=3 << 20)


def test_a_long_step_that_makes_new_nodes_is_not_taken_for_thrashing(collections, monkeypatch):
    monkeypatch.setattr(thrashing, "WINDOW", 16)
    hl.set_thread_limit(1)
    start = hl.load("52513M")
    engine.forget_beyond(0)
    tree = engine.advance(start._tree, start.rule, 10**30 + 1, cap=1 << 20)
    assert len(collections) > 2 * thrashing.WINDOW
    assert hl.Pattern(tree).population == 5052


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(1, 20), st.integers(200, 300))
def test_an_interrupted_step_leaves_everything_valid(monkeypatch, seed, reports, generations):
    monkeypatch.setattr(run, "WORK_PER_SLICE", 4)
    monkeypatch.setattr(budget, "SECONDS_PER_REPORT", 0)
    cells, seen = soup(seed, 64, 64), []
    start = pattern_of(cells)

    def interrupt(done, total):
        seen.append(done)
        if len(seen) == reports:
            raise KeyboardInterrupt

    engine.forget_beyond(0)
    with pytest.raises(KeyboardInterrupt):
        start.advance(generations, progress=interrupt)
    assert seen == sorted(seen)
    assert seen[-1] < generations
    assert set(start.cells()) == cells
    assert set(start.advance(generations).cells()) == oracle.run_array(cells, generations)


def test_progress_ends_at_the_total_and_may_itself_step(monkeypatch):
    monkeypatch.setattr(run, "WORK_PER_SLICE", 500)
    monkeypatch.setattr(budget, "SECONDS_PER_REPORT", 0)
    glider, seen = pattern_of(GLIDER), []
    engine.forget_beyond(0)
    ash = hl.load("acorn").advance(5206, progress=lambda *report: seen.append((*report, glider.advance(4))))
    assert ash.population == 633
    assert len(seen) > 2
    assert seen[-1][:2] == (5206, 5206)
    assert {report[2] for report in seen} == {glider.shift(1, 1)}


@settings(max_examples=8)
@given(st.lists(st.tuples(patches, rules, st.integers(1, 80)), min_size=8, max_size=8))
def test_threads_do_not_disturb_each_other(jobs):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda job: set(pattern_of(job[0], job[1]).advance(job[2]).cells()), jobs))
    assert results == [oracle.run_array(cells, generations, *rule) for cells, rule, generations in jobs]


def test_a_loop_of_small_steps_levels_off(monkeypatch):
    monkeypatch.setattr(engine, "_ALWAYS_KEPT_BYTES", 0)
    monkeypatch.setattr(engine, "_STEPS_REMEMBERED", 50)
    engine.forget_beyond(0)
    pattern, sizes = pattern_of(soup(0, 200, 200)), []
    for _ in range(600):
        pattern = pattern.advance(1)
        sizes.append(engine._idle.store.nbytes)
    assert max(sizes[300:]) <= 1.5 * max(sizes[:100])
    assert set(pattern.cells()) == oracle.run_array(soup(0, 200, 200), 600)
