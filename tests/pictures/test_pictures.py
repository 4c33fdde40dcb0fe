"""Test pictures by reading their pixels back, and plots against the naive stepper."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from PIL import Image, ImageSequence

import hashlife as hl
import oracle
from hashlife.analysis.body import body_box
from hashlife.pattern import tree_of
from hashlife.render.density import shades
from hashlife.render.images import BACKGROUND
from hashlife_rle.tree.box import Box
from strategies import anywhere, clumps, near


@settings(max_examples=150)
@given(clumps(st.integers(-3000, 3000)), st.integers(0, 13), near, near, anywhere)
def test_a_pixel_is_lit_just_if_its_block_has_a_live_cell(cells, level, left, top, far):
    tree = tree_of(hl.Pattern.from_cells(cells))
    # Move the cells so that the tree's corner is that of a pixel.
    dx, dy = -tree.x % (1 << level), -tree.y % (1 << level)
    tree = tree.shift(dx, dy)
    blocks = {((x + dx) >> level, (y + dy) >> level) for x, y in cells}
    # Put the window near one of the blocks, so that it usually shows some.
    block_x, block_y = min(blocks, default=(0, 0))
    left = block_x - 100 + left // 2
    top = block_y - 100 + top // 2
    image = shades(tree.shift(far << level, 0), level, Box(left + far, top, 150, 130))
    lit = {(left + x, top + y) for y, x in np.argwhere(image).tolist()}
    assert lit == {(x, y) for x, y in blocks if left <= x < left + 150 and top <= y < top + 130}


def test_lit_metapixels_stand_out():
    image = shades(tree_of(hl.metafy(hl.load("glider"), margin=1)).shift(5, 5), 11, Box(-1, -1, 5, 5))
    assert {(x - 1, y - 1) for y, x in np.argwhere(image > 200).tolist()} == set(hl.load("glider").cells())
    assert np.sort(image, None)[-6] < 128


def test_escaped_gliders_do_not_shrink_the_ash():
    ash = hl.load("acorn").advance(10**30)
    assert body_box(tree_of(ash), ash.rule) == (-114, -128, 168, 215)
    assert min(Image.open(io.BytesIO(ash._repr_png_())).size) > 300


def frames_of(path):
    with Image.open(path) as image:
        return [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]


@pytest.mark.parametrize("name", ["glider", "lwss"])
def test_a_ship_is_followed_round_a_clean_loop(tmp_path, name):
    hl.draw(hl.load(name), tmp_path / "loop.gif")
    hl.draw(hl.load(name), tmp_path / "twice.gif", generations=8)
    loop = frames_of(tmp_path / "loop.gif")
    twice = frames_of(tmp_path / "twice.gif")
    assert len(loop) == 4
    assert len(twice) == 9
    assert all(np.array_equal(frame, loop[index % 4]) for index, frame in enumerate(twice))


def test_an_svg_holds_the_cells_and_keeps_text_as_text(tmp_path):
    trap = "</title><script>&\x01"
    hl.draw(hl.load("glider").with_notes(name=trap, comments=[trap]), tmp_path / "out.svg", box=(0, 0, 3, 3))
    title, description, _, path = ElementTree.parse(tmp_path / "out.svg").getroot()
    assert title.text == description.text == trap[:-1] + "\ufffd"
    assert path.get("d") == "M1 0.5H2M2 1.5H3M0 2.5H3"


def blocks_of(path, side):
    """Return the squares of that side that are lit in the middle, in the last frame."""
    middles = frames_of(path)[-1][side // 2 :: side, side // 2 :: side]
    return oracle.at_origin({(x, y) for y, x in np.argwhere((middles != BACKGROUND).any(axis=2)).tolist()})


def ant_cells(steps):
    """Return the cells that Langton's ant leaves black, and the one that it stands on."""
    cells = set()
    x, y = 0, 0
    dx, dy = 0, -1
    for _ in range(steps):
        dx, dy = (dy, -dx) if (x, y) in cells else (-dy, dx)
        cells ^= {(x, y)}
        x, y = x + dx, y + dy
    return cells | {(x, y)}


@pytest.mark.parametrize("suffix", ["png", "gif"])
@pytest.mark.parametrize(
    ("arguments", "cells"),
    [
        ("draw acorn -g 30 --whole", oracle.run(hl.load("acorn").cells(), 30)),
        ("ant --steps 300", ant_cells(300)),
        ("polygon -g 2", {(x, y) for y, x in np.argwhere(hl.polygon(generations=2).to_array()).tolist()}),
    ],
    ids=["pattern", "ant", "polygon"],
)
def test_a_picture_shows_the_right_cells(cli, tmp_path, arguments, cells, suffix):
    cli(*arguments.split(), "-o", f"out.{suffix}", "--size", 1000, "--frames", 3)
    assert blocks_of(tmp_path / f"out.{suffix}", 24) == oracle.at_origin(cells)
    assert len(frames_of(tmp_path / f"out.{suffix}")) == (3 if suffix == "gif" else 1)


def test_a_worm_is_drawn_along_its_path(tmp_path):
    run = hl.worm("2014141", steps=40)
    hl.draw(run, tmp_path / "out.svg")
    hl.draw(run, tmp_path / "out.png")
    root = ElementTree.parse(tmp_path / "out.svg").getroot()
    lines = [line.get("points").split() for line in root.iter("{http://www.w3.org/2000/svg}polyline")]
    points = np.array([point.split(",") for point in [lines[0][0], *(line[1] for line in lines)]], float)
    assert np.allclose(points - points[0], [(q + r / 2, r * 3**0.5 / 2) for q, r in run.path()], atol=0.02)

    # In the PNG, the middle of each step is bright, and most of the rest is not.
    [image] = frames_of(tmp_path / "out.png")
    scale = image.shape[1] / float(root.get("viewBox").split()[2])
    xs, ys = ((points[1:] + points[:-1]) / 2 * scale).astype(int).T
    assert (image[ys, xs].max(axis=1) > 150).all()
    assert (image.max(axis=2) > 150).mean() < 0.3


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["png", "gif", "svg"])
@pytest.mark.parametrize("arguments", ["ant --steps 1e18", "worm 1040512", "polygon -g 300", "draw acorn -g 5206"])
def test_a_large_run_fills_the_size_that_is_asked_for(cli, tmp_path, arguments, suffix):
    path = tmp_path / f"out.{suffix}"
    cli(*arguments.split(), "-o", path, "--size", 200, "--frames", 3)
    if suffix == "svg":
        root = ElementTree.parse(path).getroot()
        width, height = int(root.get("width")), int(root.get("height"))
    else:
        height, width, _ = frames_of(path)[0].shape
    assert 100 < max(width, height) <= 200


def test_the_terminal(cli):
    assert cli("draw", "glider", env={"PYTHONIOENCODING": "ascii"}).out == " .## .\n . .##\n######\n"
    lines = cli("draw", "metapixel", env={"COLUMNS": "40", "LINES": "20", "PYTHONIOENCODING": "utf-8"}).out.splitlines()
    assert max(map(len, lines)) <= 40
    assert 8 < len(lines) <= 18


def test_a_plot_as_csv_has_the_exact_populations(cli):
    cells = set(hl.load("acorn").cells())
    rows = [f"{generation},{len(oracle.run(cells, generation))}" for generation in range(31)]
    assert cli("plot", "acorn", "-g", 30, "-o", "-").out.split() == ["generation,population", *rows]


def test_a_long_plot_samples_the_early_life_too():
    series = hl.populations("acorn", 2**60, points=200)
    assert series[-1] == (2**60, 633)
    assert len(series) <= 200
    assert len([generation for generation, _ in series if generation < 5206]) > 10


def test_a_chart_marks_the_lifespan_and_takes_no_name_for_a_formula(tmp_path):
    hl.plot(hl.load("acorn").with_notes(name="$\\frac{"), tmp_path / "out.svg", generations=2**60, points=100)
    assert "lifespan 5,206" in (tmp_path / "out.svg").read_text()


def test_a_gun_loops_without_a_seam(tmp_path):
    gun = hl.load("gosper-gun")
    box = (-5, -5, 60, 40)
    assert hl.draw(gun, tmp_path / "gun.gif", box=box, size=60, delay=50) is None
    frames = frames_of(tmp_path / "gun.gif")
    assert len(frames) == 30
    with Image.open(tmp_path / "gun.gif") as image:
        assert image.info["duration"] == 50
    for time, frame in enumerate(frames):
        assert ((frame != BACKGROUND).any(axis=2) == gun.advance(3000 + time).to_array(box)).all()
    hl.draw(gun, tmp_path / "gun.gif")
    assert len(frames_of(tmp_path / "gun.gif")) == 30


def test_a_highlight_a_light_theme_and_a_label(tmp_path):
    later = hl.load("gosper-gun").advance(120)
    box = (0, 0, 300, 60)
    hl.draw(later, tmp_path / "gun.png", box=box, size=300, highlight="glider", theme="light", label=True)
    [picture] = frames_of(tmp_path / "gun.png")
    gliders = later.to_array(box) & (np.arange(60) > 8)[:, None]  # The gun itself fills the first nine rows.
    assert ((picture[:60] == (240, 70, 40)).all(axis=2) == gliders).all()
    assert ((picture[:60] != 255).any(axis=2) == later.to_array(box)).all()
    assert (picture[62:] < 128).any()
    hl.draw(later, tmp_path / "gun.svg", box=box, size=300, label=True)
    assert "generation 120, scale 1:1; 300 x 60 at (0, 0)" in (tmp_path / "gun.svg").read_text()


def test_a_zoom_ends_with_the_whole(tmp_path):
    hl.draw("gosper-gun", tmp_path / "zoom.gif", generations="2^200", whole=True, zoom=True, frames=12, size=120)
    first, *_, last = ((frame != BACKGROUND).any(axis=2) for frame in frames_of(tmp_path / "zoom.gif"))
    # At first a few cells show, each 12 pixels wide. At last the stream is one diagonal line.
    assert 3 * 12 * 12 <= first.sum() < 20 * 12 * 12
    assert last[np.arange(8, 112), np.arange(8, 112)].mean() > 0.9
    assert not last[:30, 60:].any()


def test_equal_rules_keep_their_own_colours(tmp_path):
    for colour in [(200, 10, 10), (10, 200, 10)]:
        looks = "@RULE WireWorld\n@COLORS\n1 {} {} {}\n".format(*colour)
        hl.draw(f"x = 1, y = 1, rule = WireWorld\nA!\n{looks}", tmp_path / "out.png", box=(0, 0, 1, 1))
        [picture] = frames_of(tmp_path / "out.png")
        assert tuple(picture[-1, -1]) == colour


def test_equal_frames_are_one_that_lasts_as_long_as_they_all_do(tmp_path):
    hl.draw("block", tmp_path / "out.gif", generations=29, frames=30, delay=60_000)
    with Image.open(tmp_path / "out.gif") as image:
        durations = [frame.info["duration"] for frame in ImageSequence.Iterator(image)]
    assert durations == [600_000] * 3  # A frame cannot last eleven minutes.
