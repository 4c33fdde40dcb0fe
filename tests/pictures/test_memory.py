"""Pictures and plots keep to the memory cap, or refuse. A small cap never changes what they show."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageSequence

import hashlife as hl
from hashlife.pictures import life

CAP = 16 << 20


def peak_under_cap(job):
    """Return the most memory that Python and numpy hold at once for a job. A first run loads its libraries."""
    hl.set_memory_cap(CAP)
    job()
    tracemalloc.start()
    try:
        job()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    return peak


def soup(side, rule="Life"):
    states = hl.Rule.parse(rule).states
    return hl.Pattern.from_array(np.random.default_rng(0).integers(0, states, (side, side), np.uint8), rule=rule)


def frames_of(path):
    with Image.open(path) as image:
        return [(frame.convert("RGB").tobytes(), frame.info["duration"]) for frame in ImageSequence.Iterator(image)]


@pytest.mark.parametrize(
    ("side", "rule", "name", "options"),
    [
        pytest.param(1100, "Life", "out.svg", {}, marks=pytest.mark.slow),
        (3000, "345/2/4", "out.png", {"size": 300}),
        pytest.param(1000, "Life", "out.gif", {"generations": 150, "frames": 150}, marks=pytest.mark.slow),
        pytest.param(500, "Life", "out.gif", {"zoom": True}, marks=pytest.mark.slow),
    ],
)
def test_a_picture_takes_no_more_than_the_cap(tmp_path, side, rule, name, options):
    pattern = soup(side, rule)
    assert peak_under_cap(lambda: hl.draw(pattern, tmp_path / name, **options)) < CAP


@pytest.mark.slow
def test_a_long_gif_needs_no_more_room_than_a_short_one(tmp_path):
    hl.set_memory_cap(CAP)
    hl.draw("acorn", tmp_path / "out.gif", generations=299, frames=300)
    assert len(frames_of(tmp_path / "out.gif")) == 300


def test_a_gif_is_the_same_if_its_frames_must_be_stepped_twice(tmp_path, monkeypatch):
    options = {"generations": 900, "frames": 9, "size": 200}
    left_out = hl.draw("r-pentomino", tmp_path / "kept.gif", **options)
    monkeypatch.setattr(life, "_KEPT_SHARE_OF_CAP", 0)
    assert hl.draw("r-pentomino", tmp_path / "twice.gif", **options) == left_out
    assert frames_of(tmp_path / "twice.gif") == frames_of(tmp_path / "kept.gif")


@pytest.mark.parametrize(("name", "options"), [("out.png", {"size": 4000}), ("out.gif", {"size": 790, "zoom": True})])
def test_a_picture_too_large_for_the_cap_is_refused(tmp_path, name, options):
    hl.set_memory_cap(CAP)
    with pytest.raises(hl.MemoryCapError, match="pixels a side"):
        hl.draw("acorn", tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_more_points_than_fit_under_the_cap_are_refused(tmp_path):
    hl.set_memory_cap(CAP)
    with pytest.raises(hl.MemoryCapError, match="points"):
        hl.plot("block", tmp_path / "out.csv", generations=200_000, points=200_000)
    assert len(hl.populations("block", 100, points=1_000_000)) == 101
