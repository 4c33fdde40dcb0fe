"""The verbs that look inside a pattern, or move it in space and time."""

import json

import hashlife as hl


def test_find_counts_all_matches_and_lists_some(cli):
    found = json.loads(cli("find", "gosper-gun", "glider", "-g", "30*2^100", "--limit", 2, "--json").out)
    assert found["count"] == 2**100
    assert [match["bounds"][2:] for match in found["matches"]] == [[3, 3], [3, 3]]


def test_find_says_how_many_it_lists(cli):
    lines = cli("find", "gosper-gun", "block", "--limit", 1).out.splitlines()
    assert lines[0] == "2 matches, of which 1 is listed"
    assert len(lines) == 2


def test_objects(cli):
    objects = json.loads(cli("objects", "2o5b3o$2o!", "--json").out)["objects"]
    assert sorted(each["name"] for each in objects) == ["blinker", "block"]
    assert cli("objects", "!").out == "there are no cells\n"


def test_replace(cli, tmp_path):
    assert json.loads(cli("replace", "gosper-gun", "block", "!", "-o", "out.rle", "--json").out)["count"] == 2
    assert hl.load(tmp_path / "out.rle").population == 28


def test_convert_crops_flips_rotates_and_shifts_in_that_order(cli, tmp_path):
    cli("convert", "acorn", "out.rle", "--crop", "1,0,6,3", "--flip", "x", "--rotate", 90, "--shift", "-5,1e3")
    assert hl.load(tmp_path / "out.rle") == hl.load("acorn").crop(1, 0, 6, 3).flip_x().rotate(90).shift(-5, 1000)


def test_run_goes_back(cli):
    assert json.loads(cli("run", "glider", "-g", "-40", "--json").out)["bounds"] == [-10, -10, 3, 3]
