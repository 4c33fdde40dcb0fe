"""Cut, wrap and re-break files at every place. Each gives the clean pattern or a refusal.

The exceptions are those that `docs/files.md` lists under "Damage that cannot be seen".
"""

import random
import re
import textwrap

import pytest

import hashlife as hl
from strategies import soup

COMMENT = "Found by bob in 1971, at 3 o clock. It costs 2$ or so, see x = 4 above!"


def sample(name, seed):
    """Return the text of a random pattern that has all that the format can hold."""
    chance = random.Random(seed)
    rule = "B3/S23" if name in ("cells", "life106") else chance.choice(["B36/S23", "B2-a/S13y", "B3/S23:T400,400"])
    pattern = hl.Pattern.from_cells(soup(seed, 19, 12), rule).shift(chance.randint(-99, 99), chance.randint(-99, 99))
    noted = pattern.with_generation(chance.randint(10, 999)).with_notes(name="A soup", author="Me", comments=COMMENT)
    return noted.to_text(name)


FORMATS = ("rle", "mc", "cells", "life105", "life106")
QUICK_SAMPLES = [(name, sample(name, 0)) for name in FORMATS] + [
    ("rle", f"#N Old style\n#C {COMMENT}\n#r 23/36\n#P -12 34\nx = 13, y = 12\n12bo$2bo10$3o!\n"),
    ("cells", f"!Name: A ship\n!Rule: HighLife\n! {COMMENT}\n.O.\n..O\nOOO\n"),
]
SLOW_SAMPLES = [(name, sample(name, seed)) for name in FORMATS for seed in (1, 2)]
SLOW_SAMPLES.append(("rle", hl.load("gosper-glider-gun").to_text()))

CASES = [pytest.param(name, text, id=name) for name, text in QUICK_SAMPLES]
CASES += [pytest.param(name, text, id=name, marks=pytest.mark.slow) for name, text in SLOW_SAMPLES]
samples = pytest.mark.parametrize(("name", "text"), CASES)


def misread(text, damaged):
    """Return whether the damaged text gives another pattern without a word."""
    try:
        found = hl.parse(damaged)
    except hl.HashlifeError:
        return False
    clean = hl.parse(text)
    return found != clean or found.generation != clean.generation


def is_cut_unseen(name, kept):
    """Return whether what is left of a file that was cut is a well-formed file itself."""
    last_line = kept.rstrip("\n").rpartition("\n")[2]
    if name == "rle":  # At a line end in the last row.
        return kept.endswith("\n") and not last_line.startswith(("#", "x"))
    if name == "mc":  # At a line end before the first node, or after a node that holds all before it.
        return bool(re.fullmatch(r"[0-9]+( [0-9]+){4}", last_line) or (kept.endswith("\n") and last_line[0] in "#["))
    return True


@samples
def test_a_cut_file(name, text):
    assert [end for end in range(len(text)) if misread(text, text[:end]) and not is_cut_unseen(name, text[:end])] == []


@samples
@pytest.mark.parametrize("line_end", ["\n", pytest.param(" \r\n", marks=pytest.mark.slow)])
def test_a_line_broken_anywhere(name, text, line_end):
    rows = [row.span() for row in re.finditer(r"^[.O*]+$", text, re.MULTILINE)] if name in ("cells", "life105") else []
    places = [place for place in range(len(text)) if not any(start <= place <= end for start, end in rows)]
    # In a picture, the end of a comment may itself be a row.
    places = [place for place in places if not (rows and re.match(r"[.Oo*Xx@]*\n", text[place:]))]
    assert [place for place in places if misread(text, text[:place] + line_end + text[place:])] == []


@samples
def test_a_file_wrapped_by_a_mail_program(name, text):
    def wrapped(width):
        lines = (textwrap.fill(line, width, break_long_words=False) for line in text.splitlines())
        return "\n".join(lines) + "\n"

    assert [width for width in range(8, 80) if misread(text, wrapped(width))] == []
    if name == "rle":
        assert all(hl.parse(wrapped(width)) == hl.parse(text) for width in range(45, 80))


@pytest.mark.parametrize(("name", "text"), [case for case in CASES if case.id == "rle"])
def test_the_cells_of_an_rle_broken_afresh(name, text):
    start = text.index("\n", text.index("\nx = ") + 1) + 1
    head = text[:start]
    cells = text[start:].replace("\n", "")
    for width in range(3, len(cells)):
        lines = (cells[first : first + width] for first in range(0, len(cells), width))
        assert hl.parse(head + "\n".join(lines)) == hl.parse(text)
