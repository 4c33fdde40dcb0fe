"""`convert` says what is lost, and replaces only the files that the user meant to replace."""

import zipfile

import pytest

import hashlife as hl


@pytest.mark.parametrize(
    "second",
    ["2o$2o!", "#C Notes that took a week\nbo$2bo$3o!", "x = 1, y = 1, rule = Lost\nA!", "2o!\n3o!\n"],
    ids=["other cells", "other notes", "unknown rule", "list"],
)
def test_a_wildcard_over_two_files_does_not_replace_the_second(cli, tmp_path, second):
    (tmp_path / "a.rle").write_text("bo$2bo$3o!")
    (tmp_path / "b.rle").write_text(second)
    assert "--force" in cli("convert", "a.rle", "b.rle", code=1).err
    assert (tmp_path / "b.rle").read_text() == second
    cli("convert", "a.rle", "b.rle", "--force")
    assert hl.load(tmp_path / "b.rle") == hl.load("glider")


@pytest.mark.parametrize(
    ("source", "target", "present"),
    [("a.rle", "b.mc", "2o!"), ("glider", "b.rle", "2o!"), ("a.rle", "b.rle", ""), ("a.rle", "b.rle", "bo$2bo$3o!")],
    ids=["other suffix", "no file", "empty file", "copy"],
)
def test_any_other_named_output_is_replaced(cli, tmp_path, source, target, present):
    (tmp_path / "a.rle").write_text("bo$2bo$3o!")
    (tmp_path / target).write_text(present)
    cli("convert", source, target, "--shift", "5,0")
    assert hl.load(tmp_path / target) == hl.load("glider").shift(5, 0)


@pytest.mark.parametrize("suffix", [".rle", ".cells"])
def test_the_same_command_can_be_given_again(cli, tmp_path, suffix):
    hl.load("glider").save(tmp_path / f"a{suffix}")
    for _ in range(2):
        cli("convert", f"a{suffix}", f"b{suffix}", "--rotate", 90)
    assert hl.load(tmp_path / f"b{suffix}").at(0, 0) == hl.load("glider").rotate(90).at(0, 0)


def test_convert_says_what_is_lost(cli, tmp_path):
    (tmp_path / "in.rle").write_text("#CXRLE Pos=4,4 Gen=9\nx = 3, y = 1, rule = LifeHistory\nACE!")
    assert "cannot hold the states" in cli("convert", "in.rle", "-", "--to", "cells", code=1).err
    converted = cli("convert", "in.rle", "-", "--to", "cells", "--rule", "Life")
    assert converted.out == "OOO\n"
    assert all(word in converted.err for word in ("position", "generation"))


def test_convert_in_place(cli, tmp_path):
    (tmp_path / "it.rle").write_text(".O\n..O\nOOO\n")
    cli("convert", "it.rle", "it.rle")
    assert (tmp_path / "it.rle").read_text() == "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"


def test_convert_many_goes_past_bad_files_and_never_mixes_two_up(cli, tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in {"a.cells": "OO\nOO", "a.rle": "3o!", "bad.rle": "x = 9, y = 9\no", "z.1.rle.gz": "5o!"}.items():
        (tmp_path / "in" / name).write_text(text)
    summary = cli("convert", "in", "glider", "out", "--to", "mc", code=1).err.splitlines()[-1]
    assert {path.name: hl.load(path).population for path in (tmp_path / "out").iterdir()} == {
        "a.mc": 4,
        "z.1.mc": 5,
        "glider.mc": 5,
    }
    assert all(word in summary for word in ("3 of 5", "a.rle", "bad.rle"))
    cli("convert", "in", "in", code=1)
    assert hl.load(tmp_path / "in" / "a.rle").population == 3


def test_convert_replaces_only_files_that_were_named(cli, tmp_path):
    for name, text in {"a/p.rle": "3o!", "b/p.rle": "precious"}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    assert "--force" in cli("convert", "a/p.rle", "acorn", "b", code=1).err
    cli("convert", "a/p.rle", "b", code=1)
    cli("convert", "a", "a", code=1)
    assert [(tmp_path / name).read_text() for name in ("a/p.rle", "b/p.rle")] == ["3o!", "precious"]
    assert hl.load(tmp_path / "b" / "acorn.rle") == hl.load("acorn")
    cli("convert", "a/*.rle", "b", "--force")
    assert hl.load(tmp_path / "b" / "p.rle") == hl.parse("3o!")


def test_convert_keeps_the_shape_of_a_tree(cli, tmp_path):
    for name in ("in/x/p.rle", "in/y/z/p.cells", "in/.git/p.rle"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("3o!")
    for _ in range(2):  # The second time, the output lies among the input.
        assert "2 of 2" in cli("convert", "in", "in/out", "--to", "mc", "--force").err
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.mc")} == {
        "in/out/x/p.mc",
        "in/out/y/z/p.mc",
    }
    (tmp_path / "empty" / "too").mkdir(parents=True)
    assert "no files" in cli("convert", "empty", "made", code=1).err
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("source", ["log.rle:3", "other.rle:3"])
def test_one_pattern_of_a_log_does_not_replace_a_log(cli, tmp_path, source):
    log = "x = 3, y = 1\n3o!\nx = 2, y = 1\n2o!\n"
    (tmp_path / "log.rle").write_text(log)
    (tmp_path / "other.rle").write_text(log)
    assert "--force" in cli("convert", source, "log.rle", code=1).err
    assert (tmp_path / "log.rle").read_text() == log


def test_a_member_does_not_replace_its_archive(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("a.rle", "3o!")
    assert "--force" in cli("convert", "all.zip/a.rle", "all.zip", "--to", "rle", code=1).err
    assert zipfile.is_zipfile(tmp_path / "all.zip")


def test_several_patterns_go_into_a_new_folder_under_names_of_their_own(cli, tmp_path):
    (tmp_path / "list.txt").write_text("3o!\n2o!\n")
    cli("convert", "list.txt", "all", "--to", "mc")
    cli("convert", "list.txt:2", "xp2_7/HighLife", "xs4_33/HighLife", "some", "--to", "mc")
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.mc")} == {
        "all/list/1.mc",
        "all/list/2.mc",
        "some/list/2.mc",
        "some/xp2_7_HighLife.mc",
        "some/xs4_33_HighLife.mc",
    }
