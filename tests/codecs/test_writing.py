"""Round trips, what other programs make of our files, and safe saving."""

import gzip
import os

import pytest
from hypothesis import given, settings, strategies as st

import hashlife as hl
import oracle
from hashlife import Pattern
from hashlife_rle.writing import FORMATS, Format
from strategies import anywhere, clumps, soup

TRAPS = [
    "XRLE Pos=5,5",
    "Name: x",
    "Author: y",
    "Rule: B2/S",
    " rule = B2/S",
    "x = 1, y = 1",
    "3o!",
    "#R B2/S",
    "[/code]",
]
TRAPS += [
    "",
    "  indented",
    "[code]",
    "```",
    "Life 1.06",
    "> quoted",
    "caf\xe9",
    "P 1 1",
    "select all",
    "@RULE Mine",
    "[M2]",
]
comments = st.lists(st.one_of(st.sampled_from(TRAPS), st.text(max_size=12)), max_size=4)


def assert_same_with_notes(copy, pattern):
    assert copy == pattern
    assert copy.name == pattern.name
    assert copy.author == pattern.author
    assert copy.comments == pattern.comments


@given(st.one_of(clumps(), clumps(anywhere)), st.sampled_from(["rle", "mc", "life105", "life106"]))
def test_cells_and_positions_survive(cells, name):
    assert set(hl.parse(Pattern.from_cells(cells).to_text(name)).cells()) == cells


@given(clumps())
def test_plaintext_keeps_the_shape(cells):
    assert set(hl.parse(Pattern.from_cells(cells).to_text("cells")).cells()) == oracle.at_origin(cells)


@settings(max_examples=300)
@given(st.sampled_from(["rle", "mc", "cells", "life105"]), st.text(max_size=9), st.sampled_from(TRAPS), comments)
def test_a_comment_stays_a_comment(name, title, author, lines):
    pattern = hl.parse("bo$2bo$3o!").with_notes(name=title, author=author, comments=lines)
    assert_same_with_notes(hl.parse(pattern.to_text(name)), pattern)


@pytest.mark.parametrize("rule", ["B36/S23", "B2-a/S12", "B3/S23:K20*+1,30", "B2/S013V"])
def test_the_rule_is_kept_or_the_format_is_refused(rule):
    pattern = hl.parse("3o!", rule=rule)
    assert [hl.parse(pattern.to_text(name)) for name in ("rle", "mc", "life105")] == [pattern] * 3
    for name in ("cells", "life106"):
        with pytest.raises(hl.FormatError, match="would turn into Life"):
            pattern.to_text(name)


def test_saving_says_what_the_format_cannot_hold(tmp_path):
    pattern = hl.load("acorn").advance(100)
    assert {name: pattern.save(tmp_path / "out", name) for name in FORMATS} == {
        "rle": (),
        "mc": (),
        "cells": ("position", "generation"),
        "life105": ("generation",),
        "life106": ("name", "author", "comments", "generation"),
    }


def test_rle_is_written_as_others_write_it():
    assert hl.parse("bo$2bo$3o!").to_text() == "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    assert (
        hl.parse("3o2$o!").shift(-1, 2).with_generation(5).to_text().startswith("#CXRLE Pos=-1,2 Gen=5\nx = 3, y = 3")
    )
    assert max(map(len, Pattern.from_cells(soup(0, 99, 99)).to_text().splitlines())) == 70


@pytest.mark.parametrize("name", FORMATS)
def test_patterns_larger_than_one_batch(name):
    cells = soup(1, 1500, 40) | oracle.moved(soup(2, 40, 3000), 0, 41) | {(x, 40) for x in range(1400)}
    assert set(hl.parse(Pattern.from_cells(cells).to_text(name)).cells()) == cells


@pytest.mark.slow
def test_numbers_of_thousands_of_digits(tmp_path):
    pattern = (hl.load("glider") | hl.load("block").shift(-(2**14_300), 2**14_300)).with_generation(2**14_300)
    for suffix in ("rle", "mc.gz"):
        pattern.save(tmp_path / f"far.{suffix}")
        copy = hl.load(tmp_path / f"far.{suffix}")
        assert copy.bounds == pattern.bounds
        assert copy.population == 9
        assert copy.generation == 2**14_300


@pytest.mark.parametrize("suffix", ["rle", "mc", "mc.gz", "lif", "life106"])
def test_bgolly_reads_our_files_and_we_read_its(bgolly, tmp_path, suffix):
    cells = oracle.moved(soup(5, 90, 70), -333, 1000)
    Pattern.from_cells(cells).with_notes(name="soup", comments=TRAPS).save(tmp_path / f"in.{suffix}")
    expected = oracle.run(cells, 3)
    assert set(hl.load(bgolly(tmp_path / f"in.{suffix}", 3)).cells()) == expected
    from_rle = hl.load(bgolly(tmp_path / f"in.{suffix}", 3, ".rle"))  # bgolly writes no position there.
    assert oracle.at_origin(set(from_rle.cells())) == oracle.at_origin(expected)


def test_gzip_goes_by_the_suffix(tmp_path):
    hl.load("glider").save(tmp_path / "glider.rle.gz")
    assert gzip.decompress((tmp_path / "glider.rle.gz").read_bytes()).endswith(b"bo$2bo$3o!\n")


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch, failure):
    def failing(record, memory):
        yield b"x = 3"
        raise failure

    path = tmp_path / "old.rle"
    path.write_text("3o!")
    monkeypatch.setitem(FORMATS, "rle", Format("RLE", (".rle",), failing))
    with pytest.raises((KeyboardInterrupt, hl.FileError)):
        hl.load(path).save(path)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old.rle": "3o!"}


@pytest.mark.skipif(os.name == "nt", reason="links and modes are Unix's")
def test_saving_keeps_links_and_permissions(tmp_path):
    (tmp_path / "real.rle").touch(0o600)
    (tmp_path / "link.rle").symlink_to("real.rle")
    hl.load("glider").save(tmp_path / "link.rle")
    assert (tmp_path / "link.rle").is_symlink()
    assert hl.load(tmp_path / "real.rle").population == 5
    assert (tmp_path / "real.rle").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("suffix", ["rle", "mc", "lif", "cells"])
def test_long_notes_are_wrapped_for_golly_and_come_back_whole(bgolly, tmp_path, suffix):
    comments = ["3o$ .*O\u2603" * 5000, "o" * 2000 + "\\", "a" + " " * 4000 + "b", "o" * 2000, "end"]
    pattern = hl.load("glider").with_notes(name="O" * 30_000, author="*" * 2001, comments=comments)
    assert pattern.comments == tuple(comments)
    path = tmp_path / f"in.{suffix}"
    pattern.save(path)
    assert_same_with_notes(hl.load(path), pattern)
    assert hl.load(bgolly(path, 4)).population == 5
