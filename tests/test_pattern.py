"""The Pattern value, against plain sets of cells."""

import operator
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, strategies as st

import hashlife as hl
import oracle
from hashlife import Pattern
from strategies import anywhere, clumps, near

any_cells = st.one_of(clumps(), clumps(anywhere))


@given(any_cells)
def test_holds_its_cells(cells):
    pattern = Pattern.from_cells(cells)
    assert list(pattern.cells()) == sorted(cells, key=lambda cell: cell[::-1])
    assert pattern.population == len(cells)
    assert pattern.bounds == oracle.box(cells)
    assert bool(pattern) == bool(cells)
    assert all(type(number) is int for cell in (*pattern.cells(), pattern.bounds or ()) for number in cell)
    assert all(((x + 1, y) in pattern) == ((x + 1, y) in cells) for x, y in sorted(cells)[:50])


@given(any_cells, any_cells, near, near, st.sampled_from([operator.or_, operator.and_, operator.xor, operator.sub]))
def test_set_operators(first, second, dx, dy, operation):
    second |= set(sorted(oracle.moved(first, -dx, -dy))[::2])
    combined = operation(Pattern.from_cells(first), Pattern.from_cells(second).shift(dx, dy))
    expected = operation(first, oracle.moved(second, dx, dy))
    assert set(combined.cells()) == expected
    assert combined.bounds == oracle.box(expected)


@given(any_cells)
def test_turns_and_reflections(cells):
    pattern = Pattern.from_cells(cells)
    for turned, move in [
        (pattern.rotate(90), lambda x, y: (-y, x)),
        (pattern.rotate(180), lambda x, y: (-x, -y)),
        (pattern.rotate(-90), lambda x, y: (y, -x)),
        (pattern.rotate(360), lambda x, y: (x, y)),
        (pattern.flip_x(), lambda x, y: (-x, y)),
        (pattern.flip_y(), lambda x, y: (x, -y)),
        (pattern.transpose(), lambda x, y: (y, x)),
    ]:
        assert set(turned.cells()) == {move(*cell) for cell in cells}


@given(clumps(st.integers(-40, 40)), st.integers(-60, 40), st.integers(-60, 40), st.integers(0, 99), st.integers(0, 99))
def test_cropping_and_arrays(cells, left, top, width, height):
    pattern = Pattern.from_cells(cells)
    inside = {(x, y) for x, y in cells if left <= x < left + width and top <= y < top + height}
    array = pattern.to_array((left, top, width, height))
    assert array.shape == (height, width)
    assert {(left + x, top + y) for y, x in np.argwhere(array).tolist()} == inside
    assert set(pattern.crop(left, top, width, height).cells()) == inside
    assert set(Pattern.from_array(array, left, top).cells()) == inside
    assert set(Pattern.from_array(array.T, top, left).cells()) == {(y, x) for x, y in inside}


@given(any_cells, anywhere, anywhere)
def test_equality_ignores_how_the_tree_is_cut(cells, dx, dy):
    one = Pattern.from_cells(cells).shift(dx, dy)
    other = Pattern.from_cells(oracle.moved(cells, dx, dy))
    other = other.with_generation(7).with_notes(name="another")
    assert one == other
    assert hash(one) == hash(other)
    assert one != one.with_rule("HighLife")
    assert one != one ^ Pattern.from_cells([(dx, dy)])


def test_patterns_with_one_box_and_population_can_differ():
    assert hl.parse("o$bo!") != hl.parse("bo$o!")
    assert len({hash(hl.load("glider").advance(phase)) for phase in range(40)}) == 40


def test_geometry_does_not_list_the_cells_of_a_huge_pattern():
    stream = hl.load("gosper-glider-gun").advance(30 * 10**20)
    assert (stream | stream.rotate(180).shift(-100, -101)).population == 2 * stream.population
    assert stream.crop(0, 0, 36, 9) == hl.load("gosper-glider-gun")
    assert next(stream.cells()) == (24, 0)


def test_is_immutable():
    glider = hl.load("glider")
    for attribute in ("generation", "rule", "name", "population", "bounds"):
        with pytest.raises(AttributeError):
            setattr(glider, attribute, 3)
    glider.to_array()[:] = False
    assert glider.population == len(list(glider.cells())) == 5


def test_its_public_attributes_are_those_of_the_manual():
    pages = Path(__file__).parents[1] / "docs"
    quoted = " ".join(re.findall(r"`[^`\n]+`", (pages / "python.md").read_text() + (pages / "inside.md").read_text()))
    public = {name for name in dir(hl.load("glider").advance(1)) if not name.startswith("_")}
    assert public - set(re.findall(r"\w+", quoted)) == set()


def test_pickles_with_everything():
    pattern = hl.load("acorn").with_rule("HighLife").advance(9).shift(2**80, -3)
    copy = pickle.loads(pickle.dumps(pattern))
    assert copy == pattern
    assert copy.generation == 9
    assert copy.name == "acorn"
    assert copy.comments == pattern.comments
    assert pickle.loads(pickle.dumps(pattern.rule)) == pattern.rule


def test_a_stored_pickle_opens():
    stored = b"chashlife.pattern\n_unpickle\n(C\x1e[M2]\n#G 3\n**$**$\n4 0 0 0 1\n\n\n\ntR."
    block = pickle.loads(stored)
    assert sorted(block.cells()) == [(0, 1), (0, 2), (1, 1), (1, 2)]
    assert block.generation == 3


@pytest.mark.parametrize(
    "misuse",
    [
        lambda glider: (glider | glider.shift(3, 0)).advance(-1),
        lambda glider: glider.advance(1e9),
        lambda glider: glider.advance(2**20_000),
        lambda glider: glider.shift(0.5, 0),
        lambda glider: glider.shift(2**20_000, 0),
        lambda glider: glider.rotate(45),
        lambda glider: glider.crop(0, 0, -1, 1),
        lambda glider: glider | glider.with_rule("B36/S23"),
        lambda glider: glider.with_rule("B3/S23:T2,2"),
        lambda glider: glider.with_rule(323),
        lambda glider: (glider | glider.shift(10**9, 10**9)).to_array(),
        lambda glider: glider.to_text("png"),
        lambda glider: glider.save("glider.png"),
        lambda glider: glider.save(None),
        lambda _: Pattern([(0, 0)]),
        lambda _: Pattern.from_cells([(0, 0, 0)]),
        lambda _: Pattern.from_cells(5),
        lambda _: Pattern.from_array([1, 0]),
        lambda _: Pattern.from_array([[1, 0], [1]]),
        lambda _: hl.parse(5),
        lambda _: hl.load(5),
        lambda _: hl.load(""),
        lambda _: hl.load("no/such/file.rle"),
        lambda _: hl.set_memory_cap("1M"),
    ],
)
def test_misuse_raises_our_own_errors(misuse):
    with pytest.raises(hl.HashlifeError):
        misuse(hl.load("glider"))


def test_numpy_takes_a_pattern_as_its_array():
    assert np.asarray(hl.parse("bo$2o!")).tolist() == [[False, True], [True, True]]
    assert np.array(hl.parse("2o!"), dtype=np.uint8).dtype == np.uint8


def test_a_crop_is_not_named_after_the_whole():
    part = hl.load("gosper-glider-gun").advance(30).crop(0, 0, 4, 9)
    assert part.population == 4
    assert part.generation == 30
    assert part.name is None
    assert part.author is None
    assert part.comments == ()
