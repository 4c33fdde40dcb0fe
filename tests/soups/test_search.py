"""A search of the user's own patterns finds what a search of soups, or the general analysis, would."""

import json
import shlex
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, strategies as st

import hashlife as hl
from hashlife.soups.kernel.bodies import read_bodies


def body_of(pattern):
    """Return a pattern's RLE in Life on one line, without its header."""
    _, _, body = pattern.to_text().rpartition("B3/S23")
    return body.replace("\n", "")


@pytest.mark.parametrize("form", [body_of, lambda soup: soup, np.asarray], ids=["text", "pattern", "array"])
def test_soups_as_seeds_give_the_report_of_soups(form):
    soups = hl.search_soups(100, seed="own", longest=2)
    seeds = hl.search((form(hl.soup(f"own{number}")) for number in range(100)), longest=2)
    assert seeds.patterns == 100
    assert seeds.errors == ()
    assert seeds.census == soups.census
    for seed, soup in zip(seeds.longest, soups.longest, strict=True):
        assert f"own{seed.id}" == soup.id
        assert seed.lifespan == soup.lifespan
        assert seed.pattern == soup.pattern
    assert {code: tuple(f"own{index}" for index in ids) for code, ids in seeds.rare.items()} == soups.rare


def read_quickly(line):
    """Return the cells that the quick reader finds in a line, or None if it leaves it to the general reader."""
    [columns], [is_read] = read_bodies([line])
    if not is_read:
        return None
    return {(x, y) for x, column in enumerate(columns.tolist()) for y in range(32) if column & (1 << y)}


@given(st.text("bo$0123!o ", max_size=14))
def test_the_quick_reader_agrees_with_the_general_one(text):
    cells = read_quickly(f"o{text}!")
    if cells is None:
        assert not set(text) <= set("bo$"), "the plainest bodies must take the quick reader"
    else:
        assert cells == set(hl.parse(f"o{text}!").cells())


def test_the_quick_reader_takes_the_whole_square():
    assert read_quickly("31$31bo!") == {(31, 31)}
    assert read_quickly("32o!") == {(x, 0) for x in range(32)}


@pytest.mark.parametrize("line", ["33o!", "32bo!", "32$o!", "18446744073709551617o!", "3o", "3o2!", "3o!o", "03o!", ""])
def test_the_quick_reader_leaves_anything_else_alone(line):
    assert read_quickly(line) is None


@pytest.mark.slow
def test_every_seed_in_a_small_box():
    seeds = [np.array(cells).reshape(3, 3) for cells in product([0, 1], repeat=9)]
    fates = [hl.lifespan(hl.Pattern.from_array(seed)) for seed in seeds]
    found = hl.search(seeds, longest=1)
    assert found.longest[0].lifespan == max(fate.lifespan for fate in fates)
    assert found.census == sum((Counter(fate.census) for fate in fates), Counter())


@pytest.fixture
def mixed_list(tmp_path):
    """Return the path of a list as Windows would save it, with good, bad, large and growing patterns."""
    lines = [
        "# Mine",
        "3o!",
        "3o?!",
        "xq4_153",
        "",
        "2o90b2o$2o90b2o!",
        body_of(hl.load("gosper-gun")),
        "xp2_7/b36s23",
        "b2o$2o$bo!",
    ]
    path = tmp_path / "seeds.txt"
    path.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    return path


def test_bad_large_and_growing_lines_spoil_no_other(cli, mixed_list):
    found = json.loads(cli("search", mixed_list, "--json", "--longest", 1, code=1).out)
    assert found["patterns"] == 5
    assert found["longest"] == [{"id": 9, "lifespan": 1103}]
    assert found["census"]["xs4_33"] == 10
    assert [error["id"] for error in found["errors"]] == [3, 8]
    [gun] = found["growing"]
    assert gun["id"] == 7
    assert gun["proved"]
    assert "glider" in gun["reason"]


@pytest.mark.slow
def test_a_list_gives_the_same_through_a_pipe_and_on_workers(cli, mixed_list):
    from_file = cli("search", mixed_list, "--json", code=1).out
    from_pipe = cli("search", "-", "--json", "--workers", 2, stdin=mixed_list.read_bytes(), code=1).out
    assert from_pipe == from_file


@pytest.mark.slow
def test_a_folder_and_the_commands_that_show_its_finds(cli, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("r-pentomino", "lwss"):
        hl.load(name).save(tmp_path / "in" / f"{name} 1.rle")
    shown = cli("search", "in").out
    assert shown.index("lightweight") < shown.index("'r-pentomino 1.rle'  1,103") < shown.index("Rare still")

    hints = [line for line in shown.splitlines() if line.startswith("To see")]
    find_ship, draw_still_life = (shlex.split(hint.partition("hashlife ")[2]) for hint in hints)
    assert cli(*find_ship).out.startswith("1 match")
    cli(*draw_still_life)
    assert (tmp_path / draw_still_life[-1]).exists()
