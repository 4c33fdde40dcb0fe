"""Input and output past the memory cap or a fixed limit."""

import gzip

import numpy as np
import pytest

import hashlife as hl


@pytest.mark.parametrize("name", ["rle", "mc"])
def test_the_cap_holds_while_loading(name):
    chance = np.random.default_rng(0)
    text = hl.Pattern.from_cells(chance.integers(0, 1 << 40, (20_000, 2)).tolist()).to_text(name)
    hl.set_memory_cap("16M")
    with pytest.raises(hl.MemoryCapError):
        hl.parse(text)


@pytest.mark.slow
def test_a_small_gzip_that_unpacks_to_gigabytes_is_refused():
    with pytest.raises(hl.LimitError, match="unpacked"):
        hl.parse(gzip.compress(b"x = 0, y = 0\n") + gzip.compress(b"b" * (8 << 20)) * 500)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{10**12}o!", "unbroken runs"),
        ("200000000o$" * 9 + "!", "unbroken runs"),
        ("o" + "9" * 7000 + "bo!", r"2\^20000"),
        ("[M2]\n*$\n30000 0 0 0 0\n", "deeper"),
        ("#C\n" * 1_200_000 + "o!", "comments pass the limit of 1,000,000 lines"),
        (f"#C {'spam' * 250}\n" * 18_000 + "o!", "comments pass the limit of 16M"),
        ("#C " + "spam" * 3_000_000 + "\no!", "longer"),
    ],
    ids=range(7),
)
def test_input_past_a_limit_is_refused(text, words):
    with pytest.raises(hl.LimitError, match=words):
        hl.parse(text)


@pytest.mark.parametrize("name", ["rle", "cells", "life105", "life106"])
def test_output_past_the_limit_is_refused_before_it_is_written(tmp_path, name):
    stream = hl.load("gosper-glider-gun").advance(6 * 10**13)
    with pytest.raises(hl.LimitError, match="macrocell"):
        stream.save(tmp_path / "out", name)
    assert not list(tmp_path.iterdir())
    assert hl.parse(stream.to_text("mc")).population == 36 + 10**13


@pytest.mark.slow
def test_many_short_comments_are_within_the_limit():
    assert len(hl.parse("#C\n" * 400_000 + "o!").comments) == 400_000


def test_too_large_an_array_is_named_as_the_cause():
    hl.set_memory_cap("200M")
    with pytest.raises(hl.MemoryCapError, match="an array of 100,000 x 30,000 cells"):
        hl.load("glider").to_array((0, 0, 100_000, 30_000))
