"""Files as people save and paste them: each gives the right cells, or an error that names the cause."""

import gzip
import io

import pytest
from hypothesis import given, settings, strategies as st

import hashlife as hl
import oracle
from hashlife_rle import text as text_module
from hashlife_rle.formats import runs

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
HEADER = "x = 3, y = 3, rule = B3/S23\n"
BODY = "bo$2bo$3o!\n"
SAMPLES = {
    "rle": f"#N Glider\n#C A ship.\n{HEADER}bo$2bo$\n3o!\n",
    "mc": "[M2] (x)\n#R B3/S23\n.*$..*$***$\n4 0 0 0 1\n",
    "cells": "!Name: Glider\n!\n.O.\n..O\nOOO\n",
    "life105": "#Life 1.05\n#D A ship.\n#N\n#P -1 -1\n.*\n..*\n***\n",
    "life106": "#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
    "apgcode": "xq4_456\n",
}


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines()).encode()


SAVINGS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "cr cr lf": lambda text: text.replace("\n", "\r\r\n").encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank lines around": lambda text: f"\n \n{text}\n\n".encode(),
    "ctrl-z": lambda text: f"{text}\x1a".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "trailing spaces": each_line(lambda line: f"{line} \t"),
    "indented": each_line(lambda line: f"    {line}"),
    "quoted": each_line(lambda line: f"> {line}"),
    "no-break spaces": each_line(lambda line: line.replace(" ", "\xa0") + "\u200b"),
    "code tags": lambda text: f"Look what I found!\n[code]{text.rstrip()}[/code]\nNice, no?\n".encode(),
    "code fence": lambda text: f"```text\n{text}```\n".encode(),
    "code box caption": lambda text: f"Code: Select all\n\n{text}".encode(),
}


def shape(pattern):
    return oracle.at_origin(set(pattern.cells()))


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_every_format_survives_every_way_of_saving(sample, saving):
    clean = hl.parse(SAMPLES[sample])
    saved = hl.parse(SAVINGS[saving](SAMPLES[sample]))
    assert shape(saved) == GLIDER
    assert saved == clean
    assert (saved.name or "").rstrip("\u200b") == (clean.name or "")


@pytest.mark.parametrize(
    "text",
    [
        "bo$2bo$3o!",
        "bo$2bo$3o",
        "Try this:\nbo$2bo$3o!",
        "`bo$2bo$3o!`",
        f"#C No header follows.\n{BODY}",
        f"x=3,y=3\n{BODY}",
        f"X = 3, Y = 3, Rule = s23/b3\n{BODY}",
        f"x = 3, y = 3, rule = Life, h = 2\n{BODY}",
        f"x = 0, y = 0\n{BODY}",
        f"x = 1, y = 1\n{BODY}",
        f"x = 3, y = 3, rule = B3/S23 {BODY}",
        f"x = 3, y = 3, rule = Life {BODY}",
        f"x = 3, y = 3,\nrule = B3/S23\n{BODY}",
        f"Here is a glider.\n\n{HEADER}{BODY}",
        f"{HEADER}bob$2bo$3o$$!",
        f"{HEADER}\nbo$\n\n2\nbo$3\no!",
        f"{HEADER}bo$2bo$3o\n",
        f"{HEADER}bo$\n#C Cheers! 5o$\n2bo$3o!",
        f"{HEADER}bo$2bo$3o! I paid 20$ for 2 books.\n#C [[ ZOOM 4 ]]",
        f"{HEADER}{BODY}#C An hour later it looks like this:\n{HEADER}3o!",
        f"{HEADER}.A$2.A$3A!",
        f"{HEADER}bx$2by$\nx2o!",
        "x = 3, y = 3, rule = LifeHistory\nBA$2DC$EAC!",
        "x = 3, y = 3, rule = LifeSuper\n.pA$2HG$2pAW!",
        "! Stars\n.*\n..*\n***",
        ".O\n..O\nOOO",
        "#P 0 0\n.*\n#P 2 1\n*\n#P 0 2\n***",
        "#Life 1.06\n1 0\n2 1\n2 2\n2 2\n1 2\n0 2",
        "[M2]\n#R LifeHistory\n1 2 1 0 4\n1 0 0 3 0\n1 5 1 0 0\n1 1 0 0 0\n2 1 2 3 4\n",
    ],
)
def test_spellings_of_one_glider(text):
    pattern = hl.parse(text)
    assert shape(pattern) == GLIDER
    assert str(pattern.rule.plain) == "B3/S23"


@pytest.mark.parametrize(
    ("text", "corner", "generation", "rule"),
    [
        (f"#CXRLE Pos=-7,40 Gen={2**70}\n{HEADER}{BODY}", (-7, 40), 2**70, "B3/S23"),
        (f"#CXRLE Pos=10,20\n{HEADER}2$3bo!", (13, 22), 0, "B3/S23"),
        (f"#P 6 -9\n{HEADER}{BODY}", (6, -9), 0, "B3/S23"),
        (f"#R -4 -2\n{HEADER}{BODY}", (-4, -2), 0, "B3/S23"),
        (f"#r 23/36\nx = 3, y = 3\n{BODY}", (0, 0), 0, "B36/S23"),
        (f"x = 3, y = 3, rule = b2/s\n{BODY}", (0, 0), 0, "B2/S"),
        (f"x = 3, y = 3, rule = B3/S23:T20,20\n{BODY}", (-1, -1), 0, "B3/S23:T20,20"),
        (f"x = 3, y = 3, rule = B3/S23:T20,20 {BODY}", (-1, -1), 0, "B3/S23:T20,20"),
        ("#Life 1.05\n#R 125/36\n#P 3 4\n**", (3, 4), 0, "B36/S125"),
        ("!Rule: HighLife\nOO", (0, 0), 0, "B36/S23"),
        ("xq4_153/b36s23", (0, 0), 0, "B36/S23"),
        (f"[M2]\n#R B36/S23\n#G {10**25}\n$.*$\n4 0 0 0 1\n", (1, 2), 10**25, "B36/S23"),
    ],
)
def test_position_generation_and_rule(text, corner, generation, rule):
    pattern = hl.parse(text)
    assert pattern.bounds[:2] == corner
    assert pattern.generation == generation
    assert str(pattern.rule) == rule


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("x = 0, y = 0\n!", set()),
        ("!", set()),
        ("o1\n2bo!", {(0, 0), (13, 0)}),
        ("o5000000000bo2000000$o!", {(0, 0), (5000000001, 0), (0, 2000000)}),
        (f"o{10**30}bo$o!", {(0, 0), (10**30 + 1, 0), (0, 1)}),
        ("OO\n\n\n.O\n", {(0, 0), (1, 0), (1, 3)}),
        ("xp2_1w1x1y11zz2", {(0, 0), (3, 0), (7, 0), (13, 0), (0, 11)}),
    ],
)
def test_gaps(text, cells):
    assert set(hl.parse(text).cells()) == cells


def test_notes_are_kept_byte_for_byte():
    pattern = hl.parse(b"#N Glider\n#O Ren\xe9\n#C one\n#C\n#C  two\n" + (HEADER + BODY).encode())
    assert pattern.name == "Glider"
    assert pattern.comments == ("one", "", " two")
    assert b"#O Ren\xe9\n" in pattern.to_text("mc").encode(errors="surrogateescape")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html>\n<html>404</html>", "HTML"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        (b"PK\x03\x04", "zip"),
        (b"{\\rtf1 x = 3}", "RTF"),
        (SAMPLES["rle"].encode("utf-16"), "UTF-16"),
        (SAMPLES["cells"].encode("utf-16-be"), "UTF-16"),
        (gzip.compress(SAMPLES["rle"].encode(), mtime=0)[:-9], "gzip"),
        ("Dear Sam,\nsee the attachment.", "line 1.*format"),
        ("#C Only a comment.", "no pattern"),
        ("#MCell 4.20\n#GAME Cyclic CA\n#RULE R1/T3/C3/NM\n#L A", "line 2.*Cyclic CA"),
        (f"{HEADER}bo$2bo", "cut short"),
        (f"{HEADER}bo$2bo$3", "cut short"),
        (HEADER, "cut short"),
        (f"{HEADER}bo$\n2b%o$3o!", "line 3.*'%'"),
        (f"{HEADER}bo$2bo$3o\nThanks for reading", "line 3"),
        (f"{HEADER}{BODY}\n{HEADER}{BODY}", "line 4.*second pattern"),
        (SAMPLES["rle"] * 2, "line 8.*second pattern"),
        (f"[code]{HEADER}{BODY}[/code]\n[code]{HEADER}{BODY}[/code]", "line 4.*second pattern"),
        (f"x = 3, y = 3 or so\n{BODY}", "line 1.*header"),
        (f"#CXRLE Pos=1\n{HEADER}{BODY}", "line 1.*CXRLE"),
        (f"{HEADER}bo$2bB$3o!", "line 2.*state 2"),
        ("x = 3, y = 3, rule = LifeHistory\nA$G!", "line 2.*state 7"),
        ("x = 3, y = 3, rule = 345/2/4\nABD!", "state 4.*345/2/4"),
        (f"x = 3, y = 3, rule = Marmalade\n{BODY}", "rule 'Marmalade'"),
        (f"x = 3, y = 3, rule = B39/S23\n{BODY}", "B39/S23"),
        ("[M2]\n*$\n4 1 0 0 3\n", "line 3.*node"),
        ("[M2]\n*$\n5 1 0 0 0\n", "line 3.*node"),
        ("[M2]\n*$\n4 1 0 0 1\n5 2 0", "line 4"),
        ("[M2]\n*$\n**$\n4 0 0 0 2\n", "line 2.*cut short"),
        ("[M2]\n*********$\n", "line 2.*8 by 8"),
        ("[M2]\n#R LifeHistory\n1 7 0 0 1\n", "line 3.*state 7"),
        ("#Life 1.06\n1 2\n3\n", "line 3"),
        ("#Life 1.05\n#P 1\n*", "line 2"),
        (".O\n.?O\n", "line 2"),
        (" O\n  O\nOOO\n", "dead cells or indentation"),
        ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", "apgcode"),
        ("xs6_69", "apgcode.*6 cells"),
    ],
)
def test_refusals_name_the_cause(data, words):
    with pytest.raises(hl.HashlifeError, match=words) as refusal:
        hl.parse(data)
    assert "\n" not in str(refusal.value)


def test_content_decides_the_format_and_errors_name_the_file(tmp_path):
    for name, sample in [("a.cells", "rle"), ("b.rle", "mc"), ("c.rle.gz", "cells")]:
        (tmp_path / name).write_text(SAMPLES[sample])
        assert shape(hl.load(tmp_path / name)) == GLIDER
    (tmp_path / "d.rle").write_text(f"{HEADER}3o$?!")
    with pytest.raises(hl.FormatError, match=r"d\.rle: line 2"):
        hl.load(tmp_path / "d.rle")


def test_streams():
    assert hl.load(io.BytesIO(BODY.encode())) == hl.load(io.StringIO(BODY)) == hl.load("glider")


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_cells_may_be_cut_into_pieces_anywhere(monkeypatch, size):
    monkeypatch.setattr(runs, "PIECE", size)
    pattern = hl.parse("x = 0, y = 0, rule = LifeSuper\n12.2pA10$x\n11By!")
    assert set(pattern.cells()) == {(12, 0), (13, 0), (0, 10), (12, 10)}


@pytest.mark.parametrize("size", [1, 2, 3, 7])
def test_line_ends_may_straddle_blocks(monkeypatch, size):
    monkeypatch.setattr(text_module, "BLOCK", size)
    assert shape(hl.parse(b".O\r\r\n..O\r\nOOO\r")) == GLIDER


edited_texts = given(
    st.sampled_from([*SAMPLES.values(), "x = 1, y = 1, rule = LifeSuper\n2pA!", "[M2]\n1 0 1 1 0\n2 1 0 0 1\n"]),
    st.lists(st.tuples(st.integers(0, 60), st.integers(0, 4), st.text("0189bopxA$!#.*-,= \n\r\xe9[`>/", max_size=4))),
)


@edited_texts
def test_damaged_files_give_a_pattern_or_our_own_error(text, edits):
    check_damaged_file(text, edits)


@pytest.mark.slow
@settings(max_examples=1500)
@edited_texts
def test_many_more_damaged_files(text, edits):
    check_damaged_file(text, edits)


def check_damaged_file(text, edits):
    for place, length, replacement in edits[:4]:
        text = text[:place] + replacement + text[place + length :]
    try:
        pattern = hl.parse(text)
    except hl.HashlifeError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        assert hl.parse(pattern.to_text("mc")) == pattern


NOTED = "#N Glider\n#r 23/36\n#CXRLE Pos=4,-2 Gen=7\n#C A ship that\nflies for ever, as\nbo$2bo said\n"


@pytest.mark.parametrize(
    "text",
    [
        f"{NOTED}x = 3, y = 3\n{BODY}",
        f"Talk.\n# More talk\n[code]{NOTED}x = 3, y = 3\n{BODY}[/code]",
        f"{NOTED}{BODY}",
        f"{NOTED.replace(' Gen', chr(10) + 'Gen')}x = 3, y = 3, rule =\nB36/S23\n{BODY}",
        "[M2]\n#N Glider\n#R 23/36\n#G 7\n#C A ship that\nflies for ever, as\nbo$2bo said\n"
        "$$$$$.....*$......*$....***$\n4 0 1 0 0\n",
    ],
)
def test_a_wrapped_comment_takes_nothing_with_it(text):
    pattern = hl.parse(text)
    assert pattern == hl.parse(BODY, rule="B36/S23").shift(4, -2)
    assert pattern.generation == 7
    assert pattern.name == "Glider"
    assert pattern.comments == ("A ship that flies for ever, as bo$2bo said",)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"x = 3, y = 3, rule = B36/S2\n3\n{BODY}", "line 2.*'3' may end the header"),
        (f"x = 3, y = 3, rule = B3/S23:T20,2\n0 {BODY}", "line 2.*'0' may end the header"),
        (f"#r 23/3\n6\nx = 3, y = 3\n{BODY}", "line 2.*rest of '#r 23/3'"),
        (f"#CX\nRLE Pos=1,1\n{HEADER}{BODY}", "line 2.*rest of"),
        ("!Rule: High\nLife\nOOO\n", "line 2.*rest of"),
        ("[M2] (x)\n#R B3/S23\n#C Cut he", "cut short"),
        ("[M2] (x)\n#R B3/S23\n.*$..*$\n", "cut short"),
        (f"{HEADER}bo$2bo$2o", "cut short"),
        ("x = 0, y = 0\n", "cut short"),
        ("#N Glider\nx", "line 2"),
        ("! Bell\nOO\n3k5h@!\nOO\n", "line 3"),
    ],
)
def test_damage_that_could_pass_for_a_pattern_is_refused(text, words):
    with pytest.raises(hl.FormatError, match=words):
        hl.parse(text)


@pytest.mark.parametrize("text", ["! A ship.\n3k5h@!\n.O\n..O\nOOO\n", "!\n12.O\n13.O\n11.3O\n\n! End\n3.O20.2O\n"])
def test_dblife_files_are_read_as_bgolly_reads_them(bgolly, tmp_path, text):
    (tmp_path / "in.l").write_text(text)
    assert hl.parse(text).advance(4) == hl.load(bgolly(tmp_path / "in.l", 4))
    assert hl.parse(text).advance(4).population == 5
