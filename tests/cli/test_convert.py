"""`convert` replaces only the files that the user meant to replace."""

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
