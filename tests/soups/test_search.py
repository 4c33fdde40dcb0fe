import json
import shlex
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, strategies as st

import hashlife as hl
from hashlife.soups.kernel.bodies import read_bodies


def body(pattern):
    return pattern.to_text().rpartition("B3/S23")[2].replace("\n", "")


@pytest.mark.parametrize("form", [body, lambda soup: soup, np.asarray], ids=["text", "pattern", "array"])
def test_soups_as_seeds_give_the_report_of_soups(form):
    soups = hl.search_soups(200, seed="own", longest=3)
    found = hl.search((form(hl.soup(f"own{number}")) for number in range(200)), longest=3)
    assert (found.patterns, found.census, found.errors) == (200, soups.census, ())
    assert [(f"own{soup.id}", soup.lifespan, soup.pattern) for soup in found.longest] == [
        (soup.id, soup.lifespan, soup.pattern) for soup in soups.longest
    ]
    assert {code: tuple(f"own{index}" for index in ids) for code, ids in found.rare.items()} == soups.rare


@given(st.text("bo$0123!o ", max_size=14))
def test_the_quick_reader_agrees_with_the_general_one(text):
    [words], [is_read] = read_bodies([f"o{text}!"])
    cells = {(x, y) for x in range(32) for y in range(32) if (int(words[x]) >> y) & 1}
    assert not is_read or cells == set(hl.parse(f"o{text}!").cells())
    assert is_read or set(text) - set("bo$")


def test_every_seed_in_a_small_box():
    seeds = [np.array([(number >> place) & 1 for place in range(9)]).reshape(3, 3) for number in range(512)]
    fates = {form: hl.lifespan(form) for form in {hl.Pattern.from_array(seed).at(0, 0) for seed in seeds}}
    found, each = hl.search(seeds, longest=1), [fates[hl.Pattern.from_array(seed).at(0, 0)] for seed in seeds]
    assert found.longest[0].lifespan == max(fate.lifespan for fate in each)
    assert found.census == sum((Counter(fate.census) for fate in each), Counter())


def test_bad_large_and_growing_lines_spoil_no_other(cli, tmp_path):
    lines = [
        "# Mine",
        "3o!",
        "3o?!",
        "xq4_153",
        "",
        "2o90b2o$2o90b2o!",
        body(hl.load("gosper-gun")),
        "xp2_7/b36s23",
        "b2o$2o$bo!",
    ]
    (tmp_path / "seeds.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    shown = cli("search", "seeds.txt", "--json", "--longest", 1, code=1).out
    assert (
        cli(
            "search", "-", "--json", "--longest", 1, "--workers", 2, stdin=(tmp_path / "seeds.txt").read_bytes(), code=1
        ).out
        == shown
    )
    found = json.loads(shown)
    assert (found["patterns"], found["longest"], found["census"]["xs4_33"]) == (5, [{"id": 9, "lifespan": 1103}], 10)
    assert [error["id"] for error in found["errors"]] == [3, 8]
    assert [(soup["id"], soup["proved"], "glider" in soup["reason"]) for soup in found["growing"]] == [(7, True, True)]


def test_a_folder_and_the_command_that_shows_a_find(cli, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("r-pentomino", "lwss"):
        hl.load(name).save(tmp_path / "in" / f"{name} 1.rle")
    shown = cli("search", "in").out
    assert shown.index("lightweight") < shown.index("'r-pentomino 1.rle'  1,103") < shown.index("Rare still")
    ship, still = (
        shlex.split(line.partition("hashlife ")[2]) for line in shown.splitlines() if line.startswith("To see")
    )
    assert cli(*ship).out.startswith("1 match")
    cli(*still)
    assert (tmp_path / still[-1]).exists()


def test_a_stored_search_has_its_unsettled_soups_examined_again(tmp_path):
    settings = {"seed": "bench9964", "longest": 2}
    fresh = hl.search_soups(5, **settings, path=(path := tmp_path / "search.json"))
    facts = json.loads(path.read_text())
    del facts["proofs"]
    path.write_text(json.dumps(facts | {"growing": [], "undecided": [[2, "no fate was found"]]}))
    assert len(fresh.growing) == 1
    assert hl.search_soups(5, **settings, path=path) == fresh
