"""Steps on the plane agree with the naive stepper and with published figures."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings, strategies as st

import hashlife as hl
import oracle
from hashlife.engine.engine import Engine
from hashlife.engine.tuning import Tuning
from hashlife.pattern import tree_of
from hashlife.runtime.budget import Budget, CancelledError
from hashlife.runtime.limits import Limits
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
    assert later.generation == generations
    assert later.population == len(expected)
    assert later.bounds == oracle.box(expected)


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
    assert gone.population == 0
    assert gone.bounds is None
    assert gone.advance(10**9).generation == 10**9 + 130


def stepped(engine, pattern, generations, budget=None):
    return hl.Pattern(engine.advance(tree_of(pattern), pattern.rule, generations, budget), pattern.rule)


@settings(max_examples=8)
@given(st.integers(0, 999), st.sampled_from([({3}, {2, 3}), ({3, 6}, {2, 3})]), st.integers(500, 700))
def test_collection_in_mid_step_changes_nothing(seed, rule, generations):
    cells = soup(seed, 200, 200)
    engine = Engine(Limits(330_000))
    start = pattern_of(cells, rule)
    assert set(stepped(engine, start, generations).cells()) == oracle.run_array(cells, generations, *rule)
    assert engine.statistics.collections
    assert set(start.cells()) == cells


def test_a_live_pattern_that_cannot_fit_is_refused():
    engine = Engine(Limits(150_000))
    with pytest.raises(hl.MemoryCapError, match="does not fit"):
        stepped(engine, pattern_of(soup(0, 600, 600)), 1000)
    assert stepped(engine, pattern_of(GLIDER), 4) == pattern_of(GLIDER).shift(1, 1)


@pytest.mark.slow
def test_a_step_that_only_redoes_lost_work_is_refused():
    with pytest.raises(hl.MemoryCapError, match="redoing work"):
        stepped(Engine(Limits(3 << 20)), hl.load("metapixel-galaxy"), 2**60)


def test_a_long_step_that_makes_new_nodes_is_not_taken_for_thrashing():
    engine = Engine(Limits(1 << 20, 1), Tuning(thrashing_window=16))
    assert stepped(engine, hl.load("52513M"), 10**30 + 1).population == 5052
    assert engine.statistics.collections > 2 * 16


@settings(max_examples=25)
@given(
    st.integers(0, 999), st.integers(1, 20), st.integers(200, 300), st.sampled_from([KeyboardInterrupt, CancelledError])
)
def test_an_interrupted_step_leaves_everything_valid(seed, reports, generations, interruption):
    cells = soup(seed, 64, 64)
    start = pattern_of(cells)
    engine = Engine(tuning=Tuning(work_per_slice=4))
    seen = []

    def interrupt(done, total):
        seen.append(done)
        if len(seen) == reports:
            raise interruption

    with pytest.raises(interruption):
        stepped(engine, start, generations, Budget(generations, interrupt, seconds_per_report=0))
    assert seen == sorted(seen)
    assert seen[-1] < generations
    has_kept_its_memos = engine.nbytes > 0
    assert has_kept_its_memos == (interruption is CancelledError)
    assert set(start.cells()) == cells
    assert set(stepped(engine, start, generations).cells()) == oracle.run_array(cells, generations)


def test_a_progress_callback_may_itself_step():
    engine = Engine(tuning=Tuning(work_per_slice=500))
    glider = pattern_of(GLIDER)
    seen = []
    budget = Budget(5206, lambda *_: seen.append(stepped(engine, glider, 4)), seconds_per_report=0)
    assert stepped(engine, hl.load("acorn"), 5206, budget).population == 633
    assert len(seen) > 2
    assert set(seen) == {glider.shift(1, 1)}


def test_progress_ends_at_the_total():
    seen = []
    hl.load("acorn").advance(5206, progress=lambda *report: seen.append(report))
    assert seen[-1] == (5206, 5206)


@settings(max_examples=8)
@given(st.lists(st.tuples(patches, rules, st.integers(1, 80)), min_size=8, max_size=8))
def test_threads_do_not_disturb_each_other(jobs):
    def run(job):
        cells, rule, generations = job
        return set(pattern_of(cells, rule).advance(generations).cells())

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(run, jobs))
    assert results == [oracle.run_array(cells, generations, *rule) for cells, rule, generations in jobs]


def test_a_loop_of_small_steps_levels_off():
    engine = Engine(tuning=Tuning(steps_remembered=50, always_kept_bytes=0))
    pattern = pattern_of(soup(0, 200, 200))
    sizes = []
    for _ in range(600):
        pattern = stepped(engine, pattern, 1)
        sizes.append(engine.nbytes)
    assert max(sizes[300:]) <= 1.5 * max(sizes[:100])
    assert set(pattern.cells()) == oracle.run_array(soup(0, 200, 200), 600)


def test_each_rule_keeps_its_memos_until_the_cap_is_needed():
    engine = Engine(Limits(4 << 20, 1))
    acorn = hl.load("acorn")
    stepped(engine, acorn, 1024)
    stepped(engine, acorn.with_rule("B38/S23"), 1024)
    solved = engine.statistics.solved
    stepped(engine, acorn, 1024)
    assert engine.statistics.solved - solved <= 1
    stepped(engine, pattern_of(soup(0, 800, 800), ({3, 6}, {2, 3})), 2000)
    assert engine.nbytes <= 4 << 20
    solved = engine.statistics.solved
    stepped(engine, acorn, 1024)
    assert engine.statistics.solved - solved > 500


@pytest.mark.parametrize(
    ("name", "generations", "ceiling"),
    [("acorn", 10**30, 31_000), ("breeder", 2**30, 12_000), ("metapixel-galaxy", 2**16, 300_000)],
)
def test_the_work_stays_under_its_ceiling(name, generations, ceiling):
    """On one thread the count is the same on every run, so it guards the speed without a clock."""
    engine = Engine(Limits(1 << 30, 1))
    stepped(engine, hl.load(name), generations)
    assert engine.statistics.solved <= ceiling


def test_collection_keeps_what_is_used_again():
    """A collector that kept only the newest rows would have to solve 4.4 million nodes."""
    engine = Engine(Limits(12 << 20, 1))
    stepped(engine, hl.load("metapixel-galaxy"), 2**20)
    assert engine.statistics.collections > 3
    assert engine.statistics.solved <= 2_200_000
