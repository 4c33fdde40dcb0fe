"""From a soup's id to its cells, as apgsearch does it: the 256 bits of the id's SHA-256, in 16 rows.

An id begins with its rule and its symmetry, unless they are Life and C1: `B36/S23:D8_1:b212`. Only the rest is hashed.
"""

import hashlib
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hashlife.errors import ArgumentError
from hashlife.rule import LIFE, Rule

SYMMETRIES = (
    *("C1", "C2_1", "C2_2", "C2_4", "C4_1", "C4_4", "D2_+1", "D2_+2", "D2_x"),
    *("D4_+1", "D4_+2", "D4_+4", "D4_x1", "D4_x4", "D8_1", "D8_4", "8x32"),
)
_SIDE = 16
_ANY_SYMMETRY = "|".join(
    [
        r"i*[CDGH][0-9]+(?:_[+x]?[0-9]*o?)?(?:_gO[0-9]+s[0-9]+)?",  # Each i inflates a soup, and gO gives it a gutter.
        r"i*[0-9]+x[0-9]+",
        r"[\w+]+_Test",  # Soups of other sizes and kinds, such as Mateon1_32x32_Test.
        r"[\w+]*stdin[\w+]*",  # Patterns that another program supplied.
    ]
)
"""This matches all of apgsearch's symmetries, so that one which we lack is refused and not taken for a seed."""
_FOR_GRAPHICS_CARDS = str.maketrans("gh", "cd")
"""On a graphics card, apgsearch writes G for C and H for D. The soups are the same."""
_PREFIX = re.compile(rf"(?:({_ANY_SYMMETRY})|(B[-0-9a-z]*/S[-0-9a-z]*|MAP[+/\w]{{86}})):", re.IGNORECASE)


def spell_id(text: str, symmetry: str, rule: Rule) -> str:
    prefix = f"{rule}:" * (rule != LIFE) + f"{symmetry}:" * (symmetry != "C1")
    if _PREFIX.match(text) or (prefix and text.startswith(":")):  # A second colon ends the prefixes.
        return f"{prefix or 'C1:'}:{text}"
    return prefix + text


def read_id(soup_id: str, symmetry: str | None) -> tuple[str, str, Rule]:
    """The text to hash, the symmetry and the rule."""
    encoded(soup_id)
    symmetries, rule, text = set() if symmetry is None else {symmetry_named(symmetry)}, LIFE, soup_id
    while prefix := _PREFIX.match(text):
        if prefix[1]:
            symmetries.add(symmetry_named(prefix[1]))
        rule, text = Rule.parse(prefix[2] or rule), text[prefix.end() :]
    if len(symmetries) > 1:
        raise ArgumentError(f"a soup has one symmetry, not {' and '.join(sorted(symmetries))}")
    return text if text == soup_id else text.removeprefix(":"), min(symmetries, default="C1"), rule


def symmetry_named(name: str) -> str:
    for symmetry in SYMMETRIES:
        if isinstance(name, str) and name.lower().translate(_FOR_GRAPHICS_CARDS) == symmetry.lower():
            return symmetry
    raise ArgumentError(f"a symmetry is one of {', '.join(SYMMETRIES)}, not {name!r:.40}")


def encoded(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except (AttributeError, UnicodeEncodeError):
        raise ArgumentError("a soup's seed or id must be text") from None


def soup_cells(ids: Sequence[bytes], symmetry: str) -> NDArray[np.uint8]:
    """Indexed by soup, row and column. The 16x16 cells are the south-east quarter, and the others come from them."""
    digests = b"".join([hashlib.sha256(soup_id).digest() for soup_id in ids])
    cells = np.unpackbits(np.frombuffer(digests, np.uint8)).reshape(-1, _SIDE, _SIDE)
    if symmetry in ("C1", "8x32"):
        return cells if symmetry == "C1" else cells.reshape(-1, 8, 32)
    if symmetry == "C2_2":  # apgsearch transposes these, unless the seed is of one early version of its own.
        is_kept = np.array([soup_id.startswith(b"l_") for soup_id in ids])[:, None, None]
        cells = np.where(is_kept, cells, cells.swapaxes(1, 2))
    beside = cells.swapaxes(1, 2) if symmetry.startswith("C4") else cells
    if symmetry.startswith("D8") or "x" in symmetry:
        upper, lower = (half | half.swapaxes(1, 2) for half in (np.triu(cells), np.tril(cells)))
        cells, beside = upper, upper if symmetry.startswith("D8") else lower
    if symmetry == "D2_x":
        return cells
    # The last digit says whether the centre is a cell, an edge or a corner.
    top = _SIDE - (symmetry[-1] == "1" or symmetry in ("C2_2", "D4_+2"))
    left = 0 if symmetry.startswith("D2") else _SIDE - (symmetry[-1] == "1")
    soups = np.pad(cells, ((0, 0), (top, 0), (left, 0)))
    if not symmetry.startswith("C2"):
        soups[:, :_SIDE, left:] |= beside[:, ::-1]
    return soups | soups[:, ::-1, ::-1] if left else soups
