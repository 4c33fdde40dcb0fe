"""Loops of steps, in which the cells stay in the engine and it changes its algorithm, against the naive stepper."""

import pickle
import random

import pytest

import families
import hashlife as hl
import oracle
from hashlife.engine.engine import Engine
from hashlife.engine.instant import Instant
from hashlife.engine.tuning import Tuning
from hashlife.pattern import tree_of
from hashlife.runtime.budget import Budget
from hashlife.runtime.limits import Limits
from strategies import soup

FICKLE = Tuning(
    work_alone=50,
    work_per_slice=100,
    share_of_stacks=1,
    least_shared_rows=100,
    steps_remembered=7,
    always_kept_bytes=0,
    bytes_to_choose=1000,
    least_direct_bytes=0,
    new_share_to_enter=0.01,
    new_share_to_leave=9,
)
"""It changes over at every review."""


def test_a_loop_that_mixes_algorithms_threads_caps_and_losses():
    boards = collections = 0
    for seed in range(25):
        chance, engine, cells = random.Random(seed), Engine(Limits(), FICKLE), soup(seed, 150, 110)
        state, kept = Instant(tree_of(hl.Pattern.from_cells(cells)), hl.Rule.parse("Life")), []
        for _ in range(25):
            engine.limits.chosen_cap, engine.limits.chosen_threads = chance.choice(
                [(220_000, 1), (220_000, 1), (250_000, 2), *[(1 << 24, 3)] * 4]
            )
            count = chance.choice([0, 1, 1, 1, 2, 16, 45])
            for _ in range(chance.randint(1, 3)):
                state, cells = engine.step(state, count, Budget()), oracle.run_array(cells, count)
            assert (engine.population_of(state) or len(cells), engine.bounds_of(state) or oracle.box(cells)) == (
                len(cells),
                oracle.box(cells),
            )
            if chance.random() < 0.2:
                kept.append((state, cells))
            if chance.random() < 0.1:  # Others push it out.
                for rule in ("B3/S23:T9,9", "B3/S23:P9,9", "B36/S23", "B3/S23"):
                    engine.advance(
                        tree_of(hl.load("glider")), hl.Rule.parse(rule), 3, reserved=engine.limits.memory_cap - 240_000
                    )
        for old, expected in [*kept, (state, cells)]:
            assert set(hl.Pattern(engine.tree_of(old)).cells()) == expected
        boards, collections = boards + engine.statistics.boards, collections + engine.statistics.collections
    assert (boards > 25, collections > 2) == (True, True)


@pytest.mark.parametrize("grid", ["", ":T70,45", ":K70*,45"])
@pytest.mark.parametrize(
    ("family", "seed"),
    [(families.marked, 1), (families.generations, 3), (families.table, 2), (families.larger_than_life, 2)],
)
def test_what_is_counted_in_the_engine_is_what_the_cells_give(family, seed, grid):
    case = family(seed)
    pattern = start = families.pattern_of(
        case, families.soup_of(case, seed, 30, 20), grid.replace("K70*", "T71") if len(case.around) > 8 else grid
    )
    for count in [1] * 12 + [3] * 6:
        pattern = pattern.advance(count)
        cells = set(start.advance(pattern.generation).cells())
        assert (pattern.population, bool(pattern), pattern.bounds) == (len(cells), bool(cells), oracle.box(cells))


def test_a_loop_copies_its_cells_out_only_now_and_then():
    engine, state = Engine(), Instant(tree_of(hl.load("acorn")), hl.Rule.parse("Life"))
    for _ in range(5206):
        state = engine.step(state, 1, Budget())
    assert (engine.population_of(state), engine.statistics.copies_out < 100) == (633, True)


def test_every_pattern_of_a_loop_stays_a_value():
    history = [hl.load("p168-knightship"), hl.load("acorn").with_notes(name="Mine")]
    for _ in range(40):
        history.append(history[-2].advance(1))
    last = history[-1].advance(1).advance(1).advance(1)
    hl.set_memory_cap("16M")
    hl.load("metapixel-galaxy").advance(1 << 14)  # It needs all that memory.
    assert history == [history[k % 2].advance(k // 2) for k in range(42)]
    assert (pickle.loads(pickle.dumps(last)), last.name, last.generation) == (history[1].advance(23), "Mine", 23)


def test_ctrl_c_loses_no_pattern_of_a_loop():
    def interrupt(done, total):
        raise KeyboardInterrupt

    pattern = hl.load("acorn")
    for _ in range(50):
        pattern = pattern.advance(2)
    with pytest.raises(KeyboardInterrupt):
        hl.load("metapixel-galaxy").advance(10**9, progress=interrupt)
    assert set(pattern.cells()) == oracle.run(hl.load("acorn").cells(), 100)


def test_a_soup_goes_to_a_board_and_its_ash_back_to_hashlife():
    start, engine = hl.Pattern.from_cells(soup(0, 700, 700)), Engine(Limits(None, 2))
    alone = Engine(Limits(None, 1), Tuning(largest_board_bytes=0))
    found, expected = (hl.Pattern(each.advance(tree_of(start), start.rule, 10**12)) for each in (engine, alone))
    assert (found, engine.statistics.boards > 0, alone.statistics.boards) == (expected, True, 0)
    assert engine.statistics.solved + engine.statistics.solved_by_helpers < alone.statistics.solved


@pytest.mark.parametrize("name", ["metapixel-galaxy", "breeder"])
def test_what_repeats_gets_no_board(name):
    engine, pattern = Engine(), hl.load(name)
    engine.advance(tree_of(pattern), pattern.rule, 1 << 14)
    assert engine.statistics.boards == 0


@pytest.mark.parametrize("tuning", [Tuning(work_per_slice=100), Tuning(always_direct=True)])
def test_a_step_stops_short_when_its_budget_is_used_up(tuning):
    start, engine = hl.Pattern.from_cells(soup(0, 200, 200)), Engine(tuning=tuning)
    later = engine.step(Instant(tree_of(start), start.rule), 10**6, Budget(seconds=0))
    assert 0 < later.age < 10**6
    assert hl.Pattern(engine.tree_of(later)) == start.advance(later.age)
