"""Lists, census tables and logs, and the law that patterns give the same rows however they come."""

import gzip
import io
import json
import random
import shutil

import pytest

import hashlife as hl

LIGHT = "x = 5, y = 4, rule = B3/S23\nbo2bo$o$o3bo$4o!\n"
MIDDLE = "x = 6, y = 5, rule = B3/S23\n3bo$bo3bo$o$o4bo$5o!\n"
BLANK_COMMENTS = "!Name: Glider\n!\n!The smallest ship.\n!\n.O.\n..O\nOOO\n"


class Pipe(io.BytesIO):
    """This stream cannot go back, as standard input often cannot."""

    def seekable(self):
        return False


def populations(source):
    return [pattern.population for pattern in hl.load_all(source)]


def rows_of(done):
    return [json.loads(line) for line in done.out.splitlines()]


@pytest.mark.parametrize(
    "text", [BLANK_COMMENTS, "!\n!\n.O\n..O\nOOO", "!\n!See\nalso\n!\n.O\n..O\nOOO\n", "!\n!\n!\n12.O\n13.O\n11.3O\n"]
)
def test_plaintext_with_bare_comment_marks_is_one_pattern(tmp_path, text):
    (tmp_path / "a.cells").write_text(text)
    assert populations(tmp_path / "a.cells") == [5]
    assert populations(Pipe(text.encode())) == [5]


def test_a_remark_may_follow_a_body_in_a_list():
    patterns = list(hl.load_all(io.StringIO("3o! blinker\n2o$2o!  # block\n")))
    assert [pattern.name for pattern in patterns] == ["3o!", "2o$2o!"]


def test_a_list_may_hold_the_empty_pattern():
    assert populations(io.StringIO("!\n3o!\n")) == [0, 3]


def test_a_line_gives_its_rule_to_the_list_below_it():
    patterns = list(hl.load_all(io.StringIO("3o!\n#R HighLife\n2o!\nxq4_153\nxs4_33/b3s23\n")))
    assert [str(pattern.rule) for pattern in patterns] == ["B3/S23", "B36/S23", "B36/S23", "B3/S23"]


def test_bodies_that_were_broken_into_lines_are_joined():
    soups = [hl.soup(f"wrapped{number}").at(0, 0) for number in range(3)]
    text = "".join(soup.to_text().partition("B3/S23\n")[2] for soup in soups)
    assert text.count("\n") > 3
    assert list(hl.load_all(io.StringIO(text))) == soups


@pytest.mark.parametrize(
    "table",
    [
        '"apgcode","occurrences"\n"xs4_33","3100"\n"xp2_7","2900"\n"xq4_153","870"\n',
        "\ufeffapgcode;occurrences\r\nxs4_33;3.100\r\nxp2_7;2.900\r\n;\r\nxq4_153;870",
        "Census of b3s23\n\nrank\tApgcode\tcount\n1\txs4_33\t3100\n2\txp2_7\t2900\n3\txq4_153\t870\n",
        '"apgcode ", "occurrences"\n" xs4_33 ", "3,100"\n"xp2_7", "2,900"\n"xq4_153", "870"\n',
        "xs4_33 3100\nxp2_7 2900\nxq4_153 870\n",
    ],
    ids=["catagolue", "semicolons", "title and tabs", "spaces", "no titles"],
)
def test_a_census_table_is_a_list(table):
    patterns = list(hl.load_all(io.StringIO(table)))
    assert [pattern.name for pattern in patterns] == ["xs4_33", "xp2_7", "xq4_153"]
    assert [pattern.population for pattern in patterns] == [4, 3, 5]


def test_a_table_without_rows_is_bad_input(cli):
    assert "no patterns in standard input" in cli("info", "-", stdin=b'"apgcode","occurrences"\n', code=1).err


def test_an_error_in_a_list_gives_its_line():
    with pytest.raises(hl.FormatError, match="line 3"):
        populations(io.StringIO("3o!\n2o!\n2?!\n"))


LOGS = {
    "talk": f"Searching width 6\n\n{LIGHT}\nDepth 12, 400 nodes\n\n{MIDDLE}\nDone: 2 found.\n",
    "long talk": "queue full, depth = 7\n" * 3000 + LIGHT + "12 400\n" * 3000 + MIDDLE,
    "comments": f"#C A ship\n{LIGHT}#C Another ship\n{MIDDLE}",
    "introductions": f"#C Found:\n{LIGHT}#C Found:\n{MIDDLE}",
    "one line each": LIGHT.replace("\n", " ", 1) + MIDDLE.replace("\n", " ", 1),
    "labels": f"Found: {LIGHT}[12:00:01] {MIDDLE}",
    "colours": f"{LIGHT}\x1b[32;1m{MIDDLE}\x1b[0m\n",
    "post": f"Two ships:\n[code]{LIGHT.rstrip()}[/code] and\n[code]{MIDDLE}[/code]\nBye",
}


@pytest.mark.parametrize("log", LOGS)
def test_a_log_is_a_batch(tmp_path, log):
    (tmp_path / "log.txt").write_text(LOGS[log])
    expected = [hl.parse(LIGHT), hl.parse(MIDDLE)]
    for source in (tmp_path / "log.txt", Pipe(LOGS[log].encode())):
        patterns = list(hl.load_all(source))
        assert patterns == expected
        assert [hl.load(pattern.name) for pattern in patterns] == expected


def test_a_long_log_with_one_find():
    assert populations(io.StringIO("queue full, depth 7\n" * 20_000 + LIGHT)) == [9]


@pytest.mark.parametrize("log", LOGS)
def test_a_log_is_not_taken_for_its_first_pattern(log):
    with pytest.raises(hl.FormatError, match="second pattern"):
        hl.parse(LOGS[log])


def test_an_example_in_a_patterns_notes_makes_no_log():
    assert populations(io.StringIO(f"{LIGHT}\n#C It then turns into this:\n{MIDDLE}")) == [9]


def test_each_pattern_of_a_log_has_its_own_notes_and_table():
    table = "@RULE Turn\n@TABLE\nn_states:4\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,{}\n"
    cell = "x = 1, y = 1, rule = Turn\nA!\n"
    text = f"#N One\n{cell}#C [[ ZOOM 4 ]]\n{table.format(2)}#CXRLE Pos=7,7\n#N Two\n{cell}{table.format(3)}"
    first, second = hl.load_all(io.StringIO(text))
    assert first.comments == ("[[ ZOOM 4 ]]",)
    assert second.name == "Two"
    assert first.advance(1)[0, 0] == 2
    assert second.advance(1)[7, 7] == 3


def test_the_source_of_a_row_of_a_log_works_when_pasted_back(cli, tmp_path):
    text = f"Found:\n#CXRLE Pos=4,-2 Gen=6\n{LIGHT}and\n#R HighLife\nx = 3, y = 1\n3o!\nx = 2, y = 1\n2?!\n"
    (tmp_path / "log.txt").write_text(text)
    *rows, bad = rows_of(cli("info", "log.txt", "-", "--jsonl", stdin=text.encode(), code=1))
    assert [row["source"] for row in rows[:3]] == ["log.txt:2", "log.txt:6", "log.txt:9"]
    assert bad["error"].startswith("line 10")
    rows = [row for row in rows if "error" not in row]
    again = rows_of(cli("info", *(row["source"] for row in rows), "--jsonl"))
    assert again == [{key: value for key, value in row.items() if key != "line"} for row in rows]


def random_patterns(seed, format_name):
    """Return texts of three patterns that the format can hold."""
    chance = random.Random(f"{seed} {format_name}")
    if format_name == "apgcode":
        names = chance.sample(["block", "glider", "pulsar", "lwss", "beehive", "toad"], 3)
        return [hl.load(name).to_text("apgcode") for name in names]
    texts = []
    for number in range(3):
        cells = {(chance.randrange(5), chance.randrange(5)) for _ in range(9)}
        pattern = hl.Pattern.from_cells(cells).at(0, 0)
        if format_name == "body":
            texts.append(pattern.to_text().partition("\n")[2])
        else:
            pattern = pattern.shift(chance.randint(-99, 99), chance.randint(-99, 99))
            pattern = pattern.with_notes(name=f"Seed {number}", comments=["", "x = 3!", ""])
            texts.append(pattern.to_text(format_name))
    return texts


def ways_to_come(folder, texts):
    """Write the texts in every way, and return for each way the arguments and any standard input."""
    names = ["b.txt", "c.gz", "a/deep"]  # A folder's files come before its subfolders.
    (folder / "in" / "a").mkdir(parents=True)
    for name, text in zip(names, texts, strict=True):
        data = text.encode()
        (folder / "in" / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    shutil.make_archive(str(folder / "in"), "zip", folder / "in")
    joined = "".join(texts).encode()
    (folder / "joined").mkdir()
    (folder / "joined" / "all.txt").write_bytes(joined)
    shutil.make_archive(str(folder / "joined"), "zip", folder / "joined")
    return {
        "files": [folder / "in" / name for name in names],
        "piped files": [text.encode() for text in texts],
        "folder": [folder / "in"],
        "archive": [folder / "in.zip"],
        "piped archive": [(folder / "in.zip").read_bytes()],
        "list": [folder / "joined" / "all.txt"],
        "list in a folder": [folder / "joined"],
        "list in an archive": [folder / "joined.zip"],
        "piped list": [joined],
        "piped and gzipped list": [gzip.compress(joined)],
    }


def opened(source):
    return Pipe(source) if isinstance(source, bytes) else source


FORMATS = ["rle", "mc", "cells", "life105", "life106", "apgcode", "body"]
ONE_QUICK_FORMAT = [name if name == "cells" else pytest.param(name, marks=pytest.mark.slow) for name in FORMATS]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("format_name", FORMATS)
def test_load_all_gives_the_same_patterns_however_they_come(tmp_path, format_name, seed):
    texts = random_patterns(seed, format_name)
    expected = [hl.parse(text) for text in texts]
    for way, sources in ways_to_come(tmp_path, texts).items():
        found = list(hl.load_all(map(opened, sources)))
        assert found == expected, way
        assert [pattern.comments for pattern in found] == [pattern.comments for pattern in expected], way


@pytest.mark.parametrize("format_name", ONE_QUICK_FORMAT)
def test_a_search_finds_the_same_however_the_seeds_come(tmp_path, format_name):
    texts = random_patterns(0, format_name)
    fates = [hl.lifespan(hl.parse(text)) for text in texts]
    for way, sources in ways_to_come(tmp_path, texts).items():
        searches = [hl.search(opened(source), workers=1) for source in sources]
        assert sum(found.patterns for found in searches) == 3, way
        longest = [seed for found in searches for seed in found.longest]
        assert sorted(seed.lifespan for seed in longest) == sorted(fate.lifespan for fate in fates), way
        for found in searches:
            for code, ids in found.rare.items():
                assert code in hl.census(hl.load(found.source_of(ids[0]))).census, way


@pytest.mark.parametrize("format_name", ONE_QUICK_FORMAT)
def test_a_verb_gives_the_same_rows_however_the_patterns_come(cli, tmp_path, format_name):
    def facts(done):
        return [{key: row[key] for key in row.keys() - {"source", "line"}} for row in rows_of(done)]

    ways = ways_to_come(tmp_path, random_patterns(1, format_name))
    expected = facts(cli("info", *ways["files"], "--jsonl"))
    assert len(expected) == 3
    paths = [source for sources in ways.values() for source in sources if not isinstance(source, bytes)]
    done = cli("info", *paths, "--jsonl")
    assert facts(done) == expected * 6
    assert facts(cli("info", *(row["source"] for row in rows_of(done)), "--jsonl")) == expected * 6
    for way in ("piped archive", "piped list", "piped and gzipped list"):
        assert facts(cli("info", "-", "--jsonl", stdin=ways[way][0])) == expected, way


def test_a_search_takes_bodies_without_end_marks_for_a_list():
    assert hl.search(io.StringIO("3o\n2o$2o\n"), workers=1).census == {"xp2_7": 1, "xs4_33": 1}


def test_a_bad_first_line_spoils_no_other_seed():
    found = hl.search(io.StringIO("junk\n3o!\n"), workers=1)
    assert found.census == {"xp2_7": 1}
    assert [unread.id for unread in found.errors] == [1]


def test_a_search_takes_a_post_for_one_seed():
    found = hl.search(io.StringIO("Look at this\n[code]\n3o!\n[/code]\n"), workers=1)
    assert found.census == {"xp2_7": 1}
    assert found.errors == ()


def test_a_search_takes_a_body_on_several_lines_for_one_seed():
    assert hl.search(io.StringIO("bo$2bo$\n3o!\n"), workers=1).census == {"xq4_153": 1}


MAZE = "@RULE Maze\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n"


def test_a_list_finds_the_rule_file_beside_it(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "Maze.rule").write_text(MAZE)
    (tmp_path / "in" / "list.txt").write_text("xp2_7/Maze\n#R Maze\no!\nxs4_33\n")
    shutil.make_archive(str(tmp_path / "in"), "zip", tmp_path / "in")
    for source in (tmp_path / "in", tmp_path / "in.zip", tmp_path / "in" / "list.txt"):
        patterns = list(hl.load_all(source))
        assert [pattern.rule.states for pattern in patterns] == [3, 3, 3]
        assert [hl.load(pattern.name) for pattern in patterns] == patterns
    piped = hl.load_all(Pipe((tmp_path / "in.zip").read_bytes()))
    assert [pattern.rule.states for pattern in piped] == [3, 3, 3]


@pytest.mark.parametrize("text", [f"{MAZE}\n#R Maze\nA!\n2A!\n", f"#R Maze\nA!\n2A!\n{MAZE}"])
def test_a_list_may_hold_its_rule_file(tmp_path, text):
    (tmp_path / "list.txt").write_text(text)
    for source in (tmp_path / "list.txt", Pipe(text.encode())):
        assert [pattern.advance(1).states for pattern in hl.load_all(source)] == [{2: 1}, {1: 2}]


def test_the_refusal_of_a_log_gives_a_source_that_works(tmp_path):
    (tmp_path / "log.txt").write_text(LOGS["talk"])
    with pytest.raises(hl.FormatError) as refusal:
        hl.load(tmp_path / "log.txt")
    assert hl.load(str(refusal.value).rpartition(" as ")[2]) == hl.parse(MIDDLE)
