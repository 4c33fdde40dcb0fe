import io
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from PIL import Image, ImageSequence

import hashlife as hl
import oracle
from hashlife.render.density import shades
from hashlife.render.framing import interesting_box
from strategies import anywhere, clumps, near


@settings(max_examples=150)
@given(clumps(st.integers(-3000, 3000)), st.integers(0, 13), near, near, anywhere)
def test_a_pixel_is_lit_just_if_its_block_has_a_live_cell(cells, level, left, top, far):
    tree = hl.Pattern.from_cells(cells)._tree
    tree = tree.shift(dx := -tree.x % (1 << level), dy := -tree.y % (1 << level))
    blocks = {(x + dx >> level, y + dy >> level) for x, y in cells}
    left, top = (
        corner - 100 + offset // 2 for corner, offset in zip(min(blocks, default=(0, 0)), (left, top), strict=True)
    )
    image = shades(tree.shift(far << level, 0), level, (left + far, top, 150, 130))
    lit = {(left + x, top + y) for y, x in np.argwhere(image).tolist()}
    assert lit == {(x, y) for x, y in blocks if left <= x < left + 150 and top <= y < top + 130}


def test_lit_metapixels_stand_out():
    image = shades(hl.metafy(hl.load("glider"), margin=1)._tree.shift(5, 5), 11, (-1, -1, 5, 5))
    assert {(x - 1, y - 1) for y, x in np.argwhere(image > 200).tolist()} == set(hl.load("glider").cells())
    assert np.sort(image, None)[-6] < 128


def test_escaped_gliders_do_not_shrink_the_ash():
    ash = hl.load("acorn").advance(10**30)
    assert interesting_box(ash._tree, ash.rule) == (-114, -128, 168, 215)
    assert min(Image.open(io.BytesIO(ash._repr_png_())).size) > 300


def frames_of(path):
    with Image.open(path) as image:
        return [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]


@pytest.mark.parametrize("name", ["glider", "lwss"])
def test_a_ship_is_followed_round_a_clean_loop(tmp_path, name):
    hl.draw(hl.load(name), tmp_path / "loop.gif")
    hl.draw(hl.load(name), tmp_path / "twice.gif", generations=8)
    loop, twice = frames_of(tmp_path / "loop.gif"), frames_of(tmp_path / "twice.gif")
    assert (len(loop), len(twice)) == (4, 9)
    assert all(np.array_equal(frame, loop[index % 4]) for index, frame in enumerate(twice))


def test_an_svg_holds_the_cells_and_keeps_text_as_text(tmp_path):
    trap = "</title><script>&\x01"
    hl.draw(hl.load("glider").with_notes(name=trap, comments=[trap]), tmp_path / "out.svg", box=(0, 0, 3, 3))
    title, description, _, path = ElementTree.parse(tmp_path / "out.svg").getroot()
    assert title.text == description.text == trap[:-1] + "\ufffd"
    assert path.get("d") == "M1 0.5H2M2 1.5H3M0 2.5H3"


@pytest.mark.parametrize("suffix", ["png", "gif", "svg"])
@pytest.mark.parametrize(
    "arguments", ["ant --steps 1e18", "worm 2014141", "worm 1", "polygon -g 9", "draw acorn -g 500"]
)
def test_every_kind_of_picture(cli, tmp_path, arguments, suffix):
    cli(*arguments.split(), "-o", f"out.{suffix}", "--size", 200, "--frames", 5)
    if suffix == "svg":
        assert len(list(ElementTree.parse(tmp_path / "out.svg").iter())) > 3
    else:
        frames = frames_of(tmp_path / f"out.{suffix}")
        assert 100 < max(frames[-1].shape) <= 200
        assert (len(frames) > 2) == (suffix == "gif")
        assert frames[-1].max() > 150


def test_the_terminal(cli):
    assert cli("draw", "glider", env={"PYTHONIOENCODING": "ascii"}).out == " .## .\n . .##\n######\n"
    lines = cli("draw", "metapixel", env={"COLUMNS": "40", "LINES": "20", "PYTHONIOENCODING": "utf-8"}).out.splitlines()
    assert max(map(len, lines)) <= 40
    assert 8 < len(lines) <= 18


def test_plots(cli, tmp_path):
    cells, rows = set(hl.load("acorn").cells()), cli("plot", "acorn", "-g", 30, "-o", "-").out.split()
    assert rows == ["generation,population", *(f"{k},{len(oracle.run(cells, k))}" for k in range(31))]
    series = hl.populations(hl.load("acorn"), 2**60, points=200)
    assert (series[-1], len(series) <= 200, len([time for time, _ in series if time < 5206]) > 10) == (
        (2**60, 633),
        True,
        True,
    )
    hl.plot(hl.load("acorn").with_notes(name="$\\frac{"), tmp_path / "out.svg", generations=2**60, points=100)
    assert "lifespan 5,206" in (tmp_path / "out.svg").read_text()
