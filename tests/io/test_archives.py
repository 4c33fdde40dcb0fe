"""A zip archive reads as its unpacked folder does."""

import io
import json
import zipfile

import pytest

import hashlife as hl

CELL = "x = 1, y = 1, rule = Turn\nA!\n"


def turning_into(state):
    """Return a rule file under which a lone cell gets that state."""
    return f"@RULE Turn\n@TABLE\nn_states:4\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,{state}\n"


def packed(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def second_states(source):
    return [pattern.advance(1)[0, 0] for pattern in hl.load_all(source)]


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_the_rule_file_beside_a_pattern_is_its_own(tmp_path, separator):
    members = {"v1/Turn.rule": turning_into(2), "v1/p.rle": CELL, "v2/Turn.rule": turning_into(3), "v2/p.rle": CELL}
    path = packed(tmp_path / "a.zip", {name.replace("/", separator): text for name, text in members.items()})
    assert second_states(path) == [2, 3]
    assert second_states(io.BytesIO(path.read_bytes())) == [2, 3]
    assert second_states(f"{path}/v2") == [3]
    assert hl.load(f"{path}/v2{separator}p.rle").advance(1)[0, 0] == 3


def test_otherwise_the_nearest_rule_file_is_taken(tmp_path):
    members = {
        "Turn.rule": turning_into(1),
        "a/Rules/Turn.rule": turning_into(2),
        "a/Patterns/p.rle": CELL,
        "b/Turn.table": turning_into(3).partition("@TABLE\n")[2],
        "b/p.rle": CELL,
        "c/p.rle": CELL,
    }
    assert second_states(packed(tmp_path / "a.zip", members)) == [2, 3, 1]


def test_rule_files_that_are_equally_near_must_agree(tmp_path):
    members = {"p.rle": CELL, "v1/Turn.rule": turning_into(2), "v2/Turn.rule": turning_into(2)}
    assert second_states(packed(tmp_path / "same.zip", members)) == [2]
    members["v2/Turn.rule"] = turning_into(3)
    with pytest.raises(hl.RuleError, match=r"v1/Turn\.rule and v2/Turn\.rule differ"):
        hl.load(packed(tmp_path / "different.zip", members))


def test_members_may_have_any_suffix(cli, tmp_path):
    members = {"./a.rle": "3o!", "b.txt": "2o$2o!", "in/c": ".O\n..O\nOOO\n", "list.txt": "o!\n2o!\n", "run.lua": "g()"}
    packed(tmp_path / "all.zip", members)
    messages = cli("convert", "all.zip", "out/").err
    assert "5 of 5" in messages
    assert "run.lua" in messages
    written = {path.relative_to(tmp_path / "out").as_posix(): hl.load(path) for path in tmp_path.glob("out/**/*.rle")}
    populations = {name: pattern.population for name, pattern in written.items()}
    assert populations == {"all/a.rle": 3, "all/b.rle": 4, "all/in/c.rle": 5, "all/list/1.rle": 1, "all/list/2.rle": 2}


def test_a_member_that_is_no_pattern_gets_a_row(cli, tmp_path):
    packed(tmp_path / "all.zip", {"a.rle": "3o!", "b.dat": "Dear Sam,\nhello"})
    rows = [json.loads(line) for line in cli("info", "all.zip", "--jsonl", code=1).out.splitlines()]
    assert [row["source"] for row in rows if "error" in row] == ["all.zip/b.dat"]


def test_an_archive_stands_for_its_one_pattern_whatever_the_suffix(tmp_path):
    assert hl.load(packed(tmp_path / "a.zip", {"p.txt": "3o!", "notes.txt": "Hello there"})).population == 3
    with pytest.raises(hl.FormatError, match="2 patterns"):
        hl.load(packed(tmp_path / "b.zip", {"p.txt": "3o!", "q.rle": "2o!"}))


def test_the_index_is_read_once_for_all_members(tmp_path, monkeypatch):
    members = {f"{number}.rle": CELL for number in range(40)} | {"Turn.rule": turning_into(2)}
    path = packed(tmp_path / "many.zip", members)
    opened = []
    real_class = zipfile.ZipFile
    monkeypatch.setattr(zipfile, "ZipFile", lambda stream: opened.append(stream) or real_class(stream))
    assert len(list(hl.load_all(path))) == 40
    assert all(hl.load(path / f"{number}.rle") for number in range(40))
    assert len(opened) == 1


def test_an_archive_that_is_written_anew_is_read_anew(tmp_path):
    for population in range(2, 10):
        path = packed(tmp_path / "a.zip", {"p.rle": f"{population}o!"})
        assert hl.load(path / "p.rle").population == population
