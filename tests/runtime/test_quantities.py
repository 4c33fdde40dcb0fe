"""Counts and sizes are read exactly."""

import pytest

import hashlife as hl
from hashlife.runtime.quantities import parse_count, parse_size


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("5206", 5206),
        ("1_000", 1000),
        ("1,000,000", 10**6),
        ("1e30", 10**30),
        ("2.5E6", 2_500_000),
        ("2^100", 2**100),
        ("4*35328", 141312),
        ("2**3 * 1.5e1", 120),
    ],
)
def test_counts_are_exact(text, count):
    assert parse_count(text) == count


@pytest.mark.parametrize(
    "text", ["", "-1", "1.5", "1e-3", "1,5", "ten", "2^", "4*", "2^19999*2", "1e999999999999", "9^9999999999"]
)
def test_bad_counts(text):
    with pytest.raises(hl.HashlifeError):
        parse_count(text)


@pytest.mark.parametrize(
    ("text", "size"), [("4096", 4096), ("16M", 16 << 20), ("2g", 2 << 30), ("1.5GiB", 3 << 29), ("512MB", 512 << 20)]
)
def test_sizes(text, size):
    assert parse_size(text) == size
